#include "analysis/hazards/taint.h"

#include "base/bits.h"

#include <stdlib.h>

enum { MOST_BITWISE_SLOTS = 4, SLOT_ROOM = 8 * WARP_SIZE };

static uint64_t slot_bits(SimSlot slot) {
    return bits_low(slot.bytes ? 8 * (uint64_t)slot.bytes : 1);
}

void taints_clear(Taints *taints, const SimWarp *warp, SimSlot slot, SimLanes lanes) {
    Taint *taint = taints_find(taints, warp, slot, lanes);
    if (taint)
        taint->lanes &= ~lanes;
}

void taints_set(Taints *taints, const SimWarp *warp, SimSlot slot, int lane, uint64_t bits,
                TaintOrigin origin) {
    if (!(bits &= slot_bits(slot))) {
        taints_clear(taints, warp, slot, 1U << lane);
        return;
    }
    if (!taints->by_warp[warp->index])
        taints->by_warp[warp->index] = memory_alloc(
            warp->block->launch->linked->register_bytes / sizeof(SimLanes), sizeof(void *));
    Taint **taint = &taints->by_warp[warp->index][slot.offset / sizeof(SimLanes)];
    if (!*taint)
        *taint = *ARRAY_PUSH(&taints->all) = memory_alloc(1, sizeof(Taint));
    (*taint)->lanes |= 1U << lane;
    (*taint)->bits[lane] = bits;
    (*taint)->origins[lane] = origin;
    taints->tainted_warps |= 1U << warp->index;
    warp->block->is_traced = true;
}

// nvcc moves a variable between registers where the source does nothing with it. So a variable is
// first read by the first operation that is not a move.
TaintOrigin taints_read(const Taints *taints, const SimWarp *warp, const SimOp *op, int input,
                        int lane) {
    TaintOrigin origin =
        taints_find(taints, warp, input < 0 ? op->guard : op->in[input], 1U << lane)->origins[lane];
    if (origin.op || op->source->opcode == PTX_MOV)
        return origin;
    return (TaintOrigin){
        .op = op,
        .region = NULL,
        .offset = (uint32_t)MAX(input, 0),
        .thread = (uint16_t)(warp->index * WARP_SIZE + lane),
        .barriers = taints->barriers,
        .cause = CAUSE_VARIABLE,
    };
}

// Whether each bit of the result depends on at most one bit of each input.
static bool is_bitwise(const SimOp *op) {
    const PtxInstruction *source = op->source;
    if (op->in_count > MOST_BITWISE_SLOTS || op->out_count > MOST_BITWISE_SLOTS || op->is_glue)
        return false;
    switch (source->opcode) {
    case PTX_CVT:
        return !ptx_type_is_float(source->type) && !ptx_type_is_float(source->source_type);
    case PTX_MOV:
    case PTX_AND:
    case PTX_OR:
    case PTX_NOT:
    case PTX_SHL:
    case PTX_SHR:
    case PTX_SHF:
    case PTX_PRMT:
    case PTX_BFE:
    case PTX_BFI:
    case PTX_SELP: return true;
    default: return false;
    }
}

// Runs a bitwise operation twice, with all tainted bits 0 and then 1. The results differ in the
// bits that are tainted.
static void run_both_ways(const SimWarp *warp, const SimOp *op, const Taint *const *inputs,
                          uint64_t bits[MOST_BITWISE_SLOTS][WARP_SIZE]) {
    _Alignas(64) uint8_t bank[2 * MOST_BITWISE_SLOTS * SLOT_ROOM] = {0};
    SimWarp scratch = {
        .banks = {bank}, .block = warp->block, .index = warp->index, .present = warp->present};
    SimOp copy = *op;
    for (int way = 0; way < 2; way++) {
        for (int i = 0; i < op->in_count; i++) {
            SimSlot slot = {.offset = (uint32_t)i * SLOT_ROOM, .bytes = op->in[i].bytes};
            memcpy(sim_slot(&scratch, slot), sim_slot(warp, op->in[i]),
                   slot.bytes ? (size_t)slot.bytes * WARP_SIZE : sizeof(SimLanes));
            FOR_LANES (lane, inputs[i] ? inputs[i]->lanes : 0) {
                uint64_t value = sim_lane_value(&scratch, slot, lane);
                uint64_t unset = inputs[i]->bits[lane];
                sim_set_lane(&scratch, slot, lane, way ? value | unset : value & ~unset);
            }
            slot.negated = op->in[i].negated;
            copy.in[i] = slot;
        }
        for (int i = 0; i < op->out_count; i++)
            copy.out[i].offset = (uint32_t)(MOST_BITWISE_SLOTS + i) * SLOT_ROOM;
        copy.step(&copy, &scratch, warp->present);
        for (int i = 0; i < op->out_count; i++)
            FOR_LANES (lane, warp->present)
                bits[i][lane] ^= sim_lane_value(&scratch, copy.out[i], lane);
    }
}

