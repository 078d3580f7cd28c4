// One array on the page: its cells, its heading, and a lens that magnifies the part in use.
#pragma once

#include "ui/views/labels.h"
#include "ui/views/patches.h"

enum { PANEL_HEADING = 42, PANEL_INDICES = 26, PANEL_LENS_STRIP = 62 };

// Where an array stands in the flow of data.
typedef enum { STAGE_LAUNCH, STAGE_INPUT, STAGE_SHARED, STAGE_OUTPUT, STAGE_COUNT } Stage;

typedef struct {
    CellArea area;
    Color color;
    PaintScale scale;    // the colour scale, for a buffer of numbers
    const char *painter; // for any other buffer: a kernel of paint.cu, whose last argument is `how`
    LaunchArg how;
    int tile;                 // the side of the tiles to show on an input, or 0
    const char *const *names; // names to show in place of the values 0, 1 and so on, or NULL
    float heading_width;      // the heading's width, if it may be wider than the cells
    Word note;                // shown in the heading if the view passes an empty note

    Stage stage;
    int digits;          // the characters that its longest number needs; 0 if it has no numbers
    bool is_gray;        // it is a picture in shades of gray, which marks must not cover
    bool is_hidden;      // it has no place in the layout
    float gutter, top;   // the room for indices, to the left of the cells and above them
    bool has_lens_strip; // there is room below it for a lens
    CellArea lens;       // empty if there is none
} BufferPanel;

// Whether the panel's cells have colours of their own, as pixels do, and not those of a scale.
static inline bool panel_has_own_colors(const BufferPanel *panel) {
    return panel->painter || panel->area.array.shape.is_picture;
}

// Describes an array that is not a buffer, and so is drawn from the host's memory.
BufferPanel panel_of_region(const SimRegion *region, Stage stage, Color color, int digits);

// Returns the cell that has an element.
Dim3 panel_cell_of(const BufferPanel *panel, int64_t index);

// Shows the layers around the cells from `least` to `most`. With `magnifies`, a panel that has no
// room for its numbers also gets a lens on those cells, or on as many of the first as fit.
void panel_focus(BufferPanel *panel, Dim3 least, Dim3 most, bool magnifies);

// A panel is drawn in two passes: itself, and then its lens if it has one. This gives the panel to
// draw in pass 0 or 1, and false if there is none. It draws the lens's frame.
bool panel_pass(Frame *frame, const BufferPanel *panel, int pass, BufferPanel *part);

// Whether a cell is in view, in the lens or else in the panel. If so, gives its box.
bool panel_find(const BufferPanel *panel, Dim3 cell, Box *box);

// Outlines marked cells. On a picture, whose colours may be any, the line is black on white.
void panel_outline(Frame *frame, const BufferPanel *panel, const Patches *patches, int level,
                   Color color);

// Paints a buffer's cells. Any other array gets empty cells.
void panel_paint(Frame *frame, const BufferPanel *panel);

// Draws a panel's indices and heading: the array's name, and then the note if it fits. If `note` is
// NULL, the colour legend is drawn in its place.
void panel_name(Frame *frame, const BufferPanel *panel, const char *note);
TextStyle panel_name_type(const BufferPanel *panel);

// panel_label writes each cell's value in the cell. `change` may be NULL, or a callback that alters
// each label. The label is empty where no value is known.
typedef void (*Relabel)(const void *context, Dim3 cell, CellLabel *label);
void panel_label(Frame *frame, const BufferPanel *panel, Relabel change, const void *context);

// Draws a grid of empty cells, for a view that no kernel paints.
void layout_blank(Frame *frame, const CellArea *area, Color fill);

// Formats a value as a cell shows it.
static inline Word panel_number(double value) {
    return label_number(value, 0).text;
}
