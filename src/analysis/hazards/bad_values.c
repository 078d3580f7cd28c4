// A *bad value* is an int that has overflowed, or a float that is not finite. Only a few blocks of
// a suspect launch are followed, so this is simple rather than quick. All of memory is one hash
// table, by the byte. A byte's *key* is its address, or for shared and local memory a number that
// no address has.
#include "analysis/hazards/bad_values.h"

#include "base/bits.h"
#include "sim/fragment.h"

#include <stdlib.h>

enum { FIRST_CAPACITY = 1024 };

// A key outside global memory has its space from this bit up, and a thread's number from the next.
enum { KEY_SPACE_SHIFT = 60, KEY_THREAD_SHIFT = 32 };

typedef struct BadByte {
    uint64_t key; // 0 in an empty place
    BadValue value;
} BadByte;

void bad_values_reset(BadValues *values) {
    taints_reset(&values->taints);
    free(values->bytes);
    values->bytes = NULL;
    values->byte_count = 0;
    values->capacity = 0;
}

void bad_values_free(BadValues *values) {
    taints_free(&values->taints);
    free(values->bytes);
}

// Returns a key's place in the table, or the empty place where it would go.
static BadByte *place_of(const BadValues *values, uint64_t key) {
    size_t at = bits_hash(key) % values->capacity;
    while (values->bytes[at].key && values->bytes[at].key != key)
        at = (at + 1) % values->capacity;
    return &values->bytes[at];
}

static void grow_table(BadValues *values) {
    BadByte *old = values->bytes;
    size_t old_capacity = values->capacity;
    values->capacity = MAX(2 * old_capacity, (size_t)FIRST_CAPACITY);
    values->bytes = memory_alloc(values->capacity, sizeof *old);
    for (size_t i = 0; i < old_capacity; i++)
        if (old[i].key)
            *place_of(values, old[i].key) = old[i];
    free(old);
}

// Returns the first bad value among some bytes.
static BadValue read_bytes(const BadValues *values, uint64_t key, uint32_t size) {
    for (uint32_t i = 0; values->byte_count && i < size; i++) {
        const BadByte *byte = place_of(values, key + i);
        if (byte->value.bits)
            return byte->value;
    }
    return (BadValue){0};
}

static void write_bytes(BadValues *values, uint64_t key, uint32_t size, BadValue value) {
    if (!value.bits && !values->byte_count)
        return;

    for (uint32_t i = 0; i < size; i++) {
        if (2 * values->byte_count >= values->capacity)
            grow_table(values);
        BadByte *byte = place_of(values, key + i);
        if (!byte->key && !value.bits)
            continue;
        if (!byte->key)
            values->byte_count++;
        *byte = (BadByte){.key = key + i, .value = value};
    }
}

static uint64_t key_in_block(PtxSpace space, const SimWarp *warp, int lane, uint64_t offset) {
    uint64_t thread = space == PTX_SPACE_LOCAL ? (uint64_t)(warp->index * WARP_SIZE + lane) : 0;
    return (uint64_t)space << KEY_SPACE_SHIFT | thread << KEY_THREAD_SHIFT | offset;
}

static uint64_t key_of(const SimAccess *access, int lane) {
    const SimRegion *region = sim_access_region(access, lane);
    if (region->space == PTX_SPACE_GLOBAL || region->space == PTX_SPACE_CONST)
        return region->address + access->offsets[lane];
    return key_in_block(region->space, access->warp, lane, region->offset + access->offsets[lane]);
}

BadValue bad_values_at(const BadValues *values, uint64_t address) {
    return read_bytes(values, address, 1);
}

BadValue bad_values_in(const BadValues *values, const SimWarp *warp, SimSlot slot, int lane) {
    const Taint *taint = taints_find(&values->taints, warp, slot, 1U << lane);
    if (!taint)
        return (BadValue){0};
    return (BadValue){.bits = taint->bits[lane], .origin = taint->origins[lane]};
}

BadValue bad_values_new(const SimWarp *warp, const SimOp *op, int lane, FindingCause cause) {
    TaintOrigin origin = {
        .op = op,
        .thread = (uint16_t)(warp->index * WARP_SIZE + lane),
        .cause = (uint8_t)cause,
    };
    return (BadValue){.bits = UINT64_MAX, .origin = origin};
}

void bad_results_add(BadResults *results, int lane, BadValue value) {
    if (!value.bits)
        return;
    results->lanes |= 1U << lane;
    results->values[lane] = value;
}

static void set_register(BadValues *values, const SimWarp *warp, SimSlot slot, int lane,
                         BadValue value) {
    taints_set(&values->taints, warp, slot, lane, value.bits, value.origin);
}

