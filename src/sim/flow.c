// Gives each of a function's operations a *rank*. When a warp's lanes have diverged, those at the
// lowest rank run first. Ranks follow the flow of control, so lanes that are ahead wait until the
// others catch up, and the warp reconverges.
//
// The basic blocks are put in Bourdoncle's weak topological order. That is a depth-first search
// which finds each loop as Tarjan's algorithm finds a strongly connected component, and then orders
// the loop's inside in the same way, without its header. So each loop is in one piece.
//
// A basic block's rank is twice its position in that order. The odd number after a loop's last
// block is the rank of the lanes that have taken its back edge.
#include "sim/linker.h"

#include <limits.h>
#include <stdlib.h>

// A basic block's visit number has one of these values before and after the search is busy with it.
enum { UNVISITED = 0, PLACED = INT_MAX };

typedef struct {
    uint32_t first, last; // the indices of operations
    int successors[2], successor_count;
    int visit;
    int position;
    int loop_end; // for a loop's header, the position of the loop's last basic block
    bool polls;
} BasicBlock;

typedef struct {
    SimOp *ops;
    uint32_t first; // the function's first operation
    uint32_t first_rank;
    ARRAY(BasicBlock) blocks;
    int *block_at; // by operation, counting from `first`

    int *stack; // the basic blocks that have been visited but not placed
    int depth, visits;
    int position; // it counts down, because the search places the basic blocks last to first
} FlowGraph;

// Says whether the callee of a call polls, as may_poll defines that. Its operations are in one
// piece, before its caller's.
static bool callee_polls(const SimOp *ops, const SimOp *call) {
    if (call->target == SIM_NOT_LINKED_YET)
        return false;
    int callee = ops[call->target].function;
    if (callee == call->function)
        return false;

    for (uint32_t pc = call->target; ops[pc].function == callee; pc++)
        if (ops[pc].polls)
            return true;
    return false;
}

// Says whether an operation *polls*: it may be reading a flag or taking a lock, itself or in a
// function that it calls.
static bool may_poll(const SimOp *ops, const SimOp *op) {
    PtxModifiers modifiers = op->source->modifiers;
    if (op->control == SIM_CALL)
        return callee_polls(ops, op);
    return (op->access == SIM_LOAD && modifiers & PTX_MOD(VOLATILE)) ||
           (op->access == SIM_ATOMIC && modifiers & (PTX_MOD(CAS) | PTX_MOD(EXCH)));
}

// Divides the function's operations, which run up to `end`, into basic blocks.
static void find_blocks(FlowGraph *graph, uint32_t end) {
    SimOp *ops = graph->ops;
    for (uint32_t pc = graph->first; pc < end; pc++) {
        if (pc == graph->first || ops[pc - 1].control != SIM_PLAIN)
            *ARRAY_PUSH(&graph->blocks) = (BasicBlock){.first = pc};

        int index = graph->blocks.count - 1;
        ops[pc].polls = may_poll(ops, &ops[pc]);
        graph->blocks.items[index].last = pc;
        graph->blocks.items[index].polls |= ops[pc].polls;
        graph->block_at[pc - graph->first] = index;
    }
}

// Returns the basic block that one jumps to, or -1.
static int jump_target(const FlowGraph *graph, int index) {
    const SimOp *last = &graph->ops[graph->blocks.items[index].last];
    return last->control == SIM_JUMP ? graph->block_at[last->target - graph->first] : -1;
}

// Returns the basic block that one can fall through to, or -1.
static int fall_through(const FlowGraph *graph, int index) {
    const SimOp *last = &graph->ops[graph->blocks.items[index].last];
    bool leaves =
        last->control == SIM_JUMP || last->control == SIM_RETURN || last->control == SIM_EXIT;
    bool always_leaves = leaves && !sim_is_register(last->guard);
    return !always_leaves && index + 1 < graph->blocks.count ? index + 1 : -1;
}

// The later successor is searched first, so that `then` ranks before `else`.
static void find_successors(FlowGraph *graph) {
    for (int i = 0; i < graph->blocks.count; i++) {
        BasicBlock *block = &graph->blocks.items[i];
        int target = jump_target(graph, i);
        int next = fall_through(graph, i);
        if (MAX(target, next) >= 0)
            block->successors[block->successor_count++] = MAX(target, next);
        if (MIN(target, next) >= 0)
            block->successors[block->successor_count++] = MIN(target, next);
    }
}

