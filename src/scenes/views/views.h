// The views that work on any scene's launch, and the cards that they share with the scenes.
#pragma once

#include "scenes/frame.h"

void view_draw_step(Frame *frame);
void view_draw_warp(Frame *frame);
void view_draw_comparison(Frame *frame);
void view_draw_host(Frame *frame);

// These two are matmul's own.
void view_draw_ladder(Frame *frame);
void view_draw_sweep(Frame *frame);

// The result of a broken kernel, or the findings of a sound one.
void view_draw_findings(Frame *frame);

// The values that two kernels load. It takes its room from the bottom, if the scene has two.
void view_cut_traffic(Frame *frame, Box *column);

// "16" or "3.6"
Word view_ratio(double ratio);
