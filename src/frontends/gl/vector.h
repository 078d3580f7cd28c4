// Writes draw lists as vector graphics: the pages of a PDF, or the one picture of an SVG. The
// caller owns the stream, and closes the file before it.
#pragma once

#include "device/painting.h"
#include "ui/draw/list.h"

#include <stdio.h>

typedef enum { VECTOR_SVG, VECTOR_PDF } VectorFormat;

typedef struct VectorFile VectorFile;

// The size is in pixels, and every draw list that is added must have that size too.
VectorFile *vector_open(FILE *stream, VectorFormat format, int width, int height);

// Runs the paintings to get the colours of the list's cells, and fails if one of them does.
bool vector_add_page(VectorFile *file, const DrawList *list, const Paintings *paintings,
                     Error *error);

// Finishes the file and frees it. Returns whether all of it was written.
bool vector_close(VectorFile *file);
