#!/usr/bin/env bash
# Gets the GitHub action its binary.
#   find   sets the step output `binary`, and `cache-key` where that is yet to be built
#   build  builds the action's own checkout
set -euo pipefail

folder="$RUNNER_TEMP/sluiceway-action"

# Messages quote no input, which could hold a workflow command.
fail() {
  echo "::error::$1" >&2
  exit 2
}

sha256() {
  if command -v sha256sum >/dev/null; then sha256sum; else shasum -a 256; fi | cut -d ' ' -f 1
}

given_binary() {
  local path=$BINARY
  [[ $path == /* ]] || path="$PWD/$path"
  [[ $path != *[$'\r\n']* && -f $path && -x $path ]] ||
    fail "the input binary is not the path of an executable file"
  echo "binary=$path"
}

unpacked_archive() {
  local wanted unpacked binary
  wanted=$(printf %s "$ARCHIVE_SHA256" | tr -d '[:space:]' | tr A-F a-f)
  [[ $wanted =~ ^[0-9a-f]{64}$ ]] ||
    fail "the input archive needs archive-sha256: its 64 digits from the release's SHA256SUMS"
  unpacked=$(mktemp -d "$folder/archive.XXXXXX")
  if [[ $ARCHIVE == https://* ]]; then
    curl --fail --silent --show-error --location --globoff --proto '=https' --retry 3 \
      --output "$unpacked.tar.gz" --url "$ARCHIVE" || fail "could not download the archive"
  else
    cp -- "$ARCHIVE" "$unpacked.tar.gz" 2>/dev/null ||
      fail "the input archive is neither a file nor an https URL"
  fi
  [[ $(sha256 <"$unpacked.tar.gz") == "$wanted" ]] ||
    fail "the archive's SHA-256 is not archive-sha256, so nothing of it was run"
  tar -xzf "$unpacked.tar.gz" -C "$unpacked"
  binary=$(find "$unpacked" -maxdepth 2 -type f -name sluiceway)
  [[ -x $binary ]] || fail "the archive holds no sluiceway binary"
  echo "binary=$binary"
}

# The key follows the files and not the ref, since a branch or a tag can move.
own_build() {
  local sources
  sources=$(
    cd "$GITHUB_ACTION_PATH"
    find . \( -name .git -o -name target -o -name node_modules \) -prune -o -type f -print0 |
      LC_ALL=C sort -z | xargs -0 git hash-object --no-filters -- | sha256
  )
  echo "binary=$folder/bin/sluiceway"
  echo "cache-key=sluiceway-${ImageOS:-$(uname -s)}-$(uname -m)-$sources"
}

case $1 in
  find)
    mkdir -p "$folder"
    if [[ -n $BINARY && -n $ARCHIVE$ARCHIVE_SHA256 ]]; then
      fail "give the input binary or the input archive, not both"
    elif [[ -n $BINARY ]]; then
      given_binary
    elif [[ -n $ARCHIVE$ARCHIVE_SHA256 ]]; then
      unpacked_archive
    else
      own_build
    fi >>"$GITHUB_OUTPUT"
    ;;
  build)
    command -v cargo >/dev/null ||
      fail "there is no cargo to build Sluiceway with: install Rust, or set the input archive"
    # From the action's folder, so that the repository's own Cargo settings do not apply.
    cd "$GITHUB_ACTION_PATH"
    cargo install --locked --force --path runner --features precompiled \
      --root "$folder" --target-dir "$folder/target"
    ;;
esac
