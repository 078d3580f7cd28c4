#include "analysis/provenance/flow_events.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_SOURCES = 64, MOST_COMPARISONS = 4, MOST_EVENTS = 1 << 19, LONGEST_WATCH = 24 };

// What the recorder knows of a node. Events are numbered from 1 here, so that 0 is none.
typedef struct {
    int event;  // the event that this cell or shuffled value is
    int holder; // the latest event that put this very value in a cell
    int visit;
} NodeNote;

typedef struct {
    int events[2], barriers, moment;
    const SimOp *op;
    bool has_store;
} Comparison;

// A variable that a thread has shuffled. After the shuffle it is watched until it changes.
typedef struct {
    const char *name;
    int event; // its latest
    uint64_t bits;
    NodeId node, received;
    int lines_left;
} Shuffled;

typedef struct {
    Comparison comparisons[MOST_COMPARISONS];
    int comparison_count;
    ARRAY(Shuffled) shuffled;
} ThreadNotes;

typedef struct {
    FlowEvents *record;
    SharedUsage *usage;
    const SimBlock *block;
    ARRAY(NodeNote) notes;
    ARRAY(NodeId) stack;
    int visit;
    ThreadNotes threads[SIM_MOST_BLOCK_THREADS];
    PtxPlace places[SIM_MOST_BLOCK_THREADS / WARP_SIZE]; // where each warp was last
    uint32_t halfway; // a bit for each warp that has yet to shuffle the upper half of a double
} Recorder;

static FlowEvent *event_at(const Recorder *recorder, int number) {
    return &recorder->record->events.items[number - 1];
}

static int add_event(Recorder *recorder, FlowEvent event) {
    event.first_link = recorder->record->links.count;
    *ARRAY_PUSH(&recorder->record->events) = event;
    return recorder->record->events.count;
}

// Links the latest event to an earlier one, unless it is linked already.
static void add_link(Recorder *recorder, int source, bool is_compared) {
    FlowEvents *record = recorder->record;
    FlowEvent *event = event_at(recorder, record->events.count);
    for (int i = event->first_link; i < record->links.count; i++)
        if (record->links.items[i].event == source - 1)
            return;
    *ARRAY_PUSH(&record->links) = (EventLink){.event = source - 1, .is_compared = is_compared};
    event->link_count++;
}

// Adds a moment with the variables of the first thread, which the last thread may disagree on.
static int add_moment(Recorder *recorder, const SimOp *op, int first, int last) {
    Variables own = variables_at(recorder->block, first, op);
    Variables other = variables_at(recorder->block, last, op);
    Moment *moment = ARRAY_PUSH(&recorder->record->moments);
    for (int i = own.count - 1; i >= 0 && moment->count < MOMENT_MOST_VARIABLES; i--) {
        const Variable *it = &own.list[i];
        const Variable *same = variables_find(&other, it->name);
        if (it->shape.kind != PTX_SIGNED && it->shape.kind != PTX_UNSIGNED)
            continue;
        moment->variables[moment->count].name = it->name;
        moment->variables[moment->count].value =
            (int64_t)fmin(element_number(it->shape, it->bits), 1e18);
        moment->variables[moment->count++].is_uniform = same && same->bits == it->bits;
    }
    return recorder->record->moments.count - 1;
}

static int array_of(const Recorder *recorder, const FlowEvent *event) {
    return event->variable ? -1 : graph_node(&recorder->record->graph, event->node)->array;
}

// A thread that keeps a value in a register after storing it still has that cell's value. But if it
// has only just copied the value within an array, it is still using the original.
static int event_of(const Recorder *recorder, NodeId id, const FlowEvent *user) {
    const NodeNote *note = &recorder->notes.items[id];
    const FlowEvent *holder = note->holder ? event_at(recorder, note->holder) : NULL;
    bool is_held =
        holder && holder->thread == user->thread &&
        (!note->event || holder->barriers < user->barriers || holder->variable ||
         (user->kind == EVENT_STORE && array_of(recorder, holder) != array_of(recorder, user)));
    return is_held ? note->holder : note->event;
}

