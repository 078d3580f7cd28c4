// An allocation and a free each count as a write of the whole buffer, so they race with any use of
// it that is not ordered between them.
//
// In a capture they become nodes. The buffer's address is needed at once, and is the same for every
// launch of the graph. So such a buffer is never really freed, but is *idle* between its lives.
#include "runtime/core/pool.h"

#include "runtime/core/allocations.h"
#include "runtime/core/dispatch.h"
#include "runtime/core/graph_capture.h"
#include "runtime/core/order.h"
#include "runtime/core/suspicions.h"

#define DO_IT_OUTSIDE "Give it the stream that is being captured, or move it out of the capture."

static void add_to_stream(Runtime *runtime, const SimRegion *region, StreamHandle handle,
                          ActivityKind kind) {
    if (!runtime_follows_host(runtime))
        return;

    StreamWork work = {
        .activity = {.kind = kind, .amount = region->size},
        .footprint = footprint_open(true),
    };
    BufferRows whole = {.region = region, .width = region->size, .height = 1};
    conflicts_add_rows(work.footprint, whole, USE_WRITE);

    Site site = runtime_site(runtime);
    order_add(runtime, streams_find(runtime->streams, handle), work, &site);
}

// This is a NodeWork, whose data is the buffer's address.
static cudaError_t begin_life(Runtime *runtime, const void *data, StreamHandle handle) {
    const SimRegion *region = buffers_at(runtime, *(const uint64_t *)data);
    if (!region) // the device has been reset since the capture
        return cudaErrorInvalidValue;

    PoolState *state = buffers_pool_state(runtime, region);
    const GraphLaunch *launch = runtime->caller->graph_launch;
    if (*state == POOL_GRAPH_LIVE && !launch->frees_first)
        return runtime_blame(runtime,
                             "The graph is launched again while this buffer of its last launch is "
                             "still allocated, so the launch fails.",
                             "Call cudaFreeAsync in the capture, or after each launch.");
    if (launch)
        *state = POOL_GRAPH_LIVE;
    add_to_stream(runtime, region, handle, ACTIVITY_ALLOCATE);
    return cudaSuccess;
}

static void release(Runtime *runtime, const SimRegion *region) {
    PoolState *state = buffers_pool_state(runtime, region);
    suspicions_end(runtime, region);
    if (*state == POOL_GRAPH_LIVE || *state == POOL_GRAPH_IDLE)
        *state = POOL_GRAPH_IDLE;
    else
        buffers_free(runtime, region);
}

// This is a NodeWork like the last. The host can reach a managed buffer, and so could use its
// address again while the free is pending. Such a buffer is freed as by cudaFree.
static cudaError_t end_life(Runtime *runtime, const void *data, StreamHandle handle) {
    uint64_t address = *(const uint64_t *)data;
    const SimRegion *region = allocations_find_to_free(runtime, address, BUFFER_DEVICE);
    if (!region)
        return cudaErrorInvalidValue;
    if (!buffer_is_on_device(region))
        return allocations_free(runtime, address, BUFFER_DEVICE);

    add_to_stream(runtime, region, handle, ACTIVITY_FREE);
    release(runtime, region);
    return cudaSuccess;
}

// Checks the stream of either call, and says whether it is being captured.
static cudaError_t check_stream(Runtime *runtime, StreamHandle handle, bool *is_captured) {
    Stream *stream;
    cudaError_t error = graph_capture_check_stream(runtime, handle, &stream);
    *is_captured = !error && stream->capture.graph;
    return error || *is_captured ? error : graph_capture_check_unsafe(runtime, DO_IT_OUTSIDE);
}

cudaError_t pool_allocate(Runtime *runtime, uint64_t *address, uint64_t size, StreamHandle handle) {
    bool is_captured;
    *address = 0;
    cudaError_t error = check_stream(runtime, handle, &is_captured);
    if (!error)
        error = allocations_make(runtime, address, size, BUFFER_DEVICE, 0);
    if (!*address)
        return error;

    PoolState state = is_captured ? POOL_GRAPH_IDLE : POOL_LIVE;
    *buffers_pool_state(runtime, buffers_at(runtime, *address)) = state;
    WorkOrder work = {.run = begin_life, .data = address, .size = sizeof *address};
    return dispatch_order(runtime, handle, work);
}

static PoolState state_at(const Runtime *runtime, uint64_t address) {
    const SimRegion *region = buffers_at(runtime, address);
    bool may_be_pooled =
        region && region->address == address && buffer_kind(region) == BUFFER_DEVICE;
    return may_be_pooled ? *buffers_pool_state(runtime, region) : POOL_NONE;
}

cudaError_t pool_free_in_stream(Runtime *runtime, uint64_t address, StreamHandle handle) {
    bool is_captured;
    cudaError_t error = check_stream(runtime, handle, &is_captured);
    if (error || !address)
        return error;

    PoolState state = state_at(runtime, address);
    if (is_captured && state != POOL_GRAPH_IDLE && state != POOL_GRAPH_LIVE)
        return runtime_blame(runtime, "A graph can free only a buffer that a graph has allocated.",
                             "Allocate it in the capture too, or free it after cudaGraphLaunch.");

    WorkOrder work = {.run = end_life, .data = &address, .size = sizeof address};
    return dispatch_order(runtime, handle, work);
}

static void report_early_free(const Runtime *runtime, const StreamWork *user) {
    Finding finding = {
        .kind = FINDING_MISSING_WAIT,
        .other.site = user->activity.site,
        .account = "This frees a buffer that the work on line " OTHER_LINE
                   " may still be using. For memory from cudaMallocAsync, cudaFree does not wait.",
        .advice = "Free it with cudaFreeAsync in that stream, or call cudaStreamSynchronize first.",
    };
    runtime_report(runtime, finding);
}

cudaError_t pool_free(Runtime *runtime, uint64_t address) {
    if (state_at(runtime, address) == POOL_NONE)
        return allocations_free(runtime, address, BUFFER_DEVICE);

    const StreamWork *user = order_unawaited_user(runtime, address);
    if (user)
        report_early_free(runtime, user);
    release(runtime, buffers_at(runtime, address));
    return cudaSuccess;
}
