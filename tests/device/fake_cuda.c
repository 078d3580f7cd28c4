// A stand-in for libcuda.so.1 that runs kernels in the simulator, so that the GPU's failures can be
// tested without one. It can't share buffers with GL. The environment sets its troubles:
//   FAKE_CUDA_FAIL_FILE  while this file exists, launches fail
//   FAKE_CUDA_MAJOR      its compute capability
//   FAKE_CUDA_WRONG      if set, it skips each grid's last block
#include "device/driver.h"
#include "sim/launch.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    MEMORY_BYTES = 256 << 20,
    DRIVER_VERSION = 13000,
    USUAL_MAJOR = 8,
    ELAPSED_MILLISECONDS = 5, // between any two events
    MOST_PARAM_BYTES = 4096,
};

// cuda.h leaves these two types for the driver to define. They are a module and one of its kernels.
struct CUmod_st {
    PtxModule *ptx;
    SimModule module;
    ARRAY(CUfunction) functions;
};

struct CUfunc_st {
    SimKernel *linked;
};

static SimMemory *memory; // it is open while the context is retained

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name,misc-unused-parameters)
#pragma GCC diagnostic ignored "-Wunused-parameter"

// Defines a function of the driver that runs one statement, or none, and always succeeds.
#define ANSWER(name, parameters, statement)                                                        \
    CUresult name parameters {                                                                     \
        statement;                                                                                 \
        return CUDA_SUCCESS;                                                                       \
    }

ANSWER(cuInit, (unsigned flags), )
ANSWER(cuDriverGetVersion, (int *version), *version = DRIVER_VERSION)
ANSWER(cuGetErrorName, (CUresult result, const char **name), *name = "CUDA_ERROR_FAKE")
ANSWER(cuGetErrorString, (CUresult result, const char **words), *words = "a pretended failure")

ANSWER(cuDeviceGetCount, (int *count), *count = 1)
ANSWER(cuDeviceGet, (CUdevice * device, int index), *device = index)
ANSWER(cuDeviceGetName, (char *name, int size, CUdevice device),
       snprintf(name, (size_t)size, "Fake <GPU> & \"Co\""))
ANSWER(cuDeviceTotalMem, (size_t * bytes, CUdevice device), *bytes = MEMORY_BYTES)
ANSWER(cuDevicePrimaryCtxRelease, (CUdevice device), sim_memory_close(memory))
ANSWER(cuCtxSetCurrent, (CUcontext context), )

ANSWER(cuMemFree, (CUdeviceptr pointer), sim_memory_free(memory, pointer))
ANSWER(cuMemcpyHtoDAsync, (CUdeviceptr to, const void *from, size_t size, CUstream stream),
       memcpy(sim_memory_bytes(memory, to, size), from, size))
ANSWER(cuMemcpyDtoHAsync, (void *to, CUdeviceptr from, size_t size, CUstream stream),
       memcpy(to, sim_memory_bytes(memory, from, size), size))
ANSWER(cuMemcpyDtoDAsync, (CUdeviceptr to, CUdeviceptr from, size_t size, CUstream stream),
       memcpy(sim_memory_bytes(memory, to, size), sim_memory_bytes(memory, from, size), size))
ANSWER(cuMemsetD8Async, (CUdeviceptr to, unsigned char byte, size_t size, CUstream stream),
       memset(sim_memory_bytes(memory, to, size), byte, size))

ANSWER(cuStreamSynchronize, (CUstream stream), )
ANSWER(cuEventCreate, (CUevent * event, unsigned flags), *event = NULL)
ANSWER(cuEventDestroy, (CUevent event), )
ANSWER(cuEventRecord, (CUevent event, CUstream stream), )
ANSWER(cuEventElapsedTime, (float *milliseconds, CUevent start, CUevent end),
       *milliseconds = ELAPSED_MILLISECONDS)

ANSWER(cuTexObjectCreate,
       (CUtexObject * texture, const CUDA_RESOURCE_DESC *memory_of, const CUDA_TEXTURE_DESC *how,
        const CUDA_RESOURCE_VIEW_DESC *view),
       *texture = memory_of->res.linear.devPtr)
ANSWER(cuTexObjectDestroy, (CUtexObject texture), )

ANSWER(cuFuncGetAttribute, (int *value, CUfunction_attribute attribute, CUfunction function),
       *value = 0)
