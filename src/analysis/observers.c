#include "analysis/observers.h"

#include <assert.h>
#include <stdlib.h>

// The context of the joined observer: one for each in the list.
typedef struct {
    const Observers *all;
    void *contexts[MOST_OBSERVERS];
} Contexts;

#define TELL(context, hook, ...)                                                                   \
    const Contexts *each = (context);                                                              \
    for (int i = 0; i < each->all->count; i++)                                                     \
        if (each->all->list[i].hook && each->contexts[i])                                          \
    each->all->list[i].hook(each->contexts[i], __VA_ARGS__)

static void *open_all(void *self, const SimBlock *block) {
    Contexts *each = memory_alloc(1, sizeof *each);
    each->all = self;
    for (int i = 0; i < each->all->count; i++) {
        const SimObserver *one = &each->all->list[i];
        each->contexts[i] = one->open ? one->open(one->self, block) : one->self;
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
    TELL(context, access, access);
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
    assert(observers->count < MOST_OBSERVERS);
    if (observer && observer->self)
        observers->list[observers->count++] = *observer;
}

SimObserver observers_join(Observers *observers) {
    SimObserver joined = {observers,   open_all,        close_all,         on_begin,
                          on_end,      on_access,       on_branch,         on_run,
                          on_barrier,  on_warp_barrier, .fence = on_fence, on_collective,
                          on_operation};
    for (int i = 0; i < observers->count; i++)
        if (observers->list[i].bad_access)
            joined.bad_access = on_bad_access;
    return joined;
}
