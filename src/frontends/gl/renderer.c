// A *draw list* has the shapes, lines, text, images and arrays of cells of one frame, from back to
// front. A *quad* is a four-cornered patch of the screen. The *atlas* is the texture that holds the
// glyphs, and `texels` has the textures into which kernels have painted the cells' colours.
//
// Each item of a draw list becomes one or more quads, which a fragment shader colours in. Shapes,
// lines and glyphs all use one shader and one texture, so they gather in a batch, and thousands are
// drawn with a single call. Cells and images each need a texture of their own. So the batch is
// *flushed* (drawn and emptied) before one of those, to keep the items in order from back to front.
//
// A draw list has units of its own. Its `scale` turns those into pixels, which all quads are in.
// Clipping needs no help from OpenGL: a quad is cut down, and what it shows stays where it was.
#include "frontends/gl/renderer.h"

#include "frontends/gl/atlas.h"
#include "frontends/gl/quads.h"

#include <math.h>
#include <stdlib.h>

enum {
    // The shader softens an edge over this many pixels, so a quad needs that much more room.
    SOFT_EDGE = 1,
    // A shape is cut off this many pixels outside its clip. Zooming in can make one so large that
    // floats could no longer place its edges.
    CLIP_MARGIN = 256,
    // An outline that is narrower than this many of its rims is not worth drawing in pieces.
    NARROWEST_HOLLOW = 4,
    // Smaller text is placed to a part of a pixel, or else its spacing would look uneven.
    WHOLE_PIXEL_TEXT_SIZE = 40,
};

// Cells are moved by this part of a pixel, so that no border is exactly between two pixels'
// centres.
#define CELLS_NUDGE 0.01F

struct Renderer {
    GLuint shape_program, cells_program, image_program;
    QuadBatch batch;
    Atlas atlas;

    // The image that was drawn last is kept, since the next frame is likely to show it again.
    GLuint image_texture;
    uint64_t image_digest;
};

static bool make_programs(Renderer *renderer, Error *error) {
    renderer->shape_program = gl_make_program("shape.frag", error);
    if (!renderer->shape_program)
        return false;
    renderer->cells_program = gl_make_program("cells.frag", error);
    if (!renderer->cells_program)
        return false;
    renderer->image_program = gl_make_program("image.frag", error);
    return renderer->image_program != 0;
}

Renderer *renderer_open(Error *error) {
    Renderer *renderer = memory_alloc(1, sizeof *renderer);
    atlas_open(&renderer->atlas);
    quads_open(&renderer->batch);
    if (make_programs(renderer, error))
        return renderer;

    renderer_close(renderer);
    return NULL;
}

void renderer_close(Renderer *renderer) {
    if (!renderer)
        return;
    atlas_close(&renderer->atlas);
    quads_close(&renderer->batch);
    glDeleteProgram(renderer->shape_program);
    glDeleteProgram(renderer->cells_program);
    glDeleteProgram(renderer->image_program);
    glDeleteTextures(1, &renderer->image_texture);
    free(renderer);
}

// Draws the shapes, lines and glyphs that are waiting in the batch.
static void flush(Renderer *renderer) {
    quads_draw(&renderer->batch, renderer->shape_program, renderer->atlas.texture);
}

static void add_quad(Renderer *renderer, const QuadContent *content,
                     const Point corners[QUAD_CORNERS]) {
    if (renderer->batch.count == MOST_QUADS)
        flush(renderer);
    quads_add(&renderer->batch, content, corners);
}

// Adds a quad that covers the part of a box that is inside a clip.
static void add_box(Renderer *renderer, const QuadContent *content, Box box, Box clip) {
    box = box_intersect(box, clip);
    if (box_is_empty(box))
        return;

    float right = box_right(box);
    float bottom = box_bottom(box);
    const Point corners[] = {{box.x, box.y}, {right, box.y}, {right, bottom}, {box.x, bottom}};
    add_quad(renderer, content, corners);
}

// Converts a box of the draw list to pixels. Its edges land on whole pixels, so they are sharp.
static Box in_pixels(Box box, float scale) {
    float left = roundf(box.x * scale);
    float top = roundf(box.y * scale);
    float right = roundf(box_right(box) * scale);
    float bottom = roundf(box_bottom(box) * scale);
    return (Box){left, top, MAX(right - left, 1), MAX(bottom - top, 1)};
}

// Converts the width of a line to whole pixels. Even the thinnest line gets one.
static float width_in_pixels(float width, float scale) {
    return MAX(roundf(width * scale), 1);
}

// Adds the outline of a shape that has no fill. A large one is four thin quads round its rim, which
// spares the shader all the clear pixels inside.
static void add_outline(Renderer *renderer, const QuadContent *content, Box box, Box clip) {
    float rim = ceilf(MAX(content->style.stroke_width, content->style.radius)) + SOFT_EDGE;
    if (MIN(box.w, box.h) < NARROWEST_HOLLOW * rim) {
        add_box(renderer, content, box, clip);
        return;
    }
    add_box(renderer, content, cut_top(&box, rim), clip);
    add_box(renderer, content, cut_bottom(&box, rim), clip);
    add_box(renderer, content, cut_left(&box, rim), clip);
    add_box(renderer, content, cut_right(&box, rim), clip);
}

