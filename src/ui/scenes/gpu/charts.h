// The gpu scene's three charts. Each is a card, which is added to the frame's draw list.
#pragma once

#include "ui/scenes/gpu/schedule.h"
#include "ui/views/frame.h"

// The resources that can limit occupancy, as the screen names them.
extern const char *const charts_limit_names[LIMIT_COUNT];

// A kernel's occupancy with blocks of some number of threads.
typedef struct {
    int threads;
    Occupancy occupancy;
} OccupancyPoint;

// Draws occupancy against block size. The points are in rising order of threads, and the one that
// has `marked_threads` is marked.
void charts_draw_occupancy(DrawList *draw, Box box, const OccupancyPoint *points, int count,
                           int marked_threads);

// Draws how many blocks each resource alone would allow on an SM.
void charts_draw_limits(DrawList *draw, Box box, const char *heading, const Occupancy *occupancy);

// Draws each block in its SM's row, with time from left to right.
void charts_draw_schedule(DrawList *draw, Box box, const Schedule *schedule, bool is_measured);
