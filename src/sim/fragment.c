#include "sim/fragment.h"

static bool is_side(int side) {
    return side >= 4 && side <= 32 && !(side & (side - 1));
}

static Fragment describe(const PtxInstruction *instruction, MatrixRole role, PtxType type) {
    int m = instruction->matrix.m;
    int n = instruction->matrix.n;
    int k = instruction->matrix.k;
    Fragment it = {
        .role = role,
        .is_mma = instruction->opcode == PTX_MMA,
        .type = type,
        .rows = role == MATRIX_B ? k : m,
        .columns = role == MATRIX_A ? k : n,
        .bytes = MAX(ptx_type_bytes(type), 1),
    };
    it.per_lane = it.rows * it.columns / WARP_SIZE;
    it.per_register = MAX(4 / it.bytes, 1);
    bool is_known = is_side(m) && is_side(n) && is_side(k) && m >= 8 && n >= 8 && it.bytes <= 8 &&
                    it.per_lane >= it.per_register &&
                    it.per_lane * WARP_SIZE <= FRAGMENT_MOST_CELLS &&
                    (!it.is_mma || (n == 8 && m <= 16));
    it.registers = !is_known ? 0
                   : !it.is_mma && type == PTX_F16 && role <= MATRIX_B
                       ? 8
                       : it.per_lane / it.per_register;
    return it;
}

// A wmma.mma of halves names only the types of D and C.
Fragment fragment_of(const PtxInstruction *instruction, MatrixRole role) {
    return describe(instruction, role,
                    role == MATRIX_D                  ? instruction->type
                    : role == MATRIX_C                ? instruction->source_type
                    : instruction->factor_types[role] ? instruction->factor_types[role]
                                                      : PTX_F16);
}

Fragment fragment_moved(const PtxInstruction *instruction) {
    PtxModifiers how = instruction->modifiers;
    return describe(instruction,
                    how & PTX_MOD(A)   ? MATRIX_A
                    : how & PTX_MOD(B) ? MATRIX_B
                    : how & PTX_MOD(C) ? MATRIX_C
                                       : MATRIX_D,
                    instruction->type);
}

int fragment_cell(const Fragment *it, int lane, int index) {
    if (!it->is_mma) {
        int place = lane * it->per_lane + index;
        return it->role == MATRIX_B ? place % it->rows * it->columns + place / it->rows : place;
    }
    int group = lane / 4;
    int member = lane % 4;
    int word = index / it->per_register;
    int halves = it->rows / 8;
    int along_k = member * it->per_register + index % it->per_register;
    int span = 4 * it->per_register;
    switch (it->role) {
    case MATRIX_A:
        return (group + word % halves * 8) * it->columns + along_k + word / halves * span;
    case MATRIX_B: return (along_k + word * span) * it->columns + group;
    default: return (group + index / 2 * 8) * it->columns + 2 * member + index % 2;
    }
}

int fragment_width(const Fragment *it) {
    return MIN(it->per_lane * it->bytes, it->bytes == 2 && it->role <= MATRIX_B ? 16
                                         : it->type == PTX_TF32                 ? 4
                                                                                : 8);
}

// For 16x16, the requests are those that ptxas makes for sm_90.
int fragment_element(const Fragment *it, int request, int lane) {
    int each = fragment_width(it) / it->bytes;
    if (it->rows == 16 && it->columns == 16 && each == 8)
        return lane % 16 * 16 + lane / 16 * 8;
    if (it->rows == 16 && it->columns == 16 && each == 2)
        return (lane / 4 + request % 2 * 8) * 16 + lane % 4 * 2 + request / 2 * 8;
    return (request * WARP_SIZE + lane) * each;
}
