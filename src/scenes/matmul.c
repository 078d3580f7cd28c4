// Matrix multiplication: A on the left, B above, and C where A's rows meet B's columns.
#include "scenes/cells.h"
#include "scenes/facts.h"
#include "scenes/source.h"

#include <math.h>
#include <string.h>

enum { NAIVE, TILED };
enum { A, B, C };
enum { LABEL_HEIGHT = 42, MATRIX_GAP = 28, THINNEST = 40, LARGEST_CELL = 100 };

static bool is_tiled(const Settings *settings) {
    return settings->kernel == TILED;
}

// Both waves take the same turns along K, which is what leaves a pattern in the product.
static Launch fill(const Settings *settings, int buffer, Dim3 size, float per_row, float per_col,
                   double half_turns_per_second) {
    Dim3 block = {32, 8, 1};
    double phase = fmod(half_turns_per_second * settings->milliseconds / 1000, 2);
    return (Launch){{"fill_matrix"},
                    dim3_cover(size, block),
                    block,
                    {arg_buffer(buffer), arg_int(size.y), arg_int(size.x), arg_float(per_row),
                     arg_float(per_col), arg_float((float)phase), arg_int(buffer * 0x3c6ef372 + 1),
                     arg_int(settings->values == VALUES_WHOLE)}};
}

static void plan(const Settings *settings, Plan *plan) {
    int m = settings->size.x, k = settings->size.y, n = settings->size.z, rows = settings->block.y;
    *plan = (Plan){{{"A", {k, m, 1}, sizeof(float), A},
                    {"B", {n, k, 1}, sizeof(float), B},
                    {"C", {n, m, 1}, sizeof(float), C}},
                   .buffer_count = 3,
                   .launch_count = 3};
    plan->launches[A] =
        fill(settings, A, plan->buffers[A].size, 3.0F / (float)m, 2.0F / (float)k, 0.25);
    plan->launches[B] =
        fill(settings, B, plan->buffers[B].size, 2.0F / (float)k, 4.0F / (float)n, -0.125);
    plan->launches[C] = (Launch){
        is_tiled(settings) ? (Kernel){"matmul_tiled", .tile = rows} : (Kernel){"matmul_naive"},
        dim3_cover(plan->buffers[C].size, settings->block),
        settings->block,
        {arg_per_row(arg_buffer(C), (int64_t)sizeof(float) * rows * n),
         arg_per_row(arg_buffer(A), (int64_t)sizeof(float) * rows * k), arg_buffer(B),
         arg_per_row(arg_int(m), -rows), arg_int(k), arg_int(n)},
        .loop_turns = k,
        .has_bands = true};
}

typedef struct {
    Frame *frame;
    int m, k, n;
    Dim3 block, grid, point;
    CellView views[3];
} Matmul;

static Color color_of(const Theme *theme, int matrix) {
    return matrix == A ? theme->blue : matrix == B ? theme->vermilion : theme->green;
}

static PaintScale scale_of(const Matmul *matmul, int matrix) {
    const Theme *theme = matmul->frame->theme;
    PaintScale scale = {matmul->frame->view->colors, 0, 4, theme->card,
                        theme_tint(theme, color_of(theme, matrix), 0.5F)};
    if (matrix == C) { // the range that sums of K such products fall in, bar a few
        float k = (float)matmul->k, spread = k + 5 * sqrtf(k);
        scale.low = MAX(floorf(4 * k - spread), 0);
        scale.high = ceilf(4 * k + spread);
    }
    return scale;
}

// Sizes one direction's two axes, giving a thin one its least length at the other's expense.
static double fit_pair(float room, int first, int second) {
    return MIN(room / (float)(first + second), (room - THINNEST) / (float)MAX(first, second));
}

static Axis fixed_axis(const Matmul *matmul, AxisId id, int count, double fit) {
    return axis_make(matmul->frame, id, count, fit, THINNEST, MAX((float)(count * fit), THINNEST));
}

