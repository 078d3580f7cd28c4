// What a scene is: what it launches, how it arranges its buffers, and the hooks through which
// shared code asks it anything else. Scenes are constants, and are never freed.
#pragma once

#include "analysis/hazards/finding.h"
#include "analysis/timing/occupancy.h"
#include "device/choice.h"
#include "device/gpu.h"
#include "ui/draw/box.h"
#include "ui/settings/excerpts.h"

// Higher layers define these types. This module only passes pointers to them.
typedef struct BufferLayout BufferLayout;
typedef struct Comparer Comparer;
typedef struct Frame Frame;
typedef struct SceneState SceneState;

typedef struct View View;

typedef struct {
    const char *key, *meaning;
} Hint;

// A deliberate mistake in a kernel. In the source, "BUG:" marks the lines that differ from the
// correct kernel.
typedef struct {
    const char *name;
    const char *summary;  // one sentence on what goes wrong
    const char *files[8]; // by kernel: the copy that has the bug, or NULL if there is none
    const char *host;     // for a bug in host code: its embedded file, in place of `files`
} Bug;

// A scene parameter: a number that only one scene has, set by the option of the same name.
typedef struct {
    const char *name;
    int usual, least, most;
    const char *const *names; // names for the values from 1 on, or NULL; with names, 0 is `auto`
} SceneParam;

// An option whose value the scene keeps in its own part of the state.
typedef struct {
    const char *name;
    bool (*read)(SceneState *state, const char *value, Error *error);
    Text (*write)(const SceneState *state); // empty text leaves the option out of the command
} SceneOption;

// Any pointer may be NULL, apart from the names, `plan`, `draw`, `set_title` and `arrange`.
struct Scene {
    const char *name, *summary;
    const char *const *kernels, *const *colors; // each list ends with NULL
    int kernel; // the default kernel; the default block and size follow
    Dim3 block, size;

    // What the user may choose:
    const char *size_syntax; // as the help shows it
    // How many dimensions a size may have. A single number means `fewest_sides` equal dimensions.
    int fewest_sides, most_sides;
    int longest_side;
    bool has_square_blocks; // a block given as one number is a square
    bool has_flat_blocks;   // y must be 1
    bool has_deep_blocks;   // z may be more than 1
    bool drifts, has_values;
    SceneParam params[MOST_SCENE_PARAMS];
    SceneOption option;
    int plain, better; // the two kernels that `t` switches between, if they differ
    const Bug *bugs;   // the list ends with a bug that has no name
    bool (*check)(const Settings *settings, Error *error); // checks the scene's own limits
    bool (*is_tiled)(const Settings *settings);      // whether the kernel needs a square block
    bool (*has_own_block)(const Settings *settings); // whether the kernel ignores settings->block
    void (*make_harmful)(Settings *settings);        // sets a size at which all its bugs show
    // For a scene that describes another scene's kernel: returns the settings of that kernel.
    Settings (*underlying)(const Settings *settings);

    // What it launches:
    void (*plan)(const Settings *settings, Plan *plan);
    // This is set if the launches are a program's, which chooses their kernels, blocks and sizes.
    // It
    // asks for the next launch, or with a `change` of -1 the one before.
    bool (*next_launch)(SceneState *state, int change, Error *error);
    int timed_sides[2]; // the smallest and largest side of a size at which a GPU times the scene
    // A block that is small enough to draw may be so quick that only its start would be timed.
    int fewest_timed_threads;
    double (*flops)(const Settings *settings); // set if speed is given in FLOP/s, not bytes/s
    Occupancy (*occupancy)(const Devices *devices,
                           const Settings *settings); // for lessons to quote

    // How it is drawn:
    void (*draw)(Frame *frame); // draws the result view
    Hint hints[10];             // the result view's key hints; the list ends with a NULL key
    void (*set_title)(Frame *frame);
    // Lays the buffers out in `room`, and leaves a spare box that is at least as large as `spare`.
    void (*arrange)(Frame *frame, BufferLayout *layout, Box room, Point spare);
    Dim3 (*default_cell)(const Settings *settings); // the cell that is selected at first
    // Chooses the thread whose output is explained at first, if not that of the default cell.
    LaunchThread (*default_explained)(const Settings *settings);
    bool has_lenses; // while stepping, a lens magnifies any array that is too small for its numbers
    const char *sum; // the variable in which a thread adds up its output
    const char *arithmetic; // the timeline's word for arithmetic, in place of "compute"
    // Draws an extra card in the step view, and cuts the space for it from the bottom of `column`.
    void (*cut_step_card)(Frame *frame, Box *column);
    const Comparer *comparer;
    const View *views[3]; // the views that only this scene has; the list ends with NULL
};

enum { SCENE_WIDEST_TILE = 32, MOST_SCENES = 12 };

// All the scenes. Those that have names come first, and the one for users' programs follows them.
typedef struct {
    int named_count;
    const Scene *scenes[MOST_SCENES];
} SceneTable;

// Returns the first named scene that passes `test`, or NULL.
const Scene *scene_find(const SceneTable *table, bool (*test)(const Scene *scene));
int scene_index(const SceneTable *table, const Scene *scene);

// These fail unless the scene has bugs, or a choice of input values. The error names a scene that
// does.
bool scene_must_have_bugs(const SceneTable *table, const Scene *scene, Error *error);
bool scene_must_have_values(const SceneTable *table, const Scene *scene, Error *error);

static inline bool scene_shows_program(const Scene *scene) {
    return scene->next_launch;
}

static inline bool scene_has_bugs(const Scene *scene) {
    return scene->bugs;
}

// Returns the size that a single number stands for in this scene.
static inline Dim3 scene_size_of(const Scene *scene, int side) {
    return (Dim3){side, scene->fewest_sides > 1 ? side : 1, scene->fewest_sides > 2 ? side : 1};
}

// Returns the scene whose rules limit the block's shape: the underlying scene, if there is one.
static inline const Scene *scene_for_block(const Settings *settings) {
    return settings_for_block(settings).scene;
}

static inline const Bug *settings_bug(const Settings *settings) {
    return settings->bug ? &settings->scene->bugs[settings->bug - 1] : NULL;
}
