// Comparisons, selection and the logic of predicates.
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

static inline SimLanes combine(const SimOp *op, const SimWarp *warp, SimLanes holds) {
    PtxModifiers how = op->source->modifiers;
    if (op->in_count < 3)
        return holds;
    SimLanes other = sim_predicate(warp, op->in[2]);
    return how & PTX_MOD(AND) ? holds & other : how & PTX_MOD(OR) ? holds | other : holds ^ other;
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

// Stores the result of `setp` or `set`; for true, `set` gives 1.0 or all ones. `second` is the
// outcome for the upper halves of an f16x2, and otherwise setp's second result.
static bool keep_outcome(const SimOp *op, SimWarp *warp, SimLanes lanes, SimLanes first,
                         SimLanes second) {
    first = combine(op, warp, first);
    second = combine(op, warp, second);
    if (op->out_count == 2)
        keep_predicate(warp, op->out[1], second, lanes);
    if (op->source->opcode == PTX_SETP)
        return keep_predicate(warp, op->out[0], first, lanes);
    PtxType type = op->source->type;
    uint32_t yes = type == PTX_F32                   ? 0x3f800000
                   : ptx_type_item(type) == PTX_BF16 ? 0x3f803f80
                   : ptx_type_is_float(type)         ? 0x3c003c00
                                                     : ~0U;
    uint32_t result[WARP_SIZE];
    second = ptx_type_item(op->source->source_type) != op->source->source_type ? second : first;
    EACH_LANE(i)
    result[i] = yes & ((first >> i & 1) * 0xffff | (second >> i & 1) * 0xffff0000);
    return keep(warp, op->out[0], result, 4, lanes);
}

static inline bool conclude(const SimOp *op, SimWarp *warp, SimLanes lanes, SimLanes at_most,
                            SimLanes at_least) {
    SimLanes holds = holding(op, at_most, at_least);
    if (op->in_count + op->out_count == 3 && op->out[0].bytes == 0)
        return keep_predicate(warp, op->out[0], holds, lanes);
    return keep_outcome(op, warp, lanes, holds, ~holds);
}

static bool setp_f16(const SimOp *op, SimWarp *warp, SimLanes lanes) {
    const uint32_t *a = sim_slot(warp, op->in[0]);
    const uint32_t *b = sim_slot(warp, op->in[1]);
    PtxType type = op->source->source_type ? op->source->source_type : op->source->type;
    SimLanes holds[2];
    for (int upper = 0; upper < 2; upper++) {
        SimLanes at_most = 0;
        SimLanes at_least = 0;
        FOR_LANES (i, lanes) {
            float x = small_float_value(type, a[i] >> 16 * upper);
            float y = small_float_value(type, b[i] >> 16 * upper);
            at_most |= (SimLanes)(x <= y) << i;
            at_least |= (SimLanes)(x >= y) << i;
        }
        holds[upper] = holding(op, at_most, at_least);
    }
    return keep_outcome(op, warp, lanes, holds[0], holds[1]);
}

static bool testp(const SimOp *op, SimWarp *warp, SimLanes lanes) {
    const void *in = sim_slot(warp, op->in[0]);
    SimLanes holds = 0;
    FOR_LANES (i, lanes) {
        int kind = op->in[0].bytes == 8 ? fpclassify(((const double *)in)[i])
                                        : fpclassify(((const float *)in)[i]);
        PtxModifiers is = kind == FP_NAN ? PTX_MOD(NOTANUMBER)
                          : kind == FP_INFINITE
                              ? PTX_MOD(NUMBER) | PTX_MOD(INFINITE)
                              : PTX_MOD(NUMBER) | PTX_MOD(FINITE) |
                                    (kind == FP_SUBNORMAL ? PTX_MOD(SUBNORMAL) : PTX_MOD(NORMAL));
        holds |= (SimLanes)((op->source->modifiers & is) != 0) << i;
    }
    return keep_predicate(warp, op->out[0], holds, lanes);
}

static bool isspacep(const SimOp *op, SimWarp *warp, SimLanes lanes) {
    SimLanes holds = 0;
    FOR_LANES (i, lanes) {
        uint64_t start;
        const SimRegion *region = sim_region_near(warp->block, PTX_SPACE_GENERIC,
                                                  sim_lane_value(warp, op->in[0], i), &start);
        holds |= (SimLanes)((region ? region->space : PTX_SPACE_GLOBAL) ==
                            ptx_space_of(op->source->modifiers))
                 << i;
    }
    return keep_predicate(warp, op->out[0], holds, lanes);
}

#define SETP(name, Lane, Type)                                                                     \
    static bool setp_##name(const SimOp *op, SimWarp *warp, SimLanes lanes) {                      \
        const Lane *a = sim_slot(warp, op->in[0]), *b = sim_slot(warp, op->in[1]);                 \
        int32_t at_most[WARP_SIZE], at_least[WARP_SIZE];                                           \
        EACH_LANE(i)                                                                               \
        {                                                                                          \
            at_most[i] = -((Type)a[i] <= (Type)b[i]);                                              \
            at_least[i] = -((Type)a[i] >= (Type)b[i]);                                             \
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

// The commonest comparisons need no test of the modifiers.
#define PLAIN_SETP(name, Type, expression)                                                         \
    static bool name(const SimOp *op, SimWarp *warp, SimLanes lanes) {                             \
        const Type *as = sim_slot(warp, op->in[0]), *bs = sim_slot(warp, op->in[1]);               \
        int32_t holds[WARP_SIZE];                                                                  \
        EACH_LANE(i)                                                                               \
        {                                                                                          \
            Type a = as[i], b = bs[i];                                                             \
            holds[i] = -(expression);                                                              \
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
#define ORDERING_SIGNATURES(name, type) \
    {PTX_SETP, type, "p=tt", less_##name, PTX_MOD(LT)}, \
    {PTX_SETP, type, "p=tt", at_most_##name, PTX_MOD(LE)}, \
    {PTX_SETP, type, "p=tt", greater_##name, PTX_MOD(GT)}, \
    {PTX_SETP, type, "p=tt", at_least_##name, PTX_MOD(GE)}
// clang-format on

#define SMALL (TYPE(F16) | TYPE(F16X2) | TYPE(BF16) | TYPE(BF16X2))
#define SET_TYPES (TYPE(U32) | TYPE(S32) | TYPE(F32) | SMALL)
#define TESTS                                                                                      \
    (PTX_MOD(FINITE) | PTX_MOD(INFINITE) | PTX_MOD(NUMBER) | PTX_MOD(NOTANUMBER) |                 \
     PTX_MOD(NORMAL) | PTX_MOD(SUBNORMAL))

// clang-format off
#define SETP_SIGNATURES(name, types)                                                                    \
    {PTX_SETP, types, "p|=tt", setp_##name, 0, COMPARISONS},                                       \
    {PTX_SETP, types, "p|=ttp", setp_##name, 0, COMPARISONS | COMBINERS},                           \
    {PTX_SET, SET_TYPES, "t=ss", setp_##name, 0, COMPARISONS, types},                              \
    {PTX_SET, SET_TYPES, "t=ssp", setp_##name, 0, COMPARISONS | COMBINERS, types}
// clang-format on

// NOLINTBEGIN(bugprone-macro-parentheses): `Bits` is a type
#define SELP(bits, Bits)                                                                           \
    static bool selp_##bits(const SimOp *op, SimWarp *warp, SimLanes lanes) {                      \
        const Bits *a = sim_slot(warp, op->in[0]), *b = sim_slot(warp, op->in[1]);                 \
        SimLanes first = sim_predicate(warp, op->in[2]);                                           \
        Bits *result = result_begin(warp, op->out[0], lanes);                                      \
        LANES_ARE_INDEPENDENT                                                                      \
        EACH_LANE(i)                                                                               \
        result[i] = b[i] ^ ((a[i] ^ b[i]) & (Bits)mask_of(first, i));                              \
        return result_end(warp, op->out[0], sizeof(Bits), lanes);                                  \
    }
// NOLINTEND(bugprone-macro-parentheses)
SELP(32, uint32_t)
SELP(64, uint64_t)

LANEWISE_MIXED(slct_32_s32, uint32_t, uint32_t, uint32_t, int32_t, c >= 0 ? a : b)
LANEWISE_MIXED(slct_64_s32, uint64_t, uint64_t, uint64_t, int32_t, c >= 0 ? a : b)
LANEWISE_MIXED(slct_32_f32, uint32_t, uint32_t, uint32_t, float, c >= 0 ? a : b)
LANEWISE_MIXED(slct_64_f32, uint64_t, uint64_t, uint64_t, float, c >= 0 ? a : b)

#define LOGIC(name, expression)                                                                    \
    static bool name(const SimOp *op, SimWarp *warp, SimLanes lanes) {                             \
        __attribute__((unused)) SimLanes a = sim_predicate(warp, op->in[0]),                       \
                                         b = sim_predicate(warp, op->in[1]);                       \
        return keep_predicate(warp, op->out[0], expression, lanes);                                \
    }
LOGIC(mov_pred, a)
LOGIC(not_pred, ~a)
LOGIC(and_pred, (a & b))
LOGIC(or_pred, a | b)
LOGIC(xor_pred, a ^ b)

const SimSignature FOR_CODE(sim_compare_signatures)[] = {
    ORDERING_SIGNATURES(s32, TYPE(S32)),
    ORDERING_SIGNATURES(u32, TYPE(U32)),
    {.opcode = PTX_SETP,
     .types = INTS_OF(32),
     .shape = "p=tt",
     .step = equal_32,
     .required = PTX_MOD(EQ)},
    {.opcode = PTX_SETP,
     .types = INTS_OF(32),
     .shape = "p=tt",
     .step = unequal_32,
     .required = PTX_MOD(NE)},
    SETP_SIGNATURES(u16, TYPE(U16) | TYPE(B16)),
    SETP_SIGNATURES(u32, TYPE(U32) | TYPE(B32)),
    SETP_SIGNATURES(u64, TYPE(U64) | TYPE(B64)),
    SETP_SIGNATURES(s16, TYPE(S16)),
    SETP_SIGNATURES(s32, TYPE(S32)),
    SETP_SIGNATURES(s64, TYPE(S64)),
    SETP_SIGNATURES(f32, TYPE(F32)),
    SETP_SIGNATURES(f64, TYPE(F64)),
    SETP_SIGNATURES(f16, SMALL),
    {.opcode = PTX_TESTP,
     .types = FLOATS,
     .shape = "p=t",
     .step = testp,
     .required = 0,
     .optional = TESTS},
    {
        .opcode = PTX_ISSPACEP,
        .types = 0,
        .shape = "p=l",
        .step = isspacep,
        .required = 0,
        .optional = PTX_MOD(GLOBAL) | PTX_MOD(SHARED) | PTX_MOD(LOCAL) | PTX_MOD(CONST),
    },
    {.opcode = PTX_SLCT,
     .types = INTS_OF(32) | TYPE(F32),
     .shape = "t=tts",
     .step = slct_32_s32,
     .source_types = TYPE(S32)},
    {.opcode = PTX_SLCT,
     .types = INTS_OF(64) | TYPE(F64),
     .shape = "t=tts",
     .step = slct_64_s32,
     .source_types = TYPE(S32)},
    {.opcode = PTX_SLCT,
     .types = INTS_OF(32) | TYPE(F32),
     .shape = "t=tts",
     .step = slct_32_f32,
     .source_types = TYPE(F32)},
    {.opcode = PTX_SLCT,
     .types = INTS_OF(64) | TYPE(F64),
     .shape = "t=tts",
     .step = slct_64_f32,
     .source_types = TYPE(F32)},
    {.opcode = PTX_SELP,
     .types = INTS_OF(16) | INTS_OF(32) | TYPE(F32),
     .shape = "t=ttp",
     .step = selp_32},
    {.opcode = PTX_SELP, .types = INTS_OF(64) | TYPE(F64), .shape = "t=ttp", .step = selp_64},
    {.opcode = PTX_MOV, .types = TYPE(PRED), .shape = "p=p", .step = mov_pred},
    {.opcode = PTX_NOT, .types = TYPE(PRED), .shape = "p=p", .step = not_pred},
    {.opcode = PTX_AND, .types = TYPE(PRED), .shape = "p=pp", .step = and_pred},
    {.opcode = PTX_OR, .types = TYPE(PRED), .shape = "p=pp", .step = or_pred},
    {.opcode = PTX_XOR, .types = TYPE(PRED), .shape = "p=pp", .step = xor_pred},
    {0},
};
