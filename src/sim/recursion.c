// Lets functions call themselves. A function has just one set of registers and parameters, so each
// call of a recursive one first saves them in a *frame*, and restores them afterwards. Every thread
// has a stack of frames for each such function.
//
// A frame holds the parameters, then the registers, and last the call to return to. Local variables
// must stay where pointers to them lead, so instead they have a copy for each depth.
//
// A GPU has one stack, and frames of other sizes. If the linker is given those, each call also
// checks that it would fit there. Functions that are not recursive are left out of that sum, since
// ptxas may have inlined them.
#include "sim/linker.h"

#include "sim/block.h"
#include "sim/warp_run.h"

// A function may go as deep as its frames and variables fit in STACK_BYTES, within these bounds.
enum { STACK_BYTES = 64 * 1024, LEAST_DEPTH = 16, MOST_DEPTH = 1024 };

// It may go deeper if a GPU's stack allows that, as long as its frames and variables fit in these.
enum { DEEP_FRAMES_BYTES = 2 << 20, DEEP_VARIABLES_BYTES = 256 * 1024 };

// A frame this large is far over the limit on local memory, and its true size might overflow.
enum { FRAME_SIZE_CAP = 1 << 24 };

// Returns the local variable whose address an instruction takes, or -1.
static int local_named_by(const Linker *linker, const PtxInstruction *instruction) {
    if (instruction->opcode != PTX_MOV || instruction->operand_count != 2)
        return -1;
    const PtxOperand *from = &instruction->operands[1];
    if (from->kind != PTX_OPERAND_VARIABLE)
        return -1;
    return sim_variable(linker, from->index)->space == PTX_SPACE_LOCAL ? from->index : -1;
}

static uint64_t local_variable_bytes(const Linker *linker, const PtxFunction *function) {
    uint64_t bytes = 0;
    for (int i = 0; i < function->code.count; i++) {
        int local = local_named_by(linker, &function->code.items[i]);
        if (local >= 0)
            bytes += sim_variable(linker, local)->size;
    }
    return bytes;
}

// Returns the bytes that a function's registers take in a frame, with the call to return to.
static uint64_t register_bytes(const PtxFunction *function) {
    uint64_t bytes = sizeof(uint32_t);
    for (int i = 0; i < function->registers.count; i++)
        bytes += ptx_type_bytes(function->registers.items[i].type) > 4 ? 8 : 4;
    return bytes;
}

// Gives copies to each of a function's local variables that has no place yet.
static void copy_local_variables(Linker *linker, const PtxFunction *function, int copies) {
    for (int i = 0; i < function->code.count; i++) {
        int local = local_named_by(linker, &function->code.items[i]);
        if (local >= 0 && linker->linked->variable_offsets[local] < 0)
            linker->copies[local] = copies;
    }
}

// Returns how deep a function may go, given the bytes of its frame and of its local variables.
static int choose_depth(const Linker *linker, const SimFrame *frame, uint64_t variable_bytes) {
    uint64_t usual = STACK_BYTES / (frame->bytes + variable_bytes);
    usual = CLAMP(usual, LEAST_DEPTH, MOST_DEPTH);
    if (!frame->gpu_bytes)
        return (int)usual;

    uint64_t on_gpu = linker->gpu_stack.limit / frame->gpu_bytes;
    uint64_t affordable =
        MIN(DEEP_FRAMES_BYTES / frame->bytes, DEEP_VARIABLES_BYTES / MAX(variable_bytes, 1));
    return (int)MAX(usual, MIN(on_gpu, affordable));
}

// Works out the size of a recursive function's frame and how deep it may go, and reserves its
// stack.
void sim_plan_frame(Linker *linker, int index) {
    const PtxFunction *function = sim_function(linker, index);
    SimKernel *linked = linker->linked;
    SimFrame *frame = &linked->frames[index];

    // The parameters are placed side by side, so that one copy saves them all.
    frame->params = linked->local_bytes;
    for (int i = 0; i < function->param_count; i++)
        sim_variable_offset(linker, function->first_param + i);
    frame->param_bytes = linked->local_bytes - frame->params;

    uint64_t bytes = frame->param_bytes + register_bytes(function);
    frame->bytes = (uint32_t)MIN(bytes, FRAME_SIZE_CAP);
    frame->gpu_bytes = linker->gpu_stack.frames ? linker->gpu_stack.frames[index] : 0;
    frame->most_depth = choose_depth(linker, frame, local_variable_bytes(linker, function));
    *ARRAY_PUSH(&linked->recursive_functions) = index;
    frame->stack = linked->stack_bytes;

    uint32_t stack_end = frame->stack + frame->bytes * (uint32_t)frame->most_depth;
    linked->stack_bytes = MIN(stack_end, SIM_SIZE_CAP);
    // The depths run from 0 to most_depth, and each has a copy.
    copy_local_variables(linker, function, frame->most_depth + 1);
}

