// These are the references for the painting kernels. They ask whether a colour is right, and do not
// work one out, because a kernel's blend of two colours need only be close to the exact one.
//
// The scales come first. After them is a group of functions for each kernel, and then its Painter.
//
// A Painter says how to fill an array for one kernel, what its last argument is, and whether a
// cell's colour is right. A *recipe* is one way of using the kernel. A *scale* maps numbers to
// colours, and an Owner records the thread that wrote a cell.
#include "frontends/selftest/painters.h"

#include "base/half.h"
#include "device/painting.h"
#include "frontends/selftest/reference.h"
#include "kernels/owner.h"
#include "ui/draw/theme.h"

#include <math.h>

enum {
    BLEND_TOLERANCE = 2, // the kernels blend in 256 steps, and round down
    NAN_PERIOD = 29,     // one cell in so many of an array of real numbers is a NaN
    CHANNEL_GAIN = 2,
    IDLE_LANE_BIT = 1 << 1, // the lane that does not work in a warp that has diverged
};

#define OPAQUE_BLACK ((uint32_t)TEXEL_COLOR << 24)

// Whether a colour lies this part of the way from one colour to another.
static bool is_blend(uint32_t color, uint32_t from, uint32_t to, double part) {
    for (int shift = 0; shift < 24; shift += 8) {
        double start = from >> shift & 0xff;
        double end = to >> shift & 0xff;
        if (!reference_is_near(color >> shift & 0xff, start + (end - start) * part,
                               BLEND_TOLERANCE))
            return false;
    }
    return color >> 24 == TEXEL_COLOR;
}

// Whether a colour is the one that the scale called viridis has for a value from 0 to 1.
static bool is_viridis(uint32_t color, double value) {
    static const Color stops[] = {RGB(0x440154), RGB(0x472d7b), RGB(0x3b528b),
                                  RGB(0x2c728e), RGB(0x21918c), RGB(0x28ae80),
                                  RGB(0x5ec962), RGB(0xaddc30), RGB(0xfde725)};
    int spans = COUNT_OF(stops) - 1;
    double place = spans * CLAMP(value, 0, 1);
    int span = MIN((int)place, spans - 1);
    return is_blend(color, stops[span], stops[span + 1], place - span);
}

// Whether a colour is the one that a scale has for a value from 0 to 1.
static bool is_on_scale(uint32_t color, const PaintScale *scale, float value) {
    if (scale->kind == SCALE_NAN || isnan(value))
        return reference_is_hsl(color, NAN); // every scale has the same grey for a NaN
    if (scale->kind == SCALE_HSL)
        return reference_is_hsl(color, value);
    if (scale->kind == SCALE_VIRIDIS)
        return is_viridis(color, value);
    return is_blend(color, scale->from, scale->to, CLAMP(value, 0, 1));
}

// Returns a number as the bits of an element of some type. An integer drops the fraction.
static uint64_t bits_of(PtxShape type, float number) {
    if (type.kind != PTX_REAL && type.kind != PTX_BFLOAT)
        return (uint64_t)(int64_t)number;

    if (type.bytes == sizeof(double)) {
        double wide = number;
        uint64_t wide_bits;
        memcpy(&wide_bits, &wide, sizeof wide_bits);
        return wide_bits;
    }

    uint32_t float_bits;
    memcpy(&float_bits, &number, sizeof float_bits);
    if (type.kind == PTX_BFLOAT)
        return float_bits >> 16;
    return type.bytes == sizeof(float) ? float_bits : half_from_float(number);
}

static void set_element(PtxShape type, void *elements, int index, float number) {
    uint64_t bits = bits_of(type, number);
    size_t size = (size_t)type.bytes;
    memcpy((char *)elements + (size_t)index * size, &bits, size);
}

static float get_element(PtxShape type, const void *elements, int index) {
    uint64_t bits = 0;
    size_t size = (size_t)type.bytes;
    memcpy(&bits, (const char *)elements + (size_t)index * size, size);
    return (float)element_number(type, bits);
}

// The numbers go from -3 to 7, which is past both ends of the scale. In an unsigned type the
// negative ones wrap round to the top, so a kernel that took the type for a signed one would be
// caught.
static void fill_number(Selftest *test, const PaintRecipe *recipe, void *cells, int cell) {
    bool is_nan = recipe->element.kind == PTX_REAL && (cell + 1) % NAN_PERIOD == 0;
    set_element(recipe->element, cells, cell, is_nan ? NAN : 2 + 5 * selftest_random(test));
}

static LaunchArg numbers_argument(const PaintRecipe *recipe) {
    PaintNumbers how = {.type = painting_number_type(recipe->element), .scale = recipe->scale};
    return arg_struct(&how, sizeof how);
}

static bool is_right_number(const PaintRecipe *recipe, const void *cells, int cell,
                            uint32_t color) {
    const PaintScale *scale = &recipe->scale;
    float value = get_element(recipe->element, cells, cell);
    return is_on_scale(color, scale, (value - scale->low) / (scale->high - scale->low));
}

const Painter numbers_painter = {
    .kernel = "paint_numbers",
    .fill = fill_number,
    .last_argument = numbers_argument,
    .is_right = is_right_number,
};

