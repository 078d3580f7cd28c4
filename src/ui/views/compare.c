// Two launches side by side: how often each reads every element.
#include "ui/views/compare.h"

#include "ui/queries/check.h"
#include "ui/state/cursor.h"
#include "ui/views/layout.h"
#include "ui/views/patches.h"
#include "ui/views/timeline.h"
#include "ui/views/views.h"

#include <limits.h>

enum { HEAT_LEVELS = 24, FIGURES_HEIGHT = 84, BOTTOM_HEIGHT = 50 };

static const Comparer *comparer_of(const SceneState *state) {
    return state->settings.scene->comparer;
}

static bool check(const SceneState *state, Error *error) {
    return comparer_of(state)
               ? comparer_of(state)->check(state, error)
               : error_set(error, ERROR_NOT_APPLICABLE, "this scene has no two kernels to compare");
}

// Returns the number of steps in the comparison. In each step, both blocks run to the end of their
// next statement that has arithmetic.
static int steps_of(Focus *const foci[2]) {
    int steps = 0;
    for (int i = 0; i < 2; i++) {
        const Outline *outline = replay_outline(foci[i]->replay);
        steps = MAX(steps,
                    outline->statements.items[outline->statements.count - 1].after.math_statements);
    }
    return steps;
}

static int last_step(const SceneState *state, Scheduler *queries) {
    Settings pair[2];
    if (!comparer_of(state)->pair(state, pair))
        return check(state, &(Error){0}) ? LAST_STEP_PENDING : LAST_STEP_UNKNOWN;
    const Error *failure = NULL;
    Focus *foci[] = {cursor_focus(state, &pair[0], queries, &failure),
                     cursor_focus(state, &pair[1], queries, &failure)};
    return foci[0] && foci[1] ? steps_of(foci) : failure ? LAST_STEP_UNKNOWN : LAST_STEP_PENDING;
}

static void take_whole_launch(ComparedSide *side, Scheduler *queries) {
    const Counts *counts = check_counts(queries, &side->settings, NULL);
    Settings at_zero = settings_at_time_zero(&side->settings);
    const LaunchHeat *whole = query_ask(queries, &heat_query, &at_zero, NULL);
    side->heat = whole ? &whole->heat : NULL;
    side->is_counted = counts;
    if (!counts)
        return;
    side->is_estimate = !counts_are_exact(counts);
    side->values = counts->work.global[SIM_LOAD].values;
    side->bytes = counts->work.global[SIM_LOAD].bytes;
    side->flops = counts->work.flops;
    side->global = traffic_sum(counts->work.global);
    side->shared = traffic_sum(counts->work.shared);
}

// Fills in a side's figures with what its block has done by the end of `step`.
static void take_block(ComparedSide *side, Focus *focus, int step) {
    const Outline *outline = replay_outline(focus->replay);
    int index = 0;
    while (index + 1 < outline->statements.count &&
           outline->statements.items[index].after.math_statements < step)
        index++;
    focus_heat_to(focus, outline_ticks(outline, GRAIN_STATEMENT, index + 1).to);
    BlockTotals done = outline->statements.items[index].after;
    *side = (ComparedSide){
        .settings = side->settings,
        .name = side->name,
        .heat = &focus->heat,
        .is_counted = true,
        .is_estimate = false,
        .values = done.values,
        .bytes = done.bytes,
        .flops = done.flops,
    };
}

static void gather(Comparison *comparison, const Settings pair[2]) {
    Frame *frame = comparison->frame;
    Scheduler *queries = frame->from.queries;
    Focus *foci[] = {cursor_focus(frame->shown, &pair[0], queries, NULL),
                     cursor_focus(frame->shown, &pair[1], queries, NULL)};
    comparison->steps = foci[0] && foci[1] ? steps_of(foci) : 0;
    comparison->step = MIN(frame->shown->cursor.numbered_step, comparison->steps);
    for (int i = 0; i < 2; i++) {
        ComparedSide *side = &comparison->sides[i];
        *side =
            (ComparedSide){.settings = pair[i], .name = comparer_of(frame->shown)->name(&pair[i])};
        if (comparison->step && foci[i])
            take_block(side, foci[i], comparison->step);
        else
            take_whole_launch(side, queries);
        comparison->most_reads =
            MAX(comparison->most_reads, side->heat ? heat_most(side->heat) : 0);
    }
}

