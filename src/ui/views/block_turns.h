// The order in which a launch's blocks are shown as running. A block's *turn* is its place in that
// order, from 0. These are plain values.
#pragma once

#include "ui/state/state.h"

// A block's turn is its number times `step`, plus `first`, modulo `count`.
typedef struct {
    int64_t count, step, first;
} BlockTurns;

BlockTurns block_turns_make(BlockOrder order, const Launch *launch);

// Returns a block's turn. For a block of -1, which stands for none, it returns 0.
int64_t block_turn(BlockTurns turns, int64_t block);
