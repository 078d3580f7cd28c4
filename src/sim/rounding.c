#include "sim/rounding.h"

#include "sim/block.h"
#include "sim/small_floats.h"

// The width of a floating-point format, and its bit patterns for infinity and 1. A 32-bit word
// holds two halves.
typedef struct {
    int bits;
    uint64_t infinity, one;
} Format;

static Format format_of(PtxType type) {
    return type == PTX_F64
               ? (Format){.bits = 64, .infinity = 0x7ff0000000000000, .one = 0x3ff0000000000000}
           : type == PTX_F32 ? (Format){.bits = 32, .infinity = 0x7f800000, .one = 0x3f800000}
           : ptx_type_item(type) == PTX_BF16
               ? (Format){.bits = 16, .infinity = 0x7f80, .one = 0x3f80}
               : (Format){.bits = 16, .infinity = 0x7c00, .one = 0x3c00};
}

static inline uint64_t adjust(uint64_t word, Format format, PtxModifiers how) {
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

// Returns the type as which .ftz flushes an input, or PTX_NO_TYPE if it leaves that input alone.
static PtxType flushed_type(const SimOp *op, int input) {
    const PtxInstruction *source = op->source;
    PtxType type = source->source_type ? source->source_type : source->type;
    bool is_spared = !ptx_type_is_float(type) || op->in[input].bytes == 0 ||
                     (source->opcode == PTX_CVT && type != PTX_F32) ||
                     (source->opcode == PTX_SLCT && input < 2);
    return is_spared ? PTX_NO_TYPE : type;
}

// A type that holds the product of two doubles exactly.
#ifdef __x86_64__
typedef __float128 Quad;
#else
typedef long double Quad;
_Static_assert(sizeof(Quad) == 16, "long double must have quadruple precision");
#endif

static Quad number_of(uint64_t bits, PtxType type) {
    int shift = 64 - 8 * ptx_type_bytes(type);
    return ptx_type_is_signed(type) ? (Quad)((int64_t)(bits << shift) >> shift)
                                    : (Quad)(bits << shift >> shift);
}

static double real_of(uint64_t bits, PtxType type) {
    union {
        uint64_t bits;
        double wide;
        float narrow;
    } value = {.bits = bits};
    return type == PTX_F64   ? value.wide
           : type == PTX_F32 ? value.narrow
                             : small_float_value(type, bits);
}

// Defines a function that gives the sign of x * y + z - rounded, exactly. The product is exact in
// the type, and Knuth's two-sum recovers what the addition loses.
#define SIGN_OF_ERROR(name, Type)                                                                  \
    static int name(Type x, Type y, Type z, Type rounded) {                                        \
        Type product = x * y, sum = product + z, part = sum - product;                             \
        Type error = sum != rounded ? sum - rounded : (product - (sum - part)) + (z - part);       \
        return (error > 0) - (error < 0);                                                          \
    }
SIGN_OF_ERROR(narrow_error, double)
SIGN_OF_ERROR(wide_error, Quad)

// How the exact result of an operation differs from the one that was rounded to nearest.
typedef struct {
    int sign;            // of the exact result minus the rounded one
    bool has_minus_term; // it is a sum, and one of its terms has a minus sign
} RoundingError;

static RoundingError error_of(const PtxInstruction *source, const uint64_t *in, uint64_t out) {
    PtxType type = source->type;
    PtxType from = source->source_type ? source->source_type : type;
    double rounded = real_of(out, type);
    if (!ptx_type_is_float(from))
        return (RoundingError){.sign = wide_error(number_of(in[0], from), 1, 0, rounded)};
    double a = real_of(in[0], from);
    double b = real_of(in[1], from);
    double c = real_of(in[2], from);
    double x = a;
    double y = 1;
    double z = 0;
    double target = rounded; // the error has the sign of x * y + z - target
    int turn = 1;
    switch (source->opcode) {
    case PTX_ADD: z = b; break;
    case PTX_SUB: z = -b; break;
    case PTX_MUL: y = b; break;
    case PTX_FMA:
    case PTX_MAD: y = b, z = c; break;
    case PTX_DIV: x = rounded, y = b, target = a, turn = b < 0 ? 1 : -1; break;
    case PTX_RCP: x = rounded, y = a, target = 1, turn = a < 0 ? 1 : -1; break;
    case PTX_SQRT: x = y = rounded, target = a, turn = -1; break;
    default: break;
    }
    // An infinity among the inputs makes the error NaN, whose sign counts as 0: the result is
    // exact.
    int sign = from == PTX_F64 ? wide_error(x, y, z, target) : narrow_error(x, y, z, target);
    bool is_sum = source->opcode == PTX_ADD || source->opcode == PTX_SUB ||
                  source->opcode == PTX_FMA || source->opcode == PTX_MAD;
    return (RoundingError){.sign = turn * sign,
                           .has_minus_term = is_sum && (!signbit(x) != !signbit(y) || signbit(z))};
}

// Moves a result that was rounded to nearest to its neighbour, if the rounding mode asks for that.
static uint64_t round_directed(const PtxInstruction *source, const uint64_t *in, uint64_t out) {
    RoundingError error = error_of(source, in, out);
    PtxModifiers how = source->modifiers;
    uint64_t minus = (uint64_t)1 << (format_of(source->type).bits - 1);
    uint64_t size = out & (minus - 1);
    if (!error
             .sign) // a sum that is exactly zero is -0 when rounding down, unless both terms are +0
        return !size && error.has_minus_term && how & PTX_MOD(RM) ? minus : out;
    bool grows = (error.sign > 0) == !(out & minus);
    bool moves = how & PTX_MOD(RZ) ? !grows : (error.sign > 0) == !(how & PTX_MOD(RM));
    return !moves ? out : grows ? out + 1 : out - (size > 0);
}

static void step_directed(const SimOp *op, SimWarp *warp, SimLanes lanes) {
    uint64_t inputs[WARP_SIZE][SIM_MOST_ADJUSTED] = {0}; // the result may overwrite one of them
    for (int i = 0; i < op->in_count; i++)
        FOR_LANES (lane, lanes)
            inputs[lane][i] = sim_lane_value(warp, op->in[i], lane);
    op->plain(op, warp, lanes);
    FOR_LANES (lane, lanes)
        sim_set_lane(
            warp, op->out[0], lane,
            round_directed(op->source, inputs[lane], sim_lane_value(warp, op->out[0], lane)));
}

bool sim_step_adjusted(const SimOp *op, SimWarp *warp, SimLanes lanes) {
    const PtxInstruction *source = op->source;
    PtxModifiers how = source->modifiers;
    bool flushes = how & PTX_MOD(FTZ);
    uint64_t flushed[SIM_MOST_ADJUSTED][WARP_SIZE] = {0};
    SimOp plain = *op;
    warp->banks[SIM_BANK_FLUSHED] = (uint8_t *)flushed;
    for (int i = 0; flushes && i < op->in_count; i++) {
        if (!flushed_type(op, i))
            continue;
        Format format = format_of(flushed_type(op, i));
        plain.in[i] = (SimSlot){.offset = (uint32_t)(i * sizeof flushed[0]),
                                .bank = SIM_BANK_FLUSHED,
                                .bytes = op->in[i].bytes};
        FOR_LANES (lane, lanes)
            sim_set_lane(warp, plain.in[i], lane,
                         adjust(sim_lane_value(warp, op->in[i], lane), format, PTX_MOD(FTZ)));
    }
    if (how & (PTX_MOD(RZ) | PTX_MOD(RM) | PTX_MOD(RP)) && ptx_type_is_float(source->type))
        step_directed(&plain, warp, lanes);
    else
        op->plain(&plain, warp, lanes);
    warp->banks[SIM_BANK_FLUSHED] = NULL;

    bool gives_float =
        ptx_type_is_float(source->type) && op->out[0].bytes && source->opcode != PTX_SLCT;
    how &= PTX_MOD(SAT) | PTX_MOD(RELU) |
           (source->opcode != PTX_CVT || source->type == PTX_F32 ? PTX_MOD(FTZ) : 0);
    Format format = format_of(source->type);
    FOR_LANES (lane, gives_float && how ? lanes : 0)
        sim_set_lane(warp, op->out[0], lane,
                     adjust(sim_lane_value(warp, op->out[0], lane), format, how));
    return true;
}
