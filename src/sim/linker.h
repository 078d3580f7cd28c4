// What the stages of linking share. sim_link, in link.c, owns the Linker, and each stage adds to
// the kernel in it. The groups of declarations go from the lowest level up, and none calls a later
// one.
#pragma once

#include "sim/signatures.h"

typedef struct {
    enum { FUNCTION_UNSEEN, FUNCTION_OPEN, FUNCTION_LINKED } state; // open while it is laid out
    uint32_t entry; // the index of its first operation, or SIM_NOT_LINKED_YET
} LinkedFunction;

#define SIM_NOT_LINKED_YET UINT32_MAX

typedef struct {
    uint64_t value;
    SimSlot slot;
} LinkedConstant;

// The state of linking one kernel. Until sim_place_registers has run, a register's slot holds the
// register's number in place of an offset.
typedef struct {
    const SimModule *module;
    const SimSignatures *signatures;
    SimKernel *linked;
    SimGpuStack gpu_stack;
    LinkedFunction *functions;
    int *regions; // by variable: its index in linked->variables, or -1 until its address is needed
    int *copies;  // by variable: a copy for each depth of recursion, or 0 if it needs just one
    ARRAY(LinkedConstant) constants;
    uint32_t constant_bytes;
    int register_count;
    uint32_t rank_count;
} Linker;

// The special registers have the lowest numbers. Two 64-bit registers follow: the sink takes
// unwanted results, and the spare is a temporary for any operation. Then come the functions' own.
enum { SINK_REGISTER = PTX_KEPT_SPECIALS, SPARE_REGISTER, FIRST_REGISTER };

// The linker adds two registers after each function's own: the call to return to, and the depth of
// recursion.
enum { RETURN_REGISTER, DEPTH_REGISTER, ADDED_REGISTERS };

// Operands are aligned for the CPU's widest vectors.
enum { SIM_SLOT_ALIGNMENT = 64 };

// Sizes of memory stop growing here. That is far past every limit, but a sum of two can't overflow.
enum { SIM_SIZE_CAP = 1 << 30 };

static inline const PtxFunction *sim_function(const Linker *linker, int index) {
    return &linker->module->ptx->functions.items[index];
}

static inline const PtxVariable *sim_variable(const Linker *linker, int index) {
    return &linker->module->ptx->variables.items[index];
}

// Says whether an instruction is written with `@p`.
static inline bool sim_has_guard(const PtxInstruction *instruction) {
    return instruction->guard.kind != PTX_OPERAND_SINK;
}

// Returns the bytes that an operand takes for a whole warp.
static inline uint32_t sim_slot_size(SimSlot slot) {
    return slot.bytes ? slot.bytes * (uint32_t)WARP_SIZE : (uint32_t)sizeof(SimLanes);
}

// Where constants, variables and registers are kept (storage.c).

// Returns the slot of a constant that has `bytes` bytes a lane, or 0 for a predicate.
SimSlot sim_constant(Linker *linker, int bytes, uint64_t value);

// Returns the slot of a function's RETURN_REGISTER or DEPTH_REGISTER.
SimSlot sim_added_register(const Linker *linker, int function, int which);

// Returns the space that a variable is really kept in. For a call's parameter that is local memory.
PtxSpace sim_variable_space(const Linker *linker, int variable);

// Returns a variable's size, counting its copies for all depths of recursion.
uint32_t sim_variable_size(const Linker *linker, int variable);

// These return a variable's offset in its space, and its address. Each is assigned on first use.
uint32_t sim_variable_offset(Linker *linker, int variable);
uint64_t sim_address_of_variable(Linker *linker, int variable);

// If an operation is the `add %rd, %SP, offset` by which the -G form points to a local array, this
// gives the array a region of its own and returns its generic address. Otherwise it returns 0.
uint64_t sim_local_array_address(Linker *linker, const SimOp *op);

