// The ladder view: matmul's kernels from naive to tensor cores, with the data that each moves and
// its speed relative to cuBLAS. Each kernel is one rung of the ladder.
#include "analysis/timing/words.h"
#include "ui/queries/check.h"
#include "ui/scenes/matmul/roofline.h"
#include "ui/scenes/matmul/speeds.h"
#include "ui/views/times.h"

#include <math.h>

enum {
    NAME_WIDTH = 330,
    HEADING_HEIGHT = 76,
    NARROW_COLUMN = 140,
    COLUMN_GAP = 24,
    BAR_HEIGHT = 22
};

typedef struct {
    Frame *frame;
    Speeds speeds;
    const Counts *counts[SPEEDS_RUNGS];      // NULL until they are known
    const Forecast *forecasts[SPEEDS_RUNGS]; // likewise
    int chosen;
} Ladder;

// A column of the table. It has a figure for each rung, with a bar below it unless `scale` is 0.
typedef struct {
    const char *heading, *note;
    Text figures[SPEEDS_RUNGS];
    double amounts[SPEEDS_RUNGS];
    double scale; // the amount that fills the column
} Column;

static bool is_half(int rung) {
    return rung >= FIRST_HALF_RUNG;
}

static Color color_of(const Ladder *ladder, int rung) {
    const Theme *theme = ladder->frame->theme;
    return is_half(rung) ? theme->purple : rung == ladder->chosen ? theme->ink : theme->blue;
}

static Box row_of(Box column, int rung) {
    float height = (column.h - HEADING_HEIGHT) / SPEEDS_RUNGS;
    return (Box){column.x, column.y + HEADING_HEIGHT + height * (float)rung, column.w, height};
}

// These two return the boxes for two lines of text, centred vertically in a row.
static Box upper_half(Box row) {
    return (Box){row.x, box_center(row).y - 34, row.w, 34};
}

static Box lower_half(Box row) {
    return (Box){row.x, box_center(row).y + 2, row.w, 28};
}

static void draw_names(const Ladder *ladder, Box box) {
    DrawList *draw = &ladder->frame->draw;
    for (int rung = 0; rung < SPEEDS_RUNGS; rung++) {
        int kernel = speeds_rung(rung, ladder->speeds.size).kernel;
        Box line = upper_half(row_of(box, rung));
        widget_span(draw, &line,
                    (TextStyle){.face = FACE_MONO_STRONG,
                                .size = SIZE_LARGE,
                                .color = color_of(ladder, rung)},
                    text_format("%d ", rung + 1).s);
        draw_text(draw, line, (TextStyle){.face = FACE_STRONG, .size = 30},
                  matmul_scene.kernels[kernel]);
        draw_text(draw, lower_half(row_of(box, rung)),
                  (TextStyle){.face = FACE_TEXT, .size = 22, .color = draw->theme->muted},
                  matmul_idea(kernel));
    }
}

static void draw_column(const Ladder *ladder, const Column *column, Box box) {
    DrawList *draw = &ladder->frame->draw;
    cut_left(&box, COLUMN_GAP);
    draw_text(draw, (Box){box.x, box.y + 12, box.w, 30},
              (TextStyle){.face = FACE_STRONG, .size = 23}, column->heading);
    draw_text(draw, (Box){box.x, box.y + 42, box.w, 26},
              (TextStyle){.face = FACE_TEXT, .size = SIZE_SMALL, .color = draw->theme->muted},
              column->note);
    for (int rung = 0; rung < SPEEDS_RUNGS; rung++) {
        Box row = row_of(box, rung);
        Box bar = lower_half(row);
        draw_text(
            draw, column->scale > 0 ? upper_half(row) : row,
            (TextStyle){.face = column->scale > 0 ? FACE_TEXT : FACE_MONO, .size = SIZE_LARGE},
            column->figures[rung].s);
        bar.h = BAR_HEIGHT;
        if (column->scale <= 0 || column->amounts[rung] <= 0)
            continue;
        draw_shape(draw, bar, (Shape){.fill = draw->theme->faint, .radius = 4});
        bar.w = MAX(bar.w * (float)(column->amounts[rung] / column->scale), 3);
        draw_shape(draw, bar, (Shape){.fill = color_of(ladder, rung), .radius = 4});
    }
}

typedef enum { LOADED, PASSES, INSTRUCTIONS, COUNTED_AMOUNTS } Counted;

static double amount_of(const Counts *counts, Counted what) {
    const Work *work = &counts->work;
    return what == LOADED   ? (double)work->global[SIM_LOAD].bytes
           : what == PASSES ? (double)traffic_sum(work->merged).pieces
                            : (double)work->instructions;
}

