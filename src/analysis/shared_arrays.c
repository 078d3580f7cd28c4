#include "analysis/shared_arrays.h"

#include "analysis/variables.h"
#include "sim/access_check.h"

#include <stdlib.h>

// The threads whose first accesses give the strides: thread 0, and its neighbours along each axis.
enum { FIRST, ALONG_X, ALONG_Y, ALONG_Z, NEIGHBOURS };

enum { MOST_STRUCT_ROWS = 32 }; // up to this many structs are drawn as a row each

// What one instruction does to one shared variable.
typedef struct {
    const SimOp *op;
    SimRegion variable;
    uint32_t least, most;
    int64_t firsts[NEIGHBOURS]; // offsets plus 1, or 0 for no access
    uint32_t visits[2];         // a bit for each warp that has been here once, and twice
    NumberRange range;
} OpUsage;

enum { MOST_HELPERS = 5 }; // calls deep

// A pointer variable that points into dynamic shared memory.
typedef struct {
    const char *name;
    int function;
    PtxShape pointee;
    uint32_t offset;
    bool varies; // between threads, or over time
} Pointer;

struct SharedUsage {
    const SimKernel *linked, *debug;
    Dim3 block;
    ARRAY(OpUsage) ops;
    ARRAY(Pointer) pointers;
};

SharedUsage *shared_usage_open(const SimLaunch *launch, const SimKernel *debug) {
    SharedUsage *usage = memory_alloc(1, sizeof *usage);
    *usage = (SharedUsage){.linked = launch->linked, .debug = debug, .block = launch->block};
    return usage;
}

static bool is_dynamic(const SharedUsage *usage, const SimRegion *region) {
    return region && region->space == PTX_SPACE_SHARED &&
           region->offset >= usage->linked->shared_bytes;
}

static void note_pointers(SharedUsage *usage, const SimBlock *block, int thread, const SimOp *op) {
    Variables variables = variables_at(block, thread, op);
    for (const Variable *it = variables.list; it < variables.list + variables.count; it++) {
        uint64_t start = 0;
        if (it->shape.kind != PTX_POINTER ||
            !is_dynamic(usage, sim_region_near(block, PTX_SPACE_GENERIC, it->bits, &start)))
            continue;
        Pointer *known = NULL;
        Pointer seen = {
            .name = it->name,
            .function = op->function,
            .pointee = it->pointee,
            .offset = (uint32_t)(it->bits - start),
            .varies = it->is_param,
        };
        for (int i = 0; i < usage->pointers.count; i++)
            known = usage->pointers.items[i].name == it->name ? &usage->pointers.items[i] : known;
        if (known)
            known->varies |= known->offset != seen.offset;
        else
            *ARRAY_PUSH(&usage->pointers) = seen;
    }
}

static PtxShape element_in(const SimRegion *variable, PtxShape declared, const SimOp *op) {
    declared = ptx_shape_number(&declared);
    bool is_raw = declared.bytes == 1 && op->width / MAX(op->items, 1) > 1;
    return declared.kind == PTX_OPAQUE || declared.bytes > 8 || is_raw ||
                   (uint32_t)declared.bytes > variable->size
               ? element_shape_of(op->source->type)
               : (PtxShape){.kind = declared.kind, .bytes = declared.bytes};
}

static void note_lane(SharedUsage *usage, OpUsage *own, const SimAccess *access, int lane) {
    const SimOp *op = access->op;
    int thread = access->warp->index * WARP_SIZE + lane;
    const int neighbours[] = {0, 1, usage->block.x, usage->block.x * usage->block.y};
    for (int i = 0; i < NEIGHBOURS; i++)
        if (thread == neighbours[i] && !own->firsts[i])
            own->firsts[i] = (int64_t)access->offsets[lane] + 1;
    own->least = MIN(own->least, access->offsets[lane]);
    own->most = MAX(own->most, access->offsets[lane]);
    PtxShape shape = element_accessed(&own->variable, op);
    uint64_t bits = 0;
    if (op->source->opcode == PTX_ST)
        bits = element_stored(access, lane, 0, (uint32_t)shape.bytes);
    else
        memcpy(&bits, sim_access_bytes(access, lane), (size_t)shape.bytes);
    number_range_add(&own->range, element_number(shape, bits));
}

