// The flow view, which shows one array phase by phase, and follows a value back through it.
#include "ui/state/cursor.h"
#include "ui/views/flow_chart.h"
#include "ui/views/source.h"
#include "ui/views/views.h"

enum { STRIP_HEIGHT = 76 };

// An element of a buffer decides the block, so its explanation is needed first.
static const Flow *flow_of(const SceneState *shown, Scheduler *queries, const Explained **explained,
                           const Error **failure) {
    *explained = NULL;
    if (cursor_element_is_global(shown) &&
        !(*explained = cursor_explained(shown, queries, failure)))
        return NULL;
    return flow_chart_ask(shown, queries, shown->element.array, failure);
}

static int last_step(const SceneState *state, Scheduler *queries) {
    const Error *failure = NULL;
    const Explained *explained;
    const Flow *flow = flow_of(state, queries, &explained, &failure);
    return flow ? flow->rows.count : failure ? LAST_STEP_UNKNOWN : LAST_STEP_PENDING;
}

// Returns the event of the element, or -1 if it has none in the flow.
static int find_selected(Frame *frame, const Flow *flow, const Explained *explained) {
    const ElementRef *ref = &frame->shown->element;
    PtxShape shape = {.dims = {flow->threads}, .dim_count = 1};
    bool is_known = explained || !ref->count;
    for (int i = 0; i < flow->record.shared.count; i++)
        if (strcmp(flow->record.shared.list[i].region.name, ref->array) == 0) {
            shape = flow->record.shared.list[i].region.shape;
            is_known = true;
        }
    for (int i = 0; i < flow->track_count; i++)
        is_known |= strcmp(flow->tracks[i].name, ref->array) == 0;
    int64_t index = explained ? explained->index : 0;
    if (!is_known)
        error_set(&frame->refusal, ERROR_UNKNOWN_NAME,
                  "this block has no array or shuffled variable named %s", ref->array);
    if (!is_known || !ref->count ||
        (!explained && !element_ref_index(ref, shape, &index, &frame->refusal)))
        return -1;
    return flow_find(flow, ref->array, index, ref->nth);
}

static void draw_strip(Frame *frame, Box box, const Flow *flow, int event, bool spells) {
    DrawList *draw = &frame->draw;
    const ValueGraph *graph = &flow->record.graph;
    const FlowEvent *own = flow_event(flow, event);
    const FlowRow *row = &flow->rows.items[flow->spots[event].row];
    // Only what this row added is spelt out, and a value that it only moved has no formula.
    bool is_computed = own->kind != EVENT_COMPARE && !own->is_unchanged && own->node >= FIRST_NODE;
    Formula formula = is_computed ? flow_formula(flow, event) : (Formula){0};
    PtxPlace place = formula.count ? formula.place : own->op->place;
    draw_shape(
        draw, box,
        (Shape){.fill = frame->theme->card, .stroke = frame->theme->edge, .line = 2, .radius = 14});
    box = box_inset(box, 22, 0);
    Box right = cut_right(&box, spells ? 0.42F * box.w : 0);
    source_span(draw, &box, source_at(frame->settings, graph->linked->module, place), place.line);
    if (!spells)
        return;
    Dim3 block = plan_main_launch(&frame->run->plan)->block;
    Text who = text_format("thread %s%s%s   ", finding_index(own->thread, block).s,
                           strchr(row->label.s, '=') ? " " : "",
                           strchr(row->label.s, '=') ? row->label.s : "");
    right = box_union(box_inset(box, MIN(20, box.w / 2), 0), right);
    TextStyle type = {.face = FACE_MONO, .size = 26, .color = frame->theme->muted};
    float width = draw_width(draw, type, who.s);
    Box figures = {right.x + width, right.y, right.w - width, right.h};
    float used =
        formula.count ? source_formula(draw, figures, &formula, own->value, ALIGN_RIGHT) : 0;
    type.align = ALIGN_RIGHT;
    cut_right(&right, used);
    if (width <= right.w)
        draw_text(draw, right, type, who.s);
}

static int count_phases(const Flow *flow, int end_row) {
    int count = 0;
    for (int i = 0; i < end_row; i++)
        count += !flow->rows.items[i].is_start;
    return count;
}

static Text caption_of_value(const Flow *flow, int event) {
    const FlowEvent *own = flow_event(flow, event);
    FlowSpot spot = flow->spots[event];
    const FlowRow *row = &flow->rows.items[spot.row];
    const FlowTrack *track = &flow->tracks[row->track];
    Text name = track->kind == TRACK_VARIABLE
                    ? text_format("Thread %d's %s", spot.column, track->name)
                    : text_format("%s[%lld]", track->name, (long long)track->first + spot.column);
    Text text = text_format("%s %s %s", name.s,
                            spot.nth == ELEMENT_LAST_VALUE ? "ends as"
                            : row->is_start                ? "starts as"
                                                           : "is now",
                            text_value(own->value).s);
    if (own->node >= FIRST_NODE && own->kind != EVENT_INPUT) {
        Slice slice = slice_backward(&flow->record.graph, own->node);
        Explanation explanation = explanation_of_store(&flow->record.graph, &slice, NULL);
        if (explanation.related.count)
            text_append(&text, ": %s", explanation_sentence(&explanation).s);
        explanation_free(&explanation);
        slice_free(&slice);
    }
    int phases = count_phases(flow, spot.row + 1);
    if (phases > 1)
        text_append(&text, ", after %d phases", phases);
    text_append(&text, ".");
    return text;
}

