#include "analysis/timing/costs.h"

#include "analysis/timing/unrolling.h"

enum { SCHEDULERS = 4, MOST_PREDICATED = 7 };

// The machine instructions that one of PTX becomes, by kind. `depth` of them depend on each other.
typedef struct {
    double fp32, fp64, integer, special, others, depth;
    bool branches; // to a slow path, for unusual operands
} Mix;

static bool has(const SimOp *op, PtxModifiers modifiers) {
    return op->source->modifiers & modifiers;
}

static Mix float_mix(const SimOp *op) {
    bool is_double = op->source->type == PTX_F64;
    switch (op->source->opcode) {
    case PTX_ADD:
    case PTX_SUB:
    case PTX_MUL:
    case PTX_FMA:
    case PTX_MAD: return is_double ? (Mix){.fp64 = 1} : (Mix){.fp32 = 1};
    case PTX_NEG:
    case PTX_ABS: return (Mix){0};
    case PTX_DIV:
    case PTX_RCP:
    case PTX_SQRT:
    case PTX_RSQRT:
        return is_double                                  ? (Mix){.fp32 = 1,
                                                                  .fp64 = 8,
                                                                  .integer = 2,
                                                                  .special = 1,
                                                                  .others = 4,
                                                                  .depth = 8,
                                                                  .branches = true}
               : has(op, PTX_MOD(APPROX) | PTX_MOD(FULL)) ? (Mix){.fp32 = 2,
                                                                  .fp64 = 0,
                                                                  .integer = 1,
                                                                  .special = 1,
                                                                  .others = 0,
                                                                  .depth = 2}
                                                          : (Mix){.fp32 = 5,
                                                                  .fp64 = 0,
                                                                  .integer = 1,
                                                                  .special = 1,
                                                                  .others = 3,
                                                                  .depth = 6,
                                                                  .branches = true};
    case PTX_EX2:
    case PTX_LG2:
    case PTX_TANH:
        return has(op, PTX_MOD(FTZ))
                   ? (Mix){.special = 1}
                   : (Mix){
                         .fp32 = 2, .fp64 = 0, .integer = 1, .special = 1, .others = 0, .depth = 2};
    case PTX_SIN:
    case PTX_COS:
        return (Mix){.fp32 = 1, .fp64 = 0, .integer = 0, .special = 1, .others = 0, .depth = 1};
    default:
        return is_double && op->source->opcode != PTX_SELP ? (Mix){.fp64 = 1} : (Mix){.integer = 1};
    }
}

// A multiply-add of integers runs beside the floats, and ptxas sends about half of the additions
// there.
static Mix integer_mix(const SimOp *op) {
    double words = ptx_type_bytes(op->source->type) == 8 ? 2 : 1;
    switch (op->source->opcode) {
    case PTX_ADD:
    case PTX_SUB: return (Mix){.fp32 = words / 2, .fp64 = 0, .integer = words / 2, .depth = 1};
    case PTX_MUL:
        return (Mix){
            .fp32 = has(op, PTX_MOD(WIDE)) ? 0 : words * words}; // it joins an address's addition
    case PTX_MAD: return (Mix){.fp32 = words * words};
    case PTX_DIV:
    case PTX_REM:
        return (Mix){.fp32 = 8 * words * words,
                     .fp64 = 0,
                     .integer = 7 * words * words,
                     .special = 2,
                     .depth = 12};
    case PTX_POPC:
    case PTX_CLZ:
    case PTX_BREV:
    case PTX_BFIND: return (Mix){.special = words};
    case PTX_SHL: return (Mix){.integer = 0.5}; // it often joins an addition
    default: return op->source->type == PTX_PRED ? (Mix){0} : (Mix){.integer = words};
    }
}

static Mix conversion_mix(const SimOp *op) {
    PtxType to = op->source->type;
    PtxType from = op->source->source_type;
    if (!ptx_type_is_float(to) && !ptx_type_is_float(from))
        return (Mix){.integer = 0.5};
    bool is_slow = to == PTX_F64 || from == PTX_F64 ||
                   has(op, PTX_MOD(RNI) | PTX_MOD(RZI) | PTX_MOD(RMI) | PTX_MOD(RPI));
    return is_slow ? (Mix){.special = 1} : (Mix){.integer = 1};
}

