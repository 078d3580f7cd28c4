// The -G form folds nothing, so `tile[y][x]` is a chain of additions: the array's address, plus y
// times the bytes of a row, plus x times the bytes of an element. Each addend is a *term*. This
// file follows an access's address back to its *root*, a variable whose type the debug information
// gives, and then walks down that type, term by term.
//
// A term is checked only if the one before it chose a row. So a flat pointer, as in
// `(&tile[0][0])[i]`, is never checked: it has no term for a row. Nor is a pointer that is kept in
// a variable, such as `float *p = tile[y]`, since the walk does not go on through one.
#include "analysis/hazards/subscripts.h"

#include <stdlib.h>
#include <string.h>

enum { NOT_WRITTEN = -1, WRITTEN_OFTEN = -2 };

// No chain is followed further back, so that damaged PTX cannot lead in a circle.
enum { LONGEST_CHAIN = 16 };

// A struct's member may add as many dimensions again as its array has.
enum { MOST_SUBSCRIPTS = 2 * PTX_MOST_DIMS };

typedef struct {
    const PtxModule *module;
    const PtxFunction *function;
    bool is_recursive;
    int *writers;              // by register: the only instruction that writes it
    const PtxLocal **pointers; // by register: the source's pointer variable that it holds, or NULL
} Finder;

// How far a chain has come down its root's type.
typedef struct {
    const char *array; // NULL if the type is not known, or has been left by a cast
    PtxShape shape;
    PtxLayout layout; // of the elements
    HeldAddress start;
    int depth;      // the dimensions that have been indexed
    bool is_in_row; // the last term chose a row, or an array, whose length bounds the next
    bool has_terms;
    Subscript found[MOST_SUBSCRIPTS];
    int found_count;
} Walk;

// An addend. A constant one has no `scale`.
typedef struct {
    int64_t bytes;
    int64_t scale; // the constant that a variable index is multiplied by
    int index_reg;
    HeldAddress before, after;
} Term;

int64_t subscripts_stride(const PtxShape *shape, int dimension) {
    int64_t stride = MAX(shape->bytes, 1);
    for (int i = dimension + 1; i < shape->dim_count; i++)
        stride = MIN(stride * MAX(shape->dims[i], 1), INT32_MAX);
    return stride;
}

// Notes that a term indexes the walk's next dimension, if the last one has chosen a row.
static void note_subscript(Walk *walk, Term term) {
    if (!walk->is_in_row || walk->depth == walk->shape.dim_count ||
        walk->found_count == MOST_SUBSCRIPTS)
        return;

    int64_t row_bytes = subscripts_stride(&walk->shape, walk->depth - 1);
    bool may_choose_member = walk->depth == 0; // of a struct that starts with this array
    if (!term.scale && (may_choose_member || (term.bytes >= 0 && term.bytes < row_bytes)))
        return;

    walk->found[walk->found_count++] = (Subscript){
        .index_reg = term.scale ? term.index_reg : SUBSCRIPT_NO_REGISTER,
        .highest_index = (uint32_t)((row_bytes - 1) / MAX(term.scale, 1)),
        .array = walk->array,
        .shape = walk->shape,
        .dimension = walk->depth,
        .start = walk->start,
        .row = term.before,
        .indexed = term.after,
    };
}

// Goes on in the member array of a struct that has the byte at an offset, whose address is `at`.
// Returns how far into the member that byte is, or -1 if it is in no array.
static int64_t enter_member(Walk *walk, int64_t offset, HeldAddress at) {
    for (int i = 0; i < walk->layout.field_count; i++) {
        const PtxField *field = &walk->layout.fields[i];
        int64_t within = offset - field->offset;
        if (field->count <= 1 || within < 0 || within >= (int64_t)field->count * field->bytes)
            continue;

        int columns = (int)field->columns;
        walk->array = field->name + strspn(field->name, ".");
        walk->shape = (PtxShape){
            .kind = field->kind,
            .bytes = (int)field->bytes,
            .dims = {(int)field->count / MAX(columns, 1), columns},
            .dim_count = columns ? 2 : 1,
        };
        walk->layout = (PtxLayout){0};
        walk->start = (HeldAddress){.reg = at.reg, .plus = at.plus - within};
        walk->depth = 0;
        walk->is_in_row = true;
        return within;
    }
    return -1;
}

