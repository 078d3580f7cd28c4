#include "ui/settings/fill.h"

#include <math.h>

static LaunchArg seed_of(int buffer) {
    return arg_int((int)((unsigned)buffer * 0x3c6ef372U + 1));
}

Launch fill_matrix(const Settings *settings, int buffer, Dim3 size, float per_row, float per_col,
                   double half_turns_per_second) {
    Dim3 block = {32, 8, 1};
    double phase = fmod(half_turns_per_second * settings->milliseconds / 1000, 2);
    return (Launch){
        .kernel = {.name = "fill_matrix"},
        .grid = dim3_cover(size, block),
        .block = block,
        .args = {arg_buffer(buffer), arg_int(size.y), arg_int(size.x), arg_float(per_row),
                 arg_float(per_col), arg_float((float)phase), seed_of(buffer),
                 arg_int(settings->values == VALUES_WHOLE)},
    };
}

Launch fill_vector(const char *kernel, int buffer, int length) {
    return (Launch){
        .kernel = {.name = kernel, .file = "fill_vector"},
        .grid = {DIVIDE_UP(length, 256), 1, 1},
        .block = {256, 1, 1},
        .args = {arg_buffer(buffer), arg_int(length)},
    };
}

Launch fill_numbers(int buffer, int length, int low, int high, bool signs) {
    Launch launch = fill_vector("fill_numbers", buffer, length);
    const LaunchArg rest[] = {seed_of(buffer), arg_int(low), arg_int(high), arg_int(signs)};
    memcpy(launch.args + 2, rest, sizeof rest);
    return launch;
}
