// Turns an instruction's operands into an operation's *slots*, each of which names a register or a
// constant. Each form of an instruction has a *shape*, with a letter for each operand that says how
// wide it must be and whether it is a list, an address or the like. The results come before the
// `=`, so "p=tt" is a predicate that is made from two values of the instruction's type.
//
// A function here returns false if the operand does not fit. It may leave the operation half
// filled in, so a caller that wants to try another shape must keep a copy.
#include "sim/linker.h"

#include "sim/fragment.h"

#include <string.h>

// What one letter of a shape requires of an operand.
typedef struct {
    int bytes; // 0 for a predicate
    bool may_be_wider, is_result;
} OperandRule;

static OperandRule exactly(int bytes, bool is_result) {
    return (OperandRule){.bytes = bytes, .is_result = is_result};
}

static OperandRule at_least(int bytes, bool is_result) {
    return (OperandRule){.bytes = bytes, .may_be_wider = true, .is_result = is_result};
}

static OperandRule input_of(int bytes) {
    return (OperandRule){.bytes = bytes};
}

// Returns the bytes that a lane takes in a slot, where a narrow type is given a whole word.
static uint8_t lane_bytes(int type_bytes) {
    return (uint8_t)(type_bytes == 0 ? 0 : MAX(type_bytes, 4));
}

// Returns a literal's bits. One that is written as a double is narrowed if a float is wanted.
static uint64_t literal_bits(const PtxOperand *operand, int bytes) {
    if (operand->kind != PTX_OPERAND_DOUBLE || bytes == 8)
        return operand->value;

    double wide;
    memcpy(&wide, &operand->value, sizeof wide);
    float narrow = (float)wide;
    uint32_t bits;
    memcpy(&bits, &narrow, sizeof bits);
    return bits;
}

static SimSlot register_slot(const Linker *linker, int function, const PtxOperand *operand) {
    PtxType type = sim_function(linker, function)->registers.items[operand->index].type;
    return (SimSlot){
        .offset = (uint32_t)(linker->linked->first_registers[function] + operand->index),
        .bytes = lane_bytes(ptx_type_bytes(type)),
        .negated = operand->negated,
    };
}

// Finds the slot of an operand whose value is known now: a literal, or the address of something.
static bool find_constant(Linker *linker, const PtxOperand *operand, int bytes, SimSlot *slot) {
    uint64_t value;
    switch (operand->kind) {
    case PTX_OPERAND_FUNCTION:
        value = sim_function_address(sim_function(linker, operand->index));
        break;
    case PTX_OPERAND_VARIABLE:
        value = sim_address_of_variable(linker, operand->index) + operand->value;
        break;
    case PTX_OPERAND_INTEGER:
    case PTX_OPERAND_SINGLE:
    case PTX_OPERAND_DOUBLE: value = literal_bits(operand, bytes); break;
    default: return false;
    }
    *slot = sim_constant(linker, bytes, value);
    return true;
}

static bool find_slot(Linker *linker, const SimOp *op, const PtxOperand *operand, OperandRule rule,
                      SimSlot *slot) {
    uint8_t bytes = lane_bytes(rule.bytes);
    if (bytes > 8)
        return false;

    switch (operand->kind) {
    case PTX_OPERAND_REGISTER:
        *slot = register_slot(linker, op->function, operand);
        return slot->bytes == bytes || (rule.may_be_wider && bytes && slot->bytes == 8);
    case PTX_OPERAND_SINK:
        *slot = (SimSlot){.offset = SINK_REGISTER, .bytes = bytes};
        return rule.is_result;
    case PTX_OPERAND_SPECIAL:
        *slot = (SimSlot){.offset = (uint32_t)operand->index, .bytes = 4};
        return !rule.is_result && operand->index < PTX_KEPT_SPECIALS && bytes == 4;
    default: return !rule.is_result && find_constant(linker, operand, bytes, slot);
    }
}

// Adds an operand to an operation's results or to its inputs, as the rule says.
static bool add_slot(Linker *linker, SimOp *op, const PtxOperand *operand, OperandRule rule) {
    if (rule.is_result)
        return op->out_count < SIM_MOST_OUTS &&
               find_slot(linker, op, operand, rule, &op->out[op->out_count++]);
    return op->in_count < SIM_MOST_INS &&
           find_slot(linker, op, operand, rule, &op->in[op->in_count++]);
}

bool sim_bind_input(Linker *linker, SimOp *op, const PtxOperand *operand, int bytes) {
    return add_slot(linker, op, operand, input_of(bytes));
}

bool sim_bind_result(Linker *linker, SimOp *op, const PtxOperand *operand, int bytes) {
    return add_slot(linker, op, operand, exactly(bytes, true));
}

bool sim_bind_guard(Linker *linker, SimOp *op) {
    if (!sim_has_guard(op->source))
        return true;

    SimSlot guard;
    if (!find_slot(linker, op, &op->source->guard, input_of(0), &guard))
        return false;
    op->guard = guard;
    return true;
}

