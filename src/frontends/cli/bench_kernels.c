// `warpglass bench matmul` and `bench bandwidth` time the built-in kernels on a GPU, in tables. A
// kernel stands beside a *baseline* that does the same work as well as it can be done: cuBLAS for a
// product, or a plain copy for a kernel that only moves memory.
//
// The first failure is remembered, and everything after it is skipped. So the functions that make
// the tables need not check each measurement.
//
// A *workload* is work that can be timed. *Settings* say what is launched: a scene (a subject such
// as matmul), with its kernel, block and size.
#include "base/values.h"
#include "frontends/cli/bench.h"
#include "frontends/selftest/selftest.h"
#include "ui/scenes/matmul/speeds.h"

#define TERA 1e12
#define METHOD "each result is checked, and then"

// A series of measurements on one GPU.
typedef struct {
    Stopwatch watch;
    bool prints;
    bool has_failed;
    Error *error;
} KernelBench;

static KernelBench begin_series(Device *gpu, bool prints, Error *error) {
    return (KernelBench){
        .watch = {.gpu = gpu, .runs = SPEED_MOST_RUNS, .check = selftest_spot_check},
        .prints = prints,
        .error = error,
    };
}

// Returns the results, or frees them and returns NULL if a measurement has failed.
static json_t *end_series(KernelBench *bench, json_t *results) {
    run_free(&bench->watch.run);
    if (!bench->has_failed)
        return results;
    json_decref(results);
    return NULL;
}

// Returns a speed of zero after a failure. Work that this machine cannot time is no failure of the
// series: it is left out, with the reason.
static Speed measure(KernelBench *bench, const char *name, const Workload *workload,
                     const Settings *settings) {
    Speed speed = {0};
    Error error;
    if (bench->has_failed || speed_measure(&bench->watch, workload, settings, &speed, &error))
        return speed;

    bool is_beyond_machine = error.code == ERROR_UNSUPPORTED || error.code == ERROR_TOO_SLOW ||
                             error.code == ERROR_NO_MEMORY;
    if (is_beyond_machine) {
        fprintf(stderr, "warpglass: %s is left out: %s\n", name, error.message);
    } else {
        Text size = values_format_sides(settings->size, settings->scene->fewest_sides);
        error_set(bench->error, error.code, "%s at size %s: %s", name, size.s, error.message);
        bench->has_failed = true;
    }
    return (Speed){0};
}

static void print_heading(const KernelBench *bench, const char *title, const char *unit,
                          const char *baseline) {
    if (bench->prints && !bench->has_failed)
        printf("\n%-28s %10s %23s %10s %10s\n", title, "median", "least to most", unit, baseline);
}

// `share` is the rate as a fraction of the baseline's, or 0 if there is none.
static void print_row(const char *name, Speed speed, double share) {
    Text range = text_format("%s to %s", text_seconds(speed.least).s, text_seconds(speed.most).s);
    Text percent = share > 0 ? text_format("%.1f%%", 100 * share) : (Text){0};
    printf("  %-26s %10s %23s %10.3f %10s\n", name, text_seconds(speed.median).s, range.s,
           speed_rate(speed) / TERA, percent.s);
    fflush(stdout);
}

static json_t *row_json(const char *name, Speed speed, double share) {
    json_t *milliseconds = json_pack("{sf sf sf}", "median", 1000 * speed.median, "least",
                                     1000 * speed.least, "most", 1000 * speed.most);
    json_t *row =
        json_pack("{ss so sf}", "name", name, "ms", milliseconds, "per_second", speed_rate(speed));
    if (share > 0)
        json_object_set_new(row, "share_of_baseline", json_real(share));
    return row;
}

// Adds a row to a table, unless its speed could not be measured. The baseline may be zero.
static void add_row(const KernelBench *bench, json_t *rows, const char *name, Speed speed,
                    Speed baseline) {
    if (speed.median == 0)
        return;

    double share = baseline.median > 0 ? speed_rate(speed) / speed_rate(baseline) : 0;
    json_array_append_new(rows, row_json(name, speed, share));
    if (bench->prints)
        print_row(name, speed, share);
}

// Times a workload, and adds a row that is compared with nothing.
static Speed time_alone(KernelBench *bench, json_t *rows, const char *name,
                        const Workload *workload, const Settings *settings) {
    Speed speed = measure(bench, name, workload, settings);
    add_row(bench, rows, name, speed, (Speed){0});
    return speed;
}

// Times the settings' kernel, and adds a row that compares it with the baseline.
static void time_kernel(KernelBench *bench, json_t *rows, const Settings *settings,
                        Speed baseline) {
    const char *name = settings->scene->kernels[settings->kernel];
    Speed speed = measure(bench, name, &kernel_workload, settings);
    add_row(bench, rows, name, speed, baseline);
}

static json_t *table_json(Dim3 size, json_t *rows) {
    return json_pack("{s[iii] so}", "size", size.x, size.y, size.z, "rows", rows);
}

// Times each *rung* of the *ladder*, which is matmul's kernels in order from the naive one up. The
// last rungs have half-precision inputs, and so a baseline of their own.
static json_t *time_ladder(KernelBench *bench, Dim3 size) {
    Text title = text_format("matmul, %s", values_format_sides(size, 3).s);
    print_heading(bench, title.s, "TFLOP/s", "of cuBLAS");

    json_t *rows = json_array();
    Speed baseline = {0};
    for (int rung = 0; rung < SPEEDS_RUNGS; rung++) {
        Settings settings = speeds_rung(rung, size);
        if (rung == 0)
            baseline = time_alone(bench, rows, speeds_cublas_names[0], &cublas_workload, &settings);
        if (rung == FIRST_HALF_RUNG)
            baseline = time_alone(bench, rows, speeds_cublas_names[1], &cublas_workload, &settings);
        time_kernel(bench, rows, &settings, baseline);
    }
    return table_json(size, rows);
}

