// A *scene* is a subject to explore, such as matrix multiplication, and a *view* is one way to show
// a launch. Each of these pieces is here because two or more scenes need it and no view does. A
// piece that a view needs as well belongs in ui/views.
#include "ui/scenes/common.h"

// Describes a matrix of floats, which the launch with the index `writer` fills.
PlanBuffer common_float_matrix(const char *name, Dim3 size, int writer) {
    return (PlanBuffer){
        .name = name,
        .kind = PTX_REAL,
        .element_bytes = sizeof(float),
        .size = size,
        .writer = writer,
    };
}

bool common_scene_has_view(const Scene *scene, const View *view) {
    for (int i = 0; i < COUNT_OF(scene->views); i++)
        if (scene->views[i] == view)
            return true;
    return false;
}

TextStyle common_note_style(const Theme *theme) {
    return (TextStyle){.size = WIDGET_NOTE_SIZE, .color = theme->muted};
}

// Draws a card that has no heading.
void common_draw_bare_card(DrawList *draw, Box box) {
    Shape card = {.fill = draw->theme->card, .stroke = draw->theme->edge, .line = 2, .radius = 14};
    draw_shape(draw, box, card);
}

static void draw_placeholder(DrawList *draw, Box box, const char *heading, const Error *failure) {
    Box inside = widget_card(draw, box, heading);
    widget_paragraph(draw, inside, (TextStyle){0}, failure ? failure->message : "");
}

// These two draw the card that stands in for counts or for measurements. It says that they are
// under way, or else gives the `failure`, if that is not NULL.
void common_draw_counting(DrawList *draw, Box box, const Error *failure) {
    draw_placeholder(draw, box, failure ? "Not counted" : "Counting in the simulator…", failure);
}

void common_draw_measuring(DrawList *draw, Box box, const Error *failure) {
    draw_placeholder(draw, box, failure ? "Not measured" : "Measuring on the GPU…", failure);
}

// Lays out `extent` cells in the middle of `room`, each of size `fit` before zooming. A side that
// would be shorter than `thinnest` is stretched.
CellArea common_centered_area(const Frame *frame, Box room, Dim3 extent, double fit,
                              float thinnest) {
    CellArea area = {
        .x = axis_make(frame, AXIS_X, extent.x, fit, thinnest, room.w),
        .y = axis_make(frame, AXIS_Y, extent.y, fit, thinnest, room.h),
    };
    area.x.start = room.x + (room.w - area.x.length) / 2;
    area.y.start = room.y + (room.h - area.y.length) / 2;
    return area;
}
