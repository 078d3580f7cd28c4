// The memory that a launch started from, with every allocation at the address that it had. A
// program's launch needs this to run again, since its arguments and its data may hold pointers.
// An image owns nothing that it points to.
#pragma once

#include "sim/block.h"

typedef struct {
    SimRegion region;
    bool may_be_written; // if so, each run of the launch gets its own copy of the bytes
} ImageRegion;

typedef struct {
    const ImageRegion *regions;
    int region_count;
    const uint8_t *params; // the launch's arguments, laid out as its kernel reads them
    uint64_t step_budget;  // the warp instructions after which a block is stopped
} MemoryImage;

// Simulator memory that holds what an image does. It is empty when zeroed.
typedef struct {
    SimMemory *memory;
    ARRAY(void *) copies;
} RestoredMemory;

// Makes simulator memory from an image. The caller closes it, after a failure too, and the image
// must last until then.
bool memory_image_restore(const MemoryImage *image, RestoredMemory *restored, Error *error);
void restored_memory_close(RestoredMemory *restored);

// Returns a launch over that memory with the image's arguments. The caller adds the kernel and its
// configuration.
SimLaunch memory_image_launch(const MemoryImage *image, const RestoredMemory *restored);
