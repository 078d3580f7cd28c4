// A *conflict* is two accesses of one element, at least one a write, with no order between them. It
// is let go if it is a *signal*: an access of a flag or a lock by which threads synchronise. Any
// other is a race. Its cause is guessed from the two operations and the code around them, and a
// more particular guess replaces a more general one. The cause chooses the advice, and whether the
// race is only a warning.
//
// An access is *strong* if it is atomic or volatile. A conflict is *contended* if the present
// access writes, and conflicts with the element's last write too.
#include "analysis/hazards/conflict.h"

#include "analysis/hazards/dataflow.h"
#include "base/bits.h"
#include "sim/access_check.h"

enum { AXES = 3 };

static int role_of(const ConflictJudge *judge, const SimOp *op) {
    return judge->roles->of_op[op - judge->linked->ops.items];
}

static bool sets_up_barrier(const ConflictJudge *judge, const SimOp *op) {
    bool is_plain_store = op->access == SIM_STORE && !roles_is_strong(op);
    return roles_is_mbarrier_init(op) || (is_plain_store && role_of(judge, op) & ROLE_IN_BARRIER);
}

static bool uses_barrier(const ConflictJudge *judge, const SimOp *op) {
    return roles_is_mbarrier_use(op) || role_of(judge, op) & ROLE_IN_BARRIER;
}

static bool has_barrier_between(const SimOp *first, const SimOp *end) {
    for (const SimOp *op = first; op < end; op++)
        if (op->control == SIM_BARRIER)
            return true;
    return false;
}

// Whether an operation is in a loop, and the innermost such loop has no barrier.
static bool is_in_bare_loop(const SimKernel *linked, const SimOp *op) {
    const SimOp *ops = linked->ops.items;
    uint32_t pc = (uint32_t)(op - ops);
    for (int end = (int)pc; end < linked->ops.count && ops[end].function == op->function; end++) {
        bool jumps_back_over_op = ops[end].control == SIM_JUMP && ops[end].target <= pc;
        if (jumps_back_over_op)
            return !has_barrier_between(&ops[ops[end].target], &ops[end]);
    }
    return false;
}

// The same pair of operations is in conflict again and again, so its facts are cached.
static const PairFacts *facts_of(ConflictJudge *judge, const SimOp *load, const SimOp *write) {
    const SimKernel *linked = judge->linked;
    PairFacts *facts = &judge->pairs[(size_t)(load - write) % JUDGE_CACHED_PAIRS];
    if (facts->load != load || facts->write != write)
        *facts = (PairFacts){
            .load = load,
            .write = write,
            .is_only_compared = dataflow_is_only_compared(linked, load),
            .feeds_write = dataflow_feeds(linked, load, write),
            .is_in_bare_loop = is_in_bare_loop(linked, write),
        };
    return facts;
}

// Whether the accesses are in two blocks, though the scope of one of them is only its own block.
static bool is_scope_too_narrow(const Conflict *conflict, const SimOp *a, const SimOp *b) {
    return conflict->earlier.block != conflict->now.block &&
           (a->source->scope == PTX_SCOPE_BLOCK || b->source->scope == PTX_SCOPE_BLOCK);
}

// Whether `op` is an atomic or volatile access by which threads synchronise with `other`.
static inline bool is_signal(const ConflictJudge *judge, const Conflict *conflict, const SimOp *op,
                             const SimOp *other) {
    if (!roles_is_strong(op) || sets_up_barrier(judge, other))
        return false;
    if (roles_is_strong(other) && (op->access == SIM_ATOMIC || op->source->order))
        return !is_scope_too_narrow(conflict, op, other);
    if (op->access == SIM_LOAD && role_of(judge, op) & ROLE_SPINS)
        return true;

    // A loop of compare-and-swap starts from a plain read.
    if (op->source->modifiers & PTX_MOD(CAS) && other->access == SIM_LOAD &&
        other->place.line <= op->place.line)
        return true;

    // A thread that has seen a flag may then use it plainly, as when it resets a counter.
    bool follows_acquire = other == conflict->access->op && conflict->has_acquired;
    bool synchronises = role_of(judge, other) & (ROLE_ACQUIRES | ROLE_RELEASES);
    return conflict->is_flag && (synchronises || follows_acquire);
}

