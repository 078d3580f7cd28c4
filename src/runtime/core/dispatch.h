// The way into a stream, for every piece of work and for whole graphs.
#pragma once

#include "runtime/core/graphs.h"

// Does some work at once or, if its stream is being captured, adds it to that graph as a node.
cudaError_t dispatch_order(Runtime *runtime, StreamHandle handle, WorkOrder work);

// The same, for work that reads or writes memory, as most does.
cudaError_t dispatch_work(Runtime *runtime, StreamHandle handle, NodeWork run, const void *data,
                          size_t size);

// Runs every node of an executable graph, and stops at the first that fails.
cudaError_t dispatch_graph(Runtime *runtime, Graph *graph, StreamHandle handle);
