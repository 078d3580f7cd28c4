// WMMA, for 16x16x16 with half inputs and float sums.
//
// The memory requests are those that ptxas makes for sm_90: one of 16 bytes a lane for halves, and
// four of 8 bytes a lane for floats.
#include "base/half.h"
#include "sim/fragment.h"
#include "sim/ops/checking.h"

enum {
    SIDE = FRAGMENT_SIDE,
    CELLS = FRAGMENT_CELLS,
    WORDS = FRAGMENT_WORDS,
    LANE_CELLS = FRAGMENT_LANE_CELLS
};
enum {
    ADDRESSES,
    VALUES,
    BASE,
    FRAGMENT = FRAGMENT_FIRST_STORED
}; // the inputs of a load or a store

static bool ask(SimAccess *access, const SimOp *op, SimWarp *warp, int request) {
    uint64_t *addresses = sim_slot(warp, op->in[ADDRESSES]);
    uint64_t bytes = (uint64_t)ptx_type_bytes(op->source->type);
    EACH_LANE(i)
    {
        uint64_t element = (uint64_t)fragment_element(op, request, i);
        uint64_t stride = sim_lane_value(warp, op->in[op->in_count - 2], i);
        addresses[i] = sim_lane_value(warp, op->in[BASE], i) +
                       bytes * (element / SIDE * stride + element % SIDE);
    }
    return sim_access_check(access, op, warp, ~0U);
}

static bool is_whole_warp(const SimOp *op, SimWarp *warp, SimLanes lanes) {
    return lanes == ~0U || sim_warp_fault(warp, SIM_FAULT_UNSUPPORTED, op, lanes);
}

static bool load_fragment(const SimOp *op, SimWarp *warp, SimLanes lanes) {
    if (!is_whole_warp(op, warp, lanes))
        return false;
    int bytes = ptx_type_bytes(op->source->type), each = (int)op->width / bytes;
    uint8_t cells[CELLS * sizeof(float)] = {0};
    for (int request = 0; request < LANE_CELLS / each; request++) {
        SimAccess access;
        if (!ask(&access, op, warp, request))
            return false;
        FOR_LANES (lane, access.lanes)
            for (int i = 0; i < each; i++)
                memcpy(cells + bytes * fragment_cell(op, fragment_element(op, request, lane) + i),
                       sim_access_bytes(&access, lane) + bytes * i, (size_t)bytes);
    }
    for (int word = 0; word < WORDS; word++)
        for (int lane = 0; lane < WARP_SIZE; lane++)
            memcpy((uint32_t *)sim_slot(warp, op->out[word]) + lane,
                   cells + LANE_CELLS * bytes * lane + 4 * word % (LANE_CELLS * bytes), 4);
    return true;
}

static uint32_t word_at(const SimWarp *warp, const SimSlot *fragment, int cell, int per_word) {
    return ((const uint32_t *)sim_slot(warp,
                                       fragment[cell % LANE_CELLS / per_word]))[cell / LANE_CELLS];
}

static bool store_fragment(const SimOp *op, SimWarp *warp, SimLanes lanes) {
    if (!is_whole_warp(op, warp, lanes))
        return false;
    uint32_t(*values)[2] = sim_slot(warp, op->in[VALUES]);
    for (int request = 0; request < LANE_CELLS / 2; request++) {
        for (int i = 0; i < 2 * WARP_SIZE; i++)
            values[i / 2][i % 2] =
                word_at(warp, op->in + FRAGMENT,
                        fragment_cell(op, fragment_element(op, request, i / 2) + i % 2), 1);
        SimAccess access;
        if (!ask(&access, op, warp, request))
            return false;
        FOR_LANES (lane, access.lanes)
            memcpy(sim_access_bytes(&access, lane), values[lane], sizeof values[lane]);
    }
    return true;
}

// Products of halves are exact. PTX fixes neither the order of the sum nor its rounding.
static bool multiply(const SimOp *op, SimWarp *warp, SimLanes lanes) {
    if (!is_whole_warp(op, warp, lanes))
        return false;
    float a[CELLS], b[CELLS], sums[CELLS];
    for (int cell = 0; cell < CELLS; cell++) {
        a[cell] = half_to_float((uint16_t)(word_at(warp, op->in, cell, 2) >> cell % 2 * 16));
        b[cell] =
            half_to_float((uint16_t)(word_at(warp, op->in + WORDS, cell, 2) >> cell % 2 * 16));
        memcpy(&sums[cell], &(uint32_t){word_at(warp, op->in + 2 * WORDS, cell, 1)}, sizeof(float));
    }
    for (int row = 0; row < SIDE; row++)
        for (int k = 0; k < SIDE; k++)
            for (int col = 0; col < SIDE; col++)
                sums[row * SIDE + col] += a[row * SIDE + k] * b[k * SIDE + col];
    for (int cell = 0; cell < CELLS; cell++)
        ((float *)sim_slot(warp, op->out[cell % LANE_CELLS]))[cell / LANE_CELLS] = sums[cell];
    return true;
}

#define ALWAYS (PTX_MOD(SYNC) | PTX_MOD(M16N16K16))
#define LAYOUTS (PTX_MOD(ROW) | PTX_MOD(COL))
#define PLACES (LAYOUTS | PTX_MOD(GLOBAL) | PTX_MOD(SHARED))

const SimSignature FOR_CODE(sim_matrix_signatures)[] = {
    {PTX_WMMA, TYPE(F16), "F=mu", load_fragment, ALWAYS | PTX_MOD(LOAD),
     PLACES | PTX_MOD(A) | PTX_MOD(B), .control = SIM_COLLECTIVE},
    {PTX_WMMA, TYPE(F32), "F=mu", load_fragment, ALWAYS | PTX_MOD(LOAD) | PTX_MOD(C), PLACES,
     .control = SIM_COLLECTIVE},
    {PTX_WMMA, TYPE(F32), "mFu", store_fragment, ALWAYS | PTX_MOD(STORE) | PTX_MOD(D), PLACES,
     .control = SIM_COLLECTIVE},
    {PTX_WMMA, TYPE(F32), "F=FFF", multiply, ALWAYS | PTX_MOD(MMA), LAYOUTS, TYPE(F32),
     SIM_COLLECTIVE},
    {0},
};