// Moves down to the first dimension that a term can index. If there is none, the walk has ended.
static void descend(Walk *walk, Term term) {
    for (int dim = walk->depth; dim < walk->shape.dim_count; dim++) {
        int64_t stride = subscripts_stride(&walk->shape, dim);
        if (term.scale ? term.scale == stride : term.bytes % stride == 0) {
            walk->depth = dim + 1;
            walk->is_in_row = true;
            return;
        }
    }
    walk->array = NULL;
}

// Whether a term only moves on by whole rows, as in `(tile + y + 1)[0][x]`.
static bool steps_over_rows(const Walk *walk, Term term) {
    if (walk->depth == 0 || !walk->is_in_row)
        return false;
    int64_t row = subscripts_stride(&walk->shape, walk->depth - 1);
    return (term.scale ? term.scale : term.bytes) % row == 0;
}

// A struct's first member needs no term. So it can be told from a flat pointer to the whole struct
// only if it has rows, and the term chooses one of them.
static bool indexes_first_member(const Walk *walk, Term term) {
    const PtxField *first = walk->layout.field_count ? &walk->layout.fields[0] : NULL;
    return first && first->columns && term.scale == (int64_t)first->columns * first->bytes &&
           term.scale != walk->shape.bytes;
}

// Whether a term counts in other units than the array's. Then it comes from a cast, and is meant to
// cover whatever follows.
static bool is_cast(const Walk *walk, Term term) {
    if (!term.scale)
        return false;
    if (walk->depth == 0)
        return term.scale != subscripts_stride(&walk->shape, 0);
    return term.scale % MAX(walk->shape.bytes, 1) != 0;
}

// A reference to a matrix looks like a pointer to one, but its first index is for the rows.
static void drop_unused_dimension(Walk *walk, Term first) {
    PtxShape *shape = &walk->shape;
    if (shape->dim_count < PTX_MOST_DIMS || shape->dims[0] ||
        first.scale != subscripts_stride(shape, 1))
        return;
    shape->dim_count--;
    memmove(shape->dims, shape->dims + 1, (size_t)shape->dim_count * sizeof shape->dims[0]);
}

static void add_term(Walk *walk, Term term) {
    if (!walk->has_terms)
        drop_unused_dimension(walk, term);
    walk->has_terms = true;
    if (!walk->array || steps_over_rows(walk, term))
        return;
    if (indexes_first_member(walk, term))
        enter_member(walk, 0, term.before);
    if (!is_cast(walk, term))
        note_subscript(walk, term);

    int64_t in_element = term.bytes % MAX(walk->shape.bytes, 1);
    if (in_element <= 0 || !walk->layout.field_count) {
        descend(walk, term);
        return;
    }

    int64_t within = enter_member(walk, in_element, term.after);
    if (within < 0)
        walk->array = NULL;
    else if (within > 0)
        descend(walk, (Term){.bytes = within});
}

static const PtxInstruction *writer_of(const Finder *finder, const PtxOperand *operand) {
    if (operand->kind != PTX_OPERAND_REGISTER || finder->writers[operand->index] < 0)
        return NULL;
    return &finder->function->code.items[finder->writers[operand->index]];
}

// Returns the constant by which an index has been multiplied.
static int64_t scale_of(const Finder *finder, const PtxOperand *index) {
    enum { WIDEST_SHIFT = 30 };
    const PtxInstruction *writer = writer_of(finder, index);
    if (!writer || writer->operand_count != 3 || writer->operands[2].kind != PTX_OPERAND_INTEGER)
        return 1;

    uint64_t factor = writer->operands[2].value;
    if (writer->opcode == PTX_SHL && factor <= WIDEST_SHIFT)
        return (int64_t)1 << factor;
    return writer->opcode == PTX_MUL && factor && factor <= INT32_MAX ? (int64_t)factor : 1;
}