static void add_shape(Renderer *renderer, const DrawItem *item, float scale) {
    Shape shape = item->shape;
    Box clip = in_pixels(item->clip, scale);
    Box near_clip = box_inset(clip, -CLIP_MARGIN, -CLIP_MARGIN);
    Box box = box_intersect(in_pixels(item->box, scale), near_clip);
    QuadContent content = {
        .place = {.center = box_center(box), .half_size = {box.w / 2, box.h / 2}},
        .style = {.radius = MIN(shape.radius * scale, MIN(box.w, box.h) / 2), .x_axis = {1, 0}},
        .fill = shape.fill,
    };

    // Hatching is a quad of its own, and the stroke goes over it as an outline.
    if (shape.is_hatched) {
        content.style.stroke_width = QUAD_HATCHING;
        add_box(renderer, &content, box, clip);
    }

    // The shader blends the stroke into the fill. So if either is missing, it takes the other's
    // hue.
    content.style.stroke_width = shape.stroke ? width_in_pixels(shape.line, scale) : 0;
    if (shape.fill && !shape.is_hatched) {
        content.stroke = shape.stroke ? shape.stroke : shape.fill;
        add_box(renderer, &content, box, clip);
    } else {
        content.stroke = shape.stroke;
        content.fill = color_fade(shape.stroke, 0);
        add_outline(renderer, &content, box, clip);
    }
}

// Returns the point that is so far from `origin` along a unit vector, and so far across it.
static Point offset_along(Point origin, Point axis, float along, float across) {
    return (Point){origin.x + along * axis.x - across * axis.y,
                   origin.y + along * axis.y + across * axis.x};
}

// A line is drawn as a long box with round ends, which is rotated to lie along it.
static void add_line(Renderer *renderer, const DrawItem *item, float scale) {
    Box span = item->box;
    Point middle = {box_center(span).x * scale, box_center(span).y * scale};
    float length = hypotf(span.w, span.h);
    Point axis = length > 0 ? (Point){span.w / length, span.h / length} : (Point){1, 0};
    float radius = MAX(item->shape.line * scale, 1) / 2;
    float half_length = length * scale / 2 + radius;
    QuadContent content = {
        .place = {.center = middle, .half_size = {half_length, radius}},
        .style = {.radius = radius, .x_axis = axis},
        .fill = item->shape.stroke,
        .stroke = item->shape.stroke,
    };

    float along = half_length + SOFT_EDGE;
    float across = radius + SOFT_EDGE;
    const Point corners[] = {
        offset_along(middle, axis, -along, -across),
        offset_along(middle, axis, along, -across),
        offset_along(middle, axis, along, across),
        offset_along(middle, axis, -along, across),
    };
    add_quad(renderer, &content, corners);
}

// Returns a glyph from the atlas, which is begun afresh if it is full. Returns NULL for a glyph
// that is larger than the whole atlas.
static const AtlasGlyph *find_glyph(Renderer *renderer, Fonts *fonts, GlyphRequest request) {
    const AtlasGlyph *glyph = atlas_glyph(&renderer->atlas, fonts, request);
    if (glyph)
        return glyph;

    flush(renderer);
    atlas_clear(&renderer->atlas);
    return atlas_glyph(&renderer->atlas, fonts, request);
}

// Adds a glyph at a whole pixel on the baseline.
static void add_glyph(Renderer *renderer, const AtlasGlyph *glyph, Point at, Color color,
                      Box clip) {
    Box box = {at.x + (float)glyph->left, at.y - (float)glyph->top, (float)glyph->width,
               (float)glyph->height};
    QuadContent content = {
        .place = {.to_atlas = {(float)glyph->x - box.x, (float)glyph->y - box.y}},
        .style = {.stroke_width = QUAD_GLYPH},
        .fill = color,
    };
    add_box(renderer, &content, box, clip);
}

static void add_text(Renderer *renderer, const DrawList *list, const DrawItem *item) {
    Fonts *fonts = list->fonts;
    TextStyle style = item->type;
    float pixels = style.size * list->scale;
    bool is_small = pixels < WHOLE_PIXEL_TEXT_SIZE;
    float baseline = roundf(item->baseline * list->scale);
    Box clip = in_pixels(item->clip, list->scale);

    float x = item->box.x * list->scale;
    const char *rest = item->text;
    for (wchar_t letter = font_next(fonts, &rest); letter; letter = font_next(fonts, &rest)) {
        float whole_x = is_small ? floorf(x) : roundf(x);
        GlyphRequest request = {
            .face = style.face,
            .character = letter,
            .pixels = pixels,
            .subpixel = is_small ? (int)(ATLAS_SUBPIXELS * (x - whole_x)) : 0,
        };
        const AtlasGlyph *glyph = find_glyph(renderer, fonts, request);
        if (glyph)
            add_glyph(renderer, glyph, (Point){whole_x, baseline}, style.color, clip);
        x += pixels * font_advance(fonts, style.face, letter);
    }
}

