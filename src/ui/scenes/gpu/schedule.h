// Which SM runs which block, and when.
#pragma once

#include "analysis/timing/occupancy.h"
#include "device/run.h"
#include "ui/queries/scheduler.h"

typedef struct {
    int sm, slot;
    float start, end;
} Stay;

// The SM and times of every block of a grid. Its owner frees it with schedule_free.
typedef struct {
    Stay *stays; // by block
    int count, sms, slots;
    float length; // the total time: in seconds if measured, and in waves for a model
} Schedule;

// Models a schedule in which all blocks take the same time, and go to the SMs in round-robin order.
Schedule schedule_model(int blocks, int sms, int slots);
void schedule_free(void *schedule);

// Plans a launch of block_times, in which each block spins for `nanoseconds`. That must be 0 in the
// simulator, whose clock does not advance.
void schedule_plan(Plan *plan, int blocks, int threads, int nanoseconds);

// A Schedule measured on the GPU. The key's first number is how many blocks an SM may hold, which
// the launch enforces by asking for shared memory.
extern const QueryKind schedule_query;
