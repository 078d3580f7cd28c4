// Each byte that a thread holds has a *shadow*, which says whether it is a constant, a copy of a
// byte of global memory, or computed. A load from global memory writes addresses into the shadows
// of its registers, an operation that copies moves the shadows as it moves the bytes, and any other
// operation clears them. Values are never compared.
//
// The value graph knows the same copies, by the same rules (provenance/copies.h), but a replay
// cannot use it. A graph grows with the run and gives up when it is full, and it costs work for
// each lane of each operation. Shadows have a bounded size, so a snapshot can hold them, and most
// operations only clear a few masks.
#include "analysis/replay/byte_sources.h"

#include "analysis/provenance/copies.h"

#include <limits.h>
#include <stdlib.h>

enum { WIDEST_REGISTER = 8 };

static const ShadowByte constant_byte = {.constants = ~0U};
static const ShadowByte computed_byte = {0};

// Some lanes of one warp, whose shadows are being changed.
typedef struct {
    ByteSources *sources;
    const SimWarp *warp;
    SimLanes lanes;
} ShadowLanes;

ByteSources byte_sources_open(const SimBlock *block) {
    const SimKernel *linked = block->launch->linked;
    ByteSources sources = {.register_bytes = linked->register_bytes / WARP_SIZE + WIDEST_REGISTER};
    sources.bytes_a_warp = sources.register_bytes + linked->local_bytes;
    sources.count = sources.bytes_a_warp * (size_t)block->warp_count;
    sources.bytes = memory_alloc(sources.count, sizeof *sources.bytes);
    return sources;
}

void byte_sources_free(ByteSources *sources) {
    free(sources->bytes);
    free(sources->rows.items);
    *sources = (ByteSources){0};
}

void byte_sources_assign(ByteSources *to, const ByteSources *from) {
    memcpy(to->bytes, from->bytes, from->count * sizeof *from->bytes);

    if (to->rows.capacity < from->rows.count) {
        free(to->rows.items);
        to->rows.items = memory_alloc((size_t)from->rows.count, sizeof(AddressRow));
        to->rows.capacity = from->rows.count;
    }
    to->rows.count = from->rows.count;
    if (from->rows.count)
        memcpy(to->rows.items, from->rows.items, (size_t)from->rows.count * sizeof(AddressRow));
}

// Flags the registers among some operands, by their first shadows. Returns whether any flag is new.
static bool flag_registers(bool *flags, const SimSlot *operands, int count) {
    bool is_any_new = false;
    for (int i = 0; i < count; i++)
        if (operands[i].bank == SIM_BANK_REGISTERS && !flags[operands[i].offset / WARP_SIZE]) {
            flags[operands[i].offset / WARP_SIZE] = true;
            is_any_new = true;
        }
    return is_any_new;
}

static bool writes_flagged_register(const bool *flags, const SimOp *op) {
    for (int i = 0; i < op->out_count; i++)
        if (op->out[i].bank == SIM_BANK_REGISTERS && flags[op->out[i].offset / WARP_SIZE])
            return true;
    return false;
}

// A register matters if it is stored, or copied into one that matters. Most only make addresses.
bool *byte_sources_find_relevant(const SimKernel *linked) {
    bool *matters = memory_alloc(linked->register_bytes / WARP_SIZE + 1, sizeof *matters);
    bool *is_relevant = memory_alloc((size_t)linked->ops.count, sizeof *is_relevant);
    for (bool has_grown = true; has_grown;) {
        has_grown = false;
        for (int pc = linked->ops.count - 1; pc >= 0; pc--) {
            const SimOp *op = &linked->ops.items[pc];
            bool writes_memory =
                op->source->opcode == PTX_ST || (op->access && op->access != SIM_LOAD);
            is_relevant[pc] = writes_memory || op->control == SIM_CALL ||
                              op->control == SIM_RETURN || writes_flagged_register(matters, op);

            if (op->source->opcode == PTX_ST)
                has_grown |= flag_registers(matters, &op->in[1], op->items);
            else if (is_relevant[pc] && copy_kind_of(op) != COPY_NEVER)
                has_grown |= flag_registers(matters, op->in, op->in_count);
        }
    }
    free(matters);
    return is_relevant;
}

