# shellcheck shell=bash
source scripts/common.sh

if [[ ${1:-} == --binary ]]; then
  [[ -f ${2:-} && -x $2 ]] || die "--binary takes a sluiceway program" "give its full path"
  SLUICEWAY_TEST_BINARY="$(realpath "$2")"
  export SLUICEWAY_TEST_BINARY
  shift 2
fi

bash scripts/setup.sh tools packages
exec cargo bench --locked --features sluiceway/precompiled --bench targets -- "$@"
