#include "runtime/modules.h"

#include "base/input.h"
#include "sim/ptx/mangling.h"

#include <stdio.h>
#include <stdlib.h>

static char *read_part(Runtime *runtime, const Module *module, const char *ending) {
    char path[PATH_MAX + 32];
    snprintf(path, sizeof path, "%s/%d.%s", runtime->config.folder,
             (int)(module - runtime->modules), ending);
    char *text = input_read(path, NULL);
    Error error;
    if (!text && !error_set(&error, ERROR_WRITE, "cannot read '%.300s': run it again", path))
        runtime_stop(runtime, &error);
    return text;
}

static void load(Runtime *runtime, Module *module, int form) {
    Error error;
    char *text = read_part(runtime, module, form == FORM_DEBUG ? "debug.ptx" : "ptx");
    module->ptx[form] = ptx_parse(text, &error);
    free(text);
    if (!module->ptx[form])
        runtime_refuse(runtime,
                       text_format("what nvcc made of this program (%s)", error.message).s);
    if (!(form == FORM_DEBUG
              ? sim_module_load_twin(&module->loaded[form], module->ptx[form], module->loaded,
                                     &error)
              : sim_module_load(module->loaded, module->ptx[form], runtime->memory, &error)))
        runtime_stop(runtime, &error);
}

// Each source registers once, in the order in which they were linked. Objects that were given
// ready-made come after them.
// NOLINTBEGIN(bugprone-reserved-identifier, clang-diagnostic-missing-prototypes): nvcc's names
#pragma GCC diagnostic ignored "-Wmissing-prototypes"
EXPORT void **__cudaRegisterFatBinary(void *binary) {
    (void)binary;
    Runtime *runtime = runtime_enter();
    Module *module = runtime->registered < runtime->config.module_count
                         ? &runtime->modules[runtime->registered++]
                         : NULL;
    if (module) {
        module->usage = read_part(runtime, module, "usage");
        load(runtime, module, FORM_OPTIMISED);
        load(runtime, module, FORM_DEBUG);
    }
    runtime_leave(runtime, cudaSuccess);
    return (void **)module;
}

EXPORT void __cudaRegisterFatBinaryEnd(void **handle) {
    (void)handle;
}

EXPORT void __cudaUnregisterFatBinary(void **handle) {
    (void)handle;
}

EXPORT char __cudaInitModule(void **handle) {
    (void)handle;
    return 1;
}

// The calls that follow have more arguments, which are not needed.
EXPORT void __cudaRegisterFunction(void **handle, const char *stub, char *symbol) {
    Runtime *runtime = runtime_enter();
    *ARRAY_PUSH(&runtime->kernels) =
        (UserKernel){.stub = stub, .symbol = symbol, .module = (Module *)handle};
    runtime_leave(runtime, cudaSuccess);
}

EXPORT void __cudaRegisterVar(void **handle, char *shadow, char *address, const char *name) {
    (void)address;
    Runtime *runtime = runtime_enter();
    Module *module = (Module *)handle;
    for (int i = 0; module && i < module->ptx[0]->variables.count; i++)
        if (module->loaded->addresses[i] &&
            strcmp(module->ptx[0]->variables.items[i].name, name) == 0)
            *ARRAY_PUSH(&runtime->symbols) =
                (UserSymbol){.shadow = shadow, .module = module, .variable = i};
    runtime_leave(runtime, cudaSuccess);
}

// The host reaches a managed variable through a pointer, and names it by its address.
EXPORT void __cudaRegisterManagedVar(void **handle, void **pointer, char *address,
                                     const char *name) {
    __cudaRegisterVar(handle, (char *)pointer, address, name);
    Runtime *runtime = runtime_enter();
    const SimRegion *region = modules_symbol(runtime, pointer);
    if (region)
        runtime->symbols.items[runtime->symbols.count - 1].shadow = *pointer = region->bytes;
    runtime_leave(runtime, cudaSuccess);
}
// NOLINTEND(bugprone-reserved-identifier, clang-diagnostic-missing-prototypes)

