// A float that is not finite has one of three sources. Arithmetic on finite numbers may have *made*
// it: that operation is its origin, and stays so when an infinity turns into a NaN. It may be a
// *literal* infinity, which the code has as a constant. Or it is *foreign*: it came in from memory
// or as a constant NaN. A foreign value has no taint, and nor has anything computed from one. But
// an earlier launch may have made a foreign infinity, so the step that turns it into a NaN is
// noted.
//
// A literal is mostly meant, as a mask or as the start of a maximum. But logf and exp return
// literals too, so they are followed, and judged when they become a NaN.
//
// A taint counts only while its value is not finite. So fmaxf, a test or 1 / x drops it unaided.
#include "analysis/hazards/non_finite.h"

#include "analysis/hazards/floats.h"
#include "sim/fragment.h"

enum { LOWEST_HALF = 0xfbff }; // These are the bits of -65504.

// The bits of an operation's outputs.
typedef struct {
    uint64_t bits[SIM_MOST_OUTS][WARP_SIZE];
} Outputs;

// One lane of an operation that is about to give a result that is not finite.
typedef struct {
    const BadValues *values;
    const SimWarp *warp;
    const SimOp *op;
    int lane;
    int result; // a set of FLOAT_ flags
} FloatStep;

// What the inputs of such an operation have.
typedef struct {
    int foreign;     // the set of FLOAT_ flags of those that are foreign
    BadValue blamed; // the input that is most to blame, if any is not finite
} FloatInputs;

static bool is_literal(BadValue value) {
    return value.origin.cause == CAUSE_PLUS_INFINITY || value.origin.cause == CAUSE_MINUS_INFINITY;
}

static bool is_matrix_product(const SimOp *op) {
    return op->control == SIM_COLLECTIVE;
}

static PtxType input_type(const SimOp *op, int input) {
    if (!is_matrix_product(op))
        return op->source->opcode == PTX_CVT ? op->source->source_type : op->source->type;

    for (MatrixRole role = MATRIX_A; role < MATRIX_D; role++) {
        Fragment fragment = fragment_of(op->source, role);
        if (input < fragment.registers)
            return fragment.type;
        input -= fragment.registers;
    }
    return PTX_NO_TYPE;
}

// A fragment's register is full of cells, whatever type the instruction names.
static int classify(const SimOp *op, PtxType type, SimSlot slot, uint64_t bits) {
    return floats_classify(type, bits, is_matrix_product(op) ? slot.bytes : ptx_type_bytes(type));
}

static int classify_input(const FloatStep *step, int input, int lane) {
    SimSlot slot = step->op->in[input];
    uint64_t bits = sim_lane_value(step->warp, slot, lane);
    return classify(step->op, input_type(step->op, input), slot, bits);
}

// The functions of the maths library have no lines. Apart from `nan`, they return a constant NaN
// for an argument that is outside their domain. Only the -G form keeps them as functions.
static bool is_in_maths_function(const SimKernel *linked, const SimOp *op) {
    const PtxFunction *function = &linked->module->functions.items[op->function];
    return function->is_library && !op->source->place.line && !strstr(function->name, "nan");
}

// Returns the taint of an input, which may be a constant.
static BadValue input_value(const FloatStep *step, int input, int lane) {
    const SimOp *op = step->op;
    if (sim_is_register(op->in[input])) {
        BadValue value = bad_values_in(step->values, step->warp, op->in[input], lane);
        return value.origin.cause == CAUSE_WRAPPED ? (BadValue){0} : value;
    }

    int set = classify_input(step, input, lane);
    if (set & FLOAT_MINUS_INFINITY)
        return bad_values_new(step->warp, op, lane, CAUSE_MINUS_INFINITY);
    if (set & FLOAT_PLUS_INFINITY)
        return bad_values_new(step->warp, op, lane, CAUSE_PLUS_INFINITY);
    if (set & FLOAT_NAN && is_in_maths_function(step->values->linked, op))
        return bad_values_new(step->warp, op, lane, CAUSE_OUTSIDE_DOMAIN);
    return (BadValue){0};
}

// A cell of a matrix product may come from any lane. A minimum or a maximum drops one input.
static FloatInputs survey_inputs(const FloatStep *step) {
    const SimOp *op = step->op;
    bool chooses = op->source->opcode == PTX_MIN || op->source->opcode == PTX_MAX;
    int relevant = chooses ? step->result & FLOAT_NON_FINITE : FLOAT_NON_FINITE;

    FloatInputs inputs = {0};
    for (int i = 0; i < op->in_count; i++)
        FOR_LANES (lane, is_matrix_product(op) ? ~0U : 1U << step->lane) {
            int set = classify_input(step, i, lane) & relevant;
            if (!set)
                continue;
            BadValue value = input_value(step, i, lane);
            if (!value.bits)
                inputs.foreign |= set;
            else if (!inputs.blamed.bits || (is_literal(inputs.blamed) && !is_literal(value)))
                inputs.blamed = value;
        }
    return inputs;
}

