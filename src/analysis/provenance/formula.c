#include "analysis/provenance/formula.h"

#include "sim/ptx/mangling.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { DEEPEST = 12, MOST_ARGUMENTS = 2, LONGEST_FUNCTION = 16384 };

// How tightly an operator binds. An operand that binds less tightly gets parentheses.
enum { BITWISE, SUM, PRODUCT, TIGHTEST };

static const struct {
    PtxOpcode opcode;
    int binding;
    const char *symbol; // an operator, or the name of a function
} operators[] = {
    {PTX_ADD, SUM, " + "},        {PTX_SUB, SUM, " - "},          {PTX_MUL, PRODUCT, "*"},
    {PTX_DIV, PRODUCT, "/"},      {PTX_REM, PRODUCT, " % "},      {PTX_AND, BITWISE, " & "},
    {PTX_OR, BITWISE, " | "},     {PTX_XOR, BITWISE, " ^ "},      {PTX_SHL, BITWISE, " << "},
    {PTX_SHR, BITWISE, " >> "},   {PTX_MIN, TIGHTEST, "min"},     {PTX_MAX, TIGHTEST, "max"},
    {PTX_SQRT, TIGHTEST, "sqrt"}, {PTX_RSQRT, TIGHTEST, "rsqrt"}, {PTX_ABS, TIGHTEST, "abs"},
    {PTX_NEG, TIGHTEST, "-"},     {PTX_RCP, TIGHTEST, "1/"},
};

PtxOpcode formula_opcode(const ValueGraph *graph, NodeId id) {
    if (graph_node(graph, id)->kind != NODE_COMPUTED)
        return PTX_UNKNOWN_OPCODE;
    const SimOp *op = graph_op(graph, id);
    PtxOpcode opcode = op->source->opcode;
    PtxModifiers how = op->source->modifiers;
    if (op->access == SIM_ATOMIC)
        return how & PTX_MOD(ADD)   ? PTX_ADD
               : how & PTX_MOD(MIN) ? PTX_MIN
               : how & PTX_MOD(MAX) ? PTX_MAX
                                    : PTX_UNKNOWN_OPCODE;
    // A library function such as fmaxf or __fadd_rn is one instruction, and a few moves.
    const PtxFunction *function = &graph->linked->module->functions.items[op->function];
    int steps = 0;
    for (int i = 0; function->is_library && i < function->code.count; i++) {
        PtxOpcode other = function->code.items[i].opcode;
        steps += other != PTX_LD && other != PTX_ST && other != PTX_MOV && other != PTX_RET &&
                 other != PTX_BRA && other != PTX_CVTA && other != PTX_CALL;
    }
    bool is_packed = ptx_type_item(op->source->type) != op->source->type;
    return steps > 1 || is_packed || how & PTX_MOD(HI) ? PTX_UNKNOWN_OPCODE : opcode;
}

static NodeId past_choices(const ValueGraph *graph, NodeId id) {
    while (graph_node(graph, id)->kind == NODE_CHOSEN && graph_node(graph, id)->from[0])
        id = graph_node(graph, id)->from[0];
    return id;
}

static double value_of(const ValueGraph *graph, NodeId id) {
    while (isnan(graph_node(graph, id)->value) && graph_node(graph, id)->kind == NODE_SHUFFLE)
        id = graph_node(graph, id)->from[0];
    return graph_node(graph, id)->value;
}

typedef struct {
    const ValueGraph *graph;
    NodeId known;
    PtxPlace
        place; // of the whole. What other lines computed is given by its value, unless it is a sum.
    bool is_in_sum;
} Speller;

static PtxOpcode opcode_to_spell(Speller speller, NodeId id) {
    return id > speller.known ? formula_opcode(speller.graph, id) : PTX_UNKNOWN_OPCODE;
}

static Text spell(Speller speller, NodeId id, int binding, int depth);

static Text spell_product(Speller speller, const Node *node, int depth) {
    return text_format("%s*%s", spell(speller, node->from[0], PRODUCT, depth).s,
                       spell(speller, node->from[1], TIGHTEST, depth).s);
}

