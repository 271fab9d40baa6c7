# shellcheck shell=bash
# Functions that the other scripts share. Source it; it changes to the project's root.
# shellcheck disable=SC2034  # The variables are for the scripts that source this one.

cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit 1

build_packages=(
  cmake g++ ninja-build libboost-program-options-dev libeigen3-dev libfmt-dev libhdf5-dev
  libhwy-dev libopenblas-dev libopenmpi-dev librandom123-dev nlohmann-json3-dev openmpi-bin
  libcsv-dev libkainjow-mustache-dev liblzf-dev libmatio-dev libnanoflann-dev libspectra-dev
  libexpat1-dev libutf8proc-dev libxxhash-dev libzip-dev zlib1g-dev
)
# COSIFT_CHARTS=OFF builds without npm, and so without the report's charts.
charts=${COSIFT_CHARTS:-ON}
[[ $charts == OFF ]] || command -v npm > /dev/null || build_packages+=(npm)
test_packages=(
  libgtest-dev python3-anndata python3-openpyxl python3-pytest python3-pytest-xdist python3-sklearn
  r-cran-glmnet r-cran-proc r-cran-riskregression r-cran-survival strace
)
python_packages=(
  pybind11-dev python3-build python3-dev python3-mpi4py python3-pip python3-pybind11
  python3-setuptools python3-venv python3-wheel
)

# Debian's Python, which sees the packages above even if another comes first on PATH.
python=${COSIFT_PYTHON:-/usr/bin/python3}

# Installs those of the given Debian packages that are missing.
install_packages() {
  [[ -n ${COSIFT_SKIP_PACKAGES:-} ]] && return
  if ! command -v apt-get > /dev/null; then
    echo "This system has no apt. Install what these Debian packages provide:" >&2
    printf '  %s\n' "$@" >&2
    echo "Then run this script again with COSIFT_SKIP_PACKAGES=1." >&2
    exit 1
  fi
  local package missing=() as_root=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2> /dev/null) == installed* ]] ||
      missing+=("$package")
  done
  ((${#missing[@]} == 0)) && return
  if ((EUID != 0)); then
    if ! command -v sudo > /dev/null; then
      echo "Packages are missing and there is no sudo. Ask an administrator to run:" >&2
      echo "  apt-get install ${missing[*]}" >&2
      exit 1
    fi
    as_root=(sudo)
  fi
  echo "Installing ${missing[*]}"
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

# Configures with the given CMake arguments, and builds into build/.
build() {
  local generator=() jobs memory_gb
  [[ -f build/CMakeCache.txt ]] || generator=(-G Ninja)
  cmake -S . -B build "${generator[@]}" --log-level=WARNING -DCOSIFT_CHARTS="$charts" "$@"
  # A compiler job can take a gigabyte.
  jobs=$(nproc)
  memory_gb=$(awk '/^MemAvailable/ { print int($2 / 1e6) }' /proc/meminfo)
  ((memory_gb < jobs)) && jobs=$((memory_gb > 0 ? memory_gb : 1))
  cmake --build build --parallel "$jobs"
}

# Lets mpirun start any number of ranks on this one computer, also as root. Not for clusters.
use_local_mpi() {
  export OMPI_MCA_rmaps_base_oversubscribe=1 OMPI_MCA_mpi_yield_when_idle=1 OMPI_MCA_pml=ob1
  export OMPI_MCA_btl=self,vader OMPI_MCA_oob_tcp_if_include=lo
  # Containers often forbid the system calls behind single-copy transfers.
  export OMPI_MCA_btl_vader_single_copy_mechanism=none
  # Without ssh installed, mpirun would otherwise refuse to start even local ranks.
  export OMPI_MCA_plm_rsh_agent=false
  if ((EUID == 0)); then export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1; fi
}

# Runs the unit tests of a build folder, then pytest with the other arguments.
run_tests() {
  ctest --test-dir "$1" --output-on-failure --no-tests=error
  "$python" -m pytest tests/end_to_end --numprocesses 2 "${@:2}"
}

# Installs the JavaScript linter, type checker and browser driver at their locked versions.
node_tools=$PWD/build/node-tools
install_node_tools() {
  cmp -s drivers/report/package-lock.json "$node_tools/installed.json" && return
  mkdir -p "$node_tools"
  cp drivers/report/package{,-lock}.json "$node_tools"
  npm ci --prefix "$node_tools" --ignore-scripts --no-audit --no-fund --loglevel=error
  cp drivers/report/package-lock.json "$node_tools/installed.json"
}
