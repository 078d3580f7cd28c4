// What any front end may ask of the current OpenGL context. Unlike gl.h, this header brings in none
// of OpenGL's own, which only gl/ and window/ may see.
#pragma once

#include "base/text.h"

// Returns OpenGL's name for what it draws with, such as a GPU or "llvmpipe".
Text gl_renderer_name(void);

// OpenGL queues what it is told to draw. This makes it begin, and does not wait.
void gl_start_drawing(void);

// Waits until OpenGL has drawn all that it was told to.
void gl_finish_drawing(void);
