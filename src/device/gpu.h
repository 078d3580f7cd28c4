// NVIDIA GPUs: what they are, one as a device, and GL buffers mapped into its memory.
#pragma once

#include "device/device.h"

typedef struct {
    char name[128];
    uint64_t global_bytes;
    int driver_version; // 1000 * major + 10 * minor
    int major, minor, clock_khz, memory_clock_khz, copy_engines, watchdog;
    int constant_bytes, max_pitch, texture_alignment, multiprocessors;
    int shared_per_block, registers_per_block, warp_size, threads_per_block, threads_per_sm;
    int registers_per_sm, shared_per_sm, shared_on_request, shared_reserved;
    int bus_bits, l2_bytes; // of a profile only
    Dim3 max_block, max_grid;
} GpuInfo;

// These fail with ERROR_NO_GPU, which says why.
int gpu_count(Error *error); // 0 on failure
bool gpu_info(int index, GpuInfo *info, Error *error);
Device *gpu_open(int index, Error *error);

typedef struct {
    int registers, shared_bytes; // a thread's, and a block's static ones
} KernelUsage;

// The driver's own account of a kernel, and of how many of its blocks an SM holds.
bool gpu_occupancy(Device *gpu, const Launch *launch, KernelUsage *usage, int *blocks,
                   Error *error);

const GpuInfo *gpu_info_of(const Device *gpu);

// Makes a launch ready for gpu_start_launch: its textures and its shared memory. Release it
// afterwards, after a failure too.
bool gpu_prepare_launch(Device *gpu, Launch *launch, Error *error);
void gpu_release_launch(Device *gpu, const Launch *launch);

// Starts something on the calling thread's stream, and doesn't wait for it.
typedef bool (*GpuWork)(Device *gpu, const void *data, Error *error);
bool gpu_start_launch(Device *gpu, const void *launch, Error *error);
bool gpu_start_copy(Device *gpu, DevicePtr to, DevicePtr from, size_t size, Error *error);

// Does the work so many times between two events, and gives the mean. `name` is for errors.
bool gpu_time(Device *gpu, const char *name, GpuWork work, const void *data, int times,
              double *seconds, Error *error);

bool gpu_fill(Device *gpu, DevicePtr to, uint8_t byte, size_t size, Error *error);

// The GPU that draws the current GL context. Otherwise -1, and an error that says why.
int gpu_of_gl(Error *error);

// A GL buffer that kernels write to. These run on the thread that has the GL context.
// Unregister it before the buffer is resized or the context goes.
typedef struct CUgraphicsResource_st GpuBuffer;
GpuBuffer *gpu_register_buffer(Device *gpu, unsigned gl_buffer, Error *error);
void gpu_unregister_buffer(Device *gpu, GpuBuffer *buffer);
DevicePtr gpu_map_buffer(Device *gpu, GpuBuffer *buffer, Error *error); // 0 on failure
bool gpu_unmap_buffer(Device *gpu, GpuBuffer *buffer, Error *error);
