// A line's *reach* is the part of a block that runs it. A __syncthreads may stand beside it only if
// that is the whole block: every warp has run it equally often, and with all its lanes each time.
// So each line has a count for each warp, and at the end of a block the counts give its reach.
#include "analysis/hazards/reach.h"

#include "base/bits.h"

#include <stdlib.h>

enum { MOST_WARPS = SIM_MOST_BLOCK_THREADS / WARP_SIZE, SPACES = 2 };

typedef struct {
    LineReach known; // from the blocks that have ended
    uint32_t runs[MOST_WARPS];
    bool has_split_warp; // in this block, only some lanes of a warp have run it
} LineRuns;

// The observer's context for one core.
typedef struct {
    ARRAY(LineRuns) lines;
    int (*line_indices)[SPACES]; // by access, and by space: 1 more than its index in `lines`, or 0
} ReachCounter;

static bool is_line(const LineReach *reach, const char *path, int line, PtxSpace space) {
    return reach->line == line && reach->space == space && reach->path == path;
}

// Returns the index of an access's line, which is added if it is new.
static int find_line(ReachCounter *counter, const SimAccess *access, PtxSpace space) {
    PtxPlace place = access->op->place;
    const char *path = ptx_file_path(access->warp->block->launch->linked->module, place.file);
    for (int i = 0; i < counter->lines.count; i++)
        if (is_line(&counter->lines.items[i].known, path, place.line, space))
            return i;

    ARRAY_PUSH(&counter->lines)->known =
        (LineReach){.path = path, .line = place.line, .space = space};
    return counter->lines.count - 1;
}

static void count_in_space(ReachCounter *counter, const SimAccess *access, PtxSpace space) {
    SimLanes lanes = sim_access_lanes_in(access, space);
    if (!lanes)
        return;

    int *index = &counter->line_indices[access->op->pattern][space == PTX_SPACE_SHARED];
    if (!*index)
        *index = 1 + find_line(counter, access, space);
    LineRuns *line = &counter->lines.items[*index - 1];
    line->known.accesses |= 1U << access->op->access;
    line->runs[access->warp->index]++;
    line->has_split_warp |= lanes != access->warp->present;
}

static void count_access(void *context, const SimAccess *access) {
    count_in_space(context, access, PTX_SPACE_SHARED);
    count_in_space(context, access, PTX_SPACE_GLOBAL);
}

// Adds what a block has done to what is known of a line.
static void settle_line(LineRuns *line, int warp_count) {
    int warps = 0;
    bool is_even = true;
    for (int i = 0; i < warp_count; i++) {
        warps += line->runs[i] > 0;
        is_even &= line->runs[i] == line->runs[0];
    }
    if (!warps)
        return;

    FindingReach reach = REACH_SOME_THREADS;
    if (is_even && !line->has_split_warp)
        reach = REACH_WHOLE_BLOCK;
    else if (warps == 1)
        reach = line->has_split_warp ? REACH_SOME_LANES : REACH_ONE_WARP;

    *line = (LineRuns){.known = line->known};
    line->known.reaches |= 1U << reach;
}

static void end_block(void *context, const SimBlock *block) {
    ReachCounter *counter = context;
    for (int i = 0; i < counter->lines.count; i++)
        settle_line(&counter->lines.items[i], block->warp_count);
}

static LineReach *find_known(const Reaches *reaches, const char *path, int line, PtxSpace space) {
    for (int i = 0; i < reaches->count; i++)
        if (is_line(&reaches->items[i], path, line, space))
            return &reaches->items[i];
    return NULL;
}

static void *open_counter(void *self, const SimBlock *block) {
    (void)self;
    ReachCounter *counter = memory_alloc(1, sizeof *counter);
    counter->line_indices =
        memory_alloc(block->launch->linked->pattern_count, sizeof *counter->line_indices);
    return counter;
}

static void close_counter(void *self, void *context) {
    Reaches *reaches = self;
    ReachCounter *counter = context;
    for (int i = 0; i < counter->lines.count; i++) {
        LineReach line = counter->lines.items[i].known;
        LineReach *known = find_known(reaches, line.path, line.line, line.space);
        if (known) {
            known->reaches |= line.reaches;
            known->accesses |= line.accesses;
        } else {
            *ARRAY_PUSH(reaches) = line;
        }
    }

    free(counter->lines.items);
    free(counter->line_indices);
    free(counter);
}

SimObserver reach_observer(Reaches *reaches) {
    reaches->count = 0;
    return (SimObserver){
        .self = reaches,
        .open = open_counter,
        .close = close_counter,
        .block_end = end_block,
        .access = count_access,
    };
}

static bool is_update(const LineReach *line) {
    return bits_has(line->accesses, SIM_LOAD) && bits_has(line->accesses, SIM_STORE);
}

// The barrier goes right after the earlier line, so only that one need be run by the whole block.
static FindingReach reach_of(const Finding *race, unsigned of_earlier, unsigned of_later) {
    bool is_in_one_warp = race->location.thread / WARP_SIZE == race->other.thread / WARP_SIZE;
    unsigned of_both = of_earlier | of_later;
    if (!(of_earlier & ~(1U << REACH_WHOLE_BLOCK)))
        return REACH_WHOLE_BLOCK;
    if (!is_in_one_warp || of_both & (1U << REACH_WHOLE_BLOCK | 1U << REACH_SOME_THREADS))
        return REACH_SOME_THREADS;
    return bits_has(of_earlier, REACH_SOME_LANES) ? REACH_SOME_LANES : REACH_ONE_WARP;
}

void reach_describe(const Reaches *reaches, Finding *race) {
    PtxSpace space = race->element.space;
    const LineReach *later = find_known(reaches, race->location.path, race->location.line, space);
    const LineReach *earlier = find_known(reaches, race->other.path, race->other.line, space);
    if (!later || !earlier)
        return;

    race->reach = reach_of(race, earlier->reaches, later->reaches);
    race->is_between_updates = is_update(earlier) && is_update(later);
}
