// An operation's *plain step* is the function that computes it, rounded to nearest. For a directed
// rounding, which is up, down or toward zero, this file works out exactly on which side of that
// result the true one lies, and moves the result to its neighbour if need be. Flushing and
// saturating are done on the bits, so that they serve every format alike.
#include "sim/rounding.h"

#include "sim/block.h"
#include "sim/small_floats.h"

// The width of a floating-point format, and its bit patterns for infinity and 1. A 32-bit word
// holds two halves.
typedef struct {
    int bits;
    uint64_t infinity, one;
} FloatFormat;

static FloatFormat format_of(PtxType type) {
    if (type == PTX_F64)
        return (FloatFormat){.bits = 64, .infinity = 0x7ff0000000000000, .one = 0x3ff0000000000000};
    if (type == PTX_F32)
        return (FloatFormat){.bits = 32, .infinity = 0x7f800000, .one = 0x3f800000};
    if (ptx_type_item(type) == PTX_BF16)
        return (FloatFormat){.bits = 16, .infinity = 0x7f80, .one = 0x3f80};
    return (FloatFormat){.bits = 16, .infinity = 0x7c00, .one = 0x3c00};
}

// Applies those of .ftz, .relu and .sat that are in `how` to each float in a lane's word. The bits
// of infinity are also the mask of the exponent.
static inline uint64_t adjust(uint64_t word, FloatFormat format, PtxModifiers how) {
    uint64_t result = 0;
    uint64_t sign = (uint64_t)1 << (format.bits - 1);
    for (int shift = 0; shift < MAX(format.bits, 32); shift += format.bits) {
        uint64_t bits = word >> shift & (2 * sign - 1);
        if (how & PTX_MOD(FTZ) && !(bits & format.infinity))
            bits &= sign;
        if (how & PTX_MOD(RELU) && bits >= sign && bits <= (sign | format.infinity))
            bits = 0;
        if (how & PTX_MOD(SAT)) // as unsigned bits, NaNs and negative numbers are above infinity
            bits = bits > format.infinity ? 0 : MIN(bits, format.one);
        result |= bits << shift;
    }
    return result;
}

static PtxType input_type(const PtxInstruction *instruction) {
    return instruction->source_type ? instruction->source_type : instruction->type;
}

// Says whether .ftz flushes an input. A conversion flushes only 32-bit floats, and `slct` only the
// input that it tests.
static bool is_flushed(const SimOp *op, int input) {
    PtxType type = input_type(op->source);
    if (!ptx_type_is_float(type) || op->in[input].bytes == 0)
        return false;
    if (op->source->opcode == PTX_CVT)
        return type == PTX_F32;
    return op->source->opcode != PTX_SLCT || input >= 2;
}

// This type holds the product of two doubles exactly.
#ifdef __x86_64__
typedef __float128 Quad;
#else
typedef long double Quad;
_Static_assert(sizeof(Quad) == 16, "long double must have quadruple precision");
#endif

static Quad integer_value(uint64_t bits, PtxType type) {
    int shift = 64 - 8 * ptx_type_bytes(type);
    return ptx_type_is_signed(type) ? (Quad)((int64_t)(bits << shift) >> shift)
                                    : (Quad)(bits << shift >> shift);
}

static double float_value(uint64_t bits, PtxType type) {
    union {
        uint64_t bits;
        double wide;
        float narrow;
    } value = {.bits = bits};
    if (type == PTX_F64)
        return value.wide;
    return type == PTX_F32 ? value.narrow : small_float_value(type, bits);
}

// Defines a function that gives the sign of x * y + z - rounded, exactly. The product is exact in
// the type, and Knuth's two-sum recovers what the addition loses.
#define SIGN_OF_ERROR(name, Type)                                                                  \
    static int name(Type x, Type y, Type z, Type rounded) {                                        \
        Type product = x * y;                                                                      \
        Type sum = product + z;                                                                    \
        Type part = sum - product;                                                                 \
        Type error = sum != rounded ? sum - rounded : (product - (sum - part)) + (z - part);       \
        if (error > 0)                                                                             \
            return 1;                                                                              \
        return error < 0 ? -1 : 0;                                                                 \
    }
