// Comparisons, selection and the logic of predicates.
#include "sim/ops/lanes.h"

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

// Every comparison is a choice among four outcomes, which two sets of lanes tell apart.
static inline bool conclude(const SimOp *op, SimWarp *warp, SimLanes lanes, SimLanes at_most,
                            SimLanes at_least) {
    PtxModifiers how = op->source->modifiers;
    SimLanes holds = (how & HOLDS_IF_LESS ? at_most & ~at_least : 0) |
                     (how & HOLDS_IF_EQUAL ? at_most & at_least : 0) |
                     (how & HOLDS_IF_GREATER ? ~at_most & at_least : 0) |
                     (how & HOLDS_IF_UNORDERED ? ~at_most & ~at_least : 0);
    SimLanes first = combine(op, warp, holds);
    if (op->out_count == 2)
        keep_predicate(warp, op->out[1], combine(op, warp, ~holds), lanes);
    return keep_predicate(warp, op->out[0], first, lanes);
}

#define SETP(name, Lane, Type)                                                                     \
    static bool setp_##name(const SimOp *op, SimWarp *warp, SimLanes lanes) {                      \
        const Lane *a = sim_slot(warp, op->in[0]), *b = sim_slot(warp, op->in[1]);                 \
        SimLanes at_most = 0, at_least = 0;                                                        \
        EACH_LANE(i)                                                                               \
        {                                                                                          \
            at_most |= (SimLanes)((Type)a[i] <= (Type)b[i]) << i;                                  \
            at_least |= (SimLanes)((Type)a[i] >= (Type)b[i]) << i;                                 \
        }                                                                                          \
        return conclude(op, warp, lanes, at_most, at_least);                                       \
    }
SETP(u16, uint32_t, uint16_t)
SETP(s16, uint32_t, int16_t)
SETP(u32, uint32_t, uint32_t)
SETP(s32, uint32_t, int32_t)
SETP(u64, uint64_t, uint64_t)
SETP(s64, uint64_t, int64_t)
SETP(f32, float, float)
SETP(f64, double, double)

// clang-format off
#define SETP_FORMS(name, types)                                                                    \
    {PTX_SETP, types, "p|=tt", setp_##name, 0, COMPARISONS},                                       \
    {PTX_SETP, types, "p|=ttp", setp_##name, 0, COMPARISONS | COMBINERS}
// clang-format on

#define SELP(bits, Bits)                                                                           \
    static bool selp_##bits(const SimOp *op, SimWarp *warp, SimLanes lanes) {                      \
        const Bits *a = sim_slot(warp, op->in[0]), *b = sim_slot(warp, op->in[1]);                 \
        SimLanes first = sim_predicate(warp, op->in[2]);                                           \
        Bits result[WARP_SIZE];                                                                    \
        EACH_LANE(i)                                                                               \
        result[i] = b[i] ^ ((a[i] ^ b[i]) & ((Bits)0 - (first >> i & 1)));                         \
        return keep(warp, op->out[0], result, sizeof(Bits), lanes);                                \
    }
SELP(32, uint32_t)
SELP(64, uint64_t)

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

const SimForm FOR_CODE(sim_compare_forms)[] = {
    SETP_FORMS(u16, TYPE(U16) | TYPE(B16)),
    SETP_FORMS(u32, TYPE(U32) | TYPE(B32)),
    SETP_FORMS(u64, TYPE(U64) | TYPE(B64)),
    SETP_FORMS(s16, TYPE(S16)),
    SETP_FORMS(s32, TYPE(S32)),
    SETP_FORMS(s64, TYPE(S64)),
    SETP_FORMS(f32, TYPE(F32)),
    SETP_FORMS(f64, TYPE(F64)),
    {PTX_SELP, INTS_OF(16) | INTS_OF(32) | TYPE(F32), "t=ttp", selp_32},
    {PTX_SELP, INTS_OF(64) | TYPE(F64), "t=ttp", selp_64},
    {PTX_MOV, TYPE(PRED), "p=p", mov_pred},
    {PTX_NOT, TYPE(PRED), "p=p", not_pred},
    {PTX_AND, TYPE(PRED), "p=pp", and_pred},
    {PTX_OR, TYPE(PRED), "p=pp", or_pred},
    {PTX_XOR, TYPE(PRED), "p=pp", xor_pred},
    {0},
};
