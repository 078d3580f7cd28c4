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
    float room;   // the length that it may grow to, about its middle
    double cell;  // the size of one
    double first; // the cell at `start`, with the part of it that is out of view
} Axis;

// A window on one layer of a buffer.
typedef struct {
    Axis x, y;
    int buffer, layer; // buffer -1 is none
    bool is_capped;    // blocks from `cap` on are shown as not run yet
    int64_t cap;
    enum { CELLS_BUFFER, CELLS_THREADS, CELLS_BLOCKS } shows;
} CellView;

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

// Zero is ready to begin. Its owner frees it, and beginning again reuses its memory.
struct Frame {
    DrawList draw;
    Paintings paintings;
    ARRAY(CellView) views; // these are for the mouse
    Box timeline, thumbnails[MOST_SCENES];
    Settings asked;
    Error error; // from reading the buffers

    // For the scene that is drawing:
    FrameSources from;
    const SceneState *view;
    const Settings *settings;
    const Run *run;
    const Theme *theme;
    Box content;
    // and for it to fill in:
    Text title, subtitle, caption;
    const Hint *hints; // if not the usual ones
    Text position;     // in the run, for the status line
};

// Empties the frame, so that it can be drawn from these sources.
void frame_begin(Frame *frame, FrameSources from);
void frame_free(Frame *frame);

// Whether to show what a GPU measures.
static inline bool frame_measures(const Frame *frame) {
    return frame->from.devices->gpu && !frame->from.is_thumbnail;
}

// A card that compares kernels. It keeps its figures back while a lesson's question is open.
void frame_compare(Frame *frame, Box box, const char *heading, const Bar *bars, int count);

// "x=3 y=1", and z as well if `deep`.
Text frame_xyz(Dim3 value, bool deep);

// "16" or "3.6"
Word frame_ratio(double ratio);
