// Warns when a program copies elements to the host that nothing has written. A buffer, or *region*,
// has a bit for each byte, which says whether that byte is *set*: has been given a value. A *gap*
// is a run of whole elements that are unset, and that do not look like padding. The advice comes
// from the shape of the last launch that had the buffer, since a grid that is too small or turned
// the wrong way is the usual cause.
#include "runtime/core/gaps.h"

#include "base/bits.h"

// In a buffer of an unknown type, this many unset bytes in a row may be a struct's padding.
enum { LONGEST_PADDING = 15 };

typedef struct {
    uint64_t count;       // the elements in all the gaps
    uint64_t first, last; // the elements at the ends of the first gap
} Gaps;

// Until a kernel has told a buffer's type, its elements are bytes.
static uint64_t size_of_element(const SimRegion *region) {
    return (uint64_t)MAX(region->shape.bytes, 1);
}

// Whether the unset bytes from `from` up to `to` are likely to be a struct's padding, or the end of
// a pitched row.
static bool is_padding(const SimRegion *region, uint64_t from, uint64_t to) {
    // A short run is not padding if nothing at all has been written to the buffer.
    bool has_unknown_type = !region->shape.bytes;
    bool has_set_bytes = region->set.has_any;
    if (has_unknown_type && has_set_bytes && to - from <= LONGEST_PADDING)
        return true;

    // The pitch is the bytes from one row to the next, or 0 if the buffer has no rows.
    uint64_t pitch = buffer_pitch(region);
    return pitch && from % pitch && to == ROUND_UP(from, pitch);
}

// Adds the whole elements in a run of unset bytes.
static void add_gap(Gaps *gaps, const SimRegion *region, uint64_t from, uint64_t to) {
    uint64_t first = DIVIDE_UP(from, size_of_element(region));
    uint64_t end = to / size_of_element(region);
    if (end <= first || is_padding(region, from, to))
        return;

    if (gaps->count == 0) {
        gaps->first = first;
        gaps->last = end - 1;
    }
    gaps->count += end - first;
}

// Finds the gaps in `height` rows of a buffer, which each have `width` bytes.
static Gaps find_gaps(BufferRows rows) {
    const bool set_bit = true;
    const bool unset_bit = false;
    const SimSetBytes *set = &rows.region->set;
    Gaps gaps = {0};
    for (uint64_t row = 0; row < rows.height; row++) {
        uint64_t start = rows.offset + row * rows.pitch;
        uint64_t end = start + rows.width;

        // The buffer's first `leading` bytes are known to be set, so the search skips them.
        // bits_find returns `end` if no bit before that has the value.
        uint64_t from = bits_find(set->bits, MAX(start, set->leading), end, unset_bit);
        while (from < end) {
            uint64_t to = bits_find(set->bits, from, end, set_bit);
            add_gap(&gaps, rows.region, from, to);
            from = bits_find(set->bits, to, end, unset_bit);
        }
    }
    return gaps;
}

// Names the first gap: "sums[4] to sums[7]", or "bytes 16 to 31".
static Text name_first_gap(const SimRegion *region, Gaps gaps) {
    unsigned long long first = gaps.first;
    unsigned long long last = gaps.last;
    if (!region->shape.bytes)
        return last > first ? text_format("bytes %llu to %llu", first, last)
                            : text_format("byte %llu", first);

    const char *name = region->name;
    return last > first ? text_format("%s[%llu] to %s[%llu]", name, first, name, last)
                        : text_format("%s[%llu]", name, first);
}

// Guesses why `missing` of a buffer's `elements` were never written. The last launch has a `site`,
// its place in the host's code, only if there has been such a launch.
static Text advice_for(const LastLaunch *last, uint64_t elements, uint64_t missing) {
    if (!last->has_written && last->site)
        return text_format("That launch wrote nothing to it: check the order of its arguments, "
                           "and the kernel's guard.");
    if (!last->has_written)
        return text_format("No launch was given the buffer: check the copy's source, and that "
                           "the launch is valid.");

    if (last->is_librarys)
        return text_format(
            "That call of the library wrote only a part of the buffer, or was given "
            "elements with no value: fill all of its input, and copy only what it writes.");

    // This is an axis of the grid whose blockIdx the kernel never reads, or -1 if there is none.
    if (last->unread_axis >= 0) {
        char axis = "xyz"[last->unread_axis];
        return text_format("The kernel never reads blockIdx.%c, so its blocks all write the same "
                           "elements: add blockIdx.%c * blockDim.%c to the index.",
                           axis, axis, axis);
    }

    if (last->grid_advice)
        return text_format("%s", last->grid_advice);

    // The counts tell nothing if several launches have written, as the passes of a sum do.
    uint64_t written = last->follows_writer ? 0 : elements - missing;
    uint64_t blocks = (uint64_t)dim3_volume(last->grid);
    uint64_t threads = blocks * (uint64_t)dim3_volume(last->block);
    if (written == threads)
        return text_format("The launch has %s for %s. Round the grid up: (n + block - 1) / block, "
                           "and guard the kernel with if (i < n).",
                           text_plural(threads, "thread").s, text_plural(elements, "element").s);
    if (written == blocks)
        return text_format("The launch wrote one element for each block: copy and use only %s.",
                           text_plural(blocks, "element").s);

    long long along_x = (long long)last->grid.x * last->block.x;
    long long along_y = (long long)last->grid.y * last->block.y;
    if (last->grid.y > 1 && along_x != along_y)
        return text_format("The grid covers %lld along x and %lld along y. Check that its sides "
                           "are not swapped: x goes with columns, and y with rows.",
                           along_x, along_y);

    return text_format("Check the kernel's index and guard. If the gaps are meant, copy only what "
                       "is written, or clear the buffer first with cudaMemset.");
}

// Warns of the gaps in some rows that are being copied to the host.
void gaps_warn(const Runtime *runtime, BufferRows rows) {
    Gaps gaps = find_gaps(rows);
    if (gaps.count == 0)
        return;

    const SimRegion *region = rows.region;
    uint64_t elements = rows.width * rows.height / size_of_element(region);
    const char *noun = region->shape.bytes ? "element" : "byte";
    bool has_others = gaps.count > gaps.last - gaps.first + 1;
    Text words = text_format("Nothing has written %s of the %s that this copies: %s%s.",
                             text_count(gaps.count).s, text_plural(elements, noun).s,
                             name_first_gap(region, gaps).s, has_others ? ", and others" : "");

    const LastLaunch *last = buffers_last_launch(runtime, region);
    Text advice = advice_for(last, elements, gaps.count);
    Finding finding = {
        .kind = FINDING_UNWRITTEN_OUTPUT,
        .other.site = last->site,
        .is_warning = true,
        .account = words.s,
        .advice = advice.s,
    };
    runtime_report(runtime, finding);
}
