// A buffer is looked at just once, before the first launch that is given it. After that launch its
// pages have been used, and nothing more can be told of what the host does there.
#include "runtime/core/untouched.h"

#include "analysis/parameters.h"
#include "base/bits.h"

#include <stdlib.h>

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
    if (!runtime->config.checks)
        return;

    uint32_t at = 0;
    const SimRegion *region;
    while ((region = parameter_next_target(launch, &at))) {
        if (!buffers_history(runtime, region)->is_watched)
            continue;

        buffers_history(runtime, region)->is_watched = false;
        if (!runtime->host.has_touched(runtime->host.self, region))
            sim_memory_edit(runtime->memory, region->address)->set.bits =
                calloc(bits_words(region->size), sizeof(uint64_t));
    }
}

void untouched_end_launch(const Runtime *runtime, const SimLaunch *launch) {
    if (!runtime->config.checks)
        return;

    uint32_t at = 0;
    const SimRegion *region;
    while ((region = parameter_next_target(launch, &at))) {
        if (buffer_is_on_device(region))
            continue;

        free(region->set.bits);
        sim_memory_edit(runtime->memory, region->address)->set = (SimSetBytes){0};
    }
}
