// The tiled kernel at every width: its loads, idle threads, occupancy and time.
#include "analysis/timing/occupancy.h"
#include "base/values.h"
#include "ui/queries/check.h"
#include "ui/scenes/matmul/speeds.h"
#include "ui/views/times.h"

#include <math.h>

enum { LABEL_WIDTH = 400, AXIS_HEIGHT = 40 };
enum { LOADS, IDLE, OCCUPANCY, MODELLED, MEASURED, CHARTS };

_Static_assert(3 * SPEEDS_TILES + 32 <= MOST_ANSWERS,
               "each tile is counted, modelled and measured");

typedef struct {
    Text heading, note, figure;   // `figure` is the value at the chosen tile width
    double amounts[SPEEDS_TILES]; // negative until known
    double scale;                 // the amount that fills the chart
    Color color;
    double naive; // if not 0, the naive kernel's amount, which is drawn as a line
} Chart;

static void count_tiles(Frame *frame, int chosen, Chart *loads, Chart *idle) {
    *loads = (Chart){.heading = text_format("Values loaded"),
                     .note = text_format("counted"),
                     .color = frame->theme->blue};
    *idle = (Chart){.heading = text_format("Threads with no output"),
                    .note = loads->note,
                    .color = frame->theme->vermilion};
    for (int i = SPEEDS_TILES - 1; i >= 0; i--) {
        Settings settings = speeds_tile(i + 1, frame->shown->settings.size);
        const Counts *counts = check_counts(frame->from.queries, &settings, NULL);
        loads->amounts[i] = counts ? (double)counts->work.global[SIM_LOAD].values : -1;
        idle->amounts[i] =
            counts ? (double)counts->threads.no_output / (double)counts->threads.total : -1;
        if (counts && !counts_are_exact(counts))
            loads->note = idle->note = text_format("estimated");
        if (counts && i == chosen) {
            loads->figure = text_format("%s", text_count(counts->work.global[SIM_LOAD].values).s);
            idle->figure = text_format("%s%%", frame_ratio(100 * idle->amounts[i]).s);
        }
    }
}

static Chart occupancy_chart(const Frame *frame, int chosen) {
    const Device *gpu = frame->from.devices->gpu;
    GpuInfo card = gpu ? *gpu_info_of(gpu)
                       : occupancy_profile(times_profile(frame->shown, frame->from.queries));
    Chart chart = {
        .heading = text_format("Occupancy"),
        .note = text_format("calculated for %s", gpu ? "this GPU" : card.name),
        .scale = 1,
        .color = frame->theme->purple,
    };
    for (int i = 0; i < SPEEDS_TILES; i++) {
        Settings settings = speeds_tile(i + 1, frame->shown->settings.size);
        Plan plan = settings_plan(&settings);
        KernelUsage usage;
        Occupancy occupancy = kernel_usage(plan_main_launch(&plan)->kernel, &card, &usage)
                                  ? occupancy_of(&card, usage, (i + 1) * (i + 1), 0)
                                  : (Occupancy){0};
        chart.amounts[i] = occupancy.blocks ? (double)occupancy.warps / occupancy.most_warps : -1;
        if (i == chosen && occupancy.blocks)
            chart.figure = occupancy_percent(&occupancy);
    }
    return chart;
}

// The bars show speeds, not times, because the narrowest tiles' times would make the other bars too
// small to see.
static Chart speed_chart(Dim3 size, const double rates[SPEEDS_TILES], double naive, Text note,
                         Color color, int chosen) {
    Chart chart = {
        .heading =
            text_format("Speed at %s",
                        values_format_sides(size, size.x == size.y && size.y == size.z ? 1 : 3).s),
        .note = note,
        .scale = naive,
        .color = color,
        .naive = naive,
    };
    for (int i = 0; i < SPEEDS_TILES; i++)
        chart.amounts[i] = rates[i] > 0 ? rates[i] : -1;
    if (chosen >= 0 && rates[chosen] > 0)
        chart.figure =
            text_format("%s GFLOP/s, %s", text_count((uint64_t)llround(rates[chosen] / 1e9)).s,
                        text_seconds(2 * (double)dim3_volume(size) / rates[chosen]).s);
    return chart;
}

static double modelled_rate(const Frame *frame, Settings settings) {
    const Forecast *forecast = times_forecast(frame, &settings, NULL);
    return forecast ? 2 * (double)dim3_volume(settings.size) / forecast->seconds : 0;
}

static Chart modelled_chart(const Frame *frame, Dim3 size, int chosen) {
    double naive = modelled_rate(frame, speeds_rung(0, size));
    double rates[SPEEDS_TILES];
    for (int i = SPEEDS_TILES - 1; i >= 0; i--)
        rates[i] = modelled_rate(frame, speeds_tile(i + 1, size));
    return speed_chart(size, rates, naive, times_origin(frame), frame->theme->orange, chosen);
}

static Box column_of(Box plot, int index) {
    return (Box){plot.x + plot.w * (float)index / SPEEDS_TILES, plot.y, plot.w / SPEEDS_TILES,
                 plot.h};
}

