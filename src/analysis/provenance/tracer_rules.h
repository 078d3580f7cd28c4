// The tracer's rules for each kind of operation. Each is called just before its operation takes
// effect, and gives the results their nodes. Only the tracer's own files include this.
#pragma once

#include "analysis/provenance/block_tracer.h"

// Follows an operation that makes each lane's registers from that lane's own.
void tracer_follow_arithmetic(BlockTracer *tracer, const SimWarp *warp, const SimOp *op,
                              SimLanes lanes);

// Opens a branch in some lanes, in which an operation's guard depends on memory.
void tracer_open_branches(BlockTracer *tracer, const SimWarp *warp, const SimOp *op,
                          SimLanes lanes);

// Closes the branches of some lanes whose paths join at an operation.
void tracer_close_branches(BlockTracer *tracer, const SimWarp *warp, const SimOp *op,
                           SimLanes lanes);

// Follows a shuffle, a vote, a tensor core's product or the like.
void tracer_follow_collective(BlockTracer *tracer, const SimWarp *warp, const SimOp *op,
                              SimLanes lanes);

// Follows the release of a barrier, which may give a result, as __syncthreads_count does.
void tracer_follow_barrier(BlockTracer *tracer);

// Follows a load, a store or an atomic.
void tracer_follow_access(BlockTracer *tracer, const SimAccess *access);

// Follows an access out of bounds, which gives a load a value that comes from nowhere.
void tracer_follow_bad_access(BlockTracer *tracer, const SimFault *fault);

// Follows an operation that reads, writes or passes a parameter of a call.
void tracer_follow_parameter(BlockTracer *tracer, const SimWarp *warp, const SimOp *op,
                             SimLanes lanes);

// Fills in the values that the last operation's atomics have left in memory.
void tracer_settle_atomics(BlockTracer *tracer);