SIGN_OF_ERROR(narrow_error, double)
SIGN_OF_ERROR(wide_error, Quad)

// How the exact result of an operation differs from the one that was rounded to nearest.
typedef struct {
    int sign;            // of the exact result minus the rounded one
    bool has_minus_term; // it is a sum, and one of its terms has a minus sign
} RoundingError;

// A way to check a rounded result with one multiply-add. If the result is exact, x * y + z equals
// `target`. Otherwise the rounding error has the sign of their difference, or the opposite one.
typedef struct {
    double x, y, z, target;
    bool is_opposite;
} RoundingCheck;

// Returns the check for an operation on a, b and c. A quotient is multiplied back, and a root is
// squared.
static RoundingCheck check_of(PtxOpcode opcode, double a, double b, double c, double rounded) {
    switch (opcode) {
    case PTX_ADD: return (RoundingCheck){.x = a, .y = 1, .z = b, .target = rounded};
    case PTX_SUB: return (RoundingCheck){.x = a, .y = 1, .z = -b, .target = rounded};
    case PTX_MUL: return (RoundingCheck){.x = a, .y = b, .target = rounded};
    case PTX_FMA:
    case PTX_MAD: return (RoundingCheck){.x = a, .y = b, .z = c, .target = rounded};
    case PTX_DIV: return (RoundingCheck){.x = rounded, .y = b, .target = a, .is_opposite = b >= 0};
    case PTX_RCP: return (RoundingCheck){.x = rounded, .y = a, .target = 1, .is_opposite = a >= 0};
    case PTX_SQRT:
        return (RoundingCheck){.x = rounded, .y = rounded, .target = a, .is_opposite = true};
    default: return (RoundingCheck){.x = a, .y = 1, .target = rounded};
    }
}

// Returns the error of the result `out`, which an instruction gave for the inputs `in`.
static RoundingError error_of(const PtxInstruction *source, const uint64_t *in, uint64_t out) {
    PtxType from = input_type(source);
    double rounded = float_value(out, source->type);
    if (!ptx_type_is_float(from))
        return (RoundingError){.sign = wide_error(integer_value(in[0], from), 1, 0, rounded)};

    // An infinity among the inputs makes the error NaN. Its sign counts as 0, as for an exact
    // result.
    PtxOpcode opcode = source->opcode;
    RoundingCheck check = check_of(opcode, float_value(in[0], from), float_value(in[1], from),
                                   float_value(in[2], from), rounded);
    int sign = from == PTX_F64 ? wide_error(check.x, check.y, check.z, check.target)
                               : narrow_error(check.x, check.y, check.z, check.target);

    bool is_sum = opcode == PTX_ADD || opcode == PTX_SUB || opcode == PTX_FMA || opcode == PTX_MAD;
    bool has_minus_product = !signbit(check.x) != !signbit(check.y);
    return (RoundingError){
        .sign = check.is_opposite ? -sign : sign,
        .has_minus_term = is_sum && (has_minus_product || signbit(check.z)),
    };
}

// Moves a result that was rounded to nearest to its neighbour, if the rounding mode asks for that.
// Adding 1 to a float's bits gives its neighbour that is further from zero.
static uint64_t round_directed(const PtxInstruction *source, const uint64_t *in, uint64_t out) {
    RoundingError error = error_of(source, in, out);
    uint64_t minus = (uint64_t)1 << (format_of(source->type).bits - 1);
    bool is_zero = (out & (minus - 1)) == 0;
    bool rounds_down = source->modifiers & PTX_MOD(RM);

    // A sum that is exactly zero is -0 when rounding down, unless both terms are +0.
    if (error.sign == 0)
        return is_zero && error.has_minus_term && rounds_down ? minus : out;

    bool is_exact_above = error.sign > 0;
    bool is_exact_further = out & minus ? !is_exact_above : is_exact_above;
    bool moves =
        source->modifiers & PTX_MOD(RZ) ? !is_exact_further : is_exact_above != rounds_down;
    if (!moves)
        return out;
    if (is_exact_further)
        return out + 1;
    return is_zero ? out : out - 1;
}

