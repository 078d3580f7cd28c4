// A card's speed against FLOP per byte, under the ceilings of its memory and its arithmetic.
#pragma once

#include "views/frame.h"

typedef struct {
    double flop_per_byte, rate; // it is left out if either is 0
    Color color;
} RoofPoint;

// The points are numbered from 1. A ceiling of 0 is not drawn.
void roofline_draw(Frame *frame, Box box, const RoofPoint *points, int count, double flop_a_second,
                   double bytes_a_second);

// "47.5", in TFLOP/s or TB/s.
Text roofline_rate(double rate);
