// The CUDA driver, loaded at run time so that the program starts without one.
#pragma once

#include "base/error.h"

#include <cuda.h>

// These are declared here because cudaGL.h needs OpenGL's headers, which a build without the window
// doesn't have.
CUresult cuGLGetDevices_v2(unsigned *count, CUdevice *devices, unsigned room, int which);
CUresult cuGraphicsGLRegisterBuffer(CUgraphicsResource *resource, unsigned buffer, unsigned flags);
enum { DRIVER_ALL_GL_DEVICES = 1 };

// CUDA 13's header renames this to a version that older drivers lack.
#undef cuEventElapsedTime
CUresult cuEventElapsedTime(float *milliseconds, CUevent start, CUevent end);

// cuda.h renames many of these by macro, such as cuMemAlloc to cuMemAlloc_v2. The members and
// the symbols looked up follow suit.
// clang-format off
#define DRIVER_FUNCTIONS(X) \
    X(cuInit) X(cuDriverGetVersion) X(cuGetErrorName) X(cuGetErrorString) X(cuDeviceGetCount) \
    X(cuDeviceGet) X(cuDeviceGetName) X(cuDeviceTotalMem) X(cuDeviceGetAttribute) \
    X(cuDevicePrimaryCtxRetain) X(cuDevicePrimaryCtxRelease) X(cuCtxSetCurrent) \
    X(cuModuleLoadData) X(cuModuleUnload) X(cuModuleGetFunction) X(cuMemAlloc) X(cuMemFree) \
    X(cuMemcpyHtoDAsync) X(cuMemcpyDtoHAsync) X(cuMemcpy2DAsync) X(cuLaunchKernel) \
    X(cuStreamSynchronize) X(cuEventCreate) X(cuEventDestroy) X(cuEventRecord) \
    X(cuEventElapsedTime) X(cuTexObjectCreate) X(cuTexObjectDestroy) X(cuFuncGetAttribute) \
    X(cuMemcpyDtoDAsync) X(cuMemsetD8Async) X(cuFuncSetAttribute) \
    X(cuOccupancyMaxActiveBlocksPerMultiprocessor)
#define DRIVER_GL_FUNCTIONS(X) \
    X(cuGLGetDevices_v2) X(cuGraphicsGLRegisterBuffer) X(cuGraphicsUnregisterResource) \
    X(cuGraphicsMapResources) X(cuGraphicsUnmapResources) X(cuGraphicsResourceGetMappedPointer)
// clang-format on

#define DRIVER_MEMBER(name) __typeof__(name) *name; // NOLINT(bugprone-macro-parentheses)

typedef struct {
    DRIVER_FUNCTIONS(DRIVER_MEMBER)
    DRIVER_GL_FUNCTIONS(DRIVER_MEMBER)
    bool has_gl;
} Driver;

// Loads and initialises the driver, or fails with ERROR_NO_GPU. The library is never unloaded.
bool driver_load(Driver *driver, Error *error);

// Returns true if `result` is CUDA_SUCCESS. Otherwise it sets the error's message to "<doing>: <the
// driver's description> (<the error's name>)".
bool driver_check(const Driver *driver, CUresult result, ErrorCode code, const char *doing,
                  Error *error);
