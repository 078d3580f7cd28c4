// Draws a reduction's tree, with a row for each step, from the replay of the block in focus.
#pragma once

#include "views/frame.h"

typedef struct {
    int steps;
    int divergent; // the number of divergent warps, summed over the steps
    bool is_by_shuffles;
} TreeFacts;

// Draws the tree. The kernel must keep its value in a variable `v`, and the index in `at`. The
// result has 0 steps until the block has been replayed.
TreeFacts tree_draw(Frame *frame, Box box);
