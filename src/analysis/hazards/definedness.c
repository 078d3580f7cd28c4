#include "analysis/hazards/definedness.h"

#include "analysis/hazards/unset_memory.h"
#include "base/bits.h"

#include <stdlib.h>

typedef struct {
    Definedness *all;
    const SimKernel *linked;
    bool is_following;
    Taints taints;
    UnsetMemory memory;
    // The last tainted value that was stored in local memory, where printf takes its arguments
    // from.
    struct {
        const SimOp *store;
        TaintOrigin origin;
    } argument;
    Findings findings;
} Checker;

static bool holds(const SimKernel *linked, int function, const PtxLocal *local, SimSlot slot) {
    for (int i = 0; i < local->home_count; i++)
        if (local->homes[i].is_register &&
            linked->registers[linked->first_registers[function] + local->homes[i].index].offset ==
                slot.offset)
            return true;
    return false;
}

static const char *variable_name(const SimKernel *linked, TaintOrigin origin) {
    const PtxFunction *function = &linked->module->functions.items[origin.op->function];
    for (int i = 0; i < function->locals.count && !function->is_library; i++)
        if (holds(linked, origin.op->function, &function->locals.items[i],
                  origin.op->in[origin.offset]))
            return function->locals.items[i].name;
    return NULL;
}

static FindingCause cause_in(const SimRegion *region) {
    if (region->space != PTX_SPACE_GLOBAL)
        return CAUSE_PLAIN;
    uint64_t leading = __atomic_load_n(&region->set.leading, __ATOMIC_RELAXED);
    return !region->set.has_any                                      ? CAUSE_NEVER_WRITTEN
           : leading * (uint64_t)region->shape.bytes == region->size ? CAUSE_SHORT_COPY
                                                                     : CAUSE_PLAIN;
}

static void report(Checker *checker, const SimOp *use, TaintOrigin origin) {
    if (use->source->is_in_library || !origin.op || sim_region_is_internal(origin.region))
        return;
    Finding finding = {
        .kind = FINDING_UNINITIALIZED_READ,
        .cause = origin.cause,
        .location = finding_location_at(checker->linked, origin.op, checker->memory.block->number,
                                        origin.thread),
        .barriers = origin.barriers,
        .count = 1,
        .use_line = use->place.line,
    };
    if (origin.region) {
        finding.cause = cause_in(origin.region);
        finding.element = element_at(origin.region, origin.offset, origin.op->width);
        finding.other.site = origin.region->site;
        // The compiler's name for the memory of all a function's variables means nothing to a user.
        if (strncmp(origin.region->name, "__local_depot", strlen("__local_depot")) == 0) {
            finding.cause = CAUSE_VARIABLE;
            finding.element = (Element){0};
        }
    } else if (origin.cause == CAUSE_VARIABLE) {
        finding.location.access = SIM_NO_ACCESS;
        finding.element.array = variable_name(checker->linked, origin);
    } else {
        finding.kind = FINDING_INVALID_MASK;
        finding.got = origin.offset;
    }
    findings_add(&checker->findings, &finding);
}

// Reports the lanes in which an input is tainted, or with `input` -1 the guard.
static void use_input(Checker *checker, const SimWarp *warp, const SimOp *op, int input,
                      SimLanes lanes) {
    Taint *taint =
        taints_find(&checker->taints, warp, input < 0 ? op->guard : op->in[input], lanes);
    FOR_LANES (lane, taint ? taint->lanes & lanes : 0)
        report(checker, op, taints_read(&checker->taints, warp, op, input, lane));
    if (taint)
        taint->lanes &= ~lanes;
}

static MemoryPlace place_of(const SimAccess *access, int lane, uint32_t skipped) {
    return (MemoryPlace){
        .region = sim_access_region(access, lane),
        .offset = access->offsets[lane] + skipped,
        .thread = access->warp->index * WARP_SIZE + lane,
    };
}

static uint32_t read_memory(const Checker *checker, const SimOp *op, MemoryPlace place,
                            uint32_t size, TaintOrigin *origin) {
    *origin = (TaintOrigin){.op = op,
                            .region = place.region,
                            .offset = place.offset,
                            .thread = (uint16_t)place.thread,
                            .barriers = checker->taints.barriers};
    return unset_memory_read(&checker->memory, place, size, origin);
}

