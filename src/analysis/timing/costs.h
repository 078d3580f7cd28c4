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
    // This is how long one warp's operation would keep each unit busy, if all of the GPU's SMs
    // could share it.
    double seconds[UNITS];
    double latency;     // until its result can be used; hierarchy.h finds that for global memory
    bool is_predicated; // it is a short branch, which ptxas replaces by guards
    bool has_branch;    // its machine code has a branch, which nothing is moved across
    // For the branch of an unrolled loop, this is how many iterations run as one. Otherwise it is
    // 0.
    int overlapped_iterations;
} OpCost;

// Returns a cost for each operation, which the caller frees.
OpCost *costs_of(const SimKernel *linked, const GpuModel *model);

// Returns the time that one instruction takes of all the GPU's issue slots together.
double costs_issue_seconds(const GpuModel *model);
