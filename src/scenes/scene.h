// What a scene is, and the table of them. A scene says what to launch and how to arrange it.
#pragma once

#include "analysis/finding.h"
#include "device/run.h"
#include "draw/box.h"
#include "scenes/state.h"

typedef struct Frame Frame;
typedef struct BufferLayout BufferLayout;

typedef struct {
    const char *key, *meaning;
} Hint;

// A deliberate mistake. Its source says BUG: on the lines that differ.
typedef struct {
    const char *name;
    const char *summary;  // a sentence
    const char *files[8]; // by kernel: the faulty copy, or NULL if there is none
    const char *host;     // or the embedded file that has the mistake, for every block size
} Bug;

// A number that only one scene has. Its option has the same name.
typedef struct {
    const char *name;
    int usual, least, most;
    const char *const *names; // of its values from 1 on, if it has them; 0 is then `auto`
} SceneParam;

typedef struct {
    const char *name, *summary;
    const char *const *kernels, *const *colors; // each list ends with NULL
    int kernel;                                 // the defaults
    Dim3 block, size;

    const char *size_syntax;      // as the help shows it
    int fewest_sides, most_sides; // in a size; a single number stands for the fewest, all equal
    int longest_side;
    bool has_square_blocks; // a block of one number is a square
    bool has_flat_blocks;   // y must be 1
    bool drifts, has_values;
    SceneParam params[MOST_SCENE_PARAMS];
    int timed_sides[2]; // the least and the largest at which a GPU times it
    bool (*check)(const Settings *settings, Error *error); // any limits of its own
    // For a scene that is about another's kernel: that one's settings, whose rules its block
    // follows.
    Settings (*underlying)(const Settings *settings);

    // Whether the kernel at hand takes square tiles only. NULL if none does.
    bool (*is_tiled)(const Settings *settings);
    // Whether it was written for one block, and ignores that of the settings. NULL if none was.
    bool (*has_own_block)(const Settings *settings);
    void (*plan)(const Settings *settings, Plan *plan);
    void (*draw)(Frame *frame);
    Hint hints[10]; // ends with no key

    // For the views that all scenes share:
    void (*set_title)(Frame *frame);
    Dim3 (*default_cell)(const Settings *settings); // the cell selected at first, if not the first
    // Lays the buffers out, and leaves a spare box of at least that size.
    void (*arrange)(Frame *frame, BufferLayout *layout, Box room, Point spare);
    const char *running;     // the variable in which a thread builds up its output, or NULL
    const char *arithmetic;  // its name on the timeline, if not "compute"
    const char *host_source; // an embedded program that makes the same launch, or NULL
    int plain, better;       // the kernels that are compared; the same if there are none

    const Bug *bugs;                          // ends with no name; may be NULL
    void (*make_harmful)(Settings *settings); // changes the size to one at which they all show
} Scene;

extern const Scene index_scene, matmul_scene, color_scene, vector_scene, matvec_scene, stride_scene,
    transpose_scene, reduce_scene, histogram_scene, gpu_scene, program_scene;

const Scene *scene_get(SceneId id);

int names_count(const char *const *names);

enum { SCENE_WIDEST_TILE = 32 };

// What one number means as a size.
static inline Dim3 scene_size_of(const Scene *scene, int side) {
    return (Dim3){side, scene->fewest_sides > 1 ? side : 1, scene->fewest_sides > 2 ? side : 1};
}

// The settings whose scene rules the block.
static inline Settings settings_for_block(const Settings *settings) {
    const Scene *scene = scene_get(settings->scene);
    return scene->underlying ? scene->underlying(settings) : *settings;
}

static inline const Scene *scene_for_block(const Settings *settings) {
    return scene_get(settings_for_block(settings).scene);
}

static inline bool settings_are_tiled(const Settings *settings) {
    Settings for_block = settings_for_block(settings);
    const Scene *scene = scene_get(for_block.scene);
    return scene->is_tiled && scene->is_tiled(&for_block);
}

static inline bool settings_have_own_block(const Settings *settings) {
    Settings for_block = settings_for_block(settings);
    const Scene *scene = scene_get(for_block.scene);
    return scene->has_own_block && scene->has_own_block(&for_block);
}

// The variable in which a thread builds up its output, or NULL.
const char *settings_running(const Settings *settings);

// The one that is launched.
Dim3 settings_block(const Settings *settings);

// Fails, with the reason, if the kernel has its own.
bool settings_may_choose_block(const Settings *settings, Error *error);

// The block goes back to the usual one if the kernel is another scene's than before, or has its
// own.
void settings_choose_kernel(Settings *settings, int kernel);

static inline const Bug *settings_bug(const Settings *settings) {
    return settings->bug ? &scene_get(settings->scene)->bugs[settings->bug - 1] : NULL;
}

// The embedded file that the fault is in, or else the kernel.
Text settings_source(const Settings *settings);

// The first line of a fault in the host's code. Nobody if there is none.
Party settings_bug_line(const Settings *settings);

Settings settings_harmful(const Settings *settings);

// Holds settings against every limit. The other functions here need settings that pass.
bool settings_check(const Settings *settings, Error *error);

Plan settings_plan(const Settings *settings);

// The cells under the launch's threads, those past the edge included.
Dim3 settings_extent(const Settings *settings);

// The zoom at which a few cells fill the view.
double settings_most_zoom(const Settings *settings);
