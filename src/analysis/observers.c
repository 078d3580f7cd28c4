#include "analysis/observers.h"

#include <assert.h>
#include <stdlib.h>

typedef struct {
    void (*hook)(void *context, const SimAccess *access);
    void *context;
} AccessListener;

// The context of the joined observer: one for each in the list. Accesses are by far the commonest
// events, so each operation has a list of those who listen to it.
typedef struct {
    const Observers *all;
    void *contexts[MOST_OBSERVERS];
    AccessListener *listeners; // by pattern; each list has room for all, and ends with no hook
} Contexts;

#define TELL(context, hook, ...)                                                                   \
    const Contexts *each = (context);                                                              \
    for (int i = 0; i < each->all->count; i++)                                                     \
        if (each->all->list[i].hook && each->contexts[i])                                          \
    each->all->list[i].hook(each->contexts[i], __VA_ARGS__)

static AccessListener *listeners_of(const Contexts *each, const SimOp *op) {
    return each->listeners + (size_t)op->pattern * (size_t)(each->all->count + 1);
}

static bool listens(const Contexts *each, int index, const SimOp *op) {
    const SimObserver *one = &each->all->list[index];
    return one->access && each->contexts[index] &&
           !(one->ignores && one->ignores(each->contexts[index], op));
}

static void *open_all(void *self, const SimBlock *block) {
    Contexts *each = memory_alloc(1, sizeof *each);
    each->all = self;
    for (int i = 0; i < each->all->count; i++) {
        const SimObserver *one = &each->all->list[i];
        each->contexts[i] = one->open ? one->open(one->self, block) : one->self;
    }
    const SimKernel *linked = block->launch->linked;
    each->listeners = memory_alloc(linked->pattern_count,
                                   (size_t)(each->all->count + 1) * sizeof(AccessListener));
    for (const SimOp *op = linked->ops.items; op < linked->ops.items + linked->ops.count; op++) {
        AccessListener *listener = listeners_of(each, op);
        for (int i = 0; i < each->all->count && op->access; i++)
            if (listens(each, i, op))
                *listener++ = (AccessListener){.hook = each->all->list[i].access,
                                               .context = each->contexts[i]};
    }
    return each;
}

static void close_all(void *self, void *context) {
    const Observers *all = self;
    for (int i = 0; i < all->count; i++)
        if (all->list[i].close && ((Contexts *)context)->contexts[i])
            all->list[i].close(all->list[i].self, ((Contexts *)context)->contexts[i]);
    free(((Contexts *)context)->listeners);
    free(context);
}

static void on_begin(void *context, const SimBlock *block) {
    TELL(context, block_begin, block);
}

static void on_end(void *context, const SimBlock *block) {
    TELL(context, block_end, block);
}

static void on_access(void *context, const SimAccess *access) {
    for (const AccessListener *each = listeners_of(context, access->op); each->hook; each++)
        each->hook(each->context, access);
}

static void on_branch(void *context, const SimWarp *warp, const SimOp *op, SimLanes lanes,
                      SimLanes taken) {
    TELL(context, branch, warp, op, lanes, taken);
}

static void on_run(void *context, const SimOp *first, const SimOp *last, const SimWarp *warp,
                   SimLanes lanes) {
    TELL(context, run, first, last, warp, lanes);
}

static void on_barrier(void *context, const SimBlock *block) {
    TELL(context, barrier, block);
}

static void on_warp_barrier(void *context, const SimWarp *warp, SimLanes lanes) {
    TELL(context, warp_barrier, warp, lanes);
}

static void on_bad_access(void *context, const SimFault *fault) {
    TELL(context, bad_access, fault);
}

static void on_fence(void *context, const SimWarp *warp, const SimOp *op, SimLanes lanes) {
    TELL(context, fence, warp, op, lanes);
}

static void on_copy_group(void *context, const SimWarp *warp, const SimOp *op, SimLanes lanes) {
    TELL(context, copy_group, warp, op, lanes);
}

static void on_collective(void *context, const SimWarp *warp, const SimOp *op, SimLanes lanes) {
    TELL(context, collective, warp, op, lanes);
}

static void on_operation(void *context, const SimWarp *warp, const SimOp *op, SimLanes lanes) {
    TELL(context, operation, warp, op, lanes);
}

static bool all_only_count(void *context, const SimOp *op, const SimRegion *region) {
    const Contexts *each = context;
    for (int i = 0; i < each->all->count; i++) {
        const SimObserver *one = &each->all->list[i];
        if (listens(each, i, op) &&
            !(one->only_counts && one->only_counts(each->contexts[i], op, region)))
            return false;
    }
    return true;
}

static void on_muted_loads(void *context, const SimAccess *access, uint64_t count) {
    TELL(context, muted_loads, access, count);
}

void observers_add(Observers *observers, const SimObserver *observer) {
    if (observer && observer->open == open_all) {
        const Observers *joined = observer->self;
        for (int i = 0; i < joined->count; i++)
            observers_add(observers, &joined->list[i]);
    } else if (observer && observer->self) {
        assert(observers->count < MOST_OBSERVERS);
        observers->list[observers->count++] = *observer;
    }
}

SimObserver observers_join(Observers *observers) {
    SimObserver joined = {
        .self = observers, .open = open_all, .close = close_all, .only_counts = all_only_count};
    for (const SimObserver *one = observers->list; one < observers->list + observers->count;
         one++) {
#define JOIN(hook, teller) joined.hook = one->hook ? (teller) : joined.hook
        JOIN(block_begin, on_begin);
        JOIN(block_end, on_end);
        JOIN(access, on_access);
        JOIN(branch, on_branch);
        JOIN(run, on_run);
        JOIN(barrier, on_barrier);
        JOIN(warp_barrier, on_warp_barrier);
        JOIN(bad_access, on_bad_access);
        JOIN(fence, on_fence);
        JOIN(collective, on_collective);
        JOIN(operation, on_operation);
        JOIN(muted_loads, on_muted_loads);
        JOIN(copy_group, on_copy_group);
#undef JOIN
    }
    return joined;
}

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
