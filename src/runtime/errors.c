// The names and words of the errors that this runtime can give, and of a few that programs print.
#include "runtime/runtime.h"

typedef struct {
    cudaError_t error;
    const char *name, *words;
} Described;

// clang-format off
#define ERROR(name, words) {name, #name, words}
// clang-format on

static Described describe(cudaError_t error) {
    static const Described table[] = {
        ERROR(cudaSuccess, "no error"),
        ERROR(cudaErrorInvalidValue, "invalid argument"),
        ERROR(cudaErrorMemoryAllocation, "out of memory"),
        ERROR(cudaErrorInitializationError, "initialization error"),
        ERROR(cudaErrorInvalidConfiguration, "invalid configuration argument"),
        ERROR(cudaErrorInvalidPitchValue, "invalid pitch argument"),
        ERROR(cudaErrorInvalidSymbol, "invalid device symbol"),
        ERROR(cudaErrorInvalidDevicePointer, "invalid device pointer"),
        ERROR(cudaErrorInvalidChannelDescriptor, "invalid channel descriptor"),
        ERROR(cudaErrorInvalidMemcpyDirection, "invalid copy direction for memcpy"),
        ERROR(cudaErrorInvalidFilterSetting, "linear filtering not supported for non-float type"),
        ERROR(cudaErrorInvalidNormSetting, "read as normalized float not supported for data type"),
        ERROR(cudaErrorInvalidDeviceFunction, "invalid device function"),
        ERROR(cudaErrorNoDevice, "no CUDA-capable device is detected"),
        ERROR(cudaErrorInvalidDevice, "invalid device ordinal"),
        ERROR(cudaErrorUnsupportedLimit, "limit is not supported on this architecture"),
        ERROR(cudaErrorInvalidResourceHandle, "invalid resource handle"),
        ERROR(cudaErrorNotReady, "device not ready"),
        ERROR(cudaErrorIllegalAddress, "an illegal memory access was encountered"),
        ERROR(cudaErrorLaunchOutOfResources, "too many resources requested for launch"),
        ERROR(cudaErrorLaunchTimeout, "the launch timed out and was terminated"),
        ERROR(cudaErrorAssert, "device-side assert triggered"),
        ERROR(cudaErrorHostMemoryAlreadyRegistered,
              "part or all of the requested memory range is already mapped"),
        ERROR(cudaErrorHostMemoryNotRegistered,
              "pointer does not correspond to a registered memory region"),
        ERROR(cudaErrorMisalignedAddress, "misaligned address"),
        ERROR(cudaErrorLaunchFailure, "unspecified launch failure"),
        ERROR(cudaErrorNotSupported, "operation not supported"),
        ERROR(cudaErrorUnknown, "unknown error"),
    };
    for (int i = 0; i < COUNT_OF(table); i++)
        if (table[i].error == error)
            return table[i];
    return (Described){
        .error = error, .name = "unrecognized error code", .words = "unrecognized error code"};
}

EXPORT const char *cudaGetErrorName(cudaError_t error) {
    return describe(error).name;
}

EXPORT const char *cudaGetErrorString(cudaError_t error) {
    return describe(error).words;
}
