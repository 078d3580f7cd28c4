// NVIDIA GPUs: their properties, opening one as a Device, and mapping OpenGL buffers into its
// memory.
#pragma once

#include "analysis/timing/occupancy.h"
#include "device/device.h"

// These fail with ERROR_NO_GPU, which says why.
int gpu_count(Error *error); // 0 on failure
bool gpu_info(int index, GpuInfo *info, Error *error);
Device *gpu_open(int index, Error *error);

// Asks the driver what resources a kernel uses, and how many of its blocks fit on one SM.
bool gpu_occupancy(Device *gpu, const Launch *launch, KernelUsage *usage, int *blocks,
                   Error *error);

const GpuInfo *gpu_info_of(const Device *gpu);

static inline bool gpu_can_run(const Device *gpu, Kernel kernel) {
    return 10 * gpu_info_of(gpu)->major + gpu_info_of(gpu)->minor >= kernel_generation(kernel);
}

// Prepares a launch for gpu_start_launch: creates its texture objects, and raises the kernel's
// limit on dynamic shared memory if needed. Call gpu_release_launch afterwards, even if this fails.
bool gpu_prepare_launch(Device *gpu, Launch *launch, Error *error);
void gpu_release_launch(Device *gpu, const Launch *launch);

// Starts something on the calling thread's stream, and doesn't wait for it.
typedef bool (*GpuWork)(Device *gpu, const void *data, Error *error);
bool gpu_start_launch(Device *gpu, const void *launch, Error *error);
bool gpu_start_copy(Device *gpu, DevicePtr to, DevicePtr from, size_t size, Error *error);

// Runs `work` `times` times between two CUDA events, and gives the mean time. `name` is used in
// error messages.
bool gpu_time(Device *gpu, const char *name, GpuWork work, const void *data, int times,
              double *seconds, Error *error);

bool gpu_fill(Device *gpu, DevicePtr to, uint8_t byte, size_t size, Error *error);

// Returns the index of the GPU that draws the current GL context, or -1 with an error that says why
// there is none.
int gpu_of_gl(Error *error);

// A GL buffer that kernels write to. Call the functions below on the thread that has the GL
// context. Unregister the buffer before it is resized or the context is destroyed.
typedef struct CUgraphicsResource_st GpuBuffer;
GpuBuffer *gpu_register_buffer(Device *gpu, unsigned gl_buffer, Error *error);
void gpu_unregister_buffer(Device *gpu, GpuBuffer *buffer);
DevicePtr gpu_map_buffer(Device *gpu, GpuBuffer *buffer, Error *error); // 0 on failure
bool gpu_unmap_buffer(Device *gpu, GpuBuffer *buffer, Error *error);
