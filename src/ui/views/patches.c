// Marks any set of an array's cells, at any zoom. A mark is a *level*: a small number whose meaning
// the caller chooses. Level 0 is unmarked, and a higher level hides a lower one. A *bin* is a cell,
// or a group of cells that are too small to see, and has one level. A *layer* is the cells with one
// z.
//
// There is a byte for each bin in view, so the cost depends on the size of the page and not on that
// of the array. To keep the draw list short, a fill joins bins of one level into rectangles, and an
// outline joins the edges of neighbouring bins into long lines.
#include "ui/views/patches.h"

#include <math.h>
#include <stdlib.h>

enum { SMALLEST_BIN = 2, SMALLEST_BORDERED_CELL = 12, THINNEST_OUTLINE = 3 };

// A large cell's fill stops short of its border. The fills of small cells overlap a little, or the
// background would show between them.
#define BORDERED_INSET 0.75F
#define JOINED_INSET (-0.4F)

// A rectangle of bins.
typedef struct {
    int col, row, cols, rows;
} BinRectangle;

// What an outline goes around, and how it is drawn.
typedef struct {
    int level;
    Color color;
    float width;
} MarkOutline;

// Begins with none of the area's cells marked. The caller closes the result.
Patches patches_open(const CellArea *area) {
    Patches marks = {
        .area = area,
        .col_step = (int)ceil(SMALLEST_BIN / area->x.cell),
        .row_step = (int)ceil(SMALLEST_BIN / area->y.cell),
    };
    int end_col;
    int end_row;
    axis_visible(&area->x, &marks.first_col, &end_col);
    axis_visible(&area->y, &marks.first_row, &end_row);
    if (!box_is_empty(cells_box(area))) {
        marks.cols = DIVIDE_UP(end_col - marks.first_col, marks.col_step);
        marks.rows = DIVIDE_UP(end_row - marks.first_row, marks.row_step);
    }

    // While nothing is marked, the bounding box starts beyond the last bin.
    marks.least = (Dim3){.x = marks.cols, .y = marks.rows};
    size_t bins = (size_t)marks.cols * (size_t)marks.rows * (size_t)cells_layer_count(area);
    marks.levels = memory_alloc(bins + 1, 1);
    return marks;
}

void patches_close(Patches *marks) {
    free(marks->levels);
    marks->levels = NULL;
}

// Returns the index of a cell's bin, or -1 if the cell is out of view.
int patches_bin(const Patches *marks, Dim3 cell) {
    int layer = cell.z - marks->area->layer;
    if (layer < 0 || layer >= cells_layer_count(marks->area))
        return -1;
    if (cell.x < marks->first_col || cell.y < marks->first_row)
        return -1;

    int col = (cell.x - marks->first_col) / marks->col_step;
    int row = (cell.y - marks->first_row) / marks->row_step;
    if (col >= marks->cols || row >= marks->rows)
        return -1;
    return (layer * marks->rows + row) * marks->cols + col;
}

void patches_set(Patches *marks, Dim3 cell, int level) {
    int bin = patches_bin(marks, cell);
    if (bin < 0 || level == 0)
        return;
    marks->levels[bin] = (uint8_t)MAX(marks->levels[bin], level);

    int col = bin % marks->cols;
    int row = bin / marks->cols % marks->rows;
    marks->least = (Dim3){.x = MIN(marks->least.x, col), .y = MIN(marks->least.y, row)};
    marks->most = (Dim3){.x = MAX(marks->most.x, col), .y = MAX(marks->most.y, row)};
}

// Returns the marks of one layer. They share the levels of the whole, and their area is `*area`,
// which this fills in.
static Patches layer_of(const Patches *marks, int nth, CellArea *area) {
    *area = cells_layer(marks->area, nth);
    Patches layer = *marks;
    layer.area = area;
    layer.levels += nth * marks->cols * marks->rows;
    return layer;
}

static Box box_of_bins(const Patches *layer, BinRectangle bins) {
    return cells_span(layer->area, layer->first_col + bins.col * layer->col_step,
                      layer->first_row + bins.row * layer->row_step, bins.cols * layer->col_step,
                      bins.rows * layer->row_step);
}

// Returns how many of the first bins have this level, up to `most`.
static int run_length(const uint8_t *levels, int most, int level) {
    int length = 0;
    while (length < most && levels[length] == level)
        length++;
    return length;
}

