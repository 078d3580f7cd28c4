// Tells on standard error how far long work has come. It says nothing for the first two seconds.
#pragma once

#include "base/listener.h"

typedef struct {
    double start, last_shown, done;
    bool is_interrupted;
    bool has_line; // on a terminal, which it writes over
} Progress;

Progress progress_start(void);

// `done` goes from 0 to 1, or is negative if it is not known.
void progress_show(Progress *progress, const char *doing, double done);
void progress_end(Progress *progress);

// While Ctrl-C, SIGTERM and SIGHUP are held, they do nothing but make progress_tell false. Threads
// that start meanwhile hold them too.
void progress_hold_interruptions(bool holds);
bool progress_tell(void *progress, const char *doing, double done);

// For a program: each thing that it does has its own two seconds.
Listener progress_listener(Progress *progress);