static Column counted_column(const Ladder *ladder, Counted what) {
    Column column = {.heading = what == LOADED ? "Loaded" : "Shared passes", .note = "counted"};
    for (int rung = 0; rung < SPEEDS_RUNGS; rung++) {
        const Counts *counts = ladder->counts[rung];
        double amount = counts ? amount_of(counts, what) : 0;
        column.figures[rung] =
            !counts          ? text_format("…")
            : what == LOADED ? text_format("%s", text_bytes((uint64_t)amount).s)
            : amount < 1e6   ? text_format("%s", text_count((uint64_t)amount).s)
                             : text_format("%s M", text_count((uint64_t)llround(amount / 1e6)).s);
        column.note = counts && !counts_are_exact(counts) ? "estimated" : column.note;
    }
    return column;
}

static double modelled_rate(const Ladder *ladder, int rung) {
    const Forecast *forecast = ladder->forecasts[rung];
    return forecast ? 2 * (double)dim3_volume(ladder->speeds.size) / forecast->seconds : 0;
}

// The measured rate if there are any, and otherwise the modelled one.
static double rate_of(const Ladder *ladder, int rung) {
    return *ladder->speeds.card ? ladder->speeds.rungs[rung] : modelled_rate(ladder, rung);
}

// Each bar is a share of the card's own rate for that precision.
static Column modelled_column(const Ladder *ladder, const GpuModel *card, bool has_bars) {
    Column column = {
        .heading = has_bars ? "TFLOP/s, and what limits it" : "TFLOP/s",
        .note = has_bars ? "modelled; a full bar is the roof" : "modelled",
        .scale = has_bars,
    };
    for (int rung = 0; rung < SPEEDS_RUNGS; rung++) {
        const Forecast *forecast = ladder->forecasts[rung];
        column.amounts[rung] =
            MIN(modelled_rate(ladder, rung) /
                    (is_half(rung) ? card->rates[RATE_TENSOR] : gpu_model_fp32_flop(card)),
                1);
        column.figures[rung] =
            forecast ? roofline_rate(modelled_rate(ladder, rung)) : text_format("…");
        if (forecast && has_bars)
            text_append(&column.figures[rung], " · %s",
                        forecast_bound_label(forecast, (Bound)forecast->limit));
    }
    return column;
}

static double share_of(const Speeds *speeds, int rung) {
    double baseline = speeds->cublas[is_half(rung)];
    return baseline > 0 ? speeds->rungs[rung] / baseline : 0;
}

// The bars show each rung's speed as a fraction of cuBLAS's, or the speed itself if there is no
// cuBLAS.
static Column measured_column(const Speeds *speeds) {
    bool has_shares = speeds->cublas[0] > 0;
    Column column = {.heading = has_shares ? "Share of cuBLAS" : "Speed",
                     .note = "measured, with TFLOP/s",
                     .scale = 1};
    for (int rung = 0; rung < SPEEDS_RUNGS; rung++) {
        Text rate = roofline_rate(speeds->rungs[rung]);
        column.amounts[rung] = has_shares ? share_of(speeds, rung) : speeds->rungs[rung];
        column.scale = MAX(column.scale, column.amounts[rung]);
        column.figures[rung] = speeds->rungs[rung] == 0 ? text_format("…")
                               : share_of(speeds, rung) == 0
                                   ? rate
                                   : text_format("%.0f%%%s · %s", 100 * share_of(speeds, rung),
                                                 is_half(rung) ? " in half" : "", rate.s);
    }
    return column;
}

static void draw_table(const Ladder *ladder, const GpuModel *card, Box box) {
    DrawList *draw = &ladder->frame->draw;
    draw_shape(
        draw, box,
        (Shape){.fill = draw->theme->card, .stroke = draw->theme->edge, .line = 2, .radius = 14});
    cut_bottom(&box, 8);
    if (ladder->chosen >= 0)
        draw_shape(draw, box_inset(row_of(box, ladder->chosen), 8, 0),
                   (Shape){.fill = draw->theme->highlight, .radius = 10});
    box = box_inset(box, 22, 0);
    draw_names(ladder, cut_left(&box, NAME_WIDTH));
    bool is_measured = *ladder->speeds.card;
    Column column = counted_column(ladder, LOADED);
    draw_column(ladder, &column, cut_left(&box, NARROW_COLUMN + COLUMN_GAP));
    column = is_measured ? modelled_column(ladder, card, false) : counted_column(ladder, PASSES);
    draw_column(ladder, &column,
                cut_left(&box, NARROW_COLUMN + (is_measured ? 1.F : 2.F) * COLUMN_GAP));
    column = is_measured ? measured_column(&ladder->speeds) : modelled_column(ladder, card, true);
    draw_column(ladder, &column, box);
}

