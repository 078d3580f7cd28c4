#include "views/frame.h"

#include <math.h>
#include <stdlib.h>

void frame_begin(Frame *frame, FrameSources from) {
    const State *state = from.state;
    *frame = (Frame){frame->draw,
                     {from.picture->run.device, frame->paintings.list},
                     frame->views,
                     frame->links,
                     .asked = state_shown(state)->settings,
                     .from = from,
                     .view = state_shown(state),
                     .settings = &from.picture->settings,
                     .run = &from.picture->run,
                     .theme = theme_get(state->theme)};
    frame->paintings.list.count = frame->views.count = frame->links.count = 0;
    draw_begin(&frame->draw, from.fonts, frame->theme, state->width, state->height);
}

void frame_free(Frame *frame) {
    draw_free(&frame->draw);
    free(frame->paintings.list.items);
    free(frame->views.items);
    free(frame->links.items);
    *frame = (Frame){0};
}

void frame_compare(Frame *frame, Box box, const char *heading, const Bar *bars, int count) {
    const State *state = frame->from.state;
    Box inside = widget_card(&frame->draw, box, heading);
    if (state_shows_slide(state) && *state->slide.question.s && !*state->slide.caption.s)
        draw_text(&frame->draw, inside, (Type){.color = frame->theme->muted, ALIGN_CENTER},
                  "shown with the answer");
    else
        widget_bars(&frame->draw, inside, bars, count);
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
