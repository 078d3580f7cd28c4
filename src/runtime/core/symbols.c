// A *symbol* is a module's variable, as the host names it. A copy to or from one is an ordinary
// copy, once the variable has been found and the copy is known to fit in it.
#include "runtime/core/symbols.h"

#include "runtime/core/blame.h"
#include "runtime/core/modules.h"

#define NOT_THE_DIRECTION                                                                          \
    "The argument after the size is an offset, and not the direction: leave it out, or pass 0."

// A direction that is given in the offset's place shifts the copy by a few bytes. If the variable
// has room for that, the call succeeds, but whole elements land astride the variable's.
static void warn_of_shift(const Runtime *runtime, const SimRegion *variable, uint64_t offset,
                          uint64_t size) {
    uint64_t element_bytes = (uint64_t)MAX(variable->shape.bytes, 1);
    if (offset > cudaMemcpyDeviceToDevice || offset % element_bytes == 0 || size % element_bytes)
        return;

    Text words = text_format("The copy starts at byte %s of the variable, inside an element of %s.",
                             text_count(offset).s, text_plural(element_bytes, "byte").s);
    Finding finding = {
        .kind = FINDING_SUSPECT_CALL,
        .is_warning = true,
        .account = words.s,
        .advice = NOT_THE_DIRECTION,
    };
    runtime_report(runtime, finding);
}

static cudaError_t check_in_symbol(const Runtime *runtime, const SimRegion *variable,
                                   uint64_t offset, uint64_t size) {
    if (offset <= variable->size && size <= variable->size - offset) {
        warn_of_shift(runtime, variable, offset, size);
        return cudaSuccess;
    }

    Text words = text_format("The copy is %s from byte %s of a variable that has only %s.",
                             text_plural(size, "byte").s, text_count(offset).s,
                             text_count(variable->size).s);
    bool may_be_direction = offset <= cudaMemcpyDeviceToDevice && size <= variable->size;
    if (may_be_direction)
        return runtime_blame(runtime, words.s, NOT_THE_DIRECTION);
    return runtime_blame(runtime, words.s,
                         "Sizes are in bytes: copy at most the variable's sizeof, or declare it "
                         "larger. A variable that is a pointer holds only an address.");
}

// Turns the offset in one end of a copy into an address in a symbol, and submits the copy. `shadow`
// is the address of the host's stand-in for the variable, by which the program names it.
static cudaError_t submit_with_symbol(Runtime *runtime, uint64_t shadow, MemoryCopy *copy,
                                      CopyEnd *end) {
    if (copy->width == 0)
        return cudaSuccess;
    const SimRegion *variable = modules_symbol(runtime, shadow);
    if (!variable)
        return modules_blame_symbol(runtime);
    cudaError_t error = check_in_symbol(runtime, variable, end->start, copy->width);
    if (error)
        return error;

    enum cudaMemcpyKind backwards =
        end == &copy->to ? cudaMemcpyDeviceToHost : cudaMemcpyHostToDevice;
    if (copy->kind == cudaMemcpyHostToHost || copy->kind == backwards)
        return blame_with(runtime, cudaErrorInvalidMemcpyDirection,
                          "The copy's direction does not fit a symbol.",
                          "Leave the direction out.");

    end->start += variable->address;
    return copies_submit(runtime, *copy);
}

cudaError_t symbols_copy_to(Runtime *runtime, uint64_t shadow, MemoryCopy copy) {
    return submit_with_symbol(runtime, shadow, &copy, &copy.to);
}

cudaError_t symbols_copy_from(Runtime *runtime, uint64_t shadow, MemoryCopy copy) {
    return submit_with_symbol(runtime, shadow, &copy, &copy.from);
}
