// A *quad* is a four-cornered patch of the screen, and a *batch* of them is drawn with one call.
// OpenGL draws only triangles, so each quad is two of them, which share two of its four vertices.
// The indices that say so are the same for every batch, and are uploaded once. The vertices are
// uploaded each time the batch is drawn.
#include "frontends/gl/quads.h"

#include "base/memory.h"

#include <stddef.h>

enum { QUAD_INDICES = 6 };

// These are the locations of the inputs of shaders/quad.vert.
enum { INPUT_POSITION, INPUT_PLACE, INPUT_STYLE, INPUT_FILL, INPUT_STROKE };

static void upload_indices(void) {
    static const int two_triangles[QUAD_INDICES] = {0, 1, 2, 2, 3, 0};
    GLushort indices[MOST_QUADS][QUAD_INDICES];
    for (int quad = 0; quad < MOST_QUADS; quad++)
        for (int i = 0; i < QUAD_INDICES; i++)
            indices[quad][i] = (GLushort)(quad * QUAD_CORNERS + two_triangles[i]);
    glBufferData(GL_ELEMENT_ARRAY_BUFFER, sizeof indices, indices, GL_STATIC_DRAW);
}

// Tells OpenGL that an input of the shader is `count` numbers at this offset in each vertex.
static void describe_input(GLuint location, GLint count, GLenum type, size_t offset) {
    bool is_normalized = type == GL_UNSIGNED_BYTE; // a colour's bytes become floats from 0 to 1
    glEnableVertexAttribArray(location);
    glVertexAttribPointer(location, count, type, is_normalized, sizeof(QuadVertex),
                          (const void *)offset); // NOLINT(performance-no-int-to-ptr)
}

void quads_open(QuadBatch *batch) {
    glGenVertexArrays(1, &batch->vertex_array);
    glBindVertexArray(batch->vertex_array);

    glGenBuffers(1, &batch->index_buffer);
    glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, batch->index_buffer);
    upload_indices();

    glGenBuffers(1, &batch->vertex_buffer);
    glBindBuffer(GL_ARRAY_BUFFER, batch->vertex_buffer);
    describe_input(INPUT_POSITION, 2, GL_FLOAT, offsetof(QuadVertex, position));
    describe_input(INPUT_PLACE, 4, GL_FLOAT, offsetof(QuadVertex, content.place));
    describe_input(INPUT_STYLE, 4, GL_FLOAT, offsetof(QuadVertex, content.style));
    describe_input(INPUT_FILL, 4, GL_UNSIGNED_BYTE, offsetof(QuadVertex, content.fill));
    describe_input(INPUT_STROKE, 4, GL_UNSIGNED_BYTE, offsetof(QuadVertex, content.stroke));
}

void quads_close(QuadBatch *batch) {
    glDeleteBuffers(1, &batch->vertex_buffer);
    glDeleteBuffers(1, &batch->index_buffer);
    glDeleteVertexArrays(1, &batch->vertex_array);
}

// Adds a quad to a batch that is not full. The corners go in order round its edge.
void quads_add(QuadBatch *batch, const QuadContent *content, const Point corners[QUAD_CORNERS]) {
    QuadVertex *vertices = batch->vertices[batch->count++];
    for (int i = 0; i < QUAD_CORNERS; i++)
        vertices[i] = (QuadVertex){.position = corners[i], .content = *content};
}

void quads_draw(QuadBatch *batch, GLuint program, GLuint texture) {
    if (batch->count == 0)
        return;

    size_t bytes = (size_t)batch->count * sizeof batch->vertices[0];
    glUseProgram(program);
    glBindTexture(GL_TEXTURE_2D, texture);
    glBufferData(GL_ARRAY_BUFFER, (GLsizeiptr)bytes, batch->vertices, GL_STREAM_DRAW);
    glDrawElements(GL_TRIANGLES, QUAD_INDICES * batch->count, GL_UNSIGNED_SHORT, NULL);
    batch->count = 0;
}
