// An OpenGL context and a framebuffer with no display, through EGL.
#pragma once

#include "base/error.h"

typedef struct Offscreen Offscreen;

// Current and bound when it returns. The caller closes it. Fails with ERROR_NO_GL.
Offscreen *offscreen_open(int width, int height, Error *error);
void offscreen_close(Offscreen *offscreen);
