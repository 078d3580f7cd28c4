// Starting OpenGL in a context that is current, and building the shaders.
#pragma once

#include "base/error.h"
#include "base/text.h"

#ifdef __EMSCRIPTEN__
#include <GLES3/gl3.h>
#else
#include <GL/glew.h>
#endif

// Loads the functions, or fails with ERROR_NO_GL if the context is older than 3.3.
bool gl_start(Error *error);

Text gl_renderer_name(void);

// A program of quad.vert and shaders/NAME, or 0.
GLuint gl_program(const char *fragment_shader, Error *error);

GLuint gl_texture(void); // bound, and never filtered
