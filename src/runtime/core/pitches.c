// The padding of a pitched buffer is the program's to use, so an access there proves nothing. The
// mistake is to write the rows in one *layout* and read them in another. They lie either a pitch
// apart, or *packed*, with each straight after the last.
//
// A copy says which it uses. A launch shows it by its *extent*, the end of the last bytes that it
// accesses. Packed rows end exactly at the width times the height, and run through the padding on
// the way. Rows that are a pitch apart go further, and touch no padding. Any other use, such as a
// pass over all the bytes, has no known layout, and is never blamed.
#include "runtime/core/pitches.h"

#include "runtime/core/pitch_uses.h"

#include <stdlib.h>

typedef enum { LAYOUT_UNKNOWN, LAYOUT_PITCHED, LAYOUT_PACKED } RowLayout;

typedef struct {
    uint64_t address, pitch;
    uint32_t width;
    RowLayout layout; // in which it was last written
    // If a launch wrote it packed, these describe that launch's first write to padding.
    Finding packed_write;
    Dim3 grid, block;
} PaddedBuffer;

struct Pitches {
    ARRAY(PaddedBuffer) buffers;
    PitchUses uses; // by buffer, in the present launch
};

static const char packed_copy_advice[] =
    "The buffer's rows are a pitch apart, but a plain copy packs them: use cudaMemcpy2D, with the "
    "pitch for the device's side and the width for the host's.";

static const char padding_advice[] =
    "That element is padding, between the end of a row and the pitch: find a row as "
    "(T *)((char *)buffer + y * pitch), and keep x below the width.";

static const char overrun_advice[] = "The pitch is in bytes, so find a row as (T *)((char *)buffer "
                                     "+ y * pitch). Check y against the "
                                     "height first.";

Pitches *pitches_open(void) {
    return memory_alloc(1, sizeof(Pitches));
}

void pitches_close(Pitches *pitches) {
    free(pitches->buffers.items);
    free(pitches->uses.items);
    free(pitches);
}

// Drops the buffers that have been freed.
static void drop_freed(const Runtime *runtime) {
    Pitches *pitches = runtime->pitches;
    int kept = 0;
    for (int i = 0; i < pitches->buffers.count; i++) {
        const SimRegion *region = buffers_at(runtime, pitches->buffers.items[i].address);
        if (region && buffer_pitch(region) == pitches->buffers.items[i].pitch)
            pitches->buffers.items[kept++] = pitches->buffers.items[i];
    }
    pitches->buffers.count = kept;
}

void pitches_note_allocation(const Runtime *runtime, uint64_t address, uint64_t width) {
    const SimRegion *region = buffers_at(runtime, address);
    if (!region || !runtime->config.checks || !runtime_follows_host(runtime))
        return;

    drop_freed(runtime);
    uint64_t pitch = buffer_pitch(region);
    if (width < pitch && pitch < region->size)
        *ARRAY_PUSH(&runtime->pitches->buffers) =
            (PaddedBuffer){.address = address, .pitch = pitch, .width = (uint32_t)width};
}

static PaddedBuffer *buffer_of(const Runtime *runtime, const SimRegion *region) {
    for (int i = 0; region && i < runtime->pitches->buffers.count; i++)
        if (runtime->pitches->buffers.items[i].address == region->address)
            return &runtime->pitches->buffers.items[i];
    return NULL;
}

// Returns the bytes of all a buffer's rows, without their padding.
static uint64_t packed_size(const PaddedBuffer *buffer, const SimRegion *region) {
    return region->size / buffer->pitch * buffer->width;
}

static RowLayout layout_of_copy(const PaddedBuffer *buffer, BufferRows rows) {
    if (rows.height > 1 && rows.pitch == buffer->pitch && rows.width <= buffer->width)
        return LAYOUT_PITCHED;

    bool is_unbroken = rows.height == 1 || rows.pitch == rows.width;
    bool has_all_rows = rows.width * rows.height == packed_size(buffer, rows.region);
    return is_unbroken && has_all_rows && !rows.offset ? LAYOUT_PACKED : LAYOUT_UNKNOWN;
}

