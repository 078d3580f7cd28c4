// What the selected thread did in this step, and its variables afterwards.
#include "ui/views/stepping.h"

enum { TOUCH_ROWS = 2, LEAST_ROWS = 4, MOST_ROWS = 9, ROW_HEIGHT = 31, TEXT_SIZE = 23, SPACE = 22 };

// Lays out pieces of text from left to right, wrapping onto a fixed number of rows.
typedef struct {
    DrawList *draw;
    Box room, row;
    int rows_left;
    bool only_measures;
} Flow;

static bool flow_add(Flow *flow, TextStyle type, const char *text, float kept) {
    float width = draw_width(flow->draw, type, text);
    if (width + (flow->rows_left ? 0 : kept) > flow->row.w) {
        if (flow->rows_left == 0)
            return false;
        flow->rows_left--;
        flow->row = cut_top(&flow->room, flow->row.h);
    }
    if (!flow->only_measures)
        draw_text(flow->draw, flow->row, type, text);
    cut_left(&flow->row, width + SPACE);
    return true;
}

static Flow flow_in(DrawList *draw, Box box, int rows, bool only_measures) {
    return (Flow){.draw = draw,
                  .room = box,
                  .row = {.h = box.h / (float)rows},
                  .rows_left = rows,
                  .only_measures = only_measures};
}

static Text spell(const TracedAccess *touch) {
    Element element = traced_element(touch);
    Text name = element_name(&element);
    Word value = element_value(element.shape, touch->value);
    if (touch->is_bad)
        return text_format("%s is out of bounds", name.s);
    if (touch->op->access != SIM_STORE)
        return text_format("%s %s %s", name.s, touch->op->access == SIM_LOAD ? "=" : "was",
                           touch->is_unset ? "?" : value.s);
    if (touch->origin.kind != ORIGIN_COPY)
        return text_format("%s ← %s%s", name.s, value.s,
                           touch->origin.kind == ORIGIN_ZERO_FILL ? ", zero fill" : "");
    Element source = element_at(touch->origin.region, touch->origin.offset, touch->op->width);
    return text_format("%s ← %s = %s", name.s, element_name(&source).s, value.s);
}

// Lists up to `most` of the selected thread's accesses, and returns how many there are in all. A
// load that is only copied is left out, because its store shows it.
static int list_touches(const Stepping *stepping, const TracedAccess **listed, int most) {
    int count = 0;
    for (int i = 0; i < stepping->trace.accesses.count; i++) {
        const TracedAccess *touch = &stepping->trace.accesses.items[i];
        if (touch->thread == stepping->selected.thread && !touch->is_copied && count++ < most)
            listed[count - 1] = touch;
    }
    return count;
}

static void draw_touches(const Stepping *stepping, Flow flow) {
    const Theme *theme = stepping->frame->theme;
    const TracedAccess *listed[32];
    int count = list_touches(stepping, listed, COUNT_OF(listed));
    int shown = 0;
    for (; shown < MIN(count, COUNT_OF(listed)); shown++) {
        Color color =
            listed[shown]->is_bad
                ? 0
                : stepping_spot(stepping, listed[shown]->region, listed[shown]->offset).color;
        if (!flow_add(&flow, (TextStyle){.face = FACE_MONO, .size = TEXT_SIZE, .color = color},
                      spell(listed[shown]).s, shown + 1 < count ? 190 : 0))
            break;
    }
    int thread = stepping->selected.thread;
    Text rest = shown < count ? text_format("and %s more", text_count((uint64_t)(count - shown)).s)
                : count       ? (Text){0}
                : stepping->trace.ran[thread / WARP_SIZE] >> thread % WARP_SIZE & 1
                    ? text_format("It touches no memory in this step.")
                    : text_format("It takes no part in this step.");
    flow_add(&flow, (TextStyle){.face = FACE_TEXT, .size = TEXT_SIZE, .color = theme->muted},
             rest.s, 0);
}

