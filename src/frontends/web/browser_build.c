// The assembler includes the two files that Emscripten made. The build gives their paths as
// BROWSER_SCRIPT and BROWSER_WASM.
#include "frontends/web/browser_build.h"

EMBEDDED_FILE(script, BROWSER_SCRIPT)
EMBEDDED_FILE(wasm, BROWSER_WASM)

const Embedded browser_script = {.name = "warpglass.js", .bytes = script, .end = script_end};
const Embedded browser_wasm = {.name = "warpglass.wasm", .bytes = wasm, .end = wasm_end};
