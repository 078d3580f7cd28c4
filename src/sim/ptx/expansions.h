// Some instructions are replaced by simpler ones as they are parsed. The checks, the counters and
// the views then need to know nothing of them. The replacements are written in PTX, in which `%$0`,
// `%$1` and so on are the instruction's operands, with the items of a list counted one by one.
#pragma once

#include "sim/ptx/module.h"

enum { EXPANSION_MOST_ARGUMENTS = 16 };

typedef struct {
    const char *text;                               // in the module's arena
    PtxOperand arguments[EXPANSION_MOST_ARGUMENTS]; // the last is the instruction's guard
    // A routine works on memory of its own, which the checks treat like the inside of a library.
    bool is_routine;
} Expansion;

// What a surface's handle points to, in constant memory. The axes are x in bytes, y, and z or the
// layer.
typedef struct {
    uint64_t bytes;    // the address of its array
    uint32_t sides[3]; // its length along each axis
    uint32_t steps[3]; // the bytes from one coordinate to the next, along each axis
} PtxSurface;

// Fills in the expansion of one of a function's instructions. Returns false if the instruction
// stays as it is.
bool expansion_find(PtxModule *module, const PtxFunction *function,
                    const PtxInstruction *instruction, Expansion *expansion);
