// Lays a kernel and the functions that it calls out as one array of operations.
#include "sim/linker.h"

#include "base/text.h"
#include "sim/fault.h"

#include <stdlib.h>

enum { MOST_LOCAL_BYTES = 512 * 1024, MOST_PARAM_BYTES = 32764, MOST_CALL_DEPTH = 256 };
enum { MOST_OPS_WITH_COPIES = 100000 };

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
    } else if (source->opcode == PTX_RET &&
               !linker->module->ptx->functions.items[op.function].is_kernel) {
        op.control = SIM_RETURN;
        op.in[op.in_count++] = sim_added_register(linker, op.function, RETURN_REGISTER);
    } else if (!sim_bind(linker, &op)) {
        return false;
    }
    *ARRAY_PUSH(&linker->linked->ops) = op;
    return true;
}

static void mark_targets(const PtxOperand *operands, int count, bool *is_target) {
    for (const PtxOperand *operand = operands; operand < operands + count; operand++) {
        if (operand->kind == PTX_OPERAND_LABEL)
            is_target[operand->index] = true;
        if (operand->count)
            mark_targets(operand->items, operand->count, is_target);
    }
}

static void emit_code(Linker *linker, int index, PtxPlace call, const uint32_t *callees) {
    const PtxFunction *function = &linker->module->ptx->functions.items[index];
    SimKernel *linked = linker->linked;
    int first = linked->ops.count;
    bool *is_target = memory_alloc((size_t)function->code.count, sizeof *is_target);
    uint32_t *pcs = memory_alloc((size_t)function->code.count, sizeof *pcs);
    for (int i = 0; i < function->code.count; i++)
        mark_targets(function->code.items[i].operands, function->code.items[i].operand_count,
                     is_target);

    for (int i = 0; i < function->code.count; i++) {
        SimOp op = {.guard = sim_constant(linker, 0, 1),
                    .target = callees[i],
                    .function = index,
                    .source = &function->code.items[i],
                    .place = function->is_library ? call : function->code.items[i].place};
        int count = linked->ops.count;
        if (is_target[i] && count > first && linked->ops.items[count - 1].control == SIM_PLAIN)
            *ARRAY_PUSH(&linked->ops) = (SimOp){.control = SIM_JUMP,
                                                .guard = op.guard,
                                                .target = (uint32_t)count + 1,
                                                .is_glue = true,
                                                .function = index,
                                                .source = op.source - 1,
                                                .place = op.place};
        pcs[i] = (uint32_t)linked->ops.count;
        if (!emit_supported(linker, op)) {
            sim_bind_guard(linker, &op);
            op.control = SIM_UNSUPPORTED;
            *ARRAY_PUSH(&linked->ops) = op;
        }
    }
    for (int pc = first; pc < linked->ops.count; pc++) {
        SimOp *op = &linked->ops.items[pc];
        if (op->control == SIM_JUMP && !op->is_glue)
            op->target = pcs[op->target];
    }
    free(pcs);
    free(is_target);
}

void sim_link_function(Linker *linker, int index, PtxPlace call, int depth) {
    const PtxModule *ptx = linker->module->ptx;
    const PtxFunction *function = &ptx->functions.items[index];
    SimKernel *linked = linker->linked;
    LinkedFunction *known = &linker->functions[index];
    bool is_copied = function->is_library && known->state == FUNCTION_LINKED &&
                     !linked->frames[index].most_depth && linked->ops.count < MOST_OPS_WITH_COPIES;
    if (depth > MOST_CALL_DEPTH || (known->state != FUNCTION_UNSEEN && !is_copied))
        return;
    if (known->state == FUNCTION_UNSEEN) {
        linked->first_registers[index] = linker->register_count;
        linker->register_count += function->registers.count + ADDED_REGISTERS;
        sim_plan_frame(linker, index);
    }
    *known = (LinkedFunction){.state = FUNCTION_OPEN, .entry = SIM_NOT_LINKED_YET};
    uint32_t *callees = memory_alloc((size_t)function->code.count, sizeof *callees);
    for (int i = 0; i < function->code.count; i++) {
        const PtxInstruction *instruction = &function->code.items[i];
        for (int callee = -1; (callee = sim_next_callee(ptx, instruction, callee)) >= 0;) {
            sim_link_function(linker, callee, function->is_library ? call : instruction->place,
                              depth + 1);
            callees[i] = linker->functions[callee].entry;
        }
    }
    known->entry = (uint32_t)linked->ops.count;
    emit_code(linker, index, call, callees);
    sim_rank(linker, known->entry);
    if (ptx->is_debug && !is_copied)
        sim_find_unset_registers(linker, known->entry);
    known->state = FUNCTION_LINKED;
    free(callees);
}

static void spread_constants(const Linker *linker) {
    uint8_t *bank = linker->linked->constants = memory_alloc_aligned(linker->constant_bytes + 64);
    for (int i = 0; i < linker->constants.count; i++) {
        const Constant *constant = &linker->constants.items[i];
        void *lanes = bank + constant->slot.offset;
        for (int lane = 0; lane < WARP_SIZE; lane++) {
            if (constant->slot.bytes == 8)
                ((uint64_t *)lanes)[lane] = constant->value;
            else if (constant->slot.bytes == 4)
                ((uint32_t *)lanes)[lane] = (uint32_t)constant->value;
            else
                *(SimLanes *)lanes = constant->value ? ~0U : 0;
        }
    }
}

