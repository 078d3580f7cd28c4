// What the files that write expansions share. Only they include this. Each expand_ function writes
// the PTX that stands for one kind of instruction, and returns false if the instruction has a form
// that it leaves alone.
#pragma once

#include "sim/ptx/expansions.h"

#include <stdio.h>

typedef struct {
    FILE *text; // of the expansion
    const PtxModule *module;
    const PtxFunction *function;
    const PtxInstruction *source; // the instruction that is being expanded
    Expansion *expansion;
    int argument_count; // without the guard
} Expander;

// Adds PTX to the expansion, as printf would. So the argument `%$0` is written "%%$0".
__attribute__((format(printf, 2, 3))) void expander_emit(Expander *expander, const char *format,
                                                         ...);

// Declares a 64-bit register called `name`, and puts in it an argument that is an address, with its
// offset.
void expander_emit_address(Expander *expander, const char *name, int argument);

// Says whether the instruction has any of the modifiers.
static inline bool expander_has(const Expander *expander, PtxModifiers modifiers) {
    return (expander->source->modifiers & modifiers) != 0;
}

// Returns the type of an argument that is a register, and PTX_NO_TYPE for any other.
PtxType expander_register_type(const Expander *expander, int argument);

// Returns the instruction's state space as PTX writes it: ".shared", ".global" or "".
const char *expander_space(const Expander *expander);

// Returns 2 or 4 for an instruction on a vector, and otherwise 1.
int expander_vector_length(const Expander *expander);

// Returns the modifier for a vector of such a length: ".v2", ".v4" or "".
const char *expander_vector_modifier(int length);

// expand_async.c
bool expand_mbarrier(Expander *expander);
bool expand_async_copy(Expander *expander);
bool expand_named_barrier(Expander *expander);

// expand_matrix.c
bool expand_matrix_load(Expander *expander);
bool expand_matrix_store(Expander *expander);
bool expand_matrix_move(Expander *expander);

// expand_heap.c
bool expand_heap_call(Expander *expander);

// expand_surface.c
bool expand_surface_access(Expander *expander);
