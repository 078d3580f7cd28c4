// The simulator is deterministic, so the same launch on the same memory does the same thing.
// Keeping a copy of memory would cost too much, so states are compared by their hashes. Even a hash
// is taken only once a launch has the same shape and arguments as the kernel's last one.
#include "runtime/core/repeats.h"

#include <xxhash.h>

// All of memory is hashed only if, at about this speed, that is quicker than the launch itself.
#define HASHED_BYTES_A_SECOND 2e9

static uint64_t digest_launch(const SimLaunch *launch) {
    const Dim3 shape[] = {launch->grid, launch->block, {.x = (int)launch->dynamic_shared_bytes}};
    return XXH3_64bits_withSeed(launch->params, launch->linked->param_bytes,
                                XXH3_64bits(shape, sizeof shape));
}

// Hashes which of a buffer's bytes are set into a digest.
static uint64_t digest_set_bytes(const SimRegion *region, uint64_t digest) {
    bool may_be_unset = region->set.bits && region->set.leading < region->size;
    if (!may_be_unset)
        return digest;
    return XXH3_64bits_withSeed(region->set.bits, DIVIDE_UP(region->size, CHAR_BIT), digest);
}

static uint64_t digest_memory(const SimMemory *memory) {
    uint64_t digest = 1;
    for (const SimRegion *region = sim_memory_next(memory, NULL); region;
         region = sim_memory_next(memory, region)) {
        digest = XXH3_64bits_withSeed(region->bytes, region->size, digest + region->address);
        digest = digest_set_bytes(region, digest);
    }
    return digest;
}

// Whether the kernel has an atomic operation whose old value it keeps.
static bool reads_through_atomics(const SimKernel *linked) {
    for (int i = 0; i < linked->ops.count; i++)
        if (linked->ops.items[i].access == SIM_ATOMIC && !linked->ops.items[i].is_reduction)
            return true;
    return false;
}

static bool has_kind(const RegionUse *use, UseKind kind) {
    return use->kinds & 1U << kind;
}

// Hashes all that could change the findings of a launch with this *footprint*, which lists the
// buffers that it uses: the values that it reads, and which of them are set. Returns 0 if one of
// the buffers is gone.
static uint64_t digest_inputs(const Footprint *footprint, const SimLaunch *launch) {
    bool atomics_read = reads_through_atomics(launch->linked);
    uint64_t digest = 1;
    for (int i = 0; i < footprint->uses.count; i++) {
        const RegionUse *use = &footprint->uses.items[i];
        const SimRegion *region = sim_memory_region(launch->memory, use->address);
        if (!region)
            return 0;

        // PTX calls an access *strong* if it is atomic, volatile or has a memory order.
        bool is_updated = has_kind(use, USE_STRONG_WRITE);
        bool is_read = has_kind(use, USE_READ) || has_kind(use, USE_STRONG_READ) ||
                       (is_updated && atomics_read);
        digest = XXH3_64bits_withSeed(region->bytes, is_read ? region->size : 0,
                                      digest + region->address + region->size);

        if (is_read || is_updated)
            digest = digest_set_bytes(region, digest);
    }
    return digest;
}

// Compares a launch with its kernel's last. It need not run if that one was *settled*, which is to
// say that it changed no memory, printed nothing and had no fault, and memory is still the same. It
// need not be checked if it reads what that one read, and that one had no findings.
RepeatTest repeats_test(const Repeat *last, const SimLaunch *launch, bool is_checked) {
    RepeatTest test = {.digests.launch = digest_launch(launch)};
    if (test.digests.launch != last->before.launch)
        return test;

    if ((double)sim_memory_used(launch->memory) < HASHED_BYTES_A_SECOND * last->seconds)
        test.digests.memory = digest_memory(launch->memory);
    test.can_skip_run = last->is_settled && test.digests.memory == last->before.memory;
    if (test.can_skip_run || !is_checked || !last->footprint)
        return test;

    test.digests.inputs = digest_inputs(last->footprint, launch);
    test.can_skip_checks = test.digests.inputs && test.digests.inputs == last->before.inputs &&
                           last->inspection.findings.count == 0;
    return test;
}

// Keeps a launch that has just run as its kernel's last, and works out whether it was settled.
void repeats_learn(Repeat *last, Repeat latest, const SimLaunch *launch) {
    bool was_quiet = launch->output->text.count == 0 && !latest.inspection.fault.kind;
    latest.is_settled =
        was_quiet && latest.before.memory && digest_memory(launch->memory) == latest.before.memory;

    repeats_free(last);
    *last = latest;
}

void repeats_free(Repeat *last) {
    inspection_free(&last->inspection);
    footprint_close(last->footprint);
}
