// Draws the block's shared arrays, with their contents at the current step.
#pragma once

#include "ui/views/stepping.h"

// Adds a panel for each shared array to the extras of the step's layout, before that is arranged.
void shared_panel_add_all(Stepping *stepping);

// Draws the shared array that has this index among the block's, and among the extras.
void shared_panel_draw(const Stepping *stepping, int index);
