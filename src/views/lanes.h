// A card for one warp's access: its lanes, with arrows to sectors, banks or elements.
#pragma once

#include "views/stepping.h"

enum { LANES_MOST_ACCESSES = 2 };

typedef struct {
    const Touch *touch; // the first lane's
    WarpRequest request;
    RequestCost cost;
    int passes[WARP_SIZE];
    bool by_element;
    Text (*name)(const void *context, uint64_t index); // of an element, if not its index
    const void *context;
} WarpAccess;

// The first accesses of the selected thread's warp in the step, or of the first warp that makes
// one. They last as long as the trace. Returns how many there are.
int lanes_choose(const Stepping *stepping, WarpAccess *shown);

void lanes_draw(DrawList *draw, Box box, const WarpAccess *shown);
Text lanes_sentence(const WarpAccess *shown);