void bad_values_set_outputs(BadValues *values, const SimWarp *warp, const SimOp *op, SimLanes lanes,
                            const BadResults *results) {
    taints_clear_outputs(&values->taints, warp, op, lanes);
    FOR_LANES (lane, results->lanes)
        for (int i = 0; i < op->out_count; i++)
            set_register(values, warp, op->out[i], lane, results->values[lane]);
}

// WMMA moves cells between lanes. So here a fragment is bad as a whole if any cell is, which does
// no harm: a float counts as bad only while it is not finite.
static BadValue in_stored_fragment(const BadValues *values, const SimAccess *access) {
    const SimOp *op = access->op;
    for (int i = 0; i < fragment_moved(op->source).registers; i++) {
        SimSlot slot = op->in[FRAGMENT_FIRST_STORED + i];
        const Taint *taint = taints_find(&values->taints, access->warp, slot, ~0U);
        if (taint)
            return bad_values_in(values, access->warp, slot, sim_first_lane(taint->lanes));
    }
    return (BadValue){0};
}

static void load_fragment(BadValues *values, const SimAccess *access, BadValue value) {
    for (int i = 0; i < access->op->out_count; i++)
        for (int lane = 0; lane < WARP_SIZE; lane++)
            set_register(values, access->warp, access->op->out[i], lane, value);
}

BadValue bad_values_stored(const BadValues *values, const SimAccess *access, int lane, int item) {
    if (access->op->source->opcode == PTX_WMMA)
        return in_stored_fragment(values, access);
    return bad_values_in(values, access->warp, access->op->in[1 + item], lane);
}

static void load_lane(BadValues *values, const SimAccess *access, int lane, uint64_t key) {
    const SimOp *op = access->op;
    if (op->source->opcode == PTX_WMMA) {
        BadValue value = read_bytes(values, key, op->width);
        if (value.bits)
            load_fragment(values, access, value);
        return;
    }

    uint32_t size = op->width / op->out_count;
    for (uint32_t item = 0; item < op->out_count; item++)
        set_register(values, access->warp, op->out[item], lane,
                     read_bytes(values, key + item * size, size));
}

// An atomic may add to a bad value, so it makes no memory good.
static void store_lane(BadValues *values, const SimAccess *access, int lane, uint64_t key) {
    const SimOp *op = access->op;
    uint32_t items = MAX(op->items, 1U);
    uint32_t size = op->width / items;
    for (uint32_t item = 0; item < items; item++) {
        BadValue value = bad_values_stored(values, access, lane, (int)item);
        if (value.bits || op->access != SIM_ATOMIC)
            write_bytes(values, key + item * size, size, value);
    }
}

void bad_values_follow_access(BadValues *values, const SimAccess *access) {
    if (!values->taints.tainted_warps)
        return;

    FOR_LANES (lane, access->lanes) {
        if (access->op->access == SIM_LOAD)
            load_lane(values, access, lane, key_of(access, lane));
        else
            store_lane(values, access, lane, key_of(access, lane));
    }
}

// A call's parameters lie in local memory, but the simulator shows no accesses to them.
void bad_values_follow_parameter(BadValues *values, const SimWarp *warp, const SimOp *op,
                                 SimLanes lanes) {
    if (!values->taints.tainted_warps)
        return;

    const SimAccess access = {.op = op, .warp = warp};
    FOR_LANES (lane, lanes) {
        uint64_t key = key_in_block(PTX_SPACE_LOCAL, warp, lane, op->displacement);
        uint64_t target = key_in_block(PTX_SPACE_LOCAL, warp, lane, op->target);
        if (op->source->opcode == PTX_LD)
            load_lane(values, &access, lane, key);
        else if (op->source->opcode == PTX_ST)
            store_lane(values, &access, lane, key);
        else
            for (uint32_t i = 0; i < op->width; i++)
                write_bytes(values, target + i, 1, read_bytes(values, key + i, 1));
    }
}

// The -G form passes a constant through variables and parameters, so it is known by its value.
bool bad_values_is_literal(const BadValues *values, const SimWarp *warp, uint32_t bits) {
    for (int pc = 0; pc < values->linked->ops.count; pc++) {
        const SimOp *op = &values->linked->ops.items[pc];
        for (int i = 0; i < op->in_count; i++) {
            bool is_constant_word = op->in[i].bank == SIM_BANK_CONSTANTS && op->in[i].bytes == 4;
            if (is_constant_word && sim_lane_value(warp, op->in[i], 0) == bits)
                return true;
        }
    }
    return false;
}

Finding bad_values_finding(const BadValues *values, FindingKind kind, const SimWarp *warp,
                           TaintOrigin origin, const SimOp *use) {
    return (Finding){
        .kind = kind,
        .cause = origin.cause,
        .location =
            finding_location_at(values->linked, origin.op, warp->block->number, origin.thread),
        .count = 1,
        .is_warning = true,
        .use_line = use->place.line,
    };
}
