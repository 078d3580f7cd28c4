// Two views each compare a *series* of matmul's launches, which are its *members*. The *ladder* has
// a *rung* for each kernel, from the naive one up, and the *sweep* has the tiled kernel at every
// width of tile.
//
// Neither view keeps a selection of its own. The selected member is the one with the scene's kernel
// and block, and the arrow keys change those. So closing the view shows that member's result.
#include "ui/scenes/matmul/series.h"

#include "ui/scenes/common.h"

// The side of the naive rung's block. The optimised kernels get it too, but have their own.
enum { NAIVE_BLOCK_SIDE = 16 };

// Returns a rung's kernel. The swapped kernel has no rung, since it is no improvement.
int series_rung_kernel(int rung) {
    return rung < MATMUL_SWAPPED ? rung : rung + 1;
}

// These two return the settings of a member of the sweep, and of the ladder, at a size.
Settings series_tile(const Scene *matmul, int width, Dim3 size) {
    return (Settings){
        .scene = matmul,
        .kernel = MATMUL_TILED,
        .block = {width, width, 1},
        .size = size,
        .values = VALUES_REAL,
    };
}

Settings series_rung(const Scene *matmul, int rung, Dim3 size) {
    int kernel = series_rung_kernel(rung);
    int side = kernel == MATMUL_TILED ? SCENE_WIDEST_TILE : NAIVE_BLOCK_SIDE;
    Settings settings = series_tile(matmul, side, size);
    settings.kernel = kernel;
    return settings;
}

// Returns the index of the member that has the settings' kernel and tile, or -1 if none has.
int series_index_of(Series series, const Settings *settings) {
    if (series == SERIES_SWEEP)
        return matmul_is_tiled(settings) ? settings->block.x - 1 : -1;

    for (int rung = 0; rung < SPEEDS_RUNGS; rung++)
        if (series_rung_kernel(rung) == settings->kernel)
            return rung;
    return -1;
}

bool series_check(const SceneState *shown, const View *view, Error *error) {
    if (!common_scene_has_view(shown->settings.scene, view) || shown->settings.bug)
        return error_set(error, ERROR_NOT_APPLICABLE, "that view is of matmul's correct kernels");
    return true;
}

// Returns the index that a choice leads to, which may be one past either end. If no member is
// selected, both arrow keys lead to the first.
static int index_after(Choice choice, int selected, int count) {
    if (choice == CHOOSE_LAST)
        return count - 1;
    if (choice == CHOOSE_FIRST || selected < 0)
        return 0;
    return choice == CHOOSE_NEXT ? selected + 1 : selected - 1;
}

// Selects the first, last, next or previous member. It fails at either end of the series.
bool series_choose(SceneState *shown, Series series, Choice choice, Error *error) {
    Settings *settings = &shown->settings;
    int count = series == SERIES_LADDER ? SPEEDS_RUNGS : SPEEDS_TILES;
    int index = index_after(choice, series_index_of(series, settings), count);
    if (index < 0 || index == count)
        return error_set(error, ERROR_NOT_APPLICABLE, "there are no more that way");

    Settings member = series == SERIES_LADDER
                          ? series_rung(settings->scene, index, settings->size)
                          : series_tile(settings->scene, index + 1, settings->size);
    settings->kernel = member.kernel;
    settings->block = member.block;
    return true;
}
