// Finds the line of the user's source that each instruction came from. Code that was inlined, or
// that is a library's, gets the line of the user's call, since that is where a student would look.
#pragma once

#include "sim/ptx/lexer.h"
#include "sim/ptx/module.h"

// A position in the source, and the outermost call through which its code was most recently
// inlined.
typedef struct {
    PtxPlace place;
    int column;
    PtxPlace outermost; // the same as `place` if the code was not inlined
} InlinedPosition;

// What one function's `.loc` directives have said so far. It starts zeroed, and its owner frees
// `seen.items`.
typedef struct {
    PtxPlace place; // for the next instruction
    int inner_file; // the file that has that instruction's own code
    ARRAY(InlinedPosition) seen;
} PlaceTracker;

// Reads what follows `.loc`.
void places_parse_loc(PlaceTracker *tracker, Lexer *lexer);

// Marks the functions and instructions that are a library's, and moves such instructions in a
// user's function to the user's line. A module names its files last, so this waits until all is
// parsed.
void places_mark_libraries(PtxModule *module);
