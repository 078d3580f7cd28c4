// Loads and stores, and the passing of parameters.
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

// The bytes from one lane's copy of a region to the next lane's: 0 unless it is local memory.
static inline size_t lane_stride(const SimAccess *access) {
    return access->region->space == PTX_SPACE_LOCAL
               ? access->warp->block->launch->linked->local_bytes
               : 0;
}

static inline uint8_t *first_copy(const SimAccess *access) {
    return access->region->bytes + (size_t)access->warp->index * WARP_SIZE * lane_stride(access);
}

// Loads an access that has a pattern, in items of `bytes` bytes.
__attribute__((always_inline)) static inline bool load_items(const SimAccess *access, SimWarp *warp,
                                                             size_t bytes) {
    const SimOp *op = access->op;
    const uint8_t *from = first_copy(access);
    size_t stride = lane_stride(access);
    for (size_t item = 0; item < op->out_count; item++, from += bytes) {
        uint64_t values[WARP_SIZE];
        EACH_LANE(i)
        values[i] = fetch(from + (size_t)i * stride + access->offsets[i], bytes);
        if (ptx_type_is_signed(op->source->type))
            extend(values, op->source->type);
        keep_wide(warp, op->out[item], values, access->lanes);
    }
    return true;
}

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

__attribute__((noinline)) static void observe(const SimOp *op, const SimWarp *warp,
                                              uint32_t offset) {
    SimAccess access;
    describe(&access, op, warp, pattern_of(op, warp), offset);
    warp->block->observer.access(warp->block->context, &access);
}

// A GPU hides the time of a walk down a column by running other warps. A CPU must ask ahead.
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

// The observer is told first, since it may fill the memory.
__attribute__((noinline)) static bool load_observed_word(const SimOp *op, SimWarp *warp,
                                                         SimLanes lanes, uint32_t offset) {
    const SimPattern *pattern = pattern_of(op, warp);
    observe(op, warp, offset);
    sim_try_muting(warp->block, op);
    gather_words(result_begin(warp, op->out[0], lanes), pattern, pattern->bytes + offset);
    return result_end(warp, op->out[0], 4, lanes);
}

// The quick way for one word a lane. With store_word, it does nearly all of a kernel's memory work.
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
__attribute__((always_inline)) static inline bool
find_factors(const SimDot *dot, int side, const SimWarp *warp, SimLanes lanes, uint32_t *offset) {
    const SimPattern *pattern = pattern_of(dot->loads[side], warp);
    return fits_pattern(pattern, dot->loads[side], warp, lanes, offset) && pattern->bytes &&
           pattern->has_windows && (int64_t)*offset + dot->lowest[side] >= 0 &&
           (int64_t)*offset + dot->highest[side] <= pattern->highest_offset;
}

__attribute__((always_inline)) static inline bool
add_terms(const SimDot *dot, SimWarp *warp, SimLanes lanes, SimPattern *const *patterns,
          const uint32_t *offsets, bool broadcasts_a, bool broadcasts_b) {
    const uint8_t *a = patterns[0]->bytes + offsets[0];
    const uint8_t *b = patterns[1]->bytes + offsets[1];
    Window windows[VECTORS_PER_WARP][2];
    Vector sums[VECTORS_PER_WARP];
    for (size_t i = 0; i < VECTORS_PER_WARP; i++) {
        windows[i][0] = window_of(patterns[0], i);
        windows[i][1] = window_of(patterns[1], i);
        sums[i] = ((const Vector *)sim_slot(warp, dot->first_sum->in[2]))[i];
    }
    for (int term = 0; term < dot->term_count; term++)
        for (size_t i = 0; i < VECTORS_PER_WARP; i++)
            sums[i] = vector_fma((broadcasts_a ? window_broadcast : window_read)(
                                     windows[i][0], a + dot->terms[term][0].displacement),
                                 (broadcasts_b ? window_broadcast : window_read)(
                                     windows[i][1], b + dot->terms[term][1].displacement),
                                 sums[i]);
    Vector *result = result_begin(warp, dot->last_sum->out[0], lanes);
    for (size_t i = 0; i < VECTORS_PER_WARP; i++)
        result[i] = sums[i];
    return result_end(warp, dot->last_sum->out[0], 4, lanes);
}

