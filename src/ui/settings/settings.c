// *Settings* say what is launched: a *scene* (a subject such as matmul), with its kernel, block and
// size, and perhaps a deliberate *bug*. A *plan* lists buffers and launches: the *main* launch,
// which is shown, and those that fill its inputs or finish its work. Inputs *drift* if they change
// smoothly with time.
//
// Most questions about settings are answered by the scene's hooks, or by making its plan and
// looking at that. A plan is small and quick to make, so none is kept. The limits are in limits.c.
#include "ui/settings/settings.h"

#include "ui/settings/scene.h"

// At the largest zoom, about this many cells span the longest array.
#define FEWEST_CELLS_IN_VIEW 4.0

Settings settings_default(const Scene *scene) {
    Settings settings = {
        .scene = scene,
        .kernel = scene->kernel,
        .block = scene->block,
        .size = scene->size,
    };
    for (int i = 0; i < MOST_SCENE_PARAMS; i++)
        settings.params[i] = scene->params[i].usual;
    return settings;
}

bool settings_equal(const Settings *a, const Settings *b) {
    return a->milliseconds == b->milliseconds && settings_differ_only_in_time(a, b);
}

// Whether the two are equal, apart perhaps from their times.
bool settings_differ_only_in_time(const Settings *a, const Settings *b) {
    return a->scene == b->scene && a->kernel == b->kernel && dim3_equal(a->block, b->block) &&
           dim3_equal(a->size, b->size) && a->values == b->values && a->bug == b->bug &&
           a->inputs_only == b->inputs_only && a->capture == b->capture &&
           memcmp(a->params, b->params, sizeof a->params) == 0;
}

Settings settings_at_time_zero(const Settings *settings) {
    Settings at_zero = *settings;
    at_zero.milliseconds = 0;
    return at_zero;
}

Settings settings_timed_if_drifting(const Settings *settings) {
    return settings->scene->drifts ? *settings : settings_at_time_zero(settings);
}

Settings settings_without_bug(const Settings *settings) {
    Settings correct = *settings;
    correct.bug = 0;
    return correct;
}

// Returns the settings that decide which blocks are allowed. A scene that shows another scene's
// kernel has that one as its *underlying* scene, and takes its rules.
Settings settings_for_block(const Settings *settings) {
    return settings->scene->underlying ? settings->scene->underlying(settings) : *settings;
}

// Whether the kernel works on square tiles, and so needs a square block.
bool settings_are_tiled(const Settings *settings) {
    Settings for_block = settings_for_block(settings);
    return for_block.scene->is_tiled && for_block.scene->is_tiled(&for_block);
}

// Whether the kernel is written for one shape of block, and so ignores settings->block.
bool settings_have_own_block(const Settings *settings) {
    Settings for_block = settings_for_block(settings);
    const Scene *scene = for_block.scene;
    return scene_shows_program(scene) || (scene->has_own_block && scene->has_own_block(&for_block));
}

bool settings_may_choose_size(const Settings *settings, Error *error) {
    if (scene_shows_program(settings->scene))
        return error_set(error, ERROR_NOT_APPLICABLE,
                         "the program chooses its own sizes: change it, and save");
    return true;
}

// Returns settings with the same bug, at a size at which the bug does harm.
Settings settings_harmful(const Settings *settings) {
    Settings harmful = *settings;
    settings->scene->make_harmful(&harmful);
    return harmful;
}

// Returns the block that is launched, which differs from settings->block if the kernel has its own.
Dim3 settings_block(const Settings *settings) {
    Settings for_block = settings_for_block(settings);
    Plan plan = settings_plan(&for_block);
    return plan_main_launch(&plan)->block;
}

bool settings_may_choose_block(const Settings *settings, Error *error) {
    if (scene_shows_program(settings->scene))
        return error_set(error, ERROR_NOT_APPLICABLE,
                         "the program chooses its own blocks: change it, and save");
    if (!settings_have_own_block(settings))
        return true;

    uint64_t threads = (uint64_t)dim3_volume(settings_block(settings));
    return error_set(error, ERROR_NOT_APPLICABLE, "the %s kernel is written for one block, of %s",
                     settings->scene->kernels[settings->kernel], text_plural(threads, "thread").s);
}

// Switches to another kernel, and resets the block if the old one may not suit it.
void settings_choose_kernel(Settings *settings, int kernel) {
    const Scene *before = scene_for_block(settings);
    settings->kernel = kernel;
    if (scene_for_block(settings) != before || settings_have_own_block(settings))
        settings->block = scene_for_block(settings)->block;
}

Plan settings_plan(const Settings *settings) {
    Plan plan = {0};
    settings->scene->plan(settings, &plan);
    if (settings->scene->sum)
        plan.accumulator = (Accumulator){.name = settings->scene->sum, .is_sum = true};
    if (settings->bug)
        plan.checks.is_wanted = true;
    return plan;
}

// Gives the main launch memory of its own in the simulator. The caller closes the result, which is
// NULL after a failure.
SimInstance *settings_open_instance(const Settings *settings, InstanceJob job, Error *error) {
    Plan plan = settings_plan(settings);
    return instance_open(&plan, job, error);
}

// Returns how many cells the main launch's threads cover in each dimension, including those past
// the edge of the output.
Dim3 settings_extent(const Settings *settings) {
    Settings correct = settings_without_bug(settings);
    Plan plan = settings_plan(&correct);
    return launch_extent(plan_main_launch(&plan));
}

double settings_most_zoom(const Settings *settings) {
    Plan plan = settings_plan(settings);
    Dim3 extent = settings_extent(settings);
    int longest = MAX(extent.x, extent.y);
    for (int i = 0; i < plan.buffer_count; i++)
        longest = MAX(longest, MAX(plan.buffers[i].size.x, plan.buffers[i].size.y));
    return MAX(longest / FEWEST_CELLS_IN_VIEW, 1);
}
