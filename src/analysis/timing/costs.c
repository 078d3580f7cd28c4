// PTX is not what a GPU runs. So each operation is first turned into a mix: how many machine
// instructions of each kind ptxas usually makes of it. A fraction is an average, for one that ptxas
// sometimes folds into a neighbour. The model's rates then turn the mix into times.
//
// Last, the costs are changed for two habits of ptxas: it predicates short branches, and it unrolls
// small loops.
//
// The simulator has operations that a GPU lacks. The linker adds *glue*, as for passing parameters,
// and some instructions are *expanded* into several simpler parts.
#include "analysis/timing/costs.h"

#include "analysis/timing/unrolling.h"

enum {
    SM_SCHEDULERS = 4,   // each issues one instruction in a cycle
    MOST_PREDICATED = 7, // instructions; ptxas keeps a branch over more than this
    USUAL_MOST_DEPTH = 2,
};

typedef struct {
    double fp32, fp64, integer, special;
    double others; // these need only an issue slot
    // This is how many arithmetic instructions depend on each other in a chain. If it is 0, the
    // function arithmetic_depth has a rule.
    double depth;
    bool has_branch; // to a slow path, for unusual operands
} InstructionMix;

static const InstructionMix no_instructions = {0};

// A division or a root starts from the special unit's estimate. An exact one refines that by
// Newton's method.
static const InstructionMix approximate_division = {
    .fp32 = 2,
    .integer = 1,
    .special = 1,
    .depth = 2,
};
static const InstructionMix exact_float_division = {
    .fp32 = 5,
    .integer = 1,
    .special = 1,
    .others = 3,
    .depth = 6,
    .has_branch = true,
};
static const InstructionMix double_division = {
    .fp32 = 1,
    .fp64 = 8,
    .integer = 2,
    .special = 1,
    .others = 4,
    .depth = 8,
    .has_branch = true,
};

// The special unit flushes subnormal numbers to zero, so without .ftz they are scaled before and
// after.
static const InstructionMix scaled_special = {.fp32 = 2, .integer = 1, .special = 1, .depth = 2};

static bool has(const SimOp *op, PtxModifiers modifiers) {
    return op->source->modifiers & modifiers;
}

static InstructionMix float_mix(const SimOp *op) {
    bool is_double = op->source->type == PTX_F64;
    switch (op->source->opcode) {
    case PTX_ADD:
    case PTX_SUB:
    case PTX_MUL:
    case PTX_FMA:
    case PTX_MAD: return is_double ? (InstructionMix){.fp64 = 1} : (InstructionMix){.fp32 = 1};
    case PTX_NEG:
    case PTX_ABS: return no_instructions; // it becomes a modifier of an operand
    case PTX_DIV:
    case PTX_RCP:
    case PTX_SQRT:
    case PTX_RSQRT:
        if (is_double)
            return double_division;
        return has(op, PTX_MOD(APPROX) | PTX_MOD(FULL)) ? approximate_division
                                                        : exact_float_division;
    case PTX_EX2:
    case PTX_LG2:
    case PTX_TANH: return has(op, PTX_MOD(FTZ)) ? (InstructionMix){.special = 1} : scaled_special;
    case PTX_SIN:
    case PTX_COS: return (InstructionMix){.fp32 = 1, .special = 1, .depth = 1};
    case PTX_SELP: return (InstructionMix){.integer = 1};
    default: return is_double ? (InstructionMix){.fp64 = 1} : (InstructionMix){.integer = 1};
    }
}

