// A batch of quads: four-cornered patches of the screen, which OpenGL draws with one call. All that
// the renderer draws is made of them. A fragment shader colours each pixel of a quad, from the
// description that the quad carries. Lengths are in pixels. A batch owns its OpenGL objects.
#pragma once

#include "frontends/gl/gl.h"
#include "ui/draw/box.h"
#include "ui/draw/theme.h"

enum { QUAD_CORNERS = 4, MOST_QUADS = 4096 };

// These stand in place of a stroke's width, and make shaders/shape.frag draw something else.
#define QUAD_GLYPH (-1.0F)
#define QUAD_HATCHING (-2.0F)

// Where the thing that a quad shows is. The quad itself may cover only a part of it.
typedef union {
    struct {
        Point center, half_size; // of a shape or a line
    };
    Point to_atlas; // what to add to a pixel of a glyph, to get its texel in the atlas
    Box image_box;  // what an image is stretched over
} QuadPlace;

typedef struct {
    float radius;       // of the corners
    float stroke_width; // or QUAD_GLYPH, or QUAD_HATCHING
    Point x_axis;       // a unit vector: (1, 0) for a shape, and a line's direction for a line
} QuadStyle;

// What a quad shows. The shaders have inputs with these four names.
typedef struct {
    QuadPlace place;
    QuadStyle style;
    Color fill, stroke;
} QuadContent;

typedef struct {
    Point position;
    QuadContent content; // the same at all four corners
} QuadVertex;

typedef struct {
    GLuint vertex_array, vertex_buffer, index_buffer;
    QuadVertex vertices[MOST_QUADS][QUAD_CORNERS];
    int count;
} QuadBatch;

// Opens a zeroed batch, and leaves its buffers bound. They must stay bound until it is closed.
void quads_open(QuadBatch *batch);
void quads_close(QuadBatch *batch);

// Adds a quad to a batch that is not full. The corners go in order round its edge.
void quads_add(QuadBatch *batch, const QuadContent *content, const Point corners[QUAD_CORNERS]);

// Draws the quads in the order in which they were added, and empties the batch.
void quads_draw(QuadBatch *batch, GLuint program, GLuint texture);
