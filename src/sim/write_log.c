#include "sim/write_log.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_WRITES = 32768 };

static const SimRegion *region_of(const SimLaunch *launch, const SimPointerRoot *root) {
    uint64_t address = root->value;
    if (root->is_param)
        memcpy(&address, (const uint8_t *)launch->params + root->value, sizeof address);
    return sim_memory_region(launch->memory, address);
}

bool sim_can_defer_writes(const SimLaunch *launch) {
    const SimKernel *linked = launch->linked;
    const SimPointerRoot *roots = linked->roots.items;
    const SimPointerRoot *end = roots + linked->roots.count;
    for (const SimPointerRoot *written = roots; written < end; written++) {
        const SimRegion *region = written->is_written ? region_of(launch, written) : NULL;
        for (const SimPointerRoot *read = roots; region && read < end; read++)
            if (read->is_read && region_of(launch, read) == region)
                return false;
    }
    return launch->may_defer_writes && linked->can_defer_writes;
}

static void wait_for_turn(SimProgress *progress, int64_t place) {
    pthread_mutex_lock(&progress->lock);
    while (atomic_load(&progress->turn) != place)
        pthread_cond_wait(&progress->tick_has_moved, &progress->lock);
    pthread_mutex_unlock(&progress->lock);
}

static void pass_turn(SimProgress *progress, int64_t place) {
    pthread_mutex_lock(&progress->lock);
    atomic_store(&progress->turn, place);
    pthread_cond_broadcast(&progress->tick_has_moved);
    pthread_mutex_unlock(&progress->lock);
}

// Applies the writes of the batch at `place` in its turn. Returns false if they are dropped.
static bool apply_writes(SimWriteLog *log, int64_t place, int writes_end) {
    wait_for_turn(log->progress, place);
    bool is_kept = atomic_load(&log->progress->end) >= place;
    for (int i = log->applied_writes; i < writes_end && is_kept; i++)
        log->writes.items[i].apply(&log->writes.items[i]);
    log->applied_writes = writes_end;
    return is_kept;
}

// Applies the batches that have ended: all of them, or those whose turn has come.
static void apply_batches(SimWriteLog *log, bool may_wait) {
    for (; log->applied_batches < log->batches.count; log->applied_batches++) {
        SimEndedBatch batch = log->batches.items[log->applied_batches];
        if (!may_wait && atomic_load(&log->progress->turn) != batch.first)
            return;
        apply_writes(log, batch.first, batch.writes_end);
        pass_turn(log->progress, batch.end);
    }
    log->batches.count = log->applied_batches = 0;
    if (log->applied_writes == log->writes.count)
        log->writes.count = log->applied_writes = 0;
}

void sim_write_log_commit(SimBlock *block) {
    SimWriteLog *log = block->log;
    if (!log)
        return;
    apply_batches(log, true);
    block->log = apply_writes(log, log->first, log->writes.count) ? NULL : log;
    log->writes.count = log->applied_writes = 0;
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
        .first = log->first, .end = log->first + count, .writes_end = log->writes.count};
    apply_batches(log, false);
}

void sim_write_log_close(SimWriteLog *log) {
    apply_batches(log, true);
    free(log->writes.items);
    free(log->batches.items);
}

static void add_item(SimWriteLog *log, const SimAccess *access, SimLanes lanes, int item,
                     void (*apply)(const SimLoggedWrite *write)) {
    const SimOp *op = access->op;
    if (log->writes.count == log->writes.capacity)
        log->writes.items =
            memory_grow(log->writes.items, &log->writes.capacity, sizeof(SimLoggedWrite));
    SimLoggedWrite *write = &log->writes.items[log->writes.count++];
    write->apply = apply;
    write->op = op;
    write->bytes = sim_access_region(access, sim_first_lane(lanes))->bytes +
                   op->width / op->items * (uint32_t)item;
    write->lanes = lanes;
    memcpy(write->offsets, access->offsets, sizeof write->offsets);
    const void *values = sim_slot(access->warp, op->in[1 + item]);
    if (op->in[1 + item].bytes == 8)
        memcpy(write->values, values, sizeof write->values);
    else
        for (int lane = 0; lane < WARP_SIZE; lane++)
            write->values[lane] = ((const uint32_t *)values)[lane];
}

void sim_write_log_add(SimAccess *access, void (*apply)(const SimLoggedWrite *write)) {
    SimBlock *block = access->warp->block;
    SimLanes left = sim_access_lanes_in(access, PTX_SPACE_GLOBAL);
    if (left && block->log->writes.count >= MOST_WRITES)
        sim_write_log_commit(block);
    if (!block->log)
        return;
    block->has_written |= left != 0;
    access->lanes &= ~left;
    for (SimLanes lanes; left; left &= ~lanes) {
        lanes = access->region ? left : left & (0U - left);
        for (int item = 0; item < access->op->items; item++)
            add_item(block->log, access, lanes, item, apply);
    }
}
