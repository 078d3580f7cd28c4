// Barriers, exits and fences, and the *collective* operations, which the lanes of a warp do
// together. A collective's last input is a mask of its *members*, which may differ from lane to
// lane. Its *step*, the function that carries it out, runs only once they have all arrived.
// Barriers and exits have no step: the warp carries them out. A step *keeps* its result by writing
// the active lanes to their register.
#include "sim/ops/lanes.h"

// Returns the result of a vote's .any, .all or .uni, given the members that said yes.
static inline bool passes_vote(PtxModifiers how, SimLanes yeses, SimLanes members) {
    if (how & PTX_MOD(ANY))
        return yeses != 0;
    if (how & PTX_MOD(ALL))
        return yeses == members;
    return yeses == members || yeses == 0;
}

static bool vote(const SimOp *op, SimWarp *warp, SimLanes lanes) {
    PtxModifiers how = op->source->modifiers;
    const uint32_t *members = sim_slot(warp, op->in[1]);
    SimLanes yeses = sim_predicate(warp, op->in[0]) & lanes;
    uint32_t ballots[WARP_SIZE];
    for (int i = 0; i < WARP_SIZE; i++)
        ballots[i] = yeses & members[i];
    if (how & PTX_MOD(BALLOT))
        return keep(warp, op->out[0], ballots, 4, lanes);

    SimLanes passed = 0;
    for (int i = 0; i < WARP_SIZE; i++)
        passed |= lane_if(passes_vote(how, ballots[i], members[i] & lanes), i);
    return keep_predicate(warp, op->out[0], passed, lanes);
}

// Gives each lane another lane's value. A second result says whether that lane was in range.
static bool shuffle(const SimOp *op, SimWarp *warp, SimLanes lanes) {
    const uint32_t *values = sim_slot(warp, op->in[0]);
    uint32_t result[WARP_SIZE];
    SimLanes in_range = 0;
    for (int i = 0; i < WARP_SIZE; i++) {
        int from = sim_shuffle_source(op, warp, i);
        result[i] = values[from < 0 ? i : from];
        in_range |= lane_if(from >= 0, i);
    }

    if (op->out_count == 2)
        keep_predicate(warp, op->out[1], in_range, lanes);
    return keep(warp, op->out[0], result, 4, lanes);
}

// Gives each lane the set of its members that have the same value. With .all, that set is empty
// unless they all have, and a second result says whether they do.
static bool match(const SimOp *op, SimWarp *warp, SimLanes lanes) {
    const uint32_t *masks = sim_slot(warp, op->in[1]);
    uint32_t result[WARP_SIZE] = {0};
    SimLanes unanimous = 0;
    FOR_LANES (i, lanes) {
        SimLanes members = lanes & masks[i];
        uint64_t own = sim_lane_value(warp, op->in[0], i);
        FOR_LANES (j, members)
            result[i] |= lane_if(sim_lane_value(warp, op->in[0], j) == own, j);

        if (result[i] == members)
            unanimous |= 1U << i;
        else if (op->source->modifiers & PTX_MOD(ALL))
            result[i] = 0;
    }

    if (op->out_count == 2)
        keep_predicate(warp, op->out[1], unanimous, lanes);
    return keep(warp, op->out[0], result, 4, lanes);
}

// Combines two values as a `redux` says.
static uint32_t combine(const PtxInstruction *source, uint32_t a, uint32_t b) {
    PtxModifiers how = source->modifiers;
    if (how & PTX_MOD(ADD))
        return a + b;
    if (how & PTX_MOD(AND))
        return a & b;
    if (how & PTX_MOD(OR))
        return a | b;
    if (how & PTX_MOD(XOR))
        return a ^ b;

    bool is_less = source->type == PTX_S32 ? (int32_t)a < (int32_t)b : a < b;
    if (how & PTX_MOD(MAX))
        return is_less ? b : a;
    return is_less ? a : b;
}

// Gives each lane the combination of all its members' values. Each set of members is combined once.
static bool reduce(const SimOp *op, SimWarp *warp, SimLanes lanes) {
    const uint32_t *values = sim_slot(warp, op->in[0]);
    const uint32_t *masks = sim_slot(warp, op->in[1]);
    uint32_t result[WARP_SIZE] = {0};
    SimLanes left = lanes;
    while (left) {
        int first = sim_first_lane(left);
        SimLanes others = masks[first] & left & ~(1U << first);
        uint32_t total = values[first];
        FOR_LANES (lane, others)
            total = combine(op->source, total, values[lane]);

        SimLanes members = others | 1U << first;
        FOR_LANES (lane, members)
            result[lane] = total;
        left &= ~members;
    }
    return keep(warp, op->out[0], result, 4, lanes);
}

// Chooses the lowest of each lane's members. The results are its number, and whether it is this
// lane.
static bool elect(const SimOp *op, SimWarp *warp, SimLanes lanes) {
    const uint32_t *masks = sim_slot(warp, op->in[0]);
    uint32_t leaders[WARP_SIZE] = {0};
    SimLanes elected = 0;
    FOR_LANES (lane, lanes) {
        int leader = sim_first_lane((masks[lane] & lanes) | 1U << lane);
        leaders[lane] = (uint32_t)leader;
        elected |= lane_if(leader == lane, lane);
    }

    if (op->out_count == 2)
        keep_predicate(warp, op->out[1], elected, lanes);
    return keep(warp, op->out[0], leaders, 4, lanes);
}

