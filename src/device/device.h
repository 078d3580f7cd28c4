// Where kernels run: a GPU or the simulator, behind one interface. Any thread may make any of
// these calls, and each returns when its work is done.
#pragma once

#include "device/launch.h"
#include "sim/launch.h"

typedef struct Device Device;

// `rows` runs of `row_bytes`, which lie `pitch` apart on the device and end to end on the host.
typedef struct {
    DevicePtr start;
    size_t row_bytes, rows, pitch;
} DeviceRange;

// How to run a launch. Zero is all of it, unwatched.
typedef struct {
    Cancel *cancel;
    atomic_llong *blocks_done; // blocks below this number have finished

} DeviceWatch;

typedef struct {
    DevicePtr (*alloc)(Device *device, size_t size, const char *name, Error *error);
    void (*free)(Device *device, DevicePtr pointer);
    bool (*upload)(Device *device, DevicePtr to, const void *from, size_t size, Error *error);
    bool (*download)(Device *device, void *to, DeviceRange from, Error *error);
    // A GPU always runs the whole grid, and gives the time between two events.
    bool (*launch)(Device *device, const Launch *launch, SimBlocks blocks, DeviceWatch watch,
                   double *seconds, Error *error);
    void (*close)(Device *device);
} DeviceOps;

struct Device {
    const DeviceOps *ops;
    bool is_gpu;
    bool has_watchdog; // it drives a display, and long kernels are killed
    uint64_t memory_bytes;
    char name[128];
};

// The caller closes it, after freeing what it allocated. See gpu.h for the other kind.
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
    return device_download_rows(device, to, (DeviceRange){from, size, 1, size}, error);
}

// One launch, for work that is known to be short. `seconds` may be NULL.
bool device_launch(Device *device, const Launch *launch, double *seconds, Error *error);

// Runs a launch of any length, in pieces of a few milliseconds where it can. On a GPU with a
// watchdog, it fails with ERROR_TOO_SLOW sooner than start a piece that would take a second.
// Some blocks may run twice, so the kernel's outputs must not be among its inputs.
bool device_run(Device *device, const Launch *launch, DeviceWatch watch, Error *error);
