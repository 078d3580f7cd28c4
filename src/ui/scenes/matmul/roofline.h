// The roofline chart: speed against FLOP per byte of DRAM, under the ceilings that a GPU's memory
// bandwidth and arithmetic set. It is added to the frame's draw list.
#pragma once

#include "ui/views/frame.h"

enum { ROOFLINE_MOST_POINTS = 16 };

typedef struct {
    double flop_per_byte, rate; // the point is not drawn if either is 0
    Color color;
} RoofPoint;

// The ceilings, in FLOP or bytes a second. One that is 0 is not drawn.
typedef struct {
    double fp32, tensor, dram;
    bool is_measured; // then `tensor` is the speed of cuBLAS, and `dram` that of a copy
} Roofs;

// Draws the chart on a card, with the points numbered from 1.
void roofline_draw(Frame *frame, Box box, const RoofPoint *points, int count, Roofs roofs);

// Formats a rate in TFLOP/s or TB/s, without the unit: "47.5".
Text roofline_rate(double rate);