static Mix mix_of(const SimOp *op) {
    const PtxInstruction *source = op->source;
    if (op->is_glue || op->is_merged_away || source->is_later_part || has(op, PTX_MOD(PARAM)))
        return (Mix){0};
    if (op->space == PTX_SPACE_CONST &&
        op->in[0].bank != SIM_BANK_REGISTERS) // it becomes an operand
        return (Mix){0};
    if (op->access || op->control != SIM_PLAIN || source->expanded_from)
        return (Mix){.others = 1};
    switch (source->opcode) {
    case PTX_CVTA: return (Mix){0};
    case PTX_MOV: return (Mix){.others = source->operands[1].kind == PTX_OPERAND_SPECIAL};
    case PTX_CVT: return conversion_mix(op);
    default: return ptx_type_is_float(source->type) ? float_mix(op) : integer_mix(op);
    }
}

double costs_issue_seconds(const GpuModel *card) {
    return 1 / (1e3 * card->gpu.clock_khz * SCHEDULERS * card->gpu.multiprocessors);
}

static OpCost cost_of(const SimOp *op, const GpuModel *card) {
    const double *rates = card->rates;
    const PtxInstruction *source = op->source;
    Mix mix = mix_of(op);
    double count = mix.fp32 + mix.fp64 + mix.integer + mix.special + mix.others;
    OpCost cost = {
        .seconds = {count * costs_issue_seconds(card), mix.fp32 / rates[RATE_FP32],
                    mix.fp64 / rates[RATE_FP64], mix.integer / rates[RATE_INTEGER],
                    mix.special / rates[RATE_SPECIAL]},
        .latency = (mix.depth     ? mix.depth
                    : mix.special ? 0
                                  : MIN(count, 2)) *
                       rates[mix.fp64 ? LATENCY_FP64 : LATENCY_FP32] +
                   mix.special * rates[LATENCY_SPECIAL],
        .branches = mix.branches,
    };
    bool is_exchange =
        !source->expanded_from &&
        (source->opcode == PTX_SHFL || source->opcode == PTX_REDUX || source->opcode == PTX_MATCH);
    bool is_product = !op->access && (source->opcode == PTX_MMA || source->opcode == PTX_WMMA);
    if (is_exchange)
        cost.seconds[UNIT_SHUFFLE] = 1 / rates[RATE_SHUFFLES];
    if (is_product) // the rate is for inputs of 16 bits
        cost.seconds[UNIT_TENSOR] = 2.0 * source->matrix.m * source->matrix.n * source->matrix.k /
                                    rates[RATE_TENSOR] *
                                    (strstr(source->mnemonic, "f64")    ? 16
                                     : strstr(source->mnemonic, "tf32") ? 2
                                     : strstr(source->mnemonic, "s32")  ? 0.5
                                                                        : 1);
    if (is_exchange || is_product || (op->access && (op->space != PTX_SPACE_CONST || count)))
        cost.latency = rates[LATENCY_SHARED];
    return cost;
}

// Returns how many operations a branch jumps over, if they are few and have no branch of their own.
static int count_predicated(const SimKernel *linked, const OpCost *costs, int pc, double issue) {
    const SimOp *branch = &linked->ops.items[pc];
    if (branch->control != SIM_JUMP || branch->source->guard.kind == PTX_OPERAND_SINK ||
        branch->is_glue || (int)branch->target <= pc)
        return 0;
    double seconds = 0;
    for (int i = pc + 1; i < (int)branch->target; i++) {
        const SimOp *op = &linked->ops.items[i];
        seconds += costs[i].seconds[UNIT_ISSUE];
        if ((op->control != SIM_PLAIN && !op->is_glue) || seconds > MOST_PREDICATED * issue)
            return 0;
    }
    return (int)branch->target - pc - 1;
}

// Predicated instructions are issued whether or not a lane runs them, so the branch pays for them.
OpCost *costs_of(const SimKernel *linked, const GpuModel *card) {
    OpCost *costs = memory_alloc((size_t)linked->ops.count, sizeof *costs);
    for (int pc = 0; pc < linked->ops.count; pc++)
        costs[pc] = cost_of(&linked->ops.items[pc], card);
    for (int pc = 0; pc < linked->ops.count; pc++) {
        int count = count_predicated(linked, costs, pc, costs_issue_seconds(card));
        if (count)
            costs[pc] = (OpCost){.is_predicated = true};
        for (int i = pc + 1; i <= pc + count; i++)
            for (Unit unit = 0; unit < UNITS; unit++) {
                costs[pc].seconds[unit] += costs[i].seconds[unit];
                costs[i].seconds[unit] = 0;
            }
    }
    unrolling_apply(linked, costs, costs_issue_seconds(card));
    return costs;
}
