// A register's bits are *tainted* if they hold a value that nobody set, and that value's *origin*
// is where it was first read. Taint is followed bit by bit, because the compiler packs a struct's
// fields and its padding into one register. A *bitwise* operation, such as a move or a shift, is
// followed exactly: it is run twice on a scratch warp, with the tainted bits as zeros and then as
// ones, and the results are compared. Arithmetic *spreads* the taint over all the bits that it
// might reach.
#include "analysis/hazards/taint.h"

#include "base/bits.h"

#include <stdlib.h>

// A scratch warp has room for this many inputs and as many outputs, of this many bytes each.
enum { MOST_BITWISE_SLOTS = 4, SCRATCH_SLOT_BYTES = sizeof(uint64_t) * WARP_SIZE };

enum { SELP_CONDITION = 2 }; // This input of a selp chooses between the first two.

// An operation that is about to run, with the taint of each input, which is NULL if it has none.
typedef struct {
    const SimWarp *warp;
    const SimOp *op;
    const Taint *inputs[SIM_MOST_INS];
} TaintedOp;

// The tainted bits of each output of a bitwise operation, by lane.
typedef struct {
    uint64_t bits[MOST_BITWISE_SLOTS][WARP_SIZE];
} ExactTaint;

static void clear_lanes(Taints *taints, const SimWarp *warp, SimSlot slot, SimLanes lanes) {
    Taint *taint = taints_find(taints, warp, slot, lanes);
    if (taint)
        taint->lanes &= ~lanes;
}

void taints_clear_outputs(Taints *taints, const SimWarp *warp, const SimOp *op, SimLanes lanes) {
    for (int i = 0; i < op->out_count; i++)
        clear_lanes(taints, warp, op->out[i], lanes);
}

// Finds a register's taint, or adds one with no lanes.
static Taint *get_taint(Taints *taints, const SimWarp *warp, SimSlot slot) {
    if (!taints->by_warp[warp->index]) {
        size_t words = warp->block->launch->linked->register_bytes / sizeof(SimLanes);
        taints->by_warp[warp->index] = memory_alloc(words, sizeof(void *));
    }

    Taint **taint = &taints->by_warp[warp->index][slot.offset / sizeof(SimLanes)];
    if (!*taint) {
        *taint = memory_alloc(1, sizeof(Taint));
        *ARRAY_PUSH(&taints->all) = *taint;
    }
    return *taint;
}

void taints_set(Taints *taints, const SimWarp *warp, SimSlot slot, int lane, uint64_t bits,
                TaintOrigin origin) {
    bool is_predicate = slot.bytes == 0;
    bits &= is_predicate ? 1 : bits_low_bytes(slot.bytes);
    if (!bits) {
        clear_lanes(taints, warp, slot, 1U << lane);
        return;
    }

    Taint *taint = get_taint(taints, warp, slot);
    taint->lanes |= 1U << lane;
    taint->bits[lane] = bits;
    taint->origins[lane] = origin;
    taints->tainted_warps |= 1U << warp->index;
    warp->block->is_traced = true; // From now on, the simulator shows every operation.
}

