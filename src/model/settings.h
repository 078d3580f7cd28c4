// What is launched: a scene, and the choices that it offers. Settings are plain data.
#pragma once

#include "device/run.h"

typedef struct Scene Scene;

typedef enum { VALUES_WHOLE, VALUES_REAL } Values;

enum { MOST_SCENE_PARAMS = 2 };
enum { LAST_MILLISECOND = 3600 * 1000 - 1 }; // every drift repeats within the hour

typedef struct {
    const Scene *scene;
    int kernel;
    Dim3 block;
    Dim3 size; // in the order typed: width, height and depth, or M, K and N
    Values values;
    int milliseconds; // how far the inputs have drifted
    int bug;          // 1 + its place among the scene's bugs, or 0 for none
    bool inputs_only; // the main launch is left out
    int params[MOST_SCENE_PARAMS];
    const void *recorded; // the launch, if the scene has a Recording. The settings do not own it.
} Settings;

Settings settings_default(const Scene *scene);
bool settings_equal(const Settings *a, const Settings *b);

// For facts that do not depend on the inputs' values.
Settings settings_at_time_zero(const Settings *settings);
bool settings_differ_only_in_time(const Settings *a, const Settings *b);

Settings settings_without_bug(const Settings *settings);

// The same bug, at a size at which it does harm.
Settings settings_harmful(const Settings *settings);

// The settings whose scene has the rules for the block: those of the underlying scene, if there is
// one.
Settings settings_for_block(const Settings *settings);
bool settings_are_tiled(const Settings *settings);
bool settings_have_own_block(const Settings *settings);

// The block that is really launched.
Dim3 settings_block(const Settings *settings);

// These fail, with the reason, if the kernel or the program makes that choice itself.
bool settings_may_choose_block(const Settings *settings, Error *error);
bool settings_may_choose_size(const Settings *settings, Error *error);

// The block goes back to the usual one if other rules apply to it from now on.
void settings_choose_kernel(Settings *settings, int kernel);

// The variable in which a thread builds up its output, or NULL.
const char *settings_running(const Settings *settings);

// Holds settings against every limit. The functions below need settings that pass.
bool settings_check(const Settings *settings, Error *error);

Plan settings_plan(const Settings *settings);

// The cells under the launch's threads, those past the edge included.
Dim3 settings_extent(const Settings *settings);

// The zoom at which a few cells fill the view.
double settings_most_zoom(const Settings *settings);
