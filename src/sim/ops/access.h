// What loads, stores and atomics share, and the steps that pass parameters: see SimSignatures.
#pragma once

#include "sim/ops/checking.h"

#define WRITABLE (PTX_MOD(GLOBAL) | PTX_MOD(SHARED) | PTX_MOD(VOLATILE))

static inline uint64_t fetch(const uint8_t *from, size_t bytes) {
    switch (bytes) {
    case 1: return *from;
    case 2: return *(const uint16_t *)from;
    case 4: return *(const uint32_t *)from;
    default: return *(const uint64_t *)from;
    }
}

static inline void deposit(uint8_t *to, uint64_t value, size_t bytes) {
    switch (bytes) {
    case 1: *to = (uint8_t)value; break;
    case 2: *(uint16_t *)to = (uint16_t)value; break;
    case 4: *(uint32_t *)to = (uint32_t)value; break;
    default: *(uint64_t *)to = value; break;
    }
}

bool FOR_CODE(sim_load_kernel_param)(const SimOp *op, SimWarp *warp, SimLanes lanes);
bool FOR_CODE(sim_load_call_param)(const SimOp *op, SimWarp *warp, SimLanes lanes);
bool FOR_CODE(sim_store_call_param)(const SimOp *op, SimWarp *warp, SimLanes lanes);
bool FOR_CODE(sim_copy_call_param)(const SimOp *op, SimWarp *warp, SimLanes lanes);
bool FOR_CODE(sim_try_dot)(const SimOp *first, SimWarp *warp, SimLanes lanes);
