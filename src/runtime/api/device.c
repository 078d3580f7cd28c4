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
#include "runtime/core/limits.h"
#include "runtime/core/waits.h"

#include <stdio.h>

EXPORT cudaError_t cudaGetDeviceCount(int *count) {
    RETURN_LOCKED(STORE(count, 1));
}

EXPORT cudaError_t cudaGetDevice(int *device) {
    RETURN_LOCKED(STORE(device, 0));
}

EXPORT cudaError_t cudaSetDevice(int device) {
    RETURN_LOCKED(device == 0 ? cudaSuccess : cudaErrorInvalidDevice);
}

static cudaError_t check_devices(const Runtime *runtime, const int *devices, int count) {
    if (count < 0 || (count > 0 && !devices))
        return blame_mildly(runtime, "This call has no list of devices.",
                            "Pass an array of their numbers, and then its length.");
    for (int i = 0; i < count; i++)
        if (devices[i] != 0)
            return cudaErrorInvalidDevice;
    return cudaSuccess;
}

EXPORT cudaError_t cudaSetValidDevices(int *devices, int count) {
    RETURN_LOCKED(check_devices(runtime, devices, count));
}

// The device's domain, bus and slot, which are all 0 as attributes too.
static const char bus_id[] = "0000:00:00.0";

static cudaError_t get_bus_id(const Runtime *runtime, char *text, int room, int device) {
    if (device != 0)
        return cudaErrorInvalidDevice;
    if (text && room > 0)
        snprintf(text, (size_t)room, "%s", bus_id);
    if (!text || room < (int)sizeof bus_id)
        return blame_mildly(runtime, "There is no room for all of the device's place on the bus.",
                            "Pass an array of at least 13 characters, and its size.");
    return cudaSuccess;
}

EXPORT cudaError_t cudaDeviceGetPCIBusId(char *text, int room, int device) {
    RETURN_LOCKED(get_bus_id(runtime, text, room, device));
}

// The domain and the function may be left out, so any text of zeros will do.
static cudaError_t find_by_bus_id(const Runtime *runtime, int *device, const char *text) {
    if (!text)
        return blame_null(runtime);
    return text[strspn(text, "0:.")] ? cudaErrorInvalidDevice : STORE(device, 0);
}

EXPORT cudaError_t cudaDeviceGetByPCIBusId(int *device, const char *text) {
    RETURN_LOCKED(find_by_bus_id(runtime, device, text));
}

EXPORT cudaError_t cudaDeviceCanAccessPeer(int *can, int device, int peer) {
    RETURN_LOCKED(device == 0 && peer == 0 ? STORE(can, false) : cudaErrorInvalidDevice);
}

EXPORT cudaError_t cudaDeviceSynchronize(void) {
    RETURN_LOCKED(waits_for_device(runtime));
}

EXPORT cudaError_t cudaDeviceReset(void) {
    RETURN_LOCKED(context_reset(runtime));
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

EXPORT cudaError_t cudaDeviceGetTexture1DLinearMaxWidth(size_t *texels,
                                                        const struct cudaChannelFormatDesc *format,
                                                        int device) {
    const size_t most_texels = 1 << 30;
    (void)format;
    RETURN_LOCKED(device == 0 ? STORE(texels, most_texels) : cudaErrorInvalidDevice);
}

// cudaGetDeviceProperties calls this, since the name is no attribute.
EXPORT const char *warpglass_device_name(void);
const char *warpglass_device_name(void) {
    const char *name = entry_begin()->gpu.name;
    entry_end(cudaSuccess);
    return name;
}

EXPORT cudaError_t cudaDeviceSetLimit(enum cudaLimit limit, size_t value) {
    RETURN_OUTSIDE_CAPTURE(limits_set(runtime, limit, value));
}

static cudaError_t get_limit(const Runtime *runtime, size_t *value, enum cudaLimit limit) {
    uint64_t found;
    cudaError_t error = limits_get(runtime, limit, &found);
    return error ? error : STORE(value, found);
}

EXPORT cudaError_t cudaDeviceGetLimit(size_t *value, enum cudaLimit limit) {
    RETURN_LOCKED(get_limit(runtime, value, limit));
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