static void arrange(Matmul *matmul, Box box) {
    Dim3 extent = dim3_times(matmul->grid, matmul->block);
    double fit = MIN(fit_pair(box.w - MATRIX_GAP, matmul->k, extent.x),
                     fit_pair(box.h - 2 * LABEL_HEIGHT - 8, matmul->k, extent.y));
    fit = MIN(fit, LARGEST_CELL);
    Axis cols = fixed_axis(matmul, AXIS_X, extent.x, fit),
         rows = fixed_axis(matmul, AXIS_Y, extent.y, fit);
    Axis k_across = fixed_axis(matmul, AXIS_K, matmul->k, fit), k_down = k_across;
    k_across.start = box.x + (box.w - k_across.length - MATRIX_GAP - cols.length) / 2;
    cols.start = k_across.start + k_across.length + MATRIX_GAP;
    k_down.start =
        box.y + LABEL_HEIGHT + (box.h - 2 * LABEL_HEIGHT - 8 - k_down.length - rows.length) / 2;
    rows.start = k_down.start + k_down.length + LABEL_HEIGHT + 8;
    matmul->views[A] = (CellView){k_across, axis_shorten(rows, matmul->m), A};
    matmul->views[B] = (CellView){axis_shorten(cols, matmul->n), k_down, B};
    matmul->views[C] = (CellView){cols, rows, C};
}

static CellLabel label_cell(const void *cell, const void *context) {
    const PaintScale *scale = context;
    float value;
    memcpy(&value, cell, sizeof value);
    CellLabel label = {text_value(value == floorf(value) ? value : round(10.0 * value) / 10)};
    if (scale->kind != SCALE_TINT)
        label.color = cells_ink_on((value - scale->low) / (scale->high - scale->low));
    return label;
}

// The matrix's name, and its legend if there is room.
static void draw_heading(Matmul *matmul, int matrix, PaintScale scale) {
    Frame *frame = matmul->frame;
    Box cells = cells_box(&matmul->views[matrix]);
    float width = matrix == A ? MAX(cells.w, 30) : MAX(matmul->views[C].x.length, THINNEST);
    Box line = {cells.x, cells.y - LABEL_HEIGHT, width, LABEL_HEIGHT - 4};
    widget_span(&frame->draw, &line, (Type){FACE_STRONG, 32, color_of(frame->theme, matrix)},
                (const char *[]){"A", "B", "C"}[matrix]);
    cut_left(&line, 20);
    Word low = text_value(scale.low), high = text_value(scale.high);
    float labels = 22 * FONT_MONO_ADVANCE * (float)(strlen(low.s) + strlen(high.s));
    if (line.w >= labels + 70)
        cells_legend(frame, &line, labels + 160, scale, low.s, high.s);
}

static void draw_matrix(Matmul *matmul, int matrix) {
    Frame *frame = matmul->frame;
    const CellView *view = &matmul->views[matrix];
    PaintScale scale = scale_of(matmul, matrix);
    draw_heading(matmul, matrix, scale);
    if (box_is_empty(cells_box(view)))
        return;
    Cells style = cells_style(frame, view);
    style.cell_line = style.cell_line >> 24 ? color_fade(frame->theme->hatch, 0.4F) : 0;
    if (matrix != C) { // the tiles, if there are any
        style.block_cols = style.block_rows = matmul->block.x;
        bool shows_tiles = is_tiled(frame->settings) && style.block_line;
        style.block_line = shows_tiles ? color_fade(frame->theme->ink, 0.35F) : 0;
        style.block_line_width = 1;
    }
    cells_paint(frame, view, "paint_values", arg_struct(&scale, sizeof scale), style);
    cells_label(frame, view, label_cell, &scale);
}

