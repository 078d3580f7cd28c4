// Checks the painting kernels: which cell each texel shows, and in what colour.
#include "kernels/paint.h"
#include "base/half.h"
#include "frontends/selftest/trial.h"
#include "kernels/owner.h"
#include "ui/draw/theme.h"

#include <math.h>

enum { TEXELS, CELLS };
enum { COLS = 37, ROWS = 23, BLOCK_COLS = 8, BLOCK_ROWS = 5, GRID_COLS = 5, GRID_ROWS = 5 };

// How to test one painting kernel: how to fill its cells, and how to check a texel's colour.
typedef struct Painter {
    const char *kernel;
    int cell_bytes;
    void (*fill)(Trial *trial, void *cells, int cell);
    bool (*is_right)(const struct Painter *painter, uint32_t color, const void *cells, int cell);
    PaintScale scale;
    PaintOwners owners;
} Painter;

// Whether a colour is the given blend of two others. The tolerance allows for the kernels blending
// in 256 steps and rounding down.
static bool is_blend(uint32_t color, uint32_t from, uint32_t to, double part) {
    for (int shift = 0; shift < 24; shift += 8) {
        double a = from >> shift & 0xff;
        double b = to >> shift & 0xff;
        if (!trial_near(color >> shift & 0xff, a + (b - a) * part, 2))
            return false;
    }
    return color >> 24 == TEXEL_COLOR;
}

static bool is_viridis(uint32_t color, double value) {
    static const Color stops[] = {RGB(0x440154), RGB(0x472d7b), RGB(0x3b528b),
                                  RGB(0x2c728e), RGB(0x21918c), RGB(0x28ae80),
                                  RGB(0x5ec962), RGB(0xaddc30), RGB(0xfde725)};
    double place = 8 * CLAMP(value, 0, 1);
    int stop = MIN((int)place, 7);
    return is_blend(color, stops[stop], stops[stop + 1], place - stop);
}

static bool is_shade(const PaintScale *scale, uint32_t color, float value) {
    if (scale->kind == SCALE_HSL || scale->kind == SCALE_NAN || isnan(value))
        return reference_is_hsl(color, scale->kind == SCALE_NAN ? NAN : value);
    return scale->kind == SCALE_VIRIDIS
               ? is_viridis(color, value)
               : is_blend(color, scale->from, scale->to, CLAMP(value, 0, 1));
}

static void fill_value(Trial *trial, void *cells, int cell) {
    ((float *)cells)[cell] = cell % 29 == 28 ? NAN : 2 + 5 * trial_random(trial);
}

static bool is_right_value(const Painter *painter, uint32_t color, const void *cells, int cell) {
    const PaintScale *scale = &painter->scale;
    return is_shade(scale, color,
                    (((const float *)cells)[cell] - scale->low) / (scale->high - scale->low));
}

static void fill_half(Trial *trial, void *cells, int cell) {
    ((uint16_t *)cells)[cell] = half_from_float(2 + 5 * trial_random(trial));
}

static bool is_right_half(const Painter *painter, uint32_t color, const void *cells, int cell) {
    return is_right_value(painter, color, &(float){half_to_float(((const uint16_t *)cells)[cell])},
                          0);
}

static void fill_whole(Trial *trial, void *cells, int cell) {
    ((int *)cells)[cell] = (int)(2 + 5 * trial_random(trial));
}

static void fill_byte(Trial *trial, void *cells, int cell) {
    ((char *)cells)[cell] = (char)(4 + 4 * trial_random(trial));
}

static bool is_right_whole(const Painter *painter, uint32_t color, const void *cells, int cell) {
    float value = painter->cell_bytes == 1 ? (float)((const char *)cells)[cell]
                                           : (float)((const int *)cells)[cell];
    return is_right_value(painter, color, &value, 0);
}

static bool is_right_legend(const Painter *painter, uint32_t color, const void *cells, int cell) {
    (void)cells;
    return is_shade(&painter->scale, color, (float)cell / (COLS - 1));
}

static void fill_pixel(Trial *trial, void *cells, int cell) {
    trial_random(trial);
    ((uint32_t *)cells)[cell] = trial->random | 0xff000000;
}