static void follow_load(Checker *checker, const SimAccess *access) {
    const SimOp *op = access->op;
    uint32_t size = op->width / op->out_count;
    for (uint32_t item = 0; item < op->out_count; item++)
        FOR_LANES (lane, access->lanes) {
            TaintOrigin origin;
            uint32_t unset =
                read_memory(checker, op, place_of(access, lane, item * size), size, &origin);
            uint64_t bits = 0;
            for (uint32_t i = 0; unset >> i; i++)
                bits |= unset >> i & 1 ? (uint64_t)0xff << 8 * i : 0;
            // What a call's parameter holds before anything is stored there is only padding.
            if (bits && (!origin.region || origin.region->name))
                taints_set(&checker->taints, access->warp, op->out[item], lane, bits, origin);
        }
}

// A copy of a buffer or of a struct may have gaps. But a whole number that comes from nowhere, or
// one that was computed from such a number, is a wrong result.
static bool is_result(const SimRegion *target, TaintOrigin origin, bool is_whole) {
    if (target->space != PTX_SPACE_GLOBAL || origin.is_derived)
        return target->space == PTX_SPACE_GLOBAL;
    if (!is_whole || (origin.region && origin.region->space == PTX_SPACE_GLOBAL))
        return false;
    bool is_number = !origin.region || origin.region->shape.kind != PTX_OPAQUE;
    return target->shape.kind == PTX_OPAQUE ? is_number && !target->shape.bytes
                                            : is_number || target->shape.bytes > 1;
}

// Memory is followed by the byte, and a byte counts as set if any of its bits is.
static void follow_store(Checker *checker, const SimAccess *access, SimLanes lanes) {
    const SimOp *op = access->op;
    uint32_t size = op->width / op->items;
    for (int item = 0; item < op->items; item++)
        FOR_LANES (lane, lanes) {
            const Taint *taint =
                taints_find(&checker->taints, access->warp, op->in[1 + item], 1U << lane);
            uint64_t bits = taint ? taint->bits[lane] & bits_low(8 * (uint64_t)size) : 0;
            TaintOrigin origin =
                bits ? taints_read(&checker->taints, access->warp, op, 1 + item, lane)
                     : (TaintOrigin){0};
            uint32_t unset = 0;
            for (uint32_t i = 0; i < size; i++)
                unset |= (uint32_t)((bits >> 8 * i & 0xff) == 0xff) << i;
            MemoryPlace place = place_of(access, lane, (uint32_t)item * size);
            if (bits && origin.is_derived)
                unset = (uint32_t)bits_low(size);
            if (bits && is_result(place.region, origin, unset == bits_low(size)) &&
                !op->source->is_in_library) {
                report(checker, op, origin);
                unset = 0;
            }
            if (unset && op->access && place.region->space == PTX_SPACE_LOCAL) {
                checker->argument.store = op;
                checker->argument.origin = origin;
            }
            unset_memory_write(&checker->memory, place, size, unset, origin);
        }
}

// An exchange needs no old value.
static void follow_atomic(Checker *checker, const SimAccess *access) {
    const SimOp *op = access->op;
    FOR_LANES (lane, access->lanes) {
        TaintOrigin origin;
        MemoryPlace place = place_of(access, lane, 0);
        if (!read_memory(checker, op, place, op->width, &origin))
            continue;
        if (!(op->source->modifiers & PTX_MOD(EXCH)))
            report(checker, op, origin);
        else if (op->out_count)
            taints_set(&checker->taints, access->warp, op->out[0], lane, UINT64_MAX, origin);
        unset_memory_write(&checker->memory, place, op->width, 0, origin);
    }
}

static SimLanes tainted_values(const Checker *checker, const SimAccess *access) {
    SimLanes lanes = 0;
    for (int i = 0; i < access->op->items && access->op->source->opcode == PTX_ST; i++) {
        const Taint *taint =
            taints_find(&checker->taints, access->warp, access->op->in[1 + i], access->lanes);
        lanes |= taint ? taint->lanes & access->lanes : 0;
    }
    return lanes;
}

