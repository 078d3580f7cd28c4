// Links calls: direct, indirect and recursive. It also links jumps through a table. Such a jump,
// like an indirect call, becomes a series of tests, one for each possible target.
#include "sim/linker.h"

#include "sim/printing.h"

#include <stdlib.h>

enum { STACK_BYTES = 64 * 1024, LEAST_DEPTH = 16, MOST_DEPTH = 1024 };

// call = ("(" results ")" ",")? target ("," "(" arguments ")")? ("," prototype)?
typedef struct {
    PtxOperand results, target, arguments;
} Call;

static Call read_call(const PtxInstruction *instruction) {
    Call call = {0};
    const PtxOperand *operand = instruction->operands;
    const PtxOperand *end = operand + instruction->operand_count;
    if (operand < end && operand->kind == PTX_OPERAND_LIST)
        call.results = *operand++;
    if (operand < end)
        call.target = *operand++;
    if (operand < end && operand->kind == PTX_OPERAND_LIST)
        call.arguments = *operand;
    return call;
}

static bool passes(const PtxModule *ptx, PtxOperand list, int first, int count) {
    for (int i = 0; i < list.count && list.count == count; i++)
        if (list.items[i].kind != PTX_OPERAND_VARIABLE ||
            ptx->variables.items[list.items[i].index].space != PTX_SPACE_PARAM ||
            ptx->variables.items[list.items[i].index].size != ptx->variables.items[first + i].size)
            return false;
    return list.count == count;
}

static bool takes(const PtxModule *ptx, const PtxFunction *callee, const Call *call) {
    return !callee->is_kernel &&
           passes(ptx, call->arguments, callee->first_param, callee->param_count) &&
           passes(ptx, call->results, callee->first_result, callee->result_count);
}

int sim_next_callee(const PtxModule *ptx, const PtxInstruction *instruction, int after) {
    if (instruction->opcode != PTX_CALL)
        return -1;
    Call call = read_call(instruction);
    bool is_direct = call.target.kind == PTX_OPERAND_FUNCTION;
    int end = is_direct ? call.target.index + 1 : ptx->functions.count;
    for (int i = MAX(after + 1, is_direct ? call.target.index : 0); i < end; i++) {
        const PtxFunction *callee = &ptx->functions.items[i];
        if ((is_direct || callee->is_pointed_to) && callee->is_defined && takes(ptx, callee, &call))
            return i;
    }
    return -1;
}

static bool calls_itself(const PtxModule *ptx, int function) {
    bool *is_reached = memory_alloc((size_t)ptx->functions.count, sizeof *is_reached);
    ARRAY(int) queue = {0};
    *ARRAY_PUSH(&queue) = function;
    for (int next = 0; next < queue.count && !is_reached[function]; next++) {
        const PtxFunction *caller = &ptx->functions.items[queue.items[next]];
        for (int i = 0; i < caller->code.count; i++)
            for (int callee = -1;
                 (callee = sim_next_callee(ptx, &caller->code.items[i], callee)) >= 0;) {
                if (!is_reached[callee])
                    *ARRAY_PUSH(&queue) = callee;
                is_reached[callee] = true;
            }
    }
    bool does = is_reached[function];
    free(queue.items);
    free(is_reached);
    return does;
}

// The local variable whose address an instruction takes, or -1.
static int local_named_by(const PtxModule *ptx, const PtxInstruction *instruction) {
    const PtxOperand *from = instruction->operands + 1;
    return instruction->opcode == PTX_MOV && instruction->operand_count == 2 &&
                   from->kind == PTX_OPERAND_VARIABLE &&
                   ptx->variables.items[from->index].space == PTX_SPACE_LOCAL
               ? from->index
               : -1;
}

void sim_plan_frame(Linker *linker, int index) {
    const PtxModule *ptx = linker->module->ptx;
    const PtxFunction *function = &ptx->functions.items[index];
    if (function->is_kernel || !calls_itself(ptx, index))
        return;
    SimFrame *frame = &linker->linked->frames[index];
    frame->params = linker->linked->local_bytes;
    for (int i = 0; i < function->param_count; i++)
        sim_variable_offset(linker, function->first_param + i);
    frame->param_bytes = linker->linked->local_bytes - frame->params;
    uint64_t bytes = frame->param_bytes + sizeof(uint32_t);
    uint64_t locals = 0;
    for (int i = 0; i < function->registers.count; i++)
        bytes += ptx_type_bytes(function->registers.items[i].type) > 4 ? 8 : 4;
    for (int i = 0; i < function->code.count; i++) {
        int local = local_named_by(ptx, &function->code.items[i]);
        locals += local < 0 ? 0 : ptx->variables.items[local].size;
    }
    frame->most_depth = (int)CLAMP(STACK_BYTES / (bytes + locals), LEAST_DEPTH, MOST_DEPTH);
    frame->bytes = (uint32_t)MIN(bytes, 1U << 24);
    frame->stack = linker->linked->stack_bytes;
    linker->linked->stack_bytes =
        MIN(frame->stack + frame->bytes * (uint32_t)frame->most_depth, 1U << 30);
    for (int i = 0; i < function->code.count; i++) {
        int local = local_named_by(ptx, &function->code.items[i]);
        if (local >= 0 && linker->linked->variable_offsets[local] < 0)
            linker->copies[local] = frame->most_depth + 1;
    }
}

