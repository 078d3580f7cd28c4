// What the parts of the parser share: parse.c reads declarations, body.c statements, and
// sections.c and dwarf.c the debug information.
#pragma once

#include "ptx/lexer.h"
#include "ptx/module.h"

// A name in scope. `%r<9>` is one symbol with a span of 9.
typedef struct {
    Token name;
    PtxOperandKind kind;
    int index, span;
    PtxOperand list; // of a table of labels
} Symbol;

// What a name stands for in the debug sections: a variable's index, or a function's index in the
// upper half and an instruction's in the lower.
typedef struct {
    Token name;
    uint64_t value;
} Address;

#define ADDRESS_CODE ((uint64_t)1 << 63)
#define ADDRESS_VARIABLE ((uint64_t)1 << 62)

typedef ARRAY(uint8_t) Section;

typedef struct {
    Lexer lexer;
    PtxModule *module;
    ARRAY(Symbol) symbols; // innermost last
    ARRAY(Address) addresses;
    Section info, abbreviations, locations;
} Parser;

// Reads the variables after a space's directive, up to but not including the semicolon.
void parse_variables(Parser *parser, PtxSpace space);

// GENERIC unless the token is `.global`, `.shared` or the like.
PtxSpace parse_space(Token token);

// What a name in scope stands for.
PtxOperand parse_resolve(Parser *parser, Token name);

// A literal, with its sign.
PtxOperand parse_number(Parser *parser);

// Reads from after a function's opening brace to after its closing one.
void parse_body(Parser *parser, PtxFunction *function);

// Reads from after `.section` to after its closing brace.
void parse_section(Parser *parser);

// Adds what the sections say to the module's variables and functions.
void parse_dwarf(Parser *parser);
