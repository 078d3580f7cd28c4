// A block may use many arrays, but a flow draws at most two, its *tracks*. An *event* is a new
// value of a cell, with *links* to the events that it came from. Each array that has events is a
// candidate, and the links between the candidates are counted. The best choice is an array within
// which many values move, as in a reduction, or two that pass values to and fro, as the buffers of
// a scan do. Failing that, the flow shows the last array written, and the one that feeds it.
#include "analysis/provenance/flow_layout.h"

#include <limits.h>
#include <stdlib.h>

enum {
    MOST_CANDIDATES = 24,
    WANTED_BONUS = INT_MAX / 2, // more than any count of links
};

typedef struct {
    FlowTrack arrays[MOST_CANDIDATES];     // `first` is the lowest index to draw
    int64_t last_indices[MOST_CANDIDATES]; // the highest index to draw
    int count;
    int links[MOST_CANDIDATES][MOST_CANDIDATES]; // from one to another, or between its own cells
} TrackCandidates;

// An event's cell, among the candidates.
typedef struct {
    int candidate; // -1 if it is in none
    int64_t index;
} CandidateCell;

// Two candidates, which are the same one if the flow has a single track. Both are -1 for none.
typedef struct {
    int first, second;
} TrackChoice;

// Returns the cell that an event is about. A shuffled variable counts as an array with a cell for
// each thread. An array that cannot be drawn gets no name.
EventCell flow_cell_of(const Flow *flow, const FlowEvent *event) {
    if (event->variable)
        return (EventCell){
            .array = {.name = event->variable, .kind = TRACK_VARIABLE, .count = flow->threads},
            .index = event->thread,
        };

    const ValueGraph *graph = &flow->record.graph;
    int index;
    int shared = graph_shared_cell(graph, &flow->record.shared, event->node, &index);
    if (shared >= 0) {
        const SimRegion *array = &flow->record.shared.list[shared].region;
        int count = ptx_shape_count(&array->shape);
        return (EventCell){
            .array = {.name = array->name, .kind = TRACK_SHARED, .count = count},
            .index = index,
        };
    }

    const SimRegion *array = graph_region(graph, event->node);
    const char *name = array->space == PTX_SPACE_GLOBAL ? array->name : NULL;
    return (EventCell){
        .array = {.name = name, .kind = TRACK_GLOBAL},
        .index = graph_node(graph, event->node)->offset / element_bytes(array, event->op->width),
    };
}

// Returns the candidate that a cell is in, after adding it or widening it to take the cell in. A
// global array is drawn only as far as the block uses it. Returns -1 if it cannot be a candidate.
static int admit_cell(TrackCandidates *candidates, EventCell cell) {
    int found = 0;
    while (found < candidates->count && candidates->arrays[found].name != cell.array.name)
        found++;
    if (!cell.array.name || found == MOST_CANDIDATES)
        return -1;

    FlowTrack *array = &candidates->arrays[found];
    int64_t lowest = cell.array.kind == TRACK_GLOBAL ? cell.index : 0;
    int64_t highest = cell.array.count ? cell.array.count - 1 : cell.index;
    if (found == candidates->count) {
        candidates->count++;
        *array = cell.array;
        array->first = lowest;
    }
    array->first = MIN(array->first, lowest);
    candidates->last_indices[found] = MAX(candidates->last_indices[found], highest);
    return found;
}

// Lists the candidates and counts their links. Returns the cell of each event; the caller frees
// those.
static CandidateCell *list_candidates(const Flow *flow, TrackCandidates *candidates) {
    CandidateCell *cells = memory_alloc((size_t)flow->record.events.count + 1, sizeof *cells);
    for (int event = 0; event < flow->record.events.count; event++) {
        EventCell cell = flow_cell_of(flow, flow_event(flow, event));
        CandidateCell to = {.candidate = admit_cell(candidates, cell), .index = cell.index};
        cells[event] = to;
        if (to.candidate < 0)
            continue;

        for (int i = 0; i < flow_event(flow, event)->link_count; i++) {
            CandidateCell from = cells[flow_links(flow, event)[i].event];
            bool is_same_cell = from.candidate == to.candidate && from.index == to.index;
            if (from.candidate >= 0 && !is_same_cell)
                candidates->links[from.candidate][to.candidate]++;
        }
    }
    return cells;
}

// Returns how many values move within an array, or to and fro between two of one kind.
static int traffic(const TrackCandidates *candidates, int a, int b) {
    if (a == b)
        return candidates->links[a][a];
    if (candidates->arrays[a].kind != candidates->arrays[b].kind)
        return 0;
    return 2 * MIN(candidates->links[a][b], candidates->links[b][a]);
}

static bool is_named(const TrackCandidates *candidates, int candidate, const char *name) {
    return strcmp(candidates->arrays[candidate].name, name) == 0;
}

// Chooses the array or the pair with the most traffic. One that has the wanted array and any
// traffic at all comes first.
static TrackChoice choose_busiest(const TrackCandidates *candidates, const char *wanted) {
    TrackChoice choice = {.first = -1, .second = -1};
    int best = 0;
    for (int a = 0; a < candidates->count; a++)
        for (int b = a; b < candidates->count; b++) {
            int score = traffic(candidates, a, b);
            if (score && (is_named(candidates, a, wanted) || is_named(candidates, b, wanted)))
                score += WANTED_BONUS;
            if (score > best) {
                best = score;
                choice = (TrackChoice){.first = a, .second = b};
            }
        }
    return choice;
}

// Chooses the wanted array if it is written, or else the last array that is, together with the
// array that feeds it the most.
static TrackChoice choose_output_and_source(const Flow *flow, const TrackCandidates *candidates,
                                            const CandidateCell *cells, const char *wanted) {
    int output = -1;
    for (int event = 0; event < flow->record.events.count; event++) {
        if (cells[event].candidate < 0 || flow_event(flow, event)->kind == EVENT_INPUT)
            continue;
        output = cells[event].candidate;
        if (is_named(candidates, output, wanted))
            break;
    }

    int source = output;
    for (int i = 0; output >= 0 && i < candidates->count; i++)
        if (candidates->links[i][output] > candidates->links[source][output])
            source = i;
    return (TrackChoice){.first = source, .second = output};
}

static void add_track(Flow *flow, const TrackCandidates *candidates, int candidate) {
    FlowTrack track = candidates->arrays[candidate];
    int64_t count = candidates->last_indices[candidate] - track.first + 1;
    if (count > FLOW_MOST_COLUMNS)
        flow->is_cut = true;
    track.count = (int)MIN(count, FLOW_MOST_COLUMNS);
    flow->tracks[flow->track_count++] = track;
    flow->width = MAX(flow->width, track.count);
}

// Sets the flow's tracks, and names in `others` the rest of the arrays within which values move.
void flow_choose_tracks(Flow *flow, const char *wanted) {
    TrackCandidates candidates = {0};
    CandidateCell *cells = list_candidates(flow, &candidates);
    TrackChoice choice = choose_busiest(&candidates, wanted);
    if (choice.first < 0)
        choice = choose_output_and_source(flow, &candidates, cells, wanted);
    free(cells);

    if (choice.first >= 0)
        add_track(flow, &candidates, choice.first);
    if (choice.second != choice.first)
        add_track(flow, &candidates, choice.second);

    for (int i = 0; i < candidates.count; i++)
        if (i != choice.first && i != choice.second && traffic(&candidates, i, i))
            text_append(&flow->others, "%s%s", *flow->others.s ? ", " : "",
                        candidates.arrays[i].name);
}
