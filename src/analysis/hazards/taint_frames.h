// Keeps the taint of the registers that a recursive call saves. A TaintFrames is empty when zeroed,
// and its owner frees it.
#pragma once

#include "analysis/hazards/taint.h"

typedef struct {
    uint32_t function, depth; // of the frame
    SimSlot slot;
    uint64_t bits;
    TaintOrigin origin;
} SavedTaint;

typedef ARRAY(SavedTaint) TaintStack;

typedef struct {
    TaintStack *by_thread; // NULL until some taint is saved
} TaintFrames;

// Whether an operation saves or restores a frame.
bool taint_frames_are_moved_by(const SimOp *op);

// Follows such an operation, before it runs.
void taint_frames_follow(TaintFrames *frames, Taints *taints, const SimWarp *warp, const SimOp *op,
                         SimLanes lanes);

// Forgets all frames. That also frees them.
void taint_frames_clear(TaintFrames *frames);
