// The many forms of cudaMemcpy and cudaMemset. Each describes its work as one MemoryCopy, which is
// a box of layers of rows, and submits that to the core. A synchronous form works in the null
// stream.
//
// RETURN_LOCKED evaluates its argument under the runtime's lock, with `runtime` defined.
// RETURN_AFTER_WAIT first waits for the device, and so learns of a kernel's error.
#include "runtime/api/copying.h"

#include "runtime/api/call.h"
#include "runtime/core/boxes.h"
#include "runtime/core/copies.h"
#include "runtime/core/symbols.h"

// These two return the copy, completed for a synchronous call or for an asynchronous one.
static MemoryCopy in_null_stream(const Runtime *runtime, MemoryCopy copy) {
    copy.stream = threads_stream(runtime, NULL);
    return copy;
}

static MemoryCopy async_in(const Runtime *runtime, cudaStream_t stream, MemoryCopy copy) {
    copy.stream = threads_stream(runtime, stream);
    copy.is_async = true;
    return copy;
}

static MemoryCopy copy_of_rows(void *to, size_t to_pitch, const void *from, size_t from_pitch,
                               size_t width, size_t height, enum cudaMemcpyKind kind) {
    return (MemoryCopy){
        .to = {.start = as_address(to), .pitch = to_pitch},
        .from = {.start = as_address(from), .pitch = from_pitch},
        .width = width,
        .height = height,
        .layers = 1,
        .kind = kind,
    };
}

EXPORT cudaError_t cudaMemcpy2D(void *to, size_t to_pitch, const void *from, size_t from_pitch,
                                size_t width, size_t height, enum cudaMemcpyKind kind) {
    MemoryCopy copy = copy_of_rows(to, to_pitch, from, from_pitch, width, height, kind);
    RETURN_AFTER_WAIT(copies_submit(runtime, in_null_stream(runtime, copy)));
}

EXPORT cudaError_t cudaMemcpy2DAsync(void *to, size_t to_pitch, const void *from, size_t from_pitch,
                                     size_t width, size_t height, enum cudaMemcpyKind kind,
                                     cudaStream_t stream) {
    MemoryCopy copy = copy_of_rows(to, to_pitch, from, from_pitch, width, height, kind);
    RETURN_LOCKED(copies_submit(runtime, async_in(runtime, stream, copy)));
}

EXPORT cudaError_t cudaMemcpy(void *to, const void *from, size_t size, enum cudaMemcpyKind kind) {
    return cudaMemcpy2D(to, size, from, size, size, 1, kind);
}

EXPORT cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t size,
                                   enum cudaMemcpyKind kind, cudaStream_t stream) {
    return cudaMemcpy2DAsync(to, size, from, size, size, 1, kind, stream);
}

// `stream` is NULL for the synchronous call.
static cudaError_t copy_box(Runtime *runtime, const struct cudaMemcpy3DParms *box,
                            cudaStream_t stream, bool is_async) {
    MemoryCopy copy;
    cudaError_t error = boxes_describe_copy(runtime, box, &copy);
    if (error)
        return error;
    return copies_submit(runtime, is_async ? async_in(runtime, stream, copy)
                                           : in_null_stream(runtime, copy));
}

EXPORT cudaError_t cudaMemcpy3D(const struct cudaMemcpy3DParms *box) {
    bool is_async = false;
    RETURN_AFTER_WAIT(copy_box(runtime, box, NULL, is_async));
}

EXPORT cudaError_t cudaMemcpy3DAsync(const struct cudaMemcpy3DParms *box, cudaStream_t stream) {
    bool is_async = true;
    RETURN_LOCKED(copy_box(runtime, box, stream, is_async));
}

// In the next four, the symbol's end of the copy starts as an offset, to which the core adds the
// variable's address.

EXPORT cudaError_t cudaMemcpyToSymbol(const void *symbol, const void *from, size_t size,
                                      size_t offset, enum cudaMemcpyKind kind) {
    MemoryCopy copy = copies_of_bytes(offset, as_address(from), size, kind);
    RETURN_AFTER_WAIT(symbols_copy_to(runtime, as_address(symbol), in_null_stream(runtime, copy)));
}

