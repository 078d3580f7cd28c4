// Holds a trial's processes to limits, from a thread that looks at them many times a second. They
// are all the processes in a sandbox, or else those of the caller's session.
#pragma once

#include "base/text.h"

typedef struct {
    // Time on a CPU or asleep. Time spent waiting for a CPU is the machine's, and does not count.
    double seconds;
    uint64_t bytes;     // of memory, together with the files in a sandbox's folder
    int output;         // a file of standard output, or 0
    const char *folder; // NULL outside a sandbox
} Allowance;

enum { MOST_PROCESSES = 64, MOST_PRINTED_BYTES = 16 << 20 };

typedef struct Watchdog Watchdog;

// It lasts as long as the process. The caller's thread, and all that it starts, then have a lower
// priority.
Watchdog *watchdog_open(void);

void watchdog_arm(Watchdog *watchdog, Allowance allowance);

// Kills whatever is left. Returns the limit that was passed, as in "used over 2 GiB of memory", or
// else empty text.
Text watchdog_disarm(Watchdog *watchdog);
