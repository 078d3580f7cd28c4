// What a scene is: what it launches, how it arranges its buffers, and the hooks through which
// shared code asks it anything else. Scenes are constants, and are never freed.
#pragma once

#include "device/choice.h"
#include "device/occupancy.h"
#include "draw/box.h"
#include "model/excerpts.h"

// Later modules define these. A scene only passes them along.
typedef struct BufferLayout BufferLayout;
typedef struct Comparer Comparer;
typedef struct Frame Frame;
typedef struct SceneState SceneState;
typedef struct SimInstance SimInstance;
typedef struct View View;

typedef struct {
    const char *key, *meaning;
} Hint;

// A deliberate mistake in a kernel. Its source says BUG: on the lines that differ.
typedef struct {
    const char *name;
    const char *summary;  // a sentence
    const char *files[8]; // by kernel: the copy that has the bug, or NULL if there is none
    const char *host;     // in place of those: the embedded file of host code that has the bug
} Bug;

// A number that only one scene has. Its option has the same name.
typedef struct {
    const char *name;
    int usual, least, most;
    const char *const *names; // of its values from 1 on, if it has them; 0 is then `auto`
} SceneParam;

// An option whose value the scene keeps in its own part of the state.
typedef struct {
    const char *name;
    bool (*read)(SceneState *state, const char *value, Error *error);
    Text (*write)(const SceneState *state); // empty leaves the option out
} SceneOption;

// The hooks of a scene whose launch was recorded from a program, in place of running built-in
// kernels. Nobody can choose the block or the size of such a launch, and it is always checked for
// hazards.
typedef struct {
    const char *status; // where it ran, for the status line
    // Fills the picture's buffers.
    bool (*upload)(Run *run, const Settings *settings, Error *error);
    // Gives an instance its launch and its memory. `unload` follows, after a failure too.
    bool (*load)(SimInstance *instance, const Settings *settings, KernelForm form, Error *error);
    void (*unload)(SimInstance *instance);
    Excerpt (*source_at)(const Settings *settings, const PtxModule *module, PtxPlace place);
    Excerpt (*source_kernel)(const Settings *settings);
    const char *(*running)(const Settings *settings); // see settings_running
    bool (*next_launch)(SceneState *state, int change, Error *error);
} Recording;

// Any pointer may be NULL, apart from the names, `plan`, `draw`, `set_title` and `arrange`.
struct Scene {
    const char *name, *summary;
    const char *const *kernels, *const *colors; // each list ends with NULL
    int kernel;                                 // the defaults
    Dim3 block, size;

    // What may be chosen:
    const char *size_syntax;      // as the help shows it
    int fewest_sides, most_sides; // in a size; a single number stands for the fewest, all equal
    int longest_side;
    bool has_square_blocks; // a block given as one number is a square
    bool has_flat_blocks;   // y must be 1
    bool has_deep_blocks;   // z may be more than 1
    bool drifts, has_values;
    SceneParam params[MOST_SCENE_PARAMS];
    SceneOption option;
    int plain, better; // the two kernels that `t` switches between, if they differ
    const Bug *bugs;   // ends with no name
    bool (*check)(const Settings *settings, Error *error); // any limits of its own
    bool (*is_tiled)(const Settings *settings);            // the kernel takes square blocks only
    bool (*has_own_block)(const Settings *settings); // the kernel ignores the block of the settings
    void (*make_harmful)(Settings *settings);        // sets a size at which all its bugs show
    // For a scene that is about another scene's kernel: the settings of that kernel.
    Settings (*underlying)(const Settings *settings);

    // What it launches:
    void (*plan)(const Settings *settings, Plan *plan);
    const Recording *recording;
    int timed_sides[2];                        // the least and the largest at which a GPU times it
    double (*flops)(const Settings *settings); // if its speed is told in FLOP/s and not in bytes/s
    Occupancy (*occupancy)(const Devices *devices,
                           const Settings *settings); // for lessons to quote

    // How it is drawn:
    void (*draw)(Frame *frame); // the result view
    Hint hints[10];             // for that view; they end with no key
    void (*set_title)(Frame *frame);
    // Lays the buffers out, and leaves a spare box of at least that size.
    void (*arrange)(Frame *frame, BufferLayout *layout, Box room, Point spare);
    Dim3 (*default_cell)(const Settings *settings); // selected at first, in place of the first cell
    const char *running;    // the variable in which a thread adds up its output
    const char *arithmetic; // what the timeline calls its arithmetic, in place of "compute"
    // A card for the step view, which takes its room from the bottom of the column.
    void (*cut_step_card)(Frame *frame, Box *column);
    const Comparer *comparer;
    const View *views[3]; // that only this scene has; they end with NULL
};

enum { SCENE_WIDEST_TILE = 32, MOST_SCENES = 12 };

// All the scenes. Those that have names come first, and the one for users' programs follows them.
typedef struct {
    int named_count;
    const Scene *scenes[MOST_SCENES];
} SceneTable;

// The first named scene that passes the test, or NULL.
const Scene *scene_find(const SceneTable *table, bool (*test)(const Scene *scene));
int scene_index(const SceneTable *table, const Scene *scene);

// Fail, and name a scene that would do, unless this scene has bugs or a choice of values.
bool scene_must_have_bugs(const SceneTable *table, const Scene *scene, Error *error);
bool scene_must_have_values(const SceneTable *table, const Scene *scene, Error *error);

static inline bool scene_has_bugs(const Scene *scene) {
    return scene->bugs;
}

// What one number means as a size.
static inline Dim3 scene_size_of(const Scene *scene, int side) {
    return (Dim3){side, scene->fewest_sides > 1 ? side : 1, scene->fewest_sides > 2 ? side : 1};
}

// The scene whose rules the block follows.
static inline const Scene *scene_for_block(const Settings *settings) {
    return settings_for_block(settings).scene;
}

static inline const Bug *settings_bug(const Settings *settings) {
    return settings->bug ? &settings->scene->bugs[settings->bug - 1] : NULL;
}
