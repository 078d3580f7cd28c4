// BLAS's isamin: the index of the element with the least absolute value.
#include "ui/scenes/scenes.h"
#include "ui/settings/fill.h"
#include "ui/state/cursor.h"
#include "ui/views/flow_chart.h"
#include "ui/views/overview.h"

enum { INTERLEAVED, SEQUENTIAL, SHUFFLE, TEXTURE, WIDE };
enum { X, WHERE, LEAST, RESULT };
enum { FILL, SCAN, FINISH };
enum { INCX };
enum { MOST_WIDE_THREADS = 1 << 18, MOST_INPUTS = 1 << 27, TREE_HEIGHT = 340 };

static int64_t length_of(const Settings *settings) {
    return (int64_t)(settings->size.x - 1) * settings->params[INCX] + 1;
}

static bool check(const Settings *settings, Error *error) {
    int block = settings->block.x;
    if (block < WARP_SIZE || block & (block - 1))
        return error_set(error, ERROR_NOT_APPLICABLE,
                         "the tree needs a block that is a power of two, from 32 to 1,024");
    return length_of(settings) <= MOST_INPUTS ||
           error_set(error, ERROR_OVER_LIMIT, "x would have %s elements, limit %s",
                     text_count((uint64_t)length_of(settings)).s, text_count(MOST_INPUTS).s);
}

static void plan(const Settings *settings, Plan *plan) {
    static const char *const names[] = {"isamin_interleaved", "isamin_sequential", "isamin_shuffle",
                                        "isamin_texture", "isamin_wide"};
    int n = settings->size.x;
    int block = settings->block.x;
    int length = (int)length_of(settings);
    // The trees have a value a thread. With more, the loop would hide what the tree costs.
    int grid = settings->kernel == WIDE ? MIN(DIVIDE_UP(n, 4 * block), MOST_WIDE_THREADS / block)
                                        : DIVIDE_UP(n, block);
    int finishers = MIN(ROUND_UP(DIVIDE_UP(grid, 4), WARP_SIZE), SIM_MOST_BLOCK_THREADS);
    LaunchArg x = arg_buffer(X);
    x.texture_bytes = settings->kernel == TEXTURE ? (uint32_t)length * sizeof(float) : 0;
    *plan = (Plan){
        .buffers = {plan_vector("x", length, 22, PTX_REAL, FILL),
                    plan_vector("where", grid, 8, PTX_SIGNED, SCAN),
                    plan_vector("least", grid, 8, PTX_REAL, SCAN),
                    plan_vector("result", 1, 1, PTX_SIGNED, FINISH)},
        .buffer_count = 4,
        .launches = {fill_numbers(X, length, 10, 99, true),
                     {
                         .kernel = {.name = names[settings->kernel], .tile = block},
                         .grid = {grid, 1, 1},
                         .block = settings->block,
                         .args = {arg_buffer(LEAST), arg_buffer(WHERE), x, arg_int(n),
                                  arg_int(settings->params[INCX])},
                         .loop_iterations = DIVIDE_UP(n, grid * block) + 10,
                         .is_apart = true,
                     },
                     {
                         .kernel = {.name = "isamin_finish"},
                         .grid = {1, 1, 1},
                         .block = {finishers, 1, 1},
                         .args = {arg_buffer(RESULT), arg_buffer(LEAST), arg_buffer(WHERE),
                                  arg_int(grid)},
                         .loop_iterations = grid / finishers,
                         .is_apart = true,
                     }},
        .launch_count = 3,
        .followers = 1,
    };
}

static void arrange(Frame *frame, BufferLayout *layout, Box room, Point spare) {
    layout_pack(frame, layout, room, spare);
    layout->panels[X].scale.low = -99;
    layout->panels[X].scale.high = layout->panels[LEAST].scale.high = 99;
    layout->panels[WHERE].scale.high = layout->panels[RESULT].scale.high =
        (float)frame->settings->size.x;
}

static double divergence_of(const Counts *counts) {
    return (double)counts->work.branches.divergent;
}

