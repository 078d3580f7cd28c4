// The calls of cuRAND that a host makes to fill a buffer with random numbers. They run no kernel:
// the core checks the buffer and adds the call to its stream, and the numbers are made on the host.
#include "runtime/core/blame.h"
#include "runtime/core/handles.h"
#include "runtime/core/operands.h"
#include "runtime/libraries/xorwow.h"
#include "runtime/native/entry.h"
#include "runtime/native/exports.h"
#include "runtime/native/threads.h"

#include <cuda_runtime_api.h>

// A toolkit need not have cuRAND's header, so these are the values that it would give.
typedef enum {
    CURAND_STATUS_SUCCESS = 0,
    CURAND_STATUS_NOT_INITIALIZED = 101,
    CURAND_STATUS_TYPE_ERROR = 103,
    CURAND_STATUS_LAUNCH_FAILURE = 201,
} CurandStatus;
enum { CURAND_RNG_PSEUDO_DEFAULT = 100, CURAND_RNG_PSEUDO_XORWOW = 101 };
enum { LAST_GENERATOR_KIND = 204 };

typedef struct {
    uint64_t seed;
    cudaStream_t stream;
    bool is_started; // starting takes time, so it is put off until numbers are wanted
    Xorwow xorwow;   // before it is started, only its position counts
} CurandGenerator;

// Reports the present call unless the generator is one that the program has made.
static bool is_live(const CurandGenerator *generator) {
    bool is_known = handles_check(entry_begin(), HANDLE_GENERATOR, generator);
    entry_end(cudaSuccess);
    return is_known;
}

// Turns 32 random bits into a float that is over 0 and at most 1, as cuRAND does.
static float uniform_of(uint32_t bits) {
    return (float)((double)(float)bits * 0x1p-32 + 0x1p-33);
}

static void fill(CurandGenerator *generator, uint8_t *bytes, size_t count, bool is_uniform) {
    if (!generator->is_started)
        xorwow_start(&generator->xorwow, generator->seed, generator->xorwow.position);
    generator->is_started = true;

    for (size_t i = 0; i < count; i++) {
        uint32_t bits = xorwow_next(&generator->xorwow);
        float uniform = uniform_of(bits);
        if (is_uniform)
            memcpy(bytes + i * sizeof uniform, &uniform, sizeof uniform);
        else
            memcpy(bytes + i * sizeof bits, &bits, sizeof bits);
    }
}

static bool is_being_captured(cudaStream_t stream) {
    enum cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
    cudaStreamIsCapturing(stream, &status);
    return status != cudaStreamCaptureStatusNone;
}

// Fills device memory with `count` numbers of 4 bytes: uniform floats, or else plain bits.
static CurandStatus generate(CurandGenerator *generator, void *output, size_t count,
                             bool is_uniform) {
    if (!is_live(generator))
        return CURAND_STATUS_NOT_INITIALIZED;

    Runtime *runtime = entry_begin();
    if (is_being_captured(generator->stream))
        runtime_refuse(runtime, "cuRAND in a graph");

    size_t size = MIN(count, SIZE_MAX / sizeof(uint32_t)) * sizeof(uint32_t);
    LibraryOperand operand = {
        .name = "output",
        .start = as_address(output),
        .pitch = size,
        .width = size,
        .height = 1,
        .is_written = true,
    };
    bool can_run = !entry_sticky_error() &&
                   operands_use(runtime, &operand, 1, threads_stream(runtime, generator->stream));
    if (can_run)
        fill(generator, operand.bytes, count, is_uniform);

    entry_end(cudaSuccess);
    return can_run ? CURAND_STATUS_SUCCESS : CURAND_STATUS_LAUNCH_FAILURE;
}

static CurandStatus create(Runtime *runtime, CurandGenerator **generator, int kind) {
    if (!generator) {
        blame_null(runtime);
        return CURAND_STATUS_NOT_INITIALIZED;
    }
    if (kind < CURAND_RNG_PSEUDO_DEFAULT || kind > LAST_GENERATOR_KIND) {
        runtime_blame(runtime, "cuRAND has no such kind of generator.",
                      "Pass CURAND_RNG_PSEUDO_DEFAULT. The seed has a call of its own.");
        return CURAND_STATUS_TYPE_ERROR;
    }
    if (kind > CURAND_RNG_PSEUDO_XORWOW)
        runtime_refuse(runtime, "cuRAND's host generators other than XORWOW, the default");

    *generator = handles_make(runtime, HANDLE_GENERATOR, sizeof **generator);
    return CURAND_STATUS_SUCCESS;
}

// NOLINTBEGIN(clang-diagnostic-missing-prototypes): they would be in cuRAND's header
#pragma GCC diagnostic ignored "-Wmissing-prototypes"

EXPORT CurandStatus curandCreateGenerator(CurandGenerator **generator, int kind) {
    CurandStatus status = create(entry_begin(), generator, kind);
    entry_end(cudaSuccess);
    return status;
}

// A program may clean up a generator that it never made, so a null one is not reported.
EXPORT CurandStatus curandDestroyGenerator(CurandGenerator *generator) {
    if (!generator || !is_live(generator))
        return CURAND_STATUS_NOT_INITIALIZED;

    handles_free(entry_begin(), generator);
    entry_end(cudaSuccess);
    return CURAND_STATUS_SUCCESS;
}

// This only has a GPU do early what it would do for the first numbers.
EXPORT CurandStatus curandGenerateSeeds(CurandGenerator *generator) {
    return is_live(generator) ? CURAND_STATUS_SUCCESS : CURAND_STATUS_NOT_INITIALIZED;
}

EXPORT CurandStatus curandSetStream(CurandGenerator *generator, cudaStream_t stream) {
    if (!is_live(generator))
        return CURAND_STATUS_NOT_INITIALIZED;
    generator->stream = stream;
    return CURAND_STATUS_SUCCESS;
}

EXPORT CurandStatus curandSetPseudoRandomGeneratorSeed(CurandGenerator *generator, uint64_t seed) {
    if (!is_live(generator))
        return CURAND_STATUS_NOT_INITIALIZED;
    generator->seed = seed;
    generator->is_started = false;
    return CURAND_STATUS_SUCCESS;
}

EXPORT CurandStatus curandSetGeneratorOffset(CurandGenerator *generator, uint64_t offset) {
    if (!is_live(generator))
        return CURAND_STATUS_NOT_INITIALIZED;
    generator->xorwow.position = offset;
    generator->is_started = false;
    return CURAND_STATUS_SUCCESS;
}

EXPORT CurandStatus curandGenerate(CurandGenerator *generator, uint32_t *output, size_t count) {
    bool is_uniform = false;
    return generate(generator, output, count, is_uniform);
}

EXPORT CurandStatus curandGenerateUniform(CurandGenerator *generator, float *output, size_t count) {
    bool is_uniform = true;
    return generate(generator, output, count, is_uniform);
}

// NOLINTEND(clang-diagnostic-missing-prototypes)
