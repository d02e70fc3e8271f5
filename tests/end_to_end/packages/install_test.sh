#!/usr/bin/env bash
# install_test.sh BUILD: `cmake --install` leaves nothing out, and what it makes stands alone.
set -euo pipefail
# shellcheck source=tests/end_to_end/packages/checks.sh
source "$(dirname "${BASH_SOURCE[0]}")/checks.sh"
build=$1
work=$(mktemp -d)
prefix="$work/another prefix"
export WARPROOM_HOME=$work/home
trap '"$prefix/bin/warproom" stop >/dev/null 2>&1 || true; rm -rf "$work"' EXIT

files_in() {
    (cd "$1" && find bin lib share ! -type d | sort)
}

completions() {
    local COMP_WORDS=(warproom "$@") COMP_CWORD=$# COMPREPLY
    _warproom
    echo "${COMPREPLY[*]}."
}

stage "Everything that was built is in a package"
cmake --install "$build" --prefix "$prefix" >/dev/null
left_out=$(comm -23 <(files_in "$build") <(files_in "$prefix"))
[[ -z $left_out ]] || fail "These are built, but in no package: $left_out
Give a program 'PACKAGE word', or a library the property WARPROOM_PACKAGE (cmake/targets.cmake). If one is a
leftover of an older build, delete it."

stage "Nothing names the build folder, or shadows a library of NVIDIA's"
must_not_name "$build" "$prefix"
[[ -z $(find "$prefix" -name 'lib*.so*' ! -path "$prefix/lib/warproom/*") ]] || fail "A library is outside lib/warproom."
expect "ExecStart=\"$prefix/bin/warproom-hub\"" cat "$prefix/lib/systemd/system/warproom-hub.service"

stage "Each command has a man page and completion"
# shellcheck disable=SC1091 # it is generated
source "$prefix/share/bash-completion/completions/warproom"
for command in $("$prefix/bin/warproom" --help | awk '/^  [a-z]/ { print $1 }'); do
    [[ -s $prefix/share/man/man1/warproom-$command.1.gz || ($command == desktop && ! -e $prefix/bin/warproom-desktop) ]] ||
        fail "'warproom $command' has no man page. Does its --help work?"
done
expect 'runs\-per\-person' zcat "$prefix/share/man/man1/warproom-pool.1.gz"
expect "doctor." completions doc
expect "server stop." completions setup s
expect "--explain." completions exercise check --exp
expect "--runs-at-once --runs-per-person --run-time." completions pool set lab-a --run
expect "auto gpu cpu." completions run --device ""

stage "A kernel runs from there"
expect "results are right" "$prefix/bin/warproom" doctor --device cpu --only kernel
