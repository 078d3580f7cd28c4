// A fault says only which address was bad, or that a trap was reached. The same fault can come from
// mistakes with quite different cures, and the instruction and its neighbours tell them apart. This
// runs only after a fault, so it can afford to search.
#include "analysis/hazards/fault_causes.h"

#include <string.h>

// The instructions that make up one call of a virtual function, or the start of grid.sync(), are
// no further apart than this.
enum { NEARBY = 128 };

enum { MATRIX_ROW_BYTES = 16, WORD_ACCESS_BYTES = 4 };

// Only malloc and free are calls that are expanded.
static bool is_in_allocator(const SimOp *op) {
    return op->source->expanded_from == PTX_CALL;
}

static bool uses_heap(const SimKernel *linked) {
    for (int i = 0; i < linked->ops.count; i++)
        if (is_in_allocator(&linked->ops.items[i]))
            return true;
    return false;
}

// Whether a load fetches the address of a function, which a later instruction then calls.
static bool loads_callee(const SimOp *load, const SimKernel *linked) {
    const PtxInstruction *source = load->source;
    if (source->opcode != PTX_LD || source->operands[0].kind != PTX_OPERAND_REGISTER)
        return false;

    const PtxFunction *function = &linked->module->functions.items[load->function];
    const PtxInstruction *end = function->code.items + function->code.count;
    for (const PtxInstruction *next = source; next < end && next - source < NEARBY; next++)
        for (int i = 0; next->opcode == PTX_CALL && i < next->operand_count; i++)
            if (next->operands[i].kind == PTX_OPERAND_REGISTER &&
                next->operands[i].index == source->operands[0].index)
                return true;
    return false;
}

// Returns the cause of an access that is near no array.
static FindingCause stray_cause(const SimFault *fault, const SimKernel *linked) {
    if (is_in_allocator(fault->op))
        return CAUSE_FOREIGN_FREE;
    if (loads_callee(fault->op, linked))
        return CAUSE_HOST_OBJECT;
    return fault->address < FINDING_NULL_REACH && uses_heap(linked) ? CAUSE_NULL_BLOCK
                                                                    : CAUSE_PLAIN;
}

static FindingCause heap_cause(const SimFault *fault) {
    if (!fault->is_freed)
        return CAUSE_PAST_BLOCK;
    return is_in_allocator(fault->op) ? CAUSE_DOUBLE_FREE : CAUSE_FREED_BLOCK;
}

static void explain_misalignment(Finding *finding, const SimFault *fault) {
    const PtxInstruction *source = fault->op->source;
    if (source->opcode == PTX_WMMA) {
        finding->cause = CAUSE_WMMA_POINTER;
    } else if (source->expanded_from == PTX_LDMATRIX || source->expanded_from == PTX_STMATRIX) {
        finding->cause = CAUSE_MATRIX_ROW;
        finding->access_bytes = MATRIX_ROW_BYTES;
        finding->element.offset &= ~(int64_t)1; // the expansion has made the address odd
    } else if (fault->region.space == PTX_SPACE_SHARED && fault->op->width > WORD_ACCESS_BYTES) {
        finding->cause = CAUSE_SHARED_VECTOR;
    }
}

void fault_causes_of_access(Finding *finding, const SimFault *fault, const SimKernel *linked) {
    if (fault->kind == SIM_FAULT_MISALIGNED) {
        explain_misalignment(finding, fault);
    } else if (!fault->region.name) {
        finding->cause = stray_cause(fault, linked);
    } else if (strcmp(fault->region.name, SIM_HEAP_BLOCK_NAME) == 0) {
        finding->cause = heap_cause(fault);
        finding->heap_line = (uint64_t)fault->heap_line;
    } else if (element_is_in_frame(&finding->element)) {
        finding->cause = CAUSE_PAST_FRAME;
    }
}

// The simulator keeps the address of the grid's barrier in a variable, and the move that asks for
// that address is expanded into a load.
static bool looks_up_grid_barrier(const SimKernel *linked) {
    for (int i = 0; i < linked->ops.count; i++)
        if (linked->ops.items[i].source->expanded_from == PTX_MOV)
            return true;
    return false;
}

// Whether the code after an operation comes to a barrier before it branches.
static bool leads_to_barrier(const SimOp *op, const SimKernel *linked) {
    const SimOp *end = linked->ops.items + linked->ops.count;
    op++;
    for (int steps = 0; op < end && steps < NEARBY; steps++) {
        if (op->control == SIM_JUMP && !sim_is_register(op->guard))
            op = &linked->ops.items[op->target];
        else if (op->control == SIM_PLAIN)
            op++;
        else
            return op->control == SIM_BARRIER;
    }
    return false;
}

// grid.sync() traps if the launch has given the grid no barrier, and otherwise starts with the
// block's own barrier. A call through a pointer ends in a trap, for a pointer that matches nothing.
FindingCause fault_causes_of_trap(const SimFault *fault, const SimKernel *linked) {
    const SimOp *op = fault->op;
    if (fault->kind != SIM_FAULT_TRAP)
        return CAUSE_PLAIN;
    if (op->source->opcode == PTX_CALL)
        return CAUSE_HOST_FUNCTION;

    bool is_grid_sync =
        op->source->is_in_library && looks_up_grid_barrier(linked) && leads_to_barrier(op, linked);
    return is_grid_sync ? CAUSE_UNCOOPERATIVE : CAUSE_PLAIN;
}
