// There are two ways to run a launch. Usually the blocks form a queue, from which each core takes
// a *batch* at a time and runs each block to its end. But blocks that may wait for each other run
// on one core, where several can be *resident*: started, and not yet ended.
//
// A block's *turn* is its position among the blocks to run. Either way, the outcome is as if the
// blocks had run in the order of their turns. Where that order could show, a block that is ahead of
// its turn keeps its writes to global memory in a log until the turn comes.
#include "sim/launch.h"

#include "base/clock.h"
#include "sim/write_log.h"

#include <pthread.h>
#include <sched.h>
#include <stdlib.h>

enum { MOST_CORES = 64 };

// Neighbouring blocks write to the same cache lines, so a core takes several at a time. There
// should still be enough batches to share the work evenly.
enum { WANTED_BATCHES = 256, LARGEST_BATCH = 64 };

// While fewer blocks than this are resident and all spin, just one more is started.
enum { STARTED_ONE_BY_ONE = 8 };

// A poll that leads to no write counts as this many steps of the launch's budget.
enum { STEPS_PER_POLL = 100 };

// Starting threads is not worth it for a launch that will be over sooner than this.
#define SECONDS_ALONE 3e-4

typedef struct {
    const SimLaunch *launch;
    SimBlocks blocks;
    atomic_llong next;    // the first turn that no core has taken
    SimProgress progress; // its lock also guards `fault`
    SimFault fault;       // that of the earliest block that has one so far
} BlockQueue;

static int64_t block_number(SimBlocks blocks, int64_t turn) {
    return blocks.list ? blocks.list[blocks.first + turn] : blocks.first + turn;
}

// Runs a block until it ends or *spins*, which means that it seems to be waiting for another block.
// A *poll* is one iteration of a loop that waits. `*polls` counts the polls since any block wrote
// or ended. Too many of them for the step budget are a deadlock, unless the kernel may be watching
// the clock.
static SimBlockStop run_block(SimBlock *block, uint64_t *polls) {
    const SimLaunch *launch = block->launch;
    block->polls = 0;
    block->has_written = false;
    SimBlockStop stop = sim_block_run(block);

    bool is_idle = stop == SIM_BLOCK_SPINS && !block->has_written;
    *polls = is_idle ? *polls + block->polls : 0;
    bool is_over_budget = launch->step_budget && *polls > launch->step_budget / STEPS_PER_POLL;
    if (!is_over_budget || launch->linked->reads_clock)
        return stop;

    sim_block_give_up(block);
    return SIM_BLOCK_FAULT;
}

static void run_to_end(SimBlock *block) {
    uint64_t polls = 0;
    SimBlockStop stop = SIM_BLOCK_SPINS;
    while (stop == SIM_BLOCK_SPINS)
        stop = run_block(block, &polls);

    if (sim_is_cancelled(block->launch))
        block->fault.kind = SIM_FAULT_CANCELLED;
}

// Ends the queue at a block that has a fault, unless an earlier block has one too.
static void end_queue_at(BlockQueue *queue, int64_t turn, const SimFault *fault) {
    pthread_mutex_lock(&queue->progress.lock);
    if (turn < atomic_load(&queue->progress.end)) {
        atomic_store(&queue->progress.end, turn);
        queue->fault = *fault;
    }
    pthread_mutex_unlock(&queue->progress.lock);
}

// Runs the blocks of `count` turns in a row. Returns false if it came to the queue's end.
static bool run_turns(BlockQueue *queue, SimBlock *block, int64_t first, int64_t count) {
    for (int64_t turn = first; turn < first + count; turn++) {
        sim_write_log_catch_up(block);
        if (turn >= atomic_load_explicit(&queue->progress.end, memory_order_relaxed))
            return false;

        sim_block_start(block, block_number(queue->blocks, turn));
        run_to_end(block);
        if (block->fault.kind != SIM_FAULT_NONE)
            end_queue_at(queue, turn, &block->fault);
    }
    return true;
}

// Takes the next `count` blocks from the queue and runs them. Returns false when none are left.
static bool run_batch(BlockQueue *queue, SimBlock *block, SimWriteLog *log, int64_t count) {
    bool is_ordered = queue->launch->linked->is_ordered;
    log->first = atomic_fetch_add(&queue->next, count);
    block->log = is_ordered ? log : NULL;

    bool has_more = run_turns(queue, block, log->first, count);
    if (is_ordered)
        sim_write_log_end_batch(log, count);
    return has_more;
}

// Does one core's work: it runs batches until none are left, and then closes its block.
static void drain(BlockQueue *queue, SimBlock *block) {
    SimWriteLog log = {.progress = &queue->progress};
    int64_t batch_size = CLAMP(queue->blocks.count / WANTED_BATCHES, 1, LARGEST_BATCH);
    bool has_more = true;
    while (has_more)
        has_more = run_batch(queue, block, &log, batch_size);
    sim_write_log_close(&log);

    pthread_mutex_lock(&queue->progress.lock);
    sim_block_close(block);
    pthread_mutex_unlock(&queue->progress.lock);
}