// A mark that shows on any colour scale.
static void mark(Matmul *matmul, int matrix, int col, int row, int cols, int rows, float line) {
    Frame *frame = matmul->frame;
    const CellView *view = &matmul->views[matrix];
    if (box_is_empty(cells_box(view)))
        return;
    Box span = box_inset(cells_span(view, col, row, cols, rows), -line / 2, -line / 2);
    if (frame->view->colors != SCALE_TINT)
        cells_mark(frame, view, box_inset(span, -2, -2),
                   (Shape){.stroke = frame->theme->card, .line = line + 4});
    cells_mark(frame, view, span, (Shape){.stroke = color_of(frame->theme, matrix), .line = line});
}

static void mark_reads(Matmul *matmul) {
    Dim3 at = matmul->point, block = matmul->block;
    int col = at.x - at.x % block.x, row = at.y - at.y % block.y;
    if (is_tiled(matmul->frame->settings)) {
        int first, end, tile = block.x;
        axis_visible(&matmul->views[A].x, &first, &end);
        int each = tile * matmul->views[A].x.cell >= 16 ? tile : matmul->k;
        for (int k = first - first % each; k < end; k += each) {
            mark(matmul, A, k, row, MIN(each, matmul->k - k), MIN(tile, matmul->m - row), 4);
            mark(matmul, B, col, k, MIN(tile, matmul->n - col), MIN(each, matmul->k - k), 4);
        }
        mark(matmul, C, col, row, block.x, block.y, 4);
    }
    if (at.x < matmul->n && at.y < matmul->m) {
        float line = is_tiled(matmul->frame->settings) ? 2 : 3;
        mark(matmul, A, 0, at.y, matmul->k, 1, line);
        mark(matmul, B, at.x, 0, 1, matmul->k, line);
    }
    cells_mark_point(matmul->frame, &matmul->views[C], at.x, at.y, matmul->frame->theme->ink);
}

// "C[row 1][col 2] = 3*1 + 0*4 + 2*2 = 7", with as many terms as fit.
static Text spell_sum(Matmul *matmul, float width) {
    enum { MOST_TERMS = 8 };
    Frame *frame = matmul->frame;
    Dim3 at = matmul->point;
    float sum, a[MOST_TERMS], b[MOST_TERMS];
    int terms = MIN(matmul->k, MOST_TERMS);
    if (at.x >= matmul->n || at.y >= matmul->m)
        return text_format(is_tiled(frame->settings)
                               ? "Past the edge of C: it only helps to load tiles."
                               : "Past the edge of C: it returns at once.");
    Text name = text_format("C[row %d][col %d] = ", at.y, at.x);
    if (!cells_read(frame, C, at, 1, 1, &sum) ||
        !cells_read(frame, A, (Dim3){0, at.y}, terms, 1, a) ||
        !cells_read(frame, B, (Dim3){at.x, 0}, 1, terms, b))
        return text_format("%s…", name.s);
    for (; terms > 0; terms--) {
        Text text = name;
        for (int i = 0; i < terms; i++)
            text_append(&text, "%s%.3g*%.3g", i ? " + " : "", a[i], b[i]);
        text_append(&text, "%s = %s", terms < matmul->k ? " + …" : "", text_value(sum).s);
        if (draw_width(&frame->draw, (Type){FACE_MONO, 22}, text.s) <= width)
            return text;
    }
    return text_format("%s%s", name.s, text_value(sum).s);
}

static void draw_thread(Matmul *matmul, Box box) {
    Dim3 at = matmul->point, block = matmul->block;
    Text heading = text_format("Thread %s of block %s",
                               frame_xyz((Dim3){at.x % block.x, at.y % block.y}, false).s,
                               frame_xyz((Dim3){at.x / block.x, at.y / block.y}, false).s);
    Box inside = widget_card(&matmul->frame->draw, box, heading.s);
    draw_text(&matmul->frame->draw, inside, (Type){FACE_MONO}, spell_sum(matmul, inside.w).s);
}