// Finds the events of the nearest cells behind a node. Returns how many there are.
static int find_sources(Recorder *recorder, NodeId start, const FlowEvent *user, int *sources) {
    int count = 0;
    recorder->visit++;
    *ARRAY_PUSH(&recorder->stack) = start;
    while (recorder->stack.count) {
        NodeId id = recorder->stack.items[--recorder->stack.count];
        if (id < FIRST_NODE || recorder->notes.items[id].visit == recorder->visit ||
            count == MOST_SOURCES)
            continue;
        recorder->notes.items[id].visit = recorder->visit;
        int event = event_of(recorder, id, user);
        if (event)
            sources[count++] = event;
        for (int i = NODE_OPERANDS - 1; !event && i >= 0; i--)
            *ARRAY_PUSH(&recorder->stack) = graph_node(&recorder->record->graph, id)->from[i];
    }
    return count;
}

// Ends a thread's comparisons from before `barriers`. One that led to no store gets an event.
static void settle_comparisons(Recorder *recorder, int thread, int barriers) {
    ThreadNotes *notes = &recorder->threads[thread];
    if (!notes->comparison_count || notes->comparisons->barriers == barriers)
        return;
    for (const Comparison *it = notes->comparisons;
         it < notes->comparisons + notes->comparison_count; it++) {
        if (it->has_store)
            continue;
        add_event(recorder, (FlowEvent){
                                .kind = EVENT_COMPARE,
                                .variable = NULL,
                                .node = event_at(recorder, it->events[0])->node,
                                .thread = thread,
                                .barriers = it->barriers,
                                .moment = it->moment,
                                .op = it->op,
                            });
        add_link(recorder, it->events[0], true);
        add_link(recorder, it->events[1], true);
    }
    notes->comparison_count = 0;
}

static void note_comparison(Recorder *recorder, const FlowEvent *branch, int first, int second) {
    ThreadNotes *notes = &recorder->threads[branch->thread];
    settle_comparisons(recorder, branch->thread,
                       notes->comparison_count < MOST_COMPARISONS ? branch->barriers : -1);
    for (int i = 0; i < notes->comparison_count; i++)
        if (first == notes->comparisons[i].events[0] && second == notes->comparisons[i].events[1])
            return;
    notes->comparisons[notes->comparison_count++] = (Comparison){.events = {first, second},
                                                                 .barriers = branch->barriers,
                                                                 .moment = branch->moment,
                                                                 .op = branch->op};
}

// A branch compares two cells of an array if it depends on just those two there.
static void note_branch(Recorder *recorder, const FlowEvent *branch) {
    int sources[MOST_SOURCES];
    int count = find_sources(recorder, graph_node(&recorder->record->graph, branch->node)->from[0],
                             branch, sources);
    for (int i = 0; i < count && count <= 2 * MOST_COMPARISONS; i++) {
        int array = array_of(recorder, event_at(recorder, sources[i]));
        int others = 0;
        int other = 0;
        for (int j = 0; j < count; j++)
            if (j != i && array_of(recorder, event_at(recorder, sources[j])) == array) {
                other = sources[j];
                others++;
            }
        if (array >= 0 && others == 1 && sources[i] < other)
            note_comparison(recorder, branch, sources[i], other);
    }
}

static void link_comparisons(Recorder *recorder, NodeId store) {
    const ValueGraph *graph = &recorder->record->graph;
    ThreadNotes *notes = &recorder->threads[graph_node(graph, store)->thread];
    for (Comparison *it = notes->comparisons; it < notes->comparisons + notes->comparison_count;
         it++)
        for (int side = 0; side < 2; side++)
            if (graph_address(graph, event_at(recorder, it->events[side])->node) ==
                graph_address(graph, store)) {
                it->has_store = true;
                add_link(recorder, it->events[0], true);
                add_link(recorder, it->events[1], true);
            }
}

