// The way into the process's one Runtime. Every call that the program makes begins with entry_begin
// and ends with entry_end, and may use the Runtime only between the two. Calls may nest.
#pragma once

#include "runtime/core/runtime.h"

// Takes the lock. The process's first call also starts the runtime.
Runtime *entry_begin(void);

// The same for a call that the program's author did not write. `stage` is what it shows of the run.
Runtime *entry_begin_at(RunStage stage);

// Drops the lock, and returns `result`. If that is an error, it becomes this thread's last error.
cudaError_t entry_end(cudaError_t result);

// Returns the error with which every call that uses the device now fails, or cudaSuccess. Such a
// call asks this first.
cudaError_t entry_sticky_error(void);

// Tells the runtime of something that the program does outside CUDA, by calling `observe` under the
// lock. It does nothing unless the runtime checks, and this thread has used it.
void entry_observe(void (*observe)(Runtime *runtime));

// These are for cudaGetLastError.
cudaError_t entry_last_error(void);
void entry_clear_last_error(void);

// Calls one of the program's functions from within a call, without the lock. The function may wait
// for another thread that is about to make a call.
void entry_call_program(void (*function)(void *data), void *data);
