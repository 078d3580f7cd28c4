// Matrix multiplication: A on the left, B above, and C where A's rows meet B's columns.
#include "ui/scenes/matmul/matmul.h"

#include "base/half.h"
#include "ui/queries/check.h"
#include "ui/scenes/matmul/floor_grid.h"
#include "ui/scenes/matmul/speeds.h"
#include "ui/settings/fill.h"
#include "ui/state/cursor.h"
#include "ui/views/owners.h"
#include "ui/views/provenance.h"
#include "ui/views/source.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

enum { NAIVE = MATMUL_NAIVE, TILED = MATMUL_TILED, SWAPPED = MATMUL_SWAPPED };
enum { A = MATMUL_A, B = MATMUL_B, C = MATMUL_C };

static bool is_tiled(const Settings *settings) {
    return settings->kernel == TILED;
}

static const Bug bugs[] = {
    {
        .name = "no-load-barrier",
        .summary = "With no barrier after the load, a thread can use a tile that is half filled.",
        .files = {[TILED] = "broken_no_load_barrier"},
    },
    {
        .name = "no-use-barrier",
        .summary = "With no barrier after the sums, a thread can refill a tile that is in use.",
        .files = {[TILED] = "broken_no_use_barrier"},
    },
    {
        .name = "early-return",
        .summary = "Threads past the edge return before they have loaded their part of the tiles.",
        .files = {[TILED] = "broken_early_return"},
    },
    {
        .name = "no-guard",
        .summary = "With no bounds checks, threads at the edges reach past their rows and arrays.",
        .files = {"broken_naive_no_guard", "broken_tiled_no_guard"},
    },
    {
        .name = "floor-grid",
        .summary = "The grid is rounded down, so the last rows and columns have no threads.",
        .host = "src/ui/scenes/matmul/floor_grid.h",
    },
    {0},
};

static Launch product(const Settings *settings, int input_bytes) {
    static const char *const names[] = {"matmul_naive", "matmul_tiled", "matmul_swapped"};
    int m = settings->size.x;
    int k = settings->size.y;
    int n = settings->size.z;
    const Bug *bug = settings_bug(settings);
    Launch launch = matmul_is_rung(settings)
                        ? matmul_rung_launch(settings)
                        : (Launch){
                              .kernel =
                                  {
                                      .name = names[settings->kernel],
                                      .file = bug ? bug->files[settings->kernel] : NULL,
                                      .tile = is_tiled(settings) ? settings->block.x : 0,
                                  },
                              .block = settings->block,
                              .is_swapped = settings->kernel == SWAPPED,
                          };
    Dim3 patch = launch_patch(&launch);
    launch.grid = bug && bug->host ? (Dim3){blocks_for(n, patch.x), blocks_for(m, patch.y), 1}
                                   : dim3_cover((Dim3){n, m, 1}, patch);
    const LaunchArg args[] = {arg_per_row(arg_buffer(C), (int64_t)sizeof(float) * patch.y * n),
                              arg_per_row(arg_buffer(A), (int64_t)input_bytes * patch.y * k),
                              arg_buffer(B),
                              arg_per_row(arg_int(m), -patch.y),
                              arg_int(k),
                              arg_int(n)};
    memcpy(launch.args, args, sizeof args);
    // Each multiply-add costs less in a kernel whose threads compute several outputs.
    launch.loop_iterations = k * MAX(launch_cells_per_thread(&launch) / 2, 1);
    launch.has_bands = true;
    return launch;
}

static void plan(const Settings *settings, Plan *plan) {
    int m = settings->size.x;
    int k = settings->size.y;
    int n = settings->size.z;
    int bytes = matmul_takes_halves(settings) ? sizeof(uint16_t) : sizeof(float);
    *plan = (Plan){
        .buffers = {{.name = "A",
                     .size = {k, m, 1},
                     .element_bytes = bytes,
                     .writer = A,
                     .kind = PTX_REAL},
                    {.name = "B",
                     .size = {n, k, 1},
                     .element_bytes = bytes,
                     .writer = B,
                     .kind = PTX_REAL},
                    {.name = "C",
                     .size = {n, m, 1},
                     .element_bytes = sizeof(float),
                     .writer = C,
                     .kind = PTX_REAL}},
        .buffer_count = 3,
        .launch_count = 3,
    };
    // The waves in A and B have the same frequency along K, which gives the product a visible
    // pattern.
    plan->launches[A] =
        fill_matrix(settings, A, plan->buffers[A].size, 3.0F / (float)m, 2.0F / (float)k, 0.25);
    plan->launches[B] =
        fill_matrix(settings, B, plan->buffers[B].size, 2.0F / (float)k, 4.0F / (float)n, -0.125);
    if (matmul_takes_halves(settings))
        plan->launches[A].kernel = plan->launches[B].kernel =
            (Kernel){.name = "fill_halves", .file = "fill_matrix"};
    plan->launches[C] = product(settings, bytes);
}

