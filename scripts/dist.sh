# Builds dist/sluiceway-VERSION-TARGET.tar.gz for this machine, and dist/SHA256SUMS.
# shellcheck shell=bash
source scripts/common.sh

cargo build --locked --release --package sluiceway --features precompiled

version="$(sed -n 's/^version = "\(.*\)"$/\1/p' Cargo.toml)"
target="$(rustc -vV | sed -n 's/^host: //p')"
name="sluiceway-$version-$target"

stage="$(mktemp -d)"
trap 'rm -rf "$stage"' EXIT
mkdir -p "$stage/$name" dist
cp "${CARGO_TARGET_DIR:-target}/release/sluiceway" LICENSE README.md "$stage/$name/"
# COPYFILE_DISABLE keeps macOS's `._` files out.
COPYFILE_DISABLE=1 tar -czf "dist/$name.tar.gz" -C "$stage" "$name"

cd dist || exit
sha256 "$name.tar.gz" | tee SHA256SUMS
