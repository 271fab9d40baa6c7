#!/bin/bash
# Runs cosift under seeded faults, and fails if a run hangs, mixes two runs' results or resumes to
# other results. --help lists the options.
set -euo pipefail
# shellcheck source=tests/isolation/enter.sh
source "$(dirname "$0")/../tests/isolation/enter.sh"
# shellcheck source=scripts/setup.sh
source "$(dirname "$0")/setup.sh"

install_packages "${build_packages[@]}" "${test_packages[@]}" >&2
build -DCOSIFT_BUILD_TESTS=ON >&2
use_local_mpi

PYTHONPATH=scripts "$python" -m faults "$@"
