// Checks the painting kernels, which turn the cells of an array into *texels*: the colours that the
// screen shows. A kernel paints a *window*: a part of the array, of which it may take only every
// few cells. This file checks that each texel shows the right cell, and painters.c judges its
// colour.
//
// A *painter* describes one of those kernels, and a *recipe* is one way of using it. A *scale* maps
// numbers to colours, and an Owner records the thread that wrote a cell. Each test case is one
// launch. selftest_begin gives each of its buffers a copy in `test->host`, and selftest_launch
// uploads those, runs the kernel and downloads them again.
#include "frontends/selftest/checks.h"
#include "frontends/selftest/painters.h"
#include "kernels/owner.h"
#include "ui/draw/theme.h"

enum { TEXELS, CELLS }; // the plan's buffers

enum {
    ALL_CELLS = PAINTED_COLS * PAINTED_ROWS,
    ALL_BLOCKS = PAINTED_GRID_COLS * PAINTED_GRID_ROWS,
};

// Returns a window of so many texels at the array's corner, with a texel for each cell. All the
// blocks that write the array have run.
static PaintWindow plain_window(int width, int height) {
    return (PaintWindow){
        .width = width,
        .height = height,
        .col_step = 1,
        .row_step = 1,
        .cols = PAINTED_COLS,
        .rows = PAINTED_ROWS,
        .block_cols = PAINTED_BLOCK_COLS,
        .block_rows = PAINTED_BLOCK_ROWS,
        .grid_cols = PAINTED_GRID_COLS,
        .blocks_done = ALL_BLOCKS,
        .cells = ALL_CELLS,
    };
}

// A kernel takes the texels and the window. Then come its cells and its last argument, if it has
// them.
static Launch painting_launch(const Painter *painter, const PaintRecipe *recipe,
                              const PaintWindow *window) {
    Dim3 block = {32, 8, 1};
    Launch launch = {
        .kernel = {.name = painter->kernel, .file = "paint"},
        .grid = dim3_cover((Dim3){window->width, window->height, 1}, block),
        .block = block,
    };

    int count = 0;
    launch.args[count++] = arg_buffer(TEXELS);
    launch.args[count++] = arg_struct(window, sizeof *window);
    if (painter->fill)
        launch.args[count++] = arg_buffer(CELLS);
    if (painter->last_argument)
        launch.args[count] = painter->last_argument(recipe);
    return launch;
}

static Plan painting_plan(const Painter *painter, const PaintRecipe *recipe,
                          const PaintWindow *window) {
    PlanBuffer texels = {
        .name = "texels",
        .size = {window->width, window->height, 1},
        .element_bytes = sizeof(Color),
    };
    PlanBuffer cells = {
        .name = "cells",
        .size = {PAINTED_COLS, PAINTED_ROWS, 1},
        .element_bytes = recipe->element.bytes,
        .channels = recipe->channels,
    };
    return (Plan){
        .buffers = {[TEXELS] = texels, [CELLS] = cells},
        .buffer_count = 2,
        .launches = {painting_launch(painter, recipe, window)},
        .launch_count = 1,
    };
}

// A texel's alpha marks a place past the array's end, and a cell whose block has not run yet.
static void compare_texels(Selftest *test, const Painter *painter, const PaintRecipe *recipe,
                           const PaintWindow *window) {
    const uint32_t *texels = test->host[TEXELS];
    for (int i = 0; i < window->width * window->height; i++) {
        int col = window->first_col + i % window->width * window->col_step;
        int row = window->first_row + i / window->width * window->row_step;
        int cell = row * PAINTED_COLS + col;
        uint32_t alpha = texels[i] >> 24;

        bool is_right;
        if (col >= PAINTED_COLS || cell >= window->cells)
            is_right = alpha == TEXEL_IDLE;
        else if (painted_block_at(col, row) >= window->blocks_done)
            is_right = alpha == TEXEL_PENDING;
        else
            is_right = painter->is_right(recipe, test->host[CELLS], cell, texels[i]);

        if (!is_right)
            selftest_fail(test, "the cell at x=%d y=%d became ABGR %08x", col, row, texels[i]);
    }
}

static void check_window(Selftest *test, const Painter *painter, const PaintRecipe *recipe,
                         const PaintWindow *window, Text name) {
    Plan plan = painting_plan(painter, recipe, window);
    selftest_begin(test, &plan, name);
    if (painter->fill)
        for (int cell = 0; cell < ALL_CELLS; cell++)
            painter->fill(test, recipe, test->host[CELLS], cell);

    if (selftest_launch(test))
        compare_texels(test, painter, recipe, window);
    selftest_end(test);
}

