// The approximate instructions of the special function unit. A GPU computes them from its own
// tables, so its last bits can differ from those of the C library, which is used here.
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
LANEWISE(div_approx, float, fabsf(b) > 0x1p126F ? a * copysignf(0, b) : a / b)
LANEWISE(rcp_f64, double, 1 / a)
LANEWISE(rsqrt_f64, double, 1 / sqrt(a))

const SimSignature FOR_CODE(sim_approximate_signatures)[] = {
    {.opcode = PTX_EX2,
     .types = TYPE(F32),
     .shape = "t=t",
     .step = ex2,
     .required = PTX_MOD(APPROX)},
    {.opcode = PTX_LG2,
     .types = TYPE(F32),
     .shape = "t=t",
     .step = lg2,
     .required = PTX_MOD(APPROX)},
    {.opcode = PTX_SIN,
     .types = TYPE(F32),
     .shape = "t=t",
     .step = sine,
     .required = PTX_MOD(APPROX)},
    {.opcode = PTX_COS,
     .types = TYPE(F32),
     .shape = "t=t",
     .step = cosine,
     .required = PTX_MOD(APPROX)},
    {.opcode = PTX_TANH,
     .types = TYPE(F32),
     .shape = "t=t",
     .step = tanh_f32,
     .required = PTX_MOD(APPROX)},
    {.opcode = PTX_RCP,
     .types = TYPE(F32),
     .shape = "t=t",
     .step = rcp,
     .required = PTX_MOD(APPROX)},
    {.opcode = PTX_SQRT,
     .types = TYPE(F32),
     .shape = "t=t",
     .step = root,
     .required = PTX_MOD(APPROX)},
    {.opcode = PTX_RSQRT,
     .types = TYPE(F32),
     .shape = "t=t",
     .step = rsqrt_f32,
     .required = PTX_MOD(APPROX)},
    {.opcode = PTX_DIV,
     .types = TYPE(F32),
     .shape = "t=tt",
     .step = div_full,
     .required = PTX_MOD(FULL)},
    {.opcode = PTX_DIV,
     .types = TYPE(F32),
     .shape = "t=tt",
     .step = div_approx,
     .required = PTX_MOD(APPROX)},
    {.opcode = PTX_RCP,
     .types = TYPE(F64),
     .shape = "t=t",
     .step = rcp_f64,
     .required = PTX_MOD(APPROX)},
    {.opcode = PTX_RSQRT,
     .types = TYPE(F64),
     .shape = "t=t",
     .step = rsqrt_f64,
     .required = PTX_MOD(APPROX)},
    {0},
};
