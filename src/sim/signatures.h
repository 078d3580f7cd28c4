// The instructions that the simulator can run, as static tables of signatures. A *signature* says
// which forms of an instruction one step carries out. The files under ops/ hold the tables, and are
// compiled once for any CPU and once more for each vector extension.
#pragma once

#include "sim/kernel.h"

// A signature's shape has a letter for each operand, with the results before the `=`:
//   t  the instruction's type          T  the same, but its register may be wider
//   s  its second type                 S  the same, but its register may be wider
//   w  twice as wide as its type       V  a T, or a list of them under .v2 or .v4
//   u  32 bits                         k  a list whose items share the type's bits
//   l  64 bits                         a  an address
//   p  a predicate                     x  a texture and its coordinates
//   -  anything; it is ignored         m  the address of a matrix
//   F  the fragment that is moved      A, B, C, D  the fragments of a matrix product
// A `|` after a result says that the result may be followed by `|predicate`.
typedef struct {
    PtxOpcode opcode;
    SimControl control;
    uint32_t types;        // a set of TYPE() bits; empty for an instruction with no type
    uint32_t source_types; // likewise, for the second type of an instruction such as cvt
    const char *shape;
    SimStep step;
    PtxModifiers required, optional; // any other modifier rules the signature out
} SimSignature;

// This makes a row of a table. The step comes after the shape, and any other fields follow by name:
//   SIGNATURE(ADD, TYPE(F32), "t=tt", add_f32, .optional = PTX_MOD(RN))
#define SIGNATURE(OPCODE, type_set, operand_shape, ...)                                            \
    { .opcode = PTX_##OPCODE, .types = (type_set), .shape = (operand_shape), .step = __VA_ARGS__ }

// These make the rows of collective operations, and of barriers for a whole block.
#define COLLECTIVE(...) SIGNATURE(__VA_ARGS__, .control = SIM_COLLECTIVE)
#define BLOCK_BARRIER(...) SIGNATURE(__VA_ARGS__, .control = SIM_BARRIER)

// These are sets of types.
#define UNTYPED 0U
#define TYPE(NAME) (1U << PTX_##NAME)
#define INTS_OF(bits) (TYPE(B##bits) | TYPE(U##bits) | TYPE(S##bits))
#define INTS (INTS_OF(8) | INTS_OF(16) | INTS_OF(32) | INTS_OF(64))
#define FLOATS (TYPE(F32) | TYPE(F64))
#define SMALL_FLOATS (TYPE(F16) | TYPE(F16X2) | TYPE(BF16) | TYPE(BF16X2))
#define ANY_32 (INTS_OF(32) | TYPE(F32))
#define ANY_64 (INTS_OF(64) | TYPE(F64))

// All the steps that were compiled for one kind of CPU.
typedef struct {
    const SimSignature *tables[12]; // each ends with a signature that has no shape
    // These steps access a parameter by its name. It lies `displacement` bytes into its space.
    SimStep load_kernel_param, load_call_param, store_call_param, copy_call_param;
    SimStep read_special; // reads the special register whose number is `target`
    SimStep find_local;   // gives the address `displacement` + `width` * in[0], the call depth
    SimStep watch_division, watch_product; // these wrap another step: see watches.c
    SimStep try_dot;                       // see SimDot; NULL if it would be no quicker
} SimSignatures;

extern const SimSignatures sim_signatures_portable, sim_signatures_avx2, sim_signatures_avx512;