// Returns the register that had an index before it was scaled and widened, as far as that keeps it.
static int index_in(const Finder *finder, const PtxOperand *term) {
    if (scale_of(finder, term) > 1)
        term = &writer_of(finder, term)->operands[1];

    const PtxInstruction *writer = writer_of(finder, term);
    bool is_widened = writer && writer->opcode == PTX_CVT && writer->operand_count == 2 &&
                      (writer->source_type == PTX_S32 || writer->source_type == PTX_U32);
    if (is_widened && writer_of(finder, &writer->operands[1]))
        return writer->operands[1].index;
    return writer ? term->index : SUBSCRIPT_NO_REGISTER;
}

// A pointer is the root of an array whose outermost length is not known.
static Walk walk_from_pointer(const PtxLocal *pointer, int reg) {
    PtxShape shape = pointer->pointee;
    if (shape.dim_count < PTX_MOST_DIMS) {
        memmove(shape.dims + 1, shape.dims, (size_t)shape.dim_count * sizeof shape.dims[0]);
        shape.dims[0] = 0;
        shape.dim_count++;
    }
    return (Walk){
        .array = shape.bytes ? pointer->name : NULL,
        .shape = shape,
        .layout = pointer->pointee_layout,
        .start = {.reg = reg},
    };
}

static Walk walk_from_variable(const PtxVariable *variable, int reg) {
    return (Walk){
        .array = variable->shape.bytes ? variable->source_name : NULL,
        .shape = variable->shape,
        .layout = variable->layout,
        .start = {.reg = reg},
    };
}

// Starts at the local array or struct that is at an offset in the function's frame, if there is
// one.
static Walk walk_from_frame(const Finder *finder, uint64_t offset, int reg) {
    for (int i = 0; i < finder->function->locals.count; i++) {
        const PtxLocal *local = &finder->function->locals.items[i];
        const PtxHome *home = local->home_count ? &local->homes[0] : NULL;
        bool has_parts = local->shape.dim_count || local->layout.field_count;
        if (home && !home->is_register && home->offset == offset && has_parts &&
            local->shape.bytes &&
            finder->module->variables.items[home->index].space == PTX_SPACE_LOCAL)
            return (Walk){
                .array = local->name,
                .shape = local->shape,
                .layout = local->layout,
                .start = {.reg = reg},
                .is_in_row = finder->is_recursive,
            };
    }
    return (Walk){0};
}

static bool is_frame_pointer(const Finder *finder, const PtxOperand *operand) {
    return operand->kind == PTX_OPERAND_REGISTER &&
           strcmp(finder->function->registers.items[operand->index].name, "%SP") == 0;
}

static Walk walk_to(const Finder *finder, const PtxOperand *address, PtxPlace place, int steps);

// Follows a move or a conversion. A copy of a pointer that has moved is a pointer of its own.
static Walk walk_through_copy(const Finder *finder, const PtxInstruction *copy, PtxPlace place,
                              int steps) {
    const PtxOperand *from = &copy->operands[1];
    int reg = copy->operands[0].index;
    if (from->kind == PTX_OPERAND_VARIABLE && !from->value)
        return walk_from_variable(&finder->module->variables.items[from->index], reg);

    Walk walk = walk_to(finder, from, place, steps + 1);
    walk.start = (HeldAddress){.reg = reg};
    return walk.has_terms ? (Walk){0} : walk;
}

// Moves `*base` back past the constants that the same statement has added, and returns their sum. A
// member of a nested struct is reached by several, but a layout has only its offset in the whole.
static uint64_t fold_constants(const Finder *finder, const PtxOperand **base, PtxPlace place) {
    uint64_t bytes = 0;
    for (int i = 0; i < LONGEST_CHAIN; i++) {
        const PtxInstruction *sum = writer_of(finder, *base);
        if (!sum || sum->opcode != PTX_ADD || sum->operand_count != 3 ||
            sum->operands[2].kind != PTX_OPERAND_INTEGER || !ptx_same_place(sum->place, place) ||
            finder->pointers[(*base)->index] || is_frame_pointer(finder, &sum->operands[1]))
            break;
        bytes += sum->operands[2].value;
        *base = &sum->operands[1];
    }
    return bytes;
}

