// A bit of a register is *tainted* if it holds a value that nobody set, or that is meaningless.
// This keeps the tainted bits of a block's registers, with the *origin* of each such value: where
// it was first read or made. A Taints is empty when zeroed, and owns what it returns.
#pragma once

#include "analysis/hazards/finding.h"

typedef struct {
    const SimOp *op; // that first read the value; NULL for a variable that none has read yet
    const SimRegion *region; // NULL unless it was read from memory
    union {
        uint32_t offset;      // in the region
        uint32_t input;       // for a variable: which input of `op` it was
        uint32_t source_lane; // for a shuffle: the absent lane that it read
    };
    uint16_t thread, barriers;
    uint8_t cause;   // a FindingCause; CAUSE_PLAIN for a read of memory
    bool is_derived; // it has been through arithmetic, and not only copied
} TaintOrigin;

// The taint of one register of a warp. The arrays mean something only in the tainted `lanes`.
typedef struct {
    SimLanes lanes;
    uint64_t bits[WARP_SIZE];
    TaintOrigin origins[WARP_SIZE];
} Taint;

typedef struct {
    Taint **by_warp[SIM_MOST_BLOCK_THREADS / WARP_SIZE]; // each by a slot's offset, in words
    ARRAY(Taint *) all;
    uint32_t tainted_warps; // a bit for each warp that has had any taint in this block
    uint16_t barriers;      // that the block has passed
} Taints;

// An operation's guard is numbered like one more input.
enum { TAINT_GUARD = -1 };

static inline SimSlot taints_input_slot(const SimOp *op, int input) {
    return input == TAINT_GUARD ? op->guard : op->in[input];
}

// Whether an operation that is no access loads, stores or copies a call's parameter.
static inline bool taints_moves_parameter(const SimOp *op) {
    return op->space == PTX_SPACE_LOCAL || (op->source->opcode == PTX_CALL && op->width);
}

static inline bool taints_multiplies_matrices(const SimOp *op) {
    return op->source->opcode == PTX_MMA || (op->source->opcode == PTX_WMMA && !op->access);
}

// Returns a register's taint, or NULL unless it is tainted in one of `lanes`.
static inline Taint *taints_find(const Taints *taints, const SimWarp *warp, SimSlot slot,
                                 SimLanes lanes) {
    bool warp_has_taint = taints->tainted_warps >> warp->index & 1;
    if (!warp_has_taint || slot.bank != SIM_BANK_REGISTERS)
        return NULL;
    Taint *taint = taints->by_warp[warp->index][slot.offset / sizeof(SimLanes)];
    return taint && taint->lanes & lanes ? taint : NULL;
}

// Sets the tainted bits of one lane of a register. If there are any, the simulator is told to trace
// the block's operations from now on.
void taints_set(Taints *taints, const SimWarp *warp, SimSlot slot, int lane, uint64_t bits,
                TaintOrigin origin);

// Makes some lanes of all an operation's outputs untainted.
void taints_clear_outputs(Taints *taints, const SimWarp *warp, const SimOp *op, SimLanes lanes);

// Returns the origin of one of an operation's inputs, which must be tainted in that lane.
TaintOrigin taints_origin(const Taints *taints, const SimWarp *warp, const SimOp *op, int input,
                          int lane);

// Gives an operation's results their taint, before it runs. It must not access memory.
void taints_propagate(Taints *taints, const SimWarp *warp, const SimOp *op, SimLanes lanes);

// Does the same for a shuffle. With `taints_absent`, a value from a lane that takes no part is
// tainted.
void taints_shuffle(Taints *taints, const SimWarp *warp, const SimOp *op, SimLanes lanes,
                    bool taints_absent);

// Clears all taint, for a new block.
void taints_reset(Taints *taints);
void taints_free(Taints *taints);
