// Follows the unset values of one block as they move between memory and registers, and reports
// those that are used. definedness.c tells it what the block does, and owns the UnsetValues.
#pragma once

#include "analysis/hazards/unset_memory.h"

typedef struct {
    const SimKernel *linked;
    Taints taints;      // the unset values in registers
    UnsetMemory memory; // and those in memory
    Findings findings;

    // printf takes its arguments from local memory, so the last store of an unset value there is
    // kept. It is NULL if there is none.
    const SimOp *argument_store;
    TaintOrigin argument_origin;
} UnsetValues;

// Reports that the operation `use` has used a value from `origin`.
void unset_values_report(UnsetValues *values, const SimOp *use, TaintOrigin origin);

// Returns the place that is `skipped` bytes into one lane's access.
MemoryPlace unset_values_place(const SimAccess *access, int lane, uint32_t skipped);

// Returns a bit for each byte that `op` reads and that is unset. `*origin` gets the origin of their
// value, which is this read unless the value was copied there.
uint32_t unset_values_read(const UnsetValues *values, const SimOp *op, MemoryPlace place,
                           uint32_t size, TaintOrigin *origin);

// Follows a load, a store or an atomic, just before it takes effect.
void unset_values_follow_access(UnsetValues *values, const SimAccess *access);

// Follows a load, a store or a copy of a call's parameters. They are kept in local memory at
// offsets that are known when the kernel is linked, so the simulator does not show them as
// accesses.
void unset_values_follow_parameter(UnsetValues *values, const SimWarp *warp, const SimOp *op,
                                   SimLanes lanes);
