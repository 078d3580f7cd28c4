#include "scenes/scene.h"

#include "scenes/views/source.h"

#define MOST_THREADS ((int64_t)1 << 29)
#define MOST_PICTURE_CELLS ((int64_t)1 << 25)

const Scene *scene_get(SceneId id) {
    static const Scene *const scenes[SCENE_COUNT] = {&index_scene, &matmul_scene, &color_scene};
    return scenes[id];
}

int names_count(const char *const *names) {
    int count = 0;
    while (names[count])
        count++;
    return count;
}

static bool check_block(const Settings *settings, Error *error) {
    const Scene *scene = scene_get(settings->scene);
    Dim3 block = settings->block;
    if (!sim_check_block(block, error))
        return false;
    if (block.z > 1 && settings->scene != SCENE_INDEX)
        return error_set(error, ERROR_NOT_APPLICABLE, "%s's blocks are flat: z must be 1",
                         scene->name);
    if (settings_are_tiled(settings) && block.x != block.y)
        return error_set(error, ERROR_NOT_APPLICABLE,
                         "the %s kernel needs a square block, not x=%d y=%d",
                         scene->kernels[settings->kernel], block.x, block.y);
    return true;
}

static bool check_size(const Settings *settings, Error *error) {
    const Scene *scene = scene_get(settings->scene);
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

static bool check_fault(const Settings *settings, Error *error) {
    const Fault *fault = settings_fault(settings);
    const Scene *scene = scene_get(settings->scene);
    if (!fault || fault->host || fault->files[settings->kernel])
        return true;
    return error_set(error, ERROR_NOT_APPLICABLE, "%s is a fault of the %s kernel, not of %s",
                     fault->name, scene->kernels[scene->better], scene->kernels[settings->kernel]);
}

bool settings_check(const Settings *settings, Error *error) {
    if (!check_block(settings, error) || !check_size(settings, error) ||
        !check_fault(settings, error))
        return false;
    Settings sound = settings_sound(settings);
    Plan plan = settings_plan(&sound);
    for (int i = plan.launch_count - 1; i >= 0; i--) {
        const Launch *launch = &plan.launches[i];
        if (!sim_check_launch(launch->grid, launch->block, 0, error))
            return false;
        int64_t threads = dim3_volume(launch->grid) * dim3_volume(launch->block);
        if (threads > MOST_THREADS)
            return error_set(error, ERROR_OVER_LIMIT, "the launch has %s threads, limit %s",
                             text_count((uint64_t)threads).s, text_count(MOST_THREADS).s);
    }
    return true;
}

Plan settings_plan(const Settings *settings) {
    Plan plan = {0};
    scene_get(settings->scene)->plan(settings, &plan);
    return plan;
}

Dim3 settings_extent(const Settings *settings) {
    Settings sound = settings_sound(settings);
    Plan plan = settings_plan(&sound);
    return dim3_times(plan_subject(&plan)->grid, launch_patch(plan_subject(&plan)));
}

Text settings_source(const Settings *settings) {
    Plan plan = settings_plan(settings);
    Kernel kernel = plan_subject(&plan)->kernel;
    const Fault *fault = settings_fault(settings);
    return fault && fault->host
               ? text_format("%s", fault->host)
               : text_format("kernels/%s.cu", kernel.file ? kernel.file : kernel.name);
}

Party settings_fault_line(const Settings *settings) {
    const Fault *fault = settings_fault(settings);
    return fault && fault->host ? (Party){fault->host, source_bug_line(fault->host)} : (Party){0};
}

Settings settings_harmful(const Settings *settings) {
    Settings harmful = *settings;
    scene_get(settings->scene)->make_harmful(&harmful);
    return harmful;
}

double settings_most_zoom(const Settings *settings) {
    Dim3 extent = settings_extent(settings), size = settings->size;
    return MAX(MAX(MAX(extent.x, extent.y), size.y) / 4.0, 1);
}
