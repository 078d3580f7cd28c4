#include "analysis/provenance/flow.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST_CANDIDATES = 24, MOST_LABEL_VARIABLES = 2 };

// An event's cell, and the step within its barrier interval at which it can be drawn.
typedef struct {
    int64_t index;
    int track; // among the candidates, or -1
    int depth, event, barriers;
} Placing;

typedef struct {
    Flow *flow;
    Placing *placings; // by event
    FlowTrack candidates[MOST_CANDIDATES];
    int64_t lasts[MOST_CANDIDATES];
    int count;
    int links[MOST_CANDIDATES][MOST_CANDIDATES]; // from one to another, or between its own cells
    int chosen[FLOW_MOST_TRACKS];
} Builder;

// Returns the array of an event's cell, with the cell's index as its `first`.
static FlowTrack cell_of(const Flow *flow, const FlowEvent *event) {
    const ValueGraph *graph = &flow->record.graph;
    if (event->variable)
        return (FlowTrack){.name = event->variable,
                           .kind = TRACK_VARIABLE,
                           .first = event->thread,
                           .count = flow->threads};
    const SimRegion *region = graph_region(graph, event->node);
    int index;
    int shared = graph_shared_cell(graph, &flow->record.shared, event->node, &index);
    if (shared >= 0) {
        region = &flow->record.shared.list[shared].region;
        return (FlowTrack){.name = region->name,
                           .kind = TRACK_SHARED,
                           .first = index,
                           .count = ptx_shape_count(&region->shape)};
    }
    return (FlowTrack){
        .name = region->space == PTX_SPACE_GLOBAL ? region->name : NULL,
        .kind = TRACK_GLOBAL,
        .first = graph_node(graph, event->node)->offset / element_bytes(region, event->op->width),
    };
}

static void list_candidates(Builder *builder) {
    const Flow *flow = builder->flow;
    for (int i = 0; i < flow->record.events.count; i++) {
        const FlowEvent *event = flow_event(flow, i);
        FlowTrack cell = cell_of(flow, event);
        int track = 0;
        while (track < builder->count && builder->candidates[track].name != cell.name)
            track++;
        bool is_kept = cell.name && track < MOST_CANDIDATES;
        builder->placings[i] =
            (Placing){.index = cell.first,
                      .track = is_kept ? track : -1,
                      .event = i,
                      .barriers = event->kind == EVENT_INPUT ? -1 : event->barriers};
        if (!is_kept)
            continue;
        if (track == builder->count)
            builder->candidates[builder->count++] = cell;
        FlowTrack *own = &builder->candidates[track];
        own->first = cell.kind == TRACK_GLOBAL ? MIN(own->first, cell.first) : 0;
        builder->lasts[track] =
            MAX(builder->lasts[track], cell.count ? cell.count - 1 : cell.first);
        for (int j = 0; j < event->link_count; j++) {
            const Placing *source = &builder->placings[flow_links(flow, i)[j].event];
            if (source->track >= 0)
                builder->links[source->track][track] +=
                    source->track != track || source->index != cell.first;
        }
    }
}

// How many values move within an array, or to and fro between two of one kind.
static int traffic(const Builder *builder, int a, int b) {
    if (builder->candidates[a].kind != builder->candidates[b].kind)
        return 0;
    return a == b ? builder->links[a][a] : 2 * MIN(builder->links[a][b], builder->links[b][a]);
}

