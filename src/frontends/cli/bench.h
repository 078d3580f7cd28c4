// The parts of `warpglass bench`. Each measures something, and then either prints a table or adds
// its fields to the report.
#pragma once

#include "ui/options/device_options.h"
#include "ui/state/state.h"

#include <jansson.h>

// The caller owns all that this points to.
typedef struct {
    const State *state; // it shows matmul
    bool has_size;      // the user chose that scene's size
    DeviceOptions device;
    bool is_alone;  // this part was asked for by name, so it fails if it cannot run
    bool prints;    // print tables; the report is then thrown away
    json_t *report; // an object
} BenchJob;

bool bench_frames(const BenchJob *job, Error *error);
bool bench_matmul(const BenchJob *job, Error *error);
bool bench_bandwidth(const BenchJob *job, Error *error);
bool bench_simulator(const BenchJob *job, Error *error);
bool bench_rates(const BenchJob *job, Error *error);

// Times something on a GPU, and returns the results as JSON, or NULL after a failure.
typedef json_t *GpuTimer(Device *gpu, const BenchJob *job, Error *error);

// Opens the GPU, and adds what `time` returns to the report under `name`. `method` starts the
// heading's sentence, which ends in "timed 9 times". With no GPU it does nothing, unless the part
// is alone.
bool bench_on_gpu(const BenchJob *job, const char *name, const char *method, GpuTimer *time,
                  Error *error);

// Returns the most bytes of memory that this process has had so far.
uint64_t bench_peak_memory(void);
