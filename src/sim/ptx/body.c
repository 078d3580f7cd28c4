// The statements of a function: registers, labels, source places and instructions.
#include "sim/ptx/expansions.h"
#include "sim/ptx/parser.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_OPERANDS = 64, MOST_REGISTERS = 1 << 20 };

typedef struct {
    int first_symbol, parent;
} Scope;

// The definition of a label, or a branch's reference to one.
typedef struct {
    Token name;
    int scope, instruction;
    PtxOperand *operand; // for a reference, the operand that gets the label's instruction
} Label;

// A source position, and the outermost call through which its code was most recently inlined.
typedef struct {
    PtxPlace place, outermost;
    int column;
} Inlined;

typedef struct {
    Parser *parser;
    Lexer *lexer;
    PtxFunction *function;
    ARRAY(Scope) scopes;
    int scope;
    ARRAY(Label) labels;
    ARRAY(Label) branches;
    ARRAY(Inlined) places;
    PtxPlace place;
    int inner_file;
    bool forbids_unrolling; // for the next instruction
} Body;

static bool same_name(Token a, Token b) {
    return a.length == b.length && memcmp(a.text, b.text, a.length) == 0;
}

// Returns 4 for the token `%r4` if the symbol is `%r<9>`, or -1 if the symbol doesn't cover it.
static int place_in_span(const Symbol *symbol, Token token) {
    size_t stem = symbol->name.length;
    if (token.length <= stem || memcmp(token.text, symbol->name.text, stem) != 0)
        return -1;
    int number = 0;
    for (size_t i = stem; i < token.length; i++) {
        if (!isdigit((unsigned char)token.text[i]) || number >= symbol->span)
            return -1;
        number = 10 * number + token.text[i] - '0';
    }
    return number < symbol->span ? number : -1;
}

// These variables are added to a module when it first names them. Returns -1 for any other name.
static int find_hidden_variable(Parser *parser, Token name) {
    static const PtxVariable hidden[] = {{.name = "%reserved_smem_offset_1",
                                          .space = PTX_SPACE_SHARED,
                                          .size = 512,
                                          .align = 128,
                                          .source_name = "(reserved)"},
                                         {.name = "%named_barriers",
                                          .space = PTX_SPACE_SHARED,
                                          .size = 128,
                                          .align = 128,
                                          .source_name = "(barriers)"},
                                         {.name = PTX_HEAP_VARIABLE,
                                          .space = PTX_SPACE_GLOBAL,
                                          .size = 16,
                                          .align = 8,
                                          .source_name = "(heap)"},
                                         {.name = PTX_GRID_VARIABLE,
                                          .space = PTX_SPACE_GLOBAL,
                                          .size = 16,
                                          .align = 8,
                                          .source_name = "(grid)"}};
    PtxModule *module = parser->module;
    for (int i = 0; i < COUNT_OF(hidden); i++) {
        if (!token_is(name, hidden[i].name))
            continue;
        for (int known = 0; known < module->variables.count; known++)
            if (module->variables.items[known].name == hidden[i].name)
                return known;
        *ARRAY_PUSH(&module->variables) = hidden[i];
        return module->variables.count - 1;
    }
    return -1;
}

PtxOperand parse_resolve(Parser *parser, Token name) {
    for (int i = parser->symbols.count - 1; i >= 0; i--) {
        const Symbol *symbol = &parser->symbols.items[i];
        int number = symbol->span ? place_in_span(symbol, name) : same_name(symbol->name, name) - 1;
        if (number >= 0)
            return (PtxOperand){.kind = symbol->kind,
                                .index = symbol->index + number,
                                .count = symbol->list.count,
                                .items = symbol->list.items};
    }
    if (token_is(name, "_"))
        return (PtxOperand){.kind = PTX_OPERAND_SINK};
    if (token_is(name, "WARP_SZ"))
        return (PtxOperand){.kind = PTX_OPERAND_INTEGER, .value = 32};
    if (name.text[0] == '%' && name.text[1] == '$' &&
        strtol(name.text + 2, NULL, 10) < parser->argument_count)
        return parser->arguments[strtoul(name.text + 2, NULL, 10)];
    int hidden = find_hidden_variable(parser, name);
    if (hidden >= 0)
        return (PtxOperand){.kind = PTX_OPERAND_VARIABLE, .index = hidden};
    if (name.text[0] == '%') {
        int special = ptx_special_named(name.text + 1, name.length - 1);
        return (PtxOperand){.kind = special < 0 ? PTX_OPERAND_UNKNOWN : PTX_OPERAND_SPECIAL,
                            .index = special};
    }
    int function = ptx_find_function(parser->module,
                                     arena_string(&parser->module->arena, name.text, name.length));
    if (function < 0)
        lexer_fail(&parser->lexer, name, "an undeclared name");
    return (PtxOperand){.kind = PTX_OPERAND_FUNCTION, .index = function};
}

