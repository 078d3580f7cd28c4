// Runs one block, and records the events of its flow. The caller frees the record.
#pragma once

#include "analysis/provenance/flow_events.h"

// Runs one block of the -G form. If that is too long, the graph says that it is full, and the
// record has only the start.
bool flow_events_record(FlowEvents *record, const SimLaunch *launch, int64_t block, Error *error);
void flow_events_free(FlowEvents *record);
