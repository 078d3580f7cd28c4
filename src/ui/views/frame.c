#include "ui/views/frame.h"

#include <math.h>
#include <stdlib.h>

enum { COLUMN_GAP = 32 };

void frame_begin(Frame *frame, FrameSources from) {
    const State *state = from.state;
    *frame = (Frame){
        .draw = frame->draw,
        .paintings = {.device = from.picture->run.device, .list = frame->paintings.list},
        .areas = frame->areas,
        .links = frame->links,
        .sources = frame->sources,
        .rows = frame->rows,
        .asked = state_shown(state)->settings,
        .from = from,
        .shown = state_shown(state),
        .settings = &from.picture->settings,
        .run = &from.picture->run,
        .theme = theme_get(state->theme),
    };
    frame->paintings.list.count = frame->areas.count = frame->links.count = frame->sources.count =
        frame->rows.count = 0;
    draw_begin(&frame->draw, from.fonts, frame->theme, state->width, state->height);
}

void frame_free(Frame *frame) {
    draw_free(&frame->draw);
    free(frame->paintings.list.items);
    free(frame->areas.items);
    free(frame->links.items);
    free(frame->sources.items);
    free(frame->rows.items);
    *frame = (Frame){0};
}

Box frame_cut_column(const Frame *frame, Box *box, float width, unsigned cards) {
    if (!(cards & ~frame->from.state->hidden_cards))
        return (Box){.x = box_right(*box), .y = box->y};
    Box column = cut_right(box, MIN(width, 0.487F * frame->content.w));
    cut_right(box, COLUMN_GAP);
    return column;
}

bool frame_cut_card(Frame *frame, Box *column, CardKind card, float height, Box *box) {
    if (!frame_shows(frame, card) || box_is_empty(*column))
        return false;
    *box = cut_bottom(column, height);
    cut_bottom(column, GAP);
    if (card != CARD_COUNTS || !frame_is_asking(frame))
        return true;
    frame_hold_back(frame, *box);
    return false;
}

void frame_hold_back(Frame *frame, Box box) {
    draw_shape(
        &frame->draw, box,
        (Shape){.fill = frame->theme->card, .stroke = frame->theme->edge, .line = 2, .radius = 14});
    draw_text(&frame->draw, box, (TextStyle){.color = frame->theme->muted, .align = ALIGN_CENTER},
              "shown with the answer");
}

void frame_draw_tip(Frame *frame) {
    DrawList *draw = &frame->draw;
    TextStyle type = {
        .face = FACE_MONO_STRONG, .size = 26, .color = frame->theme->card, .align = ALIGN_CENTER};
    Point at = {frame->from.state->pointer.x / draw->scale,
                frame->from.state->pointer.y / draw->scale};
    Box box = {at.x + 18, at.y + 26, MIN(draw_width(draw, type, frame->tip.s) + 28, draw->page.w),
               44};
    box.x = MIN(box.x, draw->page.w - box.w);
    draw_shape(draw, box_inset(frame->tip_cell, -2, -2),
               (Shape){.stroke = frame->theme->ink, .line = 2});
    draw_shape(draw, box, (Shape){.fill = frame->theme->ink, .radius = 8});
    draw_text(draw, box, type, frame->tip.s);
}

Shape frame_bar(const Frame *frame, bool is_shown) {
    return (Shape){.fill = is_shown ? frame->theme->muted : frame->theme->edge};
}

Text frame_xyz(Dim3 value, bool deep) {
    Text text = text_format("x=%d y=%d", value.x, value.y);
    if (deep)
        text_append(&text, " z=%d", value.z);
    return text;
}

Word frame_ratio(double ratio) {
    return text_value(ratio >= 10 ? round(ratio) : round(10 * ratio) / 10);
}
