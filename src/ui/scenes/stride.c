// One warp reading at a stride, from global memory and from shared.
#include "ui/scenes/scenes.h"
#include "ui/settings/fill.h"
#include "ui/views/lanes.h"
#include "ui/views/overview.h"
#include "ui/views/times.h"
#include "ui/views/views.h"

enum { GLOBAL, SHARED };
enum { IN, OUT };
enum { STRIDE, OFFSET };
enum { CHART_WIDTH = 420, NOTE_LINE = 25, MOST_INPUTS = 1 << 27 };

static int64_t span_of(const Settings *settings, int threads) {
    return (int64_t)(threads - 1) * settings->params[STRIDE] + settings->params[OFFSET] + 1;
}

static bool check(const Settings *settings, Error *error) {
    int64_t inputs = span_of(settings, settings->size.x);
    return inputs <= MOST_INPUTS ||
           error_set(error, ERROR_OVER_LIMIT, "the input would have %s elements, limit %s",
                     text_count((uint64_t)inputs).s, text_count(MOST_INPUTS).s);
}

static void plan(const Settings *settings, Plan *plan) {
    int n = settings->size.x;
    int block = settings->block.x;
    int inputs = (int)span_of(settings, n);
    int span = (int)span_of(settings, MIN(block, n));
    *plan = (Plan){
        .buffers = {plan_vector("in", inputs, WARP_SIZE, PTX_REAL, IN),
                    plan_vector("out", n, WARP_SIZE, PTX_REAL, OUT)},
        .buffer_count = 2,
        .launches = {fill_numbers(IN, inputs, 0, 9, false),
                     {
                         .kernel = {.name = "stride_global"},
                         .grid = {DIVIDE_UP(n, block), 1, 1},
                         .block = settings->block,
                         .args = {arg_buffer(OUT), arg_buffer(IN), arg_int(n),
                                  arg_int(settings->params[STRIDE]),
                                  arg_int(settings->params[OFFSET])},
                         .is_apart = true,
                     }},
        .launch_count = 2,
    };
    if (settings->kernel == GLOBAL)
        return;
    Launch *launch = &plan->launches[OUT];
    launch->kernel.name = "stride_shared";
    launch->args[5] = arg_int(span);
    launch->shared_bytes = (uint32_t)span * sizeof(float);
    launch->loop_iterations = DIVIDE_UP(span, block);
}

static void arrange(Frame *frame, BufferLayout *layout, Box room, Point spare) {
    layout_pack(frame, layout, room, spare);
    layout->panels[IN].scale.high = layout->panels[OUT].scale.high = 9;
}

// Draws one warp's read and returns its cost, which is zero until the block has been replayed.
static RequestCost draw_warp(Frame *frame, Box box, int kernel) {
    Settings settings = frame->shown->settings;
    settings.kernel = kernel;
    Error error = {0};
    Stepping stepping;
    WarpAccess shown[LANES_MOST_ACCESSES] = {0};
    if (settings_check(&settings, &error) &&
        stepping_open_at(&stepping, frame, &settings, kernel == GLOBAL ? DOES_LOAD : DOES_READ) &&
        lanes_choose(&stepping, shown))
        lanes_draw(frame, box, shown);
    else
        widget_paragraph(
            &frame->draw,
            widget_card(&frame->draw, box, kernel == GLOBAL ? "Global memory" : "Shared memory"),
            (TextStyle){0}, error.code ? text_format("Not shown: %s.", error.message).s : "");

    return shown[0].cost;
}

static Settings charted_at(const Frame *frame, int stride) {
    Settings settings = frame->shown->settings;
    settings.kernel = GLOBAL;
    settings.params[STRIDE] = stride;
    settings.block = (Dim3){256, 1, 1};
    settings.size.x = WARP_SIZE;
    return settings;
}

static double bytes_wanted(const KernelTimes *times) {
    return 2.0 * sizeof(float) * times->side;
}

