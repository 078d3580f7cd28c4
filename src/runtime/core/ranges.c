// A range is valid if it lies within one buffer, or if it is the host's own memory and the call
// allows that. The host knows the sizes of some of its own blocks, so an overrun of those is found
// too. Memory that it knows nothing of, such as the stack, has to be trusted.
#include "runtime/core/ranges.h"

#include "runtime/core/buffers.h"
#include "runtime/core/modules.h"

static const char *advice_for_host_pointer(const Runtime *runtime, CallRange range) {
    if (modules_symbol_around(runtime, range.start))
        return "The host cannot use a __device__ variable's address: copy with cudaMemcpyToSymbol "
               "or cudaMemcpyFromSymbol.";
    if (buffers_at(runtime, range.other_end))
        return "The destination comes first: swap the pointers, or change the direction.";
    return "Pass a pointer from cudaMalloc.";
}

static bool fits_in_block(CallRange range, uint64_t block_start, uint64_t block_size) {
    if (range.start < block_start)
        return false;

    uint64_t offset = MIN(range.start - block_start, block_size);
    return range.size <= block_size - offset;
}

static void report_overrun(const Runtime *runtime, CallRange range, uint64_t block_start,
                           uint64_t block_size) {
    Text words = text_format("The %s is %s from byte %lld of a buffer that has only %s.",
                             range.name, text_plural(range.size, "byte").s,
                             (long long)(range.start - block_start), text_count(block_size).s);
    runtime_blame(
        runtime, words.s,
        "Sizes are in bytes: check that the allocation and this call both multiply by sizeof.");
}

static void report_freed(const Runtime *runtime, CallRange range) {
    const FreedBuffer *freed = buffers_freed_at(runtime, range.start);
    Text words = text_format("The %s has been freed.", range.name);
    Finding finding = {
        .kind = FINDING_INVALID_CALL,
        .other.site = freed ? freed->site : 0,
        .account = words.s,
        .advice = "Move its cudaFree after this call.",
    };
    runtime_report(runtime, finding);
}

// Does the work of ranges_reach, for a range that starts in the host's own memory.
static uint8_t *reach_host_memory(const Runtime *runtime, CallRange range) {
    if (!range.start) {
        runtime_blame(runtime, text_format("The %s is a null pointer.", range.name).s,
                      "Allocate it first, and check that the allocation succeeded.");
        return NULL;
    }
    if (range.must_be_on_device) {
        Text words =
            text_format("The %s should be on the device, but it is the host's memory.", range.name);
        runtime_blame(runtime, words.s, advice_for_host_pointer(runtime, range));
        return NULL;
    }

    HostMemory memory = runtime->host.memory_at(runtime->host.self, range.start);
    if (memory.block_start && !fits_in_block(range, memory.block_start, memory.block_size)) {
        report_overrun(runtime, range, memory.block_start, memory.block_size);
        return NULL;
    }
    return memory.bytes;
}

// Returns a pointer through which the runtime can use a call's range of memory. If the range is
// invalid, this reports the call and returns NULL.
uint8_t *ranges_reach(const Runtime *runtime, CallRange range) {
    uint8_t *bytes = sim_memory_bytes(runtime->memory, range.start, range.size);
    if (bytes)
        return bytes;
    if (sim_is_host_address(range.start) && !buffers_at(runtime, range.start))
        return reach_host_memory(runtime, range);

    // The range belongs to a buffer, but is not within it. A freed buffer's region is all zeros.
    const SimRegion *near = sim_memory_region(runtime->memory, range.start);
    if (near && near->address)
        report_overrun(runtime, range, near->address, near->size);
    else
        report_freed(runtime, range);
    return NULL;
}
