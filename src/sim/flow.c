// Orders a function's basic blocks so that each loop is in one piece, by Bourdoncle's weak
// topological ordering. linker.h says how the warps use the ranks.
#include "sim/linker.h"

#include <limits.h>
#include <stdlib.h>

// A basic block.
typedef struct {
    uint32_t first, last;
    int next[2], next_count;
    int visit;              // 0 before the search reaches it
    int position, loop_end; // for a loop's header, `loop_end` is the position of its last Run
    bool polls;
} Run;

typedef struct {
    ARRAY(Run) runs;
    int *stack, depth, visits;
    int position; // counts down, because the search places the basic blocks last to first
} Flow;

static int visit(Flow *flow, int index);

static void place_loop(Flow *flow, int head) {
    while (flow->stack[--flow->depth] != head)
        flow->runs.items[flow->stack[flow->depth]].visit = 0;
    Run *run = &flow->runs.items[head];
    for (int i = 0; i < run->next_count; i++)
        if (flow->runs.items[run->next[i]].visit == 0)
            visit(flow, run->next[i]);
}

// The depth-first search. Returns the lowest visit number that can be reached from this basic
// block.
static int visit(Flow *flow, int index) {
    Run *run = &flow->runs.items[index];
    flow->stack[flow->depth++] = index;
    int earliest = run->visit = ++flow->visits;
    bool in_loop = false;
    for (int i = 0; i < run->next_count; i++) {
        int seen = flow->runs.items[run->next[i]].visit;
        int reached = seen ? seen : visit(flow, run->next[i]);
        in_loop |= reached <= earliest;
        earliest = MIN(earliest, reached);
    }
    if (earliest != run->visit)
        return earliest;
    run->visit = INT_MAX;
    run->loop_end = flow->position - 1;
    if (in_loop)
        place_loop(flow, index);
    else
        flow->depth--;
    run->position = --flow->position;
    return INT_MAX;
}

// Whether an operation may be reading a flag or taking a lock, itself or in a function that it
// calls.
static bool may_poll(const SimKernel *linked, const SimOp *op) {
    PtxModifiers modifiers = op->source->modifiers;
    if (op->control == SIM_CALL && op->target != SIM_NOT_LINKED_YET)
        for (const SimOp *inner = &linked->ops.items[op->target];
             inner->function != op->function &&
             inner->function == linked->ops.items[op->target].function;
             inner++)
            if (inner->polls)
                return true;
    return (op->access == SIM_LOAD && modifiers & PTX_MOD(VOLATILE)) ||
           (op->access == SIM_ATOMIC && modifiers & (PTX_MOD(CAS) | PTX_MOD(EXCH)));
}

static bool goes_on(const SimOp *op) {
    bool leaves = op->control == SIM_JUMP || op->control == SIM_RETURN || op->control == SIM_EXIT;
    return !leaves || op->guard.bank == SIM_BANK_REGISTERS;
}

static void find_runs(Flow *flow, SimKernel *linked, uint32_t first, int *run_at) {
    SimOp *ops = linked->ops.items;
    for (uint32_t pc = first; pc < (uint32_t)linked->ops.count; pc++) {
        if (pc == first || ops[pc - 1].control != SIM_PLAIN)
            *ARRAY_PUSH(&flow->runs) = (Run){.first = pc};
        Run *run = &flow->runs.items[flow->runs.count - 1];
        run->last = pc;
        run->polls |= ops[pc].polls = may_poll(linked, &ops[pc]);
        run_at[pc - first] = flow->runs.count - 1;
    }
    for (int i = 0; i < flow->runs.count; i++) {
        Run *run = &flow->runs.items[i];
        int target =
            ops[run->last].control == SIM_JUMP ? run_at[ops[run->last].target - first] : -1;
        int next = goes_on(&ops[run->last]) && i + 1 < flow->runs.count ? i + 1 : -1;
        // The later successor is searched first, so that `then` ranks before `else`.
        if (MAX(target, next) >= 0)
            run->next[run->next_count++] = MAX(target, next);
        if (MIN(target, next) >= 0)
            run->next[run->next_count++] = MIN(target, next);
    }
}

// Returns the rank of lanes that go from one basic block to another. It is odd for a back edge.
static uint32_t edge_rank(const Flow *flow, uint32_t base, int from, int to, bool *polls) {
    const Run *head = &flow->runs.items[to];
    if (head->position > flow->runs.items[from].position)
        return base + 2 * (uint32_t)head->position;
    for (int i = 0; i < flow->runs.count; i++) {
        const Run *run = &flow->runs.items[i];
        *polls |= run->polls && run->position >= head->position && run->position <= head->loop_end;
    }
    return base + 2 * (uint32_t)head->loop_end + 1;
}

void sim_rank(Linker *linker, uint32_t first) {
    SimKernel *linked = linker->linked;
    SimOp *ops = linked->ops.items;
    int *run_at = memory_alloc((size_t)linked->ops.count - first, sizeof *run_at);
    Flow flow = {0};
    find_runs(&flow, linked, first, run_at);
    flow.stack = memory_alloc((size_t)flow.runs.count, sizeof *flow.stack);
    flow.position = flow.runs.count;
    if (flow.runs.count > 0)
        visit(&flow, 0);

    uint32_t base = linker->rank_count;
    linker->rank_count += 2 * (uint32_t)flow.runs.count;
    for (int i = 0; i < flow.runs.count; i++) {
        const Run *run = &flow.runs.items[i];
        for (uint32_t pc = run->first; pc <= run->last; pc++)
            ops[pc].rank = base + 2 * (uint32_t)run->position;
        SimOp *last = &ops[run->last];
        if (last->control == SIM_JUMP)
            last->target_rank =
                edge_rank(&flow, base, i, run_at[last->target - first], &last->polls);

        if (goes_on(last) && i + 1 < flow.runs.count)
            last->next_rank = edge_rank(&flow, base, i, i + 1, &last->polls);
    }
    free(flow.stack);
    free(flow.runs.items);
    free(run_at);
}
