// With `--default-stream per-thread`, CUDA's headers add a suffix to the name of each call that
// uses a stream. In such a call, the null stream means the calling thread's own stream. Each of
// these says so for as long as it lasts, and otherwise just makes the usual call.
#include "runtime/api/call.h"

// Defines NAME##SUFFIX. Both it and the usual call get names of their own in C, because CUDA's
// headers lack some of these calls, and give others different parameters in different versions.
// NOLINTBEGIN(bugprone-macro-parentheses): the two lists have their own
#define PER_THREAD(name, suffix, parameter_list, argument_list)                                    \
    cudaError_t usual_##name parameter_list __asm__(#name);                                        \
    EXPORT cudaError_t per_thread_##name parameter_list __asm__(#name #suffix);                    \
    cudaError_t per_thread_##name parameter_list {                                                 \
        threads_set_own_default(true);                                                             \
        cudaError_t result = usual_##name argument_list;                                           \
        threads_set_own_default(false);                                                            \
        return result;                                                                             \
    }
// NOLINTEND(bugprone-macro-parentheses)

// clang-format off

// These take no stream, and work in the default one: "per-thread default stream".
PER_THREAD(cudaMemcpy, _ptds,
           (void *to, const void *from, size_t size, enum cudaMemcpyKind kind),
           (to, from, size, kind))
PER_THREAD(cudaMemcpy2D, _ptds,
           (void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width,
            size_t height, enum cudaMemcpyKind kind),
           (to, to_pitch, from, from_pitch, width, height, kind))
PER_THREAD(cudaMemcpy3D, _ptds, (const struct cudaMemcpy3DParms *box), (box))
PER_THREAD(cudaMemcpyToSymbol, _ptds,
           (const void *symbol, const void *from, size_t size, size_t offset,
            enum cudaMemcpyKind kind),
           (symbol, from, size, offset, kind))
PER_THREAD(cudaMemcpyFromSymbol, _ptds,
           (void *to, const void *symbol, size_t size, size_t offset, enum cudaMemcpyKind kind),
           (to, symbol, size, offset, kind))
PER_THREAD(cudaMemset, _ptds, (void *to, int value, size_t size), (to, value, size))
PER_THREAD(cudaMemset2D, _ptds,
           (void *to, size_t pitch, int value, size_t width, size_t height),
           (to, pitch, value, width, height))
PER_THREAD(cudaMemset3D, _ptds,
           (struct cudaPitchedPtr box, int value, struct cudaExtent extent),
           (box, value, extent))
PER_THREAD(cudaMemcpyToArray, _ptds,
           (cudaArray_t array, size_t x, size_t y, const void *from, size_t size,
            enum cudaMemcpyKind kind),
           (array, x, y, from, size, kind))
PER_THREAD(cudaMemcpy2DToArray, _ptds,
           (cudaArray_t array, size_t x, size_t y, const void *from, size_t pitch, size_t width,
            size_t height, enum cudaMemcpyKind kind),
           (array, x, y, from, pitch, width, height, kind))
PER_THREAD(cudaMemcpy2DFromArray, _ptds,
           (void *to, size_t pitch, cudaArray_const_t array, size_t x, size_t y, size_t width,
            size_t height, enum cudaMemcpyKind kind),
           (to, pitch, array, x, y, width, height, kind))

// These take a stream, which may be null: "per-thread stream zero".
PER_THREAD(cudaMemcpyAsync, _ptsz,
           (void *to, const void *from, size_t size, enum cudaMemcpyKind kind, cudaStream_t stream),
           (to, from, size, kind, stream))
PER_THREAD(cudaMemcpy2DAsync, _ptsz,
           (void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width,
            size_t height, enum cudaMemcpyKind kind, cudaStream_t stream),
           (to, to_pitch, from, from_pitch, width, height, kind, stream))
PER_THREAD(cudaMemcpyToSymbolAsync, _ptsz,
           (const void *symbol, const void *from, size_t size, size_t offset,
            enum cudaMemcpyKind kind, cudaStream_t stream),
           (symbol, from, size, offset, kind, stream))
PER_THREAD(cudaMemcpyFromSymbolAsync, _ptsz,
           (void *to, const void *symbol, size_t size, size_t offset, enum cudaMemcpyKind kind,
            cudaStream_t stream),
           (to, symbol, size, offset, kind, stream))
PER_THREAD(cudaMemsetAsync, _ptsz,
           (void *to, int value, size_t size, cudaStream_t stream),
           (to, value, size, stream))
PER_THREAD(cudaMemset2DAsync, _ptsz,
           (void *to, size_t pitch, int value, size_t width, size_t height, cudaStream_t stream),
           (to, pitch, value, width, height, stream))
