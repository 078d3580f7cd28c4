// A *run* is one warp's pass through a basic block. This file goes through a block's runs with a
// scoreboard for each warp, which has the time at which each register's value is ready.
//
// ptxas reorders instructions freely between two branches or barriers. So the code between those is
// a stretch, in which an instruction starts as soon as its operands are ready, whatever its place.
// The stretch ends once its last instruction has started and there has been time to issue them all.
#include "analysis/timing/latency.h"

#include <stdlib.h>

enum {
    MOST_WARPS = SIM_MOST_BLOCK_THREADS / WARP_SIZE,
    BRANCH_DEPTH = 3, // a branch takes as long as this many dependent additions
};

// All times are in seconds from the start of the block.
typedef struct {
    double *ready;           // by register: when its value can be used
    double stretch_start;    // no instruction starts before this
    double last_start;       // the latest at which an instruction has started
    double stretch_issue;    // the time spent on issuing instructions, in this stretch
    double all_issue;        // the same, since the block began
    double global_store;     // when the last store to global memory started
    double shared_store;     // the same, for shared memory
    double copies_arrive;    // when all its asynchronous copies will have arrived
    int unrolled_iterations; // of a loop, in this stretch
} WarpScoreboard;

typedef struct {
    const SimOp *ops;
    const OpCost *costs;     // by operation
    const double *latencies; // by site, which is one of the kernel's loads, stores or atomics
    const double *rates;
    // The costs are for all of the GPU's schedulers together. A warp has only one, which takes this
    // many times as long.
    double schedulers;

    WarpScoreboard warps[MOST_WARPS];
    int warp_count;
    int64_t ops_timed;
    int barriers;
    int loop_iterations; // of all warps together
} BlockTimer;

// A predicate is the smallest kind of register, so its size is the unit of a register's index.
static double *ready_time(const WarpScoreboard *warp, SimSlot slot) {
    return &warp->ready[slot.offset / sizeof(SimLanes)];
}

// Returns `time`, or the time at which an operand is ready if that is later.
static double after_operand(const WarpScoreboard *warp, SimSlot slot, double time) {
    return slot.bank == SIM_BANK_REGISTERS ? MAX(time, *ready_time(warp, slot)) : time;
}

// Ends the warp's stretch, and starts the next after a delay.
static void end_stretch(WarpScoreboard *warp, double delay) {
    double end = MAX(warp->last_start, warp->stretch_start + warp->stretch_issue);
    warp->stretch_start = end + delay;
    warp->last_start = warp->stretch_start;
    warp->stretch_issue = 0;
    warp->unrolled_iterations = 0;
}

static void end_stretch_at_branch(const BlockTimer *timer, WarpScoreboard *warp) {
    end_stretch(warp, BRANCH_DEPTH * timer->rates[LATENCY_FP32]);
}

// Says whether an instruction is cp.async.wait_all, or cp.async.wait_group 0.
static bool waits_for_all_copies(const PtxInstruction *source) {
    if (source->opcode != PTX_CP)
        return false;
    if (source->modifiers & PTX_MOD(WAIT_ALL))
        return true;
    return (source->modifiers & PTX_MOD(WAIT_GROUP)) && source->operands[0].value == 0;
}

// Returns when an operation could start, as far as its operands and its stretch go.
static double earliest_start(const WarpScoreboard *warp, const SimOp *op) {
    double start = after_operand(warp, op->guard, warp->stretch_start);
    for (int i = 0; i < op->in_count; i++)
        start = after_operand(warp, op->in[i], start);
    return start;
}

// Returns when an access starts, if its operands are ready at `start`. A load may not pass an
// earlier store, which might be to the same address, unless it is marked .nc as being of read-only
// data.
static double order_access(WarpScoreboard *warp, const SimOp *op, double start) {
    double *last_store = op->space == PTX_SPACE_SHARED ? &warp->shared_store : &warp->global_store;
    if (op->access == SIM_STORE)
        *last_store = start;
    if (op->access == SIM_LOAD && *last_store > start && !strstr(op->source->mnemonic, ".nc"))
        return *last_store;
    return start;
}

// Returns how long the warp must wait for the result of an access that starts at `start`. Nothing
// waits for an asynchronous copy, whose arrival is noted instead.
static double access_latency(const BlockTimer *timer, WarpScoreboard *warp, const SimOp *op,
                             double start) {
    bool is_global = op->space == PTX_SPACE_GLOBAL || op->space == PTX_SPACE_GENERIC;
    double latency =
        is_global ? timer->latencies[log_site_of(op)] : timer->costs[op - timer->ops].latency;
    if (op->source->expanded_from != PTX_CP)
        return latency;
    warp->copies_arrive = MAX(warp->copies_arrive, start + latency);
    return 0;
}

