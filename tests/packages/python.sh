#!/bin/bash
# Installs the Python package in each way that users do, with the engine in build/, and tests it
# outside the checkout. Arguments go to pytest.
set -euo pipefail
# shellcheck source=tests/isolation/enter.sh
source "$(dirname "$0")/../isolation/enter.sh"
# shellcheck source=scripts/setup.sh
source "$(dirname "$0")/../../scripts/setup.sh"

install_packages "${test_packages[@]}" "${python_packages[@]}" git libblas3 libopenblas0-openmp
use_local_mpi
root=$PWD
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export COSIFT_BUILD=$root/build PIP_NO_INDEX=1 PIP_DISABLE_PIP_VERSION_CHECK=1 PIP_NO_CACHE_DIR=1

# Installs to a new environment, and runs the main job there.
install_as() {
  "$python" -m venv --system-site-packages --without-pip "$work/$1"
  "$work/$1/bin/python" -m pip install --quiet --no-build-isolation "$2"
  (cd "$work" && "$1/bin/python" -c "import anndata, cosift, sys
assert cosift.__file__.startswith(sys.prefix)
assert cosift.cv(anndata.read_h5ad(sys.argv[1]), 'label', folds=3).metrics.auc[0] > 0.9
" "$root/docs/example/golub.h5ad")
}

# A repository of the files as they are now, committed or not.
mkdir "$work/checkout"
cp -a CMakeLists.txt .gitignore engine io drivers scripts "$work/checkout"
git -C "$work/checkout" init --quiet
git -C "$work/checkout" add --all
git -C "$work/checkout" -c user.name=test -c user.email=test@example.org commit --quiet -m Sources
install_as git "git+file://$work/checkout#subdirectory=drivers/python" &
from_git=$!

# The wheel is built from the source distribution, which must hold all that the engine is built of.
"$python" -m build --no-isolation --outdir "$work/dist" "$work/checkout/drivers/python" > "$work/log" 2>&1 ||
  { cat "$work/log" && exit 1; }
install_as wheel "$work"/dist/*.whl
wait $from_git
tar -xzf "$work"/dist/*.tar.gz -C "$work"
cmake -S "$work"/cosift-*/source -B "$work/unpacked" -G Ninja -DCOSIFT_CHARTS=OFF > /dev/null
ninja -C "$work/unpacked" -n cosift_package > /dev/null

cd "$work"
wheel/bin/python -m pytest "$root/tests/packages" --numprocesses 2 "$@"
