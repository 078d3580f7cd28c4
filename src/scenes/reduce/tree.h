// A reduction's tree, a row for each step, from the replay of the block in focus.
#pragma once

#include "views/frame.h"

typedef struct {
    int steps;
    int divergent; // warps, summed over the steps
    bool is_by_shuffles;
} TreeFacts;

// The kernel keeps its value in `v`, and the index in `at`.
// No steps while the block has not been replayed.
TreeFacts tree_draw(Frame *frame, Box box);
