#!/bin/bash
# Measures cosift beside its peers and prints the tables of the docs. Arguments name
# single benchmarks (--help lists them). Run nothing else meanwhile.
set -euo pipefail
[[ -n ${COSIFT_TEST_DATA:-} ]] && COSIFT_TEST_DATA=$(realpath -e "$COSIFT_TEST_DATA")
# shellcheck source=scripts/setup.sh
source "$(dirname "$0")/setup.sh"

install_packages "${build_packages[@]}" "${test_packages[@]}" libsimgrid-dev >&2
build -DCOSIFT_BUILD_TESTS=ON >&2
use_local_mpi

# The peers get one core, as each rank of cosift does.
export OPENBLAS_NUM_THREADS=1 OMP_NUM_THREADS=1
PYTHONPATH=scripts "$python" -m benchmark "$@"
