// Names one cell of an array, as people type it: `out[5][0]`, `out[60]` or `run[13]@2`.
#pragma once

#include "analysis/element.h"

#include <limits.h>

enum { ELEMENT_LAST_VALUE = INT_MAX };

// It is plain data, and names nothing when zeroed.
typedef struct {
    char array[96];
    int64_t indices[PTX_MOST_DIMS];
    int count; // of the indices: one that is flat, or one for each side
    int nth;   // the value after this many stores; with 0, the value that the launch found
} ElementRef;

bool element_ref_read(ElementRef *ref, const char *text, Error *error);
Text element_ref_write(const ElementRef *ref);
bool element_ref_equal(const ElementRef *a, const ElementRef *b);

// Names the cell that has a flat index, with an index for each of the shape's sides.
ElementRef element_ref_of(const char *array, PtxShape shape, int64_t index, int nth);

// Gives the flat index. Fails if the cell is outside an array of that shape.
bool element_ref_index(const ElementRef *ref, PtxShape shape, int64_t *index, Error *error);
