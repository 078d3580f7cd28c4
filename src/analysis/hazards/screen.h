// A quick screen for races, which can only rule them out. It knows no order but that of barriers.
// If two threads may have used the same bytes with no barrier between, it gives the run up, and
// leaves the launch to the full search of races.h.
#pragma once

#include "sim/block.h"

typedef struct Screen Screen;

typedef enum {
    SCREEN_CLEAR,   // there was no race
    SCREEN_LATE,    // an array turned out to need watching, so the screen must run again
    SCREEN_SUSPECT, // there may be a race
} ScreenVerdict;

// Makes a screen for one launch. Its kernel must outlive it, and the caller closes it.
Screen *screen_open(const SimKernel *linked);
void screen_close(Screen *screen);

// Resets the screen for a new run, and returns the observer for that run. Sets `launch->abandon`.
SimObserver screen_watch(Screen *screen, SimLaunch *launch);

// Returns what the latest run has shown.
ScreenVerdict screen_verdict(const Screen *screen);