// Finds the values that were given to a library function, behind one that it computed. Returns how
// many there are, or more than MOST_ARGUMENTS if they are too many or too far back.
static int find_arguments(const ValueGraph *graph, NodeId result, NodeId *arguments) {
    bool is_reached[LONGEST_FUNCTION] = {true};
    int count = 0;
    int function = graph_op(graph, result)->function;
    for (NodeId id = result; id >= FIRST_NODE && result - id < LONGEST_FUNCTION; id--)
        for (int i = 0; is_reached[result - id] && i < NODE_OPERANDS; i++) {
            NodeId from = graph_node(graph, id)->from[i];
            const Node *node = graph_node(graph, from);
            bool is_inside =
                node->kind == NODE_COMPUTED && graph_op(graph, from)->function == function &&
                ptx_same_place(graph_op(graph, from)->place, graph_op(graph, result)->place);
            if (is_inside && result - from >= LONGEST_FUNCTION)
                return MOST_ARGUMENTS + 1;
            if (is_inside)
                is_reached[result - from] = true;
            if (from < FIRST_NODE || is_inside || node->kind == NODE_CONSTANT ||
                (count && arguments[0] == from) || (count > 1 && arguments[1] == from))
                continue;
            if (count == MOST_ARGUMENTS)
                return count + 1;
            arguments[count++] = from;
        }
    return count;
}

// Spells a cast to a whole number, or a library function of one argument such as expf. Constant
// arguments have no nodes, so a function of more could not be spelt truly.
static bool spell_call(Speller speller, NodeId id, int depth, Text *text) {
    const SimOp *op = graph_op(speller.graph, id);
    const PtxFunction *function = &speller.graph->linked->module->functions.items[op->function];
    NodeId arguments[MOST_ARGUMENTS] = {graph_node(speller.graph, id)->from[0]};
    Text name = function->is_library ? ptx_source_name(function->name) : text_format("int");
    const char *plain =
        name.s + (strncmp(name.s, "__nv_", strlen("__nv_")) == 0 ? strlen("__nv_") : 0);
    bool is_known =
        function->is_library
            ? function->param_count == 1 && find_arguments(speller.graph, id, arguments) == 1
            : op->source->opcode == PTX_CVT && !ptx_type_is_float(op->source->type);
    if (is_known)
        *text = text_format("%.30s(%s)", plain, spell(speller, arguments[0], BITWISE, depth - 1).s);
    return is_known;
}

// Gives just the value, if the expression is too deep or has no notation.
static Text spell(Speller speller, NodeId id, int binding, int depth) {
    const ValueGraph *graph = speller.graph;
    id = past_choices(graph, id);
    const Node *node = graph_node(graph, id);
    PtxOpcode opcode = opcode_to_spell(speller, id);
    bool is_computed = node->kind == NODE_COMPUTED && id > speller.known,
         is_elsewhere = is_computed && !ptx_same_place(graph_op(graph, id)->place, speller.place),
         is_spelt =
             depth > 0 && is_computed &&
             (!is_elsewhere || (!speller.is_in_sum && (opcode == PTX_ADD || opcode == PTX_FMA)));
    opcode = is_spelt ? opcode : PTX_UNKNOWN_OPCODE;
    if (is_spelt && is_elsewhere)
        speller = (Speller){.graph = graph,
                            .known = speller.known,
                            .place = graph_op(graph, id)->place,
                            .is_in_sum = true};
    const Node *first = graph_node(graph, node->from[0]);
    if (opcode == PTX_ADD && first->kind == NODE_CONSTANT && first->value == 0) // a sum's start
        return spell(speller, node->from[1], binding, depth - 1);
    double value = value_of(graph, id);
    Text text = text_format(
        "%s", node->kind == NODE_UNSET || node->kind == NODE_STRAY ? "?" : text_value(value).s);
    if (is_spelt && (opcode == PTX_UNKNOWN_OPCODE || opcode == PTX_CVT) &&
        spell_call(speller, id, depth, &text))
        return text;
    int own = value < 0 ? SUM : TIGHTEST;
    if (opcode == PTX_FMA || opcode == PTX_MAD) {
        own = SUM;
        text = text_format("%s + %s", spell_product(speller, node, depth - 1).s,
                           spell(speller, node->from[2], PRODUCT, depth - 1).s);
    }
    for (int i = 0; i < COUNT_OF(operators); i++) {
        if (operators[i].opcode != opcode)
            continue;
        own = operators[i].binding;
        Text left =
            spell(speller, node->from[0], own == TIGHTEST ? BITWISE : MAX(own, SUM), depth - 1);
        Text right = node->from[1] ? spell(speller, node->from[1],
                                           own == TIGHTEST ? BITWISE : own + 1, depth - 1)
                                   : (Text){0};
        text = own == TIGHTEST ? text_format("%s(%s%s%s)", operators[i].symbol, left.s,
                                             *right.s ? ", " : "", right.s)
                               : text_format("%s%s%s", left.s, operators[i].symbol, right.s);
    }
    return own < binding ? text_format("(%s)", text.s) : text;
}

