// The calls by which a program orders its work: recording events, and waiting for an event, a
// stream or the whole device. Each returns the error that CUDA's call of the same purpose would.
#pragma once

#include "runtime/core/streams.h"

// These make the host wait. They also print the kernels' output, and return a kernel's error.
cudaError_t waits_for_device(Runtime *runtime);
cudaError_t waits_for_stream(Runtime *runtime, StreamHandle handle);
cudaError_t waits_for_event(Runtime *runtime, EventHandle handle);

cudaError_t waits_record_event(Runtime *runtime, EventHandle event_handle,
                               StreamHandle stream_handle);

// Orders a stream's later work after the event's last recording.
cudaError_t waits_in_stream(Runtime *runtime, StreamHandle stream_handle, EventHandle event_handle);

// Gives the time between two events, and warns if the host has not waited for the second.
cudaError_t waits_elapsed_time(Runtime *runtime, float *milliseconds, EventHandle start_handle,
                               EventHandle end_handle);
