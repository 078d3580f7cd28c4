// A GPU as a device, through the driver API. Each host thread has a stream of its own, so the
// window paints while the workers compute. Machine code is loaded a file at a time, when one of its
// kernels is first launched. In a series of driver calls, each is made only if those before it
// succeeded, and the first failure is the one reported.
#include "device/gpu.h"

#include "base/embedded.h"
#include "device/driver.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#define STREAM CU_STREAM_PER_THREAD // NOLINT(performance-no-int-to-ptr)

typedef struct {
    const Embedded *file;
    CUmodule module;
} LoadedModule;

typedef struct {
    Kernel kernel;
    CUfunction function;
} LoadedKernel;

// A pointer to its `device` is also a pointer to the whole.
typedef struct {
    Device device;
    Driver driver;
    GpuInfo info;
    CUdevice handle;
    CUcontext context;
    pthread_mutex_t lock;
    ARRAY(LoadedModule) files;
    ARRAY(LoadedKernel) kernels;
} Gpu;

enum { OLDEST_GENERATION = 75 }; // compute capability 7.5, for which the kernels are compiled

// Makes the GPU's context current on the calling thread. The result is not checked, because if this
// fails then so does the next driver call.
static const Driver *enter(Device *device) {
    Gpu *gpu = (Gpu *)device;
    gpu->driver.cuCtxSetCurrent(gpu->context);
    return &gpu->driver;
}

// Waits for work that has just been started on this thread's stream, and reports any failure of it.
static bool finish(const Driver *cu, CUresult started, const char *doing, Error *error) {
    return driver_check(cu, started ? started : cu->cuStreamSynchronize(STREAM), ERROR_GPU, doing,
                        error);
}

static DevicePtr alloc(Device *device, size_t size, const char *name, Error *error) {
    const Driver *cu = enter(device);
    CUdeviceptr pointer = 0;
    CUresult result = cu->cuMemAlloc(&pointer, size);
    if (result == CUDA_ERROR_OUT_OF_MEMORY)
        return error_set(error, ERROR_NO_MEMORY, "%s needs %s, more than is free of the GPU's %s",
                         name, text_bytes(size).s, text_bytes(device->memory_bytes).s);
    return driver_check(cu, result, ERROR_GPU, "allocating", error) ? pointer : 0;
}

static void release(Device *device, DevicePtr pointer) {
    enter(device)->cuMemFree(pointer);
}

static bool upload(Device *device, DevicePtr to, const void *from, size_t size, Error *error) {
    const Driver *cu = enter(device);
    return finish(cu, cu->cuMemcpyHtoDAsync(to, from, size, STREAM), "copying in", error);
}

static bool download(Device *device, void *to, DeviceRange from, Error *error) {
    const Driver *cu = enter(device);
    CUDA_MEMCPY2D rows = {.srcMemoryType = CU_MEMORYTYPE_DEVICE,
                          .srcDevice = from.start,
                          .srcPitch = from.pitch,
                          .dstMemoryType = CU_MEMORYTYPE_HOST,
                          .dstHost = to,
                          .dstPitch = from.row_bytes,
                          .WidthInBytes = from.row_bytes,
                          .Height = from.rows};
    return finish(cu,
                  from.rows == 1 ? cu->cuMemcpyDtoHAsync(to, from.start, from.row_bytes, STREAM)
                                 : cu->cuMemcpy2DAsync(&rows, STREAM),
                  "copying out", error);
}

static CUmodule load_file(Gpu *gpu, const Embedded *file, Error *error) {
    for (int i = 0; i < gpu->files.count; i++)
        if (gpu->files.items[i].file == file)
            return gpu->files.items[i].module;
    CUmodule module;
    if (!driver_check(&gpu->driver, gpu->driver.cuModuleLoadData(&module, file->bytes), ERROR_GPU,
                      "loading the kernels", error))
        return NULL;
    *ARRAY_PUSH(&gpu->files) = (LoadedModule){.file = file, .module = module};
    return module;
}

