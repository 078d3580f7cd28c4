// Draws a draw list with OpenGL, into whichever framebuffer is bound.
#pragma once

#include "frontends/gl/texels.h"
#include "ui/draw/list.h"

typedef struct Renderer Renderer;

// In the current context, which must still be current when the caller closes it.
Renderer *renderer_open(Error *error);
void renderer_close(Renderer *renderer);

// `texels` holds the paintings that the list's cells refer to.
void renderer_draw(Renderer *renderer, const DrawList *list, const Texels *texels);