// If no values move within an array, the flow has the last array written and the one that feeds it.
static void choose_tracks(Builder *builder, const char *wanted) {
    Flow *flow = builder->flow;
    int best = 0;
    int *chosen = builder->chosen;
    int last = -1;
    for (int a = 0; a < builder->count; a++)
        for (int b = a; b < builder->count; b++) {
            bool is_wanted = strcmp(builder->candidates[a].name, wanted) == 0 ||
                             strcmp(builder->candidates[b].name, wanted) == 0;
            int score = traffic(builder, a, b);
            score += score && is_wanted ? INT_MAX / 2 : 0;
            if (score > best) {
                best = score;
                chosen[0] = a;
                chosen[1] = b;
                flow->track_count = 1 + (a != b);
            }
        }
    for (int i = 0; !best && i < flow->record.events.count; i++) {
        int track = builder->placings[i].track;
        bool is_settled = last >= 0 && strcmp(builder->candidates[last].name, wanted) == 0;
        last = track >= 0 && flow_event(flow, i)->kind != EVENT_INPUT && !is_settled ? track : last;
    }
    if (last >= 0) {
        int source = last;
        for (int a = 0; a < builder->count; a++)
            source = builder->links[a][last] > builder->links[source][last] ? a : source;
        chosen[0] = source;
        chosen[1] = last;
        flow->track_count = 1 + (source != last);
    }
    for (int i = 0; i < flow->track_count; i++) {
        int64_t count = builder->lasts[chosen[i]] - builder->candidates[chosen[i]].first + 1;
        flow->tracks[i] = builder->candidates[chosen[i]];
        flow->tracks[i].count = (int)MIN(count, FLOW_MOST_COLUMNS);
        flow->is_cut |= count > FLOW_MOST_COLUMNS;
        flow->width = MAX(flow->width, flow->tracks[i].count);
    }
    for (int a = 0; a < builder->count; a++)
        if (a != chosen[0] && a != chosen[1] && traffic(builder, a, a))
            text_append(&flow->others, "%s%s", *flow->others.s ? ", " : "",
                        builder->candidates[a].name);
}

// Renumbers the placings' tracks and indices to those of the flow, and finds their depths. An event
// goes below its sources, below its cell's last value, and no higher than its warp's last event.
static void find_depths(Builder *builder) {
    const Flow *flow = builder->flow;
    Placing *latest = memory_alloc(FLOW_MOST_TRACKS * (size_t)flow->width + 1, sizeof *latest);
    Placing of_warp[SIM_MOST_BLOCK_THREADS / WARP_SIZE] = {0};
    for (int i = 0; i < flow->record.events.count; i++) {
        const FlowEvent *event = flow_event(flow, i);
        Placing *own = &builder->placings[i];
        Placing *warp = &of_warp[event->thread / WARP_SIZE];
        int track = own->track == builder->chosen[0]   ? 0
                    : own->track == builder->chosen[1] ? 1
                                                       : -1;
        own->index -= track < 0 ? 0 : flow->tracks[track].first;
        own->track = track >= 0 && own->index < flow->tracks[track].count ? track : -1;
        if (own->track < 0 || event->kind == EVENT_INPUT)
            continue;
        Placing *cell = &latest[track * flow->width + own->index];
        own->depth = MAX(warp->barriers == own->barriers ? warp->depth : 0, 1);
        if (cell->barriers == own->barriers && event->kind != EVENT_COMPARE)
            own->depth = MAX(own->depth, cell->depth + 1);
        for (int j = 0; j < event->link_count; j++) {
            const Placing *source = &builder->placings[flow_links(flow, i)[j].event];
            if (source->track >= 0 && source->barriers == own->barriers)
                own->depth = MAX(own->depth, source->depth + 1);
        }
        if (event->kind != EVENT_COMPARE)
            *cell = *warp = *own;
    }
    free(latest);
}

static int compare_rows(const Placing *a, const Placing *b) {
    return a->barriers != b->barriers ? a->barriers - b->barriers
           : a->depth != b->depth     ? a->depth - b->depth
                                      : a->track - b->track;
}

static int compare_placings(const void *a, const void *b) {
    int order = compare_rows(a, b);
    return order ? order : ((const Placing *)a)->event - ((const Placing *)b)->event;
}

static FlowRow *add_row(Flow *flow, int track, bool follows_barrier) {
    const int *above = NULL;
    for (int i = 0; i < flow->rows.count; i++)
        above = flow->rows.items[i].track == track ? flow->rows.items[i].cells : above;
    FlowRow *row = ARRAY_PUSH(&flow->rows);
    *row = (FlowRow){.track = track,
                     .follows_barrier = follows_barrier,
                     .is_start = true,
                     .cells = memory_alloc((size_t)flow->width, sizeof(int))};
    for (int i = 0; i < flow->width; i++)
        row->cells[i] = above ? above[i] : -1;
    return row;
}

