// Two kernels side by side: how often each reads every element, and what that buys.
#include "scenes/cursor.h"
#include "scenes/studies/check.h"
#include "scenes/studies/timing.h"
#include "scenes/views/layout.h"
#include "scenes/views/patches.h"
#include "scenes/views/timeline.h"
#include "scenes/views/views.h"

#include <ctype.h>
#include <limits.h>
#include <math.h>

enum { HEAT_LEVELS = 24, FIGURES_HEIGHT = 84, NAME_WIDTH = 200, BOTTOM_HEIGHT = 50 };

typedef struct {
    Settings settings;
    const char *name;
    const Heat *heat; // NULL until it is known
    bool is_counted, is_estimate;
    uint64_t values, bytes, flops;
    double seconds;         // 0 with no GPU
    Traffic global, shared; // of a whole launch
} Side;

typedef struct {
    Frame *frame;
    Side sides[2];
    int step, steps, most_reads, timed_side;
} Comparison;

Word view_ratio(double ratio) {
    return text_value(ratio >= 10 ? round(ratio) : round(10 * ratio) / 10);
}

static const char *kernel_name(const Settings *settings) {
    return settings->capture ? settings->capture->kernel
                             : scene_get(settings->scene)->kernels[settings->kernel];
}

void view_cut_traffic(Frame *frame, Box *column) {
    Settings pair[2];
    if (!compared_pair(&frame->view->settings, pair) || frame->view->settings.bug ||
        frame->view->settings.capture)
        return;
    Box box = cut_bottom(column, CARD_EXTRA + 2 * 38);
    cut_bottom(column, GAP);
    const Error *failure = NULL;
    const Counts *counts[] = {check_counts(frame->from.queries, &pair[0], &failure),
                              check_counts(frame->from.queries, &pair[1], &failure)};
    if (!counts[0] || !counts[1]) {
        widget_paragraph(
            &frame->draw,
            widget_card(&frame->draw, box, failure ? "Not counted" : "Counting in the simulator…"),
            (Type){0}, failure ? failure->message : "");
        return;
    }
    Text figures[2];
    Bar bars[2];
    for (int i = 0; i < 2; i++) {
        uint64_t values = counts[i]->work.global[SIM_LOAD].values;
        figures[i] = text_format("%s", text_count(values).s);
        bars[i] = (Bar){
            kernel_name(&pair[i]),
            figures[i].s,
            (double)values,
            {pair[i].kernel == frame->settings->kernel ? frame->theme->green : frame->theme->edge}};
    }
    if (bars[0].amount > 1.05 * bars[1].amount)
        text_append(&figures[1], "  %s× fewer", view_ratio(bars[0].amount / bars[1].amount).s);
    Text heading = text_format(
        "Values loaded from global memory, %s",
        counts_are_exact(counts[0]) && counts_are_exact(counts[1]) ? "counted" : "estimated");
    frame_compare(frame, box, heading.s, bars, 2);
}

