// Compares the tiled kernel with the naive or swapped one: how much each loads, and how fast it
// runs.
#include "analysis/timing/words.h"
#include "ui/queries/check.h"
#include "ui/scenes/matmul/matmul.h"
#include "ui/views/compare.h"
#include "ui/views/times.h"

#include <ctype.h>
#include <math.h>

enum { NAME_WIDTH = 200, CARD_HEIGHT = CARD_EXTRA + 2 * 38 };

static bool pair_of(const SceneState *state, Settings pair[2]) {
    pair[0] = pair[1] = settings_without_bug(&state->settings);
    pair[0].kernel = pair[0].kernel == MATMUL_TILED ? MATMUL_NAIVE : pair[0].kernel;
    pair[1].kernel = MATMUL_TILED;
    return !matmul_is_rung(&state->settings) && settings_check(&pair[1], &(Error){0});
}

static bool check(const SceneState *state, Error *error) {
    Settings pair[2];
    if (state->settings.bug)
        return error_set(error, ERROR_NOT_APPLICABLE, "only correct kernels are compared");
    if (matmul_is_rung(&state->settings))
        return error_set(error, ERROR_NOT_APPLICABLE,
                         "this kernel is compared in the ladder; V opens it");
    return pair_of(state, pair) || settings_check(&pair[1], error);
}

static const char *kernel_name(const Settings *settings) {
    return matmul_scene.kernels[settings->kernel];
}

static void draw_modelled(Frame *frame, Box row, const Settings pair[2]) {
    Text text = {0};
    for (int i = 0; i < 2; i++) {
        KernelTimes times = times_at_full_size(frame, &pair[i], &timing_query);
        if (i == 0)
            text = text_format("At size %d, %s:", times.side, times_origin(frame).s);
        text_append(&text, "%s %s %s", i ? "," : "", kernel_name(&pair[i]),
                    times.forecast ? text_seconds(times.forecast->seconds).s : "…");
    }
    draw_text(&frame->draw, row, (TextStyle){0}, text.s);
}

static void draw_measured(Frame *frame, Box box, const Settings pair[2]) {
    const Error *failure = NULL;
    Settings timed = timing_settings(frame->settings);
    const Timing *timing = query_ask(frame->from.queries, &timing_query, &timed, &failure);
    if (!timing) {
        Box inside =
            widget_card(&frame->draw, box, failure ? "Not measured" : "Measuring on the GPU…");
        widget_paragraph(&frame->draw, inside, (TextStyle){0}, failure ? failure->message : "");
        return;
    }
    Text figures[2];
    Bar bars[2];
    for (int i = 0; i < 2; i++) {
        double seconds = timing->seconds[pair[i].kernel];
        double rate = seconds > 0 ? 2 * pow(timing->side, 3) / seconds : 0;
        figures[i] =
            rate > 0 ? text_format("%s GFLOP/s, %s", text_count((uint64_t)llround(rate / 1e9)).s,
                                   text_seconds(seconds).s)
                     : text_format("needs a square block");
        bars[i] = (Bar){
            .label = kernel_name(&pair[i]),
            .figure = figures[i].s,
            .amount = rate,
            .shape = frame_bar(frame, pair[i].kernel == frame->settings->kernel),
        };
    }
    Box inside = widget_card(
        &frame->draw, box,
        text_format("Measured on the GPU at M=K=N=%d, median of %d", timing->side, TIMED_RUNS).s);
    draw_modelled(frame, cut_bottom(&inside, ROW), pair);
    widget_bars(&frame->draw, inside, bars, 2);
}

static void draw_traffic(Frame *frame, Box box, const Settings pair[2], bool has_times) {
    const Error *failure = NULL;
    const Counts *counts[] = {check_counts(frame->from.queries, &pair[0], &failure),
                              check_counts(frame->from.queries, &pair[1], &failure)};
    if (!counts[0] || !counts[1]) {
        widget_paragraph(
            &frame->draw,
            widget_card(&frame->draw, box, failure ? "Not counted" : "Counting in the simulator…"),
            (TextStyle){0}, failure ? failure->message : "");
        return;
    }
    Text figures[2];
    Bar bars[2];
    for (int i = 0; i < 2; i++) {
        uint64_t values = counts[i]->work.global[SIM_LOAD].values;
        figures[i] = text_format("%s", text_count(values).s);
        bars[i] = (Bar){
            .label = kernel_name(&pair[i]),
            .figure = figures[i].s,
            .amount = (double)values,
            .shape = frame_bar(frame, pair[i].kernel == frame->settings->kernel),
        };
    }
    if (bars[0].amount > 1.05 * bars[1].amount)
        text_append(&figures[1], "  %s× fewer", frame_ratio(bars[0].amount / bars[1].amount).s);
    Text heading = text_format(
        "Values loaded from global memory, %s",
        counts_are_exact(counts[0]) && counts_are_exact(counts[1]) ? "counted" : "estimated");
    Box inside = widget_card(&frame->draw, box, heading.s);
    if (has_times)
        draw_modelled(frame, cut_bottom(&inside, ROW), pair);
    widget_bars(&frame->draw, inside, bars, 2);
}

