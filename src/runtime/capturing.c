#include "runtime/capturing.h"

#include "analysis/backup.h"
#include "analysis/parameters.h"
#include "base/bits.h"

#include <stdlib.h>

// Regions as small as this are sent whether or not they are touched: a texture's description is.
enum { SMALL_BYTES = 256 };

struct Capturing {
    Runtime *runtime;
    Backup *backup;
    atomic_bool is_read[SIM_MOST_ALLOCATIONS];
};

static bool is_among_first(const UserKernel *kernel, int64_t number) {
    return number <= PAGE_FIRST_LAUNCHES || !kernel->is_captured;
}

// Whether a launch has a finding is not known until it has run, so any launch may be wanted.
static bool may_be_wanted(const Runtime *runtime, const UserKernel *kernel, int64_t number,
                          bool is_repeat) {
    if (!runtime->config.captures_for_page)
        return number == runtime->config.capture;
    return (is_among_first(kernel, number) &&
            runtime->family->for_page[false].launches < PAGE_MOST_LAUNCHES) ||
           (!is_repeat && runtime->family->for_page[true].launches < PAGE_MOST_LAUNCHES);
}

Capturing *capturing_open(Runtime *runtime, const UserKernel *kernel, int64_t number,
                          bool is_repeat) {
    if (!may_be_wanted(runtime, kernel, number, is_repeat))
        return NULL;
    Capturing *capturing = memory_alloc(1, sizeof *capturing);
    capturing->runtime = runtime;
    capturing->backup = backup_open();
    return capturing;
}

static void note_read(void *self, const SimAccess *access) {
    Capturing *capturing = self;
    SimLanes lanes = access->op->access == SIM_STORE
                         ? 0
                         : sim_access_lanes_in(access, PTX_SPACE_GLOBAL) |
                               sim_access_lanes_in(access, PTX_SPACE_CONST);
    FOR_LANES (lane, access->region ? lanes & (0U - lanes) : lanes) {
        atomic_bool *is_read = &capturing->is_read[sim_memory_slot(
            capturing->runtime->memory, sim_access_region(access, lane))];
        if (!atomic_load_explicit(is_read, memory_order_relaxed))
            atomic_store(is_read, true);
    }
}

void capturing_watch(Capturing *capturing, Observers *observers) {
    SimObserver copying = backup_observer(capturing->backup);
    observers_add(observers, &copying);
    observers_add(observers, &(SimObserver){.self = capturing, .access = note_read});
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
            bool is_written = backup_has(capturing->backup, region);
            CapturedRegion captured = {
                .region = *region,
                .after = is_written ? region->bytes : NULL,
                .pitch = (uint32_t)(region->tag >> ALLOC_KIND_BITS),
                .is_read = capturing->is_read[sim_memory_slot(launch->memory, region)],
            };
            const LastLaunch *last =
                &capturing->runtime->last_launches[sim_memory_slot(launch->memory, region)];
            captured.writer = last->number;
            captured.writer_name = last->name;
            if (region->set.leading == region->size)
                captured.region.set.bits = NULL;
            captured.set_after = is_written ? captured.region.set.bits : NULL;
            if (sim_is_host_address(region->address) == is_hosts &&
                (is_written || captured.is_read || region->size <= SMALL_BYTES ||
                 alloc_kind_of(region) == ALLOC_VARIABLE || is_pointed_to(launch, region))) {
                *ARRAY_PUSH(&capture->regions) = captured;
                bytes += region->size;
            }
        }
    return bytes;
}

