#include "runtime/repeats.h"

#include <xxhash.h>

// Memory is digested only if that takes well under the launch's own time, at about this speed.
#define BYTES_A_SECOND 2e9

static uint64_t digest_memory(const SimMemory *memory) {
    uint64_t digest = 1;
    for (const SimRegion *region = NULL; (region = sim_memory_next(memory, region));)
        digest = XXH3_64bits_withSeed(region->bytes, region->size, digest + region->address);
    return digest;
}

RepeatTest repeats_test(const Repeat *repeat, const SimLaunch *launch, const Runtime *runtime) {
    const Dim3 shape[] = {launch->grid, launch->block, {(int)launch->dynamic_shared_bytes}};
    RepeatTest test = {XXH3_64bits_withSeed(launch->params, launch->linked->param_bytes,
                                            XXH3_64bits(shape, sizeof shape))};
    if (test.launch == repeat->launch &&
        (double)sim_memory_used(runtime->memory) < BYTES_A_SECOND * repeat->seconds)
        test.memory = digest_memory(runtime->memory);
    test.is_known = repeat->is_settled && test.memory == repeat->memory;
    return test;
}

void repeats_learn(Repeat *repeat, RepeatTest before, const SimLaunch *launch,
                   const Runtime *runtime, double seconds, Inspection *inspection) {
    inspection_free(&repeat->inspection);
    footprint_close(repeat->footprint);
    bool is_settled = before.memory && !launch->output->text.count && !inspection->fault.kind &&
                      digest_memory(runtime->memory) == before.memory;
    *repeat = (Repeat){before.launch, before.memory, seconds, is_settled, *inspection};
}
