// Every account here has one form: a thread, its *deed*, the line, and the *reason* why it may not
// do that. The finding's cause chooses the deed, the reason and the advice.
#include "analysis/hazards/bounds_words.h"

#include <inttypes.h>

static const char *const advice_by_cause[] = {
    [CAUSE_PAST_ROW] = "Keep each index within its own dimension: test it first, leave room for a "
                       "halo, or declare the sides in the order in which they are indexed.",
    [CAUSE_PAST_FRAME] = "Check the index against the local array's size first.",
    [CAUSE_RETURNED] = "A local variable ends with its function: return it by value, in a struct, "
                       "or let the caller declare it and pass a pointer in.",
    [CAUSE_SCOPE_ENDED] = "A local variable ends at its closing brace: declare it outside those "
                          "braces, or in the caller, so that it outlives the pointer.",
    [CAUSE_PAST_BLOCK] = "Check the index against the block's size, and give malloc that size in "
                         "bytes: the count times the element's sizeof.",
    [CAUSE_FREED_BLOCK] = "Move the free after the last use, by any thread.",
    [CAUSE_DOUBLE_FREE] = "Free each block just once, in one thread.",
    [CAUSE_FOREIGN_FREE] = "Free the very pointer that malloc or new gave in a kernel. Memory from "
                           "cudaMalloc is for the host's cudaFree.",
    [CAUSE_UNSET_BLOCK] = "malloc and new do not clear memory: fill the block first.",
    [CAUSE_NULL_BLOCK] =
        "The pointer is null. malloc and new give that once the heap is full: free what is done "
        "with, or raise cudaLimitMallocHeapSize with cudaDeviceSetLimit before the first launch. "
        "If it is the host's pointer, check that cudaMalloc set it.",
    [CAUSE_PITCH_IGNORED] = "Find a row by the pitch, which is in bytes, and not by the width: "
                            "(T *)((char *)buffer + y * pitch).",
    [CAUSE_MATRIX_ROW] =
        "Each row of ldmatrix or stmatrix starts at a multiple of 16 bytes: declare "
        "the tile __align__(16), and pad its rows only by multiples of 8 halves.",
    [CAUSE_WMMA_POINTER] =
        "WMMA needs a stride that is a multiple of 16 bytes (8 halves or 4 floats), "
        "and a pointer that is aligned to 32: pad rows only by such a multiple, and "
        "declare a tile __align__(32).",
    [CAUSE_STRIDE] = "Some GPUs accept this, but CUDA does not promise it: make the stride a "
                     "multiple of 16 bytes (8 halves or 4 floats).",
    [CAUSE_HOST_OBJECT] =
        "An object with virtual functions cannot be copied from the host, since it points to the "
        "host's table of them: construct it in a kernel, with new.",
    [CAUSE_HOST_FUNCTION] =
        "The host cannot take a __device__ function's address: take it in a kernel, or put it in a "
        "__device__ variable and fetch that with cudaMemcpyFromSymbol.",
    [CAUSE_UNCOOPERATIVE] =
        "Launch the kernel with cudaLaunchCooperativeKernel, and no more blocks than run at once. "
        "Or split it into two launches at this line.",
};

Text bounds_words_advice(const Finding *finding) {
    if (finding->cause == CAUSE_RECURSION)
        return text_format("Before the launch, call cudaDeviceSetLimit(cudaLimitStackSize, bytes) "
                           "with room for the deepest call. Or check that the recursion ends, or "
                           "turn it into a loop.");
    if (finding->cause == CAUSE_SHARED_VECTOR)
        return text_format(
            "Cast a pointer to a wider type only where it is aligned for it: declare "
            "the array __align__(%d), and pad its rows only by multiples of %d bytes.",
            (int)finding->access_bytes, (int)finding->access_bytes);
    return text_format("%s", advice_by_cause[finding->cause]);
}

// Returns the dimension that a finding's index is outside. A damaged record may have any number.
static int dimension_of(const Finding *finding) {
    return (int)MIN(finding->dimension, PTX_MOST_DIMS - 1);
}

