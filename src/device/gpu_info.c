// Asks the driver which GPUs there are, and what each can do. None of this opens a GPU or makes a
// context, so it is quick, and it works even for a GPU that cannot run the kernels.
#include "device/gpu.h"

#include "device/driver.h"

// Loads the driver too. Returns 0, with an error, if there is no driver or no GPU.
static int count_gpus(Driver *driver, Error *error) {
    int count = 0;
    if (!driver_load(driver, error) || !driver_check(driver, driver->cuDeviceGetCount(&count),
                                                     ERROR_NO_GPU, "counting GPUs", error))
        return 0;
    if (count == 0)
        error_set(error, ERROR_NO_GPU, "the NVIDIA driver finds no GPU");
    return count;
}

int gpu_count(Error *error) {
    Driver driver;
    return count_gpus(&driver, error);
}

// Fills in the fields that the driver gives as attributes, and stops at the first that fails.
static CUresult read_attributes(const Driver *driver, CUdevice device, GpuInfo *info) {
    const struct {
        int *value;
        CUdevice_attribute attribute;
    } wanted[] = {
        {&info->major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR},
        {&info->minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR},
        {&info->clock_khz, CU_DEVICE_ATTRIBUTE_CLOCK_RATE},
        {&info->memory_clock_khz, CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE},
        {&info->copy_engines, CU_DEVICE_ATTRIBUTE_ASYNC_ENGINE_COUNT},
        {&info->watchdog, CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT},
        {&info->constant_bytes, CU_DEVICE_ATTRIBUTE_TOTAL_CONSTANT_MEMORY},
        {&info->max_pitch, CU_DEVICE_ATTRIBUTE_MAX_PITCH},
        {&info->texture_alignment, CU_DEVICE_ATTRIBUTE_TEXTURE_ALIGNMENT},
        {&info->multiprocessors, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT},
        {&info->shared_per_block, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK},
        {&info->registers_per_block, CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK},
        {&info->warp_size, CU_DEVICE_ATTRIBUTE_WARP_SIZE},
        {&info->threads_per_block, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK},
        {&info->threads_per_sm, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR},
        {&info->registers_per_sm, CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR},
        {&info->shared_per_sm, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR},
        {&info->shared_on_request, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN},
        {&info->shared_reserved, CU_DEVICE_ATTRIBUTE_RESERVED_SHARED_MEMORY_PER_BLOCK},
        {&info->max_block.x, CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X},
        {&info->max_block.y, CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y},
        {&info->max_block.z, CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z},
        {&info->max_grid.x, CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X},
        {&info->max_grid.y, CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y},
        {&info->max_grid.z, CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z},
    };

    CUresult result = CUDA_SUCCESS;
    for (int i = 0; i < COUNT_OF(wanted) && result == CUDA_SUCCESS; i++)
        result = driver->cuDeviceGetAttribute(wanted[i].value, wanted[i].attribute, device);
    return result;
}

bool gpu_info(int index, GpuInfo *info, Error *error) {
    Driver driver;
    int count = count_gpus(&driver, error);
    if (count == 0)
        return false;
    if (index >= count)
        return error_set(error, ERROR_NO_GPU, "there is no GPU %d: the last one is gpu:%d", index,
                         count - 1);

    *info = (GpuInfo){0};
    CUdevice device = 0;
    size_t bytes = 0;
    CUresult result = driver.cuDeviceGet(&device, index);
    if (result == CUDA_SUCCESS)
        result = driver.cuDeviceGetName(info->name, sizeof info->name, device);
    if (result == CUDA_SUCCESS)
        result = driver.cuDeviceTotalMem(&bytes, device);
    if (result == CUDA_SUCCESS)
        result = driver.cuDriverGetVersion(&info->driver_version);
    if (result == CUDA_SUCCESS)
        result = read_attributes(&driver, device, info);
    info->global_bytes = bytes;
    return driver_check(&driver, result, ERROR_NO_GPU, "asking about the GPU", error);
}

// Returns the number of the GPU that draws the current OpenGL context, or -1 with an error.
int gpu_of_gl(Error *error) {
    Driver driver;
    int count = count_gpus(&driver, error);
    if (count == 0)
        return -1;
    unsigned found = 0;
    CUdevice drawing = 0;
    CUdevice device = 0;
    CUresult result = driver.has_gl
                          ? driver.cuGLGetDevices_v2(&found, &drawing, 1, DRIVER_ALL_GL_DEVICES)
                          : CUDA_ERROR_NOT_SUPPORTED;
    for (int i = 0; i < count && !result && found; i++)
        if (driver.cuDeviceGet(&device, i) == CUDA_SUCCESS && device == drawing)
            return i;
    driver_check(&driver, result ? result : CUDA_ERROR_NO_DEVICE, ERROR_NO_INTEROP,
                 "OpenGL is not drawn by a CUDA GPU", error);
    return -1;
}
