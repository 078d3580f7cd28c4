#include "analysis/variables.h"

const SimGroup *variables_group_of(const SimBlock *block, int thread) {
    const SimWarp *warp = &block->warps[thread / WARP_SIZE];
    for (int i = 0; i < warp->group_count; i++)
        if (warp->groups[i].lanes >> thread % WARP_SIZE & 1)
            return &warp->groups[i];
    return NULL;
}

static uint64_t read_register(const SimBlock *block, int thread, int function, int index) {
    const SimKernel *linked = block->launch->linked;
    return sim_lane_value(&block->warps[thread / WARP_SIZE],
                          linked->registers[linked->first_registers[function] + index],
                          thread % WARP_SIZE);
}

static bool read_memory(const SimBlock *block, int thread, const PtxHome *home, uint64_t depth,
                        Variable *variable) {
    const SimKernel *linked = block->launch->linked;
    int offset = linked->variable_offsets[home->index];
    int first_param = linked->kernel->first_param;
    const PtxVariable *kept_in = &linked->module->variables.items[home->index];
    uint64_t size = (uint64_t)variable->shape.bytes * (uint64_t)ptx_shape_count(&variable->shape);
    if (offset < 0 || (uint64_t)home->offset + size > kept_in->size)
        return false;
    bool is_launch_param =
        home->index >= first_param && home->index < first_param + linked->kernel->param_count;
    const uint8_t *space = is_launch_param ? block->launch->params
                                           : block->local + (size_t)thread * linked->local_bytes;
    if (kept_in->space == PTX_SPACE_LOCAL)
        space += depth * ROUND_UP(kept_in->size, kept_in->align);
    variable->bytes = space + offset + home->offset;
    memcpy(&variable->bits, variable->bytes, (size_t)variable->shape.bytes);
    return true;
}

static const PtxHome *home_at(const PtxLocal *local, int instruction) {
    const PtxHome *found = NULL;
    for (const PtxHome *home = local->homes; home < local->homes + local->home_count; home++)
        if (home->first <= instruction && instruction < home->end)
            found = home;
    return found;
}

const SimOp *variables_caller(const SimBlock *block, int thread, const SimOp *op) {
    const SimKernel *linked = block->launch->linked;
    const PtxFunction *function = &linked->module->functions.items[op->function];
    return function->is_kernel
               ? NULL
               : &linked->ops
                      .items[read_register(block, thread, op->function, function->registers.count)];
}

static bool is_wanted(PtxShape shape, bool wants_arrays) {
    int count = ptx_shape_count(&shape);
    return shape.kind != PTX_OPAQUE && shape.bytes <= 8 &&
           (wants_arrays ? shape.dim_count && count && count <= MOST_SHOWN_ARRAY
                         : !shape.dim_count);
}

static Variables gather(const SimBlock *block, int thread, const SimOp *op, bool wants_arrays) {
    Variables variables = {0};
    const SimKernel *linked = block->launch->linked;
    const PtxFunction *functions = linked->module->functions.items;
    for (int depth = 0; functions[op->function].is_library && depth < MOST_CALLERS; depth++) {
        const SimOp *caller = variables_caller(block, thread, op);
        op = caller ? caller : op;
    }
    const PtxFunction *function = &functions[op->function];
    for (int i = 0; i < function->locals.count && variables.count < MOST_VARIABLES; i++) {
        const PtxLocal *local = &function->locals.items[i];
        const PtxHome *home = home_at(local, (int)(op->source - function->code.items));
        if (!home || !is_wanted(local->shape, wants_arrays) ||
            (wants_arrays &&
             (home->is_register ||
              linked->module->variables.items[home->index].space != PTX_SPACE_LOCAL)))
            continue;
        Variable variable = {.name = local->name,
                             .shape = local->shape,
                             .is_param = local->is_param,
                             .pointee = local->pointee};
        if (home->is_register) {
            variable.slot = linked->registers[linked->first_registers[op->function] + home->index];
            variable.bits = read_register(block, thread, op->function, home->index);
        }
        uint64_t depth =
            linked->frames[op->function].most_depth
                ? read_register(block, thread, op->function, function->registers.count + 1)
                : 0;
        if (home->is_register || read_memory(block, thread, home, depth, &variable))
            variables.list[variables.count++] = variable;
    }
    return variables;
}

static Variables gather_now(const SimBlock *block, int thread, bool wants_arrays) {
    const SimGroup *group = variables_group_of(block, thread);
    return group ? gather(block, thread, &block->launch->linked->ops.items[group->pc], wants_arrays)
                 : (Variables){0};
}

Variables variables_of(const SimBlock *block, int thread) {
    return gather_now(block, thread, false);
}

Variables variables_arrays_of(const SimBlock *block, int thread) {
    return gather_now(block, thread, true);
}

Variables variables_at(const SimBlock *block, int thread, const SimOp *op) {
    return gather(block, thread, op, false);
}

const Variable *variables_find(const Variables *variables, const char *name) {
    for (int i = variables->count - 1; i >= 0; i--)
        if (strcmp(variables->list[i].name, name) == 0)
            return &variables->list[i];
    return NULL;
}

bool variables_element(const SimBlock *block, int thread, const char *name, int index,
                       Variable *element) {
    const PtxFunction *kernel = block->launch->linked->kernel;
    for (int i = 0; i < kernel->locals.count; i++) {
        const PtxLocal *local = &kernel->locals.items[i];
        if (!local->shape.dim_count || local->shape.kind == PTX_OPAQUE || !local->home_count ||
            local->homes[0].is_register || strcmp(local->name, name) != 0)
            continue;
        PtxHome home = local->homes[0];
        home.offset += (uint32_t)(index * local->shape.bytes);
        *element = (Variable){.name = local->name,
                              .shape = {.kind = local->shape.kind, .bytes = local->shape.bytes}};
        return read_memory(block, thread, &home, 0, element);
    }
    return false;
}
