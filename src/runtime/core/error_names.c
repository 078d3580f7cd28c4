// The table has the errors that this runtime gives most often, and a few more that programs print.
// The descriptions are CUDA's own.
#include "runtime/core/error_names.h"

#include "base/memory.h"

typedef struct {
    cudaError_t error;
    const char *symbol, *description;
} NamedError;

// clang-format off
#define NAMED(name, words) {.error = (name), .symbol = #name, .description = (words)}
// clang-format on

static const NamedError named_errors[] = {
    NAMED(cudaSuccess, "no error"),
    NAMED(cudaErrorInvalidValue, "invalid argument"),
    NAMED(cudaErrorMemoryAllocation, "out of memory"),
    NAMED(cudaErrorInitializationError, "initialization error"),
    NAMED(cudaErrorInvalidConfiguration, "invalid configuration argument"),
    NAMED(cudaErrorInvalidPitchValue, "invalid pitch argument"),
    NAMED(cudaErrorInvalidSymbol, "invalid device symbol"),
    NAMED(cudaErrorInvalidDevicePointer, "invalid device pointer"),
    NAMED(cudaErrorInvalidChannelDescriptor, "invalid channel descriptor"),
    NAMED(cudaErrorInvalidMemcpyDirection, "invalid copy direction for memcpy"),
    NAMED(cudaErrorInvalidFilterSetting, "linear filtering not supported for non-float type"),
    NAMED(cudaErrorInvalidNormSetting, "read as normalized float not supported for data type"),
    NAMED(cudaErrorInvalidDeviceFunction, "invalid device function"),
    NAMED(cudaErrorNoDevice, "no CUDA-capable device is detected"),
    NAMED(cudaErrorInvalidDevice, "invalid device ordinal"),
    NAMED(cudaErrorUnsupportedLimit, "limit is not supported on this architecture"),
    NAMED(cudaErrorInvalidResourceHandle, "invalid resource handle"),
    NAMED(cudaErrorNotReady, "device not ready"),
    NAMED(cudaErrorIllegalAddress, "an illegal memory access was encountered"),
    NAMED(cudaErrorLaunchOutOfResources, "too many resources requested for launch"),
    NAMED(cudaErrorLaunchTimeout, "the launch timed out and was terminated"),
    NAMED(cudaErrorAssert, "device-side assert triggered"),
    NAMED(cudaErrorHostMemoryAlreadyRegistered,
          "part or all of the requested memory range is already mapped"),
    NAMED(cudaErrorHostMemoryNotRegistered,
          "pointer does not correspond to a registered memory region"),
    NAMED(cudaErrorMisalignedAddress, "misaligned address"),
    NAMED(cudaErrorLaunchFailure, "unspecified launch failure"),
    NAMED(cudaErrorNotSupported, "operation not supported"),
    NAMED(cudaErrorUnknown, "unknown error"),
};

static NamedError look_up(cudaError_t error) {
    for (int i = 0; i < COUNT_OF(named_errors); i++)
        if (named_errors[i].error == error)
            return named_errors[i];

    const char *unknown = "unrecognized error code";
    return (NamedError){.error = error, .symbol = unknown, .description = unknown};
}

const char *error_names_symbol(cudaError_t error) {
    return look_up(error).symbol;
}

const char *error_names_description(cudaError_t error) {
    return look_up(error).description;
}
