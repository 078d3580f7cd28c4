// What the bodies of the cuda* calls are made of. Each call takes the runtime's lock, turns its
// pointers and handles into the core's numbers, and passes on the core's result.
#pragma once

#include "runtime/core/blame.h"
#include "runtime/core/graph_capture.h"
#include "runtime/core/host_functions.h"
#include "runtime/native/entry.h"
#include "runtime/native/exports.h"
#include "runtime/native/threads.h"

#include <cuda_runtime_api.h>

// The whole body of a call, which returns the value of `result`. That expression is evaluated under
// the lock, with `runtime` defined. After a sticky error it is skipped, and that error is returned.
// It is skipped in a host function too, where CUDA refuses the call.
#define RETURN_LOCKED(result)                                                                      \
    RETURN_IN_ANY_THREAD(runtime->caller->is_in_host_function ? host_functions_refuse(runtime)     \
                                                              : (result))

// The same for one of the few calls that work in a host function.
#define RETURN_IN_ANY_THREAD(result)                                                               \
    Runtime *runtime = entry_begin();                                                              \
    return entry_end(entry_sticky_error() ? runtime->sticky_error : (result))

// The same for a call that allocates or frees at once, which a capture may forbid.
#define RETURN_OUTSIDE_CAPTURE(result)                                                             \
    RETURN_LOCKED(graph_capture_forbids_allocation(runtime) ? cudaErrorStreamCaptureUnsupported    \
                                                            : (result))

// The same for a call that first waits for the device, and so learns of a kernel's error.
#define RETURN_AFTER_WAIT(result)                                                                  \
    RETURN_LOCKED(runtime_wait(runtime) ? runtime->sticky_error : (result))

// The same for a free, which does both.
#define RETURN_AFTER_FREE(result)                                                                  \
    RETURN_OUTSIDE_CAPTURE(runtime_wait(runtime) ? runtime->sticky_error : (result))

// Reports the present call for giving NULL as the place for a result, and returns its error.
static inline cudaError_t call_blame_null(void) {
    return entry_end(blame_null(entry_begin()));
}

// Stores a value through a pointer that the program gave, and yields an error if that is NULL. Then
// the value is not evaluated.
#define STORE(pointer, value) ((pointer) ? (*(pointer) = (value), cudaSuccess) : call_blame_null())
