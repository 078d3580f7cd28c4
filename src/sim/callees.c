// Finds the functions that a call may reach. A direct call names its callee. A call through a
// pointer may reach any function whose address the module takes, if the parameters match.
#include "sim/linker.h"

#include <stdlib.h>

// call = ("(" results ")" ",")? target ("," "(" arguments ")")? ("," prototype)?
CallOperands sim_read_call(const PtxInstruction *instruction) {
    const PtxOperand *operands = instruction->operands;
    int count = instruction->operand_count;
    int next = 0;

    CallOperands call = {0};
    if (next < count && operands[next].kind == PTX_OPERAND_LIST)
        call.results = operands[next++];
    if (next < count)
        call.target = operands[next++];
    if (next < count && operands[next].kind == PTX_OPERAND_LIST)
        call.arguments = operands[next];
    return call;
}

// Says whether a list has parameters of the same sizes as the `count` variables from `first` on.
static bool list_matches(const PtxModule *ptx, const PtxOperand *list, int first, int count) {
    if (list->count != count)
        return false;

    for (int i = 0; i < count; i++) {
        if (list->items[i].kind != PTX_OPERAND_VARIABLE)
            return false;
        const PtxVariable *passed = &ptx->variables.items[list->items[i].index];
        const PtxVariable *declared = &ptx->variables.items[first + i];
        if (passed->space != PTX_SPACE_PARAM || passed->size != declared->size)
            return false;
    }
    return true;
}

bool sim_call_fits(const PtxModule *ptx, const CallOperands *call, const PtxFunction *callee) {
    return !callee->is_kernel &&
           list_matches(ptx, &call->arguments, callee->first_param, callee->param_count) &&
           list_matches(ptx, &call->results, callee->first_result, callee->result_count);
}

static bool can_reach(const PtxModule *ptx, const CallOperands *call, int function) {
    const PtxFunction *callee = &ptx->functions.items[function];
    return callee->is_defined && sim_call_fits(ptx, call, callee);
}

// Returns the lowest index above `after` of a function that an instruction may call, or -1.
int sim_next_callee(const PtxModule *ptx, const PtxInstruction *instruction, int after) {
    if (instruction->opcode != PTX_CALL)
        return -1;

    CallOperands call = sim_read_call(instruction);
    if (call.target.kind == PTX_OPERAND_FUNCTION) {
        int named = call.target.index;
        return named > after && can_reach(ptx, &call, named) ? named : -1;
    }
    for (int i = after + 1; i < ptx->functions.count; i++)
        if (ptx->functions.items[i].is_pointed_to && can_reach(ptx, &call, i))
            return i;
    return -1;
}

// A breadth-first search of the call graph.
typedef struct {
    ARRAY(int) queue;
    bool *is_reached; // by function
} CallSearch;

static void queue_callees(CallSearch *search, const PtxModule *ptx, const PtxFunction *caller) {
    for (int i = 0; i < caller->code.count; i++) {
        const PtxInstruction *instruction = &caller->code.items[i];
        for (int callee = sim_next_callee(ptx, instruction, -1); callee >= 0;
             callee = sim_next_callee(ptx, instruction, callee)) {
            if (!search->is_reached[callee])
                *ARRAY_PUSH(&search->queue) = callee;
            search->is_reached[callee] = true;
        }
    }
}

bool sim_is_recursive(const PtxModule *ptx, int function) {
    CallSearch search = {.is_reached = memory_alloc((size_t)ptx->functions.count, sizeof(bool))};
    *ARRAY_PUSH(&search.queue) = function;
    for (int i = 0; i < search.queue.count && !search.is_reached[function]; i++)
        queue_callees(&search, ptx, &ptx->functions.items[search.queue.items[i]]);

    bool is_recursive = search.is_reached[function];
    free(search.queue.items);
    free(search.is_reached);
    return is_recursive;
}