// Turning one instruction into an operation (operands.c, bind.c). The operation's `source` and
// `function` must be set. These return false if the instruction is not supported.

// Fills in the guard, if the instruction has one.
bool sim_bind_guard(Linker *linker, SimOp *op);

// These add one input or one result, of `bytes` bytes a lane.
bool sim_bind_input(Linker *linker, SimOp *op, const PtxOperand *operand, int bytes);
bool sim_bind_result(Linker *linker, SimOp *op, const PtxOperand *operand, int bytes);

// Adds all the instruction's operands, which must fit the shape of a signature.
bool sim_bind_operands(Linker *linker, SimOp *op, const char *shape);

// Fills in the step, the control and the operands.
bool sim_bind(Linker *linker, SimOp *op);

// Calls (callees.c, recursion.c, calls.c).

// The operands of a call. `results` and `arguments` are lists, which may be empty.
typedef struct {
    PtxOperand results, target, arguments;
} CallOperands;

CallOperands sim_read_call(const PtxInstruction *instruction);

// Says whether a call's arguments and results match a function's in number and size.
bool sim_call_fits(const PtxModule *ptx, const CallOperands *call, const PtxFunction *callee);

// Iterates over the functions that an instruction may call. Returns the first whose index is above
// `after`, or -1.
int sim_next_callee(const PtxModule *ptx, const PtxInstruction *instruction, int after);

// Says whether a function may call itself, directly or through others.
bool sim_is_recursive(const PtxModule *ptx, int function);

// Reserves a stack for a recursive function: see SimFrame.
void sim_plan_frame(Linker *linker, int function);

// These steps save and restore the frame of the function `target`. Their input is its depth.
bool sim_push_frame(const SimOp *op, SimWarp *warp, SimLanes lanes);
bool sim_pop_frame(const SimOp *op, SimWarp *warp, SimLanes lanes);

// These append the operations for a call and for a jump through a table, or return false if the
// instruction is not supported. A call's `target` is its callee's entry, or SIM_NOT_LINKED_YET.
bool sim_emit_call(Linker *linker, SimOp op);
bool sim_emit_switch(Linker *linker, SimOp op);

// Fills in the target and the target's rank of every call, after all functions have been laid out.
void sim_finish_calls(Linker *linker);

// Laying the functions out (layout.c, flow.c, liveness.c).

// Appends the operations of a kernel and of all that it calls, and sets the entry.
void sim_lay_out(Linker *linker, int kernel);

// Ranks the operations from `first` on, which are one function, after all that were ranked before.
//
// A warp always runs its lanes of lowest rank. Ranks follow the flow of control, with each loop in
// one piece and callees before callers. So lanes that are ahead wait for the rest to catch up, and
// all reconverge at the post-dominator of the branch that split them, or sooner. Lanes that take a
// loop's back edge rank after all of its body, so that they wait for those still in this iteration.
void sim_rank(Linker *linker, uint32_t first);

// Adds to the kernel's unset registers, for the function whose operations start at `first`.
void sim_find_unset_registers(Linker *linker, uint32_t first);

// The passes over the whole kernel.

// Sets the kernel's `is_ordered`, `can_defer_writes` and `roots`, and marks its reductions
// (ordering.c).
void sim_find_ordering(Linker *linker);

// Wraps the steps of the divisions and products that may go wrong (watches.c).
void sim_find_watches(Linker *linker);

// Sets each operation's `is_invariant` and `next` (invariants.c).
void sim_find_invariants(Linker *linker);

// Sets each operation's `dot`, after the invariants have been found (dots.c).
void sim_find_dots(Linker *linker);

// Sets each operation's `merged_width` and `is_merged_away` (merging.c).
void sim_find_merges(Linker *linker);

// Sets each operation's `steers`, and the kernel's `is_oblivious` (steering.c).
void sim_find_steering(Linker *linker);

// Turns each register's number into its offset in a warp's bank (slots.c).
void sim_place_registers(Linker *linker);
