// A block's run is divided into *stretches*, each of which ends at a barrier or with an iteration
// of the main loop. The timeline has a pill for each, with a word for what it does. All pills are
// as wide as each other, however long their stretches run, so that a short one can be found too. If
// they would be too narrow to see, a plain bar stands in for them.
//
// The *outline* lists a run's stretches. A *phase* is an iteration of the main loop, counted from
// 1, and a stretch outside that loop has phase 0. A *tick* is one instruction of one warp.
#include "ui/views/timeline.h"

#include "ui/state/cursor.h"

enum {
    LABELS_HEIGHT = 30, // of the row that names the phases
    TEXT_SIZE = 22,
    NARROWEST_PILL = 10,
    WIDEST_PILL_MARGIN = 6,
    CORNER_RADIUS = 7,
    PROGRESS_HEIGHT = 6, // of the line below the pills
};

// The plain bar has a handle, which can be dragged from anywhere in a taller strip.
enum { BAR_HEIGHT = 14, HANDLE_WIDTH = 14, HANDLE_OVERHANG = 10, LEAST_DRAG_HEIGHT = 40 };

#define PAST_PILL_TINT 0.45F

// Draws a plain bar that is filled up to `place`, from 0 to 1, and lets the mouse drag it.
void timeline_draw_bar(Frame *frame, Box box, double place) {
    DrawList *draw = &frame->draw;
    const Theme *theme = frame->theme;
    frame->timeline = box_inset(box, 0, MIN(box.h / 2 - LEAST_DRAG_HEIGHT / 2.0F, 0));

    Box bar = box_inset(box, 0, box.h / 2 - BAR_HEIGHT / 2.0F);
    Shape track = {
        .fill = theme->faint,
        .stroke = theme->edge,
        .line = 1.5F,
        .radius = CORNER_RADIUS,
    };
    draw_shape(draw, bar, track);

    float travelled = (float)place * (bar.w - HANDLE_WIDTH);
    Box past = {bar.x, bar.y, travelled + HANDLE_WIDTH, bar.h};
    Box handle = {bar.x + travelled, bar.y - HANDLE_OVERHANG, HANDLE_WIDTH,
                  bar.h + 2 * HANDLE_OVERHANG};
    draw_shape(draw, past, (Shape){.fill = theme->hatch, .radius = CORNER_RADIUS});
    draw_shape(draw, handle, (Shape){.fill = theme->ink, .radius = 5});
}

// Returns a word or two for what a stretch mainly does. They may be empty.
static Text name_stretch(const Frame *frame, const Outline *outline, int index) {
    unsigned does = outline->stretches.items[index].does;
    bool loads = does & DOES_LOAD;
    bool stores = does & DOES_STORE;
    // LOAD and STORE are of global memory, and WRITE is of shared memory.
    bool fills_shared = loads && (does & DOES_WRITE);

    if ((does & DOES_MATH) && (fills_shared || !stores)) {
        const char *arithmetic = frame->settings->scene->arithmetic;
        return text_format("%s%s", fills_shared ? "load, " : "",
                           arithmetic ? arithmetic : "compute");
    }
    if (stores)
        return text_format("%s", loads ? "load, store" : "store");
    if (loads)
        return text_format("load");
    if (does & DOES_ACCESS)
        return text_format("shared");
    return text_format("%s", index == 0 ? "start" : "");
}

// Draws text that may shrink to fit its box. Text that would have to be cut is left out.
static void draw_if_it_fits(DrawList *draw, Box box, TextStyle style, const char *text) {
    TextStyle smallest = {.face = style.face, .size = SIZE_SMALL};
    if (draw_width(draw, smallest, text) <= box.w)
        draw_text(draw, box, style, text);
}

static Color pill_color(const Theme *theme, int index, int current) {
    if (index == current)
        return theme->ink;
    return index < current ? theme_tint(theme, theme->hatch, PAST_PILL_TINT) : theme->faint;
}

