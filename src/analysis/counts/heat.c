#include "analysis/counts/heat.h"

#include <limits.h>
#include <stdlib.h>

bool heat_add(Heat *heat, const SimRegion *region, int cols, Error *error) {
    int *reads = calloc(region->size / (uint32_t)region->shape.bytes + (size_t)cols, sizeof *reads);
    if (!reads)
        return error_set(error, ERROR_NO_MEMORY, "there is not enough memory for a heat map of %s",
                         region->name);
    heat->maps[heat->count++] = (HeatMap){.region = region,
                                          .cols = cols,
                                          .reads = reads,
                                          .first_row = INT_MAX,
                                          .end_row = 0,
                                          .first_col = INT_MAX,
                                          .end_col = 0};
    heat->change = 1;
    return true;
}

void heat_free(Heat *heat) {
    for (int i = 0; i < heat->count; i++)
        free(heat->maps[i].reads);
    *heat = (Heat){0};
}

static void note_read(HeatMap *map, uint32_t offset, uint32_t width, int change) {
    uint32_t bytes = (uint32_t)map->region->shape.bytes;
    uint32_t cols = (uint32_t)map->cols;
    for (uint32_t index = offset / bytes; index * bytes < offset + width; index++) {
        if ((map->reads[index] += change) != 1)
            continue;
        int row = (int)(index / cols);
        int col = (int)(index % cols);
        map->first_row = MIN(map->first_row, row);
        map->end_row = MAX(map->end_row, row + 1);
        map->first_col = MIN(map->first_col, col);
        map->end_col = MAX(map->end_col, col + 1);
    }
}

void heat_note(void *self, const SimAccess *access) {
    Heat *heat = self;
    FOR_LANES (lane,
               access->op->access == SIM_LOAD ? sim_access_lanes_in(access, PTX_SPACE_GLOBAL) : 0)
        for (int i = 0; i < heat->count; i++)
            if (heat->maps[i].region == sim_access_region(access, lane))
                note_read(&heat->maps[i], access->offsets[lane], access->op->width, heat->change);
}

int heat_most(const Heat *heat) {
    int most = 0;
    for (const HeatMap *map = heat->maps; map < heat->maps + heat->count; map++)
        for (int row = map->first_row; row < map->end_row; row++)
            for (int col = map->first_col; col < map->end_col; col++)
                most = MAX(most, map->reads[(size_t)row * (size_t)map->cols + (size_t)col]);
    return most;
}