// Adds an event with links to the cells behind the node `from`.
static int add_derived(Recorder *recorder, FlowEvent event, NodeId from) {
    int sources[MOST_SOURCES];
    int count = find_sources(recorder, from, &event, sources);
    int number = add_event(recorder, event);
    for (int i = 0; i < count; i++)
        add_link(recorder, sources[i], false);
    if (from >= FIRST_NODE)
        recorder->notes.items[from].holder = number;
    return number;
}

// Looks at the nodes that are new, which one operation has made.
static void catch_up(Recorder *recorder) {
    const ValueGraph *graph = &recorder->record->graph;
    int moment = -1;
    for (NodeId id = (NodeId)recorder->notes.count; id < (NodeId)graph->nodes.count; id++) {
        const Node *node = graph_node(graph, id);
        ARRAY_PUSH(&recorder->notes);
        if (node->kind != NODE_BRANCH && node->kind != NODE_STORE && node->kind != NODE_INPUT)
            continue;
        FlowEvent event = {
            .kind = EVENT_INPUT,
            .variable = NULL,
            .node = id,
            .value = node->value,
            .thread = node->thread,
            .barriers = graph_epoch(graph, id).barriers,
            .op = graph_op(graph, id),
        };
        if (node->kind == NODE_INPUT) {
            recorder->notes.items[id].event = add_event(recorder, event);
            continue;
        }
        if (moment < 0)
            moment = add_moment(recorder, event.op, node->thread,
                                graph->nodes.items[graph->nodes.count - 1].thread);
        event.kind = node->kind == NODE_BRANCH ? EVENT_COMPARE : EVENT_STORE;
        event.moment = moment;
        if (node->kind == NODE_BRANCH) {
            note_branch(recorder, &event);
            continue;
        }
        settle_comparisons(recorder, node->thread, event.barriers);
        recorder->notes.items[id].event = add_derived(recorder, event, node->from[0]);
        link_comparisons(recorder, id);
    }
}

// Whether a node is, or was made from, a recent one.
static bool reaches(const ValueGraph *graph, NodeId id, NodeId wanted, int depth) {
    bool does = id == wanted;
    for (int i = 0; !does && depth > 0 && id > wanted && i < NODE_OPERANDS; i++)
        does = graph_node(graph, id)->kind != NODE_SHUFFLE &&
               reaches(graph, graph_node(graph, id)->from[i], wanted, depth - 1);
    return does;
}

// Gives a shuffle's event the variable's new value, if it has one by now.
static void watch(Recorder *recorder, BlockTracer *tracer, Shuffled *shuffled, int thread,
                  const SimOp *op) {
    Variables variables = variables_at(recorder->block, thread, op);
    const Variable *now = variables_find(&variables, shuffled->name);
    NodeId node = now ? tracer_node_of(tracer, thread, now) : NO_NODE;
    shuffled->lines_left--;
    if (!now || now->name != shuffled->name ||
        (now->bits == shuffled->bits && node == shuffled->node))
        return;
    FlowEvent *event = event_at(recorder, shuffled->event);
    EventLink *links = &recorder->record->links.items[event->first_link];
    const ValueGraph *graph = &recorder->record->graph;
    links[0].is_compared = event->link_count > 1 && node && node == shuffled->received;
    if (event->link_count > 1)
        links[1].is_compared =
            node && shuffled->received && !reaches(graph, node, shuffled->received, 8);
    event->value = element_number(now->shape, now->bits);
    event->node = node;
    event->is_unchanged = false;
    if (node >= FIRST_NODE)
        recorder->notes.items[node].holder = shuffled->event;
    *shuffled = (Shuffled){
        .name = shuffled->name, .event = shuffled->event, .bits = now->bits, .node = node};
}

