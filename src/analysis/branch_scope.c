// A branch's *scope* is all that may run before its paths join again. Its *results* are the
// registers that are written in the scope and read outside it.
//
// The search follows all of a branch's paths at once. Its frontier is the operations that have been
// reached but not yet passed. Each operation has a *rank*, a number that rises along the flow of
// control. So if the lowest of the frontier always goes first, the last one left is where all the
// paths have met.
#include "analysis/branch_scope.h"

#include <stdlib.h>

enum { OP_UNREACHED, OP_ON_FRONTIER, OP_IN_SCOPE };
enum { REGISTER_UNWRITTEN, REGISTER_WRITTEN, REGISTER_LISTED };

typedef struct {
    const SimKernel *linked;
    uint8_t *states; // by operation
    ARRAY(uint32_t) frontier;
    bool has_path_out; // some path leaves the function, so the paths never all meet
} ScopeSearch;

static void reach(ScopeSearch *search, uint32_t pc) {
    if (search->states[pc] != OP_UNREACHED)
        return;
    search->states[pc] = OP_ON_FRONTIER;
    *ARRAY_PUSH(&search->frontier) = pc;
}

// Puts an operation in the scope, and those that may follow it on the frontier. A call counts as an
// ordinary operation, since it comes back.
static void pass(ScopeSearch *search, uint32_t pc) {
    const SimOp *op = &search->linked->ops.items[pc];
    bool ends_function = op->control == SIM_RETURN || op->control == SIM_EXIT;
    search->states[pc] = OP_IN_SCOPE;
    if (ends_function)
        search->has_path_out = true;

    if (op->control == SIM_JUMP)
        reach(search, op->target);
    bool leaves = ends_function || op->control == SIM_JUMP || op->control == SIM_TRAP;
    // An operation with a guard, such as a conditional jump, is skipped when the guard is false.
    bool may_fall_through = !leaves || op->guard.bank == SIM_BANK_REGISTERS;
    if (may_fall_through && pc + 1 < (uint32_t)search->linked->ops.count)
        reach(search, pc + 1);
}

static bool goes_before(const SimOp *ops, uint32_t a, uint32_t b) {
    return ops[a].rank != ops[b].rank ? ops[a].rank < ops[b].rank : a < b;
}

// Removes the operation of lowest rank from the frontier, and returns it.
static uint32_t take_lowest(ScopeSearch *search) {
    uint32_t *frontier = search->frontier.items;
    int lowest = 0;
    for (int i = 1; i < search->frontier.count; i++)
        if (goes_before(search->linked->ops.items, frontier[i], frontier[lowest]))
            lowest = i;

    uint32_t pc = frontier[lowest];
    frontier[lowest] = frontier[--search->frontier.count];
    return pc;
}

// Lists an operand as a result of the scope, if it is a register that the scope writes.
static void note_read_outside(BranchScope *scope, uint8_t *marks, SimSlot slot) {
    size_t index = slot.offset / sizeof(SimLanes);
    if (slot.bank == SIM_BANK_REGISTERS && marks[index] == REGISTER_WRITTEN) {
        marks[index] = REGISTER_LISTED;
        *ARRAY_PUSH(&scope->results) = slot;
    }
}

static void find_results(const ScopeSearch *search, int function, BranchScope *scope) {
    const SimKernel *linked = search->linked;
    uint8_t *marks = memory_alloc(linked->register_bytes / sizeof(SimLanes), 1);

    for (int pc = 0; pc < linked->ops.count; pc++) {
        const SimOp *op = &linked->ops.items[pc];
        if (op->function != function || search->states[pc] != OP_IN_SCOPE)
            continue;
        for (int i = 0; i < op->out_count; i++)
            if (op->out[i].bank == SIM_BANK_REGISTERS)
                marks[op->out[i].offset / sizeof(SimLanes)] = REGISTER_WRITTEN;
    }

    for (int pc = 0; pc < linked->ops.count; pc++) {
        const SimOp *op = &linked->ops.items[pc];
        if (op->function != function || search->states[pc] == OP_IN_SCOPE)
            continue;
        for (int i = 0; i < op->in_count; i++)
            note_read_outside(scope, marks, op->in[i]);
        note_read_outside(scope, marks, op->guard);
    }
    free(marks);
}

static void list_calls_and_barriers(const ScopeSearch *search, BranchScope *scope) {
    for (int pc = 0; pc < search->linked->ops.count; pc++) {
        const SimOp *op = &search->linked->ops.items[pc];
        bool is_wanted = op->control == SIM_CALL || op->control == SIM_BARRIER;
        if (is_wanted && search->states[pc] == OP_IN_SCOPE)
            *ARRAY_PUSH(&scope->calls_and_barriers) = op;
    }
}

BranchScope *branch_scope_find(const SimKernel *linked, const SimOp *branch) {
    ScopeSearch search = {.linked = linked, .states = memory_alloc((size_t)linked->ops.count, 1)};
    pass(&search, (uint32_t)(branch - linked->ops.items));
    while (search.frontier.count > (search.has_path_out ? 0 : 1))
        pass(&search, take_lowest(&search));

    BranchScope *scope = memory_alloc(1, sizeof *scope);
    if (search.frontier.count)
        scope->join = &linked->ops.items[search.frontier.items[0]];
    find_results(&search, branch->function, scope);
    list_calls_and_barriers(&search, scope);

    free(search.frontier.items);
    free(search.states);
    return scope;
}

void branch_scope_free(BranchScope *scope) {
    if (!scope)
        return;
    free(scope->results.items);
    free(scope->calls_and_barriers.items);
    free(scope);
}
