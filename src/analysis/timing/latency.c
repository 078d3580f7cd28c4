// ptxas reorders instructions freely between two branches or barriers. So an instruction starts as
// soon as its operands are ready, but not before the last branch or barrier.
#include "analysis/timing/latency.h"

#include <stdlib.h>

enum { MOST_WARPS = SIM_MOST_BLOCK_THREADS / WARP_SIZE, BRANCH_DEPTH = 3 };

typedef struct {
    double *ready;       // by register: when its value can be used
    double floor;        // nothing starts before this
    double latest;       // the last start so far
    double busy, issued; // the time spent issuing: since `floor`, and in all
    double stored[2];    // the last store to global and to shared memory, which a load may not pass
    double copied;       // when its asynchronous copies will have arrived
    int turns;           // of an unrolled loop, since `floor`
} WarpClock;

typedef struct {
    const OpCost *costs;
    const double *latencies, *rates;
    const SimOp *ops;
    double alone; // how many times as long an instruction takes one scheduler as the whole card
    int loop_iterations;
} Scoreboard;

static double *ready_of(const WarpClock *warp, SimSlot slot) {
    return &warp->ready[slot.offset / sizeof(SimLanes)];
}

static double after_operand(const WarpClock *warp, SimSlot slot, double time) {
    return slot.bank == SIM_BANK_REGISTERS ? MAX(time, *ready_of(warp, slot)) : time;
}

static void catch_up(WarpClock *warp, double delay) {
    warp->floor = warp->latest = MAX(warp->latest, warp->floor + warp->busy) + delay;
    warp->busy = 0;
    warp->turns = 0;
}

static bool waits_for_all_copies(const PtxInstruction *source) {
    return source->opcode == PTX_CP &&
           (source->modifiers & PTX_MOD(WAIT_ALL) ||
            (source->modifiers & PTX_MOD(WAIT_GROUP) && !source->operands[0].value));
}

static void start_op(Scoreboard *board, WarpClock *warp, const SimOp *op) {
    const OpCost *cost = &board->costs[op - board->ops];
    double start = after_operand(warp, op->guard, warp->floor);
    double latency = cost->latency;
    for (int i = 0; i < op->in_count; i++)
        start = after_operand(warp, op->in[i], start);
    bool is_shared = op->space == PTX_SPACE_SHARED;
    if (op->access == SIM_LOAD && !strstr(op->source->mnemonic, ".nc"))
        start = MAX(start, warp->stored[is_shared]);
    if (op->access == SIM_STORE)
        warp->stored[is_shared] = start;
    if (op->access && (op->space == PTX_SPACE_GLOBAL || op->space == PTX_SPACE_GENERIC))
        latency = board->latencies[MIN(op->pattern, UINT16_MAX)];
    if (op->access && op->source->expanded_from == PTX_CP) {
        warp->copied = MAX(warp->copied, start + latency);
        latency = 0;
    }
    if (waits_for_all_copies(op->source))
        start = MAX(start, warp->copied);
    for (int i = 0; i < op->out_count; i++)
        *ready_of(warp, op->out[i]) = start + latency;
    // A copy between registers, or the like, is no instruction and waits for nothing.
    if (op->access || cost->seconds[UNIT_ISSUE] > 0)
        warp->latest = MAX(warp->latest, start);
    double busy = board->alone * MAX(cost->seconds[UNIT_ISSUE], cost->seconds[UNIT_TENSOR]);
    warp->busy += busy;
    warp->issued += busy;
    if (cost->branches) {
        warp->latest = MAX(warp->latest, start + latency);
        catch_up(warp, BRANCH_DEPTH * board->rates[LATENCY_FP32]);
    }
    if (op->control != SIM_JUMP || op->is_glue || op->source->is_later_part)
        return;
    board->loop_iterations += board->ops + op->target <= op;
    if (cost->overlapped_turns && ++warp->turns < cost->overlapped_turns)
        return;
    if (cost->is_predicated)
        warp->floor = start;
    else if (op->source->guard.kind != PTX_OPERAND_SINK)
        catch_up(warp, BRANCH_DEPTH * board->rates[LATENCY_FP32]);
}

// Has all warps wait for the slowest, and returns the time at which they go on.
static double meet(WarpClock *warps, int count, double delay) {
    double last = 0;
    double issued = 0;
    for (int i = 0; i < count; i++) {
        catch_up(&warps[i], delay);
        last = MAX(last, warps[i].floor);
        issued = MAX(issued, warps[i].issued);
    }
    for (int i = 0; i < count; i++) {
        warps[i].floor = warps[i].latest = last;
        warps[i].issued = issued;
    }
    return last;
}

BlockLatency latency_of(const LogContext *context, const BlockLog *block, const OpCost *costs,
                        const double *latencies, int64_t most_ops) {
    const SimKernel *linked = context->launch->linked;
    const GpuModel *card = context->card;
    Scoreboard board = {
        .costs = costs,
        .latencies = latencies,
        .rates = card->rates,
        .ops = linked->ops.items,
        .alone = 1 / (1e3 * card->gpu.clock_khz * costs_issue_seconds(card)),
    };
    int count = dim3_warps(context->launch->block);
    int barriers = 0;
    size_t registers = linked->register_bytes / sizeof(SimLanes) + 1;
    double *ready = memory_alloc(registers * (size_t)count, sizeof *ready);
    WarpClock warps[MOST_WARPS] = {0};
    for (int i = 0; i < count; i++)
        warps[i].ready = ready + registers * (size_t)i;
    int64_t ops = 0;
    for (const uint32_t *run = block->runs.items; run < block->runs.items + block->runs.count;
         run++) {
        if (*run == RUN_BARRIER) {
            meet(warps, count, card->rates[LATENCY_BARRIER]);
            barriers++;
            if (ops > most_ops)
                break;
            continue;
        }
        const SimOp *op = board.ops + *run / WARP_SIZE;
        do {
            start_op(&board, &warps[*run % WARP_SIZE], op);
            ops++;
        } while (op++->control == SIM_PLAIN);
    }
    double scale = block->totals.instructions / (double)MAX(ops, 1);
    double seconds = scale * meet(warps, count, 0);
    free(ready);
    return (BlockLatency){
        .seconds = seconds + card->rates[LATENCY_BLOCK],
        .waiting = MAX(seconds - scale * warps[0].issued, 0) + card->rates[LATENCY_BLOCK],
        .loop_iterations = (double)board.loop_iterations / count / (barriers + 1),
    };
}
