// A probe finds *witnesses*: elements that one more block would have used. Many correct launches
// have some, such as a warm-up, or one chunk of several. So a witness that the launch has left
// alone is only a *suspicion*, which any other launch that does the missing work clears.
//
// An output that has no value at all needs no suspicion. Whatever uses it gets a finding of its
// own, and that takes its advice from here.
#include "runtime/core/grids.h"

#include "runtime/core/suspicions.h"
#include "runtime/core/unwritten.h"

#include <xxhash.h>

enum { MOST_PROBES = 8 }; // for each kernel
enum { TINY_FRACTION = 4 };

ShortGrid grids_probe(const Runtime *runtime, UserKernel *kernel, const SimLaunch *launch) {
    // With --sample, the launch itself leaves most elements alone. A library chooses its own grid.
    bool is_librarys = launch->linked->ops.items[0].source->is_in_library;
    if (runtime->config.sample || is_librarys || kernel->probes >= MOST_PROBES)
        return (ShortGrid){0};
    kernel->probes++;
    return short_grid_probe(launch);
}

// Returns a kernel's bit in a hashed set. Two kernels that share one can only hide a warning.
static uint64_t bit_of(const UserKernel *kernel) {
    return (uint64_t)1 << XXH3_64bits(kernel->symbol, strlen(kernel->symbol)) % 64;
}

static Text account_of(const ShortGrid *found, const LaunchRecord *record, const SimRegion *region,
                       GridWitness witness) {
    const int sides[] = {record->grid.x, record->grid.y, record->grid.z};
    Element element = element_at(region, witness.offset, 1);
    return text_format("The grid has %s along %c, but the guard of %.200s lets in %s. So no thread "
                       "%s %s, for one.",
                       text_plural((uint64_t)sides[found->axis], "block").s, "xyz"[found->axis],
                       record -> kernel, text_count((uint64_t)found->blocks).s,
                       witness.is_written ? "writes" : "reads", element_name(&element).s);
}

// Whether a grid covers so little that it may well be a warm-up, whose results nobody wants.
static bool is_tiny(const ShortGrid *found, Dim3 grid) {
    const int sides[] = {grid.x, grid.y, grid.z};
    return sides[found->axis] < found->blocks / TINY_FRACTION;
}

// An output matters once something reads it. The host can read its own memory unseen. An input
// matters unless something else reads it in the end.
static void raise_suspicion(Runtime *runtime, const ShortGrid *found, const LaunchRecord *record,
                            const SimRegion *region, GridWitness witness) {
    Suspicion suspicion = {
        .site = record->site,
        .kind = FINDING_SHORT_GRID,
        .account = account_of(found, record, region, witness),
        .advice = short_grid_advice(found, record->grid, record->block),
        .buffer = witness.buffer,
        .offset = witness.offset,
        .cleared_by = KERNEL_READS | KERNEL_WRITES | COPY_READS,
        .is_armed = true,
    };
    if (witness.is_written) {
        suspicion.cleared_by = KERNEL_WRITES | COPY_WRITES;
        suspicion.confirmed_by = COPY_READS;
        suspicion.armed_by = KERNEL_READS;
        suspicion.is_armed = !buffer_is_on_device(region);
    }
    if (is_tiny(found, record->grid))
        suspicion.is_armed = false;
    suspicions_raise(runtime, &suspicion);
}

// Whether nobody has done a witness's work: neither this launch, nor perhaps an earlier one of the
// same kernel.
static bool is_left_alone(const Runtime *runtime, GridWitness witness, const UserKernel *kernel,
                          const Footprint *footprint) {
    const SimRegion *region = buffers_at(runtime, witness.buffer);
    if (!region || buffers_history(runtime, region)->kernels & bit_of(kernel))
        return false;
    unsigned events = suspicions_events_at(footprint, region, witness.offset);
    return witness.is_written ? !(events & KERNEL_WRITES) : !events;
}

static void follow_witness(Runtime *runtime, const ShortGrid *found, const LaunchRecord *record,
                           GridWitness witness) {
    const SimRegion *region = buffers_at(runtime, witness.buffer);
    BufferRows byte = {.region = region, .offset = witness.offset, .width = 1, .height = 1};
    if (!unwritten_has_any(byte))
        raise_suspicion(runtime, found, record, region, witness);
    else if (witness.is_written)
        buffers_last_launch(runtime, region)->grid_advice =
            short_grid_advice(found, record->grid, record->block);
}

void grids_judge(Runtime *runtime, const ShortGrid *found, const UserKernel *kernel,
                 const LaunchRecord *record, const Footprint *footprint) {
    // A launch that has an error may have left elements alone for that reason.
    bool is_sound = !findings_have_error(&record->inspection.findings);
    for (int i = 0; is_sound && i < found->witness_count; i++) {
        if (is_left_alone(runtime, found->witnesses[i], kernel, footprint)) {
            follow_witness(runtime, found, record, found->witnesses[i]);
            break;
        }
    }

    for (int i = 0; i < footprint->uses.count; i++) {
        const SimRegion *region = buffers_at(runtime, footprint->uses.items[i].address);
        if (region)
            buffers_history(runtime, region)->kernels |= bit_of(kernel);
    }
}