static bool is_in_one_warp(const Conflict *conflict) {
    return conflict->earlier.block == conflict->now.block &&
           conflict->earlier.thread / WARP_SIZE == conflict->now.thread / WARP_SIZE;
}

// Whether the earlier thread's lane takes part in the present access too, at the same element.
static bool earlier_lane_joins_in(const Conflict *conflict) {
    const SimAccess *access = conflict->access;
    int earlier_lane = conflict->earlier.thread % WARP_SIZE;
    return bits_has(access->lanes, earlier_lane) &&
           access->offsets[earlier_lane] == access->offsets[conflict->lane];
}

// Whether the later of two stores writes what the earlier one did.
static bool writes_same_value(const Conflict *conflict) {
    const SimAccess *access = conflict->access;
    const SimOp *op = access->op;
    int lane = conflict->lane;
    int earlier_lane = conflict->earlier.thread % WARP_SIZE;

    // The earlier store may be by a lower lane of this same instruction, and so not in memory yet.
    bool is_pending = is_in_one_warp(conflict) && conflict->earlier.pc == conflict->now.pc &&
                      earlier_lane < lane && earlier_lane_joins_in(conflict);

    size_t items = op->items;
    size_t item_bytes = op->width / items;
    for (size_t item = 0; item < items; item++) {
        uint64_t value = sim_lane_value(access->warp, op->in[1 + item], lane);
        uint64_t pending = sim_lane_value(access->warp, op->in[1 + item], earlier_lane);
        const void *in_memory = sim_access_bytes(access, lane) + item * item_bytes;
        if (memcmp(&value, is_pending ? &pending : in_memory, item_bytes) != 0)
            return false;
    }
    return true;
}

// Whether volatile accesses would be right if a warp's lanes kept in step. That could not help
// lanes that update one element together.
static bool relies_on_lockstep(const Conflict *conflict, const SimOp *load, const SimOp *write) {
    if (!is_in_one_warp(conflict) || !roles_is_strong(load) || !roles_is_strong(write))
        return false;
    bool write_together = conflict->access->op == write && earlier_lane_joins_in(conflict);
    return !write_together;
}

// Returns the cause of a race between a load and a write if it may be harmless, or else
// CAUSE_PLAIN.
static FindingCause harmless_cause(const Conflict *conflict, const PairFacts *facts,
                                   FindingKind kind) {
    const SimOp *write = facts->write;
    if (relies_on_lockstep(conflict, facts->load, write))
        return CAUSE_LOCKSTEP;
    bool is_test = facts->is_only_compared && facts->load->place.line <= write->place.line;
    if (!is_test)
        return CAUSE_PLAIN;

    // These atomics move a value only one way, so a test of an old value errs on the safe side.
    const PtxModifiers monotonic = PTX_MOD(MIN) | PTX_MOD(MAX) | PTX_MOD(AND) | PTX_MOD(OR);
    if (write->access == SIM_ATOMIC && write->source->modifiers & monotonic)
        return CAUSE_TEST_THEN_ATOMIC;
    if (write->access == SIM_STORE && kind == FINDING_GLOBAL_RACE)
        return conflict->is_contended ? CAUSE_TEST_THEN_SHARED_SET : CAUSE_TEST_THEN_SET;
    return CAUSE_PLAIN;
}

// Returns the cause of a race between a load and a write that are on one line, in one block.
static FindingCause one_line_cause(const Conflict *conflict, const PairFacts *facts) {
    // The simulator runs a warp in step. So if a warp overwrites what it has read, both accesses
    // are in the same iteration of any loop.
    bool is_one_iteration = is_in_one_warp(conflict) && conflict->access->op == facts->write;
    return facts->is_in_bare_loop && !is_one_iteration ? CAUSE_LOOP : CAUSE_IN_PLACE;
}

