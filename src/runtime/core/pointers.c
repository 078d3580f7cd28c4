// cudaMalloc is told neither a name nor a type, so a buffer takes both from the last kernel that
// was given it. A parameter may be a struct that holds pointers. So every aligned 8 bytes of a
// parameter are tried, and count as a pointer if they point into a buffer.
#include "runtime/core/pointers.h"

#include "analysis/parameters.h"
#include "runtime/core/buffers.h"
#include "runtime/core/modules.h"

// Describes the pointer at an offset in a parameter: a struct's member, or else the parameter.
static PtxMember pointer_in(const Parameter *parameter, uint32_t offset) {
    for (int i = parameter->pointer_count - 1; i >= 0; i--)
        if (parameter->pointers[i].offset == offset)
            return parameter->pointers[i];
    return (PtxMember){
        .name = parameter->name,
        .offset = offset,
        .pointee = parameter->pointee,
        .pointee_layout = parameter->pointee_layout,
    };
}

static void name_buffer(SimRegion *region, PtxMember pointer) {
    region->name = pointer.name;
    region->layout = pointer.pointee_layout;
    region->shape = (PtxShape){
        .kind = pointer.pointee.kind,
        .bytes = pointer.pointee.bytes,
        .dim_count = pointer.pointee.bytes > 0 ? 1 : 0,
        .member_kind = pointer.pointee.member_kind,
        .member_bytes = pointer.pointee.member_bytes,
    };
}

// Names the buffer, live or freed, to which the 8 bytes at `at` in the arguments point.
static void name_target(const Runtime *runtime, const Parameter *parameter, const uint8_t *params,
                        uint32_t at) {
    const SimRegion *region = parameter_target(runtime->memory, params, at);
    if (region) {
        if (buffer_kind(region) != BUFFER_VARIABLE) // a variable has a name of its own
            name_buffer(sim_memory_edit(runtime->memory, region->address),
                        pointer_in(parameter, at - parameter->offset));
        return;
    }

    uint64_t address;
    memcpy(&address, params + at, sizeof address);
    FreedBuffer *freed = buffers_freed_at(runtime, address);
    if (freed)
        freed->region.name = parameter->name;
}

// Names the buffers in a launch's arguments. Only `debug`, the kernel's -G form, knows the names.
void pointers_name_buffers(const Runtime *runtime, const SimKernel *debug, const uint8_t *params) {
    if (!debug)
        return;

    // The loop runs backwards, so a buffer that is passed twice keeps the first parameter's name.
    for (int i = debug->kernel->param_count - 1; i >= 0; i--) {
        Parameter parameter = parameter_at(debug, i);
        if (!parameter.name)
            continue;

        uint32_t first = ROUND_UP(parameter.offset, POINTER_BYTES);
        uint32_t end = parameter.offset + parameter.size;
        for (uint32_t at = first; at + POINTER_BYTES <= end; at += POINTER_BYTES)
            name_target(runtime, &parameter, params, at);
    }
}

// The access was near no live array, so the finding's offset is the whole address.
static void explain_wild_access(const Runtime *runtime, Finding *finding) {
    uint64_t address = (uint64_t)finding->element.offset;
    const FreedBuffer *freed = buffers_freed_at(runtime, address);
    if (freed) {
        finding->cause = CAUSE_FREED;
        finding->element = element_at(&freed->region, (int64_t)(address - freed->region.address),
                                      (uint32_t)finding->element.shape.bytes);
        finding->other.site = freed->site;
    } else if (modules_symbol_around(runtime, address)) {
        finding->advice = "The host cannot take a __device__ variable's address: get it from "
                          "cudaGetSymbolAddress, or use the variable's name in the kernel.";
    }
}

// Explains the accesses that were near no array, where the runtime knows what the address meant.
void pointers_explain(const Runtime *runtime, Findings *findings) {
    for (int i = 0; i < findings->count; i++) {
        Finding *finding = &findings->items[i];
        if (finding->kind == FINDING_OUT_OF_BOUNDS && !finding->element.array)
            explain_wild_access(runtime, finding);
    }
}
