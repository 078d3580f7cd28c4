// A *module* is the PTX of one source, in two *forms*: optimised and -G. The program names a kernel
// by its *stub* and a variable by its *shadow*, which are the addresses of nvcc's stand-ins for
// them on the host.
//
// A module is parsed and loaded at once, since the host may use its variables before any launch. A
// kernel is linked only when it is first used: a library's header can bring hundreds that never
// run. The two forms of a module share their variables, so either form can run a launch.
#include "runtime/core/modules.h"

#include "runtime/core/blame.h"
#include "sim/ptx/mangling.h"

#include <stdlib.h>

typedef struct {
    uint64_t shadow;
    uint64_t address; // of the variable itself
} UserSymbol;

struct Modules {
    ARRAY(UserModule *) loaded;
    ARRAY(UserKernel *) kernels;
    ARRAY(UserSymbol) symbols;
};

Modules *modules_open(void) {
    return memory_alloc(1, sizeof(Modules));
}

static void free_kernel(UserKernel *kernel) {
    repeats_free(&kernel->repeat);
    for (int form = 0; form < FORM_COUNT; form++)
        if (kernel->forms[form])
            sim_kernel_free(kernel->forms[form]);
    free(kernel);
}

static void free_module(UserModule *module) {
    for (int form = 0; form < FORM_COUNT; form++) {
        sim_module_unload(&module->loaded[form]);
        if (module->ptx[form])
            ptx_free(module->ptx[form]);
    }
    free(module->usage);
    free(module);
}

void modules_close(Modules *modules) {
    for (int i = 0; i < modules->kernels.count; i++)
        free_kernel(modules->kernels.items[i]);
    for (int i = 0; i < modules->loaded.count; i++)
        free_module(modules->loaded.items[i]);

    free(modules->kernels.items);
    free(modules->loaded.items);
    free(modules->symbols.items);
    free(modules);
}

static void load_form(Runtime *runtime, UserModule *module, int form, const char *text) {
    Error error;
    module->ptx[form] = ptx_parse(text, &error);
    if (!module->ptx[form])
        runtime_refuse(runtime,
                       text_format("what nvcc made of this program (%s)", error.message).s);

    SimModule *loaded = &module->loaded[form];
    const SimModule *optimised = &module->loaded[FORM_OPTIMISED];
    bool is_loaded = form == FORM_DEBUG
                         ? sim_module_load_twin(loaded, module->ptx[form], optimised, &error)
                         : sim_module_load(loaded, module->ptx[form], runtime->memory, &error);
    if (!is_loaded)
        runtime_stop(runtime, &error);
}

UserModule *modules_load(Runtime *runtime, ModuleText text) {
    UserModule *module = memory_alloc(1, sizeof *module);
    module->index = text.index;
    module->usage = text.usage ? memory_format("%s", text.usage) : NULL;
    *ARRAY_PUSH(&runtime->modules->loaded) = module;

    load_form(runtime, module, FORM_OPTIMISED, text.ptx);
    if (text.debug_ptx)
        load_form(runtime, module, FORM_DEBUG, text.debug_ptx);
    return module;
}

void modules_add_kernel(Runtime *runtime, UserModule *module, const char *symbol, uint64_t stub) {
    UserKernel *kernel = memory_alloc(1, sizeof *kernel);
    kernel->stub = stub;
    kernel->symbol = symbol;
    kernel->module = module;
    *ARRAY_PUSH(&runtime->modules->kernels) = kernel;
}

// Returns the global or constant variable of that name in one form of a module, or NULL.
static const SimRegion *find_variable(const SimModule *form, const char *name) {
    for (int i = 0; form->ptx && i < form->ptx->variables.count; i++)
        if (form->addresses[i] && strcmp(form->ptx->variables.items[i].name, name) == 0)
            return sim_memory_region(form->memory, form->addresses[i]);
    return NULL;
}

const SimRegion *modules_variable(const UserModule *module, const char *name) {
    const SimRegion *variable = find_variable(&module->loaded[FORM_OPTIMISED], name);
    return variable ? variable : find_variable(&module->loaded[FORM_DEBUG], name);
}

static bool form_uses(const SimKernel *linked, const char *name) {
    const PtxVariable *variables = linked->module->variables.items;
    for (int i = 0; i < linked->ops.count; i++) {
        const PtxInstruction *source = linked->ops.items[i].source;
        for (int k = 0; k < source->operand_count; k++) {
            const PtxOperand *operand = &source->operands[k];
            if (operand->kind == PTX_OPERAND_VARIABLE &&
                strcmp(variables[operand->index].name, name) == 0)
                return true;
        }
    }
    return false;
}

bool modules_kernel_uses(const UserKernel *kernel, const char *name) {
    if (!modules_variable(kernel->module, name)) // this is the usual case, and is quick to see
        return false;
    for (int form = 0; form < FORM_COUNT; form++)
        if (kernel->forms[form] && form_uses(kernel->forms[form], name))
            return true;
    return false;
}

