// A memset's value shows a slip at once. The others are only *suspicions* at first. A copy of a
// quarter of a buffer may be the first of four, and results that are overwritten may be those of a
// timing loop. So each is dropped if the program goes on to use what it seemed to have lost.
#include "runtime/core/slips.h"

#include "analysis/parameters.h"
#include "runtime/core/suspicions.h"
#include "runtime/core/unwritten.h"

#include <limits.h>

enum {
    LEAST_ELEMENTS = 16, // in a smaller buffer, any size may match its count by chance
    BYTE_IN_EACH_PLACE = 0x01010101,
};

// Whether a value is one byte, or spells one out several times, as 0xffff does.
static bool is_one_byte(int value) {
    uint32_t rest = (uint32_t)value;
    while (rest && (uint8_t)rest == (uint8_t)value)
        rest >>= CHAR_BIT;
    return rest == 0 || (value < 0 && value >= INT8_MIN);
}

void slips_check_memset(const Runtime *runtime, int value, uint64_t size) {
    uint32_t repeated = (uint32_t)(uint8_t)value * BYTE_IN_EACH_PLACE;
    bool is_swapped = size == 0 && value > 1 && value != UINT8_MAX;
    if (!runtime->config.checks || (!is_swapped && is_one_byte(value)))
        return;

    Text account = text_format("A memset sets each byte, so %d becomes the byte 0x%02x, and an int "
                               "gets %d.",
                               value, (uint8_t)value, (int32_t)repeated);
    const char *advice = "Fill the buffer in a kernel, or copy the values from the host.";
    if (is_swapped) {
        account = text_format("This sets 0 bytes to the value %d.", value);
        advice = "The value comes before the size: cudaMemset(pointer, 0, bytes).";
    }
    Finding finding = {
        .kind = FINDING_SUSPECT_CALL,
        .is_warning = true,
        .account = account.s,
        .advice = advice,
    };
    runtime_report(runtime, finding);
}

static bool is_whole(BufferRows rows) {
    uint64_t end = rows.offset + rows.height * MAX(rows.pitch, rows.width);
    return rows.region && rows.offset == 0 && end >= rows.region->size &&
           (rows.height == 1 || rows.pitch == buffer_pitch(rows.region) ||
            rows.pitch == rows.width);
}

// Returns how many bytes the host's block has from an address on, or 0 if that is not known.
static uint64_t room_at(const Runtime *runtime, BufferRows rows, uint64_t address) {
    if (rows.region)
        return rows.region->size - rows.offset;
    HostMemory memory = runtime->host.memory_at(runtime->host.self, address);
    return memory.block_start ? memory.block_start + memory.block_size - address : 0;
}

// Returns the cure if a copy to the host seems to have the wrong size, or else NULL. `room` is the
// size of its destination, or 0.
static const char *judge_size(BufferRows from, uint64_t room) {
    uint64_t size = from.region->size;
    uint64_t element = (uint64_t)from.region->shape.bytes;
    if (element < 2 || size / element < LEAST_ELEMENTS || (room && room != size))
        return NULL;

    if (from.width == size / element && from.width > element)
        return "The size of a copy is in bytes: multiply it by the element's sizeof.";
    if (from.width == POINTER_BYTES && element < POINTER_BYTES && room)
        return "That is the sizeof a pointer: give the count times the element's sizeof.";
    return NULL;
}

// Whether a launch seems to have put its results only in the bytes that a copy takes: those have an
// element for each of its blocks or threads, or the rest are all alike, as a memset leaves them.
static bool has_all_results(BufferRows from, const LastLaunch *launch) {
    const SimRegion *region = from.region;
    uint64_t for_blocks = (uint64_t)dim3_volume(launch->grid) * (uint64_t)region->shape.bytes;
    if (from.width == for_blocks || from.width == for_blocks * (uint64_t)dim3_volume(launch->block))
        return true;

    const uint8_t *rest = region->bytes + from.width;
    return memcmp(rest, rest + 1, (size_t)(region->size - from.width - 1)) == 0;
}

// Suspects a copy to the host that takes only the start of a launch's results.
static void suspect_short_copy(Runtime *runtime, BufferRows from, uint64_t room) {
    const SimRegion *region = from.region;
    BufferRows all = {.region = region, .width = region->size, .height = 1};
    const char *advice = from.offset == 0 && from.height == 1 ? judge_size(from, room) : NULL;
    const BufferHistory *history = buffers_history(runtime, region);
    if (!advice || !history->has_unread_results || unwritten_has_any(all) ||
        has_all_results(from, &history->launch))
        return;

    uint64_t elements = region->size / (uint64_t)region->shape.bytes;
    Suspicion suspicion = {
        .site = runtime_site(runtime),
        .kind = FINDING_SUSPECT_CALL,
        .account = text_format("This copies only %s of %s, which has %s of %d bytes each.",
                               text_plural(from.width, "byte").s, region->name,
                               text_plural(elements, "element").s, region->shape.bytes),
        .advice = advice,
        .buffer = region->address,
        .offset = region->size - 1,
        .cleared_by = COPY_READS | KERNEL_READS,
        .is_armed = true,
    };
    suspicions_raise(runtime, &suspicion);
}

static bool is_zero_from(const SimRegion *region, uint64_t offset) {
    while (offset < region->size && !region->bytes[offset])
        offset++;
    return offset == region->size;
}

