// Links calls, and jumps through a table. Each becomes several operations, and those that the
// linker adds to the instruction's own are called *glue*.
//
// A call copies its arguments to the callee's parameters, jumps there, and then copies the results
// back. A call through a pointer, like a jump through a table, becomes a series of tests, one for
// each possible target. So every edge of the control-flow graph is known, and flow.c can give it a
// *rank*, which decides the order in which a warp's diverged lanes run.
//
// The functions here take an operation by value. It is the instruction's blank operation, with its
// source, its place and its guard, and each operation that they append is a copy of it. A *step* is
// the C function that carries an operation out. A jump or a trap has NULL, since the warp carries
// those out itself.
#include "sim/linker.h"

#include "sim/printing.h"

// Appends an operation as glue. The result is valid until the next operation is appended.
static SimOp *add_glue(Linker *linker, SimOp op, SimStep step) {
    op.step = step;
    op.is_glue = true;
    SimOp *added = ARRAY_PUSH(&linker->linked->ops);
    *added = op;
    return added;
}

// Appends a copy from one parameter variable to another.
static void emit_copy(Linker *linker, SimOp op, int from, int to) {
    op.displacement = sim_variable_offset(linker, from);
    op.target = sim_variable_offset(linker, to);
    op.width = sim_variable(linker, from)->size;
    add_glue(linker, op, linker->signatures->copy_call_param);
}

// Appends a push or a pop of the callee's frame, if the callee is recursive.
static void emit_frame_move(Linker *linker, SimOp op, int callee, SimStep step) {
    if (!linker->linked->frames[callee].most_depth)
        return;
    op.target = (uint32_t)callee;
    op.in[op.in_count++] = sim_added_register(linker, callee, DEPTH_REGISTER);
    add_glue(linker, op, step);
}

// Appends the jump into a callee. Its `displacement` tells sim_finish_calls which function that is.
static void emit_entry(Linker *linker, SimOp op, int callee) {
    op.control = SIM_CALL;
    op.displacement = (uint64_t)callee;
    op.out[op.out_count++] = sim_added_register(linker, callee, RETURN_REGISTER);
    *ARRAY_PUSH(&linker->linked->ops) = op;
}

static void emit_direct(Linker *linker, SimOp op, const CallOperands *call, int index) {
    const PtxFunction *callee = sim_function(linker, index);
    emit_frame_move(linker, op, index, sim_push_frame);
    for (int i = 0; i < call->arguments.count; i++)
        emit_copy(linker, op, call->arguments.items[i].index, callee->first_param + i);

    emit_entry(linker, op, index);

    for (int i = 0; i < call->results.count; i++)
        emit_copy(linker, op, callee->first_result + i, call->results.items[i].index);
    emit_frame_move(linker, op, index, sim_pop_frame);
}

// This step sets a predicate in the lanes whose input equals the operation's `displacement`.
static bool test_equal(const SimOp *op, SimWarp *warp, SimLanes lanes) {
    FOR_LANES (lane, lanes)
        sim_set_lane(warp, op->out[0], lane,
                     sim_lane_value(warp, op->in[0], lane) == op->displacement);
    return true;
}

// Appends a jump for the lanes in which `test`'s input equals `value` or, without `is_equal`, for
// the other lanes. The caller sets the target of the jump, which is returned.
static SimOp *emit_jump_if(Linker *linker, SimOp test, uint64_t value, bool is_equal) {
    const SimSlot predicate = {.offset = SPARE_REGISTER};
    SimOp jump = test;
    jump.control = SIM_JUMP;
    jump.in_count = 0;
    jump.guard = predicate;
    jump.guard.negated = !is_equal;

    test.displacement = value;
    test.out[test.out_count++] = predicate;
    add_glue(linker, test, test_equal);
    return add_glue(linker, jump, NULL);
}

