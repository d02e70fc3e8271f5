#!/usr/bin/env bash
# Installs what is missing, builds, and runs `warproom ARGS`.
set -euo pipefail
# shellcheck source=.ci/setup.sh
source "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")/.ci/setup.sh"

install_packages "${build_packages[@]}"
provide_toolkit
# Every folder's targets but those of the tests, in the build folder that test.sh uses too.
mapfile -t product < <(cd "$root" && find core gpu server app resources -name CMakeLists.txt -printf '%h/all\n')
build default build "${product[@]}"

if (($# > 0)); then
    exec "$root/build/bin/warproom" "$@"
elif [[ -n ${DISPLAY:-}${WAYLAND_DISPLAY:-} ]]; then
    exec "$root/build/bin/warproom" desktop
fi
say "There is no display for the desktop, so here is the vector-add example. For more: ./run.sh --help"
exec "$root/build/bin/warproom" run "$root/build/share/warproom/examples/vector-add.cu"
