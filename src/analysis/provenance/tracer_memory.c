// Follows values into and out of memory.
#include "analysis/provenance/block_tracer.h"
#include "sim/access_check.h"
#include "sim/fragment.h"

#include <math.h>

// Some bytes that one lane accesses.
typedef struct {
    const SimAccess *access;
    int lane;
    uint32_t skipped, size;
} Piece;

static NodeMemory *memory_of(BlockTracer *tracer, const SimRegion *region) {
    return region->space == PTX_SPACE_GLOBAL || region->space == PTX_SPACE_CONST
               ? &tracer->all->global
               : &tracer->own;
}

// The elements of a global array each get a node, even if one instruction moves several.
static PtxShape cell_shape(const SimRegion *region, const SimOp *op, uint32_t size) {
    bool is_wider = region->space != PTX_SPACE_SHARED && region->shape.kind != PTX_OPAQUE &&
                    region->shape.bytes && size % (uint32_t)region->shape.bytes == 0;
    return is_wider ? (PtxShape){.kind = region->shape.kind, .bytes = region->shape.bytes}
                    : element_accessed(region, op);
}

static double number_at(const uint8_t *bytes, PtxShape shape) {
    uint64_t bits = 0;
    memcpy(&bits, bytes, (size_t)shape.bytes);
    return element_number(shape, bits);
}

static NodeId add_cell(BlockTracer *tracer, Piece piece, Node node) {
    const SimAccess *access = piece.access;
    node.array = graph_array(tracer->graph, sim_access_region(access, piece.lane));
    node.offset = access->offsets[piece.lane] + piece.skipped;
    return tracer_add(tracer, access->warp, access->op, piece.lane, node);
}

// Makes the node of a cell that is read before anything in the graph has written it.
static void first_read(BlockTracer *tracer, Piece piece, PtxShape shape) {
    const SimRegion *region = sim_access_region(piece.access, piece.lane);
    const TraceJob *job = tracer->all->job;
    if (job->only_region && (region != job->only_region ||
                             piece.access->offsets[piece.lane] + piece.skipped != job->only_offset))
        return;
    const uint8_t *bytes = sim_access_bytes(piece.access, piece.lane) + piece.skipped;
    NodeId node =
        add_cell(tracer, piece,
                 (Node){.value = number_at(bytes, shape),
                        .kind = region->space == PTX_SPACE_SHARED ? NODE_UNSET : NODE_INPUT});
    node_memory_set(memory_of(tracer, region), bytes, (uint32_t)shape.bytes, node);
}

// Returns one node for some bytes. If they have several, it keeps their halves apart, so that
// values which are copied together can be told apart again.
static NodeId pack(BlockTracer *tracer, NodeMemory *memory, const uint8_t *bytes, uint32_t size) {
    NodeId node;
    if (node_memory_get(memory, bytes, size, &node))
        return node;
    NodeId low = pack(tracer, memory, bytes, size / 2);
    NodeId high = pack(tracer, memory, bytes + size / 2, size - size / 2);
    return graph_pack(tracer->graph, low, high, size);
}

static bool is_packed(const BlockTracer *tracer, NodeId node, uint32_t size) {
    return graph_node(tracer->graph, node)->kind == NODE_PACKED &&
           graph_node(tracer->graph, node)->offset == size;
}

static void unpack(BlockTracer *tracer, const uint8_t *bytes, uint32_t size, NodeId node) {
    for (uint32_t half = 0; half < 2 && is_packed(tracer, node, size); half++)
        unpack(tracer, bytes + half * size / 2, size / 2,
               graph_node(tracer->graph, node)->from[half]);
    if (!is_packed(tracer, node, size))
        node_memory_set(&tracer->own, bytes, size, node);
}

static NodeId read_piece(BlockTracer *tracer, Piece piece) {
    const SimRegion *region = sim_access_region(piece.access, piece.lane);
    const uint8_t *bytes = sim_access_bytes(piece.access, piece.lane) + piece.skipped;
    NodeMemory *memory = memory_of(tracer, region);
    NodeId node;
    if (node_memory_get(memory, bytes, piece.size, &node) && node)
        return node;
    bool has_cells = region->space != PTX_SPACE_LOCAL && region->space != PTX_SPACE_PARAM;
    for (uint32_t at = 0; has_cells && at < piece.size; at++) {
        if (*node_memory_at(memory, bytes + at))
            continue;
        PtxShape shape = cell_shape(region, piece.access->op, piece.size);
        if (at % (uint32_t)shape.bytes == 0 && at + (uint32_t)shape.bytes <= piece.size)
            first_read(
                tracer,
                (Piece){.access = piece.access, .lane = piece.lane, .skipped = piece.skipped + at},
                shape);
    }
    return pack(tracer, memory, bytes, piece.size);
}

