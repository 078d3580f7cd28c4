// Watches a launch, at little cost, for signs that its arithmetic has gone wrong, and names the
// blocks that are worth tracing. An ArithmeticScreen owns no memory.
#pragma once

#include "sim/block.h"

enum { MOST_SUSPECTS = 4 };

// The lowest blocks that have shown one kind of sign, in ascending order.
typedef struct {
    int64_t blocks[MOST_SUSPECTS];
    int count;
} Suspects;

typedef struct {
    bool computes_floats, computes_halves; // anywhere in the kernel
    int made_infinities;  // the FLOAT_ flags of the infinities that may well be overflows
    Suspects overflowing; // a product that may be widened has overflowed
    Suspects non_finite;  // a NaN or an infinite half went to global memory
    Suspects infinite;    // one of `made_infinities` did
    // These are about atomic adds to ints: the sum of the sizes of all the terms, and the size of
    // the largest int that one was seen to be added to.
    uint64_t added, largest_sum;
    int32_t lowest_term, highest_term;
} ArithmeticScreen;

// Resets the screen for a new run, and returns the observer for that run.
SimObserver arithmetic_screen_observer(ArithmeticScreen *screen, const SimKernel *linked);

// Terms that are spread over most of an int's range are hashes, and their checksum is meant to
// wrap.
static inline bool arithmetic_screen_suspects_sums(const ArithmeticScreen *screen) {
    bool is_checksum = screen->lowest_term < INT32_MIN / 2 && screen->highest_term > INT32_MAX / 2;
    return !is_checksum && screen->added + screen->largest_sum > INT32_MAX;
}