static void link_kernel(Runtime *runtime, UserKernel *kernel) {
    Error error;
    kernel->name = ptx_source_name(kernel->symbol);
    if (!kernel->module)
        runtime_refuse(
            runtime,
            text_format("%s, a kernel that is not in the .cu files given", kernel->name.s).s);
    kernel->forms[FORM_OPTIMISED] =
        sim_link(kernel->module->loaded, kernel->symbol, SIM_FASTEST_CODE, &error);
    if (!kernel->forms[FORM_OPTIMISED])
        runtime_refuse(runtime, text_format("%s (%s)", kernel->name.s, error.message).s);
    kernel->forms[FORM_DEBUG] =
        sim_link(&kernel->module->loaded[FORM_DEBUG], kernel->symbol, SIM_FASTEST_CODE, &error);
    char *heading = memory_alloc(strlen(kernel->symbol) + 3, 1);
    sprintf(heading, "'%s'", kernel->symbol);
    occupancy_read_usage(kernel->module->usage, heading, &kernel->usage);
    free(heading);
    kernel->most_dynamic_bytes = runtime->gpu.shared_per_block - kernel->usage.shared_bytes;
}

UserKernel *modules_kernel(Runtime *runtime, const void *stub) {
    for (UserKernel *kernel = runtime->kernels.items;
         kernel < runtime->kernels.items + runtime->kernels.count; kernel++)
        if (kernel->stub == stub) {
            if (!kernel->forms[FORM_OPTIMISED])
                link_kernel(runtime, kernel);
            return kernel;
        }
    return NULL;
}

int modules_most_threads(const Runtime *runtime, const UserKernel *kernel) {
    int bound = kernel->forms[FORM_OPTIMISED]->kernel->most_threads;
    int threads = SIM_MOST_BLOCK_THREADS;
    while (threads > WARP_SIZE && !occupancy_of(&runtime->gpu, kernel->usage, threads, 0).blocks)
        threads -= WARP_SIZE;
    return bound ? MIN(bound, threads) : threads;
}

int modules_most_resident(const Runtime *runtime, const UserKernel *kernel, Dim3 block,
                          size_t shared_bytes) {
    return runtime->gpu.multiprocessors * occupancy_of(&runtime->gpu, kernel->usage,
                                                       (int)dim3_volume(block),
                                                       (uint32_t)shared_bytes)
                                              .blocks;
}

const SimRegion *modules_variable(const Runtime *runtime, const UserKernel *kernel,
                                  const char *name) {
    for (const SimModule *loaded = kernel->module->loaded;
         loaded < kernel->module->loaded + FORM_COUNT; loaded++)
        for (int i = 0; i < loaded->ptx->variables.count; i++)
            if (loaded->addresses[i] && strcmp(loaded->ptx->variables.items[i].name, name) == 0)
                return sim_memory_region(runtime->memory, loaded->addresses[i]);
    return NULL;
}

const SimRegion *modules_symbol(Runtime *runtime, const void *shadow) {
    for (int i = 0; i < runtime->symbols.count; i++) {
        const UserSymbol *symbol = &runtime->symbols.items[i];
        if (symbol->shadow == shadow)
            return sim_memory_region(runtime->memory,
                                     symbol->module->loaded->addresses[symbol->variable]);
    }
    return NULL;
}

const SimRegion *modules_symbol_at(Runtime *runtime, uint64_t address) {
    for (int i = 0; i < runtime->symbols.count; i++) {
        const void *shadow = runtime->symbols.items[i].shadow;
        const SimRegion *region =
            address >= (uintptr_t)shadow ? modules_symbol(runtime, shadow) : NULL;
        if (region && address - (uintptr_t)shadow < region->size)
            return region;
    }
    return NULL;
}

void modules_reset(Runtime *runtime) {
    runtime->heap = NULL;
    for (const SimRegion *region = NULL; (region = sim_memory_next(runtime->memory, region));)
        if (alloc_kind_of(region) != ALLOC_VARIABLE)
            sim_memory_free(runtime->memory, region->address);
    for (int i = 0; i < runtime->registered; i++)
        sim_module_reset(runtime->modules[i].loaded);
}
