// Reads the speeds of matmul from the file that `bench --json` wrote.
#include "ui/scenes/matmul/speeds.h"

#include <errno.h>
#include <jansson.h>

enum { NEWEST_FORMAT = 1 };

_Static_assert(sizeof(Speeds) <= sizeof(SceneOwn), "the speeds must fit in the scene's state");

static double rate_in(json_t *table, const char *name) {
    size_t i;
    json_t *row;
    json_array_foreach(json_object_get(table, "rows"), i, row) {
        const char *named;
        double rate;
        if (json_unpack(row, "{ss sF}", "name", &named, "per_second", &rate) == 0 &&
            strcmp(named, name) == 0)
            return rate >= 1 && rate < 1e18 ? rate : 0;
    }
    return 0;
}

static bool read_size(json_t *table, Dim3 *size) {
    if (json_unpack(table, "{s[iii]}", "size", &size->x, &size->y, &size->z) != 0)
        return false;
    Settings settings = speeds_tile(1, *size);
    return settings_check(&settings, &(Error){0});
}

static bool take_speeds(Speeds *speeds, json_t *report, Error *error) {
    int format;
    const char *card;
    json_t *ladders;
    json_t *sweep;
    json_t *ceilings;
    json_t *ladder = NULL;
    if (json_unpack(report, "{si}", "format", &format) == 0 && format > NEWEST_FORMAT)
        return error_set(error, ERROR_BAD_VALUE, "its format is %d, and this warpglass reads %d",
                         format, NEWEST_FORMAT);
    if (json_unpack(report, "{ss s{so so so}}", "gpu", &card, "matmul", "ladders", &ladders,
                    "sweep", &sweep, "ceilings", &ceilings) != 0 ||
        !*card)
        return error_set(error, ERROR_BAD_VALUE,
                         "it has no times of matmul; warpglass bench --json writes them on a GPU");
    bool has_sweep = read_size(sweep, &speeds->sweep_size);
    for (size_t i = 0; i < json_array_size(ladders); i++) {
        json_t *table = json_array_get(ladders, i);
        Dim3 size;
        if (!read_size(table, &size))
            continue;
        if (dim3_equal(size, speeds->sweep_size))
            speeds->swept_naive = rate_in(table, matmul_scene.kernels[MATMUL_NAIVE]);
        if (dim3_volume(size) > dim3_volume(speeds->size)) {
            ladder = table;
            speeds->size = size;
        }
    }
    if (!ladder || !has_sweep)
        return error_set(error, ERROR_BAD_VALUE, "its sizes are not ones that matmul takes");
    snprintf(speeds->card, sizeof speeds->card, "%s", card);
    for (int rung = 0; rung < SPEEDS_RUNGS; rung++)
        speeds->rungs[rung] =
            rate_in(ladder, matmul_scene.kernels[speeds_rung(rung, speeds->size).kernel]);
    for (int i = 0; i < 2; i++)
        speeds->cublas[i] = rate_in(ladder, speeds_cublas_names[i]);
    for (int i = 0; i < SPEEDS_TILES; i++)
        speeds->tiles[i] = rate_in(sweep, speeds_tile_name(i + 1).s);
    speeds->arithmetic = rate_in(ceilings, "arithmetic");
    speeds->copy = rate_in(ceilings, "copy");
    return true;
}

bool speeds_read_option(SceneState *state, const char *path, Error *error) {
    Speeds *speeds = (Speeds *)&state->own;
    if (!text_fits(path, "path", error))
        return false;
    FILE *file = fopen(path, "rb");
    if (!file)
        return error_set(error, ERROR_BAD_PATH, "cannot read it: %s", strerror(errno));
    fscanf(file, "\xef\xbb\xbf"); // skip a UTF-8 byte order mark, which some editors add
    json_error_t why;
    json_t *report = json_loadf(file, 0, &why);
    fclose(file);
    *speeds = (Speeds){.path = text_format("%s", path)};
    bool fine =
        report ? take_speeds(speeds, report, error)
               : error_set(error, ERROR_BAD_VALUE, "line %d is not JSON: %s", why.line, why.text);
    json_decref(report);
    return fine;
}
