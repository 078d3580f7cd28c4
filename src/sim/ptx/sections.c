// Assembles the debug sections, which PTX writes as lists of numbers and labels, into bytes.
#include "sim/ptx/parser.h"

#include <stdlib.h>

static int compare_addresses(const void *a, const void *b) {
    Token first = ((const Address *)a)->name;
    Token second = ((const Address *)b)->name;
    if (first.length != second.length)
        return first.length < second.length ? -1 : 1;
    return memcmp(first.text, second.text, first.length);
}

// datum = number | name ("+" number)?
static uint64_t parse_datum(Parser *parser) {
    Lexer *lexer = &parser->lexer;
    if (lexer->token.kind != TOKEN_WORD)
        return parse_number(parser).value;
    Address wanted = {.name = lexer_take(lexer)};
    const Address *found = parser->addresses.count == 0 ? NULL
                                                        : bsearch(&wanted, parser->addresses.items,
                                                                  (size_t)parser->addresses.count,
                                                                  sizeof wanted, compare_addresses);
    // A name that is not found, such as that of a section, has the value 0.
    return (found ? found->value : 0) + (lexer_accept(lexer, "+") ? parse_number(parser).value : 0);
}

// section = ".section" name "{" (type datum ("," datum)*)* "}"
void parse_section(Parser *parser) {
    Lexer *lexer = &parser->lexer;
    Token name = lexer_take(lexer);
    Section *section = !parser->module->is_debug         ? NULL
                       : token_is(name, ".debug_info")   ? &parser->info
                       : token_is(name, ".debug_abbrev") ? &parser->abbreviations
                       : token_is(name, ".debug_loc")    ? &parser->locations
                                                         : NULL;
    if (section && parser->addresses.count)
        qsort(parser->addresses.items, (size_t)parser->addresses.count, sizeof(Address),
              compare_addresses);
    while (lexer->token.kind != TOKEN_END && !token_is(lexer->token, "}")) {
        Token word = lexer_take(lexer);
        int bytes = ptx_type_bytes(ptx_type_named(word.text + 1, word.length - 1));
        for (bool more = section && bytes; more; more = lexer_accept(lexer, ",")) {
            uint64_t value = parse_datum(parser);
            for (int i = 0; i < bytes; i++, value >>= 8)
                *ARRAY_PUSH(section) = (uint8_t)value;
        }
    }
    lexer_expect(lexer, "}");
}
