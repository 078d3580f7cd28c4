// What newer toolkits have removed, for older course code. warpglass includes this before a program
// only after the program has failed to compile for want of some of it.
#pragma once

#include <cuda_runtime.h>

#if CUDART_VERSION >= 13000
inline cudaError_t cudaThreadSynchronize() {
    return cudaDeviceSynchronize();
}

inline cudaError_t cudaThreadExit() {
    return cudaDeviceReset();
}

inline cudaError_t cudaThreadSetLimit(cudaLimit limit, size_t value) {
    return cudaDeviceSetLimit(limit, value);
}

inline cudaError_t cudaThreadSetCacheConfig(cudaFuncCache choice) {
    return cudaDeviceSetCacheConfig(choice);
}

inline cudaMemLocation warpglass_location(int device) {
    cudaMemLocation location = {};
    location.type = device == cudaCpuDeviceId ? cudaMemLocationTypeHost : cudaMemLocationTypeDevice;
    location.id = device;
    return location;
}

inline cudaError_t cudaMemPrefetchAsync(const void *pointer, size_t size, int device, cudaStream_t stream = 0) {
    return cudaMemPrefetchAsync(pointer, size, warpglass_location(device), 0, stream);
}

inline cudaError_t cudaMemAdvise(const void *pointer, size_t size, cudaMemoryAdvise advice, int device) {
    return cudaMemAdvise(pointer, size, advice, warpglass_location(device));
}

struct WarpglassProperties : cudaDeviceProp {
    int clockRate, memoryClockRate, deviceOverlap, kernelExecTimeoutEnabled, computeMode, maxTexture1DLinear;
};

inline cudaError_t cudaGetDeviceProperties(WarpglassProperties *it, int device) {
    cudaError_t result = cudaGetDeviceProperties(static_cast<cudaDeviceProp *>(it), device);
    if (result != cudaSuccess)
        return result;
    cudaDeviceGetAttribute(&it->clockRate, cudaDevAttrClockRate, device);
    cudaDeviceGetAttribute(&it->memoryClockRate, cudaDevAttrMemoryClockRate, device);
    cudaDeviceGetAttribute(&it->deviceOverlap, cudaDevAttrGpuOverlap, device);
    cudaDeviceGetAttribute(&it->kernelExecTimeoutEnabled, cudaDevAttrKernelExecTimeout, device);
    cudaDeviceGetAttribute(&it->maxTexture1DLinear, cudaDevAttrMaxTexture1DLinearWidth, device);
    return cudaDeviceGetAttribute(&it->computeMode, cudaDevAttrComputeMode, device);
}

#define cudaDeviceProp WarpglassProperties
#endif

#ifdef __CUDACC__
// The toolkit's later headers declare these names too, even as types. So each is only renamed.
#define WARPGLASS_WITH_MASK(name) \
    template <class... T> __device__ __forceinline__ auto warpglass_##name(T... arguments) -> decltype(__##name##_sync(0, arguments...)) { \
        return __##name##_sync(__activemask(), arguments...); \
    }

WARPGLASS_WITH_MASK(shfl)
WARPGLASS_WITH_MASK(shfl_up)
WARPGLASS_WITH_MASK(shfl_down)
WARPGLASS_WITH_MASK(shfl_xor)
WARPGLASS_WITH_MASK(any)
WARPGLASS_WITH_MASK(all)
WARPGLASS_WITH_MASK(ballot)

#define __shfl warpglass_shfl
#define __shfl_up warpglass_shfl_up
#define __shfl_down warpglass_shfl_down
#define __shfl_xor warpglass_shfl_xor
#define __any warpglass_any
#define __all warpglass_all
#define __ballot warpglass_ballot
#endif

// A texture reference becomes a variable on the device that holds a texture object. The host sets
// its modes in its own copy. `texture` is a common word, so this part has a switch of its own.
#if defined(__CUDACC__) && defined(WARPGLASS_TEXTURE_REFERENCES)
#pragma nv_diag_suppress 20091, 20092, 20094, 20095, 20096

