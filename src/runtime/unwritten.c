#include "runtime/unwritten.h"

#include "analysis/parameters.h"
#include "base/bits.h"

#include <stdlib.h>

// A gap shorter than this, in elements of an unknown type, may be a struct's padding.
enum { LONGEST_PADDING = 15 };

typedef struct {
    uint64_t count;       // of elements
    uint64_t first, last; // the first run of them
} Gaps;

static LastLaunch *last_launch_of(const Runtime *runtime, const SimRegion *region) {
    return &runtime->last_launches[sim_memory_slot(runtime->memory, region)];
}

// What the host writes can't be seen, so memory that it can reach counts as set. And with --sample,
// most of an output is unset for that reason alone.
void unwritten_begin(Runtime *runtime, SimRegion *region) {
    if (!runtime->order)
        return;
    *last_launch_of(runtime, region) = (LastLaunch){0};
    if (alloc_kind_of(region) == ALLOC_DEVICE && !runtime->config.sample)
        region->set.bits = calloc(bits_words(region->size), sizeof(uint64_t));
}

static void note_written(Runtime *runtime, uint64_t address) {
    SimRegion *region = sim_memory_edit(runtime->memory, address);
    region->set.has_any = true;
    if (region->set.bits)
        region->set.leading =
            (uint32_t)bits_find(region->set.bits, region->set.leading, region->size, false);
}

// Counts the whole elements of a range of bytes that are unset.
static void find_gaps(const SimRegion *region, uint64_t from, uint64_t to, Gaps *gaps) {
    uint64_t each = (uint64_t)MAX(region->shape.bytes, 1);
    uint64_t pitch = region->tag >> ALLOC_KIND_BITS;
    for (from = MAX(from, region->set.leading);
         (from = bits_find(region->set.bits, from, to, false)) < to;) {
        uint64_t end = bits_find(region->set.bits, from, to, true);
        uint64_t first = DIVIDE_UP(from, each);
        bool is_padding =
            (!region->shape.bytes && region->set.has_any && end - from <= LONGEST_PADDING) ||
            (pitch && from % pitch && end == ROUND_UP(from, pitch));
        if (!is_padding && end / each > first)
            *gaps = (Gaps){
                .count = gaps->count + end / each - first,
                .first = gaps->count ? gaps->first : first,
                .last = gaps->count ? gaps->last : end / each - 1,
            };
        from = end;
    }
}

static Text advice_for(const LastLaunch *last, uint64_t elements, uint64_t missing) {
    uint64_t threads = (uint64_t)dim3_volume(last->grid) * (uint64_t)dim3_volume(last->block);
    char axis = "xyz"[MAX(last->unread_axis, 0)];
    if (!last->has_written)
        return text_format("%s", last->site
                                     ? "That launch wrote nothing to it: check the order of its "
                                       "arguments, and the kernel's guard."
                                     : "No launch was given the buffer: check the copy's source, "
                                       "and that the launch is valid.");
    if (last->unread_axis >= 0)
        return text_format("The kernel never reads blockIdx.%c, so its blocks all write the same "
                           "elements: add blockIdx.%c * blockDim.%c to the index.",
                           axis, axis, axis);
    if (threads < elements && elements - missing <= threads)
        return text_format("The launch has %s for %s. Round the grid up: (n + block - 1) / block.",
                           text_plural(threads, "thread").s, text_plural(elements, "element").s);
    if (last->grid.y > 1 &&
        (int64_t)last->grid.x * last->block.x != (int64_t)last->grid.y * last->block.y)
        return text_format(
            "The grid covers %lld along x and %lld along y. Check that its sides are "
            "not swapped: x goes with columns, and y with rows.",
            (long long)last->grid.x * last->block.x, (long long)last->grid.y * last->block.y);
    return text_format(
        "Check the kernel's index and guard. If the gaps are meant, clear the buffer "
        "first with cudaMemset.");
}

