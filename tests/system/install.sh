#!/bin/bash
# Installs to a scratch prefix, and runs the main job and the library's example from there.
set -euo pipefail
# shellcheck source=tests/isolation/enter.sh
source "$(dirname "$0")/../isolation/enter.sh"
# shellcheck source=scripts/setup.sh
source "$(dirname "$0")/../../scripts/setup.sh"

install_packages dpkg-dev file
use_local_mpi
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cmake --install build --prefix "$work/prefix" > /dev/null
cpack --config build/CPackConfig.cmake -B "$work/package" > /dev/null
cd "$work"

share=$work/prefix/share
mpirun -n 2 prefix/bin/cosift cv "$share/doc/cosift/docs/example/golub.h5ad" --quiet \
  --config "$share/cosift/configs/example.ini" -o cv
grep -q 'On held-out samples sbl had an AUC' cv/report.html
grep -q 'panel\\-sizes' "$share/man/man1/cosift.1"
[[ -f $share/cosift/slurm/srun.sbatch ]]
[[ $(bash -c 'source "$0"; COMP_WORDS=(cosift cv --perm); COMP_CWORD=2; _cosift; echo "${COMPREPLY[*]}"' \
  "$share/bash-completion/completions/cosift") == --permutations ]]

cmake -S "$share/doc/cosift/docs/library" -B example -G Ninja -DCMAKE_PREFIX_PATH="$work/prefix" > /dev/null
cmake --build example > /dev/null
mpirun -n 3 example/example | tee found
(($(grep -cE '^(ladder|ucmaufs): (0 1|1 0)$' found) == 2))

dependencies=$(dpkg-deb --field package/*.deb Depends)
for needed in openmpi-bin libhdf5 libopenblas; do [[ $dependencies == *$needed* ]]; done
echo "Installed copy: the main job, the example program and the package are sound."