void modules_add_symbol(Runtime *runtime, const UserModule *module, const char *name,
                        uint64_t shadow) {
    const SimRegion *variable = find_variable(&module->loaded[FORM_OPTIMISED], name);
    if (variable)
        *ARRAY_PUSH(&runtime->modules->symbols) =
            (UserSymbol){.shadow = shadow, .address = variable->address};
}

// The host uses a managed variable at its real address, so that serves as its shadow.
const SimRegion *modules_add_managed_symbol(Runtime *runtime, const UserModule *module,
                                            const char *name) {
    const SimRegion *variable = find_variable(&module->loaded[FORM_OPTIMISED], name);
    if (variable)
        modules_add_symbol(runtime, module, name, variable->address);
    return variable;
}

// Without ptxas's account, the registers are not known, and so they limit nothing.
static KernelUsage usage_of(const UserKernel *kernel) {
    if (!kernel->module->usage)
        return (KernelUsage){.shared_bytes = (int)kernel->forms[FORM_OPTIMISED]->shared_bytes};

    KernelUsage usage = {0};
    char *heading = memory_format("'%s'", kernel->symbol);
    occupancy_read_usage(kernel->module->usage, heading, &usage);
    free(heading);
    return usage;
}

static void link_kernel(Runtime *runtime, UserKernel *kernel) {
    const UserModule *module = kernel->module;
    kernel->name = ptx_source_name(kernel->symbol);
    if (!module)
        runtime_refuse(
            runtime,
            text_format("%s, a kernel that is not in the .cu files given", kernel->name.s).s);

    Error error;
    kernel->forms[FORM_OPTIMISED] =
        sim_link(&module->loaded[FORM_OPTIMISED], kernel->symbol, SIM_FASTEST_CODE, &error);
    if (!kernel->forms[FORM_OPTIMISED])
        runtime_refuse(runtime, text_format("%s (%s)", kernel->name.s, error.message).s);

    // If the -G form can't be linked, the kernel does without it.
    if (module->ptx[FORM_DEBUG])
        kernel->forms[FORM_DEBUG] =
            sim_link(&module->loaded[FORM_DEBUG], kernel->symbol, SIM_FASTEST_CODE, &error);

    kernel->usage = usage_of(kernel);
    kernel->carveout = cudaSharedmemCarveoutDefault;
    kernel->most_dynamic_bytes = runtime->gpu.shared_per_block - kernel->usage.shared_bytes;
}

UserKernel *modules_kernel(Runtime *runtime, uint64_t stub) {
    for (int i = 0; i < runtime->modules->kernels.count; i++) {
        UserKernel *kernel = runtime->modules->kernels.items[i];
        if (kernel->stub != stub)
            continue;

        if (!kernel->forms[FORM_OPTIMISED])
            link_kernel(runtime, kernel);
        return kernel;
    }
    return NULL;
}

const SimRegion *modules_symbol(const Runtime *runtime, uint64_t shadow) {
    for (int i = 0; i < runtime->modules->symbols.count; i++) {
        const UserSymbol *symbol = &runtime->modules->symbols.items[i];
        if (symbol->shadow == shadow)
            return sim_memory_region(runtime->memory, symbol->address);
    }
    return NULL;
}

// Returns the variable whose shadow an address lies in, or NULL.
const SimRegion *modules_symbol_around(const Runtime *runtime, uint64_t address) {
    for (int i = 0; i < runtime->modules->symbols.count; i++) {
        const UserSymbol *symbol = &runtime->modules->symbols.items[i];
        const SimRegion *variable = sim_memory_region(runtime->memory, symbol->address);
        if (address >= symbol->shadow && address - symbol->shadow < variable->size)
            return variable;
    }
    return NULL;
}

// From CUDA 13 on, an address that is no stub is taken for a kernel's handle.
cudaError_t modules_error_for_stub(const Runtime *runtime, uint64_t stub) {
    bool is_handle = stub && runtime->toolkit_version >= CUDA_13;
    return is_handle ? cudaErrorInvalidResourceHandle : cudaErrorInvalidDeviceFunction;
}

cudaError_t modules_blame_stub(const Runtime *runtime, uint64_t stub) {
    return blame_with(runtime, modules_error_for_stub(runtime, stub),
                      "The function that this call gets is no kernel.",
                      "Give the name of a __global__ function, with no quotes.");
}

cudaError_t modules_blame_symbol(const Runtime *runtime) {
    return blame_with(runtime, cudaErrorInvalidSymbol,
                      "The symbol is no __device__ or __constant__ variable.",
                      "Give its name, with no & and no quotes.");
}

void modules_reset_variables(const Modules *modules) {
    for (int i = 0; i < modules->loaded.count; i++)
        sim_module_reset(&modules->loaded.items[i]->loaded[FORM_OPTIMISED]);
}
