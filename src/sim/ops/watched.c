// A *step* is the function that carries out an instruction for a warp. These two wrap the plain
// step of a division or a product, and first look for a zero divisor or an overflow. Many kernels
// have such a product in an index, so each look starts with one loop that vectorises, and
// only a doubt is settled lane by lane.
#include "sim/ops/lanes.h"

#include <math.h>

// Floats are not exact, so any result of half an int's range or more is doubtful.
#define DOUBTFUL_SIZE 0x1p30F

static SimLanes lanes_with_zero(const SimWarp *warp, SimSlot slot, PtxType type) {
    uint64_t values[WARP_SIZE];
    read_wide(warp, slot, values);
    extend(values, type);

    int32_t is_zero[WARP_SIZE];
    for (int i = 0; i < WARP_SIZE; i++)
        is_zero[i] = mask_if(values[i] == 0);
    return lanes_of(is_zero);
}

// FOR_CODE adds the kind of CPU to a name, as this file is compiled once for each.
bool FOR_CODE(sim_watch_division)(const SimOp *op, SimWarp *warp, SimLanes lanes) {
    const SimBlock *block = warp->block;
    if (!block->observer.zero_divisor)
        return op->plain(op, warp, lanes);

    SimLanes by_zero = lanes & lanes_with_zero(warp, op->in[1], op->source->type);
    op->plain(op, warp, lanes);
    if (by_zero)
        block->observer.zero_divisor(block->context, warp, op, by_zero);
    return true;
}

// The inputs of a product, which is a * b + c in each lane.
typedef struct {
    const int32_t *a, *b, *c;
} ProductInputs;

static inline bool has_overflow(ProductInputs in, SimLanes lanes) {
    int32_t is_doubtful[WARP_SIZE];
    for (int i = 0; i < WARP_SIZE; i++) {
        float size = fabsf((float)in.a[i] * (float)in.b[i]) + fabsf((float)in.c[i]);
        is_doubtful[i] = mask_if(size >= DOUBTFUL_SIZE);
    }

    FOR_LANES (lane, lanes & lanes_of(is_doubtful)) {
        int64_t exact = (int64_t)in.a[lane] * in.b[lane] + in.c[lane];
        if (exact != (int32_t)exact)
            return true;
    }
    return false;
}

bool FOR_CODE(sim_watch_product)(const SimOp *op, SimWarp *warp, SimLanes lanes) {
    static const int32_t zeros[WARP_SIZE];
    ProductInputs inputs = {
        .a = sim_slot(warp, op->in[0]),
        .b = sim_slot(warp, op->in[1]),
        .c = op->source->opcode == PTX_MAD ? sim_slot(warp, op->in[2]) : zeros,
    };

    // A shift that is watched is by a constant.
    int32_t powers[WARP_SIZE];
    if (op->source->opcode == PTX_SHL) {
        int32_t power = (int32_t)(1U << (uint32_t)inputs.b[0] % 32);
        for (int i = 0; i < WARP_SIZE; i++)
            powers[i] = power;
        inputs.b = powers;
    }

    if (has_overflow(inputs, lanes))
        warp->block->has_overflow = true;
    return op->plain(op, warp, lanes);
}