// A GPU works on 32 bits at a time. It multiplies integers in the units that it has for floats, and
// ptxas sends about half of the additions there too.
static InstructionMix integer_mix(const SimOp *op) {
    double words = ptx_type_bytes(op->source->type) == sizeof(uint64_t) ? 2 : 1;
    double products = words * words;
    switch (op->source->opcode) {
    case PTX_ADD:
    case PTX_SUB: return (InstructionMix){.fp32 = words / 2, .integer = words / 2, .depth = 1};
    case PTX_MUL: // a wide product joins the addition that makes an address of it
        return has(op, PTX_MOD(WIDE)) ? no_instructions : (InstructionMix){.fp32 = products};
    case PTX_MAD: return (InstructionMix){.fp32 = products};
    case PTX_DIV:
    case PTX_REM:
        return (InstructionMix){
            .fp32 = 8 * products,
            .integer = 7 * products,
            .special = 2,
            .depth = 12,
        };
    case PTX_POPC:
    case PTX_CLZ:
    case PTX_BREV:
    case PTX_BFIND: return (InstructionMix){.special = words};
    case PTX_SHL: return (InstructionMix){.integer = 0.5}; // it often joins an addition
    default: // logic on predicates joins the comparisons that make them
        return op->source->type == PTX_PRED ? no_instructions : (InstructionMix){.integer = words};
    }
}

static InstructionMix conversion_mix(const SimOp *op) {
    PtxType to = op->source->type;
    PtxType from = op->source->source_type;
    if (!ptx_type_is_float(to) && !ptx_type_is_float(from))
        return (InstructionMix){.integer = 0.5};

    bool rounds_to_integer = has(op, PTX_MOD(RNI) | PTX_MOD(RZI) | PTX_MOD(RMI) | PTX_MOD(RPI));
    if (rounds_to_integer || to == PTX_F64 || from == PTX_F64)
        return (InstructionMix){.special = 1};
    return (InstructionMix){.integer = 1};
}

// Says whether an operation has no machine instruction of its own. Either only the simulator has
// it, or it is merged into another, or it reads a parameter or a fixed constant, which becomes an
// operand.
static bool vanishes(const SimOp *op) {
    bool is_simulators_own = op->is_glue || op->source->is_later_part;
    bool reads_fixed_constant =
        op->space == PTX_SPACE_CONST && op->in[0].bank != SIM_BANK_REGISTERS;
    return is_simulators_own || op->is_merged_away || has(op, PTX_MOD(PARAM)) ||
           reads_fixed_constant;
}

static InstructionMix mix_of(const SimOp *op) {
    const PtxInstruction *source = op->source;
    if (vanishes(op))
        return no_instructions;
    if (op->access || op->control != SIM_PLAIN || source->expanded_from)
        return (InstructionMix){.others = 1};

    switch (source->opcode) {
    case PTX_CVTA: return no_instructions;
    case PTX_MOV: // a plain copy vanishes when registers are allocated
        if (source->operands[1].kind == PTX_OPERAND_SPECIAL)
            return (InstructionMix){.others = 1};
        return no_instructions;
    case PTX_CVT: return conversion_mix(op);
    default: return ptx_type_is_float(source->type) ? float_mix(op) : integer_mix(op);
    }
}

static double instruction_count(const InstructionMix *mix) {
    return mix->fp32 + mix->fp64 + mix->integer + mix->special + mix->others;
}

// Returns how many arithmetic instructions a result has to wait for, besides any special ones.
static double arithmetic_depth(const InstructionMix *mix) {
    if (mix->depth > 0)
        return mix->depth;
    return mix->special > 0 ? 0 : MIN(instruction_count(mix), USUAL_MOST_DEPTH);
}

static double latency_of_mix(const InstructionMix *mix, const double *rates) {
    double arithmetic = rates[mix->fp64 > 0 ? LATENCY_FP64 : LATENCY_FP32];
    return arithmetic_depth(mix) * arithmetic + mix->special * rates[LATENCY_SPECIAL];
}

double costs_issue_seconds(const GpuModel *model) {
    return 1 / (gpu_model_hertz(model) * SM_SCHEDULERS * model->gpu.multiprocessors);
}

// Says whether an instruction passes values between a warp's lanes. The shuffles within an
// expansion are not the GPU's.
static bool is_exchange(const PtxInstruction *source) {
    PtxOpcode opcode = source->opcode;
    return !source->expanded_from &&
           (opcode == PTX_SHFL || opcode == PTX_REDUX || opcode == PTX_MATCH);
}

static bool is_matrix_product(const SimOp *op) {
    return !op->access && (op->source->opcode == PTX_MMA || op->source->opcode == PTX_WMMA);
}

