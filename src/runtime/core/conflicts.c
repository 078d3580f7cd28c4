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
    case ACTIVITY_ALLOCATE: return text_format("cudaMallocAsync");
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

// A conflict between two pieces of work. In the overlap, `a` is the later and `b` the earlier.
typedef struct {
    const StreamWork *later, *earlier;
    uint64_t buffer;
    Overlap overlap;
} WorkConflict;

static WorkConflict find_conflict(const StreamWork *later, const StreamWork *earlier) {
    WorkConflict conflict = {.later = later, .earlier = earlier};
    for (int i = 0; i < later->footprint->uses.count && !conflict.overlap.is_found; i++) {
        const RegionUse *use = &later->footprint->uses.items[i];
        conflict.buffer = use->address;
        conflict.overlap = find_overlap(use, earlier->footprint);
    }
    return conflict;
}

// Two kernels can synchronise while they run, through a word that both use by atomic or volatile
// accesses. One that never waits there has only taken a ticket, which may let it read what the
// other wrote, but cannot keep their writes apart.
static bool may_synchronise(const StreamWork *later, const StreamWork *earlier) {
    const Footprint *taker = later->footprint;
    const Footprint *giver = earlier->footprint;
    if (!earlier->has_fence)
        return false;
    if (!footprints_meet(taker, USE_STRONG_READ, giver, USE_STRONG_WRITE) &&
        !footprints_meet(taker, USE_STRONG_WRITE, giver, USE_STRONG_WRITE))
        return false;
    return later->may_wait || !footprints_meet(taker, USE_WRITE, giver, USE_WRITE);
}

bool conflicts_between(const StreamWork *later, const StreamWork *earlier) {
    return find_conflict(later, earlier).overlap.is_found && !may_synchronise(later, earlier);
}

static const char *verb_of_work(const StreamWork *work, bool writes) {
    switch (work->activity.kind) {
    case ACTIVITY_ALLOCATE: return "allocates";
    case ACTIVITY_FREE: return "frees";
    default: return verb_for(writes);
    }
}

static bool is_in_one_graph(WorkConflict race) {
    return race.later->graph_launch && race.later->graph_launch == race.earlier->graph_launch;
}

// A *lane* here stands for a stream.
static bool is_in_one_stream(WorkConflict race) {
    return race.later->activity.lane == race.earlier->activity.lane;
}

static const char *where_earlier_is(WorkConflict race) {
    if (is_in_one_stream(race))
        return "just before";
    return is_in_one_graph(race) ? "in another branch of the graph" : "in another stream";
}

static Text describe_race(const Runtime *runtime, WorkConflict race) {
    const SimRegion *region = sim_memory_region(runtime->memory, race.buffer);
    Text words =
        text_format("This %s %s %s, which the %s on line " OTHER_LINE " %s %s. ",
                    name_of_work(race.later).s, verb_of_work(race.later, race.overlap.a_writes),
                    name_of_byte(region, race.overlap.offset).s, name_of_work(race.earlier).s,
                    verb_of_work(race.earlier, race.overlap.b_writes), where_earlier_is(race));
    if (is_in_one_stream(race)) {
        text_append(&words, "Its attributes let it start before that one has ended.");
        return words;
    }
    if (race.earlier->is_staged) {
        text_append(&words, "From pageable memory, that copy may return before its data arrives.");
        return words;
    }

    text_append(&words, "Nothing orders the two.");
    bool has_default_stream =
        race.later->activity.lane == DEFAULT_LANE || race.earlier->activity.lane == DEFAULT_LANE;
    if (has_default_stream && !is_in_one_graph(race))
        text_append(&words,
                    " A non-blocking stream and the default stream do not wait for each other.");
    return words;
}

static const char *advice_for_race(const Runtime *runtime, WorkConflict race) {
    if (is_in_one_stream(race))
        return "Call cudaGridDependencySynchronize() in this kernel, before it uses that memory.";
    if (race.earlier->is_staged)
        return "Copy with cudaMemcpyAsync in this stream, or call cudaDeviceSynchronize() after "
               "the copy.";
    if (is_in_one_graph(race) && !runtime->caller->graph_launch->is_captured)
        return "Only edges order a graph's nodes: list one of the two among the other's "
               "dependencies.";
    if (race.later->caller != race.earlier->caller)
        return "Two of the host's threads are at work: give each its own memory, or hold a mutex "
               "from the first call until cudaStreamSynchronize has returned. Or use one stream.";
    return "Put both in one stream. Or call cudaEventRecord after the earlier one, and "
           "cudaStreamWaitEvent before this one.";
}

void conflicts_report_race(const Runtime *runtime, const StreamWork *later,
                           const StreamWork *earlier, const Site *site) {
    WorkConflict race = find_conflict(later, earlier);
    Text words = describe_race(runtime, race);
    Finding finding = {
        .kind = FINDING_STREAM_RACE,
        .other.site = earlier->activity.site,
        .is_warning = earlier->is_staged,
        .account = words.s,
        .advice = advice_for_race(runtime, race),
    };
    runtime_report_at(runtime, finding, site);
}

// Describes the part of an access that is within its buffer. That may be empty.
static RegionUse use_of_access(HostAccess access) {
    const SimRegion *region = access.region;
    uint64_t from = MAX(access.from, region->address);
    uint64_t to = MIN(access.to, region->address + region->size);
    if (from >= to)
        return (RegionUse){0};

    return footprint_rows(region, access.writes ? USE_WRITE : USE_READ,
                          (uint32_t)(from - region->address), (uint32_t)(to - from), 0, 1);
}

Overlap conflicts_with_host(const StreamWork *work, HostAccess access) {
    RegionUse use = use_of_access(access);
    return find_overlap(&use, work->footprint);
}

bool conflicts_is_flag(const StreamWork *work, HostAccess access) {
    if (work->flags != FLAGS_STRONG_BYTES)
        return work->flags == FLAGS_ALL_BYTES;

    RegionUse use = use_of_access(access);
    for (int i = 0; i < work->footprint->uses.count; i++) {
        RegionUse strong = work->footprint->uses.items[i];
        strong.kinds &= 1U << USE_STRONG_READ | 1U << USE_STRONG_WRITE;
        if (footprint_overlap(&use, &strong).is_found)
            return true;
    }
    return false;
}

static const char *advice_for_missing_wait(const Runtime *runtime, const StreamWork *work) {
    if (runtime->caller->is_in_host_function)
        return "Put the host function in that work's stream, or make its stream wait with "
               "cudaStreamWaitEvent.";
    if (work->caller != runtime->caller)
        return "Another thread asked for that work. Let it call cudaStreamSynchronize or "
               "cudaDeviceSynchronize, and join it or hear from it before this line.";
    if (work->activity.lane == DEFAULT_LANE)
        return "Call cudaDeviceSynchronize() before this line.";
    return "Call cudaStreamSynchronize on that stream before this line, or "
           "cudaDeviceSynchronize().";
}

void conflicts_report_missing_wait(const Runtime *runtime, const StreamWork *work,
                                   HostAccess access, const Site *site) {
    Overlap overlap = conflicts_with_host(work, access);
    Text words =
        text_format("The host %s %s, which the %s on line " OTHER_LINE " may still be %s.",
                    verb_for(overlap.a_writes), name_of_byte(access.region, overlap.offset).s,
                    name_of_work(work).s, overlap.b_writes ? "writing" : "reading");
    Finding finding = {
        .kind = FINDING_MISSING_WAIT,
        .other.site = work->activity.site,
        .account = words.s,
        .advice = advice_for_missing_wait(runtime, work),
    };
    runtime_report_at(runtime, finding, site);
}
