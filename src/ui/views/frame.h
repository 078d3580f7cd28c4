// One frame, as a function of the state: a draw list, and the paintings that it refers to.
#pragma once

#include "device/painting.h"
#include "ui/draw/widgets.h"
#include "ui/queries/picture.h"
#include "ui/state/state.h"

// Where cells lie along one direction of the page.
typedef struct {
    AxisId id;
    int count;
    float start, length;
    float room;   // the length that the axis may grow to when zoomed, keeping its centre
    double cell;  // the size of one cell
    double first; // the cell at `start`; the fraction is how much of it is out of view
} Axis;

// The array that a view's cells are of.
typedef struct {
    const char *name; // NULL if its cells can be neither named nor explained
    PtxShape shape;
    PtxSpace space;
    Dim3 size;       // in cells
    int64_t first;   // the index of the first cell
    int nth;         // which of a cell's values is shown, as in an ElementRef
    const int *nths; // if not NULL, that for each column; -1 for a cell that has no value
} CellArray;

// The visible part of a buffer or another array: one layer, or several side by side.
typedef struct {
    Axis x, y;         // of the first layer
    int buffer, layer; // `buffer` is -1 if the view shows no buffer
    bool is_capped;    // only the blocks that run before block `cap` are shown as done
    int64_t cap;       // -1 if none is
    enum { CELLS_BUFFER, CELLS_THREADS, CELLS_BLOCKS } shows;
    int more_layers, layer_cols; // the layers after the first, which wrap into rows
    Point layer_step;
    CellArray array;
    bool hides_labels; // a lens shows them
} CellArea;

// A part of the page that does something when it is clicked.
typedef struct {
    Box box;
    bool (*follow)(SceneState *state, int value, Error *error);
    int value;
} Link;

// Where a line of the source has been drawn.
typedef struct {
    int line;
    Box box;
} SourceRow;

// A cell that the explained element was made from.
typedef struct {
    const char *array; // compared by its address
    int64_t index;
} SourceCell;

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
    ARRAY(CellArea) areas; // this and the next five lines are for the mouse, and for labels
    ARRAY(Link) links;
    ARRAY(SourceCell) sources;
    ARRAY(SourceRow) rows;
    Box timeline, thumbnails[MOST_SCENES];
    Settings asked;
    Error error; // set if reading a buffer from the device failed

    // What the scene reads as it draws:
    FrameSources from;
    const SceneState *shown;
    const Settings *settings;
    const Run *run;
    const Theme *theme;
    Box content;
    // What the scene fills in:
    Text title, subtitle, caption;
    const Hint *hints; // NULL for the view's default hints
    Error refusal;     // what was asked for cannot be shown, so no file should be written
    Text tip;          // names the cell under the pointer
    Box tip_cell;
    Text position; // the current step, for the status line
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

static inline bool frame_shows(const Frame *frame, CardKind card) {
    return !(frame->from.state->hidden_cards >> card & 1);
}

// Whether a lesson's question is unanswered. Counts, findings and comments are then held back.
static inline bool frame_is_asking(const Frame *frame) {
    const State *state = frame->from.state;
    return state_shows_slide(state) && *state->slide.question.s && !*state->slide.caption.s;
}

// Draws what stands in place of a card that is held back.
void frame_hold_back(Frame *frame, Box box);

// Cuts the column for cards from the right of `box`. `cards` has a bit for each kind that the view
// has. If none of them is shown, the column is empty. On a narrow page the picture comes first.
Box frame_cut_column(const Frame *frame, Box *box, float width, unsigned cards);

// Cuts a card from the bottom of the column, with a gap above it. False if it is not shown,
// or is a card of counts that is held back.
bool frame_cut_card(Frame *frame, Box *column, CardKind card, float height, Box *box);

// Draws the tip beside the pointer.
void frame_draw_tip(Frame *frame);

// The colour of a bar in a chart of kernels. It marks the kernel that is shown, and says nothing of
// which is better.
Shape frame_bar(const Frame *frame, bool is_shown);

// Formats a Dim3 as "x=3 y=1", with z as well if `deep` is set.
Text frame_xyz(Dim3 value, bool deep);

// Formats a ratio, with one decimal if it is below 10: "16" or "3.6".
Word frame_ratio(double ratio);
