#include "frontends/gl/vector.h"

#include "frontends/gl/pen.h"

#include <cairo-ft.h>
#include <cairo-pdf.h>
#include <cairo-svg.h>
#include <math.h>
#include <stdlib.h>

#define POINTS_A_PIXEL 0.75
enum { HATCH_PERIOD = 12 };

struct Vector {
    cairo_surface_t *surface;
    cairo_font_face_t *faces[FACE_COUNT];
    double scale;
};

static cairo_status_t write_bytes(void *stream, const unsigned char *bytes, unsigned length) {
    return fwrite(bytes, 1, length, stream) == length ? CAIRO_STATUS_SUCCESS
                                                      : CAIRO_STATUS_WRITE_ERROR;
}

static void close_library(void *library) {
    FT_Done_FreeType(library);
}

// cairo keeps a face for as long as it likes, so each has a FreeType library that goes with it.
static cairo_font_face_t *open_face(Face face) {
    static const cairo_user_data_key_t key;
    const Embedded *file = font_file(face);
    FT_Library library;
    FT_Face outlines;
    if (FT_Init_FreeType(&library) ||
        FT_New_Memory_Face(library, (const FT_Byte *)file->bytes, (FT_Long)embedded_size(file), 0,
                           &outlines))
        abort(); // the fonts are embedded, so only a lack of memory can cause this
    cairo_font_face_t *opened = cairo_ft_font_face_create_for_ft_face(outlines, FT_LOAD_NO_HINTING);
    cairo_font_face_set_user_data(opened, &key, library, close_library);
    return opened;
}

Vector *vector_open(FILE *stream, bool is_pdf, int width, int height) {
    Vector *vector = memory_alloc(1, sizeof *vector);
    vector->scale = is_pdf ? POINTS_A_PIXEL : 1;
    vector->surface =
        (is_pdf ? cairo_pdf_surface_create_for_stream : cairo_svg_surface_create_for_stream)(
            write_bytes, stream, width * vector->scale, height * vector->scale);
    if (!is_pdf)
        cairo_svg_surface_set_document_unit(vector->surface, CAIRO_SVG_UNIT_PX);
    for (Face face = 0; face < FACE_COUNT; face++)
        vector->faces[face] = open_face(face);
    return vector;
}

bool vector_close(Vector *vector) {
    cairo_surface_finish(vector->surface);
    bool fine = cairo_surface_status(vector->surface) == CAIRO_STATUS_SUCCESS;
    cairo_surface_destroy(vector->surface);
    for (Face face = 0; face < FACE_COUNT; face++)
        cairo_font_face_destroy(vector->faces[face]);
    free(vector);
    return fine;
}

void pen_hatch(cairo_t *pen, Box box, Color color) {
    for (int stripe = (int)((box.x + box.y) / HATCH_PERIOD) - 1;
         stripe * HATCH_PERIOD < (int)(box_right(box) + box_bottom(box)); stripe++) {
        double sum = (stripe + 0.5) * HATCH_PERIOD;
        cairo_move_to(pen, sum - box.y + 2, box.y - 2);
        cairo_line_to(pen, sum - box_bottom(box) - 2, box_bottom(box) + 2);
    }
    pen_color(pen, color);
    cairo_set_line_width(pen, 1.6);
    cairo_stroke(pen);
}

static void trace_rounded(cairo_t *pen, Box box, float radius) {
    radius = CLAMP(radius, 0, MIN(box.w, box.h) / 2);
    if (radius <= 0) {
        pen_box(pen, box);
        return;
    }
    cairo_new_sub_path(pen);
    for (int corner = 0; corner < 4; corner++)
        cairo_arc(pen, corner == 0 || corner == 3 ? box_right(box) - radius : box.x + radius,
                  corner < 2 ? box_bottom(box) - radius : box.y + radius, radius, corner * M_PI_2,
                  (corner + 1) * M_PI_2);
    cairo_close_path(pen);
}

