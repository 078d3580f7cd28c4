#include "runtime/pointers.h"

#include "analysis/parameters.h"
#include "runtime/memory.h"
#include "runtime/modules.h"

static void name_buffer(SimMemory *memory, uint64_t address, const Parameter *parameter,
                        uint32_t offset) {
    PtxMember it = {.name = parameter->name, .offset = offset, .pointee = parameter->pointee};
    for (int i = 0; i < parameter->pointer_count; i++)
        it = parameter->pointers[i].offset == offset ? parameter->pointers[i] : it;
    SimRegion *region = sim_memory_edit(memory, address);
    region->name = it.name;
    region->shape = (PtxShape){
        .kind = it.pointee.kind,
        .bytes = it.pointee.bytes,
        .dim_count = it.pointee.bytes > 0,
        .member_kind = it.pointee.member_kind,
        .member_bytes = it.pointee.member_bytes,
    };
}

void pointers_name_buffers(Runtime *runtime, const SimKernel *debug, const uint8_t *params) {
    for (int i = debug ? debug->kernel->param_count - 1 : -1; i >= 0; i--) {
        Parameter parameter = parameter_at(debug, i);
        for (uint32_t at = ROUND_UP(parameter.offset, 8U);
             parameter.name && at + 8 <= parameter.offset + parameter.size; at += 8) {
            const SimRegion *region = parameter_target(runtime->memory, params, at);
            uint64_t address;
            memcpy(&address, params + at, sizeof address);
            FreedBuffer *freed = region ? NULL : (FreedBuffer *)memory_freed_at(runtime, address);
            if (freed)
                freed->region.name = parameter.name;
            if (region && alloc_kind_of(region) != ALLOC_VARIABLE)
                name_buffer(runtime->memory, region->address, &parameter, at - parameter.offset);
        }
    }
}

void pointers_explain(Runtime *runtime, Findings *findings) {
    for (Finding *finding = findings->items; finding < findings->items + findings->count;
         finding++) {
        if (finding->kind != FINDING_OUT_OF_BOUNDS || finding->element.array)
            continue;
        uint64_t address = (uint64_t)finding->element.offset;
        const FreedBuffer *freed = memory_freed_at(runtime, address);
        const SimRegion *symbol = modules_symbol_at(runtime, address);
        if (freed) {
            finding->cause = CAUSE_FREED;
            finding->element =
                element_at(&freed->region, (int64_t)(address - freed->region.address),
                           (uint32_t)finding->element.shape.bytes);
            finding->other.site = freed->site;
        } else if (symbol) {
            finding->advice = "The host cannot take a __device__ variable's address: get it from "
                              "cudaGetSymbolAddress, or use the variable's name in the kernel.";
        }
    }
}
