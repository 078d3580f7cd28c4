// Decides where a kernel's constants and variables are kept. Each gets its place when it is first
// used, so a kernel pays only for what it uses of its module.
//
// A shared, local or parameter variable has two places. Its *offset* is where its bytes lie in its
// space, packed as on a GPU. Its *address* is what the kernel sees, and is far from all others, so
// that an access out of bounds still identifies the variable.
#include "sim/linker.h"

#include "sim/ptx/stack_pointer.h"

// Returns where a constant of `bytes` bytes a lane is kept. Equal constants share one place.
SimSlot sim_constant(Linker *linker, int bytes, uint64_t value) {
    for (int i = 0; i < linker->constants.count; i++) {
        const LinkedConstant *known = &linker->constants.items[i];
        if (known->value == value && known->slot.bytes == bytes)
            return known->slot;
    }

    SimSlot slot = {
        .offset = linker->constant_bytes,
        .bank = SIM_BANK_CONSTANTS,
        .bytes = (uint8_t)bytes,
    };
    linker->constant_bytes += ROUND_UP(sim_slot_size(slot), SIM_SLOT_ALIGNMENT);
    *ARRAY_PUSH(&linker->constants) = (LinkedConstant){.value = value, .slot = slot};
    return slot;
}

// Returns one of the registers that follow a function's own: its call to return to, or its depth of
// recursion.
SimSlot sim_added_register(const Linker *linker, int function, int which) {
    int first = linker->linked->first_registers[function];
    int own_count = sim_function(linker, function)->registers.count;
    return (SimSlot){.offset = (uint32_t)(first + own_count + which), .bytes = 4};
}

// Only a kernel's parameters are kept in the parameter space. Those of a call are in local memory.
PtxSpace sim_variable_space(const Linker *linker, int variable) {
    const PtxFunction *kernel = linker->linked->kernel;
    PtxSpace space = sim_variable(linker, variable)->space;
    bool is_kernel_param =
        variable >= kernel->first_param && variable < kernel->first_param + kernel->param_count;
    return space == PTX_SPACE_PARAM && !is_kernel_param ? PTX_SPACE_LOCAL : space;
}

// A recursive function's variable has a copy for each depth, and its size covers them all.
uint32_t sim_variable_size(const Linker *linker, int variable) {
    const PtxVariable *declared = sim_variable(linker, variable);
    uint64_t copies = (uint64_t)linker->copies[variable];
    if (!copies)
        return declared->size;
    return (uint32_t)MIN(copies * ROUND_UP(declared->size, declared->align), SIM_SIZE_CAP);
}

// Returns the kernel's count of the bytes that are in use in a space.
static uint32_t *bytes_used_in(SimKernel *linked, PtxSpace space) {
    switch (space) {
    case PTX_SPACE_SHARED: return &linked->shared_bytes;
    case PTX_SPACE_PARAM: return &linked->param_bytes;
    default: return &linked->local_bytes;
    }
}

uint32_t sim_variable_offset(Linker *linker, int variable) {
    int *offset = &linker->linked->variable_offsets[variable];
    if (*offset < 0) {
        uint32_t *used = bytes_used_in(linker->linked, sim_variable_space(linker, variable));
        *offset = (int)ROUND_UP(*used, sim_variable(linker, variable)->align);
        *used = MIN((uint32_t)*offset + sim_variable_size(linker, variable), SIM_SIZE_CAP);
    }
    return (uint32_t)*offset;
}

// Adds a *region*, the bounds that accesses are checked against, for a variable to the kernel, and
// returns its index. All `extern __shared__` arrays, which have no size, are the same memory and so
// share one region.
static int add_region(Linker *linker, int variable) {
    SimKernel *linked = linker->linked;
    const PtxVariable *declared = sim_variable(linker, variable);
    if (declared->size == 0)
        for (int i = 0; i < linked->variables.count; i++)
            if (linked->variables.items[i].size == 0)
                return i;

    int index = linked->variables.count;
    SimRegion region = {
        .name = declared->source_name,
        .space = sim_variable_space(linker, variable),
        .address = sim_variable_address(index),
        .size = sim_variable_size(linker, variable),
        .offset = declared->size ? sim_variable_offset(linker, variable) : 0,
        .shape = declared->shape,
    };
    *ARRAY_PUSH(&linked->variables) = region;
    return index;
}

uint64_t sim_address_of_variable(Linker *linker, int variable) {
    if (linker->module->addresses[variable])
        return linker->module->addresses[variable];
    if (linker->regions[variable] < 0)
        linker->regions[variable] = add_region(linker, variable);
    return sim_variable_address(linker->regions[variable]);
}

static uint32_t array_size(PtxShape shape) {
    uint64_t size = (uint64_t)shape.bytes;
    for (int i = 0; i < shape.dim_count; i++)
        size = MIN(size * (uint64_t)shape.dims[i], UINT32_MAX);
    return (uint32_t)size;
}

// Says whether one of the source's local variables is an array that begins at an offset in its
// function's stack frame, and can have a region. A recursive function's arrays cannot.
static bool is_array_at(const Linker *linker, const PtxLocal *local, uint64_t offset) {
    if (!local->shape.dim_count || !local->home_count)
        return false;
    const PtxHome *home = &local->homes[0];
    if (home->is_register || home->offset != offset || linker->copies[home->index])
        return false;

    const PtxVariable *frame = sim_variable(linker, home->index);
    uint64_t size = array_size(local->shape);
    return frame->space == PTX_SPACE_LOCAL && size > 0 && home->offset + size <= frame->size;
}

// Returns the address of a local array's region, which is added on first use.
static uint64_t address_of_array(Linker *linker, const PtxLocal *local) {
    SimKernel *linked = linker->linked;
    const PtxHome *home = &local->homes[0];
    uint32_t offset = sim_variable_offset(linker, home->index) + home->offset;
    for (int i = 0; i < linked->variables.count; i++) {
        const SimRegion *known = &linked->variables.items[i];
        if (known->name == local->name && known->offset == offset)
            return known->address;
    }

    SimRegion region = {
        .name = local->name,
        .space = PTX_SPACE_LOCAL,
        .address = sim_variable_address(linked->variables.count),
        .size = array_size(local->shape),
        .offset = offset,
        .shape = local->shape,
    };
    *ARRAY_PUSH(&linked->variables) = region;
    return region.address;
}

// Returns the generic address of the local array that an `add %rd, %SP, offset` points to, or 0 for
// any other operation. PTX packs all of a function's arrays into one variable. Only the -G form
// starts each use of an array with such an add, so only there can the array have bounds of its own.
uint64_t sim_local_array_address(Linker *linker, const SimOp *op) {
    const PtxFunction *function = sim_function(linker, op->function);
    if (!ptx_adds_to_stack_pointer(function, op->source))
        return 0;

    for (int i = 0; i < function->locals.count; i++) {
        const PtxLocal *local = &function->locals.items[i];
        if (is_array_at(linker, local, op->source->operands[2].value))
            return address_of_array(linker, local) | SIM_WINDOW;
    }
    return 0;
}
