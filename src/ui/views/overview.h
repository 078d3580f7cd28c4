// Draws the result view for a scene that has no special drawing: its buffers with one warp's first
// load and store marked, its source, and a comparison of its kernels.
#pragma once

#include "ui/queries/check.h"
#include "ui/views/layout.h"
#include "ui/views/times.h"

typedef struct {
    const char *metric; // what the kernels are compared by
    double (*measure)(const Counts *counts);
    double (*bytes)(const Settings *settings); // the bytes that any of the kernels must move
    const char *key_line;                      // text of a source line to keep in view, or NULL
    bool hides_threads;
    Text (*remark)(const Counts *counts); // text to follow a kernel's figure; may be NULL
} Overview;

// The counts of each kernel, and of the one that is shown. A pointer is NULL if the counts are not
// known yet, or if that kernel can't take the block.
typedef struct {
    const Counts *of[MOST_TIMED_KERNELS], *shown;
} KernelCounts;

// These begin a layout of the buffers, and draw it once it has been arranged. It has the threads of
// one block too, unless `threads_note` is NULL.
BufferLayout overview_begin(Frame *frame, const char *threads_note);
void overview_draw_buffers(Frame *frame, const BufferLayout *layout, const char *threads_note);

// Draws the buffers in `buffers`, and the source and the comparison of kernels in `cards`.
KernelCounts overview_draw(Frame *frame, const Overview *overview, Box buffers, Box cards);

// Calls overview_draw with `box` split into the usual two columns.
KernelCounts overview_draw_in(Frame *frame, const Overview *overview, Box box);

// Sets the title, and a subtitle such as "n=150   block 64   grid 3" that starts with `sizes`.
void overview_set_title(Frame *frame, const char *title, const char *sizes);

// Returns the mean number of sectors per request, over all accesses to global memory.
double overview_sectors(const Counts *counts);

// Formats a bandwidth, such as "2,431 GB/s".
Text overview_bandwidth(double bytes, double seconds);

// Returns a sentence that gives a kernel's modelled bandwidth and its limit, to stand beside a
// measured one. It is empty until the forecast is known.
Text overview_modelled(const Frame *frame, const KernelTimes *times, double bytes);
