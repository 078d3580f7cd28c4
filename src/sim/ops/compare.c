// Comparisons, selection and the logic of predicates.
//
// PTX has fourteen comparisons, but two values have only four *outcomes*: less, equal, greater, or
// unordered if either is NaN. So a step finds each lane's outcome, and the instruction's modifier
// says for which outcomes the comparison *holds*.
//
// A *step* is the function that carries out an instruction for a warp. It *keeps* its result by
// writing the active lanes to their register. A SIGNATURE gives the step for an opcode, some types
// and a *shape* of operands, such as "p=tt". Results come before the `=`; p is a predicate, t and s
// have the first and second types, l has 64 bits, and `|` allows a second predicate.
#include "sim/access_check.h"
#include "sim/ops/lanes.h"
#include "sim/small_floats.h"

#define HOLDS_IF_LESS                                                                              \
    (PTX_MOD(LT) | PTX_MOD(LE) | PTX_MOD(NE) | PTX_MOD(LTU) | PTX_MOD(LEU) | PTX_MOD(NEU) |        \
     PTX_MOD(NUM))
#define HOLDS_IF_EQUAL                                                                             \
    (PTX_MOD(EQ) | PTX_MOD(LE) | PTX_MOD(GE) | PTX_MOD(EQU) | PTX_MOD(LEU) | PTX_MOD(GEU) |        \
     PTX_MOD(NUM))
#define HOLDS_IF_GREATER                                                                           \
    (PTX_MOD(GT) | PTX_MOD(GE) | PTX_MOD(NE) | PTX_MOD(GTU) | PTX_MOD(GEU) | PTX_MOD(NEU) |        \
     PTX_MOD(NUM))
#define HOLDS_IF_UNORDERED                                                                         \
    (PTX_MOD(EQU) | PTX_MOD(NEU) | PTX_MOD(LTU) | PTX_MOD(LEU) | PTX_MOD(GTU) | PTX_MOD(GEU) |     \
     PTX_MOD(NAN))
#define COMPARISONS (HOLDS_IF_LESS | HOLDS_IF_EQUAL | HOLDS_IF_GREATER | HOLDS_IF_UNORDERED)
#define COMBINERS (PTX_MOD(AND) | PTX_MOD(OR) | PTX_MOD(XOR))

// Applies the .and, .or or .xor of a comparison that has a predicate as its third input.
static inline SimLanes combine(const SimOp *op, const SimWarp *warp, SimLanes holds) {
    if (op->in_count < 3)
        return holds;

    PtxModifiers how = op->source->modifiers;
    SimLanes other = sim_predicate(warp, op->in[2]);
    if (how & PTX_MOD(AND))
        return holds & other;
    return how & PTX_MOD(OR) ? holds | other : holds ^ other;
}

// Returns the lanes in which the instruction's comparison is true. The lanes with a <= b and those
// with a >= b tell the four outcomes apart: less, equal, greater and unordered.
static inline SimLanes holding(const SimOp *op, SimLanes at_most, SimLanes at_least) {
    PtxModifiers how = op->source->modifiers;
    return (how & HOLDS_IF_LESS ? at_most & ~at_least : 0) |
           (how & HOLDS_IF_EQUAL ? at_most & at_least : 0) |
           (how & HOLDS_IF_GREATER ? ~at_most & at_least : 0) |
           (how & HOLDS_IF_UNORDERED ? ~at_most & ~at_least : 0);
}

// Returns the word that `set` gives for true: 1.0 for each float in it, or else all ones.
static uint32_t word_for_true(PtxType type) {
    if (type == PTX_F32)
        return 0x3f800000;
    if (ptx_type_item(type) == PTX_BF16)
        return 0x3f803f80;
    return ptx_type_is_float(type) ? 0x3c003c00 : ~0U;
}

// Keeps the result of any `setp` or `set`. The comparison holds in the lanes `first`. `second` is
// the same for the upper halves of a pair such as f16x2, and otherwise setp's second result.
static bool keep_comparison(const SimOp *op, SimWarp *warp, SimLanes lanes, SimLanes first,
                            SimLanes second) {
    first = combine(op, warp, first);
    second = combine(op, warp, second);
    if (op->out_count == 2)
        keep_predicate(warp, op->out[1], second, lanes);
    if (op->source->opcode == PTX_SETP)
        return keep_predicate(warp, op->out[0], first, lanes);

    bool is_pair = ptx_type_item(op->source->source_type) != op->source->source_type;
    SimLanes upper = is_pair ? second : first;
    uint32_t yes = word_for_true(op->source->type);
    uint32_t result[WARP_SIZE];
    for (int i = 0; i < WARP_SIZE; i++)
        result[i] = yes & ((mask_of(first, i) & 0xffffU) | (mask_of(upper, i) & 0xffff0000U));
    return keep(warp, op->out[0], result, 4, lanes);
}

