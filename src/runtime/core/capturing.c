// A *capture* is a launch's arguments and memory, sent to warpglass so that it can run the launch
// again and show it. Which buffers a launch uses is known only once it has run. So observers note
// what it reads, and back up each piece of memory before it is first written. The memory from
// before the launch is then made by copying the written buffers and undoing the writes in the
// copies.
//
// The window asks for one launch by its number. A *page*, which here is a web page of results, gets
// as many as fit in two budgets: one for the run's first launches and each kernel's first, and one
// for launches with a new finding.
#include "runtime/core/capturing.h"

#include "analysis/backup.h"
#include "analysis/parameters.h"
#include "base/bits.h"
#include "runtime/core/buffers.h"

#include <stdlib.h>

// Buffers as small as this are sent even if the launch seems not to use them. The description of a
// texture is one, since no observer is told when it is read.
enum { SMALL_BYTES = 256 };

struct Capturing {
    Runtime *runtime;
    Backup *backup;
    atomic_bool is_read[SIM_MOST_ALLOCATIONS]; // by the buffer's slot
};

static bool is_among_first(const UserKernel *kernel, int64_t number) {
    return number <= PAGE_FIRST_LAUNCHES || !kernel->is_captured;
}

static bool has_launches_left(const PageSpending *spent) {
    return spent->launches < PAGE_MOST_LAUNCHES;
}

// Whether a launch has a new finding is not known until it has run, so a page may want any launch
// that is not a *repeat*, which would do just what its kernel's last launch did.
static bool may_be_wanted(const Runtime *runtime, const UserKernel *kernel, int64_t number,
                          bool is_repeat) {
    if (!runtime->config.captures_for_page)
        return number == runtime->config.capture;

    const RunTotals *totals = runtime->totals;
    return (is_among_first(kernel, number) && has_launches_left(&totals->on_first_launches)) ||
           (!is_repeat && has_launches_left(&totals->on_new_findings));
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
    if (access->op->access == SIM_STORE)
        return;

    SimLanes lanes = sim_access_lanes_in(access, PTX_SPACE_GLOBAL) |
                     sim_access_lanes_in(access, PTX_SPACE_CONST);
    FOR_LANES (lane, lanes) {
        int slot = sim_memory_slot(capturing->runtime->memory, sim_access_region(access, lane));
        // Testing first keeps the cores from fighting over the cache line.
        if (!atomic_load_explicit(&capturing->is_read[slot], memory_order_relaxed))
            atomic_store(&capturing->is_read[slot], true);
        if (access->region) // all the lanes are in that one region
            return;
    }
}

void capturing_watch(Capturing *capturing, Observers *observers) {
    SimObserver backing_up = backup_observer(capturing->backup);
    SimObserver noting_reads = {.self = capturing, .access = note_read};
    observers_add(observers, &backing_up);
    observers_add(observers, &noting_reads);
}

static bool is_an_argument(const SimLaunch *launch, const SimRegion *region) {
    uint32_t at = 0;
    const SimRegion *target;
    while ((target = parameter_next_target(launch, &at)))
        if (target == region)
            return true;
    return false;
}

// Describes a buffer as the launch has left it.
static CapturedRegion describe_region(const Capturing *capturing, const SimRegion *region) {
    const LastLaunch *last = buffers_last_launch(capturing->runtime, region);
    CapturedRegion captured = {
        .region = *region,
        .pitch = (uint32_t)buffer_pitch(region),
        .is_read = capturing->is_read[sim_memory_slot(capturing->runtime->memory, region)],
        .writer = last->number,
        .writer_name = last->name,
    };

    // The bits say which bytes have a value. If all have one, the bits need not be sent.
    if (region->set.leading == region->size)
        captured.region.set.bits = NULL;
    if (backup_has(capturing->backup, region)) {
        captured.after = region->bytes;
        captured.set_after = captured.region.set.bits;
    }
    return captured;
}

// Adds the buffers that the launch needs, either those at the device's addresses or the others.
static void add_regions(const Capturing *capturing, const SimLaunch *launch, bool on_device,
                        CaptureRecord *capture) {
    for (const SimRegion *region = sim_memory_next(launch->memory, NULL); region;
         region = sim_memory_next(launch->memory, region)) {
        if (buffer_is_on_device(region) != on_device)
            continue;

        CapturedRegion captured = describe_region(capturing, region);
        bool is_used = captured.after || captured.is_read;
        if (is_used || region->size <= SMALL_BYTES || buffer_kind(region) == BUFFER_VARIABLE ||
            is_an_argument(launch, region))
            *ARRAY_PUSH(&capture->regions) = captured;
    }
}

