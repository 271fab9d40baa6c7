#!/bin/bash
# Opens each kind of report in headless Chromium and Firefox, at the widths of a desktop and a phone.
# Usage: browser.sh [FOLDER FOR SCREENSHOTS]
set -euo pipefail
# shellcheck source=tests/isolation/enter.sh
source "$(dirname "$0")/../isolation/enter.sh"
pictures=${1:+$(realpath -m "$1")}
# shellcheck source=scripts/setup.sh
source "$(dirname "$0")/../../scripts/setup.sh"

install_packages "${test_packages[@]}" chromium firefox-esr fonts-dejavu-core fonts-liberation poppler-utils
install_node_tools
[[ -z $pictures ]] || mkdir -p "$pictures"
COSIFT_SCREENSHOTS=$pictures PYTHONPATH=tests/end_to_end:scripts \
  "$python" -m pytest -c tests/end_to_end/pytest.ini --confcutdir tests \
  --numprocesses 2 --dist loadgroup tests/browser
