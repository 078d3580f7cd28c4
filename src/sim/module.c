// Puts a module's global and constant variables into memory. Each is an allocation of its own, so
// its bounds are checked like a buffer's. A source is compiled in two *forms*, optimised and with
// -G, and a *twin* is the second of them to be loaded. It uses the first form's allocations, so
// that either form can run on the same data.
#include "sim/kernel.h"

#include <stdlib.h>
#include <string.h>

// A function's address is the FNV-1a hash of its name, cut to 48 bits, under a bit that no address
// of memory has.
uint64_t sim_function_address(const PtxFunction *function) {
    const uint64_t fnv_basis = 14695981039346656037U;
    const uint64_t fnv_prime = 1099511628211U;
    const uint64_t function_bit = (uint64_t)1 << 60;

    uint64_t hash = fnv_basis;
    for (const char *c = function->name; *c; c++)
        hash = (hash ^ (uint8_t)*c) * fnv_prime;
    return function_bit | hash >> 16;
}

// The contents must match as well as the name, because the compiler numbers its string constants
// differently in each form.
static bool is_same_variable(const PtxVariable *a, const PtxVariable *b) {
    if (strcmp(a->name, b->name) != 0 || a->size != b->size || a->initial_size != b->initial_size)
        return false;
    return !a->initial_size || memcmp(a->initial, b->initial, a->initial_size) == 0;
}

// Returns the address that a twin's variable has in the module `first`, or 0.
static uint64_t address_in(const SimModule *first, const PtxVariable *variable) {
    for (int i = 0; i < first->ptx->variables.count; i++)
        if (first->addresses[i] && is_same_variable(&first->ptx->variables.items[i], variable))
            return first->addresses[i];
    return 0;
}

static uint64_t address_of_operand(const SimModule *module, const PtxOperand *operand) {
    if (operand->kind == PTX_OPERAND_FUNCTION)
        return sim_function_address(&module->ptx->functions.items[operand->index]);
    return module->addresses[operand->index] + operand->value;
}

// Writes a variable's initial value, with any addresses that are part of it, into zeroed memory.
static void initialise(const SimModule *module, int index) {
    const PtxVariable *variable = &module->ptx->variables.items[index];
    uint8_t *bytes = sim_memory_bytes(module->memory, module->addresses[index], variable->size);
    if (variable->initial_size)
        memcpy(bytes, variable->initial, variable->initial_size);

    for (int i = 0; i < variable->patch_count; i++) {
        const PtxPatch *patch = &variable->patches[i];
        uint64_t value = address_of_operand(module, &patch->target);
        memcpy(bytes + patch->offset, (uint8_t *)&value + patch->first_byte, (size_t)patch->bytes);
    }
}

static uint64_t allocate(SimMemory *memory, const PtxVariable *variable, Error *error) {
    if (variable->space == PTX_SPACE_CONST)
        return sim_memory_alloc_constant(memory, variable->size, variable->source_name, error);
    if (variable->is_managed)
        return sim_memory_alloc_host(memory, variable->size, variable->source_name, error);
    return sim_memory_alloc(memory, variable->size, variable->source_name, error);
}

// Gives a variable its address: the one that it has in `first`, which may be NULL, or a new one.
static bool load_variable(const SimModule *module, int index, const SimModule *first,
                          Error *error) {
    const PtxVariable *variable = &module->ptx->variables.items[index];
    uint64_t *address = &module->addresses[index];
    *address = first ? address_in(first, variable) : 0;
    if (!*address) {
        *address = allocate(module->memory, variable, error);
        if (!*address)
            return false;
        initialise(module, index);
    }

    sim_memory_describe(module->memory, *address, variable->shape);
    sim_memory_edit(module->memory, *address)->layout = variable->layout;
    sim_memory_rename(module->memory, *address, variable->source_name);
    return true;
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
    *module = (SimModule){
        .ptx = ptx,
        .memory = memory,
        .addresses = memory_alloc((size_t)ptx->variables.count, sizeof(uint64_t)),
    };
    for (int i = 0; i < ptx->variables.count; i++) {
        PtxSpace space = ptx->variables.items[i].space;
        if (space != PTX_SPACE_GLOBAL && space != PTX_SPACE_CONST)
            continue;
        if (!load_variable(module, i, first, error)) {
            sim_module_unload(module);
            return false;
        }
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
