#include "analysis/hazards/conflict.h"

#include "analysis/hazards/dataflow.h"
#include "sim/access_check.h"

static const SimOp *op_of(const Judge *judge, AccessEpoch epoch) {
    return &judge->linked->ops.items[epoch.pc];
}

static int role_of(const Judge *judge, const SimOp *op) {
    return judge->roles->of_op[op - judge->linked->ops.items];
}

static bool is_in_bare_loop(const SimKernel *linked, const SimOp *op) {
    const SimOp *ops = linked->ops.items;
    for (const SimOp *end = op; end < ops + linked->ops.count && end->function == op->function;
         end++) {
        if (end->control != SIM_JUMP || ops + end->target > op)
            continue;
        for (const SimOp *inner = ops + end->target; inner < end; inner++)
            if (inner->control == SIM_BARRIER)
                return false;
        return true;
    }
    return false;
}

static const AccessPair *pair_of(Judge *judge, const SimOp *load, const SimOp *write) {
    const SimKernel *linked = judge->linked;
    AccessPair *pair = &judge->known[(size_t)(load - write) % JUDGE_KNOWN_PAIRS];
    if (pair->load != load || pair->write != write)
        *pair = (AccessPair){
            .load = load,
            .write = write,
            .is_only_compared = dataflow_is_only_compared(linked, load),
            .feeds = dataflow_feeds(linked, load, write),
            .is_in_bare_loop = is_in_bare_loop(linked, write),
        };
    return pair;
}

static bool is_narrow(const Conflict *conflict, const SimOp *a, const SimOp *b) {
    return conflict->earlier.block != conflict->now.block &&
           (a->source->scope == PTX_SCOPE_BLOCK || b->source->scope == PTX_SCOPE_BLOCK);
}

// Whether the two accesses are themselves how threads synchronise. `strong` is a strong one.
static bool is_signal(const Judge *judge, const Conflict *conflict, const SimOp *strong,
                      const SimOp *other) {
    if (roles_is_strong(other) && (strong->access == SIM_ATOMIC || strong->source->order))
        return !is_narrow(conflict, strong, other);
    if (strong->access == SIM_LOAD && role_of(judge, strong) & ROLE_SPINS)
        return true;
    // A loop of compare-and-swap starts from a plain read.
    if (strong->source->modifiers & PTX_MOD(CAS) && other->access == SIM_LOAD &&
        other->place.line <= strong->place.line)
        return true;
    return conflict->is_flag && (role_of(judge, other) & (ROLE_ACQUIRES | ROLE_RELEASES) ||
                                 (other == conflict->access->op && conflict->has_acquired));
}

static bool writes_same_value(const Conflict *conflict) {
    const SimAccess *access = conflict->access;
    const SimOp *op = access->op;
    AccessEpoch earlier = conflict->earlier;
    AccessEpoch now = conflict->now;
    int lane = conflict->lane;
    int other = earlier.thread % WARP_SIZE;
    // The earlier store may be by a lower lane of this same instruction, and so not in memory yet.
    bool is_pending = earlier.block == now.block && earlier.pc == now.pc &&
                      earlier.thread / WARP_SIZE == now.thread / WARP_SIZE && other < lane &&
                      access->lanes >> other & 1 && access->offsets[other] == access->offsets[lane];
    size_t count = op->items;
    size_t bytes = op->width / count;
    for (size_t item = 0; item < count; item++) {
        uint64_t value = sim_lane_value(access->warp, op->in[1 + item], lane);
        uint64_t pending = sim_lane_value(access->warp, op->in[1 + item], other);
        const void *old =
            is_pending ? (void *)&pending : sim_access_bytes(access, lane) + item * bytes;
        if (memcmp(&value, old, bytes) != 0)
            return false;
    }
    return true;
}

static bool is_in_one_warp(const Conflict *conflict) {
    return conflict->earlier.block == conflict->now.block &&
           conflict->earlier.thread / WARP_SIZE == conflict->now.thread / WARP_SIZE;
}

// Lockstep can't help lanes that update one element together.
static bool relies_on_lockstep(const Conflict *conflict, const SimOp *load, const SimOp *write) {
    const SimAccess *access = conflict->access;
    int other = conflict->earlier.thread % WARP_SIZE;
    return is_in_one_warp(conflict) && roles_is_strong(load) && roles_is_strong(write) &&
           !(access->op == write && access->lanes >> other & 1 &&
             access->offsets[other] == access->offsets[conflict->lane]);
}

