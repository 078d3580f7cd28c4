// How long work learns that it is no longer wanted. The work calls cancel_poll often, and stops
// once that is true. Work that shares one thread with the screen also pauses there.
#pragma once

#include <stdatomic.h>
#include <stdbool.h>

// Zero is not cancelled, and never pauses.
typedef struct Cancel {
    atomic_bool is_requested;
    // Gives the thread back if the work's slice of time is over. NULL if it has its own thread.
    void (*pause)(struct Cancel *cancel);
} Cancel;

// `cancel` may be NULL, for work that nobody can cancel.
static inline bool cancel_poll(Cancel *cancel) {
    if (!cancel)
        return false;
    if (cancel->pause)
        cancel->pause(cancel);
    return atomic_load_explicit(&cancel->is_requested, memory_order_relaxed);
}

// Work that runs in slices must not start threads of its own.
static inline bool cancel_is_sliced(const Cancel *cancel) {
    return cancel && cancel->pause;
}
