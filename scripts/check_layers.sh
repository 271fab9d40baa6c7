#!/bin/bash
# Checks what each folder may include and know; docs/architecture.md gives the reasons.
set -euo pipefail
cd "$(dirname "$0")/.."

# Fails if a file under the given folders has a line that matches the pattern.
forbid() {
  local reason=$1 pattern=$2 status=0
  shift 2
  grep -rnE --include='*.h' --include='*.cpp' -e "$pattern" "$@" || status=$?
  if ((status != 1)); then
    echo "$reason; see docs/architecture.md." >&2
    exit 1
  fi
}

forbid_include() { forbid "These includes cross a layer" "^#include [<\"]($1)" "${@:2}"; }

# The folders of a layer, from the top down. None may include one before it, or be left out.
in_order() {
  local layer=$1 above=$1/none folder
  shift
  for folder in "$@"; do
    forbid_include "$above" "$layer/$folder"
    above+="|$layer/$folder/"
  done
  diff <(printf '%s\n' "$@" | sort) <(find "$layer" -mindepth 1 -maxdepth 1 -type d -printf '%f\n' | sort)
}

forbid_include 'io/|drivers/|hdf5\.h|fstream|iostream|nlohmann' engine
forbid_include 'drivers/' io
forbid_include 'hdf5\.h' drivers
forbid_include 'boost/program_options' engine io
forbid_include 'mpi\.h' engine io drivers --exclude-dir=parallel --exclude-dir=library
in_order engine library study simulate checks methods evaluate models cohort graph solvers families matrix parallel base
in_order io model cohort formats output gene_sets tables source names hdf5 text
in_order drivers python r package commands cli report results run

forbid "The engine spells no option" '(^|[" (])--[a-z][a-z-]+([ ,"]|\.[ "]|\.$)' engine
# A resume key is stored under the command line's flags.
forbid "Messages name an option by its marker" '"([^"]*[ (])?(--[a-z{]|-o\b)' \
  io drivers/package drivers/run --exclude="run_key.*" --exclude=wording.cpp --exclude=memory.cpp
forbid "The matrix knows no likelihood" '[Ll]ogistic|[Ss]oftmax|Gaussian|Cox|sigmoid' engine/matrix
for file in engine/methods/*; do
  [[ $file == */catalogue.* ]] || grep -qE '^(Method [a-z_]+_method|Setting [a-z_]+)\(\)' "$file" ||
    { echo "$file is no method: what methods share goes in engine/models." >&2 && exit 1; }
done
