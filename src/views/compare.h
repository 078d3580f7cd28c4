// What the compare view needs from a scene, and the figures that it gives back to be put in words.
#pragma once

#include "analysis/counters.h"
#include "analysis/heat.h"
#include "views/frame.h"

// One of the two launches: all of it at step 0, and after that one block so far.
typedef struct {
    Settings settings;
    const char *name;
    const Heat *heat; // NULL until it is known
    bool is_counted, is_estimate;
    uint64_t values, bytes, flops; // the first two are loaded from global memory
    Traffic global, shared;        // only of a whole launch
} ComparedSide;

typedef struct {
    Frame *frame;
    ComparedSide sides[2];
    int step, steps; // a step ends with a statement that has arithmetic
    int most_reads;  // of any element, on either side
} Comparison;

struct Comparer {
    // Fails, with the reason, if there is nothing to compare with.
    bool (*check)(const SceneState *state, Error *error);
    // The two launches, the plainer or earlier first. False if they are not both there.
    bool (*pair)(const SceneState *state, Settings pair[2]);
    const char *(*name)(const Settings *settings);
    // The side's name and figures, in a row above its buffers.
    void (*draw_figures)(const Comparison *comparison, int side, Box row);
    void (*describe)(const Comparison *comparison); // sets the frame's title and caption
    const char *waiting;  // the caption while `pair` is false, if `check` has passed
    bool has_own_buffers; // each side has, and they are not those of the picture
};

// These take their room from the left of the row. The first draws the name and the loads.
void compare_draw_name(const Comparison *comparison, int side, Box *row, float width);
void compare_draw_figure(Frame *frame, Box *row, const char *label, const char *figure);

// FLOP per byte loaded.
void compare_draw_intensity(const Comparison *comparison, int side, Box *row);
