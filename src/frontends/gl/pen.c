// Most of this file does for a PDF or an SVG what shaders/cells.frag does for the screen. A kernel
// paints *texels*: a colour for each cell, or for every few cells of a large array. Here they are
// copied to the host and drawn as rectangles. The borders of cells, warps and blocks go over them.
//
// A *pen* is a cairo context, and a *painting* is a launch of the kernel that paints the texels.
// Lengths are in the units of the *draw list*, which has all the items of one frame.
#include "frontends/gl/pen.h"

#include "kernels/paint.h"

#include <math.h>
#include <stdlib.h>

// A painting with more texels than this is embedded as a bitmap, to keep the file small.
enum { MOST_RECTANGLES = 20000 };

// Stripes begin this far apart along an edge, and run this far past it.
enum { HATCH_PERIOD = 12, HATCH_OVERRUN = 2 };
#define HATCH_WIDTH 1.6

// Borders that would be closer together than this are left out, since they would hide the cells.
enum { CLOSEST_CELL_BORDERS = 3 };
#define CLOSEST_BLOCK_BORDERS 4.5F // in widths of the border's line

enum { THIN_BORDER = 1 }; // the width of the line round a cell or a warp

static unsigned alpha_of(Color color) {
    return color >> 24;
}

void pen_set_color(cairo_t *pen, Color color) {
    double red = (color & 0xff) / 255.0;
    double green = (color >> 8 & 0xff) / 255.0;
    double blue = (color >> 16 & 0xff) / 255.0;
    cairo_set_source_rgba(pen, red, green, blue, alpha_of(color) / 255.0);
}

void pen_trace_box(cairo_t *pen, Box box) {
    cairo_rectangle(pen, box.x, box.y, box.w, box.h);
}

void pen_fill(cairo_t *pen, Color color) {
    pen_set_color(pen, color);
    cairo_fill(pen);
}

void pen_stroke(cairo_t *pen, Color color, double width) {
    pen_set_color(pen, color);
    cairo_set_line_width(pen, width);
    cairo_stroke(pen);
}

// Draws diagonal stripes over a box, and past its edges, so the caller must clip to it. Along each
// stripe, x + y is the same. The stripes are counted from the corner of the page, so those of
// neighbouring boxes line up.
void pen_draw_hatching(cairo_t *pen, Box box, Color color) {
    float bottom = box_bottom(box);
    int first_stripe = (int)((box.x + box.y) / HATCH_PERIOD) - 1;
    int last_sum = (int)(box_right(box) + bottom);
    for (int stripe = first_stripe; stripe * HATCH_PERIOD < last_sum; stripe++) {
        double sum = (stripe + 0.5) * HATCH_PERIOD;
        cairo_move_to(pen, sum - box.y + HATCH_OVERRUN, box.y - HATCH_OVERRUN);
        cairo_line_to(pen, sum - bottom - HATCH_OVERRUN, bottom + HATCH_OVERRUN);
    }
    pen_stroke(pen, color, HATCH_WIDTH);
}

// A Color has red in its low byte, and cairo wants blue there.
static uint32_t swap_red_and_blue(Color color) {
    return (color & 0xff00ff00) | (color & 0xff) << 16 | (color >> 16 & 0xff);
}

// Draws a bitmap at the origin, with one unit for each of its pixels.
void pen_draw_bitmap(cairo_t *pen, const Color *pixels, int width, int height,
                     cairo_filter_t filter) {
    cairo_surface_t *surface = cairo_image_surface_create(CAIRO_FORMAT_ARGB32, width, height);
    uint32_t *copy = (uint32_t *)cairo_image_surface_get_data(surface); // NULL if cairo failed
    for (int i = 0; copy && i < width * height; i++)
        copy[i] = swap_red_and_blue(pixels[i]);
    cairo_surface_mark_dirty(surface);

    cairo_set_source_surface(pen, surface, 0, 0);
    cairo_pattern_set_filter(cairo_get_source(pen), filter);
    cairo_paint(pen);
    cairo_surface_destroy(surface);
}

// Runs a painting's kernel, and copies what it paints into `texels`.
static bool run_painting(Device *device, const Painting *painting, Color *texels, Error *error) {
    size_t bytes = sizeof(Color) * (size_t)painting->width * (size_t)painting->height;
    DevicePtr buffer = device_alloc(device, bytes, "the picture", error);
    if (!buffer)
        return false;

    Launch launch = painting->launch;
    launch.args[0] = arg_pointer(buffer);
    bool is_painted = device_launch(device, &launch, NULL, error) &&
                      device_download(device, texels, buffer, bytes, error);
    device_free(device, buffer);
    return is_painted;
}

// A kernel marks two kinds of texel by their alpha. This makes those of idle threads clear, and
// those of blocks that have not run yet faint. Returns whether there were any of the first kind.
static bool color_marked_texels(Color *texels, int count, const Theme *theme) {
    bool has_idle = false;
    for (int i = 0; i < count; i++) {
        if (alpha_of(texels[i]) == TEXEL_IDLE) {
            texels[i] = 0;
            has_idle = true;
        } else if (alpha_of(texels[i]) == TEXEL_PENDING) {
            texels[i] = theme->faint;
        }
    }
    return has_idle;
}

