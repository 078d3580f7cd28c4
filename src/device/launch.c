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

Launch launch_band(const Launch *launch, int first_row, int rows) {
    Launch band = *launch;
    band.grid.y = rows;
    for (int i = 0; i < LAUNCH_MOST_ARGS; i++) {
        LaunchArg *arg = &band.args[i];
        if (arg->size == 8)
            arg->pointer += (uint64_t)(arg->per_row * first_row);
        else
            arg->whole += (int32_t)(arg->per_row * first_row);
    }
    return band;
}

// Returns a mask of the bits of a cell's position in the patch that the thread's number does not
// fix. Those bits choose among one thread's cells.
static uint32_t own_bits(const Launch *launch) {
    uint32_t bits =
        (uint32_t)((launch->shares.rows - 1) << LAUNCH_ROW_BIT | (launch->shares.cols - 1));
    for (int i = 0; 1 << i < dim3_volume(launch->block); i++)
        bits &= ~(1U << launch->shares.bits[i]);
    return bits;
}

static uint32_t place_of(Dim3 cell) {
    return (uint32_t)cell.y << LAUNCH_ROW_BIT | (uint32_t)cell.x;
}

static int sharer_at(const Launch *launch, Dim3 cell) {
    int thread = 0;
    for (int i = 0; 1 << i < dim3_volume(launch->block); i++)
        thread |= (int)(place_of(cell) >> launch->shares.bits[i] & 1) << i;
    return thread;
}

static Dim3 share_of(const Launch *launch, int thread, int nth) {
    int place = 0;
    for (int i = 0; thread >> i; i++)
        place |= (thread >> i & 1) << launch->shares.bits[i];
    for (uint32_t left = own_bits(launch); nth; left &= left - 1, nth /= 2)
        place |= nth % 2 << __builtin_ctz(left);
    return (Dim3){.x = place % (1 << LAUNCH_ROW_BIT), .y = place >> LAUNCH_ROW_BIT};
}

int launch_nth_of(const Launch *launch, Dim3 cell) {
    int nth = 0;
    int i = 0;
    for (uint32_t left = launch->shares.cols ? own_bits(launch) : 0; left; left &= left - 1)
        nth |= (int)(place_of(cell) >> __builtin_ctz(left) & 1) << i++;
    return nth;
}

LaunchThread launch_thread_at(const Launch *launch, Dim3 cell) {
    if (launch->is_apart)
        return (LaunchThread){
            .block = cell.z,
            .thread = (int)MIN(cell.y * WARP_SIZE + cell.x, dim3_volume(launch->block) - 1)};
    Dim3 patch = launch_patch(launch);
    Dim3 block = {cell.x / patch.x, cell.y / patch.y, cell.z / patch.z};
    Dim3 at = {cell.x % patch.x, cell.y % patch.y, cell.z % patch.z};
    Dim3 thread = launch->is_swapped ? (Dim3){at.y, at.x, at.z} : at;
    return (LaunchThread){
        .block = dim3_linear(block, launch->grid),
        .thread =
            launch->shares.cols ? sharer_at(launch, at) : (int)dim3_linear(thread, launch->block),
    };
}

Dim3 launch_nth_cell(const Launch *launch, LaunchThread thread, int nth) {
    if (launch->is_apart)
        return (Dim3){thread.thread % WARP_SIZE, thread.thread / WARP_SIZE, (int)thread.block};
    Dim3 corner = dim3_times(dim3_at(thread.block, launch->grid), launch_patch(launch));
    Dim3 index = dim3_at(thread.thread, launch->block);
    Dim3 at = launch->shares.cols  ? share_of(launch, thread.thread, nth)
              : launch->is_swapped ? (Dim3){index.y, index.x, index.z}
                                   : index;
    return (Dim3){corner.x + at.x, corner.y + at.y, corner.z + at.z};
}
