// How long work tells its caller what it is doing, and learns that the caller has given up.
#pragma once

#include <stdbool.h>

typedef struct {
    // Called many times a second. `done` goes from 0 to 1, or is negative if it is not known, and
    // `doing` is NULL while there is nothing to say. Returning false stops the work.
    bool (*tell)(void *self, const char *doing, double done);
    void (*note)(void *self, const char *text); // whole lines, for standard error
    void *self;
} Listener;
