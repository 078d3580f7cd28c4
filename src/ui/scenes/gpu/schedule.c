// A *schedule* says which SM runs which block of a grid, and when. An SM has a *slot* for each
// block that it can hold at once, and a *wave* is as many blocks as fill all the slots of all the
// SMs.
//
// A GPU does not report its schedule, so a kernel records it: each block notes its SM and the
// clock, spins for a while, and notes the clock again. That kernel is tiny, so an SM would hold
// more of its blocks than of the kernel that it stands for. It asks for shared memory that it never
// uses, until the numbers are the same.
#include "ui/scenes/gpu/schedule.h"

#include "device/gpu.h"

#include <stdlib.h>

enum { SMS, STARTS, ENDS, BUFFER_COUNT }; // the plan's buffers
enum { TIME_BLOCKS };                     // the plan's only launch

enum {
    SPIN_NANOSECONDS = 100000,
    SHARED_BYTES_STEP = 128,
    HIGHEST_SM = 4095, // a limit on the SM numbers that are read back, which size an array
    MOST_KEPT_SCHEDULES = 8,
};

// Models a schedule in which each block takes one unit of time, and they go to the SMs in turn.
Schedule schedule_model(int blocks, int sms, int slots) {
    int wave_blocks = sms * slots;
    int waves = DIVIDE_UP(blocks, wave_blocks);
    Schedule schedule = {
        .blocks = memory_alloc((size_t)blocks, sizeof(ScheduledBlock)),
        .block_count = blocks,
        .sms = sms,
        .slots = slots,
        .length = (float)waves,
    };

    for (int block = 0; block < blocks; block++) {
        int wave = block / wave_blocks;
        schedule.blocks[block] = (ScheduledBlock){
            .sm = block % sms,
            .slot = block / sms % slots,
            .start = (float)wave,
            .end = (float)wave + 1,
        };
    }
    return schedule;
}

void schedule_free(Schedule *schedule) {
    free(schedule->blocks);
}

// Describes the recording kernel's launch and its buffers. Each block spins for `nanoseconds`.
Plan schedule_plan(int blocks, int threads, int nanoseconds) {
    Plan plan = {0};

    plan.buffers[SMS] = plan_vector("sms", blocks, WARP_SIZE, PTX_UNSIGNED, TIME_BLOCKS);
    plan.buffers[STARTS] = plan_vector("starts", blocks, WARP_SIZE, PTX_UNSIGNED, TIME_BLOCKS);
    plan.buffers[ENDS] = plan_vector("ends", blocks, WARP_SIZE, PTX_UNSIGNED, TIME_BLOCKS);
    plan.buffer_count = BUFFER_COUNT;

    plan.launches[TIME_BLOCKS] = (Launch){
        .kernel = {.name = "block_times"},
        .grid = {blocks, 1, 1},
        .block = {threads, 1, 1},
        .args = {arg_buffer(SMS), arg_buffer(STARTS), arg_buffer(ENDS), arg_int(nanoseconds)},
        .is_apart = true, // the threads are drawn beside the buffers, not on their cells
    };
    plan.launch_count = 1;
    return plan;
}

// Adds dynamic shared memory to the launch until an SM holds no more than `slots` of its blocks.
static bool limit_slots(Device *gpu, Launch *launch, int slots, Error *error) {
    KernelUsage usage;
    int blocks;
    if (!gpu_occupancy(gpu, launch, &usage, &blocks, error))
        return false;

    const GpuInfo *info = gpu_info_of(gpu);
    while (occupancy_of(info, usage, launch->block.x, launch->shared_bytes).blocks > slots)
        launch->shared_bytes += SHARED_BYTES_STEP;
    return true;
}

// Returns the earliest reading of a clock that wraps round, by the signs of their differences.
static unsigned earliest(const unsigned *readings, int count) {
    unsigned first = readings[0];
    for (int i = 1; i < count; i++)
        if ((int)(readings[i] - first) < 0)
            first = readings[i];
    return first;
}

// Sets each block's SM and times from the kernel's buffers. Time 0 is when the first block starts.
static void take_records(Schedule *schedule, unsigned *const records[BUFFER_COUNT]) {
    unsigned zero = earliest(records[STARTS], schedule->block_count);
    for (int i = 0; i < schedule->block_count; i++) {
        ScheduledBlock block = {
            .sm = (int)MIN(records[SMS][i], HIGHEST_SM),
            .start = 1e-9F * (float)(records[STARTS][i] - zero),
            .end = 1e-9F * (float)(records[ENDS][i] - zero),
        };
        schedule->blocks[i] = block;
        schedule->sms = MAX(schedule->sms, block.sm + 1);
        schedule->length = MAX(schedule->length, block.end);
    }
}

// The GPU does not say which slot a block had. Blocks start roughly in the order of their numbers,
// so each is given the slot of its SM that became free first.
static void assign_slots(Schedule *schedule) {
    float *all_free_at =
        memory_alloc((size_t)schedule->sms * (size_t)schedule->slots, sizeof(float));
    for (int i = 0; i < schedule->block_count; i++) {
        ScheduledBlock *block = &schedule->blocks[i];
        float *free_at = all_free_at + block->sm * schedule->slots;

        block->slot = 0;
        for (int slot = 1; slot < schedule->slots; slot++)
            if (free_at[slot] < free_at[block->slot])
                block->slot = slot;
        free_at[block->slot] = block->end;
    }
    free(all_free_at);
}

// Runs the launch twice, the first time as a warm-up, and copies its buffers to `records`.
static bool run_and_read(Run *run, Cancel *cancel, unsigned *const records[BUFFER_COUNT],
                         Error *error) {
    if (!run_allocate(run, error))
        return false;
    for (int round = 0; round < 2; round++)
        if (!run_main_launch(run, cancel, error))
            return false;
    for (int i = 0; i < BUFFER_COUNT; i++)
        if (!device_download(run->device, records[i], run->buffers[i], run->sizes[i], error))
            return false;
    return true;
}

// Measures a Schedule on the GPU, as the background work of schedule_query. The query's settings
// give the grid and the block, and its first number is the slots in an SM.
static bool measure(const Query *query, void *answer, Error *error) {
    Device *gpu = query->devices->gpu;
    int blocks = query->key.settings.size.x;
    int threads = (int)dim3_volume(settings_block(&query->key.settings));
    Schedule *schedule = answer;
    *schedule = (Schedule){
        .blocks = memory_alloc((size_t)blocks, sizeof(ScheduledBlock)),
        .block_count = blocks,
        .sms = gpu_info_of(gpu)->multiprocessors,
        .slots = (int)query->key.numbers[0],
    };

    Plan plan = schedule_plan(blocks, threads, SPIN_NANOSECONDS);
    if (!limit_slots(gpu, &plan.launches[TIME_BLOCKS], schedule->slots, error))
        return false;

    Run run = {0};
    run_reset(&run, gpu, &plan);
    unsigned *records[BUFFER_COUNT];
    for (int i = 0; i < BUFFER_COUNT; i++)
        records[i] = memory_alloc((size_t)blocks, sizeof(unsigned));

    bool has_run = run_and_read(&run, query->cancel, records, error);
    if (has_run) {
        take_records(schedule, records);
        assign_slots(schedule);
    }

    for (int i = 0; i < BUFFER_COUNT; i++)
        free(records[i]);
    run_free(&run);
    return has_run;
}

static void release(void *answer) {
    schedule_free(answer);
}

const QueryKind schedule_query = {
    .size = sizeof(Schedule),
    .find = measure,
    .release = release,
    .pace = QUERY_SLOW,
    .most_kept = MOST_KEPT_SCHEDULES,
};
