// The kernel paint_owners colours the cells. This file places them, numbers them and outlines one
// warp. The whole grid is drawn, so the idle threads show as hatched cells past the picture's edge.
// A 3D launch is drawn as its z layers, side by side.
//
// Each cell holds an *Owner*, in which its thread wrote who it is. `paint.show` says which of those
// numbers the cells are coloured by, or else that they show the *class* of their warp: full or
// divergent.
#include "ui/scenes/index/picture.h"

#include "ui/scenes/common.h"
#include "ui/views/labels.h"

#include <string.h>

enum { MOST_LAYERS = 8, MOST_LAYER_COLUMNS = 3, LAYER_HEADING = BLOCK_LABEL_HEIGHT + 6 };
enum { THINNEST_LAYER = 110, LARGEST_CELL = 110, WARP_OUTLINE = 4 };
enum { LEGEND_HEIGHT = 50, WIDEST_SCALE_BAR = 480, IDLE_SWATCH_WIDTH = 210 };

// The warps' borders are drawn only if a cell has a larger area than this.
enum { LEAST_AREA_FOR_WARP_LINES = 12 };

// Whether the colours stand for a number on a scale, and not for classes, blocks or warps.
static bool uses_viridis(int show) {
    return show != OWNER_CLASS && show != OWNER_BLOCK && show != OWNER_WARP;
}

// Returns the number that a cell is coloured by. With colours by class, that is its lane.
static double shown_number(const IndexDrawing *drawing, Owner owner) {
    switch (drawing->paint.show) {
    case OWNER_BLOCK: return owner.block;
    case OWNER_THREAD_X: return dim3_at(owner.thread, drawing->block).x;
    case OWNER_THREAD_Y: return dim3_at(owner.thread, drawing->block).y;
    case OWNER_WARP: return (unsigned)(owner.thread / WARP_SIZE);
    case OWNER_ELEMENT: return owner.element;
    default: return owner.thread % WARP_SIZE;
    }
}

static CellLabel label_cell(const void *cell, Dim3 at, const void *context) {
    (void)at;
    if (!cell)
        return (CellLabel){0};

    const IndexDrawing *drawing = context;
    Owner owner;
    memcpy(&owner, cell, sizeof owner);
    double number = shown_number(drawing, owner);
    return (CellLabel){
        .text = text_value(number),
        .color = uses_viridis(drawing->paint.show) ? cells_ink_on(number / drawing->paint.top) : 0,
    };
}

// Outlines the cells that the selected thread's warp has in this layer. A cell gets a line on each
// side at which the warp has no neighbour.
static void outline_warp(const IndexDrawing *drawing, const SelectedThread *selected,
                         const CellArea *area) {
    Frame *frame = drawing->frame;
    Dim3 block = drawing->block;
    Shape line = {.fill = frame->theme->purple};
    for (int lane = 0; lane < selected->lane_count; lane++) {
        Dim3 cell = index_cell_of_lane(drawing, selected, lane);
        if (cell.z != area->layer)
            continue;

        Box box = box_inset(cells_span(area, cell.x, cell.y, 1, 1), -2, -2);
        Box left = {box.x, box.y, WARP_OUTLINE, box.h};
        Box right = {box_right(box) - WARP_OUTLINE, box.y, WARP_OUTLINE, box.h};
        Box top = {box.x, box.y, box.w, WARP_OUTLINE};
        Box bottom = {box.x, box_bottom(box) - WARP_OUTLINE, box.w, WARP_OUTLINE};

        int x = cell.x % block.x;
        int y = cell.y % block.y;
        if (x == 0 || lane == 0)
            cells_mark(frame, area, left, line);
        if (x == block.x - 1 || lane == selected->lane_count - 1)
            cells_mark(frame, area, right, line);
        if (y == 0 || lane < block.x)
            cells_mark(frame, area, top, line);
        if (y == block.y - 1 || lane + block.x >= selected->lane_count)
            cells_mark(frame, area, bottom, line);
    }
}

static void paint_cells(const IndexDrawing *drawing, const CellArea *area) {
    Frame *frame = drawing->frame;
    const PaintOwners *paint = &drawing->paint;
    Cells style = cells_style(frame, area);
    style.block_line_width = 3;
    if (area->x.cell * area->y.cell * frame->draw.scale > LEAST_AREA_FOR_WARP_LINES)
        style.warp_line = color_fade(frame->theme->ink, paint->show == OWNER_CLASS ? 0.2F : 0.5F);
    cells_paint(frame, area, "paint_owners", arg_struct(paint, sizeof *paint), style);
}