static OpUsage *usage_of(SharedUsage *usage, const SimOp *op, const SimRegion *variable) {
    for (int i = usage->ops.count - 1; i >= 0; i--)
        if (usage->ops.items[i].op == op &&
            usage->ops.items[i].variable.address == variable->address)
            return &usage->ops.items[i];
    OpUsage *added = ARRAY_PUSH(&usage->ops);
    *added = (OpUsage){.op = op, .variable = *variable, .least = UINT32_MAX};
    for (int i = 0; i < usage->debug->variables.count && !variable->shape.bytes; i++)
        if (strcmp(usage->debug->variables.items[i].name, variable->name) == 0)
            added->variable.shape = usage->debug->variables.items[i].shape;
    return added;
}

void shared_usage_note(void *self, const SimAccess *access) {
    SharedUsage *usage = self;
    SimLanes lanes = sim_access_lanes_in(access, PTX_SPACE_SHARED);
    const SimRegion *variable = lanes ? sim_access_region(access, sim_first_lane(lanes)) : NULL;
    if (!variable || sim_region_is_internal(variable))
        return;
    OpUsage *own = usage_of(usage, access->op, variable);
    uint32_t warp = 1U << access->warp->index;
    bool is_early = !(own->visits[1] & warp);
    own->visits[1] |= own->visits[0] & warp;
    own->visits[0] |= warp;
    // Loads are the most common by far, and their first turns show their pattern.
    FOR_LANES (lane, is_early || access->op->access != SIM_LOAD ? lanes : 0) {
        if (sim_access_region(access, lane)->address == own->variable.address)
            note_lane(usage, own, access, lane);
        // The kernel may have carved the memory up, and left the accesses to its helpers.
        int thread = access->warp->index * WARP_SIZE + lane;
        const SimOp *op = is_early && is_dynamic(usage, variable) ? access->op : NULL;
        for (int depth = 0; op && depth < MOST_HELPERS;
             depth++, op = variables_caller(access->warp->block, thread, op))
            note_pointers(usage, access->warp->block, thread, op);
    }
}

static bool touches(const OpUsage *op, const SharedArray *array) {
    return op->variable.name == array->variable && op->most >= array->start &&
           op->least < array->start + array->region.size;
}

// Returns the pointer that begins the next part after the offset `after`, or NULL. No instruction
// of the pointer's function may reach across the start of a part.
static const Pointer *next_part(const SharedUsage *usage, const SimRegion *variable,
                                int64_t after) {
    const Pointer *best = NULL;
    for (const Pointer *it = usage->pointers.items;
         is_dynamic(usage, variable) && it < usage->pointers.items + usage->pointers.count; it++) {
        bool divides = !it->varies && it->offset > after && it->offset < variable->size;
        for (const OpUsage *op = usage->ops.items; op < usage->ops.items + usage->ops.count; op++)
            divides &= op->variable.address != variable->address ||
                       op->op->function != it->function || op->least >= it->offset ||
                       op->most < it->offset;
        best = divides && (!best || it->offset < best->offset) ? it : best;
    }
    return best;
}

// Gives rows, and perhaps layers, to an array in which threads that are neighbours along x use
// neighbouring elements.
static void find_rows(const SharedUsage *usage, const OpUsage *op, PtxShape *shape) {
    const int64_t *firsts = op->firsts;
    int count = shape->dims[0];
    int cols = (int)((firsts[ALONG_Y] - firsts[FIRST]) / shape->bytes);
    int layer = (int)((firsts[ALONG_Z] - firsts[FIRST]) / shape->bytes);
    if (shape->dim_count > 1 || usage->block.y < 2 || !firsts[FIRST] ||
        firsts[ALONG_X] - firsts[FIRST] != shape->bytes || cols < 2 || cols >= count ||
        count % cols)
        return;
    bool has_layers = usage->block.z > 1 && layer > cols && layer % cols == 0 && count % layer == 0;
    *shape = has_layers ? (PtxShape){.kind = shape->kind,
                                     .bytes = shape->bytes,
                                     .dims = {count / layer, layer / cols, cols},
                                     .dim_count = 3}
                        : (PtxShape){.kind = shape->kind,
                                     .bytes = shape->bytes,
                                     .dims = {count / cols, cols},
                                     .dim_count = 2};
}