static void make_rows(Builder *builder) {
    Flow *flow = builder->flow;
    int count = flow->record.events.count;
    Placing *sorted = builder->placings;
    const Placing *last = NULL;
    FlowRow *row = NULL;
    qsort(sorted, (size_t)count, sizeof *sorted, compare_placings);
    for (int i = 0; i < count; i++)
        flow->spots[i].row = -1;
    for (const Placing *it = sorted; it < sorted + count; it++) {
        if (it->track < 0)
            continue;
        if (!last || compare_rows(last, it)) {
            flow->is_cut |= flow->rows.count == FLOW_MOST_ROWS;
            if (flow->rows.count == FLOW_MOST_ROWS)
                break;
            row = add_row(flow, it->track, last && it->barriers > MAX(last->barriers, 0));
        }
        last = it;
        const FlowEvent *event = flow_event(flow, it->event);
        int before = row->cells[it->index];
        flow->spots[it->event] = (FlowSpot){
            .row = flow->rows.count - 1,
            .column = (int)it->index,
            .nth = (before < 0 ? 0 : flow->spots[before].nth) + (event->kind != EVENT_INPUT),
        };
        *(event->kind == EVENT_COMPARE ? ARRAY_PUSH(&row->compares) : &row->cells[it->index]) =
            it->event;
        if (event->kind != EVENT_INPUT)
            row->working[event->thread / WARP_SIZE] |= 1U << event->thread % WARP_SIZE;
        row->is_by_shuffles |= event->kind == EVENT_SHUFFLE;
        for (int j = 0; j < event->link_count; j++)
            row->is_start &= flow->spots[flow_links(flow, it->event)[j].event].row < 0;
    }
}

static void mark_last_values(Flow *flow) {
    bool is_seen[FLOW_MOST_TRACKS] = {0};
    for (int i = flow->rows.count - 1; i >= 0 && !flow->is_cut; i--) {
        const FlowRow *row = &flow->rows.items[i];
        for (const int *cell = row->cells; !is_seen[row->track] && cell < row->cells + flow->width;
             cell++)
            if (*cell >= 0 && flow->spots[*cell].nth)
                flow->spots[*cell].nth = INT_MAX;
        is_seen[row->track] = true;
    }
}

// The values that a variable has in the rows. It labels them if all of a row's threads agree on it,
// and it is not the same in all rows.
typedef struct {
    const char *name;
    int64_t values[FLOW_MOST_ROWS];
    bool has_value[FLOW_MOST_ROWS], disagrees, varies;
    int latest_row;
} Counter;

static void note_moment(Counter *counters, int *count, const Moment *moment, int row) {
    for (int i = 0; i < moment->count; i++) {
        Counter *it = counters;
        while (it < counters + *count && strcmp(it->name, moment->variables[i].name) != 0)
            it++;
        if (it == counters + MOST_CANDIDATES)
            continue;
        int64_t value = moment->variables[i].value;
        if (it == counters + *count)
            counters[(*count)++].name = moment->variables[i].name;
        else
            it->varies |= it->values[it->latest_row] != value;
        it->disagrees |=
            !moment->variables[i].is_uniform || (it->has_value[row] && it->values[row] != value);
        it->values[it->latest_row = row] = value;
        it->has_value[row] = true;
    }
}

// Names the array that a starting row's values came from, if there is just one.
static Text origin_of(const Flow *flow, const FlowRow *row) {
    const char *name = NULL;
    for (const int *cell = row->cells; cell < row->cells + flow->width; cell++) {
        bool is_own = *cell >= 0 && &flow->rows.items[flow->spots[*cell].row] == row;
        if (is_own && flow_event(flow, *cell)->kind == EVENT_INPUT)
            return text_format("at first");
        for (int i = 0; is_own && i < flow_event(flow, *cell)->link_count; i++) {
            const char *own =
                cell_of(flow, flow_event(flow, flow_links(flow, *cell)[i].event)).name;
            if (name && own != name)
                return (Text){0};
            name = own;
        }
    }
    return name ? text_format("from %.12s[]", name) : (Text){0};
}

static void label_rows(Flow *flow) {
    Counter *counters = memory_alloc(MOST_CANDIDATES, sizeof *counters);
    int count = 0;
    int lines[FLOW_MOST_ROWS] = {0};
    int most_links[FLOW_MOST_ROWS] = {0};
    for (int i = 0; i < flow->record.events.count; i++) {
        int row = flow->spots[i].row;
        if (row < 0 || flow_event(flow, i)->kind == EVENT_INPUT)
            continue;
        if (!lines[row] || flow_event(flow, i)->link_count > most_links[row])
            lines[row] = flow_event(flow, i)->op->place.line;
        most_links[row] = MAX(most_links[row], flow_event(flow, i)->link_count);
        if (!flow->rows.items[row].is_start)
            note_moment(counters, &count, &flow->record.moments.items[flow_event(flow, i)->moment],
                        row);
    }
    for (int i = 0; i < flow->rows.count; i++) {
        FlowRow *row = &flow->rows.items[i];
        Text label = row->is_start ? origin_of(flow, row) : (Text){0};
        for (int j = count - 1, used = 0; j >= 0 && used < MOST_LABEL_VARIABLES; j--)
            if (counters[j].has_value[i] && counters[j].varies && !counters[j].disagrees)
                text_append(&label, "%s%.8s=%lld", used++ ? " " : "", counters[j].name,
                            (long long)counters[j].values[i]);
        label = *label.s ? label : text_format("line %d", lines[i]);
        snprintf(row->label.s, sizeof row->label.s, "%.24s", label.s);
        text_mend(row->label.s);
    }
    free(counters);
}