// Adds each item of a list, which must have `count` of them. A single item needs no braces.
static bool add_list(Linker *linker, SimOp *op, const PtxOperand *list, int count,
                     OperandRule rule) {
    if (list->kind != PTX_OPERAND_LIST)
        return count == 1 && add_slot(linker, op, list, rule);

    for (int i = 0; i < list->count; i++)
        if (!add_slot(linker, op, &list->items[i], rule))
            return false;
    return list->count == count;
}

// Adds a list of two or four items that share the bits of the instruction's type.
static bool add_parts(Linker *linker, SimOp *op, const PtxOperand *list, bool is_result) {
    int bytes = ptx_type_bytes(op->source->type);
    if ((list->count != 2 && list->count != 4) || bytes < list->count)
        return false;
    return add_list(linker, op, list, list->count, exactly(bytes / list->count, is_result));
}

static int vector_length(const PtxInstruction *instruction) {
    if (instruction->modifiers & PTX_MOD(V4))
        return 4;
    return instruction->modifiers & PTX_MOD(V2) ? 2 : 1;
}

static SimAccessKind access_kind_of(PtxOpcode opcode) {
    switch (opcode) {
    case PTX_LD:
    case PTX_LDU: return SIM_LOAD;
    case PTX_ST: return SIM_STORE;
    default: return SIM_ATOMIC;
    }
}

// Returns the step, the function that carries an operation out, for an access to a named parameter,
// or NULL if PTX has no such access.
static SimStep param_step(const SimSignatures *steps, SimAccessKind access, PtxSpace kept_in) {
    bool is_kernels = kept_in == PTX_SPACE_PARAM;
    switch (access) {
    case SIM_LOAD: return is_kernels ? steps->load_kernel_param : steps->load_call_param;
    case SIM_STORE: return is_kernels ? NULL : steps->store_call_param;
    default: return NULL;
    }
}

// Binds an access to a parameter by its name. The bounds are checked here, once, so the operation
// needs no access check when it runs.
static bool add_named_param(Linker *linker, SimOp *op, const PtxOperand *address) {
    const PtxVariable *variable = sim_variable(linker, address->index);
    PtxSpace kept_in = sim_variable_space(linker, address->index);
    SimStep step = param_step(linker->signatures, op->access, kept_in);
    bool is_inside =
        address->value <= variable->size && op->width <= variable->size - address->value;
    if (variable->space != PTX_SPACE_PARAM || !is_inside || !step)
        return false;

    op->step = step;
    op->access = SIM_NO_ACCESS;
    op->space = kept_in;
    op->displacement = sim_variable_offset(linker, address->index) + address->value;
    op->in[op->in_count++] = op->guard; // it only holds the address's place, and is not read
    return true;
}

// Binds the address `[variable+offset]`. A variable that has a copy for each depth of recursion has
// no fixed address.
static bool add_named_variable(Linker *linker, SimOp *op, const PtxOperand *address) {
    if (linker->copies[address->index])
        return false;

    uint64_t base = sim_address_of_variable(linker, address->index);
    // A shared, local or parameter address has 32 bits, and SIM_WINDOW makes it a generic one.
    bool needs_window = op->space == PTX_SPACE_GENERIC && base <= UINT32_MAX;
    op->displacement = address->value;
    op->in[op->in_count++] = sim_constant(linker, 8, needs_window ? base | SIM_WINDOW : base);
    return true;
}

// Adds an address, and makes the operation a memory access.
static bool add_address(Linker *linker, SimOp *op, const PtxOperand *address) {
    const PtxInstruction *source = op->source;
    op->access = access_kind_of(source->opcode);
    op->space = ptx_space_of(source->modifiers);
    op->items = (uint8_t)vector_length(source);
    op->width = (uint32_t)(ptx_type_bytes(source->type) * op->items);

    if (address->kind == PTX_OPERAND_REGISTER) {
        op->displacement = address->value;
        return add_slot(linker, op, address, at_least(4, false));
    }
    if (address->kind != PTX_OPERAND_VARIABLE)
        return add_slot(linker, op, address, input_of(8));
    if (op->space == PTX_SPACE_PARAM)
        return add_named_param(linker, op, address);
    return add_named_variable(linker, op, address);
}

// Returns the length of a texture fetch's list of coordinates. PTX pads three of them to four.
static int coordinate_count(const PtxInstruction *fetch) {
    if (fetch->modifiers & (PTX_MOD(THREE_D) | PTX_MOD(A2D)))
        return 4;
    return fetch->modifiers & (PTX_MOD(TWO_D) | PTX_MOD(A1D)) ? 2 : 1;
}