// Checks one way of painting through three windows. The names of the cases begin with `name`.
static void check_recipe(Selftest *test, const Painter *painter, const PaintRecipe *recipe,
                         const char *name) {
    PaintWindow whole = plain_window(PAINTED_COLS + 3, PAINTED_ROWS + 2);
    whole.cells = ALL_CELLS - 3;
    check_window(test, painter, recipe, &whole,
                 text_format("%s, whole, with a margin and a short last row", name));

    PaintWindow corner = plain_window(1, 1);
    corner.first_col = PAINTED_COLS - 1;
    check_window(test, painter, recipe, &corner, text_format("%s, one texel", name));

    PaintWindow sampled = plain_window(13, 11);
    sampled.first_col = 3;
    sampled.col_step = 3;
    sampled.row_step = 2;
    sampled.blocks_done = ALL_BLOCKS / 2;
    check_window(test, painter, recipe, &sampled, text_format("%s, sampled, partly run", name));
}

// Checks each type of element on one scale, and then floats on each scale.
static void check_numbers(Selftest *test, PaintScale scale) {
    static const struct {
        const char *name;
        PtxValueKind kind;
        int bytes;
    } types[] = {
        {"double", PTX_REAL, 8},     {"half", PTX_REAL, 2},       {"bfloat16", PTX_BFLOAT, 2},
        {"int8", PTX_SIGNED, 1},     {"int16", PTX_SIGNED, 2},    {"int32", PTX_SIGNED, 4},
        {"int64", PTX_SIGNED, 8},    {"uint8", PTX_UNSIGNED, 1},  {"uint16", PTX_UNSIGNED, 2},
        {"uint32", PTX_UNSIGNED, 4}, {"uint64", PTX_UNSIGNED, 8},
    };
    PaintRecipe recipe = {.scale = scale};
    for (int i = 0; i < COUNT_OF(types); i++) {
        recipe.element = (PtxShape){.kind = types[i].kind, .bytes = types[i].bytes};
        check_recipe(test, &numbers_painter, &recipe, types[i].name);
    }

    recipe.element = (PtxShape){.kind = PTX_REAL, .bytes = sizeof(float)};
    for (int kind = SCALE_TINT; kind <= SCALE_HSL; kind++) {
        recipe.scale.kind = kind;
        check_recipe(test, &numbers_painter, &recipe, text_format("float, colours %d", kind).s);
    }
}

static void check_channels(Selftest *test) {
    PaintRecipe bytes = {.element = {.kind = PTX_UNSIGNED, .bytes = 1}, .channels = 3};
    check_recipe(test, &channels_painter, &bytes, "rgb bytes");

    PaintRecipe floats = {.element = {.kind = PTX_REAL, .bytes = sizeof(float)}, .channels = 4};
    check_recipe(test, &channels_painter, &floats, "rgba floats");
}

static void check_legends(Selftest *test, PaintScale scale) {
    // The kernel reads no cells, but the plan has a buffer of them, which needs some size.
    PaintRecipe recipe = {.element = {.bytes = sizeof(float)}, .scale = scale};
    for (int kind = SCALE_TINT; kind <= SCALE_NAN; kind++) {
        recipe.scale.kind = kind;
        check_recipe(test, &legend_painter, &recipe, text_format("colours %d", kind).s);
    }
}

static void check_pixels(Selftest *test) {
    PaintRecipe recipe = {.element = {.bytes = sizeof(Color)}};
    check_recipe(test, &pixels_painter, &recipe, "colours 0");
}

// Returns the number that gets the last colour of the scale, for a way of showing owners.
static float top_of_scale(int show) {
    switch (show) {
    case OWNER_ELEMENT: return ALL_CELLS - 1;
    case OWNER_LANE: return WARP_SIZE - 1;
    default: return PAINTED_BLOCK_COLS - 1;
    }
}

static void check_owners(Selftest *test) {
    for (int show = OWNER_CLASS; show <= OWNER_ELEMENT; show++) {
        PaintOwners owners = {
            .show = show,
            .block_threads = PAINTED_BLOCK_COLS * PAINTED_BLOCK_ROWS,
            .grid_rows = PAINTED_GRID_ROWS,
            .top = top_of_scale(show),
            .colors = {11, 12, 13, 14, 15, 16}, // any will do, so long as they differ
        };
        PaintRecipe recipe = {.element = {.bytes = sizeof(Owner)}, .owners = owners};
        check_recipe(test, &owners_painter, &recipe, text_format("colours %d", show).s);
    }
}

void check_paint(Selftest *test) {
    PaintScale scale = {
        .kind = SCALE_TINT,
        .low = -2,
        .high = 6,
        .from = RGB(0xffffff),
        .to = RGB(0x0072b2),
    };
    check_numbers(test, scale);
    check_channels(test);
    check_legends(test, scale);
    check_pixels(test);
    check_owners(test);
}