// Returns where one lane keeps a function's frame at a depth.
static uint8_t *frame_at(const SimWarp *warp, int lane, const SimFrame *frame, uint32_t depth) {
    size_t thread = (size_t)warp->index * WARP_SIZE + (size_t)lane;
    uint8_t *stacks = warp->block->stacks + thread * warp->block->launch->linked->stack_bytes;
    return stacks + frame->stack + (size_t)depth * frame->bytes;
}

// Saves one lane's registers of a function to `kept`, or restores them from there.
static void move_registers(const SimWarp *warp, int lane, uint32_t function, uint8_t *kept,
                           bool saves) {
    const SimKernel *linked = warp->block->launch->linked;
    const SimSlot *slots = &linked->registers[linked->first_registers[function]];
    int last = linked->module->functions.items[function].registers.count + RETURN_REGISTER;
    for (int i = 0; i <= last; i++) {
        if (!slots[i].offset) // the register is never used
            continue;

        size_t bytes = MAX(slots[i].bytes, 4U);
        uint64_t value = 0;
        if (saves) {
            value = sim_lane_value(warp, slots[i], lane);
            memcpy(kept, &value, bytes);
        } else {
            memcpy(&value, kept, bytes);
            sim_set_lane(warp, slots[i], lane, value);
        }
        kept += bytes;
    }
}

// Says whether one more call of the function `op->target` fits in a lane's stack on a GPU, and
// records a fault if not.
static bool fits_gpu_stack(const SimOp *op, SimWarp *warp, int lane) {
    const SimKernel *linked = warp->block->launch->linked;
    uint32_t depth = 1;
    uint64_t bytes = (uint64_t)linked->gpu_kernel_frame + linked->frames[op->target].gpu_bytes;
    for (int i = 0; i < linked->recursive_functions.count; i++) {
        int index = linked->recursive_functions.items[i];
        int own_registers = linked->module->functions.items[index].registers.count;
        SimSlot slot =
            linked->registers[linked->first_registers[index] + own_registers + DEPTH_REGISTER];
        uint32_t calls = slot.offset ? (uint32_t)sim_lane_value(warp, slot, lane) : 0;
        depth += calls;
        bytes += (uint64_t)calls * linked->frames[index].gpu_bytes;
    }
    if (bytes <= linked->gpu_stack_limit)
        return true;

    sim_warp_fault(warp, SIM_FAULT_STACK_OVERFLOW, op, 1U << lane);
    warp->block->fault.depth = depth;
    return false;
}

// These two run before and after a call of the function `op->target`. Their input is the register
// that has each lane's depth in that function.
bool sim_push_frame(const SimOp *op, SimWarp *warp, SimLanes lanes) {
    const SimFrame *frame = &warp->block->launch->linked->frames[op->target];
    uint32_t *depths = sim_slot(warp, op->in[0]);
    FOR_LANES (lane, lanes) {
        if (frame->gpu_bytes && !fits_gpu_stack(op, warp, lane))
            return false;
        if (depths[lane] >= (uint32_t)frame->most_depth)
            return sim_warp_fault(warp, SIM_FAULT_TOO_DEEP, op, 1U << lane);

        uint8_t *kept = frame_at(warp, lane, frame, depths[lane]);
        memcpy(kept, sim_local(warp, lane) + frame->params, frame->param_bytes);
        move_registers(warp, lane, op->target, kept + frame->param_bytes, true);
        depths[lane]++;
    }
    return true;
}

bool sim_pop_frame(const SimOp *op, SimWarp *warp, SimLanes lanes) {
    const SimFrame *frame = &warp->block->launch->linked->frames[op->target];
    uint32_t *depths = sim_slot(warp, op->in[0]);
    FOR_LANES (lane, lanes) {
        depths[lane]--;
        uint8_t *kept = frame_at(warp, lane, frame, depths[lane]);
        memcpy(sim_local(warp, lane) + frame->params, kept, frame->param_bytes);
        move_registers(warp, lane, op->target, kept + frame->param_bytes, false);
    }
    return true;
}
