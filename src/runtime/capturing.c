#include "runtime/capturing.h"

#include "analysis/backup.h"
#include "analysis/parameters.h"

#include <stdlib.h>

// Regions as small as this are sent whether or not they are touched: a texture's description is.
enum { SMALL_BYTES = 256 };

struct Capturing {
    Runtime *runtime;
    Backup *backup;
    const SimRegion *first; // of the memory's
    atomic_bool is_read[SIM_MOST_ALLOCATIONS];
};

Capturing *capturing_open(Runtime *runtime, int64_t number) {
    if (number != runtime->config.capture)
        return NULL;
    Capturing *capturing = memory_alloc(1, sizeof *capturing);
    capturing->runtime = runtime;
    capturing->backup = backup_open();
    capturing->first = sim_memory_next(runtime->memory, NULL);
    return capturing;
}

static void note_read(void *self, const SimAccess *access) {
    Capturing *capturing = self;
    SimLanes lanes = access->op->access == SIM_STORE
                         ? 0
                         : sim_access_lanes_in(access, PTX_SPACE_GLOBAL) |
                               sim_access_lanes_in(access, PTX_SPACE_CONST);
    FOR_LANES (lane, access->region ? lanes & (0U - lanes) : lanes) {
        atomic_bool *is_read =
            &capturing->is_read[sim_access_region(access, lane) - capturing->first];
        if (!atomic_load_explicit(is_read, memory_order_relaxed))
            atomic_store(is_read, true);
    }
}

void capturing_watch(Capturing *capturing, Observers *observers) {
    SimObserver copying = backup_observer(capturing->backup);
    observers_add(observers, &copying);
    observers_add(observers, &(SimObserver){capturing, .access = note_read});
}

static bool is_pointed_to(const SimLaunch *launch, const SimRegion *region) {
    for (uint32_t at = 0; at + 8 <= launch->linked->param_bytes; at += 8)
        if (parameter_target(launch->memory, launch->params, at) == region)
            return true;
    return false;
}

// Returns the bytes that they have.
static uint64_t list_regions(const Capturing *capturing, const SimLaunch *launch,
                             CaptureRecord *capture) {
    uint64_t bytes = 0;
    for (int is_hosts = 0; is_hosts < 2; is_hosts++)
        for (const SimRegion *region = NULL; (region = sim_memory_next(launch->memory, region));) {
            const uint8_t *before = backup_of(capturing->backup, region);
            CapturedRegion captured = {*region, before ? region->bytes : NULL,
                                       (uint32_t)(region->tag >> ALLOC_KIND_BITS),
                                       capturing->is_read[region - capturing->first]};
            captured.region.bytes = before ? (uint8_t *)before : region->bytes;
            if (sim_is_host_address(region->address) == is_hosts &&
                (before || captured.is_read || region->size <= SMALL_BYTES ||
                 alloc_kind_of(region) == ALLOC_VARIABLE || is_pointed_to(launch, region))) {
                *ARRAY_PUSH(&capture->regions) = captured;
                bytes += region->size;
            }
        }
    return bytes;
}

void capturing_send(Capturing *capturing, const UserKernel *kernel, const SimLaunch *launch,
                    const LaunchRecord *record) {
    Runtime *runtime = capturing->runtime;
    const Module *module = kernel->module;
    CaptureRecord capture = {record->number,
                             (int)(module - runtime->modules),
                             kernel->symbol,
                             launch->grid,
                             launch->block,
                             launch->dynamic_shared_bytes,
                             launch->linked->param_bytes,
                             launch->params,
                             {module->ptx[0]->variables.count, module->ptx[1]->variables.count},
                             {module->loaded[0].addresses, module->loaded[1].addresses},
                             record->is_sampled};
    uint64_t bytes = list_regions(capturing, launch, &capture);
    Error error = {0};
    if (bytes > CAPTURE_MOST_BYTES || !backup_is_whole(capturing->backup))
        error_set(
            &error, ERROR_NO_MEMORY,
            "%s uses %s of memory, and a launch that is shown may use %s: choose a smaller size",
            kernel->name.s, text_bytes(bytes).s, text_bytes(CAPTURE_MOST_BYTES).s);
    else
        runtime_send(runtime, capture_record_pack(&capture));
    free(capture.regions.items);
    backup_close(capturing->backup);
    free(capturing);
    if (error.code || runtime->config.ends_after_capture)
        runtime_stop(runtime, &error);
}
