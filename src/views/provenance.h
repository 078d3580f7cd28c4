// Marks the elements that went into the selected output, and says who wrote it.
#pragma once

#include "views/layout.h"

// Empty, with nothing marked, unless an output is selected and its block has been replayed.
Text provenance_draw(Frame *frame, const BufferLayout *layout);
