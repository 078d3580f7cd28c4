// The scene that shows a launch of a user's program. Its settings point to the capture, which a
// CaptureCache owns.
#pragma once

#include "programs/capture/cache.h"
#include "ui/scenes/scenes.h"
#include "ui/state/state.h"

// The scene's own part of the state. Launches count from 1.
typedef struct SCENE_OWN {
    const Capture *compared; // the compared launch; NULL until the compare view needs it

    int against; // the launch to compare with, or 0 for the default
} ProgramState;

static inline ProgramState *program_state(SceneState *state) {
    return (ProgramState *)&state->own;
}

static inline const ProgramState *program_shown(const SceneState *state) {
    return (const ProgramState *)&state->own;
}

// NULL if the settings are another scene's, or no program is open.
static inline const Capture *program_capture_of(const Settings *settings) {
    return settings->capture;
}

// Returns the number of the launch that the view is waiting for, or 0. `is_compared` says whether
// that is the compared launch.
int program_view_needs(const SceneState *shown, bool *is_compared);

// Makes a capture the shown launch, or the compared launch if `is_compared` is set. The zoom,
// selection and view are kept as far as they still apply.
void program_view_take(SceneState *shown, const Capture *capture, bool is_compared);

// Gets all the captures that the view is waiting for.
bool program_view_catch_up(SceneState *shown, CaptureCache *captures, Error *error);

// For a case of an assignment. The caption is empty if there is nothing to say of its outputs.
bool program_has_expected(const Capture *capture);
void program_add_expected(const Frame *frame, BufferLayout *layout);
void program_draw_buffers(Frame *frame, const BufferLayout *layout); // with any that are expected
Text program_expected_caption(const Capture *capture);

// The scene's hooks, from the other files of this folder.

extern const View streams_view;
extern const Comparer program_comparer;
bool program_next_launch(SceneState *shown, int change, Error *error);
bool program_select_launch(SceneState *state, int launch, Error *error);