static PaintScale heat_scale(const Theme *theme) {
    return (PaintScale){.kind = SCALE_TINT,
                        .low = 0,
                        .high = 1,
                        .from = theme_tint(theme, theme->vermilion, 0.14F),
                        .to = theme->vermilion};
}

static int reads_at(const HeatMap *map, Dim3 cell) {
    return map->reads[(size_t)cell.y * (size_t)map->cols + (size_t)cell.x];
}

typedef struct {
    const HeatMap *map;
    int most;
    Color light;
} HeatLabels;

static CellLabel label_cell(const void *cell, Dim3 at, const void *context) {
    (void)cell;
    const HeatLabels *labels = context;
    int reads = reads_at(labels->map, at);
    return (CellLabel){.text = reads ? text_value(reads) : (Word){""},
                       .color = reads > 0.7 * labels->most ? labels->light : 0};
}

static void draw_heat(const Comparison *comparison, const BufferPanel *panel, const HeatMap *map) {
    Frame *frame = comparison->frame;
    Patches patches = patches_open(&panel->area);
    int least = INT_MAX;
    int most = 0;
    for (Dim3 at = {.x = 0, .y = map->first_row}; at.y < map->end_row; at.y++)
        for (at.x = map->first_col; at.x < map->end_col; at.x++) {
            int reads = reads_at(map, at);
            least = reads ? MIN(least, reads) : least;
            most = MAX(most, reads);
            if (reads)
                patches_set(&patches, at,
                            (int)DIVIDE_UP((int64_t)reads * HEAT_LEVELS, comparison->most_reads));
        }
    Shape shapes[HEAT_LEVELS + 1];
    PaintScale scale = heat_scale(frame->theme);
    for (int level = 0; level <= HEAT_LEVELS; level++)
        shapes[level] =
            (Shape){.fill = color_mix(scale.from, scale.to, (float)level / HEAT_LEVELS)};
    patches_fill(frame, &patches, shapes);
    patches_close(&patches);
    CellArea unread = panel->area;
    unread.buffer = -1;
    cells_label(
        frame, &unread, label_cell,
        &(HeatLabels){.map = map, .most = comparison->most_reads, .light = frame->theme->card});
    Text range = least < most ? text_format("%d–", least) : (Text){0};
    panel_name(frame, panel,
               most ? text_format("read %s%s×", range.s, text_count((uint64_t)most).s).s : "");
}

void compare_draw_figure(Frame *frame, Box *row, const char *label, const char *figure) {
    TextStyle small = {.face = FACE_TEXT, .size = 22, .color = frame->theme->muted};
    TextStyle large = {.face = FACE_MONO_STRONG, .size = strlen(figure) > 11 ? 26 : 36};
    Box box = cut_left(row, MIN(MAX(draw_width(&frame->draw, small, label),
                                    draw_width(&frame->draw, large, figure)) +
                                    28,
                                row->w));
    draw_text(&frame->draw, cut_top(&box, 44), large, frame_is_asking(frame) ? "?" : figure);
    draw_text(&frame->draw, cut_top(&box, 28), small, label);
}

void compare_draw_name(const Comparison *comparison, int side, Box *row, float width) {
    const ComparedSide *shown = &comparison->sides[side];
    Box name = cut_left(row, width);
    cut_right(&name, 26);
    draw_text(&comparison->frame->draw, cut_top(&name, 44),
              (TextStyle){.face = FACE_STRONG, .size = 38}, shown->name);
    compare_draw_figure(comparison->frame, row,
                        shown->is_estimate ? "loads, estimated" : "loads, counted",
                        shown->is_counted ? text_count(shown->values).s : "…");
}

void compare_draw_intensity(const Comparison *comparison, int side, Box *row) {
    const ComparedSide *shown = &comparison->sides[side];
    compare_draw_figure(
        comparison->frame, row, "FLOP per byte",
        shown->bytes ? text_format("%.2f", (double)shown->flops / (double)shown->bytes).s : "…");
}

