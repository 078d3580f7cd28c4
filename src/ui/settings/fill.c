// Inputs are made by kernels, like everything else, so a GPU never waits for the host to upload
// them. Their noise is a function of a seed and the element's index. So the simulator can fill any
// piece of an input alone, and gets the same values as a GPU.
//
// Each fill_ function returns a launch for a *plan*, which is a list of buffers and launches.
// `buffer` is the index in that plan of the buffer to fill.
#include "ui/settings/fill.h"

#include <math.h>

enum { VECTOR_BLOCK_THREADS = 256 };

// The number of arguments that fill_vector passes: the buffer and its length.
enum { VECTOR_ARGS = 2 };

// This large constant puts the seeds of neighbouring buffers far apart.
#define SEED_SPACING 0x3c6ef372U

static LaunchArg seed_of(int buffer) {
    return arg_int((int)((unsigned)buffer * SEED_SPACING + 1));
}

// Fills a matrix with a noisy sine wave. Its phase advances by `per_row` half turns for each row,
// and by `per_col` for each column.
Launch fill_matrix(const Settings *settings, int buffer, Dim3 size, float per_row, float per_col,
                   double half_turns_per_second) {
    Dim3 block = {WARP_SIZE, 8, 1};
    // The wave repeats after two half turns.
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

// Returns the launch of a kernel of fill_vector.cu, with the buffer and its length as arguments.
Launch fill_vector(const char *kernel, int buffer, int length) {
    return (Launch){
        .kernel = {.name = kernel, .file = "fill_vector"},
        .grid = {DIVIDE_UP(length, VECTOR_BLOCK_THREADS), 1, 1},
        .block = {VECTOR_BLOCK_THREADS, 1, 1},
        .args = {arg_buffer(buffer), arg_int(length)},
    };
}

// Fills a vector with whole numbers from `low` to `high`. If `signs` is set, some are negated.
Launch fill_numbers(int buffer, int length, int low, int high, bool signs) {
    Launch launch = fill_vector("fill_numbers", buffer, length);
    const LaunchArg more_args[] = {seed_of(buffer), arg_int(low), arg_int(high), arg_int(signs)};
    memcpy(launch.args + VECTOR_ARGS, more_args, sizeof more_args);
    return launch;
}