PER_THREAD(cudaMallocAsync, _ptsz,
           (void **pointer, size_t size, cudaStream_t stream),
           (pointer, size, stream))
PER_THREAD(cudaMallocFromPoolAsync, _ptsz,
           (void **pointer, size_t size, cudaMemPool_t pool, cudaStream_t stream),
           (pointer, size, pool, stream))
PER_THREAD(cudaFreeAsync, _ptsz, (void *pointer, cudaStream_t stream), (pointer, stream))
PER_THREAD(cudaMemPrefetchAsync, _ptsz, (const void *pointer, size_t size), (pointer, size))
PER_THREAD(cudaStreamQuery, _ptsz, (cudaStream_t stream), (stream))
PER_THREAD(cudaStreamSynchronize, _ptsz, (cudaStream_t stream), (stream))
PER_THREAD(cudaStreamWaitEvent, _ptsz,
           (cudaStream_t stream, cudaEvent_t event, unsigned flags),
           (stream, event, flags))
PER_THREAD(cudaStreamAddCallback, _ptsz,
           (cudaStream_t stream, cudaStreamCallback_t callback, void *data, unsigned flags),
           (stream, callback, data, flags))
PER_THREAD(cudaLaunchHostFunc, _ptsz,
           (cudaStream_t stream, cudaHostFn_t function, void *data),
           (stream, function, data))
PER_THREAD(cudaEventRecord, _ptsz, (cudaEvent_t event, cudaStream_t stream), (event, stream))
PER_THREAD(cudaEventRecordWithFlags, _ptsz,
           (cudaEvent_t event, cudaStream_t stream, unsigned flags),
           (event, stream, flags))
PER_THREAD(cudaMemcpy3DAsync, _ptsz,
           (const struct cudaMemcpy3DParms *box, cudaStream_t stream),
           (box, stream))
PER_THREAD(cudaMemset3DAsync, _ptsz,
           (struct cudaPitchedPtr box, int value, struct cudaExtent extent, cudaStream_t stream),
           (box, value, extent, stream))
PER_THREAD(cudaStreamAttachMemAsync, _ptsz,
           (cudaStream_t stream, void *pointer, size_t size, unsigned flags),
           (stream, pointer, size, flags))
PER_THREAD(cudaStreamSetAttribute, _ptsz,
           (cudaStream_t stream, cudaStreamAttrID attribute, const cudaStreamAttrValue *value),
           (stream, attribute, value))
PER_THREAD(cudaStreamGetAttribute, _ptsz,
           (cudaStream_t stream, cudaStreamAttrID attribute, cudaStreamAttrValue *value),
           (stream, attribute, value))
PER_THREAD(cudaStreamCopyAttributes, _ptsz, (cudaStream_t to, cudaStream_t from), (to, from))
PER_THREAD(cudaStreamGetPriority, _ptsz, (cudaStream_t stream, int *priority), (stream, priority))
PER_THREAD(cudaStreamGetFlags, _ptsz, (cudaStream_t stream, unsigned *flags), (stream, flags))
PER_THREAD(cudaStreamBeginCapture, _ptsz,
           (cudaStream_t stream, enum cudaStreamCaptureMode mode),
           (stream, mode))
PER_THREAD(cudaStreamEndCapture, _ptsz, (cudaStream_t stream, cudaGraph_t *graph), (stream, graph))
PER_THREAD(cudaStreamIsCapturing, _ptsz,
           (cudaStream_t stream, enum cudaStreamCaptureStatus *status),
           (stream, status))
PER_THREAD(cudaGraphLaunch, _ptsz, (cudaGraphExec_t exec, cudaStream_t stream), (exec, stream))
PER_THREAD(cudaLaunchKernelExC, _ptsz,
           (const cudaLaunchConfig_t *config, const void *stub, void **arguments),
           (config, stub, arguments))
PER_THREAD(cudaLaunchCooperativeKernel, _ptsz,
           (const void *stub, dim3 grid, dim3 block, void **arguments, size_t shared_bytes,
            cudaStream_t stream),
           (stub, grid, block, arguments, shared_bytes, stream))
PER_THREAD(cudaLaunchKernel, _ptsz,
           (const void *stub, dim3 grid, dim3 block, void **arguments, size_t shared_bytes,
            cudaStream_t stream),
           (stub, grid, block, arguments, shared_bytes, stream))
PER_THREAD(__cudaLaunchKernel, _ptsz,
           (const void *stub, dim3 grid, dim3 block, void **arguments, size_t shared_bytes,
            cudaStream_t stream),
           (stub, grid, block, arguments, shared_bytes, stream))

// clang-format on