static void draw_chart(DrawList *draw, Box box, Chart *chart, int chosen) {
    draw_shape(
        draw, box,
        (Shape){.fill = draw->theme->card, .stroke = draw->theme->edge, .line = 2, .radius = 14});
    box = box_inset(box, 22, 12);
    Box label = cut_left(&box, LABEL_WIDTH);
    label = box_inset(label, 0, (label.h - 112) / 2);
    cut_right(&label, GAP);
    draw_text(draw, cut_top(&label, 36), (TextStyle){.face = FACE_STRONG, .size = SIZE_LARGE},
              chart->heading.s);
    draw_text(draw, cut_top(&label, 30),
              (TextStyle){.face = FACE_TEXT, .size = 22, .color = draw->theme->muted},
              chart->note.s);
    draw_text(draw, label, (TextStyle){.face = FACE_MONO_STRONG, .size = 36, .color = chart->color},
              chart->figure.s);
    for (int i = 0; i < SPEEDS_TILES; i++)
        chart->scale = MAX(chart->scale, chart->amounts[i]);
    for (int i = 0; i < SPEEDS_TILES; i++) {
        Box column = column_of(box, i);
        if (i == chosen)
            draw_shape(draw, box_inset(column, 0, -4),
                       (Shape){.stroke = draw->theme->ink, .line = 2, .radius = 4});
        if (chart->amounts[i] >= 0)
            draw_shape(
                draw,
                box_inset(cut_bottom(&column,
                                     chart->amounts[i] > 0
                                         ? MAX(box.h * (float)(chart->amounts[i] / chart->scale), 2)
                                         : 1),
                          4, 0),
                (Shape){.fill = i == chosen ? chart->color
                                            : theme_tint(draw->theme, chart->color, 0.5F)});
    }
    if (chart->naive > 0) {
        float y = box_bottom(box) - box.h * (float)(chart->naive / chart->scale);
        draw_line(draw, (Point){box.x, y}, (Point){box_right(box), y}, 2, draw->theme->ink);
        draw_text(draw, (Box){box.x + 6, y - 28, 200, 26},
                  (TextStyle){.face = FACE_TEXT, .size = 22}, "naive");
    }
}

// Returns the index of the highest amount if `sign` is 1, or of the lowest if it is -1. The widest
// tile wins a tie. Returns -1 if no amount is known.
static int best_of(const Chart *chart, double sign) {
    int best = -1;
    for (int i = 0; i < SPEEDS_TILES; i++)
        if (chart->amounts[i] >= 0 &&
            (best < 0 || sign * chart->amounts[i] >= sign * chart->amounts[best]))
            best = i;
    return best;
}

static Text caption(const Chart *charts, bool is_measured) {
    int fewest = best_of(&charts[LOADS], -1);
    int fastest = best_of(&charts[is_measured ? MEASURED : MODELLED], 1);
    if (charts[LOADS].amounts[0] < 0)
        return text_format("Counting in the simulator…");
    Text text = text_format("A tile of %d loads %s× fewer values than a tile of 1, and leaves %s%% "
                            "of its threads with no output.",
                            fewest + 1,
                            frame_ratio(charts[LOADS].amounts[0] / charts[LOADS].amounts[fewest]).s,
                            frame_ratio(100 * charts[IDLE].amounts[fewest]).s);
    if (fastest >= 0)
        text_append(&text, " The fastest%s is %d.", is_measured ? "" : " in the model",
                    fastest + 1);
    return text;
}

static void draw(Frame *frame) {
    int chosen = speeds_place_of(&frame->shown->settings, false);
    Chart charts[CHARTS];
    count_tiles(frame, chosen, &charts[LOADS], &charts[IDLE]);
    charts[OCCUPANCY] = occupancy_chart(frame, chosen);
    Speeds speeds = speeds_of_sweep(frame);
    charts[MEASURED] = speed_chart(speeds.sweep_size, speeds.tiles, speeds.swept_naive,
                                   text_format("measured"), frame->theme->green, chosen);
    charts[MODELLED] = modelled_chart(frame, speeds.sweep_size, chosen);
    int count = *speeds.card ? CHARTS : MEASURED;
    Box box = frame->content;
    Box axis = box_inset(cut_bottom(&box, AXIS_HEIGHT), 22, 0);
    float height = (box.h + GAP / 2.0F) / (float)count;
    for (int i = 0; i < count; i++) {
        Box row = cut_top(&box, height);
        cut_bottom(&row, GAP / 2.0F);
        draw_chart(&frame->draw, row, &charts[i], chosen);
    }
    draw_text(&frame->draw, cut_left(&axis, LABEL_WIDTH),
              (TextStyle){.face = FACE_TEXT, .size = 22, .color = frame->theme->muted},
              "Tile width");
    for (int i = 0; i < SPEEDS_TILES; i++)
        draw_text(&frame->draw, column_of(axis, i),
                  i == chosen ? (TextStyle){.face = FACE_MONO_STRONG,
                                            .size = 26,
                                            .color = 0,
                                            .align = ALIGN_CENTER}
                              : (TextStyle){.face = FACE_MONO,
                                            .size = SIZE_SMALL,
                                            .color = frame->theme->muted,
                                            .align = ALIGN_CENTER},
                  text_value(i + 1).s);
    Dim3 size = frame->shown->settings.size;
    frame->title = text_format("Every tile width");
    frame->subtitle = text_format("M=%d K=%d N=%d", size.x, size.y, size.z);
    if (*speeds.card)
        text_append(&frame->subtitle, "   speeds %s", speeds_origin(&speeds).s);
    frame->caption = caption(charts, count == CHARTS);
}

static bool choose(SceneState *state, Choice choice, Error *error) {
    return speeds_choose(state, false, choice, error);
}

static const Hint hints[] = {
    {"← →", "tile width"}, {"[ ]", "size"}, {"Esc", "its result"}, {"V", "ladder"}, {0}};

const View sweep_view = {.name = "sweep",
                         .key = 'W',
                         .draw = draw,
                         .hints = hints,
                         .steps = STEPS_NONE,
                         .check = speeds_check_view,
                         .choose = choose};
