// Follows values through registers, branches and warp-level calls.
#include "analysis/provenance/tracer.h"

#include "analysis/observers.h"
#include "analysis/provenance/block_tracer.h"
#include "sim/fragment.h"

#include <math.h>
#include <stdlib.h>

void tracer_set(BlockTracer *tracer, const SimWarp *warp, SimSlot slot, int lane, NodeId node) {
    if (slot.bank != SIM_BANK_REGISTERS || (!node && !tracer_lanes(tracer, warp, slot)))
        return;
    RegisterNodes **nodes = tracer_register(tracer, warp->index, slot);
    if (!*nodes)
        *nodes = memory_alloc(1, sizeof **nodes);
    (*nodes)->nodes[lane] = node;
    (*nodes)->lanes = ((*nodes)->lanes & ~(1U << lane)) | (SimLanes)(node != NO_NODE) << lane;
}

static void clear_outputs(BlockTracer *tracer, const SimWarp *warp, const SimOp *op,
                          SimLanes lanes) {
    for (int i = 0; i < op->out_count; i++)
        if (tracer_lanes(tracer, warp, op->out[i]))
            (*tracer_register(tracer, warp->index, op->out[i]))->lanes &= ~lanes;
}

NodeId tracer_add(BlockTracer *tracer, const SimWarp *warp, const SimOp *op, int lane, Node node) {
    ValueGraph *graph = tracer->graph;
    const Epoch *last = graph->epochs.count ? &graph->epochs.items[graph->epochs.count - 1] : NULL;
    if (!last || last->block != tracer->block->number || last->barriers != tracer->barriers)
        *ARRAY_PUSH(&graph->epochs) = (Epoch){.first = (NodeId)graph->nodes.count,
                                              .barriers = tracer->barriers,
                                              .block = tracer->block->number};
    node.op = (uint32_t)(op - graph->linked->ops.items);
    node.thread = (uint16_t)(warp->index * WARP_SIZE + lane);
    return graph_add(graph, node);
}

NodeId tracer_operand(BlockTracer *tracer, const SimWarp *warp, const SimOp *op, int input,
                      int lane) {
    const PtxInstruction *source = op->source;
    SimSlot slot = op->in[input];
    PtxShape shape = element_shape_of(source->source_type ? source->source_type : source->type);
    if (source->opcode == PTX_SHFL || (op->access == SIM_ATOMIC && shape.kind == PTX_UNSIGNED))
        shape.kind = PTX_SIGNED;
    if ((source->opcode == PTX_SHL || source->opcode == PTX_SHR) && input == 1)
        shape = element_shape_of(PTX_U32);
    double value = element_number(shape, sim_lane_value(warp, slot, lane));
    NodeId node = tracer_get(tracer, warp, slot, lane);
    if (!node)
        return tracer_add(tracer, warp, op, lane, (Node){.value = value, .kind = NODE_CONSTANT});
    if (node >= FIRST_NODE && isnan(tracer->graph->nodes.items[node].value))
        tracer->graph->nodes.items[node].value = value;
    return node;
}

static bool is_skipped(const BlockTracer *tracer, const SimWarp *warp) {
    return tracer->all->job->skipped_warps >> warp->index & 1;
}

static bool only_copies(const SimOp *op) {
    const PtxInstruction *source = op->source;
    bool rounds = ptx_type_is_float(source->source_type) &&
                  source->modifiers &
                      (PTX_MOD(RNI) | PTX_MOD(RZI) | PTX_MOD(RMI) | PTX_MOD(RPI) | PTX_MOD(SAT));
    return op->in_count == 1 && (source->opcode == PTX_MOV || source->opcode == PTX_CVTA ||
                                 (source->opcode == PTX_CVT && !rounds));
}

// nvcc widens a char or a short with an AND, which the source does not have.
static bool only_widens(const BlockTracer *tracer, const SimWarp *warp, const SimOp *op, int lane) {
    if (op->source->opcode != PTX_AND || tracer_get(tracer, warp, op->in[1], lane))
        return false;
    uint64_t mask = sim_lane_value(warp, op->in[1], lane);
    return (mask == UINT8_MAX || mask == UINT16_MAX) &&
           sim_lane_value(warp, op->in[0], lane) <= mask;
}

static uint32_t bytes_moved(const SimOp *op) {
    return (uint32_t)element_shape_of(op->source->type).bytes;
}