// Returns the shadow of the first byte of a register, which those of its other bytes follow.
static ShadowByte *register_shadow(const ByteSources *sources, const SimWarp *warp, SimSlot slot) {
    return &sources->bytes[(size_t)warp->index * sources->bytes_a_warp + slot.offset / WARP_SIZE];
}

static ShadowByte *local_shadow(ShadowLanes at, uint64_t offset) {
    const ByteSources *sources = at.sources;
    return &sources->bytes[(size_t)at.warp->index * sources->bytes_a_warp +
                           sources->register_bytes + offset];
}

static const ShadowByte *operand_shadow(const ByteSources *sources, const SimWarp *warp,
                                        SimSlot slot, uint32_t byte) {
    if (slot.bank != SIM_BANK_REGISTERS)
        return &constant_byte;
    return byte < slot.bytes ? register_shadow(sources, warp, slot) + byte : &computed_byte;
}

// Returns how many bytes of an output have shadows. A predicate has none.
static uint32_t shadowed_bytes(SimSlot output) {
    return output.bank == SIM_BANK_REGISTERS ? output.bytes : 0;
}

// Returns the addresses that a byte's lanes were loaded from. They are in a *row*, which is added
// when the byte first needs one, so the pointer lasts until another byte gets its row.
static uint64_t *addresses_of(ByteSources *sources, ShadowByte *byte) {
    if (!byte->row) {
        ARRAY_PUSH(&sources->rows);
        byte->row = sources->rows.count;
    }
    return sources->rows.items[byte->row - 1].addresses;
}

static void copy_addresses(ByteSources *sources, ShadowByte *to, const ShadowByte *from,
                           SimLanes lanes) {
    uint64_t *addresses = addresses_of(sources, to);
    const uint64_t *originals = sources->rows.items[from->row - 1].addresses;
    if (lanes == ~0U) {
        memmove(addresses, originals, sizeof(AddressRow));
        return;
    }
    FOR_LANES (lane, lanes)
        addresses[lane] = originals[lane];
}

static inline void copy_byte(ShadowLanes at, ShadowByte *to, const ShadowByte *from) {
    SimLanes loaded = from->loaded & at.lanes;
    to->constants = (to->constants & ~at.lanes) | (from->constants & at.lanes);
    to->loaded = (to->loaded & ~at.lanes) | loaded;
    if (loaded)
        copy_addresses(at.sources, to, from, loaded);
}

// Makes every byte of a register like `byte`, which is `constant_byte` or `computed_byte`.
static inline void fill_register(ShadowLanes at, SimSlot slot, const ShadowByte *byte) {
    ShadowByte *shadow = register_shadow(at.sources, at.warp, slot);
    for (uint32_t i = 0; i < shadowed_bytes(slot); i++)
        copy_byte(at, &shadow[i], byte);
}

static inline void fill_outputs(ShadowLanes at, const SimOp *op, const ShadowByte *byte) {
    for (int i = 0; i < op->out_count; i++)
        fill_register(at, op->out[i], byte);
}

// Copies a value of `size` bytes into a register. If the register is wider, its upper bytes count
// as further copies of the value's last byte.
static void copy_to_register(ShadowLanes at, SimSlot slot, const ShadowByte *value, uint32_t size) {
    ShadowByte *shadow = register_shadow(at.sources, at.warp, slot);
    for (uint32_t i = 0; i < shadowed_bytes(slot); i++)
        copy_byte(at, &shadow[i], &value[MIN(i, size - 1)]);
}

// Copies `size` bytes of an operand, from its byte `first` on, into a register.
static void copy_operand(ShadowLanes at, SimSlot to, SimSlot from, uint32_t first, uint32_t size) {
    if (from.bank != SIM_BANK_REGISTERS)
        fill_register(at, to, &constant_byte);
    else if (size == 0 || first + size > from.bytes)
        fill_register(at, to, &computed_byte);
    else
        copy_to_register(at, to, register_shadow(at.sources, at.warp, from) + first, size);
}

// Copies `count` operands of `size` bytes each to consecutive shadows.
static void copy_side_by_side(ShadowLanes at, ShadowByte *to, const SimSlot *operands, int count,
                              uint32_t size) {
    for (int i = 0; i < count; i++)
        for (uint32_t byte = 0; byte < size; byte++)
            copy_byte(at, to++, operand_shadow(at.sources, at.warp, operands[i], byte));
}