// The tainted bits of an input that the operation looks at.
static uint64_t bits_read(const SimWarp *warp, const SimOp *op, const Taint *const *inputs,
                          int input, int lane) {
    const PtxInstruction *source = op->source;
    if (!inputs[input] || !(inputs[input]->lanes >> lane & 1))
        return 0;
    bool is_factor = (source->opcode == PTX_MUL || source->opcode == PTX_MAD) && input < 2 &&
                     !ptx_type_is_float(source->type);
    if (is_factor && !(inputs[1 - input] && inputs[1 - input]->lanes >> lane & 1) &&
        sim_lane_value(warp, op->in[1 - input], lane) == 0)
        return 0;
    int bytes = ptx_type_bytes(source->source_type ? source->source_type : source->type);
    return inputs[input]->bits[lane] &
           (bytes == 1 || bytes == 2 ? bits_low(8 * (uint64_t)bytes) : UINT64_MAX);
}

// A carry runs only upwards, so an integer sum or product keeps the bits below the lowest tainted
// one.
static uint64_t spread(const PtxInstruction *source, uint64_t bits) {
    PtxOpcode opcode = source->opcode;
    bool carries =
        (opcode == PTX_ADD || opcode == PTX_SUB || opcode == PTX_MUL || opcode == PTX_MAD) &&
        !ptx_type_is_float(source->type) && !(source->modifiers & PTX_MOD(HI));
    return opcode == PTX_XOR || !bits ? bits : carries ? bits | (0 - bits) : UINT64_MAX;
}

void taints_propagate(Taints *taints, const SimWarp *warp, const SimOp *op, SimLanes lanes) {
    const Taint *inputs[SIM_MOST_INS] = {0};
    SimLanes tainted = 0;
    for (int i = 0; i < op->in_count; i++)
        if ((inputs[i] = taints_find(taints, warp, op->in[i], lanes)))
            tainted |= inputs[i]->lanes & lanes;
    for (int i = 0; i < op->out_count; i++)
        taints_clear(taints, warp, op->out[i], lanes & ~tainted);
    if (!tainted)
        return;
    uint64_t exact[MOST_BITWISE_SLOTS][WARP_SIZE] = {0};
    bool is_exact = is_bitwise(op);
    if (is_exact)
        run_both_ways(warp, op, inputs, exact);
    FOR_LANES (lane, tainted) {
        bool is_choice = op->source->opcode == PTX_SELP,
             is_copy = is_exact && !(is_choice && bits_read(warp, op, inputs, 2, lane));
        uint64_t bits = 0;
        TaintOrigin origin = {0};
        for (int i = op->in_count - 1; i >= 0; i--) {
            bool is_dropped =
                is_copy && is_choice && i == (int)sim_lane_value(warp, op->in[2], lane);
            uint64_t own = is_dropped ? 0 : bits_read(warp, op, inputs, i, lane);
            origin = own ? taints_read(taints, warp, op, i, lane) : origin;
            bits |= own;
        }
        origin.is_derived |= !is_copy;
        for (int i = 0; i < op->out_count; i++)
            taints_set(taints, warp, op->out[i], lane,
                       is_copy && bits ? exact[i][lane] : spread(op->source, bits), origin);
    }
}

static FindingCause absence_of(const SimWarp *warp, int lane) {
    return !(warp->present >> lane & 1) ? CAUSE_NO_SUCH_LANE
           : !(warp->live >> lane & 1)  ? CAUSE_EXITED_LANE
                                        : CAUSE_UNMASKED_LANE;
}

void taints_shuffle(Taints *taints, const SimWarp *warp, const SimOp *op, SimLanes lanes,
                    bool taints_absent) {
    const Taint *input = taints_find(taints, warp, op->in[0], lanes);
    Taint result;
    result.lanes = 0;
    FOR_LANES (lane, input || taints_absent ? lanes : 0) {
        SimLanes mask = sim_collective_mask(op, warp, lane);
        int from = sim_shuffle_source(op, warp, lane);
        from = from < 0 ? lane : from;
        if (taints_absent && from != lane && mask >> lane & 1 && !((lanes & mask) >> from & 1)) {
            result.bits[lane] = UINT32_MAX;
            result.origins[lane] = (TaintOrigin){
                .op = op,
                .region = NULL,
                .offset = (uint32_t)from,
                .thread = (uint16_t)(warp->index * WARP_SIZE + lane),
                .barriers = taints->barriers,
                .cause = (uint8_t)absence_of(warp, from),
            };
        } else if (input && (input->lanes & lanes) >> from & 1) {
            result.bits[lane] = input->bits[from];
            result.origins[lane] = taints_read(taints, warp, op, 0, from);
        } else {
            continue;
        }
        result.lanes |= 1U << lane;
    }
    for (int i = 0; i < op->out_count; i++)
        taints_clear(taints, warp, op->out[i], lanes);
    FOR_LANES (lane, result.lanes)
        taints_set(taints, warp, op->out[0], lane, result.bits[lane], result.origins[lane]);
}

void taints_reset(Taints *taints) {
    for (int i = 0; i < taints->all.count && taints->tainted_warps; i++)
        taints->all.items[i]->lanes = 0;
    taints->tainted_warps = taints->barriers = 0;
}

void taints_free(Taints *taints) {
    for (int i = 0; i < taints->all.count; i++)
        free(taints->all.items[i]);
    for (int i = 0; i < COUNT_OF(taints->by_warp); i++)
        free(taints->by_warp[i]);
    free(taints->all.items);
}
