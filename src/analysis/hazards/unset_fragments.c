// A *fragment* is a matrix whose cells are spread over the registers of a warp. Taint is followed
// by the cell, since a matrix is often padded to whole tiles: unset rows of A, or columns of B,
// reach only the same rows or columns of the product.
#include "analysis/hazards/unset_fragments.h"

#include "base/bits.h"
#include "sim/fragment.h"

#include <stdlib.h>

typedef struct {
    bool is_unset;
    bool is_zero; // it is an integer 0, so whatever it is multiplied by makes no difference
    TaintOrigin origin;
} Cell;

// The cells of a fragment, row by row.
typedef struct {
    Fragment fragment;
    Cell cells[FRAGMENT_MOST_CELLS];
} TaintedMatrix;

// Returns the bits that a lane's cell has in its register.
static uint64_t bits_of_cell(const Fragment *fragment, int index) {
    int first_byte = index % fragment->per_register * fragment->bytes;
    return bits_low_bytes((uint64_t)fragment->bytes) << 8 * first_byte;
}

// A variable that comes to the tensor cores with no value is a fragment that was never filled.
static TaintOrigin as_fragment(TaintOrigin origin) {
    bool is_local = origin.region && origin.region->space == PTX_SPACE_LOCAL;
    if (is_local || origin.cause == CAUSE_VARIABLE) {
        origin.cause = CAUSE_FRAGMENT;
        origin.region = NULL;
    }
    return origin;
}

// Reads the cells of the fragment that is in an operation's inputs from `first` on.
static void read_matrix(const UnsetValues *values, const SimWarp *warp, const SimOp *op, int first,
                        TaintedMatrix *matrix) {
    const Fragment *fragment = &matrix->fragment;
    for (int lane = 0; lane < WARP_SIZE; lane++)
        for (int index = 0; index < fragment->per_lane; index++) {
            int input = first + index / fragment->per_register;
            uint64_t bits = bits_of_cell(fragment, index);
            const Taint *taint = taints_find(&values->taints, warp, op->in[input], 1U << lane);

            Cell *cell = &matrix->cells[fragment_cell(fragment, lane, index)];
            *cell = (Cell){.is_unset = taint && taint->bits[lane] & bits};
            if (cell->is_unset)
                cell->origin = as_fragment(taints_origin(&values->taints, warp, op, input, lane));
            else if (!ptx_type_is_float(fragment->type))
                cell->is_zero = !(sim_lane_value(warp, op->in[input], lane) & bits);
        }
}

// Adds the unset cells of a matrix to the taint of an operation's outputs.
static void taint_outputs(UnsetValues *values, const SimWarp *warp, const SimOp *op,
                          const TaintedMatrix *matrix) {
    const Fragment *fragment = &matrix->fragment;
    for (int lane = 0; lane < WARP_SIZE; lane++)
        for (int index = 0; index < fragment->per_lane; index++) {
            const Cell *cell = &matrix->cells[fragment_cell(fragment, lane, index)];
            if (!cell->is_unset)
                continue;

            SimSlot slot = op->out[index / fragment->per_register];
            const Taint *taint = taints_find(&values->taints, warp, slot, 1U << lane);
            uint64_t bits = bits_of_cell(fragment, index) | (taint ? taint->bits[lane] : 0);
            taints_set(&values->taints, warp, slot, lane, bits, cell->origin);
        }
}

static bool has_tainted_input(const UnsetValues *values, const SimWarp *warp, const SimOp *op) {
    for (int i = 0; i < op->in_count; i++)
        if (taints_find(&values->taints, warp, op->in[i], ~0U))
            return true;
    return false;
}

// Makes a cell of a sum unset, if it is set so far and gets a product with an unset factor.
static void add_product(Cell *sum, const Cell *a, const Cell *b) {
    if (sum->is_unset)
        return;
    if (a->is_unset && !b->is_zero)
        *sum = *a;
    else if (b->is_unset && !a->is_zero)
        *sum = *b;
}