// Draws a pill for each stretch, and a purple line after each that ends at a barrier.
static void draw_pills(Frame *frame, Box box, const Outline *outline, int current) {
    DrawList *draw = &frame->draw;
    const Theme *theme = frame->theme;
    float width = box.w / (float)outline->stretches.count;
    float margin = MIN(width / 6, WIDEST_PILL_MARGIN);

    for (int i = 0; i < outline->stretches.count; i++) {
        Box slot = cut_left(&box, width);
        Box pill = box_inset(slot, margin, 0);
        Shape shape = {
            .fill = pill_color(theme, i, current),
            .radius = MIN(margin + 1, CORNER_RADIUS),
        };
        TextStyle style = {
            .face = FACE_TEXT,
            .size = TEXT_SIZE,
            .color = i == current ? theme->card : 0,
            .align = ALIGN_CENTER,
        };
        draw_shape(draw, pill, shape);
        draw_if_it_fits(draw, box_inset(pill, 2, 0), style, name_stretch(frame, outline, i).s);

        if (outline->stretches.items[i].does & DOES_WAIT) {
            Box barrier = {box_right(slot) - 2, slot.y - 3, MIN(margin + 1, 4), slot.h + 6};
            draw_shape(draw, barrier, (Shape){.fill = theme->purple});
        }
    }
}

// Returns the number of stretches in the shortest phase.
static int shortest_phase(const Outline *outline) {
    const Stretch *stretches = outline->stretches.items;
    int count = outline->stretches.count;
    int shortest = count;
    int start = 0;
    for (int end = 1; end <= count; end++) {
        if (end < count && stretches[end].phase == stretches[start].phase)
            continue;
        if (stretches[start].phase)
            shortest = MIN(shortest, end - start);
        start = end;
    }
    return shortest;
}

// Labels every phase if there is room, and otherwise only the current phase.
static void name_phases(Frame *frame, Box box, const Outline *outline, int current) {
    const Stretch *stretches = outline->stretches.items;
    TextStyle style = {.face = FACE_TEXT, .size = TEXT_SIZE, .color = frame->theme->muted};
    float stretch_width = box.w / (float)outline->stretches.count;
    Text longest = text_format("phase %d", outline->phases);
    float label_room = draw_width(&frame->draw, style, longest.s) + 16;
    bool all_fit = (float)shortest_phase(outline) * stretch_width >= label_room;

    for (int i = 0; i < outline->stretches.count; i++) {
        int phase = stretches[i].phase;
        bool begins_phase = phase && (i == 0 || stretches[i - 1].phase != phase);
        if (!begins_phase || (!all_fit && phase != stretches[current].phase))
            continue;

        // A label near the end moves to the left, to stay on the timeline.
        float x = MIN(box.x + stretch_width * (float)i + 6, box_right(box) - label_room + 10);
        draw_text(&frame->draw, (Box){x, box.y, label_room, box.h}, style,
                  text_format("phase %d", phase).s);
    }
}

// Draws a block's stretches and barriers with the ticks `now` as the current step, and lets the
// mouse drag along them.
void timeline_draw(Frame *frame, Box box, const Outline *outline, Ticks now) {
    int current = outline_step_at(outline, GRAIN_PHASE, now.from) - 1;
    double place = now.to < outline->ticks ? cursor_place_of(outline, now.to) : 1;
    Box rest = box;
    name_phases(frame, cut_top(&rest, LABELS_HEIGHT), outline, current);

    if (rest.w / (float)outline->stretches.count < NARROWEST_PILL) {
        timeline_draw_bar(frame, rest, place);
    } else {
        Box progress = cut_bottom(&rest, PROGRESS_HEIGHT);
        progress.w *= (float)place;
        cut_bottom(&rest, 6);
        draw_pills(frame, rest, outline, current);
        draw_shape(&frame->draw, progress, (Shape){.fill = frame->theme->ink, .radius = 3});
    }
    frame->timeline = box;
}
