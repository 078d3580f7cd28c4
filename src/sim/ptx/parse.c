// The declarations of a module: its files, variables and functions.
#include "sim/ptx/parser.h"

#include <stdlib.h>
#include <string.h>

static const char *keep(Parser *parser, Token token) {
    return arena_string(&parser->module->arena, token.text, token.length);
}

static bool is_directive(Token token) {
    return token.kind == TOKEN_WORD && token.text[0] == '.';
}

PtxSpace parse_space(Token token) {
    return is_directive(token) ? ptx_space_of(ptx_modifier_named(token.text + 1, token.length - 1))
                               : PTX_SPACE_GENERIC;
}

// number = "-"? (integer | "0f" hex | "0d" hex | decimal)
PtxOperand parse_number(Parser *parser) {
    bool minus = lexer_accept(&parser->lexer, "-");
    Token token = lexer_expect_kind(&parser->lexer, TOKEN_NUMBER, "a number");
    const char *text = token.text;
    if (token.length > 2 && text[0] == '0' && strchr("fFdD", text[1])) {
        bool single = text[1] == 'f' || text[1] == 'F';
        uint64_t sign = (uint64_t)minus << (single ? 31 : 63);
        return (PtxOperand){.kind = single ? PTX_OPERAND_SINGLE : PTX_OPERAND_DOUBLE,
                            .value = strtoull(text + 2, NULL, 16) ^ sign};
    }
    if (memchr(text, '.', token.length)) {
        double value = (minus ? -1 : 1) * strtod(text, NULL);
        PtxOperand operand = {.kind = PTX_OPERAND_DOUBLE};
        memcpy(&operand.value, &value, sizeof value);
        return operand;
    }
    bool binary = token.length > 2 && (text[1] == 'b' || text[1] == 'B');
    uint64_t value = binary ? strtoull(text + 2, NULL, 2) : strtoull(text, NULL, 0);
    return (PtxOperand){.kind = PTX_OPERAND_INTEGER, .value = minus ? 0 - value : value};
}

// address = name | "generic" "(" name ")" ("+" number)?
static PtxOperand parse_address(Parser *parser) {
    Lexer *lexer = &parser->lexer;
    Token name = lexer_expect_kind(lexer, TOKEN_WORD, "an address");
    if (lexer_accept(lexer, "(")) {
        name = lexer_expect_kind(lexer, TOKEN_WORD, "an address");
        lexer_expect(lexer, ")");
    }
    PtxOperand address = parse_resolve(parser, name);
    address.value = lexer_accept(lexer, "+") ? parse_number(parser).value : 0;
    if (address.kind == PTX_OPERAND_FUNCTION && !lexer->failed)
        parser->module->functions.items[address.index].is_pointed_to = true;
    else if (address.kind != PTX_OPERAND_VARIABLE)
        lexer_fail(lexer, name, "expected a variable or a function");
    return address;
}

// initializer = number | address | mask "(" address ")" | "{" initializer ("," initializer)* "}"
static void parse_initializer(Parser *parser, PtxVariable *variable, int element_bytes) {
    Lexer *lexer = &parser->lexer;
    ARRAY(uint8_t) bytes = {0};
    ARRAY(PtxPatch) patches = {0};
    int depth = 0;
    do {
        while (lexer_accept(lexer, "{"))
            depth++;
        bool is_address = lexer->token.kind == TOKEN_WORD;
        PtxOperand number = is_address ? (PtxOperand){0} : parse_number(parser);
        bool is_masked = number.value && lexer_accept(lexer, "(");
        if (is_address || is_masked)
            *ARRAY_PUSH(&patches) = (PtxPatch){
                .offset = (uint32_t)bytes.count,
                .first_byte = is_masked ? __builtin_ctzll(number.value) / 8 : 0,
                .bytes = is_masked ? 1 : MIN(element_bytes, 8),
                .target = parse_address(parser),
            };
        if (is_masked)
            lexer_expect(lexer, ")");
        if (number.kind == PTX_OPERAND_DOUBLE && element_bytes != 8)
            lexer_fail(lexer, lexer->token, "a double in a narrower variable");
        for (int i = 0; i < element_bytes; i++)
            *ARRAY_PUSH(&bytes) = i < 8 ? (uint8_t)(number.value >> 8 * i) : 0;
        while (depth > 0 && lexer_accept(lexer, "}"))
            depth--;
    } while (depth > 0 && lexer_accept(lexer, ","));
    if (depth > 0)
        lexer_expect(lexer, "}");
    Arena *arena = &parser->module->arena;
    variable->initial = arena_copy(arena, bytes.items, (size_t)bytes.count);
    variable->initial_size = (uint32_t)bytes.count;
    variable->size = MAX(variable->size, variable->initial_size);
    variable->patches = arena_copy(arena, patches.items, (size_t)patches.count * sizeof(PtxPatch));
    variable->patch_count = patches.count;
    free(patches.items);
    free(bytes.items);
}

typedef struct {
    int element_bytes, lanes, align;
    bool is_managed;
} VariableType;