bool FOR_CODE(sim_try_dot)(const SimOp *first, SimWarp *warp, SimLanes lanes) {
    const SimDot *dot = first->dot;
    SimPattern *patterns[] = {pattern_of(dot->loads[0], warp), pattern_of(dot->loads[1], warp)};
    uint32_t offsets[2];
    bool is_observed = warp->block->observer.access;
    if ((is_observed && !(patterns[0]->is_muted && patterns[1]->is_muted)) ||
        !find_factors(dot, 0, warp, lanes, &offsets[0]) ||
        !find_factors(dot, 1, warp, lanes, &offsets[1]))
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

static void apply_store(const SimLoggedWrite *write) {
    size_t bytes = write->op->width / write->op->items;
    FOR_LANES (lane, write->lanes)
        deposit(write->bytes + write->offsets[lane], write->values[lane], bytes);
}

// Stores an access that has a pattern, in items of `bytes` bytes.
__attribute__((always_inline)) static inline bool store_items(const SimAccess *access,
                                                              size_t bytes) {
    uint8_t *to = first_copy(access);
    size_t stride = lane_stride(access);
    for (size_t item = 0; item < access->op->items; item++, to += bytes) {
        uint64_t values[WARP_SIZE];
        read_wide(access->warp, access->op->in[1 + item], values);
        FOR_LANES (lane, access->lanes)
            deposit(to + (size_t)lane * stride + access->offsets[lane], values[lane], bytes);
    }
    return true;
}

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

bool FOR_CODE(sim_load_kernel_param)(const SimOp *op, SimWarp *warp, SimLanes lanes) {
    const uint8_t *from = (const uint8_t *)warp->block->launch->params + op->displacement;
    size_t bytes = op->width / op->out_count;
    for (size_t item = 0; item < op->out_count; item++) {
        uint64_t value = fetch(from + item * bytes, bytes);
        uint64_t values[WARP_SIZE];
        if (bytes == 4 && op->out[item].bytes == 4) {
            uint32_t words[WARP_SIZE];
            EACH_LANE(i)
            words[i] = (uint32_t)value;
            keep(warp, op->out[item], words, 4, lanes);
            continue;
        }
        EACH_LANE(i)
        values[i] = value;
        if (bytes < op->out[item].bytes)
            extend(values, op->source->type);
        keep_wide(warp, op->out[item], values, lanes);
    }
    return true;
}

// Describes a call's parameter as an access to local memory. No observer is told of it.
static SimAccess call_param(const SimOp *op, const SimWarp *warp, SimLanes lanes,
                            SimRegion *region) {
    *region = (SimRegion){.space = PTX_SPACE_LOCAL, .bytes = warp->block->local + op->displacement};
    return (SimAccess){.op = op, .warp = warp, .lanes = lanes, .region = region};
}

bool FOR_CODE(sim_load_call_param)(const SimOp *op, SimWarp *warp, SimLanes lanes) {
    SimRegion region;
    SimAccess access = call_param(op, warp, lanes, &region);
    return load_lanes(&access, warp, lanes);
}

bool FOR_CODE(sim_store_call_param)(const SimOp *op, SimWarp *warp, SimLanes lanes) {
    SimRegion region;
    SimAccess access = call_param(op, warp, lanes, &region);
    return store_lanes(&access);
}

bool FOR_CODE(sim_copy_call_param)(const SimOp *op, SimWarp *warp, SimLanes lanes) {
    FOR_LANES (lane, lanes) {
        uint8_t *local = sim_local(warp, lane);
        memmove(local + op->target, local + op->displacement, op->width);
    }
    return true;
}

#define STORABLE (WRITABLE | PTX_MOD(ASYNC) | PTX_MOD(LOCAL) | PTX_MOD(PARAM))
#define VECTORS (PTX_MOD(V2) | PTX_MOD(V4))
#define LOADABLE (STORABLE | PTX_MOD(CONST) | VECTORS)
#define WORDS (INTS_OF(32) | TYPE(F32))

const SimSignature FOR_CODE(sim_access_signatures)[] = {
    {
        .opcode = PTX_LD,
        .types = WORDS,
        .shape = "t=a",
        .step = load_word,
        .required = 0,
        .optional = LOADABLE & ~(VECTORS | PTX_MOD(VOLATILE)),
    },
    {.opcode = PTX_LD,
     .types = INTS | FLOATS,
     .shape = "V=a",
     .step = load,
     .required = 0,
     .optional = LOADABLE},
    {.opcode = PTX_LDU,
     .types = INTS | FLOATS,
     .shape = "V=a",
     .step = load,
     .required = 0,
     .optional = PTX_MOD(GLOBAL) | VECTORS},
    {.opcode = PTX_ST,
     .types = WORDS,
     .shape = "at",
     .step = store_word,
     .required = 0,
     .optional = STORABLE},
    {.opcode = PTX_ST,
     .types = INTS | FLOATS,
     .shape = "aV",
     .step = store,
     .required = 0,
     .optional = STORABLE | VECTORS},
    {0},
};
