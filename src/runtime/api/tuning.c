// The calls that tune caches, schedulers and profilers. The simulator has none of those, and on a
// GPU they change no result. So a setting is only checked, and kept for the call that reads it, and
// one that is invalid gets just a warning.
//
// RETURN_LOCKED evaluates its argument under the runtime's lock, with `runtime` defined. STORE sets
// a result through the program's pointer, and is an error if that is NULL.
#include "runtime/api/call.h"
#include "runtime/core/attributes.h"
#include "runtime/core/modules.h"

// CUDA still has the calls for the size of banks, though no GPU that it supports heeds them.
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

// This flag, cudaDeviceSyncMemops, is not in every toolkit's mask.
enum { DEVICE_FLAGS = cudaDeviceMask | 0x80 };

static cudaError_t set_device_flags(Runtime *runtime, unsigned flags) {
    unsigned schedule = flags & cudaDeviceScheduleMask;
    bool has_two_schedules = schedule & (schedule - 1);
    if (has_two_schedules || flags & ~(unsigned)DEVICE_FLAGS)
        return blame_mildly(runtime, text_format("The device's flags cannot be 0x%x.", flags).s,
                            "Pass at most one cudaDeviceSchedule flag, and any of the other "
                            "cudaDevice flags.");

    runtime->tuning.device_flags = flags;
    return cudaSuccess;
}

EXPORT cudaError_t cudaSetDeviceFlags(unsigned flags) {
    RETURN_LOCKED(set_device_flags(runtime, flags));
}

EXPORT cudaError_t cudaGetDeviceFlags(unsigned *flags) {
    RETURN_LOCKED(STORE(flags, runtime->tuning.device_flags | cudaDeviceMapHost));
}

static cudaError_t init_device(Runtime *runtime, int device, unsigned device_flags,
                               unsigned flags) {
    if (device != 0)
        return cudaErrorInvalidDevice;
    return flags & cudaInitDeviceFlagsAreValid ? set_device_flags(runtime, device_flags)
                                               : cudaSuccess;
}

EXPORT cudaError_t cudaInitDevice(int device, unsigned device_flags, unsigned flags) {
    RETURN_LOCKED(init_device(runtime, device, device_flags, flags));
}

static cudaError_t check_cache(const Runtime *runtime, enum cudaFuncCache preference) {
    if ((unsigned)preference <= cudaFuncCachePreferEqual)
        return cudaSuccess;
    return blame_mildly(runtime, "That is no preference for the cache.",
                        "Pass cudaFuncCachePreferShared, cudaFuncCachePreferL1 or the like.");
}

static cudaError_t set_cache(Runtime *runtime, enum cudaFuncCache preference) {
    cudaError_t error = check_cache(runtime, preference);
    if (!error)
        runtime->tuning.cache = preference;
    return error;
}

EXPORT cudaError_t cudaDeviceSetCacheConfig(enum cudaFuncCache preference) {
    RETURN_LOCKED(set_cache(runtime, preference));
}

EXPORT cudaError_t cudaDeviceGetCacheConfig(enum cudaFuncCache *preference) {
    RETURN_LOCKED(STORE(preference, runtime->tuning.cache));
}

static cudaError_t warn_of_stub(const Runtime *runtime, const void *stub) {
    blame_mildly(runtime, "The function that this call would tune is no kernel.",
                 "Give the name of a __global__ function, with no quotes.");
    return modules_error_for_stub(runtime, as_address(stub));
}

EXPORT cudaError_t cudaFuncSetCacheConfig(const void *stub, enum cudaFuncCache preference) {
    RETURN_LOCKED(modules_kernel(runtime, as_address(stub)) ? check_cache(runtime, preference)
                                                            : warn_of_stub(runtime, stub));
}

static cudaError_t check_banks(const Runtime *runtime, enum cudaSharedMemConfig size) {
    if ((unsigned)size <= cudaSharedMemBankSizeEightByte)
        return cudaSuccess;
    return blame_mildly(runtime, "That is no size for the banks of shared memory.",
                        "Leave this call out: a bank always has four bytes.");
}

EXPORT cudaError_t cudaDeviceSetSharedMemConfig(enum cudaSharedMemConfig size) {
    RETURN_LOCKED(check_banks(runtime, size));
}

EXPORT cudaError_t cudaDeviceGetSharedMemConfig(enum cudaSharedMemConfig *size) {
    RETURN_LOCKED(STORE(size, cudaSharedMemBankSizeFourByte));
}

EXPORT cudaError_t cudaFuncSetSharedMemConfig(const void *stub, enum cudaSharedMemConfig size) {
    RETURN_LOCKED(modules_kernel(runtime, as_address(stub)) ? check_banks(runtime, size)
                                                            : warn_of_stub(runtime, stub));
}

static cudaError_t check_window(const Runtime *runtime, struct cudaAccessPolicyWindow window) {
    int most = attributes_value(&runtime->gpu, cudaDevAttrMaxAccessPolicyWindowSize);
    if (most && window.num_bytes > (size_t)most)
        return blame_mildly(runtime, "The access policy's window is larger than the card allows.",
                            "Make num_bytes at most the device's accessPolicyMaxWindowSize.");
    if (window.hitRatio < 0 || window.hitRatio > 1)
        return blame_mildly(runtime, "The access policy's hitRatio is not between 0 and 1.",
                            "Give the share of the window that should stay in the cache, up to 1.");
    if (window.missProp == cudaAccessPropertyPersisting)
        return blame_mildly(runtime, "An access policy cannot make its misses persist.",
                            "Set missProp to cudaAccessPropertyStreaming.");
    return cudaSuccess;
}

