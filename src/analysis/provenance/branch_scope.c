#include "analysis/provenance/branch_scope.h"

#include <stdlib.h>

enum { UNSEEN, WAITING, INSIDE };

typedef struct {
    const SimOp *ops;
    uint8_t *states;
    ARRAY(uint32_t) frontier;
} Walk;

static void reach(Walk *walk, uint32_t pc) {
    if (walk->states[pc] == UNSEEN)
        *ARRAY_PUSH(&walk->frontier) = pc;
    walk->states[pc] = MAX(walk->states[pc], WAITING);
}

// Puts an operation inside the scope, and what may follow it on the frontier. A call comes back.
static void pass(Walk *walk, uint32_t pc, uint32_t count) {
    const SimOp *op = &walk->ops[pc];
    bool leaves = op->control == SIM_JUMP || op->control == SIM_RETURN || op->control == SIM_EXIT ||
                  op->control == SIM_TRAP;
    walk->states[pc] = INSIDE;
    if (op->control == SIM_JUMP)
        reach(walk, op->target);
    if ((!leaves || op->guard.bank == SIM_BANK_REGISTERS) && pc + 1 < count)
        reach(walk, pc + 1);
}

static void find_results(const SimKernel *linked, const Walk *walk, int function,
                         BranchScope *scope) {
    enum { WRITTEN = 1, LISTED };
    uint8_t *marks = memory_alloc(linked->register_bytes / sizeof(SimLanes), 1);
    for (int is_inside = 1; is_inside >= 0; is_inside--)
        for (int pc = 0; pc < linked->ops.count; pc++) {
            const SimOp *op = &walk->ops[pc];
            if (op->function != function || (walk->states[pc] == INSIDE) != is_inside)
                continue;
            for (int i = 0; i < (is_inside ? op->out_count : op->in_count + 1); i++) {
                SimSlot slot = is_inside ? op->out[i] : i < op->in_count ? op->in[i] : op->guard;
                uint8_t *mark =
                    slot.bank == SIM_BANK_REGISTERS ? &marks[slot.offset / sizeof(SimLanes)] : NULL;
                if (mark && !is_inside && *mark == WRITTEN)
                    *ARRAY_PUSH(&scope->results) = slot;
                if (mark && (is_inside || *mark))
                    *mark = is_inside ? WRITTEN : LISTED;
            }
        }
    free(marks);
}

// Ranks rise along the flow of control. So if the lowest of the frontier always goes first, the
// last one left is where all the paths have met.
BranchScope *branch_scope_find(const SimKernel *linked, const SimOp *branch) {
    BranchScope *scope = memory_alloc(1, sizeof *scope);
    Walk walk = {.ops = linked->ops.items, .states = memory_alloc((size_t)linked->ops.count, 1)};
    pass(&walk, (uint32_t)(branch - walk.ops), (uint32_t)linked->ops.count);
    bool has_left = branch->control == SIM_RETURN || branch->control == SIM_EXIT;
    while (walk.frontier.count > !has_left) {
        uint32_t *lowest = walk.frontier.items;
        for (uint32_t *it = lowest; it < walk.frontier.items + walk.frontier.count; it++)
            if (walk.ops[*it].rank != walk.ops[*lowest].rank
                    ? walk.ops[*it].rank < walk.ops[*lowest].rank
                    : *it < *lowest)
                lowest = it;
        uint32_t pc = *lowest;
        *lowest = walk.frontier.items[--walk.frontier.count];
        has_left |= walk.ops[pc].control == SIM_RETURN || walk.ops[pc].control == SIM_EXIT;
        pass(&walk, pc, (uint32_t)linked->ops.count);
    }
    scope->join = walk.frontier.count ? &walk.ops[*walk.frontier.items] : NULL;
    find_results(linked, &walk, branch->function, scope);
    free(walk.frontier.items);
    free(walk.states);
    return scope;
}
