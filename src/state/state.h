// Everything that decides what is on the screen. It is plain data: copy it freely.
#pragma once

#include "analysis/outline.h"
#include "draw/theme.h"
#include "state/view.h"

// A picture's axes. The third is for inputs that share a side with each other, as in a product.
typedef enum { AXIS_X, AXIS_Y, AXIS_K, AXIS_COUNT } AxisId;

typedef enum {
    MOVE_NOWHERE,
    MOVE_BY,
    MOVE_TO_PLACE, // on the timeline, from 0 to PLACES
    MOVE_REWIND,   // to the start, if at the end
    MOVE_GRAIN,
    MOVE_TO_FINDING,
} MoveKind;

enum { PLACES = 1 << 30, MOST_MOVES = 256 };

typedef struct {
    MoveKind kind;
    int amount;
    const View *view; // that was open when the key was pressed
} Move;

// Where stepping stands, and the moves that wait to be made: see cursor.h.
typedef struct {
    Grain grain;
    int step;          // in the selected block, from 1
    int numbered_step; // in a view with STEPS_NUMBERED, from 0
    int finding;       // the one on show, from 1
    int move_count;
    Move moves[MOST_MOVES];
} StepCursor;

// Room for what only one scene knows about. It starts as zero. The scene lays a struct of its own
// over it, declared with SCENE_OWN; shared code only copies it.
typedef struct {
    _Alignas(8) uint8_t bytes[1024];
} SceneOwn;
#define SCENE_OWN __attribute__((may_alias))

// One scene's part of the state, which it keeps while another is shown.
struct SceneState {
    Settings settings;
    int colors;
    int first_layer;
    bool hides_grid;
    double zoom;
    double pan[AXIS_COUNT]; // from 0, at the first cell, to 1, at the last
    enum { POINT_DEFAULT, POINT_HOVERED, POINT_PINNED } pointing;
    Dim3 point;
    const View *view;
    StepCursor cursor;
    Text run_error; // why its program could not be run again
    SceneOwn own;
};

// A lesson's words for the view. They may quote the run: see lessons/quote.h.
typedef struct {
    int number, count; // 0 with no lesson
    Text title, caption, question;
    Settings asked_of; // what the question quotes
} Slide;

enum { LARGEST_TEXT_SIZE = 3, PICKER_COLUMNS = 4 };

typedef struct {
    const SceneTable *table;
    int scene; // on show, by its place in the table
    SceneState scenes[MOST_SCENES];
    ThemeKind theme;
    int width, height;
    bool is_playing, is_blank, shows_help, shows_picker;
    int text_size;  // of captions, from 0
    bool is_figure; // with no key hints or status line
    bool shows_pointer;
    Point pointer; // in pixels
    Slide slide;
    bool is_exploring;        // the presenter has left the slide's view
    int milliseconds_in_step; // while steps are played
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

// The place of the scene for users' programs.
static inline int state_program_index(const State *state) {
    return state->table->named_count;
}

static inline bool state_shows_slide(const State *state) {
    return state->slide.number && !state->is_exploring && !state->shows_help &&
           !state->shows_picker;
}

// Keeps the zoom, the layer and the selection within a launch that may have shrunk.
void state_fit_to_launch(SceneState *view);
