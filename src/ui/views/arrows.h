// The arrows of the step view, which show where values go.
#pragma once

#include "ui/views/stepping.h"

// Draws arrows for the finding's accesses if one is shown, or else for the selected thread's. Call
// it after the panels have been drawn, since arrows go around their labels.
void arrows_draw(const Stepping *stepping);
