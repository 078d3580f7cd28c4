// The hooks by which the device's work takes time, as far as the program's threads can tell. Each
// is called under the runtime's lock.
#pragma once

// Drops the lock for a moment.
void pacing_pause(void);

// Returns once the program's other threads have gone as far as they can, or have taken too long.
void pacing_let_others_run(void);

// Sees to it that the host functions that are due run when the program has gone as far as it can.
void pacing_call_later(void);
