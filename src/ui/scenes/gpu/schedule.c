#include "ui/scenes/gpu/schedule.h"

#include "device/gpu.h"

#include <stdlib.h>

enum { SMS, STARTS, ENDS };
enum { STAY_NANOSECONDS = 100000 };

Schedule schedule_model(int blocks, int sms, int slots) {
    int waves = DIVIDE_UP(blocks, sms * slots);
    Schedule schedule = {.stays = memory_alloc((size_t)blocks, sizeof(Stay)),
                         .count = blocks,
                         .sms = sms,
                         .slots = slots,
                         .length = (float)waves};
    for (int block = 0; block < blocks; block++) {
        int wave = block / (sms * slots);
        schedule.stays[block] = (Stay){.sm = block % sms,
                                       .slot = block / sms % slots,
                                       .start = (float)wave,
                                       .end = (float)wave + 1};
    }
    return schedule;
}

void schedule_free(void *schedule) {
    free(((Schedule *)schedule)->stays);
}

void schedule_plan(Plan *plan, int blocks, int threads, int nanoseconds) {
    *plan = (Plan){
        .buffers = {plan_vector("sms", blocks, WARP_SIZE, PTX_UNSIGNED, 0),
                    plan_vector("starts", blocks, WARP_SIZE, PTX_UNSIGNED, 0),
                    plan_vector("ends", blocks, WARP_SIZE, PTX_UNSIGNED, 0)},
        .buffer_count = 3,
        .launches = {{
            .kernel = {.name = "block_times"},
            .grid = {blocks, 1, 1},
            .block = {threads, 1, 1},
            .args = {arg_buffer(SMS), arg_buffer(STARTS), arg_buffer(ENDS), arg_int(nanoseconds)},
            .is_apart = true,
        }},
        .launch_count = 1,
    };
}

static bool limit_residents(Device *gpu, Launch *launch, int wanted, Error *error) {
    const GpuInfo *info = gpu_info_of(gpu);
    KernelUsage usage;
    int blocks;
    if (!gpu_occupancy(gpu, launch, &usage, &blocks, error))
        return false;
    while (occupancy_of(info, usage, launch->block.x, launch->shared_bytes).blocks > wanted)
        launch->shared_bytes += 128;
    return true;
}

// Builds the schedule from the recorded SMs and times. Blocks start roughly in the order of their
// numbers, so each is given the slot of its SM that became free first.
static void assign_slots(Schedule *schedule, unsigned *const noted[3]) {
    unsigned first = noted[STARTS][0];
    for (int block = 0; block < schedule->count; block++) {
        first = (int)(noted[STARTS][block] - first) < 0 ? noted[STARTS][block] : first;
        schedule->sms = MAX(schedule->sms, (int)MIN(noted[SMS][block], 4095) + 1);
    }
    float *free_at = memory_alloc((size_t)schedule->sms * (size_t)schedule->slots, sizeof *free_at);
    for (int block = 0; block < schedule->count; block++) {
        Stay stay = {
            .sm = (int)MIN(noted[SMS][block], 4095),
            .slot = 0,
            .start = 1e-9F * (float)(noted[STARTS][block] - first),
            .end = 1e-9F * (float)(noted[ENDS][block] - first),
        };
        float *slots = free_at + stay.sm * schedule->slots;
        for (int slot = 1; slot < schedule->slots; slot++)
            stay.slot = slots[slot] < slots[stay.slot] ? slot : stay.slot;
        slots[stay.slot] = stay.end;
        schedule->stays[block] = stay;
        schedule->length = MAX(schedule->length, stay.end);
    }
    free(free_at);
}

static bool measure(const Query *query, void *answer, Error *error) {
    Device *gpu = query->devices->gpu;
    int blocks = query->key.settings.size.x;
    Schedule *schedule = answer;
    *schedule = (Schedule){
        .stays = memory_alloc((size_t)blocks, sizeof(Stay)),
        .count = blocks,
        .sms = gpu_info_of(gpu)->multiprocessors,
        .slots = (int)query->key.numbers[0],
    };
    Plan plan;
    schedule_plan(&plan, blocks, (int)dim3_volume(settings_block(&query->key.settings)),
                  STAY_NANOSECONDS);
    bool fine = limit_residents(gpu, &plan.launches[0], schedule->slots, error);
    Run run = {0};
    run_reset(&run, gpu, &plan);
    fine = fine && run_allocate(&run, error);
    for (int round = 0; round < 2; round++) // the first round is a warm-up
        fine = fine && run_main_launch(&run, query->cancel, error);
    unsigned *noted[3];
    for (int i = SMS; i <= ENDS; i++) {
        noted[i] = memory_alloc((size_t)blocks, sizeof(unsigned));
        fine = fine && device_download(gpu, noted[i], run.buffers[i], run.sizes[i], error);
    }
    if (fine)
        assign_slots(schedule, noted);
    for (int i = SMS; i <= ENDS; i++)
        free(noted[i]);
    run_free(&run);
    return fine;
}

const QueryKind schedule_query = {.size = sizeof(Schedule),
                                  .find = measure,
                                  .release = schedule_free,
                                  .pace = QUERY_SLOW,
                                  .most_kept = 8};
