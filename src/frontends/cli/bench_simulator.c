// warpglass bench simulator: how fast it runs tiled matmul, and how much memory it takes.
#include "analysis/hazards/inspect.h"
#include "base/clock.h"
#include "device/instance.h"
#include "frontends/cli/commands.h"
#include "ui/scenes/scenes.h"

enum { RUNS = 7, SIDE = 256, VECTOR_LENGTH = 1 << 23 };

typedef struct {
    double seconds, longer_seconds; // the second with ten times the work
    uint64_t memory;
} Pace;

// The median, for the optimised form: with bounds checks alone, or with counters and all checks.
static bool time_launch(Device *simulator, const Settings *settings, bool checks, int runs,
                        double *median, Error *error) {
    SimInstance *instance =
        settings_open_instance(settings, (InstanceJob){.simulator = simulator}, error);
    double seconds[RUNS] = {0};
    bool fine = instance;
    for (int i = 0; fine && i < runs; i++) {
        Inspection inspection = {0};
        double start = clock_seconds();
        fine = checks ? inspect(&(InspectJob){.launch = instance->launch, .checks = true},
                                &inspection, error)
                      : device_launch(simulator, &instance->main_launch, NULL, error);
        seconds[i] = clock_seconds() - start;
        inspection_free(&inspection);
    }
    instance_close(instance);
    *median = clock_median(seconds, runs);
    return fine;
}

static bool find_pace(Device *simulator, const Settings *vector, bool checks, Pace *pace,
                      Error *error) {
    Settings matmul = settings_default(&matmul_scene);
    Settings longer = matmul;
    matmul.size = (Dim3){SIDE, SIDE, SIDE};
    longer.size = (Dim3){10 * SIDE, SIDE, SIDE};
    bool fine = time_launch(simulator, vector, checks, 1, &(double){0}, error) &&
                time_launch(simulator, &matmul, checks, RUNS, &pace->seconds, error) &&
                time_launch(simulator, &longer, checks, RUNS, &pace->longer_seconds, error);
    pace->memory = bench_peak_memory();
    return fine;
}

static json_t *pace_json(Pace pace) {
    return json_pack("{sf sf sI}", "ms", 1000 * pace.seconds, "ten_times_the_work_ms",
                     1000 * pace.longer_seconds, "peak_memory_bytes", (json_int_t)pace.memory);
}

bool bench_simulator(const Request *request, json_t *report, Error *error) {
    Device *simulator = device_open_simulator();
    Settings vector = settings_default(&vector_scene);
    vector.size.x = VECTOR_LENGTH;
    vector.block.x = 256;
    uint64_t data = 3 * sizeof(float) * VECTOR_LENGTH;
    Pace paces[2];
    bool fine = find_pace(simulator, &vector, false, &paces[0], error) &&
                find_pace(simulator, &vector, true, &paces[1], error);
    device_close(simulator);
    if (fine && request->json) {
        json_object_update_new(report,
                               json_pack("{s[iii] sI so so}", "size", SIDE, SIDE, SIDE,
                                         "data_bytes", (json_int_t)data, "bounds_only",
                                         pace_json(paces[0]), "all_checks", pace_json(paces[1])));
    } else if (fine) {
        printf(
            "Tiled matmul at size %d, tile 16, the median of %d; peak memory with vectors of %s\n",
            SIDE, RUNS, text_bytes(data).s);
        printf("%-22s %10s %20s %10s\n", "", "time", "ten times the work", "memory");
        for (int i = 0; i < 2; i++)
            printf("%-22s %10s %20s %10s\n", i ? "counters and hazards" : "bounds checks",
                   text_seconds(paces[i].seconds).s, text_seconds(paces[i].longer_seconds).s,
                   text_bytes(paces[i].memory).s);
    }
    return fine;
}
