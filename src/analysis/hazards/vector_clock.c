// The tree is a binary radix tree. Joining two skips every part that they share.
#include "analysis/hazards/vector_clock.h"

#include "base/memory.h"

#include <stdbool.h>
#include <stdlib.h>

struct VectorClock {
    uint64_t prefix; // the bits above `bit`, which all its keys share; in a leaf, the key
    uint64_t bit;    // the bit that chooses between the halves; 0 in a leaf
    VectorClock *halves[2];
    uint32_t time, references;
};

uint32_t vector_clock_at(const VectorClock *clock, uint64_t key) {
    while (clock && clock->bit)
        clock = clock->halves[(key & clock->bit) != 0];
    return clock && clock->prefix == key ? clock->time : 0;
}

static VectorClock *hold(VectorClock *clock) {
    if (clock)
        clock->references++;
    return clock;
}

static void drop(VectorClock *clock) {
    if (!clock || --clock->references)
        return;
    drop(clock->halves[0]);
    drop(clock->halves[1]);
    free(clock);
}

static VectorClock *make(VectorClock node) {
    node.references = 1;
    return memcpy(memory_alloc(1, sizeof node), &node, sizeof node);
}

static uint64_t above(uint64_t key, uint64_t bit) {
    return bit ? key & ~(2 * bit - 1) : key;
}

static bool has_halves(const VectorClock *clock, VectorClock *const halves[2]) {
    return clock->halves[0] == halves[0] && clock->halves[1] == halves[1];
}

// Returns a new reference. It is to one of the two if that already has all the later times.
static VectorClock *joined(VectorClock *a, VectorClock *b) {
    if (!a || !b || a == b)
        return hold(a ? a : b);
    if (a->bit < b->bit)
        return joined(b, a);
    if (above(b->prefix, a->bit) != a->prefix) {
        uint64_t bit = (uint64_t)1 << (63 - __builtin_clzll(a->prefix ^ b->prefix));
        bool is_a_high = a->prefix & bit;
        return make((VectorClock){.prefix = above(a->prefix, bit),
                                  .bit = bit,
                                  .halves = {hold(is_a_high ? b : a), hold(is_a_high ? a : b)}});
    }
    if (!a->bit)
        return hold(a->time > b->time ? a : b);
    VectorClock *halves[2];
    for (int i = 0; i < 2; i++)
        halves[i] = joined(a->halves[i], a->bit == b->bit                   ? b->halves[i]
                                         : ((b->prefix & a->bit) != 0) == i ? b
                                                                            : NULL);
    VectorClock *same = has_halves(b, halves) ? b : has_halves(a, halves) ? a : NULL;
    if (!same)
        return make(
            (VectorClock){.prefix = a->prefix, .bit = a->bit, .halves = {halves[0], halves[1]}});
    // `same` holds these too, so they are not freed.
    halves[0]->references--;
    halves[1]->references--;
    return hold(same);
}

void vector_clock_join(VectorClock **clock, VectorClock *other) {
    if (!other || other == *clock)
        return;
    VectorClock *old = *clock;
    *clock = joined(old, other);
    drop(old);
}

void vector_clock_raise(VectorClock **clock, uint64_t key, uint32_t time) {
    if (vector_clock_at(*clock, key) >= time)
        return;
    VectorClock *leaf = make((VectorClock){.prefix = key, .time = time});
    vector_clock_join(clock, leaf);
    drop(leaf);
}

void vector_clock_clear(VectorClock **clock) {
    drop(*clock);
    *clock = NULL;
}
