// A barrier is released once each thread has arrived or ended. One that has ended may just have
// returned early, which GPUs allow. Or it may have *bypassed* the barrier: a branch led it round,
// and it carried on with code that the others will run after the barrier. CUDA leaves that
// undefined, and a GPU may hang, since a warp's lanes wait for each other where their paths join.
//
// A branch's *scope* is all that may run before its paths join. A thread has bypassed a barrier if
// that is in the scope of a branch, there is work left at the join, and the thread has come to the
// branch as often as one that waits. With fewer visits, it returned in an earlier turn of a loop.
//
// Only the -G form is judged. The optimiser may merge the code of an early return with other code.
#include "analysis/hazards/bypasses.h"

#include "analysis/branch_scope.h"
#include "analysis/variables.h"

#include <stdlib.h>
#include <string.h>

// What is known of a conditional jump. Each part is made when it is first needed.
typedef struct {
    // How often each warp has come to the jump whole, and how often each thread has come otherwise.
    uint32_t whole_visits[SIM_MOST_BLOCK_THREADS / WARP_SIZE];
    uint32_t *visits;
    BranchScope *scope;
} Branch;

struct Bypasses {
    const SimKernel *linked;
    int thread_count; // in whole warps
    Branch *branches; // by operation
};

static bool has_barrier(const SimKernel *linked) {
    for (int pc = 0; pc < linked->ops.count; pc++)
        if (linked->ops.items[pc].control == SIM_BARRIER)
            return true;
    return false;
}

Bypasses *bypasses_open(const SimBlock *block) {
    const SimKernel *linked = block->launch->linked;
    if (!linked->module->is_debug || !has_barrier(linked))
        return NULL;

    Bypasses *bypasses = memory_alloc(1, sizeof *bypasses);
    *bypasses = (Bypasses){
        .linked = linked,
        .thread_count = block->warp_count * WARP_SIZE,
        .branches = memory_alloc((size_t)linked->ops.count, sizeof(Branch)),
    };
    return bypasses;
}

void bypasses_close(Bypasses *bypasses) {
    if (!bypasses)
        return;
    for (int pc = 0; pc < bypasses->linked->ops.count; pc++) {
        free(bypasses->branches[pc].visits);
        branch_scope_free(bypasses->branches[pc].scope);
    }
    free(bypasses->branches);
    free(bypasses);
}

void bypasses_begin_block(Bypasses *bypasses) {
    size_t bytes = (size_t)bypasses->thread_count * sizeof(uint32_t);
    for (int pc = 0; pc < bypasses->linked->ops.count; pc++) {
        Branch *branch = &bypasses->branches[pc];
        if (branch->visits) {
            memset(branch->whole_visits, 0, sizeof branch->whole_visits);
            memset(branch->visits, 0, bytes);
        }
    }
}

void bypasses_note_branch(Bypasses *bypasses, const SimWarp *warp, const SimOp *op,
                          SimLanes lanes) {
    Branch *branch = &bypasses->branches[op - bypasses->linked->ops.items];
    if (!branch->visits)
        branch->visits = memory_alloc((size_t)bypasses->thread_count, sizeof(uint32_t));

    if (lanes == sim_lowest_lanes(WARP_SIZE)) {
        branch->whole_visits[warp->index]++;
        return;
    }
    FOR_LANES (lane, lanes)
        branch->visits[warp->index * WARP_SIZE + lane]++;
}

static uint32_t visits_of(const Branch *branch, int thread) {
    return branch->whole_visits[thread / WARP_SIZE] + branch->visits[thread];
}

// Says whether a function does anything from `op` on but return: accesses memory, decides
// something, calls or waits.
static bool has_work_from(const SimKernel *linked, const SimOp *op) {
    for (;;) {
        if (op->access && op->space != PTX_SPACE_PARAM)
            return true;

        bool always_jumps = op->control == SIM_JUMP && !sim_is_register(op->guard);
        if (op->control == SIM_PLAIN)
            op++;
        else if (always_jumps && !sim_is_back_edge(op->target_rank))
            op = &linked->ops.items[op->target];
        else
            return op->control != SIM_EXIT && op->control != SIM_RETURN;
    }
}

// Says whether a scope has the barrier at which a thread waits, or a call by which it came there.
// Callers are laid out after their callees, so the search ends at a recursive call.
static bool waits_in_scope(const BranchScope *scope, const SimBlock *block, int waiter,
                           const SimOp *barrier) {
    for (int i = 0; i < scope->calls_and_barriers.count; i++)
        if (scope->calls_and_barriers.items[i] == barrier)
            return true;

    const SimOp *call = variables_caller(block, waiter, barrier);
    return call && call > barrier && waits_in_scope(scope, block, waiter, call);
}

// Returns the first thread that has ended after at least this many visits to a branch, or -1.
static int find_ended_after(const Branch *branch, const SimBlock *block, uint32_t visits) {
    for (int i = 0; i < block->warp_count; i++) {
        const SimWarp *warp = &block->warps[i];
        FOR_LANES (lane, warp->present & ~warp->live)
            if (visits_of(branch, i * WARP_SIZE + lane) >= visits)
                return i * WARP_SIZE + lane;
    }
    return -1;
}

// The branches are tried from the last to the first, so that of nested ones the innermost is found.
Bypass bypasses_find(Bypasses *bypasses, const SimBlock *block, int waiter, const SimOp *barrier) {
    const SimKernel *linked = bypasses->linked;
    for (int pc = linked->ops.count - 1; pc >= 0; pc--) {
        Branch *branch = &bypasses->branches[pc];
        if (!branch->visits || !visits_of(branch, waiter))
            continue;

        if (!branch->scope)
            branch->scope = branch_scope_find(linked, &linked->ops.items[pc]);
        const SimOp *join = branch->scope->join;
        if (!join || !waits_in_scope(branch->scope, block, waiter, barrier) ||
            !has_work_from(linked, join))
            continue;

        int thread = find_ended_after(branch, block, visits_of(branch, waiter));
        if (thread >= 0)
            return (Bypass){.branch = &linked->ops.items[pc], .thread = thread};
    }
    return (Bypass){0};
}
