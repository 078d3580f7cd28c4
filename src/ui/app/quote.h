// A lesson's text may *quote* the run's figures, so that it stays true at any size:
//
//     {loads}                           a figure of the launch that is shown
//     {loads --kernel naive / loads}    a ratio; options lead to another launch
//     {time | much less time}           a measured time, or these words if there is no GPU
//
// "{{" stands for a brace. figures.h has the figures.
#pragma once

#include "ui/options/request.h"
#include "ui/views/frame.h"

// Checks a text that is to go on the slide. Any other launches of a program that it quotes are
// noted in the slide, with strings from the arena.
bool quote_check(const char *text, const Settings *settings, OptionContext context, Slide *slide,
                 Arena *arena, Error *error);

// Returns the text with its quotes filled in. A number that is not known yet is an ellipsis.
Text quote_fill(const Frame *frame, const char *text, const Settings *settings);
