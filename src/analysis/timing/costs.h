// What each of a kernel's operations costs, once ptxas has turned it into machine instructions.
#pragma once

#include "analysis/timing/gpu_model.h"
#include "sim/kernel.h"

// The units of an SM that an instruction may keep busy. Every instruction needs an issue slot.
typedef enum {
    UNIT_ISSUE,
    UNIT_FP32,
    UNIT_FP64,
    UNIT_INTEGER,
    UNIT_SPECIAL,
    UNIT_TENSOR,
    UNIT_SHUFFLE,
    UNITS
} Unit;

typedef struct {
    double seconds[UNITS]; // if all of the card's SMs shared the work
    double latency;        // until its result can be used; for global memory, see hierarchy.h
    bool is_predicated;    // it is a short branch, which ptxas replaces by guards
    bool branches;         // its machine code has a branch, which nothing is moved across
    int overlapped_turns;  // of the branch of an unrolled loop: how many turns run as one
} OpCost;

// Returns a cost for each operation, which the caller frees.
OpCost *costs_of(const SimKernel *linked, const GpuModel *card);

// The time that one instruction takes of a card's issue slots.
double costs_issue_seconds(const GpuModel *card);
