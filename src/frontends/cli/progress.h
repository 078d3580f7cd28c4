// Tells on standard error how far long work has come, and lets Ctrl-C stop that work cleanly. It
// says nothing for the first two seconds. A Progress needs no freeing.
#pragma once

#include "base/listener.h"

typedef struct {
    double start, last_shown; // in seconds, by the clock
    double done;              // as it was last told
    bool is_interrupted;
    bool has_line; // a line stands on the terminal, to be written over or erased
} Progress;

Progress progress_start(void);

// Prints what is being done, if it is time to. `done` goes from 0 to 1, or is negative if it is not
// known.
void progress_show(Progress *progress, const char *doing, double done);

// Erases the line, so that something else can be printed.
void progress_end(Progress *progress);

// While Ctrl-C, SIGTERM and SIGHUP are held, they do nothing but make progress_tell false. Threads
// that start meanwhile hold them too.
void progress_hold_interruptions(void);
void progress_release_interruptions(void);

// Does as progress_show, but returns false once the work has been interrupted. A `doing` of NULL
// erases the line, and starts the two seconds again.
bool progress_tell(Progress *progress, const char *doing, double done);

// Returns a listener that calls progress_tell, and prints its notes. It points to the progress.
Listener progress_listener(Progress *progress);
