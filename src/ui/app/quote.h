// The run's numbers in a lesson's text: "{loads}", "{loads --kernel naive / loads}", and for what
// only a GPU knows "{time | words for a machine with none}". "{{" is a brace.
#pragma once

#include "ui/options/request.h"
#include "ui/views/frame.h"

// Checks a text that is to go on the slide. Any other launches of a program that it quotes are
// noted in the slide, with strings from the arena.
bool quote_check(const char *text, const Settings *settings, OptionContext context, Slide *slide,
                 Arena *arena, Error *error);

// A number that is not known yet is an ellipsis.
Text quote_fill(const Frame *frame, const char *text, const Settings *settings);
