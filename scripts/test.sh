# Everything that CI runs. With arguments, only the Rust tests that they select.
# shellcheck shell=bash
source scripts/common.sh

if [[ $# -gt 0 ]]; then
  bash scripts/setup.sh tools packages
  exec cargo test --locked --workspace "$@"
fi

SKIPPED="$(mktemp)"
export SKIPPED
trap 'rm -f "$SKIPPED"' EXIT

# The downloads wait on the network and the compiler on the processor, so they run side by side.
bash scripts/setup.sh tools packages &
tools=$!
bash scripts/setup.sh browser &
browser=$!
say "Building the tests"
failed=0
cargo test --locked --workspace --no-run || failed=1
wait "$tools" || failed=1
wait "$browser" || failed=1
[[ $failed == 0 ]] || die "the build or an install failed" "its own message is above"

bash scripts/lint.sh

if [[ ! -x $TOOLS/bin/wasm-pack ]]; then
  skip "the module's rebuild" "install micromamba, mamba or conda"
else
  say "Rebuilding the module"
  bash scripts/core.sh --check
fi

say "Rust tests"
cargo test --locked --workspace --no-fail-fast

if [[ -d node_modules ]] && CHROMIUM="$(find_browser)"; then
  say "Browser tests"
  CHROMIUM="$CHROMIUM" run_npm test --silent
else
  skip "the browser tests" "they need Node.js and Chromium"
fi

if [[ -s $SKIPPED ]]; then
  say "Passed, but not everything ran"
  sort -u "$SKIPPED" >&2
else
  say "Passed"
fi
