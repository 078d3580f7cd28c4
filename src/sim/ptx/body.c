// Reads the statements of a function: registers, variables, labels and instructions.
//
// Braces open a scope. Registers and variables are declared before their use, so they simply leave
// the stack of symbols when their scope closes. But a branch may come before its label. So labels
// and branches are both listed with their scopes, and are matched at the end of the function.
#include "sim/ptx/expansions.h"
#include "sim/ptx/parser.h"
#include "sim/ptx/places.h"

#include <stdlib.h>

enum { MOST_REGISTERS = 1 << 20, NO_SCOPE = -1 };

typedef struct {
    int first_symbol; // how many symbols there were when it opened
    int parent;
} BraceScope;

typedef struct {
    Token name;
    int scope;
    int instruction; // the index of the one that follows the label
} LabelDefinition;

typedef struct {
    Token name;
    int scope;
    PtxOperand *operand; // gets the label's instruction
} LabelUse;

typedef struct {
    Parser *parser;
    Lexer *lexer; // the parser's
    PtxFunction *function;
    ARRAY(BraceScope) scopes; // all that have been opened, whether or not they have closed
    int scope;                // the innermost one that is open
    ARRAY(LabelDefinition) labels;
    ARRAY(LabelUse) label_uses;
    PlaceTracker places;
    bool forbids_unrolling; // for the next instruction
} BodyParser;

static void parse_statement(BodyParser *body);

static void open_scope(BodyParser *body) {
    *ARRAY_PUSH(&body->scopes) =
        (BraceScope){.first_symbol = body->parser->symbols.count, .parent = body->scope};
    body->scope = body->scopes.count - 1;
}

static void close_scope(BodyParser *body) {
    const BraceScope *scope = &body->scopes.items[body->scope];
    body->parser->symbols.count = scope->first_symbol;
    body->scope = scope->parent;
}

// targets = label ("," label)* ";"
// Returns a list of labels, whose instructions resolve_labels fills in later.
static PtxOperand parse_targets(BodyParser *body) {
    int first = body->label_uses.count;
    do {
        Token name = lexer_expect_kind(body->lexer, TOKEN_WORD, "a label");
        *ARRAY_PUSH(&body->label_uses) = (LabelUse){.name = name, .scope = body->scope};
    } while (lexer_accept(body->lexer, ","));
    lexer_expect(body->lexer, ";");

    int count = body->label_uses.count - first;
    PtxOperand *items = arena_alloc(&body->parser->module->arena, (size_t)count * sizeof *items);
    for (int i = 0; i < count; i++) {
        items[i].kind = PTX_OPERAND_LABEL;
        body->label_uses.items[first + i].operand = &items[i];
    }
    return (PtxOperand){.kind = PTX_OPERAND_LIST, .count = count, .items = items};
}

// An *expansion* is PTX text that does the work of one instruction with simpler ones. This parses
// such text as if it stood in the function, and then goes back to the module's text.
static void parse_expansion(BodyParser *body, const Expansion *expansion) {
    Parser *parser = body->parser;
    Lexer outer = parser->lexer;
    parser->lexer = lexer_start(expansion->text, outer.error);
    parser->arguments = expansion->arguments;
    parser->argument_count = COUNT_OF(expansion->arguments);

    while (parser->lexer.token.kind != TOKEN_END)
        parse_statement(body);

    parser->arguments = NULL;
    parser->argument_count = 0;
    if (!parser->lexer.failed)
        parser->lexer = outer;
}

// Adds an instruction to the function, or else the simpler ones that stand for it (see
// expansions.h). The instructions of an expansion are not expanded again.
static void add_instruction(BodyParser *body, const PtxInstruction *instruction) {
    Parser *parser = body->parser;
    PtxFunction *function = body->function;
    bool may_expand = !parser->arguments && !parser->lexer.failed;
    Expansion expansion;
    if (!may_expand || !expansion_find(parser->module, function, instruction, &expansion)) {
        *ARRAY_PUSH(&function->code) = *instruction;
        return;
    }

    int first = function->code.count;
    parse_expansion(body, &expansion);
    for (int i = first; i < function->code.count; i++) {
        PtxInstruction *part = &function->code.items[i];
        part->mnemonic = instruction->mnemonic;
        part->expanded_from = instruction->opcode;
        part->is_later_part = i > first;
        part->skips_l1 |= instruction->skips_l1;
        part->is_in_library = expansion.is_routine;
    }
}

