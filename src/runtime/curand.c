// cuRAND's default generator for the host, which gives the same numbers as the real one. It is
// Marsaglia's XORWOW. Result n comes from step n / 4096 of subsequence n % 4096, and the
// subsequences are 2^67 steps apart.
#include "runtime/copies.h"

#include <stdlib.h>

enum {
    WORDS = 5,
    BITS = 32 * WORDS,
    SUBSEQUENCES = 4096,
    SUBSEQUENCE_LOG = 67,
    WEYL_STEP = 362437
};

// The values of cuRAND's interface.
enum {
    SUCCESS = 0,
    NOT_INITIALIZED = 101,
    LAUNCH_FAILURE = 201,
    DEFAULT_KIND = 100,
    XORWOW_KIND = 101
};

typedef struct {
    uint32_t words[WORDS];
} State;

// A step is linear in the state's bits, so many steps are one matrix: the image of each bit.
typedef struct {
    State images[BITS];
} Jump;

typedef struct {
    uint64_t seed, position;
    cudaStream_t stream;
    bool is_started;
    uint32_t counter; // before the first step
    State states[SUBSEQUENCES];
} Generator;

static State step(State old) {
    uint32_t mixed = old.words[0] ^ old.words[0] >> 2;
    uint32_t last = old.words[4];
    return (State){.words = {old.words[1], old.words[2], old.words[3], last,
                             last ^ last << 4 ^ mixed ^ mixed << 1}};
}

static State apply(const Jump *jump, State old) {
    State sum = {0};
    for (int bit = 0; bit < BITS; bit++)
        for (int i = 0; i < WORDS; i++)
            sum.words[i] ^=
                jump->images[bit].words[i] & (0 - (old.words[bit / 32] >> bit % 32 & 1));
    return sum;
}

static void start(Generator *it) {
    uint32_t low = 1099087573U * ((uint32_t)it->seed ^ 0xaad26b49);
    uint32_t high = 2591861531U * ((uint32_t)(it->seed >> 32) ^ 0xf7dcefdd);
    State first = {.words = {123456789 + low, 362436069 ^ low, 521288629 + high, 88675123 ^ high,
                             5783321 + low}};
    Jump jump = {0};
    for (int bit = 0; bit < BITS; bit++) {
        jump.images[bit].words[bit / 32] = 1U << bit % 32;
        jump.images[bit] = step(jump.images[bit]);
    }
    for (int log = 0; log < SUBSEQUENCE_LOG; log++) {
        Jump half = jump;
        first = log < 64 && it->position / SUBSEQUENCES >> log & 1 ? apply(&half, first) : first;
        for (int bit = 0; bit < BITS; bit++)
            jump.images[bit] = apply(&half, half.images[bit]);
    }
    for (size_t i = 0; i < SUBSEQUENCES; i++, first = apply(&jump, first))
        it->states[i] = i < it->position % SUBSEQUENCES ? step(first) : first;
    it->counter = 6615241 + low + high;
    it->is_started = true;
}

static uint32_t next(Generator *it) {
    State *state = &it->states[it->position % SUBSEQUENCES];
    *state = step(*state);
    return state->words[4] + it->counter +
           WEYL_STEP * (uint32_t)(it->position++ / SUBSEQUENCES + 1);
}

static int generate(Generator *it, void *output, size_t count, bool is_uniform) {
    if (!it)
        return NOT_INITIALIZED;
    Runtime *runtime = runtime_enter();
    UsedRows rows = {.name = "output",
                     .start = output,
                     .pitch = 4 * count,
                     .width = 4 * count,
                     .height = 1,
                     .is_written = true};
    enum cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
    if (cudaStreamIsCapturing(it->stream, &status) == cudaSuccess && status)
        runtime_refuse(runtime, "cuRAND in a graph");
    bool fine = !runtime_lasting_error(runtime) && copies_use(runtime, &rows, 1, it->stream);
    if (!it->is_started)
        start(it);
    for (size_t i = 0; fine && i < count; i++) {
        uint32_t bits = next(it);
        float uniform = (float)((double)(float)bits * 0x1p-32 + 0x1p-33);
        memcpy(rows.bytes + 4 * i, is_uniform ? (void *)&uniform : &bits, 4);
    }
    runtime_leave(runtime, cudaSuccess);
    return fine ? SUCCESS : LAUNCH_FAILURE;
}

// A toolkit need not have cuRAND's header, so these have no declarations.
// NOLINTBEGIN(clang-diagnostic-missing-prototypes)
#pragma GCC diagnostic ignored "-Wmissing-prototypes"
#define WITH_GENERATOR(action) return it ? ((void)(action), SUCCESS) : NOT_INITIALIZED

EXPORT int curandCreateGenerator(Generator **it, int kind) {
    if (kind != DEFAULT_KIND && kind != XORWOW_KIND)
        runtime_refuse(runtime_enter(), "cuRAND's host generators other than XORWOW, the default");
    WITH_GENERATOR(*it = memory_alloc(1, sizeof **it));
}

EXPORT int curandDestroyGenerator(Generator *it) {
    WITH_GENERATOR(free(it));
}

EXPORT int curandSetStream(Generator *it, cudaStream_t stream) {
    WITH_GENERATOR(it->stream = stream);
}

EXPORT int curandSetPseudoRandomGeneratorSeed(Generator *it, uint64_t seed) {
    WITH_GENERATOR((it->seed = seed, it->is_started = false));
}

EXPORT int curandSetGeneratorOffset(Generator *it, uint64_t offset) {
    WITH_GENERATOR((it->position = offset, it->is_started = false));
}

EXPORT int curandGenerate(Generator *it, uint32_t *output, size_t count) {
    return generate(it, output, count, false);
}

EXPORT int curandGenerateUniform(Generator *it, float *output, size_t count) {
    return generate(it, output, count, true);
}
// NOLINTEND(clang-diagnostic-missing-prototypes)
