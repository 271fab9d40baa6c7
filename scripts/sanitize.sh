#!/bin/bash
# Runs the tests under AddressSanitizer and UndefinedBehaviorSanitizer. Arguments go to pytest.
set -euo pipefail
# shellcheck source=tests/isolation/enter.sh
source "$(dirname "$0")/../tests/isolation/enter.sh"
[[ -n ${COSIFT_TEST_DATA:-} ]] && COSIFT_TEST_DATA=$(realpath -e "$COSIFT_TEST_DATA")
# shellcheck source=scripts/setup.sh
source "$(dirname "$0")/setup.sh"

install_packages "${build_packages[@]}" "${test_packages[@]}"
cmake --preset sanitize --log-level=WARNING -DCOSIFT_CHARTS="$charts"
cmake --build --preset sanitize --parallel "$(nproc)"
use_local_mpi

# Open MPI and HDF5 keep memory until the process ends.
export ASAN_OPTIONS=detect_leaks=0 COSIFT_SANITIZED=1 COSIFT_PROGRAM=$PWD/build-sanitize/bin/cosift
run_tests build-sanitize "$@"
