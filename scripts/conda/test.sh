#!/bin/bash
# Installs the packages of the channel that build.sh made in a new environment, beside today's
# libraries. Runs the main job from the command, Python and R, and then the packages' tests.
set -Eeuo pipefail
channel=$(realpath -e "${1:?Name the folder of the packages.}")
# shellcheck source=scripts/setup.sh
source "$(dirname "$0")/../setup.sh"
root=$PWD
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

micromamba create --quiet --yes --prefix "$work/env" --override-channels -c "$channel" \
  -c conda-forge cosift py-cosift r-cosift anndata mpi4py openpyxl polars pyarrow pytest \
  pytest-xdist r-{caret,generics,glmnet,survival,testthat}
micromamba list --prefix "$work/env" |
  grep -E '^ *(anndata|hdf5|openmpi|pandas|polars|python|r-base|r-glmnet|scikit-learn) '
trap 'echo "Failed with the code $?: $BASH_COMMAND" >&2' ERR
inside() { micromamba run --prefix "$work/env" "$@"; }
use_local_mpi
export PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe OMPI_MCA_btl=self,sm
export COSIFT_PROGRAM=$work/env/bin/cosift

example=$work/env/share/doc/cosift/docs/example/golub.h5ad
inside cosift cv "$example" --label label --quiet -o alone
inside mpirun -n 2 cosift cv "$example" --label label --quiet -o ranks
cat > job.py <<'END'
import json, sys, anndata, cosift
auc = cosift.cv(anndata.read_h5ad(sys.argv[1]), "label").metrics.auc["ladder"]
for run in "alone", "ranks":
    other = json.load(open(f"{run}/summary.json"))["results"][0]["metrics"]["auc"]
    assert auc > 0.9 and abs(auc - other) < 1e-6, (auc, other)
END
cat > job.R <<'END'
auc <- cosift::cv.cosift(commandArgs(trailingOnly = TRUE), "label")$metrics$auc
stopifnot(abs(auc - jsonlite::read_json("alone/summary.json")$results[[1]]$metrics$auc) < 1e-6)
END
for launcher in "env" "mpirun -n 2"; do
  read -ra words <<< "$launcher"
  inside "${words[@]}" python job.py "$example"
  inside "${words[@]}" Rscript job.R "$example"
done
echo "The main job gave the same AUC in all three."

inside python -m pytest "$root/tests/packages" --numprocesses 2
cp -r "$root/drivers/r/tests" r-tests
(cd r-tests && inside Rscript testthat.R)
for script in readme agreement process; do inside Rscript "$root/tests/packages/$script.R" "$root"; done
echo "The conda packages passed."
