// The instructions that the simulator can run, as static tables of signatures. The files under ops/
// hold the tables, and are compiled once for any CPU and once more for each vector extension.
#pragma once

#include "sim/kernel.h"

// A signature's shape has a letter for each operand, with the results before the `=`:
//   t  the instruction's type       T  the same, but its register may be wider
//   w  twice as wide                S  cvt's source type, which may be wider too
//   u  32 bits                      V  a T, or a list of them under .v2 or .v4
//   p  a predicate                  k  a list whose items share the type's bits
//   x  a texture and its index      F  the fragment that a load or store moves
//   m  a matrix's address, after the two registers that its requests are made in
//   A, B, C, D  the fragments of a matrix product
//   s  the second type              l  64 bits
//   -  anything; it is ignored
//   a  an address                   |  after a result: it may have a `|predicate`
// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): in the order that the tables read
typedef struct {
    PtxOpcode opcode;
    uint32_t types; // a set of TYPE() bits; empty for an instruction with no type
    const char *shape;
    SimStep step;
    PtxModifiers required, optional; // any other modifier rules the signature out
    uint32_t source_types;
    SimControl control;
} SimSignature;

#define TYPE(NAME) (1U << PTX_##NAME)
#define INTS_OF(bits) (TYPE(B##bits) | TYPE(U##bits) | TYPE(S##bits))
#define INTS (INTS_OF(8) | INTS_OF(16) | INTS_OF(32) | INTS_OF(64))
#define FLOATS (TYPE(F32) | TYPE(F64))

typedef struct {
    const SimSignature *tables[12]; // each ends with a signature that has no shape
    // Steps for a parameter that is accessed by name. It lies `displacement` bytes into its space.
    SimStep load_kernel_param, load_call_param, store_call_param, copy_call_param;
    SimStep read_special; // reads the special register whose number is `target`
    SimStep find_local;   // gives the address `displacement` + `width` * in[0], the call depth
    SimStep try_dot;      // see SimDot; NULL if it would be no quicker
} SimSignatures;

extern const SimSignatures sim_signatures_portable, sim_signatures_avx2, sim_signatures_avx512;
