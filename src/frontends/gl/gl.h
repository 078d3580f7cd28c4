// OpenGL's own header, and helpers that make its objects in the current context. The caller deletes
// what they return. Only gl/ and window/ may include this; other code has context.h.
#pragma once

#include "base/error.h"

#ifdef __EMSCRIPTEN__
#include <GLES3/gl3.h>
#else
#include <GL/glew.h>
#endif

// Loads OpenGL's functions, or fails with ERROR_NO_GL if the context is older than 3.3. A browser
// has no need of this, and lacks it.
bool gl_load_functions(Error *error);

// Links shaders/quad.vert with the fragment shader of this name in shaders/. Returns 0 on failure.
GLuint gl_make_program(const char *fragment_shader, Error *error);

// Makes a texture that is never filtered, and leaves it bound.
GLuint gl_make_texture(void);
