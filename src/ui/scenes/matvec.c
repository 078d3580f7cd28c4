// A matrix times a vector, with a thread or a warp for each row.
#include "ui/scenes/scenes.h"
#include "ui/settings/fill.h"
#include "ui/views/overview.h"

enum { ROW_PER_THREAD, ROW_PER_WARP };
enum { A, X, Y };

static bool check(const Settings *settings, Error *error) {
    return settings->kernel == ROW_PER_THREAD || settings->block.x % WARP_SIZE == 0 ||
           error_set(error, ERROR_NOT_APPLICABLE,
                     "row-per-warp needs whole warps: a block that is a multiple of 32");
}

static void plan(const Settings *settings, Plan *plan) {
    int m = settings->size.x;
    int n = settings->size.y;
    int lanes = settings->kernel == ROW_PER_WARP ? WARP_SIZE : 1;
    Dim3 size = {n, m, 1};
    *plan = (Plan){
        .buffers = {{.name = "A",
                     .size = size,
                     .element_bytes = sizeof(float),
                     .writer = A,
                     .kind = PTX_REAL},
                    plan_vector("x", n, WARP_SIZE, PTX_REAL, X),
                    plan_vector("y", m, 16, PTX_REAL, Y)},
        .buffer_count = 3,
        .launches =
            {fill_matrix(settings, A, size, 3.0F / (float)m, 1.0F / (float)n, 0),
             fill_numbers(X, n, 0, 1, false),
             {
                 .kernel = {.name = lanes == 1 ? "matvec_row_per_thread" : "matvec_row_per_warp"},
                 .grid = {DIVIDE_UP(m * lanes, settings->block.x), 1, 1},
                 .block = settings->block,
                 .args = {arg_buffer(Y), arg_buffer(A), arg_buffer(X), arg_int(m), arg_int(n)},
                 .loop_iterations = DIVIDE_UP(n, lanes),
                 .is_apart = true,
             }},
        .launch_count = 3,
    };
}

static void arrange(Frame *frame, BufferLayout *layout, Box room, Point spare) {
    layout_pack(frame, layout, room, spare);
    layout->panels[A].scale.high = 4;
    layout->panels[X].scale.high = 1;
    layout->panels[Y].scale.high = 2 * (float)frame->settings->size.y;
}

static double sectors_of(const Counts *counts) {
    return (double)counts->work.global[SIM_LOAD].pieces;
}

static double bytes_of(const Settings *settings) {
    return sizeof(float) *
           ((double)settings->size.x * settings->size.y + settings->size.x + settings->size.y);
}

static void draw(Frame *frame) {
    KernelCounts by_kernel = overview_draw_in(
        frame, &(Overview){.metric = "Sectors loaded", .measure = sectors_of, .bytes = bytes_of},
        frame->content);
    if (!by_kernel.shown)
        return;
    bool is_by_warp = frame->settings->kernel == ROW_PER_WARP;
    const Counts *other = by_kernel.of[!is_by_warp];
    frame->caption =
        text_format("A warp reads %s of A, and the launch loads %s",
                    is_by_warp ? "along a row" : "down a column",
                    text_plural(by_kernel.shown->work.global[SIM_LOAD].pieces, "sector").s);
    if (other)
        text_append(&frame->caption, "; with a %s for each row, %s", is_by_warp ? "thread" : "warp",
                    text_count(other->work.global[SIM_LOAD].pieces).s);
    text_append(&frame->caption, ".");
}

static void set_title(Frame *frame) {
    overview_set_title(
        frame, "Matrix times vector",
        text_format("M=%d N=%d", frame->settings->size.x, frame->settings->size.y).s);
}

const Scene matvec_scene = {
    .name = "matvec",
    .summary = "a thread for each row against a warp for each row",
    .kernels = (const char *const[]){"row-per-thread", "row-per-warp", NULL},
    .colors = (const char *const[]){"tint", NULL},
    .block = {64, 1, 1},
    .size = {16, 32, 1},
    .size_syntax = "ROWSxCOLUMNS",
    .fewest_sides = 2,
    .most_sides = 2,
    .longest_side = 16384,
    .has_flat_blocks = true,
    .timed_sides = {512, 4096},
    .check = check,
    .plan = plan,
    .draw = draw,
    .hints =
        {{"t", "kernel"}, {"s", "step"}, {"w", "warp"}, {"+ -", "block size"}, {"[ ]", "size"}},
    .set_title = set_title,
    .arrange = arrange,
    .sum = "sum",
    .arithmetic = "add",
};