// Of the four 16-bit halves in prmt's two inputs, finds the two that make up its result. False if
// it moves single bytes.
static bool permutes_halves(BlockTracer *tracer, const SimWarp *warp, const SimOp *op, int lane,
                            NodeId halves[2]) {
    if (op->source->opcode != PTX_PRMT || tracer_get(tracer, warp, op->in[2], lane))
        return false;
    for (int i = 0; i < 2; i++) {
        int selector = (uint8_t)(sim_lane_value(warp, op->in[2], lane) >> 8 * i);
        int chosen = selector >> 1 & 3;
        if (selector != 0x10 + 0x22 * chosen)
            return false;
        halves[i] = graph_half(tracer->graph, tracer_get(tracer, warp, op->in[chosen / 2], lane),
                               bytes_moved(op), chosen % 2);
    }
    return true;
}

static NodeId compute(BlockTracer *tracer, const SimWarp *warp, const SimOp *op, int lane) {
    if (only_copies(op) || only_widens(tracer, warp, op, lane))
        return tracer_get(tracer, warp, op->in[0], lane);
    // A double that was shuffled in two halves is put together again.
    NodeId low = tracer_get(tracer, warp, op->in[0], lane);
    bool joins = op->source->opcode == PTX_MOV && op->in_count == 2;
    if (joins && low &&
        graph_original(tracer->graph, low) ==
            graph_original(tracer->graph, tracer_get(tracer, warp, op->in[1], lane)))
        return low;
    if (is_skipped(tracer, warp))
        return SKIPPED_NODE;
    NodeId halves[2] = {low, joins ? tracer_get(tracer, warp, op->in[1], lane) : NO_NODE};
    if (joins || permutes_halves(tracer, warp, op, lane, halves))
        return graph_pack(tracer->graph, halves[0], halves[1], bytes_moved(op));
    Node node = {.value = NAN, .kind = NODE_COMPUTED};
    for (int i = 0; i < op->in_count; i++) {
        NodeId *from = &node.from[MIN(i, NODE_OPERANDS - 1)];
        *from = graph_join(tracer->graph, *from, tracer_operand(tracer, warp, op, i, lane));
    }
    return tracer_add(tracer, warp, op, lane, node);
}

// This is most of the work in a long kernel, so it has a short cut.
static void skip_all_lanes(BlockTracer *tracer, const SimWarp *warp, SimSlot slot) {
    tracer_set(tracer, warp, slot, 0, SKIPPED_NODE);
    RegisterNodes *nodes = *tracer_register(tracer, warp->index, slot);
    nodes->lanes = ~0U;
    for (int lane = 0; lane < WARP_SIZE; lane++)
        nodes->nodes[lane] = SKIPPED_NODE;
}

static void follow_arithmetic(BlockTracer *tracer, const SimWarp *warp, const SimOp *op,
                              SimLanes lanes) {
    SimLanes dependent = 0;
    for (int i = 0; i < op->in_count; i++)
        dependent |= tracer_lanes(tracer, warp, op->in[i]) & lanes;
    if (dependent == ~0U && op->out_count == 1 && is_skipped(tracer, warp) && !only_copies(op)) {
        skip_all_lanes(tracer, warp, op->out[0]);
        return;
    }
    FOR_LANES (lane, op->out_count ? dependent : 0) {
        NodeId node = compute(tracer, warp, op, lane);
        bool splits = op->source->opcode == PTX_MOV && op->out_count == 2;
        for (int i = 0; i < op->out_count; i++)
            tracer_set(tracer, warp, op->out[i], lane,
                       splits ? graph_half(tracer->graph, node, bytes_moved(op), i) : node);
    }
    clear_outputs(tracer, warp, op, lanes & ~dependent);
}