Text bounds_words_subscripts(const Finding *finding) {
    const Element *row = &finding->element;
    if (!row->array)
        return element_name(row);

    // The row's number gives the outer indices, from the innermost of them outwards.
    int dimension = dimension_of(finding);
    int64_t outer[PTX_MOST_DIMS] = {element_index(row)};
    for (int dim = PTX_MOST_DIMS - 1; dim > 0; dim--) {
        int length = dim < row->shape.dim_count ? MAX(row->shape.dims[dim], 1) : 1;
        outer[dim] = outer[0] % length;
        outer[0] /= length;
    }

    Text name = text_format("%s", row->array);
    for (int dim = 0; dim < dimension; dim++)
        text_append(&name, "[%" PRId64 "]", outer[dim]);
    text_append(&name, "[%" PRId64 "]", finding->index);
    return name;
}

static Text deed_of(const Finding *finding, const char *verb) {
    const Element *element = &finding->element;
    switch (finding->cause) {
    case CAUSE_PAST_ROW: return text_format("%s %s", verb, bounds_words_subscripts(finding).s);
    case CAUSE_PAST_BLOCK:
    case CAUSE_FREED_BLOCK:
        return text_format("%s byte %" PRId64 " of a block of the heap", verb, element->offset);
    case CAUSE_UNSET_BLOCK: return text_format("%s a block of the heap", verb);
    case CAUSE_DOUBLE_FREE: return text_format("frees a block");
    case CAUSE_FOREIGN_FREE: return text_format("frees a pointer");
    case CAUSE_STRIDE: return text_format("%s a matrix", verb);
    case CAUSE_RECURSION: return text_format("goes %s deep", text_plural(finding->depth, "call").s);
    case CAUSE_HOST_OBJECT: return text_format("calls a virtual function");
    case CAUSE_HOST_FUNCTION: return text_format("calls through a pointer");
    case CAUSE_UNCOOPERATIVE: return text_format("waits for the whole grid");
    default: return text_format("%s %s", verb, element_name(element).s);
    }
}

static Text reason_of(const Finding *finding) {
    const Element *element = &finding->element;
    int heap_line = (int)finding->heap_line;
    switch (finding->cause) {
    case CAUSE_PAST_ROW:
        return text_format(", but %s goes only from 0 to %d",
                           finding->dimension ? "the last of those indices" : "the index",
                           MAX(element->shape.dims[dimension_of(finding)], 1) - 1);
    case CAUSE_PAST_FRAME: return text_format(", but outside all the variables of its function");
    case CAUSE_RETURNED: return text_format(", but the function that declared it has returned");
    case CAUSE_SCOPE_ENDED: return text_format(", but the scope that declared it has ended");
    case CAUSE_PAST_BLOCK:
        return text_format(", but line %d allocated only %s", heap_line,
                           text_plural(element->size, "byte").s);
    case CAUSE_FREED_BLOCK: return text_format(", but it was freed on line %d", heap_line);
    case CAUSE_DOUBLE_FREE: return text_format(", but line %d has freed it already", heap_line);
    case CAUSE_FOREIGN_FREE: return text_format(" that malloc did not give");
    case CAUSE_UNSET_BLOCK: return text_format(", but nothing has given those bytes a value");
    case CAUSE_NULL_BLOCK: return text_format(", which is not in the GPU's memory");
    case CAUSE_PITCH_IGNORED:
        return text_format(", which is padding: each row has %s, and the pitch is %s",
                           text_plural(finding->row_bytes, "byte").s, text_count(finding->pitch).s);
    case CAUSE_STRIDE:
        return text_format(" whose rows are %s apart", text_plural(finding->row_bytes, "byte").s);
    case CAUSE_RECURSION:
        return text_format(", but each call takes %s, and a thread's stack has only %s",
                           text_plural(finding->frame_bytes, "byte").s,
                           text_count(finding->stack_limit).s);
    case CAUSE_HOST_OBJECT: return text_format(", but its table is not in the GPU's memory");
    case CAUSE_HOST_FUNCTION: return text_format(" that leads to no __device__ function");
    case CAUSE_UNCOOPERATIVE:
        return text_format(", but the launch is not cooperative, so it traps");
    default: // The access is misaligned.
        return text_format(" at byte %" PRId64 ", whose address is not a multiple of the access's "
                           "%d bytes",
                           element->offset, (int)finding->access_bytes);
    }
}

Text bounds_words_account(const Finding *finding, const char *thread, const char *verb) {
    return text_format("Thread %s %s on line %d%s.", thread, deed_of(finding, verb).s,
                       finding->location.line, reason_of(finding).s);
}