// Finishes a comparison of single values, given the lanes with a <= b and those with a >= b.
static inline bool conclude(const SimOp *op, SimWarp *warp, SimLanes lanes, SimLanes at_most,
                            SimLanes at_least) {
    SimLanes holds = holding(op, at_most, at_least);
    bool is_simple_setp = op->in_count + op->out_count == 3 && op->out[0].bytes == 0;
    if (is_simple_setp)
        return keep_predicate(warp, op->out[0], holds, lanes);
    return keep_comparison(op, warp, lanes, holds, ~holds);
}

// Compares halves or bfloat16s, in the lower and then the upper 16 bits of each word.
static bool setp_f16(const SimOp *op, SimWarp *warp, SimLanes lanes) {
    const uint32_t *a = sim_slot(warp, op->in[0]);
    const uint32_t *b = sim_slot(warp, op->in[1]);
    PtxType type = op->source->source_type ? op->source->source_type : op->source->type;

    SimLanes holds[2];
    for (int item = 0; item < 2; item++) {
        SimLanes at_most = 0;
        SimLanes at_least = 0;
        FOR_LANES (i, lanes) {
            float x = small_float_value(type, a[i] >> 16 * item);
            float y = small_float_value(type, b[i] >> 16 * item);
            at_most |= lane_if(x <= y, i);
            at_least |= lane_if(x >= y, i);
        }
        holds[item] = holding(op, at_most, at_least);
    }
    return keep_comparison(op, warp, lanes, holds[0], holds[1]);
}

// Returns those tests of `testp` that a float passes, given what fpclassify says of it.
static PtxModifiers tests_passed_by(int kind) {
    switch (kind) {
    case FP_NAN: return PTX_MOD(NOTANUMBER);
    case FP_INFINITE: return PTX_MOD(NUMBER) | PTX_MOD(INFINITE);
    case FP_SUBNORMAL: return PTX_MOD(NUMBER) | PTX_MOD(FINITE) | PTX_MOD(SUBNORMAL);
    default: return PTX_MOD(NUMBER) | PTX_MOD(FINITE) | PTX_MOD(NORMAL);
    }
}

// Tests whether a float is finite, NaN or the like.
static bool testp(const SimOp *op, SimWarp *warp, SimLanes lanes) {
    const void *in = sim_slot(warp, op->in[0]);
    SimLanes holds = 0;
    FOR_LANES (i, lanes) {
        int kind = op->in[0].bytes == 8 ? fpclassify(((const double *)in)[i])
                                        : fpclassify(((const float *)in)[i]);
        holds |= lane_if(op->source->modifiers & tests_passed_by(kind), i);
    }
    return keep_predicate(warp, op->out[0], holds, lanes);
}

// Tests whether a generic address is in a space. One that is in no region counts as global.
static bool isspacep(const SimOp *op, SimWarp *warp, SimLanes lanes) {
    PtxSpace asked = ptx_space_of(op->source->modifiers);
    SimLanes holds = 0;
    FOR_LANES (i, lanes) {
        uint64_t start;
        uint64_t address = sim_lane_value(warp, op->in[0], i);
        const SimRegion *region = sim_region_near(warp->block, PTX_SPACE_GENERIC, address, &start);
        PtxSpace space = region ? region->space : PTX_SPACE_GLOBAL;
        holds |= lane_if(space == asked, i);
    }
    return keep_predicate(warp, op->out[0], holds, lanes);
}

// This defines the step for all comparisons of a type, whose values are kept in lanes of type Lane.
#define SETP(name, Lane, Type)                                                                     \
    static bool setp_##name(const SimOp *op, SimWarp *warp, SimLanes lanes) {                      \
        const Lane *a = sim_slot(warp, op->in[0]);                                                 \
        const Lane *b = sim_slot(warp, op->in[1]);                                                 \
        int32_t at_most[WARP_SIZE];                                                                \
        int32_t at_least[WARP_SIZE];                                                               \
        for (int i = 0; i < WARP_SIZE; i++) {                                                      \
            at_most[i] = mask_if((Type)a[i] <= (Type)b[i]);                                        \
            at_least[i] = mask_if((Type)a[i] >= (Type)b[i]);                                       \
        }                                                                                          \
        return conclude(op, warp, lanes, lanes_of(at_most), lanes_of(at_least));                   \
    }
