// What the stages of linking share. link.c lays the functions out, calls.c joins them, bind.c gives
// each instruction its form and operands, flow.c ranks the code, and slots.c places the registers.
#pragma once

#include "sim/signatures.h"

typedef struct {
    enum { FUNCTION_UNSEEN, FUNCTION_OPEN, FUNCTION_LINKED } state;
    uint32_t entry;
} LinkedFunction;

typedef struct {
    uint64_t value;
    SimSlot slot;
} Constant;

// Until slots.c has run, a register's slot has its number in place of an offset.
typedef struct {
    const SimModule *module;
    const SimSignatures *signatures;
    SimKernel *linked;
    LinkedFunction *functions;
    int *regions; // each variable's place among the program's, or -1 until its address is needed
    int *copies;  // by variable: for each depth of its function, or 0 for just one
    ARRAY(Constant) constants;
    uint32_t constant_bytes;
    int register_count;
    uint32_t rank_count;
} Linker;

// Registers below these numbers are the special ones, and then two wide ones: where unwanted
// results go, and one that an operation may use as it likes.
enum { SINK_REGISTER = PTX_KEPT_SPECIALS, SPARE_REGISTER, FIRST_REGISTER };

static inline uint32_t sim_slot_size(SimSlot slot) {
    return slot.bytes ? slot.bytes * (uint32_t)WARP_SIZE : (uint32_t)sizeof(SimLanes);
}

SimSlot sim_constant(Linker *linker, int bytes, uint64_t value);

// Where a variable lies in its space. A call's parameters are kept in local memory.
uint32_t sim_variable_offset(Linker *linker, int variable);

// The registers that follow a function's own.
enum { RETURN_REGISTER, DEPTH_REGISTER, ADDED_REGISTERS };
SimSlot sim_added_register(const Linker *linker, int function, int which);

// Links a function that is called from a place, if it is not linked already. A library's function
// is laid out anew for each call, so that its code has the caller's line.
void sim_link_function(Linker *linker, int function, PtxPlace call, int depth);

// The next function after that one which an instruction may call, or -1.
int sim_next_callee(const PtxModule *ptx, const PtxInstruction *instruction, int after);

// Gives a function its stack, if it can call itself.
void sim_plan_frame(Linker *linker, int function);

// These add the operations for a call and for a jump through a table. False if it is not supported.
// A call's `target` is its callee's entry, or SIM_NOT_LINKED_YET.
#define SIM_NOT_LINKED_YET UINT32_MAX
bool sim_emit_call(Linker *linker, SimOp op);
bool sim_emit_switch(Linker *linker, SimOp op);

// Once all functions are linked.
void sim_finish_calls(Linker *linker);

// These fill in an operation that has its source and function. False if it is not supported.
bool sim_bind_guard(Linker *linker, SimOp *op);
bool sim_bind(Linker *linker, SimOp *op);
bool sim_bind_input(Linker *linker, SimOp *op, const PtxOperand *operand, int bytes);

// Ranks the operations from `first` on, which are one function, after all that were ranked before.
//
// A warp always runs its lanes of lowest rank. Ranks follow the flow of control, with each loop in
// one piece and callees before callers. So lanes that are ahead wait for the rest to catch up, and
// all join at the post-dominator of the branch that split them, or sooner. Lanes that go round a
// loop again rank after all of its body, so that they wait for those still in this turn.
void sim_rank(Linker *linker, uint32_t first);

void sim_place_registers(Linker *linker);