static Text caption(const Ladder *ladder) {
    int rung = MAX(ladder->chosen, 1);
    const Counts *now = ladder->counts[rung];
    const Counts *before = ladder->counts[rung - 1];
    const Speeds *speeds = &ladder->speeds;
    if (!now || !before)
        return text_format("Counting in the simulator…");
    static const char *const names[] = {[LOADED] = "bytes from global memory",
                                        [PASSES] = "passes of shared memory",
                                        [INSTRUCTIONS] = "instructions"};
    Counted most = LOADED;
    for (Counted what = PASSES; what < COUNTED_AMOUNTS; what++)
        if (amount_of(before, what) * amount_of(now, most) >
            amount_of(before, most) * amount_of(now, what))
            most = what;
    double fewer = amount_of(before, most) / amount_of(now, most);
    Text text = text_format("Against the rung before, %s takes %s fewer %s",
                            matmul_scene.kernels[speeds_rung(rung, speeds->size).kernel],
                            (fewer < 2 ? text_format("%.0f%%", 100 - 100 / fewer)
                                       : text_format("%s×", frame_ratio(fewer).s))
                                .s,
                            names[most]);
    if (rate_of(ladder, rung) > 0 && rate_of(ladder, rung - 1) > 0)
        text_append(&text, " and runs at %s%s× the speed", *speeds->card ? "" : "a modelled ",
                    frame_ratio(rate_of(ladder, rung) / rate_of(ladder, rung - 1)).s);
    text_append(&text, ".");
    const Forecast *forecast = ladder->forecasts[rung];
    if (is_half(rung))
        text_append(&text, " Its inputs are halves: another precision.");
    else if (forecast)
        text_append(&text, " The model's limit is %s.",
                    forecast_bound_label(forecast, (Bound)forecast->limit));
    return text;
}

static Roofs roofs_of(const Speeds *speeds, const GpuModel *card) {
    Roofs roofs = {.fp32 = gpu_model_fp32_flop(card),
                   .tensor = card->rates[RATE_TENSOR],
                   .dram = card->rates[RATE_DRAM_BYTES]};
    return *speeds->card ? (Roofs){.fp32 = speeds->arithmetic,
                                   .tensor = speeds->cublas[1],
                                   .dram = speeds->copy,
                                   .is_measured = true}
                         : roofs;
}

static void draw(Frame *frame) {
    Ladder ladder = {.frame = frame,
                     .speeds = speeds_of_ladder(frame),
                     .chosen = speeds_place_of(&frame->shown->settings, true)};
    const Speeds *speeds = &ladder.speeds;
    GpuModel card = gpu_model_of(times_profile(frame->shown, frame->from.queries));
    RoofPoint points[SPEEDS_RUNGS];
    for (int rung = 0; rung < SPEEDS_RUNGS; rung++) {
        Settings settings = speeds_rung(rung, speeds->size);
        ladder.counts[rung] = check_counts(frame->from.queries, &settings, NULL);
        const Forecast *forecast = ladder.forecasts[rung] = times_forecast(frame, &settings, NULL);
        double bytes =
            forecast ? forecast->traffic.dram_read_bytes + forecast->traffic.dram_write_bytes : 0;
        points[rung] = (RoofPoint){
            .flop_per_byte = bytes > 0 ? 2 * (double)dim3_volume(speeds->size) / bytes : 0,
            .rate = rate_of(&ladder, rung),
            .color = color_of(&ladder, rung),
        };
    }
    Box box = frame->content;
    roofline_draw(frame, cut_right(&box, MIN(0.36F * box.w, box.w - 1050)), points, SPEEDS_RUNGS,
                  roofs_of(speeds, &card));
    cut_right(&box, GAP);
    draw_table(&ladder, &card, box);
    frame->title = text_format("The way up to cuBLAS");
    frame->subtitle = text_format("M=%d K=%d N=%d   %s%s%s", speeds->size.x, speeds->size.y,
                                  speeds->size.z, *speeds->card ? speeds_origin(speeds).s : "",
                                  *speeds->card ? ", " : "", times_origin(frame).s);
    frame->caption = caption(&ladder);
}

static bool choose(SceneState *state, Choice choice, Error *error) {
    return speeds_choose(state, true, choice, error);
}

static const Hint hints[] = {
    {"↑ ↓", "rung"}, {"Esc", "its result"}, {"s", "step"}, {"W", "tile widths"}, {0}};

const View ladder_view = {
    .name = "ladder",
    .key = 'V',
    .draw = draw,
    .hints = hints,
    .steps = STEPS_NONE,
    .check = speeds_check_view,
    .choose = choose,
    .why_one_size = "the ladder has one size, at which a GPU is full",
};