// Reports the launch that wrote a buffer packed, now that something has read it by its pitch.
static void report_packed_write(const Runtime *runtime, PaddedBuffer *buffer) {
    LaunchRecord record = {
        .grid = buffer->grid,
        .block = buffer->block,
        .inspection.findings = {.items = &buffer->packed_write, .count = 1},
    };
    runtime_send(runtime, records_pack_launch(&record));
    buffer->layout = LAYOUT_UNKNOWN;
}

static void report_packed_copy(const Runtime *runtime) {
    Finding finding = {
        .kind = FINDING_SUSPECT_CALL,
        .is_warning = true,
        .account = "This copies a buffer from cudaMallocPitch as if its rows had no padding.",
        .advice = packed_copy_advice,
    };
    runtime_report(runtime, finding);
}

static bool check_source(const Runtime *runtime, BufferRows from) {
    PaddedBuffer *buffer = buffer_of(runtime, from.region);
    if (!buffer)
        return false;

    RowLayout layout = layout_of_copy(buffer, from);
    if (layout == LAYOUT_PACKED && buffer->layout == LAYOUT_PITCHED)
        report_packed_copy(runtime);
    else if (layout == LAYOUT_PITCHED && buffer->layout == LAYOUT_PACKED &&
             buffer->packed_write.count)
        report_packed_write(runtime, buffer);
    else
        return false;
    return true;
}

bool pitches_note_copy(const Runtime *runtime, BufferRows to, BufferRows from) {
    bool is_reported = check_source(runtime, from);
    PaddedBuffer *buffer = buffer_of(runtime, to.region);
    if (buffer) {
        // A memset leaves all rows alike, so they are right in any layout.
        buffer->layout = from.height ? layout_of_copy(buffer, to) : LAYOUT_UNKNOWN;
        buffer->packed_write.count = 0;
    }
    return is_reported;
}

void pitches_forget_layouts(const Runtime *runtime) {
    for (int i = 0; i < runtime->pitches->buffers.count; i++)
        runtime->pitches->buffers.items[i].layout = LAYOUT_UNKNOWN;
}

SimObserver pitches_watch_launch(const Runtime *runtime) {
    Pitches *pitches = runtime->pitches;
    drop_freed(runtime);
    pitches->uses.count = 0;
    for (int i = 0; i < pitches->buffers.count; i++) {
        const PaddedBuffer *buffer = &pitches->buffers.items[i];
        *ARRAY_PUSH(&pitches->uses) = (PitchUse){
            .region = buffers_at(runtime, buffer->address),
            .width = buffer->width,
            .pitch = (uint32_t)buffer->pitch,
            .first_block = INT64_MAX,
        };
    }
    return pitch_uses_observer(&pitches->uses);
}

// Whether accesses stop short of the packed size, as a stencil's do, but still look packed: they
// run right through padding, and end where neither a row nor its padding does.
static bool seem_packed(const PitchUse *use, const PitchAccesses *accesses, uint64_t packed) {
    uint64_t column = accesses->extent % use->pitch;
    return accesses->reaches_pitch && accesses->extent > packed / 2 && accesses->extent < packed &&
           column != 0 && column != use->width;
}

static RowLayout layout_of_accesses(const PaddedBuffer *buffer, const PitchUse *use,
                                    const PitchAccesses *accesses) {
    uint64_t packed = packed_size(buffer, use->region);
    if (!accesses->padding.count)
        return accesses->extent > packed ? LAYOUT_PITCHED : LAYOUT_UNKNOWN;
    bool is_packed = accesses->extent == packed || seem_packed(use, accesses, packed);
    return is_packed ? LAYOUT_PACKED : LAYOUT_UNKNOWN;
}

// Returns the finding for a launch's packed accesses. It is only a warning if they stop short, or
// end just where some padding does, as a pass over the upper rows would.
static Finding packed_finding(const PaddedBuffer *buffer, const PitchUse *use,
                              const PitchAccesses *accesses) {
    Finding finding = accesses->padding;
    finding.is_warning = accesses->extent != packed_size(buffer, use->region) ||
                         accesses->extent % buffer->pitch == 0;
    return finding;
}

