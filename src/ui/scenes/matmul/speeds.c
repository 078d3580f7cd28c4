// Measures matmul's speeds on the GPU, unless some have been *saved*: read from a file. The
// *ladder* has a *rung* for each kernel, from the naive one at 0, and the *sweep* has the tiled
// kernel at every width of tile. A *workload* is something that can be timed, such as a kernel, a
// copy or cuBLAS.
//
// Each speed is measured by itself, in the background. A frame asks for all that its view shows,
// and gets 0 for those that are not measured yet. So the charts fill in one bar at a time, in the
// order of asking.
#include "ui/scenes/matmul/speeds.h"

#include "device/cublas.h"

#include <string.h>

// The sides of the matrices that are timed. The sweep's are smaller, as its narrow tiles are slow.
enum { LADDER_SIDE = 2048, SWEEP_SIDE = 1024 };

enum { COPIED_LENGTH = 1 << 25, COPIED_BLOCK = 256 };

const char *const speeds_cublas_names[CUBLAS_PRECISIONS] = {"cublas", "cublas-half"};

Text speeds_tile_name(int width) {
    return text_format("tile %d", width);
}

// Returns the launch at which the GPU's peaks of arithmetic and copying are timed. Its buffers are
// too large for any cache.
Settings speeds_copied(void) {
    return (Settings){
        .scene = &vector_scene,
        .block = {COPIED_BLOCK, 1, 1},
        .size = {COPIED_LENGTH, 1, 1},
    };
}

// Gives cuBLAS the same buffers and inputs as the scene's own kernel. Returns the FLOP of a run.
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

const Workload cublas_workload = {
    .name = "cuBLAS",
    .plan = plan_cublas,
    .start = start_cublas,
    .open = open_cublas,
    .close = close_cublas,
    .fills_outputs = true,
};

// Asks the GPU for a workload's rate. Returns 0 until it is known.
static double ask_rate(const Frame *frame, const Workload *workload, Settings settings) {
    const Speed *speed = speed_ask(frame->from.queries, workload, &settings, NULL);
    return speed ? speed_rate(*speed) : 0;
}

// Whether there is a GPU to measure on, and no saved speeds to show instead.
static bool must_measure(const Frame *frame) {
    return frame_measures(frame) && !speeds_are_measured(speeds_saved(frame->shown));
}

// Returns the saved speeds if there are any. Otherwise it returns speeds with no rates yet, and
// with the name of the GPU, if there is one, as their `card`.
static Speeds initial_speeds(const Frame *frame) {
    Speeds speeds = *speeds_saved(frame->shown);
    if (speeds_are_measured(&speeds))
        return speeds;

    speeds.size = (Dim3){LADDER_SIDE, LADDER_SIDE, LADDER_SIDE};
    speeds.sweep_size = (Dim3){SWEEP_SIDE, SWEEP_SIDE, SWEEP_SIDE};
    if (frame_measures(frame))
        memcpy(speeds.card, frame->from.devices->gpu->name, sizeof speeds.card);
    return speeds;
}

// These two return the saved speeds, or else those of one view that have been measured so far.
Speeds speeds_of_ladder(const Frame *frame) {
    Speeds speeds = initial_speeds(frame);
    if (!must_measure(frame))
        return speeds;

    speeds.arithmetic = ask_rate(frame, &arithmetic_workload, speeds_copied());
    speeds.copy = ask_rate(frame, &copy_workload, speeds_copied());

    const Scene *matmul = frame->shown->settings.scene;
    for (int rung = 0; rung < SPEEDS_RUNGS; rung++)
        speeds.rungs[rung] =
            ask_rate(frame, &kernel_workload, series_rung(matmul, rung, speeds.size));

    Settings of_floats = series_rung(matmul, 0, speeds.size);
    Settings of_halves = series_rung(matmul, FIRST_HALF_RUNG, speeds.size);
    speeds.cublas[CUBLAS_OF_FLOATS] = ask_rate(frame, &cublas_workload, of_floats);
    speeds.cublas[CUBLAS_OF_HALVES] = ask_rate(frame, &cublas_workload, of_halves);
    return speeds;
}

Speeds speeds_of_sweep(const Frame *frame) {
    Speeds speeds = initial_speeds(frame);
    if (!must_measure(frame))
        return speeds;

    const Scene *matmul = frame->shown->settings.scene;
    Dim3 size = speeds.sweep_size;
    speeds.swept_naive = ask_rate(frame, &kernel_workload, series_rung(matmul, 0, size));

    // The widest tiles run fastest, so they are measured first.
    for (int width = SPEEDS_TILES; width > 0; width--)
        speeds.tiles[width - 1] =
            ask_rate(frame, &kernel_workload, series_tile(matmul, width, size));
    return speeds;
}

Text speeds_origin(const Speeds *speeds) {
    return text_format("%s %s", *speeds->path.s ? "saved from" : "measured on", speeds->card);
}
