// Which SM runs which block of a grid, and when. An SM has a *slot* for each block that it can hold
// at once, and a *wave* is as many blocks as fill all the slots of all the SMs.
#pragma once

#include "analysis/timing/occupancy.h"
#include "device/run.h"
#include "ui/queries/scheduler.h"

typedef struct {
    int sm, slot;
    float start, end;
} ScheduledBlock;

// Its times are in seconds if they were measured, and in waves for a model. Its owner frees it with
// schedule_free.
typedef struct {
    ScheduledBlock *blocks;
    int block_count;
    int sms;
    int slots;    // in each SM
    float length; // the time at which the last block ends
} Schedule;

// Models a schedule in which all blocks take the same time, and go to the SMs in round-robin order.
Schedule schedule_model(int blocks, int sms, int slots);
void schedule_free(Schedule *schedule);

// Plans a launch of block_times, in which each block spins for `nanoseconds` and records its SM and
// its times. The time must be 0 in the simulator, whose clock does not advance.
Plan schedule_plan(int blocks, int threads, int nanoseconds);

// A Schedule measured on the GPU, which the scheduler owns. The key's settings give the grid and
// the block, and its first number is the slots in an SM.
extern const QueryKind schedule_query;