// Sets a size of two and a half blocks in each dimension, so that the edge blocks are partial. A
// block of one thread is enlarged, because a race needs two threads.
static void make_harmful(Settings *settings) {
    if (dim3_volume(settings->block) == 1)
        settings->block = (Dim3){4, 4, 1};
    Plan planned = settings_plan(settings);
    Dim3 patch = launch_patch(plan_main_launch(&planned));
    settings->size = (Dim3){5 * patch.y / 2, 5 * MIN(patch.x, patch.y) / 2, 5 * patch.x / 2};
}

static double flops(const Settings *settings) {
    return 2 * (double)dim3_volume(settings->size);
}

static Dim3 default_cell(const Settings *settings) {
    return (Dim3){.x = settings->size.z * 11 / 20, .y = settings->size.x * 9 / 20};
}

typedef struct {
    Frame *frame;
    int m, k, n;
    const Launch *launch;
    Dim3 block, point; // the size of a block's patch of C, and the selected cell
    BufferLayout layout;
} Matmul;

static Color color_of(const Theme *theme, int matrix) {
    return matrix == A ? theme->blue : matrix == B ? theme->vermilion : theme->green;
}

static PaintScale scale_of(const Frame *frame, int matrix) {
    const Theme *theme = frame->theme;
    PaintScale scale = {.kind = frame->shown->colors,
                        .low = 0,
                        .high = 4,
                        .from = theme->card,
                        .to = theme_tint(theme, color_of(theme, matrix), 0.5F)};
    if (matrix == C) {
        // Nearly all sums of K products of the inputs fall within this range.
        float k = (float)frame->settings->size.y;
        float spread = k + 5 * sqrtf(k);
        scale.low = MAX(floorf(4 * k - spread), 0);
        scale.high = ceilf(4 * k + spread);
    }
    return scale;
}

static void arrange(Frame *frame, BufferLayout *layout, Box room, Point spare) {
    for (int i = A; i <= C; i++) {
        layout->panels[i].scale = scale_of(frame, i);
        layout->panels[i].tile = is_tiled(frame->settings) ? frame->settings->block.x : 0;
    }
    layout_product(frame, layout, room, spare, (int[]){A, B, C});
}

// Outlines a rectangle of a matrix's cells, in a way that is visible on any colour scale.
static void mark(Matmul *matmul, int matrix, int col, int row, int cols, int rows, float line) {
    Frame *frame = matmul->frame;
    const CellArea *area = &matmul->layout.panels[matrix].area;
    if (box_is_empty(cells_box(area)))
        return;
    Box span = box_inset(cells_span(area, col, row, cols, rows), -line / 2, -line / 2);
    if (frame->shown->colors != SCALE_TINT)
        cells_mark(frame, area, box_inset(span, -2, -2),
                   (Shape){.stroke = frame->theme->card, .line = line + 4});
    cells_mark(frame, area, span, (Shape){.stroke = color_of(frame->theme, matrix), .line = line});
}

static void mark_reads(Matmul *matmul, bool has_provenance) {
    Dim3 at = matmul->point;
    Dim3 block = matmul->block;
    int col = at.x - at.x % block.x;
    int row = at.y - at.y % block.y;
    if (is_tiled(matmul->frame->settings)) {
        int first;
        int end;
        int tile = block.x;
        axis_visible(&matmul->layout.panels[A].area.x, &first, &end);
        int each = tile * matmul->layout.panels[A].area.x.cell >= 16 ? tile : matmul->k;
        for (int k = first - first % each; k < end; k += each) {
            mark(matmul, A, k, row, MIN(each, matmul->k - k), MIN(tile, matmul->m - row), 4);
            mark(matmul, B, col, k, MIN(tile, matmul->n - col), MIN(each, matmul->k - k), 4);
        }
        mark(matmul, C, col, row, block.x, block.y, 4);
    }
    if (!has_provenance && at.x < matmul->n && at.y < matmul->m) {
        float line = is_tiled(matmul->frame->settings) ? 2 : 3;
        mark(matmul, A, 0, at.y, matmul->k, 1, line);
        mark(matmul, B, at.x, 0, 1, matmul->k, line);
    }
    cells_mark_point(matmul->frame, &matmul->layout.panels[C].area, at.x, at.y,
                     matmul->frame->theme->ink);
}

enum { MOST_TERMS = 8 };

