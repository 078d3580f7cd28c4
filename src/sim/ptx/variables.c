// Reads the declarations of variables and parameters. Those of every scope and state space go in
// the module's one list of variables. An initial value is laid out as bytes. An address within it
// is not known until the module is loaded, so it is left as a patch to be filled in then.
#include "sim/ptx/mangling.h"
#include "sim/ptx/parser.h"

#include <limits.h>
#include <stdlib.h>

enum { MOST_ALIGNMENT = 1024, LITERAL_BYTES = sizeof(uint64_t) };

// What the words before a variable's name say of it.
typedef struct {
    int element_bytes;
    int vector_length; // 2 for `.v2`, 4 for `.v4`, and otherwise 1
    int align;
    bool is_managed;
} VariableType;

// An initial value, as far as it has been read.
typedef struct {
    int element_bytes;
    PtxBytes bytes;
    ARRAY(PtxPatch) patches;
} InitialValue;

// Returns the space that a token such as `.shared` names, or PTX_SPACE_GENERIC if it names none.
PtxSpace parse_space(Token token) {
    if (!token_is_directive(token))
        return PTX_SPACE_GENERIC;
    return ptx_space_of(ptx_modifier_named(token.text + 1, token.length - 1));
}

// address = (name | "generic" "(" name ")") offset
static PtxOperand parse_address(Parser *parser) {
    Lexer *lexer = &parser->lexer;
    Token name = lexer_expect_kind(lexer, TOKEN_WORD, "an address");
    if (lexer_accept(lexer, "(")) {
        name = lexer_expect_kind(lexer, TOKEN_WORD, "an address");
        lexer_expect(lexer, ")");
    }

    PtxOperand address = parse_resolve(parser, name);
    address.value = parse_offset(parser);
    if (address.kind == PTX_OPERAND_FUNCTION && !lexer->failed)
        parser->module->functions.items[address.index].is_pointed_to = true;
    else if (address.kind != PTX_OPERAND_VARIABLE)
        lexer_fail(lexer, name, "expected a variable or a function");
    return address;
}

// Reads an address, and notes that some of its bytes belong in the next element.
static void parse_patch(Parser *parser, InitialValue *initial, int first_byte, int bytes) {
    PtxOperand target = parse_address(parser);
    *ARRAY_PUSH(&initial->patches) = (PtxPatch){
        .offset = (uint32_t)initial->bytes.count,
        .first_byte = first_byte,
        .bytes = bytes,
        .target = target,
    };
}

// Adds an element, with its lowest byte first.
static void add_element(InitialValue *initial, uint64_t value) {
    for (int i = 0; i < initial->element_bytes; i++) {
        *ARRAY_PUSH(&initial->bytes) = (uint8_t)value;
        value >>= CHAR_BIT;
    }
}

// element = address | number | mask "(" address ")"
// A mask such as 0xff00 picks one byte of an address, for a struct that is written as bytes.
static void parse_element(Parser *parser, InitialValue *initial) {
    Lexer *lexer = &parser->lexer;
    if (lexer->token.kind == TOKEN_WORD) {
        parse_patch(parser, initial, 0, MIN(initial->element_bytes, LITERAL_BYTES));
        add_element(initial, 0);
        return;
    }

    PtxOperand number = parse_number(parser);
    if (number.value && lexer_accept(lexer, "(")) {
        parse_patch(parser, initial, __builtin_ctzll(number.value) / CHAR_BIT, 1);
        lexer_expect(lexer, ")");
    }
    if (number.kind == PTX_OPERAND_DOUBLE && initial->element_bytes != sizeof(double))
        lexer_fail(lexer, lexer->token, "a double in a narrower variable");
    add_element(initial, number.value);
}

// initializer = element | "{" initializer ("," initializer)* "}"
// The elements are simply laid end to end, so the braces only need to be counted.
static void parse_initializer(Parser *parser, InitialValue *initial) {
    Lexer *lexer = &parser->lexer;
    int depth = 0;
    do {
        while (lexer_accept(lexer, "{"))
            depth++;
        parse_element(parser, initial);
        while (depth > 0 && lexer_accept(lexer, "}"))
            depth--;
    } while (depth > 0 && lexer_accept(lexer, ","));
    if (depth > 0)
        lexer_expect(lexer, "}");
}

// Reads an initializer, and gives it to the variable. An array with no length takes its size from
// it.
static void parse_initial_value(Parser *parser, PtxVariable *variable, int element_bytes) {
    InitialValue initial = {.element_bytes = element_bytes};
    parse_initializer(parser, &initial);

    Arena *arena = &parser->module->arena;
    variable->initial = arena_copy(arena, initial.bytes.items, (size_t)initial.bytes.count);
    variable->initial_size = (uint32_t)initial.bytes.count;
    variable->size = MAX(variable->size, variable->initial_size);
    variable->patches =
        arena_copy(arena, initial.patches.items, (size_t)initial.patches.count * sizeof(PtxPatch));
    variable->patch_count = initial.patches.count;

    free(initial.patches.items);
    free(initial.bytes.items);
}

