// Loads and stores. There are three ways to do one, and each falls back on the next:
//
// - An access of one word a lane that repeats its pattern is moved as a few vectors.
// - Any other access that has a pattern is moved one *item* of its .v2 or .v4 at a time.
// - An access with lanes in different regions, or with bad lanes, is moved lane by lane.
//
// A dot product is quicker still, since its loads go straight into the multiply-adds.
//
// A *step* is the function that carries out an operation for a warp. An access's *pattern* is how
// its lanes' addresses lie relative to the lowest, all in one *region*, or array. The *observer* is
// the analysis that watches the launch, and a *muted* load is only counted for it. To *keep* a
// result is to write its active lanes to its register.
#include "sim/ops/access.h"

#include "sim/write_log.h"

// Loads lane by lane. An active lane that the access check dropped for a bad address reads 0.
static bool load_lanes(const SimAccess *access, SimWarp *warp, SimLanes lanes) {
    const SimOp *op = access->op;
    size_t bytes = op->width / op->out_count;
    for (size_t item = 0; item < op->out_count; item++) {
        uint64_t values[WARP_SIZE] = {0};
        FOR_LANES (lane, access->lanes)
            values[lane] = fetch(sim_access_bytes(access, lane) + item * bytes, bytes);
        extend(values, op->source->type);
        keep_wide(warp, op->out[item], values, lanes);
    }
    return true;
}

static bool store_lanes(const SimAccess *access) {
    const SimOp *op = access->op;
    size_t count = op->items;
    size_t bytes = op->width / count;
    FOR_LANES (lane, access->lanes) {
        uint8_t *to = sim_access_bytes(access, lane);
        for (size_t item = 0; item < count; item++)
            deposit(to + item * bytes, sim_lane_value(access->warp, op->in[1 + item], lane), bytes);
    }
    return true;
}

// Returns the bytes from one lane's copy of a region to the next lane's. Only local memory has such
// copies.
static inline size_t lane_stride(const SimAccess *access) {
    return access->region->space == PTX_SPACE_LOCAL
               ? access->warp->block->launch->linked->local_bytes
               : 0;
}

// Returns the start of the region as the warp's first lane sees it.
static inline uint8_t *first_copy(const SimAccess *access) {
    return access->region->bytes + (size_t)access->warp->index * WARP_SIZE * lane_stride(access);
}

// Loads an access that has a pattern, in items of `bytes` bytes.
__attribute__((always_inline)) static inline bool load_items(const SimAccess *access, SimWarp *warp,
                                                             size_t bytes) {
    const SimOp *op = access->op;
    const uint8_t *first = first_copy(access);
    size_t stride = lane_stride(access);
    for (size_t item = 0; item < op->out_count; item++) {
        const uint8_t *from = first + item * bytes;
        uint64_t values[WARP_SIZE];
        for (int i = 0; i < WARP_SIZE; i++)
            values[i] = fetch(from + (size_t)i * stride + access->offsets[i], bytes);
        if (ptx_type_is_signed(op->source->type))
            extend(values, op->source->type);
        keep_wide(warp, op->out[item], values, access->lanes);
    }
    return true;
}

// This step does any load. Each width gets a copy of load_items, in which that is a constant.
__attribute__((noinline)) static bool load(const SimOp *op, SimWarp *warp, SimLanes lanes) {
    SimAccess access;
    if (!sim_access_check(&access, op, warp, lanes))
        return false;

    switch (access.pattern ? op->width / op->out_count : 0) {
    case 1: return load_items(&access, warp, 1);
    case 2: return load_items(&access, warp, 2);
    case 4: return load_items(&access, warp, 4);
    case 8: return load_items(&access, warp, 8);
    default: return load_lanes(&access, warp, lanes);
    }
}

// Tells the observer of an access that repeats its pattern, with its lowest lane at an offset.
__attribute__((noinline)) static void observe(const SimOp *op, const SimWarp *warp,
                                              uint32_t offset) {
    SimAccess access;
    describe_access(&access, op, warp, pattern_of(op, warp), offset);
    warp->block->observer.access(warp->block->context, &access);
}

// Asks the CPU for what a warp will load a little later, if it keeps its stride. A GPU hides the
// time of a walk down a column by running other warps, but a CPU must ask ahead.
static inline void prefetch_ahead(SimPattern *pattern, const SimWarp *warp, uint32_t offset) {
    enum { STEPS_AHEAD = 2 };
    uint32_t *last = &pattern->last_offsets[warp->index];
    uintptr_t ahead =
        (uintptr_t)pattern->bytes + offset + STEPS_AHEAD * ((uintptr_t)offset - *last);
    *last = offset;
    // NOLINTBEGIN(performance-no-int-to-ptr): it may lie outside the array
    __builtin_prefetch((const void *)ahead);
    __builtin_prefetch((const void *)(ahead + pattern->span - 1));
    // NOLINTEND(performance-no-int-to-ptr)
}

