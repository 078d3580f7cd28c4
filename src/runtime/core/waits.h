// The calls by which a program orders its work: recording events, and waiting for an event, a
// stream or the whole device. Each returns the error that CUDA's call of the same purpose would.
// While the host waits, other threads may make calls, so no pointer into the Runtime outlasts one.
#pragma once

#include "runtime/core/streams.h"

// These make the host wait. They also print the kernels' output, and return a kernel's error.
cudaError_t waits_for_device(Runtime *runtime);
cudaError_t waits_for_stream(Runtime *runtime, StreamHandle handle);
cudaError_t waits_for_event(Runtime *runtime, EventHandle handle);

// These are the waits that are part of another call, such as a free or a copy. The last waits for
// all that a stream's next work would come after.
void waits_for_all(Runtime *runtime);
void waits_for_work(Runtime *runtime, StreamHandle handle);
void waits_until_ready(Runtime *runtime, StreamHandle handle);

// These answer cudaErrorNotReady at first, if the work is pending. A success counts as a wait.
cudaError_t waits_query_stream(Runtime *runtime, StreamHandle handle);
cudaError_t waits_query_event(Runtime *runtime, EventHandle handle);

// `flags` are those of cudaEventRecordWithFlags.
cudaError_t waits_record_event(Runtime *runtime, EventHandle event_handle,
                               StreamHandle stream_handle, unsigned flags);

// Orders a stream's later work after the event's last recording, as cudaStreamWaitEvent does.
cudaError_t waits_in_stream(Runtime *runtime, StreamHandle stream_handle, EventHandle event_handle,
                            unsigned flags);

// Gives the time between two events, and warns if the host has not waited for the second.
cudaError_t waits_elapsed_time(Runtime *runtime, float *milliseconds, EventHandle start_handle,
                               EventHandle end_handle);
