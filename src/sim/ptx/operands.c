// Reads numbers and the operands of instructions. All of PTX's groups, whether in braces, in
// parentheses or joined by `|`, become lists. An address loses its brackets, since the opcode says
// which operand is one.
#include "sim/ptx/parser.h"

#include <stdlib.h>

enum { MOST_LIST_ITEMS = 64, PREFIX_LENGTH = 2 };

// Says whether a number starts with a zero and then one of `letters`.
static bool has_prefix(Token number, const char *letters) {
    return number.length > PREFIX_LENGTH && number.text[0] == '0' &&
           strchr(letters, number.text[1]);
}

// Decodes a float that is written as its bits in hexadecimal: 0f3F800000, or 0d for a double.
static PtxOperand float_from_bits(Token number, bool is_negative) {
    bool is_single = has_prefix(number, "fF");
    uint64_t sign = (uint64_t)1 << (is_single ? 31 : 63);
    uint64_t bits = strtoull(number.text + PREFIX_LENGTH, NULL, 16);
    return (PtxOperand){
        .kind = is_single ? PTX_OPERAND_SINGLE : PTX_OPERAND_DOUBLE,
        .value = is_negative ? bits ^ sign : bits,
    };
}

static PtxOperand float_from_decimal(Token number, bool is_negative) {
    double size = strtod(number.text, NULL);
    double value = is_negative ? -size : size;
    PtxOperand operand = {.kind = PTX_OPERAND_DOUBLE};
    memcpy(&operand.value, &value, sizeof value);
    return operand;
}

// Decodes an integer that is written as in C, or in binary after 0b.
static PtxOperand integer_from(Token number, bool is_negative) {
    uint64_t size = has_prefix(number, "bB") ? strtoull(number.text + PREFIX_LENGTH, NULL, 2)
                                             : strtoull(number.text, NULL, 0);
    return (PtxOperand){.kind = PTX_OPERAND_INTEGER, .value = is_negative ? 0 - size : size};
}

// number = "-"? ("0f" hex | "0d" hex | decimal | integer)
PtxOperand parse_number(Parser *parser) {
    bool is_negative = lexer_accept(&parser->lexer, "-");
    Token number = lexer_expect_kind(&parser->lexer, TOKEN_NUMBER, "a number");
    if (has_prefix(number, "fFdD"))
        return float_from_bits(number, is_negative);
    if (memchr(number.text, '.', number.length))
        return float_from_decimal(number, is_negative);
    return integer_from(number, is_negative);
}

// offset = ("+" number)?
uint64_t parse_offset(Parser *parser) {
    return lexer_accept(&parser->lexer, "+") ? parse_number(parser).value : 0;
}

// simple = number | "!"? name offset
PtxOperand parse_simple_operand(Parser *parser) {
    Lexer *lexer = &parser->lexer;
    if (lexer->token.kind == TOKEN_NUMBER || token_is(lexer->token, "-"))
        return parse_number(parser);

    bool has_not = lexer_accept(lexer, "!");
    PtxOperand operand = parse_resolve(parser, lexer_expect_kind(lexer, TOKEN_WORD, "an operand"));
    // A name such as `%$0` stands for another instruction's operand, which may already be negated,
    // or have an offset.
    if (has_not)
        operand.negated = !operand.negated;
    operand.value += parse_offset(parser);
    return operand;
}

// Returns a list with a copy of the items, which lasts as long as the module.
static PtxOperand list_of(Parser *parser, const PtxOperand *items, int count) {
    return (PtxOperand){
        .kind = PTX_OPERAND_LIST,
        .count = count,
        .items = arena_copy(&parser->module->arena, items, (size_t)count * sizeof *items),
    };
}

// list = (item ("," item)*)? close
static PtxOperand parse_list(Parser *parser, PtxOperand (*parse_item)(Parser *),
                             const char *close) {
    PtxOperand items[MOST_LIST_ITEMS];
    int count = 0;
    if (!token_is(parser->lexer.token, close)) {
        do
            items[count++] = parse_item(parser);
        while (count < MOST_LIST_ITEMS && lexer_accept(&parser->lexer, ","));
    }
    lexer_expect(&parser->lexer, close);
    return list_of(parser, items, count);
}

// value = "{" simple* "}" | "(" simple* ")" | simple ("|" simple)?
static PtxOperand parse_value(Parser *parser) {
    if (lexer_accept(&parser->lexer, "{"))
        return parse_list(parser, parse_simple_operand, "}");
    if (lexer_accept(&parser->lexer, "("))
        return parse_list(parser, parse_simple_operand, ")");

    PtxOperand first = parse_simple_operand(parser);
    if (!lexer_accept(&parser->lexer, "|"))
        return first;
    PtxOperand pair[] = {first, parse_simple_operand(parser)};
    return list_of(parser, pair, COUNT_OF(pair));
}

// operand = "[" value* "]" | value
// Only a texture or a surface has several values in brackets: its handle, and the coordinates.
static PtxOperand parse_operand(Parser *parser) {
    if (!lexer_accept(&parser->lexer, "["))
        return parse_value(parser);
    PtxOperand address = parse_list(parser, parse_value, "]");
    return address.count == 1 ? address.items[0] : address;
}

// operands = operand* ";"
PtxOperand parse_operands(Parser *parser) {
    return parse_list(parser, parse_operand, ";");
}
