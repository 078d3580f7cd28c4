// A moving field of floats, turned into colours by the HSL kernel.
#include "ui/scenes/scenes.h"
#include "ui/state/cursor.h"
#include "ui/views/layout.h"
#include "ui/views/source.h"

#include <math.h>
#include <string.h>

enum { PLAIN, WIDE };
enum { FIELD, PIXELS };
enum { THINNEST = 80, LARGEST_CELL = 110, FIELD_MILLISECONDS = 16000 };

static bool has_own_block(const Settings *settings) {
    return settings->kernel == WIDE;
}

static Launch colouring(const Settings *settings) {
    enum { ROW_BIT = LAUNCH_ROW_BIT };
    Launch launch = {
        .kernel = {.name = "float_to_color"},
        .block = settings->block,
        .args = {arg_buffer(PIXELS), arg_buffer(FIELD), arg_int(settings->size.x),
                 arg_int(settings->size.y)},
    };
    if (settings->kernel == WIDE) {
        launch.kernel.name = "float_to_color_wide";
        launch.block = (Dim3){32, 8, 1};
        launch.thread_tiles = (ThreadTiles){
            .cols = 128, .rows = 8, .bits = {2, 3, 4, 5, 6, ROW_BIT, ROW_BIT + 1, ROW_BIT + 2}};
    }
    launch.grid = dim3_cover(settings->size, launch_patch(&launch));
    return launch;
}

static void plan(const Settings *settings, Plan *plan) {
    Dim3 size = settings->size;
    Dim3 filler = {32, size.y >= 8 ? 8 : 1, 1};
    // Wrap the time, since the field repeats after FIELD_MILLISECONDS.
    float seconds = (float)(settings->milliseconds % FIELD_MILLISECONDS) / 1000;
    *plan = (Plan){
        .buffers =
            {{.name = "in",
              .size = size,
              .element_bytes = sizeof(float),
              .writer = FIELD,
              .kind = PTX_REAL},
             {.name = "out", .size = size, .element_bytes = sizeof(Color), .writer = PIXELS}},
        .buffer_count = 2,
        .launches = {{
                         .kernel = {.name = "fill_field"},
                         .grid = dim3_cover(size, filler),
                         .block = filler,
                         .args = {arg_buffer(FIELD), arg_int(size.x), arg_int(size.y),
                                  arg_float(seconds)},
                     },
                     colouring(settings)},
        .launch_count = 2,
    };
}

static CellLabel label_cell(const void *cell, Dim3 at, const void *context) {
    (void)at, (void)context;
    if (!cell)
        return (CellLabel){0};
    float value;
    memcpy(&value, cell, sizeof value);
    return (CellLabel){.text = text_value(round(100.0 * value) / 100),
                       .color = cells_ink_on(value)};
}

static void draw_picture(Frame *frame, Box room, Dim3 point) {
    const Launch *launch = plan_main_launch(&frame->run->plan);
    Dim3 extent = launch_extent(launch);
    double fit = MIN(MIN(room.w / (float)extent.x, room.h / (float)extent.y), LARGEST_CELL);
    CellArea area = {
        .x = axis_make(frame, AXIS_X, extent.x, fit, THINNEST, room.w),
        .y = axis_make(frame, AXIS_Y, extent.y, fit, THINNEST, room.h),
        .buffer = PIXELS,
    };
    area.x.start = room.x + (room.w - area.x.length) / 2;
    area.y.start = room.y + (room.h - area.y.length) / 2;
    Cells style = cells_style(frame, &area);
    style.block_line = style.block_line ? color_fade(RGB(0x808890), 0.6F) : 0;
    style.block_line_width = 1;
    cells_paint(frame, &area, "paint_pixels", (LaunchArg){0}, style);
    area.buffer = FIELD;
    cells_label(frame, &area, label_cell, NULL);
    Dim3 block = launch_patch(launch);
    Box span = cells_span(&area, point.x - point.x % block.x, point.y - point.y % block.y, block.x,
                          block.y);
    cells_mark(frame, &area, box_inset(span, -4, -4),
               (Shape){.stroke = frame->theme->card, .line = 6});
    cells_mark(frame, &area, box_inset(span, -2, -2),
               (Shape){.stroke = frame->theme->ink, .line = 2});
    cells_mark_point(frame, &area, point.x, point.y, frame->theme->ink);
}

static void draw_legend(Frame *frame, Box box) {
    DrawList *draw = &frame->draw;
    TextStyle type = {.face = FACE_MONO, .size = 22, .color = frame->theme->muted};
    Box numbers = cut_bottom(&box, 32);
    Box nan = cut_right(&box, 60);
    cut_right(&box, 24);
    cells_legend_bar(frame, box, (PaintScale){.kind = SCALE_HSL});
    cells_legend_bar(frame, nan, (PaintScale){.kind = SCALE_NAN});
    for (int i = 0; i <= 4; i++) {
        type.align = i == 0 ? ALIGN_LEFT : i == 4 ? ALIGN_RIGHT : ALIGN_CENTER;
        float x = box.x + box.w * (float)i / 4 - 50 * (float)type.align;
        draw_text(draw, (Box){x, numbers.y + 4, 100, numbers.h}, type,
                  (const char *[]){"≤ 0", "0.25", "0.5", "0.75", "≥ 1"}[i]);
    }
    type.align = ALIGN_CENTER;
    draw_text(draw, (Box){nan.x, numbers.y + 4, nan.w, numbers.h}, type, "NaN");
}