// variable-type = (".align" number | ".v2" | ".v4" | type | ".ptr" | space)*
static VariableType parse_variable_type(Lexer *lexer) {
    VariableType type = {.lanes = 1};
    bool pointee = false; // after `.ptr`, `.align` describes the memory pointed to
    while (is_directive(lexer->token)) {
        Token word = lexer_take(lexer);
        PtxType element = ptx_type_named(word.text + 1, word.length - 1);
        if (token_is(word, ".align")) {
            int align = lexer_expect_count(lexer);
            type.align = pointee ? type.align : align;
        } else if (token_is(word, ".v2") || token_is(word, ".v4")) {
            type.lanes = word.text[2] - '0';
        } else if (token_is(word, ".attribute")) {
            lexer_expect(lexer, "(");
            lexer_expect(lexer, ".managed");
            lexer_expect(lexer, ")");
            type.is_managed = true;
        } else if (element != PTX_NO_TYPE) {
            type.element_bytes = ptx_type_bytes(element);
        } else if (strncmp(word.text, ".ptr", 4) == 0) {
            pointee = true;
        } else if (!pointee) {
            lexer_fail(lexer, word, "an unknown kind of variable");
        }
    }
    if (type.element_bytes == 0 || type.align > 1024)
        lexer_fail(lexer, lexer->token, "expected a type, aligned to 1,024 bytes at most,");
    type.align = MAX(MAX(type.align, type.element_bytes * type.lanes), 1);
    return type;
}

// Returns a variable's name in the source. A function's shared array `tile` is mangled as
// _ZZ<function>E4tile, with _0 after it if the name is already taken.
static const char *demangle(Parser *parser, const char *name) {
    for (const char *mark = name; strncmp(name, "_ZZ", 3) == 0 && (mark = strchr(mark + 1, 'E'));) {
        char *start;
        size_t length = strtoul(mark + 1, &start, 10);
        if (length && length <= strlen(start) && (!start[length] || start[length] == '_'))
            return arena_string(&parser->module->arena, start, length);
    }
    return name;
}

// variable = name ("[" number? "]")* ("=" initializer)?
static void parse_variable(Parser *parser, PtxSpace space, VariableType type) {
    Lexer *lexer = &parser->lexer;
    Token name = lexer_expect_kind(lexer, TOKEN_WORD, "a variable's name");
    uint64_t size = (uint64_t)type.element_bytes * (uint64_t)type.lanes;
    while (lexer_accept(lexer, "[")) {
        size *= token_is(lexer->token, "]") ? 0 : (uint64_t)lexer_expect_count(lexer);
        lexer_expect(lexer, "]");
        if (size > INT32_MAX)
            lexer_fail(lexer, name, "a variable over 2 GiB");
    }
    PtxVariable variable = {.name = keep(parser, name),
                            .space = space,
                            .size = (uint32_t)size,
                            .align = (uint32_t)type.align};
    variable.source_name = demangle(parser, variable.name);
    variable.is_managed = type.is_managed;
    *ARRAY_PUSH(&parser->addresses) = (Address){
        .name = name, .value = ADDRESS_VARIABLE | (uint64_t)parser->module->variables.count};
    *ARRAY_PUSH(&parser->symbols) = (Symbol){
        .name = name, .kind = PTX_OPERAND_VARIABLE, .index = parser->module->variables.count};
    if (lexer_accept(lexer, "="))
        parse_initializer(parser, &variable, type.element_bytes);
    *ARRAY_PUSH(&parser->module->variables) = variable;
}

// variables = variable-type variable ("," variable)*
void parse_variables(Parser *parser, PtxSpace space) {
    VariableType type = parse_variable_type(&parser->lexer);
    do
        parse_variable(parser, space, type);
    while (lexer_accept(&parser->lexer, ","));
}

// params = ("(" (".param" variable-type variable ","?)* ")")?
static int parse_params(Parser *parser) {
    Lexer *lexer = &parser->lexer;
    int count = 0;
    if (!lexer_accept(lexer, "("))
        return 0;
    for (; !lexer->failed && !lexer_accept(lexer, ")"); count++) {
        lexer_expect(lexer, ".param");
        parse_variable(parser, PTX_SPACE_PARAM, parse_variable_type(lexer));
        lexer_accept(lexer, ",");
    }
    return count;
}

// function = (".entry" | ".func" params) name params tuning* (";" | "{" body "}")
static void parse_function(Parser *parser, bool is_kernel) {
    Lexer *lexer = &parser->lexer;
    PtxModule *module = parser->module;
    int outer_symbols = parser->symbols.count;
    PtxFunction header = {.is_kernel = is_kernel, .first_result = module->variables.count};
    header.result_count = is_kernel ? 0 : parse_params(parser);
    Token name = lexer_expect_kind(lexer, TOKEN_WORD, "a function's name");
    header.name = keep(parser, name);
    header.first_param = module->variables.count;
    header.param_count = parse_params(parser);
    while (is_directive(lexer->token) || lexer->token.kind == TOKEN_NUMBER ||
           token_is(lexer->token, ","))
        if (token_is(lexer_take(lexer), ".maxntid"))
            header.most_threads = lexer_expect_count(lexer);

    int index = ptx_find_function(module, header.name);
    if (index < 0) {
        index = module->functions.count;
        *ARRAY_PUSH(&module->functions) = header;
    }
    PtxFunction *function = &module->functions.items[index];
    if (!lexer_accept(lexer, "{")) {
        lexer_expect(lexer, ";");
    } else if (function->is_defined) {
        lexer_fail(lexer, name, "a second definition");
    } else {
        header.is_pointed_to = function->is_pointed_to;
        *function = header;
        function->is_defined = true;
        parse_body(parser, function);
    }
    parser->symbols.count = outer_symbols;
}

