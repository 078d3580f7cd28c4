// `warpglass bench simulator` measures how fast the simulator runs tiled matmul, and how much
// memory it takes for a launch over long vectors. It does both twice: with only the bounds checks,
// and then with the counters and all the checks. The lighter way goes first, since peak memory
// never falls.
//
// An *instance* is a launch with memory of its own in the simulator. To *inspect* it is to run it
// with the counters and the checks.
#include "analysis/hazards/inspect.h"
#include "base/clock.h"
#include "device/instance.h"
#include "frontends/cli/bench.h"
#include "ui/scenes/scenes.h"

enum { RUNS = 7, SIDE = 256, VECTOR_LENGTH = 1 << 23, VECTOR_BLOCK = 256 };
#define VECTOR_BYTES (3 * sizeof(float) * VECTOR_LENGTH) // of two inputs and an output

typedef struct {
    double seconds;
    double longer_seconds; // with ten times the work
    uint64_t peak_memory;
} SimulatorTimes;

static bool launch_once(Device *simulator, const SimInstance *instance, bool checks,
                        double *seconds, Error *error) {
    Inspection inspection = {0};
    InspectJob job = {.launch = instance->launch, .checks = true};

    double start = clock_seconds();
    bool fine = checks ? inspect(&job, &inspection, error)
                       : device_launch(simulator, &instance->main_launch, NULL, error);
    *seconds = clock_seconds() - start;

    inspection_free(&inspection);
    return fine;
}

// Gives the median time of up to RUNS launches of the optimised form.
static bool time_launch(Device *simulator, const Settings *settings, bool checks, int runs,
                        double *median, Error *error) {
    SimInstance *instance =
        settings_open_instance(settings, (InstanceJob){.simulator = simulator}, error);
    if (!instance)
        return false;

    double seconds[RUNS] = {0};
    bool fine = true;
    for (int i = 0; fine && i < runs; i++)
        fine = launch_once(simulator, instance, checks, &seconds[i], error);
    instance_close(instance);

    *median = clock_median(seconds, runs);
    return fine;
}

static bool measure(Device *simulator, bool checks, SimulatorTimes *times, Error *error) {
    Settings vector = settings_default(&vector_scene);
    vector.size.x = VECTOR_LENGTH;
    vector.block.x = VECTOR_BLOCK;
    Settings matmul = settings_default(&matmul_scene);
    matmul.size = (Dim3){SIDE, SIDE, SIDE};
    Settings longer = matmul;
    longer.size.x = 10 * SIDE;

    double ignored; // the vectors are run only for the memory that they take
    bool fine = time_launch(simulator, &vector, checks, 1, &ignored, error) &&
                time_launch(simulator, &matmul, checks, RUNS, &times->seconds, error) &&
                time_launch(simulator, &longer, checks, RUNS, &times->longer_seconds, error);
    times->peak_memory = bench_peak_memory();
    return fine;
}

static json_t *times_json(SimulatorTimes times) {
    return json_pack("{sf sf sI}", "ms", 1000 * times.seconds, "ten_times_the_work_ms",
                     1000 * times.longer_seconds, "peak_memory_bytes",
                     (json_int_t)times.peak_memory);
}

static void add_to_report(json_t *report, SimulatorTimes bounds_only, SimulatorTimes all_checks) {
    json_object_set_new(report, "size", json_pack("[iii]", SIDE, SIDE, SIDE));
    json_object_set_new(report, "data_bytes", json_integer(VECTOR_BYTES));
    json_object_set_new(report, "bounds_only", times_json(bounds_only));
    json_object_set_new(report, "all_checks", times_json(all_checks));
}

static void print_row(const char *name, SimulatorTimes times) {
    printf("%-22s %10s %20s %10s\n", name, text_seconds(times.seconds).s,
           text_seconds(times.longer_seconds).s, text_bytes(times.peak_memory).s);
}

static void print_table(SimulatorTimes bounds_only, SimulatorTimes all_checks) {
    printf("Tiled matmul at size %d, tile 16, the median of %d; peak memory with vectors of %s\n",
           SIDE, RUNS, text_bytes(VECTOR_BYTES).s);
    printf("%-22s %10s %20s %10s\n", "", "time", "ten times the work", "memory");
    print_row("bounds checks", bounds_only);
    print_row("counters and hazards", all_checks);
}

bool bench_simulator(const BenchJob *job, Error *error) {
    Device *simulator = device_open_simulator();
    SimulatorTimes bounds_only;
    SimulatorTimes all_checks;
    const bool with_checks = true;
    bool fine = measure(simulator, !with_checks, &bounds_only, error) &&
                measure(simulator, with_checks, &all_checks, error);
    device_close(simulator);
    if (!fine)
        return false;

    if (job->prints)
        print_table(bounds_only, all_checks);
    else
        add_to_report(job->report, bounds_only, all_checks);
    return true;
}
