// A thread's variables, read from the registers in which the -G form keeps them.
#pragma once

#include "sim/block.h"

typedef struct {
    const char *name;
    PtxShape shape;
    uint64_t bits;
    bool is_param;
} Variable;

enum { MOST_VARIABLES = 32 };
enum { MOST_CALLERS = 32 }; // to follow: a function that calls itself is its own caller for ever

typedef struct {
    Variable list[MOST_VARIABLES];
    int count;
} Variables;

// The scalars that have a value where the thread stands. None once it has exited.
Variables variables_of(const SimBlock *block, int thread);

// NULL if there is none of that name.
const Variable *variables_find(const Variables *variables, const char *name);

// The group that a thread is in, or NULL if it has exited.
const SimGroup *variables_group_of(const SimBlock *block, int thread);

// Of one of the kernel's own arrays of numbers, counted row by row. False if it has no such array.
bool variables_element(const SimBlock *block, int thread, const char *name, int index,
                       Variable *element);

// The call by which a thread came to that operation's function. NULL in the kernel itself.
const SimOp *variables_caller(const SimBlock *block, int thread, const SimOp *op);