// A mask such as -1e9, or a constant such as FLT_MAX, is meant to stand for an infinite half.
static bool is_half_mask(const FloatStep *step) {
    const SimOp *op = step->op;
    bool is_negative = !(step->result & FLOAT_PLUS_INFINITY);
    uint32_t first = (uint32_t)sim_lane_value(step->warp, op->in[0], step->lane);
    if (op->source->opcode == PTX_CVT)
        return is_negative || bad_values_is_literal(step->values, step->warp, first);

    for (int i = 0; is_negative && i < op->in_count; i++)
        if ((uint16_t)sim_lane_value(step->warp, op->in[i], step->lane) == LOWEST_HALF)
            return true;
    return false;
}

// Says why finite inputs have given a result that is not.
static FindingCause why_made(const FloatStep *step) {
    const SimOp *op = step->op;
    PtxOpcode opcode = op->source->opcode;
    bool divides = opcode == PTX_DIV || opcode == PTX_RCP || opcode == PTX_RSQRT;
    if (divides && classify_input(step, op->in_count - 1, step->lane) & FLOAT_ZERO)
        return CAUSE_ZERO_DIVISOR;
    if (step->result & FLOAT_NAN && !is_matrix_product(op))
        return CAUSE_OUTSIDE_DOMAIN;
    if (opcode == PTX_LG2)
        return CAUSE_MINUS_INFINITY;

    if (ptx_type_item(op->source->type) != PTX_F16)
        return CAUSE_FLOAT_OVERFLOW;
    return is_half_mask(step) ? CAUSE_MINUS_INFINITY : CAUSE_HALF_OVERFLOW;
}

// Judges a literal that has become a NaN. One mask less another is left alone: a row that is all
// masked gives that, and is mostly padding.
static BadValue literal_as_nan(const FloatStep *step, BadValue literal) {
    PtxOpcode opcode = step->op->source->opcode;
    bool multiplies = opcode == PTX_MUL || opcode == PTX_FMA;
    if (multiplies &&
        (classify_input(step, 0, step->lane) | classify_input(step, 1, step->lane)) & FLOAT_ZERO)
        return bad_values_new(step->warp, step->op, step->lane, CAUSE_INFINITY_TIMES_ZERO);
    if (literal.origin.cause == CAUSE_MINUS_INFINITY)
        return (BadValue){0};

    // logf makes its NaN for a negative x as x * infinity + infinity.
    bool is_logarithm =
        opcode == PTX_FMA && ptx_same_place(literal.origin.op->place, step->op->place);
    literal.origin.cause = is_logarithm ? CAUSE_OUTSIDE_DOMAIN : CAUSE_FLOAT_OVERFLOW;
    return literal;
}

// The compiler does not fold `0.0f / 0.0f`, which is one way to write a constant NaN.
static bool divides_by_written_zero(const FloatStep *step) {
    return step->op->source->opcode == PTX_DIV && !sim_is_register(step->op->in[1]) &&
           classify_input(step, 1, step->lane) & FLOAT_ZERO;
}

static BadValue judge_result(const FloatStep *step) {
    FloatInputs inputs = survey_inputs(step);
    bool is_foreign = inputs.foreign & FLOAT_NAN || (inputs.foreign && !(step->result & FLOAT_NAN));
    if (is_foreign || divides_by_written_zero(step))
        return (BadValue){0};
    if (inputs.foreign && (!inputs.blamed.bits || is_literal(inputs.blamed)))
        return bad_values_new(step->warp, step->op, step->lane, CAUSE_GIVEN_INFINITY);
    if (!inputs.blamed.bits)
        return bad_values_new(step->warp, step->op, step->lane, why_made(step));
    if (!is_literal(inputs.blamed))
        return inputs.blamed;
    if (step->result & FLOAT_NAN)
        return literal_as_nan(step, inputs.blamed);

    if (step->result & FLOAT_MINUS_INFINITY)
        inputs.blamed.origin.cause = CAUSE_MINUS_INFINITY;
    return inputs.blamed;
}

