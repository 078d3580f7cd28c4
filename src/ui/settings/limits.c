// The limits on what may be launched.
#include "ui/settings/scene.h"

enum { MOST_SHARED_BYTES = 48 * 1024 };
#define MOST_THREADS ((int64_t)1 << 29)
#define MOST_PICTURE_CELLS ((int64_t)1 << 25)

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
    double cells = (double)size.x * size.y * size.z;
    if (scene->fewest_sides == 2 && cells > (double)MOST_PICTURE_CELLS)
        return error_set(error, ERROR_OVER_LIMIT, "the picture has %s cells, limit %s",
                         cells < 1e18 ? text_count((uint64_t)dim3_volume(size)).s : "too many",
                         text_count(MOST_PICTURE_CELLS).s);
    return true;
}

static bool check_bug(const Settings *settings, Error *error) {
    const Bug *bug = settings_bug(settings);
    const Scene *scene = settings->scene;
    if (!bug || (bug->host && !settings_have_own_block(settings)) || bug->files[settings->kernel])
        return true;
    return error_set(error, ERROR_NOT_APPLICABLE,
                     "the %s kernel has no copy with the bug %s; %s has one",
                     scene->kernels[settings->kernel], bug->name, scene->kernels[scene->better]);
}

bool settings_check(const Settings *settings, Error *error) {
    const Scene *scene = settings->scene;
    Settings for_block = settings_for_block(settings);
    if (scene_shows_program(scene)) // its launch has run already, so no limit applies
        return true;
    if (!(scene->underlying ? settings_check(&for_block, error) : check_block(settings, error)) ||
        !check_size(settings, error) || !check_bug(settings, error) ||
        (scene->check && !scene->check(settings, error)))
        return false;
    Settings correct = settings_without_bug(settings);
    Plan plan = settings_plan(&correct);
    for (int i = plan.launch_count - 1; i >= 0; i--) {
        const Launch *launch = &plan.launches[i];
        if (!sim_check_launch(launch->grid, launch->block, 0, error))
            return false;
        // A kernel with a block of its own has asked for what it needs.
        if (launch->shared_bytes > MOST_SHARED_BYTES && !settings_have_own_block(settings))
            return error_set(error, ERROR_OVER_LIMIT,
                             "a block would need %s of shared memory, limit %s",
                             text_bytes(launch->shared_bytes).s, text_bytes(MOST_SHARED_BYTES).s);
        int64_t threads = dim3_volume(launch->grid) * dim3_volume(launch->block);
        if (threads > MOST_THREADS)
            return error_set(error, ERROR_OVER_LIMIT, "the launch has %s threads, limit %s",
                             text_count((uint64_t)threads).s, text_count(MOST_THREADS).s);
    }
    return true;
}
