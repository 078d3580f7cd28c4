// What a scene is, and the table of them. A scene says what to launch and how to arrange it.
#pragma once

#include "device/run.h"
#include "scenes/state.h"

typedef struct Frame Frame;

typedef struct {
    const char *key, *meaning;
} Hint;

typedef struct {
    const char *name, *summary;
    const char *const *kernels, *const *colors; // each list ends with NULL
    int kernel;                                 // the defaults
    Dim3 block, size;

    const char *size_form;        // as the help shows it
    int fewest_sides, most_sides; // in a size; a single number stands for the fewest, all equal
    int longest_side;
    bool has_square_blocks; // a block of one number is a square
    bool drifts, has_values;

    // Whether the kernel at hand takes square tiles only. NULL if none does.
    bool (*is_tiled)(const Settings *settings);
    void (*plan)(const Settings *settings, Plan *plan);
    void (*draw)(Frame *frame);
    Hint hints[6];
} Scene;

extern const Scene index_scene, matmul_scene, color_scene;

const Scene *scene_get(SceneId id);

int names_count(const char *const *names);

enum { SCENE_WIDEST_TILE = 32 };

static inline bool settings_are_tiled(const Settings *settings) {
    const Scene *scene = scene_get(settings->scene);
    return scene->is_tiled && scene->is_tiled(settings);
}

// Holds settings against every limit. The other functions here need settings that pass.
bool settings_check(const Settings *settings, Error *error);

Plan settings_plan(const Settings *settings);

// The cells under the launch's threads, those past the edge included.
Dim3 settings_extent(const Settings *settings);

// The zoom at which a few cells fill the view.
double settings_most_zoom(const Settings *settings);
