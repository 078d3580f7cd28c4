// What the two halves of the parser share: parse.c reads declarations, and body.c statements.
#pragma once

#include "ptx/lexer.h"
#include "ptx/module.h"

// A name in scope. `%r<9>` is one symbol with a span of 9.
typedef struct {
    Token name;
    PtxOperandKind kind;
    int index, span;
} Symbol;

typedef struct {
    Lexer lexer;
    PtxModule *module;
    ARRAY(Symbol) symbols; // innermost last
} Parser;

// Reads the variables after a space's directive, up to but not including the semicolon.
void parse_variables(Parser *parser, PtxSpace space);

// GENERIC unless the token is `.global`, `.shared` or the like.
PtxSpace parse_space(Token token);

// A literal, with its sign.
PtxOperand parse_number(Parser *parser);

// Reads from after a function's opening brace to after its closing one.
void parse_body(Parser *parser, PtxFunction *function);
