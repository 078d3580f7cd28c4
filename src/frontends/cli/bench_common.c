// What several parts of `warpglass bench` share. It is apart from bench.c, which calls those parts.
#include "frontends/cli/bench.h"

#include "ui/queries/speed.h"

#include <sys/resource.h>

uint64_t bench_peak_memory(void) {
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return (uint64_t)usage.ru_maxrss * 1024; // Linux counts in KiB
}

static bool time_into_report(Device *gpu, const BenchJob *job, const char *name, const char *method,
                             GpuTimer *time, Error *error) {
    if (job->prints)
        printf("%s%s: %s timed %d times\n", job->is_alone ? "" : "\n", gpu->name, method,
               SPEED_MOST_RUNS);

    json_t *results = time(gpu, job, error);
    if (!results)
        return false;
    json_object_set_new(job->report, "gpu", json_string(gpu->name));
    json_object_set_new(job->report, name, results);
    return true;
}

// Opens the GPU, and adds what `time` returns to the report under `name`. `method` starts a heading
// that ends in "timed 9 times". With no GPU, it fails only if the part was asked for by name.
bool bench_on_gpu(const BenchJob *job, const char *name, const char *method, GpuTimer *time,
                  Error *error) {
    Devices devices;
    const int no_preferred_gpu = -1;
    if (!devices_open(&devices, job->device.choice, no_preferred_gpu, error))
        return false;

    bool fine = true;
    if (devices.gpu) {
        fine = time_into_report(devices.gpu, job, name, method, time, error);
    } else if (job->is_alone) {
        bool chose_simulator = job->device.choice.kind == DEVICE_SIM;
        fine = error_set(error, ERROR_NO_GPU, "kernels are timed only on a GPU: %s",
                         chose_simulator ? "leave --device sim out" : devices.why_no_gpu.message);
    }
    devices_close(&devices);
    return fine;
}
