# Usage: awk -f expand-template.awk TABLE TEMPLATE
#
# Writes TEMPLATE with its directives carried out, so that text which many primitive types share is written once.
# A SELECTION lists keywords and groups from TABLE; a word that starts with "-" takes its rows out again.
#
#   #each T in SELECTION ... #end               repeats the lines for each selected row, with T standing for it
#   #when T in SELECTION ... [#else ...] #end   keeps the lines if T's row is selected
#   $T$   $T.column$                            the row's keyword, or any other column

FNR == NR && /^#/ { next }
FNR == NR {
    cell_count = split($0, cells, / *\| */)
    for (i = 1; i <= cell_count; i++) {
        if (row_count == "") columns[i] = cells[i]
        else table[row_count, columns[i]] = cells[i]
    }
    row_count++
    next
}
{ lines[++line_count] = $0 }
END { expand(1, line_count) }

function fail(at, message) {
    printf "%s:%d: %s\n", FILENAME, at, message > "/dev/stderr"
    exit 1
}

function is_selected(row, directive,    words, count, i, names, selected) {
    names = " " table[row, "keyword"] " " table[row, "groups"] " "
    count = split(directive, words)
    for (i = 4; i <= count; i++) {
        if (index(names, " " words[i] " ")) selected = 1
        if (words[i] ~ /^-/ && index(names, " " substr(words[i], 2) " ")) selected = 0
    }
    return selected
}

# The line of the #else or #end that closes the block opened at `opening`.
function closing(opening,    at, depth) {
    for (at = opening + 1; at <= line_count; at++) {
        if (lines[at] ~ /^#(each|when) /) depth++
        else if (lines[at] ~ /^#(else|end)$/ && depth == 0) return at
        else if (lines[at] == "#end") depth--
    }
    fail(opening, "no #end closes this")
}

function substituted(at,    rest, done, parts, column) {
    rest = lines[at]
    while (match(rest, /\$[A-Z](\.[A-Za-z]+)?\$/)) {
        column = split(substr(rest, RSTART + 1, RLENGTH - 2), parts, ".") == 2 ? parts[2] : "keyword"
        if (!((bound[parts[1]], column) in table)) fail(at, "nothing is known as " substr(rest, RSTART, RLENGTH))
        done = done substr(rest, 1, RSTART - 1) table[bound[parts[1]], column]
        rest = substr(rest, RSTART + RLENGTH)
    }
    return done rest
}

function expand(first, last,    at, words, middle, end, row) {
    for (at = first; at <= last; at++) {
        if (lines[at] !~ /^#(each|when) /) {
            print substituted(at)
            continue
        }
        split(lines[at], words)
        middle = closing(at)
        end = lines[middle] == "#else" ? closing(middle) : middle
        if (words[1] == "#each") {
            for (row = 1; row < row_count; row++) {
                bound[words[2]] = row
                if (is_selected(row, lines[at])) expand(at + 1, middle - 1)
            }
        } else if (is_selected(bound[words[2]], lines[at])) {
            expand(at + 1, middle - 1)
        } else {
            expand(middle + 1, end - 1)
        }
        at = end
    }
}
