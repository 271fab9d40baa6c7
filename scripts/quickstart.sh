#!/bin/bash
# Installs what is missing, builds build/bin/cosift, and compares two methods on the example, on two ranks.
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname "$0")/setup.sh"

install_packages "${build_packages[@]}"
build -DCMAKE_BUILD_TYPE=Release
use_local_mpi

example=(mpirun -n 2 build/bin/cosift cv docs/example/golub.h5ad --label label
  --method 'ladder,sbl' -o results/example --force)
printf '\n$ %s\n' "${example[*]}"
"${example[@]}"
