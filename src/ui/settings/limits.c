// This file holds settings to the limits on what may be launched. *Settings* are a *scene* (a
// subject such as matmul) with a kernel, a block, a size and perhaps a deliberate *bug*. The scene
// turns them into a *plan*, which lists buffers and launches.
//
// The block, the size and the bug are checked first, since a scene can make a plan only from sound
// ones. Then each launch of that plan is checked against CUDA's limits and our own.
#include "ui/settings/scene.h"

// CUDA gives a block this much shared memory, unless its kernel asks for more.
enum { MOST_SHARED_BYTES = 48 * 1024 };

#define MOST_THREADS ((int64_t)1 << 29)
#define MOST_PICTURE_CELLS ((int64_t)1 << 25)

// A count below this is sure to fit in 64 bits.
#define MOST_COUNTABLE 1e18

static bool check_block(const Settings *settings, Error *error) {
    const Scene *scene = settings->scene;
    Dim3 block = settings->block;
    if (!sim_check_block(block, error))
        return false;

    if (scene->has_flat_blocks && dim3_volume(block) != block.x)
        return error_set(error, ERROR_NOT_APPLICABLE,
                         "%s's blocks have one dimension: give one number", scene->name);
    if (block.z > 1 && !scene->has_deep_blocks)
        return error_set(error, ERROR_NOT_APPLICABLE, "%s's blocks are flat: z must be 1",
                         scene->name);
    if (settings_are_tiled(settings) && block.x != block.y)
        return error_set(error, ERROR_NOT_APPLICABLE,
                         "the %s kernel needs a square block, not x=%d y=%d",
                         scene->kernels[settings->kernel], block.x, block.y);
    return true;
}

static bool check_size(const Settings *settings, Error *error) {
    const Scene *scene = settings->scene;
    Dim3 size = settings->size;
    int longest = MAX(MAX(size.x, size.y), size.z);
    if (MIN(MIN(size.x, size.y), size.z) < 1)
        return error_set(error, ERROR_BAD_VALUE, "each side of a size must be 1 or more");
    if (longest > scene->longest_side)
        return error_set(error, ERROR_OVER_LIMIT, "a side of %s is too long for %s, limit %s",
                         text_count((uint64_t)longest).s, scene->name,
                         text_count((uint64_t)scene->longest_side).s);

    bool is_picture = scene->fewest_sides == 2;
    double cells = (double)size.x * size.y * size.z;
    if (is_picture && cells > (double)MOST_PICTURE_CELLS)
        return error_set(error, ERROR_OVER_LIMIT, "the picture has %s cells, limit %s",
                         cells < MOST_COUNTABLE ? text_count((uint64_t)dim3_volume(size)).s
                                                : "too many",
                         text_count(MOST_PICTURE_CELLS).s);
    return true;
}

// Checks that the chosen kernel can have the chosen bug, if there is one.
static bool check_bug(const Settings *settings, Error *error) {
    const Bug *bug = settings_bug(settings);
    if (!bug || bug->files[settings->kernel])
        return true;
    if (bug->host && !settings_have_own_block(settings))
        return true;

    const Scene *scene = settings->scene;
    return error_set(error, ERROR_NOT_APPLICABLE,
                     "the %s kernel has no copy with the bug %s; %s has one",
                     scene->kernels[settings->kernel], bug->name, scene->kernels[scene->better]);
}

// Checks what the user chose, without making a plan.
static bool check_choices(const Settings *settings, Error *error) {
    const Scene *scene = settings->scene;

    // A scene that shows another scene's kernel follows that *underlying* scene's rules for blocks.
    if (scene->underlying) {
        Settings underlying = scene->underlying(settings);
        if (!settings_check(&underlying, error))
            return false;
    } else if (!check_block(settings, error)) {
        return false;
    }

    if (!check_size(settings, error) || !check_bug(settings, error))
        return false;
    return !scene->check || scene->check(settings, error);
}

static bool check_planned_launch(const Settings *settings, const Launch *launch, Error *error) {
    const uint64_t shared_bytes = 0; // shared memory has a limit of our own, below
    if (!sim_check_launch(launch->grid, launch->block, shared_bytes, error))
        return false;

    // A kernel with a block of its own has asked for as much shared memory as it needs.
    if (launch->shared_bytes > MOST_SHARED_BYTES && !settings_have_own_block(settings))
        return error_set(error, ERROR_OVER_LIMIT,
                         "a block would need %s of shared memory, limit %s",
                         text_bytes(launch->shared_bytes).s, text_bytes(MOST_SHARED_BYTES).s);

    int64_t threads = dim3_volume(launch->grid) * dim3_volume(launch->block);
    if (threads > MOST_THREADS)
        return error_set(error, ERROR_OVER_LIMIT, "the launch has %s threads, limit %s",
                         text_count((uint64_t)threads).s, text_count(MOST_THREADS).s);
    return true;
}

bool settings_check(const Settings *settings, Error *error) {
    // A program's launch has run already, so no limit applies to it.
    if (scene_shows_program(settings->scene))
        return true;
    if (!check_choices(settings, error))
        return false;

    // The last launch is checked first, so that an error is about the kernel that is shown, and not
    // about one that fills its inputs.
    Settings correct = settings_without_bug(settings);
    Plan plan = settings_plan(&correct);
    for (int i = plan.launch_count - 1; i >= 0; i--)
        if (!check_planned_launch(settings, &plan.launches[i], error))
            return false;
    return true;
}
