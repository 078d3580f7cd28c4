#include "frontends/gl/renderer.h"

#include "frontends/gl/atlas.h"

#include <math.h>
#include <stdlib.h>

// In place of a stroke's width: see shape.frag.
#define GLYPH (-1.0F)
#define HATCHING (-2.0F)

typedef struct {
    Point position;
    float place[4], style[4];
    Color fill, stroke;
} Vertex;

enum { MOST_QUADS = 4096 }; // in one batch

struct Renderer {
    GLuint shapes, cells, images, vertex_array, vertex_buffer, index_buffer;
    GLuint image; // the texture of the last picture that was drawn, and its digest:
    uint64_t image_digest;
    Vertex quads[MOST_QUADS][4];
    int quad_count;
    Atlas atlas;
};

static void describe_attribute(GLuint index, GLint size, GLenum type, size_t offset) {
    glEnableVertexAttribArray(index);
    glVertexAttribPointer(index, size, type, type == GL_UNSIGNED_BYTE, sizeof(Vertex),
                          (const void *)offset); // NOLINT(performance-no-int-to-ptr)
}

static void index_quads(Renderer *renderer) {
    static const int order[] = {0, 1, 2, 2, 3, 0};
    GLushort indices[6 * MOST_QUADS];
    for (int i = 0; i < COUNT_OF(indices); i++)
        indices[i] = (GLushort)(i / 6 * 4 + order[i % 6]);
    glGenBuffers(1, &renderer->index_buffer);
    glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, renderer->index_buffer);
    glBufferData(GL_ELEMENT_ARRAY_BUFFER, sizeof indices, indices, GL_STATIC_DRAW);
}

Renderer *renderer_open(Error *error) {
    Renderer *renderer = memory_alloc(1, sizeof *renderer);
    atlas_open(&renderer->atlas);
    glGenVertexArrays(1, &renderer->vertex_array);
    glGenBuffers(1, &renderer->vertex_buffer);
    glBindVertexArray(renderer->vertex_array);
    glBindBuffer(GL_ARRAY_BUFFER, renderer->vertex_buffer);
    index_quads(renderer);
    describe_attribute(0, 2, GL_FLOAT, offsetof(Vertex, position));
    describe_attribute(1, 4, GL_FLOAT, offsetof(Vertex, place));
    describe_attribute(2, 4, GL_FLOAT, offsetof(Vertex, style));
    describe_attribute(3, 4, GL_UNSIGNED_BYTE, offsetof(Vertex, fill));
    describe_attribute(4, 4, GL_UNSIGNED_BYTE, offsetof(Vertex, stroke));
    renderer->shapes = gl_program("shape.frag", error);
    renderer->cells = renderer->shapes ? gl_program("cells.frag", error) : 0;
    renderer->images = renderer->cells ? gl_program("image.frag", error) : 0;
    if (renderer->images)
        return renderer;
    renderer_close(renderer);
    return NULL;
}

void renderer_close(Renderer *renderer) {
    if (!renderer)
        return;
    atlas_close(&renderer->atlas);
    glDeleteProgram(renderer->shapes);
    glDeleteProgram(renderer->cells);
    glDeleteProgram(renderer->images);
    glDeleteTextures(1, &renderer->image);
    glDeleteBuffers(1, &renderer->vertex_buffer);
    glDeleteBuffers(1, &renderer->index_buffer);
    glDeleteVertexArrays(1, &renderer->vertex_array);
    free(renderer);
}

static void flush(Renderer *renderer, GLuint program, GLuint texture) {
    if (renderer->quad_count == 0)
        return;
    glUseProgram(program);
    glBindTexture(GL_TEXTURE_2D, texture);
    glBufferData(GL_ARRAY_BUFFER, (GLsizeiptr)(renderer->quad_count * sizeof renderer->quads[0]),
                 renderer->quads, GL_STREAM_DRAW);
    glDrawElements(GL_TRIANGLES, 6 * renderer->quad_count, GL_UNSIGNED_SHORT, NULL);
    renderer->quad_count = 0;
}

static void flush_shapes(Renderer *renderer) {
    flush(renderer, renderer->shapes, renderer->atlas.texture);
}

static void add_corners(Renderer *renderer, Vertex vertex, const Point corners[4]) {
    if (renderer->quad_count == MOST_QUADS)
        flush_shapes(renderer);
    Vertex *quad = renderer->quads[renderer->quad_count++];
    for (int i = 0; i < 4; i++) {
        quad[i] = vertex;
        quad[i].position = corners[i];
    }
}

