// Demangles C++ symbols into the names that the source uses. Names are returned by value.
#pragma once

#include "base/text.h"

// Returns a name such as "ns::tiled<16>" for a function's symbol, without its return type or
// parameters. A symbol that is not mangled is returned as it is. A very long name is shortened.
Text ptx_source_name(const char *symbol);
