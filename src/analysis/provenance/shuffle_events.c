// In `v += __shfl_down_sync(mask, v, 4)`, a reader sees v move between lanes, but the instruction
// knows only registers. So the shuffled variable is taken to be the one that has, in every lane,
// the value which that lane *offers* to the others.
//
// An *event* is a new value of a cell or a variable. Each lane gets a shuffle event at once, with a
// link to its own offer and one to the other lane's. The variable changes only later, if at all, so
// it is watched for some lines. If it changes, the event gets the new value, and a link whose offer
// did not flow into it is marked `is_compared`. In a sum both offers flow in. But if a branch keeps
// the larger, as in `if (got > v) v = got`, the smaller is only compared.
#include "analysis/provenance/shuffle_events.h"

enum {
    MOST_WATCHED_LINES = 24,
    DEEPEST_SEARCH = 8, // how many operations may lie between a received value and the variable
};

// One shuffle of a variable by some lanes of a warp.
typedef struct {
    EventRecorder *recorder;
    BlockTracer *tracer;
    const SimWarp *warp;
    const SimOp *op;
    SimLanes lanes;
    const char *variable;
    int moment; // which record of the threads' variables its events share
    // These are by lane: the thread's note of the variable, and the event of what it offers.
    ShuffledVariable *notes[WARP_SIZE];
    EventNumber offers[WARP_SIZE];
} VariableShuffle;

// Whether a node is `wanted`, or was made from it in at most `depth` operations with no shuffle.
static bool is_made_from(const ValueGraph *graph, NodeId id, NodeId wanted, int depth) {
    if (id == wanted)
        return true;
    const Node *node = graph_node(graph, id);
    if (depth == 0 || id < wanted || node->kind == NODE_SHUFFLE)
        return false;
    for (int i = 0; i < NODE_OPERANDS; i++)
        if (is_made_from(graph, node->from[i], wanted, depth - 1))
            return true;
    return false;
}

// Gives a shuffle's event the value that its variable has changed to, which has the node `node`.
static void note_change(EventRecorder *recorder, ShuffledVariable *shuffled, const Variable *now,
                        NodeId node) {
    FlowEvent *event = event_recorder_at(recorder, shuffled->event);
    event->value = element_number(now->shape, now->bits);
    event->node = node;
    event->is_unchanged = false;
    // Whatever the thread now makes from this value is to be linked to this event, its *holder*.
    event_recorder_set_holder(recorder, node, shuffled->event);

    // A lane that read from itself has only the one link.
    if (event->link_count > 1) {
        EventLink *own = &recorder->record->links.items[event->first_link];
        EventLink *other = own + 1;
        bool are_known = node && shuffled->received;
        own->is_compared = are_known && node == shuffled->received;
        other->is_compared =
            are_known && !is_made_from(recorder->graph, node, shuffled->received, DEEPEST_SEARCH);
    }

    shuffled->bits = now->bits;
    shuffled->node = node;
    shuffled->received = NO_NODE;
    shuffled->lines_left = 0;
}

// Looks whether a shuffled variable has changed. Each look uses up one of the lines for which it is
// watched.
static void watch_variable(EventRecorder *recorder, BlockTracer *tracer, ShuffledVariable *shuffled,
                           int thread, const SimOp *op) {
    shuffled->lines_left--;
    Variables variables = variables_at(recorder->block, thread, op);
    const Variable *now = variables_find(&variables, shuffled->name);
    // The names are compared as pointers, to tell the variable from another of the same name.
    if (!now || now->name != shuffled->name)
        return;

    NodeId node = tracer_node_of(tracer, thread, now);
    if (now->bits != shuffled->bits || node != shuffled->node)
        note_change(recorder, shuffled, now, node);
}

void shuffle_events_watch(EventRecorder *recorder, BlockTracer *tracer, const SimWarp *warp,
                          const SimOp *op, SimLanes lanes) {
    FOR_LANES (lane, lanes) {
        int thread = warp->index * WARP_SIZE + lane;
        ThreadNotes *notes = &recorder->threads[thread];
        for (int i = 0; i < notes->shuffled.count; i++)
            if (notes->shuffled.items[i].lines_left > 0)
                watch_variable(recorder, tracer, &notes->shuffled.items[i], thread, op);
    }
}

static int thread_of(const VariableShuffle *shuffle, int lane) {
    return shuffle->warp->index * WARP_SIZE + lane;
}

static Variables variables_in(const VariableShuffle *shuffle, int lane) {
    return variables_at(shuffle->recorder->block, thread_of(shuffle, lane), shuffle->op);
}

// Returns a bit for each of a lane's variables that has the value which the lane offers. A double
// goes in two halves, and its lower half stands for it.
static uint32_t variables_with_offer(const VariableShuffle *shuffle, int lane) {
    int thread = thread_of(shuffle, lane);
    SimSlot offer = shuffle->op->in[0];
    uint32_t bits = (uint32_t)sim_lane_value(shuffle->warp, offer, lane);
    NodeId node = tracer_node_of(shuffle->tracer, thread, &(Variable){.slot = offer});

    Variables variables = variables_in(shuffle, lane);
    uint32_t matches = 0;
    for (int i = 0; i < variables.count; i++)
        if ((uint32_t)variables.list[i].bits == bits &&
            tracer_node_of(shuffle->tracer, thread, &variables.list[i]) == node)
            matches |= 1U << i;
    return matches;
}