static double bytes_of(const Settings *settings) {
    return sizeof(float) * (double)settings->size.x;
}

typedef struct {
    int steps, divergent;
    bool is_by_shuffles;
} TreeFacts;

// Draws the flow of the block in focus, with the path of the value that wins.
static TreeFacts draw_tree(Frame *frame, Box box) {
    const Flow *flow = flow_chart_ask(frame->shown, frame->from.queries, "", NULL);
    TreeFacts facts = {0};
    if (!flow || !flow->rows.count)
        return facts;
    int winner = flow_find(flow, "least", cursor_thread(frame->shown).block, ELEMENT_LAST_VALUE);
    flow_chart_draw(frame, box, &(FlowChart){.flow = flow, .selected = winner, .hides_idle = true});
    for (const FlowRow *row = flow->rows.items + 1; row < flow->rows.items + flow->rows.count;
         row++) {
        facts.steps++;
        facts.divergent += flow_row_divergent(flow, row);
        facts.is_by_shuffles |= row->is_by_shuffles;
    }
    return facts;
}

static void draw(Frame *frame) {
    Box box = frame->content;
    TreeFacts tree = draw_tree(frame, cut_top(&box, TREE_HEIGHT));
    cut_top(&box, GAP);
    KernelCounts counts =
        overview_draw_in(frame,
                         &(Overview){
                             .metric = "Divergent branches",
                             .measure = divergence_of,
                             .bytes = bytes_of,
                             .key_line = frame->settings->kernel == WIDE      ? "load_four"
                                         : frame->settings->kernel == SHUFFLE ? "shfl"
                                                                              : "+ s]",
                             .hides_threads = true,
                         },
                         box);
    int index;
    float value;
    if (!tree.steps || !cells_read(frame, RESULT, (Dim3){0}, 1, 1, &index) ||
        !cells_read(frame, X,
                    dim3_at((int64_t)index * frame->settings->params[INCX],
                            frame->run->plan.buffers[X].size),
                    1, 1, &value))
        return;
    frame->caption =
        text_format("The least magnitude is %s, at index %s counting from 0; BLAS says %s. ",
                    text_value(value < 0 ? -value : value).s, text_count((uint64_t)index).s,
                    text_count((uint64_t)index + 1).s);
    text_append(&frame->caption, "Warps diverge %s in this block's %d %s",
                text_plural((uint64_t)tree.divergent, "time").s, tree.steps,
                tree.is_by_shuffles ? "steps of shuffles" : "steps");
    double others = counts.shown ? divergence_of(counts.shown) - tree.divergent : 0;
    if (others > 0)
        text_append(&frame->caption, ", and %s elsewhere in the launch",
                    text_plural((uint64_t)others, "time").s);
    text_append(&frame->caption, ".");
}

static void set_title(Frame *frame) {
    const Settings *settings = frame->settings;
    overview_set_title(frame,
                       text_format("Reduction: %s", reduce_scene.kernels[settings->kernel]).s,
                       text_format("n=%d incx=%d", settings->size.x, settings->params[INCX]).s);
}

const Scene reduce_scene = {
    .name = "reduce",
    .summary = "isamin by a tree, with idle lanes and divergent warps",
    .kernels =
        (const char *const[]){"interleaved", "sequential", "shuffle", "texture", "wide", NULL},
    .colors = (const char *const[]){"tint", NULL},
    .block = {64, 1, 1},
    .size = {128, 1, 1},
    .size_syntax = "LENGTH",
    .fewest_sides = 1,
    .most_sides = 1,
    .longest_side = 1 << 26,
    .has_flat_blocks = true,
    .params = {{.name = "incx", .usual = 1, .least = 1, .most = 1024}},
    .timed_sides = {1 << 20, 1 << 26},
    .fewest_timed_threads = 256,
    .check = check,
    .plan = plan,
    .draw = draw,
    .hints = {{"t", "kernel"},
              {"+ -", "block size"},
              {"j", "next block"},
              {"s", "step"},
              {"r R", "incx"}},
    .set_title = set_title,
    .arrange = arrange,
    .sum = "v",
};
