// Chooses the order in which a launch's blocks are shown as running. A block's *turn* is its place
// in that order, from 0.
//
// An order is a formula and not a list, because a launch may have millions of blocks, and because
// the painting kernels must work out the same turns. If the step has no factor in common with the
// number of blocks, each block gets a different turn.
#include "ui/views/block_turns.h"

// Steps of this share of the grid, the golden section, put neighbouring blocks far apart in time.
#define SCATTERING_SHARE 0.382

static int64_t greatest_common_divisor(int64_t a, int64_t b) {
    return b ? greatest_common_divisor(b, a % b) : a;
}

static int64_t scattering_step(int64_t count) {
    int64_t step = (int64_t)(SCATTERING_SHARE * (double)count) + 1;
    while (greatest_common_divisor(step, count) != 1)
        step++;
    return step;
}

BlockTurns block_turns_make(BlockOrder order, const Launch *launch) {
    int64_t count = MAX(dim3_volume(launch->grid), 1);
    switch (order) {
    case BLOCKS_SCATTERED:
        return (BlockTurns){.count = count, .step = scattering_step(count), .first = count / 3};
    case BLOCKS_DESCENDING:
        return (BlockTurns){.count = count, .step = count - 1, .first = count - 1};
    default: return (BlockTurns){.count = count, .step = 1};
    }
}

// Returns a block's turn. A block of -1 stands for none, and gets 0.
int64_t block_turn(BlockTurns turns, int64_t block) {
    return block < 0 ? 0 : (block * turns.step + turns.first) % turns.count;
}
