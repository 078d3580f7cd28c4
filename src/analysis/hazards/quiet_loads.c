// An *interval* is all the operations that a thread can reach from the kernel's start, or from just
// after a barrier, before it meets another barrier. Each interval is listed by a breadth-first
// search. An operation is quiet if none of the intervals that it is in may write shared memory. A
// quiet load of shared memory cannot race.
#include "analysis/hazards/quiet_loads.h"

#include <stdlib.h>

typedef struct {
    const SimKernel *linked;
    uint32_t *pcs; // the operations of the latest interval
    int count;
    uint32_t serial;      // of the latest interval, counted from 1
    uint32_t *last_found; // by operation: the serial of the latest interval that has it
} IntervalSearch;

static void add_operation(IntervalSearch *search, uint32_t pc) {
    if (pc >= (uint32_t)search->linked->ops.count || search->last_found[pc] == search->serial)
        return;
    search->last_found[pc] = search->serial;
    search->pcs[search->count++] = pc;
}

// Whether a thread may go on from an operation to the next, within one interval.
static bool falls_through(const SimOp *op) {
    bool is_guarded = op->guard.bank == SIM_BANK_REGISTERS;
    bool leaves = op->control == SIM_JUMP || op->control == SIM_EXIT || op->control == SIM_BARRIER;
    return is_guarded || !leaves;
}

static void list_interval(IntervalSearch *search, uint32_t start) {
    search->serial++;
    search->count = 0;
    add_operation(search, start);

    for (int i = 0; i < search->count; i++) {
        uint32_t pc = search->pcs[i];
        const SimOp *op = &search->linked->ops.items[pc];
        if (op->control == SIM_JUMP)
            add_operation(search, op->target);
        if (falls_through(op))
            add_operation(search, pc + 1);
    }
}

static bool interval_may_write_shared(const IntervalSearch *search) {
    for (int i = 0; i < search->count; i++) {
        const SimOp *op = &search->linked->ops.items[search->pcs[i]];
        bool writes = op->access == SIM_STORE || op->access == SIM_ATOMIC;
        if (writes && (op->space == PTX_SPACE_SHARED || op->space == PTX_SPACE_GENERIC))
            return true;
    }
    return false;
}

// Returns a flag for each operation. Calls are not followed, so a kernel that calls other functions
// gets no quiet operations.
bool *quiet_loads_find(const SimKernel *linked) {
    size_t count = (size_t)linked->ops.count;
    bool *is_quiet = memory_alloc(count, sizeof *is_quiet);
    if (!quiet_loads_can_be_found(linked))
        return is_quiet;

    memset(is_quiet, true, count);
    IntervalSearch search = {
        .linked = linked,
        .pcs = memory_alloc(count, sizeof(uint32_t)),
        .last_found = memory_alloc(count, sizeof(uint32_t)),
    };
    for (uint32_t start = 0; start < count; start++) {
        if (start > 0 && linked->ops.items[start - 1].control != SIM_BARRIER)
            continue;
        list_interval(&search, start);
        if (!interval_may_write_shared(&search))
            continue;
        for (int i = 0; i < search.count; i++)
            is_quiet[search.pcs[i]] = false;
    }

    free(search.pcs);
    free(search.last_found);
    return is_quiet;
}
