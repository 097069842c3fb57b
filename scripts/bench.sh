# shellcheck shell=bash
source scripts/common.sh

bash scripts/setup.sh tools packages
exec cargo bench --locked --bench targets -- "$@"
