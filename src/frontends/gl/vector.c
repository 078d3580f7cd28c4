// This is renderer.c's counterpart for files: it goes through a draw list, and draws each item with
// cairo. A *pen* is a cairo context, scaled so that its unit is the draw list's. Text stays text,
// in the same embedded fonts as on the screen, so it is sharp at any size.
//
// A *draw list* has the shapes, lines, text, images and arrays of cells of one frame, from back to
// front. The cells' colours come from *paintings*, which are launches of kernels.
#include "frontends/gl/vector.h"

#include "frontends/gl/pen.h"

#include <cairo-ft.h>
#include <cairo-pdf.h>
#include <cairo-svg.h>
#include <math.h>
#include <stdlib.h>

#define POINTS_PER_PIXEL 0.75 // an inch is 72 points, or 96 pixels

struct VectorFile {
    cairo_surface_t *surface;
    cairo_font_face_t *faces[FACE_COUNT];
    double units_per_pixel; // a PDF's unit is the point, and an SVG's is the pixel
};

static cairo_status_t write_bytes(void *stream, const unsigned char *bytes, unsigned length) {
    bool is_written = fwrite(bytes, 1, length, stream) == length;
    return is_written ? CAIRO_STATUS_SUCCESS : CAIRO_STATUS_WRITE_ERROR;
}

static void close_library(void *library) {
    FT_Done_FreeType(library);
}

// Opens an embedded font. cairo keeps a face for as long as it likes, so each face has a FreeType
// library of its own, which cairo closes with it.
static cairo_font_face_t *open_face(Face face) {
    const Embedded *font = font_file(face);
    const FT_Byte *bytes = (const FT_Byte *)font->bytes;
    FT_Library library;
    FT_Face outlines;
    if (FT_Init_FreeType(&library) != 0 ||
        FT_New_Memory_Face(library, bytes, (FT_Long)embedded_size(font), 0, &outlines) != 0)
        abort(); // the fonts are embedded, so only a lack of memory can cause this

    static const cairo_user_data_key_t library_key;
    cairo_font_face_t *opened = cairo_ft_font_face_create_for_ft_face(outlines, FT_LOAD_NO_HINTING);
    cairo_font_face_set_user_data(opened, &library_key, library, close_library);
    return opened;
}

// Begins a PDF or an SVG of this size in pixels. The caller closes it before the stream.
VectorFile *vector_open(FILE *stream, VectorFormat format, int width, int height) {
    VectorFile *file = memory_alloc(1, sizeof *file);
    if (format == VECTOR_PDF) {
        file->units_per_pixel = POINTS_PER_PIXEL;
        file->surface = cairo_pdf_surface_create_for_stream(
            write_bytes, stream, width * POINTS_PER_PIXEL, height * POINTS_PER_PIXEL);
    } else {
        file->units_per_pixel = 1;
        file->surface = cairo_svg_surface_create_for_stream(write_bytes, stream, width, height);
        cairo_svg_surface_set_document_unit(file->surface, CAIRO_SVG_UNIT_PX);
    }

    for (Face face = 0; face < FACE_COUNT; face++)
        file->faces[face] = open_face(face);
    return file;
}

// Finishes the file and frees it. Returns whether all of it was written.
bool vector_close(VectorFile *file) {
    cairo_surface_finish(file->surface);
    bool is_written = cairo_surface_status(file->surface) == CAIRO_STATUS_SUCCESS;

    cairo_surface_destroy(file->surface);
    for (Face face = 0; face < FACE_COUNT; face++)
        cairo_font_face_destroy(file->faces[face]);
    free(file);
    return is_written;
}

// Adds a box with round corners to the pen's path.
static void trace_rounded_box(cairo_t *pen, Box box, float radius) {
    radius = CLAMP(radius, 0, MIN(box.w, box.h) / 2);
    if (radius <= 0) {
        pen_trace_box(pen, box);
        return;
    }

    // Each corner is a quarter of a circle. cairo joins one to the next with a straight line.
    float left = box.x + radius;
    float right = box_right(box) - radius;
    float top = box.y + radius;
    float bottom = box_bottom(box) - radius;
    const Point centers[] = {{right, bottom}, {left, bottom}, {left, top}, {right, top}};
    cairo_new_sub_path(pen);
    for (int i = 0; i < COUNT_OF(centers); i++)
        cairo_arc(pen, centers[i].x, centers[i].y, radius, i * M_PI_2, (i + 1) * M_PI_2);
    cairo_close_path(pen);
}