static cudaError_t blame_attribute(const Runtime *runtime) {
    return blame_mildly(runtime, "A stream has no such attribute, or it cannot have that value.",
                        "Pass one of the cudaStreamAttribute names, and set its own member of the "
                        "value.");
}

static cudaError_t set_stream_attribute(const Runtime *runtime, Stream *stream,
                                        cudaStreamAttrID attribute,
                                        const cudaStreamAttrValue *value) {
    if (!stream)
        return cudaErrorInvalidResourceHandle;
    if (!value)
        return blame_null(runtime);

    StreamTuning *tuning = &stream->tuning;
    switch (attribute) {
    case cudaLaunchAttributeAccessPolicyWindow:
        if (check_window(runtime, value->accessPolicyWindow))
            return cudaErrorInvalidValue;
        tuning->window = value->accessPolicyWindow;
        break;
    case cudaLaunchAttributeSynchronizationPolicy:
        if (value->syncPolicy < cudaSyncPolicyAuto ||
            value->syncPolicy > cudaSyncPolicyBlockingSync)
            return blame_attribute(runtime);
        tuning->policy = (int)value->syncPolicy;
        break;
    case cudaLaunchAttributePriority:
        stream->priority = CLAMP(value->priority, HIGHEST_PRIORITY, LOWEST_PRIORITY);
        break;
    case cudaLaunchAttributeMemSyncDomain: tuning->domain = value->memSyncDomain; break;
    case cudaLaunchAttributeMemSyncDomainMap:
        tuning->domain_map = value->memSyncDomainMap;
        tuning->has_domain_map = true;
        break;
    default: return blame_attribute(runtime);
    }
    return cudaSuccess;
}

static cudaError_t get_stream_attribute(const Runtime *runtime, const Stream *stream,
                                        cudaStreamAttrID attribute, cudaStreamAttrValue *value) {
    const cudaLaunchMemSyncDomainMap usual_map = {.default_ = 0, .remote = 1};
    const int no_policy = -1;
    if (!stream)
        return cudaErrorInvalidResourceHandle;
    if (!value)
        return blame_null(runtime);

    const StreamTuning *tuning = &stream->tuning;
    switch (attribute) {
    case cudaLaunchAttributeAccessPolicyWindow: value->accessPolicyWindow = tuning->window; break;
    case cudaLaunchAttributeSynchronizationPolicy:
        value->syncPolicy =
            (enum cudaSynchronizationPolicy)(tuning->policy ? tuning->policy : no_policy);
        break;
    case cudaLaunchAttributePriority: value->priority = stream->priority; break;
    case cudaLaunchAttributeMemSyncDomain: value->memSyncDomain = tuning->domain; break;
    case cudaLaunchAttributeMemSyncDomainMap:
        value->memSyncDomainMap = tuning->has_domain_map ? tuning->domain_map : usual_map;
        break;
    default: return blame_attribute(runtime);
    }
    return cudaSuccess;
}

static Stream *stream_of(Runtime *runtime, cudaStream_t stream) {
    return streams_find(runtime->streams, threads_stream(runtime, stream));
}

EXPORT cudaError_t cudaStreamSetAttribute(cudaStream_t stream, cudaStreamAttrID attribute,
                                          const cudaStreamAttrValue *value) {
    RETURN_LOCKED(set_stream_attribute(runtime, stream_of(runtime, stream), attribute, value));
}

EXPORT cudaError_t cudaStreamGetAttribute(cudaStream_t stream, cudaStreamAttrID attribute,
                                          cudaStreamAttrValue *value) {
    RETURN_LOCKED(get_stream_attribute(runtime, stream_of(runtime, stream), attribute, value));
}

static cudaError_t copy_stream_attributes(Runtime *runtime, cudaStream_t to, cudaStream_t from) {
    const Stream *source = stream_of(runtime, from);
    if (!source)
        return cudaErrorInvalidResourceHandle;

    // Finding a thread's own stream may make it, and so move the others.
    StreamTuning tuning = source->tuning;
    int priority = source->priority;
    Stream *destination = stream_of(runtime, to);
    if (!destination)
        return cudaErrorInvalidResourceHandle;

    destination->tuning = tuning;
    destination->priority = priority;
    return cudaSuccess;
}

EXPORT cudaError_t cudaStreamCopyAttributes(cudaStream_t to, cudaStream_t from) {
    RETURN_LOCKED(copy_stream_attributes(runtime, to, from));
}

// Defines a call that succeeds, and does not read its arguments. It has a name of its own in C, so
// that it need not match CUDA's declaration.
#define NO_EFFECT(name)                                                                            \
    EXPORT cudaError_t no_effect_##name(void) __asm__(#name);                                      \
    cudaError_t no_effect_##name(void) {                                                           \
        RETURN_LOCKED(cudaSuccess);                                                                \
    }

NO_EFFECT(cudaCtxResetPersistingL2Cache)
NO_EFFECT(cudaGraphUpload)
NO_EFFECT(cudaGraphUpload_ptsz)
NO_EFFECT(cudaGLSetGLDevice)
NO_EFFECT(cudaProfilerStart)
NO_EFFECT(cudaProfilerStop)
