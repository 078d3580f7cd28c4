// Helpers that all steps share. A step computes all 32 lanes in a loop that the compiler
// vectorises, and then *keeps* the results of the active lanes, by writing them to the warp's
// register. So no step may trap on the stale values in an inactive lane.
//
// The functions that keep a result return true, so that a step can end by returning that.
#pragma once

#include "sim/block.h"
#include "sim/ops/vectors.h"
#include "sim/signatures.h"

#include <string.h>

// These files are compiled once for each kind of CPU, with SIM_CODE defined as `portable`, `avx2`
// or `avx512`. FOR_CODE adds that to a public name, so that the copies don't clash.
#define PASTE_CODE(name, code) name##_##code
#define WITH_CODE(name, code) PASTE_CODE(name, code)
#define FOR_CODE(name) WITH_CODE(name, SIM_CODE)

extern const SimSignature FOR_CODE(sim_access_signatures)[];
extern const SimSignature FOR_CODE(sim_approximate_signatures)[];
extern const SimSignature FOR_CODE(sim_atomic_signatures)[];
extern const SimSignature FOR_CODE(sim_compare_signatures)[];
extern const SimSignature FOR_CODE(sim_control_signatures)[];
extern const SimSignature FOR_CODE(sim_convert_signatures)[];
extern const SimSignature FOR_CODE(sim_float_signatures)[];
extern const SimSignature FOR_CODE(sim_half_signatures)[];
extern const SimSignature FOR_CODE(sim_integer_signatures)[];
extern const SimSignature FOR_CODE(sim_matrix_signatures)[];
extern const SimSignature FOR_CODE(sim_rare_integer_signatures)[];
extern const SimSignature FOR_CODE(sim_texture_signatures)[];

// These steps wrap those of a division and of a product (watched.c).
bool FOR_CODE(sim_watch_division)(const SimOp *op, SimWarp *warp, SimLanes lanes);
bool FOR_CODE(sim_watch_product)(const SimOp *op, SimWarp *warp, SimLanes lanes);

// The bits of a lane, and the float or double that they are.
typedef union {
    uint64_t bits;
    float single;
    double wide;
} FloatBits;

// Writes the active lanes of `result` to a register, at `bytes` bytes a lane.
__attribute__((always_inline)) static inline bool
keep(SimWarp *warp, SimSlot slot, const void *result, size_t bytes, SimLanes lanes) {
    void *out = sim_slot(warp, slot);
    if (lanes == warp->present && bytes == 4) {
        for (int i = 0; i < WARP_SIZE; i++)
            ((uint32_t *)out)[i] = ((const uint32_t *)result)[i];
    } else if (lanes == warp->present) {
        for (int i = 0; i < WARP_SIZE; i++)
            ((uint64_t *)out)[i] = ((const uint64_t *)result)[i];
    } else {
        blend(out, result, bytes, lanes);
    }
    return true;
}

// Returns where to compute a result for all lanes: in its register, unless some lanes of that must
// stay as they are. The step then calls result_end.
static inline void *result_begin(SimWarp *warp, SimSlot slot, SimLanes lanes) {
    return lanes == warp->present ? warp->banks[SIM_BANK_REGISTERS] + slot.offset
                                  : (void *)warp->result;
}

// Keeps a result that was computed where result_begin said, at `bytes` bytes a lane.
__attribute__((always_inline)) static inline bool result_end(SimWarp *warp, SimSlot slot,
                                                             size_t bytes, SimLanes lanes) {
    if (lanes != warp->present)
        blend(sim_slot(warp, slot), warp->result, bytes, lanes);
    return true;
}

// This goes before a loop whose result may be in the very same place as an input, but overlaps no
// other.
#ifdef __clang__
#pragma clang diagnostic ignored "-Wpass-failed" // some operations can't be vectorised
#define LANES_ARE_INDEPENDENT _Pragma("clang loop vectorize(assume_safety)")
#else
#define LANES_ARE_INDEPENDENT _Pragma("GCC ivdep")
#endif

// Returns the set of just one lane if a condition is true, and otherwise the empty set.
static inline SimLanes lane_if(bool condition, int lane) {
    return (SimLanes)condition << lane;
}

static inline bool keep_predicate(SimWarp *warp, SimSlot slot, SimLanes result, SimLanes lanes) {
    SimLanes *out = (SimLanes *)(warp->banks[SIM_BANK_REGISTERS] + slot.offset);
    *out = (*out & ~lanes) | (result & lanes);
    return true;
}

// Reads a register of either width into 64-bit values.
static inline void read_wide(const SimWarp *warp, SimSlot slot, uint64_t *restrict values) {
    const void *in = sim_slot(warp, slot);
    if (slot.bytes == 8) {
        for (int i = 0; i < WARP_SIZE; i++)
            values[i] = ((const uint64_t *)in)[i];
    } else {
        for (int i = 0; i < WARP_SIZE; i++)
            values[i] = ((const uint32_t *)in)[i];
    }
}

// Keeps 64-bit values in a register of either width.
static inline bool keep_wide(SimWarp *warp, SimSlot slot, const uint64_t *values, SimLanes lanes) {
    if (slot.bytes == 8)
        return keep(warp, slot, values, 8, lanes);
    uint32_t narrow[WARP_SIZE];
    for (int i = 0; i < WARP_SIZE; i++)
        narrow[i] = (uint32_t)values[i];
    return keep(warp, slot, narrow, 4, lanes);
}

// Truncates values to a type's width, and then sign-extends or zero-extends them to 64 bits.
static inline void extend(uint64_t *values, PtxType type) {
    uint64_t top = (uint64_t)1 << (8 * ptx_type_bytes(type) - 1);
    uint64_t bits = 2 * top - 1;
    uint64_t sign = ptx_type_is_signed(type) ? top : 0;
    for (int i = 0; i < WARP_SIZE; i++)
        values[i] = ((values[i] & bits) ^ sign) - sign;
}

// This defines a step whose result, of type Out, is an expression in its inputs a, b, c and d.
// Their types are A, B, C and C again. An input that the instruction lacks is harmless to read.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types
#define LANEWISE_MIXED(name, Out, A, B, C, expression)                                             \
    static bool name(const SimOp *op, SimWarp *warp, SimLanes lanes) {                             \
        const A *as = sim_slot(warp, op->in[0]);                                                   \
        const B *bs = sim_slot(warp, op->in[1]);                                                   \
        const C *cs = sim_slot(warp, op->in[2]);                                                   \
        const C *ds = sim_slot(warp, op->in[3]);                                                   \
        Out *result = result_begin(warp, op->out[0], lanes);                                       \
        LANES_ARE_INDEPENDENT                                                                      \
        for (int i = 0; i < WARP_SIZE; i++) {                                                      \
            __attribute__((unused)) A a = as[i];                                                   \
            __attribute__((unused)) B b = bs[i];                                                   \
            __attribute__((unused)) C c = cs[i];                                                   \
            __attribute__((unused)) C d = ds[i];                                                   \
            result[i] = (Out)(expression);                                                         \
        }                                                                                          \
        return result_end(warp, op->out[0], sizeof(Out), lanes);                                   \
    }
// NOLINTEND(bugprone-macro-parentheses)

// This does the same where the result and all inputs have one type.
#define LANEWISE(name, Type, expression) LANEWISE_MIXED(name, Type, Type, Type, Type, expression)
