// A load of unset bytes *taints* those bits of its register, and a store of tainted bits makes its
// bytes unset again. The value keeps its *origin* all the way, so a finding can point to the line
// that first read it, as well as the one that used it. Of the uses, this file finds those in
// memory: an atomic on an unset value, and an unset value that is stored as a result.
#include "analysis/hazards/unset_values.h"

#include "base/bits.h"

enum { PARAMETER_PIECE_BYTES = 4 }; // Parameters are copied in pieces that each have one origin.

// Whether the debug information keeps a local variable of a function in a register.
static bool is_kept_in(const SimKernel *linked, int function, const PtxLocal *local, SimSlot slot) {
    const SimSlot *registers = &linked->registers[linked->first_registers[function]];
    for (int i = 0; i < local->home_count; i++)
        if (local->homes[i].is_register && registers[local->homes[i].index].offset == slot.offset)
            return true;
    return false;
}

// Returns the name of the user's variable that an operation has as an input, or NULL.
static const char *variable_name(const SimKernel *linked, const SimOp *op, uint32_t input) {
    const PtxFunction *function = &linked->module->functions.items[op->function];
    if (function->is_library)
        return NULL;
    for (int i = 0; i < function->locals.count; i++)
        if (is_kept_in(linked, op->function, &function->locals.items[i], op->in[input]))
            return function->locals.items[i].name;
    return NULL;
}

// Guesses why a region has unset bytes, from which of its bytes were set before the launch.
static FindingCause why_unset(const SimRegion *region) {
    if (region->space != PTX_SPACE_GLOBAL)
        return CAUSE_PLAIN;
    if (!region->set.has_any)
        return CAUSE_NEVER_WRITTEN;

    // A copy whose size lacks its sizeof fills as many leading bytes as the array has elements.
    uint64_t set_bytes = __atomic_load_n(&region->set.leading, __ATOMIC_RELAXED);
    bool is_one_byte_per_element = set_bytes * (uint64_t)region->shape.bytes == region->size;
    return is_one_byte_per_element ? CAUSE_SHORT_COPY : CAUSE_PLAIN;
}

static void describe_memory_origin(Finding *finding, TaintOrigin origin) {
    if (strcmp(origin.region->name, SIM_HEAP_NAME) == 0) {
        finding->cause = CAUSE_UNSET_BLOCK;
        return;
    }

    // This is the place in the host's code that allocated the region.
    finding->other.site = origin.region->site;

    if (strcmp(origin.region->name, PTX_FRAME_NAME) == 0) {
        finding->cause = CAUSE_VARIABLE;
        return;
    }
    finding->cause = why_unset(origin.region);
    finding->element = element_at(origin.region, origin.offset, origin.op->width);
}

// In the -G form, an intrinsic such as __syncthreads_and is a function, at the line of its caller.
static bool is_used_by_library(const PtxModule *module, const SimOp *use) {
    return use->source->is_in_library ||
           (module->functions.items[use->function].is_library &&
            ptx_is_library_path(ptx_file_path(module, use->place.file)));
}

// A library such as CUB computes with unset values on purpose, but not with the user's quotients.
static bool is_excused(const PtxModule *module, const SimOp *use, TaintOrigin origin) {
    return is_used_by_library(module, use) && origin.cause != CAUSE_ZERO_DIVISOR;
}

void unset_values_report(UnsetValues *values, const SimOp *use, TaintOrigin origin) {
    if (is_excused(values->linked->module, use, origin) || !origin.op ||
        sim_region_is_internal(origin.region))
        return;

    int64_t block = values->memory.block->number;
    Finding finding = {
        .kind = FINDING_UNINITIALIZED_READ,
        .cause = origin.cause,
        .location = finding_location_at(values->linked, origin.op, block, origin.thread),
        .barriers = origin.barriers,
        .count = 1,
        .use_line = use->place.line,
    };
    if (origin.region) {
        describe_memory_origin(&finding, origin);
    } else if (origin.cause == CAUSE_VARIABLE) {
        finding.location.access = SIM_NO_ACCESS;
        finding.element.array = variable_name(values->linked, origin.op, origin.input);
    } else if (origin.cause == CAUSE_FRAGMENT) {
        finding.location.access = SIM_NO_ACCESS;
    } else if (origin.cause == CAUSE_ZERO_DIVISOR) {
        finding.kind = FINDING_DIVISION_BY_ZERO;
    } else { // The value came from a shuffle.
        finding.kind = FINDING_INVALID_MASK;
        finding.lane = origin.source_lane;
    }
    findings_add(&values->findings, &finding);
}

MemoryPlace unset_values_place(const SimAccess *access, int lane, uint32_t skipped) {
    return (MemoryPlace){
        .region = sim_access_region(access, lane),
        .offset = access->offsets[lane] + skipped,
        .thread = access->warp->index * WARP_SIZE + lane,
    };
}