// Draws a row of texels, one unit each, as a rectangle for each run of one colour. Each rectangle
// reaches under its neighbours by `overlap`, or else PDF readers would show a seam between them.
static void draw_row(cairo_t *pen, const Color *row, int width, int y, Point overlap) {
    int start = 0;
    while (start < width) {
        int end = start + 1;
        while (end < width && row[end] == row[start])
            end++;

        if (row[start] != 0) {
            cairo_rectangle(pen, start, y, (float)(end - start) + overlap.x, 1 + overlap.y);
            pen_fill(pen, row[start]);
        }
        start = end;
    }
}

// Draws a painting's texels, magnified to the size of their cells.
static void draw_texels(cairo_t *pen, const Cells *cells, const Painting *painting,
                        const Color *texels) {
    Point size = {cells->cell.x * (float)cells->col_step, cells->cell.y * (float)cells->row_step};
    cairo_save(pen);
    cairo_translate(pen, cells->origin.x, cells->origin.y);
    cairo_scale(pen, size.x, size.y);

    if (painting->width * painting->height > MOST_RECTANGLES) {
        pen_draw_bitmap(pen, texels, painting->width, painting->height, CAIRO_FILTER_NEAREST);
    } else {
        Point overlap = {1 / size.x, 1 / size.y}; // one unit of the draw list
        for (int y = 0; y < painting->height; y++)
            draw_row(pen, texels + y * painting->width, painting->width, y, overlap);
    }
    cairo_restore(pen);
}

// Adds to the path the borders of tiles that are `tile` cells large. The item's first cell is at
// `first_cell` within its tile. Lines that would be closer together than `closest` are left out.
static void trace_grid(cairo_t *pen, const DrawItem *item, Dim3 tile, Dim3 first_cell,
                       float closest) {
    const Cells *cells = &item->cells;
    Box box = item->box;

    float left = cells->origin.x - (float)first_cell.x * cells->cell.x;
    double across = (double)cells->cell.x * tile.x;
    for (int i = 0; across >= closest && left + i * across < box_right(box); i++) {
        cairo_move_to(pen, left + i * across, box.y);
        cairo_rel_line_to(pen, 0, box.h);
    }

    float top = cells->origin.y - (float)first_cell.y * cells->cell.y;
    double down = (double)cells->cell.y * tile.y;
    for (int i = 0; down >= closest && top + i * down < box_bottom(box); i++) {
        cairo_move_to(pen, box.x, top + i * down);
        cairo_rel_line_to(pen, box.w, 0);
    }
}

// Adds to the path a cell's left and top edges, where the thread beyond is in another warp.
static void trace_warp_edges(cairo_t *pen, const Cells *cells, int col, int row) {
    int thread_x = (col + cells->block_col) % cells->block_cols;
    int thread_y = (row + cells->block_row) % cells->block_rows;
    int lane = (cells->first_thread + thread_y * cells->block_cols + thread_x) % WARP_SIZE;
    float x = cells->origin.x + (float)col * cells->cell.x;
    float y = cells->origin.y + (float)row * cells->cell.y;

    if (lane == 0) {
        cairo_move_to(pen, x, y);
        cairo_rel_line_to(pen, 0, cells->cell.y);
    }
    if (lane < cells->block_cols) {
        cairo_move_to(pen, x, y);
        cairo_rel_line_to(pen, cells->cell.x, 0);
    }
}

static void draw_borders(cairo_t *pen, const DrawItem *item, const Painting *painting) {
    const Cells *cells = &item->cells;
    if (alpha_of(cells->cell_line) > 0) {
        trace_grid(pen, item, (Dim3){.x = 1, .y = 1}, (Dim3){0}, CLOSEST_CELL_BORDERS);
        pen_stroke(pen, cells->cell_line, THIN_BORDER);
    }

    bool shows_every_cell = cells->col_step == 1 && cells->row_step == 1;
    if (alpha_of(cells->warp_line) > 0 && shows_every_cell) {
        for (int row = 0; row < painting->height; row++)
            for (int col = 0; col < painting->width; col++)
                trace_warp_edges(pen, cells, col, row);
        pen_stroke(pen, cells->warp_line, THIN_BORDER);
    }

    if (alpha_of(cells->block_line) > 0) {
        Dim3 block = {.x = cells->block_cols, .y = cells->block_rows};
        Dim3 first_cell = {.x = cells->block_col, .y = cells->block_row};
        trace_grid(pen, item, block, first_cell, CLOSEST_BLOCK_BORDERS * cells->block_line_width);
        pen_stroke(pen, cells->block_line, cells->block_line_width);
    }
}

// Draws an array of cells with its borders. It runs the item's painting, and fails if that does.
bool pen_draw_cells(cairo_t *pen, const DrawItem *item, const Theme *theme,
                    const Paintings *paintings, Error *error) {
    const Painting *painting = &paintings->list.items[item->cells.painting];
    int count = painting->width * painting->height;
    Color *texels = memory_alloc((size_t)count, sizeof *texels);
    if (!run_painting(paintings->device, painting, texels, error)) {
        free(texels);
        return false;
    }

    pen_trace_box(pen, item->box);
    cairo_clip(pen);

    // The cells of idle threads are left clear, so that this hatching shows through them.
    bool has_idle = color_marked_texels(texels, count, theme);
    if (has_idle) {
        pen_set_color(pen, theme->card);
        cairo_paint(pen);
        pen_draw_hatching(pen, item->box, theme->hatch);
    }

    draw_texels(pen, &item->cells, painting, texels);
    draw_borders(pen, item, painting);
    free(texels);
    return true;
}
