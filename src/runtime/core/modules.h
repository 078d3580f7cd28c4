// A program's modules, with their kernels and variables. A module is the PTX of one source. The
// Runtime owns all that is returned here, until it is closed.
//
// The host names a kernel by the address of its *stub*, the function that launches it. It names a
// variable by the address of its *shadow*, a host variable of the same name whose bytes are unused.
#pragma once

#include "runtime/core/repeats.h"
#include "runtime/records/capture_record.h"

// The texts are not kept.
typedef struct {
    int index;             // by which a capture names the module
    const char *ptx;       // the optimised form
    const char *debug_ptx; // its -G twin, which has names and types; may be NULL
    const char *usage;     // what ptxas --resource-usage printed; may be NULL
} ModuleText;

typedef struct {
    int index;                    // from its ModuleText
    PtxModule *ptx[FORM_COUNT];   // NULL for a form that it lacks
    SimModule loaded[FORM_COUNT]; // zero for a form that it lacks
    char *usage;                  // may be NULL
} UserModule;

typedef struct {
    uint64_t stub;
    const char *symbol; // its name in PTX
    UserModule *module; // NULL if warpglass did not compile its source

    // These are set when the kernel is first used.
    SimKernel *forms[FORM_COUNT]; // the -G form may be NULL
    Text name;                    // as the source has it
    KernelUsage usage;
    int most_dynamic_bytes; // of shared memory
    int carveout;           // the percentage of the L1 cache that it would like as shared memory

    // These describe its launches so far.
    uint64_t debug_work;  // the warp instructions of those that were checked in the -G form
    int probes;           // how many were probed for a short grid
    uint64_t stack_limit; // the cudaLimitStackSize of the last one, or 0
    Repeat repeat;
    Forecast forecast; // of the last one
    bool is_captured;  // one of them has been captured for a page
} UserKernel;

typedef struct Modules Modules;

Modules *modules_open(void);
void modules_close(Modules *modules);

// Parses a module and puts its variables into memory. If that fails, it stops the program.
UserModule *modules_load(Runtime *runtime, ModuleText text);

// Lets the host launch a kernel by its stub. `symbol` must outlive the Runtime.
void modules_add_kernel(Runtime *runtime, UserModule *module, const char *symbol, uint64_t stub);

// Lets the host name a variable by its shadow. Nothing happens if the module has no such variable.
void modules_add_symbol(Runtime *runtime, const UserModule *module, const char *name,
                        uint64_t shadow);

// The same for a __managed__ variable, which is its own shadow. Returns it, or NULL.
const SimRegion *modules_add_managed_symbol(Runtime *runtime, const UserModule *module,
                                            const char *name);

// Returns a kernel, linked and ready, or NULL if the address is no kernel's stub. It stops the
// program if the kernel can't be linked.
UserKernel *modules_kernel(Runtime *runtime, uint64_t stub);

// These return the variable whose shadow starts at an address, or contains it; or else NULL.
const SimRegion *modules_symbol(const Runtime *runtime, uint64_t shadow);
const SimRegion *modules_symbol_around(const Runtime *runtime, uint64_t address);

// Returns the error of a call that gets something else for a kernel's stub.
cudaError_t modules_error_for_stub(const Runtime *runtime, uint64_t stub);

// These report a call for which modules_kernel or modules_symbol has returned NULL, and return its
// error.
cudaError_t modules_blame_stub(const Runtime *runtime, uint64_t stub);
cudaError_t modules_blame_symbol(const Runtime *runtime);

// Returns the variable that has a name in either form of a module, or NULL.
const SimRegion *modules_variable(const UserModule *module, const char *name);

// Says whether either form of a linked kernel names one of its module's variables.
bool modules_kernel_uses(const UserKernel *kernel, const char *name);

// Gives all variables their first values.
void modules_reset_variables(const Modules *modules);
