#include "analysis/replay/replay.h"

#include "analysis/counts/counters.h"
#include "sim/access_check.h"

#include <stdlib.h>

enum { MOST_SNAPSHOTS = 48, SNAPSHOT_BYTES = 1 << 29, FIRST_INTERVAL = 2048 };

// An entry in the log of global writes. `bytes` holds the value that is not in memory: the old
// value while the write is done, and the new value while it is undone.
typedef struct {
    uint8_t *at;
    int tick;
    uint16_t thread, width;
    uint8_t bytes[SIM_WIDEST_ACCESS];
} Write;

typedef struct {
    int tick, writes;
    Lockstep lockstep;
} Position;

typedef struct {
    Position position;
    void *block, *origins;
} Snapshot;

struct Replay {
    SimLaunch launch;
    SimObserver observer;
    SimBlock *block;
    SharedOrigins *origins;
    Position now;
    ReplayWatcher watcher;
    Outline outline;
    ARRAY(Write) writes;
    SharedArrays shared;
    const SimRegion *sources[MOST_SHARED_ARRAYS];
    SimLanes working[SIM_MOST_BLOCK_THREADS / WARP_SIZE],
        writing[SIM_MOST_BLOCK_THREADS / WARP_SIZE];
    Snapshot snapshots[MOST_SNAPSHOTS];
    int snapshot_count, interval;
};

static void log_writes(Replay *replay, const SimAccess *access) {
    FOR_LANES (lane, sim_access_lanes_in(access, PTX_SPACE_GLOBAL)) {
        if (replay->now.writes == replay->writes.count)
            ARRAY_PUSH(&replay->writes);
        Write *write = &replay->writes.items[replay->now.writes++];
        *write = (Write){
            .at = sim_access_bytes(access, lane),
            .tick = replay->now.tick,
            .thread = (uint16_t)(access->warp->index * WARP_SIZE + lane),
            .width = (uint16_t)access->op->width,
        };
        memcpy(write->bytes, write->at, write->width);
    }
}

static void on_access(void *self, const SimAccess *access) {
    Replay *replay = self;
    origins_note(replay->origins, access);
    if (replay->watcher.access)
        replay->watcher.access(replay->watcher.self, access);
    if (access->op->access != SIM_LOAD)
        log_writes(replay, access);
}

static void on_bad_access(void *self, const SimFault *fault) {
    Replay *replay = self;
    if (replay->watcher.bad_access)
        replay->watcher.bad_access(replay->watcher.self, fault);
    replay->origins->pending[fault->thread].is_stray = fault->op->access == SIM_LOAD;
}

static void on_barrier(void *self, const SimBlock *block) {
    (void)block;
    ((Replay *)self)->origins->barriers++;
}

static bool take(Replay *replay, LockstepTick turn) {
    if (turn.begins_statement)
        origins_begin_statement(replay->origins, replay->block);
    if (replay->watcher.turn)
        replay->watcher.turn(replay->watcher.self, replay->now.tick, &turn);
    bool fine = lockstep_take(&replay->now.lockstep, turn);
    replay->now.tick++;
    return fine;
}

static void free_snapshot(Snapshot *snapshot) {
    free(snapshot->block);
    free(snapshot->origins);
}

// When the snapshots are full, every second one is dropped and the interval between them doubles.
static void take_snapshot(Replay *replay) {
    if (replay->snapshot_count ==
        2 * (int)CLAMP(SNAPSHOT_BYTES / 2 / replay->block->size, 1, MOST_SNAPSHOTS / 2)) {
        for (int i = 0; i < replay->snapshot_count / 2; i++) {
            free_snapshot(&replay->snapshots[2 * i + 1]);
            replay->snapshots[i] = replay->snapshots[2 * i];
        }
        replay->snapshot_count /= 2;
        replay->interval *= 2;
    }
    const SimBlock *block = replay->block;
    replay->snapshots[replay->snapshot_count++] = (Snapshot){
        .position = replay->now,
        .block = memcpy(memory_alloc(1, block->size), block, block->size),
        .origins =
            memcpy(memory_alloc(1, origins_size(block)), replay->origins, origins_size(block)),
    };
}

// What the first run keeps while it makes the outline.
typedef struct {
    Replay *replay;
    const SimObserver *outer;

    uint8_t *loops;
    SharedUsage *usage;
    Statement *statement;
    bool has_waiters; // some threads wait at a barrier
    bool is_computed[SIM_MOST_VARIABLES];
} FirstRun;