// The toolkit's own functions branch for special values, which would only hide the user's choices.
static void follow_guard(BlockTracer *tracer, const SimWarp *warp, const SimOp *op,
                         SimLanes lanes) {
    if (tracer->graph->linked->module->functions.items[op->function].is_library)
        return;
    const SimKernel *linked = tracer->graph->linked;
    BranchScope **scope = &tracer->all->scopes[op - linked->ops.items];
    *scope = *scope ? *scope : branch_scope_find(linked, op);
    tracer->branching[warp->index] |= lanes;
    FOR_LANES (lane, lanes) {
        ThreadPath *path = &tracer->paths[warp->index * WARP_SIZE + lane];
        Node branch = {.value = NAN,
                       .from = {tracer_get(tracer, warp, op->guard, lane)},
                       .chooser = path_branches(path),
                       .kind = NODE_BRANCH};
        // A loop's test takes the place of its last round's.
        path->count += path->count < MOST_OPEN_BRANCHES &&
                       (!path->count || path->open[path->count - 1].scope != *scope);
        path->open[path->count - 1].scope = *scope;
        path->open[path->count - 1].node =
            is_skipped(tracer, warp) ? SKIPPED_NODE : tracer_add(tracer, warp, op, lane, branch);
    }
}

// Where a branch's paths join, it has chosen each register that either of them could have written.
static void close_branches(BlockTracer *tracer, const SimWarp *warp, const SimOp *op,
                           SimLanes lanes) {
    FOR_LANES (lane, lanes) {
        ThreadPath *path = &tracer->paths[warp->index * WARP_SIZE + lane];
        for (; path->count && path->open[path->count - 1].scope->join == op; path->count--) {
            const BranchScope *scope = path->open[path->count - 1].scope;
            for (int i = 0; i < scope->results.count; i++) {
                NodeId value = tracer_get(tracer, warp, scope->results.items[i], lane);
                Node chosen = {.value = graph_node(tracer->graph, value)->value,
                               .from = {value},
                               .chooser = path_branches(path),
                               .kind = NODE_CHOSEN};
                tracer_set(tracer, warp, scope->results.items[i], lane,
                           is_skipped(tracer, warp) ? SKIPPED_NODE
                                                    : tracer_add(tracer, warp, op, lane, chosen));
            }
        }
        tracer->branching[warp->index] &= ~((SimLanes)!path->count << lane);
    }
}

static void follow_operation(void *context, const SimWarp *warp, const SimOp *op, SimLanes lanes) {
    BlockTracer *tracer = context;
    const TraceJob *job = tracer->all->job;
    if (tracer->pending_count)
        tracer_settle_atomics(tracer);
    if (tracer->branching[warp->index] & lanes)
        close_branches(tracer, warp, op, tracer->branching[warp->index] & lanes);
    if (job->operation)
        job->operation(job->self, tracer, warp, op, lanes);
    SimLanes guarded = tracer_lanes(tracer, warp, op->guard) & lanes;
    if (guarded)
        follow_guard(tracer, warp, op, guarded);
    lanes &= sim_predicate(warp, op->guard);
    if (op->control != SIM_PLAIN)
        return;
    if (op->source->opcode == PTX_TEX) // a texel outside the texture is no access
        clear_outputs(tracer, warp, op, lanes);
    if (op->access) // its own hook follows it
        return;
    if (op->space == PTX_SPACE_LOCAL || (op->source->opcode == PTX_CALL && op->width)) {
        tracer_follow_parameter(tracer, warp, op, lanes);
    } else {
        follow_arithmetic(tracer, warp, op, lanes);
    }
}

static void follow_access(void *context, const SimAccess *access) {
    BlockTracer *tracer = context;
    const TraceJob *job = tracer->all->job;
    tracer_follow_access(tracer, access);
    if (job->access)
        job->access(job->self, access);
}

static void follow_bad_access(void *context, const SimFault *fault) {
    BlockTracer *tracer = context;
    const SimWarp *warp = &tracer->block->warps[fault->thread / WARP_SIZE];
    int lane = fault->thread % WARP_SIZE;
    Node stray = {.value = 0,
                  .chooser = tracer_get(tracer, warp, fault->op->in[0], lane),
                  .kind = NODE_STRAY};
    for (int i = 0; i < fault->op->out_count; i++)
        tracer_set(tracer, warp, fault->op->out[i], lane,
                   tracer->all->job->only_region
                       ? NO_NODE
                       : tracer_add(tracer, warp, fault->op, lane, stray));
}