// Follows an addition, which must belong to the statement that uses the address.
static Walk walk_through_sum(const Finder *finder, const PtxInstruction *sum, PtxPlace place,
                             int steps) {
    const PtxOperand *base = &sum->operands[1];
    const PtxOperand *addend = &sum->operands[2];
    int reg = sum->operands[0].index;
    bool is_constant = addend->kind == PTX_OPERAND_INTEGER;
    if (is_constant && is_frame_pointer(finder, base))
        return walk_from_frame(finder, addend->value, reg);
    if (!ptx_same_place(sum->place, place))
        return (Walk){0};

    uint64_t bytes = is_constant ? addend->value + fold_constants(finder, &base, place) : 0;
    Walk walk = walk_to(finder, base, place, steps + 1);
    Term term = {
        .bytes = (int64_t)bytes,
        .scale = is_constant ? 0 : scale_of(finder, addend),
        .index_reg = is_constant ? SUBSCRIPT_NO_REGISTER : index_in(finder, addend),
        .before = {.reg = base->index},
        .after = {.reg = reg},
    };
    add_term(&walk, term);
    return walk;
}

// Returns the walk from its root to an address that the statement at `place` uses.
static Walk walk_to(const Finder *finder, const PtxOperand *address, PtxPlace place, int steps) {
    const PtxInstruction *writer = writer_of(finder, address);
    if (!writer || steps == LONGEST_CHAIN)
        return (Walk){0};
    if (finder->pointers[address->index])
        return walk_from_pointer(finder->pointers[address->index], address->index);

    if (writer->opcode == PTX_ADD && writer->operand_count == 3)
        return walk_through_sum(finder, writer, place, steps);
    bool is_copy =
        writer->opcode == PTX_MOV || writer->opcode == PTX_CVT || writer->opcode == PTX_CVTA;
    if (is_copy && writer->operand_count == 2)
        return walk_through_copy(finder, writer, place, steps);
    return (Walk){0};
}

// Returns the operand that has the address of a load or a store, or else NULL.
static const PtxOperand *address_of(const PtxInstruction *instruction) {
    if (instruction->operand_count != 2 || instruction->modifiers & PTX_MOD(PARAM))
        return NULL;
    if (instruction->opcode == PTX_LD)
        return &instruction->operands[1];
    return instruction->opcode == PTX_ST ? &instruction->operands[0] : NULL;
}

// Whether an instruction passes the first argument to one of CUDA's atomic functions.
static bool passes_to_atomic(const Finder *finder, int index) {
    const PtxInstruction *code = finder->function->code.items;
    int call = index;
    while (call + 1 < finder->function->code.count && code[call].opcode == PTX_ST &&
           code[call].modifiers & PTX_MOD(PARAM))
        call++;

    // call (result), callee, (arguments)
    const PtxOperand *operands = code[call].operands;
    if (call == index || code[index].operand_count != 2 || code[call].opcode != PTX_CALL ||
        code[call].operand_count != 3 || operands[1].kind != PTX_OPERAND_FUNCTION ||
        !operands[2].count || operands[2].items[0].index != code[index].operands[0].index)
        return false;
    const PtxFunction *callee = &finder->module->functions.items[operands[1].index];
    return callee->is_library && strstr(callee->name, "atomic");
}

// The -G form moves a vector member by member, so only the first of those has a column of its own.
static bool is_part_of_vector(const Finder *finder, int index, const PtxOperand *address) {
    const PtxInstruction *code = finder->function->code.items;
    for (int i = MAX(index - 1, 0); i <= index + 1 && i < finder->function->code.count; i++) {
        const PtxOperand *other = i == index ? NULL : address_of(&code[i]);
        if (other && other->kind == address->kind && other->index == address->index)
            return true;
    }
    return false;
}