static void watch_warp(Recorder *recorder, BlockTracer *tracer, const SimWarp *warp,
                       const SimOp *op, SimLanes lanes) {
    FOR_LANES (lane, lanes) {
        ThreadNotes *notes = &recorder->threads[warp->index * WARP_SIZE + lane];
        for (int i = 0; i < notes->shuffled.count; i++)
            if (notes->shuffled.items[i].lines_left > 0)
                watch(recorder, tracer, &notes->shuffled.items[i], warp->index * WARP_SIZE + lane,
                      op);
    }
}

static void note_operation(void *self, BlockTracer *tracer, const SimWarp *warp, const SimOp *op,
                           SimLanes lanes) {
    Recorder *recorder = self;
    recorder->block = warp->block;
    catch_up(recorder);
    if (tracer_barriers(tracer) > FLOW_MOST_BARRIERS ||
        recorder->record->events.count > MOST_EVENTS)
        atomic_store(&recorder->record->graph.is_full, true);
    // A variable may be gone once its statement has ended, as in `return v`.
    bool leaves = op->control == SIM_RETURN || op->access == SIM_STORE;
    if (recorder->record->graph.linked->module->functions.items[op->function].is_library)
        return;
    if (!ptx_same_place(recorder->places[warp->index], op->place) || leaves)
        watch_warp(recorder, tracer, warp, op, lanes);
    recorder->places[warp->index] = op->place;
}

// Returns the name of the variable that every lane offers, or NULL if they offer something else.
static const char *offered_name(const Recorder *recorder, BlockTracer *tracer, const SimWarp *warp,
                                const SimOp *op, SimLanes lanes) {
    uint32_t candidates = UINT32_MAX;
    Variables first =
        variables_at(recorder->block, warp->index * WARP_SIZE + sim_first_lane(lanes), op);
    FOR_LANES (lane, lanes) {
        int thread = warp->index * WARP_SIZE + lane;
        Variables own = variables_at(recorder->block, thread, op);
        uint32_t offered = (uint32_t)sim_lane_value(warp, op->in[0], lane);
        NodeId node = tracer_node_of(tracer, thread, &(Variable){.slot = op->in[0]});
        for (int i = 0; i < first.count; i++) {
            const Variable *it = i < own.count ? &own.list[i] : NULL;
            // A double goes in two halves, and its lower half stands for it.
            if (!it || (uint32_t)it->bits != offered || tracer_node_of(tracer, thread, it) != node)
                candidates &= ~(1U << i);
        }
    }
    const char *name = NULL;
    for (int i = 0; i < first.count; i++, candidates >>= 1)
        name = candidates & 1 ? first.list[i].name : name;
    return name;
}

// Returns a thread's note of a variable, with an event for the value that it has now.
static Shuffled *offer(Recorder *recorder, BlockTracer *tracer, const char *name, FlowEvent event) {
    ThreadNotes *notes = &recorder->threads[event.thread];
    Shuffled *shuffled = NULL;
    for (int i = 0; i < notes->shuffled.count; i++)
        shuffled = notes->shuffled.items[i].name == name ? &notes->shuffled.items[i] : shuffled;
    shuffled = shuffled ? shuffled : ARRAY_PUSH(&notes->shuffled);
    Variables variables = variables_at(recorder->block, event.thread, event.op);
    const Variable *now = variables_find(&variables, name);
    event.node = tracer_node_of(tracer, event.thread, now);
    event.value = element_number(now->shape, now->bits);
    if (!shuffled->name || shuffled->bits != now->bits || shuffled->node != event.node)
        *shuffled = (Shuffled){.name = name,
                               .event = add_derived(recorder, event, event.node),
                               .bits = now->bits,
                               .node = event.node};
    return shuffled;
}

