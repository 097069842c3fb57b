# Installs Sluiceway as a user would, from the release archive and with `cargo install --git`,
# removes the checkout that both came from, and uses each. It tries the last commit.
# shellcheck shell=bash
source scripts/common.sh

bash scripts/setup.sh tools
has tofu || die "tofu is not installed" "install OpenTofu, or micromamba and then run ./dev setup"

work="$(mktemp -d)"
trap 'rm -rf "$work"' EXIT
# One build folder, so that the dependencies are compiled once.
export CARGO_TARGET_DIR="${CARGO_TARGET_DIR:-$PWD/target}"

# CI leaves this feature out, since it takes minutes to build.
cargo clippy --locked --package sluiceway --features precompiled -- --deny warnings

say "Installing from the archive"
git clone --quiet . "$work/checkout"
(cd "$work/checkout" && ./dev dist && cd dist && sha256 --check SHA256SUMS)
mkdir -p "$work/archive/bin"
tar -xzf "$work"/checkout/dist/*.tar.gz --strip-components 1 -C "$work/archive/bin"

say "Installing from git"
# A Cargo home of its own holds Cargo's copy of the checkout, and shares the downloads.
mkdir "$work/cargo"
for shared in registry config.toml; do
  [[ ! -e ${CARGO_HOME:-$HOME/.cargo}/$shared ]] || ln -s "${CARGO_HOME:-$HOME/.cargo}/$shared" "$work/cargo/"
done
CARGO_HOME="$work/cargo" cargo install --locked --git "file://$work/checkout" --root "$work/git" sluiceway

rm -rf "$work/checkout" "$work/cargo"

use() (
  say "Using what was installed from the $1"
  mkdir -p "$work/$1/home" "$work/$1/repo/web"
  cd "$work/$1/repo" || exit
  export PATH="$work/$1/bin:$PATH" HOME="$work/$1/home" TMPDIR="$work/$1/home"
  unset XDG_CACHE_HOME XDG_CONFIG_HOME GITHUB_ACTIONS

  sluiceway --version
  sluiceway demo

  cat >web/main.tf <<'HCL'
terraform {
  backend "local" {}
}

resource "terraform_data" "release" {
  input = "deployed by a tick"
}
HCL
  echo 'stacks: [{ path: web, tool: opentofu }]' >sluiceway.yaml
  git config --global user.name ticker
  git config --global user.email ticker@example.com
  git init --quiet --initial-branch main
  git add --all
  git commit --quiet --message "Add a stack"
  sluiceway scan
  sluiceway tick web
  sluiceway apply
  grep -q "deployed by a tick" web/terraform.tfstate || die "the stack was not deployed" "see the output above"

  sluiceway verifier --out verifier.html
  grep -q "core_bg.wasm" verifier.html || die "the page holds no module" "see the output above"
)
use archive
use git
# The cache holds the code and a checksum of four bytes.
node -e 'const [program, code] = process.argv.slice(1).map((file) => fs.readFileSync(file));
  process.exitCode = program.includes(code.subarray(0, -4)) ? 0 : 1' \
  "$work/archive/bin/sluiceway" "$work"/archive/home/.cache/sluiceway/compiled/* ||
  die "the archive's program did not use its embedded code" "see runner/build.rs"

say "Both installs ran the demo, deployed with tofu and wrote the verifier page"