// simple = number | "!"? name ("+" number)?
static PtxOperand parse_simple(Body *body) {
    Lexer *lexer = body->lexer;
    if (lexer->token.kind == TOKEN_NUMBER || token_is(lexer->token, "-"))
        return parse_number(body->parser);
    bool negated = lexer_accept(lexer, "!");
    PtxOperand operand =
        parse_resolve(body->parser, lexer_expect_kind(lexer, TOKEN_WORD, "an operand"));
    operand.negated ^= negated;
    if (lexer_accept(lexer, "+"))
        operand.value += parse_number(body->parser).value;
    return operand;
}

static PtxOperand list_of(Body *body, const PtxOperand *items, int count) {
    return (PtxOperand){
        .kind = PTX_OPERAND_LIST,
        .count = count,
        .items = arena_copy(&body->parser->module->arena, items, (size_t)count * sizeof *items),
    };
}

// operands = (item ("," item)*)? close
static PtxOperand parse_list(Body *body, PtxOperand (*parse_item)(Body *), const char *close) {
    PtxOperand items[MOST_OPERANDS];
    int count = 0;
    if (!token_is(body->lexer->token, close)) {
        do
            items[count++] = parse_item(body);
        while (count < MOST_OPERANDS && lexer_accept(body->lexer, ","));
    }
    lexer_expect(body->lexer, close);
    return list_of(body, items, count);
}

// value = "{" simple* "}" | "(" simple* ")" | simple ("|" simple)?
static PtxOperand parse_value(Body *body) {
    if (lexer_accept(body->lexer, "{"))
        return parse_list(body, parse_simple, "}");
    if (lexer_accept(body->lexer, "("))
        return parse_list(body, parse_simple, ")");
    PtxOperand pair[2] = {parse_simple(body)};
    if (!lexer_accept(body->lexer, "|"))
        return pair[0];
    pair[1] = parse_simple(body);
    return list_of(body, pair, 2);
}

// operand = "[" value* "]" | value
static PtxOperand parse_operand(Body *body) {
    if (!lexer_accept(body->lexer, "["))
        return parse_value(body);
    PtxOperand address = parse_list(body, parse_value, "]");
    return address.count == 1 ? address.items[0] : address;
}

// targets = label ("," label)* ";"
static PtxOperand parse_targets(Body *body) {
    int first = body->branches.count;
    do
        *ARRAY_PUSH(&body->branches) = (Label){
            .name = lexer_expect_kind(body->lexer, TOKEN_WORD, "a label"), .scope = body->scope};
    while (lexer_accept(body->lexer, ","));
    lexer_expect(body->lexer, ";");
    PtxOperand list = {.kind = PTX_OPERAND_LIST, .count = body->branches.count - first};
    list.items = arena_alloc(&body->parser->module->arena, (size_t)list.count * sizeof list);
    for (int i = 0; i < list.count; i++) {
        list.items[i].kind = PTX_OPERAND_LABEL;
        body->branches.items[first + i].operand = &list.items[i];
    }
    return list;
}

// matrix-shape = "m" number "n" number ("k" number)?
static bool decode_matrix_shape(PtxInstruction *instruction, const char *word) {
    int *sides[] = {&instruction->matrix.m, &instruction->matrix.n, &instruction->matrix.k};
    int count = 0;
    for (char *rest = (char *)word;
         count < 3 && rest[0] == "mnk"[count] && isdigit((unsigned char)rest[1]); count++) {
        long side = strtol(rest + 1, &rest, 10);
        *sides[count] = (int)MIN(side, 1024);
    }
    return count > 0;
}

static void decode_type(PtxInstruction *instruction, PtxType type) {
    if (instruction->source_type)
        instruction->factor_types[instruction->factor_types[0] != PTX_NO_TYPE] =
            instruction->source_type;
    *(instruction->type ? &instruction->source_type : &instruction->type) = type;
}

// What follows `::` in a word, as in `.shared::cta`, only narrows it down.
static void decode_mnemonic(PtxInstruction *instruction) {
    const char *word = instruction->mnemonic;
    instruction->opcode = ptx_opcode_named(word, strcspn(word, "."));
    while ((word = strchr(word, '.'))) {
        size_t length = strcspn(++word, ".:");
        if (ptx_order_named(word, length))
            instruction->order = (PtxOrder)ptx_order_named(word, length);
        if (ptx_scope_named(word, length))
            instruction->scope = (PtxScope)ptx_scope_named(word, length);
        if (ptx_type_named(word, length))
            decode_type(instruction, ptx_type_named(word, length));
        else if (!decode_matrix_shape(instruction, word))
            instruction->modifiers |= ptx_modifier_named(word, length);
    }
}

static void parse_statement(Body *body);