// Returns what decided a lane's address. A texture has its coordinates among the inputs.
static NodeId address_of(BlockTracer *tracer, const SimAccess *access, int lane) {
    const SimOp *op = access->op;
    NodeId node = NO_NODE;
    for (int i = 0; i < (op->source->opcode == PTX_TEX ? op->in_count : 1); i++)
        node = graph_join(tracer->graph, node, tracer_get(tracer, access->warp, op->in[i], lane));
    return node;
}

static NodeId load(BlockTracer *tracer, Piece piece) {
    NodeId node = read_piece(tracer, piece);
    NodeId address = address_of(tracer, piece.access, piece.lane);
    return !address ? node
                    : tracer_add(tracer, piece.access->warp, piece.access->op, piece.lane,
                                 (Node){.value = graph_node(tracer->graph, node)->value,
                                        .from = {node},
                                        .chooser = address,
                                        .kind = NODE_CHOSEN});
}

// Returns the cell's new node.
static NodeId store(BlockTracer *tracer, Piece piece, NodeId from, double value) {
    const SimAccess *access = piece.access;
    const SimRegion *region = sim_access_region(access, piece.lane);
    const ThreadPath *path = &tracer->paths[access->warp->index * WARP_SIZE + piece.lane];
    const uint8_t *bytes = sim_access_bytes(access, piece.lane) + piece.skipped;
    NodeId chooser =
        graph_join(tracer->graph, address_of(tracer, access, piece.lane), path_branches(path));
    NodeId node = from;
    if (region->space != PTX_SPACE_LOCAL) {
        if (from || chooser || !tracer->all->job->only_region ||
            *node_memory_at(memory_of(tracer, region), bytes))
            node = add_cell(
                tracer, piece,
                (Node){.value = value, .from = {from}, .chooser = chooser, .kind = NODE_STORE});
    } else if (chooser) {
        node = tracer_add(
            tracer, access->warp, access->op, piece.lane,
            (Node){.value = value, .from = {from}, .chooser = chooser, .kind = NODE_CHOSEN});
    }
    node_memory_set(memory_of(tracer, region), bytes, piece.size, node);
    return node;
}

// A register may hold several of an array's elements, which each get a store of their own.
static void store_elements(BlockTracer *tracer, Piece piece, NodeId node) {
    const SimRegion *region = sim_access_region(piece.access, piece.lane);
    PtxShape shape = cell_shape(region, piece.access->op, piece.size);
    bool has_halves = is_packed(tracer, node, piece.size);
    if (piece.size > (uint32_t)shape.bytes ||
        (has_halves &&
         (region->space == PTX_SPACE_LOCAL || piece.size > (uint32_t)region->shape.bytes))) {
        for (uint32_t half = 0; half < 2; half++)
            store_elements(tracer,
                           (Piece){.access = piece.access,
                                   .lane = piece.lane,
                                   .skipped = piece.skipped + half * piece.size / 2,
                                   .size = piece.size / 2},
                           has_halves ? graph_node(tracer->graph, node)->from[half] : node);
        return;
    }
    if ((uint32_t)shape.bytes > piece.size)
        shape = (PtxShape){.kind = region->shape.kind, .bytes = (int)piece.size};
    store(
        tracer, piece, node,
        element_number(shape, element_stored(piece.access, piece.lane, piece.skipped, piece.size)));
}

static void follow_store(BlockTracer *tracer, const SimAccess *access, int lane) {
    const SimOp *op = access->op;
    uint32_t size = op->width / op->items;
    for (uint32_t item = 0; item < op->items; item++)
        store_elements(
            tracer, (Piece){.access = access, .lane = lane, .skipped = item * size, .size = size},
            tracer_get(tracer, access->warp, op->in[1 + item], lane));
}

// The lanes of an atomic take their turns in order. A sum's values are worked out here, and any
// other atomic's are read from memory once the whole warp has had its turn.
static void follow_atomic(BlockTracer *tracer, const SimAccess *access, int lane) {
    const SimOp *op = access->op;
    Piece piece = {.access = access, .lane = lane, .skipped = 0, .size = op->width};
    NodeId old = load(tracer, piece);
    Node result = {.value = NAN,
                   .from = {op->source->modifiers & PTX_MOD(EXCH) ? NO_NODE : old},
                   .kind = NODE_COMPUTED};
    bool depends = result.from[0];
    for (int i = 1; i < op->in_count; i++)
        depends |= tracer_get(tracer, access->warp, op->in[i], lane) != NO_NODE;
    for (int i = 1; depends && i < MIN(op->in_count, NODE_OPERANDS); i++)
        result.from[i] = tracer_operand(tracer, access->warp, op, i, lane);
    bool is_sum = op->source->modifiers & PTX_MOD(ADD);
    if (is_sum && !tracer->all->job->only_region)
        result.value = graph_node(tracer->graph, old)->value +
                       graph_node(tracer->graph, result.from[1])->value;
    NodeId stored =
        store(tracer, piece, depends ? tracer_add(tracer, access->warp, op, lane, result) : NO_NODE,
              result.value);
    if (op->out_count)
        tracer_set(tracer, access->warp, op->out[0], lane, old);
    if (!isnan(result.value) || stored < FIRST_NODE)
        return;
    tracer->pending[tracer->pending_count].node = stored;
    tracer->pending[tracer->pending_count].bytes = sim_access_bytes(access, lane);
    tracer->pending[tracer->pending_count++].shape =
        element_accessed(sim_access_region(access, lane), op);
}