template <class T, int SIDES = 1, cudaTextureReadMode MODE = cudaReadModeElementType>
struct WarpglassTexture {
    cudaTextureObject_t object;
    cudaTextureAddressMode addressMode[3];
    cudaTextureFilterMode filterMode;
    int normalized;

    constexpr WarpglassTexture()
        : object(), addressMode{cudaAddressModeClamp, cudaAddressModeClamp, cudaAddressModeClamp}, filterMode(), normalized() {
    }
};

template <class T, cudaTextureReadMode MODE> struct WarpglassTexel {
    typedef T Type;
};

template <class T> struct WarpglassTexel<T, cudaReadModeNormalizedFloat> {
    static_assert(sizeof(T) <= 2, "warpglass scales texture references of one channel only");
    typedef float Type;
};

#define WARPGLASS_TEXTURE template <class T, int SIDES, cudaTextureReadMode MODE>
#define WARPGLASS_REFERENCE const WarpglassTexture<T, SIDES, MODE> &reference
#define WARPGLASS_TEXEL typename WarpglassTexel<T, MODE>::Type

WARPGLASS_TEXTURE __device__ WARPGLASS_TEXEL tex1Dfetch(WARPGLASS_REFERENCE, int x) {
    return tex1Dfetch<WARPGLASS_TEXEL>(reference.object, x);
}

WARPGLASS_TEXTURE __device__ WARPGLASS_TEXEL tex1D(WARPGLASS_REFERENCE, float x) {
    return tex1D<WARPGLASS_TEXEL>(reference.object, x);
}

WARPGLASS_TEXTURE __device__ WARPGLASS_TEXEL tex2D(WARPGLASS_REFERENCE, float x, float y) {
    return tex2D<WARPGLASS_TEXEL>(reference.object, x, y);
}

WARPGLASS_TEXTURE cudaError_t warpglass_bind(size_t *offset, WARPGLASS_REFERENCE, const cudaResourceDesc &resource) {
    cudaTextureDesc how = {};
    for (int i = 0; i < 3; i++)
        how.addressMode[i] = reference.addressMode[i];
    how.filterMode = reference.filterMode;
    how.normalizedCoords = reference.normalized;
    how.readMode = MODE;
    if (offset)
        *offset = 0;
    cudaTextureObject_t object;
    cudaError_t result = cudaCreateTextureObject(&object, &resource, &how, 0);
    return result != cudaSuccess ? result : cudaMemcpyToSymbol(reference, &object, sizeof object);
}

WARPGLASS_TEXTURE cudaError_t cudaBindTexture(size_t *offset, WARPGLASS_REFERENCE, const void *texels, const cudaChannelFormatDesc &format, size_t size) {
    cudaResourceDesc resource = {cudaResourceTypeLinear};
    resource.res.linear = {const_cast<void *>(texels), format, size};
    return warpglass_bind(offset, reference, resource);
}

WARPGLASS_TEXTURE cudaError_t cudaBindTexture(size_t *offset, WARPGLASS_REFERENCE, const void *texels, size_t size) {
    return cudaBindTexture(offset, reference, texels, cudaCreateChannelDesc<T>(), size);
}

WARPGLASS_TEXTURE cudaError_t cudaBindTexture2D(size_t *offset, WARPGLASS_REFERENCE, const void *texels, const cudaChannelFormatDesc &format, size_t width, size_t height, size_t pitch) {
    cudaResourceDesc resource = {cudaResourceTypePitch2D};
    resource.res.pitch2D = {const_cast<void *>(texels), format, width, height, pitch};
    return warpglass_bind(offset, reference, resource);
}

WARPGLASS_TEXTURE cudaError_t cudaBindTextureToArray(WARPGLASS_REFERENCE, cudaArray_t array, const cudaChannelFormatDesc & = {}) {
    cudaResourceDesc resource = {cudaResourceTypeArray};
    resource.res.array.array = array;
    return warpglass_bind(0, reference, resource);
}

WARPGLASS_TEXTURE cudaError_t cudaUnbindTexture(WARPGLASS_REFERENCE) {
    return cudaSuccess;
}

// Other headers, such as OpenGL's, have parameters of this name. They only lose it.
#pragma nv_diag_suppress 1835
#define texture __device__ WarpglassTexture
#endif
