#!/bin/bash
# Opens each kind of report in headless Chromium. Usage: browser.sh [FOLDER FOR SCREENSHOTS]
set -euo pipefail
pictures=${1:+$(realpath -m "$1")}
# shellcheck source=scripts/setup.sh
source "$(dirname "$0")/../../scripts/setup.sh"

install_packages "${test_packages[@]}" chromium fonts-dejavu-core
install_node_tools
NODE_PATH=$node_tools/node_modules COSIFT_SCREENSHOTS=$pictures PYTHONPATH=tests/end_to_end \
  "$python" -m pytest -c tests/end_to_end/pytest.ini --confcutdir tests -p conftest tests/browser