// Parses the simpler instructions that stand for this one, if there are any: see expansions.h.
static bool expand(Body *body, const PtxInstruction *instruction) {
    Parser *parser = body->parser;
    Expansion expansion;
    if (parser->arguments || body->lexer->failed ||
        !expansion_find(parser->module, body->function, instruction, &expansion))
        return false;
    Lexer outer = *body->lexer;
    int first = body->function->code.count;
    *body->lexer = lexer_start(expansion.text, outer.error);
    parser->arguments = expansion.arguments;
    parser->argument_count = COUNT_OF(expansion.arguments);
    while (body->lexer->token.kind != TOKEN_END)
        parse_statement(body);
    parser->arguments = NULL;
    parser->argument_count = 0;
    if (!body->lexer->failed)
        *body->lexer = outer;
    for (int i = first; i < body->function->code.count; i++) {
        body->function->code.items[i].mnemonic = instruction->mnemonic;
        body->function->code.items[i].expanded_from = instruction->opcode;
        body->function->code.items[i].is_later_part = i > first;
        body->function->code.items[i].is_in_library = expansion.is_routine;
    }
    return true;
}

// instruction = ("@" simple)? mnemonic operand* ";"
static void parse_instruction(Body *body, Token mnemonic, PtxOperand guard) {
    PtxInstruction instruction = {
        .mnemonic = arena_string(&body->parser->module->arena, mnemonic.text, mnemonic.length),
        .guard = guard,
        .place = body->place,
        .inner_file = body->inner_file,
        .forbids_unrolling = body->forbids_unrolling};
    body->forbids_unrolling = false;
    decode_mnemonic(&instruction);
    PtxOperand operands =
        instruction.opcode == PTX_BRA ? parse_targets(body) : parse_list(body, parse_operand, ";");
    if (instruction.opcode == PTX_BRA && operands.count != 1)
        lexer_fail(body->lexer, mnemonic, "expected one label");
    for (int i = 0; instruction.opcode != PTX_CALL && i < operands.count && !body->lexer->failed;
         i++)
        if (operands.items[i].kind == PTX_OPERAND_FUNCTION)
            body->parser->module->functions.items[operands.items[i].index].is_pointed_to = true;
    instruction.operands = operands.items;
    instruction.operand_count = operands.count;
    if (!expand(body, &instruction))
        *ARRAY_PUSH(&body->function->code) = instruction;
}

// registers = ".reg" type name ("<" number ">")? ("," ...)* ";"
// NVIDIA's own headers may leave out the space before the type.
static void parse_registers(Body *body, Token word) {
    Lexer *lexer = body->lexer;
    word.text += strlen(".reg");
    word.length -= strlen(".reg");
    word = word.length ? word : lexer_expect_kind(lexer, TOKEN_WORD, "a type");
    PtxType type = word.length ? ptx_type_named(word.text + 1, word.length - 1) : PTX_NO_TYPE;
    if (type == PTX_NO_TYPE)
        lexer_fail(lexer, word, "an unknown type of register");
    do {
        Token name = lexer_expect_kind(lexer, TOKEN_WORD, "a register's name");
        int span = 0;
        int first = body->function->registers.count;
        if (lexer_accept(lexer, "<")) {
            span = lexer_expect_count(lexer);
            lexer_expect(lexer, ">");
        }
        if (span > MOST_REGISTERS - first) {
            lexer_fail(lexer, name, "more than 1,048,576 registers");
            return;
        }
        const char *kept = arena_string(&body->parser->module->arena, name.text, name.length);
        for (int i = span ? 0 : -1; i < span; i++)
            *ARRAY_PUSH(&body->function->registers) =
                (PtxRegister){.name = kept, .number = i, .type = type};
        *ARRAY_PUSH(&body->parser->symbols) =
            (Symbol){.name = name, .kind = PTX_OPERAND_REGISTER, .index = first, .span = span};
    } while (lexer_accept(lexer, ","));
    lexer_expect(lexer, ";");
}

static Inlined parse_position(Lexer *lexer) {
    Inlined position = {0};
    position.place.file = lexer_expect_count(lexer);
    position.place.line = lexer_expect_count(lexer);
    position.column = lexer_expect_count(lexer);
    position.outermost = position.place;
    return position;
}

static Inlined *find_position(Body *body, Inlined position) {
    for (int i = body->places.count - 1; i >= 0; i--) {
        Inlined *known = &body->places.items[i];
        if (known->place.file == position.place.file && known->place.line == position.place.line &&
            known->column == position.column)
            return known;
    }
    Inlined *added = ARRAY_PUSH(&body->places);
    *added = position;
    return added;
}