EXPORT cudaError_t cudaMemcpyFromSymbol(void *to, const void *symbol, size_t size, size_t offset,
                                        enum cudaMemcpyKind kind) {
    MemoryCopy copy = copies_of_bytes(as_address(to), offset, size, kind);
    RETURN_AFTER_WAIT(
        symbols_copy_from(runtime, as_address(symbol), in_null_stream(runtime, copy)));
}

EXPORT cudaError_t cudaMemcpyToSymbolAsync(const void *symbol, const void *from, size_t size,
                                           size_t offset, enum cudaMemcpyKind kind,
                                           cudaStream_t stream) {
    MemoryCopy copy = copies_of_bytes(offset, as_address(from), size, kind);
    RETURN_LOCKED(symbols_copy_to(runtime, as_address(symbol), async_in(runtime, stream, copy)));
}

EXPORT cudaError_t cudaMemcpyFromSymbolAsync(void *to, const void *symbol, size_t size,
                                             size_t offset, enum cudaMemcpyKind kind,
                                             cudaStream_t stream) {
    MemoryCopy copy = copies_of_bytes(as_address(to), offset, size, kind);
    RETURN_LOCKED(symbols_copy_from(runtime, as_address(symbol), async_in(runtime, stream, copy)));
}

static MemoryCopy memset_of_rows(void *to, size_t pitch, int value, size_t width, size_t height) {
    return (MemoryCopy){
        .to = {.start = as_address(to), .pitch = pitch},
        .width = width,
        .height = height,
        .layers = 1,
        .value = (uint32_t)value,
        .value_bytes = 1,
    };
}

EXPORT cudaError_t cudaMemset2D(void *to, size_t pitch, int value, size_t width, size_t height) {
    MemoryCopy fill = memset_of_rows(to, pitch, value, width, height);
    RETURN_LOCKED(copies_submit(runtime, in_null_stream(runtime, fill)));
}

EXPORT cudaError_t cudaMemset2DAsync(void *to, size_t pitch, int value, size_t width, size_t height,
                                     cudaStream_t stream) {
    MemoryCopy fill = memset_of_rows(to, pitch, value, width, height);
    RETURN_LOCKED(copies_submit(runtime, async_in(runtime, stream, fill)));
}

EXPORT cudaError_t cudaMemset(void *to, int value, size_t size) {
    return cudaMemset2D(to, size, value, size, 1);
}

EXPORT cudaError_t cudaMemsetAsync(void *to, int value, size_t size, cudaStream_t stream) {
    return cudaMemset2DAsync(to, size, value, size, 1, stream);
}

static MemoryCopy memset_of_box(struct cudaPitchedPtr box, int value, struct cudaExtent extent) {
    MemoryCopy fill = memset_of_rows(box.ptr, box.pitch, value, extent.width, extent.height);
    fill.layers = extent.depth;
    fill.to.layer_pitch = box.pitch * box.ysize;
    return fill;
}

EXPORT cudaError_t cudaMemset3DAsync(struct cudaPitchedPtr box, int value, struct cudaExtent extent,
                                     cudaStream_t stream) {
    MemoryCopy fill = memset_of_box(box, value, extent);
    RETURN_LOCKED(boxes_check_memset(runtime, box, extent)
                      ? cudaErrorInvalidValue
                      : copies_submit(runtime, async_in(runtime, stream, fill)));
}

EXPORT cudaError_t cudaMemset3D(struct cudaPitchedPtr box, int value, struct cudaExtent extent) {
    MemoryCopy fill = memset_of_box(box, value, extent);
    RETURN_LOCKED(boxes_check_memset(runtime, box, extent)
                      ? cudaErrorInvalidValue
                      : copies_submit(runtime, in_null_stream(runtime, fill)));
}

// Does the memset of a graph's node, whose value may have 1, 2 or 4 bytes.
cudaError_t copying_fill_elements(const struct cudaMemsetParams *how, cudaStream_t stream) {
    size_t width = how->width * how->elementSize;
    MemoryCopy fill =
        memset_of_rows(how->dst, MAX(how->pitch, width), (int)how->value, width, how->height);
    fill.value_bytes = how->elementSize;

    bool is_valid = how->elementSize == 1 || how->elementSize == 2 || how->elementSize == 4;
    RETURN_LOCKED(is_valid ? copies_submit(runtime, async_in(runtime, stream, fill))
                           : cudaErrorInvalidValue);
}
