// Tells on standard error how far long work has come. It says nothing for the first two seconds.
#pragma once

#include <stdbool.h>

typedef struct {
    double start, last_shown;
    bool has_line; // on a terminal, which it writes over
} Progress;

Progress progress_start(void);

// `done` goes from 0 to 1, or is negative if it is not known.
void progress_show(Progress *progress, const char *doing, double done);
void progress_end(Progress *progress);
