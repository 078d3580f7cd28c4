// A vector clock: a logical time for each of any number of keys, of which most have none. A grid
// has millions of threads, so clocks are immutable trees that share their parts, and a copy costs
// nothing. Each pointer to a clock owns a reference, and NULL is the empty clock.
#pragma once

#include <stdint.h>

typedef struct VectorClock VectorClock;

// Returns the time of a key, or 0 if it has none. Keys are under 2^63.
uint32_t vector_clock_at(const VectorClock *clock, uint64_t key);

// These replace `*clock` with one whose times are the later of its own and those given.
void vector_clock_raise(VectorClock **clock, uint64_t key, uint32_t time);
void vector_clock_join(VectorClock **clock, VectorClock *other);

// Drops the reference, and leaves the empty clock.
void vector_clock_clear(VectorClock **clock);
