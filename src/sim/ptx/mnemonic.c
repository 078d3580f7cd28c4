// Decodes a mnemonic such as `ld.acquire.gpu.global.f32`. Its first word is the opcode, and each
// later word is looked up on its own, so their order matters only among the types. No word is an
// error here: an unknown one is recorded as such, and faults only if a thread reaches the
// instruction.
#include "sim/ptx/parser.h"

#include <ctype.h>
#include <stdlib.h>

enum { LONGEST_MATRIX_SIDE = 1024 };

// matrix-shape = "m" number ("n" number ("k" number)?)?
// Returns false if the word is not a shape.
static bool decode_matrix_shape(PtxInstruction *instruction, const char *word) {
    static const char letters[] = "mnk";
    int *sides[] = {&instruction->matrix.m, &instruction->matrix.n, &instruction->matrix.k};
    for (int i = 0; i < COUNT_OF(sides); i++) {
        if (word[0] != letters[i] || !isdigit((unsigned char)word[1]))
            return i > 0;
        char *end;
        long side = strtol(word + 1, &end, 10);
        *sides[i] = (int)MIN(side, LONGEST_MATRIX_SIDE);
        word = end;
    }
    return true;
}

// The first type is the result's and the last is the source's. When a later type comes, the one
// that had seemed to be the last turns out to be that of a matrix product's factor.
static void add_type(PtxInstruction *instruction, PtxType type) {
    if (instruction->type == PTX_NO_TYPE) {
        instruction->type = type;
        return;
    }
    if (instruction->source_type != PTX_NO_TYPE) {
        int factor = instruction->factor_types[0] == PTX_NO_TYPE ? 0 : 1;
        instruction->factor_types[factor] = instruction->source_type;
    }
    instruction->source_type = type;
}

// Decodes one of the words after the opcode. An order or a scope counts as a modifier too.
static void decode_word(PtxInstruction *instruction, const char *word, size_t length) {
    PtxType type = ptx_type_named(word, length);
    if (type != PTX_NO_TYPE) {
        add_type(instruction, type);
        return;
    }
    if (decode_matrix_shape(instruction, word))
        return;

    PtxOrder order = ptx_order_named(word, length);
    if (order != PTX_NO_ORDER)
        instruction->order = order;
    PtxScope scope = ptx_scope_named(word, length);
    if (scope != PTX_SCOPE_DEVICE) // that default is also what a word that is no scope gives
        instruction->scope = scope;
    if (length == 2 && (strncmp(word, "cg", length) == 0 || strncmp(word, "cv", length) == 0))
        instruction->skips_l1 = true;
    instruction->modifiers |= ptx_modifier_named(word, length);
}

void parse_mnemonic(PtxInstruction *instruction) {
    const char *mnemonic = instruction->mnemonic;
    instruction->opcode = ptx_opcode_named(mnemonic, strcspn(mnemonic, "."));

    // What follows `::` in a word, as in `.shared::cta`, only narrows it down, and is left out.
    for (const char *dot = strchr(mnemonic, '.'); dot; dot = strchr(dot + 1, '.'))
        decode_word(instruction, dot + 1, strcspn(dot + 1, ".:"));
}
