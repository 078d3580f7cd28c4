// Compares the tiled kernel with the naive or swapped one: how much each loads, and how fast it
// runs.
#include "queries/check.h"
#include "queries/timing.h"
#include "scenes/matmul/matmul.h"
#include "views/compare.h"

#include <ctype.h>

enum { NAME_WIDTH = 200 };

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

void matmul_cut_traffic(Frame *frame, Box *column) {
    Settings pair[2];
    Box box;
    if (!pair_of(frame->view, pair) || frame->view->settings.bug ||
        !frame_cut_card(frame, column, CARD_COUNTS, CARD_EXTRA + 2 * 38, &box))
        return;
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
        bars[i] = (Bar){kernel_name(&pair[i]), figures[i].s, (double)values,
                        frame_bar(frame, pair[i].kernel == frame->settings->kernel)};
    }
    if (bars[0].amount > 1.05 * bars[1].amount)
        text_append(&figures[1], "  %s× fewer", frame_ratio(bars[0].amount / bars[1].amount).s);
    Text heading = text_format(
        "Values loaded from global memory, %s",
        counts_are_exact(counts[0]) && counts_are_exact(counts[1]) ? "counted" : "estimated");
    widget_bars(&frame->draw, widget_card(&frame->draw, box, heading.s), bars, 2);
}

// Returns the kernels' times, or NULL if there is no GPU, while stepping, or until they are
// measured.
static const Timing *timing_of(const Comparison *comparison) {
    Settings timed = timing_settings(&comparison->sides[0].settings);
    return frame_measures(comparison->frame) && !comparison->step
               ? query_ask(comparison->frame->from.queries, &timing_query, &timed, NULL)
               : NULL;
}

static void draw_figures(const Comparison *comparison, int side, Box row) {
    compare_draw_name(comparison, side, &row, MIN(NAME_WIDTH, 0.23F * row.w));
    compare_draw_intensity(comparison, side, &row);
    const Timing *timing = timing_of(comparison);
    double seconds = timing ? timing->seconds[comparison->sides[side].settings.kernel] : 0;
    if (timing && seconds > 0)
        compare_draw_figure(comparison->frame, &row, text_format("measured at %d", timing->side).s,
                            text_seconds(seconds).s);
}

static double sectors_a_request(const Counts *counts) {
    return (double)counts->work.global[SIM_LOAD].pieces /
           (double)counts->work.global[SIM_LOAD].requests;
}

// Returns a caption that relates the loads saved to the measured speedup. The loads are counted
// again at the size that was timed.
static Text explain_speed(const Comparison *comparison, const Timing *timing) {
    const ComparedSide *sides = comparison->sides;
    const Counts *counts[2];
    for (int i = 0; i < 2; i++) {
        Settings timed = timing_at(&sides[i].settings, timing->side);
        counts[i] = check_counts(comparison->frame->from.queries, &timed, NULL);
    }
    if (!counts[0] || !counts[1])
        return (Text){0};
    const Traffic *plain = &counts[0]->work.global[SIM_LOAD];
    double fewer = (double)plain->values / (double)counts[1]->work.global[SIM_LOAD].values,
           faster = timing->seconds[sides[0].settings.kernel] /
                    timing->seconds[sides[1].settings.kernel];
    Text text = text_format("At size %d, %s loads %s× fewer values and is %s× %s: ", timing->side,
                            sides[1].name, frame_ratio(fewer).s,
                            frame_ratio(faster >= 1 ? faster : 1 / faster).s,
                            faster >= 1 ? "faster" : "slower");
    if (plain->pieces > 3 * plain->ideal)
        text_append(
            &text,
            "caches serve most of %s's repeated reads, but each request is spread over %s sectors.",
            sides[0].name, frame_ratio(sectors_a_request(counts[0])).s);
    else
        text_append(&text,
                    "caches already serve most of %s's repeated reads, and barriers and shared "
                    "reads take time.",
                    sides[0].name);
    return text;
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
    const Timing *timing = timing_of(comparison);
    Text text = timing ? explain_speed(comparison, timing) : (Text){0};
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
    if (sides[0].is_counted && sides[1].is_counted)
        comparison->frame->caption = caption(comparison);
}

const Comparer matmul_comparer = {check, pair_of, kernel_name, draw_figures, describe};
