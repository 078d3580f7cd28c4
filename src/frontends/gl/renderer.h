// Draws a draw list with OpenGL, into whichever framebuffer is bound. A renderer owns its shaders,
// its buffers and its atlas of glyphs.
#pragma once

#include "frontends/gl/texels.h"
#include "ui/draw/list.h"

typedef struct Renderer Renderer;

// Opens a renderer in the current context, or fails with ERROR_NO_GL. The caller closes it while
// that context is still current. Closing NULL does nothing.
Renderer *renderer_open(Error *error);
void renderer_close(Renderer *renderer);

// `texels` must already hold the paintings that the list's cells refer to.
void renderer_draw(Renderer *renderer, const DrawList *list, const Texels *texels);
