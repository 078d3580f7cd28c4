// Recovers the subscripts of declared arrays from the address arithmetic of the -G form. The caller
// owns the list, whose names belong to the module.
#pragma once

#include "sim/ptx/module.h"

// An address while an instruction runs: one of the function's registers, plus some bytes.
typedef struct {
    int reg;
    int64_t plus;
} HeldAddress;

enum { SUBSCRIPT_NO_REGISTER = -1 };

// One index that must stay within its dimension. In `tile[y][x]`, that is x: y is the outermost, so
// the array's own bounds cover it.
typedef struct {
    int instruction; // that uses the element
    bool is_atomic;  // that instruction passes its address to a function such as atomicAdd
    const char *array;
    PtxShape shape;
    int dimension;
    // A register that keeps the index, or SUBSCRIPT_NO_REGISTER. The index is inside its row from 0
    // to `highest_index`. A constant one is listed only if it is outside.
    int index_reg;
    uint32_t highest_index;
    HeldAddress start;   // of the array: `tile`
    HeldAddress row;     // what the index is applied to: `tile[y]`
    HeldAddress indexed; // the result of that: `&tile[y][x]`
    HeldAddress used;    // what the instruction uses, which may be further on
} Subscript;

typedef ARRAY(Subscript) Subscripts;

// Adds a function's subscripts to the list, in the order of their instructions. The local arrays of
// a recursive function have no bounds of their own, so there the outermost index counts too.
void subscripts_find(const PtxModule *module, const PtxFunction *function, bool is_recursive,
                     Subscripts *subscripts);

// Returns the bytes from one index to the next along a dimension. For the dimension -1, that is the
// size of the whole array.
int64_t subscripts_stride(const PtxShape *shape, int dimension);