// The caller frees the record's list of regions. All else in it is borrowed.
static CaptureRecord describe_launch(const Capturing *capturing, const UserKernel *kernel,
                                     const SimLaunch *launch, const LaunchRecord *record) {
    const UserModule *module = kernel->module;
    CaptureRecord capture = {
        .number = record->number,
        .module = module->index,
        .symbol = kernel->symbol,
        .grid = launch->grid,
        .block = launch->block,
        .shared_bytes = launch->dynamic_shared_bytes,
        .param_bytes = launch->linked->param_bytes,
        .params = launch->params,
        .is_sampled = record->is_sampled,
        .registers = kernel->usage.registers,
        .static_shared_bytes = kernel->usage.shared_bytes,
        .is_checked = capturing->runtime->config.checks,
    };
    for (int form = 0; form < FORM_COUNT; form++) {
        capture.variable_counts[form] = module->ptx[form] ? module->ptx[form]->variables.count : 0;
        capture.addresses[form] = module->loaded[form].addresses;
    }
    if (capture.is_checked)
        capture.findings = record->inspection.findings;

    add_regions(capturing, launch, true, &capture);
    add_regions(capturing, launch, false, &capture);
    return capture;
}

// Sends the capture, with each written region as it was before the launch.
static void send_undone(const Capturing *capturing, CaptureRecord *capture) {
    Arena copies = {0};
    for (int i = 0; i < capture->regions.count; i++) {
        if (!capture->regions.items[i].after)
            continue;

        SimRegion *before = &capture->regions.items[i].region;
        before->bytes = arena_copy(&copies, before->bytes, before->size);
        if (before->set.bits)
            before->set.bits =
                arena_copy(&copies, before->set.bits, bits_words(before->size) * sizeof(uint64_t));
        const SimRegion *live = sim_memory_region(capturing->runtime->memory, before->address);
        backup_restore_into(capturing->backup, live, before);
    }

    Packet packet = capture_record_pack(capture);
    arena_free(&copies);
    runtime_send(capturing->runtime, packet);
}

static bool has_finding_like(const Findings *findings, const Finding *finding) {
    for (int i = 0; i < findings->count; i++)
        if (finding_repeats(finding, &findings->items[i]))
            return true;
    return false;
}

static bool has_new_finding(const Runtime *runtime, const Findings *findings) {
    for (int i = 0; i < findings->count; i++)
        if (!has_finding_like(&runtime->captured_findings, &findings->items[i]))
            return true;
    return false;
}

static uint64_t bytes_of_buffers(const CaptureRecord *capture) {
    uint64_t bytes = 0;
    for (int i = 0; i < capture->regions.count; i++)
        bytes += capture->regions.items[i].region.size;
    return bytes;
}

// A buffer that was written is sent twice: as it was before the launch, and after.
static int64_t bytes_to_send(const CaptureRecord *capture) {
    int64_t bytes = (int64_t)bytes_of_buffers(capture);
    for (int i = 0; i < capture->regions.count; i++)
        if (capture->regions.items[i].after)
            bytes += capture->regions.items[i].region.size;
    return bytes;
}

// Decides whether a page gets this launch, and if so takes it from one of the budgets.
static bool claim_room_in_page(Runtime *runtime, UserKernel *kernel, const CaptureRecord *capture) {
    bool is_new = has_new_finding(runtime, &capture->findings);
    if (!is_new && !is_among_first(kernel, capture->number))
        return false;

    RunTotals *totals = runtime->totals;
    PageSpending *spent = is_new ? &totals->on_new_findings : &totals->on_first_launches;
    int64_t bytes = bytes_to_send(capture);
    if (!has_launches_left(spent) || spent->bytes + bytes > PAGE_MOST_BYTES)
        return false;

    spent->launches += 1;
    spent->bytes += bytes;
    kernel->is_captured = true;
    findings_add_all(&runtime->captured_findings, &capture->findings);
    return true;
}

// Sends the capture if it is wanted and fits, and frees `capturing`. It ends the program if the
// window's launch is too large, or if nothing more is wanted of the run.
void capturing_finish(Capturing *capturing, UserKernel *kernel, const SimLaunch *launch,
                      const LaunchRecord *record) {
    Runtime *runtime = capturing->runtime;
    CaptureRecord capture = describe_launch(capturing, kernel, launch, record);
    uint64_t bytes = bytes_of_buffers(&capture);
    bool is_whole = bytes <= CAPTURE_MOST_BYTES && backup_is_whole(capturing->backup);

    Error error = {0};
    if (runtime->config.captures_for_page) {
        // A launch that the simulator had to give up could not be run again in a page either.
        bool was_given_up = record->inspection.fault.kind > SIM_FAULT_ASSERT;
        if (is_whole && !was_given_up && claim_room_in_page(runtime, kernel, &capture))
            send_undone(capturing, &capture);
    } else if (is_whole) {
        send_undone(capturing, &capture);
    } else {
        error_set(
            &error, ERROR_NO_MEMORY,
            "%s uses %s of memory, and a launch that is shown may use %s: choose a smaller size",
            kernel->name.s, text_bytes(bytes).s, text_bytes(CAPTURE_MOST_BYTES).s);
    }

    free(capture.regions.items);
    backup_close(capturing->backup);
    free(capturing);
    if (error.code || runtime->config.ends_after_capture)
        runtime_stop(runtime, &error);
}