static Text spell_array(const Variable *array) {
    Text text = text_format("%s={", array->name);
    for (int i = 0; i < ptx_shape_count(&array->shape); i++) {
        uint64_t bits = 0;
        memcpy(&bits, array->bytes + i * array->shape.bytes, (size_t)array->shape.bytes);
        text_append(&text, "%s%s", i ? " " : "", element_value(array->shape, bits).s);
    }
    text_append(&text, "}");
    return text;
}

// Adds text that may be longer than a row, by breaking it at spaces. False if it did not all fit.
static bool flow_add_words(Flow *flow, TextStyle type, Text text) {
    if (draw_width(flow->draw, type, text.s) <= flow->room.w)
        return flow_add(flow, type, text.s, 0);
    bool fits = true;
    char *rest;
    for (char *word = strtok_r(text.s, " ", &rest); word && fits;
         word = strtok_r(NULL, " ", &rest)) {
        fits = flow_add(flow, type, word, 0);
        cut_left(&flow->row, FONT_MONO_ADVANCE * TEXT_SIZE - SPACE);
    }
    return fits;
}

// Draws the thread's variables, in bold if the step changed them, then its small arrays, and then
// the arguments. Returns the number of rows used.
static int draw_variables(const Stepping *stepping, Flow flow) {
    const Trace *trace = &stepping->trace;
    const Variables *variables = trace->after.count ? &trace->after : &trace->before;
    Variables arrays = variables_arrays_of(stepping->block, stepping->selected.thread);
    Color muted = stepping->frame->theme->muted;
    int rows = flow.rows_left;
    for (int of_params = 0; of_params < 2; of_params++) {
        for (const Variable *now = variables->list; now < variables->list + variables->count;
             now++) {
            const Variable *before = variables_find(&trace->before, now->name);
            bool is_new = !before || before->bits != now->bits;
            if (now->shape.kind != PTX_POINTER && now->is_param == of_params)
                flow_add_words(
                    &flow,
                    (TextStyle){.face = is_new ? FACE_MONO_STRONG : FACE_MONO,
                                .size = TEXT_SIZE,
                                .color = is_new ? 0 : muted},
                    text_format("%s=%s", now->name, element_value(now->shape, now->bits).s));
        }
        for (int i = 0; !of_params && i < arrays.count; i++)
            flow_add_words(&flow, (TextStyle){.face = FACE_MONO, .size = TEXT_SIZE, .color = muted},
                           spell_array(&arrays.list[i]));
    }
    return rows - flow.rows_left;
}

void stepping_cut_thread_card(const Stepping *stepping, Box *column) {
    DrawList *draw = &stepping->frame->draw;
    int thread = stepping->selected.thread;
    int rows = draw_variables(
        stepping, flow_in(draw, box_inset(*column, 22, 0),
                          CLAMP((int)(column->h - CARD_EXTRA) / ROW_HEIGHT, LEAST_ROWS, MOST_ROWS) -
                              TOUCH_ROWS,
                          true));
    int all = MAX(rows + TOUCH_ROWS, LEAST_ROWS);
    Box box;
    if (!frame_cut_card(stepping->frame, column, CARD_THREAD,
                        (float)(CARD_EXTRA + all * ROW_HEIGHT), &box))
        return;
    const SimGroup *group = variables_group_of(stepping->block, thread);
    Text heading = text_format("Thread %s, lane %d of warp %d%s",
                               finding_index(thread, stepping->launch->block).s, thread % WARP_SIZE,
                               thread / WARP_SIZE,
                               !group                          ? ": has returned"
                               : group->wait == SIM_AT_BARRIER ? ": waits at the barrier"
                                                               : "");
    Box inside = widget_card(draw, box, heading.s);
    if (rows)
        draw_variables(stepping,
                       flow_in(draw, cut_bottom(&inside, (float)(rows * ROW_HEIGHT)), rows, false));
    draw_touches(stepping, flow_in(draw, inside, all - rows, false));
}
