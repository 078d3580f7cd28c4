// A buffer is looked at just once, before the first launch that is given it. After that launch its
// pages have been used, and nothing more can be told of what the host does there.
#include "runtime/core/untouched.h"

#include "analysis/parameters.h"
#include "base/bits.h"

#include <stdlib.h>

enum { POINTER_BYTES = sizeof(uint64_t) };

void untouched_watch(const Runtime *runtime, const SimRegion *region) {
    BufferKind kind = buffer_kind(region);
    bool is_hosts_too = kind == BUFFER_MANAGED || kind == BUFFER_PINNED;
    if (!is_hosts_too || !runtime->config.checks || runtime->config.sample ||
        !runtime->host.watch_pages)
        return;

    runtime->host.watch_pages(runtime->host.self, region);
    buffers_history(runtime, region)->is_watched = true;
}

void untouched_begin_launch(const Runtime *runtime, const SimLaunch *launch) {
    uint32_t end = runtime->config.checks ? launch->linked->param_bytes : 0;
    for (uint32_t at = 0; at + POINTER_BYTES <= end; at += POINTER_BYTES) {
        const SimRegion *region = parameter_target(runtime->memory, launch->params, at);
        if (!region || !buffers_history(runtime, region)->is_watched)
            continue;

        buffers_history(runtime, region)->is_watched = false;
        if (!runtime->host.has_touched(runtime->host.self, region))
            sim_memory_edit(runtime->memory, region->address)->set.bits =
                calloc(bits_words(region->size), sizeof(uint64_t));
    }
}

void untouched_end_launch(const Runtime *runtime, const SimLaunch *launch) {
    uint32_t end = runtime->config.checks ? launch->linked->param_bytes : 0;
    for (uint32_t at = 0; at + POINTER_BYTES <= end; at += POINTER_BYTES) {
        const SimRegion *region = parameter_target(runtime->memory, launch->params, at);
        if (!region || buffer_is_on_device(region))
            continue;

        free(region->set.bits);
        sim_memory_edit(runtime->memory, region->address)->set = (SimSetBytes){0};
    }
}
