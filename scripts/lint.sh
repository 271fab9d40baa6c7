#!/bin/bash
# Checks formatting, lint, types and layering. Any finding fails it.
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname "$0")/setup.sh"

install_packages "${build_packages[@]}" "${test_packages[@]}" \
  clang-22 clang-format-22 clang-tidy-22 flake8 mypy shellcheck

files_named() { find engine io drivers tests scripts -name "$1" | sort; }
mapfile -t sources < <(files_named '*.cpp')
mapfile -t headers < <(files_named '*.h')
mapfile -t shell_scripts < <(files_named '*.sh' && files_named '*.sbatch')

# Fails if a file under the given folders includes a header that matches the pattern.
forbid_include() {
  local pattern=$1
  shift
  if grep -rnE "^#include [<\"]($pattern)" "$@"; then
    echo "These includes cross a layer; see docs/architecture.md." >&2
    exit 1
  fi
}
forbid_include 'io/|drivers/|hdf5\.h|fstream|iostream' engine
forbid_include 'drivers/' io
forbid_include 'hdf5\.h' drivers
forbid_include 'boost/program_options' engine io
forbid_include 'mpi\.h' engine io drivers --exclude-dir=parallel --exclude-dir=library
later_folders=engine/none
for folder in library simulate evaluate methods graph solvers matrix parallel base; do
  forbid_include "$later_folders" "engine/$folder"
  later_folders+="|engine/$folder/"
done

clang-format-22 --dry-run --Werror "${sources[@]}" "${headers[@]}" docs/library/*.cpp
shellcheck --external-sources .ci/run "${shell_scripts[@]}"
"$python" -m flake8 scripts tests
"$python" -m mypy --config-file .mypy.ini scripts
install_node_tools
NODE_PATH=$node_tools/node_modules "$node_tools/node_modules/.bin/eslint" \
  --config drivers/report/eslint.config.js drivers tests
"$node_tools/node_modules/.bin/tsc" --noEmit --strict --allowJs --checkJs --target es2022 \
  drivers/report/script.js drivers/report/libraries.d.ts

# clang-tidy needs precompiled headers of clang's own.
cmake -S . -B build/lint -G Ninja --log-level=WARNING -DCMAKE_CXX_COMPILER=clang++-22 \
  -DCOSIFT_BUILD_TESTS=ON -DCOSIFT_CHARTS=OFF
ninja -C build/lint -t targets all | grep -o '^[^/][^:]*\.pch' | xargs ninja -C build/lint --quiet
printf '%s\n' "${sources[@]}" | xargs -P "$(nproc)" -n 1 clang-tidy-22 -p build/lint --quiet
echo "Lint found nothing."
