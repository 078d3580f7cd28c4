// Chooses the colours of a picture in which each thread has one cell, and finds the selected
// thread. The kernel writes an *Owner* to each cell, which says whose it is. A warp's *class* is
// *full* if all its threads are inside the picture, and *divergent* if only some are. A thread
// outside the picture is *idle*.
//
// Where a thread is in its block and its warp follows from its cell by arithmetic. Its element and
// its warp's working lanes are read from what the kernel wrote instead, so that the scene shows
// what really ran.
#include "ui/scenes/index/drawing.h"

#include "ui/state/cursor.h"

// How strongly the theme's colours tint the cells.
#define FULL_TINT 0.36F
#define DIVERGENT_TINT 0.6F
#define PALETTE_TINT 0.55F

// Every other warp has only this share of its tint, so that neighbours can be told apart.
#define PALER_SHARE 0.65F

Color index_full_color(const Theme *theme) {
    return theme_tint(theme, theme->blue, FULL_TINT);
}

Color index_divergent_color(const Theme *theme) {
    return theme_tint(theme, theme->vermilion, DIVERGENT_TINT);
}

// Sets two shades for full warps, and then pairs of shades for divergent ones.
static void set_class_colors(const Theme *theme, PaintOwners *paint) {
    paint->colors[0] = index_full_color(theme);
    paint->colors[1] = theme_tint(theme, theme->blue, FULL_TINT * PALER_SHARE);
    for (int i = 2; i < OWNER_COLORS; i += 2) {
        paint->colors[i] = index_divergent_color(theme);
        paint->colors[i + 1] = theme_tint(theme, theme->vermilion, DIVERGENT_TINT * PALER_SHARE);
    }
}

// Sets the colours that blocks or warps take in rotation.
static void set_palette_colors(const Theme *theme, PaintOwners *paint) {
    const Color palette[OWNER_COLORS] = {theme->sky,    theme->orange, theme->green,
                                         theme->yellow, theme->purple, theme->blue};
    for (int i = 0; i < OWNER_COLORS; i++)
        paint->colors[i] = theme_tint(theme, palette[i], PALETTE_TINT);
}

// Returns how many values the number that `show` names can take, or 0 if it has no colour scale.
static int64_t scale_length(const IndexDrawing *drawing, int show) {
    switch (show) {
    case OWNER_THREAD_X: return drawing->block.x;
    case OWNER_THREAD_Y: return drawing->block.y;
    case OWNER_LANE: return MIN(dim3_volume(drawing->block), WARP_SIZE);
    case OWNER_ELEMENT: return dim3_volume(drawing->size);
    default: return 0;
    }
}

// Returns the argument of the kernel that colours the cells. Its `show` is what the user has chosen
// to colour by, and `top` is the number at the end of the colour scale.
static PaintOwners choose_paint(const IndexDrawing *drawing) {
    int show = drawing->frame->shown->colors;
    int64_t largest = scale_length(drawing, show) - 1;
    PaintOwners paint = {
        .show = show,
        .block_threads = (int)dim3_volume(drawing->block),
        .grid_rows = drawing->grid.y,
        .top = (float)MAX(largest, 1),
    };
    if (show == OWNER_CLASS)
        set_class_colors(drawing->frame->theme, &paint);
    else
        set_palette_colors(drawing->frame->theme, &paint);
    return paint;
}

static int dimensions_of(const Settings *settings) {
    if (settings->size.z > 1 || settings->block.z > 1)
        return 3;
    return settings->size.y > 1 || settings->block.y > 1 ? 2 : 1;
}

// Gathers the launch's shape and its colours. The `extent` is all the cells that the grid covers,
// with those past the picture's edge.
IndexDrawing index_drawing_of(Frame *frame) {
    const Settings *settings = frame->settings;
    Dim3 grid = plan_main_launch(&frame->run->plan)->grid;
    IndexDrawing drawing = {
        .frame = frame,
        .size = settings->size,
        .block = settings->block,
        .grid = grid,
        .extent = dim3_times(grid, settings->block),
        .dimensions = dimensions_of(settings),
    };
    drawing.paint = choose_paint(&drawing);
    return drawing;
}

static bool is_inside(const IndexDrawing *drawing, Dim3 cell) {
    return cell.x < drawing->size.x && cell.y < drawing->size.y && cell.z < drawing->size.z;
}

Dim3 index_cell_of_lane(const IndexDrawing *drawing, const SelectedThread *selected, int lane) {
    Dim3 corner = dim3_times(selected->block, drawing->block);
    Dim3 thread = dim3_at(selected->warp * WARP_SIZE + lane, drawing->block);
    return (Dim3){corner.x + thread.x, corner.y + thread.y, corner.z + thread.z};
}

// Reads what the kernel wrote for the selected thread. An idle thread writes nothing, so the record
// of another lane of its warp is read, since that has the same working lanes. If the whole warp is
// idle, `owner` is left as it is. Returns false if the block has not run yet.
static bool read_owner(const IndexDrawing *drawing, const SelectedThread *selected, Owner *owner) {
    if (selected->is_inside)
        return cells_read(drawing->frame, INDEX_OWNERS, selected->cell, 1, 1, owner);

    for (int lane = 0; lane < selected->lane_count; lane++) {
        Dim3 cell = index_cell_of_lane(drawing, selected, lane);
        if (is_inside(drawing, cell))
            return cells_read(drawing->frame, INDEX_OWNERS, cell, 1, 1, owner);
    }
    return true;
}

// Describes the thread whose cell is under the pointer, or else marked.
SelectedThread index_selected_thread(const IndexDrawing *drawing) {
    Dim3 block = drawing->block;
    Dim3 cell = cursor_cell(drawing->frame->shown);
    Dim3 thread = {cell.x % block.x, cell.y % block.y, cell.z % block.z};
    int number = (int)dim3_linear(thread, block);
    int warp = number / WARP_SIZE;
    SelectedThread selected = {
        .cell = cell,
        .block = {cell.x / block.x, cell.y / block.y, cell.z / block.z},
        .thread = thread,
        .warp = warp,
        .lane = number % WARP_SIZE,
        .lane_count = MIN((int)dim3_volume(block) - warp * WARP_SIZE, WARP_SIZE),
        .is_inside = is_inside(drawing, cell),
    };

    Owner owner = {0};
    selected.is_known = read_owner(drawing, &selected, &owner);
    selected.element = owner.element;
    selected.working_lanes = owner.lanes;
    return selected;
}
