// Checks the painting kernels: which cell each texel shows, and in what colour.
#include "kernels/paint.h"
#include "base/half.h"
#include "device/painting.h"
#include "frontends/selftest/trial.h"
#include "kernels/owner.h"
#include "ui/draw/theme.h"

#include <math.h>

enum { TEXELS, CELLS };
enum { COLS = 37, ROWS = 23, BLOCK_COLS = 8, BLOCK_ROWS = 5, GRID_COLS = 5, GRID_ROWS = 5 };
enum { CHANNEL_GAIN = 2 };

// How to test one painting kernel: how to fill its cells, and how to check a texel's colour.
typedef struct Painter {
    const char *kernel;
    PtxShape element;
    int channels; // the elements in a cell, for paint_channels
    void (*fill)(Selftest *test, const struct Painter *painter, void *cells, int cell);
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
        if (!selftest_near(color >> shift & 0xff, a + (b - a) * part, 2))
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

// Returns a number as the bits of an element. An integer's fraction is dropped.
static uint64_t bits_of(PtxShape type, float number) {
    union {
        uint64_t bits;
        float single;
        double wide;
    } value = {0};
    if (type.kind != PTX_REAL && type.kind != PTX_BFLOAT)
        return (uint64_t)(int64_t)number;
    if (type.bytes == sizeof(double))
        value.wide = number;
    else
        value.single = number;
    if (type.kind == PTX_BFLOAT)
        return value.bits >> 16;
    return type.bytes == 2 ? half_from_float(number) : value.bits;
}

static void set_element(const Painter *painter, void *cells, int index, float number) {
    uint64_t bits = bits_of(painter->element, number);
    size_t size = (size_t)painter->element.bytes;
    memcpy((char *)cells + (size_t)index * size, &bits, size);
}

static float get_element(const Painter *painter, const void *cells, int index) {
    uint64_t bits = 0;
    size_t size = (size_t)painter->element.bytes;
    memcpy(&bits, (const char *)cells + (size_t)index * size, size);
    return (float)element_number(painter->element, bits);
}

// The numbers go from -3 to 7, which is past both ends of the scale. In an unsigned type the
// negative ones wrap round to the top, so a kernel that took the type for a signed one would be
// caught.
static void fill_number(Selftest *test, const Painter *painter, void *cells, int cell) {
    bool is_nan = painter->element.kind == PTX_REAL && cell % 29 == 28;
    set_element(painter, cells, cell, is_nan ? NAN : 2 + 5 * selftest_random(test));
}

static bool is_right_number(const Painter *painter, uint32_t color, const void *cells, int cell) {
    const PaintScale *scale = &painter->scale;
    float value = get_element(painter, cells, cell);
    return is_shade(scale, color, (value - scale->low) / (scale->high - scale->low));
}

static void fill_channels(Selftest *test, const Painter *painter, void *cells, int cell) {
    for (int i = 0; i < painter->channels; i++)
        set_element(painter, cells, cell * painter->channels + i, 64 + 80 * selftest_random(test));
}

static bool is_right_channels(const Painter *painter, uint32_t color, const void *cells, int cell) {
    uint32_t wanted = (uint32_t)TEXEL_COLOR << 24;
    for (int i = 0; i < 3; i++) {
        float value = CHANNEL_GAIN * get_element(painter, cells, cell * painter->channels + i);
        wanted |= (uint32_t)CLAMP(value, 0, 255) << 8 * i;
    }
    return color == wanted;
}

static bool is_right_legend(const Painter *painter, uint32_t color, const void *cells, int cell) {
    (void)cells;
    return is_shade(&painter->scale, color, (float)cell / (COLS - 1));
}

static void fill_pixel(Selftest *test, const Painter *painter, void *cells, int cell) {
    (void)painter;
    selftest_random(test);
    ((uint32_t *)cells)[cell] = test->random | 0xff000000;
}

static bool is_right_pixel(const Painter *painter, uint32_t color, const void *cells, int cell) {
    (void)painter;
    return color == ((const uint32_t *)cells)[cell];
}

static void fill_owner(Selftest *test, const Painter *painter, void *cells, int cell) {
    (void)painter;
    int col = cell % COLS;
    int row = cell / COLS;
    int thread = row % BLOCK_ROWS * BLOCK_COLS + col % BLOCK_COLS;
    unsigned all = thread < WARP_SIZE ? ~0U : 0xff;
    ((Owner *)cells)[cell] = (Owner){
        .block = (unsigned)(row / BLOCK_ROWS * GRID_COLS + col / BLOCK_COLS),
        .thread = (unsigned)thread,
        .element = (unsigned)cell,
        .lanes = selftest_random(test) < 0 ? all : all - 2,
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

static void compare(Selftest *test, const Painter *painter, const PaintWindow *window) {
    for (int i = 0; i < window->width * window->height; i++) {
        uint32_t color = ((const uint32_t *)test->host[TEXELS])[i];
        int col = window->first_col + i % window->width * window->col_step;
        int row = window->first_row + i / window->width * window->row_step;
        bool is_done = row / BLOCK_ROWS * GRID_COLS + col / BLOCK_COLS < window->blocks_done;
        bool right = col >= COLS || row * COLS + col >= window->cells ? color >> 24 == TEXEL_IDLE
                     : !is_done
                         ? color >> 24 == TEXEL_PENDING
                         : painter->is_right(painter, color, test->host[CELLS], row * COLS + col);
        if (!right)
            selftest_fail(test, "the cell at x=%d y=%d became ABGR %08x", col, row, color);
    }
}

// Returns the kernel's last argument, which says how to paint.
static LaunchArg how_to_paint(const Painter *painter) {
    if (painter->fill == fill_number) {
        PaintNumbers how = {.type = painting_number_type(painter->element),
                            .scale = painter->scale};
        return arg_struct(&how, sizeof how);
    }
    if (painter->fill == fill_channels) {
        PaintChannels how = {.type = painting_number_type(painter->element),
                             .count = painter->channels,
                             .gain = CHANNEL_GAIN};
        return arg_struct(&how, sizeof how);
    }
    if (painter->fill == fill_owner)
        return arg_struct(&painter->owners, sizeof painter->owners);
    if (painter->fill == fill_pixel)
        return (LaunchArg){0};
    return arg_struct(&painter->scale, sizeof painter->scale);
}

static void check_painter(Selftest *test, const Painter *painter, const char *variant) {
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
        LaunchArg how = how_to_paint(painter);
        Dim3 size = {window.width, window.height, 1};
        Dim3 block = {32, 8, 1};
        Plan plan = {
            .buffers = {{.name = "texels", .size = size, .element_bytes = 4},
                        {.name = "cells",
                         .size = {COLS, ROWS, 1},
                         .element_bytes = painter->element.bytes,
                         .channels = painter->channels}},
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
        selftest_begin(test, &plan, text_format("%s, %s", variant, windows[i].name));
        for (int cell = 0; painter->fill && cell < COLS * ROWS; cell++)
            painter->fill(test, painter, test->host[CELLS], cell);
        if (selftest_launch(test))
            compare(test, painter, &window);
        selftest_end(test);
    }
}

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
    Painter painter = {
        .kernel = "paint_numbers",
        .fill = fill_number,
        .is_right = is_right_number,
        .scale = scale,
    };
    for (int i = 0; i < COUNT_OF(types); i++) {
        painter.element = (PtxShape){.kind = types[i].kind, .bytes = types[i].bytes};
        check_painter(test, &painter, types[i].name);
    }

    painter.element = (PtxShape){.kind = PTX_REAL, .bytes = sizeof(float)};
    for (int kind = SCALE_TINT; kind <= SCALE_HSL; kind++) {
        painter.scale.kind = kind;
        check_painter(test, &painter, text_format("float, colours %d", kind).s);
    }
}

static void check_channels(Selftest *test) {
    Painter painter = {
        .kernel = "paint_channels",
        .element = {.kind = PTX_UNSIGNED, .bytes = 1},
        .channels = 3,
        .fill = fill_channels,
        .is_right = is_right_channels,
    };
    check_painter(test, &painter, "rgb bytes");

    painter.element = (PtxShape){.kind = PTX_REAL, .bytes = sizeof(float)};
    painter.channels = 4;
    check_painter(test, &painter, "rgba floats");
}

void check_paint(Selftest *test) {
    PaintScale scale = {
        .kind = 0, .low = -2, .high = 6, .from = RGB(0xffffff), .to = RGB(0x0072b2)};
    check_numbers(test, scale);
    check_channels(test);
    for (scale.kind = SCALE_TINT; scale.kind <= SCALE_NAN; scale.kind++)
        check_painter(test,
                      &(Painter){.kernel = "paint_legend",
                                 .element = {.bytes = 4},
                                 .is_right = is_right_legend,
                                 .scale = scale},
                      text_format("colours %d", scale.kind).s);
    check_painter(test,
                  &(Painter){.kernel = "paint_pixels",
                             .element = {.bytes = 4},
                             .fill = fill_pixel,
                             .is_right = is_right_pixel},
                  "colours 0");
    Painter owners = {
        .kernel = "paint_owners",
        .element = {.bytes = sizeof(Owner)},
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
        check_painter(test, &owners, text_format("colours %d", show).s);
    }
}
