// Which SM runs which block, and when.
#pragma once

#include "device/occupancy.h"
#include "device/run.h"
#include "queries/scheduler.h"

typedef struct {
    int sm, slot;
    float start, end;
} Stay;

// Its owner frees it.
typedef struct {
    Stay *stays; // by block
    int count, sms, slots;
    float length; // in seconds, or for a model in waves
} Schedule;

// Blocks that all take as long, dealt out in order.
Schedule schedule_model(int blocks, int sms, int slots);
void schedule_free(void *schedule);

// The launch of block_times. The simulator's clock stands still, so there a block must stay 0 ns.
void schedule_plan(Plan *plan, int blocks, int threads, int nanoseconds);

// A Schedule measured on the GPU. The key's first number is how many blocks an SM may hold, which
// the launch enforces by asking for shared memory.
extern const QueryKind schedule_query;