static void draw_timing(Frame *frame, Box box) {
    const Error *failure = NULL;
    Settings timed = timing_settings(frame->settings);
    const Timing *timing = study_ask(frame->from.study, &timing_study, &timed, &failure);
    if (!timing) {
        Box inside =
            widget_card(&frame->draw, box, failure ? "Not measured" : "Measuring on the GPU…");
        widget_paragraph(&frame->draw, inside, (Type){0}, failure ? failure->message : "");
        return;
    }
    Text figures[2];
    Bar bars[2];
    for (int i = 0; i < 2; i++) {
        double rate = timing->seconds[i] > 0 ? 2 * pow(timing->side, 3) / timing->seconds[i] : 0;
        figures[i] =
            rate > 0 ? text_format("%s GFLOP/s, %s", text_count((uint64_t)llround(rate / 1e9)).s,
                                   text_seconds(timing->seconds[i]).s)
                     : text_format("needs a square block");
        bars[i] = (Bar){matmul_scene.kernels[i],
                        figures[i].s,
                        rate,
                        {i == frame->settings->kernel ? frame->theme->green : frame->theme->edge}};
    }
    Text heading =
        text_format("Measured on the GPU at M=K=N=%d, median of %d", timing->side, TIMED_RUNS);
    widget_bars(&frame->draw, widget_card(&frame->draw, box, heading.s), bars, 2);
}

static Text caption(const Matmul *matmul) {
    if (!is_tiled(matmul->frame->settings))
        return text_format("Each thread reads a row of A and a column of B from global memory, and "
                           "writes one value of C.");
    return text_format("Each block copies %s of A, and as many of B, into shared memory for all "
                       "its threads to use.",
                       text_plural((uint64_t)DIVIDE_UP(matmul->k, matmul->block.x), "tile").s);
}

static void draw(Frame *frame) {
    const Settings *settings = frame->settings;
    const Launch *launch = plan_subject(&frame->run->plan);
    Matmul matmul = {frame,         settings->size.x, settings->size.y, settings->size.z,
                     launch->block, launch->grid};
    matmul.point = frame_point(frame, (Dim3){matmul.n * 11 / 20, matmul.m * 9 / 20});
    Box box = frame->content, panel = cut_right(&box, SOURCE_CARD_WIDTH);
    cut_right(&box, 32);
    arrange(&matmul, box);
    for (int matrix = A; matrix <= C; matrix++)
        draw_matrix(&matmul, matrix);
    mark_reads(&matmul);

    Text path = text_format("kernels/%s.cu", launch->kernel.name);
    Excerpt source = source_function(path.s, launch->kernel.name);
    if (frame->run->device->is_gpu) {
        draw_timing(frame, cut_bottom(&panel, CARD_EXTRA + 2 * 38));
        cut_bottom(&panel, GAP);
    }
    draw_thread(&matmul, cut_bottom(&panel, CARD_EXTRA + ROW + 8));
    cut_bottom(&panel, GAP);
    source_card(&frame->draw, panel, source, source.last);

    frame->title = is_tiled(settings) ? "Tiled matrix multiply" : "Naive matrix multiply";
    frame->subtitle = text_format("M=%d K=%d N=%d   %s   grid %s", matmul.m, matmul.k, matmul.n,
                                  is_tiled(settings)
                                      ? text_format("tile %d", matmul.block.x).s
                                      : text_format("block %s", frame_xyz(matmul.block, false).s).s,
                                  frame_xyz(matmul.grid, false).s);
    frame->caption = caption(&matmul);
}

const Scene matmul_scene = {
    "matmul",
    "matrix multiplication, naive and tiled",
    (const char *const[]){"naive", "tiled", NULL},
    (const char *const[]){"tint", "viridis", "hsl", NULL},
    .kernel = TILED,
    .block = {16, 16, 1},
    .size = {80, 48, 128},
    .size_form = "MxKxN",
    .fewest_sides = 3,
    .most_sides = 3,
    .longest_side = 16384,
    .has_square_blocks = true,
    .drifts = true,
    .has_values = true,
    .is_tiled = is_tiled,
    .plan = plan,
    .draw = draw,
    .hints = {{"t", "naive / tiled"},
              {"+ -", "block size"},
              {"Space", "play"},
              {"[ ]", "size"},
              {"m", "colours"}},
};