// loc = ".loc" position ("," "function_name" label ("+" number)? "," "inlined_at" position)?
static void parse_loc(Body *body) {
    Lexer *lexer = body->lexer;
    Inlined position = parse_position(lexer);
    if (lexer_accept(lexer, ",")) {
        while (lexer->token.kind != TOKEN_END && !token_is(lexer_take(lexer), "inlined_at")) {
        }
        position.outermost = find_position(body, parse_position(lexer))->outermost;
    }
    *find_position(body, position) = position;
    body->inner_file = position.place.file;
    if (position.outermost.line != 0) // line 0 belongs to the statement around it
        body->place = position.outermost;
}

// label = name ":" (".branchtargets" targets | ".callprototype" ... ";")?
static void parse_label(Body *body, Token name) {
    Parser *parser = body->parser;
    if (lexer_accept(body->lexer, ".branchtargets")) {
        PtxOperand list = parse_targets(body);
        *ARRAY_PUSH(&parser->symbols) =
            (Symbol){.name = name, .kind = PTX_OPERAND_LIST, .list = list};
    } else if (lexer_accept(body->lexer, ".callprototype")) {
        while (body->lexer->token.kind != TOKEN_END && !token_is(lexer_take(body->lexer), ";")) {
        }
        *ARRAY_PUSH(&parser->symbols) = (Symbol){.name = name, .kind = PTX_OPERAND_UNKNOWN};
    } else {
        uint64_t function = (uint64_t)(body->function - parser->module->functions.items);
        *ARRAY_PUSH(&body->labels) =
            (Label){.name = name, .scope = body->scope, .instruction = body->function->code.count};
        *ARRAY_PUSH(&parser->addresses) = (Address){.name = name,
                                                    .value = ADDRESS_CODE | function << 32 |
                                                             (uint64_t)body->function->code.count};
    }
}

static void parse_statement(Body *body) {
    Lexer *lexer = body->lexer;
    Parser *parser = body->parser;
    Token word = lexer_take(lexer);
    if (token_is(word, "{")) {
        *ARRAY_PUSH(&body->scopes) =
            (Scope){.first_symbol = parser->symbols.count, .parent = body->scope};
        body->scope = body->scopes.count - 1;
    } else if (token_is(word, "}")) {
        parser->symbols.count = body->scopes.items[body->scope].first_symbol;
        body->scope = body->scopes.items[body->scope].parent;
    } else if (token_is(word, "@")) {
        PtxOperand guard = parse_simple(body);
        parse_instruction(body, lexer_expect_kind(lexer, TOKEN_WORD, "an instruction"), guard);
    } else if (word.kind != TOKEN_WORD) {
        lexer_fail(lexer, word, "expected a statement");
    } else if (lexer_accept(lexer, ":")) {
        parse_label(body, word);
    } else if (word.text[0] != '.') {
        parse_instruction(body, word, (PtxOperand){0});
    } else if (token_is(word, ".loc")) {
        parse_loc(body);
    } else if (token_is(word, ".reg") || strncmp(word.text, ".reg.", strlen(".reg.")) == 0) {
        parse_registers(body, word);
    } else if (token_is(word, ".pragma")) {
        body->forbids_unrolling |=
            token_is(lexer_expect_kind(lexer, TOKEN_STRING, "a pragma"), "\"nounroll\"");
        lexer_expect(lexer, ";");
    } else if (parse_space(word) != PTX_SPACE_GENERIC) {
        parse_variables(parser, parse_space(word));
        lexer_expect(lexer, ";");
    } else {
        lexer_fail(lexer, word, "an unknown directive");
    }
}

static const Label *find_label(const Body *body, const Label *branch) {
    for (int scope = branch->scope; scope >= 0; scope = body->scopes.items[scope].parent)
        for (int i = 0; i < body->labels.count; i++) {
            const Label *label = &body->labels.items[i];
            if (label->scope == scope && same_name(label->name, branch->name))
                return label;
        }
    return NULL;
}

void parse_body(Parser *parser, PtxFunction *function) {
    Body body = {.parser = parser, .lexer = &parser->lexer, .function = function};
    *ARRAY_PUSH(&body.scopes) = (Scope){.first_symbol = parser->symbols.count, .parent = -1};
    while (body.scope >= 0 && !parser->lexer.failed)
        parse_statement(&body);
    for (int i = 0; i < body.branches.count && !parser->lexer.failed; i++) {
        const Label *branch = &body.branches.items[i];
        const Label *label = find_label(&body, branch);
        if (label)
            branch->operand->index = label->instruction;
        else
            lexer_fail(&parser->lexer, branch->name, "an undeclared label");
    }
    // Running off the end of a function returns. This added `ret` also gives a label at the very
    // end an instruction to point to.
    *ARRAY_PUSH(&function->code) =
        (PtxInstruction){.mnemonic = "ret", .opcode = PTX_RET, .place = body.place};
    free(body.scopes.items);
    free(body.labels.items);
    free(body.branches.items);
    free(body.places.items);
}
