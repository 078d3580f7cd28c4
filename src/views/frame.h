// One frame, as a function of the state: a draw list, and the paintings that it refers to.
#pragma once

#include "device/painting.h"
#include "draw/widgets.h"
#include "queries/picture.h"
#include "state/state.h"

// Where cells lie along one direction of the page.
typedef struct {
    AxisId id;
    int count;
    float start, length;
    float room;   // the length that the axis may grow to when zoomed, keeping its centre
    double cell;  // the size of one cell
    double first; // the cell at `start`; the fraction is how much of it is out of view
} Axis;

// The visible part of one layer of a buffer.
typedef struct {
    Axis x, y;
    int buffer, layer; // `buffer` is -1 if the view shows no buffer
    bool is_capped;    // blocks from `cap` on are shown as not run yet
    int64_t cap;
    enum { CELLS_BUFFER, CELLS_THREADS, CELLS_BLOCKS } shows;
} CellView;

// A part of the page that does something when it is clicked.
typedef struct {
    Box box;
    bool (*follow)(SceneState *state, int value, Error *error);
    int value;
} Link;

// What a frame is made from.
typedef struct {
    const State *state;
    const Picture *picture;
    const Devices *devices;
    Scheduler *queries;
    Fonts *fonts;
    const char *status;
    bool is_thumbnail;
} FrameSources;

// A zeroed Frame is ready for frame_begin, which reuses its memory each time. Its owner frees it.
struct Frame {
    DrawList draw;
    Paintings paintings;
    ARRAY(CellView) views; // this and the next three lines are for the mouse's hit tests
    ARRAY(Link) links;
    Box timeline, thumbnails[MOST_SCENES];
    Settings asked;
    Error error; // set if reading a buffer from the device failed

    // What the scene reads as it draws:
    FrameSources from;
    const SceneState *view;
    const Settings *settings;
    const Run *run;
    const Theme *theme;
    Box content;
    // What the scene fills in:
    Text title, subtitle, caption;
    const Hint *hints; // NULL for the view's default hints
    Text position;     // the current step, for the status line
    // What stands below the picture: a lesson's question, and the caption or whatever replaces it.
    Text shown_question, shown_words;
};

// Empties the frame, so that it can be drawn from these sources.
void frame_begin(Frame *frame, FrameSources from);
void frame_free(Frame *frame);

// Whether the frame shows GPU measurements: there is a GPU, and the frame is not a thumbnail.
static inline bool frame_measures(const Frame *frame) {
    return frame->from.devices->gpu && !frame->from.is_thumbnail;
}

// Draws a card of bars that compare kernels. The bars are hidden while a lesson's question is
// unanswered.
void frame_compare(Frame *frame, Box box, const char *heading, const Bar *bars, int count);

// Formats a Dim3 as "x=3 y=1", with z as well if `deep` is set.
Text frame_xyz(Dim3 value, bool deep);

// Formats a ratio, with one decimal if it is below 10: "16" or "3.6".
Word frame_ratio(double ratio);