// texture = "[" handle "," "{" (layer ",")? x ("," y ("," z)?)? ("," unused)? "}" "]"
static bool add_texture(Linker *linker, SimOp *op, const PtxOperand *texture) {
    if (texture->kind != PTX_OPERAND_LIST || texture->count != 2)
        return false;

    op->access = SIM_LOAD;
    op->space = PTX_SPACE_GLOBAL;
    op->width = 4;
    return add_slot(linker, op, &texture->items[0], input_of(8)) &&
           add_list(linker, op, &texture->items[1], coordinate_count(op->source), input_of(4));
}

// Adds the address of a matrix that WMMA loads or stores. That takes several requests, so two
// temporary registers come first: for the addresses of one request, and for its values.
static bool add_matrix(Linker *linker, SimOp *op, const PtxOperand *address) {
    op->in[op->in_count++] = (SimSlot){.offset = SINK_REGISTER, .bytes = 8};
    op->in[op->in_count++] = (SimSlot){.offset = SPARE_REGISTER, .bytes = 8};
    if (!add_address(linker, op, address))
        return false;

    Fragment fragment = fragment_moved(op->source);
    op->access = op->source->modifiers & PTX_MOD(LOAD) ? SIM_LOAD : SIM_STORE;
    op->width = (uint32_t)fragment_width(&fragment);
    return true;
}

// Adds the registers in which a warp holds a matrix.
static bool add_fragment(Linker *linker, SimOp *op, const PtxOperand *list, Fragment fragment,
                         bool is_result) {
    OperandRule rule = exactly(MAX(fragment.bytes, 4), is_result);
    return fragment.registers && add_list(linker, op, list, fragment.registers, rule);
}

// Adds the operand that one letter of a shape stands for. signatures.h lists the letters.
static bool add_operand(Linker *linker, SimOp *op, const PtxOperand *operand, char letter,
                        bool is_result) {
    const PtxInstruction *source = op->source;
    int bytes = ptx_type_bytes(source->type);
    int source_bytes = ptx_type_bytes(source->source_type);
    switch (letter) {
    case 't': return add_slot(linker, op, operand, exactly(bytes, is_result));
    case 'T': return add_slot(linker, op, operand, at_least(bytes, is_result));
    case 's': return add_slot(linker, op, operand, exactly(source_bytes, is_result));
    case 'S': return add_slot(linker, op, operand, at_least(source_bytes, is_result));
    case 'w': return add_slot(linker, op, operand, exactly(2 * bytes, is_result));
    case 'p': return add_slot(linker, op, operand, exactly(0, is_result));
    case 'u': return add_slot(linker, op, operand, exactly(4, is_result));
    case 'l': return add_slot(linker, op, operand, exactly(8, is_result));
    case 'V':
        return add_list(linker, op, operand, vector_length(source), at_least(bytes, is_result));
    case 'k': return add_parts(linker, op, operand, is_result);
    case 'a': return add_address(linker, op, operand);
    case 'x': return add_texture(linker, op, operand);
    case 'm': return add_matrix(linker, op, operand);
    case 'F': return add_fragment(linker, op, operand, fragment_moved(source), is_result);
    case 'A': return add_fragment(linker, op, operand, fragment_of(source, MATRIX_A), is_result);
    case 'B': return add_fragment(linker, op, operand, fragment_of(source, MATRIX_B), is_result);
    case 'C': return add_fragment(linker, op, operand, fragment_of(source, MATRIX_C), is_result);
    case 'D': return add_fragment(linker, op, operand, fragment_of(source, MATRIX_D), is_result);
    default: return letter == '-';
    }
}

// Adds the operand for the letter at the start of `rest`, which is the rest of a shape. A `|` after
// the letter allows a second result that is a predicate, as in `%r1|%p1`.
static bool add_next_operand(Linker *linker, SimOp *op, const PtxOperand *operand,
                             const char *rest) {
    bool is_result = strchr(rest, '=') != NULL;
    bool has_predicate = rest[1] == '|' && operand->count == 2;
    if (!has_predicate)
        return add_operand(linker, op, operand, rest[0], is_result);
    return add_operand(linker, op, &operand->items[0], rest[0], is_result) &&
           add_operand(linker, op, &operand->items[1], 'p', true);
}

bool sim_bind_operands(Linker *linker, SimOp *op, const char *shape) {
    const PtxInstruction *source = op->source;
    int taken = 0;
    for (int i = 0; shape[i]; i++) {
        if (shape[i] == '=' || shape[i] == '|')
            continue;
        if (taken == source->operand_count ||
            !add_next_operand(linker, op, &source->operands[taken], &shape[i]))
            return false;
        taken++;
    }
    if (taken != source->operand_count)
        return false;

    // A collective operation's last input is its mask. The tensor cores' is always the whole warp.
    if (source->opcode != PTX_WMMA && source->opcode != PTX_MMA)
        return true;
    const PtxOperand all_lanes = {.kind = PTX_OPERAND_INTEGER, .value = ~0U};
    return sim_bind_input(linker, op, &all_lanes, sizeof(SimLanes));
}