// An instruction that names a function, other than a call, takes that function's address.
static void note_function_pointers(PtxModule *module, const PtxInstruction *instruction) {
    if (instruction->opcode == PTX_CALL)
        return;
    for (int i = 0; i < instruction->operand_count; i++)
        if (instruction->operands[i].kind == PTX_OPERAND_FUNCTION)
            module->functions.items[instruction->operands[i].index].is_pointed_to = true;
}

// instruction = mnemonic operands | "bra" targets
static void parse_instruction(BodyParser *body, Token mnemonic, PtxOperand guard) {
    PtxInstruction instruction = {
        .mnemonic = parser_keep(body->parser, mnemonic),
        .guard = guard,
        .place = body->places.place,
        .inner_file = body->places.inner_file,
        .forbids_unrolling = body->forbids_unrolling,
    };
    body->forbids_unrolling = false;
    parse_mnemonic(&instruction);

    bool is_branch = instruction.opcode == PTX_BRA;
    PtxOperand operands = is_branch ? parse_targets(body) : parse_operands(body->parser);
    if (is_branch && operands.count != 1)
        lexer_fail(body->lexer, mnemonic, "expected one label");
    instruction.operands = operands.items;
    instruction.operand_count = operands.count;

    if (!body->lexer->failed)
        note_function_pointers(body->parser->module, &instruction);
    add_instruction(body, &instruction);
}

// Reads the type after `.reg`. NVIDIA's own headers may leave out the space before it, and then it
// is the rest of the `directive`.
static PtxType parse_register_type(Lexer *lexer, Token directive) {
    Token word = directive;
    word.text += strlen(".reg");
    word.length -= strlen(".reg");
    if (word.length == 0)
        word = lexer_expect_kind(lexer, TOKEN_WORD, "a type");

    PtxType type = word.length ? ptx_type_named(word.text + 1, word.length - 1) : PTX_NO_TYPE;
    if (type == PTX_NO_TYPE)
        lexer_fail(lexer, word, "an unknown type of register");
    return type;
}

// register = name ("<" number ">")?
static void parse_register(BodyParser *body, PtxType type) {
    Lexer *lexer = body->lexer;
    Token name = lexer_expect_kind(lexer, TOKEN_WORD, "a register's name");
    int span = 0;
    if (lexer_accept(lexer, "<")) {
        span = lexer_expect_count(lexer);
        lexer_expect(lexer, ">");
    }
    int first = body->function->registers.count;
    if (span > MOST_REGISTERS - first) {
        lexer_fail(lexer, name, "more than 1,048,576 registers");
        return;
    }

    const char *stem = parser_keep(body->parser, name);
    for (int i = 0; i < MAX(span, 1); i++)
        *ARRAY_PUSH(&body->function->registers) =
            (PtxRegister){.name = stem, .number = span ? i : -1, .type = type};
    *ARRAY_PUSH(&body->parser->symbols) =
        (PtxSymbol){.name = name, .kind = PTX_OPERAND_REGISTER, .index = first, .span = span};
}

// registers = ".reg" type register ("," register)* ";"
static void parse_registers(BodyParser *body, Token directive) {
    PtxType type = parse_register_type(body->lexer, directive);
    do
        parse_register(body, type);
    while (lexer_accept(body->lexer, ","));
    lexer_expect(body->lexer, ";");
}

// Makes `name` stand for the next instruction, in branches and in the debug sections.
static void define_label(BodyParser *body, Token name) {
    Parser *parser = body->parser;
    int instruction = body->function->code.count;
    *ARRAY_PUSH(&body->labels) =
        (LabelDefinition){.name = name, .scope = body->scope, .instruction = instruction};

    // The debug sections get a made-up address, from which dwarf.c can read both indices back.
    uint64_t function = (uint64_t)(body->function - parser->module->functions.items);
    uint64_t address = ADDRESS_CODE | function << ADDRESS_FUNCTION_SHIFT | (uint64_t)instruction;
    *ARRAY_PUSH(&parser->addresses) = (DebugAddress){.name = name, .value = address};
}

