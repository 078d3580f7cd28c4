// warpglass bench matmul and bench bandwidth: the kernels on a GPU, beside their baselines.
#include "base/values.h"
#include "frontends/cli/commands.h"
#include "frontends/selftest/selftest.h"
#include "ui/scenes/matmul/speeds.h"

typedef struct {
    Stopwatch watch;
    bool prints;
    Error *error;
    bool has_failed;
} Bench;

// Something that can't be timed here is left out, with the reason.
static Speed measure(Bench *bench, const char *name, const Workload *workload,
                     const Settings *settings) {
    Speed speed = {0};
    Error error;
    if (bench->has_failed || speed_measure(&bench->watch, workload, settings, &speed, &error))
        return speed;
    bench->has_failed = error.code != ERROR_UNSUPPORTED && error.code != ERROR_TOO_SLOW &&
                        error.code != ERROR_NO_MEMORY;
    if (bench->has_failed)
        error_set(bench->error, error.code, "%s at size %s: %s", name,
                  values_format_sides(settings->size, settings->scene->fewest_sides).s,
                  error.message);
    else
        fprintf(stderr, "warpglass: %s is left out: %s\n", name, error.message);
    return (Speed){0};
}

static void print_heading(const Bench *bench, const char *title, const char *unit,
                          const char *baseline) {
    if (bench->prints && !bench->has_failed)
        printf("\n%-28s %10s %23s %10s %10s\n", title, "median", "least to most", unit, baseline);
}

// Rates are printed in units of 10^12.
static void add_row(const Bench *bench, json_t *rows, const char *name, Speed speed,
                    Speed baseline) {
    if (speed.median == 0)
        return;
    json_t *row =
        json_pack("{ss s{sf sf sf} sf}", "name", name, "ms", "median", 1e3 * speed.median, "least",
                  1e3 * speed.least, "most", 1e3 * speed.most, "per_second", speed_rate(speed));
    double share = baseline.median > 0 ? speed_rate(speed) / speed_rate(baseline) : 0;
    if (share > 0)
        json_object_set_new(row, "share_of_baseline", json_real(share));
    json_array_append_new(rows, row);
    if (!bench->prints)
        return;
    printf("  %-26s %10s %23s %10.3f %10s\n", name, text_seconds(speed.median).s,
           text_format("%s to %s", text_seconds(speed.least).s, text_seconds(speed.most).s).s,
           speed_rate(speed) / 1e12, share > 0 ? text_format("%.1f%%", 100 * share).s : "");
    fflush(stdout);
}

static Speed add_baseline(Bench *bench, json_t *rows, const char *name, const Workload *workload,
                          const Settings *settings) {
    Speed speed = measure(bench, name, workload, settings);
    add_row(bench, rows, name, speed, (Speed){0});
    return speed;
}

static json_t *table_json(Dim3 size, json_t *rows) {
    return json_pack("{s[iii] so}", "size", size.x, size.y, size.z, "rows", rows);
}

static json_t *time_ladder(Bench *bench, Dim3 size) {
    json_t *rows = json_array();
    print_heading(bench, text_format("matmul, %s", values_format_sides(size, 3).s).s, "TFLOP/s",
                  "of cuBLAS");
    Speed baseline = {0};
    for (int rung = 0; rung < SPEEDS_RUNGS; rung++) {
        Settings settings = speeds_rung(rung, size);
        if (rung == 0 || rung == FIRST_HALF_RUNG)
            baseline = add_baseline(bench, rows, speeds_cublas_names[rung > 0], &cublas_workload,
                                    &settings);
        const char *name = matmul_scene.kernels[settings.kernel];
        add_row(bench, rows, name, measure(bench, name, &kernel_workload, &settings), baseline);
    }
    return table_json(size, rows);
}

static json_t *time_sweep(Bench *bench, Dim3 size) {
    json_t *rows = json_array();
    print_heading(bench, text_format("tiled, %s", values_format_sides(size, 3).s).s, "TFLOP/s", "");
    for (int tile = 1; tile <= SCENE_WIDEST_TILE; tile++) {
        Settings settings = speeds_tile(tile, size);
        add_baseline(bench, rows, speeds_tile_name(tile).s, &kernel_workload, &settings);
    }
    return table_json(size, rows);
}

static json_t *time_ceilings(Bench *bench, const Request *request) {
    json_t *rows = json_array();
    Settings settings = speeds_copied();
    if (request->has_size)
        settings.size.x =
            (int)MIN(settings.size.x, (int64_t)state_shown(&request->state)->settings.size.x *
                                          state_shown(&request->state)->settings.size.z);
    print_heading(bench, "ceilings", "TFLOP/s", "or TB/s");
    add_baseline(bench, rows, "arithmetic", &arithmetic_workload, &settings);
    add_baseline(bench, rows, "copy", &copy_workload, &settings);
    return json_pack("{so}", "rows", rows);
}