// Grows a rectangle of one bin over others of its level: first to the right, and then downwards.
// `corner` points at that bin's level.
static void grow_rectangle(const Patches *layer, const uint8_t *corner, BinRectangle *bins) {
    bins->cols = run_length(corner, layer->cols - bins->col, *corner);
    while (bins->row + bins->rows < layer->rows &&
           run_length(corner + bins->rows * layer->cols, bins->cols, *corner) == bins->cols)
        bins->rows++;
}

static void fill_layer(Frame *frame, const Patches *layer, const Shape *shapes) {
    bool is_bordered = cells_side(layer->area) >= SMALLEST_BORDERED_CELL;
    float inset = is_bordered ? BORDERED_INSET : JOINED_INSET;

    // A bin is cleared in this copy once it has been drawn.
    int count = layer->cols * layer->rows;
    uint8_t *undrawn = memory_alloc((size_t)count + 1, 1);
    memcpy(undrawn, layer->levels, (size_t)count);

    frame->draw.clip = cells_box(layer->area);
    for (int bin = 0; bin < count; bin++) {
        int level = undrawn[bin];
        if (level == 0)
            continue;

        BinRectangle bins = {
            .col = bin % layer->cols, .row = bin / layer->cols, .cols = 1, .rows = 1};
        if (!is_bordered)
            grow_rectangle(layer, &undrawn[bin], &bins);
        draw_shape(&frame->draw, box_inset(box_of_bins(layer, bins), inset, inset), shapes[level]);
        for (int row = 0; row < bins.rows; row++)
            memset(&undrawn[bin + row * layer->cols], 0, (size_t)bins.cols);
    }
    frame->draw.clip = frame->draw.page;
    free(undrawn);
}

// Fills each marked bin with `shapes[level]`.
void patches_fill(Frame *frame, const Patches *marks, const Shape *shapes) {
    bool has_marks = marks->least.x < marks->cols;
    if (!has_marks)
        return;
    for (int i = 0; i < cells_layer_count(marks->area); i++) {
        CellArea area;
        Patches layer = layer_of(marks, i, &area);
        fill_layer(frame, &layer, shapes);
    }
}

// Whether there is a bin here, and it has at least this level.
static bool is_inside(const Patches *layer, int col, int row, int level) {
    return col >= 0 && row >= 0 && col < layer->cols && row < layer->rows &&
           layer->levels[row * layer->cols + col] >= level;
}

// Whether the outline passes the bin at `along` on a grid line. Horizontal line n lies above row n,
// and vertical line n to the left of column n.
static bool is_edge(const Patches *layer, bool is_horizontal, int line, int along, int level) {
    if (is_horizontal)
        return is_inside(layer, along, line - 1, level) != is_inside(layer, along, line, level);
    return is_inside(layer, line - 1, along, level) != is_inside(layer, line, along, level);
}

// Draws the parts of an outline that lie on one grid line.
static void outline_grid_line(Frame *frame, const Patches *layer, bool is_horizontal, int line,
                              MarkOutline outline) {
    int length = is_horizontal ? layer->cols : layer->rows;
    int start = 0;
    while (start < length) {
        int end = start;
        while (end < length && is_edge(layer, is_horizontal, line, end, outline.level))
            end++;

        if (end > start) {
            BinRectangle edge =
                is_horizontal ? (BinRectangle){.col = start, .row = line, .cols = end - start}
                              : (BinRectangle){.col = line, .row = start, .rows = end - start};
            Box box = box_inset(box_of_bins(layer, edge), -outline.width / 2, -outline.width / 2);
            cells_mark(frame, layer->area, box, (Shape){.fill = outline.color});
        }
        start = end + 1;
    }
}

// Draws an outline around the bins whose level is at least `level`.
void patches_outline(Frame *frame, const Patches *marks, int level, Color color, float width) {
    // A line as thick as the cells would hide them.
    float widest = MAX((float)cells_side(marks->area) / 2, THINNEST_OUTLINE);
    MarkOutline outline = {.level = level, .color = color, .width = MIN(width, widest)};

    for (int i = 0; i < cells_layer_count(marks->area); i++) {
        CellArea area;
        Patches layer = layer_of(marks, i, &area);
        for (int row = layer.least.y; row <= MIN(layer.most.y + 1, layer.rows); row++)
            outline_grid_line(frame, &layer, /*is_horizontal=*/true, row, outline);
        for (int col = layer.least.x; col <= MIN(layer.most.x + 1, layer.cols); col++)
            outline_grid_line(frame, &layer, /*is_horizontal=*/false, col, outline);
    }
}