// Refines the cause of a race between a load and a write, and decides if it is only a warning.
static void judge_load_and_write(ConflictJudge *judge, const Conflict *conflict, const SimOp *load,
                                 const SimOp *write, Finding *finding) {
    const PairFacts *facts = facts_of(judge, load, write);
    FindingCause harmless = harmless_cause(conflict, facts, finding->kind);
    if (harmless != CAUSE_PLAIN) {
        finding->cause = harmless;
        finding->is_warning = true;
        return;
    }

    bool is_update = write->access == SIM_STORE && (facts->feeds_write || facts->is_only_compared);
    bool is_one_user_line =
        ptx_same_place(load->place, write->place) && !load->source->is_in_library;
    if (conflict->is_contended && is_update)
        finding->cause = CAUSE_LOST_UPDATE;
    else if (is_one_user_line && finding->cause != CAUSE_ACROSS_BLOCKS)
        finding->cause = one_line_cause(conflict, facts);
}

// Returns a bit for each axis of a special register that the kernel reads. `x` is its first axis.
static unsigned axes_read(const SimKernel *linked, PtxSpecial x) {
    unsigned axes = 0;
    for (unsigned axis = 0; axis < AXES; axis++)
        if (sim_reads_special(linked, (PtxSpecial)(x + axis)))
            axes |= 1U << axis;
    return axes;
}

// Returns a bit for each axis along which two threads of a block, or two blocks of a grid, differ.
static unsigned axes_that_differ(int64_t first, int64_t second, Dim3 size) {
    Dim3 a = dim3_at(first, size);
    Dim3 b = dim3_at(second, size);
    return (a.x != b.x ? 1U : 0) | (a.y != b.y ? 2U : 0) | (a.z != b.z ? 4U : 0);
}

// Two threads act alike if they differ only in indices that the kernel never reads. If so, this
// makes that the cause. A kernel that reads no threadIdx at all means its threads to act alike.
static void blame_unread_index(ConflictJudge *judge, const SimLaunch *launch, Finding *finding) {
    if (!judge->knows_axes) {
        judge->thread_axes = axes_read(judge->linked, PTX_TID_X);
        judge->block_axes = axes_read(judge->linked, PTX_CTAID_X);
        judge->knows_axes = true;
    }

    const FindingLocation *a = &finding->location;
    const FindingLocation *b = &finding->other;
    bool is_across_blocks = a->block != b->block;
    if (!judge->thread_axes || (is_across_blocks && a->thread != b->thread))
        return;

    unsigned read = is_across_blocks ? judge->block_axes : judge->thread_axes;
    unsigned differing = is_across_blocks ? axes_that_differ(a->block, b->block, launch->grid)
                                          : axes_that_differ(a->thread, b->thread, launch->block);
    if (differing && !(differing & read)) {
        finding->cause = is_across_blocks ? CAUSE_NO_BLOCK_INDEX : CAUSE_NO_THREAD_INDEX;
        finding->axis = (uint64_t)__builtin_ctz(differing);
    }
}

// Whether `a` comes before `b` in source order, starting from a barrier. Lines above that barrier
// count as later, since they are reached only in a loop's next iteration.
static bool comes_first(const SimOp *a, const SimOp *b, int barrier_line) {
    bool a_is_above = a->place.line < barrier_line;
    bool b_is_above = b->place.line < barrier_line;
    if (a_is_above != b_is_above)
        return b_is_above;
    return a->place.line < b->place.line;
}

