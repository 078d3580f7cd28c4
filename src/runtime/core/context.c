// This file stands above the other parts of the core, and opens, resets and closes each in turn. So
// the parts need to know only the Runtime, and not each other.
#include "runtime/core/context.h"

#include "runtime/core/buffers.h"
#include "runtime/core/graph_capture.h"
#include "runtime/core/handles.h"
#include "runtime/core/host_functions.h"
#include "runtime/core/limits.h"
#include "runtime/core/mempools.h"
#include "runtime/core/modules.h"
#include "runtime/core/order.h"
#include "runtime/core/pitches.h"
#include "runtime/core/stopwatch.h"
#include "runtime/core/suspicions.h"
#include "runtime/core/waits.h"

#include <stdlib.h>

void context_open(Runtime *runtime, const ContextSetup *setup) {
    // To *follow the host* is to track which bytes have values, and which work is ordered.
    bool follows_host = config_follows_host(setup->config);
    *runtime = (Runtime){
        .host = setup->host,
        .caller = &runtime->only_caller,
        .config = *setup->config,
        .toolkit_version = setup->toolkit_version,
        .totals = setup->totals,
        .gpu = occupancy_profile(setup->config->profile),
        .memory = sim_memory_open(sim_memory_available()),
        .buffers = buffers_open(follows_host),
        .handles = handles_open(),
        .mempools = mempools_open(),
        .modules = modules_open(),
        .pitches = pitches_open(),
        .streams = streams_open(),
        .stopwatch = stopwatch_open(),
        .suspicions = follows_host ? suspicions_open() : NULL,
        .graphs = graphs_open(),
        .host_functions = host_functions_open(),
        .order = follows_host ? order_open() : NULL,
    };
    limits_reset(runtime);
}

void context_close(Runtime *runtime) {
    order_close(runtime->order);
    free(runtime->stopwatch);
    suspicions_close(runtime->suspicions);
    host_functions_close(runtime->host_functions);
    graphs_close(runtime->graphs);
    streams_close(runtime->streams);
    pitches_close(runtime->pitches);
    modules_close(runtime->modules);
    mempools_close(runtime->mempools);
    handles_close(runtime->handles);
    buffers_close(runtime->buffers);
    sim_memory_close(runtime->memory);

    free(runtime->held_output.text.items);
    free(runtime->held_output.errors.items);
    free(runtime->sent_sites.items);
    free(runtime->captured_findings.items);
    *runtime = (Runtime){0};
}

static void free_all_but_variables(SimMemory *memory) {
    for (const SimRegion *region = sim_memory_next(memory, NULL); region;
         region = sim_memory_next(memory, region))
        if (buffer_kind(region) != BUFFER_VARIABLE)
            sim_memory_free(memory, region->address);
}

void context_report_doubts(Runtime *runtime) {
    suspicions_end(runtime, NULL);
    stopwatch_end(runtime);
}

cudaError_t context_reset(Runtime *runtime) {
    cudaError_t error = runtime_wait(runtime);
    if (error)
        return error;
    waits_for_all(runtime);

    context_report_doubts(runtime);
    free_all_but_variables(runtime->memory);
    mempools_empty_all(runtime->mempools);
    runtime->tuning = (DeviceTuning){0};
    limits_reset(runtime);
    runtime->kernel_heap = 0;
    modules_reset_variables(runtime->modules);

    Streams *streams = runtime->streams;
    for (const Stream *it = streams_next(streams, NULL); it; it = streams_next(streams, it))
        graph_capture_abandon(runtime, it);
    streams_destroy_all(streams, runtime_identify_call(runtime));
    return cudaSuccess;
}

// Whether the program allocated a buffer at a known *site*, or place in its code, and so ought to
// have freed it.
static bool counts_as_leak(const Runtime *runtime, const SimRegion *region) {
    BufferKind kind = buffer_kind(region);
    if (kind == BUFFER_DEVICE && *buffers_pool_state(runtime, region) == POOL_GRAPH_IDLE)
        return false;
    return region->site &&
           (kind == BUFFER_DEVICE || kind == BUFFER_MANAGED || kind == BUFFER_PINNED);
}

void context_report_leaks(const Runtime *runtime) {
    if (runtime->pending_error) // after a fault, the program could not have freed anything
        return;

    LeakRecord leaks = {0};
    for (const SimRegion *region = sim_memory_next(runtime->memory, NULL); region;
         region = sim_memory_next(runtime->memory, region)) {
        if (!counts_as_leak(runtime, region))
            continue;
        if (leaks.count == 0)
            leaks.site = region->site;
        leaks.count++;
        leaks.bytes += region->size;
    }
    if (leaks.count == 0)
        return;

    Packet packet = {.kind = RECORD_LEAKS};
    PACKET_PUT(&packet, leaks);
    runtime_send(runtime, packet);
}

void context_report_lost_output(const Runtime *runtime) {
    if (runtime->held_output.text.count)
        runtime_note(runtime,
                     "the program ended without waiting for the device, so what its last kernel "
                     "printed is lost, as it may be on a GPU: add cudaDeviceSynchronize()");
}
