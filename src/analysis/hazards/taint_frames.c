// A function has one set of registers, which a recursive call saves in a *frame* and then restores
// (sim/recursion.c). Their taint does the same here. Few registers have any, so each thread has a
// stack of just those that do, each marked with its frame. A frame that was saved before the block
// was traced has nothing on the stack, and rightly comes back untainted.
#include "analysis/hazards/taint_frames.h"

#include "sim/linker.h"

#include <stdlib.h>

bool taint_frames_are_moved_by(const SimOp *op) {
    return op->step == sim_push_frame || op->step == sim_pop_frame;
}

static TaintStack *stack_of(TaintFrames *frames, const SimWarp *warp, int lane) {
    if (!frames->by_thread)
        frames->by_thread = memory_alloc(SIM_MOST_BLOCK_THREADS, sizeof(TaintStack));
    return &frames->by_thread[warp->index * WARP_SIZE + lane];
}

// The operation's input is each lane's depth in the function `op->target`.
static uint32_t depth_of(const SimWarp *warp, const SimOp *op, int lane) {
    return (uint32_t)sim_lane_value(warp, op->in[0], lane);
}

// Takes the taint from one of the function's registers, and saves it if the frame is being saved.
static void take_taint(TaintFrames *frames, Taint *taint, const SimWarp *warp, const SimOp *op,
                       SimSlot slot, SimLanes lanes) {
    FOR_LANES (lane, op->step == sim_push_frame ? taint->lanes & lanes : 0) {
        TaintStack *stack = stack_of(frames, warp, lane);
        *ARRAY_PUSH(stack) = (SavedTaint){
            .function = op->target,
            .depth = depth_of(warp, op, lane),
            .slot = slot,
            .bits = taint->bits[lane],
            .origin = taint->origins[lane],
        };
    }
    taint->lanes &= ~lanes;
}

static void restore_lane(TaintStack *stack, Taints *taints, const SimWarp *warp, const SimOp *op,
                         int lane) {
    for (; stack->count; stack->count--) {
        const SavedTaint *saved = &stack->items[stack->count - 1];
        if (saved->function != op->target || saved->depth != depth_of(warp, op, lane) - 1)
            return;
        taints_set(taints, warp, saved->slot, lane, saved->bits, saved->origin);
    }
}

void taint_frames_follow(TaintFrames *frames, Taints *taints, const SimWarp *warp, const SimOp *op,
                         SimLanes lanes) {
    const SimKernel *linked = warp->block->launch->linked;
    const SimSlot *slots = &linked->registers[linked->first_registers[op->target]];
    for (int i = 0; i < linked->module->functions.items[op->target].registers.count; i++) {
        // A register that is never used has no place.
        Taint *taint = slots[i].offset ? taints_find(taints, warp, slots[i], lanes) : NULL;
        if (taint)
            take_taint(frames, taint, warp, op, slots[i], lanes);
    }

    if (op->step == sim_pop_frame && frames->by_thread)
        FOR_LANES (lane, lanes)
            restore_lane(stack_of(frames, warp, lane), taints, warp, op, lane);
}

void taint_frames_clear(TaintFrames *frames) {
    for (int i = 0; frames->by_thread && i < SIM_MOST_BLOCK_THREADS; i++)
        free(frames->by_thread[i].items);
    free(frames->by_thread);
    frames->by_thread = NULL;
}
