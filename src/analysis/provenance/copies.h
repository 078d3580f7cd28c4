// Says which operations copy a value, and which compute a new one. The tracer and the replay's
// origins both go by these rules, so an explanation and a step agree on what is a copy.
#pragma once

#include "sim/block.h"

typedef enum {
    COPY_NEVER,   // It computes.
    COPY_WHOLE,   // It moves its one input, or converts it to another type.
    COPY_SPLIT,   // It moves its one input into several narrower outputs.
    COPY_JOIN,    // It puts several inputs side by side.
    COPY_MASK,    // It is an AND, which is a copy if copy_mask_only_widens says so.
    COPY_PERMUTE, // It is a prmt, which picks bytes from in[0] and in[1] as in[2] directs.
    COPY_INSERT,  // It is a bfi, which puts in[3] bits of in[0] into in[1], from bit in[2] on.
    COPY_SELECT,  // It is a selp, which gives in[0] if in[2] is true, and otherwise in[1].
} CopyKind;

// A conversion keeps the value, unless it rounds a real number to a whole one or clamps it.
static inline bool copy_conversion_keeps_value(const PtxInstruction *cvt) {
    PtxModifiers changes = PTX_MOD(RNI) | PTX_MOD(RZI) | PTX_MOD(RMI) | PTX_MOD(RPI) | PTX_MOD(SAT);
    return !(cvt->modifiers & changes) || !ptx_type_is_float(cvt->source_type);
}

static inline CopyKind copy_kind_of(const SimOp *op) {
    switch (op->source->opcode) {
    case PTX_MOV:
        if (op->in_count > 1)
            return COPY_JOIN;
        return op->out_count > 1 ? COPY_SPLIT : COPY_WHOLE;
    case PTX_CVTA: return COPY_WHOLE;
    case PTX_CVT:
        return op->in_count == 1 && copy_conversion_keeps_value(op->source) ? COPY_WHOLE
                                                                            : COPY_NEVER;
    case PTX_AND: return COPY_MASK;
    case PTX_PRMT: return COPY_PERMUTE;
    case PTX_BFI: return COPY_INSERT;
    case PTX_SELP: return COPY_SELECT;
    default: return COPY_NEVER;
    }
}

// nvcc widens a char or a short with an AND that the source does not have. This says whether a
// lane's AND is of that sort, given that its second input does not depend on memory.
static inline bool copy_mask_only_widens(const SimOp *op, const SimWarp *warp, int lane) {
    uint64_t mask = sim_lane_value(warp, op->in[1], lane);
    return (mask == UINT8_MAX || mask == UINT16_MAX) &&
           sim_lane_value(warp, op->in[0], lane) <= mask;
}

enum { PERMUTE_INPUT_BYTES = 4, PERMUTE_SELECTOR_BITS = 4 };

// Returns which of the eight bytes of a prmt's two inputs becomes `byte` of a lane's result, or -1
// if that byte is filled with a sign.
static inline int copy_permuted_byte(const SimOp *op, const SimWarp *warp, int lane, int byte) {
    uint64_t selectors = sim_lane_value(warp, op->in[2], lane);
    int selector = (int)(selectors >> PERMUTE_SELECTOR_BITS * byte) & 0xf;
    return selector < 2 * PERMUTE_INPUT_BYTES ? selector : -1;
}

// Whether an operation reads or writes a parameter of a call. Those lie in local memory, at the
// operation's `displacement`, and no observer is told of an access to them.
static inline bool copy_accesses_parameter(const SimOp *op) {
    return !op->access && op->space == PTX_SPACE_LOCAL &&
           (op->source->opcode == PTX_LD || op->source->opcode == PTX_ST);
}

// Whether the linker added an operation to pass a parameter between a caller and its callee. It
// copies `width` bytes of local memory from `displacement` to `target`.
static inline bool copy_passes_parameter(const SimOp *op) {
    return op->source->opcode == PTX_CALL && op->width;
}
