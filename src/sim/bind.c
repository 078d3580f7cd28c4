// Finds the signature that an instruction fits, and turns its operands into slots.
#include "sim/linker.h"

#include "sim/fragment.h"
#include "sim/rounding.h"

#include <string.h>

SimSlot sim_constant(Linker *linker, int bytes, uint64_t value) {
    for (int i = 0; i < linker->constants.count; i++) {
        const Constant *known = &linker->constants.items[i];
        if (known->value == value && known->slot.bytes == bytes)
            return known->slot;
    }
    SimSlot slot = {
        .offset = linker->constant_bytes, .bank = SIM_BANK_CONSTANTS, .bytes = (uint8_t)bytes};
    linker->constant_bytes += ROUND_UP(sim_slot_size(slot), 64U);
    *ARRAY_PUSH(&linker->constants) = (Constant){.value = value, .slot = slot};
    return slot;
}

static PtxSpace home_of(const Linker *linker, int variable) {
    const PtxFunction *kernel = linker->linked->kernel;
    PtxSpace space = linker->module->ptx->variables.items[variable].space;
    bool of_kernel =
        variable >= kernel->first_param && variable < kernel->first_param + kernel->param_count;
    return space == PTX_SPACE_PARAM && !of_kernel ? PTX_SPACE_LOCAL : space;
}

static uint32_t size_of(const Linker *linker, int variable) {
    const PtxVariable *declared = &linker->module->ptx->variables.items[variable];
    uint64_t all =
        (uint64_t)ROUND_UP(declared->size, declared->align) * (uint64_t)linker->copies[variable];
    return linker->copies[variable] ? (uint32_t)MIN(all, 1U << 30) : declared->size;
}

uint32_t sim_variable_offset(Linker *linker, int variable) {
    int *offset = &linker->linked->variable_offsets[variable];
    if (*offset < 0) {
        const PtxVariable *declared = &linker->module->ptx->variables.items[variable];
        PtxSpace home = home_of(linker, variable);
        uint32_t *used = home == PTX_SPACE_SHARED  ? &linker->linked->shared_bytes
                         : home == PTX_SPACE_PARAM ? &linker->linked->param_bytes
                                                   : &linker->linked->local_bytes;
        *offset = (int)ROUND_UP(*used, declared->align);
        // The cap is far past every limit, but low enough that the sum can't overflow.
        *used = MIN((uint32_t)*offset + size_of(linker, variable), 1U << 30);
    }
    return (uint32_t)*offset;
}

static uint64_t variable_address(Linker *linker, int variable) {
    if (linker->module->addresses[variable])
        return linker->module->addresses[variable];
    SimKernel *linked = linker->linked;
    const PtxVariable *declared = &linker->module->ptx->variables.items[variable];
    int *region = &linker->regions[variable];
    // All `extern __shared__` arrays are the same memory.
    for (int i = 0; *region < 0 && declared->size == 0 && i < linked->variables.count; i++)
        if (linked->variables.items[i].size == 0)
            *region = i;
    if (*region < 0) {
        *region = linked->variables.count;
        uint32_t offset = declared->size ? sim_variable_offset(linker, variable) : 0;
        *ARRAY_PUSH(&linked->variables) = (SimRegion){
            .name = declared->source_name,
            .space = home_of(linker, variable),
            .address = sim_variable_address(*region),
            .size = size_of(linker, variable),
            .offset = offset,
            .shape = declared->shape,
        };
    }
    return sim_variable_address(*region);
}

static uint8_t lane_bytes(int type_bytes) {
    return (uint8_t)(type_bytes == 0 ? 0 : MAX(type_bytes, 4));
}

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

// What one letter of a signature's shape requires of an operand.
typedef struct {
    int bytes;
    bool may_be_wider, is_result;
} Wanted;

