# Turns a command's help into the man page `page`. A form feed and a name start the help of a command within it.
function escaped(text) {
    gsub(/\\/, "\\e", text)
    gsub(/-/, "\\-", text)
    return (text ~ /^[.']/ ? "\\&" : "") text
}

function section(title) {
    if (!is_inner) print ".SH " toupper(escaped(title))
    has_section = 1
}

function item(term, meaning) {
    print ".TP\n\\fB" escaped(term) "\\fR"
    if (meaning != "") print escaped(meaning)
}

NR == 1 {
    print ".TH " toupper(escaped(page)) " 1 \"\" \"Warproom " version "\" \"Warproom\"\n.nh\n.ad l\n.SH NAME"
    summary = $0
    sub(/\.$/, "", summary)
    print escaped(page) " \\- " escaped(summary)
    next
}
/^\f/ {
    if (!is_inner) print ".SH COMMANDS IN DETAIL"
    is_inner = has_section = 1
    print ".SS " escaped(substr($0, 2))
    next
}
/^Usage: |^ +warproom / {
    if ($1 == "Usage:") {
        section("Synopsis")
        has_section = is_inner
    }
    usage = $0
    sub(/^(Usage:)? +/, "", usage)
    gap = match(usage, /  +/)
    item(gap ? substr(usage, 1, gap - 1) : usage, gap ? substr(usage, gap + RLENGTH) : "")
    next
}
/^$/ { after_gap = 1; next }
/^[A-Za-z][A-Za-z ]*:$/ && length($0) < 30 { section(substr($0, 1, length($0) - 1)); after_gap = 0; next }
is_inner && /^  -h,--help/ { next }
!has_section { section("Description") }
/^  +[^ ]/ {
    line = $0
    sub(/^ +/, "", line)
    gap = match(line, /  +/)
    if (/^        /) print escaped(line)
    else item(gap ? substr(line, 1, gap - 1) : line, gap ? substr(line, gap + RLENGTH) : "")
    after_gap = 1
    next
}
{
    if (after_gap) print ".PP"
    after_gap = 0
    print escaped($0)
}
END {
    print ".SH SEE ALSO"
    count = split(see, others, " ")
    for (i = 1; i <= count; i++) print ".BR " escaped(others[i]) " (1)" (i < count ? "," : ".")
    print ".PP\nThe whole manual is in share/doc/warproom."
}
