// Divides a block's run into steps of three sizes: phases, statements and ticks. A tick is one
// instruction of one warp. The Outline owns the statements that are returned here.
#pragma once

#include "sim/block.h"

typedef enum { GRAIN_PHASE, GRAIN_STATEMENT, GRAIN_INSTRUCTION, GRAIN_COUNT } Grain;

extern const char *const grain_names[]; // ends with NULL

enum {
    DOES_LOAD = 1 << 0, // of global memory
    DOES_STORE = 1 << 1,
    DOES_READ = 1 << 2, // of shared memory
    DOES_WRITE = 1 << 3,
    DOES_MATH = 1 << 4,
    DOES_WAIT = 1 << 5,   // at a barrier
    DOES_TURN = 1 << 6,   // includes the header of an outermost loop
    DOES_LOOP = 1 << 7,   // begins inside an outermost loop
    DOES_UPDATE = 1 << 8, // an atomic, in either space
    DOES_ACCESS = DOES_LOAD | DOES_STORE | DOES_READ | DOES_WRITE,
};

// What the block has done so far.
typedef struct {
    uint64_t values, bytes; // loaded from global memory
    uint64_t flops;
    int math_statements, barriers;
} BlockTotals;

typedef struct {
    int start; // its first tick
    PtxPlace place;
    unsigned does;
    BlockTotals after;
} Statement;

// The statements between barriers, within one iteration of an outermost loop. Each such iteration
// is a phase.
typedef struct {
    int start;
    int phase; // from 1, or 0 outside the loop
    unsigned does;
} Stretch;

typedef struct {
    ARRAY(Statement) statements;
    ARRAY(Stretch) stretches;
    int ticks, phases;
    enum { OUTLINE_DONE, OUTLINE_STUCK, OUTLINE_CUT } ending;
} Outline;

// A range of ticks, which includes `from` but not `to`.
typedef struct {
    int from, to;
} Ticks;

// Groups the statements into stretches. Call it after the last statement has been added.
void outline_finish(Outline *outline);
void outline_free(Outline *outline);

// These give the number of steps of a grain, the ticks of one step, and the step that holds a tick.
// Steps count from 1.
int outline_steps(const Outline *outline, Grain grain);
Ticks outline_ticks(const Outline *outline, Grain grain, int step);
int outline_step_at(const Outline *outline, Grain grain, int tick);

static inline const Statement *outline_statement_at(const Outline *outline, int tick) {
    return &outline->statements.items[outline_step_at(outline, GRAIN_STATEMENT, tick) - 1];
}

// Returns an array with the DOES_TURN and DOES_LOOP bits of each operation. The caller frees it.
uint8_t *outline_find_loops(const SimKernel *linked);
