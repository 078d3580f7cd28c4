// Barriers, exits, and the operations that the lanes of a warp do together.
#include "sim/ops/lanes.h"

static bool vote(const SimOp *op, SimWarp *warp, SimLanes lanes) {
    PtxModifiers how = op->source->modifiers;
    const uint32_t *members = sim_slot(warp, op->in[1]);
    SimLanes yeses = sim_predicate(warp, op->in[0]) & lanes, outcome = 0;
    uint32_t ballots[WARP_SIZE];
    EACH_LANE(i)
    ballots[i] = yeses & members[i];
    if (how & PTX_MOD(BALLOT))
        return keep(warp, op->out[0], ballots, 4, lanes);
    EACH_LANE(i)
    {
        bool any = ballots[i] != 0, all = ballots[i] == (members[i] & lanes);
        outcome |= (SimLanes)(how & PTX_MOD(ANY)   ? any
                              : how & PTX_MOD(ALL) ? all
                                                   : all || !any)
                   << i;
    }
    return keep_predicate(warp, op->out[0], outcome, lanes);
}

static bool shuffle(const SimOp *op, SimWarp *warp, SimLanes lanes) {
    const uint32_t *values = sim_slot(warp, op->in[0]);
    uint32_t result[WARP_SIZE];
    SimLanes in_range = 0;
    EACH_LANE(i)
    {
        int from = sim_shuffle_source(op, warp, i);
        result[i] = values[from < 0 ? i : from];
        in_range |= (SimLanes)(from >= 0) << i;
    }
    if (op->out_count == 2)
        keep_predicate(warp, op->out[1], in_range, lanes);
    return keep(warp, op->out[0], result, 4, lanes);
}

static bool match(const SimOp *op, SimWarp *warp, SimLanes lanes) {
    const uint32_t *members = sim_slot(warp, op->in[1]);
    uint32_t result[WARP_SIZE] = {0};
    SimLanes agree = 0;
    FOR_LANES (i, lanes) {
        FOR_LANES (j, lanes & members[i])
            result[i] |=
                (uint32_t)(sim_lane_value(warp, op->in[0], i) == sim_lane_value(warp, op->in[0], j))
                << j;
        agree |= (SimLanes)(result[i] == (lanes & members[i])) << i;
        if (op->source->modifiers & PTX_MOD(ALL) && !(agree >> i & 1))
            result[i] = 0;
    }
    if (op->out_count == 2)
        keep_predicate(warp, op->out[1], agree, lanes);
    return keep(warp, op->out[0], result, 4, lanes);
}

static uint32_t combine(const PtxInstruction *source, uint32_t a, uint32_t b) {
    PtxModifiers how = source->modifiers;
    bool is_less = source->type == PTX_S32 ? (int32_t)a < (int32_t)b : a < b;
    return how & PTX_MOD(ADD)                 ? a + b
           : how & PTX_MOD(AND)               ? a & b
           : how & PTX_MOD(OR)                ? a | b
           : how & PTX_MOD(XOR)               ? a ^ b
           : is_less == !(how & PTX_MOD(MAX)) ? a
                                              : b;
}

static bool reduce(const SimOp *op, SimWarp *warp, SimLanes lanes) {
    const uint32_t *values = sim_slot(warp, op->in[0]), *members = sim_slot(warp, op->in[1]);
    uint32_t result[WARP_SIZE] = {0};
    for (SimLanes left = lanes, party; left; left &= ~party) {
        int first = sim_first_lane(left);
        party = (members[first] & left) | 1U << first;
        uint32_t all = values[first];
        FOR_LANES (lane, party & (party - 1))
            all = combine(op->source, all, values[lane]);
        FOR_LANES (lane, party)
            result[lane] = all;
    }
    return keep(warp, op->out[0], result, 4, lanes);
}

static bool active_mask(const SimOp *op, SimWarp *warp, SimLanes lanes) {
    uint32_t result[WARP_SIZE];
    EACH_LANE(i)
    result[i] = lanes;
    return keep(warp, op->out[0], result, 4, lanes);
}

// Memory is sequentially consistent here, so a fence matters only to an observer.
static bool fence(const SimOp *op, SimWarp *warp, SimLanes lanes) {
    if (warp->block->observer.fence)
        warp->block->observer.fence(warp->block->context, warp, op, lanes);
    return true;
}