// One term of a sum: a node, or the product in a multiply-add.
typedef struct {
    NodeId id;
    bool is_product;
    bool is_number; // another thread computed it, so only its value is shown
} Term;

// Spells as deeply as a term has room for.
static void write_term(Speller speller, Term term, bool is_alone, char *out) {
    Text text = {0};
    for (int depth = 0; depth <= (term.is_number ? 0 : DEEPEST); depth++) {
        Text deeper = term.is_product
                          ? spell_product(speller, graph_node(speller.graph, term.id), depth)
                          : spell(speller, term.id, is_alone ? BITWISE : PRODUCT, depth);
        if (strlen(deeper.s) >= FORMULA_TERM_BYTES || strcmp(deeper.s, text.s) == 0)
            break;
        text = deeper;
    }
    snprintf(out, FORMULA_TERM_BYTES, "%.*s", FORMULA_TERM_BYTES - 1, text.s);
}

// The total that an atomic adds to is a sum in its turn, so its terms are listed too.
static NodeId past_atomic(const ValueGraph *graph, NodeId id) {
    const Node *node = graph_node(graph, id);
    return node->kind == NODE_STORE && graph_op(graph, id)->access == SIM_ATOMIC &&
                   formula_opcode(graph, node->from[0]) == PTX_ADD
               ? node->from[0]
               : id;
}

Formula formula_of(const ValueGraph *graph, NodeId id, NodeId known) {
    NodeId root = graph_original(graph, id);
    bool is_computed = root > known && graph_node(graph, root)->kind == NODE_COMPUTED;
    Formula formula = {.place = graph_op(graph, is_computed ? root : id)->place};
    if (!is_computed)
        return formula;
    Speller speller = {.graph = graph, .known = known, .place = formula.place};
    // A running sum leans to the left, so its terms are found last to first.
    ARRAY(Term) terms = {0};
    bool is_atomic = graph_op(graph, root)->access == SIM_ATOMIC;
    for (NodeId rest = root; rest;) {
        rest = past_choices(graph, rest);
        rest = is_atomic ? past_atomic(graph, rest) : rest;
        const Node *node = graph_node(graph, rest);
        PtxOpcode opcode = opcode_to_spell(speller, rest);
        bool is_fused = opcode == PTX_FMA || opcode == PTX_MAD;
        if (opcode == PTX_ADD && graph_op(graph, rest)->access == SIM_ATOMIC && node->from[1])
            *ARRAY_PUSH(&terms) = (Term){.id = node->from[1], .is_number = true};
        else if (opcode == PTX_ADD || is_fused)
            *ARRAY_PUSH(&terms) =
                (Term){.id = is_fused ? rest : node->from[1], .is_product = is_fused};
        else if (node->kind != NODE_CONSTANT || node->value != 0)
            *ARRAY_PUSH(&terms) = (Term){.id = rest};
        rest = opcode == PTX_ADD ? node->from[0] : is_fused ? node->from[2] : NO_NODE;
    }
    formula.count = terms.count;
    formula.is_atomic = is_atomic;
    speller.is_in_sum = terms.count > 1;
    for (int i = 0; i < MIN(terms.count, FORMULA_MOST_TERMS); i++)
        write_term(speller, terms.items[terms.count - 1 - i], terms.count == 1, formula.terms[i]);
    char *end;
    if (terms.count == 1 && (strtod(formula.terms[0], &end), !*end)) // a bare number says nothing
        formula.count = 0;
    free(terms.items);
    return formula;
}

Text formula_text(const Formula *formula, int count) {
    Text text = {0};
    count = MIN(MIN(count, formula->count), FORMULA_MOST_TERMS);
    for (int i = 0; i < count; i++)
        text_append(&text, "%s%s", i ? " + " : "", formula->terms[i]);
    if (count < formula->count)
        text_append(&text, "%s…", count ? " + " : "");
    return text;
}
