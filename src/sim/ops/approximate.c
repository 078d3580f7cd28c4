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
    {PTX_EX2, TYPE(F32), "t=t", ex2, PTX_MOD(APPROX)},
    {PTX_LG2, TYPE(F32), "t=t", lg2, PTX_MOD(APPROX)},
    {PTX_SIN, TYPE(F32), "t=t", sine, PTX_MOD(APPROX)},
    {PTX_COS, TYPE(F32), "t=t", cosine, PTX_MOD(APPROX)},
    {PTX_TANH, TYPE(F32), "t=t", tanh_f32, PTX_MOD(APPROX)},
    {PTX_RCP, TYPE(F32), "t=t", rcp, PTX_MOD(APPROX)},
    {PTX_SQRT, TYPE(F32), "t=t", root, PTX_MOD(APPROX)},
    {PTX_RSQRT, TYPE(F32), "t=t", rsqrt_f32, PTX_MOD(APPROX)},
    {PTX_DIV, TYPE(F32), "t=tt", div_full, PTX_MOD(FULL)},
    {PTX_DIV, TYPE(F32), "t=tt", div_approx, PTX_MOD(APPROX)},
    {PTX_RCP, TYPE(F64), "t=t", rcp_f64, PTX_MOD(APPROX)},
    {PTX_RSQRT, TYPE(F64), "t=t", rsqrt_f64, PTX_MOD(APPROX)},
    {0},
};
