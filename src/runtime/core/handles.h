// The objects that a program names by a pointer of ours, which CUDA calls a *handle*. The Runtime
// keeps a list of them, so a handle that was never made, or has been destroyed, is reported and not
// followed. It owns each object until that is freed.
#pragma once

#include "runtime/core/runtime.h"

typedef enum {
    HANDLE_ARRAY,
    HANDLE_GRAPHICS,
    HANDLE_BLAS,
    HANDLE_GENERATOR,
    HANDLE_KINDS,
} HandleKind;

typedef struct Handles Handles;

Handles *handles_open(void);
void handles_close(Handles *handles);

// Returns a new object, which is zeroed.
void *handles_make(const Runtime *runtime, HandleKind kind, size_t size);

// Says that a call has been reported for failing to make such an object. The uses of the null
// handle that it gave are the same mistake, so they are not reported.
void handles_note_failure(const Runtime *runtime, HandleKind kind);

// Says whether a handle is that of a live object of the kind. If not, it reports the present call,
// unless an earlier one was reported for that handle.
bool handles_check(const Runtime *runtime, HandleKind kind, const void *handle);

// The object must be live.
void handles_free(const Runtime *runtime, void *handle);