static ShadowLanes only_lanes(ShadowLanes at, SimLanes lanes) {
    at.lanes &= lanes;
    return at;
}

// nvcc widens a char or a short with an AND, which counts as a copy. Any other AND computes.
static void follow_mask(ShadowLanes at, const SimOp *op) {
    SimLanes is_widened = 0;
    if (op->in[1].bank != SIM_BANK_REGISTERS && op->in[0].bytes)
        FOR_LANES (lane, at.lanes & operand_shadow(at.sources, at.warp, op->in[0], 0)->loaded)
            if (copy_mask_only_widens(op, at.warp, lane))
                is_widened |= 1U << lane;

    copy_operand(only_lanes(at, is_widened), op->out[0], op->in[0], 0, op->in[0].bytes);
    fill_outputs(only_lanes(at, ~is_widened), op, &computed_byte);
}

// Bytes are followed only through the plain form of prmt, with fixed selectors, and only if the
// result does not overwrite an input.
static void follow_permute(ShadowLanes at, const SimOp *op) {
    bool is_in_place =
        op->out[0].offset == op->in[0].offset || op->out[0].offset == op->in[1].offset;
    bool is_plain = op->in[2].bank != SIM_BANK_REGISTERS && !op->source->modifiers && !is_in_place;
    ShadowByte *result = register_shadow(at.sources, at.warp, op->out[0]);

    for (uint32_t byte = 0; byte < shadowed_bytes(op->out[0]); byte++) {
        int picked = is_plain ? copy_permuted_byte(op, at.warp, 0, (int)byte) : -1;
        const ShadowByte *from = &computed_byte;
        if (picked >= 0)
            from = operand_shadow(at.sources, at.warp, op->in[picked / PERMUTE_INPUT_BYTES],
                                  (uint32_t)picked % PERMUTE_INPUT_BYTES);
        copy_byte(at, &result[byte], from);
    }
}

// A cp.async of fewer bytes than its size puts its words together with bfi, a byte at a time.
static void follow_insert(ShadowLanes at, const SimOp *op) {
    uint64_t first_bit = sim_lane_value(at.warp, op->in[2], 0);
    bool inserts_one_byte =
        op->in[2].bank != SIM_BANK_REGISTERS && op->in[3].bank != SIM_BANK_REGISTERS &&
        first_bit % CHAR_BIT == 0 && first_bit / CHAR_BIT < shadowed_bytes(op->out[0]) &&
        sim_lane_value(at.warp, op->in[3], 0) == CHAR_BIT && op->out[0].offset != op->in[0].offset;
    if (!inserts_one_byte) {
        fill_outputs(at, op, &computed_byte);
        return;
    }

    copy_operand(at, op->out[0], op->in[1], 0, op->in[1].bytes);
    copy_byte(at, register_shadow(at.sources, at.warp, op->out[0]) + first_bit / CHAR_BIT,
              operand_shadow(at.sources, at.warp, op->in[0], 0));
}

static void follow_select(ShadowLanes at, const SimOp *op) {
    SimLanes takes_first = sim_predicate(at.warp, op->in[2]);
    copy_operand(only_lanes(at, takes_first), op->out[0], op->in[0], 0, op->in[0].bytes);
    copy_operand(only_lanes(at, ~takes_first), op->out[0], op->in[1], 0, op->in[1].bytes);
}

static uint32_t input_bytes(const SimOp *op) {
    const PtxInstruction *source = op->source;
    return (uint32_t)ptx_type_bytes(source->source_type ? source->source_type : source->type);
}

// Follows an operation that has registers for its inputs and outputs.
static void follow_registers(ShadowLanes at, const SimOp *op) {
    switch (copy_kind_of(op)) {
    case COPY_NEVER: fill_outputs(at, op, &computed_byte); break;
    case COPY_WHOLE: copy_operand(at, op->out[0], op->in[0], 0, input_bytes(op)); break;
    case COPY_SPLIT:
        for (uint32_t i = 0; i < op->out_count; i++) {
            uint32_t size = input_bytes(op) / op->out_count;
            copy_operand(at, op->out[i], op->in[0], i * size, size);
        }
        break;
    case COPY_JOIN:
        copy_side_by_side(at, register_shadow(at.sources, at.warp, op->out[0]), op->in,
                          op->in_count,
                          MIN(input_bytes(op), shadowed_bytes(op->out[0])) / op->in_count);
        break;
    case COPY_MASK: follow_mask(at, op); break;
    case COPY_PERMUTE: follow_permute(at, op); break;
    case COPY_INSERT: follow_insert(at, op); break;
    case COPY_SELECT: follow_select(at, op); break;
    }
}

