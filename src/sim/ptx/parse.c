// Reads a module: a list of declarations of files, variables, functions and debug sections. One
// pass is enough, since PTX declares every name before its use, apart from the labels within a
// function. What needs the whole module, such as the meaning of the debug sections, is worked out
// at the end.
//
// After an error the lexer acts as if the text had ended. So every loop here stops by itself, and
// only ptx_parse has to test for a failure.
#include "sim/ptx/parser.h"
#include "sim/ptx/places.h"

#include <stdlib.h>

enum { OCTAL_DIGITS = 3 }; // in a string's escape

// tuning = (directive | number | ",")*
// Returns the number after `.maxntid`, which comes from __launch_bounds__, or 0 if there is none.
static int parse_tuning(Lexer *lexer) {
    int most_threads = 0;
    while (token_is_directive(lexer->token) || lexer->token.kind == TOKEN_NUMBER ||
           token_is(lexer->token, ",")) {
        if (token_is(lexer_take(lexer), ".maxntid"))
            most_threads = lexer_expect_count(lexer);
    }
    return most_threads;
}

// Returns the module's function of the header's name. If there is none, the header becomes one.
static PtxFunction *declare_function(PtxModule *module, const PtxFunction *header) {
    int index = ptx_find_function(module, header->name);
    if (index >= 0)
        return &module->functions.items[index];
    PtxFunction *added = ARRAY_PUSH(&module->functions);
    *added = *header;
    return added;
}

// function = (".entry" | ".func" params) name params tuning (";" | "{" body "}")
static void parse_function(Parser *parser, bool is_kernel) {
    Lexer *lexer = &parser->lexer;
    PtxModule *module = parser->module;
    int outer_symbol_count = parser->symbols.count;

    PtxFunction header = {.is_kernel = is_kernel, .first_result = module->variables.count};
    header.result_count = is_kernel ? 0 : parse_params(parser);
    Token name = lexer_expect_kind(lexer, TOKEN_WORD, "a function's name");
    header.name = parser_keep(parser, name);
    header.first_param = module->variables.count;
    header.param_count = parse_params(parser);
    header.most_threads = parse_tuning(lexer);

    PtxFunction *function = declare_function(module, &header);
    if (!lexer_accept(lexer, "{")) {
        lexer_expect(lexer, ";");
    } else if (function->is_defined) {
        lexer_fail(lexer, name, "a second definition");
    } else {
        // The definition replaces any earlier declaration, whose address may have been taken.
        header.is_pointed_to = function->is_pointed_to;
        header.is_defined = true;
        *function = header;
        parse_body(parser, function);
    }
    parser->symbols.count = outer_symbol_count; // the parameters go out of scope
}

// Copies a string literal without its quotes and escapes. PTX writes non-ASCII bytes in octal.
static const char *unquote(Parser *parser, Token string) {
    char *text = arena_string(&parser->module->arena, string.text + 1, string.length - 2);
    const char *from = text;
    char *to = text;
    while (*from) {
        if (from[0] != '\\' || from[1] == '\0') {
            *to++ = *from++;
        } else if (strspn(from + 1, "01234567") >= OCTAL_DIGITS) {
            *to++ = (char)((from[1] - '0') << 6 | (from[2] - '0') << 3 | (from[3] - '0'));
            from += 1 + OCTAL_DIGITS;
        } else {
            *to++ = from[1];
            from += 2;
        }
    }
    *to = '\0';
    return text;
}

// file = ".file" number string ("," number)*
static void parse_file(Parser *parser) {
    Lexer *lexer = &parser->lexer;
    int number = lexer_expect_count(lexer);
    Token path = lexer_expect_kind(lexer, TOKEN_STRING, "a file's name");

    // unquote drops two quotes, but after an error, or in an unclosed string, the token may be
    // shorter.
    bool has_room_for_quotes = path.length >= strlen("\"\"");
    if (has_room_for_quotes)
        *ARRAY_PUSH(&parser->module->files) =
            (PtxFile){.number = number, .path = unquote(parser, path)};
    while (lexer_accept(lexer, ","))
        lexer_take(lexer);
}

// target = ".target" word ("," word)*, as in `.target sm_75, debug`
static void parse_target(Parser *parser) {
    Lexer *lexer = &parser->lexer;
    if (token_starts_with(lexer->token, "sm_"))
        parser->module->target = (int)strtol(lexer->token.text + strlen("sm_"), NULL, 10);
    do {
        if (token_is(lexer_take(lexer), "debug"))
            parser->module->is_debug = true;
    } while (lexer_accept(lexer, ","));
}

// declaration = linkage? (version | address-size | target | function | file | pragma | section |
//                         space variables)
static void parse_declaration(Parser *parser) {
    Lexer *lexer = &parser->lexer;
    Token word = lexer_take(lexer);
    bool is_linkage =
        token_is(word, ".visible") || token_is(word, ".extern") || token_is(word, ".weak");
    if (is_linkage)
        word = lexer_take(lexer);

    PtxSpace space = parse_space(word);
    bool names_space = space != PTX_SPACE_GENERIC; // no word names the generic space
    if (token_is(word, ".version")) {
        lexer_expect_kind(lexer, TOKEN_NUMBER, "a version");
    } else if (token_is(word, ".address_size")) {
        lexer_expect(lexer, "64");
    } else if (token_is(word, ".target")) {
        parse_target(parser);
    } else if (token_is(word, ".entry") || token_is(word, ".func")) {
        parse_function(parser, token_is(word, ".entry"));
    } else if (token_is(word, ".file")) {
        parse_file(parser);
    } else if (token_is(word, ".pragma")) {
        lexer_expect_kind(lexer, TOKEN_STRING, "a pragma");
        lexer_expect(lexer, ";");
    } else if (token_is(word, ".section")) {
        parse_section(parser);
    } else if (names_space) {
        parse_variables(parser, space);
    } else {
        lexer_fail(lexer, word, "expected a declaration");
    }
}

// Frees all that the parser has, apart from the module.
static void free_parser(Parser *parser) {
    free(parser->symbols.items);
    free(parser->addresses.items);
    free(parser->info.items);
    free(parser->abbreviations.items);
    free(parser->locations.items);
}

// module = declaration*
PtxModule *ptx_parse(const char *text, Error *error) {
    PtxModule *module = memory_alloc(1, sizeof *module);
    Parser parser = {.lexer = lexer_start(text, error), .module = module};
    while (parser.lexer.token.kind != TOKEN_END)
        parse_declaration(&parser);

    if (parser.lexer.failed) {
        ptx_free(module);
        module = NULL;
    } else {
        parse_dwarf(&parser);
        places_mark_libraries(module);
    }
    free_parser(&parser);
    return module;
}