static void draw_pixel(Frame *frame, Box box, Dim3 at) {
    DrawList *draw = &frame->draw;
    const Launch *launch = plan_main_launch(&frame->run->plan);
    LaunchThread owner = launch_thread_at(launch, at);
    Dim3 size = frame->settings->size;
    Text heading = text_format("Pixel %s: thread %s of block %s", frame_xyz(at, false).s,
                               frame_xyz(dim3_at(owner.thread, launch->block), false).s,
                               frame_xyz(dim3_at(owner.block, launch->grid), false).s);
    Box inside = widget_card(draw, box, heading.s);
    float value;
    Color color;
    if (at.x >= size.x || at.y >= size.y)
        draw_text(draw, inside, (TextStyle){0},
                  "Past the edge: the guard keeps this thread from writing.");
    if (!cells_read(frame, FIELD, at, 1, 1, &value) || !cells_read(frame, PIXELS, at, 1, 1, &color))
        return;
    draw_shape(draw, box_inset(cut_right(&inside, inside.h), 2, 2),
               (Shape){.fill = color, .stroke = frame->theme->edge, .line = 2, .radius = 8});
    cut_right(&inside, GAP);
    float light = CLAMP(value, 0, 1);
    Text lines[] = {text_format(isnan(value)     ? "NaN"
                                : light == value ? "%.4f"
                                                 : "%.4f, clamped to %.0f",
                                value, light),
                    isnan(value) ? text_format("none: NaN has a grey of its own")
                                 : text_format("hue=%d° sat=1 light=%.3f",
                                               (180 + (int)(360 * light)) % 360, light),
                    text_format("red=%u green=%u blue=%u", color & 0xff, color >> 8 & 0xff,
                                color >> 16 & 0xff)};
    for (int i = 0; i < COUNT_OF(lines); i++) {
        Box row = cut_top(&inside, ROW);
        draw_text(draw, cut_left(&row, 84), (TextStyle){.color = frame->theme->muted},
                  (const char *[]){"value", "HSL", "RGB"}[i]);
        draw_text(draw, row, (TextStyle){.face = FACE_MONO}, lines[i].s);
    }
}

static void draw(Frame *frame) {
    Dim3 point = cursor_cell(frame->shown);
    Box box = frame->content;
    Box card;
    Box cards = frame_cut_column(frame, &box, SOURCE_CARD_WIDTH, 1 << CARD_SOURCE);
    if (frame_cut_card(frame, &box, CARD_THREAD, CARD_EXTRA + 3 * ROW, &card))
        draw_pixel(frame, card, point);
    draw_legend(frame, cut_bottom(&box, 62));
    cut_bottom(&box, GAP);
    draw_picture(frame, box, point);

    bool is_wide = frame->settings->kernel == WIDE;
    Text path = settings_source(frame->settings);
    Excerpt kernel = source_function(path.s, plan_main_launch(&frame->run->plan)->kernel.name);
    Excerpt hsl =
        is_wide ? source_function(path.s, "pixel") : source_function("kernels/hsl.h", "hsl_color");
    if (!is_wide)
        hsl.first = source_function(hsl.path, "hsl_channel").first;
    float share = source_height(kernel) / (source_height(kernel) + source_height(hsl));
    source_card(frame, cut_top(&cards, share * (cards.h - GAP)), kernel, &(SourceNotes){0});
    cut_top(&cards, GAP);
    source_card(frame, cards, hsl, &(SourceNotes){0});

    frame->caption = text_format("One thread colours %s: 0 is black, 0.5 is red and 1 is white.",
                                 is_wide ? "four pixels" : "each pixel");
}

static void set_title(Frame *frame) {
    Dim3 size = frame->settings->size;
    frame->title = text_format("From float to colour");
    frame->subtitle = text_format("width=%d height=%d   block %s   grid %s", size.x, size.y,
                                  frame_xyz(settings_block(frame->settings), false).s,
                                  frame_xyz(plan_main_launch(&frame->run->plan)->grid, false).s);
}

static Dim3 default_cell(const Settings *settings) {
    return (Dim3){.x = settings->size.x * 7 / 20, .y = settings->size.y * 11 / 20};
}

static void arrange(Frame *frame, BufferLayout *layout, Box room, Point spare) {
    layout->panels[PIXELS].painter = "paint_pixels";
    layout->panels[PIXELS].digits = 0;
    layout_pack(frame, layout, room, spare);
}

const Scene color_scene = {
    .name = "color",
    .summary = "the HSL float-to-color kernel, on a moving field",
    .kernels = (const char *const[]){"plain", "wide", NULL},
    .colors = (const char *const[]){"hsl", NULL},
    .block = {16, 16, 1},
    .size = {384, 216, 1},
    .size_syntax = "WIDTHxHEIGHT",
    .fewest_sides = 2,
    .most_sides = 2,
    .longest_side = 16384,
    .drifts = true,
    .has_own_block = has_own_block,
    .plan = plan,
    .draw = draw,
    .hints = {{"Space", "play"},
              {"+ -", "block size"},
              {"k", "kernel"},
              {"g", "grid"},
              {"[ ]", "size"},
              {"s", "step"},
              {"Wheel", "zoom"}},
    .set_title = set_title,
    .default_cell = default_cell,
    .arrange = arrange,
};
