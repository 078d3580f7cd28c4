// Converts between a launch's threads and the *cells* of its output. A block's cells are its
// *patch*, and usually each thread has one. With *thread tiles* it has several. A launch that
// `is_apart` has no fixed cells, so its threads are laid out by themselves: the lane as x, the warp
// as y and the block as z.
//
// Only thread tiles need more than a division. For them, a cell's column and row are packed into
// one number, its *position*, with the row in the upper half. Bit i of the thread's number is bit
// `bits[i]` of the position, and the other bits choose among that thread's cells. So each
// conversion only moves bits.
#include "device/thread_cells.h"

static bool has_thread_tiles(const Launch *launch) {
    return launch->thread_tiles.cols > 0;
}

static Dim3 swap_x_and_y(Dim3 value) {
    return (Dim3){value.y, value.x, value.z};
}

static uint32_t position_of(Dim3 cell) {
    return (uint32_t)cell.y << LAUNCH_ROW_BIT | (uint32_t)cell.x;
}

static Dim3 cell_at(uint32_t position) {
    return (Dim3){(int)(position % (1U << LAUNCH_ROW_BIT)), (int)(position >> LAUNCH_ROW_BIT), 0};
}

// Returns how many bits a thread's number needs.
static int thread_bit_count(const Launch *launch) {
    int count = 0;
    while (1 << count < dim3_volume(launch->block))
        count++;
    return count;
}

// Returns a mask of the bits of a position that choose among one thread's cells.
static uint32_t cell_bits(const Launch *launch) {
    const ThreadTiles *tiles = &launch->thread_tiles;
    uint32_t bits = position_of((Dim3){tiles->cols - 1, tiles->rows - 1, 0});
    for (int i = 0; i < thread_bit_count(launch); i++)
        bits &= ~(1U << tiles->bits[i]);
    return bits;
}

// Returns the thread whose tile has a cell of the block's patch.
static int tile_thread(const Launch *launch, Dim3 cell) {
    int thread = 0;
    for (int i = 0; i < thread_bit_count(launch); i++)
        thread |= (int)(position_of(cell) >> launch->thread_tiles.bits[i] & 1) << i;
    return thread;
}

// Returns where the nth cell of a thread's tile is in the block's patch.
static Dim3 tile_cell(const Launch *launch, int thread, int nth) {
    uint32_t position = 0;
    for (int i = 0; i < thread_bit_count(launch); i++)
        position |= (uint32_t)(thread >> i & 1) << launch->thread_tiles.bits[i];

    // The bits of `nth` go into the free bits of the position, from the lowest up.
    for (uint32_t free_bits = cell_bits(launch); nth > 0; nth /= 2) {
        position |= (uint32_t)(nth % 2) << __builtin_ctz(free_bits);
        free_bits &= free_bits - 1;
    }
    return cell_at(position);
}

Dim3 launch_patch(const Launch *launch) {
    Dim3 block = launch->block;
    if (has_thread_tiles(launch))
        return (Dim3){launch->thread_tiles.cols, launch->thread_tiles.rows, 1};
    if (launch->is_apart)
        return (Dim3){(int)MIN(dim3_volume(block), WARP_SIZE), dim3_warps(block), 1};
    return launch->is_swapped ? swap_x_and_y(block) : block;
}

// Returns the size, in cells, of all the blocks' patches together.
Dim3 launch_extent(const Launch *launch) {
    Dim3 stacked_blocks = {1, 1, (int)dim3_volume(launch->grid)};
    return dim3_times(launch->is_apart ? stacked_blocks : launch->grid, launch_patch(launch));
}

int launch_cells_per_thread(const Launch *launch) {
    if (!has_thread_tiles(launch))
        return 1;
    return (int)MAX(dim3_volume(launch_patch(launch)) / dim3_volume(launch->block), 1);
}

LaunchThread launch_thread_at(const Launch *launch, Dim3 cell) {
    if (launch->is_apart) {
        int last_thread = (int)dim3_volume(launch->block) - 1;
        return (LaunchThread){.block = cell.z,
                              .thread = MIN(cell.y * WARP_SIZE + cell.x, last_thread)};
    }

    Dim3 patch = launch_patch(launch);
    Dim3 block_index = {cell.x / patch.x, cell.y / patch.y, cell.z / patch.z};
    Dim3 in_patch = {cell.x % patch.x, cell.y % patch.y, cell.z % patch.z};
    int64_t block = dim3_linear(block_index, launch->grid);
    if (has_thread_tiles(launch))
        return (LaunchThread){.block = block, .thread = tile_thread(launch, in_patch)};

    Dim3 thread_index = launch->is_swapped ? swap_x_and_y(in_patch) : in_patch;
    return (LaunchThread){.block = block, .thread = (int)dim3_linear(thread_index, launch->block)};
}

Dim3 launch_nth_cell(const Launch *launch, LaunchThread thread, int nth) {
    if (launch->is_apart)
        return (Dim3){thread.thread % WARP_SIZE, thread.thread / WARP_SIZE, (int)thread.block};

    Dim3 in_patch = dim3_at(thread.thread, launch->block);
    if (has_thread_tiles(launch))
        in_patch = tile_cell(launch, thread.thread, nth);
    else if (launch->is_swapped)
        in_patch = swap_x_and_y(in_patch);

    Dim3 corner = dim3_times(dim3_at(thread.block, launch->grid), launch_patch(launch));
    return (Dim3){corner.x + in_patch.x, corner.y + in_patch.y, corner.z + in_patch.z};
}

// Returns which of its thread's cells a cell is. This is the `nth` that launch_nth_cell takes.
int launch_nth_of(const Launch *launch, Dim3 cell) {
    if (!has_thread_tiles(launch))
        return 0;

    int nth = 0;
    uint32_t free_bits = cell_bits(launch);
    for (int i = 0; free_bits; i++) {
        nth |= (int)(position_of(cell) >> __builtin_ctz(free_bits) & 1) << i;
        free_bits &= free_bits - 1;
    }
    return nth;
}
