// Everything that decides what is on the screen. It is plain data: copy it freely.
#pragma once

#include "analysis/outline.h"
#include "base/text.h"
#include "draw/box.h"
#include "draw/theme.h"

typedef enum {
    SCENE_INDEX,
    SCENE_MATMUL,
    SCENE_COLOR,
    SCENE_VECTOR,
    SCENE_MATVEC,
    SCENE_STRIDE,
    SCENE_TRANSPOSE,
    SCENE_REDUCE,
    SCENE_HISTOGRAM,
    SCENE_GPU,
    SCENE_COUNT,                // of those that are built in
    SCENE_PROGRAM = SCENE_COUNT // a launch of a user's program
} SceneId;
typedef enum { VALUES_WHOLE, VALUES_REAL } Values;

enum { MOST_SCENE_PARAMS = 2 };

// What is launched. It has no padding, so two can be compared as bytes.
typedef struct {
    SceneId scene;
    int kernel;
    Dim3 block;
    Dim3 size; // in the order typed: width, height and depth, or M, K and N
    Values values;
    int milliseconds;              // how far the inputs have drifted
    int bug;                       // 1 + its place among the scene's, or 0
    int inputs_only;               // only the inputs are wanted
    int params[MOST_SCENE_PARAMS]; // the scene's own numbers
    // Of a program: the launch, and the one that it is compared with, or NULL. Both are a
    // library's.
    const struct Capture *capture, *compared;
} Settings;

enum { LAST_MILLISECOND = 3600 * 1000 - 1 }; // every drift repeats within the hour

// A picture's axes. Matmul's A and B share a third.
typedef enum { AXIS_X, AXIS_Y, AXIS_K, AXIS_COUNT } AxisId;

// Those from the ladder on are of many launches, and have no steps.
typedef enum {
    VIEW_RESULT,
    VIEW_STEP,
    VIEW_WARP,
    VIEW_COMPARE,
    VIEW_HOST,
    VIEW_LADDER,
    VIEW_SWEEP
} View;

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
    View view;
} Move;

// See cursor.h.
typedef struct {
    Grain grain;
    int step;        // from 1
    int shared_step; // of the comparison, where 0 is the whole launch, or of the host's part
    int finding;     // the one on show, from 1
    int move_count;
    Move moves[MOST_MOVES];
} StepCursor;

// One scene's part, which it keeps while another is shown.
typedef struct {
    Settings settings;
    int colors;
    int first_layer;
    bool hides_grid;
    double zoom;
    double pan[AXIS_COUNT]; // from 0, at the first cell, to 1, at the last
    enum { POINT_DEFAULT, POINT_HOVERED, POINT_PINNED } pointing;
    Dim3 point;
    View view;
    StepCursor cursor;
    // Of a program, from 1: a launch that has yet to be captured, and the one to compare with. 0 is
    // none, and the usual one.
    int wanted_launch, against;
} SceneState;

// A lesson's words for the view. Its texts may quote the run: see lessons/quote.h.
typedef struct {
    int number, count; // 0 with no lesson
    Text title, caption, question;
    Settings asked_of; // the view that the question quotes
} Slide;

enum { SPEEDS_RUNGS = 7, SPEEDS_TILES = 32 };

// What a card has measured of matmul: see speeds.h. Rates are FLOP or bytes a second, or 0 if not
// known.
typedef struct {
    Text path;      // if they were saved
    char card[128]; // empty if there are none
    Dim3 size, sweep_size;
    double rungs[SPEEDS_RUNGS], cublas[2], tiles[SPEEDS_TILES];
    double arithmetic, copy;
} Speeds;

enum { LARGEST_TEXT_SIZE = 3 };

typedef struct {
    SceneId scene;
    SceneState scenes[SCENE_COUNT + 1];
    ThemeKind theme;
    int width, height;
    bool is_playing, is_blank, shows_help, shows_picker;
    int text_size;  // of captions, from 0
    bool is_figure; // with no key hints or status line
    bool shows_pointer;
    Point pointer; // in pixels
    Speeds saved;
    Slide slide;
    bool is_exploring;        // the presenter has left the slide's view
    int milliseconds_in_step; // while steps are played
    Text run_error;           // why the program could not be run again
    bool is_rerunning;
    Text notice; // shown in place of the caption until the next key
} State;

State state_default(void);
Settings settings_default(SceneId scene);

static inline SceneState *state_scene(State *state) {
    return &state->scenes[state->scene];
}

static inline bool state_shows_slide(const State *state) {
    return state->slide.number && !state->is_exploring && !state->shows_help &&
           !state->shows_picker;
}

// The milliseconds for which a played run shows each picture.
int state_pace(const State *state);

// Moves time or the step on, if the scene is playing. Returns whether it is.
bool state_play(State *state, int milliseconds);

bool settings_equal(const Settings *a, const Settings *b);

// The same launch at time 0, for what doesn't depend on the inputs' values.
Settings settings_at_time_zero(const Settings *settings);

// The same launch with no fault.
Settings settings_without_bug(const Settings *settings);

// What the device runs for the picture: never a fault, and while stepping in the simulator no more
// than can be done quickly.
Settings state_pictured(const State *state, bool is_gpu);
