#!/usr/bin/env bash
# Holds the source to its structure: what each module may include, and how large things may grow.
src=$(realpath "$(dirname "$0")/../../src")
# shellcheck source=tests/support/common.sh
. "$(dirname "$0")/../support/common.sh"

lines_in() {
    find "$1" -name '*.[ch]' -exec cat {} + | wc -l
}

# Prints each circle of includes in a folder, as a line of names. A .c file and its header are one.
circles() {
    (cd "$1" && grep -r --include='*.[ch]' '^#include "') |
        sed -E 's/\.[ch]:#include "/ /; s/\.h".*//' | awk '
        function visit(start, name,    count, targets, i) {
            count = split(includes[name], targets)
            for (i = 1; i <= count; i++)
                if (!((start, targets[i]) in reaches)) {
                    reaches[start, targets[i]]
                    visit(start, targets[i])
                }
        }
        $1 != $2 { includes[$1] = includes[$1] " " $2; names[$1] }
        END {
            for (name in names)
                visit(name, name)
            for (name in names) {
                circle = ""
                for (other in names)
                    if ((name, other) in reaches && (other, name) in reaches)
                        circle = circle " " other
                if (circle)
                    print circle
            }
        }' | sort -u
}

all_lines=$(lines_in "$src")
while read -r module allowed; do
    check test -d "$src/$module"
    may=$(tr ' ' '|' <<<"$module kernels${allowed:+ $allowed}")
    if grep -rn '^#include "' "$src/$module" | grep -vE "#include \"($may)/"; then
        fail "$module may include only $may"
    fi
    [ $((5 * $(lines_in "$src/$module"))) -le "$all_lines" ] || fail "$module has over a fifth of the source"
done <"$build/layers.txt"

mkdir ring
for pair in a:b b:c c:d d:a e:a; do
    echo "#include \"${pair#*:}.h\"" >"ring/${pair%:*}.c"
done
check test "$(circles ring | wc -w)" = 4
if circles "$src" | awk 'NF > 3' | grep .; then
    fail "a circle of includes has over three files"
fi

# These make the table of scenes, open a user's program, and test or time particular kernels.
if grep -rn '^#include "scenes/' "$src" |
    grep -vE "^$src/(scenes/|browser/saved_speeds|app/(scenes|rerun)\.|options/program_options\.|selftest/|cli/bench)"; then
    fail "shared code may not name a scene"
fi
if grep -rnE '^#include <(E?GL|GLES3|X11)/' "$src" | grep -vE "^$src/(render|window)/"; then
    fail "only render and window may see GL"
fi
if grep -rnwE '(posix_spawnp?|v?fork|popen|system|exec[lv][a-z]*)\([^)]' "$src" | grep -v "^$src/process/"; then
    fail "only process may start a process"
fi
if grep -rnwE '_?exit *\([A-Z_0-9]*\);' "$src"; then
    fail "only main may end the program"
fi
finish
