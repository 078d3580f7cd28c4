// The simulator knows only one observer, so a *joined* one passes each event on to its *members*.
// It has only the hooks that some member has: a hook costs time, and `bad_access` even changes what
// the launch does. Accesses are by far the commonest events, so each operation has a ready list of
// the members that listen to it.
#include "analysis/observers.h"

#include <assert.h>
#include <stdlib.h>

typedef struct {
    void (*hook)(void *context, const SimAccess *access);
    void *context;
} AccessListener;

// The joined observer's context, for one core.
typedef struct {
    const SimObserver *members;
    int count;
    void *contexts[MOST_OBSERVERS]; // by member; NULL for one that is left out
    // Each access has a row of `count` + 1 listeners here, which ends at the first with no hook.
    AccessListener *listeners;
    // A basic block ends nearly as often, so the members that watch those are listed too.
    int runners[MOST_OBSERVERS];
    int runner_count;
} JoinedContext;

// Calls one hook of every member that has it, with that member's own context.
#define TELL_MEMBERS(context, hook, ...)                                                           \
    do {                                                                                           \
        const JoinedContext *joined = (context);                                                   \
        for (int i = 0; i < joined->count; i++)                                                    \
            if (joined->members[i].hook && joined->contexts[i])                                    \
                joined->members[i].hook(joined->contexts[i], __VA_ARGS__);                         \
    } while (0)

// The operations that access memory are numbered by their `pattern`.
static AccessListener *listeners_of(const JoinedContext *joined, const SimOp *op) {
    return joined->listeners + (size_t)op->pattern * (size_t)(joined->count + 1);
}

// Whether a member wants to be told of an operation's accesses.
static bool listens(const JoinedContext *joined, int index, const SimOp *op) {
    const SimObserver *member = &joined->members[index];
    void *context = joined->contexts[index];
    if (!member->access || !context)
        return false;
    return !member->ignores || !member->ignores(context, op);
}

static void list_listeners(JoinedContext *joined, const SimOp *op) {
    AccessListener *row = listeners_of(joined, op);
    int length = 0;
    for (int i = 0; i < joined->count; i++)
        if (listens(joined, i, op))
            row[length++] = (AccessListener){
                .hook = joined->members[i].access,
                .context = joined->contexts[i],
            };
}

static void *open_members(void *self, const SimBlock *block) {
    const Observers *observers = self;
    JoinedContext *joined = memory_alloc(1, sizeof *joined);
    joined->members = observers->list;
    joined->count = observers->count;
    for (int i = 0; i < joined->count; i++) {
        const SimObserver *member = &joined->members[i];
        joined->contexts[i] = member->open ? member->open(member->self, block) : member->self;
        if (member->run && joined->contexts[i])
            joined->runners[joined->runner_count++] = i;
    }

    const SimKernel *linked = block->launch->linked;
    size_t row_bytes = (size_t)(joined->count + 1) * sizeof(AccessListener);
    joined->listeners = memory_alloc(linked->pattern_count, row_bytes);
    for (int pc = 0; pc < linked->ops.count; pc++)
        if (linked->ops.items[pc].access)
            list_listeners(joined, &linked->ops.items[pc]);
    return joined;
}

static void close_members(void *self, void *context) {
    (void)self;
    JoinedContext *joined = context;
    for (int i = 0; i < joined->count; i++) {
        const SimObserver *member = &joined->members[i];
        if (member->close && joined->contexts[i])
            member->close(member->self, joined->contexts[i]);
    }
    free(joined->listeners);
    free(joined);
}

// Loads may be *muted*, which is to count them and not show each, only if every member that listens
// to them agrees.
static bool members_only_count(void *context, const SimOp *op, const SimRegion *region) {
    const JoinedContext *joined = context;
    for (int i = 0; i < joined->count; i++) {
        const SimObserver *member = &joined->members[i];
        if (!listens(joined, i, op))
            continue;
        if (!member->only_counts || !member->only_counts(joined->contexts[i], op, region))
            return false;
    }
    return true;
}

static void tell_access(void *context, const SimAccess *access) {
    for (const AccessListener *next = listeners_of(context, access->op); next->hook; next++)
        next->hook(next->context, access);
}

static void tell_block_begin(void *context, const SimBlock *block) {
    TELL_MEMBERS(context, block_begin, block);
}

static void tell_block_end(void *context, const SimBlock *block) {
    TELL_MEMBERS(context, block_end, block);
}

