// A *footprint* is the memory that a launch or a copy reads and writes. Two footprints *conflict*
// if they share a byte that at least one of them writes. A footprint is a short list of *uses*,
// each within one buffer, so a search compares every use of one side with every use of the other.
// Only the first conflict is reported, since one missing wait explains them all. In a finding's
// words, OTHER_LINE stands for the earlier work's line, which warpglass looks up.
#include "runtime/core/conflicts.h"

void conflicts_add_rows(Footprint *footprint, BufferRows rows, UseKind kind) {
    *ARRAY_PUSH(&footprint->uses) =
        footprint_rows(rows.region, kind, (uint32_t)rows.offset, (uint32_t)rows.width,
                       (uint32_t)rows.pitch, (uint32_t)rows.height);
}

// Returns the first byte at which a use of one buffer conflicts with a footprint.
static Overlap find_overlap(const RegionUse *use, const Footprint *footprint) {
    for (int i = 0; i < footprint->uses.count; i++) {
        Overlap overlap = footprint_overlap(use, &footprint->uses.items[i]);
        if (overlap.is_found)
            return overlap;
    }
    return (Overlap){0};
}

static Text name_of_work(const StreamWork *work) {
    switch (work->activity.kind) {
    case ACTIVITY_LAUNCH: return text_format("launch of %.100s", work->kernel);
    case ACTIVITY_MEMSET: return text_format("memset");
    case ACTIVITY_LIBRARY: return text_format("library call");
    case ACTIVITY_FREE: return text_format("cudaFreeAsync");
    default: return text_format("copy");
    }
}

// Names a byte as an element, such as "sums[3]", if a kernel has told the buffer's name and type.
static Text name_of_byte(const SimRegion *region, uint32_t offset) {
    if (!region->shape.bytes)
        return text_format("byte %s of a buffer", text_count(offset).s);

    Element element = element_at(region, offset, 1);
    return element_name(&element);
}

static const char *verb_for(bool writes) {
    return writes ? "writes" : "reads";
}

// In the overlap, `a` is the later work and `b` the earlier. A *lane* here stands for a stream.
static Text describe_race(const StreamWork *later, const StreamWork *earlier,
                          const SimRegion *region, Overlap overlap) {
    const char *verb = later->activity.kind == ACTIVITY_FREE ? "frees" : verb_for(overlap.a_writes);
    Text words = text_format("This %s %s %s, which the %s on line " OTHER_LINE
                             " %s in another stream. Nothing orders the two.",
                             name_of_work(later).s, verb, name_of_byte(region, overlap.offset).s,
                             name_of_work(earlier).s, verb_for(overlap.b_writes));
    if (later->activity.lane == DEFAULT_LANE || earlier->activity.lane == DEFAULT_LANE)
        text_append(&words,
                    " A non-blocking stream and the default stream do not wait for each other.");
    return words;
}

// Reports a race if two pieces of work, which nothing orders, conflict. It returns whether they do.
// `site` is the later one's place in the host's code.
bool conflicts_check_race(const Runtime *runtime, const StreamWork *later,
                          const StreamWork *earlier, const Site *site) {
    for (int i = 0; i < later->footprint->uses.count; i++) {
        const RegionUse *use = &later->footprint->uses.items[i];
        Overlap overlap = find_overlap(use, earlier->footprint);
        if (!overlap.is_found)
            continue;

        const SimRegion *region = sim_memory_region(runtime->memory, use->address);
        Text words = describe_race(later, earlier, region, overlap);
        Finding finding = {
            .kind = FINDING_STREAM_RACE,
            .other.site = earlier->activity.site,
            .account = words.s,
            .advice = "Put both in one stream. Or call cudaEventRecord after the earlier one, and "
                      "cudaStreamWaitEvent before this one.",
        };
        runtime_report_at(runtime, finding, site);
        return true;
    }
    return false;
}

Overlap conflicts_with_host(const StreamWork *work, HostAccess access) {
    const SimRegion *region = access.region;
    uint64_t from = MAX(access.from, region->address);
    uint64_t to = MIN(access.to, region->address + region->size);
    if (from >= to)
        return (Overlap){0};

    RegionUse use = footprint_rows(region, access.writes ? USE_WRITE : USE_READ,
                                   (uint32_t)(from - region->address), (uint32_t)(to - from), 0, 1);
    return find_overlap(&use, work->footprint);
}

void conflicts_report_missing_wait(const Runtime *runtime, const StreamWork *work,
                                   HostAccess access, const Site *site) {
    Overlap overlap = conflicts_with_host(work, access);
    Text words =
        text_format("The host %s %s, which the %s on line " OTHER_LINE " may still be %s.",
                    verb_for(overlap.a_writes), name_of_byte(access.region, overlap.offset).s,
                    name_of_work(work).s, overlap.b_writes ? "writing" : "reading");
    const char *advice = work->activity.lane == DEFAULT_LANE
                             ? "Call cudaDeviceSynchronize() before this line."
                             : "Call cudaStreamSynchronize on that stream before this line, or "
                               "cudaDeviceSynchronize().";

    Finding finding = {
        .kind = FINDING_MISSING_WAIT,
        .other.site = work->activity.site,
        .account = words.s,
        .advice = advice,
    };
    runtime_report_at(runtime, finding, site);
}
