// The usual ways of reporting a call whose arguments break one of CUDA's rules. Each reports the
// present call as invalid, and returns the error that the call gives on a GPU.
//
// Few programs look at errors, so every failure that is the program's own mistake is reported. One
// that a program may provoke to learn something, such as an allocation that is too large, is not.
#pragma once

#include "runtime/core/runtime.h"

// This is runtime_blame, for a call that gives some other error than cudaErrorInvalidValue.
cudaError_t blame_with(const Runtime *runtime, cudaError_t error, const char *words,
                       const char *advice);

// The rest return cudaErrorInvalidValue.

// This only warns. It is for a call whose failure changes no result, such as one that tunes caches.
cudaError_t blame_mildly(const Runtime *runtime, const char *words, const char *advice);

// The call got NULL in place of the address of a result or of a description.
cudaError_t blame_null(const Runtime *runtime);

// `allowed` ends the sentence "Pass ...".
cudaError_t blame_flags(const Runtime *runtime, unsigned flags, const char *allowed);
