// Reads matmul's speeds from the file that `bench --json` wrote. These are the parts that it uses:
//
//     {"format": 1, "gpu": NAME, "matmul": {"ladders": [TABLE...], "sweep": TABLE, "ceilings":
//     TABLE}}
//
// A *table* is {"size": [M, K, N], "rows": [{"name": NAME, "per_second": RATE}...]}. A row that is
// missing or absurd only leaves its rate unknown, so a file with fewer kernels can still be shown.
//
// A *ladder* has a row for each kernel, or *rung*, and for cuBLAS. The *sweep* has one for each
// width of the tiled kernel's tile, and the *ceilings* are the GPU's peaks of arithmetic and of
// copying. In json_unpack's patterns, `s` is a key or a string, `i` an int, `F` any number and `o`
// any value.
#include "ui/scenes/matmul/speeds.h"

#include <errno.h>
#include <jansson.h>
#include <stdio.h>
#include <string.h>

enum { NEWEST_FORMAT = 1 };

// Rates outside this range are taken to be unknown.
#define LEAST_RATE 1
#define TOO_HIGH_RATE 1e18

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

_Static_assert(sizeof(Speeds) <= sizeof(SceneOwn), "the speeds must fit in the scene's state");

// Returns the rate in the table's row of that name, or 0.
static double rate_in(json_t *table, const char *wanted) {
    json_t *rows = json_object_get(table, "rows");
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const char *name;
        double rate;
        if (json_unpack(json_array_get(rows, i), "{ss sF}", "name", &name, "per_second", &rate) !=
            0)
            continue;
        if (strcmp(name, wanted) == 0)
            return rate >= LEAST_RATE && rate < TOO_HIGH_RATE ? rate : 0;
    }
    return 0;
}

// Reads a table's size. Returns false if it has none, or one that the scene does not allow.
static bool read_size(const Scene *matmul, json_t *table, Dim3 *size) {
    if (json_unpack(table, "{s[iii]}", "size", &size->x, &size->y, &size->z) != 0)
        return false;
    int tile_width = 1;
    Settings settings = series_tile(matmul, tile_width, *size);
    return settings_check(&settings, &(Error){0});
}

// Returns the ladder with the largest size, which it stores in `speeds`, or NULL if none has a good
// size. It also takes the naive kernel's rate from a ladder that has the sweep's size.
static json_t *choose_ladder(const Scene *matmul, json_t *ladders, Speeds *speeds) {
    json_t *largest = NULL;
    for (size_t i = 0; i < json_array_size(ladders); i++) {
        json_t *ladder = json_array_get(ladders, i);
        Dim3 size;
        if (!read_size(matmul, ladder, &size))
            continue;

        if (dim3_equal(size, speeds->sweep_size))
            speeds->swept_naive = rate_in(ladder, matmul_kernel_names[MATMUL_NAIVE]);
        if (dim3_volume(size) > dim3_volume(speeds->size)) {
            largest = ladder;
            speeds->size = size;
        }
    }
    return largest;
}

static void read_rates(json_t *ladder, json_t *sweep, json_t *ceilings, Speeds *speeds) {
    for (int rung = 0; rung < SPEEDS_RUNGS; rung++)
        speeds->rungs[rung] = rate_in(ladder, matmul_kernel_names[series_rung_kernel(rung)]);
    for (int precision = 0; precision < CUBLAS_PRECISIONS; precision++)
        speeds->cublas[precision] = rate_in(ladder, speeds_cublas_names[precision]);
    for (int width = 1; width <= SPEEDS_TILES; width++)
        speeds->tiles[width - 1] = rate_in(sweep, speeds_tile_name(width).s);
    speeds->arithmetic = rate_in(ceilings, "arithmetic");
    speeds->copy = rate_in(ceilings, "copy");
}

static bool read_report(const Scene *matmul, json_t *report, Speeds *speeds, Error *error) {
    int format;
    if (json_unpack(report, "{si}", "format", &format) == 0 && format > NEWEST_FORMAT)
        return error_set(error, ERROR_BAD_VALUE, "its format is %d, and this warpglass reads %d",
                         format, NEWEST_FORMAT);

    const char *gpu;
    json_t *ladders;
    json_t *sweep;
    json_t *ceilings;
    int status = json_unpack(report, "{ss s{so so so}}", "gpu", &gpu, "matmul", "ladders", &ladders,
                             "sweep", &sweep, "ceilings", &ceilings);
    if (status != 0 || !*gpu)
        return error_set(error, ERROR_BAD_VALUE,
                         "it has no times of matmul; warpglass bench --json writes them on a GPU");

    bool has_sweep = read_size(matmul, sweep, &speeds->sweep_size);
    json_t *ladder = choose_ladder(matmul, ladders, speeds);
    if (!ladder || !has_sweep)
        return error_set(error, ERROR_BAD_VALUE, "its sizes are not ones that matmul takes");

    snprintf(speeds->card, sizeof speeds->card, "%s", gpu);
    read_rates(ladder, sweep, ceilings, speeds);
    return true;
}

// Reads the file that --speeds names into the scene's own part of the state.
bool speeds_read_option(SceneState *state, const char *path, Error *error) {
    if (!text_fits(path, "path", error))
        return false;
    FILE *file = fopen(path, "rb");
    if (!file)
        return error_set(error, ERROR_BAD_PATH, "cannot read it: %s", strerror(errno));

    fscanf(file, BYTE_ORDER_MARK); // Some editors add one, which this skips.
    json_error_t why;
    json_t *report = json_loadf(file, 0, &why);
    fclose(file);

    Speeds *speeds = (Speeds *)&state->own;
    *speeds = (Speeds){.path = text_format("%s", path)};
    if (!report)
        return error_set(error, ERROR_BAD_VALUE, "line %d is not JSON: %s", why.line, why.text);

    bool is_read = read_report(state->settings.scene, report, speeds, error);
    json_decref(report);
    return is_read;
}
