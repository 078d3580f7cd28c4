// A card for one warp's access: its lanes, with arrows to sectors, banks or elements.
#pragma once

#include "ui/views/stepping.h"

enum { LANES_MOST_ACCESSES = 2 };

typedef struct {
    const TracedAccess *touch; // the access of the first active lane
    WarpRequest request;
    RequestCost cost;
    int passes[WARP_SIZE];
    bool by_element;
    Text (*name)(const void *context, uint64_t index); // names an element; NULL shows its index
    const void *context;
} WarpAccess;

// Chooses the accesses to show: the first ones that the selected thread's warp makes in this step,
// or else those of the first warp that makes any. They point into the trace. Returns how many there
// are.
int lanes_choose(const Stepping *stepping, WarpAccess *shown);

void lanes_draw(Frame *frame, Box box, const WarpAccess *shown);
Text lanes_sentence(const WarpAccess *shown);
