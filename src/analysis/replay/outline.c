#include "analysis/replay/outline.h"

#include "analysis/counts/counters.h"

#include <stdlib.h>

const char *const grain_names[] = {"phase", "statement", "instruction", NULL};

// Whether a loop only fills memory, like the one that the compiler makes of `float sum[8][8] = {}`.
static bool only_clears(const SimOp *first, const SimOp *last) {
    for (const SimOp *op = first; op <= last; op++)
        if (!ptx_same_place(op->place, last->place) || op->control == SIM_CALL ||
            (op->access && op->access != SIM_STORE) || counters_flops_of(op))
            return false;
    return true;
}

uint8_t *outline_find_loops(const SimKernel *linked) {
    uint8_t *loops = memory_alloc((size_t)linked->ops.count, 1);
    for (int end = linked->ops.count - 1; end >= (int)linked->entry; end--) {
        const SimOp *op = &linked->ops.items[end];
        if (op->control != SIM_JUMP || op->target > (uint32_t)end || op->target_rank % 2 == 0 ||
            loops[end] || only_clears(&linked->ops.items[op->target], op))
            continue;
        memset(loops + op->target, DOES_LOOP, (size_t)end - op->target + 1);
        loops[op->target] |= DOES_TURN;
    }
    return loops;
}

// A loop's header begins a new phase if the loop's body runs next. Otherwise it begins the stretch
// that follows the loop.
void outline_finish(Outline *outline) {
    const Statement *statements = outline->statements.items;
    int phase = 0;
    for (int i = 0; i < outline->statements.count; i++) {
        const Statement *statement = &statements[i];
        bool turns = statement->does & DOES_TURN;
        bool goes_on = i + 1 < outline->statements.count && statements[i + 1].does & DOES_LOOP;
        if (turns)
            phase = goes_on || statement->does & DOES_ACCESS ? ++outline->phases : 0;
        bool has_passed = i > 0 && statement->after.barriers > statements[i - 1].after.barriers;
        if (i == 0 || turns || has_passed)
            *ARRAY_PUSH(&outline->stretches) = (Stretch){.start = statement->start, .phase = phase};
        outline->stretches.items[outline->stretches.count - 1].does |= statement->does;
    }
}

void outline_free(Outline *outline) {
    free(outline->statements.items);
    free(outline->stretches.items);
    *outline = (Outline){0};
}

int outline_steps(const Outline *outline, Grain grain) {
    return grain == GRAIN_PHASE       ? outline->stretches.count
           : grain == GRAIN_STATEMENT ? outline->statements.count
                                      : outline->ticks;
}

static int start_of(const Outline *outline, Grain grain, int step) {
    if (step > outline_steps(outline, grain))
        return outline->ticks;
    return grain == GRAIN_PHASE       ? outline->stretches.items[step - 1].start
           : grain == GRAIN_STATEMENT ? outline->statements.items[step - 1].start
                                      : step - 1;
}

Ticks outline_ticks(const Outline *outline, Grain grain, int step) {
    return (Ticks){.from = start_of(outline, grain, step),
                   .to = start_of(outline, grain, step + 1)};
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
