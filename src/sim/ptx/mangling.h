// Demangles C++ symbols into the names that the source uses.
#pragma once

#include "base/memory.h"
#include "base/text.h"

// Returns a name such as "ns::tiled<16>" for a function's symbol, without its return type or
// parameters. A symbol that is not mangled is returned as it is. A very long name is shortened.
Text ptx_source_name(const char *symbol);

// Returns a variable's name in the source. That is `symbol` itself, unless the variable belongs to
// a function, and then it is a part of the symbol, copied into the arena.
const char *ptx_variable_source_name(Arena *arena, const char *symbol);

// nvcc writes a letter outside ASCII as _u00f6 or _U0001d465. This turns those back into UTF-8, in
// place, and returns the name.
char *ptx_unescape_name(char *name);
