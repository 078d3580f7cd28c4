// Assembles the debug sections of a -G build. PTX writes each as lists of numbers and names, as an
// assembler's source would. This turns them into the bytes that an object file would have, for
// dwarf.c to read. Other sections are passed over.
#include "sim/ptx/parser.h"

#include <limits.h>
#include <stdlib.h>

// Orders addresses by their names: shorter ones first, and then by their letters.
static int compare_names(const void *a, const void *b) {
    Token first = ((const DebugAddress *)a)->name;
    Token second = ((const DebugAddress *)b)->name;
    if (first.length != second.length)
        return first.length < second.length ? -1 : 1;
    return memcmp(first.text, second.text, first.length);
}

static void sort_addresses(Parser *parser) {
    if (parser->addresses.count > 0)
        qsort(parser->addresses.items, (size_t)parser->addresses.count, sizeof(DebugAddress),
              compare_names);
}

// Returns the address that the parser made up for a variable or a label, from the sorted addresses.
// Any other name, such as that of a section, has the address 0.
static uint64_t address_of(const Parser *parser, Token name) {
    if (parser->addresses.count == 0)
        return 0;
    DebugAddress wanted = {.name = name};
    const DebugAddress *found =
        bsearch(&wanted, parser->addresses.items, (size_t)parser->addresses.count, sizeof wanted,
                compare_names);
    return found ? found->value : 0;
}

// datum = number | name offset
static uint64_t parse_datum(Parser *parser) {
    if (parser->lexer.token.kind != TOKEN_WORD)
        return parse_number(parser).value;
    uint64_t address = address_of(parser, lexer_take(&parser->lexer));
    return address + parse_offset(parser);
}

// data = datum ("," datum)*
// Adds `size` bytes of each datum to the section, with the lowest byte first.
static void parse_data(Parser *parser, PtxBytes *section, int size) {
    do {
        uint64_t value = parse_datum(parser);
        for (int i = 0; i < size; i++) {
            *ARRAY_PUSH(section) = (uint8_t)value;
            value >>= CHAR_BIT;
        }
    } while (lexer_accept(&parser->lexer, ","));
}

// Returns where a section's bytes are kept, or NULL if they are not needed.
static PtxBytes *section_named(Parser *parser, Token name) {
    if (!parser->module->is_debug)
        return NULL;
    if (token_is(name, ".debug_info"))
        return &parser->info;
    if (token_is(name, ".debug_abbrev"))
        return &parser->abbreviations;
    if (token_is(name, ".debug_loc"))
        return &parser->locations;
    return NULL;
}

// section = ".section" name "{" (type data)* "}"
void parse_section(Parser *parser) {
    Lexer *lexer = &parser->lexer;
    PtxBytes *section = section_named(parser, lexer_take(lexer));
    if (section)
        sort_addresses(parser);

    while (lexer->token.kind != TOKEN_END && !token_is(lexer->token, "}")) {
        Token word = lexer_take(lexer);
        int size = section ? ptx_type_bytes(ptx_type_named(word.text + 1, word.length - 1)) : 0;
        if (size > 0)
            parse_data(parser, section, size);
    }
    lexer_expect(lexer, "}");
}