static json_t *time_matmul(Bench *bench, const Request *request) {
    const Dim3 usual[] = {
        {1024, 1024, 1024}, {2048, 2048, 2048}, {4000, 4100, 3900}, {4096, 4096, 4096}};
    Dim3 given = state_shown(&request->state)->settings.size;
    json_t *ladders = json_array();
    for (int i = 0; i < (request->has_size ? 1 : COUNT_OF(usual)); i++)
        json_array_append_new(ladders, time_ladder(bench, request->has_size ? given : usual[i]));
    json_t *sweep = time_sweep(bench, request->has_size ? given : usual[0]);
    return json_pack("{so so so}", "ladders", ladders, "sweep", sweep, "ceilings",
                     time_ceilings(bench, request));
}

static json_t *time_stream(Bench *bench, const Settings *usual) {
    const Scene *scene = usual->scene;
    json_t *rows = json_array();
    print_heading(
        bench,
        text_format("%s, %s", scene->name, values_format_sides(usual->size, scene->fewest_sides).s)
            .s,
        "TB/s", "of a copy");
    Speed copy = add_baseline(bench, rows, "copy", &copy_workload, usual);
    for (int kernel = 0; scene->kernels[kernel]; kernel++) {
        Settings settings = *usual;
        settings.kernel = kernel;
        Plan plan = settings_plan(&settings);
        if (!launch_has_texture(plan_main_launch(&plan)))
            add_row(bench, rows, scene->kernels[kernel],
                    measure(bench, scene->kernels[kernel], &kernel_workload, &settings), copy);
    }
    return table_json(usual->size, rows);
}

// A size that is given is that of matmul, and each array has as many elements as C.
static json_t *time_bandwidth(Bench *bench, const Request *request) {
    static const Settings usual[] = {
        {.scene = &vector_scene, .kernel = 0, .block = {256, 1, 1}, .size = {1 << 25, 1, 1}},
        {.scene = &transpose_scene,
         .kernel = 0,
         .block = {32, 32, 1},
         .size = {8192, 4096, 1},
         .values = VALUES_REAL},
        {.scene = &reduce_scene,
         .kernel = 0,
         .block = {256, 1, 1},
         .size = {1 << 26, 1, 1},
         .params = {1}},
        {.scene = &color_scene, .kernel = 0, .block = {32, 8, 1}, .size = {8192, 4096, 1}}};
    Dim3 given = state_shown(&request->state)->settings.size;
    json_t *scenes = json_object();
    for (int i = 0; i < COUNT_OF(usual) && !bench->has_failed; i++) {
        Settings settings = usual[i];
        if (request->has_size)
            settings.size =
                settings.size.y > 1 ? (Dim3){given.z, given.x, 1} : (Dim3){given.x * given.z, 1, 1};
        bench->has_failed = !settings_check(&settings, bench->error);
        if (!bench->has_failed)
            json_object_set_new(scenes, settings.scene->name, time_stream(bench, &settings));
    }
    return scenes;
}

static bool bench_on_gpu(const Request *request, const char *name,
                         json_t *(*time)(Bench *, const Request *), json_t *report, Error *error) {
    Devices devices;
    if (!devices_open(&devices, request->device, -1, error))
        return false;
    Bench bench = {
        .watch = {.gpu = devices.gpu, .runs = SPEED_MOST_RUNS, .check = selftest_spot_check},
        .prints = !request->json,
        .error = error};
    if (devices.gpu) {
        if (bench.prints)
            printf("%s%s: each %s timed %d times\n", request->operand ? "" : "\n",
                   devices.gpu->name, strcmp(name, "rates") ? "result is checked, and then" : "is",
                   SPEED_MOST_RUNS);
        json_object_set_new(report, "gpu", json_string(devices.gpu->name));
        json_object_set_new(report, name, time(&bench, request));
    } else if (request->operand) {
        bench.has_failed =
            !error_set(error, ERROR_NO_GPU, "kernels are timed only on a GPU: %s",
                       request->device.kind == DEVICE_SIM ? "leave --device sim out"
                                                          : devices.why_no_gpu.message);
    }
    run_free(&bench.watch.run);
    devices_close(&devices);
    return !bench.has_failed;
}

bool bench_matmul(const Request *request, json_t *report, Error *error) {
    return bench_on_gpu(request, "matmul", time_matmul, report, error);
}

bool bench_bandwidth(const Request *request, json_t *report, Error *error) {
    return bench_on_gpu(request, "bandwidth", time_bandwidth, report, error);
}

static json_t *time_rates(Bench *bench, const Request *request) {
    (void)request;
    json_t *rates = bench_measure_rates(bench->watch.gpu, bench->prints, bench->error);
    bench->has_failed = !rates;
    return rates;
}

bool bench_rates(const Request *request, json_t *report, Error *error) {
    return bench_on_gpu(request, "rates", time_rates, report, error);
}