// Copies a string literal without its quotes and escapes. PTX writes non-ASCII bytes in octal.
static const char *unquote(Parser *parser, Token string) {
    char *text = arena_string(&parser->module->arena, string.text + 1, string.length - 2);
    char *to = text;
    for (const char *from = text; *from; to++) {
        bool is_escape = from[0] == '\\' && from[1];
        from += is_escape;
        if (is_escape && strspn(from, "01234567") >= 3) {
            *to = (char)((from[0] - '0') << 6 | (from[1] - '0') << 3 | (from[2] - '0'));
            from += 3;
        } else {
            *to = *from++;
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
    if (path.length >= 2)
        *ARRAY_PUSH(&parser->module->files) =
            (PtxFile){.number = number, .path = unquote(parser, path)};
    while (lexer_accept(lexer, ","))
        lexer_take(lexer);
}

static void parse_declaration(Parser *parser) {
    Lexer *lexer = &parser->lexer;
    Token word = lexer_take(lexer);
    if (token_is(word, ".visible") || token_is(word, ".extern") || token_is(word, ".weak"))
        word = lexer_take(lexer);
    if (token_is(word, ".version")) {
        lexer_expect_kind(lexer, TOKEN_NUMBER, "a version");
    } else if (token_is(word, ".address_size")) {
        lexer_expect(lexer, "64");
    } else if (token_is(word, ".target")) {
        if (strncmp(lexer->token.text, "sm_", 3) == 0)
            parser->module->target = (int)strtol(lexer->token.text + 3, NULL, 10);
        do
            parser->module->is_debug |= token_is(lexer_take(lexer), "debug");
        while (lexer_accept(lexer, ","));
    } else if (token_is(word, ".entry") || token_is(word, ".func")) {
        parse_function(parser, token_is(word, ".entry"));
    } else if (token_is(word, ".file")) {
        parse_file(parser);
    } else if (token_is(word, ".pragma")) {
        lexer_expect_kind(lexer, TOKEN_STRING, "a pragma");
        lexer_expect(lexer, ";");
    } else if (token_is(word, ".section")) {
        parse_section(parser);
    } else if (parse_space(word) != PTX_SPACE_GENERIC) {
        parse_variables(parser, parse_space(word));
        lexer_expect(lexer, ";");
    } else {
        lexer_fail(lexer, word, "expected a declaration");
    }
}

static bool is_library(const PtxModule *module, const PtxFunction *function) {
    PtxPlace place =
        function->code.count ? function->code.items[function->code.count - 1].place : (PtxPlace){0};
    return !function->is_kernel &&
           (!place.line || ptx_is_library_path(ptx_file_path(module, place.file)));
}

// The -G form does not say where code was inlined. So a library's code in a user's function takes
// the place of the user's line before it.
static void place_library_code(const PtxModule *module, PtxFunction *function) {
    PtxPlace users = {0};
    bool is_in_library = false;
    for (int i = 0; i < function->code.count; i++) {
        PtxInstruction *instruction = &function->code.items[i];
        if (i == 0 || instruction->inner_file != instruction[-1].inner_file) {
            const char *inner = ptx_file_path(module, instruction->inner_file);
            is_in_library = ptx_is_library_path(inner) &&
                            (strstr(inner, "/cub/") || strstr(inner, "/thrust/") ||
                             strstr(inner, "/include/cuda/") || strstr(inner, "/cccl/cuda/") ||
                             strstr(inner, "/cooperative_groups"));
        }
        instruction->is_in_library |= is_in_library;
        if (instruction->place.file == users.file ||
            !ptx_is_library_path(ptx_file_path(module, instruction->place.file)))
            users = instruction->place;
        else if (users.line)
            instruction->place = users;
    }
}

PtxModule *ptx_parse(const char *text, Error *error) {
    Parser parser = {.lexer = lexer_start(text, error),
                     .module = memory_alloc(1, sizeof(PtxModule))};
    while (parser.lexer.token.kind != TOKEN_END)
        parse_declaration(&parser);
    if (!parser.lexer.failed)
        parse_dwarf(&parser);
    for (int i = 0; i < parser.module->functions.count; i++) {
        PtxFunction *function = &parser.module->functions.items[i];
        function->is_library = is_library(parser.module, function);
        place_library_code(parser.module, function);
    }
    free(parser.symbols.items);
    free(parser.addresses.items);
    free(parser.info.items);
    free(parser.abbreviations.items);
    free(parser.locations.items);
    if (!parser.lexer.failed)
        return parser.module;
    ptx_free(parser.module);
    return NULL;
}
