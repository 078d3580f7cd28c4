#include "ui/scenes/matmul/speeds.h"

#include "device/cublas.h"

enum { LADDER_SIDE = 2048, SWEEP_SIDE = 1024 };

const char *const speeds_cublas_names[] = {"cublas", "cublas-half"};

Settings speeds_tile(int tile, Dim3 size) {
    return (Settings){.scene = &matmul_scene,
                      .kernel = MATMUL_TILED,
                      .block = {tile, tile, 1},
                      .size = size,
                      .values = VALUES_REAL};
}

Settings speeds_rung(int rung, Dim3 size) {
    Settings settings = speeds_tile(rung == MATMUL_TILED ? SCENE_WIDEST_TILE : 16, size);
    settings.kernel = rung + (rung >= MATMUL_SWAPPED);
    return settings;
}

Settings speeds_copied(void) {
    return (Settings){
        .scene = &vector_scene, .kernel = 0, .block = {256, 1, 1}, .size = {1 << 25, 1, 1}};
}

int speeds_place_of(const Settings *settings, bool in_ladder) {
    int kernel = settings->kernel;
    if (!in_ladder)
        return kernel == MATMUL_TILED ? settings->block.x - 1 : -1;
    return kernel == MATMUL_SWAPPED ? -1 : kernel - (kernel > MATMUL_SWAPPED);
}

bool speeds_check_view(const SceneState *state, Error *error) {
    return (state->settings.scene == &matmul_scene && !state->settings.bug) ||
           error_set(error, ERROR_NOT_APPLICABLE, "that view is of matmul's correct kernels");
}

bool speeds_choose(SceneState *state, bool in_ladder, Choice choice, Error *error) {
    Settings *settings = &state->settings;
    int count = in_ladder ? SPEEDS_RUNGS : SPEEDS_TILES;
    int now = speeds_place_of(settings, in_ladder);
    int place = choice == CHOOSE_LAST               ? count - 1
                : choice == CHOOSE_FIRST || now < 0 ? 0
                                                    : now + (choice == CHOOSE_NEXT ? 1 : -1);
    if (place < 0 || place == count)
        return error_set(error, ERROR_NOT_APPLICABLE, "there are no more that way");
    Settings chosen =
        in_ladder ? speeds_rung(place, settings->size) : speeds_tile(place + 1, settings->size);
    settings->kernel = chosen.kernel;
    settings->block = chosen.block;
    return true;
}

static double plan_cublas(const Device *gpu, const Settings *settings, Plan *plan) {
    return kernel_workload.plan(gpu, settings, plan);
}

static bool start_cublas(const WorkloadJob *job, Error *error) {
    const DevicePtr *buffers = job->run->buffers;
    return cublas_start_product(job->own, buffers[MATMUL_C], buffers[MATMUL_A], buffers[MATMUL_B],
                                job->settings->size, matmul_takes_halves(job->settings), error);
}

static void *open_cublas(Error *error) {
    return cublas_open(error);
}

static void close_cublas(void *cublas) {
    cublas_close(cublas);
}

const Workload cublas_workload = {.name = "cuBLAS",
                                  .plan = plan_cublas,
                                  .start = start_cublas,
                                  .open = open_cublas,
                                  .close = close_cublas,
                                  .fills_outputs = true};

Text speeds_tile_name(int tile) {
    return text_format("tile %d", tile);
}

static double ask(Scheduler *queries, const Workload *workload, Settings settings) {
    const Speed *speed = speed_ask(queries, workload, &settings, NULL);
    return speed ? speed_rate(*speed) : 0;
}

// Initialises the speeds. Returns false if there is nothing to measure, because the speeds come
// from a file or the frame has no GPU to measure on.
static bool begin(const Frame *frame, Speeds *speeds) {
    *speeds = *speeds_saved(frame->shown);
    if (*speeds->card)
        return false;
    speeds->size = (Dim3){LADDER_SIDE, LADDER_SIDE, LADDER_SIDE};
    speeds->sweep_size = (Dim3){SWEEP_SIDE, SWEEP_SIDE, SWEEP_SIDE};
    if (frame_measures(frame))
        memcpy(speeds->card, frame->from.devices->gpu->name, sizeof speeds->card);
    return frame_measures(frame);
}

Speeds speeds_of_ladder(const Frame *frame) {
    Scheduler *queries = frame->from.queries;
    Speeds speeds;
    if (!begin(frame, &speeds))
        return speeds;
    speeds.arithmetic = ask(queries, &arithmetic_workload, speeds_copied());
    speeds.copy = ask(queries, &copy_workload, speeds_copied());
    for (int rung = 0; rung < SPEEDS_RUNGS; rung++)
        speeds.rungs[rung] = ask(queries, &kernel_workload, speeds_rung(rung, speeds.size));
    for (int i = 0; i < 2; i++)
        speeds.cublas[i] =
            ask(queries, &cublas_workload, speeds_rung(i * FIRST_HALF_RUNG, speeds.size));
    return speeds;
}

// The widest tiles run fastest, so they are measured first.
Speeds speeds_of_sweep(const Frame *frame) {
    Scheduler *queries = frame->from.queries;
    Speeds speeds;
    if (!begin(frame, &speeds))
        return speeds;
    speeds.swept_naive = ask(queries, &kernel_workload, speeds_rung(0, speeds.sweep_size));
    for (int tile = SPEEDS_TILES; tile > 0; tile--)
        speeds.tiles[tile - 1] =
            ask(queries, &kernel_workload, speeds_tile(tile, speeds.sweep_size));
    return speeds;
}

Text speeds_origin(const Speeds *speeds) {
    return text_format("%s %s", *speeds->path.s ? "saved from" : "measured on", speeds->card);
}

Text speeds_write_option(const SceneState *state) {
    return state->view == &ladder_view || state->view == &sweep_view ? speeds_saved(state)->path
                                                                     : (Text){0};
}