SimSlot sim_added_register(const Linker *linker, int function, int which) {
    int registers = linker->module->ptx->functions.items[function].registers.count;
    return (SimSlot){.offset =
                         (uint32_t)(linker->linked->first_registers[function] + registers + which),
                     .bytes = 4};
}

static SimOp *add_glue(Linker *linker, SimOp op, SimStep step) {
    op.step = step;
    op.is_glue = true;
    SimOp *added = ARRAY_PUSH(&linker->linked->ops);
    *added = op;
    return added;
}

static void emit_copy(Linker *linker, SimOp op, int from, int to) {
    op.displacement = sim_variable_offset(linker, from);
    op.target = sim_variable_offset(linker, to);
    op.width = linker->module->ptx->variables.items[from].size;
    add_glue(linker, op, linker->signatures->copy_call_param);
}

// Saves one lane's registers and parameters of a function to its stack frame, or restores them.
static void move_frame(const SimOp *op, SimWarp *warp, int lane, uint32_t depth, bool saves) {
    const SimKernel *linked = warp->block->launch->linked;
    const SimFrame *frame = &linked->frames[op->target];
    uint8_t *params = sim_local(warp, lane) + frame->params;
    uint8_t *kept = warp->block->stacks + frame->stack + (size_t)depth * frame->bytes +
                    ((size_t)warp->index * WARP_SIZE + (size_t)lane) * linked->stack_bytes;
    memcpy(saves ? kept : params, saves ? params : kept, frame->param_bytes);
    kept += frame->param_bytes;
    const SimSlot *slot = linked->registers + linked->first_registers[op->target];
    for (int i = 0; i <= linked->module->functions.items[op->target].registers.count; i++, slot++) {
        if (!slot->offset) // the register is never used
            continue;
        uint64_t value = saves ? sim_lane_value(warp, *slot, lane) : 0;
        size_t bytes = MAX(slot->bytes, 4U);
        memcpy(saves ? (void *)kept : &value, saves ? (void *)&value : kept, bytes);
        if (!saves)
            sim_set_lane(warp, *slot, lane, value);
        kept += bytes;
    }
}

static bool push_frame(const SimOp *op, SimWarp *warp, SimLanes lanes) {
    uint32_t *depths = sim_slot(warp, op->in[0]);
    FOR_LANES (lane, lanes) {
        if (depths[lane] >= (uint32_t)warp->block->launch->linked->frames[op->target].most_depth)
            return sim_warp_fault(warp, SIM_FAULT_TOO_DEEP, op, 1U << lane);
        move_frame(op, warp, lane, depths[lane]++, true);
    }
    return true;
}

static bool pop_frame(const SimOp *op, SimWarp *warp, SimLanes lanes) {
    uint32_t *depths = sim_slot(warp, op->in[0]);
    FOR_LANES (lane, lanes)
        move_frame(op, warp, lane, --depths[lane], false);
    return true;
}

static void emit_frame_move(Linker *linker, SimOp op, int callee, SimStep step) {
    op.target = (uint32_t)callee;
    op.in[op.in_count++] = sim_added_register(linker, callee, DEPTH_REGISTER);
    if (linker->linked->frames[callee].most_depth)
        add_glue(linker, op, step);
}

static void emit_direct(Linker *linker, SimOp op, const Call *call, int index) {
    const PtxFunction *callee = &linker->module->ptx->functions.items[index];
    emit_frame_move(linker, op, index, push_frame);
    for (int i = 0; i < call->arguments.count; i++)
        emit_copy(linker, op, call->arguments.items[i].index, callee->first_param + i);
    SimOp *jump = ARRAY_PUSH(&linker->linked->ops);
    *jump = op;
    jump->control = SIM_CALL;
    jump->displacement = (uint64_t)index;
    jump->out[jump->out_count++] = sim_added_register(linker, index, RETURN_REGISTER);
    for (int i = 0; i < call->results.count; i++)
        emit_copy(linker, op, callee->first_result + i, call->results.items[i].index);
    emit_frame_move(linker, op, index, pop_frame);
}

static bool test_equal(const SimOp *op, SimWarp *warp, SimLanes lanes) {
    FOR_LANES (lane, lanes)
        sim_set_lane(warp, op->out[0], lane,
                     sim_lane_value(warp, op->in[0], lane) == op->displacement);
    return true;
}