// Whether the launch writes padding on purpose, as one does that passes over whole pitches or
// stores whole vectors. What it reads from padding then only goes to padding.
static bool works_on_padding(const Pitches *pitches) {
    for (int i = 0; i < pitches->uses.count; i++) {
        const PitchUse *use = &pitches->uses.items[i];
        if (use->writes.padding.count &&
            use->writes.extent > packed_size(&pitches->buffers.items[i], use->region))
            return true;
    }
    return false;
}

// A finding has borrowed its array's name from the region.
static bool is_in_buffer(const Finding *finding, const SimRegion *region) {
    return finding->element.array == region->name && finding->element.size == region->size;
}

static bool has_unset_read(const Findings *findings, const SimRegion *region) {
    for (int i = 0; i < findings->count; i++)
        if (findings->items[i].kind == FINDING_UNINITIALIZED_READ &&
            is_in_buffer(&findings->items[i], region))
            return true;
    return false;
}

// What is known of the unset values that a launch has read from one buffer.
typedef enum {
    UNSET_UNEXPLAINED,
    UNSET_REPORTED,    // another finding has their cause
    UNSET_PACKED_COPY, // a plain copy has left the last rows unset
} UnsetCause;

// Gives a finding in a padded buffer the advice that fits there. Returns false to drop it.
static bool revise(Finding *finding, const Pitches *pitches, const PitchUse *use,
                   UnsetCause cause) {
    if (finding->kind == FINDING_OUT_OF_BOUNDS && finding->cause == CAUSE_PLAIN &&
        finding->element.offset >= 0)
        finding->advice = overrun_advice;
    if (finding->kind != FINDING_UNINITIALIZED_READ)
        return true;

    if (cause == UNSET_PACKED_COPY) {
        finding->advice = packed_copy_advice;
    } else if (finding->element.offset % use->pitch >= use->width) {
        finding->advice = padding_advice;
        finding->is_warning = use->reads.extent == use->region->size;
        return cause != UNSET_REPORTED && !works_on_padding(pitches);
    }
    return cause != UNSET_REPORTED;
}

static void revise_findings(Findings *findings, const Pitches *pitches, const PitchUse *use,
                            UnsetCause cause) {
    int kept = 0;
    for (int i = 0; i < findings->count; i++) {
        Finding finding = findings->items[i];
        if (!is_in_buffer(&finding, use->region) || revise(&finding, pitches, use, cause))
            findings->items[kept++] = finding;
    }
    findings->count = kept;
}

// Compares a launch's reads with the layout that a buffer had before it.
static UnsetCause judge_reads(const Runtime *runtime, PaddedBuffer *buffer, const PitchUse *use,
                              Findings *findings) {
    RowLayout layout = layout_of_accesses(buffer, use, &use->reads);
    if (!use->begins_with_read)
        return UNSET_UNEXPLAINED;

    if (layout == LAYOUT_PACKED && buffer->layout == LAYOUT_PITCHED) {
        Finding finding = packed_finding(buffer, use, &use->reads);
        if (use->reads.extent % buffer->pitch && has_unset_read(findings, use->region))
            finding.is_warning = false;
        findings_add(findings, &finding);
        return UNSET_REPORTED;
    }
    if (layout != LAYOUT_PITCHED || buffer->layout != LAYOUT_PACKED)
        return UNSET_UNEXPLAINED;
    if (!buffer->packed_write.count)
        return UNSET_PACKED_COPY;
    report_packed_write(runtime, buffer);
    return UNSET_REPORTED;
}

void pitches_judge_launch(const Runtime *runtime, LaunchRecord *record) {
    Pitches *pitches = runtime->pitches;
    Findings *findings = &record->inspection.findings;
    for (int i = 0; i < pitches->uses.count; i++) {
        PaddedBuffer *buffer = &pitches->buffers.items[i];
        const PitchUse *use = &pitches->uses.items[i];
        UnsetCause cause = judge_reads(runtime, buffer, use, findings);
        revise_findings(findings, pitches, use, cause);
        if (!use->writes.extent)
            continue;

        buffer->layout = layout_of_accesses(buffer, use, &use->writes);
        buffer->packed_write = packed_finding(buffer, use, &use->writes);
        buffer->grid = record->grid;
        buffer->block = record->block;
    }
    if (pitches->uses.count)
        findings_sort(findings);
}
