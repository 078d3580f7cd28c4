// Which bits of a block's registers hold a value that nobody set, and where each such value came
// from. A Taints is empty when zeroed, and owns what it returns.
#pragma once

#include "analysis/hazards/finding.h"

typedef struct {
    const SimOp *op; // that first read the value; NULL for a variable that none has read yet
    const SimRegion *region; // NULL unless it was read from memory
    uint32_t offset;         // in the region; or a shuffle's source lane; or which input of `op`
    uint16_t thread, barriers;
    uint8_t cause;   // a FindingCause
    bool is_derived; // it has been through arithmetic, and not only copied
} TaintOrigin;

typedef struct {
    SimLanes lanes;
    uint64_t bits[WARP_SIZE];
    TaintOrigin origins[WARP_SIZE];
} Taint;

typedef struct {
    Taint **by_warp[SIM_MOST_BLOCK_THREADS / WARP_SIZE]; // each by a slot's offset, in words
    ARRAY(Taint *) all;
    uint32_t tainted_warps; // a bit for each that has had any
    uint16_t barriers;      // that the block has passed
} Taints;

// Returns NULL unless a register is tainted in one of `lanes`.
static inline Taint *taints_find(const Taints *taints, const SimWarp *warp, SimSlot slot,
                                 SimLanes lanes) {
    Taint *taint = taints->tainted_warps >> warp->index & 1 && slot.bank == SIM_BANK_REGISTERS
                       ? taints->by_warp[warp->index][slot.offset / sizeof(SimLanes)]
                       : NULL;
    return taint && taint->lanes & lanes ? taint : NULL;
}

// With no bits, this clears the lane. Otherwise it has the block's operations traced from now on.
void taints_set(Taints *taints, const SimWarp *warp, SimSlot slot, int lane, uint64_t bits,
                TaintOrigin origin);
void taints_clear(Taints *taints, const SimWarp *warp, SimSlot slot, SimLanes lanes);

// The origin of a tainted input of an operation, or with `input` -1 of its guard.
TaintOrigin taints_read(const Taints *taints, const SimWarp *warp, const SimOp *op, int input,
                        int lane);

// Gives an operation's results their taint, before it runs. It must not access memory.
void taints_propagate(Taints *taints, const SimWarp *warp, const SimOp *op, SimLanes lanes);

// The same for a shuffle. With `taints_absent`, a value from a lane that takes no part is tainted.
void taints_shuffle(Taints *taints, const SimWarp *warp, const SimOp *op, SimLanes lanes,
                    bool taints_absent);

void taints_reset(Taints *taints);
void taints_free(Taints *taints);