static void warn_of_gaps(Runtime *runtime, BufferRows from, size_t width, size_t height) {
    const SimRegion *region = from.region;
    Gaps gaps = {0};
    for (uint64_t row = 0, start = from.offset; row < height; row++, start += from.pitch)
        find_gaps(region, start, start + width, &gaps);
    if (!gaps.count)
        return;
    bool has_name = region->shape.bytes;
    uint64_t elements = width * height / (uint64_t)MAX(region->shape.bytes, 1);
    Text range = has_name ? text_format("%s[%llu]", region->name, (unsigned long long)gaps.first)
                          : text_format("bytes %llu", (unsigned long long)gaps.first);
    if (gaps.last > gaps.first)
        text_append(&range, has_name ? " to %s[%llu]" : " to%s %llu", has_name ? region->name : "",
                    (unsigned long long)gaps.last);
    Text words = text_format("Nothing has written %s of the %s that this copies: %s%s.",
                             text_count(gaps.count).s,
                             text_plural(elements, has_name ? "element" : "byte").s, range.s,
                             gaps.count > gaps.last - gaps.first + 1 ? ", and others" : "");
    const LastLaunch *last = last_launch_of(runtime, region);
    Text advice = advice_for(last, elements, gaps.count);
    runtime_report(runtime,
                   (Finding){.kind = FINDING_UNWRITTEN_OUTPUT,
                             .other.site = last->site,
                             .is_warning = true,
                             .words = words.s,
                             .advice = advice.s},
                   runtime_site(0));
}

static void copy_bits(SimRegion *target, uint64_t to, const SimRegion *source, uint64_t from,
                      uint64_t size) {
    bits_fill(target->set.bits, to, to + size, true);
    uint64_t end = from + size;
    for (uint64_t at = source ? MAX(from, source->set.leading) : end;
         source && (at = bits_find(source->set.bits, MIN(at, end), end, false)) < end;) {
        uint64_t next = bits_find(source->set.bits, at, end, true);
        bits_fill(target->set.bits, to + (at - from), to + (next - from), false);
        target->set.leading = (uint32_t)MIN(target->set.leading, to + (at - from));
        at = next;
    }
}

void unwritten_copy(Runtime *runtime, BufferRows to, BufferRows from, size_t width, size_t height) {
    const SimRegion *source = from.region && from.region->set.bits ? from.region : NULL;
    if (source && (!to.region || sim_is_host_address(to.region->address)))
        warn_of_gaps(runtime, from, width, height);
    if (to.region && runtime->order && width * height >= to.region->size)
        last_launch_of(runtime, to.region)->number = 0;
    if (!to.region || !to.region->set.bits)
        return;
    SimRegion *target = sim_memory_edit(runtime->memory, to.region->address);
    for (uint64_t row = 0; row < height; row++)
        copy_bits(target, to.offset + row * to.pitch, source, from.offset + row * from.pitch,
                  width);
    note_written(runtime, target->address);
}

static int unread_axis(const SimLaunch *launch) {
    const int sides[] = {launch->grid.x, launch->grid.y, launch->grid.z};
    for (int axis = 0; axis < COUNT_OF(sides); axis++)
        if (sides[axis] > 1 && !sim_reads_special(launch->linked, (PtxSpecial)(PTX_CTAID_X + axis)))
            return axis;
    return -1;
}

void unwritten_note_launch(Runtime *runtime, const SimLaunch *launch, const Footprint *footprint,
                           LaunchRecord *record) {
    LastLaunch last = {
        .site = runtime_identify(runtime, &record->site),
        .grid = launch->grid,
        .block = launch->block,
        .unread_axis = unread_axis(launch),
    };
    for (uint32_t at = 0; at + 8 <= launch->linked->param_bytes; at += 8) {
        const SimRegion *region = parameter_target(runtime->memory, launch->params, at);
        if (region && !last_launch_of(runtime, region)->has_written)
            *last_launch_of(runtime, region) = last;
    }
    last.has_written = true;
    for (int i = 0; i < footprint->uses.count; i++) {
        const RegionUse *use = &footprint->uses.items[i];
        if (!use_writes(use->kinds))
            continue;
        const SimRegion *region = sim_memory_region(runtime->memory, use->address);
        last.number = record->number;
        last.name = region->name;
        *last_launch_of(runtime, region) = last;
        note_written(runtime, use->address);
    }
}
