// The program's own functions that it puts in streams, with cudaLaunchHostFunc, as callbacks or as
// a graph's nodes. The Runtime owns the queue of those that are *due*: added, and not yet finished.
#pragma once

#include "runtime/core/graphs.h"

typedef struct {
    cudaHostFn_t function;

    // A callback has these two instead. Unlike a function, it is called after an error too.
    void (*callback)(cudaStream_t stream, cudaError_t status, void *data);
    cudaStream_t stream;

    void *data;
} HostFunction;

typedef struct HostFunctions HostFunctions;

HostFunctions *host_functions_open(void);
void host_functions_close(HostFunctions *queue);

// Describes the work of adding a function to a stream. The result points to `function`.
WorkOrder host_functions_work(const HostFunction *function);

// Reports a call that a host function has made, and returns its error.
cudaError_t host_functions_refuse(const Runtime *runtime);

bool host_functions_are_due(const Runtime *runtime);

// Whether any function that is due comes before a clock.
bool host_functions_are_due_before(const Runtime *runtime, const VectorClock *clock);

// Returns when every function that comes before a clock has finished. Other threads may make calls
// meanwhile, as they may during the next one.
void host_functions_run_before(Runtime *runtime, const VectorClock *clock);

// Sees to it that the oldest function that is due finishes, though no call needs it to.
void host_functions_run_oldest(Runtime *runtime);