static bool is_right_pixel(const Painter *painter, uint32_t color, const void *cells, int cell) {
    (void)painter;
    return color == ((const uint32_t *)cells)[cell];
}

static void fill_owner(Trial *trial, void *cells, int cell) {
    int col = cell % COLS;
    int row = cell / COLS;
    int thread = row % BLOCK_ROWS * BLOCK_COLS + col % BLOCK_COLS;
    unsigned all = thread < WARP_SIZE ? ~0U : 0xff;
    ((Owner *)cells)[cell] = (Owner){
        .block = (unsigned)(row / BLOCK_ROWS * GRID_COLS + col / BLOCK_COLS),
        .thread = (unsigned)thread,
        .element = (unsigned)cell,
        .lanes = trial_random(trial) < 0 ? all : all - 2,
    };
}

static bool is_right_owner(const Painter *painter, uint32_t color, const void *cells, int cell) {
    const PaintOwners *how = &painter->owners;
    const Owner *owner = (const Owner *)cells + cell;
    int col = cell % COLS;
    int row = cell / COLS;
    int warp = owner->thread >= WARP_SIZE;
    switch (how->show) {
    case OWNER_CLASS: return color == how->colors[(owner->lanes & 2 ? 0 : 2) + warp];
    case OWNER_BLOCK:
        return color == how->colors[(col / BLOCK_COLS + 2 * (row / BLOCK_ROWS)) % OWNER_COLORS];
    case OWNER_WARP: return color == how->colors[warp];
    case OWNER_THREAD_X: return is_viridis(color, (col % BLOCK_COLS) / (double)how->top);
    case OWNER_THREAD_Y: return is_viridis(color, (row % BLOCK_ROWS) / (double)how->top);
    case OWNER_LANE: return is_viridis(color, (owner->thread % WARP_SIZE) / (double)how->top);
    default: return is_viridis(color, cell / (double)how->top);
    }
}

static void compare(Trial *trial, const Painter *painter, const PaintWindow *window) {
    for (int i = 0; i < window->width * window->height; i++) {
        uint32_t color = ((const uint32_t *)trial->host[TEXELS])[i];
        int col = window->first_col + i % window->width * window->col_step;
        int row = window->first_row + i / window->width * window->row_step;
        bool is_done = row / BLOCK_ROWS * GRID_COLS + col / BLOCK_COLS < window->blocks_done;
        bool right = col >= COLS || row * COLS + col >= window->cells ? color >> 24 == TEXEL_IDLE
                     : !is_done
                         ? color >> 24 == TEXEL_PENDING
                         : painter->is_right(painter, color, trial->host[CELLS], row * COLS + col);
        if (!right)
            trial_fail(trial, "the cell at x=%d y=%d became ABGR %08x", col, row, color);
    }
}

