// Settings say what is launched: a scene, and a value for each choice that it offers. They are
// plain data, and own nothing. Equal settings make equal plans, so they serve as the key under
// which anything that is known about a launch is remembered.
#pragma once

#include "device/instance.h"

typedef struct Capture Capture;
typedef struct Scene Scene;

// The kind of numbers that the inputs are filled with.
typedef enum { VALUES_WHOLE, VALUES_REAL } Values;

enum { MOST_SCENE_PARAMS = 2 };

// Some scenes' inputs *drift*: they change smoothly with time. They all repeat within an hour.
enum { LAST_MILLISECOND = 3600 * 1000 - 1 };

typedef struct {
    const Scene *scene;
    int kernel; // an index into the scene's `kernels`
    Dim3 block;
    Dim3 size; // in the order typed: width, height and depth, or M, K and N
    Values values;
    int milliseconds; // how far the inputs have drifted
    int bug;          // 1 + the bug's index in the scene's list, or 0 for the correct kernel
    bool inputs_only; // only the inputs are filled; the main launch is not run
    int params[MOST_SCENE_PARAMS]; // the values of the scene's `params`
    const Capture *capture;        // the launch, in the scene that shows a program; it is not owned
} Settings;

Settings settings_default(const Scene *scene);

bool settings_equal(const Settings *a, const Settings *b);

// Whether the two are equal, apart perhaps from their times.
bool settings_differ_only_in_time(const Settings *a, const Settings *b);

// Returns the settings with the time set to 0. A query whose answer does not depend on the inputs'
// values uses these, so that the answer is reused while the inputs drift.
Settings settings_at_time_zero(const Settings *settings);

// Returns the settings for a query whose answer does depend on the inputs' values. They keep their
// time only if the scene's inputs drift.
Settings settings_timed_if_drifting(const Settings *settings);

Settings settings_without_bug(const Settings *settings);

// Returns settings with the same bug, at a size at which the bug does harm.
Settings settings_harmful(const Settings *settings);

// Returns the settings that decide which blocks are allowed: those of the underlying scene if there
// is one, and otherwise a copy of `settings`.
Settings settings_for_block(const Settings *settings);

// Whether the kernel works on square tiles, and so needs a square block.
bool settings_are_tiled(const Settings *settings);

// Whether the kernel is written for one shape of block, and so ignores settings->block.
bool settings_have_own_block(const Settings *settings);

// Returns the block that is launched. It differs from settings->block if the kernel has its own.
Dim3 settings_block(const Settings *settings);

// These fail, with the reason, if the kernel or the user's program fixes the block or the size.
bool settings_may_choose_block(const Settings *settings, Error *error);
bool settings_may_choose_size(const Settings *settings, Error *error);

// Switches to another kernel. The block is reset to the default if the new kernel has its own
// block, or has a different underlying scene.
void settings_choose_kernel(Settings *settings, int kernel);

// Checks the settings against every limit. The functions below need settings that pass this check.
bool settings_check(const Settings *settings, Error *error);

// Asks the scene for the buffers and launches that the settings stand for.
Plan settings_plan(const Settings *settings);

// Opens an instance of that plan, which the caller closes. Returns NULL on failure.
SimInstance *settings_open_instance(const Settings *settings, InstanceJob job, Error *error);

// Returns how many cells the main launch's threads cover in each dimension, including the cells
// past the edge of the output.
Dim3 settings_extent(const Settings *settings);

// Returns the largest zoom allowed, at which a few cells fill the view.
double settings_most_zoom(const Settings *settings);
