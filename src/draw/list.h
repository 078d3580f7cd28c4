// A picture as a list of things to draw, back to front. It knows no graphics API.
// Its units are pixels at 1080 lines; `scale` turns them into real ones.
#pragma once

#include "draw/box.h"
#include "draw/font.h"
#include "draw/theme.h"

typedef struct {
    Color fill, stroke;
    float line; // the stroke's width, which lies inside the box
    float radius;
    bool is_hatched;
} Shape;

typedef enum { ALIGN_LEFT, ALIGN_CENTER, ALIGN_RIGHT } Align;

// Zero is left-aligned body text in the theme's ink.
typedef struct {
    Face face;
    float size;
    Color color;
    Align align;
} Type;

// A painted texture, magnified to cells, with the borders of cells, warps and blocks.
typedef struct {
    int painting;
    Point origin; // the corner of its first cell
    Point cell;
    int col_step, row_step; // cells to a texel
    int block_cols, block_rows;
    int block_col, block_row; // where in a block the first cell is
    int first_thread;         // of this layer of a block
    Color cell_line, warp_line, block_line;
    float block_line_width;
} Cells;

typedef struct {
    enum { DRAW_SHAPE, DRAW_LINE, DRAW_TEXT, DRAW_CELLS } kind;
    Box box;  // a line runs from its corner along its width and height, which may be negative
    Box clip; // lines ignore it
    union {
        Shape shape;
        Cells cells;
        struct {
            Type type;
            const char *text;
            float baseline;
            bool is_cut; // it did not fit, and ends in an ellipsis
        };
    };
} DrawItem;

typedef struct {
    Fonts *fonts;
    const Theme *theme;
    int pixel_width, pixel_height;
    float scale;
    Box page;
    Box clip; // for the items added next
    ARRAY(DrawItem) items;
    Arena arena;
} DrawList;

// Empties a list, which may be zero, for a new picture. Its page is at least 1600 by 1080.
void draw_begin(DrawList *list, Fonts *fonts, const Theme *theme, int width, int height);
void draw_free(DrawList *list);

void draw_shape(DrawList *list, Box box, Shape shape);
void draw_line(DrawList *list, Point from, Point to, float width, Color color);
void draw_cells(DrawList *list, Box box, Cells cells);

float draw_width(const DrawList *list, Type type, const char *text);

// One line, centred in the box's height. If it is too wide it shrinks, to SIZE_SMALL at the least,
// and is then cut short. Returns the box that it fills.
Box draw_text(DrawList *list, Box box, Type type, const char *text);
