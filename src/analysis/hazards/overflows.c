// An int that has wrapped round differs from its exact value by a multiple of 2^32. That multiple
// is its *excess*, and is kept as its taint's bits. Sums and products are done again with the exact
// values, so overflows that cancel, as in a * b - c * d, leave no taint.
//
// Three signs tell wrapping that is meant from a mistake: a mask or an unsigned widening after it
// (see sim/overflow.h), a hash's constant factor, and in the -G form an unsigned variable.
#include "analysis/hazards/overflows.h"

#include "sim/access_check.h"
#include "sim/overflow.h"

#include <stdlib.h>

enum { INT_BITS = 32, MOST_INPUTS = 3 };

// One lane of an operation on ints.
typedef struct {
    uint64_t exact[MOST_INPUTS]; // the inputs as they would be in 64 bits
    BadValue first_wrapped;      // the first input that has overflowed, if any has
} IntInputs;

static bool is_unsigned_int(PtxShape shape) {
    return shape.kind == PTX_UNSIGNED && shape.bytes == sizeof(uint32_t);
}

static void mark_unsigned_homes(Overflows *overflows, int function, const PtxLocal *local) {
    const SimKernel *linked = overflows->values->linked;
    const SimSlot *registers = &linked->registers[linked->first_registers[function]];
    for (int i = 0; i < local->home_count; i++) {
        if (!local->homes[i].is_register)
            continue;
        uint32_t offset = registers[local->homes[i].index].offset;
        if (offset) // A register that is never used has no place.
            overflows->is_unsigned[offset / sizeof(SimLanes)] = true;
    }
}

Overflows overflows_open(BadValues *values, Findings *findings) {
    const SimKernel *linked = values->linked;
    Overflows overflows = {
        .values = values,
        .findings = findings,
        .is_unsigned = memory_alloc(linked->register_bytes / sizeof(SimLanes), sizeof(bool)),
    };

    for (int i = 0; i < linked->module->functions.count; i++) {
        const PtxFunction *function = &linked->module->functions.items[i];
        bool is_linked = linked->first_registers[i] != 0;
        for (int j = 0; is_linked && j < function->locals.count; j++)
            if (is_unsigned_int(function->locals.items[j].shape))
                mark_unsigned_homes(&overflows, i, &function->locals.items[j]);
    }
    return overflows;
}

void overflows_close(Overflows *overflows) {
    free(overflows->is_unsigned);
}

// The optimised form uses a register's place again for others, so it can learn nothing.
void overflows_note_load(Overflows *overflows, const SimAccess *access) {
    const SimOp *op = access->op;
    if (overflows->values->linked->module->is_debug && access->region)
        overflows->is_unsigned[op->out[0].offset / sizeof(SimLanes)] |=
            is_unsigned_int(access->region->shape);
}

static bool is_unsigned(const Overflows *overflows, SimSlot slot) {
    return sim_is_register(slot) && overflows->is_unsigned[slot.offset / sizeof(SimLanes)];
}

static bool has_unsigned_operand(const Overflows *overflows, const SimOp *op) {
    for (int i = 0; i < op->in_count; i++)
        if (is_unsigned(overflows, op->in[i]))
            return true;
    return is_unsigned(overflows, op->out[0]);
}

// Returns what a register holds if that is an overflow, and otherwise a good value.
static BadValue overflow_in(const Overflows *overflows, const SimWarp *warp, SimSlot slot,
                            int lane) {
    BadValue value = bad_values_in(overflows->values, warp, slot, lane);
    return value.origin.cause == CAUSE_WRAPPED ? value : (BadValue){0};
}

static IntInputs read_inputs(const Overflows *overflows, const SimWarp *warp, const SimOp *op,
                             int lane) {
    IntInputs inputs = {0};
    for (int i = MIN(op->in_count, MOST_INPUTS) - 1; i >= 0; i--) {
        BadValue value = overflow_in(overflows, warp, op->in[i], lane);
        int64_t wrapped = (int32_t)sim_lane_value(warp, op->in[i], lane);
        inputs.exact[i] = (uint64_t)wrapped + (value.bits << INT_BITS);
        if (value.bits)
            inputs.first_wrapped = value;
    }
    return inputs;
}

static uint32_t excess_of(uint64_t exact) {
    int64_t wrapped = (int32_t)exact;
    return (uint32_t)((exact - (uint64_t)wrapped) >> INT_BITS);
}

