// Knows where the user's own code lies in the process: the *images* of records.h.
#pragma once

#include "runtime/records/records.h"

// Finds the images that the build's folder names. Call it once, before the rest.
void images_find(const RuntimeConfig *config);

typedef struct {
    int image;       // -1 for an address that is in no image
    uint64_t offset; // the address as the image's file has it
} ImageAddress;

// This takes no lock and allocates nothing, so a signal handler may call it.
ImageAddress images_locate(uintptr_t address);
