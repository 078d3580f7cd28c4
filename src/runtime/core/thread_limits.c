// ptxas reports the stack frame of each function, and for each kernel the *cumulative* size of the
// frames that it can foresee. The driver raises the stack's limit to that size, so a kernel that
// has no recursion always fits. How deep recursion goes shows only when it runs, so the frames and
// the limit are linked into the kernel, and each recursive call checks them.
#include "runtime/core/thread_limits.h"

#include "runtime/core/allocations.h"
#include "runtime/core/limits.h"
#include "runtime/core/unwritten.h"
#include "sim/ptx/heap_layout.h"

#include <stdlib.h>

// The simulator's malloc rounds each size up to a power of two, so its heap is this many times as
// large as the program asks for.
enum { HEAP_SLACK = 2 };

// On an H200, a call takes just the bytes that ptxas reports for a frame of up to this size. A
// larger frame may take 8 bytes fewer, to be aligned, so it is rounded down.
enum { LARGEST_EXACT_FRAME = 32 };

// Allocates the heap. If there is no room for it, every malloc in a kernel fails.
static void make_heap(Runtime *runtime, uint64_t limit) {
    uint64_t size = MIN(HEAP_SLACK * limit, SIM_LARGEST_ALLOCATION);
    allocations_make(runtime, &runtime->kernel_heap, size, BUFFER_ARRAY, 0);
    if (!runtime->kernel_heap)
        return;

    sim_memory_rename(runtime->memory, runtime->kernel_heap, SIM_HEAP_NAME);
    // The allocator relies on the zeros in its header, so those count as values.
    if (runtime_follows_host(runtime))
        unwritten_note_fill(
            runtime, buffers_rows_at(runtime, runtime->kernel_heap, 0, sizeof(HeapHeader), 1));
}

void thread_limits_prepare_heap(Runtime *runtime, const UserKernel *kernel) {
    const SimRegion *variable = modules_variable(kernel->module, PTX_HEAP_VARIABLE);
    uint64_t limit = runtime->limits[cudaLimitMallocHeapSize];
    if (variable && !runtime->kernel_heap)
        make_heap(runtime, limit);
    if (!variable || !runtime->kernel_heap)
        return;

    const SimRegion *heap = buffers_at(runtime, runtime->kernel_heap);
    const uint64_t words[] = {heap->address, limit, heap->size};
    memcpy(variable->bytes, words, sizeof words);
}

// Returns the part of ptxas's report on one kernel, which may be empty. The caller frees it.
static char *report_on(const UserKernel *kernel) {
    static const char heading[] = "Compiling entry function";
    char *own_heading = memory_format("%s '%s'", heading, kernel->symbol);
    const char *start = kernel->module->usage ? strstr(kernel->module->usage, own_heading) : NULL;
    free(own_heading);
    if (!start)
        return memory_format("%s", "");

    const char *next = strstr(start + strlen(heading), heading);
    return memory_format("%.*s", (int)(next ? (size_t)(next - start) : strlen(start)), start);
}

// Returns the size of a function's frame, or 0 if the report has none.
static uint32_t frame_in(const char *report, const char *function) {
    char *heading = memory_format("Function properties for %s\n", function);
    const char *found = strstr(report, heading);
    uint32_t bytes = found ? (uint32_t)strtoul(found + strlen(heading), NULL, 10) : 0;
    free(heading);
    return bytes;
}

static uint32_t cumulative_size_in(const char *report) {
    const char *words = strstr(report, " bytes cumulative stack size");
    if (!words)
        return 0;
    while (words > report && words[-1] != ' ')
        words--;
    return (uint32_t)strtoul(words, NULL, 10);
}

// Returns the frame of each of the module's functions, in an array that the caller frees.
static uint32_t *frames_in(const char *report, const SimKernel *linked) {
    const PtxModule *ptx = linked->module;
    uint32_t *frames = memory_alloc((size_t)ptx->functions.count, sizeof *frames);
    for (int i = 0; i < ptx->functions.count; i++) {
        uint32_t bytes = frame_in(report, ptx->functions.items[i].name);
        frames[i] = bytes <= LARGEST_EXACT_FRAME ? bytes : bytes - bytes % STACK_ALIGNMENT;
    }
    return frames;
}

// Links the optimised form for a stack of `limit` bytes. If that fails, the old form stays.
static void link_for_stack(UserKernel *kernel, const char *report, uint32_t limit) {
    SimKernel **form = &kernel->forms[FORM_OPTIMISED];
    uint32_t *frames = frames_in(report, *form);
    SimGpuStack stack = {.limit = limit, .frames = frames};
    SimKernel *linked = sim_link_for_stack(&kernel->module->loaded[FORM_OPTIMISED], kernel->symbol,
                                           SIM_FASTEST_CODE, stack, &(Error){0});
    free(frames);
    if (!linked)
        return;

    // What the last launch did says nothing of a launch under another limit.
    repeats_free(&kernel->repeat);
    kernel->repeat = (Repeat){0};
    sim_kernel_free(*form);
    *form = linked;
}

void thread_limits_prepare_stack(Runtime *runtime, UserKernel *kernel) {
    uint64_t *limit = &runtime->limits[cudaLimitStackSize];
    if (kernel->stack_limit && kernel->stack_limit == *limit)
        return;

    char *report = report_on(kernel);
    *limit = MAX(*limit, ROUND_UP(cumulative_size_in(report), STACK_ALIGNMENT));
    kernel->stack_limit = *limit;
    if (*report && kernel->forms[FORM_OPTIMISED]->recursive_functions.count)
        link_for_stack(kernel, report, (uint32_t)*limit);
    free(report);
}