static bool to_slot(Linker *linker, const SimOp *op, const PtxOperand *operand, Wanted wanted,
                    SimSlot *slot) {
    const PtxFunction *function = &linker->module->ptx->functions.items[op->function];
    uint8_t bytes = lane_bytes(wanted.bytes);
    if (bytes > 8)
        return false;
    if (wanted.is_result && operand->kind != PTX_OPERAND_REGISTER &&
        operand->kind != PTX_OPERAND_SINK)
        return false;
    switch (operand->kind) {
    case PTX_OPERAND_SINK:
        *slot = (SimSlot){.offset = SINK_REGISTER, .bytes = bytes};
        return wanted.is_result;
    case PTX_OPERAND_SPECIAL:
        *slot = (SimSlot){.offset = (uint32_t)operand->index, .bytes = 4};
        return operand->index < PTX_KEPT_SPECIALS && bytes == 4;
    case PTX_OPERAND_FUNCTION:
        *slot = sim_constant(
            linker, bytes,
            sim_function_address(&linker->module->ptx->functions.items[operand->index]));
        break;
    case PTX_OPERAND_REGISTER:
        *slot = (SimSlot){
            .offset = (uint32_t)(linker->linked->first_registers[op->function] + operand->index),
            .bytes = lane_bytes(ptx_type_bytes(function->registers.items[operand->index].type)),
            .negated = operand->negated,
        };
        break;
    case PTX_OPERAND_VARIABLE:
        *slot =
            sim_constant(linker, bytes, variable_address(linker, operand->index) + operand->value);
        break;
    case PTX_OPERAND_INTEGER:
    case PTX_OPERAND_SINGLE:
    case PTX_OPERAND_DOUBLE:
        *slot = sim_constant(linker, bytes, literal_bits(operand, bytes));
        break;
    default: return false;
    }
    return slot->bytes == bytes || (wanted.may_be_wider && bytes && slot->bytes == 8);
}

static bool add(Linker *linker, SimOp *op, const PtxOperand *operand, Wanted wanted) {
    if (wanted.is_result)
        return op->out_count < SIM_MOST_OUTS &&
               to_slot(linker, op, operand, wanted, &op->out[op->out_count++]);
    return op->in_count < SIM_MOST_INS &&
           to_slot(linker, op, operand, wanted, &op->in[op->in_count++]);
}

bool sim_bind_input(Linker *linker, SimOp *op, const PtxOperand *operand, int bytes) {
    return add(linker, op, operand, (Wanted){.bytes = bytes});
}

static bool add_list(Linker *linker, SimOp *op, const PtxOperand *list, int count, Wanted wanted) {
    if (list->kind != PTX_OPERAND_LIST)
        return count == 1 && add(linker, op, list, wanted);
    for (int i = 0; i < list->count; i++)
        if (!add(linker, op, &list->items[i], wanted))
            return false;
    return list->count == count;
}

static int vector_length(const PtxInstruction *instruction) {
    return instruction->modifiers & PTX_MOD(V4) ? 4 : instruction->modifiers & PTX_MOD(V2) ? 2 : 1;
}

// Binds an access to a parameter by its name. The bounds are checked here, once, so the operation
// needs no access check when it runs.
static bool add_named_param(Linker *linker, SimOp *op, const PtxOperand *address) {
    const PtxVariable *variable = &linker->module->ptx->variables.items[address->index];
    bool of_kernel = home_of(linker, address->index) == PTX_SPACE_PARAM;
    if (variable->space != PTX_SPACE_PARAM || address->value > variable->size ||
        op->width > variable->size - address->value || op->access == SIM_ATOMIC ||
        (of_kernel && op->access == SIM_STORE))
        return false;
    op->step = of_kernel                ? linker->signatures->load_kernel_param
               : op->access == SIM_LOAD ? linker->signatures->load_call_param
                                        : linker->signatures->store_call_param;
    op->access = SIM_NO_ACCESS;
    op->space = of_kernel ? PTX_SPACE_PARAM : PTX_SPACE_LOCAL;
    op->displacement = sim_variable_offset(linker, address->index) + address->value;
    op->in[op->in_count++] = op->guard;
    return true;
}

