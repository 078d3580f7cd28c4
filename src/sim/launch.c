#include "sim/launch.h"

#include "base/clock.h"
#include "sim/write_log.h"

#include <pthread.h>
#include <sched.h>
#include <stdlib.h>

enum { MOST_CORES = 64, STARTED_ONE_BY_ONE = 8 };

// Starting threads is not worth it for a launch that will be over sooner than this.
#define SECONDS_ALONE 3e-4

typedef struct {
    const SimLaunch *launch;
    SimBlocks blocks;
    atomic_llong next;    // a position in `blocks`
    SimProgress progress; // its lock also guards `fault`
    SimFault fault;
} Queue;

static int64_t block_number(SimBlocks blocks, int64_t turn) {
    return blocks.list ? blocks.list[blocks.first + turn] : blocks.first + turn;
}

// Runs a block, and adds to `*polls` while it spins without writing. With a step budget, more polls
// than a hundredth of the budget count as a deadlock, unless the kernel reads the clock.
static SimBlockStop run_block(SimBlock *block, uint64_t *polls) {
    block->polls = block->has_written = 0;
    SimBlockStop stop = sim_block_run(block);
    *polls = block->has_written || stop != SIM_BLOCK_SPINS ? 0 : *polls + block->polls;
    if (!block->launch->step_budget || *polls <= block->launch->step_budget / 100 ||
        block->launch->linked->reads_clock)
        return stop;
    sim_block_give_up(block);
    return SIM_BLOCK_FAULT;
}

// Runs the blocks at some positions of the queue. Returns false if it came to the queue's end.
static bool run_turns(Queue *queue, SimBlock *block, int64_t first, int64_t count) {
    for (int64_t turn = first; turn < first + count; turn++) {
        sim_write_log_catch_up(block);
        if (turn >= atomic_load_explicit(&queue->progress.end, memory_order_relaxed))
            return false;
        sim_block_start(block, block_number(queue->blocks, turn));
        for (uint64_t polls = 0; run_block(block, &polls) == SIM_BLOCK_SPINS;) {
        }
        if (sim_is_cancelled(queue->launch))
            block->fault.kind = SIM_FAULT_CANCELLED;
        if (block->fault.kind == SIM_FAULT_NONE)
            continue;
        pthread_mutex_lock(&queue->progress.lock);
        if (turn < atomic_load(&queue->progress.end)) {
            atomic_store(&queue->progress.end, turn);
            queue->fault = block->fault;
        }
        pthread_mutex_unlock(&queue->progress.lock);
    }
    return true;
}

// Takes the next `count` blocks from the queue and runs them. Returns false when none are left.
static bool run_batch(Queue *queue, SimBlock *block, SimWriteLog *log, int64_t count) {
    log->first = atomic_fetch_add(&queue->next, count);
    block->log = queue->launch->linked->is_ordered ? log : NULL;
    bool has_more = run_turns(queue, block, log->first, count);
    if (queue->launch->linked->is_ordered)
        sim_write_log_end_batch(log, count);
    return has_more;
}

static void drain(Queue *queue, SimBlock *block) {
    SimWriteLog log = {.progress = &queue->progress};
    // Neighbouring blocks write to the same cache lines, so a core takes several at a time.
    while (run_batch(queue, block, &log, CLAMP(queue->blocks.count / 256, 1, 64))) {
    }
    sim_write_log_close(&log);
    pthread_mutex_lock(&queue->progress.lock);
    sim_block_close(block);
    pthread_mutex_unlock(&queue->progress.lock);
}

static void *help(void *queue) {
    drain(queue, sim_block_open(((Queue *)queue)->launch));
    return NULL;
}

static int core_count(void) {
#ifdef __EMSCRIPTEN__
    return 1;
#else
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
#endif
}

static SimFault run_on_cores(const SimLaunch *launch, SimBlocks blocks) {
    Queue queue = {
        .launch = launch,
        .blocks = blocks,
        .next = 0,
        .progress = {.turn = 0,
                     .end = blocks.count,
                     .lock = PTHREAD_MUTEX_INITIALIZER,
                     .tick_has_moved = PTHREAD_COND_INITIALIZER},
    };
    SimBlock *block = sim_block_open(launch);
    int64_t cores = cancel_is_sliced(launch->cancel) ? 1
                    : launch->cores                  ? launch->cores
                                                     : core_count();
    cores = MIN(MIN(cores, MOST_CORES), blocks.count);
    // With many blocks for each core, run the first alone and time it, to choose how many cores are
    // worth starting.
    if (!launch->cores && blocks.count > 2 * cores) {
        double start = clock_seconds();
        SimWriteLog log = {.progress = &queue.progress};
        run_batch(&queue, block, &log, 1);
        sim_write_log_close(&log);
        double expected = (clock_seconds() - start) * (double)blocks.count;
        cores = (int64_t)MIN((double)cores, 1 + expected / SECONDS_ALONE);
    }
    pthread_t helpers[MOST_CORES];
    int started = 0;
    while (started + 1 < cores && pthread_create(&helpers[started], NULL, help, &queue) == 0)
        started++;
    drain(&queue, block);
    for (int i = 0; i < started; i++)
        pthread_join(helpers[i], NULL);
    return queue.fault;
}

// Runs the blocks one after another. When all that have started are spinning, the next one starts
// too. Many that spin are likely to be waiting for the whole grid, so then as many again start.
static SimFault run_in_order(const SimLaunch *launch, SimBlocks blocks) {
    int most = (int)MIN(blocks.count,
                        launch->most_resident ? launch->most_resident : SIM_MOST_RESIDENT_BLOCKS);
    SimBlock **resident = memory_alloc((size_t)most, sizeof(void *));
    SimFault fault = {0};
    int running = 0;
    bool all_spin = true;
    uint64_t polls = 0;
    for (int64_t turn = 0; !fault.kind && (running > 0 || turn < blocks.count);) {
        int wanted = running == 0                   ? 1
                     : !all_spin                    ? running
                     : running < STARTED_ONE_BY_ONE ? running + 1
                                                    : 2 * running;
        while (turn < blocks.count && running < MIN(wanted, most)) {
            if (!resident[running])
                resident[running] = sim_block_open(launch);
            sim_block_start(resident[running++], block_number(blocks, turn++));
        }
        int kept = 0;
        for (int i = 0; i < running && !fault.kind; i++) {
            SimBlock *block = resident[i];
            if (run_block(block, &polls) == SIM_BLOCK_SPINS) {
                resident[i] = resident[kept];
                resident[kept++] = block;
            }
            fault = block->fault;
            fault.kind = sim_is_cancelled(launch) ? SIM_FAULT_CANCELLED : fault.kind;
        }
        all_spin = kept == running;
        running = kept;
    }
    for (int i = 0; i < most; i++)
        sim_block_close(resident[i]);
    free(resident);
    return fault;
}

SimFault sim_launch_blocks(const SimLaunch *launch, SimBlocks blocks) {
    Error error;
    uint64_t shared_bytes = (uint64_t)launch->linked->shared_bytes + launch->dynamic_shared_bytes;
    if (!sim_check_launch(launch->grid, launch->block, shared_bytes, &error))
        return (SimFault){.kind = SIM_FAULT_INVALID_LAUNCH};
    return launch->linked->is_ordered && !sim_can_defer_writes(launch)
               ? run_in_order(launch, blocks)
               : run_on_cores(launch, blocks);
}
