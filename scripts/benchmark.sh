#!/bin/bash
# Measures cosift beside its peers and prints the tables of the docs. Arguments name
# single benchmarks (--help lists them). Run nothing else meanwhile.
set -euo pipefail
[[ -n ${COSIFT_TEST_DATA:-} ]] && COSIFT_TEST_DATA=$(realpath -e "$COSIFT_TEST_DATA")
# shellcheck source=scripts/setup.sh
source "$(dirname "$0")/setup.sh"

install_packages "${build_packages[@]}" "${test_packages[@]}" libsimgrid-dev chromium firefox-esr >&2
install_node_tools >&2
build -DCOSIFT_BUILD_TESTS=ON >&2
use_local_mpi

# conda-forge's scikit-learn is several times as fast as Debian's, and so is the fair peer.
if [[ -z ${COSIFT_PEER_PYTHON:-} ]]; then
  export COSIFT_PEER_PYTHON=$PWD/build/peers/bin/python
  if [[ ! -x $COSIFT_PEER_PYTHON ]] &&
    ! micromamba create -q -y -p "$PWD/build/peers" -c conda-forge scikit-learn anndata >&2; then
    echo "Install micromamba, or name a Python with scikit-learn and anndata in COSIFT_PEER_PYTHON." >&2
    exit 1
  fi
fi

# The peers get one core, as each rank of cosift does.
export OPENBLAS_NUM_THREADS=1 OMP_NUM_THREADS=1
PYTHONPATH=scripts "$python" -m benchmark "$@"
