// Links a kernel, by running the stages that linker.h declares. All that can be known without a
// launch is worked out here, once, so that running an operation takes no more than calling its
// *step*, the C function that was chosen for it.
#include "sim/linker.h"

#include "base/text.h"
#include "sim/fault.h"

#include <stdlib.h>

// These are CUDA's limits.
enum { MOST_LOCAL_BYTES = 512 * 1024, MOST_PARAM_BYTES = 32764 };

// The simulator's frames keep every register of the PTX, so they are far larger than a GPU's.
enum { MOST_STACK_BYTES = 4 << 20 };

// Each thread's local memory starts at a multiple of this.
enum { LOCAL_ALIGNMENT = 16 };

// Makes the bank of constants, in which each is repeated for all lanes. A step can then read a
// constant just as it reads a register.
static void spread_constants(const Linker *linker) {
    uint8_t *bank = memory_alloc_aligned(linker->constant_bytes + SIM_SLOT_ALIGNMENT);
    for (int i = 0; i < linker->constants.count; i++) {
        const LinkedConstant *constant = &linker->constants.items[i];
        void *lanes = bank + constant->slot.offset;
        for (int lane = 0; lane < WARP_SIZE; lane++) {
            if (constant->slot.bytes == 8)
                ((uint64_t *)lanes)[lane] = constant->value;
            else if (constant->slot.bytes == 4)
                ((uint32_t *)lanes)[lane] = (uint32_t)constant->value;
            else
                *(SimLanes *)lanes = constant->value ? ~0U : 0;
        }
    }
    linker->linked->constants = bank;
}

static bool within_limits(const SimKernel *linked, Error *error) {
    const char *name = linked->kernel->name;
    if (linked->variables.count > SIM_MOST_VARIABLES)
        return error_set(error, ERROR_UNSUPPORTED, "%s has %d shared and local variables, limit %d",
                         name, linked->variables.count, SIM_MOST_VARIABLES);
    if (linked->local_bytes > MOST_LOCAL_BYTES || linked->stack_bytes > MOST_STACK_BYTES ||
        linked->param_bytes > MOST_PARAM_BYTES || linked->shared_bytes > SIM_MOST_SHARED_BYTES)
        return error_set(error, ERROR_UNSUPPORTED,
                         "%s is over a limit: %s of local memory, %s of shared, %s of parameters",
                         name, text_bytes(MOST_LOCAL_BYTES).s, text_bytes(SIM_MOST_SHARED_BYTES).s,
                         text_bytes(MOST_PARAM_BYTES).s);
    return true;
}

// Returns the steps for the widest vectors that both `code` and this CPU allow.
static const SimSignatures *choose_signatures(SimCode code) {
#ifdef __x86_64__
    bool has_avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
                    __builtin_cpu_supports("bmi2");
    bool has_avx512 = has_avx2 && __builtin_cpu_supports("avx512vl") &&
                      __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw");
    if (code == SIM_FASTEST_CODE && has_avx512)
        return &sim_signatures_avx512;
    if (code != SIM_PORTABLE_CODE && has_avx2)
        return &sim_signatures_avx2;
#endif
    (void)code;
    return &sim_signatures_portable;
}

// Returns a linker whose kernel has no operations yet. The caller closes it, and keeps the kernel.
static Linker open_linker(const SimModule *module, int kernel, SimCode code) {
    const PtxModule *ptx = module->ptx;
    size_t function_count = (size_t)ptx->functions.count;
    size_t variable_count = (size_t)ptx->variables.count;
    SimKernel *linked = memory_alloc(1, sizeof *linked);
    *linked = (SimKernel){
        .module = ptx,
        .kernel = &ptx->functions.items[kernel],
        .frames = memory_alloc(function_count, sizeof(SimFrame)),
        .first_registers = memory_alloc(function_count, sizeof(int)),
        .variable_offsets = memory_alloc(variable_count, sizeof(int)),
    };
    Linker linker = {
        .module = module,
        .signatures = choose_signatures(code),
        .linked = linked,
        .functions = memory_alloc(function_count, sizeof(LinkedFunction)),
        .regions = memory_alloc(variable_count, sizeof(int)),
        .copies = memory_alloc(variable_count, sizeof(int)),
        .register_count = FIRST_REGISTER,
    };

    for (size_t i = 0; i < variable_count; i++) {
        linker.regions[i] = -1;
        linked->variable_offsets[i] = -1;
    }
    return linker;
}