static void mark_written(void *context, const SimAccess *access) {
    (void)context;
    if (access->op->access != SIM_LOAD)
        unset_memory_set_global(access, sim_access_lanes_in(access, PTX_SPACE_GLOBAL));
}

// What textures and WMMA read is not followed.
static void follow_access(void *context, const SimAccess *access) {
    Checker *checker = context;
    const SimOp *op = access->op;
    if (!checker->is_following) {
        mark_written(context, access);
        return;
    }
    SimLanes tainted = op->access == SIM_STORE ? tainted_values(checker, access) : 0;
    if (tainted)
        follow_store(checker, access, tainted);
    if (!unset_memory_may_matter(&checker->memory, access))
        return;
    if (op->access == SIM_ATOMIC) {
        follow_atomic(checker, access);
    } else if (op->access == SIM_STORE) {
        SimLanes global = sim_access_lanes_in(access, PTX_SPACE_GLOBAL);
        SimLanes shared = sim_access_lanes_in(access, PTX_SPACE_SHARED);
        unset_memory_set_global(access, global & ~tainted);
        unset_memory_set_shared(&checker->memory, access, shared & ~tainted);
        FOR_LANES (lane, access->lanes & ~global & ~shared & ~tainted)
            unset_memory_write(&checker->memory, place_of(access, lane, 0), op->width, 0,
                               (TaintOrigin){0});
    } else if (op->source->opcode == PTX_LD || op->source->opcode == PTX_LDU) {
        follow_load(checker, access);
    }
}

// A value becomes unset only by a store of a tainted one, and by then the block is traced.
static bool only_counts(void *context, const SimOp *op, const SimRegion *region) {
    (void)op;
    const Checker *checker = context;
    return !checker->is_following || unset_memory_is_all_set(&checker->memory, region);
}

// A call's parameters are in local memory, at offsets that are known when it is linked.
static void follow_parameter(Checker *checker, const SimWarp *warp, const SimOp *op,
                             SimLanes lanes) {
    static const SimRegion all_local = {.space = PTX_SPACE_LOCAL};
    SimAccess access = {.op = op, .warp = warp, .lanes = lanes, .region = &all_local};
    for (int lane = 0; lane < WARP_SIZE; lane++)
        access.offsets[lane] = (uint32_t)op->displacement;
    if (op->source->opcode == PTX_ST &&
        (checker->memory.has_unset_local || tainted_values(checker, &access)))
        follow_store(checker, &access, lanes);
    if (op->source->opcode == PTX_LD && checker->memory.has_unset_local)
        follow_load(checker, &access);
    FOR_LANES (lane, op->source->opcode == PTX_CALL && checker->memory.has_unset_local ? lanes : 0)
        for (uint32_t at = 0; at < op->width; at += 4) {
            TaintOrigin origin = {0};
            MemoryPlace place = place_of(&access, lane, at);
            uint32_t size = MIN(op->width - at, 4U);
            uint32_t unset = unset_memory_read(&checker->memory, place, size, &origin);
            place.offset = op->target + at;
            unset_memory_write(&checker->memory, place, size, unset, origin);
        }
}

static void enter_function(Checker *checker, const SimWarp *warp, int function, SimLanes lanes) {
    const SimKernel *linked = checker->linked;
    for (int i = 0; i < linked->unset_registers.count; i++)
        FOR_LANES (lane, linked->unset_registers.items[i].function == function ? lanes : 0)
            taints_set(&checker->taints, warp, linked->unset_registers.items[i].slot, lane,
                       UINT64_MAX, (TaintOrigin){0});
}