void matmul_cut_traffic(Frame *frame, Box *column) {
    Settings pair[2];
    Box box;
    if (pair_of(frame->shown, pair) && !frame->shown->settings.bug &&
        frame_cut_card(frame, column, CARD_COUNTS, CARD_HEIGHT, &box))
        draw_traffic(frame, box, pair, false);
}

void matmul_cut_times(Frame *frame, Box *column) {
    Settings pair[2];
    Box box;
    bool has_pair = pair_of(frame->shown, pair);
    if (matmul_is_rung(frame->settings) || (!has_pair && !frame_measures(frame)) ||
        !frame_cut_card(frame, column, CARD_COUNTS, CARD_HEIGHT + ROW, &box))
        return;
    if (frame_measures(frame))
        draw_measured(frame, box, pair);
    else
        draw_traffic(frame, box, pair, true);
}

static KernelTimes times_of(const Comparison *comparison, int side) {
    return comparison->step || !frame_shows(comparison->frame, CARD_COUNTS)
               ? (KernelTimes){0}
               : times_at_full_size(comparison->frame, &comparison->sides[side].settings,
                                    &timing_query);
}

static void draw_figures(const Comparison *comparison, int side, Box row) {
    compare_draw_name(comparison, side, &row, MIN(NAME_WIDTH, 0.23F * row.w));
    KernelTimes times = times_of(comparison, side);
    if (times.measured > 0)
        compare_draw_figure(comparison->frame, &row, text_format("measured at %d", times.side).s,
                            text_seconds(times.measured).s);
    else
        compare_draw_intensity(comparison, side, &row);
    if (times.forecast)
        compare_draw_figure(comparison->frame, &row,
                            times.measured > 0 ? "modelled"
                                               : text_format("modelled at %d", times.side).s,
                            text_seconds(times.forecast->seconds).s);
}

// Returns a caption that relates the loads saved to the speedup. The loads are counted again at the
// size that was timed.
static Text explain_speed(const Comparison *comparison) {
    const ComparedSide *sides = comparison->sides;
    Frame *frame = comparison->frame;
    KernelTimes times[2];
    const Counts *counts[2];
    for (int i = 0; i < 2; i++) {
        times[i] = times_of(comparison, i);
        if (!times[i].forecast ||
            !(counts[i] = check_counts(frame->from.queries, &times[i].settings, NULL)))
            return (Text){0};
    }
    const Forecast *plain = times[0].forecast;
    double fewer = (double)counts[0]->work.global[SIM_LOAD].values /
                   (double)counts[1]->work.global[SIM_LOAD].values;
    double faster = times_best(frame, &times[0]) / times_best(frame, &times[1]);
    return text_format(
        "At size %d, %s loads %s× fewer values and is %s× %s, as %s. The L1 already serves %.0f%% "
        "of %s's reads, "
        "and %s is limited by %s.",
        times[0].side, sides[1].name, frame_ratio(fewer).s,
        frame_ratio(faster >= 1 ? faster : 1 / faster).s, faster >= 1 ? "faster" : "slower",
        frame_measures(frame) ? "measured" : times_origin(frame).s,
        floor(100 - 100 * plain->traffic.l2_read_sectors / plain->totals.read_sectors),
        sides[0].name, sides[1].name,
        forecast_bound_label(times[1].forecast, (Bound)times[1].forecast->limit));
}

static Text caption(const Comparison *comparison) {
    const ComparedSide *sides = comparison->sides;
    if (comparison->step)
        return text_format("After %s of %s products for each output, the %s block has loaded %s, "
                           "and the %s one %s.",
                           text_count((uint64_t)comparison->step).s,
                           text_count((uint64_t)comparison->steps).s, sides[0].name,
                           text_plural(sides[0].values, "value").s, sides[1].name,
                           text_count(sides[1].values).s);
    Text text = explain_speed(comparison);
    if (*text.s)
        return text;
    double fewer = (double)sides[0].values / (double)sides[1].values;
    text = fewer > 1.05
               ? text_format("The %s kernel loads %s× fewer values: a block reads each once, and "
                             "its threads share it.",
                             sides[1].name, frame_ratio(fewer).s)
               : text_format(
                     "Both load about as many values: at this size a tile has nothing to share.");
    if (sides[0].heat && !sides[0].heat->count)
        text_append(&text, " This launch is too large to map: step on to see one block.");
    return text;
}

static void describe(const Comparison *comparison) {
    const ComparedSide *sides = comparison->sides;
    comparison->frame->title =
        text_format("%c%s against %s", toupper((unsigned char)*sides[0].name), sides[0].name + 1,
                    sides[1].name);
    if (times_of(comparison, 0).measured > 0) // otherwise the caption names the card
        text_append(&comparison->frame->subtitle, "   %s", times_origin(comparison->frame).s);
    if (sides[0].is_counted && sides[1].is_counted)
        comparison->frame->caption = caption(comparison);
}

const Comparer matmul_comparer = {.check = check,
                                  .pair = pair_of,
                                  .name = kernel_name,
                                  .draw_figures = draw_figures,
                                  .describe = describe};
