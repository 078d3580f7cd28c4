// Atomics. They are applied lane by lane, lowest first. Blocks take effect in order, and only the
// one whose *turn* it is applies atomics to global memory, so no lock is needed. A *reduction* is
// an atomic whose result nothing reads. It has a quicker way, and a block that is ahead of its turn
// can log it.
#include "sim/ops/access.h"
#include "sim/small_floats.h"
#include "sim/write_log.h"

#include <float.h>
#include <math.h>

// Turns a subnormal float into zero.
static float flushed(float value) {
    return fabsf(value) < FLT_MIN ? copysignf(0, value) : value;
}

// Returns the bits of the sum that a floating-point atomic add makes. In global memory only, the
// hardware flushes subnormal 32-bit floats to zero.
static uint64_t add_floats(uint64_t a, uint64_t b, PtxType type, PtxSpace space) {
    PtxType item = ptx_type_item(type);
    if (item != type)
        return add_floats(a, b, item, space) | add_floats(a >> 16, b >> 16, item, space) << 16;
    if (small_float_is_type(type)) {
        double sum = small_float_sum(small_float_value(type, a), small_float_value(type, b));
        return small_float_bits(type, sum);
    }

    FloatBits sum = {.bits = a};
    FloatBits term = {.bits = b};
    if (type == PTX_F64)
        sum.wide += term.wide;
    else if (space == PTX_SPACE_GLOBAL)
        sum.single = flushed(flushed(sum.single) + flushed(term.single));
    else
        sum.single += term.single;
    return sum.bits;
}

// If an mbarrier waits for no more arrivals or bytes, this begins its next phase: it flips the
// phase's bit, and expects as many arrivals again.
static uint64_t after_arrival(uint64_t mbarrier) {
    uint64_t count_mask = (1U << MBARRIER_COUNT_BITS) - 1;
    bool is_waiting = mbarrier & count_mask || mbarrier >> MBARRIER_BYTES_SHIFT;
    if (is_waiting)
        return mbarrier;

    uint64_t expected = mbarrier >> MBARRIER_COUNT_BITS & count_mask;
    return (mbarrier ^ (uint64_t)1 << MBARRIER_PHASE_BIT) | expected;
}

static bool is_less(PtxType type, uint64_t a, uint64_t b) {
    if (type == PTX_S32)
        return (int32_t)a < (int32_t)b;
    return type == PTX_S64 ? (int64_t)a < (int64_t)b : a < b;
}

// Returns what an atomic leaves in memory, if it is one that compares the old value with its
// operand.
static uint64_t after_comparison(const PtxInstruction *atomic, uint64_t old, uint64_t b,
                                 uint64_t c) {
    PtxModifiers how = atomic->modifiers;
    PtxType type = atomic->type;
    if (how & PTX_MOD(MIN))
        return is_less(type, old, b) ? old : b;
    if (how & PTX_MOD(MAX))
        return is_less(type, old, b) ? b : old;
    if (how & PTX_MOD(INC))
        return is_less(type, old, b) ? old + 1 : 0;
    if (how & PTX_MOD(DEC))
        return old == 0 || old > b ? b : old - 1;

    uint64_t expected = type == PTX_B16 ? (uint16_t)b : b; // of a compare-and-swap
    return old == expected ? c : old;
}

// Returns what an atomic leaves in memory. `b` is its operand, and `c` the new value of a
// compare-and-swap.
static uint64_t updated(const PtxInstruction *atomic, PtxSpace space, uint64_t old, uint64_t b,
                        uint64_t c) {
    PtxModifiers how = atomic->modifiers;
    PtxType type = atomic->type;
    if (how & PTX_MOD(ADD))
        return ptx_type_is_float(type) ? add_floats(old, b, type, space) : old + b;
    if (how & PTX_MOD(ARRIVE))
        return after_arrival(old + b);
    if (how & PTX_MOD(AND))
        return old & b;
    if (how & PTX_MOD(OR))
        return old | b;
    if (how & PTX_MOD(XOR))
        return old ^ b;
    if (how & (PTX_MOD(MIN) | PTX_MOD(MAX) | PTX_MOD(INC) | PTX_MOD(DEC) | PTX_MOD(CAS)))
        return after_comparison(atomic, old, b, c);
    return b; // an exchange
}

