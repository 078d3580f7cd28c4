// Expands ldmatrix, stmatrix and movmatrix, which move 8x8 matrices of 16-bit cells for the tensor
// cores.
//
// A warp holds such a matrix in one 32-bit register: lane `4 * row + i` has the cells `2 * i` and
// `2 * i + 1` of a row. Shuffles bring each lane the address or the cells that it needs from the
// other lanes.
//
// An expansion is PTX text that stands for one instruction. In it `%$0`, `%$1` and so on are that
// instruction's *arguments*: its operands, with the items of a list counted one by one.
#include "base/text.h"
#include "sim/ptx/expander.h"

enum { MATRIX_SIDE = 8 };

// Puts the transpose of the matrix in the register `from` into the register `to`. A lane fetches
// the words of the two lanes that have its new cells, and takes the lower or the upper halves of
// both.
static void emit_transpose(Expander *expander, const char *to, const char *from) {
    expander_emit(expander,
                  "{"
                  "    .reg .b32 source, low, high, choice;"
                  "    and.b32 source, %%laneid, 3;"
                  "    shr.u32 low, %%laneid, 3;"
                  "    mad.lo.u32 source, source, 8, low;"
                  "    shfl.sync.idx.b32 low, %s, source, 31, -1;"
                  "    add.u32 source, source, 4;"
                  "    shfl.sync.idx.b32 high, %s, source, 31, -1;"
                  "    bfe.u32 choice, %%laneid, 2, 1;"
                  "    mad.lo.u32 choice, choice, 0x2222, 0x5410;"
                  "    prmt.b32 %s, low, high, choice;"
                  "}",
                  from, from, to);
}

static bool has_known_shape(const Expander *expander) {
    return expander->source->matrix.m == MATRIX_SIDE && expander->source->type == PTX_B16;
}

// Sets up the registers that emit_next_address uses. Lanes 8 * i to 8 * i + 7 give the addresses of
// the rows of matrix i, in the argument `address`. A row must start at a multiple of its 16 bytes,
// but it is moved word by word. So any other address is made odd, which the access check refuses.
static void emit_rows(Expander *expander, int address) {
    expander_emit_address(expander, "own", address);
    expander_emit(expander, ".reg .b32 rows, row, lane, column, word, odd;"
                            "cvt.u32.u64 rows, own;"
                            "and.b32 odd, rows, 15;"
                            "min.u32 odd, odd, 1;"
                            "or.b32 rows, rows, odd;"
                            "and.b32 column, %%laneid, 3;"
                            "shr.u32 lane, %%laneid, 2;");
}

// Puts the address of the lane's word of the next matrix in the register `row`.
static void emit_next_address(Expander *expander) {
    expander_emit(expander, "shfl.sync.idx.b32 row, rows, lane, 31, -1;"
                            "mad.lo.u32 row, column, 4, row;"
                            "add.u32 lane, lane, 8;");
}

// ldmatrix {matrices}, [address]
bool expand_matrix_load(Expander *expander) {
    int matrices = expander->argument_count - 1;
    if (!has_known_shape(expander) || matrices < 0)
        return false;

    emit_rows(expander, matrices); // the address is the argument after the matrices
    for (int i = 0; i < matrices; i++) {
        Text matrix = text_format("%%$%d", i);
        emit_next_address(expander);
        if (expander_has(expander, PTX_MOD(TRANS))) {
            expander_emit(expander, "ld.shared.b32 word, [row];");
            emit_transpose(expander, matrix.s, "word");
        } else {
            expander_emit(expander, "ld.shared.b32 %s, [row];", matrix.s);
        }
    }
    return true;
}

// stmatrix [address], {matrices}
bool expand_matrix_store(Expander *expander) {
    if (!has_known_shape(expander))
        return false;

    emit_rows(expander, 0);
    for (int i = 1; i < expander->argument_count; i++) {
        Text matrix = text_format("%%$%d", i);
        emit_next_address(expander);
        if (expander_has(expander, PTX_MOD(TRANS))) {
            emit_transpose(expander, "word", matrix.s);
            expander_emit(expander, "st.shared.b32 [row], word;");
        } else {
            expander_emit(expander, "st.shared.b32 [row], %s;", matrix.s);
        }
    }
    return true;
}

// movmatrix to, from
bool expand_matrix_move(Expander *expander) {
    emit_transpose(expander, "%$0", "%$1");
    return true;
}