static void judge_read(Judge *judge, const Conflict *conflict, const SimOp *load,
                       const SimOp *write, Finding *finding) {
    const AccessPair *pair = pair_of(judge, load, write);
    const PtxModifiers monotonic = PTX_MOD(MIN) | PTX_MOD(MAX) | PTX_MOD(AND) | PTX_MOD(OR);
    bool is_test = pair->is_only_compared && load->place.line <= write->place.line,
         is_one_line = ptx_same_place(load->place, write->place);
    finding->is_warning = true;
    if (relies_on_lockstep(conflict, load, write)) {
        finding->cause = CAUSE_LOCKSTEP;
    } else if (is_test && write->access == SIM_ATOMIC && write->source->modifiers & monotonic) {
        finding->cause = CAUSE_TEST_THEN_ATOMIC;
    } else if (is_test && write->access == SIM_STORE && finding->kind == FINDING_GLOBAL_RACE) {
        finding->cause = conflict->is_contended ? CAUSE_TEST_THEN_SHARED_SET : CAUSE_TEST_THEN_SET;
    } else {
        finding->is_warning = false;
        // A warp runs in step here. So if it overwrites what it has read, one step did both.
        bool is_one_step = is_in_one_warp(conflict) && conflict->access->op == write;
        if (conflict->is_contended && write->access == SIM_STORE &&
            (pair->feeds || pair->is_only_compared))
            finding->cause = CAUSE_LOST_UPDATE;
        else if (is_one_line && finding->cause == CAUSE_PLAIN && !load->source->is_in_library)
            finding->cause = pair->is_in_bare_loop && !is_one_step ? CAUSE_LOOP : CAUSE_IN_PLACE;
    }
}

// Returns the axis along which two places differ, if the kernel reads none of the special registers
// that would tell them apart. Otherwise returns -1.
static int unread_axis(const Judge *judge, PtxSpecial first, Dim3 a, Dim3 b) {
    unsigned differing = (a.x != b.x) | (a.y != b.y) << 1 | (a.z != b.z) << 2;
    return differing && !(judge->specials_read >> first & differing) ? __builtin_ctz(differing)
                                                                     : -1;
}

static void blame_unread_index(Judge *judge, const SimLaunch *launch, Finding *finding) {
    const FindingLocation *a = &finding->location;
    const FindingLocation *b = &finding->other;
    for (int i = PTX_TID_X; i <= PTX_CTAID_Z && !(judge->specials_read >> PTX_NCTAID_X); i++)
        judge->specials_read |= (unsigned)sim_reads_special(judge->linked, (PtxSpecial)i) << i;
    judge->specials_read |= 1U << PTX_NCTAID_X;
    bool is_of_blocks = a->block != b->block;
    if (!(judge->specials_read >> PTX_TID_X & 7) || (is_of_blocks && a->thread != b->thread))
        return;
    int axis = is_of_blocks ? unread_axis(judge, PTX_CTAID_X, dim3_at(a->block, launch->grid),
                                          dim3_at(b->block, launch->grid))
                            : unread_axis(judge, PTX_TID_X, dim3_at(a->thread, launch->block),
                                          dim3_at(b->thread, launch->block));
    if (axis >= 0) {
        finding->cause = is_of_blocks ? CAUSE_NO_BLOCK_INDEX : CAUSE_NO_THREAD_INDEX;
        finding->got = (uint64_t)axis;
    }
}

// Whether `a` comes before `b` in source order, starting from a barrier. Lines above that barrier
// count as later, since they are reached only in a loop's next iteration.
static bool comes_first(const SimOp *a, const SimOp *b, int barrier_line) {
    bool a_wraps = a->place.line < barrier_line, b_wraps = b->place.line < barrier_line;
    return a_wraps != b_wraps ? b_wraps : a->place.line < b->place.line;
}

bool conflict_judge(Judge *judge, const Conflict *conflict, Finding *finding) {
    const SimAccess *access = conflict->access;
    AccessEpoch now = conflict->now;
    AccessEpoch earlier = conflict->earlier;
    const SimOp *op = access->op;
    const SimOp *other = op_of(judge, earlier);
    if ((roles_is_strong(op) && is_signal(judge, conflict, op, other)) ||
        (roles_is_strong(other) && is_signal(judge, conflict, other, op)))
        return false;
    const SimRegion *region = sim_access_region(access, conflict->lane);
    if (sim_region_is_internal(region))
        return false;
    bool is_same_block = earlier.block == now.block;
    *finding = (Finding){
        .kind = region->space == PTX_SPACE_SHARED ? FINDING_SHARED_RACE : FINDING_GLOBAL_RACE,
        .cause = is_same_block ? CAUSE_PLAIN : CAUSE_ACROSS_BLOCKS,
        .location = finding_location_at(judge->linked, op, now.block - 1, now.thread),
        .other = finding_location_at(judge->linked, other, earlier.block - 1, earlier.thread),
        .element = element_at(region, access->offsets[conflict->lane], op->width),
        .count = 1,
    };
    if (comes_first(op, other, is_same_block ? conflict->last_barrier_line : 0))
        memory_swap(&finding->location, &finding->other, sizeof(FindingLocation));

    if (op->access == SIM_LOAD || other->access == SIM_LOAD) {
        bool reads = op->access == SIM_LOAD;
        judge_read(judge, conflict, reads ? op : other, reads ? other : op, finding);
    } else if (op->access == SIM_STORE && other->access == SIM_STORE &&
               writes_same_value(conflict)) {
        finding->cause = CAUSE_SAME_VALUE;
        finding->is_warning = true;
    }
    if (roles_is_strong(op) && roles_is_strong(other) && is_narrow(conflict, op, other))
        finding->cause = CAUSE_NARROW_SCOPE;
    else if (conflict->holds_lock && !finding->is_warning)
        finding->cause = CAUSE_OTHER_LOCK;
    else if (op->place.line == other->place.line && op->access == SIM_STORE)
        blame_unread_index(judge, access->warp->block->launch, finding);
    return true;
}
