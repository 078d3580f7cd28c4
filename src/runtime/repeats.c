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

static bool only_reduces(const SimKernel *linked) {
    for (const SimOp *op = linked->ops.items; op < linked->ops.items + linked->ops.count; op++)
        if (op->access == SIM_ATOMIC && !op->is_reduction)
            return false;
    return true;
}

// Digests the buffers whose values the last launch could act on.
static uint64_t digest_inputs(const Footprint *footprint, const SimLaunch *launch) {
    unsigned reading = 1U << USE_READ | 1U << USE_STRONG_READ |
                       (only_reduces(launch->linked) ? 0 : 1U << USE_STRONG_WRITE);
    uint64_t digest = 1;
    for (const RegionUse *use = footprint->uses.items;
         use < footprint->uses.items + footprint->uses.count; use++) {
        const SimRegion *region = sim_memory_region(launch->memory, use->address);
        if (!region)
            return 0;
        bool is_read = use->kinds & reading,
             is_used = is_read || use->kinds >> USE_STRONG_WRITE & 1;
        digest = XXH3_64bits_withSeed(region->bytes, is_read ? region->size : 0,
                                      digest + region->address + region->size);
        if (is_used && region->set.bits && region->set.leading < region->size)
            digest = XXH3_64bits_withSeed(region->set.bits, region->size / 8, digest);
    }
    return digest;
}

RepeatTest repeats_test(const Repeat *repeat, const SimLaunch *launch, const Runtime *runtime) {
    const Dim3 shape[] = {launch->grid, launch->block, {.x = (int)launch->dynamic_shared_bytes}};
    RepeatTest test = {.launch = XXH3_64bits_withSeed(launch->params, launch->linked->param_bytes,
                                                      XXH3_64bits(shape, sizeof shape))};
    if (test.launch == repeat->launch &&
        (double)sim_memory_used(runtime->memory) < BYTES_A_SECOND * repeat->seconds)
        test.memory = digest_memory(runtime->memory);
    test.is_known = repeat->is_settled && test.memory == repeat->memory;
    if (!test.is_known && test.launch == repeat->launch && runtime->config.checks &&
        repeat->footprint)
        test.inputs = digest_inputs(repeat->footprint, launch);
    test.is_checked =
        test.inputs && test.inputs == repeat->inputs && !repeat->inspection.findings.count;
    return test;
}

void repeats_learn(Repeat *repeat, RepeatTest before, const SimLaunch *launch,
                   const Runtime *runtime, double seconds, Inspection *inspection) {
    inspection_free(&repeat->inspection);
    footprint_close(repeat->footprint);
    bool is_settled = before.memory && !launch->output->text.count && !inspection->fault.kind &&
                      digest_memory(runtime->memory) == before.memory;
    *repeat = (Repeat){
        .launch = before.launch,
        .memory = before.memory,
        .inputs = before.inputs,
        .seconds = seconds,
        .is_settled = is_settled,
        .inspection = *inspection,
    };
}