static bool add_address(Linker *linker, SimOp *op, const PtxOperand *address) {
    const PtxInstruction *source = op->source;
    op->access = source->opcode == PTX_LD || source->opcode == PTX_LDU ? SIM_LOAD
                 : source->opcode == PTX_ST                            ? SIM_STORE
                                                                       : SIM_ATOMIC;
    op->space = ptx_space_of(source->modifiers);
    op->items = (uint8_t)vector_length(source);
    op->width = (uint32_t)(ptx_type_bytes(source->type) * op->items);
    if (address->kind == PTX_OPERAND_REGISTER) {
        op->displacement = address->value;
        return add(linker, op, address, (Wanted){.bytes = 4, .may_be_wider = true});
    }
    if (address->kind != PTX_OPERAND_VARIABLE)
        return add(linker, op, address, (Wanted){.bytes = 8});
    if (op->space == PTX_SPACE_PARAM)
        return add_named_param(linker, op, address);
    if (linker->copies[address->index])
        return false;
    uint64_t base = variable_address(linker, address->index);
    bool needs_window = op->space == PTX_SPACE_GENERIC && base <= UINT32_MAX;
    op->displacement = address->value;
    op->in[op->in_count++] = sim_constant(linker, 8, needs_window ? base | SIM_WINDOW : base);
    return true;
}

// texture = "[" handle "," "{" (layer ",")? x ("," y ("," z)?)? ("," unused)? "}" "]"
static bool add_texture(Linker *linker, SimOp *op, const PtxOperand *texture) {
    op->access = SIM_LOAD;
    op->space = PTX_SPACE_GLOBAL;
    op->width = 4;
    PtxModifiers how = op->source->modifiers;
    return texture->kind == PTX_OPERAND_LIST && texture->count == 2 &&
           add(linker, op, &texture->items[0], (Wanted){.bytes = 8}) &&
           add_list(linker, op, &texture->items[1],
                    how & (PTX_MOD(THREE_D) | PTX_MOD(A2D)) ? 4
                    : how & (PTX_MOD(TWO_D) | PTX_MOD(A1D)) ? 2
                                                            : 1,
                    (Wanted){.bytes = 4});
}

static bool add_matrix(Linker *linker, SimOp *op, const PtxOperand *address) {
    op->in[op->in_count++] = (SimSlot){.offset = SINK_REGISTER, .bytes = 8};
    op->in[op->in_count++] = (SimSlot){.offset = SPARE_REGISTER, .bytes = 8};
    bool fine = add_address(linker, op, address);
    op->access = op->source->modifiers & PTX_MOD(LOAD) ? SIM_LOAD : SIM_STORE;
    Fragment fragment = fragment_moved(op->source);
    op->width = (uint32_t)fragment_width(&fragment);
    return fine;
}

static bool add_fragment(Linker *linker, SimOp *op, const PtxOperand *list, Fragment fragment,
                         bool is_result) {
    return fragment.registers && add_list(linker, op, list, fragment.registers,
                                          (Wanted){.bytes = MAX(fragment.bytes, 4),
                                                   .may_be_wider = false,
                                                   .is_result = is_result});
}

static bool add_operand(Linker *linker, SimOp *op, const PtxOperand *operand, char letter,
                        bool is_result) {
    int bytes = ptx_type_bytes(op->source->type);
    switch (letter) {
    case 't':
        return add(linker, op, operand,
                   (Wanted){.bytes = bytes, .may_be_wider = false, .is_result = is_result});
    case 'T':
        return add(linker, op, operand,
                   (Wanted){.bytes = bytes, .may_be_wider = true, .is_result = is_result});
    case 'w':
        return add(linker, op, operand,
                   (Wanted){.bytes = 2 * bytes, .may_be_wider = false, .is_result = is_result});
    case 'u':
        return add(linker, op, operand,
                   (Wanted){.bytes = 4, .may_be_wider = false, .is_result = is_result});
    case 'p':
        return add(linker, op, operand,
                   (Wanted){.bytes = 0, .may_be_wider = false, .is_result = is_result});
    case 'S':
        return add(
            linker, op, operand,
            (Wanted){.bytes = ptx_type_bytes(op->source->source_type), .may_be_wider = true});
    case 'V':
        return add_list(linker, op, operand, vector_length(op->source),
                        (Wanted){.bytes = bytes, .may_be_wider = true, .is_result = is_result});
    case 'k':
        return (operand->count == 2 || operand->count == 4) && bytes >= operand->count &&
               add_list(linker, op, operand, operand->count,
                        (Wanted){.bytes = bytes / operand->count,
                                 .may_be_wider = false,
                                 .is_result = is_result});
    case 's':
        return add(linker, op, operand, (Wanted){.bytes = ptx_type_bytes(op->source->source_type)});
    case 'l': return add(linker, op, operand, (Wanted){.bytes = 8});
    case '-': return true;
    case 'F': return add_fragment(linker, op, operand, fragment_moved(op->source), is_result);
    case 'A':
    case 'B':
    case 'C':
    case 'D':
        return add_fragment(linker, op, operand,
                            fragment_of(op->source, (MatrixRole)(letter - 'A')), is_result);
    case 'm': return add_matrix(linker, op, operand);
    case 'x': return add_texture(linker, op, operand);
    default: return add_address(linker, op, operand);
    }
}

