// A linked kernel: a kernel and every function that it calls, as one array of operations for the
// simulator. An *operation* is a PTX instruction whose operands have been given places, and its
// *step* is the C function that carries it out for a warp.
//
// A source has two *forms*: the optimised PTX, and that of nvcc -G. The caller owns a SimModule and
// a SimKernel, and frees them with the functions here.
#pragma once

#include "base/dim3.h"
#include "sim/memory.h"

typedef uint32_t SimLanes; // a bit for each lane of a warp
typedef struct SimWarp SimWarp;
typedef struct SimOp SimOp;

// The areas in which operands are kept. They have nothing to do with the banks of shared memory.
enum {
    SIM_BANK_REGISTERS, // each warp has its own
    SIM_BANK_CONSTANTS, // the kernel's literals, each repeated for all lanes
    SIM_BANK_FLUSHED,   // copies of an operation's inputs, while it runs under .ftz
    SIM_BANKS,
};

// Where an operand is kept: 32 adjacent lanes of 4 or 8 bytes, or one SimLanes for a predicate. A
// narrower value still takes 4 bytes a lane, and its readers ignore the upper bytes.
typedef struct {
    uint32_t offset;
    uint8_t bank;
    uint8_t bytes; // for each lane; 0 for a predicate
    bool negated;
} SimSlot;

static inline bool sim_is_register(SimSlot slot) {
    return slot.bank == SIM_BANK_REGISTERS;
}

// Carries out an operation for some lanes of a warp. It returns false if the operation faulted.
typedef bool (*SimStep)(const SimOp *op, SimWarp *warp, SimLanes lanes);

// How an operation affects control flow. A basic block is a series of SIM_PLAIN operations, ended
// by one operation of any other kind.
typedef enum {
    SIM_PLAIN,
    SIM_JUMP,
    SIM_CALL,
    SIM_RETURN,
    SIM_EXIT,
    SIM_BARRIER,
    SIM_COLLECTIVE, // waits for the lanes in the mask of its last input, then runs `step`
    SIM_TRAP,
    SIM_UNSUPPORTED,
} SimControl;

typedef enum { SIM_NO_ACCESS, SIM_LOAD, SIM_STORE, SIM_ATOMIC } SimAccessKind;

enum { SIM_WIDEST_ACCESS = 32 };               // four doubles
enum { SIM_MOST_OUTS = 8, SIM_MOST_INS = 25 }; // as many as wmma.mma has

// One load of a term of a dot product, relative to the same side's load in the first term.
typedef struct {
    int32_t displacement; // in bytes
    int32_t ops_after;
} SimDotLoad;

// A dot product is a series of multiply-adds, each of two floats that are loaded just for it, at
// fixed displacements from the same two addresses. Those are its two *sides*. It may run as one
// operation, which keeps its sum in the CPU's registers.
typedef struct {
    // This returns false, and changes nothing, unless both loads of the first term repeat their
    // patterns and all terms are in bounds.
    SimStep try_whole;
    const SimOp *loads[2]; // of the first term
    const SimOp *first_sum, *last_sum;
    int32_t lowest[2], highest[2]; // of each side's displacements
    int term_count;
    SimDotLoad terms[][2];
} SimDot;

struct SimOp {
    SimStep step;
    SimControl control;
    uint8_t out_count, in_count;

    // A memory access takes its address from in[0], and a store takes `items` values from in[1] on.
    // `width` is the number of bytes that one lane accesses, counting all items of a vector.
    uint8_t items;
    bool is_reduction; // an atomic whose result nothing reads
    SimAccessKind access;
    PtxSpace space;
    uint32_t width;
    uint32_t pattern; // an access's number, under which a block keeps its last pattern
    uint64_t displacement;
    // ptxas merges neighbouring accesses to shared memory. The first of them has the width of all.
    uint8_t merged_width;
    bool is_merged_away;
    bool steers; // its result can decide an address or a branch

    // An invariant operation gives a thread the same result in every block, so each core runs it
    // only once. `next` is the first operation after this one that is not invariant.
    bool is_invariant, starts_dot;
    const SimOp *next;
    SimDot *dot; // set in both loads of a dot product's first term; the one that starts it owns it

    // The guard is the predicate of `@p`, or else a constant that is true in all lanes.
    SimSlot guard, out[SIM_MOST_OUTS], in[SIM_MOST_INS];

    // For a jump or call, `target` is the index of the operation to go to. For a parameter copy, it
    // is the offset of the destination. For a push or pop of a frame, it is the function's index.
    uint32_t target;
    // Of two groups of lanes, the one with the lower rank runs first: see sim_rank in linker.h.
    // These are the ranks of lanes that are here, that have jumped from here, and that have gone
    // on.
    uint32_t rank, target_rank, next_rank;
    bool polls; // it may be waiting for another thread, or it ends a loop that may be

    bool is_glue; // the linker added it, to help carry out the instruction in `source`
    int function;
    SimStep plain; // the step that `step` wraps: for .ftz, .sat, a directed rounding or a watch
    const PtxInstruction *source;
    PtxPlace place; // inside a library function, the place of the user's call
};

