// Finds the streams that a program names. The runtime owns them.
#pragma once

#include "runtime/runtime.h"

enum { HIGHEST_PRIORITY = -5 };

// Returns a handle's stream, or NULL if there is none. It lasts until the next is found or made.
Handle *streams_find(Runtime *runtime, cudaStream_t stream);

// Says whether, in the calling thread, the null stream now means that thread's own.
void streams_default_to_own(bool is_own);

void streams_reset(Runtime *runtime);
