// Searches for the packing that shows some panels best. The caller owns the packing.
#pragma once

#include "ui/views/packing.h"

// Makes all the choices for a packing that has its items and its room, places the items, and sets
// its score. If nothing fits, the result is the packing that overflows least.
void pack_search(Packing *packing);