// Sends the capture, with each written region as it was before the launch.
static void send_undone(const Capturing *capturing, CaptureRecord *capture) {
    Arena copies = {0};
    for (int i = 0; i < capture->regions.count; i++) {
        SimRegion *copy = &capture->regions.items[i].region;
        if (!capture->regions.items[i].after)
            continue;
        copy->bytes = arena_copy(&copies, copy->bytes, copy->size);
        if (copy->set.bits)
            copy->set.bits =
                arena_copy(&copies, copy->set.bits, bits_words(copy->size) * sizeof(uint64_t));
        backup_restore_into(capturing->backup,
                            sim_memory_region(capturing->runtime->memory, copy->address), copy);
    }
    Packet packet = capture_record_pack(capture);
    arena_free(&copies);
    runtime_send(capturing->runtime, packet);
}

static bool has_new_finding(const Runtime *runtime, const Findings *findings) {
    for (int i = 0; i < findings->count; i++) {
        bool is_new = true;
        for (int j = 0; j < runtime->captured_findings.count; j++)
            is_new &= !finding_repeats(&findings->items[i], &runtime->captured_findings.items[j]);
        if (is_new)
            return true;
    }
    return false;
}

// Decides whether a page gets this launch, and if so takes it from a budget. A launch that had to
// be stopped could not be run again in a page either.
static bool fits_page(Runtime *runtime, UserKernel *kernel, const CaptureRecord *capture,
                      SimFaultKind fault) {
    int64_t bytes = 0;
    for (int i = 0; i < capture->regions.count; i++)
        bytes += (int64_t)capture->regions.items[i].region.size *
                 (capture->regions.items[i].after ? 2 : 1);
    bool is_new = has_new_finding(runtime, &capture->findings);
    atomic_llong *launches = &runtime->family->for_page[is_new].launches;
    atomic_llong *spent = &runtime->family->for_page[is_new].bytes;
    if ((!is_new && !is_among_first(kernel, capture->number)) || fault > SIM_FAULT_ASSERT ||
        *launches >= PAGE_MOST_LAUNCHES || *spent + bytes > PAGE_MOST_BYTES)
        return false;
    *launches += 1;
    *spent += bytes;
    kernel->is_captured = true;
    for (int i = 0; i < capture->findings.count; i++)
        findings_add(&runtime->captured_findings, &capture->findings.items[i]);
    return true;
}

void capturing_send(Capturing *capturing, UserKernel *kernel, const SimLaunch *launch,
                    const LaunchRecord *record) {
    Runtime *runtime = capturing->runtime;
    const Module *module = kernel->module;
    CaptureRecord capture = {
        .number = record->number,
        .module = (int)(module - runtime->modules),
        .symbol = kernel->symbol,
        .grid = launch->grid,
        .block = launch->block,
        .shared_bytes = launch->dynamic_shared_bytes,
        .param_bytes = launch->linked->param_bytes,
        .params = launch->params,
        .variable_counts = {module->ptx[0]->variables.count, module->ptx[1]->variables.count},
        .addresses = {module->loaded[0].addresses, module->loaded[1].addresses},
        .is_sampled = record->is_sampled,
        .registers = kernel->usage.registers,
        .static_shared_bytes = kernel->usage.shared_bytes,
        .is_checked = runtime->config.checks,
    };
    if (capture.is_checked)
        capture.findings = record->inspection.findings;
    uint64_t bytes = list_regions(capturing, launch, &capture);
    Error error = {0};
    bool is_whole = bytes <= CAPTURE_MOST_BYTES && backup_is_whole(capturing->backup),
         is_for_page = runtime->config.captures_for_page;
    if (is_whole &&
        (!is_for_page || fits_page(runtime, kernel, &capture, record->inspection.fault.kind)))
        send_undone(capturing, &capture);
    else if (!is_for_page)
        error_set(
            &error, ERROR_NO_MEMORY,
            "%s uses %s of memory, and a launch that is shown may use %s: choose a smaller size",
            kernel->name.s, text_bytes(bytes).s, text_bytes(CAPTURE_MOST_BYTES).s);
    free(capture.regions.items);
    backup_close(capturing->backup);
    free(capturing);
    if (error.code || runtime->config.ends_after_capture)
        runtime_stop(runtime, &error);
}