ANSWER(cuFuncSetAttribute, (CUfunction function, CUfunction_attribute attribute, int value), )
ANSWER(cuOccupancyMaxActiveBlocksPerMultiprocessor,
       (int *blocks, CUfunction function, int threads, size_t shared), *blocks = 0)

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device) {
    memory = sim_memory_open(MEMORY_BYTES);
    *context = (CUcontext)memory;
    return CUDA_SUCCESS;
}

static int major_capability(void) {
    const char *digit = getenv("FAKE_CUDA_MAJOR");
    return digit ? digit[0] - '0' : USUAL_MAJOR;
}

// Every attribute but the major compute capability is 1.
CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice device) {
    *value = attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR ? major_capability() : 1;
    return CUDA_SUCCESS;
}

CUresult cuMemAlloc(CUdeviceptr *pointer, size_t size) {
    *pointer = sim_memory_alloc(memory, size, "fake", &(Error){0});
    return *pointer ? CUDA_SUCCESS : CUDA_ERROR_OUT_OF_MEMORY;
}

CUresult cuMemcpy2DAsync(const CUDA_MEMCPY2D *copy, CUstream stream) {
    for (size_t row = 0; row < copy->Height; row++)
        cuMemcpyDtoHAsync((char *)copy->dstHost + row * copy->dstPitch,
                          copy->srcDevice + row * copy->srcPitch, copy->WidthInBytes, stream);
    return CUDA_SUCCESS;
}

// Returns the PTX in a fatbin, or NULL. An uncompressed one has its size in the second word of its
// header, and its PTX as plain text.
static const char *find_ptx(const void *fatbin) {
    static const char opening[] = ".address_size 64\n";
    uint64_t size = ((const uint64_t *)fatbin)[1];
    return memmem(fatbin, size, opening, strlen(opening));
}

CUresult cuModuleLoadData(CUmodule *module, const void *image) {
    CUmodule loaded = memory_alloc(1, sizeof *loaded);
    *module = loaded;

    const char *text = find_ptx(image);
    loaded->ptx = text ? ptx_parse(text, &(Error){0}) : NULL;
    if (!loaded->ptx || !sim_module_load(&loaded->module, loaded->ptx, memory, &(Error){0}))
        return CUDA_ERROR_INVALID_IMAGE;
    return CUDA_SUCCESS;
}

CUresult cuModuleUnload(CUmodule module) {
    for (int i = 0; i < module->functions.count; i++) {
        sim_kernel_free(module->functions.items[i]->linked);
        free(module->functions.items[i]);
    }
    free(module->functions.items);
    sim_module_unload(&module->module);
    ptx_free(module->ptx);
    free(module);
    return CUDA_SUCCESS;
}

CUresult cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name) {
    *function = memory_alloc(1, sizeof **function);
    *ARRAY_PUSH(&module->functions) = *function;
    (*function)->linked = sim_link(&module->module, name, SIM_FASTEST_CODE, &(Error){0});
    return (*function)->linked ? CUDA_SUCCESS : CUDA_ERROR_NOT_FOUND;
}

// The driver gets a pointer to each argument. The simulator wants them side by side, each aligned.
static void pack_arguments(const SimKernel *linked, void **args, uint8_t *params) {
    const PtxVariable *declared = &linked->module->variables.items[linked->kernel->first_param];
    size_t offset = 0;
    for (int i = 0; i < linked->kernel->param_count; i++) {
        offset = ROUND_UP(offset, declared[i].align);
        memcpy(params + offset, args[i], declared[i].size);
        offset += declared[i].size;
    }
}

CUresult cuLaunchKernel(CUfunction function, unsigned gx, unsigned gy, unsigned gz, unsigned bx,
                        unsigned by, unsigned bz, unsigned shared, CUstream stream, void **args,
                        void **extra) {
    const char *fail_file = getenv("FAKE_CUDA_FAIL_FILE");
    if (fail_file && access(fail_file, F_OK) == 0)
        return CUDA_ERROR_LAUNCH_FAILED;

    _Alignas(8) uint8_t params[MOST_PARAM_BYTES];
    pack_arguments(function->linked, args, params);
    SimLaunch launch = {
        .linked = function->linked,
        .memory = memory,
        .grid = {(int)gx, (int)gy, (int)gz},
        .block = {(int)bx, (int)by, (int)bz},
        .params = params,
        .dynamic_shared_bytes = shared,
    };

    SimBlocks blocks = {.count = dim3_volume(launch.grid)};
    if (getenv("FAKE_CUDA_WRONG"))
        blocks.count--;
    return sim_launch_blocks(&launch, blocks).kind ? CUDA_ERROR_ILLEGAL_ADDRESS : CUDA_SUCCESS;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name,misc-unused-parameters)