// Finishes a load_word that the observer must see. It is told first, since it may fill the memory.
__attribute__((noinline)) static bool load_observed_word(const SimOp *op, SimWarp *warp,
                                                         SimLanes lanes, uint32_t offset) {
    const SimPattern *pattern = pattern_of(op, warp);
    observe(op, warp, offset);
    sim_try_muting(warp->block, op);
    gather_words(result_begin(warp, op->out[0], lanes), pattern, pattern->bytes + offset);
    return result_end(warp, op->out[0], 4, lanes);
}

// This step loads one word a lane. With store_word, it does nearly all of a kernel's memory work.
static bool load_word(const SimOp *op, SimWarp *warp, SimLanes lanes) {
    SimPattern *pattern = pattern_of(op, warp);
    uint32_t offset;
    if (!fits_pattern(pattern, op, warp, lanes, &offset) || !pattern->bytes)
        return load(op, warp, lanes);

    if (op->space != PTX_SPACE_SHARED)
        prefetch_ahead(pattern, warp, offset);
    if (pattern->is_muted && !warp->block->is_traced)
        sim_count_muted(warp, pattern, pattern->muted_loads, offset);
    else if (warp->block->observer.access)
        return load_observed_word(op, warp, lanes, offset);

    gather_words(result_begin(warp, op->out[0], lanes), pattern, pattern->bytes + offset);
    return result_end(warp, op->out[0], 4, lanes);
}

#ifdef __AVX2__
// Each term of a dot product multiplies two loaded floats, one from each *side*. This says whether
// all the loads on one side are in bounds and can be read through *windows*: ranges of words that
// each fit in one of the CPU's vectors. If so, `*offset` is that of the first load's lowest lane.
__attribute__((always_inline)) static inline bool
fits_side(const SimDot *dot, int side, const SimWarp *warp, SimLanes lanes, uint32_t *offset) {
    const SimPattern *pattern = pattern_of(dot->loads[side], warp);
    return fits_pattern(pattern, dot->loads[side], warp, lanes, offset) && pattern->bytes &&
           pattern->has_windows && (int64_t)*offset + dot->lowest[side] >= 0 &&
           (int64_t)*offset + dot->highest[side] <= pattern->highest_offset;
}

__attribute__((always_inline)) static inline Vector
read_factor(VectorWindow window, const uint8_t *bytes, bool is_broadcast) {
    return is_broadcast ? window_broadcast(window, bytes) : window_read(window, bytes);
}

// Computes a dot product of two sides, a and b. On a side that *broadcasts*, all the lanes of a
// vector read the same word. Each call gets a copy of this function, with no test in its loop.
__attribute__((always_inline)) static inline bool
add_terms(const SimDot *dot, SimWarp *warp, SimLanes lanes, SimPattern *const *patterns,
          const uint32_t *offsets, bool broadcasts_a, bool broadcasts_b) {
    const uint8_t *a_bytes = patterns[0]->bytes + offsets[0];
    const uint8_t *b_bytes = patterns[1]->bytes + offsets[1];
    VectorWindow windows[VECTORS_PER_WARP][2];
    Vector sums[VECTORS_PER_WARP];
    for (size_t i = 0; i < VECTORS_PER_WARP; i++) {
        windows[i][0] = window_of(patterns[0], i);
        windows[i][1] = window_of(patterns[1], i);
        sums[i] = ((const Vector *)sim_slot(warp, dot->first_sum->in[2]))[i];
    }

    for (int term = 0; term < dot->term_count; term++) {
        const uint8_t *a_term = a_bytes + dot->terms[term][0].displacement;
        const uint8_t *b_term = b_bytes + dot->terms[term][1].displacement;
        for (size_t i = 0; i < VECTORS_PER_WARP; i++) {
            Vector a = read_factor(windows[i][0], a_term, broadcasts_a);
            Vector b = read_factor(windows[i][1], b_term, broadcasts_b);
            sums[i] = vector_fma(a, b, sums[i]);
        }
    }

    Vector *result = result_begin(warp, dot->last_sum->out[0], lanes);
    for (size_t i = 0; i < VECTORS_PER_WARP; i++)
        result[i] = sums[i];
    return result_end(warp, dot->last_sum->out[0], 4, lanes);
}

