// An *outline* divides a block's run into steps of three sizes, or *grains*. A *tick* is one
// instruction of one warp. Then come statements, and then the *stretches* of GRAIN_PHASE, which
// barriers and the iterations of outermost loops divide. Steps count from 1. A step is known by the
// tick at which it starts, and those rise, so the step that holds a tick is found by bisection.
#include "analysis/replay/outline.h"

#include <stdlib.h>

const char *const grain_names[] = {"phase", "statement", "instruction", NULL};

void outline_free(Outline *outline) {
    free(outline->statements.items);
    free(outline->stretches.items);
    *outline = (Outline){0};
}

int outline_steps(const Outline *outline, Grain grain) {
    switch (grain) {
    case GRAIN_PHASE: return outline->stretches.count;
    case GRAIN_STATEMENT: return outline->statements.count;
    default: return outline->ticks;
    }
}

// Returns the first tick of a step. The step after the last one starts where the run ends.
static int start_of(const Outline *outline, Grain grain, int step) {
    if (step > outline_steps(outline, grain))
        return outline->ticks;
    switch (grain) {
    case GRAIN_PHASE: return outline->stretches.items[step - 1].start;
    case GRAIN_STATEMENT: return outline->statements.items[step - 1].start;
    default: return step - 1;
    }
}

Ticks outline_ticks(const Outline *outline, Grain grain, int step) {
    return (Ticks){
        .from = start_of(outline, grain, step),
        .to = start_of(outline, grain, step + 1),
    };
}

int outline_step_at(const Outline *outline, Grain grain, int tick) {
    int low = 1;
    int high = outline_steps(outline, grain);
    while (low < high) {
        int middle = (low + high + 1) / 2;
        if (start_of(outline, grain, middle) <= tick)
            low = middle;
        else
            high = middle - 1;
    }
    return low;
}
