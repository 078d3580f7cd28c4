#include "ui/views/patches.h"

#include <math.h>
#include <stdlib.h>

enum { SMALLEST_BIN = 2, SMALLEST_BORDERED = 12 };

Patches patches_open(const CellArea *area) {
    Patches patches = {.area = area,
                       .col_step = (int)ceil(SMALLEST_BIN / area->x.cell),
                       .row_step = (int)ceil(SMALLEST_BIN / area->y.cell)};
    int end_col;
    int end_row;
    axis_visible(&area->x, &patches.first_col, &end_col);
    axis_visible(&area->y, &patches.first_row, &end_row);
    if (!box_is_empty(cells_box(area))) {
        patches.cols = DIVIDE_UP(end_col - patches.first_col, patches.col_step);
        patches.rows = DIVIDE_UP(end_row - patches.first_row, patches.row_step);
    }
    patches.least = (Dim3){.x = patches.cols, .y = patches.rows};
    patches.levels = memory_alloc(
        (size_t)patches.cols * (size_t)patches.rows * (size_t)(area->more_layers + 1) + 1, 1);
    return patches;
}

void patches_close(Patches *patches) {
    free(patches->levels);
    patches->levels = NULL;
}

int patches_bin(const Patches *patches, Dim3 cell) {
    int layer = cell.z - patches->area->layer;
    if (cell.x < patches->first_col || cell.y < patches->first_row || layer < 0 ||
        layer > patches->area->more_layers)
        return -1;
    int col = (cell.x - patches->first_col) / patches->col_step;
    int row = (cell.y - patches->first_row) / patches->row_step;
    return col < patches->cols && row < patches->rows
               ? (layer * patches->rows + row) * patches->cols + col
               : -1;
}

void patches_set(Patches *patches, Dim3 cell, int level) {
    int bin = patches_bin(patches, cell);
    if (bin < 0 || level == 0)
        return;
    patches->levels[bin] = (uint8_t)MAX(patches->levels[bin], level);
    int col = bin % patches->cols;
    int row = bin / patches->cols % patches->rows;
    patches->least = (Dim3){.x = MIN(patches->least.x, col), .y = MIN(patches->least.y, row)};
    patches->most = (Dim3){.x = MAX(patches->most.x, col), .y = MAX(patches->most.y, row)};
}

static Box span_of(const Patches *patches, int col, int row, int cols, int rows) {
    return cells_span(patches->area, patches->first_col + col * patches->col_step,
                      patches->first_row + row * patches->row_step, cols * patches->col_step,
                      rows * patches->row_step);
}

static int run_length(const uint8_t *levels, int most, int level) {
    int length = 0;
    while (length < most && levels[length] == level)
        length++;
    return length;
}

static Patches layer_of(const Patches *patches, int nth, CellArea *area) {
    Patches layer = *patches;
    *area = cells_layer(patches->area, nth);
    layer.area = area;
    layer.levels += nth * patches->cols * patches->rows;
    return layer;
}

static void fill_layer(Frame *frame, const Patches *patches, const Shape *shapes) {
    if (patches->least.x == patches->cols)
        return;
    int width = patches->cols;
    int count = width * patches->rows;
    uint8_t *left = memcpy(memory_alloc((size_t)count + 1, 1), patches->levels, (size_t)count);
    bool is_bordered = MIN(patches->area->x.cell, patches->area->y.cell) >= SMALLEST_BORDERED;
    frame->draw.clip = cells_box(patches->area);
    for (int bin = 0; bin < count; bin++) {
        int level = left[bin];
        int col = bin % width;
        int row = bin / width;
        int rows = 1;
        if (!level)
            continue;
        int cols = is_bordered ? 1 : run_length(left + bin, width - col, level);
        while (!is_bordered && row + rows < patches->rows &&
               run_length(left + bin + rows * width, cols, level) == cols)
            rows++;
        for (int i = 0; i < rows; i++)
            memset(left + bin + i * width, 0, (size_t)cols);
        // Neighbouring rectangles overlap a little, or the background would show between them.
        float inset = is_bordered ? 0.75F : -0.4F;
        draw_shape(&frame->draw, box_inset(span_of(patches, col, row, cols, rows), inset, inset),
                   shapes[level]);
    }
    frame->draw.clip = frame->draw.page;
    free(left);
}

void patches_fill(Frame *frame, const Patches *patches, const Shape *shapes) {
    for (int i = 0; i <= patches->area->more_layers; i++) {
        CellArea area;
        Patches layer = layer_of(patches, i, &area);
        fill_layer(frame, &layer, shapes);
    }
}

static bool is_inside(const Patches *patches, int col, int row, int level) {
    return col >= 0 && row >= 0 && col < patches->cols && row < patches->rows &&
           patches->levels[row * patches->cols + col] >= level;
}

static bool is_edge(const Patches *patches, bool across, int line, int along, int level) {
    return across ? is_inside(patches, along, line - 1, level) !=
                        is_inside(patches, along, line, level)
                  : is_inside(patches, line - 1, along, level) !=
                        is_inside(patches, line, along, level);
}

static void draw_edges(Frame *frame, const Patches *patches, bool across, int level, Shape shape,
                       float width) {
    int lines = across ? patches->rows : patches->cols;
    int length = across ? patches->cols : patches->rows;
    int first = across ? patches->least.y : patches->least.x;
    int last = across ? patches->most.y : patches->most.x;
    for (int line = MAX(first, 0); line <= MIN(last + 1, lines); line++)
        for (int along = 0, start = 0; along <= length; along++) {
            if (along < length && is_edge(patches, across, line, along, level))
                continue;
            if (along > start) {
                Box edge = across ? span_of(patches, start, line, along - start, 0)
                                  : span_of(patches, line, start, 0, along - start);
                cells_mark(frame, patches->area, box_inset(edge, -width / 2, -width / 2), shape);
            }
            start = along + 1;
        }
}

void patches_outline(Frame *frame, const Patches *patches, int level, Color color, float width) {
    // Limit the width, since a line as thick as the cells would hide them.
    width = MIN(width, MAX((float)MIN(patches->area->x.cell, patches->area->y.cell) / 2, 3));
    for (int i = 0; i <= patches->area->more_layers; i++) {
        CellArea area;
        Patches layer = layer_of(patches, i, &area);
        draw_edges(frame, &layer, true, level, (Shape){.fill = color}, width);
        draw_edges(frame, &layer, false, level, (Shape){.fill = color}, width);
    }
}
