# shellcheck shell=bash disable=SC2154 # the table is written above this

# Offers the commands, flags and choices that the help names, and otherwise files.
_warproom() {
    local typed=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]} command=warproom at=1 word words
    while ((at < COMP_CWORD)) && [[ ${COMP_WORDS[at]} != -* && ${_warproom_words["$command ${COMP_WORDS[at]}"]:-} ]]; do
        command+=" ${COMP_WORDS[at++]}"
    done
    COMPREPLY=()
    if [[ $before == -* && ${_warproom_words["$command $before"]:-} ]]; then
        mapfile -t COMPREPLY < <(compgen -W "${_warproom_words["$command $before"]}" -- "$typed")
        return
    fi
    read -ra words <<<"${_warproom_words["$command"]}"
    for word in "${words[@]}"; do
        [[ $word == "$typed"* ]] || continue
        if [[ $typed == -* || ($word != -* && $at == "$COMP_CWORD") ]]; then
            COMPREPLY+=("$word")
        fi
    done
}
complete -o default -F _warproom warproom
