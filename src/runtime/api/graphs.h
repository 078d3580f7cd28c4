// The check that every call with a graph among its arguments makes.
#pragma once

#include "runtime/core/graphs.h"

// Returns the graph that a cudaGraph_t or a cudaGraphExec_t stands for. If there is none, this
// reports the present call and returns NULL.
Graph *graphs_use(const Runtime *runtime, void *pointer, bool is_executable);