// Runs a whole dot product, or returns false and changes nothing. An observer would miss the loads,
// so with one they must have been muted.
bool FOR_CODE(sim_try_dot)(const SimOp *first, SimWarp *warp, SimLanes lanes) {
    const SimDot *dot = first->dot;
    SimPattern *patterns[] = {pattern_of(dot->loads[0], warp), pattern_of(dot->loads[1], warp)};
    bool is_observed = warp->block->observer.access;
    bool may_go_unseen = !is_observed || (patterns[0]->is_muted && patterns[1]->is_muted);
    uint32_t offsets[2];
    bool can_run = may_go_unseen && fits_side(dot, 0, warp, lanes, &offsets[0]) &&
                   fits_side(dot, 1, warp, lanes, &offsets[1]);

    // After so many tests, the compiler would take the rest to be rare, and not make it quick.
    if (__builtin_expect(!can_run, false))
        return false;

    for (int side = 0; side < 2; side++) {
        if (is_observed)
            sim_count_muted(warp, patterns[side], patterns[side]->muted_dots, offsets[side]);
        if (dot->loads[side]->space != PTX_SPACE_SHARED)
            prefetch_ahead(patterns[side], warp, offsets[side]);
    }

    if (patterns[0]->is_broadcast)
        return add_terms(dot, warp, lanes, patterns, offsets, true, false);
    if (patterns[1]->is_broadcast)
        return add_terms(dot, warp, lanes, patterns, offsets, false, true);
    return add_terms(dot, warp, lanes, patterns, offsets, false, false);
}
#endif

// Makes a store take effect that was logged by a block ahead of its turn, which means that earlier
// blocks had not yet ended.
static void apply_store(const SimLoggedWrite *write) {
    size_t bytes = write->op->width / write->op->items;
    FOR_LANES (lane, write->lanes)
        deposit(write->bytes + write->offsets[lane], write->values[lane], bytes);
}

// Stores an access that has a pattern, in items of `bytes` bytes.
__attribute__((always_inline)) static inline bool store_items(const SimAccess *access,
                                                              size_t bytes) {
    uint8_t *first = first_copy(access);
    size_t stride = lane_stride(access);
    for (size_t item = 0; item < access->op->items; item++) {
        uint8_t *to = first + item * bytes;
        uint64_t values[WARP_SIZE];
        read_wide(access->warp, access->op->in[1 + item], values);
        FOR_LANES (lane, access->lanes)
            deposit(to + (size_t)lane * stride + access->offsets[lane], values[lane], bytes);
    }
    return true;
}

// This step does any store. If the block is ahead of its turn, its global lanes are only logged.
__attribute__((noinline)) static bool store(const SimOp *op, SimWarp *warp, SimLanes lanes) {
    SimAccess access;
    if (!sim_access_check(&access, op, warp, lanes))
        return false;
    if (warp->block->log)
        sim_write_log_add(&access, apply_store);

    switch (access.pattern ? op->width / op->items : 0) {
    case 1: return store_items(&access, 1);
    case 2: return store_items(&access, 2);
    case 4: return store_items(&access, 4);
    case 8: return store_items(&access, 8);
    default: return store_lanes(&access);
    }
}

// This step stores one word a lane.
static bool store_word(const SimOp *op, SimWarp *warp, SimLanes lanes) {
    SimBlock *block = warp->block;
    const SimPattern *pattern = pattern_of(op, warp);
    uint32_t offset;
    if (!fits_pattern(pattern, op, warp, lanes, &offset) || !pattern->bytes ||
        (block->log && pattern->region->space == PTX_SPACE_GLOBAL))
        return store(op, warp, lanes);

    if (block->observer.access)
        observe(op, warp, offset);
    block->has_written = true;
    scatter_words(pattern->bytes + offset, pattern, sim_slot(warp, op->in[1]));
    return true;
}

#define STORABLE (ANY_ACCESS | PTX_MOD(ASYNC) | PTX_MOD(LOCAL) | PTX_MOD(PARAM))
#define VECTORS (PTX_MOD(V2) | PTX_MOD(V4))
#define LOADABLE (STORABLE | PTX_MOD(CONST) | VECTORS)

// A volatile load may be polling, which load_word would not note.
#define QUICKLY_LOADABLE (LOADABLE & ~(VECTORS | PTX_MOD(VOLATILE)))

// Each row gives an opcode, its types, the shape of its operands, and its step. In a shape, results
// come before the `=`; `t` is a value, `V` a value or a vector, and `a` an address. FOR_CODE adds
// the kind of CPU to a name, as this file is compiled once for each.
const SimSignature FOR_CODE(sim_access_signatures)[] = {
    SIGNATURE(LD, ANY_32, "t=a", load_word, .optional = QUICKLY_LOADABLE),
    SIGNATURE(LD, INTS | FLOATS, "V=a", load, .optional = LOADABLE),
    SIGNATURE(LDU, INTS | FLOATS, "V=a", load, .optional = PTX_MOD(GLOBAL) | VECTORS),
    SIGNATURE(ST, ANY_32, "at", store_word, .optional = STORABLE),
    SIGNATURE(ST, INTS | FLOATS, "aV", store, .optional = STORABLE | VECTORS),
    {0},
};