// nvcc moves a variable between registers where the source does nothing with it. So a variable is
// first read by the first operation that is not a move.
TaintOrigin taints_origin(const Taints *taints, const SimWarp *warp, const SimOp *op, int input,
                          int lane) {
    const Taint *taint = taints_find(taints, warp, taints_input_slot(op, input), 1U << lane);
    if (taint->origins[lane].op || op->source->opcode == PTX_MOV)
        return taint->origins[lane];

    return (TaintOrigin){
        .op = op,
        .input = input == TAINT_GUARD ? 0 : (uint32_t)input,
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

// Copies an input to the scratch warp, with `filler` in its tainted bits. Returns its slot there.
static SimSlot copy_input(const TaintedOp *tainted, int input, const SimWarp *scratch,
                          uint64_t filler) {
    SimSlot original = tainted->op->in[input];
    SimSlot copy = {.offset = (uint32_t)input * SCRATCH_SLOT_BYTES, .bytes = original.bytes};
    size_t size = copy.bytes ? (size_t)copy.bytes * WARP_SIZE : sizeof(SimLanes);
    memcpy(sim_slot(scratch, copy), sim_slot(tainted->warp, original), size);

    const Taint *taint = tainted->inputs[input];
    FOR_LANES (lane, taint ? taint->lanes : 0) {
        uint64_t known = sim_lane_value(scratch, copy, lane) & ~taint->bits[lane];
        sim_set_lane(scratch, copy, lane, known | (filler & taint->bits[lane]));
    }
    copy.negated = original.negated;
    return copy;
}

// Runs a bitwise operation twice, with all tainted bits 0 and then 1. The results differ in the
// bits that are tainted.
static void find_exact_taint(const TaintedOp *tainted, ExactTaint *exact) {
    const SimWarp *warp = tainted->warp;
    _Alignas(64) uint8_t bank[2 * MOST_BITWISE_SLOTS * SCRATCH_SLOT_BYTES] = {0};
    SimWarp scratch = {
        .banks = {bank},
        .block = warp->block,
        .index = warp->index,
        .present = warp->present,
    };
    SimOp op = *tainted->op;
    for (int i = 0; i < op.out_count; i++)
        op.out[i].offset = (uint32_t)(MOST_BITWISE_SLOTS + i) * SCRATCH_SLOT_BYTES;

    *exact = (ExactTaint){0};
    const uint64_t fillers[] = {0, UINT64_MAX};
    for (int run = 0; run < COUNT_OF(fillers); run++) {
        for (int i = 0; i < op.in_count; i++)
            op.in[i] = copy_input(tainted, i, &scratch, fillers[run]);
        op.step(&op, &scratch, warp->present);
        for (int i = 0; i < op.out_count; i++)
            FOR_LANES (lane, warp->present)
                exact->bits[i][lane] ^= sim_lane_value(&scratch, op.out[i], lane);
    }
}

static bool is_input_tainted(const TaintedOp *tainted, int input, int lane) {
    return tainted->inputs[input] && bits_has(tainted->inputs[input]->lanes, lane);
}

// Whether an input is one factor of an integer product, and the other is an untainted 0.
static bool is_multiplied_by_zero(const TaintedOp *tainted, int input, int lane) {
    const PtxInstruction *source = tainted->op->source;
    bool is_product = source->opcode == PTX_MUL || source->opcode == PTX_MAD;
    if (!is_product || input > 1 || ptx_type_is_float(source->type))
        return false;

    int other = 1 - input;
    return !is_input_tainted(tainted, other, lane) &&
           sim_lane_value(tainted->warp, tainted->op->in[other], lane) == 0;
}

// Returns the tainted bits of an input that can make a difference to the operation.
static uint64_t tainted_bits_read(const TaintedOp *tainted, int input, int lane) {
    if (!is_input_tainted(tainted, input, lane) || is_multiplied_by_zero(tainted, input, lane))
        return 0;

    // A value of one or two bytes has a register of four, whose upper bytes are ignored.
    const PtxInstruction *source = tainted->op->source;
    int bytes = ptx_type_bytes(source->source_type ? source->source_type : source->type);
    uint64_t bits = tainted->inputs[input]->bits[lane];
    return bytes == 1 || bytes == 2 ? bits & bits_low_bytes((uint64_t)bytes) : bits;
}

// Returns the bits of a result that the tainted `bits` of its inputs might reach.
static uint64_t spread_taint(const PtxInstruction *source, uint64_t bits) {
    PtxOpcode opcode = source->opcode;
    if (opcode == PTX_XOR || !bits)
        return bits;

    // A carry runs only upwards, so an integer sum or product spares the bits below the lowest.
    bool is_sum_or_product =
        opcode == PTX_ADD || opcode == PTX_SUB || opcode == PTX_MUL || opcode == PTX_MAD;
    if (is_sum_or_product && !ptx_type_is_float(source->type) && !(source->modifiers & PTX_MOD(HI)))
        return UINT64_MAX << __builtin_ctzll(bits);
    return UINT64_MAX;
}

// Taints one lane of an operation's outputs. `exact` is NULL unless the operation is bitwise.
static void propagate_lane(Taints *taints, const TaintedOp *tainted, const ExactTaint *exact,
                           int lane) {
    const SimWarp *warp = tainted->warp;
    const SimOp *op = tainted->op;

    // A selp copies one input and drops the other, unless its condition is tainted.
    bool is_copy = exact;
    int dropped_input = -1;
    if (is_copy && op->source->opcode == PTX_SELP) {
        if (tainted_bits_read(tainted, SELP_CONDITION, lane))
            is_copy = false;
        else
            dropped_input = sim_lane_value(warp, op->in[SELP_CONDITION], lane) ? 1 : 0;
    }

    // The result takes its origin from the first input that taints it.
    uint64_t bits = 0;
    TaintOrigin origin = {0};
    for (int i = 0; i < op->in_count; i++) {
        uint64_t more = i == dropped_input ? 0 : tainted_bits_read(tainted, i, lane);
        if (more && !bits)
            origin = taints_origin(taints, warp, op, i, lane);
        bits |= more;
    }
    if (!is_copy)
        origin.is_derived = true;

    for (int i = 0; i < op->out_count; i++) {
        uint64_t result = is_copy && bits ? exact->bits[i][lane] : spread_taint(op->source, bits);
        taints_set(taints, warp, op->out[i], lane, result, origin);
    }
}

void taints_propagate(Taints *taints, const SimWarp *warp, const SimOp *op, SimLanes lanes) {
    TaintedOp tainted = {.warp = warp, .op = op};
    SimLanes tainted_lanes = 0;
    for (int i = 0; i < op->in_count; i++) {
        tainted.inputs[i] = taints_find(taints, warp, op->in[i], lanes);
        if (tainted.inputs[i])
            tainted_lanes |= tainted.inputs[i]->lanes & lanes;
    }
    taints_clear_outputs(taints, warp, op, lanes & ~tainted_lanes);
    if (!tainted_lanes)
        return;

    ExactTaint exact;
    bool is_exact = is_bitwise(op);
    if (is_exact)
        find_exact_taint(&tainted, &exact);
    FOR_LANES (lane, tainted_lanes)
        propagate_lane(taints, &tainted, is_exact ? &exact : NULL, lane);
}

// Whether one of the `lanes` of a shuffle reads from a lane that takes no part in it. A lane that
// is missing from its own mask is another mistake, which is reported elsewhere.
static bool reads_absent_lane(const SimWarp *warp, const SimOp *op, SimLanes lanes, int lane,
                              int source_lane) {
    SimLanes mask = sim_collective_mask(op, warp, lane);
    return source_lane != lane && bits_has(mask, lane) && !bits_has(lanes & mask, source_lane);
}

static FindingCause why_absent(const SimWarp *warp, int lane) {
    if (!bits_has(warp->present, lane))
        return CAUSE_NO_SUCH_LANE;
    return bits_has(warp->live, lane) ? CAUSE_UNMASKED_LANE : CAUSE_EXITED_LANE;
}

static TaintOrigin absent_lane_origin(const Taints *taints, const SimWarp *warp, const SimOp *op,
                                      int lane, int source_lane) {
    return (TaintOrigin){
        .op = op,
        .source_lane = (uint32_t)source_lane,
        .thread = (uint16_t)(warp->index * WARP_SIZE + lane),
        .barriers = taints->barriers,
        .cause = (uint8_t)why_absent(warp, source_lane),
    };
}

// With `taints_absent`, a value from a lane that takes no part is tainted too. The output may be
// the input's register, so all lanes are worked out before any is set.
void taints_shuffle(Taints *taints, const SimWarp *warp, const SimOp *op, SimLanes lanes,
                    bool taints_absent) {
    const Taint *input = taints_find(taints, warp, op->in[0], lanes);
    if (!input && !taints_absent) {
        taints_clear_outputs(taints, warp, op, lanes);
        return;
    }

    Taint result; // It is too large to zero at every shuffle.
    result.lanes = 0;
    FOR_LANES (lane, lanes) {
        int source_lane = sim_shuffle_source(op, warp, lane);
        if (source_lane < 0)
            source_lane = lane;

        if (taints_absent && reads_absent_lane(warp, op, lanes, lane, source_lane)) {
            result.lanes |= 1U << lane;
            result.bits[lane] = UINT32_MAX;
            result.origins[lane] = absent_lane_origin(taints, warp, op, lane, source_lane);
        } else if (input && bits_has(input->lanes & lanes, source_lane)) {
            result.lanes |= 1U << lane;
            result.bits[lane] = input->bits[source_lane];
            result.origins[lane] = taints_origin(taints, warp, op, 0, source_lane);
        }
    }

    taints_clear_outputs(taints, warp, op, lanes);
    FOR_LANES (lane, result.lanes)
        taints_set(taints, warp, op->out[0], lane, result.bits[lane], result.origins[lane]);
}

void taints_reset(Taints *taints) {
    if (taints->tainted_warps)
        for (int i = 0; i < taints->all.count; i++)
            taints->all.items[i]->lanes = 0;
    taints->tainted_warps = 0;
    taints->barriers = 0;
}

void taints_free(Taints *taints) {
    for (int i = 0; i < taints->all.count; i++)
        free(taints->all.items[i]);
    for (int i = 0; i < COUNT_OF(taints->by_warp); i++)
        free(taints->by_warp[i]);
    free(taints->all.items);
}
