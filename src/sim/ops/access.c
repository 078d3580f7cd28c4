// Loads, stores and atomics, and the passing of parameters.
#include "sim/ops/access.h"

#include "base/half.h"
#include "sim/access_check.h"

#include <float.h>
#include <math.h>
#ifdef __AVX2__
#include <immintrin.h>
#endif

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
    size_t count = op->items, bytes = op->width / count;
    FOR_LANES (lane, access->lanes) {
        uint8_t *to = sim_access_bytes(access, lane);
        for (size_t item = 0; item < count; item++)
            deposit(to + item * bytes, sim_lane_value(access->warp, op->in[1 + item], lane), bytes);
    }
    return true;
}

static bool load(const SimOp *op, SimWarp *warp, SimLanes lanes) {
    SimAccess access;
    return sim_access_check(&access, op, warp, lanes) && load_lanes(&access, warp, lanes);
}

static bool store(const SimOp *op, SimWarp *warp, SimLanes lanes) {
    SimAccess access;
    return sim_access_check(&access, op, warp, lanes) && store_lanes(&access);
}

static inline bool is_one_array(const SimAccess *access) {
    return access->region && access->region->space != PTX_SPACE_LOCAL;
}

// Tries to serve eight adjacent lanes with one vector load and a shuffle, since they mostly read
// the same or neighbouring words. Returns false if it can't.
static inline bool fetch_nearby(uint32_t *values, const uint8_t *bytes, uint32_t size,
                                const uint32_t *offsets) {
#ifdef __AVX2__
    __m256i distances = _mm256_sub_epi32(_mm256_loadu_si256((const __m256i *)offsets),
                                         _mm256_set1_epi32((int)offsets[0]));
    if (size - offsets[0] < 32 || !_mm256_testz_si256(distances, _mm256_set1_epi32(~31)))
        return false;
    __m256i words = _mm256_loadu_si256((const __m256i *)(bytes + offsets[0]));
    _mm256_storeu_si256((__m256i *)values,
                        _mm256_permutevar8x32_epi32(words, _mm256_srli_epi32(distances, 2)));
    return true;
#else
    (void)values, (void)bytes, (void)size, (void)offsets;
    return false;
#endif
}

// The fast path for 32-bit loads. With store_word, it does nearly all of a kernel's memory work.
static bool load_words(const SimOp *op, SimWarp *warp, SimLanes lanes) {
    SimAccess access;
    if (!sim_access_check(&access, op, warp, lanes))
        return false;
    if (!is_one_array(&access) || op->out[0].bytes != 4)
        return load_lanes(&access, warp, lanes);
    for (size_t item = 0; item < op->out_count; item++) {
        const uint8_t *bytes = access.region->bytes + 4 * item;
        uint32_t some[WARP_SIZE],
            *values = lanes == warp->present ? sim_slot(warp, op->out[item]) : some;
        for (int first = 0; first < WARP_SIZE; first += 8)
            if (!fetch_nearby(values + first, bytes, access.region->size - 4 * (uint32_t)item,
                              access.offsets + first))
                for (int i = first; i < first + 8; i++)
                    values[i] = *(const uint32_t *)(bytes + access.offsets[i]);
        if (values == some)
            keep(warp, op->out[item], values, 4, lanes);
    }
    return true;
}