static void tell_branch(void *context, const SimWarp *warp, const SimOp *op, SimLanes lanes,
                        SimLanes taken) {
    TELL_MEMBERS(context, branch, warp, op, lanes, taken);
}

static void tell_run(void *context, const SimOp *first, const SimOp *last, const SimWarp *warp,
                     SimLanes lanes) {
    const JoinedContext *joined = context;
    for (int i = 0; i < joined->runner_count; i++) {
        int member = joined->runners[i];
        joined->members[member].run(joined->contexts[member], first, last, warp, lanes);
    }
}

static void tell_barrier(void *context, const SimBlock *block) {
    TELL_MEMBERS(context, barrier, block);
}

static void tell_warp_barrier(void *context, const SimWarp *warp, SimLanes lanes) {
    TELL_MEMBERS(context, warp_barrier, warp, lanes);
}

static void tell_bad_access(void *context, const SimFault *fault) {
    TELL_MEMBERS(context, bad_access, fault);
}

static void tell_zero_divisor(void *context, const SimWarp *warp, const SimOp *op, SimLanes lanes) {
    TELL_MEMBERS(context, zero_divisor, warp, op, lanes);
}

static void tell_fence(void *context, const SimWarp *warp, const SimOp *op, SimLanes lanes) {
    TELL_MEMBERS(context, fence, warp, op, lanes);
}

static void tell_collective(void *context, const SimWarp *warp, const SimOp *op, SimLanes lanes) {
    TELL_MEMBERS(context, collective, warp, op, lanes);
}

static void tell_operation(void *context, const SimWarp *warp, const SimOp *op, SimLanes lanes) {
    TELL_MEMBERS(context, operation, warp, op, lanes);
}

static void tell_copy_group(void *context, const SimWarp *warp, const SimOp *op, SimLanes lanes) {
    TELL_MEMBERS(context, copy_group, warp, op, lanes);
}

static void tell_muted_loads(void *context, const SimAccess *access, uint64_t count) {
    TELL_MEMBERS(context, muted_loads, access, count);
}

// Gives the joined observer a hook for each event that one member wants.
static void add_hooks(SimObserver *joined, const SimObserver *member) {
    if (member->block_begin)
        joined->block_begin = tell_block_begin;
    if (member->block_end)
        joined->block_end = tell_block_end;
    if (member->access)
        joined->access = tell_access;
    if (member->branch)
        joined->branch = tell_branch;
    if (member->run)
        joined->run = tell_run;
    if (member->barrier)
        joined->barrier = tell_barrier;
    if (member->warp_barrier)
        joined->warp_barrier = tell_warp_barrier;
    if (member->bad_access)
        joined->bad_access = tell_bad_access;
    if (member->zero_divisor)
        joined->zero_divisor = tell_zero_divisor;
    if (member->fence)
        joined->fence = tell_fence;
    if (member->collective)
        joined->collective = tell_collective;
    if (member->operation)
        joined->operation = tell_operation;
    if (member->copy_group)
        joined->copy_group = tell_copy_group;
    if (member->muted_loads)
        joined->muted_loads = tell_muted_loads;
}

SimObserver observers_join(Observers *observers) {
    SimObserver joined = {
        .self = observers,
        .open = open_members,
        .close = close_members,
        .only_counts = members_only_count,
    };
    for (int i = 0; i < observers->count; i++)
        add_hooks(&joined, &observers->list[i]);
    return joined;
}

void observers_add(Observers *observers, const SimObserver *observer) {
    if (!observer || !observer->self)
        return;

    bool is_joined = observer->open == open_members;
    if (is_joined) {
        const Observers *members = observer->self;
        for (int i = 0; i < members->count; i++)
            observers_add(observers, &members->list[i]);
        return;
    }

    assert(observers->count < MOST_OBSERVERS);
    observers->list[observers->count++] = *observer;
}

// Runs some blocks, watched by the launch's own observer and then by `count` more.
SimFault observers_run(const SimLaunch *launch, SimBlocks blocks, const SimObserver *more,
                       int count) {
    Observers observers = {0};
    observers_add(&observers, launch->observer);
    for (int i = 0; i < count; i++)
        observers_add(&observers, &more[i]);

    SimObserver joined = observers_join(&observers);
    SimLaunch watched = *launch;
    watched.observer = &joined;
    return sim_launch_blocks(&watched, blocks);
}
