// A *figure* is a number about a launch that a lesson can quote by name, such as `loads`. Every
// count that `stats` reports is one, and the table below adds the rest. Its *source* is the
// simulator's counts, the occupancy, a timing, the model of time and caches, or the *outcome*: how
// a deliberate bug's outputs differ from the correct ones.
//
// Values are worked out in the background, and are NaN until they are known. So a slide appears at
// once, and its figures fill in as they are found.
#include "ui/app/figures.h"

#include "ui/queries/check.h"
#include "ui/views/times.h"

#include <math.h>
#include <strings.h>

// A figure's `which` picks one of its source's numbers. It is one of these, or for an outcome a
// CellFate, which says what became of an output.
enum { OCCUPANCY_PERCENT, OCCUPANCY_BLOCKS };
enum { MODEL_TIME, MODEL_L1_BYTES, MODEL_L2_BYTES, MODEL_DRAM_BYTES };

static const struct {
    const char *name;
    FigureSource source;
    int which;
} named_figures[] = {
    {"wrong", FIGURE_FROM_OUTCOME, CELL_WRONG},
    {"unwritten", FIGURE_FROM_OUTCOME, CELL_UNWRITTEN},
    {"out-of-bounds", FIGURE_FROM_OUTCOME, CELL_STRAY},
    {"occupancy", FIGURE_FROM_OCCUPANCY, OCCUPANCY_PERCENT},
    {"blocks-per-sm", FIGURE_FROM_OCCUPANCY, OCCUPANCY_BLOCKS},
    {"time", FIGURE_FROM_TIMING, 0},
    {"modelled-time", FIGURE_FROM_MODEL, MODEL_TIME},
    {"l1-bytes", FIGURE_FROM_MODEL, MODEL_L1_BYTES},
    {"l2-bytes", FIGURE_FROM_MODEL, MODEL_L2_BYTES},
    {"dram-bytes", FIGURE_FROM_MODEL, MODEL_DRAM_BYTES},
};

bool figure_find(const char *name, Figure *figure) {
    for (int i = 0; i < COUNT_OF(named_figures); i++) {
        if (strcasecmp(named_figures[i].name, name) == 0) {
            *figure = (Figure){.source = named_figures[i].source, .which = named_figures[i].which};
            return true;
        }
    }
    *figure = (Figure){.source = FIGURE_FROM_COUNTS, .count = named_count_find(name)};
    return figure->count != NULL;
}

static bool has_occupancy(const Scene *scene) {
    return scene->occupancy != NULL;
}

// Fails, with the reason, if a launch has no such figure. The error calls it by `name`.
bool figure_check(Figure figure, const char *name, const Settings *settings,
                  const SceneTable *scenes, Error *error) {
    const Scene *scene = settings->scene;
    if (figure.source == FIGURE_FROM_OUTCOME && !settings->bug)
        return error_set(error, ERROR_NOT_APPLICABLE, "{%s} needs --break", name);
    if (figure.source == FIGURE_FROM_OCCUPANCY && !has_occupancy(scene))
        return error_set(error, ERROR_NOT_APPLICABLE, "{%s} needs the %s scene", name,
                         scene_find(scenes, has_occupancy)->name);
    if (figure.source == FIGURE_FROM_TIMING && !scene->timed_sides[0])
        return error_set(error, ERROR_NOT_APPLICABLE, "{%s} needs a scene that is timed", name);
    if (figure.source == FIGURE_FROM_MODEL && (settings->bug || scene->underlying))
        return error_set(error, ERROR_NOT_APPLICABLE,
                         "{%s} needs a correct kernel, in its own scene", name);
    return true;
}

static double occupancy_value(const Frame *frame, int which, const Settings *settings) {
    Occupancy occupancy = settings->scene->occupancy(frame->from.devices, settings);
    if (which == OCCUPANCY_BLOCKS)
        return occupancy.blocks;
    return 100.0 * occupancy.warps / MAX(occupancy.most_warps, 1);
}

// Returns the kernel's seconds at a size that fills a GPU: measured if there is one, or else
// modelled.
static double timed_value(const Frame *frame, const Settings *settings) {
    KernelTimes times = times_at_full_size(frame, settings, &timing_query);
    double seconds = times_best(frame, &times);
    return seconds > 0 ? seconds : NAN;
}

static double modelled_value(const Frame *frame, int which, const Settings *settings) {
    const Forecast *forecast = times_forecast(frame, settings, NULL);
    if (!forecast)
        return NAN;

    switch (which) {
    case MODEL_TIME: return forecast->seconds;
    case MODEL_L1_BYTES: return forecast->totals.read_sectors * SECTOR_BYTES;
    case MODEL_L2_BYTES: return forecast->traffic.l2_read_sectors * SECTOR_BYTES;
    default: return forecast->traffic.dram_read_bytes;
    }
}

// Returns a figure from the counts or from the outcome, both of which come from running the launch.
static double simulated_value(const Frame *frame, Figure figure, const Settings *settings,
                              bool *is_estimate) {
    const Counts *counts = check_counts(frame->from.queries, settings, NULL);
    if (!counts)
        return NAN;
    if (!counts_are_exact(counts))
        *is_estimate = true;
    if (figure.source == FIGURE_FROM_COUNTS)
        return named_count_value(figure.count, counts);

    // A launch with a bug gets its counts from its check, so that is known by now.
    const Check *check = query_ask(frame->from.queries, &check_query, settings, NULL);
    return (double)check->outcome.counts[figure.which];
}

// Asks for a figure's value. Sets `is_estimate` if it comes from a sample of the blocks.
double figure_value(const Frame *frame, Figure figure, const Settings *settings,
                    bool *is_estimate) {
    switch (figure.source) {
    case FIGURE_FROM_OCCUPANCY: return occupancy_value(frame, figure.which, settings);
    case FIGURE_FROM_TIMING: return timed_value(frame, settings);
    case FIGURE_FROM_MODEL: return modelled_value(frame, figure.which, settings);
    default: return simulated_value(frame, figure, settings, is_estimate);
    }
}

Word figure_format(Figure figure, double value) {
    if (figure.source == FIGURE_FROM_TIMING)
        return text_seconds(value);
    if (figure.source == FIGURE_FROM_MODEL)
        return figure.which == MODEL_TIME ? text_seconds(value) : text_bytes((uint64_t)value);
    return figure_format_plain(value);
}

// Writes a number with no unit. A large one gets no decimals, a middling one gets one, and a
// fraction gets two.
Word figure_format_plain(double value) {
    if (value >= 100)
        return text_count((uint64_t)llround(value));
    if (value >= 1)
        return text_value(round(10 * value) / 10);
    return text_value(round(100 * value) / 100);
}
