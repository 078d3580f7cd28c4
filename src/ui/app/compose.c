#include "ui/app/compose.h"

#include "ui/app/caption.h"
#include "ui/app/picker.h"
#include "ui/app/slide.h"
#include "ui/input/keys.h"
#include "ui/queries/check.h"
#include "ui/views/views.h"

enum { MARGIN = 48, HEADER = 104, FOOTER = 70, FIGURE_FOOTER = 20, POINTER_RADIUS = 46 };

Settings compose_picture_settings(const State *state, bool is_gpu) {
    const SceneState *shown = state_shown(state);
    Settings pictured = settings_without_bug(&shown->settings);
    Plan plan = settings_plan(&pictured);
    pictured.inputs_only = shown->view == &result_view || shown->view == &element_view
                               ? pictured.scene->underlying != NULL
                               : shown->view->steps == STEPS_NONE || plan_updates_in_place(&plan) ||
                                     (!is_gpu && check_quick_sample(&pictured));
    return pictured;
}

static void draw_help(Frame *frame) {
    static const Hint mouse[] = {{"Click", "explain a cell; select a thread or a line"},
                                 {"Wheel Drag", "zoom; pan, or move in time"}};
    DrawList *draw = &frame->draw;
    frame->title = text_format("Keys");
    frame->caption =
        text_format("The window's title is the command that opens the same view again.");
    draw_shape(
        draw, frame->content,
        (Shape){.fill = frame->theme->card, .stroke = frame->theme->edge, .line = 2, .radius = 14});
    Box inside = box_inset(frame->content, 30, 20);
    int keys = 0;
    while (keys_table()[keys].shown)
        keys++;
    int rows = DIVIDE_UP(keys + COUNT_OF(mouse), 2);
    for (int i = 0; i < keys + COUNT_OF(mouse); i++) {
        Hint hint = i < keys
                        ? (Hint){.key = keys_table()[i].shown, .meaning = keys_table()[i].meaning}
                        : mouse[i - keys];
        int column = i / rows;
        Box row = {inside.x + (float)column * inside.w / 2,
                   inside.y + (float)(i % rows) * inside.h / (float)rows, inside.w / 2 - 20,
                   inside.h / (float)rows};
        draw_text(draw, cut_left(&row, 270), (TextStyle){.face = FACE_MONO_STRONG, .size = 26},
                  hint.key);
        cut_left(&row, 12);
        draw_text(draw, row, (TextStyle){.face = FACE_TEXT, .size = 26}, hint.meaning);
    }
}

static void draw_header(Frame *frame, Box box) {
    const State *state = frame->from.state;
    if (state_shows_slide(state) && *state->slide.title.s)
        frame->title = state->slide.title;
    cut_top(&box, 6);
    TextStyle title = {.face = FACE_STRONG, .size = SIZE_TITLE};
    TextStyle subtitle = {
        .face = FACE_MONO, .size = SIZE_SMALL, .color = frame->theme->muted, .align = ALIGN_RIGHT};
    // The title has the last word: a long one leaves the subtitle out.
    bool has_room =
        draw_width(&frame->draw, (TextStyle){.face = FACE_STRONG, .size = 36}, frame->title.s) +
            40 + draw_width(&frame->draw, subtitle, frame->subtitle.s) <=
        box.w;
    Box kept =
        cut_right(&box, has_room ? draw_width(&frame->draw, subtitle, frame->subtitle.s) + 40 : 0);
    widget_span(&frame->draw, &box, title, frame->title.s);
    box.w += kept.w;
    cut_left(&box, 39);
    cut_top(&box, 8);
    subtitle.size = 26;
    if (has_room)
        draw_text(&frame->draw, box, subtitle, frame->subtitle.s);
}

static const Hint *hints_of(const Frame *frame) {
    static const Hint picker[] = {{"← → ↑ ↓", "choose"}, {"Enter", "open"}, {0}};
    static const Hint slide[] = {{"PageDown", "next"}, {"PageUp", "back"}, {0}};
    static const Hint away[] = {{"Esc", "back to the slide"}, {"S", "add this as a slide"}, {0}};
    const State *state = frame->from.state;
    if (state->slide.number)
        return state_shows_slide(state) ? slide : away;
    return state->shows_picker ? picker : views_hints(frame);
}

static void draw_footer(Frame *frame, Box box) {
    DrawList *draw = &frame->draw;
    const Picture *picture = frame->from.picture;
    Kernel kernel = plan_main_launch(&frame->run->plan)->kernel;
    Text status = text_format("%s", kernel.compiled ? "Run in the simulator" : frame->from.status);
    if (!picture->is_finished)
        status = text_format("running, %.0f%% · %s", 100 * run_progress(&picture->run),
                             frame->from.status);
    if (frame->from.state->activity)
        status = text_format("%s · %s", frame->from.state->activity, status.s);
    if (*frame->position.s)
        status = text_format("%s · %s", frame->position.s, status.s);
    const Slide *slide = &frame->from.state->slide;
    if (state_shows_slide(frame->from.state) && !slide_has_view(slide))
        status = text_format("slide %d of %d", slide->number, slide->count);
    else if (slide->number)
        status = text_format("slide %d of %d · %s", slide->number, slide->count, status.s);
    Box filled = draw_text(
        draw, box,
        (TextStyle){
            .face = FACE_TEXT, .size = 22, .color = frame->theme->muted, .align = ALIGN_RIGHT},
        status.s);
    cut_right(&box, filled.w + 20);
    Box hints = box;
    cut_right(&hints, 320); // the last two lead to all the others, so they always have room
    for (const Hint *hint = hints_of(frame); hint->key; hint++)
        if (slide->number || !keys_are_refused(frame->from.state, hint->key)) // lessons take keys
            widget_key(draw, &hints, hint->key, hint->meaning);
    cut_left(&box, hints.x - box.x);
    widget_key(draw, &box, "0", "scenes");
    widget_key(draw, &box, "?", "all keys");
}

void compose_frame(Frame *frame, FrameSources from) {
    const State *state = from.state;
    frame_begin(frame, from);
    if (state->is_blank) {
        draw_shape(&frame->draw, frame->draw.page, (Shape){.fill = RGB(0x000000)});
        return;
    }
    Box page = box_inset(frame->draw.page, MARGIN, 0);
    Box header = cut_top(&page, HEADER);
    Box footer = cut_bottom(&page, state->is_figure ? FIGURE_FOOTER : FOOTER);
    Box caption = cut_bottom(&page, caption_height(state));
    cut_bottom(&page, 8);
    frame->content = page;
    if (state->shows_help)
        draw_help(frame);
    else if (state->shows_picker)
        picker_draw(frame);
    else if (state_shows_slide(state) && !slide_has_view(&state->slide))
        slide_draw_body(frame);
    else
        views_draw(frame);
    if (from.is_thumbnail)
        return;
    if (state_shows_slide(state))
        slide_draw_labels(frame);
    draw_header(frame, header);
    caption_draw(frame, caption);
    if (!state->is_figure)
        draw_footer(frame, footer);
    if (*frame->tip.s)
        frame_draw_tip(frame);
    if (state->shows_pointer) {
        Box spot = {.x = state->pointer.x / frame->draw.scale,
                    .y = state->pointer.y / frame->draw.scale};
        draw_shape(&frame->draw, box_inset(spot, -POINTER_RADIUS, -POINTER_RADIUS),
                   (Shape){.fill = color_fade(frame->theme->yellow, 0.3F),
                           .stroke = frame->theme->vermilion,
                           .line = 5,
                           .radius = POINTER_RADIUS});
    }
}
