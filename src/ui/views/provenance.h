// Marks the input elements that the selected output was computed from, and says which thread wrote
// it.
#pragma once

#include "ui/views/layout.h"

// Returns the caption. It is empty, and nothing is marked, unless an output is selected and its
// block has been replayed.
Text provenance_draw(Frame *frame, const BufferLayout *layout);
