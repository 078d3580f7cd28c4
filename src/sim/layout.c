// Lays a kernel and the functions that it calls out as one array of operations, with each callee
// before its callers. An *operation* is an instruction that is ready to run, and its index is its
// *pc*.
//
// A function from CUDA's own headers is laid out again for each call. Its own lines would mean
// nothing to the user, so each copy takes the line of its call.
#include "sim/linker.h"

#include <stdlib.h>

// A function that is reached only through more nested calls than this is left out.
enum { MOST_CALL_DEPTH = 256 };

// Once the kernel has this many operations, library functions are no longer copied.
enum { MOST_OPS_WITH_COPIES = 100000 };

// A predicate has a bit for each lane, so its size in bytes a lane is given as 0.
enum { PREDICATE_BYTES = 0 };

// Appends the operations for an instruction, given its blank operation, which has no operands yet.
// Returns false, and appends nothing, if the instruction is not supported.
static bool emit_supported(Linker *linker, SimOp op) {
    const PtxInstruction *source = op.source;
    if (!sim_bind_guard(linker, &op))
        return false;
    if (source->opcode == PTX_CALL)
        return sim_emit_call(linker, op);
    if (source->opcode == PTX_BRX)
        return sim_emit_switch(linker, op);

    if (source->opcode == PTX_BRA) {
        op.control = SIM_JUMP;
        op.target = (uint32_t)source->operands[0].index;
    } else if (source->opcode == PTX_RET && !sim_function(linker, op.function)->is_kernel) {
        op.control = SIM_RETURN;
        op.in[op.in_count++] = sim_added_register(linker, op.function, RETURN_REGISTER);
    } else if (!sim_bind(linker, &op)) {
        return false;
    }
    *ARRAY_PUSH(&linker->linked->ops) = op;
    return true;
}

// Appends an operation that faults if any thread runs it.
static void emit_unsupported(Linker *linker, SimOp op) {
    sim_bind_guard(linker, &op); // if even the guard is not supported, it stays always true
    op.control = SIM_UNSUPPORTED;
    *ARRAY_PUSH(&linker->linked->ops) = op;
}

// Ends the present basic block with a jump to the operation that will come next. A warp runs a
// basic block in one go, and looks for lanes that can reconverge only between blocks. So without
// this jump, lanes that fall through to a label would run straight past those that have jumped
// there.
static void end_basic_block(SimKernel *linked, const SimOp *next) {
    SimOp jump = {
        .control = SIM_JUMP,
        .guard = next->guard,
        .target = (uint32_t)linked->ops.count + 1,
        .is_glue = true,
        .function = next->function,
        .source = next->source - 1, // it counts as part of the instruction before the label
        .place = next->place,
    };
    *ARRAY_PUSH(&linked->ops) = jump;
}

static void mark_labels(const PtxOperand *operands, int count, bool *is_target) {
    for (int i = 0; i < count; i++) {
        if (operands[i].kind == PTX_OPERAND_LABEL)
            is_target[operands[i].index] = true;
        mark_labels(operands[i].items, operands[i].count, is_target);
    }
}

// Returns, for each of a function's instructions, whether any jumps to it. The caller frees that.
static bool *find_jump_targets(const PtxFunction *function) {
    bool *is_target = memory_alloc((size_t)function->code.count, sizeof *is_target);
    for (int i = 0; i < function->code.count; i++) {
        const PtxInstruction *instruction = &function->code.items[i];
        mark_labels(instruction->operands, instruction->operand_count, is_target);
    }
    return is_target;
}

// Turns the targets of the jumps from `first` on from indices of instructions into pcs.
static void resolve_jumps(SimKernel *linked, int first, const uint32_t *pcs) {
    for (int pc = first; pc < linked->ops.count; pc++) {
        SimOp *op = &linked->ops.items[pc];
        if (op->control == SIM_JUMP && !op->is_glue)
            op->target = pcs[op->target];
    }
}