// Returns how many times as long the tensor cores take for a product's type as for 16-bit inputs.
static double tensor_slowness(const PtxInstruction *product) {
    if (strstr(product->mnemonic, "f64"))
        return 16;
    if (strstr(product->mnemonic, "tf32"))
        return 2;
    return strstr(product->mnemonic, "s32") ? 0.5 : 1; // sums in s32 are of 8-bit inputs
}

static double tensor_seconds(const PtxInstruction *product, const double *rates) {
    double flops = 2.0 * product->matrix.m * product->matrix.n * product->matrix.k;
    return flops / rates[RATE_TENSOR] * tensor_slowness(product);
}

// Returns how long an operation keeps each unit busy, and how long its result takes.
static OpCost cost_of(const SimOp *op, const GpuModel *model) {
    const double *rates = model->rates;
    InstructionMix mix = mix_of(op);
    double instructions = instruction_count(&mix);
    OpCost cost = {
        .seconds[UNIT_ISSUE] = instructions * costs_issue_seconds(model),
        .seconds[UNIT_FP32] = mix.fp32 / rates[RATE_FP32],
        .seconds[UNIT_FP64] = mix.fp64 / rates[RATE_FP64],
        .seconds[UNIT_INTEGER] = mix.integer / rates[RATE_INTEGER],
        .seconds[UNIT_SPECIAL] = mix.special / rates[RATE_SPECIAL],
        .latency = latency_of_mix(&mix, rates),
        .has_branch = mix.has_branch,
    };
    if (is_exchange(op->source))
        cost.seconds[UNIT_SHUFFLE] = 1 / rates[RATE_SHUFFLES];
    if (is_matrix_product(op))
        cost.seconds[UNIT_TENSOR] = tensor_seconds(op->source, rates);

    // All of these are taken to wait as long as a load from shared memory does.
    bool is_operand = op->space == PTX_SPACE_CONST && instructions == 0;
    if (is_exchange(op->source) || is_matrix_product(op) || (op->access && !is_operand))
        cost.latency = rates[LATENCY_SHARED];
    return cost;
}

// Says whether the operation at `pc` is a conditional branch that ptxas would replace by guards. It
// must jump forwards over a few instructions that have no branch of their own.
static bool is_short_branch(const SimKernel *linked, const OpCost *costs, int pc,
                            double issue_seconds) {
    const SimOp *branch = &linked->ops.items[pc];
    // An instruction with no guard has a SINK in its place.
    bool is_conditional = branch->control == SIM_JUMP && !branch->is_glue &&
                          branch->source->guard.kind != PTX_OPERAND_SINK;
    if (!is_conditional || (int)branch->target <= pc + 1)
        return false;

    double seconds = 0;
    for (int i = pc + 1; i < (int)branch->target; i++) {
        const SimOp *op = &linked->ops.items[i];
        if (op->control != SIM_PLAIN && !op->is_glue)
            return false;
        seconds += costs[i].seconds[UNIT_ISSUE];
    }
    return seconds <= MOST_PREDICATED * issue_seconds;
}

// Predicated instructions are issued whether or not a lane runs them. So the branch at `pc`, which
// every warp reaches, pays for the operations up to its target.
static void predicate(OpCost *costs, int pc, int target) {
    costs[pc] = (OpCost){.is_predicated = true};
    for (int i = pc + 1; i < target; i++) {
        for (Unit unit = 0; unit < UNITS; unit++) {
            costs[pc].seconds[unit] += costs[i].seconds[unit];
            costs[i].seconds[unit] = 0;
        }
    }
}

OpCost *costs_of(const SimKernel *linked, const GpuModel *model) {
    const SimOp *ops = linked->ops.items;
    OpCost *costs = memory_alloc((size_t)linked->ops.count, sizeof *costs);
    for (int pc = 0; pc < linked->ops.count; pc++)
        costs[pc] = cost_of(&ops[pc], model);

    double issue_seconds = costs_issue_seconds(model);
    for (int pc = 0; pc < linked->ops.count; pc++)
        if (is_short_branch(linked, costs, pc, issue_seconds))
            predicate(costs, pc, (int)ops[pc].target);
    unrolling_apply(linked, costs, issue_seconds);
    return costs;
}