// Appends a jump for the lanes in which `test`'s input equals `value` or, without `is_equal`, for
// the other lanes.
static SimOp *emit_jump_if(Linker *linker, SimOp test, uint64_t value, bool is_equal) {
    SimOp jump = test;
    test.displacement = value;
    test.out[test.out_count++] = jump.guard = (SimSlot){.offset = SPARE_REGISTER};
    add_glue(linker, test, test_equal);
    jump.guard.negated = !is_equal;
    jump.control = SIM_JUMP;
    jump.in_count = 0;
    return add_glue(linker, jump, NULL);
}

// Compares the function pointer with each possible callee in turn. A pointer that matches none
// traps.
static void emit_indirect(Linker *linker, SimOp op, SimOp test, const Call *call) {
    const PtxModule *ptx = linker->module->ptx;
    SimKernel *linked = linker->linked;
    int first = linked->ops.count;
    op.target = SIM_NOT_LINKED_YET;
    for (int callee = -1; (callee = sim_next_callee(ptx, op.source, callee)) >= 0;) {
        if (linker->functions[callee].state == FUNCTION_UNSEEN)
            continue;
        emit_jump_if(linker, test, sim_function_address(&ptx->functions.items[callee]), false);
        int skip = linked->ops.count - 1;
        emit_direct(linker, op, call, callee);
        add_glue(linker, op, NULL)->control = SIM_JUMP;
        linked->ops.items[skip].target = (uint32_t)linked->ops.count;
    }
    add_glue(linker, op, NULL)->control = SIM_TRAP;
    for (SimOp *jump = &linked->ops.items[first]; jump < linked->ops.items + linked->ops.count;
         jump++)
        if (jump->control == SIM_JUMP && jump->target == SIM_NOT_LINKED_YET)
            jump->target = (uint32_t)linked->ops.count;
}

// Appends a call of vprintf or __assertfail. The operation's inputs are the offsets in local memory
// of the arguments, and then of the result.
static bool emit_external(Linker *linker, SimOp op, const Call *call) {
    const PtxModule *ptx = linker->module->ptx;
    const PtxFunction *callee = &ptx->functions.items[call->target.index];
    SimStep step = takes(ptx, callee, call) ? sim_external_step(ptx, callee) : NULL;
    if (!step)
        return false;
    for (int i = 0; i < call->arguments.count + call->results.count; i++) {
        const PtxOperand *passed =
            i < call->arguments.count ? &call->arguments.items[i] : call->results.items;
        op.in[op.in_count++] = sim_constant(linker, 4, sim_variable_offset(linker, passed->index));
    }
    op.step = step;
    *ARRAY_PUSH(&linker->linked->ops) = op;
    linker->linked->prints = true;
    return true;
}

bool sim_emit_call(Linker *linker, SimOp op) {
    const PtxModule *ptx = linker->module->ptx;
    Call call = read_call(op.source);
    bool is_guarded = op.source->guard.kind != PTX_OPERAND_SINK;
    if (call.target.kind != PTX_OPERAND_FUNCTION) {
        SimOp test = op;
        if (is_guarded || !sim_bind_input(linker, &test, &call.target, 8))
            return false;
        emit_indirect(linker, op, test, &call);
        return true;
    }
    int callee = sim_next_callee(ptx, op.source, -1);
    if (callee < 0)
        return emit_external(linker, op, &call);
    if (linker->functions[callee].state == FUNCTION_UNSEEN ||
        (is_guarded && linker->linked->frames[callee].most_depth))
        return false;
    emit_direct(linker, op, &call, callee);
    return true;
}

// As with a plain branch, each jump's target is the index of a PTX instruction, until link.c turns
// it into the index of an operation.
bool sim_emit_switch(Linker *linker, SimOp op) {
    const PtxOperand *operands = op.source->operands;
    if (op.source->operand_count != 2 || op.source->guard.kind != PTX_OPERAND_SINK ||
        !operands[1].count || operands[1].items[0].kind != PTX_OPERAND_LABEL ||
        !sim_bind_input(linker, &op, &operands[0], 4))
        return false;
    for (int i = 0; i < operands[1].count; i++) {
        SimOp *jump = emit_jump_if(linker, op, (uint64_t)i, true);
        jump->target = (uint32_t)operands[1].items[i].index;
        jump->is_glue = false;
    }
    op.in_count = 0;
    add_glue(linker, op, NULL)->control = SIM_TRAP;
    return true;
}

void sim_finish_calls(Linker *linker) {
    SimOp *ops = linker->linked->ops.items;
    for (SimOp *op = ops; op < ops + linker->linked->ops.count; op++) {
        if (op->control != SIM_CALL)
            continue;
        if (op->target == SIM_NOT_LINKED_YET)
            op->target = linker->functions[op->displacement].entry;
        op->target_rank = ops[op->target].rank;
    }
}
