// A clock maps keys to logical times, and the *join* of two has the later time for each key. It is
// a binary radix tree, of the kind known as a Patricia tree. A leaf has one key and its time. A
// branch has two halves, and one bit of the keys chooses between them. Nodes are counted by
// reference and never change, so a join makes new nodes only where the two trees differ.
#include "analysis/hazards/vector_clock.h"

#include "base/memory.h"

#include <stdbool.h>
#include <stdlib.h>

enum { LOW_HALF, HIGH_HALF };

struct VectorClock {
    uint64_t prefix; // the bits above `bit`, which all its keys share; in a leaf, the key
    uint64_t bit;    // the bit that chooses between the halves; 0 in a leaf
    VectorClock *halves[2];
    uint32_t time; // of a leaf
    uint32_t references;
};

// Returns the half of a branch in which a key belongs.
static int half_for(const VectorClock *branch, uint64_t key) {
    return key & branch->bit ? HIGH_HALF : LOW_HALF;
}

uint32_t vector_clock_at(const VectorClock *clock, uint64_t key) {
    while (clock && clock->bit)
        clock = clock->halves[half_for(clock, key)];
    return clock && clock->prefix == key ? clock->time : 0;
}

static VectorClock *retain(VectorClock *clock) {
    if (clock)
        clock->references++;
    return clock;
}

static void drop(VectorClock *clock) {
    if (!clock)
        return;
    clock->references--;
    if (clock->references > 0)
        return;

    drop(clock->halves[LOW_HALF]);
    drop(clock->halves[HIGH_HALF]);
    free(clock);
}

static VectorClock *new_leaf(uint64_t key, uint32_t time) {
    VectorClock *leaf = memory_alloc(1, sizeof *leaf);
    *leaf = (VectorClock){.prefix = key, .time = time, .references = 1};
    return leaf;
}

// The branch takes over the caller's references to its halves.
static VectorClock *new_branch(uint64_t prefix, uint64_t bit, VectorClock *low, VectorClock *high) {
    VectorClock *branch = memory_alloc(1, sizeof *branch);
    *branch = (VectorClock){.prefix = prefix, .bit = bit, .halves = {low, high}, .references = 1};
    return branch;
}

// Returns the bits of a key that are above `bit`, or all of them if `bit` is 0.
static uint64_t bits_above(uint64_t key, uint64_t bit) {
    return bit ? key & ~(2 * bit - 1) : key;
}

// Joins two trees whose prefixes differ, under a branch at the highest bit in which they do.
static VectorClock *join_disjoint(VectorClock *a, VectorClock *b) {
    uint64_t bit = (uint64_t)1 << (63 - __builtin_clzll(a->prefix ^ b->prefix));
    VectorClock *low = a->prefix & bit ? b : a;
    VectorClock *high = a->prefix & bit ? a : b;
    return new_branch(bits_above(a->prefix, bit), bit, retain(low), retain(high));
}

// Returns the part of `tree` that belongs in one half of a branch that covers all its keys.
static VectorClock *part_in_half(VectorClock *tree, const VectorClock *branch, int half) {
    if (tree->bit == branch->bit)
        return tree->halves[half];
    return half_for(branch, tree->prefix) == half ? tree : NULL;
}

static bool has_halves(const VectorClock *tree, const VectorClock *low, const VectorClock *high) {
    return tree->halves[LOW_HALF] == low && tree->halves[HIGH_HALF] == high;
}

static VectorClock *join_trees(VectorClock *a, VectorClock *b);

// Joins a branch with a tree whose keys all have the branch's prefix.
static VectorClock *join_into_branch(VectorClock *branch, VectorClock *tree) {
    VectorClock *low = join_trees(branch->halves[LOW_HALF], part_in_half(tree, branch, LOW_HALF));
    VectorClock *high =
        join_trees(branch->halves[HIGH_HALF], part_in_half(tree, branch, HIGH_HALF));

    VectorClock *existing = has_halves(tree, low, high) ? tree : branch;
    if (!has_halves(existing, low, high))
        return new_branch(branch->prefix, branch->bit, low, high);

    // The existing node has references to these halves too, so neither is freed.
    low->references--;
    high->references--;
    return retain(existing);
}

// Returns a new reference to the join of two trees. It is to one of the two if that already has all
// the later times.
static VectorClock *join_trees(VectorClock *a, VectorClock *b) {
    if (!a || !b || a == b)
        return retain(a ? a : b);

    VectorClock *wider = a->bit < b->bit ? b : a;
    VectorClock *narrower = a->bit < b->bit ? a : b;
    if (bits_above(narrower->prefix, wider->bit) != wider->prefix)
        return join_disjoint(wider, narrower);
    if (wider->bit)
        return join_into_branch(wider, narrower);
    return retain(a->time > b->time ? a : b); // These are two leaves with the same key.
}

void vector_clock_join(VectorClock **clock, VectorClock *other) {
    if (!other || other == *clock)
        return;
    VectorClock *old = *clock;
    *clock = join_trees(old, other);
    drop(old);
}

void vector_clock_raise(VectorClock **clock, uint64_t key, uint32_t time) {
    if (vector_clock_at(*clock, key) >= time)
        return;
    VectorClock *leaf = new_leaf(key, time);
    vector_clock_join(clock, leaf);
    drop(leaf);
}

void vector_clock_clear(VectorClock **clock) {
    drop(*clock);
    *clock = NULL;
}
