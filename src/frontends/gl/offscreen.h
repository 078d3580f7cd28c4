// An OpenGL context and a framebuffer that need no display, for writing pictures to files.
#pragma once

#include "base/error.h"

typedef struct Offscreen Offscreen;

// Makes the context current and binds the framebuffer, or fails with ERROR_NO_GL. The caller closes
// the result.
Offscreen *offscreen_open(int width, int height, Error *error);

// Does nothing if it is given NULL.
void offscreen_close(Offscreen *offscreen);
