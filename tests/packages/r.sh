#!/bin/bash
# Installs the R package from the checkout and from a tarball, with the engine in build/, checks
# it, and compares it with the command line outside the checkout.
set -euo pipefail
# shellcheck source=tests/isolation/enter.sh
source "$(dirname "$0")/../isolation/enter.sh"
# shellcheck source=scripts/setup.sh
source "$(dirname "$0")/../../scripts/setup.sh"

install_packages libblas3 pandoc r-base-dev r-bioc-all r-bioc-biobase r-bioc-summarizedexperiment \
  r-cran-{caret,cpp11,generics,glmnet,jsonlite,knitr,matrix,rmarkdown,survival,testthat}
root=$PWD
work=$(mktemp -d)
trap 'wait; rm -rf "$work"' EXIT
cd "$work"
export COSIFT_BUILD=$root/build OPENBLAS_NUM_THREADS=2

# Shows a command's output only if it fails.
quietly() {
  local log
  log=$(mktemp -p "$work")
  "$@" > "$log" 2>&1 || { cat "$log" && return 1; }
}

check_tarball() {
  quietly R CMD build "$root/drivers/r"
  # It must hold all that the engine is built of.
  tar -xzf cosift_*.tar.gz
  quietly cmake -S cosift/tools/source -B unpacked -G Ninja -DCOSIFT_CHARTS=OFF
  quietly ninja -C unpacked -n cosift_package
  # With no repository to ask, the check stays offline.
  mkdir -p repository/src/contrib
  touch repository/src/contrib/PACKAGES
  echo "options(repos = c(CRAN = 'file://$work/repository'))" > profile.R
  # The build has just run the vignette.
  R_PROFILE_USER=$work/profile.R quietly R CMD check --no-manual --no-vignettes cosift_*.tar.gz
  if grep -E '(ERROR|WARNING)$|R code for possible problems.*NOTE' cosift.Rcheck/00check.log; then
    cat cosift.Rcheck/00check.log
    return 1
  fi
  R_LIBS=$work/cosift.Rcheck Rscript "$root/tests/packages/readme.R" "$root"
}

# First, so that the tarball is not copied from a folder that is changing.
mkdir library
quietly env -u COSIFT_BUILD R CMD INSTALL --library=library "$root/drivers/r"
check_tarball &
from_tarball=$!
for script in readme agreement process; do
  R_LIBS=$work/library Rscript "$root/tests/packages/$script.R" "$root"
done
reference_blas=$(dpkg -L libblas3 | grep '/libblas.so.3$')
LD_PRELOAD=$reference_blas R_LIBS=$work/library Rscript "$root/tests/packages/blas.R"
wait $from_tarball
echo "The R package passed."