static void first_run_turn(void *self, int tick, const LockstepTick *turn) {
    FirstRun *first_run = self;
    Outline *outline = &first_run->replay->outline;
    const SimKernel *linked = first_run->replay->launch.linked;
    int pc = (int)(turn->op - linked->ops.items);
    if (turn->begins_statement) {
        Statement last = first_run->statement ? *first_run->statement : (Statement){0};
        first_run->statement = ARRAY_PUSH(&outline->statements);
        // A called function is in a loop if its caller is.
        unsigned loop = (pc < (int)linked->entry ? last.does : first_run->loops[pc]) & DOES_LOOP;
        *first_run->statement =
            (Statement){.start = tick, .place = turn->op->place, .does = loop, .after = last.after};
        bool still_waits = false;
        for (int i = 0; i < turn->warp->block->warp_count; i++)
            for (int j = 0; j < turn->warp->block->warps[i].group_count; j++)
                still_waits |= turn->warp->block->warps[i].groups[j].wait == SIM_AT_BARRIER;
        first_run->statement->after.barriers += first_run->has_waiters && !still_waits;
        first_run->has_waiters = still_waits;
    }
    Statement *statement = first_run->statement;
    // If the warps run apart, the first one's loop counts the phases.
    bool leads = first_run->replay->now.lockstep.order == WARPS_TOGETHER || turn->warp->index == 0;
    int flops = counters_flops_of(turn->op);
    statement->after.flops += (uint64_t)(flops * sim_lane_count(turn->lanes));
    statement->after.math_statements += flops && !(statement->does & DOES_MATH);
    first_run->has_waiters |= turn->op->control == SIM_BARRIER;
    statement->does |= (flops ? DOES_MATH : 0) | (leads ? first_run->loops[pc] & DOES_TURN : 0) |
                       (turn->op->control == SIM_BARRIER ? DOES_WAIT : 0);
}

static void first_run_access(void *self, const SimAccess *access) {
    FirstRun *first_run = self;
    Replay *replay = first_run->replay;
    if (first_run->outer)
        first_run->outer->access(first_run->outer->self, access);
    SimLanes global = sim_access_lanes_in(access, PTX_SPACE_GLOBAL);
    SimLanes shared = sim_access_lanes_in(access, PTX_SPACE_SHARED);
    bool loads = access->op->access == SIM_LOAD;
    first_run->statement->does |= (global ? loads ? DOES_LOAD : DOES_STORE : 0) |
                                  (shared ? loads ? DOES_READ : DOES_WRITE : 0);
    first_run->statement->does |= access->op->access == SIM_ATOMIC ? DOES_UPDATE : 0;
    replay->working[access->warp->index] |= global;
    replay->writing[access->warp->index] |= loads ? 0 : global;
    shared_usage_note(first_run->usage, access);
    uint64_t values = loads ? (uint64_t)sim_lane_count(global) : 0;
    first_run->statement->after.values += values;
    first_run->statement->after.bytes += values * access->op->width;
    FOR_LANES (lane, loads ? 0 : shared) {
        ptrdiff_t variable = sim_access_region(access, lane) - replay->block->variables;
        for (uint32_t byte = 0; byte < access->op->width; byte += ORIGINS_UNIT)
            first_run->is_computed[variable] |=
                origins_at(replay->origins, sim_access_region(access, lane),
                           access->offsets[lane] + byte)
                    .kind == ORIGIN_COMPUTED;
    }
}

static void note_shared_arrays(Replay *replay, const FirstRun *first_run) {
    replay->shared = shared_usage_close(first_run->usage);
    for (int i = 0; i < replay->shared.count; i++) {
        SimRegion *region = &replay->shared.list[i].region;
        region->bytes = replay->block->shared + region->offset;
        bool is_copy = !first_run->is_computed[sim_variable_index((uint32_t)region->address)];
        for (uint32_t at = 0; is_copy && at < region->size && !replay->sources[i];
             at += ORIGINS_UNIT)
            replay->sources[i] = origins_at(replay->origins, region, at).region;
    }
}

static void note_computed_arrays(Replay *replay, const FirstRun *first_run) {
    for (int variable = 0; variable < replay->launch.linked->variables.count; variable++) {
        if (!first_run->is_computed[variable])
            continue;
        origins_set_computed(replay->origins, replay->block, variable);
        for (int i = 0; i < replay->snapshot_count; i++)
            origins_set_computed(replay->snapshots[i].origins, replay->block, variable);
    }
}

static bool is_at_limit(const Replay *replay) {
    return replay->now.tick >= REPLAY_MOST_TICKS || replay->writes.count >= REPLAY_MOST_WRITES ||
           replay->outline.statements.count >= REPLAY_MOST_STATEMENTS;
}