// The channels go from -16 to 144, so with the gain they go past both 0 and 255.
static void fill_channels(Selftest *test, const PaintRecipe *recipe, void *cells, int cell) {
    for (int i = 0; i < recipe->channels; i++) {
        float value = 64 + 80 * selftest_random(test);
        set_element(recipe->element, cells, cell * recipe->channels + i, value);
    }
}

static LaunchArg channels_argument(const PaintRecipe *recipe) {
    PaintChannels how = {
        .type = painting_number_type(recipe->element),
        .count = recipe->channels,
        .gain = CHANNEL_GAIN,
    };
    return arg_struct(&how, sizeof how);
}

static bool is_right_channels(const PaintRecipe *recipe, const void *cells, int cell,
                              uint32_t color) {
    uint32_t wanted = OPAQUE_BLACK;
    for (int i = 0; i < 3; i++) {
        float value = get_element(recipe->element, cells, cell * recipe->channels + i);
        wanted |= (uint32_t)CLAMP(CHANNEL_GAIN * value, 0, 255) << 8 * i;
    }
    return color == wanted;
}

const Painter channels_painter = {
    .kernel = "paint_channels",
    .fill = fill_channels,
    .last_argument = channels_argument,
    .is_right = is_right_channels,
};

static LaunchArg legend_argument(const PaintRecipe *recipe) {
    return arg_struct(&recipe->scale, sizeof recipe->scale);
}

// The scale runs along the first row. The cells after that are all past its end.
static bool is_right_legend(const PaintRecipe *recipe, const void *cells, int cell,
                            uint32_t color) {
    (void)cells;
    return is_on_scale(color, &recipe->scale, (float)cell / (PAINTED_COLS - 1));
}

const Painter legend_painter = {
    .kernel = "paint_legend",
    .last_argument = legend_argument,
    .is_right = is_right_legend,
};

static void fill_pixel(Selftest *test, const PaintRecipe *recipe, void *cells, int cell) {
    (void)recipe;
    ((uint32_t *)cells)[cell] = selftest_random_bits(test) | OPAQUE_BLACK;
}

static bool is_right_pixel(const PaintRecipe *recipe, const void *cells, int cell, uint32_t color) {
    (void)recipe;
    return color == ((const uint32_t *)cells)[cell];
}

const Painter pixels_painter = {
    .kernel = "paint_pixels",
    .fill = fill_pixel,
    .is_right = is_right_pixel,
};

// Each cell gets the thread that lies on it. Half of them, at random, say that their warp diverged.
static void fill_owner(Selftest *test, const PaintRecipe *recipe, void *cells, int cell) {
    (void)recipe;
    int col = cell % PAINTED_COLS;
    int row = cell / PAINTED_COLS;
    int thread = row % PAINTED_BLOCK_ROWS * PAINTED_BLOCK_COLS + col % PAINTED_BLOCK_COLS;

    int second_warp_threads = PAINTED_BLOCK_COLS * PAINTED_BLOCK_ROWS - WARP_SIZE;
    unsigned all_lanes = thread < WARP_SIZE ? ~0U : (1U << second_warp_threads) - 1;
    bool has_diverged = selftest_random(test) >= 0;

    ((Owner *)cells)[cell] = (Owner){
        .block = (unsigned)painted_block_at(col, row),
        .thread = (unsigned)thread,
        .element = (unsigned)cell,
        .lanes = has_diverged ? all_lanes - IDLE_LANE_BIT : all_lanes,
    };
}

static LaunchArg owners_argument(const PaintRecipe *recipe) {
    return arg_struct(&recipe->owners, sizeof recipe->owners);
}

static bool is_right_owner(const PaintRecipe *recipe, const void *cells, int cell, uint32_t color) {
    const PaintOwners *how = &recipe->owners;
    const Owner *owner = (const Owner *)cells + cell;
    int col = cell % PAINTED_COLS;
    int row = cell / PAINTED_COLS;
    unsigned warp = owner->thread / WARP_SIZE;
    double top = how->top;

    // The first two colours are for whole warps, and the next two for those that have diverged.
    unsigned first_of_class = owner->lanes & IDLE_LANE_BIT ? 0 : 2;
    // Each row of blocks begins two colours further on, so that no two neighbours are alike.
    int block_color = (col / PAINTED_BLOCK_COLS + 2 * (row / PAINTED_BLOCK_ROWS)) % OWNER_COLORS;

    switch (how->show) {
    case OWNER_CLASS: return color == how->colors[first_of_class + warp];
    case OWNER_BLOCK: return color == how->colors[block_color];
    case OWNER_WARP: return color == how->colors[warp];
    case OWNER_THREAD_X: return is_viridis(color, (col % PAINTED_BLOCK_COLS) / top);
    case OWNER_THREAD_Y: return is_viridis(color, (row % PAINTED_BLOCK_ROWS) / top);
    case OWNER_LANE: return is_viridis(color, (owner->thread % WARP_SIZE) / top);
    default: return is_viridis(color, cell / top);
    }
}

const Painter owners_painter = {
    .kernel = "paint_owners",
    .fill = fill_owner,
    .last_argument = owners_argument,
    .is_right = is_right_owner,
};
