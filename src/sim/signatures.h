// The instructions that the simulator can run, as tables of forms. The files under ops/ hold the
// tables, and are compiled once for any CPU and once more for each vector extension.
#pragma once

#include "sim/kernel.h"

// A form's shape has a letter for each operand, results before the `=`:
//   t  the instruction's type       T  the same, but its register may be wider
//   w  twice as wide                S  cvt's source type, which may be wider too
//   u  32 bits                      V  a T, or a list of them under .v2 or .v4
//   p  a predicate                  k  a list whose items share the type's bits
//   x  a texture and its index      F  a fragment: a list of eight words
//   m  a matrix's address, after the two registers that its requests are made in
//   s  the second type              l  64 bits
//   -  anything; it is ignored
//   a  an address                   |  after a result: it may have a `|predicate`
// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): in the order that the tables read
typedef struct {
    PtxOpcode opcode;
    uint32_t types; // a set; empty for an instruction with no type
    const char *shape;
    SimStep step;
    PtxModifiers required, optional; // any other modifier rules the form out
    uint32_t source_types;
    SimControl control;
} SimSignature;

#define TYPE(NAME) (1U << PTX_##NAME)
#define INTS_OF(bits) (TYPE(B##bits) | TYPE(U##bits) | TYPE(S##bits))
#define INTS (INTS_OF(8) | INTS_OF(16) | INTS_OF(32) | INTS_OF(64))
#define FLOATS (TYPE(F32) | TYPE(F64))

typedef struct {
    const SimSignature *tables[11]; // each ends with a form that has no shape
    // For a parameter named outright, which is `displacement` bytes into its space.
    SimStep load_kernel_param, load_call_param, store_call_param, copy_call_param;
    SimStep read_special; // number `target`
    SimStep find_local;   // at `displacement`, and `width` further on for each of in[0]
} SimSignatures;

extern const SimSignatures sim_signatures_portable, sim_signatures_avx2;