bool flow_open(Flow *flow, const SimLaunch *launch, int64_t block, const char *wanted,
               Error *error) {
    *flow = (Flow){.threads = (int)dim3_volume(launch->block)};
    if (!flow_events_record(&flow->record, launch, block, error))
        return false;
    size_t events = (size_t)flow->record.events.count + 1;
    Builder *builder = memory_alloc(1, sizeof *builder);
    *builder = (Builder){
        .flow = flow, .placings = memory_alloc(events, sizeof(Placing)), .chosen = {-2, -2}};
    flow->spots = memory_alloc(events, sizeof *flow->spots);
    flow->is_cut = atomic_load(&flow->record.graph.is_full);
    list_candidates(builder);
    choose_tracks(builder, wanted);
    find_depths(builder);
    make_rows(builder);
    mark_last_values(flow);
    label_rows(flow);
    free(builder->placings);
    free(builder);
    return true;
}

void flow_free(Flow *flow) {
    for (int i = 0; i < flow->rows.count; i++) {
        free(flow->rows.items[i].cells);
        free(flow->rows.items[i].compares.items);
    }
    free(flow->rows.items);
    free(flow->spots);
    flow_events_free(&flow->record);
}

int flow_source_row(const Flow *flow, int row, int source) {
    FlowSpot spot = flow->spots[source];
    if (spot.row < 0)
        return -1;
    while (--row > spot.row && flow->rows.items[row].cells[spot.column] != source) {
    }
    return row < spot.row ? -1 : row;
}

int flow_find(const Flow *flow, const char *name, int64_t index, int nth) {
    int found = -1;
    int seen = 0;
    for (int i = 0; i < flow->record.events.count; i++) {
        const FlowEvent *event = flow_event(flow, i);
        FlowTrack cell = cell_of(flow, event);
        if (event->kind == EVENT_COMPARE || cell.first != index || !cell.name ||
            strcmp(cell.name, name) != 0)
            continue;
        seen += event->kind != EVENT_INPUT;
        found = seen <= nth ? i : found;
    }
    // Of several sources that have rows, the latest is most likely the result of the flow.
    while (found >= 0 && flow->spots[found].row < 0) {
        const EventLink *links = flow_links(flow, found);
        int best = -1;
        for (int i = 0; i < flow_event(flow, found)->link_count; i++)
            if (best < 0 || flow->spots[links[i].event].row > flow->spots[best].row)
                best = links[i].event;
        found = best;
    }
    return found;
}

bool *flow_ancestors(const Flow *flow, int event) {
    bool *are = memory_alloc((size_t)flow->record.events.count + 1, sizeof *are);
    if (event >= 0)
        are[event] = true;
    for (int i = event; i >= 0; i--)
        for (int j = 0; are[i] && j < flow_event(flow, i)->link_count; j++)
            are[flow_links(flow, i)[j].event] |= !flow_links(flow, i)[j].is_compared;
    return are;
}

// Whatever the event's own thread had computed by its last row is known.
Formula flow_formula(const Flow *flow, int event) {
    const FlowEvent *own = flow_event(flow, event);
    NodeId known = NO_NODE;
    for (int i = 0; i < own->link_count; i++) {
        int source = flow_links(flow, event)[i].event;
        const FlowEvent *other = flow_event(flow, source);
        bool counts =
            other->thread == own->thread || other->barriers < own->barriers || other->variable;
        if (flow->spots[source].row >= 0 && counts && other->kind != EVENT_INPUT &&
            other->node < own->node)
            known = MAX(known, other->node);
    }
    return formula_of(&flow->record.graph, own->node, known);
}
