// Points and rectangles, which are plain values. y runs down the page. A layout is made by cutting
// strips off a box, one after another, and drawing in each strip.
#pragma once

#include "base/memory.h"

#include <stdbool.h>

typedef struct {
    float x, y;
} Point;

typedef struct {
    float x, y, w, h;
} Box;

static inline float box_right(Box box) {
    return box.x + box.w;
}

static inline float box_bottom(Box box) {
    return box.y + box.h;
}

static inline Point box_center(Box box) {
    return (Point){box.x + box.w / 2, box.y + box.h / 2};
}

// Moves each side inwards, or outwards if the distance is negative.
static inline Box box_inset(Box box, float x, float y) {
    return (Box){box.x + x, box.y + y, box.w - 2 * x, box.h - 2 * y};
}

// Returns a box of the given size that has the same centre.
static inline Box box_centered(Box box, float width, float height) {
    return box_inset(box, (box.w - width) / 2, (box.h - height) / 2);
}

static inline bool box_has(Box box, Point point) {
    return point.x >= box.x && point.x < box_right(box) && point.y >= box.y &&
           point.y < box_bottom(box);
}

static inline bool box_is_empty(Box box) {
    return box.w <= 0 || box.h <= 0;
}

static inline Box box_intersect(Box a, Box b) {
    float x = MAX(a.x, b.x);
    float y = MAX(a.y, b.y);
    return (Box){x, y, MIN(box_right(a), box_right(b)) - x, MIN(box_bottom(a), box_bottom(b)) - y};
}

// Returns the smallest box around both. An empty box adds nothing.
static inline Box box_union(Box a, Box b) {
    if (box_is_empty(a))
        return b;
    if (box_is_empty(b))
        return a;
    float x = MIN(a.x, b.x);
    float y = MIN(a.y, b.y);
    return (Box){x, y, MAX(box_right(a), box_right(b)) - x, MAX(box_bottom(a), box_bottom(b)) - y};
}

// Each cut_ function returns a strip from one side of the box, and leaves the rest in the box.
static inline Box cut_top(Box *box, float height) {
    box->y += height;
    box->h -= height;
    return (Box){box->x, box->y - height, box->w, height};
}

static inline Box cut_bottom(Box *box, float height) {
    box->h -= height;
    return (Box){box->x, box_bottom(*box), box->w, height};
}

static inline Box cut_left(Box *box, float width) {
    box->x += width;
    box->w -= width;
    return (Box){box->x - width, box->y, width, box->h};
}

static inline Box cut_right(Box *box, float width) {
    box->w -= width;
    return (Box){box_right(*box), box->y, width, box->h};
}