static void draw_output(const Comparison *comparison, BufferPanel *panel, bool is_threads) {
    Frame *frame = comparison->frame;
    panel->area.is_capped = true;
    panel_paint(frame, panel);
    panel_name(frame, panel,
               !is_threads        ? "written"
               : comparison->step ? "one block"
                                  : "every block");
    Dim3 patch = launch_patch(plan_main_launch(&frame->run->plan));
    Dim3 at = cursor_cell(frame->shown);
    Box span = comparison->step && is_threads ? cells_span(&panel->area, at.x - at.x % patch.x,
                                                           at.y - at.y % patch.y, patch.x, patch.y)
                                              : cells_box(&panel->area);
    cells_mark(frame, &panel->area, box_inset(span, -1, -1),
               (Shape){.fill = color_fade(panel->color, 0.25F), .stroke = panel->color, .line = 3});
}

// The inputs are the plan's first buffers, so an input's index is also the index of its heat map.
static void draw_buffers(const Comparison *comparison, const ComparedSide *side, Box box) {
    Frame *frame = comparison->frame;
    const Plan *plan = &frame->run->plan;
    BufferLayout layout = layout_open(frame, box, (Point){0});
    for (int i = 0; i < layout_count(frame); i++) {
        BufferPanel *panel = &layout.panels[i];
        if (plan->buffers[i].writer >= plan_main_index(plan)) {
            draw_output(comparison, panel, panel == layout_threads(frame, &layout));
            continue;
        }
        layout_blank(frame, &panel->area, frame->theme->card);
        cells_register(frame, &panel->area);
        if (side->heat && i < side->heat->count && !frame_is_asking(frame))
            draw_heat(comparison, panel, &side->heat->maps[i]);
        else
            panel_name(frame, panel, "");
    }
}

static void draw_side(const Comparison *comparison, int index, Box box) {
    Frame *frame = comparison->frame;
    const Comparer *comparer = comparer_of(frame->shown);
    const ComparedSide *side = &comparison->sides[index];
    draw_shape(
        &frame->draw, box,
        (Shape){.fill = frame->theme->card, .stroke = frame->theme->edge, .line = 2, .radius = 14});
    box = box_inset(box, 22, 16);
    comparer->draw_figures(comparison, index, cut_top(&box, FIGURES_HEIGHT));
    const Run *shown = frame->run;
    const Settings *settings = frame->settings;
    Run own = {.plan = settings_plan(&side->settings)};
    if (comparer->has_own_buffers) {
        frame->run = &own;
        frame->settings = &side->settings;
    }
    draw_buffers(comparison, side, box);
    frame->run = shown;
    frame->settings = settings;
}

static void draw(Frame *frame) {
    const Comparer *comparer = comparer_of(frame->shown);
    Settings pair[2];
    if (!comparer->pair(frame->shown, pair)) {
        frame->caption = text_format("%s", comparer->waiting);
        return;
    }
    Comparison comparison = {.frame = frame};
    gather(&comparison, pair);
    Box box = frame->content;
    Box bottom = cut_bottom(&box, BOTTOM_HEIGHT);
    cut_bottom(&box, 6);
    draw_side(&comparison, 0, cut_left(&box, (box.w - GAP) / 2));
    cut_left(&box, GAP);
    draw_side(&comparison, 1, box);
    timeline_draw_bar(frame, cut_right(&bottom, box.w),
                      comparison.steps ? (double)comparison.step / comparison.steps : 0);
    widget_span(&frame->draw, &bottom,
                (TextStyle){.face = FACE_STRONG, .size = 23, .color = frame->theme->muted},
                "Reads from global memory");
    cut_left(&bottom, 24);
    if (comparison.most_reads && !frame_is_asking(frame))
        cells_legend(frame, &bottom, MIN(bottom.w - 40, 360), heat_scale(frame->theme), "0",
                     text_count((uint64_t)comparison.most_reads).s);
    frame->position = comparison.step
                          ? text_format("step %d of %d", comparison.step, comparison.steps)
                          : text_format("whole launch");
    comparer->describe(&comparison);
    if (!comparison.sides[0].is_counted || !comparison.sides[1].is_counted)
        frame->caption = text_format("Counting in the simulator…");
}

static const Hint hints[] = {{"← →", "step"}, {"Space", "play"}, {"+ -", "tile size"},
                             {"k", "kernel"}, {"c", "back"},     {0}};

const View compare_view = {
    .name = "compare",
    .key = 'c',
    .draw = draw,
    .hints = hints,
    .steps = STEPS_NUMBERED,
    .milliseconds = 200,
    .check = check,
    .last_step = last_step,
};
