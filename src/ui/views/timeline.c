#include "ui/views/timeline.h"

#include "ui/state/cursor.h"

enum { NARROWEST_PILL = 10, LABELS_HEIGHT = 30, BAR_HEIGHT = 6 };

void timeline_draw_bar(Frame *frame, Box box, double place) {
    DrawList *draw = &frame->draw;
    frame->timeline = box_inset(box, 0, MIN(box.h / 2 - 20, 0));
    Box bar = box_inset(box, 0, box.h / 2 - 7);
    draw_shape(
        draw, bar,
        (Shape){
            .fill = frame->theme->faint, .stroke = frame->theme->edge, .line = 1.5F, .radius = 7});
    float x = (float)place * (bar.w - 14);
    draw_shape(draw, (Box){bar.x, bar.y, x + 14, bar.h},
               (Shape){.fill = frame->theme->hatch, .radius = 7});
    draw_shape(draw, (Box){bar.x + x, bar.y - 10, 14, bar.h + 20},
               (Shape){.fill = frame->theme->ink, .radius = 5});
}

static Text name_of(const Frame *frame, const Outline *outline, int index) {
    const char *arithmetic = frame->settings->scene->arithmetic;
    unsigned does = outline->stretches.items[index].does;
    bool copies = does & DOES_LOAD && does & DOES_WRITE;
    if (does & DOES_MATH && (copies || !(does & DOES_STORE)))
        return text_format("%s%s", copies ? "load, " : "", arithmetic ? arithmetic : "compute");
    if (does & DOES_LOAD && does & DOES_STORE)
        return text_format("load, store");
    return text_format("%s", does & DOES_STORE    ? "store"
                             : does & DOES_LOAD   ? "load"
                             : does & DOES_ACCESS ? "shared"
                             : index == 0         ? "start"
                                                  : "");
}

static void draw_if_it_fits(DrawList *draw, Box box, TextStyle type, const char *text) {
    if (draw_width(draw, (TextStyle){.face = type.face, .size = SIZE_SMALL}, text) <= box.w)
        draw_text(draw, box, type, text);
}

static void draw_pills(Frame *frame, Box box, const Outline *outline, int present) {
    const Theme *theme = frame->theme;
    float width = box.w / (float)outline->stretches.count;
    float gap = MIN(width / 6, 6);
    for (int i = 0; i < outline->stretches.count; i++) {
        Box slot = cut_left(&box, width);
        Box pill = box_inset(slot, gap, 0);
        Color fill = i == present  ? theme->ink
                     : i < present ? theme_tint(theme, theme->hatch, 0.45F)
                                   : theme->faint;
        draw_shape(&frame->draw, pill, (Shape){.fill = fill, .radius = MIN(gap + 1, 7)});
        draw_if_it_fits(&frame->draw, box_inset(pill, 2, 0),
                        (TextStyle){.face = FACE_TEXT,
                                    .size = 22,
                                    .color = i == present ? theme->card : 0,
                                    .align = ALIGN_CENTER},
                        name_of(frame, outline, i).s);
        if (outline->stretches.items[i].does & DOES_WAIT)
            draw_shape(&frame->draw,
                       (Box){box_right(slot) - 2, slot.y - 3, MIN(gap + 1, 4), slot.h + 6},
                       (Shape){.fill = theme->purple});
    }
}

// Labels every phase if there is room, and otherwise only the current phase.
static void name_phases(Frame *frame, Box box, const Outline *outline, int present) {
    const Stretch *stretches = outline->stretches.items;
    TextStyle type = {.face = FACE_TEXT, .size = 22, .color = frame->theme->muted};
    float width = box.w / (float)outline->stretches.count;
    float need = draw_width(&frame->draw, type, text_format("phase %d", outline->phases).s) + 16;
    int shortest = outline->stretches.count;
    for (int i = 0, length = 1; i < outline->stretches.count; i++, length++)
        if (i + 1 == outline->stretches.count || stretches[i + 1].phase != stretches[i].phase) {
            shortest = stretches[i].phase ? MIN(shortest, length) : shortest;
            length = 0;
        }
    for (int i = 0; i < outline->stretches.count; i++) {
        bool begins =
            stretches[i].phase && (i == 0 || stretches[i - 1].phase != stretches[i].phase);
        if (begins &&
            ((float)shortest * width >= need || stretches[i].phase == stretches[present].phase))
            draw_text(&frame->draw,
                      (Box){MIN(box.x + width * (float)i + 6, box_right(box) - need + 10), box.y,
                            need, box.h},
                      type, text_format("phase %d", stretches[i].phase).s);
    }
}

void timeline_draw(Frame *frame, Box box, const Outline *outline, Ticks now) {
    int present = outline_step_at(outline, GRAIN_PHASE, now.from) - 1;
    double place = now.to < outline->ticks ? cursor_place_of(outline, now.to) : 1;
    Box whole = box;
    name_phases(frame, cut_top(&box, LABELS_HEIGHT), outline, present);
    if (box.w / (float)outline->stretches.count < NARROWEST_PILL) {
        timeline_draw_bar(frame, box, place);
    } else {
        Box bar = cut_bottom(&box, BAR_HEIGHT);
        cut_bottom(&box, 6);
        draw_pills(frame, box, outline, present);
        bar.w *= (float)place;
        draw_shape(&frame->draw, bar, (Shape){.fill = frame->theme->ink, .radius = 3});
    }
    frame->timeline = whole;
}