// Writes a layer's z above its cells.
static void name_layer(const IndexDrawing *drawing, const CellArea *area, Box room) {
    DrawList *draw = &drawing->frame->draw;
    Box heading = {room.x, area->y.start - BLOCK_LABEL_HEIGHT, room.w, BLOCK_LABEL_HEIGHT};
    TextStyle style = {
        .face = FACE_MONO,
        .size = WIDGET_NOTE_SIZE,
        .color = draw->theme->muted,
        .align = ALIGN_CENTER,
    };
    Text name = text_format("z=%d, block z=%d", area->layer, area->layer / drawing->block.z);
    draw_text(draw, heading, style, name.s);
}

// Draws one z layer in the middle of `room`, with cells of size `fit` before zooming.
static void draw_layer(const IndexDrawing *drawing, const SelectedThread *selected, Box room,
                       double fit, int layer) {
    Frame *frame = drawing->frame;
    CellArea area = common_centered_area(frame, room, drawing->extent, fit, THINNEST_LAYER);
    area.buffer = INDEX_OWNERS;
    area.layer = layer;

    paint_cells(drawing, &area);
    cells_label(frame, &area, label_cell, drawing);
    outline_warp(drawing, selected, &area);
    if (selected->cell.z == layer)
        cells_mark_point(frame, &area, selected->cell.x, selected->cell.y, frame->theme->ink);

    if (drawing->extent.z == 1)
        cells_name_blocks(frame, &area, drawing->block);
    else
        name_layer(drawing, &area, room);
}

// How the layers are arranged on the page.
typedef struct {
    int cols, rows;
    double fit; // the size of a cell
} LayerGrid;

// Chooses the number of columns that makes the cells largest. Each layer has `margin` to its left.
static LayerGrid choose_layer_grid(Dim3 extent, int layers, Box box, float margin) {
    LayerGrid best = {.cols = 1, .rows = layers};
    for (int cols = 1; cols <= MIN(layers, MOST_LAYER_COLUMNS); cols++) {
        int rows = DIVIDE_UP(layers, cols);
        float width = box.w / (float)cols - margin;
        float height = box.h / (float)rows - LAYER_HEADING;
        double fit = MIN(width / (float)extent.x, height / (float)extent.y);
        if (fit > best.fit)
            best = (LayerGrid){.cols = cols, .rows = rows, .fit = fit};
    }
    return best;
}

static void draw_layers(const IndexDrawing *drawing, const SelectedThread *selected, Box box) {
    Dim3 extent = drawing->extent;
    int first = drawing->frame->shown->first_layer;
    int layers = MIN(extent.z - first, MOST_LAYERS);
    float margin = extent.z > 1 ? GAP : cells_block_label_width(drawing->frame, drawing->grid.y);
    LayerGrid grid = choose_layer_grid(extent, layers, box, margin);

    for (int i = 0; i < layers; i++) {
        int col = i % grid.cols;
        int row = i / grid.cols;
        Box room = {
            .x = box.x + box.w * (float)col / (float)grid.cols,
            .y = box.y + box.h * (float)row / (float)grid.rows,
            .w = box.w / (float)grid.cols,
            .h = box.h / (float)grid.rows,
        };
        cut_left(&room, margin);
        cut_top(&room, LAYER_HEADING);
        draw_layer(drawing, selected, room, MIN(grid.fit, LARGEST_CELL), first + i);
    }
}

static void draw_legend(const IndexDrawing *drawing, Box line) {
    static const char *const meanings[] = {
        [OWNER_CLASS] = "Warps",
        [OWNER_BLOCK] = "Colour: block",
        [OWNER_THREAD_X] = "threadIdx.x",
        [OWNER_THREAD_Y] = "threadIdx.y",
        [OWNER_WARP] = "Colour: warp of the block",
        [OWNER_LANE] = "Lane",
        [OWNER_ELEMENT] = "Linear index",
    };
    Frame *frame = drawing->frame;
    DrawList *draw = &frame->draw;
    const Theme *theme = frame->theme;
    int show = drawing->paint.show;

    TextStyle style = {.face = FACE_STRONG, .size = 23, .color = theme->muted};
    widget_span(draw, &line, style, meanings[show]);
    cut_left(&line, 24);

    if (show == OWNER_CLASS) {
        widget_swatch(draw, &line, (Shape){.fill = index_full_color(theme)}, "full");
        widget_swatch(draw, &line, (Shape){.fill = index_divergent_color(theme)}, "divergent");
    } else if (uses_viridis(show)) {
        float width = MIN(line.w - IDLE_SWATCH_WIDTH, WIDEST_SCALE_BAR);
        Word largest = text_count((uint64_t)drawing->paint.top);
        cells_legend(frame, &line, width, (PaintScale){.kind = SCALE_VIRIDIS}, "0", largest.s);
        cut_left(&line, 28);
    }
    widget_swatch(draw, &line, widget_hatch(theme), "idle thread");
}

void index_draw_picture(const IndexDrawing *drawing, const SelectedThread *selected, Box box) {
    draw_legend(drawing, cut_bottom(&box, LEGEND_HEIGHT));
    cut_bottom(&box, 6);
    draw_layers(drawing, selected, box);
}
