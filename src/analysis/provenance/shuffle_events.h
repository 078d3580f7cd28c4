// Records the events of variables that lanes shuffle. All that this keeps is in the EventRecorder.
#pragma once

#include "analysis/provenance/event_recorder.h"

// Adds the events of a shuffle that is about to run. Its nodes are those from `first_node` on.
void shuffle_events_add(EventRecorder *recorder, BlockTracer *tracer, const SimWarp *warp,
                        const SimOp *op, SimLanes lanes, NodeId first_node);

// Looks whether the variables that some lanes have lately shuffled have changed, by the time that
// those lanes have come to `op`.
void shuffle_events_watch(EventRecorder *recorder, BlockTracer *tracer, const SimWarp *warp,
                          const SimOp *op, SimLanes lanes);
