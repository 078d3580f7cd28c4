// Checks the two kernels that turn floats into colours, and fill_field, which makes their input.
// The *field* is the sum of a plane wave and a ripple, with a small disc of NaN at the ripple's
// centre.
//
// Each test case is one launch. selftest_begin gives each of its buffers a copy in `test->host`,
// and selftest_launch uploads those, runs the kernel and downloads them again. Those copies start
// out filled with *poison*, a value that no kernel writes.
#include "frontends/selftest/checks.h"
#include "frontends/selftest/reference.h"

#include <math.h>
#include <string.h>

// These are the color scene's buffers, and then its kernels.
enum { FIELD, PIXELS };
enum { PLAIN_KERNEL, WIDE_KERNEL };

#define DISC_RADIUS 0.015 // as a part of the field's longer side
#define DISC_RIM 0.00001  // this close to the disc's edge, a cell may be inside or outside
#define FIELD_TOLERANCE 1e-4

// The field is checked at moments this far apart, which is no multiple of any of its periods.
enum { MILLISECONDS_APART = 7001 };

// Fills the input with the values that are easiest to get wrong, and then with random ones that go
// a little past 0 and 1.
static void fill_values(Selftest *test, int count) {
    static const float special[] = {0.5F, 0,        1,         NAN,    -0.0F,       -1,
                                    2,    INFINITY, -INFINITY, 1e-40F, 0.99999994F, 0.25F};
    float *values = test->host[FIELD];
    for (int i = 0; i < count; i++)
        values[i] = i < COUNT_OF(special) ? special[i] : 0.5F + 0.55F * selftest_random(test);
}

static void compare_colors(Selftest *test, int count) {
    const float *values = test->host[FIELD];
    const uint32_t *colors = test->host[PIXELS];
    for (int i = 0; i < count; i++)
        if (!reference_is_hsl(colors[i], values[i]))
            selftest_fail(test, "%.9g became ABGR %08x", values[i], colors[i]);
}

static void check_conversion(Selftest *test, int kernel, Dim3 size, Dim3 block) {
    Settings settings = {
        .scene = &color_scene,
        .kernel = kernel,
        .block = block,
        .size = selftest_at_least_one(size),
    };
    Plan plan = settings_plan(&settings);
    int count = settings.size.x * settings.size.y;

    selftest_begin(test, &plan, selftest_name(&settings));
    fill_values(test, count);
    if (selftest_launch(test))
        compare_colors(test, count);
    selftest_end(test);
}

// The poison is a NaN too, but its low bits are not those of the NaN that a kernel writes.
static bool is_poison(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return (bits & 0xffff) == (SELFTEST_POISON & 0xffff);
}

// Compares one cell of the field with the formula of kernels/fill_field.cu.
static void compare_field_cell(Selftest *test, Dim3 size, double seconds, int col, int row) {
    double side = MAX(size.x, size.y);
    double x = (col + 0.5 - size.x / 2.0) / side;
    double y = (row + 0.5 - size.y / 2.0) / side;
    double radius = hypot(x - sin(M_PI * seconds / 8) / 4 - 0.125, y + 0.125);
    double wave = 0.3 * sin(M_PI * (3 * x + y + seconds / 4));
    double ripple = 0.24 * sin(M_PI * (7 * radius - seconds / 2));
    double wanted = 0.5 + wave + ripple;

    const float *field = test->host[FIELD];
    float got = field[row * size.x + col];
    bool may_be_nan = radius < DISC_RADIUS + DISC_RIM;
    bool may_be_number = radius > DISC_RADIUS - DISC_RIM;
    bool is_right = isnan(got) ? may_be_nan && !is_poison(got)
                               : may_be_number && reference_is_near(got, wanted, FIELD_TOLERANCE);
    if (!is_right)
        selftest_fail(test, "x=%d y=%d is %g, not %g", col, row, got,
                      radius < DISC_RADIUS ? NAN : wanted);
}

static void check_field(Selftest *test, Dim3 size, int milliseconds) {
    Settings settings = {
        .scene = &color_scene,
        .block = {16, 16, 1},
        .size = size,
        .milliseconds = milliseconds,
    };
    Plan plan = selftest_filling_plan(&settings);

    selftest_begin(test, &plan, text_format("%d by %d at %d ms", size.x, size.y, milliseconds));
    if (selftest_launch(test))
        for (int i = 0; i < size.x * size.y; i++)
            compare_field_cell(test, size, milliseconds / 1000.0, i % size.x, i / size.x);
    selftest_end(test);
}

// Checks the plain kernel at sizes on each side of a block's own, and at one of many blocks.
static void check_block(Selftest *test, Dim3 block) {
    const Dim3 sizes[] = {
        {1, 1, 1},    {block.x - 1, block.y + 1, 1}, block, {block.x + 1, block.y - 1, 1},
        {211, 97, 1},
    };
    for (int i = 0; i < COUNT_OF(sizes); i++)
        check_conversion(test, PLAIN_KERNEL, sizes[i], block);
}

void check_color(Selftest *test) {
    static const Dim3 blocks[] = {{2, 2, 1}, {16, 16, 1}, {32, 8, 1}, {5, 7, 1}, {1024, 1, 1}};
    for (int i = 0; i < COUNT_OF(blocks); i++)
        check_block(test, blocks[i]);

    // The wide kernel has a block of its own, and ignores the one that it is given.
    static const Dim3 wide_sizes[] = {{1, 1, 1}, {4, 7, 1}, {127, 9, 1}, {128, 8, 1}, {212, 97, 1}};
    for (int i = 0; i < COUNT_OF(wide_sizes); i++)
        check_conversion(test, WIDE_KERNEL, wide_sizes[i], blocks[0]);

    static const Dim3 fields[] = {{1, 1, 1}, {31, 7, 1}, {32, 8, 1}, {33, 9, 1}, {384, 216, 1}};
    for (int i = 0; i < COUNT_OF(fields); i++)
        check_field(test, fields[i], i * MILLISECONDS_APART);
}
