// What the stages of linking share. link.c lays the functions out, calls.c joins them, bind.c gives
// each instruction its signature and operands, flow.c ranks the code, liveness.c finds registers
// that may be unset, ordering.c finds how blocks depend on each other, invariants.c finds what they
// all compute alike, dots.c finds dot products, merging.c finds what ptxas merges, steering.c finds
// what decides addresses, and slots.c places the registers.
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

// The state of linking one kernel. Until slots.c has run, a register's slot holds the register's
// number in place of an offset.
typedef struct {
    const SimModule *module;
    const SimSignatures *signatures;
    SimKernel *linked;
    LinkedFunction *functions;
    int *regions; // by variable: its index in linked->variables, or -1 until its address is needed
    int *copies;  // by variable: a copy for each depth of recursion, or 0 if it needs just one
    ARRAY(Constant) constants;
    uint32_t constant_bytes;
    int register_count;
    uint32_t rank_count;
} Linker;

// The special registers have the lowest numbers. Two 64-bit registers follow: the sink takes
// unwanted results, and the spare is a temporary for any operation. Then come the functions' own.
enum { SINK_REGISTER = PTX_KEPT_SPECIALS, SPARE_REGISTER, FIRST_REGISTER };

static inline uint32_t sim_slot_size(SimSlot slot) {
    return slot.bytes ? slot.bytes * (uint32_t)WARP_SIZE : (uint32_t)sizeof(SimLanes);
}

SimSlot sim_constant(Linker *linker, int bytes, uint64_t value);

// Returns a variable's offset in its state space, and assigns one on first use. The parameters of a
// call are kept in local memory.
uint32_t sim_variable_offset(Linker *linker, int variable);

// The two registers that the linker adds after each function's own.
enum { RETURN_REGISTER, DEPTH_REGISTER, ADDED_REGISTERS };
SimSlot sim_added_register(const Linker *linker, int function, int which);

// Links a function that is called at the source place `call`, unless it is linked already. A
// library function is laid out again for each call, so that its code has the caller's line.
void sim_link_function(Linker *linker, int function, PtxPlace call, int depth);

// Iterates over the functions that an instruction may call. Returns the first whose index is above
// `after`, or -1.
int sim_next_callee(const PtxModule *ptx, const PtxInstruction *instruction, int after);

// Reserves a stack for a function, if it is recursive.
void sim_plan_frame(Linker *linker, int function);

// These append the operations for a call and for a jump through a table, or return false if the
// instruction is not supported. A call's `target` is its callee's entry, or SIM_NOT_LINKED_YET.
#define SIM_NOT_LINKED_YET UINT32_MAX
bool sim_emit_call(Linker *linker, SimOp op);
bool sim_emit_switch(Linker *linker, SimOp op);

// Fills in the target and the target's rank of every call, after all functions have been linked.
void sim_finish_calls(Linker *linker);

// These fill in the guard, the step and operands, or one more input of an operation whose `source`
// and `function` are set. They return false if the instruction is not supported.
bool sim_bind_guard(Linker *linker, SimOp *op);
bool sim_bind(Linker *linker, SimOp *op);
bool sim_bind_input(Linker *linker, SimOp *op, const PtxOperand *operand, int bytes);

// Ranks the operations from `first` on, which are one function, after all that were ranked before.
//
// A warp always runs its lanes of lowest rank. Ranks follow the flow of control, with each loop in
// one piece and callees before callers. So lanes that are ahead wait for the rest to catch up, and
// all reconverge at the post-dominator of the branch that split them, or sooner. Lanes that take a
// loop's back edge rank after all of its body, so that they wait for those still in this iteration.
void sim_rank(Linker *linker, uint32_t first);

// Adds to the kernel's unset registers, for the function whose operations start at `first`.
void sim_find_unset_registers(Linker *linker, uint32_t first);

// Sets the kernel's `is_ordered`, `can_defer_writes` and `roots`, and marks its reductions.
void sim_find_ordering(Linker *linker);

// Sets each operation's `is_invariant` and `next`.
void sim_find_invariants(Linker *linker);

// Sets each operation's `dot`, after the invariants have been found.
void sim_find_dots(Linker *linker);

// Sets each operation's `merged_width` and `is_merged_away`.
void sim_find_merges(Linker *linker);

// Sets each operation's `steers`, and the kernel's `is_oblivious`.
void sim_find_steering(Linker *linker);

void sim_place_registers(Linker *linker);
