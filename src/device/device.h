// Where kernels run: a GPU or the simulator, behind one interface. Any thread may make any of
// these calls, and each returns when its work is done.
#pragma once

#include "device/launch.h"
#include "sim/launch.h"

typedef struct Device Device;

// A 2D range of memory: `rows` rows of `row_bytes` each. The rows start `pitch` bytes apart on the
// device, and are contiguous on the host.
typedef struct {
    DevicePtr start;
    size_t row_bytes, rows, pitch;
} DeviceRange;

// Lets another thread cancel a launch and follow its progress. Either pointer may be NULL.
typedef struct {
    Cancel *cancel;
    atomic_llong *blocks_done; // blocks below this number have finished
} DeviceWatch;

typedef struct {
    DevicePtr (*alloc)(Device *device, size_t size, const char *name, Error *error);
    void (*free)(Device *device, DevicePtr pointer);
    bool (*upload)(Device *device, DevicePtr to, const void *from, size_t size, Error *error);
    bool (*download)(Device *device, void *to, DeviceRange from, Error *error);
    // Runs the given blocks and gives the time taken. A GPU ignores `blocks`, runs the whole grid,
    // and measures the time between two CUDA events.
    bool (*launch)(Device *device, const Launch *launch, SimBlocks blocks, DeviceWatch watch,
                   double *seconds, Error *error);
    void (*close)(Device *device);
} DeviceOps;

struct Device {
    const DeviceOps *ops;
    bool is_gpu;
    bool has_watchdog; // the GPU drives a display, so the driver kills long kernels
    uint64_t memory_bytes;
    char name[128];
};

// Opens the simulator as a device; gpu.h opens a GPU. The caller frees its allocations and then
// closes the device.
Device *device_open_simulator(void);
void device_close(Device *device);

// `name` must outlive the allocation. Returns 0 on failure.
static inline DevicePtr device_alloc(Device *device, size_t size, const char *name, Error *error) {
    return device->ops->alloc(device, size, name, error);
}

static inline void device_free(Device *device, DevicePtr pointer) {
    if (pointer)
        device->ops->free(device, pointer);
}

static inline bool device_upload(Device *device, DevicePtr to, const void *from, size_t size,
                                 Error *error) {
    return device->ops->upload(device, to, from, size, error);
}

static inline bool device_download_rows(Device *device, void *to, DeviceRange from, Error *error) {
    return device->ops->download(device, to, from, error);
}

static inline bool device_download(Device *device, void *to, DevicePtr from, size_t size,
                                   Error *error) {
    return device_download_rows(
        device, to, (DeviceRange){.start = from, .row_bytes = size, .rows = 1, .pitch = size},
        error);
}

// Runs the whole grid in one launch, for work that is known to be short. `seconds` may be NULL.
bool device_launch(Device *device, const Launch *launch, double *seconds, Error *error);

// Runs a launch of any length, in pieces of a few milliseconds where it can. On a GPU with a
// watchdog, it fails with ERROR_TOO_SLOW instead of starting a piece that would take a second. Some
// blocks may run twice, so the kernel's outputs must not be among its inputs.
bool device_run(Device *device, const Launch *launch, DeviceWatch watch, Error *error);