static void add_shape(cairo_t *pen, const DrawItem *item, const Theme *theme) {
    Shape shape = item->shape;
    if (shape.fill) {
        trace_rounded(pen, item->box, shape.radius);
        pen_color(pen, shape.fill);
        cairo_fill(pen);
    }
    if (shape.is_hatched) {
        cairo_save(pen);
        trace_rounded(pen, item->box, shape.radius);
        cairo_clip(pen);
        pen_hatch(pen, item->box, theme->hatch);
        cairo_restore(pen);
    }
    if (shape.stroke && shape.line > 0) {
        trace_rounded(pen, box_inset(item->box, shape.line / 2, shape.line / 2),
                      shape.radius - shape.line / 2);
        pen_color(pen, shape.stroke);
        cairo_set_line_width(pen, shape.line);
        cairo_stroke(pen);
    }
}

static void add_line(cairo_t *pen, const DrawItem *item) {
    cairo_move_to(pen, item->box.x, item->box.y);
    cairo_rel_line_to(pen, item->box.w, item->box.h);
    pen_color(pen, item->shape.stroke);
    cairo_set_line_width(pen, item->shape.line);
    cairo_set_line_cap(pen, CAIRO_LINE_CAP_ROUND);
    cairo_stroke(pen);
}

// Each glyph is put where the layout has it.
static void add_text(cairo_t *pen, const Vector *vector, Fonts *fonts, const DrawItem *item) {
    cairo_glyph_t *glyphs = memory_alloc(strlen(item->text), sizeof *glyphs);
    TextStyle type = item->type;
    int count = 0;
    double x = item->box.x;
    const char *text = item->text;
    for (wchar_t character; (character = font_next(fonts, &text));
         x += type.size * font_advance(fonts, type.face, character))
        glyphs[count++] =
            (cairo_glyph_t){.index = (unsigned)font_glyph_index(fonts, type.face, character),
                            .x = x,
                            .y = item->baseline};
    cairo_set_font_face(pen, vector->faces[type.face]);
    cairo_set_font_size(pen, type.size);
    pen_color(pen, type.color);
    cairo_show_glyphs(pen, glyphs, count);
    free(glyphs);
}

static void add_image(cairo_t *pen, const DrawItem *item) {
    const Bitmap *image = item->image;
    cairo_translate(pen, item->box.x, item->box.y);
    cairo_scale(pen, item->box.w / (float)image->width, item->box.h / (float)image->height);
    pen_image(pen, image->pixels, image->width, image->height, CAIRO_FILTER_GOOD);
}

static bool is_within(Box box, Box clip) {
    return box.x >= clip.x && box.y >= clip.y && box_right(box) <= box_right(clip) &&
           box_bottom(box) <= box_bottom(clip);
}

bool vector_add_page(Vector *vector, const DrawList *list, const Paintings *paintings,
                     Error *error) {
    cairo_t *pen = cairo_create(vector->surface);
    cairo_scale(pen, list->scale * vector->scale, list->scale * vector->scale);
    pen_color(pen, list->theme->page);
    cairo_paint(pen);
    bool fine = true;
    for (const DrawItem *item = list->items.items;
         fine && item < list->items.items + list->items.count; item++) {
        cairo_save(pen);
        if (item->kind != DRAW_LINE && !is_within(item->box, item->clip)) {
            pen_box(pen, item->clip);
            cairo_clip(pen);
        }
        switch (item->kind) {
        case DRAW_SHAPE: add_shape(pen, item, list->theme); break;
        case DRAW_LINE: add_line(pen, item); break;
        case DRAW_TEXT: add_text(pen, vector, list->fonts, item); break;
        case DRAW_IMAGE: add_image(pen, item); break;
        case DRAW_CELLS: fine = pen_cells(pen, item, list->theme, paintings, error); break;
        }
        cairo_restore(pen);
    }
    cairo_show_page(pen);
    cairo_destroy(pen);
    return fine;
}
