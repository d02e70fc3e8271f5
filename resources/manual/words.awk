# From the help of `command`, prints lines of "what has been typed <tab> a word that may follow".
function offer(after, word) { print after "\t" word }

function offer_flags(text,    flag, choices, count, i) {
    while (match(text, /--[a-z][a-z-]*/)) {
        flag = substr(text, RSTART, RLENGTH)
        text = substr(text, RSTART + RLENGTH)
        offer(command, flag)
        if (match(text, /^ [a-z]+(\|[a-z]+)+/)) {
            count = split(substr(text, 2, RLENGTH - 1), choices, "|")
            for (i = 1; i <= count; i++) offer(command " " flag, choices[i])
        }
    }
}

/^Usage: |^ +warproom / {
    usage = $0
    sub(/^(Usage:)? +/, "", usage)
    sub(/  .*/, "", usage)
    offer_flags(usage)
    if (index(usage, command " ") == 1) {
        split(substr(usage, length(command) + 2), rest, " ")
        if (rest[1] ~ /^[a-z][a-z-]*$/) offer(command, rest[1])
    }
    next
}
/^  [-a-z]/ {
    term = substr($0, 3)
    sub(/  .*/, "", term)
    if (term ~ /^-/) offer_flags(term)
    else if ($1 ~ /^[a-z][a-z-]*$/) offer(command, $1)
}
