// Checks a launch against CUDA's limits, and puts faults into words. The simulator itself only
// records a fault's facts, so that a run which nobody reports on spends no time on text.
#include "sim/fault.h"

#include "base/path.h"
#include "sim/ptx/mangling.h"

#include <inttypes.h>
#include <string.h>

// A GPU does not notice an access that is within this many bytes of its array.
enum { GLOBAL_SLACK = 1 << 21, ON_CHIP_SLACK = 1 << 16 };

// A number of threads under this is sure to fit in 64 bits.
#define MOST_COUNTABLE 1e18

bool sim_check_block(Dim3 block, Error *error) {
    if (block.x < 1 || block.y < 1 || block.z < 1)
        return error_set(error, ERROR_BAD_VALUE, "each side of a block must be 1 or more");

    double threads = (double)block.x * block.y * block.z;
    if (threads > SIM_MOST_BLOCK_THREADS)
        return error_set(
            error, ERROR_OVER_LIMIT, "a block of x=%d y=%d z=%d is %s threads, limit %s", block.x,
            block.y, block.z,
            threads < MOST_COUNTABLE ? text_count((uint64_t)dim3_volume(block)).s : "too many",
            text_count(SIM_MOST_BLOCK_THREADS).s);
    if (block.z > SIM_MOST_BLOCK_DEPTH)
        return error_set(error, ERROR_OVER_LIMIT, "the block is %d threads deep in z, limit %d",
                         block.z, SIM_MOST_BLOCK_DEPTH);
    return true;
}

bool sim_check_launch(Dim3 grid, Dim3 block, uint64_t shared_bytes, Error *error) {
    if (!sim_check_block(block, error))
        return false;
    if (grid.x < 1 || grid.y < 1 || grid.z < 1)
        return error_set(error, ERROR_BAD_VALUE, "each side of a grid must be 1 or more");
    if (grid.y > SIM_MOST_GRID_ROWS || grid.z > SIM_MOST_GRID_ROWS)
        return error_set(error, ERROR_OVER_LIMIT, "the grid has %s blocks along %c, limit %s",
                         text_count((uint64_t)MAX(grid.y, grid.z)).s, grid.y >= grid.z ? 'y' : 'z',
                         text_count(SIM_MOST_GRID_ROWS).s);
    if (shared_bytes > SIM_MOST_SHARED_BYTES)
        return error_set(error, ERROR_OVER_LIMIT, "a block asks for %s of shared memory, limit %s",
                         text_bytes(shared_bytes).s, text_bytes(SIM_MOST_SHARED_BYTES).s);
    return true;
}

// Says whether a real GPU would notice a bad access. A region with no name means that the address
// was near no array at all.
bool sim_fault_is_wild(const SimFault *fault) {
    if (fault->kind == SIM_FAULT_MISALIGNED || !fault->region.name)
        return true;
    int64_t slack = fault->region.space == PTX_SPACE_GLOBAL ? GLOBAL_SLACK : ON_CHIP_SLACK;
    return fault->offset < -slack || fault->offset > fault->region.size + slack;
}

// Returns the function that an instruction calls by name, or NULL if it is no such call.
static const PtxFunction *named_callee(const PtxInstruction *instruction, const PtxModule *module) {
    if (instruction->opcode != PTX_CALL)
        return NULL;
    for (int i = 0; i < instruction->operand_count; i++)
        if (instruction->operands[i].kind == PTX_OPERAND_FUNCTION)
            return &module->functions.items[instruction->operands[i].index];
    return NULL;
}

static Text describe_unsupported(const PtxInstruction *instruction, const PtxModule *module) {
    const PtxFunction *callee = named_callee(instruction, module);
    if (callee)
        return text_format("the simulator does not support calls of %.200s",
                           ptx_source_name(callee->name).s);
    return text_format("the simulator does not support this use of %.200s", instruction->mnemonic);
}

static Text describe(const SimFault *fault, const SimKernel *linked) {
    const SimRegion *region = &fault->region;
    const char *mnemonic = fault->op->source->mnemonic;
    switch (fault->kind) {
    case SIM_FAULT_OUT_OF_BOUNDS:
        if (!region->name)
            return text_format("%s at 0x%" PRIx64 ", which is not in device memory", mnemonic,
                               fault->address);
        return text_format("%s at byte %" PRId64 " of %s, which has %s", mnemonic, fault->offset,
                           region->name, text_plural(region->size, "byte").s);
    case SIM_FAULT_MISALIGNED:
        return text_format("%s at byte %" PRId64 " of %s, which is not a multiple of %u", mnemonic,
                           fault->offset, region->name, fault->op->width);
    case SIM_FAULT_DEADLOCK: return text_format("it waits for threads that can never arrive");
    case SIM_FAULT_STACK_OVERFLOW: return text_format("it overflowed its stack");
    case SIM_FAULT_TRAP: return text_format("it reached a trap");
    case SIM_FAULT_BUDGET: return text_format("still running when the step budget was spent");
    case SIM_FAULT_ASSERT: return text_format("an assert failed");
    case SIM_FAULT_TOO_DEEP:
        return text_format("calls nest more than %d deep, the simulator's limit for this function",
                           linked->frames[fault->op->target].most_depth);
    default: return describe_unsupported(fault->op->source, linked->module);
    }
}

static ErrorCode error_code_of(SimFaultKind kind) {
    switch (kind) {
    case SIM_FAULT_UNSUPPORTED:
    case SIM_FAULT_TOO_DEEP: return ERROR_UNSUPPORTED;
    case SIM_FAULT_BUDGET: return ERROR_TOO_SLOW;
    default: return ERROR_FAULT;
    }
}

bool sim_fault_error(const SimFault *fault, const SimKernel *linked, Error *error) {
    if (fault->kind == SIM_FAULT_CANCELLED)
        return error_set(error, ERROR_CANCELLED, "cancelled");
    if (!fault->op)
        return error_set(error, ERROR_FAULT, "%s: the launch is invalid", linked->kernel->name);

    PtxPlace place = fault->op->place;
    const char *path = ptx_file_path(linked->module, place.file);
    return error_set(error, error_code_of(fault->kind), "%s:%d: thread %d of block %" PRId64 ": %s",
                     path_name(path), place.line, fault->thread, fault->block,
                     describe(fault, linked).s);
}