// Times one of the kernel's own jumps. A conditional one ends the stretch, unless ptxas has taken
// it out by unrolling its loop, or has replaced it by guards, which the next instructions must wait
// for.
static void time_jump(BlockTimer *timer, WarpScoreboard *warp, const SimOp *op, double start) {
    const OpCost *cost = &timer->costs[op - timer->ops];
    bool goes_back = timer->ops + op->target <= op;
    if (goes_back)
        timer->loop_iterations++;

    if (cost->overlapped_iterations) {
        warp->unrolled_iterations++;
        if (warp->unrolled_iterations < cost->overlapped_iterations)
            return;
    }
    // A jump that is always taken has a SINK for its guard, and does not end the stretch.
    if (cost->is_predicated)
        warp->stretch_start = start;
    else if (op->source->guard.kind != PTX_OPERAND_SINK)
        end_stretch_at_branch(timer, warp);
}

// Enters one operation on a warp's scoreboard. Its `has_branch` is about its machine code, such as
// the slow path of a division.
static void time_op(BlockTimer *timer, WarpScoreboard *warp, const SimOp *op, const OpCost *cost) {
    double start = earliest_start(warp, op);
    double latency = cost->latency;
    if (op->access) {
        start = order_access(warp, op, start);
        latency = access_latency(timer, warp, op, start);
    }
    if (waits_for_all_copies(op->source))
        start = MAX(start, warp->copies_arrive);
    for (int i = 0; i < op->out_count; i++)
        *ready_time(warp, op->out[i]) = start + latency;

    // A copy between registers, or the like, is no instruction and holds nothing up.
    if (op->access || cost->seconds[UNIT_ISSUE] > 0)
        warp->last_start = MAX(warp->last_start, start);
    double issue = timer->schedulers * MAX(cost->seconds[UNIT_ISSUE], cost->seconds[UNIT_TENSOR]);
    warp->stretch_issue += issue;
    warp->all_issue += issue;

    if (cost->has_branch) {
        warp->last_start = MAX(warp->last_start, start + latency);
        end_stretch_at_branch(timer, warp);
    }
    if (op->control == SIM_JUMP && !op->is_glue && !op->source->is_later_part)
        time_jump(timer, warp, op, start);
}

// Times one warp's run of one basic block.
static void time_run(BlockTimer *timer, uint32_t run) {
    WarpScoreboard *warp = &timer->warps[log_run_warp(run)];
    for (uint32_t pc = log_run_pc(run);; pc++) {
        time_op(timer, warp, &timer->ops[pc], &timer->costs[pc]);
        timer->ops_timed++;
        if (timer->ops[pc].control != SIM_PLAIN)
            return;
    }
}

// Has all warps wait for the slowest and then for `delay`. Returns the time at which they go on.
// Each then counts as having issued as much as the busiest.
static double synchronise(BlockTimer *timer, double delay) {
    double time = 0;
    double most_issue = 0;
    for (int i = 0; i < timer->warp_count; i++) {
        WarpScoreboard *warp = &timer->warps[i];
        end_stretch(warp, delay);
        time = MAX(time, warp->stretch_start);
        most_issue = MAX(most_issue, warp->all_issue);
    }

    for (int i = 0; i < timer->warp_count; i++) {
        WarpScoreboard *warp = &timer->warps[i];
        warp->stretch_start = time;
        warp->last_start = time;
        warp->all_issue = most_issue;
    }
    return time;
}

// Times a block's runs, up to the first barrier after `most_ops` operations.
static void time_runs(BlockTimer *timer, const BlockLog *block, int64_t most_ops) {
    for (int i = 0; i < block->runs.count; i++) {
        uint32_t run = block->runs.items[i];
        if (run != RUN_BARRIER) {
            time_run(timer, run);
            continue;
        }
        synchronise(timer, timer->rates[LATENCY_BARRIER]);
        timer->barriers++;
        if (timer->ops_timed > most_ops)
            return;
    }
}

// Returns how long a block would take with an SM to itself. If only the start of its log is timed,
// that is scaled up to all its instructions.
BlockLatency latency_of(const LogContext *context, const BlockLog *block, const OpCost *costs,
                        const double *latencies, int64_t most_ops) {
    const SimKernel *linked = context->launch->linked;
    const GpuModel *model = context->model;
    BlockTimer timer = {
        .ops = linked->ops.items,
        .costs = costs,
        .latencies = latencies,
        .rates = model->rates,
        .schedulers = 1 / (gpu_model_hertz(model) * costs_issue_seconds(model)),
        .warp_count = dim3_warps(context->launch->block),
    };
    size_t registers = linked->register_bytes / sizeof(SimLanes) + 1;
    double *ready = memory_alloc(registers * (size_t)timer.warp_count, sizeof *ready);
    for (int i = 0; i < timer.warp_count; i++)
        timer.warps[i].ready = ready + registers * (size_t)i;

    time_runs(&timer, block, most_ops);
    double timed_seconds = synchronise(&timer, 0);
    free(ready);

    double scale = block->totals.instructions / (double)MAX(timer.ops_timed, 1);
    double seconds = scale * timed_seconds;
    double issuing = scale * timer.warps[0].all_issue;
    return (BlockLatency){
        .seconds = seconds + model->rates[LATENCY_BLOCK],
        .waiting = MAX(seconds - issuing, 0) + model->rates[LATENCY_BLOCK],
        .loop_iterations = (double)timer.loop_iterations / timer.warp_count / (timer.barriers + 1),
    };
}
