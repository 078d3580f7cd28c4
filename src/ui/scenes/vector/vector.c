// Vector addition, the first kernel that students meet.
#include "ui/scenes/scenes.h"
#include "ui/scenes/vector/host.h"
#include "ui/settings/fill.h"
#include "ui/views/overview.h"

enum { PLAIN, GRID_STRIDE, WIDE };
enum { A, B, C };
enum { MOST_STRIDING_THREADS = 1 << 18 };

static void plan(const Settings *settings, Plan *plan) {
    static const char *const names[] = {"vector_plain", "vector_grid_stride", "vector_wide"};
    int n = settings->size.x;
    int block = settings->block.x;
    int grid = DIVIDE_UP(n, settings->kernel == WIDE ? 4 * block : block);
    // The grid is too small on purpose, so that even a short vector needs the grid-stride loop.
    if (settings->kernel == GRID_STRIDE)
        grid = CLAMP(grid / 3, 1, MOST_STRIDING_THREADS / block);
    *plan = (Plan){
        .buffers = {plan_vector("a", n, WARP_SIZE, PTX_REAL, A),
                    plan_vector("b", n, WARP_SIZE, PTX_REAL, B),
                    plan_vector("c", n, WARP_SIZE, PTX_REAL, C)},
        .buffer_count = 3,
        .launches = {fill_numbers(A, n, 0, 9, false),
                     fill_numbers(B, n, 0, 9, false),
                     {
                         .kernel = {.name = names[settings->kernel]},
                         .grid = {grid, 1, 1},
                         .block = settings->block,
                         .args = {arg_buffer(C), arg_buffer(A), arg_buffer(B), arg_int(n)},
                         .loop_iterations = DIVIDE_UP(n, grid * block),
                         .is_apart = true,
                     }},
        .launch_count = 3,
    };
}

// For the plain kernel, selects the thread that has the last element. For the others, selects
// thread 0.
static Dim3 default_cell(const Settings *settings) {
    Plan planned = settings_plan(settings);
    int last = settings->kernel == PLAIN ? settings->size.x - 1 : 0;
    int block = settings->block.x;
    return launch_cell_of(plan_main_launch(&planned),
                          (LaunchThread){.block = last / block, .thread = last % block});
}

static void arrange(Frame *frame, BufferLayout *layout, Box room, Point spare) {
    layout_pack(frame, layout, room, spare);
    for (int i = A; i <= C; i++)
        layout->panels[i].scale.high = i == C ? 18 : 9;
}

static double threads_of(const Counts *counts) {
    return (double)counts->threads.total;
}

static double bytes_of(const Settings *settings) {
    return 3.0 * sizeof(float) * settings->size.x;
}

static void draw(Frame *frame) {
    const Counts *counts =
        overview_draw_in(
            frame,
            &(Overview){.metric = "Threads launched", .measure = threads_of, .bytes = bytes_of},
            frame->content)
            .shown;
    if (!counts)
        return;
    uint64_t elements = counts->work.global[SIM_STORE].bytes / sizeof(float);
    uint64_t threads = counts->threads.total;
    frame->caption = text_format("%s add%s %s: ", text_plural(threads, "thread").s,
                                 threads == 1 ? "s" : "", text_plural(elements, "pair").s);
    if (frame->settings->kernel == WIDE)
        text_append(&frame->caption, "each takes four at once, so all the loads are %s.",
                    text_plural(counts->work.global[SIM_LOAD].requests, "request").s);
    else if (elements > threads)
        text_append(&frame->caption, "each goes on by the whole grid, and takes up to %s.",
                    text_count(DIVIDE_UP(elements, threads)).s);
    else if (counts->threads.idle)
        text_append(
            &frame->caption, "the guard keeps %s of them from going past the end, and splits %s.",
            text_count(counts->threads.idle).s,
            counts->warps.divergent ? text_plural(counts->warps.divergent, "warp").s : "no warp");
    else
        text_append(&frame->caption,
                    "the blocks cover the vector exactly, so the guard stops none.");
}

static void set_title(Frame *frame) {
    overview_set_title(frame, "Vector addition", text_format("n=%d", frame->settings->size.x).s);
}

const Scene vector_scene = {
    .name = "vector",
    .summary = "vector addition, its guard, and the host's part",
    .kernels = (const char *const[]){"plain", "grid-stride", "wide", NULL},
    .colors = (const char *const[]){"tint", NULL},
    .block = {64, 1, 1},
    .size = {150, 1, 1},
    .size_syntax = "LENGTH",
    .fewest_sides = 1,
    .most_sides = 1,
    .longest_side = 1 << 25,
    .has_flat_blocks = true,
    .timed_sides = {1 << 20, 1 << 25},
    .fewest_timed_threads = 256,
    .plan = plan,
    .draw = draw,
    .hints =
        {{"t", "kernel"}, {"h", "host"}, {"s", "step"}, {"+ -", "block size"}, {"[ ]", "length"}},
    .set_title = set_title,
    .default_cell = default_cell,
    .arrange = arrange,
    .arithmetic = "add",
    .views = {&host_view},
};
