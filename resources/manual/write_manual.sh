#!/usr/bin/env bash
# write_manual.sh PREFIX VERSION writes PREFIX/share/man and PREFIX/share/bash-completion from the help of PREFIX/bin.
set -euo pipefail
export LC_ALL=C
prefix=$1 version=$2
here=$(dirname "${BASH_SOURCE[0]}")
pages=$prefix/share/man/man1
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

help_of() {
    WARPROOM_HOME=$work/home "$prefix/bin/warproom" "$@" --help </dev/null
}

# Prints the help of `warproom WORD...`, and adds its words to the completion's table.
describe() {
    local help
    help=$(help_of "$@") || return 1
    printf '%s\n' "$help"
    awk -v command="warproom${*:+ $*}" -f "$here/words.awk" <<<"$help" | tee "$work/found" >>"$work/words"
}

commands_found() {
    awk -F '\t' -v command="$1" '$1 == command && $2 !~ /^-/ { print $2 }' "$work/found"
}

write_page() {
    awk -v page="$1" -v version="$version" -v see="$2" -f "$here/man_page.awk" | gzip -9n >"$pages/$1.1.gz"
}

rm -rf "$pages"
mkdir -p "$pages" "$prefix/share/bash-completion/completions"
describe >"$work/top"
written=()
for command in $(commands_found warproom); do
    # A build may leave a program out.
    describe "$command" >"$work/page" 2>/dev/null || continue
    # Only where the usage ends like this has each command a help of its own.
    if grep -qE '^Usage: .*\[(SUB)?COMMAND\]$' "$work/page"; then
        for inner in $(commands_found "warproom $command"); do
            printf '\f%s\n' "warproom $command $inner"
            describe "$command" "$inner"
        done >>"$work/page"
    fi
    write_page "warproom-$command" warproom <"$work/page"
    written+=("warproom-$command")
done
write_page warproom "${written[*]}" <"$work/top"

{
    echo 'declare -gA _warproom_words=('
    awk -F '\t' '!seen[$0]++ { if (!($1 in words)) order[++count] = $1; words[$1] = words[$1] " " $2 }
        END { for (i = 1; i <= count; i++) printf "    [\"%s\"]=\"%s\"\n", order[i], substr(words[order[i]], 2) }' "$work/words"
    echo ')'
    cat "$here/completion.sh"
} >"$prefix/share/bash-completion/completions/warproom"
