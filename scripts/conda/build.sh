#!/bin/bash
# Builds the conda packages into the folder that the first argument names, which is then a channel.
# Further arguments go to rattler-build. It needs micromamba, and no root.
set -euo pipefail
channel=$(realpath -m "${1:?Name a folder for the packages.}")
cd "$(dirname "$0")"

tools=$(mktemp -d)
trap 'rm -rf "$tools"' EXIT
micromamba create --quiet --yes --prefix "$tools/env" --override-channels -c conda-forge rattler-build
"$tools/env/bin/rattler-build" build --recipe recipe.yaml --channel conda-forge \
  --output-dir "$channel" "${@:2}"
# rattler-build leaves them for their owner alone, whatever the umask.
chmod +r "$channel"/*/*.conda