static void apply_reduction(const SimLoggedWrite *write, PtxSpace space) {
    const SimOp *op = write->op;
    bool adds_words = op->source->modifiers & PTX_MOD(ADD) && op->width == 4 &&
                      !ptx_type_is_float(op->source->type);
    if (adds_words) {
        FOR_LANES (lane, write->lanes)
            *(uint32_t *)(write->bytes + write->offsets[lane]) += (uint32_t)write->values[lane];
        return;
    }

    FOR_LANES (lane, write->lanes) {
        uint8_t *bytes = write->bytes + write->offsets[lane];
        uint64_t old = fetch(bytes, op->width);
        deposit(bytes, updated(op->source, space, old, write->values[lane], 0), op->width);
    }
}

static void apply_logged_reduction(const SimLoggedWrite *write) {
    apply_reduction(write, PTX_SPACE_GLOBAL);
}

// Applies a reduction whose lanes all use one region, of which they have no copies of their own.
static void reduce_at_once(const SimAccess *access) {
    SimLoggedWrite write; // an initialiser would spend time on clearing the arrays
    write.op = access->op;
    write.bytes = access->region->bytes;
    write.lanes = access->lanes;
    memcpy(write.offsets, access->offsets, sizeof write.offsets);
    read_wide(access->warp, access->op->in[1], write.values);
    apply_reduction(&write, access->region->space);
}

// Applies an atomic, and puts what each lane found into `old`. Returns whether memory changed.
static bool update_lanes(const SimAccess *access, uint64_t *old) {
    const SimOp *op = access->op;
    bool has_changed = false;
    FOR_LANES (lane, access->lanes) {
        uint8_t *bytes = sim_access_bytes(access, lane);
        PtxSpace space = sim_access_region(access, lane)->space;
        uint64_t b = sim_lane_value(access->warp, op->in[1], lane);
        uint64_t c = sim_lane_value(access->warp, op->in[op->in_count - 1], lane);

        old[lane] = fetch(bytes, op->width);
        deposit(bytes, updated(op->source, space, old[lane], b, c), op->width);
        has_changed |= fetch(bytes, op->width) != old[lane];
    }
    return has_changed;
}

// This is the *step* of every atomic: the function that carries it out for a warp. An access has a
// `pattern` only if all its lanes are valid and in one region, or array.
static bool atomic(const SimOp *op, SimWarp *warp, SimLanes lanes) {
    SimAccess access;
    if (!sim_access_check(&access, op, warp, lanes))
        return false;
    if (warp->block->log)
        sim_write_log_add(&access, apply_logged_reduction);

    if (op->is_reduction && access.pattern && access.region->space != PTX_SPACE_LOCAL) {
        reduce_at_once(&access);
        warp->block->has_written = true;
        warp->has_peeked = false;
        return true;
    }

    uint64_t old[WARP_SIZE] = {0};
    bool has_changed = update_lanes(&access, old);
    warp->block->has_written |= has_changed;

    // A kernel may read a flag by adding 0 to it. That is a poll, as a volatile load is.
    bool may_peek = !op->is_reduction && op->source->modifiers & (PTX_MOD(ADD) | PTX_MOD(OR));
    warp->has_peeked = may_peek && !has_changed;
    return op->out_count == 0 || keep_wide(warp, op->out[0], old, lanes);
}

#define ATOMIC_TYPES (TYPE(B16) | ANY_32 | ANY_64 | SMALL_FLOATS)
#define UPDATES                                                                                    \
    (PTX_MOD(ADD) | PTX_MOD(MIN) | PTX_MOD(MAX) | PTX_MOD(INC) | PTX_MOD(DEC) | PTX_MOD(AND) |     \
     PTX_MOD(OR) | PTX_MOD(XOR) | PTX_MOD(EXCH) | PTX_MOD(ARRIVE))

// Each row gives an opcode, its types, the shape of its operands, and its step. In a shape, the
// result comes before the `=`; `t` is a value, and `a` an address. FOR_CODE adds the kind of CPU to
// a name, as this file is compiled once for each.
const SimSignature FOR_CODE(sim_atomic_signatures)[] = {
    SIGNATURE(ATOM, ATOMIC_TYPES, "t=at", atomic, .optional = ANY_ACCESS | UPDATES),
    SIGNATURE(ATOM, ATOMIC_TYPES, "t=att", atomic, .required = PTX_MOD(CAS),
              .optional = ANY_ACCESS),
    SIGNATURE(RED, ATOMIC_TYPES, "at", atomic, .optional = ANY_ACCESS | UPDATES),
    {0},
};