// Appends the operations of a function that is called at the source place `call`. For each of its
// instructions that is a call, `callee_entries` has the pc to go to.
static void emit_code(Linker *linker, int index, PtxPlace call, const uint32_t *callee_entries) {
    const PtxFunction *function = sim_function(linker, index);
    SimKernel *linked = linker->linked;
    int first = linked->ops.count;
    bool *is_target = find_jump_targets(function);
    uint32_t *pcs = memory_alloc((size_t)function->code.count, sizeof *pcs);

    for (int i = 0; i < function->code.count; i++) {
        SimSlot always_true = sim_constant(linker, PREDICATE_BYTES, true);
        SimOp blank = {
            .guard = always_true,
            .target = callee_entries[i],
            .function = index,
            .source = &function->code.items[i],
            .place = function->is_library ? call : function->code.items[i].place,
        };
        int last = linked->ops.count - 1;
        if (is_target[i] && last >= first && linked->ops.items[last].control == SIM_PLAIN)
            end_basic_block(linked, &blank);

        pcs[i] = (uint32_t)linked->ops.count;
        if (!emit_supported(linker, blank))
            emit_unsupported(linker, blank);
    }

    resolve_jumps(linked, first, pcs);
    free(pcs);
    free(is_target);
}

// Numbers a function's registers and gives it a stack if it needs one. Its copies share those.
static void reserve_storage(Linker *linker, int index) {
    const PtxFunction *function = sim_function(linker, index);
    linker->linked->first_registers[index] = linker->register_count;
    linker->register_count += function->registers.count + ADDED_REGISTERS;
    if (!function->is_kernel && sim_is_recursive(linker->module->ptx, index))
        sim_plan_frame(linker, index);
}

// Says whether a function that has been laid out should be laid out again, for another call.
static bool needs_copy(const Linker *linker, int index) {
    bool is_recursive = linker->linked->frames[index].most_depth > 0;
    return sim_function(linker, index)->is_library &&
           linker->functions[index].state == FUNCTION_LINKED && !is_recursive &&
           linker->linked->ops.count < MOST_OPS_WITH_COPIES;
}

static void lay_out_function(Linker *linker, int index, PtxPlace call, int depth);

// Lays out all that a function calls. Returns the entry of each instruction's callee, in an array
// that the caller frees. Only a call through a pointer has several callees. It is left with the
// last one's entry, and makes no use of it: sim_finish_calls gives each of its calls a target.
static uint32_t *lay_out_callees(Linker *linker, const PtxFunction *function, PtxPlace call,
                                 int depth) {
    const PtxModule *ptx = linker->module->ptx;
    uint32_t *entries = memory_alloc((size_t)function->code.count, sizeof *entries);
    for (int i = 0; i < function->code.count; i++) {
        const PtxInstruction *instruction = &function->code.items[i];
        PtxPlace place = function->is_library ? call : instruction->place;
        for (int callee = sim_next_callee(ptx, instruction, -1); callee >= 0;
             callee = sim_next_callee(ptx, instruction, callee)) {
            lay_out_function(linker, callee, place, depth + 1);
            entries[i] = linker->functions[callee].entry;
        }
    }
    return entries;
}

// Lays out a function that is called at the source place `call`, unless that has been done.
static void lay_out_function(Linker *linker, int index, PtxPlace call, int depth) {
    LinkedFunction *known = &linker->functions[index];
    bool is_new = known->state == FUNCTION_UNSEEN;
    if (depth > MOST_CALL_DEPTH || (!is_new && !needs_copy(linker, index)))
        return;

    if (is_new)
        reserve_storage(linker, index);
    *known = (LinkedFunction){.state = FUNCTION_OPEN, .entry = SIM_NOT_LINKED_YET};
    uint32_t *callee_entries = lay_out_callees(linker, sim_function(linker, index), call, depth);

    known->entry = (uint32_t)linker->linked->ops.count;
    emit_code(linker, index, call, callee_entries);
    free(callee_entries);

    // Ranking the operations fixes the order in which a warp's diverged lanes run them.
    sim_rank(linker, known->entry);
    if (linker->module->ptx->is_debug && is_new)
        sim_find_unset_registers(linker, known->entry);
    known->state = FUNCTION_LINKED;
}

void sim_lay_out(Linker *linker, int kernel) {
    lay_out_function(linker, kernel, (PtxPlace){0}, 0);
    sim_finish_calls(linker);
    linker->linked->entry = linker->functions[kernel].entry;
}
