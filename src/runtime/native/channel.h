// The program's line to the warpglass that started it. There is one for the process, and processes
// that it forks share it.
#pragma once

#include "runtime/core/runtime.h"

// Receives the configuration. If warpglass did not start the program, this says so and aborts.
void channel_open(RuntimeConfig *config);

// Returns the totals that this process shares with all those that it forks.
RunTotals *channel_totals(void);

// Sends a record. If warpglass has gone, this ends the program.
void channel_send(const Packet *record);

// Sends a record, unless another is being sent. A signal handler may call this.
void channel_try_to_send(const Packet *record);

// Flushes the program's output and kills it. Its exit handlers don't run, since they might call the
// runtime again.
_Noreturn void channel_end_program(void);
