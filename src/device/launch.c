// An argument carries its own size and alignment, so that one list serves both devices. The GPU's
// driver takes a pointer to each argument, and the simulator takes them packed as in a C struct.
#include "device/launch.h"

#include <assert.h>

#include <string.h>

LaunchArg arg_struct(const void *value, size_t size) {
    assert(size <= LAUNCH_LARGEST_ARG);
    LaunchArg arg = {.size = (int)size, .align = 4};
    memcpy(arg.bytes, value, size);
    return arg;
}

LaunchParams launch_params(const Launch *launch) {
    LaunchParams params = {0};
    for (int i = 0; i < LAUNCH_MOST_ARGS && launch->args[i].size; i++) {
        const LaunchArg *arg = &launch->args[i];
        params.size = ROUND_UP(params.size, (size_t)arg->align);
        memcpy(params.bytes + params.size, arg->bytes, (size_t)arg->size);
        params.size += (size_t)arg->size;
    }
    return params;
}

bool launch_equal(const Launch *a, const Launch *b) {
    LaunchParams first = launch_params(a);
    LaunchParams second = launch_params(b);
    return kernel_equal(a->kernel, b->kernel) && dim3_equal(a->grid, b->grid) &&
           dim3_equal(a->block, b->block) && memcmp(first.bytes, second.bytes, first.size) == 0;
}

// Returns a *band*, which is some rows of a launch's blocks, as a grid of its own. Its blockIdx.y
// starts at 0, so each argument moves by its `per_row` for each row of blocks that is skipped. For
// a matrix product, the pointers to A and C move down, and the count of rows shrinks.
Launch launch_band(const Launch *launch, int first_row, int rows) {
    Launch band = *launch;
    band.grid.y = rows;
    for (int i = 0; i < LAUNCH_MOST_ARGS; i++) {
        LaunchArg *arg = &band.args[i];
        if (arg->size == sizeof(DevicePtr))
            arg->pointer += (uint64_t)(arg->per_row * first_row);
        else
            arg->whole += (int32_t)(arg->per_row * first_row);
    }
    return band;
}

bool launch_has_texture(const Launch *launch) {
    for (int i = 0; i < LAUNCH_MOST_ARGS; i++)
        if (launch->args[i].texture_bytes)
            return true;
    return false;
}
