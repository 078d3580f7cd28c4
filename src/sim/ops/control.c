// Barriers, exits, and the operations that the lanes of a warp do together.
#include "sim/ops/lanes.h"

static bool vote(const SimOp *op, SimWarp *warp, SimLanes lanes) {
    PtxModifiers how = op->source->modifiers;
    const uint32_t *members = sim_slot(warp, op->in[1]);
    SimLanes yeses = sim_predicate(warp, op->in[0]) & lanes;
    SimLanes outcome = 0;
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
    const uint32_t *values = sim_slot(warp, op->in[0]);
    const uint32_t *members = sim_slot(warp, op->in[1]);
    uint32_t result[WARP_SIZE] = {0};
    for (SimLanes left = lanes, location; left; left &= ~location) {
        int first = sim_first_lane(left);
        location = (members[first] & left) | 1U << first;
        uint32_t all = values[first];
        FOR_LANES (lane, location & (location - 1))
            all = combine(op->source, all, values[lane]);
        FOR_LANES (lane, location)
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
    {.opcode = PTX_RET,
     .types = 0,
     .shape = "",
     .step = NULL,
     .required = 0,
     .optional = PTX_MOD(UNI),
     .control = SIM_EXIT},
    {.opcode = PTX_EXIT, .types = 0, .shape = "", .control = SIM_EXIT},
    {.opcode = PTX_TRAP, .types = 0, .shape = "", .control = SIM_TRAP},
    {.opcode = PTX_BAR,
     .types = 0,
     .shape = "u",
     .step = NULL,
     .required = PTX_MOD(SYNC),
     .control = SIM_BARRIER},
    {.opcode = PTX_BARRIER,
     .types = 0,
     .shape = "u",
     .step = NULL,
     .required = PTX_MOD(SYNC),
     .control = SIM_BARRIER},
    {.opcode = PTX_BAR,
     .types = 0,
     .shape = "u",
     .step = NULL,
     .required = PTX_MOD(WARP) | PTX_MOD(SYNC),
     .control = SIM_COLLECTIVE},
    {
        .opcode = PTX_VOTE,
        .types = TYPE(B32),
        .shape = "t=pu",
        .step = vote,
        .required = PTX_MOD(SYNC) | PTX_MOD(BALLOT),
        .control = SIM_COLLECTIVE,
    },
    {
        .opcode = PTX_VOTE,
        .types = TYPE(PRED),
        .shape = "p=pu",
        .step = vote,
        .required = PTX_MOD(SYNC),
        .optional = VOTES,
        .control = SIM_COLLECTIVE,
    },
    {
        .opcode = PTX_SHFL,
        .types = TYPE(B32),
        .shape = "t|=tuuu",
        .step = shuffle,
        .required = PTX_MOD(SYNC),
        .optional = SHUFFLES,
        .control = SIM_COLLECTIVE,
    },
    {.opcode = PTX_ACTIVEMASK, .types = TYPE(B32), .shape = "t=", .step = active_mask},
    {
        .opcode = PTX_MATCH,
        .types = TYPE(B32) | TYPE(B64),
        .shape = "u|=tu",
        .step = match,
        .required = PTX_MOD(SYNC),
        .optional = PTX_MOD(ANY) | PTX_MOD(ALL),
        .control = SIM_COLLECTIVE,
    },
    {
        .opcode = PTX_BAR,
        .types = TYPE(U32) | TYPE(PRED),
        .shape = "t=up",
        .step = NULL,
        .required = PTX_MOD(RED),
        .optional = REDUCTIONS,
        .control = SIM_BARRIER,
    },
    {
        .opcode = PTX_BARRIER,
        .types = TYPE(U32) | TYPE(PRED),
        .shape = "t=up",
        .step = NULL,
        .required = PTX_MOD(RED),
        .optional = REDUCTIONS,
        .control = SIM_BARRIER,
    },
    {.opcode = PTX_NANOSLEEP, .types = TYPE(U32), .shape = "t", .step = sleep_a_while},
    {
        .opcode = PTX_PREFETCH,
        .types = 0,
        .shape = "-",
        .step = do_nothing,
        .required = 0,
        .optional = PTX_MOD(GLOBAL) | PTX_MOD(LOCAL),
    },
    {.opcode = PTX_MEMBAR, .types = 0, .shape = "", .step = fence},
    {.opcode = PTX_FENCE,
     .types = 0,
     .shape = "",
     .step = fence,
     .required = 0,
     .optional = PTX_MOD(VOLATILE)},
    {
        .opcode = PTX_FENCE,
        .types = 0,
        .shape = "",
        .step = do_nothing,
        .required = PTX_MOD(ASYNC),
        .optional = PTX_MOD(SHARED) | PTX_MOD(GLOBAL),
    },
    {.opcode = PTX_PMEVENT, .types = 0, .shape = "-", .step = do_nothing},
    {.opcode = PTX_BRKPT, .types = 0, .shape = "", .control = SIM_TRAP},
    {
        .opcode = PTX_REDUX,
        .types = INTS_OF(32),
        .shape = "t=tu",
        .step = reduce,
        .required = PTX_MOD(SYNC),
        .optional = COMBINATIONS,
        .control = SIM_COLLECTIVE,
    },
    {.opcode = PTX_CP,
     .types = 0,
     .shape = "",
     .step = copy_group,
     .required = PTX_MOD(ASYNC) | PTX_MOD(COMMIT_GROUP)},
    {.opcode = PTX_CP,
     .types = 0,
     .shape = "u",
     .step = copy_group,
     .required = PTX_MOD(ASYNC) | PTX_MOD(WAIT_GROUP)},
    {.opcode = PTX_CP,
     .types = 0,
     .shape = "",
     .step = copy_group,
     .required = PTX_MOD(ASYNC) | PTX_MOD(WAIT_ALL)},
    {0},
};
