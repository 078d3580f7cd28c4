// Two launches of a program side by side, by their sectors and bank conflicts.
#include "ui/scenes/program/program.h"
#include "ui/views/compare.h"

enum { NAME_WIDTH = 400 };

static bool check(const SceneState *state, Error *error) {
    return program_capture_of(&state->settings)->launch_count > 1 ||
           error_set(error, ERROR_NOT_APPLICABLE,
                     "the program has no other launch to compare with");
}

static bool pair_of(const SceneState *state, Settings pair[2]) {
    const Capture *shown = program_capture_of(&state->settings);
    const Capture *other = program_shown(state)->compared;
    pair[0] = pair[1] = state->settings;
    if (other)
        pair[other->record.number > shown->record.number].capture = other;
    return other;
}

static const char *kernel_name(const Settings *settings) {
    return program_capture_of(settings)->kernel;
}

static void draw_figures(const Comparison *comparison, int index, Box row) {
    const ComparedSide *side = &comparison->sides[index];
    compare_draw_name(comparison, index, &row, MIN(NAME_WIDTH, 0.3F * row.w));
    if (!side->global.requests) {
        compare_draw_intensity(comparison, index, &row);
        return;
    }
    compare_draw_figure(comparison->frame, &row, "sectors", text_count(side->global.pieces).s);
    compare_draw_figure(comparison->frame, &row, "conflicts",
                        text_count(traffic_excess(side->shared)).s);
}

static Text caption(const Comparison *comparison) {
    const ComparedSide *sides = comparison->sides;
    if (!comparison->step)
        return text_format("%s moves %s of global memory and has %s; %s moves %s and has %s.",
                           sides[0].name, text_plural(sides[0].global.pieces, "sector").s,
                           text_plural(traffic_excess(sides[0].shared), "bank conflict").s,
                           sides[1].name, text_count(sides[1].global.pieces).s,
                           text_count(traffic_excess(sides[1].shared)).s);
    return text_format(
        "So far, one block of %s has loaded %s from global memory, and one of %s %s.",
        sides[0].name, text_plural(sides[0].values, "value").s, sides[1].name,
        text_count(sides[1].values).s);
}

static void describe(const Comparison *comparison) {
    const ComparedSide *sides = comparison->sides;
    Frame *frame = comparison->frame;
    frame->title = text_format("%s against %s", sides[0].name, sides[1].name);
    frame->subtitle = text_format("launches %lld and %lld",
                                  (long long)program_capture_of(&sides[0].settings)->record.number,
                                  (long long)program_capture_of(&sides[1].settings)->record.number);
    frame->caption = caption(comparison);
}

const Comparer program_comparer = {
    .check = check,
    .pair = pair_of,
    .name = kernel_name,
    .draw_figures = draw_figures,
    .describe = describe,
    .waiting = "Running the program for its other launch…",
    .has_own_buffers = true,
};