static void check_painter(Trial *trial, const Painter *painter, int variant) {
    static const struct {
        const char *name;
        PaintWindow window;
    } windows[] = {{"whole, with a margin and a short last row",
                    {
                        .width = 40,
                        .height = 25,
                        .first_col = 0,
                        .first_row = 0,
                        .col_step = 1,
                        .row_step = 1,
                        .cols = COLS,
                        .rows = ROWS,
                        .block_cols = BLOCK_COLS,
                        .block_rows = BLOCK_ROWS,
                        .grid_cols = GRID_COLS,
                        .blocks_done = 25,
                    }},
                   {"one texel",
                    {
                        .width = 1,
                        .height = 1,
                        .first_col = 36,
                        .first_row = 0,
                        .col_step = 1,
                        .row_step = 1,
                        .cols = COLS,
                        .rows = ROWS,
                        .block_cols = BLOCK_COLS,
                        .block_rows = BLOCK_ROWS,
                        .grid_cols = GRID_COLS,
                        .blocks_done = 25,
                    }},
                   {"sampled, partly run",
                    {
                        .width = 13,
                        .height = 11,
                        .first_col = 3,
                        .first_row = 0,
                        .col_step = 3,
                        .row_step = 2,
                        .cols = COLS,
                        .rows = ROWS,
                        .block_cols = BLOCK_COLS,
                        .block_rows = BLOCK_ROWS,
                        .grid_cols = GRID_COLS,
                        .blocks_done = 12,
                    }}};
    for (int i = 0; i < COUNT_OF(windows); i++) {
        PaintWindow window = windows[i].window;
        window.cells = COLS * ROWS - 3 * (i == 0);
        LaunchArg how =
            painter->fill == fill_owner   ? arg_struct(&painter->owners, sizeof painter->owners)
            : painter->fill == fill_pixel ? (LaunchArg){0}
                                          : arg_struct(&painter->scale, sizeof painter->scale);
        Dim3 size = {window.width, window.height, 1};
        Dim3 block = {32, 8, 1};
        Plan plan = {
            .buffers = {{.name = "texels", .size = size, .cell_bytes = 4},
                        {.name = "cells",
                         .size = {COLS, ROWS, 1},
                         .cell_bytes = painter->cell_bytes}},
            .buffer_count = 2,
            .launches = {{
                .kernel = {.name = painter->kernel, .file = "paint"},
                .grid = dim3_cover(size, block),
                .block = block,
                .args = {arg_buffer(TEXELS), arg_struct(&window, sizeof window),
                         painter->fill ? arg_buffer(CELLS) : how,
                         painter->fill ? how : (LaunchArg){0}},
            }},
            .launch_count = 1,
        };
        trial_begin(trial, &plan, text_format("colours %d, %s", variant, windows[i].name));
        for (int cell = 0; painter->fill && cell < COLS * ROWS; cell++)
            painter->fill(trial, trial->host[CELLS], cell);
        if (trial_launch(trial))
            compare(trial, painter, &window);
        trial_end(trial);
    }
}

void check_paint(Trial *trial) {
    PaintScale scale = {
        .kind = 0, .low = -2, .high = 6, .from = RGB(0xffffff), .to = RGB(0x0072b2)};
    check_painter(trial,
                  &(Painter){.kernel = "paint_counts",
                             .cell_bytes = 4,
                             .fill = fill_whole,
                             .is_right = is_right_whole,
                             .scale = scale},
                  0);
    check_painter(trial,
                  &(Painter){.kernel = "paint_halves",
                             .cell_bytes = 2,
                             .fill = fill_half,
                             .is_right = is_right_half,
                             .scale = scale},
                  0);
    check_painter(trial,
                  &(Painter){.kernel = "paint_bytes",
                             .cell_bytes = 1,
                             .fill = fill_byte,
                             .is_right = is_right_whole,
                             .scale = scale},
                  0);
    for (scale.kind = SCALE_TINT; scale.kind <= SCALE_HSL; scale.kind++)
        check_painter(trial,
                      &(Painter){.kernel = "paint_values",
                                 .cell_bytes = 4,
                                 .fill = fill_value,
                                 .is_right = is_right_value,
                                 .scale = scale},
                      scale.kind);
    for (scale.kind = SCALE_TINT; scale.kind <= SCALE_NAN; scale.kind++)
        check_painter(trial,
                      &(Painter){.kernel = "paint_legend",
                                 .cell_bytes = 4,
                                 .fill = NULL,
                                 .is_right = is_right_legend,
                                 .scale = scale},
                      scale.kind);
    check_painter(trial,
                  &(Painter){.kernel = "paint_pixels",
                             .cell_bytes = 4,
                             .fill = fill_pixel,
                             .is_right = is_right_pixel},
                  0);
    Painter owners = {
        .kernel = "paint_owners",
        .cell_bytes = sizeof(Owner),
        .fill = fill_owner,
        .is_right = is_right_owner,
        .owners = {.show = 0,
                   .block_threads = BLOCK_COLS * BLOCK_ROWS,
                   .grid_rows = GRID_ROWS,
                   .top = 0,
                   .colors = {11, 12, 13, 14, 15, 16}},
    };
    for (int show = OWNER_CLASS; show <= OWNER_ELEMENT; show++) {
        owners.owners.show = show;
        owners.owners.top = (float)(show == OWNER_ELEMENT ? COLS * ROWS - 1
                                    : show == OWNER_LANE  ? 31
                                                          : 7);
        check_painter(trial, &owners, show);
    }
}