// The compiler makes a loop of a memcpy, a memset or the copy of a struct, which may cover many
// rows or members. It is one basic block that adds to an address from before it, whereas a
// subscript is worked out from its array each time.
static bool is_in_copy_loop(const Finder *finder, int index, const PtxOperand *address) {
    const PtxInstruction *code = finder->function->code.items;
    const PtxInstruction *sum = writer_of(finder, address);
    const PtxInstruction *base =
        sum && sum->operand_count == 3 ? writer_of(finder, &sum->operands[1]) : NULL;
    int end = index;
    while (end + 1 < finder->function->code.count && code[end].opcode != PTX_BRA)
        end++;
    if (!base || code[end].opcode != PTX_BRA || !code[end].operand_count)
        return false;

    int start = code[end].operands[0].index;
    return start <= index && base < &code[start];
}

static void find_in_instruction(const Finder *finder, int index, Subscripts *subscripts) {
    const PtxInstruction *instruction = &finder->function->code.items[index];
    bool is_atomic = passes_to_atomic(finder, index);
    const PtxOperand *address = is_atomic ? &instruction->operands[1] : address_of(instruction);
    if (!address || instruction->is_in_library || instruction->guard.kind != PTX_OPERAND_SINK)
        return;

    // A constant column has become the instruction's displacement.
    Walk walk = walk_to(finder, address, instruction->place, 0);
    HeldAddress used = {.reg = address->index, .plus = (int64_t)address->value};
    Term column = {.bytes = used.plus, .before = {.reg = address->index}, .after = used};
    if (walk.array && !is_part_of_vector(finder, index, address))
        note_subscript(&walk, column);

    if (walk.found_count && is_in_copy_loop(finder, index, address))
        return;
    for (int i = 0; i < walk.found_count; i++) {
        Subscript *subscript = ARRAY_PUSH(subscripts);
        *subscript = walk.found[i];
        subscript->instruction = index;
        subscript->is_atomic = is_atomic;
        subscript->used = used;
    }
}

// Returns the pointer parameter that an instruction loads, or NULL.
static const PtxLocal *parameter_loaded_by(const PtxFunction *function,
                                           const PtxInstruction *load) {
    if (load->opcode != PTX_LD || load->operand_count != 2 ||
        load->operands[1].kind != PTX_OPERAND_VARIABLE)
        return NULL;

    for (int i = 0; i < function->locals.count; i++) {
        const PtxLocal *local = &function->locals.items[i];
        if (local->shape.kind == PTX_POINTER && local->home_count && !local->homes[0].is_register &&
            local->homes[0].index == load->operands[1].index)
            return local;
    }
    return NULL;
}

// Finds each register's writer, and the pointer variable that it holds.
static void survey_registers(Finder *finder) {
    const PtxFunction *function = finder->function;
    for (int i = 0; i < function->registers.count; i++)
        finder->writers[i] = NOT_WRITTEN;

    for (int i = 0; i < function->code.count; i++) {
        const PtxInstruction *instruction = &function->code.items[i];
        if (!instruction->operand_count || instruction->opcode == PTX_ST ||
            instruction->operands[0].kind != PTX_OPERAND_REGISTER)
            continue;
        int reg = instruction->operands[0].index;
        finder->writers[reg] = finder->writers[reg] == NOT_WRITTEN ? i : WRITTEN_OFTEN;
        finder->pointers[reg] = parameter_loaded_by(function, instruction);
    }

    for (int i = 0; i < function->locals.count; i++) {
        const PtxLocal *local = &function->locals.items[i];
        for (int j = 0; local->shape.kind == PTX_POINTER && j < local->home_count; j++)
            if (local->homes[j].is_register)
                finder->pointers[local->homes[j].index] = local;
    }
}

void subscripts_find(const PtxModule *module, const PtxFunction *function, bool is_recursive,
                     Subscripts *subscripts) {
    size_t register_count = (size_t)function->registers.count;
    Finder finder = {
        .module = module,
        .function = function,
        .is_recursive = is_recursive,
        .writers = memory_alloc(register_count, sizeof(int)),
        .pointers = memory_alloc(register_count, sizeof(PtxLocal *)),
    };
    survey_registers(&finder);
    for (int i = 0; i < function->code.count; i++)
        find_in_instruction(&finder, i, subscripts);

    free(finder.writers);
    free(finder.pointers);
}