// variable-type = (".align" number | ".v2" | ".v4" | ".attribute(.managed)" | type |
//                  ".ptr" space?)*
static VariableType parse_variable_type(Lexer *lexer) {
    VariableType type = {.vector_length = 1};
    bool is_about_pointee = false; // the words after `.ptr` describe the memory that is pointed to
    while (token_is_directive(lexer->token)) {
        Token word = lexer_take(lexer);
        PtxType element = ptx_type_named(word.text + 1, word.length - 1);
        if (token_is(word, ".align")) {
            int align = lexer_expect_count(lexer);
            if (!is_about_pointee)
                type.align = align;
        } else if (token_is(word, ".v2")) {
            type.vector_length = 2;
        } else if (token_is(word, ".v4")) {
            type.vector_length = 4;
        } else if (token_is(word, ".attribute")) {
            lexer_expect(lexer, "(");
            lexer_expect(lexer, ".managed");
            lexer_expect(lexer, ")");
            type.is_managed = true;
        } else if (element != PTX_NO_TYPE) {
            type.element_bytes = ptx_type_bytes(element);
        } else if (token_starts_with(word, ".ptr")) {
            is_about_pointee = true;
        } else if (!is_about_pointee) {
            lexer_fail(lexer, word, "an unknown kind of variable");
        }
    }

    if (type.element_bytes == 0 || type.align > MOST_ALIGNMENT)
        lexer_fail(lexer, lexer->token, "expected a type, aligned to 1,024 bytes at most,");
    int natural_align = MAX(type.element_bytes * type.vector_length, 1);
    type.align = MAX(type.align, natural_align);
    return type;
}

// dimensions = ("[" number? "]")*
// Returns the size in bytes of the variable called `name`, which is 0 if a length is left out.
static uint32_t parse_dimensions(Lexer *lexer, Token name, VariableType type) {
    uint64_t size = (uint64_t)type.element_bytes * (uint64_t)type.vector_length;
    while (lexer_accept(lexer, "[")) {
        size *= token_is(lexer->token, "]") ? 0 : (uint64_t)lexer_expect_count(lexer);
        lexer_expect(lexer, "]");
        if (size > INT32_MAX)
            lexer_fail(lexer, name, "a variable over 2 GiB");
    }
    return (uint32_t)size;
}

// Makes `name` stand for the next variable of the module, in code and in the debug sections.
static void declare_next_variable(Parser *parser, Token name) {
    int index = parser->module->variables.count;
    *ARRAY_PUSH(&parser->symbols) =
        (PtxSymbol){.name = name, .kind = PTX_OPERAND_VARIABLE, .index = index};
    *ARRAY_PUSH(&parser->addresses) =
        (DebugAddress){.name = name, .value = ADDRESS_VARIABLE | (uint64_t)index};
}

// variable = name dimensions ("=" initializer)?
static void parse_variable(Parser *parser, PtxSpace space, VariableType type) {
    Lexer *lexer = &parser->lexer;
    Token name = lexer_expect_kind(lexer, TOKEN_WORD, "a variable's name");
    const char *symbol = parser_keep(parser, name);
    PtxVariable variable = {
        .name = symbol,
        .source_name = ptx_variable_source_name(&parser->module->arena, symbol),
        .space = space,
        .size = parse_dimensions(lexer, name, type),
        .align = (uint32_t)type.align,
        .is_managed = type.is_managed,
    };

    // The name is declared first, since the initial value may have the variable's own address.
    declare_next_variable(parser, name);
    if (lexer_accept(lexer, "="))
        parse_initial_value(parser, &variable, type.element_bytes);
    *ARRAY_PUSH(&parser->module->variables) = variable;
}

// variables = variable-type variable ("," variable)* ";"
void parse_variables(Parser *parser, PtxSpace space) {
    VariableType type = parse_variable_type(&parser->lexer);
    do
        parse_variable(parser, space, type);
    while (lexer_accept(&parser->lexer, ","));
    lexer_expect(&parser->lexer, ";");
}

// params = ("(" (".param" variable-type variable ","?)* ")")?
int parse_params(Parser *parser) {
    Lexer *lexer = &parser->lexer;
    if (!lexer_accept(lexer, "("))
        return 0;

    int count = 0;
    while (!lexer->failed && !lexer_accept(lexer, ")")) {
        lexer_expect(lexer, ".param");
        parse_variable(parser, PTX_SPACE_PARAM, parse_variable_type(lexer));
        lexer_accept(lexer, ",");
        count++;
    }
    return count;
}
