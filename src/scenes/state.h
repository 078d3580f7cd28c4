// Everything that decides what is on the screen. It is plain data: copy it freely.
#pragma once

#include "base/dim3.h"
#include "base/text.h"
#include "draw/theme.h"

typedef enum { SCENE_INDEX, SCENE_MATMUL, SCENE_COLOR, SCENE_COUNT } SceneId;
typedef enum { VALUES_WHOLE, VALUES_REAL } Values;

// What is launched. It has no padding, so two can be compared as bytes.
typedef struct {
    SceneId scene;
    int kernel;
    Dim3 block;
    Dim3 size; // in the order typed: width, height and depth, or M, K and N
    Values values;
    int milliseconds; // how far the inputs have drifted
} Settings;

enum { LAST_MILLISECOND = 3600 * 1000 - 1 }; // every drift repeats within the hour

// A picture's axes. Matmul's A and B share a third.
typedef enum { AXIS_X, AXIS_Y, AXIS_K, AXIS_COUNT } AxisId;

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
} SceneState;

typedef struct {
    SceneId scene;
    SceneState scenes[SCENE_COUNT];
    ThemeKind theme;
    int width, height;
    bool is_playing, is_blank, shows_help;
    Text notice; // shown in place of the caption until the next key
} State;

State state_default(void);

static inline SceneState *state_scene(State *state) {
    return &state->scenes[state->scene];
}

// Moves time on, if the scene is playing. Returns whether it is.
bool state_play(State *state, int milliseconds);

bool settings_equal(const Settings *a, const Settings *b);

// The same launch at time 0, for what doesn't depend on the inputs' values.
Settings settings_still(const Settings *settings);
