// Tells whether a program has touched a buffer, at no cost to the program.
#pragma once

#include "sim/memory.h"

// Takes a new buffer of zeros, which has margins of at least a page.
void paging_watch(const SimRegion *buffer);

// Whether anything may have read or written the buffer since.
bool paging_has_touched(const SimRegion *buffer);
