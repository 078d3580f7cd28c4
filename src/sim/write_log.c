#include "sim/write_log.h"

#include <sched.h>
#include <string.h>
#include <time.h>

enum { MOST_WRITES = 8192, YIELDS_BEFORE_SLEEP = 2000 };

static const SimRegion *region_of(const SimLaunch *launch, const SimPointerRoot *root) {
    uint64_t address = root->value;
    if (root->is_param)
        memcpy(&address, (const uint8_t *)launch->params + root->value, sizeof address);
    return sim_memory_region(launch->memory, address);
}

bool sim_can_defer_writes(const SimLaunch *launch) {
    const SimKernel *linked = launch->linked;
    const SimPointerRoot *roots = linked->roots.items, *end = roots + linked->roots.count;
    for (const SimPointerRoot *written = roots; written < end; written++) {
        const SimRegion *region = written->is_written ? region_of(launch, written) : NULL;
        for (const SimPointerRoot *read = roots; region && read < end; read++)
            if (read->is_read && region_of(launch, read) == region)
                return false;
    }
    return launch->may_defer_writes && linked->can_defer_writes;
}

// The wait is mostly shorter than the system would take to wake a thread.
static void wait_for_turn(const SimWriteLog *log) {
    for (int tries = 0; atomic_load(log->turn) != log->first;)
        if (tries < YIELDS_BEFORE_SLEEP && ++tries)
            sched_yield();
        else
            nanosleep(&(struct timespec){.tv_nsec = 200000}, NULL);
}

void sim_write_log_commit(SimBlock *block) {
    SimWriteLog *log = block->log;
    if (!log)
        return;
    wait_for_turn(log);
    bool is_dropped = atomic_load(log->end) < log->first;
    for (int i = 0; i < log->writes.count && !is_dropped; i++)
        log->writes.items[i].apply(&log->writes.items[i]);
    log->writes.count = 0;
    block->log = is_dropped ? log : NULL;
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
