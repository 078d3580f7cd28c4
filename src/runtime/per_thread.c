// The calls that nvcc's `--default-stream per-thread` puts in place of the usual ones. In them, the
// null stream means the calling thread's own.
#include "runtime/streams.h"

// NOLINTBEGIN(bugprone-macro-parentheses): `parameters` and `arguments` have their own
#define PER_THREAD(name, suffix, parameters, arguments)                                            \
    cudaError_t usual_##name parameters __asm__(#name);                                            \
    EXPORT cudaError_t own_##name parameters __asm__(#name #suffix);                               \
    cudaError_t own_##name parameters {                                                            \
        streams_default_to_own(true);                                                              \
        cudaError_t result = usual_##name arguments;                                               \
        streams_default_to_own(false);                                                             \
        return result;                                                                             \
    }
// NOLINTEND(bugprone-macro-parentheses)

typedef enum cudaMemcpyKind Kind;
typedef cudaStream_t Stream;

// clang-format off
PER_THREAD(cudaMemcpy, _ptds, (void *a, const void *b, size_t c, Kind d), (a, b, c, d))
PER_THREAD(cudaMemcpy2D, _ptds, (void *a, size_t b, const void *c, size_t d, size_t e, size_t f, Kind g), (a, b, c, d, e, f, g))
PER_THREAD(cudaMemcpy3D, _ptds, (const struct cudaMemcpy3DParms *a), (a))
PER_THREAD(cudaMemcpyToSymbol, _ptds, (const void *a, const void *b, size_t c, size_t d, Kind e), (a, b, c, d, e))
PER_THREAD(cudaMemcpyFromSymbol, _ptds, (void *a, const void *b, size_t c, size_t d, Kind e), (a, b, c, d, e))
PER_THREAD(cudaMemset, _ptds, (void *a, int b, size_t c), (a, b, c))
PER_THREAD(cudaMemset2D, _ptds, (void *a, size_t b, int c, size_t d, size_t e), (a, b, c, d, e))
PER_THREAD(cudaMemcpyAsync, _ptsz, (void *a, const void *b, size_t c, Kind d, Stream e), (a, b, c, d, e))
PER_THREAD(cudaMemcpy2DAsync, _ptsz, (void *a, size_t b, const void *c, size_t d, size_t e, size_t f, Kind g, Stream h), (a, b, c, d, e, f, g, h))
PER_THREAD(cudaMemcpyToSymbolAsync, _ptsz, (const void *a, const void *b, size_t c, size_t d, Kind e, Stream f), (a, b, c, d, e, f))
PER_THREAD(cudaMemcpyFromSymbolAsync, _ptsz, (void *a, const void *b, size_t c, size_t d, Kind e, Stream f), (a, b, c, d, e, f))
PER_THREAD(cudaMemsetAsync, _ptsz, (void *a, int b, size_t c, Stream d), (a, b, c, d))
PER_THREAD(cudaMemset2DAsync, _ptsz, (void *a, size_t b, int c, size_t d, size_t e, Stream f), (a, b, c, d, e, f))
PER_THREAD(cudaMallocAsync, _ptsz, (void **a, size_t b, Stream c), (a, b, c))
PER_THREAD(cudaFreeAsync, _ptsz, (void *a, Stream b), (a, b))
PER_THREAD(cudaMemPrefetchAsync, _ptsz, (const void *a, size_t b), (a, b))
PER_THREAD(cudaStreamQuery, _ptsz, (Stream a), (a))
PER_THREAD(cudaStreamSynchronize, _ptsz, (Stream a), (a))
PER_THREAD(cudaStreamWaitEvent, _ptsz, (Stream a, cudaEvent_t b, unsigned c), (a, b, c))
PER_THREAD(cudaStreamAddCallback, _ptsz, (Stream a, cudaStreamCallback_t b, void *c, unsigned d), (a, b, c, d))
PER_THREAD(cudaLaunchHostFunc, _ptsz, (Stream a, cudaHostFn_t b, void *c), (a, b, c))
PER_THREAD(cudaEventRecord, _ptsz, (cudaEvent_t a, Stream b), (a, b))
PER_THREAD(cudaEventRecordWithFlags, _ptsz, (cudaEvent_t a, Stream b, unsigned c), (a, b, c))
PER_THREAD(cudaMemcpy3DAsync, _ptsz, (const struct cudaMemcpy3DParms *a, Stream b), (a, b))
PER_THREAD(cudaMemset3D, _ptds, (struct cudaPitchedPtr a, int b, struct cudaExtent c), (a, b, c))
PER_THREAD(cudaMemset3DAsync, _ptsz, (struct cudaPitchedPtr a, int b, struct cudaExtent c, Stream d), (a, b, c, d))
PER_THREAD(cudaMemcpy2DToArray, _ptds, (cudaArray_t a, size_t b, size_t c, const void *d, size_t e, size_t f, size_t g, Kind h), (a, b, c, d, e, f, g, h))
PER_THREAD(cudaMemcpy2DFromArray, _ptds, (void *a, size_t b, cudaArray_const_t c, size_t d, size_t e, size_t f, size_t g, Kind h), (a, b, c, d, e, f, g, h))
PER_THREAD(cudaStreamAttachMemAsync, _ptsz, (Stream a, void *b, size_t c, unsigned d), (a, b, c, d))
PER_THREAD(cudaStreamGetPriority, _ptsz, (Stream a, int *b), (a, b))
PER_THREAD(cudaStreamGetFlags, _ptsz, (Stream a, unsigned *b), (a, b))
PER_THREAD(cudaStreamBeginCapture, _ptsz, (Stream a, enum cudaStreamCaptureMode b), (a, b))
PER_THREAD(cudaStreamEndCapture, _ptsz, (Stream a, cudaGraph_t *b), (a, b))
PER_THREAD(cudaStreamIsCapturing, _ptsz, (Stream a, enum cudaStreamCaptureStatus *b), (a, b))
PER_THREAD(cudaGraphLaunch, _ptsz, (cudaGraphExec_t a, Stream b), (a, b))
PER_THREAD(cudaLaunchKernelExC, _ptsz, (const cudaLaunchConfig_t *a, const void *b, void **c), (a, b, c))
PER_THREAD(cudaLaunchCooperativeKernel, _ptsz, (const void *a, dim3 b, dim3 c, void **d, size_t e, Stream f), (a, b, c, d, e, f))
PER_THREAD(cudaLaunchKernel, _ptsz, (const void *a, dim3 b, dim3 c, void **d, size_t e, Stream f), (a, b, c, d, e, f))
PER_THREAD(__cudaLaunchKernel, _ptsz, (const void *a, dim3 b, dim3 c, void **d, size_t e, Stream f), (a, b, c, d, e, f))
// clang-format on
