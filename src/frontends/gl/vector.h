// Draw lists as pages of a PDF or as an SVG, through cairo.
#pragma once

#include "device/painting.h"
#include "ui/draw/list.h"

#include <stdio.h>

typedef struct Vector Vector;

// The size is in pixels, of which the draw lists have as many.
Vector *vector_open(FILE *stream, bool is_pdf, int width, int height);

// Runs the paintings, since their colours are the kernels'.
bool vector_add_page(Vector *vector, const DrawList *list, const Paintings *paintings,
                     Error *error);

// False if it could not all be written.
bool vector_close(Vector *vector);