static void follow_operation(void *context, const SimWarp *warp, const SimOp *op, SimLanes lanes) {
    Checker *checker = context;
    PtxOpcode opcode = op->source->opcode;
    // The -G form of the toolkit's functions branches where the optimised form would select.
    if (!checker->linked->module->functions.items[op->function].is_library)
        use_input(checker, warp, op, -1, lanes);
    lanes &= sim_predicate(warp, op->guard);
    if (op->control == SIM_CALL)
        enter_function(checker, warp, (int)op->displacement, lanes);
    if (op->control == SIM_BARRIER && op->out_count) {
        use_input(checker, warp, op, 1, lanes);
        taints_clear(&checker->taints, warp, op->out[0], lanes);
    }
    if (op->control != SIM_PLAIN || !lanes)
        return;
    if (opcode == PTX_CALL && !op->is_glue && checker->argument.store &&
        ptx_same_place(checker->argument.store->place, op->place)) {
        report(checker, op, checker->argument.origin);
        checker->argument.store = NULL;
    }
    bool is_parameter =
        !op->access && (op->space == PTX_SPACE_LOCAL || (opcode == PTX_CALL && op->width));
    if (!op->access && !is_parameter) {
        taints_propagate(&checker->taints, warp, op, lanes);
        return;
    }
    for (int i = 0; op->access && i < (op->access == SIM_STORE ? 1 : op->in_count); i++)
        use_input(checker, warp, op, i, lanes);
    for (int i = 0; i < op->out_count; i++)
        taints_clear(&checker->taints, warp, op->out[i], lanes);
    if (is_parameter)
        follow_parameter(checker, warp, op, lanes);
}

// In a reduction over a part of a warp, idle lanes compute with what absent lanes give them. The -G
// form would branch on that, so only the optimised form follows such values.
static void follow_collective(void *context, const SimWarp *warp, const SimOp *op, SimLanes lanes) {
    Checker *checker = context;
    if (!checker->is_following)
        return;
    if (op->source->opcode == PTX_SHFL) {
        taints_shuffle(&checker->taints, warp, op, lanes, !checker->linked->module->is_debug);
        return;
    }
    if (op->source->opcode == PTX_VOTE || op->source->opcode == PTX_MATCH ||
        op->source->opcode == PTX_REDUX)
        use_input(checker, warp, op, 0, lanes);
    for (int i = 0; i < op->out_count; i++)
        taints_clear(&checker->taints, warp, op->out[i], lanes);
}

static void count_barrier(void *context, const SimBlock *block) {
    (void)block;
    ((Checker *)context)->taints.barriers++;
}

// Tells the other cores which blocks they need not follow.
static void end_block(void *context, const SimBlock *block) {
    Checker *checker = context;
    long long lowest = atomic_load(&checker->all->block);
    while (checker->is_following && checker->findings.count && block->number < lowest &&
           !atomic_compare_exchange_weak(&checker->all->block, &lowest, block->number)) {
    }
}

// Recursion saves and restores registers in a way that is not followed.
static void begin_block(void *context, const SimBlock *block) {
    Checker *checker = context;
    const SimKernel *linked = checker->linked;
    checker->is_following = !linked->stack_bytes && !checker->findings.count &&
                            block->number < atomic_load(&checker->all->block);
    if (!checker->is_following)
        return;
    taints_reset(&checker->taints);
    unset_memory_begin_block(&checker->memory);
    checker->argument.store = NULL;
    block->warps->block->is_traced = linked->unset_registers.count > 0;
    for (int i = 0; i < block->warp_count; i++)
        enter_function(checker, &block->warps[i], linked->ops.items[linked->entry].function,
                       block->warps[i].present);
}

static void *open_checker(void *self, const SimBlock *block) {
    Checker *checker = memory_alloc(1, sizeof *checker);
    checker->all = self;
    checker->linked = block->launch->linked;
    checker->memory = unset_memory_open(block);
    return checker;
}

static void close_checker(void *self, void *context) {
    Checker *checker = context;
    Findings *kept = &((Definedness *)self)->findings;
    if (checker->findings.count &&
        (!kept->count || checker->findings.items->location.block < kept->items->location.block))
        memory_swap(kept, &checker->findings, sizeof *kept);
    free(checker->findings.items);
    taints_free(&checker->taints);
    unset_memory_close(&checker->memory);
    free(checker);
}

SimObserver definedness_observer(Definedness *definedness) {
    atomic_store(&definedness->block, INT64_MAX);
    definedness->findings.count = 0;
    return (SimObserver){
        .self = definedness,
        .open = open_checker,
        .close = close_checker,
        .block_begin = begin_block,
        .block_end = end_block,
        .access = follow_access,
        .barrier = count_barrier,
        .collective = follow_collective,
        .operation = follow_operation,
        .only_counts = only_counts,
    };
}

SimObserver definedness_marker(void) {
    static const char stateless;
    return (SimObserver){
        .self = (void *)&stateless, .access = mark_written, .ignores = sim_writes_no_global};
}
