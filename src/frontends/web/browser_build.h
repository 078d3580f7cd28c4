// warpglass as Emscripten compiled it. Both files are empty in a build that had no Emscripten.
#pragma once

#include "base/embedded.h"

extern const Embedded browser_script, browser_wasm;