static void follow_shuffle(BlockTracer *tracer, const SimWarp *warp, const SimOp *op,
                           SimLanes lanes) {
    NodeId nodes[WARP_SIZE];
    FOR_LANES (lane, lanes) {
        int source = sim_shuffle_source(op, warp, lane);
        source = source < 0 ? lane : source;
        Node node = {
            .value = NAN,
            .from = {tracer_get(tracer, warp, op->in[0], source)},
            .chooser = graph_join(tracer->graph, tracer_get(tracer, warp, op->in[1], lane),
                                  path_branches(&tracer->paths[warp->index * WARP_SIZE + source])),
            .kind = NODE_SHUFFLE,
        };
        nodes[lane] =
            node.from[0] || node.chooser ? tracer_add(tracer, warp, op, lane, node) : NO_NODE;
    }
    const TraceJob *job = tracer->all->job;
    if (job->shuffle)
        job->shuffle(job->self, tracer, warp, op, lanes);
    clear_outputs(tracer, warp, op, lanes);
    FOR_LANES (lane, lanes)
        tracer_set(tracer, warp, op->out[0], lane, nodes[lane]);
}

// Joins what a factor's registers hold, by row of A or by column of B.
static void join_factor(BlockTracer *tracer, const SimWarp *warp, const Fragment *factor,
                        const SimSlot *slots, NodeId *lines) {
    FOR_LANES (lane, ~0U)
        for (int i = 0; i < factor->per_lane; i += factor->per_register) {
            int cell = fragment_cell(factor, lane, i);
            NodeId *line =
                &lines[factor->role == MATRIX_A ? cell / factor->columns : cell % factor->columns];
            *line = graph_join(tracer->graph, *line,
                               tracer_get(tracer, warp, slots[i / factor->per_register], lane));
        }
}

// Each cell of the result is made from a row of A, a column of B and its own cell of C.
static void follow_matrix_product(BlockTracer *tracer, const SimWarp *warp, const SimOp *op) {
    Fragment a = fragment_of(op->source, MATRIX_A);
    Fragment b = fragment_of(op->source, MATRIX_B);
    Fragment c = fragment_of(op->source, MATRIX_C);
    Fragment d = fragment_of(op->source, MATRIX_D);
    NodeId rows[WARP_SIZE] = {0};
    NodeId cols[WARP_SIZE] = {0};
    join_factor(tracer, warp, &a, op->in, rows);
    join_factor(tracer, warp, &b, op->in + a.registers, cols);
    FOR_LANES (lane, ~0U)
        for (int i = 0; i < d.per_lane; i += d.per_register) {
            int cell = fragment_cell(&d, lane, i);
            int col = cell % d.columns;
            Node node = {
                .value = NAN,
                .from = {rows[cell / d.columns],
                         graph_join(tracer->graph, cols[col],
                                    d.per_register > 1 ? cols[col + 1] : NO_NODE),
                         tracer_get(tracer, warp,
                                    op->in[a.registers + b.registers + i / c.per_register], lane)},
                .kind = NODE_COMPUTED,
            };
            tracer_set(tracer, warp, op->out[i / d.per_register], lane,
                       node.from[0] || node.from[1] || node.from[2]
                           ? tracer_add(tracer, warp, op, lane, node)
                           : NO_NODE);
        }
}

static NodeId join_lanes(BlockTracer *tracer, const SimWarp *warp, SimSlot slot, SimLanes lanes) {
    NodeId all = NO_NODE;
    FOR_LANES (lane, lanes)
        all = graph_join(tracer->graph, all, tracer_get(tracer, warp, slot, lane));
    return all;
}

static void follow_collective(void *context, const SimWarp *warp, const SimOp *op, SimLanes lanes) {
    BlockTracer *tracer = context;
    tracer->requests = 0;
    if (op->source->opcode == PTX_SHFL) {
        follow_shuffle(tracer, warp, op, lanes);
    } else if (op->source->opcode == PTX_MMA || op->source->modifiers & PTX_MOD(MMA)) {
        follow_matrix_product(tracer, warp, op);
    } else if (op->source->opcode == PTX_WMMA) {
        clear_outputs(tracer, warp, op, lanes);
    } else if (op->out_count) { // a vote, or the like
        NodeId all = join_lanes(tracer, warp, op->in[0], lanes);
        FOR_LANES (lane, lanes)
            for (int i = 0; i < op->out_count; i++)
                tracer_set(tracer, warp, op->out[i], lane, all);
    }
}

