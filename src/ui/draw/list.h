// A picture as a list of things to draw, back to front, independent of any graphics API. The list
// owns its items and their text. Its unit is a pixel of a screen 1080 lines high, and `scale`
// converts that to real pixels.
#pragma once

#include "ui/draw/bitmap.h"
#include "ui/draw/box.h"
#include "ui/draw/font.h"

// How a box is drawn: as a rectangle, which may be rounded.
typedef struct {
    Color fill, stroke;
    float line; // the width of the stroke, which is drawn inside the box
    float radius;
    bool is_hatched;
} Shape;

typedef enum { ALIGN_LEFT, ALIGN_CENTER, ALIGN_RIGHT } Align;

// A text style. All zeros means left-aligned body text in the theme's ink.
typedef struct {
    Face face;
    float size;
    Color color;
    Align align;
} TextStyle;

static inline float text_style_size(TextStyle style) {
    return style.size > 0 ? style.size : SIZE_BODY;
}

// A painted texture, magnified to cells, with the borders of cells, warps and blocks.
typedef struct {
    int painting;           // an index into the frame's paintings
    Point origin;           // the corner of its first cell
    Point cell;             // the size of one cell
    int col_step, row_step; // cells to a texel
    int block_cols, block_rows;
    int block_col, block_row; // where in a block the first cell is
    int first_thread;         // the number of the first thread in the z layer that is shown
    Color cell_line, warp_line, block_line;
    float block_line_width;
} Cells;

// One thing to draw. A line has its colour and width in `shape`.
typedef struct {
    enum { DRAW_SHAPE, DRAW_LINE, DRAW_TEXT, DRAW_CELLS, DRAW_IMAGE } kind;
    Box box;  // a line goes from (x, y) to (x + w, y + h), and w and h may be negative
    Box clip; // lines ignore it
    union {
        Shape shape;
        Cells cells;
        const Bitmap *image; // not owned
        struct {
            TextStyle type;
            const char *text;
            float baseline;
            bool is_cut; // the text did not fit, and ends in an ellipsis
        };
    };
} DrawItem;

typedef struct {
    Fonts *fonts;
    const Theme *theme;
    int pixel_width, pixel_height;
    float scale; // pixels to a unit
    Box page;
    Box clip; // for the items added next
    ARRAY(DrawItem) items;
    Arena arena; // holds the items' text
} DrawList;

// Empties a list for a new picture; a zeroed list is valid too. The page is at least 1600 by 1080
// units.
void draw_begin(DrawList *list, Fonts *fonts, const Theme *theme, int width, int height);
void draw_free(DrawList *list);

void draw_shape(DrawList *list, Box box, Shape shape);
void draw_line(DrawList *list, Point from, Point to, float width, Color color);
void draw_cells(DrawList *list, Box box, Cells cells);

// Draws a picture as large as fits, in the middle of the box.
void draw_image(DrawList *list, Box box, const Bitmap *image);

// Returns the width that one line of text needs. It draws nothing.
float draw_width(const DrawList *list, TextStyle style, const char *text);

// Draws one line of text, centred vertically in the box. Text that is too wide first shrinks, down
// to SIZE_SMALL, and is then cut short. Returns the box that the text fills.
Box draw_text(DrawList *list, Box box, TextStyle style, const char *text);