static bool read_terms(Frame *frame, int matrix, Dim3 at, int cols, int rows, float *terms) {
    uint16_t halves[MOST_TERMS];
    if (frame->run->plan.buffers[matrix].element_bytes == sizeof(float))
        return cells_read(frame, matrix, at, cols, rows, terms);
    bool is_read = cells_read(frame, matrix, at, cols, rows, halves);
    for (int i = 0; is_read && i < cols * rows; i++)
        terms[i] = half_to_float(halves[i]);
    return is_read;
}

// Spells out the selected output's sum with as many terms as fit, as in "C[row 1][col 2] = 3*1 +
// 0*4 + 2*2 = 7".
static Text spell_sum(Matmul *matmul, float width) {
    Frame *frame = matmul->frame;
    Dim3 at = matmul->point;
    float sum;
    float a[MOST_TERMS] = {0};
    float b[MOST_TERMS] = {0};
    int terms = MIN(matmul->k, MOST_TERMS);
    if (at.x >= matmul->n || at.y >= matmul->m)
        return text_format(
            matmul_is_rung(frame->settings) ? "Past the edge of C: this sum is not stored."
            : is_tiled(frame->settings)     ? "Past the edge of C: it only helps to load tiles."
                                            : "Past the edge of C: it returns at once.");
    Text name = text_format("C[row %d][col %d] = ", at.y, at.x);
    if (!cells_read(frame, C, at, 1, 1, &sum) ||
        !read_terms(frame, A, (Dim3){.x = 0, .y = at.y}, terms, 1, a) ||
        !read_terms(frame, B, (Dim3){.x = at.x, .y = 0}, 1, terms, b))
        return text_format("%s…", name.s);
    for (; terms > 0; terms--) {
        Text text = name;
        for (int i = 0; i < terms; i++)
            text_append(&text, "%s%.3g*%.3g", i ? " + " : "", a[i], b[i]);
        text_append(&text, "%s = %s", terms < matmul->k ? " + …" : "", text_value(sum).s);
        if (draw_width(&frame->draw, (TextStyle){.face = FACE_MONO, .size = 22}, text.s) <= width)
            return text;
    }
    return text_format("%s%s", name.s, text_value(sum).s);
}

static void draw_thread(Matmul *matmul, Box box) {
    const Launch *launch = matmul->launch;
    LaunchThread at = launch_thread_at(launch, matmul->point);
    Text heading =
        text_format("Thread %s of block %s", frame_xyz(dim3_at(at.thread, launch->block), false).s,
                    frame_xyz(dim3_at(at.block, launch->grid), false).s);
    Box inside = widget_card(&matmul->frame->draw, box, heading.s);
    draw_text(&matmul->frame->draw, inside, (TextStyle){.face = FACE_MONO},
              spell_sum(matmul, inside.w).s);
}

static Text caption(const Matmul *matmul) {
    if (matmul->launch->is_swapped)
        return text_format("The result is the same, but x runs down the rows, so a warp reads A "
                           "and writes C a whole row apart.");
    if (!is_tiled(matmul->frame->settings))
        return text_format("Each thread reads a row of A and a column of B from global memory, and "
                           "writes one value of C.");
    return text_format("Each block copies %s of A, and as many of B, into shared memory for all "
                       "its threads to use.",
                       text_plural((uint64_t)DIVIDE_UP(matmul->k, matmul->block.x), "tile").s);
}

// Marks what the selected block reads, and what its threads write. Which thread writes which output
// depends only on K's alignment, so a quick launch with a small K is used to find that out.
static void draw_patches(Matmul *matmul) {
    Frame *frame = matmul->frame;
    Settings brief = settings_at_time_zero(frame->settings);
    brief.size.y = (matmul->k - 1) % 8 + 1;
    Dim3 at = matmul->point;
    Dim3 block = matmul->block;
    int col = at.x - at.x % block.x;
    int row = at.y - at.y % block.y;
    mark(matmul, A, 0, row, matmul->k, MIN(block.y, matmul->m - row), 4);
    mark(matmul, B, col, 0, MIN(block.x, matmul->n - col), matmul->k, 4);
    mark(matmul, C, col, row, block.x, block.y, 4);
    OwnedCells owned = owners_draw(frame, &matmul->layout.panels[C].area, &brief);
    const char *idea = matmul_idea(frame->settings->kernel);
    frame->caption = text_format("%c%s.", toupper((unsigned char)*idea), idea + 1);
    if (owned.block)
        text_append(
            &frame->caption,
            " This thread writes the %s boxed, its warp the %s in purple, and its block %s.",
            text_plural(owned.thread, "output").s, text_count(owned.warp).s,
            text_count(owned.block).s);
    static const Hint hints[] = {{"k K", "kernel"}, {"V", "ladder"}, {"s", "step"},
                                 {"w", "warp"},     {"[ ]", "size"}, {0}};
    frame->hints = hints;
}