static bool active_mask(const SimOp *op, SimWarp *warp, SimLanes lanes) {
    uint32_t result[WARP_SIZE];
    for (int i = 0; i < WARP_SIZE; i++)
        result[i] = lanes;
    return keep(warp, op->out[0], result, 4, lanes);
}

// Memory is sequentially consistent here, so a fence matters only to an observer, the analysis that
// watches the launch.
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

// There are no caches to fill and no profiler, and a launch starts only once the last has ended.
static bool do_nothing(const SimOp *op, SimWarp *warp, SimLanes lanes) {
    (void)op;
    (void)warp;
    (void)lanes;
    return true;
}

// Nothing really sleeps: the block's clock just moves on.
static bool sleep_a_while(const SimOp *op, SimWarp *warp, SimLanes lanes) {
    warp->block->clock += sim_lane_value(warp, op->in[0], sim_first_lane(lanes));
    return true;
}

#define BARRIER_RESULTS (PTX_MOD(POPC) | PTX_MOD(AND) | PTX_MOD(OR))
#define COMBINATIONS                                                                               \
    (PTX_MOD(ADD) | PTX_MOD(MIN) | PTX_MOD(MAX) | PTX_MOD(AND) | PTX_MOD(OR) | PTX_MOD(XOR))
#define SHUFFLES (PTX_MOD(UP) | PTX_MOD(DOWN) | PTX_MOD(BFLY) | PTX_MOD(IDX))
#define VOTES (PTX_MOD(ALL) | PTX_MOD(ANY) | PTX_MOD(UNI))

// Each row gives an opcode, its types, the shape of its operands, and its step. In a shape, results
// come before the `=`; t has the instruction's type, u has 32 bits, p is a predicate, `|` allows a
// further predicate, and `-` is ignored. FOR_CODE adds the kind of CPU to a name, as this file is
// compiled once for each.
const SimSignature FOR_CODE(sim_control_signatures)[] = {
    SIGNATURE(RET, UNTYPED, "", NULL, .optional = PTX_MOD(UNI), .control = SIM_EXIT),
    SIGNATURE(EXIT, UNTYPED, "", NULL, .control = SIM_EXIT),
    SIGNATURE(TRAP, UNTYPED, "", NULL, .control = SIM_TRAP),
    SIGNATURE(BRKPT, UNTYPED, "", NULL, .control = SIM_TRAP),

    BLOCK_BARRIER(BAR, UNTYPED, "u", NULL, .required = PTX_MOD(SYNC)),
    BLOCK_BARRIER(BARRIER, UNTYPED, "u", NULL, .required = PTX_MOD(SYNC)),
    BLOCK_BARRIER(BAR, TYPE(U32) | TYPE(PRED), "t=up", NULL, .required = PTX_MOD(RED),
                  .optional = BARRIER_RESULTS),
    BLOCK_BARRIER(BARRIER, TYPE(U32) | TYPE(PRED), "t=up", NULL, .required = PTX_MOD(RED),
                  .optional = BARRIER_RESULTS),

    COLLECTIVE(BAR, UNTYPED, "u", NULL, .required = PTX_MOD(WARP) | PTX_MOD(SYNC)),
    COLLECTIVE(VOTE, TYPE(B32), "t=pu", vote, .required = PTX_MOD(SYNC) | PTX_MOD(BALLOT)),
    COLLECTIVE(VOTE, TYPE(PRED), "p=pu", vote, .required = PTX_MOD(SYNC), .optional = VOTES),
    COLLECTIVE(SHFL, TYPE(B32), "t|=tuuu", shuffle, .required = PTX_MOD(SYNC),
               .optional = SHUFFLES),
    COLLECTIVE(MATCH, TYPE(B32) | TYPE(B64), "u|=tu", match, .required = PTX_MOD(SYNC),
               .optional = PTX_MOD(ANY) | PTX_MOD(ALL)),
    COLLECTIVE(REDUX, INTS_OF(32), "t=tu", reduce, .required = PTX_MOD(SYNC),
               .optional = COMBINATIONS),
    COLLECTIVE(ELECT, UNTYPED, "u|=u", elect, .required = PTX_MOD(SYNC)),
    SIGNATURE(ACTIVEMASK, TYPE(B32), "t=", active_mask),

    SIGNATURE(MEMBAR, UNTYPED, "", fence),
    SIGNATURE(FENCE, UNTYPED, "", fence, .optional = PTX_MOD(VOLATILE)),
    SIGNATURE(FENCE, UNTYPED, "", do_nothing, .required = PTX_MOD(ASYNC),
              .optional = PTX_MOD(SHARED) | PTX_MOD(GLOBAL)),
    SIGNATURE(CP, UNTYPED, "", copy_group, .required = PTX_MOD(ASYNC) | PTX_MOD(COMMIT_GROUP)),
    SIGNATURE(CP, UNTYPED, "u", copy_group, .required = PTX_MOD(ASYNC) | PTX_MOD(WAIT_GROUP)),
    SIGNATURE(CP, UNTYPED, "", copy_group, .required = PTX_MOD(ASYNC) | PTX_MOD(WAIT_ALL)),

    SIGNATURE(NANOSLEEP, TYPE(U32), "t", sleep_a_while),
    SIGNATURE(PREFETCH, UNTYPED, "-", do_nothing, .optional = PTX_MOD(GLOBAL) | PTX_MOD(LOCAL)),
    SIGNATURE(GRIDDEPCONTROL, UNTYPED, "", do_nothing),
    SIGNATURE(PMEVENT, UNTYPED, "-", do_nothing),
    {0},
};
