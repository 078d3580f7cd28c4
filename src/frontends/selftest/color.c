// Checks float_to_color against the textbook's conversion by sextants, and the field that feeds it.
#include "frontends/selftest/trial.h"

#include <math.h>

enum { FIELD, PIXELS };

bool reference_is_hsl(uint32_t color, float value) {
    if (isnan(value))
        return color == 0xff808080;
    float light = value < 0 ? 0 : value > 1 ? 1 : value;
    int hue = (180 + (int)(360 * light)) % 360;
    double chroma = 1 - fabs(2.0 * light - 1);
    double base = light - chroma / 2;
    double second = chroma * (1 - fabs(fmod(hue / 60.0, 2) - 1));
    const double sextants[6][3] = {{chroma, second, 0}, {second, chroma, 0}, {0, chroma, second},
                                   {0, second, chroma}, {second, 0, chroma}, {chroma, 0, second}};
    for (int i = 0; i < 3; i++) {
        double exact = 255 * (sextants[hue / 60][i] + base);
        double got = color >> 8 * i & 0xff;
        // In floats, a channel that is almost a whole number may fall on either side of it.
        double slack = exact == 0 || exact == 255 ? 0 : 1e-4;
        if (got != floor(exact - slack) && got != floor(exact + slack))
            return false;
    }
    return color >> 24 == 0xff;
}

static void check_colors(Selftest *test, int kernel, Dim3 size, Dim3 block) {
    static const float special[] = {0.5F, 0,        1,         NAN,    -0.0F,       -1,
                                    2,    INFINITY, -INFINITY, 1e-40F, 0.99999994F, 0.25F};
    Settings settings = {.scene = &color_scene,
                         .kernel = kernel,
                         .block = block,
                         .size = {MAX(size.x, 1), MAX(size.y, 1), 1}};
    Plan plan = settings_plan(&settings);
    selftest_begin(test, &plan, selftest_name(&settings));
    float *values = test->host[FIELD];
    const uint32_t *colors = test->host[PIXELS];
    int count = settings.size.x * settings.size.y;
    for (int i = 0; i < count; i++)
        values[i] = i < COUNT_OF(special) ? special[i] : 0.5F + 0.55F * selftest_random(test);
    bool launched = selftest_launch(test);
    for (int i = 0; launched && i < count; i++)
        if (!reference_is_hsl(colors[i], values[i]))
            selftest_fail(test, "%.9g became ABGR %08x", values[i], colors[i]);
    selftest_end(test);
}

static void check_field(Selftest *test, Dim3 size, int milliseconds) {
    Settings settings = {.scene = &color_scene,
                         .kernel = 0,
                         .block = {16, 16, 1},
                         .size = size,
                         .milliseconds = milliseconds};
    Plan plan = settings_plan(&settings);
    plan.launch_count = plan.buffer_count = 1;
    selftest_begin(test, &plan, text_format("%d by %d at %d ms", size.x, size.y, milliseconds));
    bool launched = selftest_launch(test);
    double time = milliseconds / 1000.0;
    double side = MAX(size.x, size.y);
    for (int i = 0; launched && i < size.x * size.y; i++) {
        int row = i / size.x;
        int col = i % size.x;
        double x = (col + 0.5 - size.x / 2.0) / side;
        double y = (row + 0.5 - size.y / 2.0) / side;
        double r = hypot(x - sin(M_PI * time / 8) / 4 - 0.125, y + 0.125);
        double wanted =
            0.5 + 0.3 * sin(M_PI * (3 * x + y + time / 4)) + 0.24 * sin(M_PI * (7 * r - time / 2));
        float got = ((const float *)test->host[FIELD])[i];
        // The NaN that the kernel writes differs in its low bits from the poison, which is also a
        // NaN.
        union {
            float value;
            uint32_t bits;
        } nan = {.value = got};
        bool right = isnan(got) ? r < 0.01501 && (nan.bits & 0xffff) != 0xa5a5
                                : r > 0.01499 && selftest_near(got, wanted, 1e-4);
        if (!right)
            selftest_fail(test, "x=%d y=%d is %g, not %g", col, row, got, r < 0.015 ? NAN : wanted);
    }
    selftest_end(test);
}

void check_color(Selftest *test) {
    static const Dim3 blocks[] = {{2, 2, 1}, {16, 16, 1}, {32, 8, 1}, {5, 7, 1}, {1024, 1, 1}};
    for (int i = 0; i < COUNT_OF(blocks); i++) {
        Dim3 block = blocks[i];
        const Dim3 sizes[] = {{.x = 1, .y = 1},
                              {.x = block.x - 1, .y = block.y + 1},
                              block,
                              {.x = block.x + 1, .y = block.y - 1},
                              {.x = 211, .y = 97}};
        for (int j = 0; j < COUNT_OF(sizes); j++)
            check_colors(test, 0, sizes[j], block);
    }
    static const Dim3 wide_sizes[] = {{.x = 1, .y = 1},
                                      {.x = 4, .y = 7},
                                      {.x = 127, .y = 9},
                                      {.x = 128, .y = 8},
                                      {.x = 212, .y = 97}};
    for (int i = 0; i < COUNT_OF(wide_sizes); i++)
        check_colors(test, 1, wide_sizes[i], blocks[0]);
    static const Dim3 sizes[] = {{1, 1, 1}, {31, 7, 1}, {32, 8, 1}, {33, 9, 1}, {384, 216, 1}};
    for (int i = 0; i < COUNT_OF(sizes); i++)
        check_field(test, sizes[i], 7001 * i);
}