static void *drain_on_thread(void *argument) {
    BlockQueue *queue = argument;
    drain(queue, sim_block_open(queue->launch));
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

// Work that runs in slices of another's thread, as in a browser, has to stay on the calling thread.
static int allowed_cores(const SimLaunch *launch) {
    if (cancel_is_sliced(launch->cancel))
        return 1;
    int cores = launch->cores ? launch->cores : core_count();
    return MIN(cores, MOST_CORES);
}

// Runs the queue's first block, and returns the seconds that it took.
static double time_first_block(BlockQueue *queue, SimBlock *block) {
    double start = clock_seconds();
    SimWriteLog log = {.progress = &queue->progress};
    run_batch(queue, block, &log, 1);
    sim_write_log_close(&log);
    return clock_seconds() - start;
}

static SimFault run_on_cores(const SimLaunch *launch, SimBlocks blocks) {
    BlockQueue queue = {
        .launch = launch,
        .blocks = blocks,
        .progress.end = blocks.count,
        .progress.lock = PTHREAD_MUTEX_INITIALIZER,
        .progress.turn_has_moved = PTHREAD_COND_INITIALIZER,
    };
    SimBlock *block = sim_block_open(launch);

    // With many blocks for each core, the first one's time shows how many cores are worth starting.
    int64_t allowed = allowed_cores(launch);
    int64_t cores = MIN(allowed, blocks.count);
    if (!launch->cores && blocks.count > 2 * cores) {
        double expected = time_first_block(&queue, block) * (double)blocks.count;
        cores = (int64_t)MIN((double)cores, 1 + expected / SECONDS_ALONE);
    }

    pthread_t threads[MOST_CORES];
    int started = 0;
    while (started + 1 < cores &&
           pthread_create(&threads[started], NULL, drain_on_thread, &queue) == 0)
        started++;
    drain(&queue, block);
    for (int i = 0; i < started; i++)
        pthread_join(threads[i], NULL);
    return queue.fault;
}

// The blocks of a launch that runs in order. Those after the resident ones have ended, and are kept
// to be used again, or are NULL.
typedef struct {
    SimBlock **blocks;
    int count;      // of the resident ones
    uint64_t polls; // see run_block
} ResidentBlocks;

// Returns how many blocks should be resident next. When all spin, another must start. Many that
// spin are likely to be waiting for the whole grid, so then as many again start.
static int wanted_residents(int count, bool all_spin) {
    if (count == 0)
        return 1;
    if (!all_spin)
        return count;
    return count < STARTED_ONE_BY_ONE ? count + 1 : 2 * count;
}

static void start_resident(ResidentBlocks *resident, const SimLaunch *launch, int64_t number) {
    SimBlock **block = &resident->blocks[resident->count++];
    if (!*block)
        *block = sim_block_open(launch);
    sim_block_start(*block, number);
}

// Runs each resident block once, up to the first fault. Only those that spin stay resident.
static SimFault run_residents(ResidentBlocks *resident) {
    SimFault fault = {0};
    int spinning = 0;
    for (int i = 0; i < resident->count && !fault.kind; i++) {
        SimBlock *block = resident->blocks[i];
        if (run_block(block, &resident->polls) == SIM_BLOCK_SPINS) {
            resident->blocks[i] = resident->blocks[spinning];
            resident->blocks[spinning++] = block;
        }

        fault = block->fault;
        if (sim_is_cancelled(block->launch))
            fault.kind = SIM_FAULT_CANCELLED;
    }
    resident->count = spinning;
    return fault;
}

// Runs the blocks one after another. When all that have started are spinning, more start too.
static SimFault run_in_order(const SimLaunch *launch, SimBlocks blocks) {
    int limit = launch->most_resident ? launch->most_resident : SIM_MOST_RESIDENT_BLOCKS;
    int most = (int)MIN(blocks.count, limit);
    ResidentBlocks resident = {.blocks = memory_alloc((size_t)most, sizeof(void *))};

    SimFault fault = {0};
    int64_t turn = 0;
    bool all_spin = true;
    while (!fault.kind && (resident.count > 0 || turn < blocks.count)) {
        int wanted = wanted_residents(resident.count, all_spin);
        while (turn < blocks.count && resident.count < MIN(wanted, most))
            start_resident(&resident, launch, block_number(blocks, turn++));

        int count_before = resident.count;
        fault = run_residents(&resident);
        all_spin = resident.count == count_before;
    }

    for (int i = 0; i < most; i++)
        sim_block_close(resident.blocks[i]);
    free(resident.blocks);
    return fault;
}

SimFault sim_launch_blocks(const SimLaunch *launch, SimBlocks blocks) {
    Error error; // its words are not needed, since a fault has only facts
    uint64_t shared_bytes = (uint64_t)launch->linked->shared_bytes + launch->dynamic_shared_bytes;
    if (!sim_check_launch(launch->grid, launch->block, shared_bytes, &error))
        return (SimFault){.kind = SIM_FAULT_INVALID_LAUNCH};

    if (launch->linked->is_ordered && !sim_can_defer_writes(launch))
        return run_in_order(launch, blocks);
    return run_on_cores(launch, blocks);
}
