#include "scenes/speeds.h"

#include <errno.h>
#include <jansson.h>

enum { LADDER_SIDE = 2048, SWEEP_SIDE = 1024, NEWEST_FORMAT = 1 };

const char *const speeds_cublas_names[] = {"cublas", "cublas-half"};

Settings speeds_tile(int tile, Dim3 size) {
    return (Settings){SCENE_MATMUL, MATMUL_TILED, {tile, tile, 1}, size, VALUES_REAL};
}

Settings speeds_rung(int rung, Dim3 size) {
    Settings settings = speeds_tile(rung == MATMUL_TILED ? SCENE_WIDEST_TILE : 16, size);
    settings.kernel = rung + (rung >= MATMUL_SWAPPED);
    return settings;
}

Settings speeds_copied(void) {
    return (Settings){SCENE_VECTOR, 0, {256, 1, 1}, {1 << 25, 1, 1}};
}

int speeds_place_of(const Settings *settings, bool in_ladder) {
    int kernel = settings->kernel;
    if (!in_ladder)
        return kernel == MATMUL_TILED ? settings->block.x - 1 : -1;
    return kernel == MATMUL_SWAPPED ? -1 : kernel - (kernel > MATMUL_SWAPPED);
}

Text speeds_tile_name(int tile) {
    return text_format("tile %d", tile);
}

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
    json_t *ladders, *sweep, *ceilings, *ladder = NULL;
    if (json_unpack(report, "{si}", "format", &format) == 0 && format > NEWEST_FORMAT)
        return error_set(error, ERROR_BAD_VALUE, "its format is %d, and this warpglass reads %d",
                         format, NEWEST_FORMAT);
    if (json_unpack(report, "{ss s{so so so}}", "gpu", &card, "matmul", "ladders", &ladders,
                    "sweep", &sweep, "ceilings", &ceilings) != 0 ||
        !*card)
        return error_set(error, ERROR_BAD_VALUE,
                         "it has no times of matmul; warpglass bench --json writes them on a GPU");
    for (size_t i = 0; i < json_array_size(ladders); i++) {
        Dim3 size;
        if (read_size(json_array_get(ladders, i), &size) &&
            dim3_volume(size) > dim3_volume(speeds->size)) {
            ladder = json_array_get(ladders, i);
            speeds->size = size;
        }
    }
    if (!ladder || !read_size(sweep, &speeds->sweep_size))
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

bool speeds_read(Speeds *speeds, const char *path, Error *error) {
    FILE *file = fopen(path, "rb");
    if (!file)
        return error_set(error, ERROR_BAD_PATH, "cannot read it: %s", strerror(errno));
    fscanf(file, "\xef\xbb\xbf"); // an editor's byte order mark
    json_error_t why;
    json_t *report = json_loadf(file, 0, &why);
    fclose(file);
    *speeds = (Speeds){text_format("%s", path)};
    bool fine =
        report ? take_speeds(speeds, report, error)
               : error_set(error, ERROR_BAD_VALUE, "line %d is not JSON: %s", why.line, why.text);
    json_decref(report);
    return fine;
}

static double ask(Scheduler *queries, SpeedOf what, Settings settings) {
    const Speed *speed = speed_ask(queries, what, &settings, NULL);
    return speed ? speed_rate(*speed) : 0;
}

static Speeds unmeasured(const Device *gpu) {
    Speeds speeds = {.size = {LADDER_SIDE, LADDER_SIDE, LADDER_SIDE},
                     {SWEEP_SIDE, SWEEP_SIDE, SWEEP_SIDE}};
    if (gpu)
        memcpy(speeds.card, gpu->name, sizeof speeds.card);
    return speeds;
}

Speeds speeds_of_ladder(const State *state, const Device *gpu, Scheduler *queries) {
    if (*state->saved.card || !gpu)
        return *state->saved.card ? state->saved : unmeasured(NULL);
    Speeds speeds = unmeasured(gpu);
    speeds.arithmetic = ask(queries, SPEED_OF_ARITHMETIC, speeds_copied());
    speeds.copy = ask(queries, SPEED_OF_COPY, speeds_copied());
    for (int rung = 0; rung < SPEEDS_RUNGS; rung++)
        speeds.rungs[rung] = ask(queries, SPEED_OF_KERNEL, speeds_rung(rung, speeds.size));
    for (int i = 0; i < 2; i++)
        speeds.cublas[i] =
            ask(queries, SPEED_OF_CUBLAS, speeds_rung(i * (SPEEDS_RUNGS - 1), speeds.size));
    return speeds;
}

// The widest tiles are the quickest, so they go first.
Speeds speeds_of_sweep(const State *state, const Device *gpu, Scheduler *queries) {
    Speeds speeds = *state->saved.card ? state->saved : unmeasured(gpu);
    for (int tile = SPEEDS_TILES; gpu && !*state->saved.card && tile > 0; tile--)
        speeds.tiles[tile - 1] =
            ask(queries, SPEED_OF_KERNEL, speeds_tile(tile, speeds.sweep_size));
    return speeds;
}

Text speeds_origin(const Speeds *speeds) {
    return text_format("%s %s", *speeds->path.s ? "saved from" : "measured on", speeds->card);
}