// Describes a race, with the most general cause. Its first location is the later in source order.
// An epoch has its block's number plus 1.
static void describe_race(const SimKernel *linked, const Conflict *conflict, Finding *finding) {
    const SimAccess *access = conflict->access;
    const SimRegion *region = sim_access_region(access, conflict->lane);
    AccessEpoch now = conflict->now;
    AccessEpoch earlier = conflict->earlier;
    const SimOp *earlier_op = &linked->ops.items[earlier.pc];
    bool is_one_block = earlier.block == now.block;

    *finding = (Finding){
        .kind = region->space == PTX_SPACE_SHARED ? FINDING_SHARED_RACE : FINDING_GLOBAL_RACE,
        .cause = is_one_block ? CAUSE_PLAIN : CAUSE_ACROSS_BLOCKS,
        .location = finding_location_at(linked, access->op, now.block - 1, now.thread),
        .other = finding_location_at(linked, earlier_op, earlier.block - 1, earlier.thread),
        .element = element_at(region, access->offsets[conflict->lane], access->op->width),
        .count = 1,
    };
    if (comes_first(access->op, earlier_op, is_one_block ? conflict->last_barrier_line : 0))
        memory_swap(&finding->location, &finding->other, sizeof(FindingLocation));
}

// Refines a race's cause by what the two accesses do.
static void judge_accesses(ConflictJudge *judge, const Conflict *conflict, const SimOp *earlier,
                           const SimOp *later, Finding *finding) {
    if (later->access == SIM_LOAD) {
        judge_load_and_write(judge, conflict, later, earlier, finding);
    } else if (earlier->access == SIM_LOAD) {
        judge_load_and_write(judge, conflict, earlier, later, finding);
    } else if (earlier->access == SIM_STORE && later->access == SIM_STORE &&
               writes_same_value(conflict)) {
        finding->cause = CAUSE_SAME_VALUE;
        finding->is_warning = true;
    }
}

// Replaces a race's cause if a mistake elsewhere explains it: in a scope, a lock or an index.
static void judge_surroundings(ConflictJudge *judge, const Conflict *conflict, const SimOp *earlier,
                               const SimOp *later, Finding *finding) {
    bool are_both_strong = roles_is_strong(earlier) && roles_is_strong(later);
    if (are_both_strong && is_scope_too_narrow(conflict, earlier, later))
        finding->cause = CAUSE_NARROW_SCOPE;
    else if (conflict->holds_lock && !finding->is_warning)
        finding->cause = CAUSE_OTHER_LOCK;
    else if (later->access == SIM_STORE && later->place.line == earlier->place.line)
        blame_unread_index(judge, conflict->access->warp->block->launch, finding);
}

// Says whether a race is between the setting up of an element and its use, and if so makes that the
// cause. The finding then stands at the use.
static bool blame_setting_up(const ConflictJudge *judge, const Conflict *conflict,
                             const SimOp *earlier, const SimOp *later, Finding *finding) {
    if ((sets_up_barrier(judge, earlier) && uses_barrier(judge, later)) ||
        (sets_up_barrier(judge, later) && uses_barrier(judge, earlier)))
        finding->cause = CAUSE_BARRIER_INIT;
    else if (conflict->is_first_value)
        finding->cause = CAUSE_FIRST_VALUE;
    else
        return false;

    if (finding->location.access == SIM_STORE)
        memory_swap(&finding->location, &finding->other, sizeof(FindingLocation));
    return true;
}

// Returns whether a conflict is a race, and if so describes it in `*finding`.
bool conflict_judge(ConflictJudge *judge, const Conflict *conflict, Finding *finding) {
    const SimOp *earlier = &judge->linked->ops.items[conflict->earlier.pc];
    const SimOp *later = conflict->access->op;
    if (is_signal(judge, conflict, later, earlier) || is_signal(judge, conflict, earlier, later))
        return false;
    if (sim_region_is_internal(sim_access_region(conflict->access, conflict->lane)))
        return false;

    describe_race(judge->linked, conflict, finding);
    if (blame_setting_up(judge, conflict, earlier, later, finding))
        return true;
    judge_accesses(judge, conflict, earlier, later, finding);
    judge_surroundings(judge, conflict, earlier, later, finding);
    return true;
}
