// cuRAND's default generator for the host, which gives the same numbers as the real one. The caller
// owns a Xorwow.
#pragma once

#include <stdint.h>

enum { XORWOW_WORDS = 5, XORWOW_SUBSEQUENCES = 4096 };

typedef struct {
    uint32_t words[XORWOW_WORDS];
} XorwowState;

typedef struct {
    uint64_t position;    // of the next result, from 0
    uint32_t first_count; // the counter's value before the first step
    XorwowState states[XORWOW_SUBSEQUENCES];
} Xorwow;

// Starts the sequence of a seed, at any position in it.
void xorwow_start(Xorwow *generator, uint64_t seed, uint64_t position);

uint32_t xorwow_next(Xorwow *generator);
