// Checks a *box*, which is some layers of rows, against the shapes that a program says its memory
// and its CUDA arrays have. Each function reports a box that does not fit, and returns the GPU's
// error. Whether the bytes exist is for ranges.h to say.
#pragma once

#include "runtime/core/arrays.h"
#include "runtime/core/copies.h"

// Checks the pitches and the direction of any copy or memset that is not empty.
cudaError_t boxes_check(const Runtime *runtime, const MemoryCopy *copy);

// These describe the work of cudaMemcpy3D and of cudaMemset3D, which is yet to be given a stream.
cudaError_t boxes_describe_copy(const Runtime *runtime, const struct cudaMemcpy3DParms *box,
                                MemoryCopy *copy);
cudaError_t boxes_check_memset(const Runtime *runtime, struct cudaPitchedPtr memory,
                               struct cudaExtent extent);

// The part of an array that cudaMemcpy2DToArray or the like uses.
typedef struct {
    const TexelArray *array; // as the program gave it
    bool is_written;
    uint64_t x, width; // in bytes
    uint64_t y, height;
    bool wraps; // there is one row of bytes, which runs on through the array's rows
    enum cudaMemcpyKind kind;
} ArrayWindow;

// Finds where a window lies in memory. An empty one is not checked, and lies nowhere.
cudaError_t boxes_place_window(const Runtime *runtime, ArrayWindow window, CopyEnd *end);
