// A *step* is the function that carries out an instruction for a warp, and a *signature* says which
// form of an instruction a step is for. This file gathers the tables of signatures, and has the
// steps that the linker chooses without one. Those move values that need no access check:
// parameters, special registers and local addresses. A step *keeps* its result by writing the
// active lanes to their register.
#include "sim/ops/access.h"

// The clocks advance by this much with each operation, and with each read of a special register.
enum { TICKS_PER_STEP = 4, TICKS_PER_READ = 256 };

// Loads each item of a kernel's parameter, which has the same value in all lanes.
static bool load_kernel_param(const SimOp *op, SimWarp *warp, SimLanes lanes) {
    const uint8_t *from = (const uint8_t *)warp->block->launch->params + op->displacement;
    size_t bytes = op->width / op->out_count;
    for (size_t item = 0; item < op->out_count; item++) {
        uint64_t value = fetch(from + item * bytes, bytes);
        if (bytes == 4 && op->out[item].bytes == 4) {
            uint32_t words[WARP_SIZE];
            for (int i = 0; i < WARP_SIZE; i++)
                words[i] = (uint32_t)value;
            keep(warp, op->out[item], words, 4, lanes);
            continue;
        }

        uint64_t values[WARP_SIZE];
        for (int i = 0; i < WARP_SIZE; i++)
            values[i] = value;
        if (bytes < op->out[item].bytes)
            extend(values, op->source->type);
        keep_wide(warp, op->out[item], values, lanes);
    }
    return true;
}

// These three use the parameters of calls, which are in each thread's local memory. `displacement`
// is the parameter's offset there, and a copy's `target` is that of its destination.
static bool load_call_param(const SimOp *op, SimWarp *warp, SimLanes lanes) {
    size_t bytes = op->width / op->out_count;
    for (size_t item = 0; item < op->out_count; item++) {
        uint64_t values[WARP_SIZE] = {0};
        FOR_LANES (lane, lanes)
            values[lane] = fetch(sim_local(warp, lane) + op->displacement + item * bytes, bytes);
        extend(values, op->source->type);
        keep_wide(warp, op->out[item], values, lanes);
    }
    return true;
}

static bool store_call_param(const SimOp *op, SimWarp *warp, SimLanes lanes) {
    size_t bytes = op->width / op->items;
    FOR_LANES (lane, lanes) {
        uint8_t *to = sim_local(warp, lane) + op->displacement;
        for (size_t item = 0; item < op->items; item++)
            deposit(to + item * bytes, sim_lane_value(warp, op->in[1 + item], lane), bytes);
    }
    return true;
}

static bool copy_call_param(const SimOp *op, SimWarp *warp, SimLanes lanes) {
    FOR_LANES (lane, lanes) {
        uint8_t *local = sim_local(warp, lane);
        memmove(local + op->target, local + op->displacement, op->width);
    }
    return true;
}

// Reads a special register that is not stored. Those that are not listed here are the clocks.
static bool read_special(const SimOp *op, SimWarp *warp, SimLanes lanes) {
    SimBlock *block = warp->block;
    block->clock += TICKS_PER_READ;
    uint64_t now = TICKS_PER_STEP * block->steps + block->clock;

    uint64_t values[WARP_SIZE];
    for (int i = 0; i < WARP_SIZE; i++) {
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
        case PTX_LANEMASK_LIVE: values[i] = warp->live; break;
        default: values[i] = now; break;
        }
    }
    return keep_wide(warp, op->out[0], values, lanes);
}

// Gives the address of a local variable's copy for each lane's depth of recursion. The copies begin
// at `displacement`, and are `width` bytes apart. An array that has just one copy has a `width` of
// 0.
static bool find_local(const SimOp *op, SimWarp *warp, SimLanes lanes) {
    const uint32_t *depths = sim_slot(warp, op->in[0]);
    uint64_t addresses[WARP_SIZE];
    for (int i = 0; i < WARP_SIZE; i++)
        addresses[i] = op->displacement + (uint64_t)op->width * depths[i];
    return keep_wide(warp, op->out[0], addresses, lanes);
}

// FOR_CODE adds the kind of CPU to a name, as the files in this folder are compiled once for each.
const SimSignatures FOR_CODE(sim_signatures) = {
    .tables = {FOR_CODE(sim_integer_signatures), FOR_CODE(sim_float_signatures),
               FOR_CODE(sim_access_signatures), FOR_CODE(sim_compare_signatures),
               FOR_CODE(sim_convert_signatures), FOR_CODE(sim_control_signatures),
               FOR_CODE(sim_matrix_signatures), FOR_CODE(sim_rare_integer_signatures),
               FOR_CODE(sim_half_signatures), FOR_CODE(sim_approximate_signatures),
               FOR_CODE(sim_texture_signatures), FOR_CODE(sim_atomic_signatures)},
    .load_kernel_param = load_kernel_param,
    .load_call_param = load_call_param,
    .store_call_param = store_call_param,
    .copy_call_param = copy_call_param,
    .read_special = read_special,
    .find_local = find_local,
    .watch_division = FOR_CODE(sim_watch_division),
    .watch_product = FOR_CODE(sim_watch_product),
#ifdef __AVX2__
    .try_dot = FOR_CODE(sim_try_dot),
#endif
};