static int visit(FlowGraph *graph, int index);

// Takes a loop off the stack, and searches its inside again. The header counts as placed by now, so
// that search finds the inner loops.
static void place_loop_body(FlowGraph *graph, int header) {
    BasicBlock *blocks = graph->blocks.items;
    while (graph->stack[graph->depth - 1] != header)
        blocks[graph->stack[--graph->depth]].visit = UNVISITED;
    graph->depth--;

    for (int i = 0; i < blocks[header].successor_count; i++)
        if (blocks[blocks[header].successors[i]].visit == UNVISITED)
            visit(graph, blocks[header].successors[i]);
}

// Searches from a basic block, and places it unless it is inside a loop whose header came earlier.
// Returns the lowest visit number that can be reached from it.
static int visit(FlowGraph *graph, int index) {
    BasicBlock *block = &graph->blocks.items[index];
    graph->stack[graph->depth++] = index;
    block->visit = ++graph->visits;

    int earliest = block->visit;
    bool is_in_loop = false;
    for (int i = 0; i < block->successor_count; i++) {
        int reached = graph->blocks.items[block->successors[i]].visit;
        if (reached == UNVISITED)
            reached = visit(graph, block->successors[i]);
        is_in_loop |= reached <= earliest;
        earliest = MIN(earliest, reached);
    }
    if (earliest != block->visit)
        return earliest;

    block->visit = PLACED;
    block->loop_end = graph->position - 1;
    if (is_in_loop)
        place_loop_body(graph, index);
    else
        graph->depth--;
    block->position = --graph->position;
    return PLACED;
}

static void order_blocks(FlowGraph *graph) {
    graph->stack = memory_alloc((size_t)graph->blocks.count, sizeof *graph->stack);
    graph->position = graph->blocks.count;
    if (graph->blocks.count > 0)
        visit(graph, 0);
    free(graph->stack);
}

static bool loop_polls(const FlowGraph *graph, const BasicBlock *header) {
    for (int i = 0; i < graph->blocks.count; i++) {
        const BasicBlock *block = &graph->blocks.items[i];
        bool is_inside = block->position >= header->position && block->position <= header->loop_end;
        if (is_inside && block->polls)
            return true;
    }
    return false;
}

static uint32_t rank_at(const FlowGraph *graph, int position) {
    return graph->first_rank + 2 * (uint32_t)position;
}

// Returns the rank of lanes that go from one basic block to another. If that is the back edge of a
// loop that polls, it also marks the operation that takes the edge.
static uint32_t rank_edge(const FlowGraph *graph, const BasicBlock *from, int to) {
    const BasicBlock *target = &graph->blocks.items[to];
    if (target->position > from->position)
        return rank_at(graph, target->position);

    graph->ops[from->last].polls |= loop_polls(graph, target);
    return rank_at(graph, target->loop_end) + 1;
}

static void rank_block(const FlowGraph *graph, int index) {
    const BasicBlock *block = &graph->blocks.items[index];
    for (uint32_t pc = block->first; pc <= block->last; pc++)
        graph->ops[pc].rank = rank_at(graph, block->position);

    SimOp *last = &graph->ops[block->last];
    int target = jump_target(graph, index);
    int next = fall_through(graph, index);
    if (target >= 0)
        last->target_rank = rank_edge(graph, block, target);
    if (next >= 0)
        last->next_rank = rank_edge(graph, block, next);
}

// Ranks the function that was laid out last, whose operations start at `first`. Its ranks come
// after those of all the functions before it.
void sim_rank(Linker *linker, uint32_t first) {
    uint32_t end = (uint32_t)linker->linked->ops.count;
    FlowGraph graph = {
        .ops = linker->linked->ops.items,
        .first = first,
        .first_rank = linker->rank_count,
        .block_at = memory_alloc(end - first, sizeof(int)),
    };
    find_blocks(&graph, end);
    find_successors(&graph);
    order_blocks(&graph);

    for (int i = 0; i < graph.blocks.count; i++)
        rank_block(&graph, i);
    linker->rank_count = rank_at(&graph, graph.blocks.count);

    free(graph.blocks.items);
    free(graph.block_at);
}
