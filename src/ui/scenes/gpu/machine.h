// The charts of a GPU: occupancy against block size, and the SMs over time.
#pragma once

#include "ui/scenes/gpu/schedule.h"
#include "ui/views/frame.h"

extern const char *const machine_limit_names[LIMIT_COUNT];

typedef struct {
    int threads;
    Occupancy occupancy;
} OccupancyPoint;

// The points are in rising order of threads, and `threads` is the one to mark.
void machine_draw_occupancy(Frame *frame, Box box, const OccupancyPoint *points, int count,
                            int threads);

// Draws how many blocks each resource alone would allow on an SM.
void machine_draw_limits(Frame *frame, Box box, const char *heading, const Occupancy *occupancy);

void machine_draw_schedule(Frame *frame, Box box, const Schedule *schedule, bool is_measured);
