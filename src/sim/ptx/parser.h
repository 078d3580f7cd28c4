// What the parts of the parser share: parse.c reads declarations, body.c statements, and
// sections.c and dwarf.c the debug information.
#pragma once

#include "sim/ptx/lexer.h"
#include "sim/ptx/module.h"

// A name in scope. `%r<9>` is one symbol with a span of 9.
typedef struct {
    Token name;
    PtxOperandKind kind;
    int index, span;
    PtxOperand list; // the labels, if the name is a `.branchtargets` table
} Symbol;

// The value of a name in the debug sections. For a variable it is the variable's index. For a label
// it has the function's index in its upper half and the instruction's index in its lower half.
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
    const PtxOperand *arguments; // while an expansion is parsed, what `%$0` and so on stand for
    int argument_count;
    Section info, abbreviations, locations;
} Parser;

// Reads the variables that follow a state space such as `.shared`, and stops before the semicolon.
void parse_variables(Parser *parser, PtxSpace space);

// Returns the state space that a token such as `.global` names, or GENERIC for any other token.
PtxSpace parse_space(Token token);

// Looks a name up, from the innermost scope outwards, and returns it as an operand.
PtxOperand parse_resolve(Parser *parser, Token name);

// Reads a numeric literal, which may have a minus sign.
PtxOperand parse_number(Parser *parser);

// Reads from after a function's opening brace to after its closing one.
void parse_body(Parser *parser, PtxFunction *function);

// Reads from after `.section` to after its closing brace.
void parse_section(Parser *parser);

// Adds the names, types and locations from the debug sections to the module's variables and
// functions.
void parse_dwarf(Parser *parser);