// The fast path for the commonest load: a whole warp reads shared memory with no observer, and each
// eight lanes read within 32 bytes of their first. Only those four windows then need a bounds
// check.
static bool load_shared_word(const SimOp *op, SimWarp *warp, SimLanes lanes) {
#ifdef __AVX2__
    const uint32_t *addresses = sim_slot(warp, op->in[0]);
    uint64_t start;
    const SimRegion *region =
        lanes == ~0U && op->in[0].bytes == 4 && !warp->block->observer.access
            ? sim_region_near(warp->block, PTX_SPACE_SHARED,
                              (uint32_t)(addresses[0] + op->displacement), &start)
            : NULL;
    if (!region || region->size < 32)
        return load_words(op, warp, lanes);
    __m256i distances[4], spread = _mm256_setzero_si256();
    uint32_t firsts[4], wrong = region->offset & 3;
    for (int i = 0; i < 4; i++) {
        // A window that would reach past the end starts earlier.
        firsts[i] = MIN(addresses[8 * i] + (uint32_t)(op->displacement - start), region->size - 32);
        wrong |= firsts[i] & 3;
        distances[i] = _mm256_sub_epi32(
            _mm256_loadu_si256((const __m256i *)addresses + i),
            _mm256_set1_epi32((int)(firsts[i] - (uint32_t)(op->displacement - start))));
        spread = _mm256_or_si256(spread, distances[i]);
    }
    if (!wrong && _mm256_testz_si256(spread, _mm256_set1_epi32(~28))) {
        __m256i *values = sim_slot(warp, op->out[0]);
        const uint8_t *bytes = region->bytes;
        for (int i = 0; i < 4; i++)
            _mm256_storeu_si256(values + i,
                                _mm256_permutevar8x32_epi32(
                                    _mm256_loadu_si256((const __m256i *)(bytes + firsts[i])),
                                    _mm256_srli_epi32(distances[i], 2)));
        return true;
    }
#endif
    return load_words(op, warp, lanes);
}

static bool store_word(const SimOp *op, SimWarp *warp, SimLanes lanes) {
    SimAccess access;
    if (!sim_access_check(&access, op, warp, lanes))
        return false;
    if (!is_one_array(&access))
        return store_lanes(&access);
    const uint32_t *values = sim_slot(warp, op->in[1]);
    uint8_t *bytes = access.region->bytes;
    uint32_t apart = ~lanes;
    EACH_LANE(i)
    apart |= access.offsets[i] ^ (access.offsets[0] + 4 * (uint32_t)i);
    if (!apart)
        memcpy(bytes + access.offsets[0], values, sizeof(uint32_t[WARP_SIZE]));
    FOR_LANES (lane, apart ? lanes : 0)
        *(uint32_t *)(bytes + access.offsets[lane]) = values[lane];
    return true;
}

static float flushed(float value) {
    return fabsf(value) < FLT_MIN ? copysignf(0, value) : value;
}

// The sum of a floating-point atomic add. In global memory only, the hardware flushes subnormal
// 32-bit floats to zero.
static uint64_t add_floats(uint64_t a, uint64_t b, PtxType type, PtxSpace space) {
    union {
        uint64_t bits;
        float single;
        double wide;
    } x = {a}, y = {b};
    if (type == PTX_F16X2)
        return add_floats(a, b, PTX_F16, space) | add_floats(a >> 16, b >> 16, PTX_F16, space)
                                                      << 16;
    if (type == PTX_F16)
        return half_from_float((double)half_to_float((uint16_t)a) + half_to_float((uint16_t)b));
    if (type == PTX_F64)
        x.wide += y.wide;
    else if (space == PTX_SPACE_GLOBAL)
        x.single = flushed(flushed(x.single) + flushed(y.single));
    else
        x.single += y.single;
    return x.bits;
}

static uint64_t updated(const PtxInstruction *atomic, PtxSpace space, uint64_t old, uint64_t b,
                        uint64_t c) {
    bool below = atomic->type == PTX_S32   ? (int32_t)old < (int32_t)b
                 : atomic->type == PTX_S64 ? (int64_t)old < (int64_t)b
                                           : old < b;
    PtxModifiers how = atomic->modifiers;
    if (how & PTX_MOD(ADD))
        return ptx_type_is_float(atomic->type) ? add_floats(old, b, atomic->type, space) : old + b;
    return how & PTX_MOD(MIN)   ? (below ? old : b)
           : how & PTX_MOD(MAX) ? (below ? b : old)
           : how & PTX_MOD(INC) ? (below ? old + 1 : 0)
           : how & PTX_MOD(DEC) ? (old == 0 || old > b ? b : old - 1)
           : how & PTX_MOD(AND) ? old & b
           : how & PTX_MOD(OR)  ? old | b
           : how & PTX_MOD(XOR) ? old ^ b
           : how & PTX_MOD(CAS) ? (old == (atomic->type == PTX_B16 ? b & 0xffff : b) ? c : old)
                                : b;
}

