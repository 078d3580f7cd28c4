// Counts of the k-mers of a DNA string.
#include "ui/scenes/scenes.h"
#include "ui/settings/fill.h"
#include "ui/views/lanes.h"
#include "ui/views/overview.h"

#include <stdlib.h>

enum { RACY, ATOMIC, PRIVATE };
enum { DNA, BINS };
enum { FILL, CLEAR, COUNT };
enum { KMER };
enum { LANES_HEIGHT = 290, MOST_PRIVATE_THREADS = 1 << 18 };

static const char *const bases[] = {"A", "C", "G", "T"};

static int bin_count(const Settings *settings) {
    return 1 << 2 * settings->params[KMER];
}

// These limits ensure that device_run never times part of the grid first. Those blocks would run
// twice, and add to the bins twice.
static bool check(const Settings *settings, Error *error) {
    if (settings->block.x < WARP_SIZE)
        return error_set(error, ERROR_NOT_APPLICABLE,
                         "histogram needs a block of at least one warp, 32 threads");
    return settings->size.x >= settings->params[KMER] ||
           error_set(error, ERROR_BAD_VALUE, "a string of %s has no %d-mer",
                     text_plural((uint64_t)settings->size.x, "base").s, settings->params[KMER]);
}

static void plan(const Settings *settings, Plan *plan) {
    static const char *const names[] = {"histogram_racy", "histogram_atomic", "histogram_private"};
    int n = settings->size.x;
    int k = settings->params[KMER];
    int bins = bin_count(settings);
    int block = settings->block.x;
    bool is_private = settings->kernel == PRIVATE;
    int grid =
        is_private ? MIN(DIVIDE_UP(n, block), MOST_PRIVATE_THREADS / block) : DIVIDE_UP(n, block);
    *plan = (Plan){
        .buffers = {plan_vector("dna", n, WARP_SIZE, PTX_SIGNED, FILL),
                    plan_vector("bins", bins, 16, PTX_SIGNED, COUNT)},
        .buffer_count = 2,
        .launches = {fill_vector("fill_bases", DNA, n),
                     fill_vector("fill_zeros", BINS, bins),
                     {
                         .kernel = {.name = names[settings->kernel]},
                         .grid = {grid, 1, 1},
                         .block = settings->block,
                         .args = {arg_buffer(BINS), arg_buffer(DNA), arg_int(n), arg_int(k)},
                         .loop_iterations =
                             DIVIDE_UP(n, grid * block) + (is_private ? bins / block : 0),
                         .is_apart = true,
                         .blocks_meet = true,
                         .shared_bytes = is_private ? (uint32_t)bins * sizeof(int) : 0,
                     }},
        .launch_count = 3,
    };
    plan->buffers[DNA].element_bytes = 1;
}

static void arrange(Frame *frame, BufferLayout *layout, Box room, Point spare) {
    layout->panels[DNA].digits = 1;
    layout_pack(frame, layout, room, spare);
    layout->panels[DNA].names = bases;
    layout->panels[DNA].scale.high = 3;
    layout->panels[BINS].scale.high =
        2 * (float)frame->settings->size.x / (float)bin_count(frame->settings);
}

static Text name_of(const void *settings, uint64_t bin) {
    Text name = {0};
    for (int i = ((const Settings *)settings)->params[KMER] - 1; i >= 0; i--)
        text_append(&name, "%s", bases[bin >> 2 * i & 3]);
    return name;
}

static void draw_collisions(Frame *frame, Box box) {
    bool is_racy = frame->settings->kernel == RACY;
    Stepping stepping;
    WarpAccess shown[LANES_MOST_ACCESSES];
    int count = stepping_open_at(&stepping, frame, &frame->shown->settings,
                                 is_racy ? DOES_STORE : DOES_UPDATE)
                    ? lanes_choose(&stepping, shown)
                    : 0;
    if (count) {
        WarpAccess *write = &shown[count - 1];
        write->by_element = true;
        write->name = name_of;
        write->context = frame->settings;
        lanes_draw(frame, box, write);
    }
}

// The sum of the bins, or -1 while it is not known.
static int64_t sum_bins(Frame *frame) {
    Dim3 size = frame->run->plan.buffers[BINS].size;
    int *bins = memory_alloc((size_t)dim3_volume(size), sizeof *bins);
    int64_t sum = cells_read(frame, BINS, (Dim3){0}, size.x, size.y, bins) ? 0 : -1;
    for (int i = 0; sum >= 0 && i < bin_count(frame->settings); i++)
        sum += bins[i];
    free(bins);
    return sum;
}

static double updates_of(const Counts *counts) {
    return (double)(counts->work.global[SIM_STORE].values + counts->work.global[SIM_ATOMIC].values);
}

static double bytes_of(const Settings *settings) {
    return settings->size.x;
}

static void draw(Frame *frame) {
    const Settings *settings = frame->settings;
    Box box = frame->content;
    draw_collisions(frame, cut_top(&box, LANES_HEIGHT));
    cut_top(&box, GAP);
    const Counts *counts = overview_draw_in(frame,
                                            &(Overview){.metric = "Global updates",
                                                        .measure = updates_of,
                                                        .bytes = bytes_of,
                                                        .key_line = "bin]",
                                                        .hides_threads = true},
                                            box)
                               .shown;
    int64_t sum = sum_bins(frame);
    int64_t all = settings->size.x - settings->params[KMER] + 1;
    if (!counts || sum < 0)
        return;
    frame->caption = text_format("The bins add up to %s of %s", text_count((uint64_t)sum).s,
                                 text_plural((uint64_t)all, "k-mer").s);
    if (settings->kernel == RACY)
        text_append(&frame->caption,
                    sum < all
                        ? ": threads that meet at a bin write back the same count. n shows how."
                        : ", but only by luck. n shows why.");
    else if (settings->kernel == ATOMIC)
        text_append(&frame->caption, ": threads that meet at a bin take turns.");
    else
        text_append(&frame->caption, ". Threads meet in shared memory, and only %s global.",
                    text_format("%s atomics are", text_count((uint64_t)updates_of(counts)).s).s);
}

static void set_title(Frame *frame) {
    const Settings *settings = frame->settings;
    overview_set_title(frame,
                       text_format("Histogram: %s", histogram_scene.kernels[settings->kernel]).s,
                       text_format("n=%d k=%d", settings->size.x, settings->params[KMER]).s);
}

const Scene histogram_scene = {
    .name = "histogram",
    .summary = "k-mers of DNA, with lost updates and atomics",
    .kernels = (const char *const[]){"racy", "atomic", "private", NULL},
    .colors = (const char *const[]){"tint", NULL},
    .kernel = ATOMIC,
    .block = {64, 1, 1},
    .size = {128, 1, 1},
    .size_syntax = "BASES",
    .fewest_sides = 1,
    .most_sides = 1,
    .longest_side = 1 << 24,
    .has_flat_blocks = true,
    .params = {{.name = "kmer", .usual = 2, .least = 1, .most = 6}},
    .timed_sides = {1 << 18, 1 << 24},
    .check = check,
    .plan = plan,
    .draw = draw,
    .hints = {{"t", "kernel"}, {"n", "findings"}, {"r R", "k"}, {"a", "next warp"}, {"s", "step"}},
    .set_title = set_title,
    .arrange = arrange,
    .sum = "bin",
};