// Returns a kernel's function, loading it if this is its first use. Only one thread may be in here.
static CUfunction load_kernel(Gpu *gpu, Kernel kernel, Error *error) {
    for (int i = 0; i < gpu->kernels.count; i++)
        if (kernel_equal(gpu->kernels.items[i].kernel, kernel))
            return gpu->kernels.items[i].function;
    Text symbol;
    if (!kernel_symbol(kernel, &symbol, error))
        return NULL;
    if (!gpu_can_run(&gpu->device, kernel)) {
        error_set(error, ERROR_UNSUPPORTED,
                  "%s needs a GPU of compute capability %.1f or more; --device sim runs it",
                  kernel.name, kernel_generation(kernel) / 10.0);
        return NULL;
    }
    CUmodule module = load_file(gpu, kernel_file(kernel, "fatbin"), error);
    CUfunction function;
    if (!module ||
        !driver_check(&gpu->driver, gpu->driver.cuModuleGetFunction(&function, module, symbol.s),
                      ERROR_GPU, kernel.name, error))
        return NULL;
    *ARRAY_PUSH(&gpu->kernels) = (LoadedKernel){.kernel = kernel, .function = function};
    return function;
}

static CUresult start_kernel(const Driver *cu, CUfunction function, const Launch *launch) {
    void *args[LAUNCH_MOST_ARGS];
    for (int i = 0; i < LAUNCH_MOST_ARGS; i++)
        args[i] = (void *)launch->args[i].bytes;
    Dim3 grid = launch->grid;
    Dim3 block = launch->block;
    return cu->cuLaunchKernel(function, (unsigned)grid.x, (unsigned)grid.y, (unsigned)grid.z,
                              (unsigned)block.x, (unsigned)block.y, (unsigned)block.z,
                              launch->shared_bytes, STREAM, args, NULL);
}

static CUfunction find_kernel(Device *device, Kernel kernel, Error *error) {
    Gpu *gpu = (Gpu *)device;
    enter(device);
    pthread_mutex_lock(&gpu->lock);
    CUfunction function = load_kernel(gpu, kernel, error);
    pthread_mutex_unlock(&gpu->lock);
    return function;
}

// Replaces the address in each texture argument with a new texture object, or with 0 on failure.
static CUresult make_textures(const Driver *cu, Launch *launch) {
    CUresult result = CUDA_SUCCESS;
    for (int i = 0; i < LAUNCH_MOST_ARGS; i++) {
        LaunchArg *arg = &launch->args[i];
        if (!arg->texture_bytes)
            continue;
        CUDA_RESOURCE_DESC memory = {.resType = CU_RESOURCE_TYPE_LINEAR,
                                     .res.linear = {.devPtr = arg->pointer,
                                                    .format = CU_AD_FORMAT_FLOAT,
                                                    .numChannels = 1,
                                                    .sizeInBytes = arg->texture_bytes}};
        CUtexObject texture = 0;
        if (result == CUDA_SUCCESS)
            result = cu->cuTexObjectCreate(&texture, &memory, &(CUDA_TEXTURE_DESC){0}, NULL);
        arg->pointer = texture;
    }
    return result;
}

// Does the slow work before a launch is timed: it loads the kernel, makes its textures, and asks
// for any shared memory beyond the usual limit. gpu_release_launch destroys the textures.
bool gpu_prepare_launch(Device *gpu, Launch *launch, Error *error) {
    const Driver *cu = enter(gpu);
    CUresult result = make_textures(cu, launch);
    CUfunction function = find_kernel(gpu, launch->kernel, error);
    bool needs_opt_in = launch->shared_bytes > (uint32_t)gpu_info_of(gpu)->shared_per_block;
    if (function && result == CUDA_SUCCESS && needs_opt_in)
        result = cu->cuFuncSetAttribute(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                        (int)launch->shared_bytes);
    return function && driver_check(cu, result, ERROR_GPU, launch->kernel.name, error);
}

void gpu_release_launch(Device *gpu, const Launch *launch) {
    const Driver *cu = enter(gpu);
    for (int i = 0; i < LAUNCH_MOST_ARGS; i++)
        if (launch->args[i].texture_bytes && launch->args[i].pointer)
            cu->cuTexObjectDestroy(launch->args[i].pointer);
}