static void add_box(Renderer *renderer, Vertex vertex, Box box, Box clip) {
    box = box_intersect(box, clip);
    float right = box_right(box);
    float bottom = box_bottom(box);
    if (!box_is_empty(box))
        add_corners(renderer, vertex,
                    (Point[]){{box.x, box.y}, {right, box.y}, {right, bottom}, {box.x, bottom}});
}

// Edges land on whole pixels, so that they are sharp.
static Box in_pixels(Box box, float scale) {
    float x = roundf(box.x * scale);
    float y = roundf(box.y * scale);
    return (Box){x, y, MAX(roundf(box_right(box) * scale) - x, 1),
                 MAX(roundf(box_bottom(box) * scale) - y, 1)};
}

static void add_shape(Renderer *renderer, const DrawItem *item, float scale) {
    Shape shape = item->shape;
    Box clip = in_pixels(item->clip, scale);
    // Far outside the clip, as when zoomed in, floats could no longer place its edges.
    Box box = box_intersect(in_pixels(item->box, scale), box_inset(clip, -256, -256));
    float line = shape.stroke ? MAX(roundf(shape.line * scale), 1) : 0;
    Vertex vertex = {.place = {box_center(box).x, box_center(box).y, box.w / 2, box.h / 2},
                     .style = {MIN(shape.radius * scale, MIN(box.w, box.h) / 2), HATCHING, 1, 0},
                     .fill = shape.fill};
    if (shape.is_hatched)
        add_box(renderer, vertex, box, clip);
    bool is_hollow = shape.is_hatched || !shape.fill;
    vertex.style[1] = line;
    vertex.fill = is_hollow ? color_fade(shape.stroke, 0) : shape.fill;
    vertex.stroke = shape.stroke ? shape.stroke : vertex.fill;
    float rim = ceilf(MAX(line, vertex.style[0])) + 1;
    if (!is_hollow || MIN(box.w, box.h) < 4 * rim) {
        add_box(renderer, vertex, box, clip);
        return;
    }
    add_box(renderer, vertex, cut_top(&box, rim), clip);
    add_box(renderer, vertex, cut_bottom(&box, rim), clip);
    add_box(renderer, vertex, cut_left(&box, rim), clip);
    add_box(renderer, vertex, cut_right(&box, rim), clip);
}

static void add_line(Renderer *renderer, const DrawItem *item, float scale) {
    Point middle = {box_center(item->box).x * scale, box_center(item->box).y * scale};
    float length = hypotf(item->box.w, item->box.h);
    float radius = MAX(item->shape.line * scale, 1) / 2;
    Point axis = length > 0 ? (Point){item->box.w / length, item->box.h / length} : (Point){1, 0};
    float reach = length * scale / 2 + radius;
    Point corners[4];
    for (int i = 0; i < 4; i++) {
        float along = (i == 1 || i == 2 ? 1.0F : -1.0F) * (reach + 1);
        float across = (i < 2 ? -1.0F : 1.0F) * (radius + 1);
        corners[i] = (Point){middle.x + along * axis.x - across * axis.y,
                             middle.y + along * axis.y + across * axis.x};
    }
    add_corners(renderer,
                (Vertex){.place = {middle.x, middle.y, reach, radius},
                         .style = {radius, 0, axis.x, axis.y},
                         .fill = item->shape.stroke,
                         .stroke = item->shape.stroke},
                corners);
}

static void add_text(Renderer *renderer, const DrawList *list, const DrawItem *item) {
    TextStyle type = item->type;
    float pixels = type.size * list->scale;
    float pen = item->box.x * list->scale;
    float baseline = roundf(item->baseline * list->scale);
    Box clip = in_pixels(item->clip, list->scale);
    const char *text = item->text;
    for (wchar_t character; (character = font_next(list->fonts, &text));) {
        // Small letters need placing to part of a pixel, or their spacing looks uneven.
        float x = pixels < 40 ? floorf(pen) : roundf(pen);
        int quarter = pixels < 40 ? (int)(4 * (pen - x)) : 0;
        const AtlasGlyph *glyph = NULL;
        for (int attempt = 0; attempt < 2 && !glyph; attempt++) {
            glyph =
                atlas_glyph(&renderer->atlas, list->fonts, type.face, character, pixels, quarter);
            if (!glyph) {
                flush_shapes(renderer);
                atlas_clear(&renderer->atlas);
            }
        }
        pen += pixels * font_advance(list->fonts, type.face, character);
        if (!glyph)
            continue;
        Box box = {x + (float)glyph->left, baseline - (float)glyph->top, (float)glyph->width,
                   (float)glyph->height};
        add_box(renderer,
                (Vertex){.place = {(float)glyph->x - box.x, (float)glyph->y - box.y},
                         .style = {0, GLYPH},
                         .fill = type.color},
                box, clip);
    }
}