static bool add_operands(Linker *linker, SimOp *op, const char *shape) {
    const PtxOperand *operand = op->source->operands;
    const PtxOperand *end = operand + op->source->operand_count;
    for (const char *letter = shape; *letter; letter++) {
        if (*letter == '=' || *letter == '|')
            continue;
        if (operand == end)
            return false;
        bool is_result = strchr(letter, '=') != NULL;
        bool is_pair = letter[1] == '|' && operand->count == 2;
        if (!add_operand(linker, op, is_pair ? operand->items : operand, *letter, is_result) ||
            (is_pair && !add_operand(linker, op, &operand->items[1], 'p', true)))
            return false;
        operand++;
    }
    bool needs_all_lanes = op->source->opcode == PTX_WMMA || op->source->opcode == PTX_MMA;
    return operand == end &&
           (!needs_all_lanes ||
            add(linker, op, &(PtxOperand){.kind = PTX_OPERAND_INTEGER, .value = ~0U},
                (Wanted){.bytes = 4}));
}

static bool has_type(uint32_t types, PtxType type) {
    return type == PTX_NO_TYPE ? types == 0 : types >> type & 1;
}

static bool fits(const SimSignature *signature, const PtxInstruction *instruction,
                 PtxModifiers modifiers) {
    return signature->opcode == instruction->opcode &&
           has_type(signature->types, instruction->type) &&
           has_type(signature->source_types, instruction->source_type) &&
           (modifiers & ~signature->optional) == signature->required;
}

bool sim_bind_guard(Linker *linker, SimOp *op) {
    SimSlot guard;
    if (op->source->guard.kind == PTX_OPERAND_SINK)
        return true;
    if (!to_slot(linker, op, &op->source->guard, (Wanted){0}, &guard))
        return false;
    op->guard = guard;
    return true;
}

static bool bind_signature(Linker *linker, SimOp *op, PtxModifiers modifiers) {
    for (int table = 0; table < COUNT_OF(linker->signatures->tables); table++)
        for (const SimSignature *signature = linker->signatures->tables[table]; signature->shape;
             signature++) {
            if (!fits(signature, op->source, modifiers))
                continue;
            SimOp bound = *op;
            bound.step = signature->step;
            bound.control = signature->control;
            if (add_operands(linker, &bound, signature->shape)) {
                *op = bound;
                return true;
            }
        }
    return false;
}

// Binds an instruction that has .ftz, .sat, .relu or a directed rounding. It uses the signature
// that rounds to nearest, and wraps that signature's step in sim_step_adjusted.
static bool bind_adjusted(Linker *linker, SimOp *op) {
    const PtxInstruction *source = op->source;
    PtxModifiers directed = PTX_MOD(RZ) | PTX_MOD(RM) | PTX_MOD(RP);
    PtxModifiers plain =
        source->modifiers & ~(directed | PTX_MOD(FTZ) | PTX_MOD(SAT) | PTX_MOD(RELU));
    bool has_floats = ptx_type_is_float(source->type) || ptx_type_is_float(source->source_type);
    if (!has_floats ||
        !bind_signature(linker, op, plain | (source->modifiers & directed ? PTX_MOD(RN) : 0)))
        return false;
    op->plain = op->step;
    op->step = sim_step_adjusted;
    return op->control == SIM_PLAIN && !op->access && op->out_count &&
           op->in_count <= SIM_MOST_ADJUSTED;
}

