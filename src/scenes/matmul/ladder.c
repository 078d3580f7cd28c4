// The ladder view: matmul's kernels from naive to tensor cores, with the data that each moves and
// its speed relative to cuBLAS. Each kernel is one rung of the ladder.
#include "queries/check.h"
#include "scenes/matmul/roofline.h"
#include "scenes/matmul/speeds.h"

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
    const Counts *counts[SPEEDS_RUNGS]; // NULL until they are known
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
    return rung == SPEEDS_RUNGS - 1;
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
        widget_span(draw, &line, (Type){FACE_MONO_STRONG, SIZE_LARGE, color_of(ladder, rung)},
                    text_format("%d ", rung + 1).s);
        draw_text(draw, line, (Type){FACE_STRONG, 30}, matmul_scene.kernels[kernel]);
        draw_text(draw, lower_half(row_of(box, rung)), (Type){FACE_TEXT, 22, draw->theme->muted},
                  matmul_idea(kernel));
    }
}

static void draw_column(const Ladder *ladder, const Column *column, Box box) {
    DrawList *draw = &ladder->frame->draw;
    cut_left(&box, COLUMN_GAP);
    draw_text(draw, (Box){box.x, box.y + 12, box.w, 30}, (Type){FACE_STRONG, 23}, column->heading);
    draw_text(draw, (Box){box.x, box.y + 42, box.w, 26},
              (Type){FACE_TEXT, SIZE_SMALL, draw->theme->muted}, column->note);
    for (int rung = 0; rung < SPEEDS_RUNGS; rung++) {
        Box row = row_of(box, rung), bar = lower_half(row);
        draw_text(draw, column->scale > 0 ? upper_half(row) : row, (Type){FACE_MONO, SIZE_LARGE},
                  column->figures[rung].s);
        bar.h = BAR_HEIGHT;
        if (column->scale <= 0 || column->amounts[rung] <= 0)
            continue;
        draw_shape(draw, bar, (Shape){draw->theme->faint, .radius = 4});
        bar.w = MAX(bar.w * (float)(column->amounts[rung] / column->scale), 3);
        draw_shape(draw, bar, (Shape){color_of(ladder, rung), .radius = 4});
    }
}

typedef enum { LOADED, INTENSITY, PASSES, INSTRUCTIONS, COUNTED_COLUMNS } Counted;

static double amount_of(const Counts *counts, Counted what) {
    const Work *work = &counts->work;
    return what == LOADED      ? (double)work->global[SIM_LOAD].bytes
           : what == INTENSITY ? work_flop_per_byte(work)
           : what == PASSES    ? (double)traffic_sum(work->shared).pieces
                               : (double)work->instructions;
}

static Text figure_of(double amount, Counted what) {
    if (what == LOADED)
        return text_format("%s", text_bytes((uint64_t)amount).s);
    if (what == INTENSITY)
        return text_format("%.3g", amount);
    return amount < 5e6 ? text_format("%s", text_count((uint64_t)amount).s)
                        : text_format("%s million", text_count((uint64_t)llround(amount / 1e6)).s);
}

