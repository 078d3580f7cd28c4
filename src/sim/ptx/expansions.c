// Chooses the function that expands an instruction, and puts braces round what that writes, so that
// the expansion's registers and labels are its own. The shortest expansions are here too, and the
// others are in the expand_ files.
//
// An expansion is PTX text that stands for one instruction. In it `%$0`, `%$1` and so on are that
// instruction's *arguments*: its operands, with the items of a list counted one by one. A *routine*
// is an expansion with memory of its own, which the checks treat like a library's.
#include "sim/ptx/expander.h"

#include <stdlib.h>

enum { GUARD_ARGUMENT = EXPANSION_MOST_ARGUMENTS - 1 };

typedef bool (*ExpandFunction)(Expander *expander);

// cvt.f16x2.f32 pair, upper, lower
// Each half is converted alone, and then they are packed.
static bool expand_pair_conversion(Expander *expander) {
    const PtxInstruction *source = expander->source;
    bool makes_pair = source->type == PTX_F16X2 || source->type == PTX_BF16X2;
    PtxModifiers known = PTX_MOD(RN) | PTX_MOD(RZ) | PTX_MOD(RELU);
    if (!makes_pair || source->source_type != PTX_F32 || expander_has(expander, ~known))
        return false;

    const char *rounding = expander_has(expander, PTX_MOD(RZ)) ? ".rz" : ".rn";
    const char *relu = expander_has(expander, PTX_MOD(RELU)) ? ".relu" : "";
    const char *type = source->type == PTX_F16X2 ? ".f16" : ".bf16";
    expander_emit(expander, ".reg .b16 part<3>;");
    for (int i = 1; i <= 2; i++)
        expander_emit(expander, "cvt%s%s%s.f32 part%d, %%$%d;", rounding, relu, type, i, i);
    expander_emit(expander, "mov.b32 %%$0, {part2, part1};");
    return true;
}

// atom.add.v2.f32 {results}, [address], {values}, and likewise red, which has no results
// PTX only promises that each float's addition is atomic, so each becomes an instruction of its
// own.
static bool expand_vector_atomic(Expander *expander) {
    static const char *const scopes[] = {
        [PTX_SCOPE_DEVICE] = "",
        [PTX_SCOPE_BLOCK] = ".cta",
        [PTX_SCOPE_SYSTEM] = ".sys",
    };
    const PtxInstruction *source = expander->source;
    int length = expander_vector_length(expander);
    if (length == 1 || !expander_has(expander, PTX_MOD(ADD)) || source->type != PTX_F32 ||
        source->order != PTX_NO_ORDER)
        return false;

    bool has_results = source->opcode == PTX_ATOM;
    int address = has_results ? length : 0;
    const char *scope = scopes[source->scope];
    for (int i = 0; i < length; i++) {
        expander_emit(expander, "atom%s%s.add.f32 ", scope, expander_space(expander));
        if (has_results)
            expander_emit(expander, "%%$%d", i);
        else
            expander_emit(expander, "_");
        expander_emit(expander, ", [%%$%d+%d], %%$%d;", address, i * (int)sizeof(float),
                      address + 1 + i);
    }
    return true;
}

// The driver gives a cooperative launch the address of its barrier in two special registers,
// %envreg1 for the upper half and %envreg2 for the lower.
static bool reads_grid_register(const PtxInstruction *move) {
    if (move->operand_count != 2 || move->operands[1].kind != PTX_OPERAND_SPECIAL)
        return false;
    return move->operands[1].index == PTX_ENVREG1 || move->operands[1].index == PTX_ENVREG2;
}

// mov to, %envreg1
// The simulator keeps the address of the grid's barrier in a variable instead.
static bool expand_grid_register(Expander *expander) {
    bool is_upper_half = expander->expansion->arguments[1].index == PTX_ENVREG1;
    expander->expansion->is_routine = true;
    expander_emit(expander, "ld.global.u32 %%$0, [%s+%zu];", PTX_GRID_VARIABLE,
                  is_upper_half ? sizeof(uint32_t) : 0);
    return true;
}

// Returns the function that may expand an instruction, or NULL if it surely stays as it is.
static ExpandFunction choose_function(const PtxInstruction *instruction) {
    if (instruction->modifiers & PTX_MOD(UNKNOWN))
        return NULL;
    switch (instruction->opcode) {
    case PTX_MBARRIER: return expand_mbarrier;
    case PTX_CP: return expand_async_copy;
    case PTX_BAR:
    case PTX_BARRIER: return expand_named_barrier;
    case PTX_LDMATRIX: return expand_matrix_load;
    case PTX_STMATRIX: return expand_matrix_store;
    case PTX_MOVMATRIX: return expand_matrix_move;
    case PTX_ATOM:
    case PTX_RED: return expand_vector_atomic;
    case PTX_SULD:
    case PTX_SUST: return expand_surface_access;
    case PTX_CALL: return expand_heap_call;
    case PTX_CVT: return instruction->operand_count == 3 ? expand_pair_conversion : NULL;
    case PTX_MOV: return reads_grid_register(instruction) ? expand_grid_register : NULL;
    default: return NULL;
    }
}

// Adds operands to the arguments, with the items of a list one by one. Returns false if there are
// too many.
static bool add_arguments(Expander *expander, const PtxOperand *operands, int count) {
    for (int i = 0; i < count; i++) {
        const PtxOperand *operand = &operands[i];
        if (operand->kind == PTX_OPERAND_LIST)
            add_arguments(expander, operand->items, operand->count); // a failure shows below
        else
            expander->expansion->arguments[expander->argument_count++] = *operand;
        if (expander->argument_count == GUARD_ARGUMENT)
            return false;
    }
    return true;
}

// Writes a whole expansion. A guarded instruction's starts with a branch past it all.
static bool emit_scope(Expander *expander, ExpandFunction expand) {
    expander_emit(expander, "{");
    bool has_guard = expander->source->guard.kind != PTX_OPERAND_SINK;
    if (has_guard)
        expander_emit(expander, "@!%%$%d bra skipped;", GUARD_ARGUMENT);
    bool is_expanded = expand(expander);
    expander_emit(expander, "skipped: }");
    return is_expanded;
}

bool expansion_find(PtxModule *module, const PtxFunction *function,
                    const PtxInstruction *instruction, Expansion *expansion) {
    ExpandFunction expand = choose_function(instruction);
    if (!expand)
        return false;

    *expansion = (Expansion){.arguments[GUARD_ARGUMENT] = instruction->guard};
    Expander expander = {
        .module = module,
        .function = function,
        .source = instruction,
        .expansion = expansion,
    };
    if (!add_arguments(&expander, instruction->operands, instruction->operand_count))
        return false;

    char *text;
    size_t length;
    expander.text = open_memstream(&text, &length);
    bool is_expanded = emit_scope(&expander, expand);
    fclose(expander.text);
    if (is_expanded)
        expansion->text = arena_string(&module->arena, text, length);
    free(text);
    return is_expanded;
}
