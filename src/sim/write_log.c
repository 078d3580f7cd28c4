// Blocks run on several cores, but their writes must take effect as if they ran in order. A block's
// *turn* is its position in that order, and until that comes its core only logs its writes. A log
// is an array of writes, divided into the *batches* of neighbouring blocks that made them. All
// cores share one number, the present turn. Only the core whose batch has that turn writes to
// global memory, and it passes the turn on when the batch is applied. So the memory itself needs no
// lock.
#include "sim/write_log.h"

#include <stdlib.h>
#include <string.h>

// A core whose log has grown this long waits for its turn.
enum { MOST_WRITES = 32768 };

// Returns the allocation that one of the kernel's pointers leads to in this launch, or NULL.
static const SimRegion *region_of(const SimLaunch *launch, const SimPointerRoot *root) {
    uint64_t address = root->value;
    if (root->is_param)
        memcpy(&address, (const uint8_t *)launch->params + root->value, sizeof address);
    return sim_memory_region(launch->memory, address);
}

static bool may_read(const SimLaunch *launch, const SimRegion *region) {
    for (int i = 0; i < launch->linked->roots.count; i++) {
        const SimPointerRoot *root = &launch->linked->roots.items[i];
        if (root->is_read && region_of(launch, root) == region)
            return true;
    }
    return false;
}

// A logged write cannot be read back, so a launch may log only if it reads no allocation that it
// writes. The *roots* are the parameters and variables that the kernel's pointers come from.
bool sim_can_defer_writes(const SimLaunch *launch) {
    const SimKernel *linked = launch->linked;
    if (!launch->may_defer_writes || !linked->can_defer_writes)
        return false;

    for (int i = 0; i < linked->roots.count; i++) {
        const SimPointerRoot *root = &linked->roots.items[i];
        const SimRegion *written = root->is_written ? region_of(launch, root) : NULL;
        if (written && may_read(launch, written))
            return false;
    }
    return true;
}

static void wait_for_turn(SimProgress *progress, int64_t turn) {
    pthread_mutex_lock(&progress->lock);
    while (atomic_load(&progress->turn) != turn)
        pthread_cond_wait(&progress->turn_has_moved, &progress->lock);
    pthread_mutex_unlock(&progress->lock);
}

static void pass_turn(SimProgress *progress, int64_t turn) {
    pthread_mutex_lock(&progress->lock);
    atomic_store(&progress->turn, turn);
    pthread_cond_broadcast(&progress->turn_has_moved);
    pthread_mutex_unlock(&progress->lock);
}

// Waits for a turn, and then applies the log's writes up to `writes_end`. If an earlier block has a
// fault, it drops them instead and returns false.
static bool apply_writes(SimWriteLog *log, int64_t turn, int writes_end) {
    wait_for_turn(log->progress, turn);

    bool is_kept = atomic_load(&log->progress->end) >= turn;
    if (is_kept)
        for (int i = log->applied_writes; i < writes_end; i++)
            log->writes.items[i].apply(&log->writes.items[i]);
    log->applied_writes = writes_end;
    return is_kept;
}

static void clear_writes(SimWriteLog *log) {
    log->writes.count = 0;
    log->applied_writes = 0;
}

// Applies the batches that have ended: all of them, or those whose turn has come.
static void apply_batches(SimWriteLog *log, bool may_wait) {
    while (log->applied_batches < log->batches.count) {
        SimEndedBatch batch = log->batches.items[log->applied_batches];
        if (!may_wait && atomic_load(&log->progress->turn) != batch.first)
            return;
        apply_writes(log, batch.first, batch.writes_end);
        pass_turn(log->progress, batch.end);
        log->applied_batches++;
    }

    log->batches.count = 0;
    log->applied_batches = 0;
    if (log->applied_writes == log->writes.count)
        clear_writes(log);
}

// Waits for the running batch's turn and applies the log. The block then writes directly, unless an
// earlier block has a fault.
void sim_write_log_commit(SimBlock *block) {
    SimWriteLog *log = block->log;
    if (!log)
        return;

    apply_batches(log, true);
    if (apply_writes(log, log->first, log->writes.count))
        block->log = NULL;
    clear_writes(log);
}

void sim_write_log_catch_up(SimBlock *block) {
    SimWriteLog *log = block->log;
    if (!log)
        return;
    apply_batches(log, false);
    if (atomic_load(&log->progress->turn) == log->first)
        sim_write_log_commit(block);
}

void sim_write_log_end_batch(SimWriteLog *log, int64_t count) {
    *ARRAY_PUSH(&log->batches) = (SimEndedBatch){
        .first = log->first,
        .end = log->first + count,
        .writes_end = log->writes.count,
    };
    apply_batches(log, false);
}

void sim_write_log_close(SimWriteLog *log) {
    apply_batches(log, true);
    free(log->writes.items);
    free(log->batches.items);
}

// This is like ARRAY_PUSH, but spends no time on zeroing the new write.
static SimLoggedWrite *push_write(SimWriteLog *log) {
    if (log->writes.count == log->writes.capacity)
        log->writes.items =
            memory_grow(log->writes.items, &log->writes.capacity, sizeof(SimLoggedWrite));
    return &log->writes.items[log->writes.count++];
}

// Logs one item of an access's vector, for lanes that all use the same region.
static void add_item(SimWriteLog *log, const SimAccess *access, SimLanes lanes, int item,
                     SimApplyWrite apply) {
    const SimOp *op = access->op;
    const SimRegion *region = sim_access_region(access, sim_first_lane(lanes));
    SimLoggedWrite *write = push_write(log);
    write->apply = apply;
    write->op = op;
    write->bytes = region->bytes + op->width / op->items * (uint32_t)item;
    write->lanes = lanes;
    memcpy(write->offsets, access->offsets, sizeof write->offsets);

    const void *values = sim_slot(access->warp, op->in[1 + item]);
    if (op->in[1 + item].bytes == 8)
        memcpy(write->values, values, sizeof write->values);
    else
        for (int lane = 0; lane < WARP_SIZE; lane++)
            write->values[lane] = ((const uint32_t *)values)[lane];
}

// Moves the lanes that write global memory out of an access and into the log. A full log is
// committed instead, and the lanes then stay in the access.
void sim_write_log_add(SimAccess *access, SimApplyWrite apply) {
    SimBlock *block = access->warp->block;
    SimLanes left = sim_access_lanes_in(access, PTX_SPACE_GLOBAL);
    if (!left)
        return;
    if (block->log->writes.count >= MOST_WRITES)
        sim_write_log_commit(block);
    if (!block->log)
        return;

    block->has_written = true;
    access->lanes &= ~left;
    while (left) {
        // Lanes that may use different regions are logged one by one.
        SimLanes lanes = access->region ? left : 1U << sim_first_lane(left);
        for (int item = 0; item < access->op->items; item++)
            add_item(block->log, access, lanes, item, apply);
        left &= ~lanes;
    }
}