uint32_t unset_values_read(const UnsetValues *values, const SimOp *op, MemoryPlace place,
                           uint32_t size, TaintOrigin *origin) {
    *origin = (TaintOrigin){
        .op = op,
        .region = place.region,
        .offset = place.offset,
        .thread = (uint16_t)place.thread,
        .barriers = values->taints.barriers,
    };
    return unset_memory_read(&values->memory, place, size, origin);
}

// Turns a bit for each byte of a value into eight.
static uint64_t bits_of_bytes(uint32_t bytes) {
    uint64_t bits = 0;
    for (uint32_t i = 0; bytes >> i; i++)
        if (bits_has(bytes, i))
            bits |= (uint64_t)UINT8_MAX << 8 * i;
    return bits;
}

// Returns a bit for each of a value's `size` bytes whose bits are all in `bits`.
static uint32_t whole_bytes_of(uint64_t bits, uint32_t size) {
    uint32_t bytes = 0;
    for (uint32_t i = 0; i < size; i++)
        if ((uint8_t)(bits >> 8 * i) == UINT8_MAX)
            bytes |= 1U << i;
    return bytes;
}

static void follow_load(UnsetValues *values, const SimAccess *access) {
    const SimOp *op = access->op;
    uint32_t size = op->width / op->out_count;
    for (uint32_t item = 0; item < op->out_count; item++)
        FOR_LANES (lane, access->lanes) {
            TaintOrigin origin;
            MemoryPlace place = unset_values_place(access, lane, item * size);
            uint32_t unset = unset_values_read(values, op, place, size, &origin);

            // What a call's parameter holds before anything is stored there is only padding.
            bool is_padding = origin.region && !origin.region->name;
            if (unset && !is_padding)
                taints_set(&values->taints, access->warp, op->out[item], lane, bits_of_bytes(unset),
                           origin);
        }
}

// Whether storing an unset value in `target` makes it a result of the kernel. A copy of a buffer or
// of a struct may have gaps. But a number that is wholly unset, or was computed from one, is wrong.
static bool is_result(const SimRegion *target, TaintOrigin origin, bool is_wholly_unset) {
    if (target->space != PTX_SPACE_GLOBAL)
        return false;
    if (origin.is_derived)
        return true;
    bool is_from_buffer = origin.region && origin.region->space == PTX_SPACE_GLOBAL;
    if (!is_wholly_unset || is_from_buffer)
        return false;

    // An array of structs, or of bytes that come from a struct, may just be getting its padding.
    bool is_from_number = !origin.region || origin.region->shape.kind != PTX_OPAQUE;
    if (target->shape.kind != PTX_OPAQUE)
        return is_from_number || target->shape.bytes > 1;
    bool is_type_unknown = target->shape.bytes == 0;
    return is_from_number && is_type_unknown;
}

// Follows one lane's store of one item, which has `size` bytes. Memory is followed by the byte, and
// a byte counts as set if any of its bits is.
static void follow_stored_item(UnsetValues *values, const SimAccess *access, int lane, int item,
                               uint32_t size) {
    const SimOp *op = access->op;
    MemoryPlace place = unset_values_place(access, lane, (uint32_t)item * size);
    const Taint *taint = taints_find(&values->taints, access->warp, op->in[1 + item], 1U << lane);
    uint64_t bits = taint ? taint->bits[lane] & bits_low_bytes(size) : 0;
    if (!bits) {
        unset_memory_write(&values->memory, place, size, 0, (TaintOrigin){0});
        return;
    }

    TaintOrigin origin = taints_origin(&values->taints, access->warp, op, 1 + item, lane);
    uint32_t all_bytes = (uint32_t)bits_low(size);
    uint32_t unset = origin.is_derived ? all_bytes : whole_bytes_of(bits, size);

    // A value that has been reported counts as set from then on.
    if (is_result(place.region, origin, unset == all_bytes) &&
        !is_excused(values->linked->module, op, origin)) {
        unset_values_report(values, op, origin);
        unset = 0;
    }
    // printf takes its arguments from local memory, so this may be one of them.
    if (unset && op->access && place.region->space == PTX_SPACE_LOCAL) {
        values->argument_store = op;
        values->argument_origin = origin;
    }
    unset_memory_write(&values->memory, place, size, unset, origin);
}

// Follows a store lane by lane, which is slow but allows for tainted values.
static void follow_stored_lanes(UnsetValues *values, const SimAccess *access, SimLanes lanes) {
    const SimOp *op = access->op;
    uint32_t size = op->width / op->items;
    for (int item = 0; item < op->items; item++)
        FOR_LANES (lane, lanes)
            follow_stored_item(values, access, lane, item, size);
}

