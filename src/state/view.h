// What a view is: one way to look at a scene's launch. Views are constants, and are never freed.
#pragma once

#include "model/scene.h"
#include "queries/scheduler.h"

// What playing and the arrow keys go through.
typedef enum {
    STEPS_NONE,
    STEPS_IN_TIME,     // the inputs drift, if the scene's do
    STEPS_OF_BLOCK,    // the phases, statements or instructions of the selected block
    STEPS_OF_ACCESSES, // only those of its statements or instructions that touch memory
    STEPS_NUMBERED,    // the view's own, from 0 to its `last_step`
} StepKind;

// What `last_step` gives while it waits for a query, and if that has failed.
enum { LAST_STEP_PENDING = -1, LAST_STEP_UNKNOWN = -2 };

typedef enum { CHOOSE_FIRST, CHOOSE_PREVIOUS, CHOOSE_NEXT, CHOOSE_LAST } Choice;

// All after `steps` may be zero.
struct View {
    const char *name; // for --view
    int key;          // opens it, and closes it again
    void (*draw)(Frame *frame);
    const Hint *hints; // they end with no key
    StepKind steps;
    int milliseconds; // for which a step is played, if that does not go by the size of the step
    // Fails, with the reason, if the view cannot show this scene as it is.
    bool (*check)(const SceneState *state, Error *error);
    int (*last_step)(const SceneState *state, Scheduler *queries);
    bool keeps_step; // when the launch changes
    // In a view of many launches, the arrow keys choose one of them.
    bool (*choose)(SceneState *state, Choice choice, Error *error);
    const char *why_one_size; // if the size of the problem cannot be changed here
    const View *parent;       // where closing it leads, in place of the result
};

// What a scene shows at first. The scene draws it, so it has no `draw` and no hints of its own.
extern const View result_view;

static inline bool view_steps_a_block(const View *view) {
    return view->steps == STEPS_OF_BLOCK || view->steps == STEPS_OF_ACCESSES;
}

// Fails, with the reason, if the view can be neither stepped nor played.
bool view_must_have_steps(const View *view, Error *error);