// Follows an `ld` or `st` of local memory, at an offset that is the same in all the lanes.
static void follow_local(ShadowLanes at, const SimOp *op, uint64_t offset) {
    ShadowByte *local = local_shadow(at, offset);
    if (op->source->opcode == PTX_ST) {
        copy_side_by_side(at, local, &op->in[1], op->items, op->width / op->items);
        return;
    }
    for (uint32_t i = 0; i < op->out_count; i++) {
        uint32_t size = op->width / op->out_count;
        copy_to_register(at, op->out[i], local + i * size, size);
    }
}

static void forget_local(ShadowLanes at, uint64_t offset, uint32_t size) {
    for (uint32_t byte = 0; byte < size; byte++)
        copy_byte(at, local_shadow(at, offset + byte), &computed_byte);
}

// The replay does not stop at the operations that pass a call's parameters, so they are followed
// from the call and the return. `direction` is -1 for the arguments, which are passed just before
// the call, and 1 for the results, which are passed just after it.
static void pass_parameters(ShadowLanes at, const SimOp *call, int direction) {
    const SimKernel *linked = at.warp->block->launch->linked;
    for (ptrdiff_t pc = call - linked->ops.items + direction; pc >= 0 && pc < linked->ops.count;
         pc += direction) {
        const SimOp *op = &linked->ops.items[pc];
        if (op->source != call->source || !copy_passes_parameter(op))
            return;
        for (uint32_t byte = 0; byte < op->width; byte++)
            copy_byte(at, local_shadow(at, op->target + byte),
                      local_shadow(at, op->displacement + byte));
    }
}

// When a recursive function returns, its registers and parameters come back from a stack that has
// no shadow. So they no longer count as copies.
static void forget_frame(ShadowLanes at, int function) {
    const SimKernel *linked = at.warp->block->launch->linked;
    const SimSlot *registers = &linked->registers[linked->first_registers[function]];
    for (int i = 0; i < linked->module->functions.items[function].registers.count; i++)
        fill_register(at, registers[i], &computed_byte);
    forget_local(at, linked->frames[function].params, linked->frames[function].param_bytes);
}

// Returns those of some lanes that have the same value as the first of them.
static SimLanes lanes_like_first(const uint32_t values[WARP_SIZE], SimLanes lanes) {
    uint32_t first = values[sim_first_lane(lanes)];
    SimLanes alike = 0;
    FOR_LANES (lane, lanes)
        if (values[lane] == first)
            alike |= 1U << lane;
    return alike;
}

// Passes a function's results forwards to each caller. Only a recursive function has a
// `most_depth`.
static void follow_return(ShadowLanes at, const SimOp *op) {
    const SimKernel *linked = at.warp->block->launch->linked;
    const uint32_t *calls = sim_slot(at.warp, op->in[0]); // where each lane was called from
    for (SimLanes left = at.lanes; left;) {
        SimLanes together = lanes_like_first(calls, left);
        pass_parameters(only_lanes(at, together), &linked->ops.items[calls[sim_first_lane(left)]],
                        1);
        left &= ~together;
    }
    if (linked->frames[op->function].most_depth)
        forget_frame(at, op->function);
}

void byte_sources_note_operation(ByteSources *sources, const SimWarp *warp, const SimOp *op,
                                 SimLanes lanes) {
    ShadowLanes at = {
        .sources = sources,
        .warp = warp,
        .lanes = lanes & sim_predicate(warp, op->guard),
    };
    if (op->control == SIM_CALL)
        pass_parameters(at, op, -1);
    else if (op->control == SIM_RETURN)
        follow_return(at, op);
    else if (copy_accesses_parameter(op))
        follow_local(at, op, op->displacement);
    else if (op->space == PTX_SPACE_PARAM)
        fill_outputs(at, op, &constant_byte);
    else if (op->out_count && (op->out[0].bytes || op->out_count > 1))
        follow_registers(at, op); // This clears a load's outputs, until its access fills them in.
}