// Returns the name of the last variable that every lane offers, or NULL if there is none.
static const char *find_offered_variable(const VariableShuffle *shuffle) {
    uint32_t matches = UINT32_MAX;
    FOR_LANES (lane, shuffle->lanes)
        matches &= variables_with_offer(shuffle, lane);

    Variables variables = variables_in(shuffle, sim_first_lane(shuffle->lanes));
    for (int i = variables.count - 1; i >= 0; i--)
        if (matches >> i & 1)
            return variables.list[i].name;
    return NULL;
}

// Returns a thread's note of a variable. If it had none, the new one is zeroed.
static ShuffledVariable *find_note(ThreadNotes *notes, const char *variable) {
    for (int i = 0; i < notes->shuffled.count; i++)
        if (notes->shuffled.items[i].name == variable)
            return &notes->shuffled.items[i];
    return ARRAY_PUSH(&notes->shuffled);
}

// Returns an event of a lane's variable, with no value yet.
static FlowEvent event_in_lane(const VariableShuffle *shuffle, EventKind kind, int lane) {
    return (FlowEvent){
        .kind = kind,
        .variable = shuffle->variable,
        .thread = thread_of(shuffle, lane),
        .barriers = tracer_barriers(shuffle->tracer),
        .moment = shuffle->moment,
        .op = shuffle->op,
    };
}

// Finds the event of the value that a lane offers, and adds one if the value is new.
static void note_offer(VariableShuffle *shuffle, int lane) {
    Variables variables = variables_in(shuffle, lane);
    const Variable *now = variables_find(&variables, shuffle->variable);
    FlowEvent event = event_in_lane(shuffle, EVENT_STORE, lane);
    event.node = tracer_node_of(shuffle->tracer, event.thread, now);
    event.value = element_number(now->shape, now->bits);

    ShuffledVariable *note = find_note(&shuffle->recorder->threads[event.thread], event.variable);
    if (!note->name || note->bits != now->bits || note->node != event.node)
        *note = (ShuffledVariable){
            .name = event.variable,
            .event = event_recorder_add_store(shuffle->recorder, event, event.node),
            .bits = now->bits,
            .node = event.node,
        };
    note->received = NO_NODE;
    shuffle->notes[lane] = note;
    shuffle->offers[lane] = note->event;
}

// Adds a lane's shuffle event, which has the value of its offer until the variable changes.
static void add_shuffle_event(const VariableShuffle *shuffle, int lane) {
    EventRecorder *recorder = shuffle->recorder;
    int source = sim_shuffle_source(shuffle->op, shuffle->warp, lane);
    if (source < 0 || !shuffle->offers[source])
        source = lane;

    const FlowEvent *offer = event_recorder_at(recorder, shuffle->offers[lane]);
    FlowEvent event = event_in_lane(shuffle, EVENT_SHUFFLE, lane);
    event.node = offer->node;
    event.value = offer->value;
    event.is_unchanged = true;

    ShuffledVariable *note = shuffle->notes[lane];
    note->event = event_recorder_add(recorder, event);
    note->lines_left = MOST_WATCHED_LINES;
    // So far the variable has kept its own value, so only the other lane's offer counts as
    // compared.
    event_recorder_link(recorder, shuffle->offers[lane], false);
    event_recorder_link(recorder, shuffle->offers[source], true);
    event_recorder_set_holder(recorder, event.node, note->event);
    // In the recorder's notes on nodes, the value that was received now leads to the other lane's
    // offer.
    if (note->received)
        recorder->notes.items[note->received].event = shuffle->offers[source];
}

// Adds the events of a shuffle that is about to run, whose nodes are those from `first_node` on.
void shuffle_events_add(EventRecorder *recorder, BlockTracer *tracer, const SimWarp *warp,
                        const SimOp *op, SimLanes lanes, NodeId first_node) {
    uint32_t warp_bit = 1U << warp->index;
    // A double takes two shuffles, and a warp is `halfway` between them. The second adds no events.
    if (recorder->halfway & warp_bit) {
        recorder->halfway &= ~warp_bit;
        return;
    }

    VariableShuffle shuffle = {
        .recorder = recorder,
        .tracer = tracer,
        .warp = warp,
        .op = op,
        .lanes = lanes,
    };
    shuffle.variable = find_offered_variable(&shuffle);
    if (!shuffle.variable)
        return;

    int first_lane = sim_first_lane(lanes);
    int last_lane = WARP_SIZE - 1 - __builtin_clz(lanes);
    Variables variables = variables_in(&shuffle, first_lane);
    if (variables_find(&variables, shuffle.variable)->shape.bytes == sizeof(double))
        recorder->halfway |= warp_bit;
    shuffle.moment = event_recorder_add_moment(recorder, op, thread_of(&shuffle, first_lane),
                                               thread_of(&shuffle, last_lane));

    // An earlier shuffle on the same line may have changed the variable.
    shuffle_events_watch(recorder, tracer, warp, op, lanes);
    FOR_LANES (lane, lanes)
        note_offer(&shuffle, lane);
    for (NodeId id = first_node; id < (NodeId)recorder->graph->nodes.count; id++) {
        const Node *node = graph_node(recorder->graph, id);
        if (node->kind == NODE_SHUFFLE)
            shuffle.notes[node->thread % WARP_SIZE]->received = id;
    }
    FOR_LANES (lane, lanes)
        add_shuffle_event(&shuffle, lane);
}
