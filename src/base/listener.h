// How long work tells its caller what it is doing, and learns that the caller has given up.
#pragma once

#include <stdbool.h>

typedef struct {
    // The work calls this many times a second, and stops if it returns false. `done` goes from 0
    // to 1, or is negative if it is not known. `doing` is NULL while there is nothing to say.
    bool (*tell)(void *self, const char *doing, double done);
    // The work calls this with whole lines that are meant for standard error.
    void (*note)(void *self, const char *text);
    void *self; // the caller's own data
} Listener;

// This is the `tell` of a caller that shows no progress and never gives up.
static inline bool listener_always_go_on(void *self, const char *doing, double done) {
    (void)self;
    (void)doing;
    (void)done;
    return true;
}