static bool run_first(Replay *replay, const SimLaunch *launch, Error *error) {
    FirstRun first_run = {
        .replay = replay,
        .outer = launch->observer,
        .loops = outline_find_loops(launch->linked),
        .usage = shared_usage_open(launch, launch->linked),
    };
    Outline *outline = &replay->outline;
    replay->watcher =
        (ReplayWatcher){.self = &first_run, .turn = first_run_turn, .access = first_run_access};
    bool fine = true;
    while (fine && !is_at_limit(replay)) {
        if (replay->now.tick % replay->interval == 0)
            take_snapshot(replay);
        Lockstep before = replay->now.lockstep;
        LockstepTick turn = lockstep_next(&replay->now.lockstep, replay->block);
        if (!turn.warp) {
            replay->now.lockstep = before;
            break;
        }
        if (!take(replay, turn)) {
            SimFaultKind kind = replay->block->fault.kind;
            fine = kind == SIM_FAULT_ASSERT || kind == SIM_FAULT_TRAP ||
                   sim_fault_error(&replay->block->fault, launch->linked, error);
            break;
        }
        if (turn.begins_statement && sim_is_cancelled(launch))
            fine = error_set(error, ERROR_CANCELLED, "cancelled");
    }
    for (int i = 0; i < replay->block->warp_count; i++)
        if (replay->block->warps[i].live)
            outline->ending = is_at_limit(replay) ? OUTLINE_CUT : OUTLINE_STUCK;
    outline->ticks = replay->now.tick;
    outline_finish(outline);
    note_shared_arrays(replay, &first_run);
    note_computed_arrays(replay, &first_run);
    replay->watcher = (ReplayWatcher){0};
    free(first_run.loops);
    return fine;
}

Replay *replay_open(const SimLaunch *launch, int64_t block, WarpOrder order, Error *error) {
    Replay *replay = memory_alloc(1, sizeof *replay);
    replay->observer = (SimObserver){
        .self = replay, .access = on_access, .barrier = on_barrier, .bad_access = on_bad_access};
    replay->launch = *launch;
    replay->launch.observer = &replay->observer;
    replay->launch.cancel = NULL;
    replay->launch.has_wild_faults = false;
    replay->interval = FIRST_INTERVAL;
    replay->block = sim_block_open(&replay->launch);
    replay->origins = memory_alloc(1, origins_size(replay->block));
    replay->now.lockstep.order = order;
    sim_block_start(replay->block, block);
    if (run_first(replay, launch, error))
        return replay;
    replay_close(replay);
    return NULL;
}

void replay_close(Replay *replay) {
    if (!replay)
        return;
    for (int i = 0; i < replay->snapshot_count; i++)
        free_snapshot(&replay->snapshots[i]);
    outline_free(&replay->outline);
    sim_block_close(replay->block);
    free(replay->writes.items);
    free(replay->origins);
    free(replay);
}

const Outline *replay_outline(const Replay *replay) {
    return &replay->outline;
}

const SimBlock *replay_block(const Replay *replay) {
    return replay->block;
}

const SharedOrigins *replay_origins(const Replay *replay) {
    return replay->origins;
}

static void restore(Replay *replay, const Snapshot *snapshot) {
    for (int *done = &replay->now.writes; *done != snapshot->position.writes;) {
        Write *write =
            &replay->writes.items[*done > snapshot->position.writes ? --*done : (*done)++];
        memory_swap(write->at, write->bytes, write->width);
    }
    memcpy(replay->block, snapshot->block, replay->block->size);
    memcpy(replay->origins, snapshot->origins, origins_size(replay->block));
    replay->now = snapshot->position;
}

static void run_to(Replay *replay, int tick) {
    while (replay->now.tick < tick)
        take(replay, lockstep_next(&replay->now.lockstep, replay->block));
}

void replay_seek(Replay *replay, int tick) {
    const Snapshot *nearest =
        &replay->snapshots[MIN(tick / replay->interval, replay->snapshot_count - 1)];
    if (tick < replay->now.tick || nearest->position.tick > replay->now.tick)
        restore(replay, nearest);
    run_to(replay, tick);
}

void replay_watch(Replay *replay, Ticks ticks, ReplayWatcher watcher) {
    replay_seek(replay, ticks.from);
    replay->watcher = watcher;
    run_to(replay, ticks.to);
    replay->watcher = (ReplayWatcher){0};
}

const SharedArrays *replay_shared(const Replay *replay) {
    return &replay->shared;
}

const SimRegion *replay_source_of(const Replay *replay, int shared) {
    return replay->sources[shared];
}

bool replay_has_output(const Replay *replay, int thread) {
    return replay->writing[thread / WARP_SIZE] >> thread % WARP_SIZE & 1;
}

bool replay_writer_of(const Replay *replay, const void *bytes, int *tick, int *thread) {
    for (int i = replay->writes.count - 1; i >= 0; i--) {
        const Write *write = &replay->writes.items[i];
        if ((uintptr_t)bytes - (uintptr_t)write->at < write->width) {
            *tick = write->tick;
            *thread = write->thread;
            return true;
        }
    }
    return false;
}

bool replay_is_idle(const Replay *replay, int thread) {
    return !(replay->working[thread / WARP_SIZE] >> thread % WARP_SIZE & 1);
}

const uint8_t *replay_write(const Replay *replay, int index, int *width) {
    if (index >= replay->now.writes)
        return NULL;
    *width = replay->writes.items[index].width;
    return replay->writes.items[index].at;
}