static float channel(Color color, int index) {
    return (float)(color >> 8 * index & 0xff) / 255;
}

static void set_rgb(GLuint program, const char *name, Color color) {
    glUniform3f(glGetUniformLocation(program, name), channel(color, 0), channel(color, 1),
                channel(color, 2));
}

static void set_rgba(GLuint program, const char *name, Color color) {
    glUniform4f(glGetUniformLocation(program, name), channel(color, 0), channel(color, 1),
                channel(color, 2), channel(color, 3));
}

static void set_float(GLuint program, const char *name, float value) {
    glUniform1f(glGetUniformLocation(program, name), value);
}

static void set_pair(GLuint program, const char *name, float x, float y) {
    glUniform2f(glGetUniformLocation(program, name), x, y);
}

static void show_cells(Renderer *renderer, const DrawItem *item, float scale, GLuint texture) {
    const Cells *cells = &item->cells;
    GLuint program = renderer->cells;
    flush_shapes(renderer);
    glUseProgram(program);
    // The nudge keeps a border from falling exactly between two pixels' centres.
    set_pair(program, "origin", cells->origin.x * scale + 0.01F, cells->origin.y * scale + 0.01F);
    set_pair(program, "cell_size", cells->cell.x * scale, cells->cell.y * scale);
    set_pair(program, "cells_per_texel", (float)cells->col_step, (float)cells->row_step);
    set_pair(program, "block_size", (float)cells->block_cols, (float)cells->block_rows);
    set_pair(program, "first_in_block", (float)cells->block_col, (float)cells->block_row);
    set_float(program, "first_thread", (float)cells->first_thread);
    set_float(program, "block_line_width", MAX(roundf(cells->block_line_width * scale), 1));
    set_rgba(program, "cell_line", cells->cell_line);
    set_rgba(program, "warp_line", cells->warp_line);
    set_rgba(program, "block_line", cells->block_line);
    add_box(renderer, (Vertex){0}, in_pixels(item->box, scale), in_pixels(item->clip, scale));
    glDisable(GL_BLEND);
    flush(renderer, program, texture);
    glEnable(GL_BLEND);
}

static void show_image(Renderer *renderer, const DrawItem *item, float scale) {
    const Bitmap *image = item->image;
    flush_shapes(renderer);
    if (!renderer->image || renderer->image_digest != image->digest) {
        glDeleteTextures(1, &renderer->image);
        renderer->image = gl_texture();
        renderer->image_digest = image->digest;
        glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, image->width, image->height, 0, GL_RGBA,
                     GL_UNSIGNED_BYTE, image->pixels);
        glGenerateMipmap(GL_TEXTURE_2D);
        glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR_MIPMAP_LINEAR);
        glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_LINEAR);
        glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
        glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
    }
    Box box = in_pixels(item->box, scale);
    add_box(renderer, (Vertex){.place = {box.x, box.y, box.w, box.h}}, box,
            in_pixels(item->clip, scale));
    flush(renderer, renderer->images, renderer->image);
}

static void set_shared_uniforms(GLuint program, const DrawList *list) {
    glUseProgram(program);
    set_pair(program, "screen", (float)list->pixel_width, (float)list->pixel_height);
    set_float(program, "scale", list->scale);
    set_rgb(program, "hatch_color", list->theme->hatch);
    set_rgb(program, "card_color", list->theme->card);
    set_rgb(program, "faint_color", list->theme->faint);
}

void renderer_draw(Renderer *renderer, const DrawList *list, const Texels *texels) {
    Color page = list->theme->page;
    glViewport(0, 0, list->pixel_width, list->pixel_height);
    glClearColor(channel(page, 0), channel(page, 1), channel(page, 2), 1);
    glClear(GL_COLOR_BUFFER_BIT);
    glEnable(GL_BLEND);
    glBlendFuncSeparate(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA, GL_ZERO, GL_ONE);
    set_shared_uniforms(renderer->images, list);
    set_shared_uniforms(renderer->cells, list);
    set_shared_uniforms(renderer->shapes, list);
    for (int i = 0; i < list->items.count; i++) {
        const DrawItem *item = &list->items.items[i];
        switch (item->kind) {
        case DRAW_SHAPE: add_shape(renderer, item, list->scale); break;
        case DRAW_LINE: add_line(renderer, item, list->scale); break;
        case DRAW_TEXT: add_text(renderer, list, item); break;
        case DRAW_IMAGE: show_image(renderer, item, list->scale); break;
        case DRAW_CELLS:
            show_cells(renderer, item, list->scale,
                       texels->slots.items[item->cells.painting].texture);
            break;
        }
    }
    flush_shapes(renderer);
}
