// CUDA graphs. While a stream is being captured, its work is kept as nodes of a graph and not done.
#pragma once

#include "runtime/runtime.h"

// Does a node's work in a stream.
typedef cudaError_t (*NodeWork)(Runtime *runtime, const void *data, cudaStream_t stream);

// If the stream is being captured, adds a node with a copy of `data` and returns true.
bool graphs_capture(Runtime *runtime, cudaStream_t stream, NodeWork work, const void *data,
                    size_t size);

// Reports a call that waits for a stream during its capture, and spoils the capture.
cudaError_t graphs_refuse_wait(Runtime *runtime, const Handle *stream);