// Starts some work `times` times between two events, and gives the mean time of one.
bool gpu_time(Device *gpu, const char *name, GpuWork work, const void *data, int times,
              double *seconds, Error *error) {
    const Driver *cu = enter(gpu);
    CUevent start = NULL;
    CUevent end = NULL;
    float milliseconds = 0;
    CUresult result = cu->cuEventCreate(&start, CU_EVENT_DEFAULT);
    if (result == CUDA_SUCCESS)
        result = cu->cuEventCreate(&end, CU_EVENT_DEFAULT);
    if (result == CUDA_SUCCESS)
        result = cu->cuEventRecord(start, STREAM);

    bool started = true;
    for (int i = 0; i < times && !result && started; i++)
        started = work(gpu, data, error);
    if (result == CUDA_SUCCESS)
        result = cu->cuEventRecord(end, STREAM);
    if (result == CUDA_SUCCESS)
        result = cu->cuStreamSynchronize(STREAM);
    if (result == CUDA_SUCCESS)
        result = cu->cuEventElapsedTime(&milliseconds, start, end);

    if (start)
        cu->cuEventDestroy(start);
    if (end)
        cu->cuEventDestroy(end);
    *seconds = milliseconds * 1e-3 / times;
    return started && driver_check(cu, result, ERROR_GPU, name, error);
}

bool gpu_start_launch(Device *gpu, const void *launch, Error *error) {
    Kernel kernel = ((const Launch *)launch)->kernel;
    CUfunction function = find_kernel(gpu, kernel, error);
    const Driver *cu = &((Gpu *)gpu)->driver;
    return function &&
           driver_check(cu, start_kernel(cu, function, launch), ERROR_GPU, kernel.name, error);
}

bool gpu_start_copy(Device *gpu, DevicePtr to, DevicePtr from, size_t size, Error *error) {
    const Driver *cu = enter(gpu);
    return driver_check(cu, cu->cuMemcpyDtoDAsync(to, from, size, STREAM), ERROR_GPU, "copying",
                        error);
}

bool gpu_fill(Device *gpu, DevicePtr to, uint8_t byte, size_t size, Error *error) {
    const Driver *cu = enter(gpu);
    return finish(cu, cu->cuMemsetD8Async(to, byte, size, STREAM), "filling", error);
}

// A GPU runs the whole grid, and cannot be cancelled while it does.
static bool launch_grid(Device *device, const Launch *asked, SimBlocks blocks, DeviceWatch watch,
                        double *seconds, Error *error) {
    (void)blocks;
    (void)watch;
    Launch launch = *asked;
    bool fine = gpu_prepare_launch(device, &launch, error) &&
                gpu_time(device, launch.kernel.name, gpu_start_launch, &launch, 1, seconds, error);
    gpu_release_launch(device, &launch);
    return fine;
}

bool gpu_occupancy(Device *gpu, const Launch *launch, KernelUsage *usage, int *blocks,
                   Error *error) {
    const Driver *cu = enter(gpu);
    CUfunction function = find_kernel(gpu, launch->kernel, error);
    if (!function)
        return false;
    CUresult result =
        cu->cuFuncGetAttribute(&usage->registers, CU_FUNC_ATTRIBUTE_NUM_REGS, function);
    if (result == CUDA_SUCCESS)
        result = cu->cuFuncGetAttribute(&usage->shared_bytes, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES,
                                        function);
    if (result == CUDA_SUCCESS)
        result = cu->cuOccupancyMaxActiveBlocksPerMultiprocessor(
            blocks, function, (int)dim3_volume(launch->block), launch->shared_bytes);
    return driver_check(cu, result, ERROR_GPU, launch->kernel.name, error);
}

const GpuInfo *gpu_info_of(const Device *gpu) {
    return &((const Gpu *)gpu)->info;
}