static bool within_limits(const SimKernel *linked, Error *error) {
    const char *name = linked->kernel->name;
    if (linked->variables.count > SIM_MOST_VARIABLES)
        return error_set(error, ERROR_UNSUPPORTED, "%s has %d shared and local variables, limit %d",
                         name, linked->variables.count, SIM_MOST_VARIABLES);
    if (linked->local_bytes + linked->stack_bytes > MOST_LOCAL_BYTES ||
        linked->param_bytes > MOST_PARAM_BYTES || linked->shared_bytes > SIM_MOST_SHARED_BYTES)
        return error_set(error, ERROR_UNSUPPORTED,
                         "%s is over a limit: %s of local memory, %s of shared, %s of parameters",
                         name, text_bytes(MOST_LOCAL_BYTES).s, text_bytes(SIM_MOST_SHARED_BYTES).s,
                         text_bytes(MOST_PARAM_BYTES).s);
    return true;
}

static const SimSignatures *choose_signatures(SimCode code) {
#ifdef __x86_64__
    bool has_avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
                    __builtin_cpu_supports("bmi2");
    if (code == SIM_FASTEST_CODE && has_avx2 && __builtin_cpu_supports("avx512vl") &&
        __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw"))
        return &sim_signatures_avx512;
    if (code != SIM_PORTABLE_CODE && has_avx2)
        return &sim_signatures_avx2;
#endif
    (void)code;
    return &sim_signatures_portable;
}

SimKernel *sim_link(const SimModule *module, const char *kernel, SimCode code, Error *error) {
    const PtxModule *ptx = module->ptx;
    int index = ptx_find_function(ptx, kernel);
    if (index < 0 || !ptx->functions.items[index].is_kernel ||
        !ptx->functions.items[index].is_defined) {
        error_set(error, ERROR_UNKNOWN_NAME, "there is no kernel %s", kernel);
        return NULL;
    }
    SimKernel *linked = memory_alloc(1, sizeof *linked);
    *linked = (SimKernel){.module = ptx, .kernel = &ptx->functions.items[index]};
    Linker linker = {
        .module = module,
        .signatures = choose_signatures(code),
        .linked = linked,
        .functions = memory_alloc((size_t)ptx->functions.count, sizeof(LinkedFunction)),
        .regions = memory_alloc((size_t)ptx->variables.count, sizeof(int)),
        .copies = memory_alloc((size_t)ptx->variables.count, sizeof(int)),
        .register_count = FIRST_REGISTER,
    };
    linked->frames = memory_alloc((size_t)ptx->functions.count, sizeof(SimFrame));
    linked->first_registers = memory_alloc((size_t)ptx->functions.count, sizeof(int));
    linked->variable_offsets = memory_alloc((size_t)ptx->variables.count, sizeof(int));
    for (int i = 0; i < ptx->variables.count; i++)
        linker.regions[i] = linked->variable_offsets[i] = -1;
    for (int i = 0; i < linked->kernel->param_count; i++)
        sim_variable_offset(&linker, linked->kernel->first_param + i);

    sim_link_function(&linker, index, (PtxPlace){0}, 0);
    sim_finish_calls(&linker);
    linked->entry = linker.functions[index].entry;
    linked->local_bytes = ROUND_UP(linked->local_bytes, 16U);
    sim_find_ordering(&linker);
    sim_find_invariants(&linker);
    sim_find_dots(&linker);
    sim_find_merges(&linker);
    sim_find_steering(&linker);
    sim_place_registers(&linker);
    spread_constants(&linker);
    for (SimOp *op = linked->ops.items; op < linked->ops.items + linked->ops.count; op++)
        op->pattern = op->access ? linked->pattern_count++ : 0;
    for (int axis = 0; axis < 3; axis++)
        linked->block_axes |= (unsigned)sim_reads_special(linked, PTX_CTAID_X + axis) << axis;

    free(linker.constants.items);
    free(linker.regions);
    free(linker.copies);
    free(linker.functions);
    if (within_limits(linked, error))
        return linked;
    sim_kernel_free(linked);
    return NULL;
}

bool sim_reads_special(const SimKernel *linked, PtxSpecial special) {
    for (const SimOp *op = linked->ops.items; op < linked->ops.items + linked->ops.count; op++)
        for (int i = 0; i < op->in_count; i++)
            if (op->in[i].bank == SIM_BANK_REGISTERS &&
                op->in[i].offset == linked->registers[special].offset)
                return true;
    return false;
}

void sim_kernel_free(SimKernel *linked) {
    if (!linked)
        return;
    for (int pc = linked->ops.count - 1; pc >= 0; pc--)
        if (linked->ops.items[pc].starts_dot)
            free(linked->ops.items[pc].dot);
    free(linked->ops.items);
    free(linked->variables.items);
    free(linked->unset_registers.items);
    free(linked->roots.items);
    free(linked->constants);
    free(linked->registers);
    free(linked->first_registers);
    free(linked->frames);
    free(linked->variable_offsets);
    free(linked);
}
