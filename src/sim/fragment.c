// A *fragment* is a tensor core's matrix, with its cells spread over the registers of a warp's
// lanes. This file works out its layout from its instruction's shape, m by n by k, so no table of
// shapes is needed. A is m by k, B is k by n, and C and D are m by n. A and B are the *factors*.
#include "sim/fragment.h"

// WMMA gives a factor of halves this many registers whatever its shape, and repeats cells to fill
// them.
enum { WMMA_HALF_REGISTERS = 8 };

// In mma's layouts the warp is 8 groups of 4 lanes, and each group has one of 8 rows.
enum { MMA_GROUPS = 8, MMA_GROUP_LANES = 4 };

static bool is_factor(MatrixRole role) {
    return role == MATRIX_A || role == MATRIX_B;
}

static bool is_side(int side, int least) {
    bool is_power_of_two = !(side & (side - 1));
    return side >= least && side <= 32 && is_power_of_two;
}

static bool is_supported(const PtxInstruction *instruction, const Fragment *fragment) {
    int m = instruction->matrix.m;
    int n = instruction->matrix.n;
    if (!is_side(m, 8) || !is_side(n, 8) || !is_side(instruction->matrix.k, 4))
        return false;
    if (fragment->is_mma && (n != 8 || m > 16))
        return false;
    return fragment->bytes <= 8 && fragment->per_lane >= fragment->per_register &&
           fragment->per_lane * WARP_SIZE <= FRAGMENT_MOST_CELLS;
}

// Returns the layout of one of an instruction's matrices. It has 0 registers if it is not
// supported.
static Fragment describe(const PtxInstruction *instruction, MatrixRole role, PtxType type) {
    Fragment fragment = {
        .role = role,
        .is_mma = instruction->opcode == PTX_MMA,
        .type = type,
        .rows = role == MATRIX_B ? instruction->matrix.k : instruction->matrix.m,
        .columns = role == MATRIX_A ? instruction->matrix.k : instruction->matrix.n,
        .bytes = MAX(ptx_type_bytes(type), 1),
    };
    fragment.per_lane = fragment.rows * fragment.columns / WARP_SIZE;
    fragment.per_register = MAX(4 / fragment.bytes, 1);
    if (!is_supported(instruction, &fragment))
        return fragment;

    bool is_repeated = !fragment.is_mma && type == PTX_F16 && is_factor(role);
    fragment.registers =
        is_repeated ? WMMA_HALF_REGISTERS : fragment.per_lane / fragment.per_register;
    return fragment;
}

// A wmma.mma of halves names only the types of D and C.
Fragment fragment_of(const PtxInstruction *instruction, MatrixRole role) {
    if (role == MATRIX_D)
        return describe(instruction, role, instruction->type);
    if (role == MATRIX_C)
        return describe(instruction, role, instruction->source_type);

    PtxType named = instruction->factor_types[role];
    return describe(instruction, role, named ? named : PTX_F16);
}

static MatrixRole role_named_by(PtxModifiers modifiers) {
    if (modifiers & PTX_MOD(A))
        return MATRIX_A;
    if (modifiers & PTX_MOD(B))
        return MATRIX_B;
    return modifiers & PTX_MOD(C) ? MATRIX_C : MATRIX_D;
}

// Returns the matrix that a wmma.load or a wmma.store moves.
Fragment fragment_moved(const PtxInstruction *instruction) {
    return describe(instruction, role_named_by(instruction->modifiers), instruction->type);
}

// These return the cell, numbered row by row, that a lane holds at an index. For WMMA a lane has
// adjacent cells of a row, or for B of a column.
static int wmma_cell(const Fragment *fragment, int lane, int index) {
    int position = lane * fragment->per_lane + index;
    if (fragment->role != MATRIX_B)
        return position;
    return position % fragment->rows * fragment->columns + position / fragment->rows;
}

// In one register of a factor, a group's lanes have neighbouring cells along k. A's registers go
// down the bands of 8 rows first, and then along k. In C and D, a lane has two neighbouring cells
// in each band.
static int mma_cell(const Fragment *fragment, int lane, int index) {
    int group = lane / MMA_GROUP_LANES;
    int member = lane % MMA_GROUP_LANES;
    if (!is_factor(fragment->role)) {
        int row = group + index / 2 * MMA_GROUPS;
        return row * fragment->columns + 2 * member + index % 2;
    }

    int reg = index / fragment->per_register;
    int k_in_register = member * fragment->per_register + index % fragment->per_register;
    int k_per_register = MMA_GROUP_LANES * fragment->per_register;
    if (fragment->role == MATRIX_B)
        return (k_in_register + reg * k_per_register) * fragment->columns + group;

    int bands = fragment->rows / MMA_GROUPS;
    int row = group + reg % bands * MMA_GROUPS;
    return row * fragment->columns + k_in_register + reg / bands * k_per_register;
}

int fragment_cell(const Fragment *fragment, int lane, int index) {
    return fragment->is_mma ? mma_cell(fragment, lane, index) : wmma_cell(fragment, lane, index);
}

// Returns the most bytes that ptxas has a lane move at once.
static int widest_request(const Fragment *fragment) {
    if (fragment->bytes == 2 && is_factor(fragment->role))
        return 16;
    return fragment->type == PTX_TF32 ? 4 : 8;
}

int fragment_width(const Fragment *fragment) {
    int widest = widest_request(fragment);
    return MIN(fragment->per_lane * fragment->bytes, widest);
}

// A load or a store takes several *requests* to memory. This returns the first element, in memory
// order, that a lane moves in one of them. For 16x16, the requests are those that ptxas makes for
// sm_90. Either each lane moves half a line, or each request moves a quarter of the matrix, with
// four lanes to a line.
int fragment_element(const Fragment *fragment, int request, int lane) {
    enum { SIDE = 16, HALF = SIDE / 2 };
    int each = fragment_width(fragment) / fragment->bytes;
    bool is_square = fragment->rows == SIDE && fragment->columns == SIDE;
    if (is_square && each == HALF)
        return lane % SIDE * SIDE + lane / SIDE * HALF;
    if (is_square && each == 2) {
        int line = lane / 4 + request % 2 * HALF;
        return line * SIDE + lane % 4 * each + request / 2 * HALF;
    }
    return (request * WARP_SIZE + lane) * each;
}