// An asynchronous copy is made at once, so its group too matters only to an observer.
static bool copy_group(const SimOp *op, SimWarp *warp, SimLanes lanes) {
    if (warp->block->observer.copy_group)
        warp->block->observer.copy_group(warp->block->context, warp, op, lanes);
    return true;
}

// There are no caches to fill, and no profiler.
static bool do_nothing(const SimOp *op, SimWarp *warp, SimLanes lanes) {
    (void)op, (void)warp, (void)lanes;
    return true;
}

static bool sleep_a_while(const SimOp *op, SimWarp *warp, SimLanes lanes) {
    warp->block->clock += sim_lane_value(warp, op->in[0], sim_first_lane(lanes));
    return true;
}

#define REDUCTIONS (PTX_MOD(POPC) | PTX_MOD(AND) | PTX_MOD(OR))
#define COMBINATIONS                                                                               \
    (PTX_MOD(ADD) | PTX_MOD(MIN) | PTX_MOD(MAX) | PTX_MOD(AND) | PTX_MOD(OR) | PTX_MOD(XOR))
#define SHUFFLES (PTX_MOD(UP) | PTX_MOD(DOWN) | PTX_MOD(BFLY) | PTX_MOD(IDX))
#define VOTES (PTX_MOD(ALL) | PTX_MOD(ANY) | PTX_MOD(UNI))

const SimSignature FOR_CODE(sim_control_signatures)[] = {
    {PTX_RET, 0, "", NULL, 0, PTX_MOD(UNI), .control = SIM_EXIT},
    {PTX_EXIT, 0, "", .control = SIM_EXIT},
    {PTX_TRAP, 0, "", .control = SIM_TRAP},
    {PTX_BAR, 0, "u", NULL, PTX_MOD(SYNC), .control = SIM_BARRIER},
    {PTX_BARRIER, 0, "u", NULL, PTX_MOD(SYNC), .control = SIM_BARRIER},
    {PTX_BAR, 0, "u", NULL, PTX_MOD(WARP) | PTX_MOD(SYNC), .control = SIM_COLLECTIVE},
    {PTX_VOTE, TYPE(B32), "t=pu", vote, PTX_MOD(SYNC) | PTX_MOD(BALLOT), .control = SIM_COLLECTIVE},
    {PTX_VOTE, TYPE(PRED), "p=pu", vote, PTX_MOD(SYNC), VOTES, .control = SIM_COLLECTIVE},
    {PTX_SHFL, TYPE(B32), "t|=tuuu", shuffle, PTX_MOD(SYNC), SHUFFLES, .control = SIM_COLLECTIVE},
    {PTX_ACTIVEMASK, TYPE(B32), "t=", active_mask},
    {PTX_MATCH, TYPE(B32) | TYPE(B64), "u|=tu", match, PTX_MOD(SYNC), PTX_MOD(ANY) | PTX_MOD(ALL),
     .control = SIM_COLLECTIVE},
    {PTX_BAR, TYPE(U32) | TYPE(PRED), "t=up", NULL, PTX_MOD(RED), REDUCTIONS,
     .control = SIM_BARRIER},
    {PTX_BARRIER, TYPE(U32) | TYPE(PRED), "t=up", NULL, PTX_MOD(RED), REDUCTIONS,
     .control = SIM_BARRIER},
    {PTX_NANOSLEEP, TYPE(U32), "t", sleep_a_while},
    {PTX_PREFETCH, 0, "-", do_nothing, 0, PTX_MOD(GLOBAL) | PTX_MOD(LOCAL)},
    {PTX_MEMBAR, 0, "", fence},
    {PTX_FENCE, 0, "", fence, 0, PTX_MOD(VOLATILE)},
    {PTX_FENCE, 0, "", do_nothing, PTX_MOD(ASYNC), PTX_MOD(SHARED) | PTX_MOD(GLOBAL)},
    {PTX_PMEVENT, 0, "-", do_nothing},
    {PTX_BRKPT, 0, "", .control = SIM_TRAP},
    {PTX_REDUX, INTS_OF(32), "t=tu", reduce, PTX_MOD(SYNC), COMBINATIONS,
     .control = SIM_COLLECTIVE},
    {PTX_CP, 0, "", copy_group, PTX_MOD(ASYNC) | PTX_MOD(COMMIT_GROUP)},
    {PTX_CP, 0, "u", copy_group, PTX_MOD(ASYNC) | PTX_MOD(WAIT_GROUP)},
    {PTX_CP, 0, "", copy_group, PTX_MOD(ASYNC) | PTX_MOD(WAIT_ALL)},
    {0},
};