static void close_linker(Linker *linker) {
    free(linker->constants.items);
    free(linker->regions);
    free(linker->copies);
    free(linker->functions);
}

// Places all the kernel's parameters in order, used or not, since that is how a launch passes them.
static void place_params(Linker *linker) {
    const PtxFunction *kernel = linker->linked->kernel;
    for (int i = 0; i < kernel->param_count; i++)
        sim_variable_offset(linker, kernel->first_param + i);
}

// Numbers the operations that access memory. Under that number a block keeps each one's last
// *pattern*, which is how its lanes' addresses lay relative to each other.
static void number_patterns(SimKernel *linked) {
    for (int pc = 0; pc < linked->ops.count; pc++)
        if (linked->ops.items[pc].access)
            linked->ops.items[pc].pattern = linked->pattern_count++;
}

// Notes which axes of blockIdx the kernel reads, so that a block need not set the others.
static void find_block_axes(SimKernel *linked) {
    for (PtxSpecial axis = PTX_CTAID_X; axis <= PTX_CTAID_Z; axis++)
        if (sim_reads_special(linked, axis))
            linked->block_axes |= 1U << (axis - PTX_CTAID_X);
}

static void run_stages(Linker *linker, int kernel) {
    SimKernel *linked = linker->linked;
    place_params(linker);
    sim_lay_out(linker, kernel);
    linked->local_bytes = ROUND_UP(linked->local_bytes, LOCAL_ALIGNMENT);

    // These passes know registers by their numbers.
    sim_find_ordering(linker);   // whether the blocks must seem to run in order
    sim_find_watches(linker);    // the divisions and products that may go wrong
    sim_find_invariants(linker); // the results that are the same in every block
    sim_find_dots(linker);       // the dot products that can run as one operation
    sim_find_merges(linker);     // the shared accesses that ptxas would merge
    sim_find_steering(linker);   // the results that can decide an address or a branch

    sim_place_registers(linker);
    spread_constants(linker);
    number_patterns(linked);
    find_block_axes(linked);
}

SimKernel *sim_link_for_stack(const SimModule *module, const char *kernel, SimCode code,
                              SimGpuStack stack, Error *error) {
    int index = ptx_find_function(module->ptx, kernel);
    const PtxFunction *function = index < 0 ? NULL : &module->ptx->functions.items[index];
    if (!function || !function->is_kernel || !function->is_defined) {
        error_set(error, ERROR_UNKNOWN_NAME, "there is no kernel %s", kernel);
        return NULL;
    }

    Linker linker = open_linker(module, index, code);
    SimKernel *linked = linker.linked;
    linker.gpu_stack = stack;
    linked->gpu_stack_limit = stack.limit;
    linked->gpu_kernel_frame = stack.frames ? stack.frames[index] : 0;
    run_stages(&linker, index);
    close_linker(&linker);

    if (!within_limits(linked, error)) {
        sim_kernel_free(linked);
        return NULL;
    }
    return linked;
}

SimKernel *sim_link(const SimModule *module, const char *kernel, SimCode code, Error *error) {
    return sim_link_for_stack(module, kernel, code, (SimGpuStack){0}, error);
}

bool sim_reads_special(const SimKernel *linked, PtxSpecial special) {
    uint32_t offset = linked->registers[special].offset;
    for (int pc = 0; pc < linked->ops.count; pc++) {
        const SimOp *op = &linked->ops.items[pc];
        for (int i = 0; i < op->in_count; i++)
            if (sim_is_register(op->in[i]) && op->in[i].offset == offset)
                return true;
    }
    return false;
}

void sim_kernel_free(SimKernel *linked) {
    if (!linked)
        return;

    for (int pc = 0; pc < linked->ops.count; pc++)
        if (linked->ops.items[pc].starts_dot)
            free(linked->ops.items[pc].dot);
    free(linked->ops.items);
    free(linked->variables.items);
    free(linked->unset_registers.items);
    free(linked->recursive_functions.items);
    free(linked->roots.items);
    free(linked->constants);
    free(linked->registers);
    free(linked->first_registers);
    free(linked->frames);
    free(linked->variable_offsets);
    free(linked);
}
