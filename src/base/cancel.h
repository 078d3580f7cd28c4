// How long work learns that it is no longer wanted. The work calls cancel_poll often, and stops
// once that is true. Work that shares one thread with the screen also pauses there.
#pragma once

#include <stdatomic.h>
#include <stdbool.h>

// A zeroed Cancel has not been requested, and never pauses. It belongs to whoever starts the work.
typedef struct Cancel {
    atomic_bool is_requested;
    // This gives the thread back if the work's slice of time is over. It is NULL for work that has
    // a thread of its own.
    void (*pause)(struct Cancel *cancel);
} Cancel;

// Returns whether the work should stop, perhaps after a pause. `cancel` may be NULL, for work that
// nobody can cancel.
static inline bool cancel_poll(Cancel *cancel) {
    if (!cancel)
        return false;
    if (cancel->pause)
        cancel->pause(cancel);
    return atomic_load_explicit(&cancel->is_requested, memory_order_relaxed);
}

// Says whether the work runs in slices of another's thread. If so, it must start no threads.
static inline bool cancel_is_sliced(const Cancel *cancel) {
    return cancel && cancel->pause;
}
