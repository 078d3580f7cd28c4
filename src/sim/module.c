// Puts a module's global and constant variables into memory.
#include "sim/program.h"

#include <stdlib.h>
#include <string.h>

bool sim_module_load(SimModule *module, const PtxModule *ptx, SimMemory *memory, Error *error) {
    *module =
        (SimModule){ptx, memory, memory_alloc((size_t)ptx->variables.count, sizeof(uint64_t))};
    for (int i = 0; i < ptx->variables.count; i++) {
        const PtxVariable *variable = &ptx->variables.items[i];
        if (variable->space != PTX_SPACE_GLOBAL && variable->space != PTX_SPACE_CONST)
            continue;
        module->addresses[i] =
            variable->space == PTX_SPACE_CONST
                ? sim_memory_alloc_constant(memory, variable->size, variable->source_name, error)
                : sim_memory_alloc(memory, variable->size, variable->source_name, error);
        if (!module->addresses[i]) {
            sim_module_unload(module);
            return false;
        }
        sim_memory_describe(memory, module->addresses[i], variable->shape);
        if (variable->initial_size)
            memcpy(sim_memory_bytes(memory, module->addresses[i], variable->size),
                   variable->initial, variable->initial_size);
    }
    return true;
}

void sim_module_unload(SimModule *module) {
    for (int i = 0; module->addresses && i < module->ptx->variables.count; i++)
        sim_memory_free(module->memory, module->addresses[i]);
    free(module->addresses);
    *module = (SimModule){0};
}