static bool is_stack_pointer(const PtxFunction *function, const PtxOperand *operand) {
    return operand->kind == PTX_OPERAND_REGISTER &&
           strcmp(function->registers.items[operand->index].name, "%SP") == 0;
}

// Returns the address of the local array that `add %rd, %SP, offset` points to, or 0. PTX packs all
// of a function's arrays into one variable. The -G form starts each use of an array with such an
// add, so the array can be given a region and bounds of its own.
static uint64_t local_array_address(Linker *linker, const SimOp *op) {
    const PtxFunction *function = &linker->module->ptx->functions.items[op->function];
    const PtxOperand *operands = op->source->operands;
    SimKernel *linked = linker->linked;
    if (op->source->opcode != PTX_ADD || op->source->operand_count != 3 ||
        !is_stack_pointer(function, &operands[1]) || operands[2].kind != PTX_OPERAND_INTEGER)
        return 0;
    for (const PtxLocal *local = function->locals.items;
         local < function->locals.items + function->locals.count; local++) {
        const PtxHome *home = local->homes;
        if (!local->shape.dim_count || !local->home_count || home->is_register ||
            home->offset != operands[2].value || linker->copies[home->index])
            continue;
        const PtxVariable *whole = &linker->module->ptx->variables.items[home->index];
        uint64_t size = (uint64_t)local->shape.bytes;
        for (int i = 0; i < local->shape.dim_count; i++)
            size = MIN(size * (uint64_t)local->shape.dims[i], UINT32_MAX);
        if (whole->space != PTX_SPACE_LOCAL || !size || home->offset + size > whole->size)
            continue;
        for (int i = 0; i < linked->variables.count; i++)
            if (linked->variables.items[i].name == local->name)
                return linked->variables.items[i].address | SIM_WINDOW;
        SimRegion region = {
            .name = local->name,
            .space = PTX_SPACE_LOCAL,
            .address = sim_variable_address(linked->variables.count),
            .size = (uint32_t)size,
            .offset = sim_variable_offset(linker, home->index) + home->offset,
            .shape = local->shape,
        };
        *ARRAY_PUSH(&linked->variables) = region;
        return region.address | SIM_WINDOW;
    }
    return 0;
}

// Binds the moves whose value must be computed: a read of a special register that is not stored, or
// the address of a local variable.
static bool bind_move(Linker *linker, SimOp *op) {
    const PtxInstruction *source = op->source;
    uint64_t array = local_array_address(linker, op);
    const PtxOperand *from = source->operands + 1;
    bool is_move = source->opcode == PTX_MOV && source->operand_count == 2;
    if (is_move && from->kind == PTX_OPERAND_SPECIAL && from->index >= PTX_KEPT_SPECIALS &&
        from->index < PTX_ENVREG1) {
        op->step = linker->signatures->read_special;
        op->target = (uint32_t)from->index;
        linker->linked->reads_clock |= from->index <= PTX_GLOBALTIMER_LO;
    } else if (array) {
        op->step = linker->signatures->find_local;
        op->displacement = array;
    } else if (is_move && from->kind == PTX_OPERAND_VARIABLE && linker->copies[from->index]) {
        op->step = linker->signatures->find_local;
        op->displacement = variable_address(linker, from->index) + from->value;
        op->width = size_of(linker, from->index) / (uint32_t)linker->copies[from->index];
        op->in[op->in_count++] = sim_added_register(linker, op->function, DEPTH_REGISTER);
    }
    return op->step && source->type > PTX_PRED &&
           add_operand(linker, op, source->operands, 't', true);
}

bool sim_bind(Linker *linker, SimOp *op) {
    SimOp move = *op;
    if (!bind_move(linker, &move))
        return !move.step &&
               (bind_signature(linker, op, op->source->modifiers) || bind_adjusted(linker, op));
    *op = move;
    return true;
}