// Times the tiled kernel with each width of tile.
static json_t *time_sweep(KernelBench *bench, Dim3 size) {
    Text title = text_format("tiled, %s", values_format_sides(size, 3).s);
    print_heading(bench, title.s, "TFLOP/s", "");

    json_t *rows = json_array();
    for (int tile = 1; tile <= SCENE_WIDEST_TILE; tile++) {
        Settings settings = speeds_tile(tile, size);
        time_alone(bench, rows, speeds_tile_name(tile).s, &kernel_workload, &settings);
    }
    return table_json(size, rows);
}

// Returns the size of matmul that the user chose, as M, K and N, or NULL.
static const Dim3 *chosen_size(const BenchJob *job) {
    return job->has_size ? &state_shown(job->state)->settings.size : NULL;
}

// Times the most that the GPU can do, in arithmetic and in copying. With a chosen size, the copy
// has no more elements than matmul's output.
static json_t *time_ceilings(KernelBench *bench, const Dim3 *chosen) {
    Settings settings = speeds_copied();
    if (chosen)
        settings.size.x = (int)MIN(settings.size.x, (int64_t)chosen->x * chosen->z);
    print_heading(bench, "ceilings", "TFLOP/s", "or TB/s");

    json_t *rows = json_array();
    time_alone(bench, rows, "arithmetic", &arithmetic_workload, &settings);
    time_alone(bench, rows, "copy", &copy_workload, &settings);
    return json_pack("{so}", "rows", rows);
}

static json_t *time_matmul(Device *gpu, const BenchJob *job, Error *error) {
    static const Dim3 usual_sizes[] = {
        {1024, 1024, 1024},
        {2048, 2048, 2048},
        {4000, 4100, 3900}, // wide tiles do not fit this one exactly
        {4096, 4096, 4096},
    };
    const Dim3 *chosen = chosen_size(job);
    const Dim3 *sizes = chosen ? chosen : usual_sizes;
    int size_count = chosen ? 1 : COUNT_OF(usual_sizes);

    KernelBench bench = begin_series(gpu, job->prints, error);
    json_t *ladders = json_array();
    for (int i = 0; i < size_count; i++)
        json_array_append_new(ladders, time_ladder(&bench, sizes[i]));
    json_t *sweep = time_sweep(&bench, sizes[0]);
    json_t *ceilings = time_ceilings(&bench, chosen);

    json_t *results =
        json_pack("{so so so}", "ladders", ladders, "sweep", sweep, "ceilings", ceilings);
    return end_series(&bench, results);
}

bool bench_matmul(const BenchJob *job, Error *error) {
    return bench_on_gpu(job, "matmul", METHOD, time_matmul, error);
}

// Times a scene's kernels beside a copy of as many bytes. Those that read a texture are left out.
static json_t *time_beside_copy(KernelBench *bench, Settings settings) {
    const Scene *scene = settings.scene;
    Text size = values_format_sides(settings.size, scene->fewest_sides);
    print_heading(bench, text_format("%s, %s", scene->name, size.s).s, "TB/s", "of a copy");

    json_t *rows = json_array();
    Speed copy = time_alone(bench, rows, "copy", &copy_workload, &settings);
    for (int kernel = 0; scene->kernels[kernel]; kernel++) {
        settings.kernel = kernel;
        Plan plan = settings_plan(&settings);
        if (!launch_has_texture(plan_main_launch(&plan)))
            time_kernel(bench, rows, &settings, copy);
    }
    return table_json(settings.size, rows);
}

// These scenes are limited by memory. Their sizes are too large for any cache.
static const Settings bandwidth_launches[] = {
    {.scene = &vector_scene, .block = {256, 1, 1}, .size = {1 << 25, 1, 1}},
    {
        .scene = &transpose_scene,
        .block = {32, 32, 1},
        .size = {8192, 4096, 1},
        .values = VALUES_REAL,
    },
    {.scene = &reduce_scene, .block = {256, 1, 1}, .size = {1 << 26, 1, 1}, .params = {1}},
    {.scene = &color_scene, .block = {32, 8, 1}, .size = {8192, 4096, 1}},
};

// Returns a size with as many elements as the output of a matmul, and as many sides as `usual`.
static Dim3 size_like_output(Dim3 matmul, Dim3 usual) {
    int rows = matmul.x;
    int columns = matmul.z;
    return usual.y > 1 ? (Dim3){columns, rows, 1} : (Dim3){rows * columns, 1, 1};
}

static json_t *time_bandwidth(Device *gpu, const BenchJob *job, Error *error) {
    const Dim3 *chosen = chosen_size(job);
    KernelBench bench = begin_series(gpu, job->prints, error);
    json_t *scenes = json_object();
    for (int i = 0; i < COUNT_OF(bandwidth_launches) && !bench.has_failed; i++) {
        Settings settings = bandwidth_launches[i];
        if (chosen)
            settings.size = size_like_output(*chosen, settings.size);

        if (settings_check(&settings, error))
            json_object_set_new(scenes, settings.scene->name, time_beside_copy(&bench, settings));
        else
            bench.has_failed = true;
    }
    return end_series(&bench, scenes);
}

bool bench_bandwidth(const BenchJob *job, Error *error) {
    return bench_on_gpu(job, "bandwidth", METHOD, time_bandwidth, error);
}