static void close_gpu(Device *device) {
    Gpu *gpu = (Gpu *)device;
    const Driver *cu = enter(device);
    for (int i = 0; i < gpu->files.count; i++)
        cu->cuModuleUnload(gpu->files.items[i].module);
    if (gpu->context)
        cu->cuDevicePrimaryCtxRelease(gpu->handle);
    pthread_mutex_destroy(&gpu->lock);
    free(gpu->kernels.items);
    free(gpu->files.items);
    free(gpu);
}

static bool start_gpu(Gpu *gpu, int index, Error *error) {
    const Driver *cu = &gpu->driver;
    CUresult result = cu->cuDeviceGet(&gpu->handle, index);
    if (result == CUDA_SUCCESS)
        result = cu->cuDevicePrimaryCtxRetain(&gpu->context, gpu->handle);
    if (!driver_check(cu, result, ERROR_NO_GPU, gpu->device.name, error))
        return false;
    // Load one kernel now, since that is the only way to learn whether this driver can run the
    // embedded code.
    enter(&gpu->device);
    return load_kernel(gpu, (Kernel){.name = "index_map"}, error) ||
           error_set(error, ERROR_NO_GPU, "%s: %s", gpu->device.name, error->message);
}

Device *gpu_open(int index, Error *error) {
    static const DeviceOps ops = {.alloc = alloc,
                                  .free = release,
                                  .upload = upload,
                                  .download = download,
                                  .launch = launch_grid,
                                  .close = close_gpu};
    GpuInfo info;
    Driver driver;
    if (!gpu_info(index, &info, error) || !driver_load(&driver, error))
        return NULL;
    if (10 * info.major + info.minor < OLDEST_GENERATION) {
        error_set(error, ERROR_NO_GPU, "%s has compute capability %d.%d, and the kernels need 7.5",
                  info.name, info.major, info.minor);
        return NULL;
    }

    Gpu *gpu = memory_alloc(1, sizeof *gpu);
    *gpu = (Gpu){.device = {.ops = &ops,
                            .is_gpu = true,
                            .has_watchdog = info.watchdog,
                            .memory_bytes = info.global_bytes},
                 .driver = driver,
                 .info = info};
    memcpy(gpu->device.name, info.name, sizeof info.name);
    pthread_mutex_init(&gpu->lock, NULL);
    if (start_gpu(gpu, index, error))
        return &gpu->device;
    close_gpu(&gpu->device);
    return NULL;
}

GpuBuffer *gpu_register_buffer(Device *gpu, unsigned gl_buffer, Error *error) {
    const Driver *cu = enter(gpu);
    CUgraphicsResource buffer = NULL;
    CUresult result = cu->has_gl ? cu->cuGraphicsGLRegisterBuffer(
                                       &buffer, gl_buffer, CU_GRAPHICS_REGISTER_FLAGS_WRITE_DISCARD)
                                 : CUDA_ERROR_NOT_SUPPORTED;
    return driver_check(cu, result, ERROR_NO_INTEROP, "sharing a GL buffer", error) ? buffer : NULL;
}

void gpu_unregister_buffer(Device *gpu, GpuBuffer *buffer) {
    enter(gpu)->cuGraphicsUnregisterResource(buffer);
}

DevicePtr gpu_map_buffer(Device *gpu, GpuBuffer *buffer, Error *error) {
    const Driver *cu = enter(gpu);
    CUdeviceptr pointer = 0;
    size_t size;
    CUresult result = cu->cuGraphicsMapResources(1, &buffer, STREAM);
    if (result == CUDA_SUCCESS)
        result = cu->cuGraphicsResourceGetMappedPointer(&pointer, &size, buffer);
    return driver_check(cu, result, ERROR_NO_INTEROP, "mapping a GL buffer", error) ? pointer : 0;
}

bool gpu_unmap_buffer(Device *gpu, GpuBuffer *buffer, Error *error) {
    const Driver *cu = enter(gpu);
    return driver_check(cu, cu->cuGraphicsUnmapResources(1, &buffer, STREAM), ERROR_NO_INTEROP,
                        "unmapping a GL buffer", error);
}