// Runs an operation's plain step, and then rounds each lane's result as its instruction says.
static void step_directed(const SimOp *op, SimWarp *warp, SimLanes lanes) {
    uint64_t inputs[WARP_SIZE][SIM_MOST_ADJUSTED] = {0}; // the result may overwrite one of them
    for (int i = 0; i < op->in_count; i++)
        FOR_LANES (lane, lanes)
            inputs[lane][i] = sim_lane_value(warp, op->in[i], lane);

    op->plain(op, warp, lanes);

    FOR_LANES (lane, lanes) {
        uint64_t nearest = sim_lane_value(warp, op->out[0], lane);
        sim_set_lane(warp, op->out[0], lane, round_directed(op->source, inputs[lane], nearest));
    }
}

// Copies an operation's inputs into the warp's SIM_BANK_FLUSHED, with subnormal numbers turned into
// zeros, and makes the operation read the copies.
static void flush_inputs(SimOp *op, const SimWarp *warp, SimLanes lanes) {
    FloatFormat format = format_of(input_type(op->source));
    for (int i = 0; i < op->in_count; i++) {
        if (!is_flushed(op, i))
            continue;

        SimSlot original = op->in[i];
        SimSlot copy = {
            .offset = (uint32_t)(i * sizeof(uint64_t[WARP_SIZE])),
            .bank = SIM_BANK_FLUSHED,
            .bytes = original.bytes,
        };
        FOR_LANES (lane, lanes) {
            uint64_t word = sim_lane_value(warp, original, lane);
            sim_set_lane(warp, copy, lane, adjust(word, format, PTX_MOD(FTZ)));
        }
        op->in[i] = copy;
    }
}

// Applies .ftz, .sat and .relu to an operation's result, if that is a float that it has computed.
static void adjust_result(const SimOp *op, const SimWarp *warp, SimLanes lanes) {
    const PtxInstruction *source = op->source;
    if (!ptx_type_is_float(source->type) || !op->out[0].bytes || source->opcode == PTX_SLCT)
        return;

    PtxModifiers how = source->modifiers & (PTX_MOD(FTZ) | PTX_MOD(SAT) | PTX_MOD(RELU));
    if (source->opcode == PTX_CVT && source->type != PTX_F32)
        how &= ~PTX_MOD(FTZ);
    if (!how)
        return;

    FloatFormat format = format_of(source->type);
    FOR_LANES (lane, lanes) {
        uint64_t word = sim_lane_value(warp, op->out[0], lane);
        sim_set_lane(warp, op->out[0], lane, adjust(word, format, how));
    }
}

// Runs in place of the plain step: it flushes the inputs, runs that step, and adjusts the result.
bool sim_step_adjusted(const SimOp *op, SimWarp *warp, SimLanes lanes) {
    const PtxInstruction *source = op->source;
    uint64_t flushed[SIM_MOST_ADJUSTED][WARP_SIZE] = {0};
    SimOp copy = *op;
    warp->banks[SIM_BANK_FLUSHED] = (uint8_t *)flushed;
    if (source->modifiers & PTX_MOD(FTZ))
        flush_inputs(&copy, warp, lanes);

    if (source->modifiers & SIM_DIRECTED_ROUNDINGS && ptx_type_is_float(source->type))
        step_directed(&copy, warp, lanes);
    else
        op->plain(&copy, warp, lanes);
    warp->banks[SIM_BANK_FLUSHED] = NULL;

    adjust_result(op, warp, lanes);
    return true;
}
