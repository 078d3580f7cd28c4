// The roofline chart: speed against FLOP per byte, under the ceilings that a GPU's memory bandwidth
// and arithmetic set.
#pragma once

#include "views/frame.h"

typedef struct {
    double flop_per_byte, rate; // the point is not drawn if either is 0
    Color color;
} RoofPoint;

// Draws the chart, with the points labelled from 1. The roof is not drawn if either ceiling is 0.
void roofline_draw(Frame *frame, Box box, const RoofPoint *points, int count, double flop_a_second,
                   double bytes_a_second);

// Formats a rate in TFLOP/s or TB/s, without the unit: "47.5".
Text roofline_rate(double rate);
