// The calls about the device as a whole. There is one, with the number 0, and the run's profile
// says which GPU it stands for. cudaGetDeviceProperties is not here: its struct differs between
// toolkits, so assets/prelude/properties.c is compiled with each program, and fills it from the
// attributes.
//
// RETURN_LOCKED evaluates its argument under the runtime's lock, with `runtime` defined. STORE sets
// a result through the program's pointer, and is an error if that is NULL.
#include "runtime/api/call.h"
#include "runtime/core/attributes.h"
#include "runtime/core/context.h"
#include "runtime/core/waits.h"

EXPORT cudaError_t cudaGetDeviceCount(int *count) {
    RETURN_LOCKED(STORE(count, 1));
}

EXPORT cudaError_t cudaGetDevice(int *device) {
    RETURN_LOCKED(STORE(device, 0));
}

EXPORT cudaError_t cudaSetDevice(int device) {
    RETURN_LOCKED(device == 0 ? cudaSuccess : cudaErrorInvalidDevice);
}

EXPORT cudaError_t cudaDeviceCanAccessPeer(int *can, int device, int peer) {
    RETURN_LOCKED(device == 0 && peer == 0 ? STORE(can, false) : cudaErrorInvalidDevice);
}

EXPORT cudaError_t cudaDeviceSynchronize(void) {
    RETURN_LOCKED(waits_for_device(runtime));
}

static cudaError_t reset(Runtime *runtime) {
    cudaError_t error = context_reset(runtime);
    if (!error)
        entry_clear_last_error();
    return error;
}

EXPORT cudaError_t cudaDeviceReset(void) {
    RETURN_LOCKED(reset(runtime));
}

static cudaError_t get_attribute(const Runtime *runtime, int *value, enum cudaDeviceAttr attribute,
                                 int device) {
    if (device != 0)
        return cudaErrorInvalidDevice;
    if (attribute < 1 || attribute >= cudaDevAttrMax)
        return cudaErrorInvalidValue;
    return STORE(value, attributes_value(&runtime->gpu, attribute));
}

EXPORT cudaError_t cudaDeviceGetAttribute(int *value, enum cudaDeviceAttr attribute, int device) {
    RETURN_LOCKED(get_attribute(runtime, value, attribute, device));
}

// cudaGetDeviceProperties calls this, since the name is no attribute.
EXPORT const char *warpglass_device_name(void);
const char *warpglass_device_name(void) {
    const char *name = entry_begin()->gpu.name;
    entry_end(cudaSuccess);
    return name;
}

EXPORT cudaError_t cudaDeviceSetLimit(enum cudaLimit limit, size_t value) {
    RETURN_OUTSIDE_CAPTURE(context_set_limit(runtime, limit, value));
}

EXPORT cudaError_t cudaDeviceGetLimit(size_t *value, enum cudaLimit limit) {
    bool is_known = (unsigned)limit < RUNTIME_LIMITS;
    RETURN_LOCKED(is_known ? STORE(value, runtime->limits[limit]) : cudaErrorUnsupportedLimit);
}

static cudaError_t get_priority_range(int *least, int *greatest) {
    if (least)
        *least = LOWEST_PRIORITY;
    if (greatest)
        *greatest = HIGHEST_PRIORITY;
    return cudaSuccess;
}

EXPORT cudaError_t cudaDeviceGetStreamPriorityRange(int *least, int *greatest) {
    RETURN_LOCKED(get_priority_range(least, greatest));
}

// Pools have no effect here, so the handle need only differ from NULL.
EXPORT cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t *pool, int device) {
    RETURN_LOCKED(device == 0 ? STORE(pool, as_pointer(1)) : cudaErrorInvalidDevice);
}

EXPORT cudaError_t cudaDeviceGetCacheConfig(enum cudaFuncCache *preference) {
    RETURN_LOCKED(STORE(preference, cudaFuncCachePreferNone));
}

// Defines a call that succeeds, and does not read its arguments. It has a name of its own in C, so
// that it need not match CUDA's declaration.
#define NO_EFFECT(name)                                                                            \
    EXPORT cudaError_t no_effect_##name(void) __asm__(#name);                                      \
    cudaError_t no_effect_##name(void) {                                                           \
        RETURN_LOCKED(cudaSuccess);                                                                \
    }

// These tune caches, schedulers, pools and profilers, of which the simulator has none.
NO_EFFECT(cudaSetDeviceFlags)
NO_EFFECT(cudaDeviceSetCacheConfig)
NO_EFFECT(cudaDeviceSetSharedMemConfig)
NO_EFFECT(cudaFuncSetCacheConfig)
NO_EFFECT(cudaFuncSetSharedMemConfig)
NO_EFFECT(cudaStreamSetAttribute)
NO_EFFECT(cudaStreamSetAttribute_ptsz)
NO_EFFECT(cudaCtxResetPersistingL2Cache)
NO_EFFECT(cudaMemPoolSetAttribute)
NO_EFFECT(cudaMemPoolTrimTo)
NO_EFFECT(cudaGraphUpload)
NO_EFFECT(cudaGraphUpload_ptsz)
NO_EFFECT(cudaGLSetGLDevice)
NO_EFFECT(cudaProfilerStart)
NO_EFFECT(cudaProfilerStop)