// A barrier such as __syncthreads_count gives each thread a value that is made from all of theirs.
static void follow_barrier(void *context, const SimBlock *block) {
    BlockTracer *tracer = context;
    NodeId all = NO_NODE;
    tracer->barriers++;
    for (int gives = 0; gives < 2; gives++)
        for (const SimWarp *warp = block->warps; warp < block->warps + block->warp_count; warp++)
            for (const SimGroup *it = warp->groups; it < warp->groups + warp->group_count; it++) {
                const SimOp *op = &tracer->graph->linked->ops.items[it->pc];
                SimLanes lanes = it->wait == SIM_AT_BARRIER && op->out_count ? it->lanes : 0;
                if (!gives)
                    all =
                        graph_join(tracer->graph, all, join_lanes(tracer, warp, op->in[1], lanes));
                FOR_LANES (lane, gives ? lanes : 0)
                    tracer_set(tracer, warp, op->out[0], lane, all);
            }
}

static void end_block(void *context, const SimBlock *block) {
    (void)block;
    BlockTracer *tracer = context;
    tracer_settle_atomics(tracer);
    for (size_t i = 0; i < tracer->register_count; i++)
        if (tracer->registers[i])
            tracer->registers[i]->lanes = 0;
    node_memory_free(&tracer->own);
    memset(tracer->paths, 0, sizeof tracer->paths);
    memset(tracer->branching, 0, sizeof tracer->branching);
    tracer->barriers = 0;
}

static void begin_block(void *context, const SimBlock *block) {
    (void)context;
    block->warps->block->is_traced = true;
}

static void *open_block(void *self, const SimBlock *block) {
    BlockTracer *tracer = memory_alloc(1, sizeof *tracer);
    tracer->all = self;
    tracer->graph = tracer->all->graph;
    tracer->block = block;
    tracer->slots_a_warp = block->launch->linked->register_bytes / sizeof(SimLanes);
    tracer->register_count = tracer->slots_a_warp * (size_t)block->warp_count;
    tracer->registers = memory_alloc(tracer->register_count, sizeof(void *));
    return tracer;
}

static void close_block(void *self, void *context) {
    (void)self;
    BlockTracer *tracer = context;
    for (size_t i = 0; i < tracer->register_count; i++)
        free(tracer->registers[i]);
    free(tracer->registers);
    node_memory_free(&tracer->own);
    free(tracer);
}

bool tracer_run(ValueGraph *graph, const TraceJob *job, const SimLaunch *launch, SimBlocks blocks,
                Error *error) {
    if (launch->linked->stack_bytes)
        return error_set(error, ERROR_UNSUPPORTED,
                         "values cannot be followed through a recursive function");
    Tracer tracer = {.graph = graph,
                     .job = job,
                     .scopes = memory_alloc((size_t)launch->linked->ops.count, sizeof(void *))};
    Observers observers = {0};
    observers_add(&observers, launch->observer);
    observers_add(&observers, &(SimObserver){
                                  .self = &tracer,
                                  .open = open_block,
                                  .close = close_block,
                                  .block_begin = begin_block,
                                  .block_end = end_block,
                                  .access = follow_access,
                                  .barrier = follow_barrier,
                                  .bad_access = follow_bad_access,
                                  .collective = follow_collective,
                                  .operation = follow_operation,
                              });
    SimObserver all = observers_join(&observers);
    SimLaunch traced = *launch;
    traced.observer = &all;
    traced.cores = 1;
    traced.abandon = &graph->is_full;
    traced.has_wild_faults = false;
    SimFault fault = sim_launch_blocks(&traced, blocks);
    node_memory_free(&tracer.global);
    for (int i = 0; i < launch->linked->ops.count; i++) {
        if (tracer.scopes[i])
            free(tracer.scopes[i]->results.items);
        free(tracer.scopes[i]);
    }
    free(tracer.scopes);
    return fault.kind <= SIM_FAULT_ASSERT || atomic_load(&graph->is_full) ||
           sim_fault_error(&fault, launch->linked, error);
}

NodeId tracer_node_of(BlockTracer *tracer, int thread, const Variable *variable) {
    NodeId node = variable->bytes ? *node_memory_at(&tracer->own, variable->bytes)
                                  : tracer_get(tracer, &tracer->block->warps[thread / WARP_SIZE],
                                               variable->slot, thread % WARP_SIZE);
    while (graph_node(tracer->graph, node)->kind == NODE_CHOSEN)
        node = graph_node(tracer->graph, node)->from[0];
    return node;
}

int tracer_barriers(const BlockTracer *tracer) {
    return tracer->barriers;
}
