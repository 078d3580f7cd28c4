#!/usr/bin/env bash
# Builds core_test.c for WebAssembly, from the same objects as the page, and runs it under node.
# shellcheck source=tests/support/common.sh
. "$(dirname "$0")/../support/common.sh"

# Debian's Emscripten needs Debian's own node, and keeps its modules where only that one looks.
export NODE_PATH=/usr/share/nodejs
node=/usr/bin/node
[ -x "$node" ] || node=node

cmake --build "$build/browser" --target core_test -j "$(nproc)" >err 2>&1 || fail "it does not build"
"$node" "$build/browser/core_test.js" >out 2>err || fail "it fails under node"
check grep -qx '0 checks failed' out
finish