// An observer is shown an operation before it runs. So this runs it to see its outputs, and then
// gives them their old values back.
static void preview(const SimWarp *warp, const SimOp *op, SimLanes lanes, Outputs *outputs) {
    Outputs old;
    for (int i = 0; i < op->out_count; i++)
        memcpy(old.bits[i], sim_slot(warp, op->out[i]), (size_t)op->out[i].bytes * WARP_SIZE);

    op->step(op, &warp->block->warps[warp->index], lanes);
    for (int i = 0; i < op->out_count; i++)
        FOR_LANES (lane, lanes)
            outputs->bits[i][lane] = sim_lane_value(warp, op->out[i], lane);

    for (int i = 0; i < op->out_count; i++)
        memcpy(sim_slot(warp, op->out[i]), old.bits[i], (size_t)op->out[i].bytes * WARP_SIZE);
}

static void follow_arithmetic(FloatStep step, SimLanes lanes, BadResults *results) {
    const SimOp *op = step.op;
    Outputs outputs;
    preview(step.warp, op, lanes, &outputs);
    FOR_LANES (lane, lanes) {
        step.lane = lane;
        step.result = 0;
        for (int i = 0; i < op->out_count; i++)
            step.result |= classify(op, op->source->type, op->out[i], outputs.bits[i][lane]);
        if (step.result & FLOAT_NON_FINITE)
            bad_results_add(results, lane, judge_result(&step));
    }
}

// Floats are packed in words, and have their signs changed, by operations on bits.
static bool may_copy_float(const SimOp *op) {
    switch (op->source->opcode) {
    case PTX_MOV:
    case PTX_SELP:
    case PTX_CVT:
    case PTX_PRMT:
    case PTX_AND:
    case PTX_OR:
    case PTX_XOR:
    case PTX_SHL:
    case PTX_SHR: return !op->is_glue;
    default: return false;
    }
}

// Returns the taint of the input that a selp chooses, or else of the first that has any.
static BadValue copied_value(const FloatStep *step, int lane) {
    const SimOp *op = step->op;
    if (op->source->opcode == PTX_SELP)
        return input_value(step, sim_lane_value(step->warp, op->in[2], lane) ? 0 : 1, lane);

    BadValue value = {0};
    for (int i = 0; i < op->in_count && !value.bits; i++)
        value = input_value(step, i, lane);
    return value;
}

void non_finite_follow(const NonFinite *search, const SimWarp *warp, const SimOp *op,
                       SimLanes lanes, BadResults *results) {
    FloatStep step = {.values = search->values, .warp = warp, .op = op};
    if (floats_are_computed_by(op))
        follow_arithmetic(step, lanes, results);
    else if (may_copy_float(op))
        FOR_LANES (lane, lanes)
            bad_results_add(results, lane, copied_value(&step, lane));
}

// A float has room for almost any result, so an infinite one is mostly meant. A half has not.
static bool is_worth_reporting(BadValue value, PtxType type, int set) {
    if (!value.bits || is_literal(value) || value.origin.cause == CAUSE_WRAPPED)
        return false;
    bool is_half = ptx_type_item(type) == PTX_F16 || value.origin.cause == CAUSE_HALF_OVERFLOW;
    return set & (is_half ? FLOAT_NON_FINITE : FLOAT_NAN);
}

static void note_stored_item(NonFinite *search, const SimAccess *access, int lane, int item) {
    const SimOp *op = access->op;
    const SimRegion *region = sim_access_region(access, lane);
    PtxType type = floats_stored_type(op, region);
    int size = (int)op->width / MAX(op->items, 1);
    int set = floats_classify(type, sim_lane_value(access->warp, op->in[1 + item], lane), size);
    if (!(set & FLOAT_NON_FINITE))
        return;
    BadValue value = bad_values_stored(search->values, access, lane, item);
    if (!is_worth_reporting(value, type, set)) {
        if (!value.bits || value.origin.cause != CAUSE_FLOAT_OVERFLOW)
            return;
        value.origin.cause = CAUSE_STORED_INFINITY;
    }

    NonFiniteStore *store = ARRAY_PUSH(&search->stores);
    store->address = region->address + access->offsets[lane] + (uint64_t)(item * size);
    store->finding =
        bad_values_finding(search->values, FINDING_NON_FINITE, access->warp, value.origin, op);
    store->finding.is_nan = (set & FLOAT_NAN) != 0;
}

void non_finite_note_store(NonFinite *search, const SimAccess *access) {
    FOR_LANES (lane, sim_access_lanes_in(access, PTX_SPACE_GLOBAL))
        for (int item = 0; item < MAX(access->op->items, 1); item++)
            note_stored_item(search, access, lane, item);
}

void non_finite_end_block(NonFinite *search, Findings *findings) {
    for (int i = 0; i < search->stores.count; i++)
        if (bad_values_at(search->values, search->stores.items[i].address).bits)
            findings_add(findings, &search->stores.items[i].finding);
    search->stores.count = 0;
}
