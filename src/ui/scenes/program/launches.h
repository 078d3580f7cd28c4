// Which launches of a user's program the scene shows, and which it is waiting for. Launches count
// from 1. The state only points to captures, which a CaptureCache owns.
#pragma once

#include "programs/capture/cache.h"
#include "ui/state/state.h"

// The scene's own part of the state.
typedef struct SCENE_OWN {
    const Capture *compared; // the compare view's other launch; NULL until that view has needed it
    int against;             // the number that --against gave for that launch, or 0 for the default
} ProgramState;

// These two return that part of the scene's state, to change it and to read it.
static inline ProgramState *program_state(SceneState *shown) {
    return (ProgramState *)&shown->own;
}

static inline const ProgramState *program_shown(const SceneState *shown) {
    return (const ProgramState *)&shown->own;
}

// Returns the number of the launch that has been asked for, or else of the one that is shown.
int program_selected_launch(const SceneState *shown);

// Asks for the next launch, or with a `change` of -1 for the one before, going round at the ends.
// It fails if there is no other.
bool program_next_launch(SceneState *shown, int change, Error *error);

// Asks for a launch by its number. It fails if this is a page that does not hold that launch.
bool program_select_launch(SceneState *shown, int launch, Error *error);

// Returns the number of the launch that the scene is waiting for, or 0. `is_compared` says whether
// that is for the compare view's other side.
int program_view_needs(const SceneState *shown, bool *is_compared);

// Makes a capture the shown launch, or the compared launch if `is_compared` is set. The zoom,
// selection and view are kept as far as they still apply.
void program_view_take(SceneState *shown, const Capture *capture, bool is_compared);

// Gets and takes all the captures that the scene is waiting for, which may run the program.
bool program_view_catch_up(SceneState *shown, CaptureCache *captures, Error *error);