void unset_fragments_multiply(UnsetValues *values, const SimWarp *warp, const SimOp *op) {
    if (!has_tainted_input(values, warp, op)) {
        taints_clear_outputs(&values->taints, warp, op, ~0U);
        return;
    }

    TaintedMatrix *inputs = memory_alloc(MATRIX_D, sizeof *inputs);
    int first = 0;
    for (MatrixRole role = MATRIX_A; role < MATRIX_D; role++) {
        inputs[role].fragment = fragment_of(op->source, role);
        read_matrix(values, warp, op, first, &inputs[role]);
        first += inputs[role].fragment.registers;
    }

    TaintedMatrix *sums = &inputs[MATRIX_C];
    sums->fragment = fragment_of(op->source, MATRIX_D);
    int columns = sums->fragment.columns;
    int depth = op->source->matrix.k;
    for (int at = 0; at < sums->fragment.rows * columns; at++) {
        for (int k = 0; k < depth; k++)
            add_product(&sums->cells[at], &inputs[MATRIX_A].cells[at / columns * depth + k],
                        &inputs[MATRIX_B].cells[k * columns + at % columns]);
        sums->cells[at].origin.is_derived = true;
    }

    taints_clear_outputs(&values->taints, warp, op, ~0U);
    taint_outputs(values, warp, op, sums);
    free(inputs);
}

// Returns the cell that is number `index` among those that a lane moves in a request.
static Cell *moved_cell(TaintedMatrix *matrix, const SimOp *op, int request, int lane, int index) {
    int element = fragment_element(&matrix->fragment, request, lane) + index;
    return &matrix->cells[fragment_cell_of_element(op, &matrix->fragment, element)];
}

static void follow_load(UnsetValues *values, const SimAccess *access, int request,
                        TaintedMatrix *matrix) {
    const SimOp *op = access->op;
    uint32_t size = (uint32_t)matrix->fragment.bytes;
    FOR_LANES (lane, access->lanes)
        for (uint32_t i = 0; i < op->width / size; i++) {
            Cell *cell = moved_cell(matrix, op, request, lane, (int)i);
            MemoryPlace place = unset_values_place(access, lane, i * size);
            cell->is_unset = unset_values_read(values, op, place, size, &cell->origin) != 0;
        }
    taint_outputs(values, access->warp, op, matrix);
}

// WMMA can store only whole tiles. So a tile of which some cells are set is taken to end in
// padding, which stays unset in memory, and is a mistake only if it is used.
static bool is_wholly_unset(const TaintedMatrix *matrix) {
    for (int i = 0; i < matrix->fragment.rows * matrix->fragment.columns; i++)
        if (!matrix->cells[i].is_unset)
            return false;
    return true;
}

static void follow_store(UnsetValues *values, const SimAccess *access, int request,
                         TaintedMatrix *matrix) {
    const SimOp *op = access->op;
    read_matrix(values, access->warp, op, FRAGMENT_FIRST_STORED, matrix);
    bool has_padding = !is_wholly_unset(matrix);

    uint32_t size = (uint32_t)matrix->fragment.bytes;
    FOR_LANES (lane, access->lanes)
        for (uint32_t i = 0; i < op->width / size; i++) {
            const Cell *cell = moved_cell(matrix, op, request, lane, (int)i);
            MemoryPlace place = unset_values_place(access, lane, i * size);
            uint32_t unset = cell->is_unset ? (uint32_t)bits_low(size) : 0;

            bool is_result = place.region->space == PTX_SPACE_GLOBAL && !has_padding;
            if (is_result && (cell->origin.is_derived || cell->origin.cause == CAUSE_FRAGMENT)) {
                unset_values_report(values, op, cell->origin);
                unset = 0;
            }
            unset_memory_write(&values->memory, place, size, unset, cell->origin);
        }
}

void unset_fragments_follow_access(UnsetValues *values, const SimAccess *access, int request) {
    const SimOp *op = access->op;
    bool is_load = op->access == SIM_LOAD;
    if (is_load && !unset_memory_may_matter(&values->memory, access))
        return;
    if (!is_load && !has_tainted_input(values, access->warp, op)) {
        unset_values_follow_access(values, access);
        return;
    }

    TaintedMatrix *matrix = memory_alloc(1, sizeof *matrix);
    matrix->fragment = fragment_moved(op->source);
    if (is_load)
        follow_load(values, access, request, matrix);
    else
        follow_store(values, access, request, matrix);
    free(matrix);
}
