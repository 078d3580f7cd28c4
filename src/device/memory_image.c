// A *memory image* is a snapshot of the memory that a launch started from, and each *region* of it
// is one buffer or variable. Several runs of one launch may be open at once, and its memory may
// take a gigabyte. So only the regions that the launch may write are copied, and the others point
// to the image's own bytes.
#include "device/memory_image.h"

#include "base/bits.h"

#include <stdlib.h>

// Returns a copy that lasts until the memory is closed, or NULL if there is no room for one.
static void *keep_copy(RestoredMemory *restored, const void *bytes, size_t size) {
    void *copy = malloc(MAX(size, 1));
    if (!copy)
        return NULL;
    *ARRAY_PUSH(&restored->copies) = copy;
    return memcpy(copy, bytes, size);
}

// Points a region at copies of its bytes, and of the bits that say which bytes have been set.
static bool make_private(RestoredMemory *restored, SimRegion *region) {
    region->bytes = keep_copy(restored, region->bytes, region->size);
    if (!region->bytes || !region->set.bits)
        return region->bytes;

    size_t set_size = bits_words(region->size) * sizeof(uint64_t);
    region->set.bits = keep_copy(restored, region->set.bits, set_size);
    return region->set.bits;
}

bool memory_image_restore(const MemoryImage *image, RestoredMemory *restored, Error *error) {
    *restored = (RestoredMemory){.memory = sim_memory_open(UINT64_MAX)};
    for (int i = 0; i < image->region_count; i++) {
        SimRegion region = image->regions[i].region;
        if (image->regions[i].may_be_written && !make_private(restored, &region))
            return error_set(error, ERROR_NO_MEMORY, "there is not enough memory for a copy of %s",
                             region.name);
        if (!sim_memory_place(restored->memory, region, error))
            return false;
    }
    return true;
}

void restored_memory_close(RestoredMemory *restored) {
    if (restored->memory)
        sim_memory_close(restored->memory);
    for (int i = 0; i < restored->copies.count; i++)
        free(restored->copies.items[i]);
    free(restored->copies.items);
    *restored = (RestoredMemory){0};
}

// Starts the description of a launch in the restored memory. With `has_wild_faults`, a bad access
// that a GPU would notice ends the launch here too.
SimLaunch memory_image_launch(const MemoryImage *image, const RestoredMemory *restored) {
    return (SimLaunch){
        .memory = restored->memory,
        .params = image->params,
        .step_budget = image->step_budget,
        .has_wild_faults = true,
    };
}