static Text caption_of_row(const Flow *flow, int index) {
    const FlowRow *row = &flow->rows.items[index];
    int threads = flow_row_threads(row);
    int divergent = flow_row_divergent(flow, row);
    const char *name = flow->tracks[row->track].name;
    if (row->is_start)
        return text_format("These are the values that %s starts with.", name);
    Text text = text_format("Phase %d of %d: %s %s%s %s", count_phases(flow, index + 1),
                            count_phases(flow, flow->rows.count),
                            text_plural((uint64_t)threads, "thread").s,
                            row->is_by_shuffles ? "shuffle" : "work", threads == 1 ? "s" : "",
                            text_format("%s%s", row->is_by_shuffles ? "" : "on ", name).s);
    if (divergent && flow->threads > WARP_SIZE)
        text_append(&text, ", and %s diverge%s", text_plural((uint64_t)divergent, "warp").s,
                    divergent == 1 ? "s" : "");
    text_append(&text, ".");
    return text;
}

static Text caption_of_flow(const Flow *flow) {
    bool has_barrier = false, has_comparison = false;
    for (const FlowRow *row = flow->rows.items; row < flow->rows.items + flow->rows.count; row++)
        has_barrier |= row->follows_barrier;
    for (int i = 0; i < flow->record.links.count; i++)
        has_comparison |= flow->record.links.items[i].is_compared &&
                          flow->spots[flow->record.links.items[i].event].row >= 0;
    return text_format("Each row is a phase, and each arrow a value that a thread uses.%s%s%s",
                       has_comparison ? " Gray ones were looked at, but not taken." : "",
                       has_barrier ? " Purple lines are barriers." : "",
                       flow->is_cut                  ? " Only the start is shown."
                       : flow->width > 2 * WARP_SIZE ? " Zoom in for the numbers."
                                                     : "");
}

// Returns an event that a row has made, or -1: of those with the most links, the middle or the
// last.
static int event_in(const Flow *flow, int row, bool wants_middle) {
    const FlowRow *own = &flow->rows.items[row];
    int best = own->compares.count ? own->compares.items[0] : -1;
    int most = -1;
    for (int column = 0; column < flow->width; column++) {
        int event = own->cells[column];
        int links =
            event >= 0 && flow->spots[event].row == row ? flow_event(flow, event)->link_count : -1;
        if (links >= 0 &&
            (links > most ||
             (links == most && (!wants_middle || 2 * column <= flow->tracks[own->track].count)))) {
            best = event;
            most = links;
        }
    }
    return best;
}

static void draw(Frame *frame) {
    const Error *failure = NULL;
    const Explained *explained;
    const Flow *flow = flow_of(frame->shown, frame->from.queries, &explained, &failure);
    if (failure)
        frame->refusal = *failure;
    frame->caption =
        text_format("%s", flow ? "This block writes no array, so there is no flow to draw."
                               : "Following the values in the simulator…");
    if (!flow || !flow->rows.count)
        return;
    int step = MIN(frame->shown->cursor.numbered_step, flow->rows.count);
    FlowChart chart = {.flow = flow,
                       .selected = find_selected(frame, flow, explained),
                       .end_row = step,
                       .has_indices = true};
    int last = flow->rows.count - 1;
    if (!frame->shown->element.count && flow_row_is_dense(flow, last))
        chart.selected = event_in(flow, last, true);
    bool spells = chart.selected >= 0 && (!step || flow->spots[chart.selected].row < step);
    int shown =
        spells ? chart.selected : event_in(flow, (step ? step : flow->rows.count) - 1, false);
    Box box = frame->content;
    Box strip;
    if (frame_cut_card(frame, &box, CARD_SOURCE, STRIP_HEIGHT, &strip) && shown >= 0)
        draw_strip(frame, strip, flow, shown, spells);
    cut_bottom(&box, GAP);
    flow_chart_draw(frame, box, &chart);
    frame->caption = spells ? caption_of_value(flow, chart.selected)
                     : step ? caption_of_row(flow, step - 1)
                            : caption_of_flow(flow);
    const Launch *launch = plan_main_launch(&frame->run->plan);
    if (dim3_volume(launch->grid) > 1)
        frame->position =
            text_format("block %s%s%s",
                        finding_index(MAX(cursor_thread(frame->shown).block, 0), launch->grid).s,
                        *frame->position.s ? " · " : "", frame->position.s);
}

static const Hint hints[] = {
    {"← →", "phase"},    {"Click", "follow a value"}, {"Enter", "go to its store"},
    {"j", "next block"}, {"Esc", "result"},           {0}};

const View flow_view = {
    .name = "flow",
    .key = 'F',
    .draw = draw,
    .hints = hints,
    .steps = STEPS_NUMBERED,
    .milliseconds = 1400,
    .last_step = last_step,
    .follows_element = true,
};
