#!/bin/bash
# Installs what is missing, builds, and runs the tests. Arguments go to pytest, and leave out
# the Python and R packages' tests.
# Tests on public cohorts run when COSIFT_TEST_DATA names their folder, and are skipped otherwise.
set -euo pipefail
# shellcheck source=tests/isolation/enter.sh
source "$(dirname "$0")/../tests/isolation/enter.sh"
[[ -n ${COSIFT_TEST_DATA:-} ]] && COSIFT_TEST_DATA=$(realpath -e "$COSIFT_TEST_DATA")
# shellcheck source=scripts/setup.sh
source "$(dirname "$0")/setup.sh"

install_packages "${build_packages[@]}" "${test_packages[@]}"
build -DCOSIFT_BUILD_TESTS=ON -DCOSIFT_WERROR="${COSIFT_WERROR:-OFF}"
use_local_mpi

run_tests build "$@"
(($# > 0)) || for package in python r; do tests/packages/$package.sh; done
