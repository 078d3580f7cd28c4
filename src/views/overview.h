// The result of a scene that has no picture of its own: its buffers, with one warp's first load and
// store marked, its source, and its kernels compared.
#pragma once

#include "queries/check.h"
#include "queries/timing.h"
#include "views/layout.h"

typedef struct {
    const char *metric; // what the kernels are compared by
    double (*measure)(const Counts *counts);
    double (*bytes)(const Settings *settings); // that any kernel has to move
    const char *key_line;                      // words of the source to keep in view, or NULL
    bool hides_threads;
    Text (*remark)(const Counts *counts); // after a kernel's figure; may be NULL
} Overview;

// Each kernel's counts. NULL where they are not known yet, or it can't take the block.
typedef struct {
    const Counts *of[MOST_TIMED_KERNELS], *shown;
} KernelCounts;

// The buffers alone, with the threads of one block unless their note is NULL.
void overview_draw_buffers(Frame *frame, Box box, const char *threads_note);

// The buffers go in one box, and the source and the comparison in the other.
KernelCounts overview_draw(Frame *frame, const Overview *overview, Box buffers, Box cards);

// The same, in the usual two columns of a box.
KernelCounts overview_draw_in(Frame *frame, const Overview *overview, Box box);

// "n=150   block 64   grid 3", after the sizes given.
void overview_set_title(Frame *frame, const char *title, const char *sizes);

// The mean over global loads and stores.
double overview_sectors(const Counts *counts);

// "2,431 GB/s"
Text overview_bandwidth(double bytes, double seconds);
