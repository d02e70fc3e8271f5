# shellcheck shell=bash
# For the tests in this folder.

fail() {
    printf 'FAIL: %s\n' "$*" >&2
    exit 1
}

skip() {
    printf 'SKIP: %s\n' "$*"
    exit 77
}

stage() {
    printf '== %s\n' "$*"
}

# expect WORDS COMMAND...: it must succeed, and print those words.
expect() {
    local printed
    printed=$("${@:2}" 2>&1) || fail "'${*:2}' failed: $printed"
    [[ $printed == *"$1"* ]] || fail "'${*:2}' did not print '$1', but: $printed"
}

# eventually COMMAND...
eventually() {
    local deadline=$((SECONDS + 120))
    until "$@" >/dev/null 2>&1; do
        ((SECONDS < deadline)) || fail "'$*' never succeeded."
        sleep 0.5
    done
}

# must_not_name FOLDER PLACE...
must_not_name() {
    local found
    found=$(grep -rlF -- "$1" "${@:2}" || true)
    found+=$(find "${@:2}" -lname "$1*")
    [[ -z $found ]] || fail "These name the build folder: $found"
}
