// Records the comparisons between two cells of one array, which a sorting network is made of. All
// that this keeps is in the EventRecorder.
#pragma once

#include "analysis/provenance/event_recorder.h"

// Opens a comparison for each pair of cells that a branch compares. `branch` describes the branch
// and names its node, but has not been added.
void compare_events_note_branch(EventRecorder *recorder, const FlowEvent *branch);

// Links the latest event, which is the node `store`, to each open comparison of its cell.
void compare_events_link_store(EventRecorder *recorder, NodeId store);

// These close a thread's open comparisons: always, or only if they were made when the block had
// passed fewer barriers.
void compare_events_close(EventRecorder *recorder, int thread);
void compare_events_close_before(EventRecorder *recorder, int thread, int barriers);