// Returns a colour's red, green, blue or alpha, for an index from 0 to 3, as a number from 0 to 1.
static float channel(Color color, int index) {
    return (float)(color >> 8 * index & 0xff) / 255;
}

// These four set a uniform variable of the program that is in use.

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

// Tells shaders/cells.frag where an item's cells and their borders are.
static void set_cells_uniforms(GLuint program, const Cells *cells, float scale) {
    glUseProgram(program);
    set_pair(program, "origin", cells->origin.x * scale + CELLS_NUDGE,
             cells->origin.y * scale + CELLS_NUDGE);
    set_pair(program, "cell_size", cells->cell.x * scale, cells->cell.y * scale);
    set_pair(program, "cells_per_texel", (float)cells->col_step, (float)cells->row_step);

    set_pair(program, "block_size", (float)cells->block_cols, (float)cells->block_rows);
    set_pair(program, "first_in_block", (float)cells->block_col, (float)cells->block_row);
    set_float(program, "first_thread", (float)cells->first_thread);

    set_float(program, "block_line_width", width_in_pixels(cells->block_line_width, scale));
    set_rgba(program, "cell_line", cells->cell_line);
    set_rgba(program, "warp_line", cells->warp_line);
    set_rgba(program, "block_line", cells->block_line);
}

// Draws an item's cells at once, as one quad. The shader does all the rest.
static void show_cells(Renderer *renderer, const DrawItem *item, float scale,
                       const Texels *texels) {
    flush(renderer);
    set_cells_uniforms(renderer->cells_program, &item->cells, scale);
    add_box(renderer, &(QuadContent){0}, in_pixels(item->box, scale), in_pixels(item->clip, scale));

    GLuint texture = texels_texture(texels, item->cells.painting);
    glDisable(GL_BLEND); // cells are opaque, so blending would only take time
    quads_draw(&renderer->batch, renderer->cells_program, texture);
    glEnable(GL_BLEND);
}

// Makes a texture of an image, filtered so that it looks smooth at any size.
static GLuint upload_image(const Bitmap *image) {
    GLuint texture = gl_make_texture();
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, image->width, image->height, 0, GL_RGBA,
                 GL_UNSIGNED_BYTE, image->pixels);
    glGenerateMipmap(GL_TEXTURE_2D);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR_MIPMAP_LINEAR);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_LINEAR);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
    return texture;
}

// Draws an item's image at once, as one quad.
static void show_image(Renderer *renderer, const DrawItem *item, float scale) {
    flush(renderer);
    if (!renderer->image_texture || renderer->image_digest != item->image->digest) {
        glDeleteTextures(1, &renderer->image_texture);
        renderer->image_texture = upload_image(item->image);
        renderer->image_digest = item->image->digest;
    }

    Box box = in_pixels(item->box, scale);
    QuadContent content = {.place = {.image_box = box}};
    add_box(renderer, &content, box, in_pixels(item->clip, scale));
    quads_draw(&renderer->batch, renderer->image_program, renderer->image_texture);
}

// Sets the uniforms that stay the same for a whole frame. A shader ignores those that it lacks.
static void set_frame_uniforms(GLuint program, const DrawList *list) {
    glUseProgram(program);
    set_pair(program, "screen", (float)list->pixel_width, (float)list->pixel_height);
    set_float(program, "scale", list->scale);
    set_rgb(program, "hatch_color", list->theme->hatch);
    set_rgb(program, "card_color", list->theme->card);
    set_rgb(program, "faint_color", list->theme->faint);
}

// Clears the framebuffer to the page's colour, and makes the shaders ready for a draw list.
static void begin_frame(const Renderer *renderer, const DrawList *list) {
    Color page = list->theme->page;
    glViewport(0, 0, list->pixel_width, list->pixel_height);
    glClearColor(channel(page, 0), channel(page, 1), channel(page, 2), 1);
    glClear(GL_COLOR_BUFFER_BIT);

    // Colours are blended by their alpha, but the framebuffer itself stays opaque.
    glEnable(GL_BLEND);
    glBlendFuncSeparate(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA, GL_ZERO, GL_ONE);

    set_frame_uniforms(renderer->image_program, list);
    set_frame_uniforms(renderer->cells_program, list);
    set_frame_uniforms(renderer->shape_program, list);
}

void renderer_draw(Renderer *renderer, const DrawList *list, const Texels *texels) {
    begin_frame(renderer, list);
    for (int i = 0; i < list->items.count; i++) {
        const DrawItem *item = &list->items.items[i];
        switch (item->kind) {
        case DRAW_SHAPE: add_shape(renderer, item, list->scale); break;
        case DRAW_LINE: add_line(renderer, item, list->scale); break;
        case DRAW_TEXT: add_text(renderer, list, item); break;
        case DRAW_IMAGE: show_image(renderer, item, list->scale); break;
        case DRAW_CELLS: show_cells(renderer, item, list->scale, texels); break;
        }
    }
    flush(renderer);
}
