// Checks index_map, by going through the threads of each block as the hardware numbers them.
#include "frontends/selftest/trial.h"
#include "kernels/owner.h"

#include <string.h>

static void compare_block(Selftest *test, const Settings *settings, Dim3 corner, unsigned block) {
    Dim3 size = settings->size;
    Dim3 shape = settings->block;
    int64_t cells[SIM_MOST_BLOCK_THREADS];
    unsigned lanes[SIM_MOST_BLOCK_THREADS / WARP_SIZE] = {0};
    unsigned count = 0;
    for (int z = corner.z; z < corner.z + shape.z; z++)
        for (int y = corner.y; y < corner.y + shape.y; y++)
            for (int x = corner.x; x < corner.x + shape.x; x++, count++) {
                bool inside = x < size.x && y < size.y && z < size.z;
                cells[count] = inside ? dim3_linear((Dim3){x, y, z}, size) : -1;
                lanes[count / WARP_SIZE] |= (unsigned)inside << count % WARP_SIZE;
            }
    for (unsigned thread = 0; thread < count; thread++) {
        Owner wanted = {.block = block,
                        .thread = thread,
                        .element = (unsigned)cells[thread],
                        .lanes = lanes[thread / WARP_SIZE]};
        if (cells[thread] >= 0 &&
            memcmp((const Owner *)test->host[0] + cells[thread], &wanted, sizeof wanted) != 0)
            selftest_fail(test, "element %u is not signed by thread %u of block %u", wanted.element,
                          thread, block);
    }
}

static void check_one(Selftest *test, Dim3 size, Dim3 block) {
    Settings settings = {.scene = &index_scene, .block = block, .size = size};
    Plan plan = settings_plan(&settings);
    selftest_begin(test, &plan, selftest_name(&settings));
    unsigned number = 0;
    bool launched = selftest_launch(test);
    for (int z = 0; launched && z < size.z; z += block.z)
        for (int y = 0; y < size.y; y += block.y)
            for (int x = 0; x < size.x; x += block.x)
                compare_block(test, &settings, (Dim3){x, y, z}, number++);
    selftest_end(test);
}

void check_index(Selftest *test) {
    static const Dim3 blocks[] = {{1, 1, 1},  {16, 16, 1},  {32, 8, 1},   {8, 32, 1}, {5, 7, 1},
                                  {33, 3, 1}, {1024, 1, 1}, {1, 1024, 1}, {8, 8, 16}, {3, 5, 7}};
    for (int i = 0; i < COUNT_OF(blocks); i++) {
        Dim3 block = blocks[i];
        const Dim3 sizes[] = {
            {2, 1, 1},   {MAX(block.x - 1, 1), MAX(block.y - 1, 1), MAX(block.z - 1, 1)},
            block,       {block.x + 1, block.y + 1, block.z + 1},
            {76, 62, 1}, {37, 23, 11}};
        for (int j = 0; j < COUNT_OF(sizes); j++)
            if (j != 2 || dim3_volume(block) > 1)
                check_one(test, sizes[j], block);
    }
}