SETP(u16, uint32_t, uint16_t)
SETP(s16, uint32_t, int16_t)
SETP(u32, uint32_t, uint32_t)
SETP(s32, uint32_t, int32_t)
SETP(u64, uint64_t, uint64_t)
SETP(s64, uint64_t, int64_t)
SETP(f32, float, float)
SETP(f64, double, double)

// The commonest comparisons each have a step of their own, which need not test the modifiers.
#define PLAIN_SETP(name, Type, expression)                                                         \
    static bool name(const SimOp *op, SimWarp *warp, SimLanes lanes) {                             \
        const Type *as = sim_slot(warp, op->in[0]);                                                \
        const Type *bs = sim_slot(warp, op->in[1]);                                                \
        int32_t holds[WARP_SIZE];                                                                  \
        for (int i = 0; i < WARP_SIZE; i++) {                                                      \
            Type a = as[i];                                                                        \
            Type b = bs[i];                                                                        \
            holds[i] = mask_if(expression);                                                        \
        }                                                                                          \
        return keep_predicate(warp, op->out[0], lanes_of(holds), lanes);                           \
    }
#define ORDERINGS(name, Type)                                                                      \
    PLAIN_SETP(less_##name, Type, a < b)                                                           \
    PLAIN_SETP(at_most_##name, Type, a <= b)                                                       \
    PLAIN_SETP(greater_##name, Type, a > b)                                                        \
    PLAIN_SETP(at_least_##name, Type, a >= b)
ORDERINGS(s32, int32_t)
ORDERINGS(u32, uint32_t)
PLAIN_SETP(equal_32, uint32_t, a == b)
PLAIN_SETP(unequal_32, uint32_t, a != b)

// clang-format off
#define ORDERING_SIGNATURES(name, type)                                                            \
    SIGNATURE(SETP, type, "p=tt", less_##name, .required = PTX_MOD(LT)),                           \
    SIGNATURE(SETP, type, "p=tt", at_most_##name, .required = PTX_MOD(LE)),                        \
    SIGNATURE(SETP, type, "p=tt", greater_##name, .required = PTX_MOD(GT)),                        \
    SIGNATURE(SETP, type, "p=tt", at_least_##name, .required = PTX_MOD(GE))
// clang-format on

#define SET_TYPES (TYPE(U32) | TYPE(S32) | TYPE(F32) | SMALL_FLOATS)
#define SPACES (PTX_MOD(GLOBAL) | PTX_MOD(SHARED) | PTX_MOD(LOCAL) | PTX_MOD(CONST))
#define TESTS                                                                                      \
    (PTX_MOD(FINITE) | PTX_MOD(INFINITE) | PTX_MOD(NUMBER) | PTX_MOD(NOTANUMBER) |                 \
     PTX_MOD(NORMAL) | PTX_MOD(SUBNORMAL))

// clang-format off
#define SETP_SIGNATURES(name, types)                                                               \
    SIGNATURE(SETP, types, "p|=tt", setp_##name, .optional = COMPARISONS),                         \
    SIGNATURE(SETP, types, "p|=ttp", setp_##name, .optional = COMPARISONS | COMBINERS),            \
    SIGNATURE(SET, SET_TYPES, "t=ss", setp_##name, .source_types = (types),                        \
              .optional = COMPARISONS),                                                            \
    SIGNATURE(SET, SET_TYPES, "t=ssp", setp_##name, .source_types = (types),                       \
              .optional = COMPARISONS | COMBINERS)
// clang-format on

// `selp` gives a in the lanes where its predicate is true, and b in the others.
// NOLINTBEGIN(bugprone-macro-parentheses): `Bits` is a type
#define SELP(bits, Bits)                                                                           \
    static bool selp_##bits(const SimOp *op, SimWarp *warp, SimLanes lanes) {                      \
        const Bits *a = sim_slot(warp, op->in[0]);                                                 \
        const Bits *b = sim_slot(warp, op->in[1]);                                                 \
        SimLanes first = sim_predicate(warp, op->in[2]);                                           \
        Bits *result = result_begin(warp, op->out[0], lanes);                                      \
        LANES_ARE_INDEPENDENT                                                                      \
        for (int i = 0; i < WARP_SIZE; i++)                                                        \
            result[i] = b[i] ^ ((a[i] ^ b[i]) & (Bits)mask_of(first, i));                          \
        return result_end(warp, op->out[0], sizeof(Bits), lanes);                                  \
    }
// NOLINTEND(bugprone-macro-parentheses)
SELP(32, uint32_t)
SELP(64, uint64_t)

// `slct` chooses by the sign of c. The types are those of the result, and of the inputs a, b and c.
LANEWISE_MIXED(slct_32_s32, uint32_t, uint32_t, uint32_t, int32_t, c >= 0 ? a : b)
LANEWISE_MIXED(slct_64_s32, uint64_t, uint64_t, uint64_t, int32_t, c >= 0 ? a : b)
LANEWISE_MIXED(slct_32_f32, uint32_t, uint32_t, uint32_t, float, c >= 0 ? a : b)
LANEWISE_MIXED(slct_64_f32, uint64_t, uint64_t, uint64_t, float, c >= 0 ? a : b)

// This defines a step on the predicates a and b, each of which has a bit for each lane.
#define LOGIC(name, expression)                                                                    \
    static bool name(const SimOp *op, SimWarp *warp, SimLanes lanes) {                             \
        SimLanes a = sim_predicate(warp, op->in[0]);                                               \
        __attribute__((unused)) SimLanes b = sim_predicate(warp, op->in[1]);                       \
        return keep_predicate(warp, op->out[0], expression, lanes);                                \
    }
LOGIC(mov_pred, a)
LOGIC(not_pred, ~a)
LOGIC(and_pred, (a & b))
LOGIC(or_pred, a | b)
LOGIC(xor_pred, a ^ b)

// FOR_CODE adds the kind of CPU to a name, as this file is compiled once for each.
const SimSignature FOR_CODE(sim_compare_signatures)[] = {
    ORDERING_SIGNATURES(s32, TYPE(S32)),
    ORDERING_SIGNATURES(u32, TYPE(U32)),
    SIGNATURE(SETP, INTS_OF(32), "p=tt", equal_32, .required = PTX_MOD(EQ)),
    SIGNATURE(SETP, INTS_OF(32), "p=tt", unequal_32, .required = PTX_MOD(NE)),
    SETP_SIGNATURES(u16, TYPE(U16) | TYPE(B16)),
    SETP_SIGNATURES(u32, TYPE(U32) | TYPE(B32)),
    SETP_SIGNATURES(u64, TYPE(U64) | TYPE(B64)),
    SETP_SIGNATURES(s16, TYPE(S16)),
    SETP_SIGNATURES(s32, TYPE(S32)),
    SETP_SIGNATURES(s64, TYPE(S64)),
    SETP_SIGNATURES(f32, TYPE(F32)),
    SETP_SIGNATURES(f64, TYPE(F64)),
    SETP_SIGNATURES(f16, SMALL_FLOATS),
    SIGNATURE(TESTP, FLOATS, "p=t", testp, .optional = TESTS),
    SIGNATURE(ISSPACEP, UNTYPED, "p=l", isspacep, .optional = SPACES),
    SIGNATURE(SLCT, ANY_32, "t=tts", slct_32_s32, .source_types = TYPE(S32)),
    SIGNATURE(SLCT, ANY_64, "t=tts", slct_64_s32, .source_types = TYPE(S32)),
    SIGNATURE(SLCT, ANY_32, "t=tts", slct_32_f32, .source_types = TYPE(F32)),
    SIGNATURE(SLCT, ANY_64, "t=tts", slct_64_f32, .source_types = TYPE(F32)),
    SIGNATURE(SELP, INTS_OF(16) | ANY_32, "t=ttp", selp_32),
    SIGNATURE(SELP, ANY_64, "t=ttp", selp_64),
    SIGNATURE(MOV, TYPE(PRED), "p=p", mov_pred),
    SIGNATURE(NOT, TYPE(PRED), "p=p", not_pred),
    SIGNATURE(AND, TYPE(PRED), "p=pp", and_pred),
    SIGNATURE(OR, TYPE(PRED), "p=pp", or_pred),
    SIGNATURE(XOR, TYPE(PRED), "p=pp", xor_pred),
    {0},
};
