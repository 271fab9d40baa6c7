#!/bin/bash
# Checks formatting, lint, types and layering. Any finding fails it.
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname "$0")/setup.sh"

install_packages "${build_packages[@]}" "${test_packages[@]}" "${python_packages[@]}" \
  clang-22 clang-format-22 clang-tidy-22 flake8 mypy shellcheck r-base-dev r-cran-{cpp11,lintr}

files_named() { find engine io drivers tests scripts -type f -name "$1" | sort; }
mapfile -t sources < <(files_named '*.cpp')
mapfile -t headers < <(files_named '*.h')
mapfile -t shell_scripts < <(files_named '*.sh' && files_named '*.sbatch')

all_but_the_engine() {
  scripts/check_layers.sh
  clang-format-22 --dry-run --Werror "${sources[@]}" "${headers[@]}" docs/library/*.cpp
  shellcheck --external-sources .ci/run drivers/r/{configure,cleanup} "${shell_scripts[@]}"
  "$python" -m flake8 scripts tests tests/isolation/mpirun drivers/python/setup.py drivers/python/src
  "$python" -m mypy --config-file .mypy.ini scripts drivers/python/setup.py drivers/python/src/cosift
  Rscript scripts/lint.R drivers/r/R/*.R drivers/r/tests/{,*/}*.R tests/packages/*.R scripts/lint.R
  install_node_tools
  NODE_PATH=$node_tools/node_modules "$node_tools/node_modules/.bin/eslint" \
    --config drivers/report/eslint.config.js drivers scripts tests
  "$node_tools/node_modules/.bin/tsc" --noEmit --strict --allowJs --checkJs --target es2022 \
    drivers/report/{page,charts}/*.js drivers/report/{figure_writer.js,libraries.d.ts}
  # The packages compile these themselves.
  clang-tidy-22 --quiet drivers/python/binding.cpp -- -std=c++17 -I. \
    -isystem "$("$python" -c 'import sysconfig; print(sysconfig.get_path("include"))')"
  clang-tidy-22 --quiet drivers/r/src/binding.cpp -- -std=c++17 -I. \
    -isystem "$(Rscript -e 'cat(R.home("include"))')" \
    -isystem "$(Rscript -e 'cat(system.file("include", package = "cpp11"))')"
}
# These take one core each, and so run beside the rest.
all_but_the_engine &
others=$!

# clang-tidy needs precompiled headers of clang's own, and a command for each file.
cmake -S . -B build/lint -G Ninja --log-level=WARNING -DCMAKE_CXX_COMPILER=clang++-22 \
  -DCOSIFT_BUILD_TESTS=ON -DCOSIFT_CHARTS=OFF -DCOSIFT_UNITY=OFF
ninja -C build/lint -t targets all | grep -o '^[^/][^:]*\.pch' | xargs ninja -C build/lint --quiet
printf '%s\n' "${sources[@]}" | grep -vE '^drivers/(python|r)/' |
  xargs -P "$(nproc)" -n 1 clang-tidy-22 -p build/lint --quiet
wait $others
echo "Lint found nothing."