static Column counted_column(const Ladder *ladder, Counted what, bool has_bars) {
    static const char *const headings[][COUNTED_COLUMNS] = {
        {"Loaded", "FLOP/byte"},
        {"Global loads", "FLOP per byte", "Shared passes", "Warp instructions"}};
    Column column = {headings[has_bars][what], "counted"};
    for (int rung = 0; rung < SPEEDS_RUNGS; rung++) {
        const Counts *counts = ladder->counts[rung];
        column.amounts[rung] = counts ? amount_of(counts, what) : 0;
        column.figures[rung] = counts ? figure_of(column.amounts[rung], what) : text_format("…");
        column.scale = has_bars ? MAX(column.scale, column.amounts[rung]) : 0;
        column.note = counts && !counts_are_exact(counts) ? "estimated" : column.note;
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
    Column column = {has_shares ? "Share of cuBLAS" : "Speed", "measured, with TFLOP/s",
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

static void draw_table(const Ladder *ladder, Box box) {
    DrawList *draw = &ladder->frame->draw;
    draw_shape(draw, box, (Shape){draw->theme->card, draw->theme->edge, 2, 14});
    cut_bottom(&box, 8);
    if (ladder->chosen >= 0)
        draw_shape(draw, box_inset(row_of(box, ladder->chosen), 8, 0),
                   (Shape){draw->theme->highlight, .radius = 10});
    box = box_inset(box, 22, 0);
    draw_names(ladder, cut_left(&box, NAME_WIDTH));
    bool is_measured = *ladder->speeds.card;
    int count = is_measured ? INTENSITY + 1 : COUNTED_COLUMNS;
    float width = is_measured ? NARROW_COLUMN + COLUMN_GAP : box.w / COUNTED_COLUMNS;
    for (int what = 0; what < count; what++) {
        Column column = counted_column(ladder, (Counted)what, !is_measured);
        draw_column(ladder, &column, cut_left(&box, width));
    }
    if (is_measured) {
        Column column = measured_column(&ladder->speeds);
        draw_column(ladder, &column, box);
    }
}

static Text caption(const Ladder *ladder) {
    int rung = MAX(ladder->chosen, 1);
    const Counts *now = ladder->counts[rung], *before = ladder->counts[rung - 1];
    const Speeds *speeds = &ladder->speeds;
    if (!now || !before)
        return text_format("Counting in the simulator…");
    static const char *const names[] = {[LOADED] = "bytes from global memory",
                                        [PASSES] = "passes of shared memory",
                                        [INSTRUCTIONS] = "instructions"};
    Counted most = LOADED;
    for (Counted what = PASSES; what < COUNTED_COLUMNS; what++)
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
    if (speeds->rungs[rung] > 0 && speeds->rungs[rung - 1] > 0)
        text_append(&text, " and runs at %s× the speed",
                    frame_ratio(speeds->rungs[rung] / speeds->rungs[rung - 1]).s);
    text_append(&text, ".");
    if (is_half(rung))
        text_append(&text, " Its inputs are halves: another precision.");
    else if (speeds->copy > 0 &&
             speeds->rungs[rung - 1] > speeds->copy * amount_of(before, INTENSITY))
        text_append(&text, " Caches lift a kernel over the memory's roof.");
    return text;
}

static void draw(Frame *frame) {
    Ladder ladder = {frame, speeds_of_ladder(frame),
                     .chosen = speeds_place_of(&frame->view->settings, true)};
    const Speeds *speeds = &ladder.speeds;
    RoofPoint points[SPEEDS_RUNGS];
    for (int rung = 0; rung < SPEEDS_RUNGS; rung++) {
        Settings settings = speeds_rung(rung, speeds->size);
        const Counts *counts = ladder.counts[rung] =
            check_counts(frame->from.queries, &settings, NULL);
        points[rung] = (RoofPoint){counts ? amount_of(counts, INTENSITY) : 0, speeds->rungs[rung],
                                   color_of(&ladder, rung)};
    }
    Box box = frame->content;
    if (*speeds->card) {
        roofline_draw(frame, cut_right(&box, MIN(0.36F * box.w, box.w - 1050)), points,
                      SPEEDS_RUNGS, speeds->arithmetic, speeds->copy);
        cut_right(&box, GAP);
    }
    draw_table(&ladder, box);
    frame->title = text_format("The way up to cuBLAS");
    frame->subtitle =
        text_format("M=%d K=%d N=%d   %s", speeds->size.x, speeds->size.y, speeds->size.z,
                    *speeds->card ? speeds_origin(speeds).s : "no GPU: counts alone");
    frame->caption = caption(&ladder);
}

static bool choose(SceneState *state, Choice choice, Error *error) {
    return speeds_choose(state, true, choice, error);
}

static const Hint hints[] = {
    {"↑ ↓", "rung"}, {"Esc", "its result"}, {"s", "step"}, {"W", "tile widths"}, {0}};

const View ladder_view = {"ladder",
                          'V',
                          draw,
                          hints,
                          STEPS_NONE,
                          .check = speeds_check_view,
                          .choose = choose,
                          .why_one_size = "the ladder has one size, at which a GPU is full"};