// Returns the lanes in which a plain store has a tainted value.
static inline SimLanes lanes_storing_taint(const UnsetValues *values, const SimAccess *access) {
    const SimOp *op = access->op;
    if (op->source->opcode != PTX_ST)
        return 0;

    SimLanes lanes = 0;
    for (int i = 0; i < op->items; i++) {
        const Taint *taint =
            taints_find(&values->taints, access->warp, op->in[1 + i], access->lanes);
        if (taint)
            lanes |= taint->lanes & access->lanes;
    }
    return lanes;
}

static void follow_store(UnsetValues *values, const SimAccess *access) {
    SimLanes tainted = lanes_storing_taint(values, access);
    if (tainted)
        follow_stored_lanes(values, access, tainted);
    if (!unset_memory_may_matter(&values->memory, access))
        return;

    // The other lanes set all the bytes that they write.
    SimLanes global = sim_access_lanes_in(access, PTX_SPACE_GLOBAL);
    SimLanes shared = sim_access_lanes_in(access, PTX_SPACE_SHARED);
    SimLanes local = access->lanes & ~global & ~shared;
    unset_memory_set_global(access, global & ~tainted);
    unset_memory_set_shared(&values->memory, access, shared & ~tainted);
    FOR_LANES (lane, local & ~tainted)
        unset_memory_write(&values->memory, unset_values_place(access, lane, 0), access->op->width,
                           0, (TaintOrigin){0});
}

// An atomic uses the old value, except for an exchange, which only hands it on.
static void follow_atomic(UnsetValues *values, const SimAccess *access) {
    const SimOp *op = access->op;
    bool is_exchange = op->source->modifiers & PTX_MOD(EXCH);
    FOR_LANES (lane, access->lanes) {
        TaintOrigin origin;
        MemoryPlace place = unset_values_place(access, lane, 0);
        if (!unset_values_read(values, op, place, op->width, &origin))
            continue;

        if (!is_exchange)
            unset_values_report(values, op, origin);
        else if (op->out_count)
            taints_set(&values->taints, access->warp, op->out[0], lane, UINT64_MAX, origin);
        unset_memory_write(&values->memory, place, op->width, 0, origin);
    }
}

// The simulator shows a fetch as a load of one word, which may have other texels in it too.
static void follow_fetch(UnsetValues *values, const SimAccess *access) {
    const SimOp *op = access->op;
    FOR_LANES (lane, access->lanes) {
        TaintOrigin origin;
        MemoryPlace place = unset_values_place(access, lane, 0);
        uint32_t unset = unset_values_read(values, op, place, SIM_WORD_BYTES, &origin);
        for (int i = 0; unset == bits_low(SIM_WORD_BYTES) && i < op->out_count; i++)
            taints_set(&values->taints, access->warp, op->out[i], lane, UINT64_MAX, origin);
    }
}

void unset_values_follow_access(UnsetValues *values, const SimAccess *access) {
    const SimOp *op = access->op;
    if (op->access == SIM_STORE) {
        follow_store(values, access);
        return;
    }

    if (!unset_memory_may_matter(&values->memory, access))
        return;
    if (op->access == SIM_ATOMIC)
        follow_atomic(values, access);
    else if (op->source->opcode == PTX_TEX)
        follow_fetch(values, access);
    else
        follow_load(values, access);
}

// Follows the copy of a call's parameter from the place of `access` to the operation's target.
static void follow_parameter_copy(UnsetValues *values, const SimAccess *access) {
    const SimOp *op = access->op;
    FOR_LANES (lane, access->lanes)
        for (uint32_t at = 0; at < op->width; at += PARAMETER_PIECE_BYTES) {
            uint32_t size = MIN(op->width - at, (uint32_t)PARAMETER_PIECE_BYTES);
            MemoryPlace place = unset_values_place(access, lane, at);
            TaintOrigin origin = {0};
            uint32_t unset = unset_memory_read(&values->memory, place, size, &origin);

            place.offset = op->target + at;
            unset_memory_write(&values->memory, place, size, unset, origin);
        }
}

// A call's parameters lie in local memory, but the simulator shows no accesses to them. So this
// makes one up.
void unset_values_follow_parameter(UnsetValues *values, const SimWarp *warp, const SimOp *op,
                                   SimLanes lanes) {
    static const SimRegion all_local = {.space = PTX_SPACE_LOCAL};
    SimAccess access = {.op = op, .warp = warp, .lanes = lanes, .region = &all_local};
    for (int lane = 0; lane < WARP_SIZE; lane++)
        access.offsets[lane] = (uint32_t)op->displacement;
    if (!values->memory.has_unset_local && !lanes_storing_taint(values, &access))
        return;

    switch (op->source->opcode) {
    case PTX_ST: follow_stored_lanes(values, &access, lanes); break;
    case PTX_LD: follow_load(values, &access); break;
    case PTX_CALL: follow_parameter_copy(values, &access); break;
    default: break;
    }
}