// Appends a call through a pointer, which is compared with each possible callee in turn. A pointer
// that matches none traps.
static bool emit_indirect(Linker *linker, SimOp op, const CallOperands *call) {
    SimOp test = op;
    if (sim_has_guard(op.source) || !sim_bind_input(linker, &test, &call->target, 8))
        return false;

    const PtxModule *ptx = linker->module->ptx;
    SimKernel *linked = linker->linked;
    int first = linked->ops.count;
    op.target = SIM_NOT_LINKED_YET; // each call and each jump gets its own target later
    for (int callee = sim_next_callee(ptx, op.source, -1); callee >= 0;
         callee = sim_next_callee(ptx, op.source, callee)) {
        if (linker->functions[callee].state == FUNCTION_UNSEEN)
            continue;
        uint64_t address = sim_function_address(sim_function(linker, callee));
        emit_jump_if(linker, test, address, false); // the lanes with another pointer skip this call
        int jump_to_next_test = linked->ops.count - 1;
        emit_direct(linker, op, call, callee);
        add_glue(linker, op, NULL)->control = SIM_JUMP;
        linked->ops.items[jump_to_next_test].target = (uint32_t)linked->ops.count;
    }
    add_glue(linker, op, NULL)->control = SIM_TRAP;

    // The jump after each call leads past the trap.
    for (int pc = first; pc < linked->ops.count; pc++) {
        SimOp *jump = &linked->ops.items[pc];
        if (jump->control == SIM_JUMP && jump->target == SIM_NOT_LINKED_YET)
            jump->target = (uint32_t)linked->ops.count;
    }
    return true;
}

// Adds an input for each parameter variable in a list: its offset in local memory.
static void add_offsets(Linker *linker, SimOp *op, const PtxOperand *list) {
    for (int i = 0; i < list->count; i++) {
        uint32_t offset = sim_variable_offset(linker, list->items[i].index);
        op->in[op->in_count++] = sim_constant(linker, 4, offset);
    }
}

// Appends a call of vprintf or __assertfail, which the simulator carries out in one step.
static bool emit_external(Linker *linker, SimOp op, const CallOperands *call) {
    const PtxModule *ptx = linker->module->ptx;
    const PtxFunction *callee = sim_function(linker, call->target.index);
    op.step = sim_external_step(ptx, callee);
    if (!op.step || !sim_call_fits(ptx, call, callee))
        return false;

    add_offsets(linker, &op, &call->arguments);
    add_offsets(linker, &op, &call->results);
    *ARRAY_PUSH(&linker->linked->ops) = op;
    linker->linked->prints = true;
    return true;
}

bool sim_emit_call(Linker *linker, SimOp op) {
    CallOperands call = sim_read_call(op.source);
    if (call.target.kind != PTX_OPERAND_FUNCTION)
        return emit_indirect(linker, op, &call);

    int callee = sim_next_callee(linker->module->ptx, op.source, -1);
    if (callee < 0)
        return emit_external(linker, op, &call);

    // A recursive call must not have a guard, since the callee might change the guard's register
    // before the frame has been popped.
    bool is_laid_out = linker->functions[callee].state != FUNCTION_UNSEEN;
    bool is_recursive = linker->linked->frames[callee].most_depth > 0;
    if (!is_laid_out || (is_recursive && sim_has_guard(op.source)))
        return false;
    emit_direct(linker, op, &call, callee);
    return true;
}

// Appends a jump through a table, as one test for each label. As with a plain branch, each jump's
// target is the index of a PTX instruction, until layout.c turns it into the index of an operation.
// An index that is past the table traps.
bool sim_emit_switch(Linker *linker, SimOp op) {
    if (op.source->operand_count != 2 || sim_has_guard(op.source))
        return false;
    const PtxOperand *index = &op.source->operands[0];
    const PtxOperand *labels = &op.source->operands[1];
    if (!labels->count || labels->items[0].kind != PTX_OPERAND_LABEL)
        return false;
    if (!sim_bind_input(linker, &op, index, 4))
        return false;

    for (int i = 0; i < labels->count; i++) {
        SimOp *jump = emit_jump_if(linker, op, (uint64_t)i, true);
        jump->target = (uint32_t)labels->items[i].index;
        jump->is_glue = false;
    }
    op.in_count = 0;
    add_glue(linker, op, NULL)->control = SIM_TRAP;
    return true;
}

// Gives each call the target and the rank of its callee's entry, now that all entries are known.
void sim_finish_calls(Linker *linker) {
    SimOp *ops = linker->linked->ops.items;
    for (int pc = 0; pc < linker->linked->ops.count; pc++) {
        SimOp *op = &ops[pc];
        if (op->control != SIM_CALL)
            continue;
        if (op->target == SIM_NOT_LINKED_YET)
            op->target = linker->functions[op->displacement].entry;
        op->target_rank = ops[op->target].rank;
    }
}
