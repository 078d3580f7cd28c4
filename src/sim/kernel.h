// A kernel linked for the simulator: it and all that it calls, as one array of operations.
#pragma once

#include "base/dim3.h"
#include "sim/memory.h"

typedef uint32_t SimLanes; // a bit for each lane of a warp
typedef struct SimWarp SimWarp;
typedef struct SimOp SimOp;

enum { SIM_BANK_REGISTERS, SIM_BANK_CONSTANTS, SIM_BANK_FLUSHED, SIM_BANKS };

// Where an operand is kept: 32 adjacent lanes of 4 or 8 bytes, or for a predicate one SimLanes.
// A narrower value has 4 bytes a lane, and whoever reads it ignores the rest.
typedef struct {
    uint32_t offset;
    uint8_t bank;
    uint8_t bytes; // a lane's; 0 for a predicate
    bool negated;
} SimSlot;

// Does an operation for some lanes of a warp. False if it faulted.
typedef bool (*SimStep)(const SimOp *op, SimWarp *warp, SimLanes lanes);

// Every straight run of operations ends in one that is not PLAIN.
typedef enum {
    SIM_PLAIN,
    SIM_JUMP,
    SIM_CALL,
    SIM_RETURN,
    SIM_EXIT,
    SIM_BARRIER,
    SIM_COLLECTIVE, // waits for the lanes named by its last input, then steps
    SIM_TRAP,
    SIM_UNSUPPORTED,
} SimControl;

typedef enum { SIM_NO_ACCESS, SIM_LOAD, SIM_STORE, SIM_ATOMIC } SimAccessKind;

enum { SIM_WIDEST_ACCESS = 32 };               // four doubles
enum { SIM_MOST_OUTS = 8, SIM_MOST_INS = 25 }; // as many as wmma.mma has

struct SimOp {
    SimStep step;
    SimControl control;
    uint8_t out_count, in_count;

    // An access takes its address from in[0], and a store its `items` values from in[1] on.
    // `width` is a lane's bytes, for a whole vector.
    uint8_t items;
    SimAccessKind access;
    PtxSpace space;
    uint32_t width;
    uint64_t displacement;

    SimSlot guard, out[SIM_MOST_OUTS], in[SIM_MOST_INS];

    // Of two groups of lanes, the one with the lower rank runs first: see linker.h.
    uint32_t target; // of a jump or call; where a copy of a parameter goes; a frame's function
    uint32_t rank, target_rank, next_rank;
    bool polls; // it may be waiting for another thread, or closes a loop that may

    bool is_glue; // added by the linker, with `source` the instruction that it serves
    int function;
    SimStep plain; // the step that `step` adjusts, for .ftz, .sat or a directed rounding
    const PtxInstruction *source;
    PtxPlace place; // in a library's function, that of the user's call
};

// A function has one set of registers and parameters. If it can call itself, each call first saves
// them on a stack of the function's own, and its local variables have a copy for each depth.
typedef struct {
    int most_depth; // 0 if it can't
    uint32_t params, param_bytes;
    uint32_t stack, bytes; // where a thread's stack starts, and a call's part of it
} SimFrame;

typedef struct {
    const PtxModule *module;
    const PtxFunction *kernel;
    ARRAY(SimOp) ops;
    uint32_t entry;
    ARRAY(SimRegion) variables; // shared and local ones and parameters, without their bytes
    uint8_t *constants;
    // Where the debug form keeps things. A function has its registers, then one that holds the
    // call that it returns to, and one for its depth.
    SimSlot *registers;
    int *first_registers;  // by function
    SimFrame *frames;      // by function
    int *variable_offsets; // by variable of the module; -1 if it is not used
    // A warp's registers: the special ones, those that start at zero, then scratch.
    uint32_t zeroed_bytes, register_bytes;
    uint32_t param_bytes, shared_bytes, local_bytes, stack_bytes;
    bool prints, reads_clock;
    bool is_ordered; // its blocks may talk to each other, so they run in order on one core
} SimKernel;

// A module with its global and constant variables in memory. `ptx` must outlive it.
typedef struct {
    const PtxModule *ptx;
    SimMemory *memory;
    uint64_t *addresses; // for each of the module's variables; 0 in other spaces
} SimModule;

bool sim_module_load(SimModule *module, const PtxModule *ptx, SimMemory *memory, Error *error);

// Another form of the same source. It uses the first one's variables, and tells it their names and
// shapes.
bool sim_module_load_twin(SimModule *twin, const PtxModule *ptx, const SimModule *first,
                          Error *error);

// Gives the variables their first values again.
void sim_module_reset(const SimModule *module);

// The same in every form of a source, and not in memory.
uint64_t sim_function_address(const PtxFunction *function);
void sim_module_unload(SimModule *module);

typedef enum { SIM_FASTEST_CODE, SIM_PORTABLE_CODE } SimCode;

// The caller frees the program, before the module. NULL if there is no such kernel or it is over
// a limit. An instruction that is not supported is a fault only when a thread reaches it.
SimKernel *sim_link(const SimModule *module, const char *kernel, SimCode code, Error *error);
void sim_kernel_free(SimKernel *linked);
