// A handle holds the settings that the routines share. Its stream, its pointer mode and its math
// mode matter here. Its atomics mode is only stored, and its workspace is not needed. Every call
// that takes a handle has the core check it first, since forgetting cublasCreate is a common slip.
#include "runtime/libraries/cublas_handle.h"

#include "runtime/core/blame.h"
#include "runtime/core/dispatch.h"
#include "runtime/core/handles.h"
#include "runtime/libraries/matrices.h"
#include "runtime/native/entry.h"
#include "runtime/native/threads.h"

struct cublasContext {
    cudaStream_t stream;
    cublasPointerMode_t pointer_mode;
    cublasMath_t math_mode;
    cublasAtomicsMode_t atomics_mode;
};

// A math mode is one of a few values, which may have this flag added.
enum { MATH_FLAG = CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION };

cublasStatus_t cublas_handle_check(cublasHandle_t handle, BlasRules rules) {
    Runtime *runtime = entry_begin();
    cublasStatus_t status = CUBLAS_STATUS_SUCCESS;
    if (!handles_check(runtime, HANDLE_BLAS, handle))
        status = CUBLAS_STATUS_NOT_INITIALIZED;
    else if (!blas_rules_hold(runtime, rules))
        status = CUBLAS_STATUS_INVALID_VALUE;

    entry_end(cudaSuccess); // a failure of cuBLAS is not kept for cudaGetLastError
    return status;
}

static cublasStatus_t check_handle(cublasHandle_t handle) {
    return cublas_handle_check(handle, (BlasRules){0});
}

static cublasStatus_t check_getter(cublasHandle_t handle, const void *result) {
    const BlasRule rules[] = {blas_rule_pointer("the result", result)};
    return cublas_handle_check(handle, BLAS_RULES("", rules));
}

static cublasStatus_t check_setter(cublasHandle_t handle, unsigned mode, int last_mode) {
    BlasRule rules[] = {blas_rule(RULE_MODE, 0, "mode", (int)mode)};
    rules[0].bound = last_mode;
    return cublas_handle_check(handle, BLAS_RULES("", rules));
}

cublasStatus_t cublasCreate(cublasHandle_t *handle) {
    Runtime *runtime = entry_begin();
    if (handle)
        *handle = handles_make(runtime, HANDLE_BLAS, sizeof **handle);
    else
        blame_null(runtime);

    entry_end(cudaSuccess);
    return handle ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_INVALID_VALUE;
}