// Returns the excess of an operation's result. A quotient is wrong by no multiple of 2^32, so it
// just keeps its input's.
static uint32_t result_excess(const SimWarp *warp, const SimOp *op, int lane, IntInputs inputs) {
    uint64_t a = inputs.exact[0];
    uint64_t b = inputs.exact[1];
    uint32_t kept = (uint32_t)inputs.first_wrapped.bits;
    if (op->source->modifiers & PTX_MOD(HI))
        return op->source->type == PTX_S32 ? kept : 0;

    switch (op->source->opcode) {
    case PTX_ADD: return excess_of(a + b);
    case PTX_SUB: return excess_of(a - b);
    case PTX_NEG: return excess_of(0 - a);
    case PTX_OR: return excess_of(a | b);
    case PTX_MUL: return excess_of(a * b);
    case PTX_MAD: return excess_of(a * b + inputs.exact[2]);
    case PTX_SHL: return excess_of(a << b % INT_BITS);
    case PTX_SELP: return excess_of(sim_lane_value(warp, op->in[2], lane) ? a : b);
    // A shift to the left and back again extends the sign of a field.
    case PTX_SHR:
        return kept && inputs.first_wrapped.origin.op->source->opcode != PTX_SHL ? kept : 0;
    default: return kept;
    }
}

static bool has_hash_factor(const Overflows *overflows, const SimWarp *warp, const SimOp *op,
                            IntInputs inputs) {
    if (op->source->opcode != PTX_MUL && op->source->opcode != PTX_MAD)
        return false;

    for (int i = 0; i < 2; i++) {
        uint32_t factor = (uint32_t)inputs.exact[i];
        if (sim_is_hash_factor(factor) && bad_values_is_literal(overflows->values, warp, factor))
            return true;
    }
    return false;
}

// The optimised form has a product and the sum after it as one operation. The -G form does not, so
// there a sum may begin an overflow too. With no types to go by, only a watched product may.
static bool may_begin_overflow(const SimKernel *linked, const SimOp *op) {
    if (op->source->is_in_library || linked->module->functions.items[op->function].is_library)
        return false;
    if (linked->module->is_debug)
        return sim_is_product(linked, op) || op->source->opcode == PTX_ADD;
    return sim_is_product(linked, op) && op->plain;
}

static void report_widened(Overflows *overflows, const SimWarp *warp, const SimOp *op,
                           SimLanes lanes) {
    for (int i = 0; i < sim_widened_inputs(op); i++)
        FOR_LANES (lane, lanes) {
            BadValue value = overflow_in(overflows, warp, op->in[i], lane);
            if (!value.bits)
                continue;
            Finding finding = bad_values_finding(overflows->values, FINDING_INTEGER_OVERFLOW, warp,
                                                 value.origin, op);
            findings_add(overflows->findings, &finding);
        }
}

void overflows_follow(Overflows *overflows, const SimWarp *warp, const SimOp *op, SimLanes lanes,
                      BadResults *results) {
    const SimKernel *linked = overflows->values->linked;
    report_widened(overflows, warp, op, lanes);
    if (!sim_passes_overflow_on(linked, op) || has_unsigned_operand(overflows, op))
        return;

    bool may_begin = may_begin_overflow(linked, op);
    FOR_LANES (lane, lanes) {
        IntInputs inputs = read_inputs(overflows, warp, op, lane);
        BadValue result = inputs.first_wrapped;
        if (!result.bits && !may_begin)
            continue;
        if (!result.bits)
            result = bad_values_new(warp, op, lane, CAUSE_WRAPPED);

        result.bits = result_excess(warp, op, lane, inputs);
        if (result.bits && !has_hash_factor(overflows, warp, op, inputs))
            bad_results_add(results, lane, result);
    }
}

bool overflows_is_signed_sum(const SimAccess *access) {
    const SimOp *op = access->op;
    if (op->access != SIM_ATOMIC || !access->region || !access->lanes)
        return false;

    PtxShape shape = access->region->shape;
    return shape.kind == PTX_SIGNED && shape.bytes == sizeof(int32_t) && sim_is_of_words(op) &&
           op->source->modifiers & PTX_MOD(ADD) && !op->source->is_in_library;
}

static int64_t term_of(const SimAccess *access, int lane) {
    return (int32_t)sim_lane_value(access->warp, access->op->in[1], lane);
}

// Returns what one lane's add will find in memory, after those of the lanes below it.
static int32_t sum_before(const SimAccess *access, int lane) {
    uint32_t sum;
    memcpy(&sum, sim_access_bytes(access, lane), sizeof sum);
    FOR_LANES (lower, access->lanes & ((1U << lane) - 1))
        if (access->offsets[lower] == access->offsets[lane])
            sum += (uint32_t)term_of(access, lower);
    return (int32_t)sum;
}

void overflows_check_sum(Overflows *overflows, const SimAccess *access) {
    const SimOp *op = access->op;
    FOR_LANES (lane, access->lanes) {
        if (!excess_of((uint64_t)(sum_before(access, lane) + term_of(access, lane))))
            continue;

        TaintOrigin origin = bad_values_new(access->warp, op, lane, CAUSE_WRAPPED_SUM).origin;
        Finding finding = bad_values_finding(overflows->values, FINDING_INTEGER_OVERFLOW,
                                             access->warp, origin, op);
        finding.element = element_at(access->region, access->offsets[lane], op->width);
        findings_add(overflows->findings, &finding);
    }
}
