// Draws the threads of the block in focus: their running values, which have just run, and which
// wait at a barrier.
#pragma once

#include "ui/views/stepping.h"

// The usual note in the heading of the threads' own panel.
#define THREADS_NOTE "yellow ones act"

// Draws the threads on the output, which has been painted already, or else in their own panel.
void threads_draw(const Stepping *stepping);