static void add_shape(cairo_t *pen, const DrawItem *item, const Theme *theme) {
    Shape shape = item->shape;
    if (shape.fill) {
        trace_rounded_box(pen, item->box, shape.radius);
        pen_fill(pen, shape.fill);
    }

    if (shape.is_hatched) {
        cairo_save(pen);
        trace_rounded_box(pen, item->box, shape.radius);
        cairo_clip(pen);
        pen_draw_hatching(pen, item->box, theme->hatch);
        cairo_restore(pen);
    }

    // cairo centres a stroke on its path, and a shape's stroke lies wholly inside its box.
    if (shape.stroke && shape.line > 0) {
        float inset = shape.line / 2;
        trace_rounded_box(pen, box_inset(item->box, inset, inset), shape.radius - inset);
        pen_stroke(pen, shape.stroke, shape.line);
    }
}

static void add_line(cairo_t *pen, const DrawItem *item) {
    cairo_move_to(pen, item->box.x, item->box.y);
    cairo_rel_line_to(pen, item->box.w, item->box.h);
    cairo_set_line_cap(pen, CAIRO_LINE_CAP_ROUND);
    pen_stroke(pen, item->shape.stroke, item->shape.line);
}

// The glyphs are spaced by our own measurements, not by cairo's, so the text is exactly as wide as
// the layout took it to be.
static void add_text(cairo_t *pen, const VectorFile *file, Fonts *fonts, const DrawItem *item) {
    TextStyle style = item->type;
    cairo_glyph_t *glyphs = memory_alloc(strlen(item->text), sizeof *glyphs);
    int count = 0;
    double x = item->box.x;
    const char *rest = item->text;
    for (wchar_t letter = font_next(fonts, &rest); letter; letter = font_next(fonts, &rest)) {
        glyphs[count++] = (cairo_glyph_t){
            .index = (unsigned)font_glyph_index(fonts, style.face, letter),
            .x = x,
            .y = item->baseline,
        };
        x += style.size * font_advance(fonts, style.face, letter);
    }

    cairo_set_font_face(pen, file->faces[style.face]);
    cairo_set_font_size(pen, style.size);
    pen_set_color(pen, style.color);
    cairo_show_glyphs(pen, glyphs, count);
    free(glyphs);
}

static void add_image(cairo_t *pen, const DrawItem *item) {
    const Bitmap *image = item->image;
    cairo_translate(pen, item->box.x, item->box.y);
    cairo_scale(pen, item->box.w / (float)image->width, item->box.h / (float)image->height);
    pen_draw_bitmap(pen, image->pixels, image->width, image->height, CAIRO_FILTER_GOOD);
}

// Whether an item reaches outside its clip. Clipping the others too would only swell the file.
static bool needs_clip(const DrawItem *item) {
    Box box = item->box;
    Box clip = item->clip;
    bool is_inside = box.x >= clip.x && box.y >= clip.y && box_right(box) <= box_right(clip) &&
                     box_bottom(box) <= box_bottom(clip);
    return item->kind != DRAW_LINE && !is_inside;
}

bool vector_add_page(VectorFile *file, const DrawList *list, const Paintings *paintings,
                     Error *error) {
    cairo_t *pen = cairo_create(file->surface);
    double scale = list->scale * file->units_per_pixel;
    cairo_scale(pen, scale, scale);
    pen_set_color(pen, list->theme->page);
    cairo_paint(pen);

    bool fine = true;
    for (int i = 0; fine && i < list->items.count; i++) {
        const DrawItem *item = &list->items.items[i];
        cairo_save(pen);
        if (needs_clip(item)) {
            pen_trace_box(pen, item->clip);
            cairo_clip(pen);
        }
        switch (item->kind) {
        case DRAW_SHAPE: add_shape(pen, item, list->theme); break;
        case DRAW_LINE: add_line(pen, item); break;
        case DRAW_TEXT: add_text(pen, file, list->fonts, item); break;
        case DRAW_IMAGE: add_image(pen, item); break;
        case DRAW_CELLS: fine = pen_draw_cells(pen, item, list->theme, paintings, error); break;
        }
        cairo_restore(pen);
    }

    cairo_show_page(pen);
    cairo_destroy(pen);
    return fine;
}