// The linker gives odd ranks to the back edges of loops, and even ones to all else.
static inline bool sim_is_back_edge(uint32_t rank) {
    return rank % 2;
}

// The stack of a recursive function. Every function has just one set of registers and parameters,
// so each call of a recursive one first saves them on that function's own stack. Its local
// variables have a copy for each depth.
typedef struct {
    int most_depth; // 0 if the function is not recursive
    uint32_t params, param_bytes;
    uint32_t stack, bytes; // the offset in a thread's stack memory, and the size of one frame
    uint32_t gpu_bytes;    // what each call takes of a GPU's stack; 0 if that is not known
} SimFrame;

// What is known of a thread's stack on a GPU.
typedef struct {
    uint32_t limit;         // in bytes
    const uint32_t *frames; // by function of the module: its bytes, or 0. NULL if none is known.
} SimGpuStack;

// A register that a function may read before it has written it.
typedef struct {
    int function;
    SimSlot slot;
} SimUnsetRegister;

// Where a kernel's pointers to global memory come from: a parameter, or a variable's address.
typedef struct {
    bool is_param;
    uint64_t value; // the parameter's offset, or the address
    bool is_read, is_written;
} SimPointerRoot;

// A kernel that is ready to launch. Launches only read it, so several may share it.
typedef struct {
    const PtxModule *module;
    const PtxFunction *kernel;
    ARRAY(SimOp) ops;
    uint32_t entry;             // the index of the first operation to run
    ARRAY(SimRegion) variables; // shared, local and parameter variables; `bytes` is not set
    uint8_t *constants;         // the bytes of SIM_BANK_CONSTANTS

    // These say where registers and variables are, so that those of the -G form can be shown. Each
    // function has its own registers, then one for the call to return to, then one for its depth.
    SimSlot *registers;
    int *first_registers;                    // by function
    SimFrame *frames;                        // by function
    int *variable_offsets;                   // by variable of the module; -1 if it is not used
    ARRAY(SimUnsetRegister) unset_registers; // only in the -G form

    // Recursion overflows a GPU's stack once its frames and the kernel's own pass the limit.
    ARRAY(int) recursive_functions;
    uint32_t gpu_stack_limit, gpu_kernel_frame; // in bytes

    // A warp's register bank holds the special and invariant registers, those that start at zero,
    // and then scratch registers.
    uint32_t zeroed_from, zeroed_to, register_bytes;
    uint32_t param_bytes, shared_bytes, local_bytes, stack_bytes;
    uint32_t pattern_count; // one for each operation that accesses memory

    bool prints, reads_clock;
    bool is_oblivious;   // no value in memory can decide an address or a branch
    unsigned block_axes; // a bit for each axis of blockIdx that is read
    bool is_ordered;     // its blocks may communicate or print, so they must seem to run in order
    // It is ordered only by reductions and printing, and all its pointers come from `roots`.
    bool can_defer_writes;
    ARRAY(SimPointerRoot) roots;
} SimKernel;

// A module with its global and constant variables in memory. `ptx` must outlive it.
typedef struct {
    const PtxModule *ptx;
    SimMemory *memory;
    uint64_t *addresses; // for each of the module's variables; 0 in other spaces
} SimModule;

// Allocates a module's global and constant variables, and gives them their initial values. The
// caller unloads the module, unless this fails.
bool sim_module_load(SimModule *module, const PtxModule *ptx, SimMemory *memory, Error *error);

// Loads another form of the source that `first` was compiled from. The twin shares the variables of
// `first`, and gives them the names and shapes that it knows.
bool sim_module_load_twin(SimModule *twin, const PtxModule *ptx, const SimModule *first,
                          Error *error);

// Restores the module's global and constant variables to their initial values.
void sim_module_reset(const SimModule *module);

// Frees the module's variables, and with them any that it shares with a twin.
void sim_module_unload(SimModule *module);

// Returns the value of a pointer to a function. The value is the same in every form of a source,
// and points to no memory.
uint64_t sim_function_address(const PtxFunction *function);

// Which of the CPU's vector extensions the steps may use.
typedef enum { SIM_FASTEST_CODE, SIM_AT_MOST_AVX2_CODE, SIM_PORTABLE_CODE } SimCode;

// Links a kernel, or returns NULL if there is no such kernel or it is over a limit. The caller
// frees the linked kernel, before unloading the module. An unsupported instruction is a fault only
// when a thread reaches it.
SimKernel *sim_link(const SimModule *module, const char *kernel, SimCode code, Error *error);
void sim_kernel_free(SimKernel *linked);

// This is like sim_link, but recursion may go as deep as a GPU's stack allows, and no deeper.
SimKernel *sim_link_for_stack(const SimModule *module, const char *kernel, SimCode code,
                              SimGpuStack stack, Error *error);

// Says whether any operation reads a special register, such as blockIdx.x. The register must be one
// of those that a warp stores: its number is under PTX_KEPT_SPECIALS.
bool sim_reads_special(const SimKernel *linked, PtxSpecial special);

// Returns a copy of an oblivious kernel that makes the same accesses, but computes no values for
// them. The caller frees only its operations, before the kernel.
SimKernel sim_without_arithmetic(const SimKernel *linked);