// Applies an atomic lane by lane, lowest first. A kernel with global atomics runs on one core, so
// no lock is needed.
static bool atomic(const SimOp *op, SimWarp *warp, SimLanes lanes) {
    SimAccess access;
    if (!sim_access_check(&access, op, warp, lanes))
        return false;
    uint64_t old[WARP_SIZE] = {0};
    warp->has_peeked = op->source->modifiers & (PTX_MOD(ADD) | PTX_MOD(OR));
    FOR_LANES (lane, access.lanes) {
        uint8_t *bytes = sim_access_bytes(&access, lane);
        old[lane] = fetch(bytes, op->width);
        deposit(bytes,
                updated(op->source, sim_access_region(&access, lane)->space, old[lane],
                        sim_lane_value(warp, op->in[1], lane),
                        sim_lane_value(warp, op->in[op->in_count - 1], lane)),
                op->width);
        bool has_changed = fetch(bytes, op->width) != old[lane];
        warp->block->has_written |= has_changed;
        warp->has_peeked &= !has_changed;
    }
    return op->out_count == 0 || keep_wide(warp, op->out[0], old, lanes);
}

bool FOR_CODE(sim_load_kernel_param)(const SimOp *op, SimWarp *warp, SimLanes lanes) {
    const uint8_t *from = (const uint8_t *)warp->block->launch->params + op->displacement;
    size_t bytes = op->width / op->out_count;
    for (size_t item = 0; item < op->out_count; item++) {
        uint64_t value = fetch(from + item * bytes, bytes), values[WARP_SIZE];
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
    return (SimAccess){op, warp, lanes, region};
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

#define WRITABLE (PTX_MOD(GLOBAL) | PTX_MOD(SHARED) | PTX_MOD(VOLATILE))
#define STORABLE (WRITABLE | PTX_MOD(LOCAL) | PTX_MOD(PARAM))
#define VECTORS (PTX_MOD(V2) | PTX_MOD(V4))
#define LOADABLE (STORABLE | PTX_MOD(CONST) | VECTORS)
#define WORDS (INTS_OF(32) | TYPE(F32))
#define ATOMIC_TYPES (TYPE(B16) | INTS_OF(32) | INTS_OF(64) | FLOATS | TYPE(F16) | TYPE(F16X2))
#define UPDATES                                                                                    \
    (PTX_MOD(ADD) | PTX_MOD(MIN) | PTX_MOD(MAX) | PTX_MOD(INC) | PTX_MOD(DEC) | PTX_MOD(AND) |     \
     PTX_MOD(OR) | PTX_MOD(XOR) | PTX_MOD(EXCH))

const SimSignature FOR_CODE(sim_access_signatures)[] = {
    {PTX_LD, WORDS, "t=a", load_shared_word, PTX_MOD(SHARED)},
    {PTX_LD, WORDS, "V=a", load_words, 0, LOADABLE},
    {PTX_LD, INTS | FLOATS, "V=a", load, 0, LOADABLE},
    {PTX_LDU, INTS | FLOATS, "V=a", load, 0, PTX_MOD(GLOBAL) | VECTORS},
    {PTX_ST, WORDS, "at", store_word, 0, STORABLE},
    {PTX_ST, INTS | FLOATS, "aV", store, 0, STORABLE | VECTORS},
    {PTX_ATOM, ATOMIC_TYPES, "t=at", atomic, 0, WRITABLE | UPDATES},
    {PTX_ATOM, ATOMIC_TYPES, "t=att", atomic, PTX_MOD(CAS), WRITABLE},
    {PTX_RED, ATOMIC_TYPES, "at", atomic, 0, WRITABLE | UPDATES},
    {0},
};
