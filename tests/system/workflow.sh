#!/bin/bash
# Runs the Snakemake workflow. Needs a built cosift.
set -euo pipefail
# shellcheck source=tests/isolation/enter.sh
source "$(dirname "$0")/../isolation/enter.sh"
# shellcheck source=scripts/setup.sh
source "$(dirname "$0")/../../scripts/setup.sh"

install_packages "${test_packages[@]}" snakemake
use_local_mpi
PYTHONPATH=tests/end_to_end "$python" -m pytest -c tests/end_to_end/pytest.ini --confcutdir tests \
  -p conftest tests/system/test_workflow.py