// Returns the cure if the first copy to a declared array seems to have the wrong size, or else
// NULL.
static const char *judge_symbol_size(BufferRows to) {
    PtxShape shape = to.region->shape;
    uint64_t element = (uint64_t)shape.bytes;
    if (shape.kind == PTX_OPAQUE || !shape.dim_count || element < 2)
        return NULL;

    if (to.width % element || (to.width * element == to.region->size && to.width > element))
        return "The size of a copy is in bytes: multiply it by the element's sizeof.";
    if (to.width == POINTER_BYTES && element < POINTER_BYTES)
        return "That is the sizeof a pointer: give the count times the element's sizeof.";
    return NULL;
}

// Suspects a copy that fills only the start of a variable. The rest is zeros, and so counts as set.
static void suspect_short_symbol(Runtime *runtime, BufferRows to) {
    const SimRegion *region = to.region;
    bool is_first =
        !buffers_history(runtime, region)->fill.site && to.offset == 0 && to.height == 1;
    const char *advice = is_first && to.width < region->size ? judge_symbol_size(to) : NULL;
    if (!advice || !is_zero_from(region, to.width))
        return;

    Suspicion suspicion = {
        .site = runtime_site(runtime),
        .kind = FINDING_SUSPECT_CALL,
        .account = text_format(
            "This fills only %s of %s, which has %s, and a kernel reads the zeros after them.",
            text_plural(to.width, "byte").s, region->name, text_count(region->size).s),
        .advice = advice,
        .buffer = region->address,
        .offset = (uint32_t)to.width,
        .cleared_by = COPY_WRITES | KERNEL_WRITES,
        .confirmed_by = KERNEL_READS,
    };
    suspicions_raise(runtime, &suspicion);
}

// Suspects a copy from the host that replaces a launch's results before anything has read them. A
// variable is left out, since a counter is often set back for a next launch that never comes.
static void suspect_overwrite(Runtime *runtime, const SimRegion *region) {
    const BufferHistory *history = buffers_history(runtime, region);
    if (!history->has_unread_results || !history->launch.has_written ||
        buffer_kind(region) == BUFFER_VARIABLE)
        return;

    Suspicion suspicion = {
        .site = runtime_site(runtime),
        .kind = FINDING_SUSPECT_CALL,
        .other_site = history->launch.site,
        .account = text_format("This copy to the device replaces the results in %s, which nothing "
                               "has read. Nothing uses the new values either.",
                               region->name),
        .advice = "To fetch the results, swap the two pointers and use cudaMemcpyDeviceToHost.",
        .buffer = region->address,
        .is_about_all = true,
        .cleared_by = COPY_READS | KERNEL_READS | KERNEL_WRITES,
        .is_armed = true,
    };
    suspicions_raise(runtime, &suspicion);
}

static void note_fill(Runtime *runtime, BufferRows rows, bool is_from_host) {
    BufferHistory *history = buffers_history(runtime, rows.region);
    LastFill earlier = history->fill;
    uint64_t site = runtime_identify_call(runtime);
    bool is_elsewhere = earlier.site && earlier.site != site;
    bool is_input = is_from_host && is_whole(rows);
    history->fill = (LastFill){
        .site = site,
        .rows = rows,
        .has_others = earlier.has_others || is_elsewhere,
        .is_unused = is_input,
        .was_for_nothing = is_input && earlier.is_unused && is_elsewhere,
    };

    if (is_whole(rows)) {
        history->has_unread_results = false;
        history->kernels = 0;
        history->overflow = (FindingLocation){0};
    }
}

void slips_note_copy(Runtime *runtime, BufferRows to, BufferRows from, uint64_t destination) {
    suspicions_note_copy(runtime, from, COPY_READS);
    suspicions_note_copy(runtime, to, COPY_WRITES);

    bool is_from_host = !buffer_is_on_device(from.region);
    if (runtime->config.checks && !is_from_host && !buffer_is_on_device(to.region))
        suspect_short_copy(runtime, from, room_at(runtime, to, destination));
    if (runtime->config.checks && is_from_host && buffer_is_on_device(to.region) && is_whole(to))
        suspect_overwrite(runtime, to.region);
    if (runtime->config.checks && is_from_host && to.region &&
        buffer_kind(to.region) == BUFFER_VARIABLE)
        suspect_short_symbol(runtime, to);

    if (from.region) {
        buffers_history(runtime, from.region)->has_unread_results = false;
        buffers_history(runtime, from.region)->fill.is_unused = false;
    }
    if (to.region)
        note_fill(runtime, to, is_from_host);
}

void slips_note_memset(Runtime *runtime, BufferRows rows) {
    suspicions_note_copy(runtime, rows, COPY_WRITES);
    note_fill(runtime, rows, false);
}

void slips_note_work(Runtime *runtime, const Footprint *footprint) {
    suspicions_note_work(runtime, footprint);
    for (int i = 0; i < footprint->uses.count; i++) {
        const RegionUse *use = &footprint->uses.items[i];
        const SimRegion *region = buffers_at(runtime, use->address);
        if (!region)
            continue;

        BufferHistory *history = buffers_history(runtime, region);
        history->has_unread_results = use_writes(use->kinds);
        history->fill.is_unused = false;
    }
}