static void draw_chart_row(Frame *frame, Box row, int stride, double *fastest) {
    const Theme *theme = frame->theme;
    Settings settings = charted_at(frame, stride);
    bool is_shown = frame->shown->settings.params[STRIDE] == stride;
    const Counts *counts = check_counts(frame->from.queries, &settings, NULL);
    KernelTimes times = times_at_full_size(frame, &settings, &lone_timing_query);
    if (is_shown)
        draw_shape(&frame->draw, box_inset(row, -20, 0), (Shape){.fill = theme->highlight});
    draw_text(&frame->draw, cut_left(&row, 44),
              (TextStyle){.face = FACE_MONO_STRONG, .size = SIZE_LARGE},
              text_format("%d", stride).s);
    row = box_inset(row, 0, MAX(row.h / 2 - 34, 0));
    uint64_t sectors = counts ? counts->work.global[SIM_LOAD].pieces : 0;
    double bytes = bytes_wanted(&times);
    double seconds = times_best(frame, &times);
    double rate = seconds > 0 ? bytes / seconds : 0;
    *fastest = MAX(*fastest, rate);
    for (int is_rate = 0; is_rate < 2; is_rate++) {
        Box line = cut_top(&row, is_rate ? row.h : row.h / 2);
        float length = (line.w - 150) * (float)(!is_rate   ? (double)sectors / WARP_SIZE
                                                : rate > 0 ? rate / *fastest
                                                           : 0);
        draw_shape(&frame->draw, box_inset(cut_left(&line, length), 0, line.h / 2 - 11),
                   (Shape){.fill = is_rate ? theme->green : theme_tint(theme, theme->blue, 0.6F),
                           .radius = 4});
        cut_left(&line, 10);
        draw_text(&frame->draw, line, (TextStyle){.face = FACE_MONO, .size = 22},
                  is_rate  ? rate > 0 ? overview_bandwidth(bytes, seconds).s : "…"
                  : counts ? text_plural(sectors, "sector").s
                           : "…");
    }
}

static void draw_chart(Frame *frame, Box box) {
    static const int strides[] = {1, 2, 3, 4, 8, 16, 32};
    Box inside = widget_card(&frame->draw, box, "Global memory, by stride");
    TextStyle type = {.face = FACE_TEXT, .size = SIZE_SMALL, .color = frame->theme->muted};
    Text note = text_format("Sectors are counted for one warp. Bandwidth is of the bytes wanted by "
                            "millions of threads, %s.",
                            frame_measures(frame) ? "measured" : times_origin(frame).s);
    if (frame_measures(frame)) {
        Settings shown = charted_at(frame, frame->shown->settings.params[STRIDE]);
        KernelTimes times = times_at_full_size(frame, &shown, &lone_timing_query);
        widget_paragraph(&frame->draw, cut_bottom(&inside, 3 * NOTE_LINE), type,
                         overview_modelled(frame, &times, bytes_wanted(&times)).s);
    }
    widget_paragraph(&frame->draw,
                     cut_bottom(&inside, NOTE_LINE * (float)widget_line_count(
                                                         &frame->draw, inside.w, type, note.s)),
                     type, note.s);
    float height = inside.h / COUNT_OF(strides);
    double fastest = 0;
    for (int i = 0; i < COUNT_OF(strides); i++)
        draw_chart_row(frame, cut_top(&inside, height), strides[i], &fastest);
}

static void draw(Frame *frame) {
    Box box = frame->content;
    if (frame_shows(frame, CARD_COUNTS)) {
        draw_chart(frame, cut_right(&box, CHART_WIDTH));
        cut_right(&box, GAP);
    }
    RequestCost global = draw_warp(frame, cut_top(&box, 0.42F * box.h), GLOBAL);
    cut_top(&box, GAP);
    RequestCost shared = draw_warp(frame, box, SHARED);
    if (!global.pieces)
        return;
    frame->caption = text_format(
        "At stride %d, a warp's read moves %s and uses %d%% of what it moves",
        frame->settings->params[STRIDE], text_plural((uint64_t)global.pieces, "sector").s,
        100 * global.bytes / (global.pieces * SECTOR_BYTES));
    if (shared.pieces)
        text_append(&frame->caption, "; in shared memory it takes %d pass%s", shared.pieces,
                    shared.pieces == 1 ? "" : "es");
    text_append(&frame->caption, ".");
}

static void set_title(Frame *frame) {
    const Settings *settings = frame->settings;
    overview_set_title(frame, "Reading at a stride",
                       text_format("in[i * %d + %d]   n=%d", settings->params[STRIDE],
                                   settings->params[OFFSET], settings->size.x)
                           .s);
}

const Scene stride_scene = {
    .name = "stride",
    .summary = "what a stride costs in sectors and in banks",
    .kernels = (const char *const[]){"global", "shared", NULL},
    .colors = (const char *const[]){"tint", NULL},
    .block = {32, 1, 1},
    .size = {32, 1, 1},
    .size_syntax = "THREADS",
    .fewest_sides = 1,
    .most_sides = 1,
    .longest_side = 1 << 25,
    .has_flat_blocks = true,
    .params = {{.name = "stride", .usual = 2, .least = 0, .most = 128},
               {.name = "offset", .usual = 0, .least = 0, .most = 128}},
    .timed_sides = {1 << 20, 1 << 25},
    .check = check,
    .plan = plan,
    .draw = draw,
    .hints = {{"r R", "stride"}, {"u U", "offset"}, {"s", "step"}, {"t", "kernel to step"}},
    .set_title = set_title,
    .arrange = arrange,
};