// A program may clean up a handle that it never made, so a null one is not reported.
cublasStatus_t cublasDestroy(cublasHandle_t handle) {
    if (!handle || check_handle(handle))
        return CUBLAS_STATUS_NOT_INITIALIZED;

    handles_free(entry_begin(), handle);
    entry_end(cudaSuccess);
    cudaDeviceSynchronize();
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetStream(cublasHandle_t handle, cudaStream_t stream) {
    cublasStatus_t status = check_handle(handle);
    if (!status)
        handle->stream = stream;
    return status;
}

cublasStatus_t cublasSetPointerMode(cublasHandle_t handle, cublasPointerMode_t mode) {
    cublasStatus_t status = check_setter(handle, mode, CUBLAS_POINTER_MODE_DEVICE);
    if (!status)
        handle->pointer_mode = mode;
    return status;
}

cublasStatus_t cublasSetMathMode(cublasHandle_t handle, cublasMath_t mode) {
    cublasStatus_t status = check_setter(handle, mode & ~(unsigned)MATH_FLAG, MATH_FLAG - 1);
    if (!status)
        handle->math_mode = mode;
    return status;
}

cublasStatus_t cublasSetAtomicsMode(cublasHandle_t handle, cublasAtomicsMode_t mode) {
    cublasStatus_t status = check_setter(handle, mode, CUBLAS_ATOMICS_ALLOWED);
    if (!status)
        handle->atomics_mode = mode;
    return status;
}

cublasStatus_t cublasSetWorkspace(cublasHandle_t handle, void *workspace, size_t size) {
    (void)workspace;
    (void)size;
    return check_handle(handle);
}

// Defines the call that reads one of a handle's settings.
// NOLINTBEGIN(bugprone-macro-parentheses): `Type` is a type
#define DEFINE_GETTER(name, Type, member)                                                          \
    cublasStatus_t name(cublasHandle_t handle, Type *result) {                                     \
        cublasStatus_t status = check_getter(handle, result);                                      \
        if (!status)                                                                               \
            *result = handle->member;                                                              \
        return status;                                                                             \
    }
// NOLINTEND(bugprone-macro-parentheses)

DEFINE_GETTER(cublasGetStream, cudaStream_t, stream)
DEFINE_GETTER(cublasGetPointerMode, cublasPointerMode_t, pointer_mode)
DEFINE_GETTER(cublasGetMathMode, cublasMath_t, math_mode)
DEFINE_GETTER(cublasGetAtomicsMode, cublasAtomicsMode_t, atomics_mode)

bool cublas_handle_allows_tensor_cores(cublasHandle_t handle) {
    unsigned mode = handle->math_mode & ~(unsigned)MATH_FLAG;
    return mode == CUBLAS_TENSOR_OP_MATH || mode == CUBLAS_TF32_TENSOR_OP_MATH;
}

// The blocks of a product run in any order, so one may read an input that another has overwritten.
// A small product may still come out right, and cuBLAS gives no error.
static void check_distinct(const Runtime *runtime, const BlasCall *call) {
    bool has_result = call->c.start && call->c.rows > 0 && call->c.columns > 0;
    if (call->job != BLAS_PRODUCT || !has_result)
        return;

    const BlasMatrix *inputs[] = {&call->a, &call->b};
    for (int i = 0; i < COUNT_OF(inputs); i++)
        if (inputs[i]->start == call->c.start) {
            Text words =
                text_format("The product overwrites its own input, %s, so a GPU may give a "
                            "wrong result.",
                            inputs[i]->name);
            blame_mildly(runtime, words.s, "Put the result in a second buffer.");
            return;
        }
}

// NULL counts as being on the host.
static bool is_on_host(const void *pointer) {
    return sim_is_host_address(as_address(pointer));
}

// Completes a call with the program's scalars. Those on the host are read now, and those on the
// device only when the call runs, which in a graph is later.
static cudaError_t take_scalars(const Runtime *runtime, cublasHandle_t handle, BlasCall *call,
                                const void *alpha, const void *beta) {
    if (handle->pointer_mode == CUBLAS_POINTER_MODE_DEVICE) {
        call->alpha.address = alpha;
        call->beta.address = beta;
        call->has_device_result = call->result != NULL;
        return cudaSuccess;
    }
    if (!is_on_host(alpha) || !is_on_host(beta) || !is_on_host(call->result))
        return runtime_blame(
            runtime, "A scalar or the result is on the device, but cuBLAS expects it on the host.",
            "Pass the address of a host variable, or call cublasSetPointerMode first.");

    runtime_lift_guard(runtime); // they may be in managed memory
    if (alpha)
        call->alpha.value = matrices_read(alpha, call->type);
    if (beta)
        call->beta.value = matrices_read(beta, call->type);
    return cudaSuccess;
}

static cublasStatus_t status_of(cudaError_t error) {
    switch (error) {
    case cudaSuccess: return CUBLAS_STATUS_SUCCESS;
    case cudaErrorInvalidValue: return CUBLAS_STATUS_INVALID_VALUE;
    default: return CUBLAS_STATUS_EXECUTION_FAILED;
    }
}

// Checks a routine's call under the runtime's lock, and does it in the handle's stream, or adds it
// to the graph that is being captured there.
cublasStatus_t cublas_handle_submit(cublasHandle_t handle, BlasCall call, const void *alpha,
                                    const void *beta) {
    cublasStatus_t status = check_handle(handle);
    if (status)
        return status;

    Runtime *runtime = entry_begin();
    cudaError_t error = entry_sticky_error();
    check_distinct(runtime, &call);
    if (!error)
        error = take_scalars(runtime, handle, &call, alpha, beta);
    if (!error)
        error = dispatch_work(runtime, threads_stream(runtime, handle->stream), blas_run, &call,
                              sizeof call);

    entry_end(cudaSuccess);
    return status_of(error);
}
