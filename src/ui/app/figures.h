// A *figure* is a number about a launch that a lesson can quote by name, such as `loads` or
// `occupancy`. Figures are plain data.
#pragma once

#include "analysis/counts/named_counts.h"
#include "ui/settings/scene_table.h"
#include "ui/views/frame.h"

// Where a figure comes from.
typedef enum {
    FIGURE_FROM_COUNTS,    // the simulator's counts
    FIGURE_FROM_OUTCOME,   // the comparison of a buggy kernel's outputs with the correct ones
    FIGURE_FROM_OCCUPANCY, // the scene's `occupancy`
    FIGURE_FROM_TIMING,    // a measurement on the GPU, or the model's time if there is no GPU
    FIGURE_FROM_MODEL,     // the model of caches and time
} FigureSource;

typedef struct {
    FigureSource source;
    int which;               // which of that source's numbers it is, for figures.c
    const NamedCount *count; // in place of `which`, for a figure from the counts
} Figure;

// Looks a figure up by its name, in any case. Returns false if there is none.
bool figure_find(const char *name, Figure *figure);

// Fails, with the reason, if a launch has no such figure. The error calls it by `name`.
bool figure_check(Figure figure, const char *name, const Settings *settings,
                  const SceneTable *scenes, Error *error);

// Asks for a figure's value. Returns NaN until it is known. Sets `is_estimate` if the value comes
// from a sample of the blocks, and otherwise leaves it as it is.
double figure_value(const Frame *frame, Figure figure, const Settings *settings, bool *is_estimate);

// Writes a figure's value, with its unit if it has one.
Word figure_format(Figure figure, double value);

// Writes a number that has no unit, such as a ratio, with few enough digits to be read aloud.
Word figure_format_plain(double value);
