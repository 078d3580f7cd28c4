// Painted cells and their borders as vectors: what shaders/cells.frag does for the screen.
#include "frontends/gl/pen.h"

#include "kernels/paint.h"

#include <math.h>
#include <stdlib.h>

// More than this is a picture rather than a figure, and goes in as an image.
enum { MOST_RECTANGLES = 20000 };

static bool run_painting(Device *device, const Painting *painting, Color *texels, Error *error) {
    size_t bytes = sizeof(Color) * (size_t)painting->width * (size_t)painting->height;
    Launch launch = painting->launch;
    DevicePtr buffer = device_alloc(device, bytes, "the picture", error);
    launch.args[0] = arg_pointer(buffer);
    bool fine = buffer && device_launch(device, &launch, NULL, error) &&
                device_download(device, texels, buffer, bytes, error);
    device_free(device, buffer);
    return fine;
}

// These two draw with a texel as the unit. Idle ones are left clear.
static void add_rectangles(cairo_t *pen, const Color *texels, int width, int height,
                           Point overlap) {
    for (int y = 0; y < height; y++)
        for (int x = 0, end; x < width; x = end) {
            const Color *row = texels + y * width;
            for (end = x + 1; end < width && row[end] == row[x];)
                end++;
            if (!row[x])
                continue;
            // Each reaches under the next, or viewers show a seam between them.
            cairo_rectangle(pen, x, y, (float)(end - x) + overlap.x, 1 + overlap.y);
            pen_color(pen, row[x]);
            cairo_fill(pen);
        }
}

void pen_image(cairo_t *pen, const Color *texels, int width, int height, cairo_filter_t filter) {
    cairo_surface_t *image = cairo_image_surface_create(CAIRO_FORMAT_ARGB32, width, height);
    uint32_t *pixels = (uint32_t *)cairo_image_surface_get_data(image);
    for (int i = 0; pixels && i < width * height; i++)
        pixels[i] = (texels[i] & 0xff00ff00) | (texels[i] & 0xff) << 16 | (texels[i] >> 16 & 0xff);
    cairo_surface_mark_dirty(image);
    cairo_set_source_surface(pen, image, 0, 0);
    cairo_pattern_set_filter(cairo_get_source(pen), filter);
    cairo_paint(pen);
    cairo_surface_destroy(image);
}

static void stroke(cairo_t *pen, Color color, float width) {
    pen_color(pen, color);
    cairo_set_line_width(pen, width);
    cairo_stroke(pen);
}

// Lines before every so many cells, unless they would be so close as to hide them.
static void trace_grid(cairo_t *pen, const DrawItem *item, Dim3 every, Dim3 phase, float closest) {
    const Cells *cells = &item->cells;
    Box box = item->box;
    double across = (double)cells->cell.x * every.x;
    double down = (double)cells->cell.y * every.y;
    Point first = {cells->origin.x - (float)phase.x * cells->cell.x,
                   cells->origin.y - (float)phase.y * cells->cell.y};
    for (int i = 0; across >= closest && first.x + i * across < box_right(box); i++) {
        cairo_move_to(pen, first.x + i * across, box.y);
        cairo_rel_line_to(pen, 0, box.h);
    }
    for (int i = 0; down >= closest && first.y + i * down < box_bottom(box); i++) {
        cairo_move_to(pen, box.x, first.y + i * down);
        cairo_rel_line_to(pen, box.w, 0);
    }
}

static void trace_warps(cairo_t *pen, const Cells *cells, int cols, int rows) {
    for (int y = 0; y < rows; y++)
        for (int x = 0; x < cols; x++) {
            int thread = cells->first_thread +
                         (y + cells->block_row) % cells->block_rows * cells->block_cols +
                         (x + cells->block_col) % cells->block_cols;
            for (int is_above = 0; is_above < 2; is_above++)
                if (thread % WARP_SIZE < (is_above ? cells->block_cols : 1)) {
                    cairo_move_to(pen, cells->origin.x + (float)x * cells->cell.x,
                                  cells->origin.y + (float)y * cells->cell.y);
                    cairo_rel_line_to(pen, is_above ? cells->cell.x : 0,
                                      is_above ? 0 : cells->cell.y);
                }
        }
}

static void add_borders(cairo_t *pen, const DrawItem *item, const Painting *painting) {
    const Cells *cells = &item->cells;
    if (cells->cell_line >> 24) {
        trace_grid(pen, item, (Dim3){.x = 1, .y = 1}, (Dim3){0}, 3);
        stroke(pen, cells->cell_line, 1);
    }
    if (cells->warp_line >> 24 && cells->col_step == 1 && cells->row_step == 1) {
        trace_warps(pen, cells, painting->width, painting->height);
        stroke(pen, cells->warp_line, 1);
    }
    if (cells->block_line >> 24) {
        trace_grid(pen, item, (Dim3){.x = cells->block_cols, .y = cells->block_rows},
                   (Dim3){.x = cells->block_col, .y = cells->block_row},
                   4.5F * cells->block_line_width);
        stroke(pen, cells->block_line, cells->block_line_width);
    }
}

bool pen_cells(cairo_t *pen, const DrawItem *item, const Theme *theme, const Paintings *paintings,
               Error *error) {
    const Cells *cells = &item->cells;
    const Painting *painting = &paintings->list.items[cells->painting];
    int count = painting->width * painting->height;
    Color *texels = memory_alloc((size_t)count, sizeof *texels);
    bool fine = run_painting(paintings->device, painting, texels, error), has_idle = false;
    for (int i = 0; i < count; i++) {
        has_idle |= texels[i] >> 24 == TEXEL_IDLE;
        texels[i] = texels[i] >> 24 == TEXEL_IDLE      ? 0
                    : texels[i] >> 24 == TEXEL_PENDING ? theme->faint
                                                       : texels[i];
    }
    pen_box(pen, item->box);
    cairo_clip(pen);
    if (has_idle) {
        pen_color(pen, theme->card);
        cairo_paint(pen);
        pen_hatch(pen, item->box, theme->hatch);
    }
    Point texel = {cells->cell.x * (float)cells->col_step, cells->cell.y * (float)cells->row_step};
    cairo_save(pen);
    cairo_translate(pen, cells->origin.x, cells->origin.y);
    cairo_scale(pen, texel.x, texel.y);
    if (count > MOST_RECTANGLES)
        pen_image(pen, texels, painting->width, painting->height, CAIRO_FILTER_NEAREST);
    else
        add_rectangles(pen, texels, painting->width, painting->height,
                       (Point){1 / texel.x, 1 / texel.y});
    cairo_restore(pen);
    add_borders(pen, item, painting);
    free(texels);
    return fine;
}