// Completes an array from the instructions that use it. False if there is none.
static bool describe(const SharedUsage *usage, SharedArray *array, PtxShape declared) {
    PtxShape *shape = &array->region.shape;
    bool is_used = false;
    for (const OpUsage *op = usage->ops.items; op < usage->ops.items + usage->ops.count; op++) {
        if (!touches(op, array))
            continue;
        if (!is_used) {
            *shape = element_in(&array->region, declared, op->op);
            int count = MAX((int)array->region.size / shape->bytes, 1);
            if (shape->kind == declared.kind && shape->bytes == declared.bytes &&
                ptx_shape_count(&declared) == count)
                *shape = declared;
            else if (shape->bytes == declared.bytes && declared.dim_count &&
                     declared.dim_count < PTX_MOST_DIMS && ptx_shape_count(&declared) &&
                     count % ptx_shape_count(&declared) == 0) // a pointer to rows or to tiles
                *shape = (PtxShape){
                    .kind = shape->kind,
                    .bytes = shape->bytes,
                    .dims = {count / ptx_shape_count(&declared), declared.dims[0],
                             declared.dims[1]},
                    .dim_count = declared.dim_count + 1,
                };
            else if (declared.member_bytes && declared.bytes > shape->bytes &&
                     count <= MOST_STRUCT_ROWS * declared.bytes / shape->bytes)
                *shape = (PtxShape){
                    .kind = shape->kind,
                    .bytes = shape->bytes,
                    .dims = {MAX(count * shape->bytes / declared.bytes, 1),
                             MIN(declared.bytes / shape->bytes, count)},
                    .dim_count = 2,
                };
            else
                shape->dims[shape->dim_count++] = count;
        }
        is_used = true;
        find_rows(usage, op, shape);
        number_range_add(&array->range, op->range.least);
        number_range_add(&array->range, op->range.most);
        array->range.has_fraction |= op->range.has_fraction;
    }
    return is_used;
}

static void add_parts(const SharedUsage *usage, const SimRegion *variable, SharedArrays *arrays) {
    const Pointer *part = next_part(usage, variable, -1);
    const Pointer *next;
    part = part && part->offset == 0 ? part : NULL;
    do {
        uint32_t start = part ? part->offset : 0;
        next = next_part(usage, variable, start);
        SharedArray array = {
            .region =
                {
                    .name = part ? part->name : variable->name,
                    .space = PTX_SPACE_SHARED,
                    .address = variable->address + start,
                    .size = (next ? next->offset : variable->size) - start,
                    .offset = variable->offset + start,
                },
            .variable = variable->name,
            .start = start,
        };
        if (arrays->count < MOST_SHARED_ARRAYS &&
            describe(usage, &array, part ? part->pointee : variable->shape))
            arrays->list[arrays->count++] = array;
    } while ((part = next));
}

SharedArrays shared_usage_close(SharedUsage *usage) {
    SharedArrays arrays = {0};
    const SimKernel *linked = usage->linked;
    for (int variable = 0; variable < linked->variables.count; variable++)
        for (int i = 0; i < usage->ops.count; i++)
            if (usage->ops.items[i].variable.address == linked->variables.items[variable].address) {
                add_parts(usage, &usage->ops.items[i].variable, &arrays);
                break;
            }
    free(usage->ops.items);
    free(usage->pointers.items);
    free(usage);
    return arrays;
}

int shared_arrays_find(const SharedArrays *arrays, const char *variable, int64_t offset) {
    for (int i = 0; variable && i < arrays->count; i++)
        if (strcmp(arrays->list[i].variable, variable) == 0 && offset >= arrays->list[i].start &&
            offset < (int64_t)arrays->list[i].start + arrays->list[i].region.size)
            return i;
    return -1;
}
