#!/bin/bash
# Repeats the experiments of both papers, and prints the tables of docs/validation.md.
# Usage: reproduce.sh [FOLDER], where FOLDER/cohorts has the public cohorts that the page lists.
# Without it, and without COSIFT_TEST_DATA, only the simulations are run.
set -euo pipefail
data=${1:-${COSIFT_TEST_DATA:-}}
[[ -n $data ]] && data=$(realpath -e "$data")
# shellcheck source=scripts/setup.sh
source "$(dirname "$0")/setup.sh"

install_packages "${build_packages[@]}" python3-pandas >&2
build -DCMAKE_BUILD_TYPE=Release >&2
PYTHONPATH=scripts "$python" -m reproduce ${data:+"$data"}