static void note_shuffle(void *self, BlockTracer *tracer, const SimWarp *warp, const SimOp *op,
                         SimLanes lanes) {
    Recorder *recorder = self;
    NodeId first_new = (NodeId)recorder->notes.count;
    int first = warp->index * WARP_SIZE;
    catch_up(recorder);
    const char *name = recorder->halfway >> warp->index & 1
                           ? NULL
                           : offered_name(recorder, tracer, warp, op, lanes);
    recorder->halfway &= ~(1U << warp->index);
    if (!name)
        return;
    Variables variables = variables_at(recorder->block, first + sim_first_lane(lanes), op);
    recorder->halfway |= (uint32_t)(variables_find(&variables, name)->shape.bytes == 8)
                         << warp->index;
    FlowEvent event = {
        .kind = EVENT_STORE,
        .variable = name,
        .barriers = tracer_barriers(tracer),
        .moment = add_moment(recorder, op, first + sim_first_lane(lanes),
                             first + WARP_SIZE - 1 - __builtin_clz(lanes)),
        .op = op,
    };
    Shuffled *shuffled[WARP_SIZE] = {0};
    int offers[WARP_SIZE] = {0};
    watch_warp(recorder, tracer, warp, op, lanes);
    FOR_LANES (lane, lanes) {
        event.thread = first + lane;
        shuffled[lane] = offer(recorder, tracer, name, event);
        shuffled[lane]->received = NO_NODE;
        offers[lane] = shuffled[lane]->event;
    }
    const ValueGraph *graph = &recorder->record->graph;
    for (NodeId id = first_new; id < (NodeId)graph->nodes.count; id++)
        if (graph_node(graph, id)->kind == NODE_SHUFFLE)
            shuffled[graph_node(graph, id)->thread - first]->received = id;
    FOR_LANES (lane, lanes) {
        int source = sim_shuffle_source(op, warp, lane);
        source = source >= 0 && offers[source] ? source : lane;
        FlowEvent next = *event_at(recorder, offers[lane]);
        shuffled[lane]->event = add_event(recorder, (FlowEvent){
                                                        .kind = EVENT_SHUFFLE,
                                                        .variable = name,
                                                        .node = next.node,
                                                        .value = next.value,
                                                        .is_unchanged = true,
                                                        .thread = first + lane,
                                                        .barriers = event.barriers,
                                                        .moment = event.moment,
                                                        .op = op,
                                                    });
        add_link(recorder, offers[lane], false);
        add_link(recorder, offers[source], true);
        shuffled[lane]->lines_left = LONGEST_WATCH;
        if (next.node >= FIRST_NODE)
            recorder->notes.items[next.node].holder = shuffled[lane]->event;
        if (shuffled[lane]->received)
            recorder->notes.items[shuffled[lane]->received].event = offers[source];
    }
}

static void note_access(void *self, const SimAccess *access) {
    shared_usage_note(((Recorder *)self)->usage, access);
}

bool flow_events_record(FlowEvents *record, const SimLaunch *launch, int64_t block, Error *error) {
    *record = (FlowEvents){.graph = graph_open(launch->linked)};
    Recorder *recorder = memory_alloc(1, sizeof *recorder);
    recorder->record = record;
    recorder->usage = shared_usage_open(launch, launch->linked);
    bool fine = tracer_run(&record->graph,
                           &(TraceJob){.self = recorder,
                                       .operation = note_operation,
                                       .shuffle = note_shuffle,
                                       .access = note_access},
                           launch, (SimBlocks){.first = block, .count = 1}, error);
    for (int thread = 0; thread < SIM_MOST_BLOCK_THREADS; thread++) {
        settle_comparisons(recorder, thread, -1);
        free(recorder->threads[thread].shuffled.items);
    }
    record->shared = shared_usage_close(recorder->usage);
    free(recorder->notes.items);
    free(recorder->stack.items);
    free(recorder);
    return fine;
}

void flow_events_free(FlowEvents *record) {
    graph_free(&record->graph);
    free(record->events.items);
    free(record->links.items);
    free(record->moments.items);
}