// Records that the outputs of a load hold the bytes from each lane's address on. An address of 0,
// which stands for a load out of bounds, stays 0 for all of them.
static void note_loaded(ShadowLanes at, const SimOp *op, const uint64_t firsts[WARP_SIZE]) {
    // Each output of a texture fetch is one channel of the texel, and any further ones repeat it.
    uint32_t size = op->source->opcode == PTX_TEX ? sizeof(float) : op->width / op->out_count;
    for (uint32_t i = 0; i < op->out_count; i++)
        for (uint32_t byte = 0; byte < shadowed_bytes(op->out[i]); byte++) {
            ShadowByte *shadow = register_shadow(at.sources, at.warp, op->out[i]) + byte;
            uint64_t *addresses = addresses_of(at.sources, shadow);
            uint32_t distance = (i * size + MIN(byte, size - 1)) % op->width;
            shadow->loaded |= at.lanes;
            FOR_LANES (lane, at.lanes)
                addresses[lane] = firsts[lane] ? firsts[lane] + distance : 0;
        }
}

// Whether an operation's bytes go straight to or from its registers. An atomic's do not, and a
// WMMA instruction deals its bytes out among the lanes.
static bool is_plain_load(const SimOp *op) {
    return op->access == SIM_LOAD && op->out_count && op->source->opcode != PTX_WMMA;
}

static void follow_global_load(ShadowLanes at, const SimAccess *access) {
    uint64_t firsts[WARP_SIZE];
    FOR_LANES (lane, at.lanes)
        firsts[lane] = sim_access_region(access, lane)->address + access->offsets[lane];
    note_loaded(at, access->op, firsts);
}

static void follow_local_access(ShadowLanes at, const SimAccess *access) {
    const SimOp *op = access->op;
    for (SimLanes left = at.lanes; left;) {
        int lane = sim_first_lane(left);
        SimLanes together = access->region ? lanes_like_first(access->offsets, left) : 1U << lane;
        uint32_t offset = sim_access_region(access, lane)->offset + access->offsets[lane];
        if (is_plain_load(op) || op->source->opcode == PTX_ST)
            follow_local(only_lanes(at, together), op, offset);
        else if (op->access != SIM_LOAD)
            forget_local(only_lanes(at, together), offset, op->width);
        left &= ~together;
    }
}

void byte_sources_note_access(ByteSources *sources, const SimAccess *access) {
    ShadowLanes at = {.sources = sources, .warp = access->warp, .lanes = access->lanes};
    SimLanes global = sim_access_lanes_in(access, PTX_SPACE_GLOBAL);
    if (global && is_plain_load(access->op))
        follow_global_load(only_lanes(at, global), access);
    follow_local_access(only_lanes(at, sim_access_lanes_in(access, PTX_SPACE_LOCAL)), access);
}

void byte_sources_note_bad_access(ByteSources *sources, const SimWarp *warp,
                                  const SimFault *fault) {
    static const uint64_t nowhere[WARP_SIZE];
    ShadowLanes at = {.sources = sources, .warp = warp, .lanes = 1U << fault->thread % WARP_SIZE};
    if (is_plain_load(fault->op))
        note_loaded(at, fault->op, nowhere);
}

static ByteSource source_in_lane(const ByteSources *sources, const ShadowByte *byte, int lane) {
    if (!(byte->loaded >> lane & 1))
        return (ByteSource){.kind = byte->constants >> lane & 1 ? BYTE_CONSTANT : BYTE_COMPUTED};
    uint64_t address = sources->rows.items[byte->row - 1].addresses[lane];
    return (ByteSource){.kind = address ? BYTE_LOADED : BYTE_STRAY, .address = address};
}

// Gives the source of each byte that a lane is about to store.
void byte_sources_of_store(const ByteSources *sources, const SimAccess *store, int lane,
                           ByteSource stored[SIM_WIDEST_ACCESS]) {
    const SimOp *op = store->op;
    uint32_t size = op->width / op->items;
    for (uint32_t item = 0; item < op->items; item++)
        for (uint32_t byte = 0; byte < size; byte++) {
            const ShadowByte *shadow = operand_shadow(sources, store->warp, op->in[1 + item], byte);
            stored[item * size + byte] = source_in_lane(sources, shadow, lane);
        }
}
