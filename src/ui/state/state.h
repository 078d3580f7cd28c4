// Everything that decides what is on the screen. It is plain data: copy it freely.
#pragma once

#include "analysis/replay/lockstep.h"
#include "analysis/replay/outline.h"
#include "ui/draw/bitmap.h"
#include "ui/state/view.h"

// A picture's axes. AXIS_K is a dimension that only the inputs share, such as K in a matrix
// product.
typedef enum { AXIS_X, AXIS_Y, AXIS_K, AXIS_COUNT } AxisId;

typedef enum {
    MOVE_NOWHERE,
    MOVE_BY,
    MOVE_TO_PLACE, // to a position on the timeline, from 0 to PLACES
    MOVE_REWIND,   // to the first step, if the cursor is at the last
    MOVE_GRAIN,
    MOVE_TO_FINDING,
    MOVE_TO_LINE,   // to the next statement on a source line
    MOVE_TO_WRITER, // to the store of the element, or to the earlier launch that wrote it
    MOVE_TO_SOURCE, // the same, but only to an earlier launch
} MoveKind;

enum { PLACES = 1 << 30, MOST_MOVES = 256 };

typedef struct {
    MoveKind kind;
    int amount;
    const View *view; // the view that was open when the key was pressed
} Move;

// The current step, and the moves that wait to be made: see cursor.h.
typedef struct {
    Grain grain;
    int step;          // in the selected block, from 1
    int numbered_step; // in a view with STEPS_NUMBERED, from 0
    int finding;       // the finding that is shown, from 1, or 0 for none
    int missed_line;   // a line that was asked for but never runs, or 0
    int move_count;
    Move moves[MOST_MOVES];
} StepCursor;

// Storage for a scene's private state, which starts zeroed. The scene casts it to a struct of its
// own, declared with SCENE_OWN; shared code only copies it.
typedef struct {
    _Alignas(8) uint8_t bytes[1280];
} SceneOwn;
#define SCENE_OWN __attribute__((may_alias))

// The order in which the blocks are drawn as having run. A GPU may take any.
typedef enum { BLOCKS_ASCENDING, BLOCKS_DESCENDING, BLOCKS_SCATTERED, BLOCK_ORDERS } BlockOrder;

// The cards that can be shown beside the picture.
typedef enum { CARD_SOURCE, CARD_THREAD, CARD_COUNTS, CARD_TIMELINE, CARD_KINDS } CardKind;

enum { ALL_CARDS = (1 << CARD_KINDS) - 1 };

// One scene's part of the state, which it keeps while another is shown.
struct SceneState {
    Settings settings;
    int profile; // 1 + the card that is modelled, or 0 for the one most like the GPU
    int colors;
    int first_layer;
    bool hides_grid;
    double zoom;
    double pan[AXIS_COUNT]; // from 0, at the first cell, to 1, at the last
    enum { POINT_DEFAULT, POINT_HOVERED, POINT_PINNED } pointing;
    Dim3 point;
    ElementRef element;        // the cell that is explained
    int first_line, last_line; // of the source to show; 0 for those of the kernel
    BlockOrder block_order;
    WarpOrder warp_order;
    const View *view;
    StepCursor cursor;
    int wanted_launch; // another launch of the program, which is to be shown once it has been
                       // captured; or 0
    Text run_error;    // why the user's program could not be run again
    SceneOwn own;
};

// Words that point at a part of a view: some lines of the source, an array, or some of its cells.
typedef struct {
    int first_line, last_line; // 0 for an array
    ElementRef from, to;       // opposite corners; with no indices, the whole array
    const char *words;
} SlideLabel;

// A launch of a program whose figures a slide quotes, beside the one that it shows.
typedef struct {
    const char *options; // as the quote has them
    const void *base;    // the launch that the options change
    Settings settings;
} QuotedLaunch;

enum { MOST_PARAGRAPHS = 8, MOST_LABELS = 4, MOST_QUOTED_LAUNCHES = 8 };

// What a lesson shows with the view, or in place of it. Its texts may quote figures from the run:
// see ui/app/quote.h. What it points to belongs to the lesson.
typedef struct {
    int number, count; // the slide's number, and how many there are; both are 0 with no lesson
    Text title, caption, question;
    Settings asked_of; // the launch whose figures the question quotes
    const char *paragraphs[MOST_PARAGRAPHS], *notes;
    const Bitmap *image;
    SlideLabel labels[MOST_LABELS];
    QuotedLaunch quoted[MOST_QUOTED_LAUNCHES];
    int paragraph_count, label_count, quoted_count;
} Slide;

static inline bool slide_has_view(const Slide *slide) {
    return !slide->paragraph_count && !slide->image;
}

enum { LARGEST_TEXT_SIZE = 3, PICKER_COLUMNS = 4 };

typedef struct {
    const SceneTable *table;
    int scene; // the index in `table` of the scene that is shown
    SceneState scenes[MOST_SCENES];
    ThemeKind theme;
    int width, height;
    bool is_playing, is_blank, shows_help, shows_picker;
    int text_size;         // the size of captions, from 0
    bool is_figure;        // the key hints and the status line are left out
    unsigned hidden_cards; // a bit for each CardKind
    bool shows_pointer;
    bool is_hovering; // the pointer has moved since the last key, so the cell under it is named
    Point pointer;    // in pixels
    Slide slide;
    bool is_exploring;        // the presenter has left the slide's view
    int milliseconds_in_step; // how long playback has shown the current step
    const char *activity;     // work in the background, for the status line; or NULL
    Text notice;              // shown in place of the caption until the next key
} State;

State state_default(const SceneTable *table);

static inline SceneState *state_scene(State *state) {
    return &state->scenes[state->scene];
}

static inline const SceneState *state_shown(const State *state) {
    return &state->scenes[state->scene];
}

// Returns the index of the scene that shows users' programs.
static inline int state_program_index(const State *state) {
    return state->table->named_count;
}

static inline bool state_shows_slide(const State *state) {
    return state->slide.number && !state->is_exploring && !state->shows_help &&
           !state->shows_picker;
}

// Keeps the zoom, the layer and the selection within a launch that may have shrunk.
void state_fit_to_launch(SceneState *shown);
