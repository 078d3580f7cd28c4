#include "page/browser_build.h"

EMBEDDED_FILE(script, BROWSER_SCRIPT)
EMBEDDED_FILE(wasm, BROWSER_WASM)

const Embedded browser_script = {"warpglass.js", script, script_end};
const Embedded browser_wasm = {"warpglass.wasm", wasm, wasm_end};
