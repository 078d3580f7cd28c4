#!/usr/bin/env bash
# Holds each module's includes to what src/CMakeLists.txt says it may use.
src=$(realpath "$(dirname "$0")/../src")
# shellcheck source=tests/common.sh
. "$(dirname "$0")/common.sh"

while read -r module allowed; do
    check test -d "$src/$module"
    may=$(tr ' ' '|' <<<"$module kernels${allowed:+ $allowed}")
    if grep -rn '^#include "' "$src/$module" | grep -vE "#include \"($may)/"; then
        fail "$module may include only $may"
    fi
done <"$build/layers.txt"

if grep -rnE '^#include <(E?GL|X11)/' "$src" | grep -vE "^$src/(render|window)/"; then
    fail "only render and window may see GL"
fi
if grep -rnwE '_?exit *\([A-Z_0-9]*\);' "$src"; then
    fail "only main may end the program"
fi
finish
