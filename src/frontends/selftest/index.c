// Checks index_map, in which each thread signs its cell with an Owner: its block, its own number,
// the cell's index, and the working lanes of its warp. The kernel finds these by arithmetic. The
// reference instead counts through the blocks and their threads, with x fastest, as the hardware
// numbers them.
//
// Each test case is one launch. selftest_begin gives each of its buffers a copy in `test->host`,
// and selftest_launch uploads those, runs the kernel and downloads them again.
#include "frontends/selftest/checks.h"
#include "kernels/owner.h"

#include <string.h>

enum { NO_CELL = -1 }; // for a thread that is past the array's edge

// What the threads of one block should do.
typedef struct {
    unsigned thread_count;
    int64_t cells[SIM_MOST_BLOCK_THREADS];                      // for each thread
    unsigned working_lanes[SIM_MOST_BLOCK_THREADS / WARP_SIZE]; // a mask for each warp
} BlockCells;

// Adds the block's next thread, which lies at `place` in an array of this size.
static void add_thread(BlockCells *block, Dim3 place, Dim3 size) {
    unsigned thread = block->thread_count++;
    if (place.x < size.x && place.y < size.y && place.z < size.z) {
        block->cells[thread] = dim3_linear(place, size);
        block->working_lanes[thread / WARP_SIZE] |= 1U << thread % WARP_SIZE;
    } else {
        block->cells[thread] = NO_CELL;
    }
}

// Compares the cells of the block with this number, whose first thread lies at `corner`.
static void compare_block(Selftest *test, const Settings *settings, Dim3 corner, unsigned number) {
    BlockCells block = {0};
    for (int z = 0; z < settings->block.z; z++)
        for (int y = 0; y < settings->block.y; y++)
            for (int x = 0; x < settings->block.x; x++)
                add_thread(&block, (Dim3){corner.x + x, corner.y + y, corner.z + z},
                           settings->size);

    const Owner *owners = test->host[0];
    for (unsigned thread = 0; thread < block.thread_count; thread++) {
        int64_t cell = block.cells[thread];
        if (cell == NO_CELL)
            continue;

        Owner wanted = {
            .block = number,
            .thread = thread,
            .element = (unsigned)cell,
            .lanes = block.working_lanes[thread / WARP_SIZE],
        };
        if (memcmp(&owners[cell], &wanted, sizeof wanted) != 0)
            selftest_fail(test, "element %u is not signed by thread %u of block %u", wanted.element,
                          thread, number);
    }
}

static void compare_grid(Selftest *test, const Settings *settings) {
    Dim3 size = settings->size;
    Dim3 block = settings->block;
    unsigned number = 0;
    for (int z = 0; z < size.z; z += block.z)
        for (int y = 0; y < size.y; y += block.y)
            for (int x = 0; x < size.x; x += block.x)
                compare_block(test, settings, (Dim3){x, y, z}, number++);
}

static void check_size(Selftest *test, Dim3 block, Dim3 size) {
    Settings settings = {.scene = &index_scene, .block = block, .size = size};
    Plan plan = settings_plan(&settings);

    selftest_begin(test, &plan, selftest_name(&settings));
    if (selftest_launch(test))
        compare_grid(test, &settings);
    selftest_end(test);
}

// Checks a block at a tiny size, at sizes on each side of its own, and at two of many blocks.
static void check_block(Selftest *test, Dim3 block) {
    check_size(test, block, (Dim3){2, 1, 1});

    check_size(test, block, selftest_at_least_one((Dim3){block.x - 1, block.y - 1, block.z - 1}));
    if (dim3_volume(block) > 1) // otherwise this is the size that was just checked
        check_size(test, block, block);
    check_size(test, block, (Dim3){block.x + 1, block.y + 1, block.z + 1});

    check_size(test, block, (Dim3){76, 62, 1});
    check_size(test, block, (Dim3){37, 23, 11});
}

void check_index(Selftest *test) {
    static const Dim3 blocks[] = {
        {1, 1, 1},  {16, 16, 1},  {32, 8, 1},   {8, 32, 1}, {5, 7, 1},
        {33, 3, 1}, {1024, 1, 1}, {1, 1024, 1}, {8, 8, 16}, {3, 5, 7},
    };
    for (int i = 0; i < COUNT_OF(blocks); i++)
        check_block(test, blocks[i]);
}
