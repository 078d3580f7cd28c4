// Stream capture. While a stream is being captured, its work is not done, but kept as the nodes of
// a graph. Many calls are illegal then. The checks here return the error that a GPU gives for one,
// report it, and invalidate the capture, so that it ends with no graph.
#pragma once

#include "runtime/core/graphs.h"

cudaError_t graph_capture_begin(Runtime *runtime, StreamHandle handle,
                                enum cudaStreamCaptureMode mode);

// `result` may be NULL.
cudaError_t graph_capture_end(Runtime *runtime, StreamHandle handle, Graph **result);

// Ends the capture that began in a stream, if there is one, because the stream is being destroyed.
void graph_capture_abandon(Runtime *runtime, const Stream *stream);

cudaError_t graph_capture_status(const Runtime *runtime, StreamHandle handle,
                                 enum cudaStreamCaptureStatus *status);

// These are for a stream that is being captured. They add a node, and record an event.
void graph_capture_add(const Runtime *runtime, Stream *stream, WorkOrder work);
void graph_capture_record(const Stream *stream, StreamEvent *event);

// Makes a stream wait for an event, where at least one of the two is part of a capture.
cudaError_t graph_capture_wait(Runtime *runtime, Stream *stream, const StreamEvent *event);

// Checks that the present call may put something in a stream, and gives the stream.
cudaError_t graph_capture_check_stream(Runtime *runtime, StreamHandle handle, Stream **stream);

// Checks a call that takes effect at once, and so would not be repeated with the graph. CUDA calls
// such a call *unsafe*, and the capture's mode says which threads may make it.
cudaError_t graph_capture_check_unsafe(Runtime *runtime, const char *advice);

// Does that check for a call such as cudaMalloc, and returns whether it fails.
bool graph_capture_forbids_allocation(Runtime *runtime);

// These check that the host may wait for the device, for a stream and for an event.
cudaError_t graph_capture_check_device_wait(Runtime *runtime);
cudaError_t graph_capture_check_stream_wait(Runtime *runtime, StreamHandle handle);
cudaError_t graph_capture_check_event_wait(Runtime *runtime, const StreamEvent *event);

// Reports a call that needs an event to happen, though it was last recorded in a capture. Returns
// the call's error.
cudaError_t graph_capture_blame_event(const Runtime *runtime, const StreamEvent *event);

// Invalidates a stream's capture, if it has one, because of a mistake that has been reported.
void graph_capture_spoil(const Runtime *runtime, const Stream *stream);

// Refuses a call that a graph cannot hold, in a stream that is being captured.
cudaError_t graph_capture_refuse(Runtime *runtime, const Stream *stream, const char *advice);
