// Puts a module's global and constant variables into memory.
#include "sim/kernel.h"

#include <stdlib.h>
#include <string.h>

uint64_t sim_function_address(const PtxFunction *function) {
    uint64_t hash = 14695981039346656037U;
    for (const char *c = function->name; *c; c++)
        hash = (hash ^ (uint8_t)*c) * 1099511628211U;
    return (uint64_t)1 << 60 | hash >> 16;
}

// Returns the address of the same variable in the module `first`, or 0. The contents must match as
// well as the name, because the compiler numbers its string constants differently in each form.
static uint64_t shared_address(const SimModule *first, const PtxVariable *variable) {
    for (int i = 0; first && i < first->ptx->variables.count; i++) {
        const PtxVariable *other = &first->ptx->variables.items[i];
        if (first->addresses[i] && strcmp(other->name, variable->name) == 0 &&
            other->size == variable->size && other->initial_size == variable->initial_size &&
            (!other->initial_size ||
             memcmp(other->initial, variable->initial, other->initial_size) == 0))
            return first->addresses[i];
    }
    return 0;
}

static void initialise(const SimModule *module, int index) {
    const PtxVariable *variable = &module->ptx->variables.items[index];
    uint8_t *bytes = sim_memory_bytes(module->memory, module->addresses[index], variable->size);
    if (variable->initial_size)
        memcpy(bytes, variable->initial, variable->initial_size);
    for (int i = 0; i < variable->patch_count; i++) {
        const PtxPatch *patch = &variable->patches[i];
        const PtxOperand *target = &patch->target;
        uint64_t value = target->kind == PTX_OPERAND_FUNCTION
                             ? sim_function_address(&module->ptx->functions.items[target->index])
                             : module->addresses[target->index] + target->value;
        memcpy(bytes + patch->offset, (uint8_t *)&value + patch->first_byte, (size_t)patch->bytes);
    }
}

static bool place(const SimModule *module, int index, Error *error) {
    const PtxVariable *variable = &module->ptx->variables.items[index];
    module->addresses[index] = (variable->space == PTX_SPACE_CONST ? sim_memory_alloc_constant
                                : variable->is_managed             ? sim_memory_alloc_host
                                                                   : sim_memory_alloc)(
        module->memory, variable->size, variable->source_name, error);
    if (module->addresses[index])
        initialise(module, index);
    return module->addresses[index];
}

void sim_module_reset(const SimModule *module) {
    for (int i = 0; i < module->ptx->variables.count; i++) {
        uint32_t size = module->ptx->variables.items[i].size;
        if (!module->addresses[i])
            continue;
        memset(sim_memory_bytes(module->memory, module->addresses[i], size), 0, size);
        initialise(module, i);
    }
}

static bool load(SimModule *module, const PtxModule *ptx, SimMemory *memory, const SimModule *first,
                 Error *error) {
    *module =
        (SimModule){.ptx = ptx,
                    .memory = memory,
                    .addresses = memory_alloc((size_t)ptx->variables.count, sizeof(uint64_t))};
    for (int i = 0; i < ptx->variables.count; i++) {
        const PtxVariable *variable = &ptx->variables.items[i];
        if (variable->space != PTX_SPACE_GLOBAL && variable->space != PTX_SPACE_CONST)
            continue;
        module->addresses[i] = shared_address(first, variable);
        if (!module->addresses[i] && !place(module, i, error)) {
            sim_module_unload(module);
            return false;
        }
        sim_memory_describe(memory, module->addresses[i], variable->shape);
        sim_memory_rename(memory, module->addresses[i], variable->source_name);
    }
    return true;
}

bool sim_module_load(SimModule *module, const PtxModule *ptx, SimMemory *memory, Error *error) {
    return load(module, ptx, memory, NULL, error);
}

bool sim_module_load_twin(SimModule *twin, const PtxModule *ptx, const SimModule *first,
                          Error *error) {
    return load(twin, ptx, first->memory, first, error);
}

void sim_module_unload(SimModule *module) {
    for (int i = 0; module->addresses && i < module->ptx->variables.count; i++)
        sim_memory_free(module->memory, module->addresses[i]);
    free(module->addresses);
    *module = (SimModule){0};
}
