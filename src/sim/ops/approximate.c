// The approximate instructions of the special function unit. A GPU computes them from its own
// tables, so its last bits can differ from those of the C library, which is used here.
//
// LANEWISE(name, type, expression) defines a *step*, the function that carries out an instruction
// for a warp. It computes the expression in each lane, whose inputs are a and b.
#include "sim/ops/lanes.h"

#include <math.h>

LANEWISE(ex2, float, exp2f(a))
LANEWISE(lg2, float, log2f(a))
LANEWISE(sine, float, sinf(a))
LANEWISE(cosine, float, cosf(a))
LANEWISE(tanh_f32, float, tanhf(a))
LANEWISE(rcp, float, 1 / a)
LANEWISE(root, float, sqrtf(a))
LANEWISE(rsqrt_f32, float, 1 / sqrt((double)a))
LANEWISE(div_full, float, a / b)
// div.approx multiplies by the reciprocal of b, which is flushed to zero if b is very large.
LANEWISE(div_approx, float, fabsf(b) > 0x1p126F ? a * copysignf(0, b) : a / b)
LANEWISE(rcp_f64, double, 1 / a)
LANEWISE(rsqrt_f64, double, 1 / sqrt(a))

// Each row gives an opcode, its types, the shape of its operands, and its step. The shape "t=tt" is
// a result and two inputs of the instruction's type. FOR_CODE adds the kind of CPU to a name, as
// this file is compiled once for each.
const SimSignature FOR_CODE(sim_approximate_signatures)[] = {
    SIGNATURE(EX2, TYPE(F32), "t=t", ex2, .required = PTX_MOD(APPROX)),
    SIGNATURE(LG2, TYPE(F32), "t=t", lg2, .required = PTX_MOD(APPROX)),
    SIGNATURE(SIN, TYPE(F32), "t=t", sine, .required = PTX_MOD(APPROX)),
    SIGNATURE(COS, TYPE(F32), "t=t", cosine, .required = PTX_MOD(APPROX)),
    SIGNATURE(TANH, TYPE(F32), "t=t", tanh_f32, .required = PTX_MOD(APPROX)),
    SIGNATURE(RCP, TYPE(F32), "t=t", rcp, .required = PTX_MOD(APPROX)),
    SIGNATURE(SQRT, TYPE(F32), "t=t", root, .required = PTX_MOD(APPROX)),
    SIGNATURE(RSQRT, TYPE(F32), "t=t", rsqrt_f32, .required = PTX_MOD(APPROX)),
    SIGNATURE(DIV, TYPE(F32), "t=tt", div_full, .required = PTX_MOD(FULL)),
    SIGNATURE(DIV, TYPE(F32), "t=tt", div_approx, .required = PTX_MOD(APPROX)),
    SIGNATURE(RCP, TYPE(F64), "t=t", rcp_f64, .required = PTX_MOD(APPROX)),
    SIGNATURE(RSQRT, TYPE(F64), "t=t", rsqrt_f64, .required = PTX_MOD(APPROX)),
    {0},
};