void tracer_settle_atomics(BlockTracer *tracer) {
    for (int i = 0; i < tracer->pending_count; i++)
        tracer->graph->nodes.items[tracer->pending[i].node].value =
            number_at(tracer->pending[i].bytes, tracer->pending[i].shape);
    tracer->pending_count = 0;
}

// A register's node stands for all the cells that it has.
static void follow_fragment(BlockTracer *tracer, const SimAccess *access) {
    const SimOp *op = access->op;
    Fragment fragment = fragment_moved(op->source);
    uint16_t places[FRAGMENT_MOST_CELLS] = {0};
    for (int place = 0; place < WARP_SIZE * fragment.per_lane; place++)
        places[fragment_cell(&fragment, place / fragment.per_lane, place % fragment.per_lane)] =
            (uint16_t)place;
    uint32_t size = (uint32_t)fragment.bytes;
    FOR_LANES (lane, access->lanes)
        for (uint32_t at = 0; at < op->width; at += size) {
            int element = fragment_element(&fragment, tracer->requests, lane) + (int)(at / size);
            int place = places[fragment_cell_of_element(op, &fragment, element)];
            int holder = place / fragment.per_lane;
            int word = place % fragment.per_lane / fragment.per_register;
            Piece piece = {.access = access, .lane = lane, .skipped = at, .size = size};
            SimSlot slot =
                op->access == SIM_LOAD ? op->out[word] : op->in[FRAGMENT_FIRST_STORED + word];
            NodeId held = tracer_get(tracer, access->warp, slot, holder);
            if (op->access == SIM_LOAD)
                tracer_set(tracer, access->warp, slot, holder,
                           graph_join(tracer->graph, held, read_piece(tracer, piece)));
            else
                store(tracer, piece, held,
                      element_number(element_shape_of(fragment.type),
                                     element_stored(access, lane, at, size)));
        }
}

static void follow_load(BlockTracer *tracer, const SimAccess *access, int lane) {
    const SimOp *op = access->op;
    bool is_texel = op->source->opcode == PTX_TEX;
    uint32_t size = is_texel ? op->width : op->width / op->out_count;
    NodeId nodes[SIM_MOST_OUTS];
    for (uint32_t i = 0; i < op->out_count; i++)
        nodes[i] =
            is_texel && i
                ? nodes[0]
                : load(tracer,
                       (Piece){.access = access, .lane = lane, .skipped = i * size, .size = size});
    for (uint32_t i = 0; i < op->out_count; i++)
        tracer_set(tracer, access->warp, op->out[i], lane, nodes[i]);
}

void tracer_follow_access(BlockTracer *tracer, const SimAccess *access) {
    const SimOp *op = access->op;
    if (op->source->opcode == PTX_WMMA)
        follow_fragment(tracer, access);
    FOR_LANES (lane, op->source->opcode == PTX_WMMA ? 0 : access->lanes) {
        if (op->access == SIM_ATOMIC)
            follow_atomic(tracer, access, lane);
        else if (op->access == SIM_STORE)
            follow_store(tracer, access, lane);
        else
            follow_load(tracer, access, lane);
    }
    tracer->requests++;
}

// A call's parameters are in local memory, at offsets that are known when it is linked.
void tracer_follow_parameter(BlockTracer *tracer, const SimWarp *warp, const SimOp *op,
                             SimLanes lanes) {
    NodeMemory *memory = &tracer->own;
    PtxOpcode opcode = op->source->opcode;
    int items = opcode == PTX_ST ? op->items : opcode == PTX_LD ? op->out_count : 0;
    uint32_t size = op->width / (uint32_t)MAX(items, 1);
    FOR_LANES (lane, lanes) {
        const uint8_t *bytes = sim_local(warp, lane) + op->displacement;
        for (uint32_t at = 0; opcode == PTX_CALL && at < op->width; at++) {
            NodeId node = *node_memory_at(memory, bytes + at);
            *node_memory_at(memory, sim_local(warp, lane) + op->target + at) = node;
        }
        for (int item = 0; item < items; item++, bytes += size) {
            if (opcode == PTX_ST)
                unpack(tracer, bytes, size, tracer_get(tracer, warp, op->in[1 + item], lane));
            else
                tracer_set(tracer, warp, op->out[item], lane, pack(tracer, memory, bytes, size));
        }
    }
}
