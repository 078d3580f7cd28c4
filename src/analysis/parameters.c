#include "analysis/parameters.h"

// The debug information leaves out unnamed parameters. If any is missing, the parameter is matched
// by name rather than by position.
Parameter parameter_at(const SimKernel *linked, int index) {
    const PtxFunction *kernel = linked->kernel;
    const PtxVariable *variable = &linked->module->variables.items[kernel->first_param + index];
    Parameter parameter = {.offset =
                               (uint32_t)linked->variable_offsets[kernel->first_param + index],
                           .size = variable->size};
    const PtxLocal *in_turn = NULL;
    const PtxLocal *named = NULL;
    int count = 0;
    for (const PtxLocal *local = kernel->locals.items;
         local < kernel->locals.items + kernel->locals.count; local++) {
        in_turn = local->is_param && count++ == index ? local : in_turn;
        named = local->is_param && local->name == variable->source_name ? local : named;
    }
    const PtxLocal *local = count == kernel->param_count ? in_turn : named;
    return local ? (Parameter){.offset = parameter.offset, .size = parameter.size,  .name = local->name,
                               .pointee = local->pointee,   .pointers = local->pointers, .pointer_count = local->pointer_count,}
                 : parameter;
}

const SimRegion *parameter_target(const SimMemory *memory, const void *params, uint32_t offset) {
    uint64_t address;
    memcpy(&address, (const uint8_t *)params + offset, sizeof address);
    const SimRegion *region = sim_memory_region(memory, address);
    return region && address - region->address <= region->size ? region : NULL;
}
