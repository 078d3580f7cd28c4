// Finds what a name stands for. The names in scope are a stack, which is searched from the top, so
// an inner name hides an outer one. A name that is not there may be one that needs no declaration:
// an expansion's argument, a hidden variable, a special register, or a function.
#include "base/dim3.h"
#include "sim/ptx/parser.h"

#include <ctype.h>
#include <stdlib.h>

// A hidden variable is one that the simulator provides. It joins a module when that first names it.
static const PtxVariable hidden_variables[] = {
    // The driver reserves some shared memory, which cooperative groups use.
    {
        .name = "%reserved_smem_offset_1",
        .source_name = "(reserved)",
        .space = PTX_SPACE_SHARED,
        .size = 512,
        .align = 128,
    },
    // Each of a block's 16 named barriers has two words here.
    {
        .name = "%named_barriers",
        .source_name = "(barriers)",
        .space = PTX_SPACE_SHARED,
        .size = 128,
        .align = 128,
    },
    {
        .name = PTX_HEAP_VARIABLE,
        .source_name = "(heap)",
        .space = PTX_SPACE_GLOBAL,
        .size = 3 * sizeof(uint64_t),
        .align = sizeof(uint64_t),
    },
    {
        .name = PTX_GRID_VARIABLE,
        .source_name = "(grid)",
        .space = PTX_SPACE_GLOBAL,
        .size = 2 * sizeof(uint64_t),
        .align = sizeof(uint64_t),
    },
};

// Returns which of a symbol's names a token is: 4 for `%r4` if the symbol is `%r<9>`, and 0 for a
// symbol's only name. Returns -1 if the token is none of them.
static int number_in_symbol(const PtxSymbol *symbol, Token token) {
    if (symbol->span == 0)
        return token_equal(symbol->name, token) ? 0 : -1;

    size_t stem = symbol->name.length;
    if (token.length <= stem || memcmp(token.text, symbol->name.text, stem) != 0)
        return -1;

    int number = 0;
    for (size_t i = stem; i < token.length; i++) {
        if (!isdigit((unsigned char)token.text[i]) || number >= symbol->span)
            return -1;
        number = 10 * number + token.text[i] - '0';
    }
    return number < symbol->span ? number : -1;
}

// Returns the operand that a name such as `%$2` stands for, or else NULL. Such names are only in an
// *expansion*, the PTX text that replaces an instruction, and mean that instruction's operands.
static const PtxOperand *find_argument(const Parser *parser, Token name) {
    if (!token_starts_with(name, "%$"))
        return NULL;
    unsigned long number = strtoul(name.text + strlen("%$"), NULL, 10);
    return number < (unsigned long)parser->argument_count ? &parser->arguments[number] : NULL;
}

// Returns the index of a hidden variable in the module, or -1 if no hidden variable has that name.
static int find_or_add_hidden_variable(PtxModule *module, Token name) {
    const PtxVariable *hidden = NULL;
    for (int i = 0; i < COUNT_OF(hidden_variables); i++)
        if (token_is(name, hidden_variables[i].name))
            hidden = &hidden_variables[i];
    if (!hidden)
        return -1;

    for (int i = 0; i < module->variables.count; i++)
        if (module->variables.items[i].name == hidden->name)
            return i;
    *ARRAY_PUSH(&module->variables) = *hidden;
    return module->variables.count - 1;
}

// Resolves a name that no symbol covers.
static PtxOperand resolve_undeclared(Parser *parser, Token name) {
    if (token_is(name, "_"))
        return (PtxOperand){.kind = PTX_OPERAND_SINK};
    if (token_is(name, "WARP_SZ"))
        return (PtxOperand){.kind = PTX_OPERAND_INTEGER, .value = WARP_SIZE};

    const PtxOperand *argument = find_argument(parser, name);
    if (argument)
        return *argument;

    int hidden = find_or_add_hidden_variable(parser->module, name);
    if (hidden >= 0)
        return (PtxOperand){.kind = PTX_OPERAND_VARIABLE, .index = hidden};

    if (name.text[0] == '%') {
        int special = ptx_special_named(name.text + 1, name.length - 1);
        PtxOperandKind kind = special < 0 ? PTX_OPERAND_UNKNOWN : PTX_OPERAND_SPECIAL;
        return (PtxOperand){.kind = kind, .index = special};
    }

    int function = ptx_find_function(parser->module, parser_keep(parser, name));
    if (function < 0)
        lexer_fail(&parser->lexer, name, "an undeclared name");
    return (PtxOperand){.kind = PTX_OPERAND_FUNCTION, .index = function};
}

PtxOperand parse_resolve(Parser *parser, Token name) {
    for (int i = parser->symbols.count - 1; i >= 0; i--) {
        const PtxSymbol *symbol = &parser->symbols.items[i];
        int number = number_in_symbol(symbol, name);
        if (number >= 0)
            return (PtxOperand){
                .kind = symbol->kind,
                .index = symbol->index + number,
                .count = symbol->list.count,
                .items = symbol->list.items,
            };
    }
    return resolve_undeclared(parser, name);
}
