#include "analysis/observers.h"

#include <assert.h>
#include <stdlib.h>

typedef struct {
    void (*hook)(void *context, const SimAccess *access);
    void *context;
} AccessListener;

// The context of the joined observer: one for each in the list. Accesses are by far the commonest
// events, so those who listen to them have a list of their own.
typedef struct {
    const Observers *all;
    void *contexts[MOST_OBSERVERS];
    AccessListener listeners[MOST_OBSERVERS + 1];
} Contexts;

#define TELL(context, hook, ...)                                                                   \
    const Contexts *each = (context);                                                              \
    for (int i = 0; i < each->all->count; i++)                                                     \
        if (each->all->list[i].hook && each->contexts[i])                                          \
    each->all->list[i].hook(each->contexts[i], __VA_ARGS__)

static void *open_all(void *self, const SimBlock *block) {
    Contexts *each = memory_alloc(1, sizeof *each);
    each->all = self;
    AccessListener *listener = each->listeners;
    for (int i = 0; i < each->all->count; i++) {
        const SimObserver *one = &each->all->list[i];
        each->contexts[i] = one->open ? one->open(one->self, block) : one->self;
        if (one->access && each->contexts[i])
            *listener++ = (AccessListener){one->access, each->contexts[i]};
    }
    return each;
}

static void close_all(void *self, void *context) {
    const Observers *all = self;
    for (int i = 0; i < all->count; i++)
        if (all->list[i].close && ((Contexts *)context)->contexts[i])
            all->list[i].close(all->list[i].self, ((Contexts *)context)->contexts[i]);
    free(context);
}

static void on_begin(void *context, const SimBlock *block) {
    TELL(context, block_begin, block);
}

static void on_end(void *context, const SimBlock *block) {
    TELL(context, block_end, block);
}

static void on_access(void *context, const SimAccess *access) {
    for (const AccessListener *each = ((Contexts *)context)->listeners; each->hook; each++)
        each->hook(each->context, access);
}

static void on_branch(void *context, const SimWarp *warp, const SimOp *op, SimLanes lanes,
                      SimLanes taken) {
    TELL(context, branch, warp, op, lanes, taken);
}

static void on_run(void *context, const SimOp *first, const SimOp *last, SimLanes lanes) {
    TELL(context, run, first, last, lanes);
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

static void on_collective(void *context, const SimWarp *warp, const SimOp *op, SimLanes lanes) {
    TELL(context, collective, warp, op, lanes);
}

static void on_operation(void *context, const SimWarp *warp, const SimOp *op, SimLanes lanes) {
    TELL(context, operation, warp, op, lanes);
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
    SimObserver joined = {observers, open_all, close_all};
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
#undef JOIN
    }
    return joined;
}