static void take_whole_launch(Side *side, Scheduler *queries) {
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

// Up to the end of the block's statement of that number among those with arithmetic.
static void take_block(Side *side, Focus *focus, int step) {
    const Outline *outline = replay_outline(focus->replay);
    int index = 0;
    while (index + 1 < outline->statements.count &&
           outline->statements.items[index].after.math_statements < step)
        index++;
    focus_heat_to(focus, outline_ticks(outline, GRAIN_STATEMENT, index + 1).to);
    BlockTotals done = outline->statements.items[index].after;
    *side = (Side){side->settings, side->name,  &focus->heat, true,
                   false,          done.values, done.bytes,   done.flops};
}

static void gather(Comparison *comparison) {
    Frame *frame = comparison->frame;
    Scheduler *queries = frame->from.queries;
    Settings pair[2];
    compared_pair(&frame->view->settings, pair);
    Focus *foci[] = {cursor_focus(frame->view, &pair[0], queries, NULL),
                     cursor_focus(frame->view, &pair[1], queries, NULL)};
    comparison->steps = foci[0] && foci[1] ? cursor_shared_steps(foci) : 0;
    comparison->step = MIN(frame->view->cursor.shared_step, comparison->steps);
    Settings timed = timing_settings(&pair[0]);
    const Timing *timing = frame_measures(frame) && !comparison->step && !pair[0].capture
                               ? query_ask(queries, &timing_query, &timed, NULL)
                               : NULL;
    for (int i = 0; i < 2; i++) {
        Side *side = &comparison->sides[i];
        *side = (Side){pair[i], kernel_name(&pair[i])};
        if (comparison->step && foci[i])
            take_block(side, foci[i], comparison->step);
        else
            take_whole_launch(side, queries);
        side->seconds = timing ? timing->seconds[pair[i].kernel] : 0;
        comparison->most_reads =
            MAX(comparison->most_reads, side->heat ? heat_most(side->heat) : 0);
    }
    comparison->timed_side = timing ? timing->side : 0;
}

static PaintScale heat_scale(const Theme *theme) {
    return (PaintScale){SCALE_TINT, 0, 1, theme_tint(theme, theme->vermilion, 0.14F),
                        theme->vermilion};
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
    return (CellLabel){reads ? text_value(reads) : (Word){""},
                       reads > 0.7 * labels->most ? labels->light : 0};
}

static void draw_heat(const Comparison *comparison, const BufferPanel *panel, const HeatMap *map) {
    Frame *frame = comparison->frame;
    Patches patches = patches_open(&panel->view);
    int least = INT_MAX, most = 0;
    for (Dim3 at = {0, map->first_row}; at.y < map->end_row; at.y++)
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
        shapes[level] = (Shape){color_mix(scale.from, scale.to, (float)level / HEAT_LEVELS)};
    patches_fill(frame, &patches, shapes);
    patches_close(&patches);
    CellView unread = panel->view;
    unread.buffer = -1;
    cells_label(frame, &unread, label_cell,
                &(HeatLabels){map, comparison->most_reads, frame->theme->card});
    Text range = least < most ? text_format("%d–", least) : (Text){0};
    panel_name(frame, panel,
               most ? text_format("read %s%s×", range.s, text_count((uint64_t)most).s).s : "");
}

static void draw_figure(Frame *frame, Box *row, const char *label, const char *figure) {
    Type small = {FACE_TEXT, 22, frame->theme->muted},
         large = {FACE_MONO_STRONG, strlen(figure) > 11 ? 26 : 36};
    Box box = cut_left(row, MIN(MAX(draw_width(&frame->draw, small, label),
                                    draw_width(&frame->draw, large, figure)) +
                                    28,
                                row->w));
    draw_text(&frame->draw, cut_top(&box, 44), large, figure);
    draw_text(&frame->draw, cut_top(&box, 28), small, label);
}

static void draw_figures(const Comparison *comparison, const Side *side, Box row) {
    Frame *frame = comparison->frame;
    Box name = cut_left(&row, MIN(side->settings.capture ? 2 * NAME_WIDTH : NAME_WIDTH,
                                  (side->settings.capture ? 0.3F : 0.23F) * row.w));
    cut_right(&name, 26);
    draw_text(&frame->draw, cut_top(&name, 44), (Type){FACE_STRONG, 38}, side->name);
    draw_figure(frame, &row, side->is_estimate ? "loads, estimated" : "loads, counted",
                side->is_counted ? text_count(side->values).s : "…");
    if (side->settings.capture && side->global.requests) {
        draw_figure(frame, &row, "sectors", text_count(side->global.pieces).s);
        draw_figure(frame, &row, "conflicts", text_count(traffic_excess(side->shared)).s);
        return;
    }
    draw_figure(frame, &row, "FLOP per byte",
                side->bytes ? text_format("%.2f", (double)side->flops / (double)side->bytes).s
                            : "…");
    if (side->seconds > 0)
        draw_figure(frame, &row, text_format("measured at %d", comparison->timed_side).s,
                    text_seconds(side->seconds).s);
}

static void draw_output(const Comparison *comparison, BufferPanel *panel, bool is_threads) {
    Frame *frame = comparison->frame;
    panel->view.is_capped = true;
    panel_paint(frame, panel);
    panel_name(frame, panel,
               !is_threads        ? "written"
               : comparison->step ? "one block"
                                  : "every block");
    Dim3 patch = launch_patch(plan_main_launch(&frame->run->plan)), at = cursor_cell(frame->view);
    Box span = comparison->step && is_threads ? cells_span(&panel->view, at.x - at.x % patch.x,
                                                           at.y - at.y % patch.y, patch.x, patch.y)
                                              : cells_box(&panel->view);
    cells_mark(frame, &panel->view, box_inset(span, -1, -1),
               (Shape){color_fade(panel->color, 0.25F), panel->color, 3});
}

// Inputs come first, in the order of their heat maps.
static void draw_buffers(const Comparison *comparison, const Side *side, Box box) {
    Frame *frame = comparison->frame;
    const Plan *plan = &frame->run->plan;
    BufferLayout layout = layout_open(frame, box, (Point){0});
    for (int i = 0; i < layout_count(frame); i++) {
        BufferPanel *panel = &layout.panels[i];
        if (plan->buffers[i].writer >= plan_main_index(plan)) {
            draw_output(comparison, panel, &panel->view == layout_threads(frame, &layout));
            continue;
        }
        layout_blank(frame, &panel->view, frame->theme->card);
        *ARRAY_PUSH(&frame->views) = panel->view;
        if (side->heat && i < side->heat->count)
            draw_heat(comparison, panel, &side->heat->maps[i]);
        else
            panel_name(frame, panel, "");
    }
}

static void draw_side(const Comparison *comparison, const Side *side, Box box) {
    Frame *frame = comparison->frame;
    draw_shape(&frame->draw, box, (Shape){frame->theme->card, frame->theme->edge, 2, 14});
    box = box_inset(box, 22, 16);
    draw_figures(comparison, side, cut_top(&box, FIGURES_HEIGHT));
    // Two launches of a program have buffers of their own.
    const Run *shown = frame->run;
    const Settings *settings = frame->settings;
    Run own = {.plan = settings_plan(&side->settings)};
    if (side->settings.capture) {
        frame->run = &own;
        frame->settings = &side->settings;
    }
    draw_buffers(comparison, side, box);
    frame->run = shown;
    frame->settings = settings;
}

static double sectors_a_request(const Counts *counts) {
    return (double)counts->work.global[SIM_LOAD].pieces /
           (double)counts->work.global[SIM_LOAD].requests;
}

// The loads are counted again at the size that was timed.
static Text explain_speed(const Comparison *comparison) {
    const Side *sides = comparison->sides;
    const Counts *counts[2];
    for (int i = 0; i < 2; i++) {
        Settings timed = timing_at(&sides[i].settings, comparison->timed_side);
        counts[i] = check_counts(comparison->frame->from.queries, &timed, NULL);
    }
    if (!counts[0] || !counts[1])
        return (Text){0};
    const Traffic *plain = &counts[0]->work.global[SIM_LOAD];
    double fewer = (double)plain->values / (double)counts[1]->work.global[SIM_LOAD].values,
           faster = sides[0].seconds / sides[1].seconds;
    Text text = text_format(
        "At size %d, %s loads %s× fewer values and is %s× %s: ", comparison->timed_side,
        sides[1].name, view_ratio(fewer).s, view_ratio(faster >= 1 ? faster : 1 / faster).s,
        faster >= 1 ? "faster" : "slower");
    if (plain->pieces > 3 * plain->ideal)
        text_append(
            &text,
            "caches serve most of %s's repeated reads, but each request is spread over %s sectors.",
            sides[0].name, view_ratio(sectors_a_request(counts[0])).s);
    else
        text_append(&text,
                    "caches already serve most of %s's repeated reads, and barriers and shared "
                    "reads take time.",
                    sides[0].name);
    return text;
}

static Text caption(const Comparison *comparison) {
    const Side *sides = comparison->sides;
    if (!sides[0].is_counted || !sides[1].is_counted)
        return text_format("Counting in the simulator…");
    if (sides[0].settings.capture && !comparison->step)
        return text_format("%s moves %s of global memory and has %s; %s moves %s and has %s.",
                           sides[0].name, text_plural(sides[0].global.pieces, "sector").s,
                           text_plural(traffic_excess(sides[0].shared), "bank conflict").s,
                           sides[1].name, text_count(sides[1].global.pieces).s,
                           text_count(traffic_excess(sides[1].shared)).s);
    if (sides[0].settings.capture)
        return text_format(
            "So far, one block of %s has loaded %s from global memory, and one of %s %s.",
            sides[0].name, text_plural(sides[0].values, "value").s, sides[1].name,
            text_count(sides[1].values).s);
    if (comparison->step)
        return text_format("After %s of %s products for each output, the %s block has loaded %s, "
                           "and the %s one %s.",
                           text_count((uint64_t)comparison->step).s,
                           text_count((uint64_t)comparison->steps).s, sides[0].name,
                           text_plural(sides[0].values, "value").s, sides[1].name,
                           text_count(sides[1].values).s);
    Text text = comparison->timed_side ? explain_speed(comparison) : (Text){0};
    if (*text.s)
        return text;
    double fewer = (double)sides[0].values / (double)sides[1].values;
    text = fewer > 1.05
               ? text_format("The %s kernel loads %s× fewer values: a block reads each once, and "
                             "its threads share it.",
                             sides[1].name, view_ratio(fewer).s)
               : text_format(
                     "Both load about as many values: at this size a tile has nothing to share.");
    if (sides[0].heat && !sides[0].heat->count)
        text_append(&text, " This launch is too large to map: step on to see one block.");
    return text;
}

void view_draw_comparison(Frame *frame) {
    Comparison comparison = {frame};
    const Settings *settings = &frame->view->settings;
    if (settings->capture && !settings->compared) {
        frame->caption = text_format("Running the program for its other launch…");
        return;
    }
    gather(&comparison);
    Box box = frame->content, bottom = cut_bottom(&box, BOTTOM_HEIGHT);
    cut_bottom(&box, 6);
    draw_side(&comparison, &comparison.sides[0], cut_left(&box, (box.w - GAP) / 2));
    cut_left(&box, GAP);
    draw_side(&comparison, &comparison.sides[1], box);
    timeline_draw_bar(frame, cut_right(&bottom, box.w),
                      comparison.steps ? (double)comparison.step / comparison.steps : 0);
    widget_span(&frame->draw, &bottom, (Type){FACE_STRONG, 23, frame->theme->muted},
                "Reads from global memory");
    cut_left(&bottom, 24);
    if (comparison.most_reads)
        cells_legend(frame, &bottom, MIN(bottom.w - 40, 360), heat_scale(frame->theme), "0",
                     text_count((uint64_t)comparison.most_reads).s);
    frame->title =
        text_format("%c%s against %s", toupper((unsigned char)comparison.sides[0].name[0]),
                    comparison.sides[0].name + 1, comparison.sides[1].name);
    if (settings->capture) {
        frame->title =
            text_format("%s against %s", comparison.sides[0].name, comparison.sides[1].name);
        frame->subtitle =
            text_format("launches %lld and %lld",
                        (long long)comparison.sides[0].settings.capture->record.number,
                        (long long)comparison.sides[1].settings.capture->record.number);
    }
    frame->position = comparison.step
                          ? text_format("step %d of %d", comparison.step, comparison.steps)
                          : text_format("whole launch");
    frame->caption = caption(&comparison);
}
