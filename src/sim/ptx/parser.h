// What the files of the parser share. Only they include this.
//
// The parser works by recursive descent, and each grammar rule stands above its function. parse.c
// reads a module's declarations, and calls on the other files, which are listed below. Each of
// those calls only the ones above it.
#pragma once

#include "sim/ptx/lexer.h"
#include "sim/ptx/module.h"

// A name in scope, and the operand that it stands for.
typedef struct {
    Token name;
    PtxOperandKind kind;
    int index;
    int span;        // 9 for `%r<9>`, which declares %r0 to %r8; 0 for a single name
    PtxOperand list; // the labels, if the name is a `.branchtargets` table
} PtxSymbol;

// The debug sections refer to variables and labels by their addresses. Those have none yet, so they
// are given made-up ones, from which dwarf.c can tell what was meant. A variable's has
// ADDRESS_VARIABLE and its index. A label's has ADDRESS_CODE, its function's index in the upper
// half and its instruction's index in the lower half.
typedef struct {
    Token name;
    uint64_t value;
} DebugAddress;

#define ADDRESS_CODE ((uint64_t)1 << 63)
#define ADDRESS_VARIABLE ((uint64_t)1 << 62)
enum { ADDRESS_FUNCTION_SHIFT = 32, ADDRESS_FUNCTION_MASK = 0xffffff };

typedef ARRAY(uint8_t) PtxBytes;

typedef struct {
    Lexer lexer;
    PtxModule *module;        // as far as it has been read
    ARRAY(PtxSymbol) symbols; // innermost last
    ARRAY(DebugAddress) addresses;
    const PtxOperand *arguments; // while an expansion is parsed, what `%$0` and so on stand for
    int argument_count;
    PtxBytes info, abbreviations, locations; // the sections .debug_info, _abbrev and _loc
} Parser;

// Returns a copy of a token's text that lasts as long as the module.
static inline char *parser_keep(Parser *parser, Token token) {
    return arena_string(&parser->module->arena, token.text, token.length);
}

// symbols.c

// Looks a name up, from the innermost scope outwards, and returns it as an operand.
PtxOperand parse_resolve(Parser *parser, Token name);

// operands.c

// Reads a numeric literal, which may have a minus sign.
PtxOperand parse_number(Parser *parser);

// Reads `+ number` and returns the number. Returns 0 if no plus sign comes next.
uint64_t parse_offset(Parser *parser);

// Reads a number, or a name with any `!` before it and any offset after it.
PtxOperand parse_simple_operand(Parser *parser);

// Reads an instruction's operands and its semicolon, and returns them as a list.
PtxOperand parse_operands(Parser *parser);

// mnemonic.c

// Fills in an instruction's opcode, types, shape, order, scope and modifiers from its mnemonic.
void parse_mnemonic(PtxInstruction *instruction);

// variables.c

// Returns the state space that a token such as `.global` names, or GENERIC for any other token.
PtxSpace parse_space(Token token);

// Reads the variables that follow a state space such as `.shared`, and their semicolon.
void parse_variables(Parser *parser, PtxSpace space);

// Reads a function's results or parameters, if a parenthesis comes next. Adds them to the module's
// variables, and returns how many there were.
int parse_params(Parser *parser);

// body.c

// Reads from after a function's opening brace to after its closing one.
void parse_body(Parser *parser, PtxFunction *function);

// sections.c

// Reads from after `.section` to after its closing brace.
void parse_section(Parser *parser);

// dwarf.c

// Adds the names, types and locations from the debug sections to the module's variables and
// functions.
void parse_dwarf(Parser *parser);
