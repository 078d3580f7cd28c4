// Holds the processes of a *trial*, which compiles and runs one submission, to limits on time,
// memory and output. The watchdog is a thread of the process that serves the trial. While it is
// armed, it kills all the trial's other processes as soon as they break a limit.
#pragma once

#include "base/text.h"

// The limits for one stage of a trial, on all its processes together.
typedef struct {
    // Time on a CPU counts, and so does time asleep. Waiting for a CPU is the machine's doing.
    double seconds;
    uint64_t bytes;     // of memory, together with the files in `folder`
    const char *folder; // a sandbox's folder, whose files are in memory; otherwise NULL
    uint64_t share;     // the bytes of memory that the machine has for the trial
    int output;         // the descriptor of a file that is held to MOST_PRINTED_BYTES, or 0
} Allowance;

enum { MOST_PRINTED_BYTES = 16 << 20 };

typedef struct Watchdog Watchdog;

// Starts the watchdog, which lasts as long as the process. The calling thread, and all that it
// starts, then have a lower priority. It returns NULL if no thread can be started.
Watchdog *watchdog_open(Error *error);

// Starts a stage, whose time counts from now.
void watchdog_arm(Watchdog *watchdog, Allowance allowance);

// Ends a stage, and kills the processes that are left. It returns the limit that was broken, as in
// "used over 2 GiB of memory", or else empty text. If the time ran out while the machine was short
// of memory, that is no fault of the submission's, and this also sets `fault`.
Text watchdog_disarm(Watchdog *watchdog, Error *fault);
