# shellcheck shell=bash
source scripts/common.sh

bash scripts/setup.sh tools
exec cargo bench --locked "$@"
