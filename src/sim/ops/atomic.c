// Atomics. They are applied lane by lane, lowest first. Only the block whose turn it is applies
// them to global memory, so no lock is needed.
#include "sim/ops/access.h"
#include "sim/small_floats.h"
#include "sim/write_log.h"

#include <float.h>
#include <math.h>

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
    } x = {.bits = a}, y = {.bits = b};
    PtxType item = ptx_type_item(type);
    if (item != type)
        return add_floats(a, b, item, space) | add_floats(a >> 16, b >> 16, item, space) << 16;
    if (small_float_is_one(type))
        return small_float_bits(
            type, small_float_sum(small_float_value(type, a), small_float_value(type, b)));
    if (type == PTX_F64)
        x.wide += y.wide;
    else if (space == PTX_SPACE_GLOBAL)
        x.single = flushed(flushed(x.single) + flushed(y.single));
    else
        x.single += y.single;
    return x.bits;
}

static uint64_t after_arrival(uint64_t mbarrier) {
    uint64_t count = (1U << MBARRIER_COUNT_BITS) - 1;
    if (mbarrier & count || mbarrier >> MBARRIER_BYTES_SHIFT)
        return mbarrier;
    return (mbarrier ^ (uint64_t)1 << MBARRIER_PHASE_BIT) |
           (mbarrier >> MBARRIER_COUNT_BITS & count);
}

static uint64_t updated(const PtxInstruction *atomic, PtxSpace space, uint64_t old, uint64_t b,
                        uint64_t c) {
    bool below = atomic->type == PTX_S32   ? (int32_t)old < (int32_t)b
                 : atomic->type == PTX_S64 ? (int64_t)old < (int64_t)b
                                           : old < b;
    PtxModifiers how = atomic->modifiers;
    if (how & PTX_MOD(ADD))
        return ptx_type_is_float(atomic->type) ? add_floats(old, b, atomic->type, space) : old + b;
    if (how & PTX_MOD(ARRIVE))
        return after_arrival(old + b);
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

static void reduce(const SimLoggedWrite *write, PtxSpace space) {
    const SimOp *op = write->op;
    if (op->source->modifiers & PTX_MOD(ADD) && op->width == 4 &&
        !ptx_type_is_float(op->source->type)) {
        FOR_LANES (lane, write->lanes)
            *(uint32_t *)(write->bytes + write->offsets[lane]) += (uint32_t)write->values[lane];
        return;
    }
    FOR_LANES (lane, write->lanes) {
        uint8_t *bytes = write->bytes + write->offsets[lane];
        deposit(bytes, updated(op->source, space, fetch(bytes, op->width), write->values[lane], 0),
                op->width);
    }
}

static void reduce_global(const SimLoggedWrite *write) {
    reduce(write, PTX_SPACE_GLOBAL);
}

static bool atomic(const SimOp *op, SimWarp *warp, SimLanes lanes) {
    SimAccess access;
    if (!sim_access_check(&access, op, warp, lanes))
        return false;
    if (warp->block->log)
        sim_write_log_add(&access, reduce_global);
    warp->has_peeked = !op->is_reduction && op->source->modifiers & (PTX_MOD(ADD) | PTX_MOD(OR));
    if (op->is_reduction && access.pattern && access.region->space != PTX_SPACE_LOCAL) {
        SimLoggedWrite write;
        write.op = op;
        write.bytes = access.region->bytes;
        write.lanes = access.lanes;
        memcpy(write.offsets, access.offsets, sizeof write.offsets);
        read_wide(warp, op->in[1], write.values);
        reduce(&write, access.region->space);
        warp->block->has_written = true;
        return true;
    }
    uint64_t old[WARP_SIZE] = {0};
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

#define ATOMIC_TYPES                                                                               \
    (TYPE(B16) | INTS_OF(32) | INTS_OF(64) | FLOATS | TYPE(F16) | TYPE(F16X2) | TYPE(BF16) |       \
     TYPE(BF16X2))
#define UPDATES                                                                                    \
    (PTX_MOD(ADD) | PTX_MOD(MIN) | PTX_MOD(MAX) | PTX_MOD(INC) | PTX_MOD(DEC) | PTX_MOD(AND) |     \
     PTX_MOD(OR) | PTX_MOD(XOR) | PTX_MOD(EXCH) | PTX_MOD(ARRIVE))

const SimSignature FOR_CODE(sim_atomic_signatures)[] = {
    {.opcode = PTX_ATOM,
     .types = ATOMIC_TYPES,
     .shape = "t=at",
     .step = atomic,
     .required = 0,
     .optional = WRITABLE | UPDATES},
    {.opcode = PTX_ATOM,
     .types = ATOMIC_TYPES,
     .shape = "t=att",
     .step = atomic,
     .required = PTX_MOD(CAS),
     .optional = WRITABLE},
    {.opcode = PTX_RED,
     .types = ATOMIC_TYPES,
     .shape = "at",
     .step = atomic,
     .required = 0,
     .optional = WRITABLE | UPDATES},
    {0},
};
