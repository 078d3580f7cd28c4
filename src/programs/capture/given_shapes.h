// Reads the shapes that the user gives with --shape, such as "A=80x48,cube=8x8x8,photo=48x64xrgb".
// A GivenShape owns no memory.
#pragma once

#include "base/dim3.h"
#include "base/text.h"

typedef struct {
    Text name;
    int sides[3], side_count; // outermost first; there are none in "photo=rgb"
    int channels;             // 3 for rgb and 4 for rgba; otherwise 0
} GivenShape;

// Reads the next shape, and moves `*shapes` past it. False if it is not well formed.
bool given_shapes_next(const char **shapes, GivenShape *shape);

// Fails unless the text has at least one shape, and all of them are well formed.
bool given_shapes_check(const char *shapes, Error *error);