static void draw(Frame *frame) {
    const Settings *settings = frame->settings;
    const Launch *launch = plan_main_launch(&frame->run->plan);
    Box box = frame->content;
    Box card;
    Box cards =
        frame_cut_column(frame, &box, COUNTED_SOURCE_WIDTH, ALL_CARDS & ~(1U << CARD_TIMELINE));
    Matmul matmul = {
        .frame = frame,
        .m = settings->size.x,
        .k = settings->size.y,
        .n = settings->size.z,
        .launch = launch,
        .block = launch_patch(launch),
        .point = cursor_cell(frame->shown),
        .layout = layout_open(frame, box, (Point){0}),
    };
    for (const BufferPanel *panel = matmul.layout.panels; panel <= &matmul.layout.panels[C];
         panel++) {
        panel_name(frame, panel, NULL);
        panel_paint(frame, panel);
        panel_label(frame, panel, NULL, NULL);
    }
    if (matmul_is_rung(settings)) {
        draw_patches(&matmul);
    } else {
        Text provenance = provenance_draw(frame, &matmul.layout);
        mark_reads(&matmul, *provenance.s);
        frame->caption = *provenance.s ? provenance : caption(&matmul);
    }

    matmul_cut_times(frame, &cards);
    if (frame_cut_card(frame, &cards, CARD_THREAD, CARD_EXTRA + ROW + 8, &card))
        draw_thread(&matmul, card);
    Text path = settings_source(settings);
    source_card(frame, cards, source_function(path.s, launch->kernel.name),
                &(SourceNotes){.counts = check_counts(frame->from.queries, settings, NULL)});
}

static void set_title(Frame *frame) {
    static const char *const titles[] = {"Naive matrix multiply",
                                         "Tiled matrix multiply",
                                         "Naive, with x and y swapped",
                                         "Coarsened matrix multiply",
                                         "Register tiles",
                                         "Vectorized matrix multiply",
                                         "Pipelined matrix multiply",
                                         "Asynchronous copies",
                                         "Tensor cores, in half precision",
                                         "Tensor cores by mma.sync, in half precision"};
    const Settings *settings = &frame->shown->settings;
    Plan planned = settings_plan(settings);
    frame->title = settings->bug ? text_format("Broken: %s", settings_bug(settings)->name)
                                 : text_format("%s", titles[settings->kernel]);
    frame->subtitle = text_format(
        "M=%d K=%d N=%d   %s   grid %s", settings->size.x, settings->size.y, settings->size.z,
        is_tiled(settings)
            ? text_format("tile %d", settings->block.x).s
            : text_format("block %s", frame_xyz(plan_main_launch(&planned)->block, false).s).s,
        frame_xyz(plan_main_launch(&planned)->grid, false).s);
}

const Scene matmul_scene = {
    .name = "matmul",
    .summary = "matrix multiplication, from naive to tensor cores",
    .kernels = (const char *const[]){"naive", "tiled", "swapped", "coarsened", "registers",
                                     "vectorized", "pipelined", "async", "tensor", "mma", NULL},
    .colors = (const char *const[]){"tint", "viridis", "hsl", NULL},
    .kernel = TILED,
    .block = {16, 16, 1},
    .size = {80, 48, 128},
    .size_syntax = "MxKxN",
    .fewest_sides = 3,
    .most_sides = 3,
    .longest_side = 16384,
    .has_square_blocks = true,
    .drifts = true,
    .has_values = true,
    .is_tiled = is_tiled,
    .has_own_block = matmul_is_rung,
    .plan = plan,
    .draw = draw,
    .hints = {{"t", "naive / tiled"},
              {"+ -", "block size"},
              {"s", "step"},
              {"c", "compare"},
              {"V", "ladder"},
              {"e", "break"},
              {"Space", "play"},
              {"[ ]", "size"}},
    .set_title = set_title,
    .default_cell = default_cell,
    .arrange = arrange,
    .timed_sides = {128, 2048},
    .sum = "sum",
    .arithmetic = "multiply",
    .plain = NAIVE,
    .better = TILED,
    .bugs = bugs,
    .make_harmful = make_harmful,
    .flops = flops,
    .option = {.name = "speeds", .read = speeds_read_option, .write = speeds_write_option},
    .cut_step_card = matmul_cut_traffic,
    .comparer = &matmul_comparer,
    .views = {&ladder_view, &sweep_view},
};