// label = name ":" (".branchtargets" targets | ".callprototype" ... ";")?
static void parse_label(BodyParser *body, Token name) {
    Parser *parser = body->parser;
    if (lexer_accept(body->lexer, ".branchtargets")) {
        PtxOperand list = parse_targets(body);
        *ARRAY_PUSH(&parser->symbols) =
            (PtxSymbol){.name = name, .kind = PTX_OPERAND_LIST, .list = list};
    } else if (lexer_accept(body->lexer, ".callprototype")) {
        lexer_skip_past(body->lexer, ";");
        *ARRAY_PUSH(&parser->symbols) = (PtxSymbol){.name = name, .kind = PTX_OPERAND_UNKNOWN};
    } else {
        define_label(body, name);
    }
}

// directive = loc | registers | ".pragma" string ";" | space variables
static void parse_directive(BodyParser *body, Token word) {
    Lexer *lexer = body->lexer;
    PtxSpace space = parse_space(word);
    bool names_space = space != PTX_SPACE_GENERIC; // no word names the generic space
    if (token_is(word, ".loc")) {
        places_parse_loc(&body->places, lexer);
    } else if (token_is(word, ".reg") || token_starts_with(word, ".reg.")) {
        parse_registers(body, word);
    } else if (token_is(word, ".pragma")) {
        Token pragma = lexer_expect_kind(lexer, TOKEN_STRING, "a pragma");
        if (token_is(pragma, "\"nounroll\""))
            body->forbids_unrolling = true;
        lexer_expect(lexer, ";");
    } else if (names_space) {
        parse_variables(body->parser, space);
    } else {
        lexer_fail(lexer, word, "an unknown directive");
    }
}

// statement = "{" | "}" | ("@" simple)? instruction | label | directive
static void parse_statement(BodyParser *body) {
    Lexer *lexer = body->lexer;
    Token word = lexer_take(lexer);
    if (token_is(word, "{")) {
        open_scope(body);
    } else if (token_is(word, "}")) {
        close_scope(body);
    } else if (token_is(word, "@")) {
        PtxOperand guard = parse_simple_operand(body->parser);
        parse_instruction(body, lexer_expect_kind(lexer, TOKEN_WORD, "an instruction"), guard);
    } else if (word.kind != TOKEN_WORD) {
        lexer_fail(lexer, word, "expected a statement");
    } else if (lexer_accept(lexer, ":")) {
        parse_label(body, word);
    } else if (token_is_directive(word)) {
        parse_directive(body, word);
    } else {
        PtxOperand no_guard = {.kind = PTX_OPERAND_SINK};
        parse_instruction(body, word, no_guard);
    }
}

// Looks for a label in the scope of its use, and then in each scope around that. Returns NULL if
// there is none.
static const LabelDefinition *find_label(const BodyParser *body, const LabelUse *use) {
    for (int scope = use->scope; scope != NO_SCOPE; scope = body->scopes.items[scope].parent) {
        for (int i = 0; i < body->labels.count; i++) {
            const LabelDefinition *label = &body->labels.items[i];
            if (label->scope == scope && token_equal(label->name, use->name))
                return label;
        }
    }
    return NULL;
}

// Gives each operand that names a label the index of that label's instruction.
static void resolve_labels(BodyParser *body) {
    for (int i = 0; i < body->label_uses.count && !body->lexer->failed; i++) {
        const LabelUse *use = &body->label_uses.items[i];
        const LabelDefinition *label = find_label(body, use);
        if (label)
            use->operand->index = label->instruction;
        else
            lexer_fail(body->lexer, use->name, "an undeclared label");
    }
}

// body = statement*
void parse_body(Parser *parser, PtxFunction *function) {
    BodyParser body = {
        .parser = parser,
        .lexer = &parser->lexer,
        .function = function,
        .scope = NO_SCOPE,
    };
    open_scope(&body);
    while (body.scope != NO_SCOPE && !parser->lexer.failed)
        parse_statement(&body);
    resolve_labels(&body);

    // Running off the end of a function returns. This added `ret` also gives a label at the very
    // end an instruction to point to.
    *ARRAY_PUSH(&function->code) =
        (PtxInstruction){.mnemonic = "ret", .opcode = PTX_RET, .place = body.places.place};

    free(body.scopes.items);
    free(body.labels.items);
    free(body.label_uses.items);
    free(body.places.seen.items);
}
