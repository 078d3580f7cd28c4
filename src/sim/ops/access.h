// What the steps that move data share: reading and writing a value of any width in the host's
// memory.
#pragma once

#include "sim/ops/checking.h"

// These are the modifiers that every kind of access may have.
#define ANY_ACCESS (PTX_MOD(GLOBAL) | PTX_MOD(SHARED) | PTX_MOD(VOLATILE))

// These two read and write a value of 1, 2, 4 or 8 bytes, which must be aligned.
static inline uint64_t fetch(const uint8_t *from, size_t bytes) {
    switch (bytes) {
    case 1: return *from;
    case 2: return *(const uint16_t *)from;
    case 4: return *(const uint32_t *)from;
    default: return *(const uint64_t *)from;
    }
}

static inline void deposit(uint8_t *to, uint64_t value, size_t bytes) {
    switch (bytes) {
    case 1: *to = (uint8_t)value; break;
    case 2: *(uint16_t *)to = (uint16_t)value; break;
    case 4: *(uint32_t *)to = (uint32_t)value; break;
    default: *(uint64_t *)to = value; break;
    }
}

// Runs a whole dot product, if it can: see SimDot's `try_whole`. Only CPUs with AVX2 have it.
bool FOR_CODE(sim_try_dot)(const SimOp *first, SimWarp *warp, SimLanes lanes);
