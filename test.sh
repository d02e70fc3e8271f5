#!/usr/bin/env bash
# Installs what is missing, builds, lints and tests.
set -euo pipefail
# shellcheck source=.ci/setup.sh
source "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")/.ci/setup.sh"

case "$*" in
"") selection=(--label-exclude '^full$') ;;
--full) selection=() ;;
*)
    say "Usage: ./test.sh [--full]"
    say "--full adds the long tests, and a second run under AddressSanitizer and UndefinedBehaviorSanitizer."
    [[ $1 == -h || $1 == --help ]] && exit 0
    exit 2
    ;;
esac

cd "$root"
install_packages "${build_packages[@]}" "${test_packages[@]}"
provide_toolkit
build default build

# A lint finding does not hide the results of the tests.
failed=()
.ci/lint || failed+=(lint)
ctest --preset default --no-tests=error --parallel "$jobs" "${selection[@]}" || failed+=(tests)
((${#failed[@]} == 0)) || fail "Failed: ${failed[*]}"
