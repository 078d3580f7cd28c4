// Gathers all the signature tables, and implements the moves that have no signature.
#include "sim/ops/access.h"
#include "sim/ops/lanes.h"

// Reads a special register that is not stored. The clocks advance with each instruction, and with
// each of these reads.
static bool read_special(const SimOp *op, SimWarp *warp, SimLanes lanes) {
    SimBlock *block = warp->block;
    uint64_t values[WARP_SIZE];
    uint64_t now = 4 * block->steps + (block->clock += 256);
    EACH_LANE(i)
    {
        uint32_t own = 1U << i;
        uint32_t below = own - 1;
        switch (op->target) {
        case PTX_NSMID: values[i] = 1; break;
        case PTX_DYNAMIC_SMEM_SIZE: values[i] = block->launch->dynamic_shared_bytes; break;
        case PTX_LANEMASK_EQ: values[i] = own; break;
        case PTX_LANEMASK_LT: values[i] = below; break;
        case PTX_LANEMASK_LE: values[i] = own | below; break;
        case PTX_LANEMASK_GT: values[i] = ~(own | below); break;
        case PTX_LANEMASK_GE: values[i] = ~below; break;
        default: values[i] = now; break;
        }
    }
    return keep_wide(warp, op->out[0], values, lanes);
}

static bool find_local(const SimOp *op, SimWarp *warp, SimLanes lanes) {
    const uint32_t *depths = sim_slot(warp, op->in[0]);
    uint64_t addresses[WARP_SIZE];
    EACH_LANE(i)
    addresses[i] = op->displacement + (uint64_t)op->width * depths[i];
    return keep_wide(warp, op->out[0], addresses, lanes);
}

const SimSignatures FOR_CODE(sim_signatures) = {
    .tables = {FOR_CODE(sim_integer_signatures), FOR_CODE(sim_float_signatures),
               FOR_CODE(sim_access_signatures), FOR_CODE(sim_compare_signatures),
               FOR_CODE(sim_convert_signatures), FOR_CODE(sim_control_signatures),
               FOR_CODE(sim_matrix_signatures), FOR_CODE(sim_rare_integer_signatures),
               FOR_CODE(sim_half_signatures), FOR_CODE(sim_approximate_signatures),
               FOR_CODE(sim_texture_signatures), FOR_CODE(sim_atomic_signatures)},
    .load_kernel_param = FOR_CODE(sim_load_kernel_param),
    .load_call_param = FOR_CODE(sim_load_call_param),
    .store_call_param = FOR_CODE(sim_store_call_param),
    .copy_call_param = FOR_CODE(sim_copy_call_param),
    .read_special = read_special,
    .find_local = find_local,
#ifdef __AVX2__
    .try_dot = FOR_CODE(sim_try_dot),
#endif
};
