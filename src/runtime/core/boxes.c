// Nearly all the mistakes here are of units. A pitch and the width of plain memory count bytes, but
// the width of a 3D copy counts texels if a CUDA array takes part. So the advice names the unit.
//
// Which of two errors a call gives depends on the order of the checks, and that is an H200's.
#include "runtime/core/boxes.h"

#include "runtime/core/blame.h"
#include "runtime/core/handles.h"

static cudaError_t blame_pitch(const Runtime *runtime, cudaError_t error, uint64_t width,
                               uint64_t pitch) {
    Text words = text_format("A row of %s is wider than a pitch, which is %s.",
                             text_plural(width, "byte").s, text_count(pitch).s);
    return blame_with(runtime, error, words.s,
                      "Give each pitch and the width in bytes. A pitch is the distance from one "
                      "row to the next: what cudaMallocPitch gave, or else a whole row's size.");
}

static cudaError_t check_pitch(const Runtime *runtime, const MemoryCopy *copy, uint64_t pitch) {
    bool is_memset = copy->value_bytes > 0;
    bool has_rows = copy->height > 1;
    if (copy->width <= pitch || (!has_rows && (is_memset || pitch == 0)))
        return cudaSuccess;

    cudaError_t error = has_rows && !is_memset ? cudaErrorInvalidPitchValue : cudaErrorInvalidValue;
    return blame_pitch(runtime, error, copy->width, pitch);
}

cudaError_t boxes_check(const Runtime *runtime, const MemoryCopy *copy) {
    cudaError_t error = check_pitch(runtime, copy, copy->to.pitch);
    if (!error && copy->value_bytes == 0)
        error = check_pitch(runtime, copy, copy->from.pitch);
    if (!error && (unsigned)copy->kind > cudaMemcpyDefault)
        return blame_with(runtime, cudaErrorInvalidMemcpyDirection,
                          "The copy's direction is none of CUDA's.",
                          "Pass cudaMemcpyHostToDevice, cudaMemcpyDeviceToHost or the like, after "
                          "the size.");
    return error;
}

static bool is_empty(struct cudaExtent extent) {
    return extent.width == 0 || extent.height == 0 || extent.depth == 0;
}

static bool fits(uint64_t start, uint64_t length, uint64_t room) {
    return start <= room && length <= room - start;
}

// One end of a 3D copy, which is an array or else pitched memory. In an array, the corner's x
// counts texels, and elsewhere bytes.
typedef struct {
    const char *name;
    const TexelArray *array;
    struct cudaPitchedPtr memory;
    struct cudaPos corner;
} BoxEnd;

static cudaError_t check_given(const Runtime *runtime, BoxEnd end) {
    if (end.array && end.memory.ptr)
        return runtime_blame(
            runtime, text_format("The copy's %s is both an array and a pointer.", end.name).s,
            "Clear the parameters with = {0}, and then set just one of the two.");
    if (!end.array && !end.memory.ptr)
        return runtime_blame(runtime, text_format("The copy has no %s.", end.name).s,
                             "Set either the array or the pointer, for each end.");
    if (end.array && !handles_check(runtime, HANDLE_ARRAY, end.array))
        return cudaErrorInvalidResourceHandle;
    return cudaSuccess;
}

static cudaError_t check_in_array(const Runtime *runtime, BoxEnd end, struct cudaExtent extent) {
    const TexelArray *array = end.array;
    if (fits(end.corner.x, extent.width, array->width) &&
        fits(end.corner.y, extent.height, array->height) &&
        fits(end.corner.z, extent.depth, array->depth))
        return cudaSuccess;

    Text words = text_format("The copy reaches outside its %s, an array of %s x %s x %s elements.",
                             end.name, text_count(array->width).s, text_count(array->height).s,
                             text_count(array->depth).s);
    return runtime_blame(runtime, words.s,
                         "With an array, the extent's width counts elements, not bytes.");
}

static cudaError_t blame_layer(const Runtime *runtime, cudaError_t error, uint64_t rows,
                               struct cudaPitchedPtr memory) {
    Text words = text_format("This call reaches %s into a layer that has only %s.",
                             text_plural(rows, "row").s, text_count(memory.ysize).s);
    return blame_with(runtime, error, words.s,
                      "The last argument of make_cudaPitchedPtr is the number of rows in a layer.");
}

// A pitch or a layer's height may be 0 if the box has no use for it.
static cudaError_t check_in_memory(const Runtime *runtime, BoxEnd end, struct cudaExtent extent,
                                   uint64_t row_bytes) {
    struct cudaPitchedPtr memory = end.memory;
    bool has_layers = extent.depth > 1;
    bool has_rows = has_layers || extent.height > 1;
    if (has_rows && extent.width > memory.pitch)
        return blame_pitch(runtime, cudaErrorInvalidPitchValue, row_bytes, memory.pitch);
    if (has_layers && extent.height > memory.ysize)
        return blame_layer(runtime, cudaErrorInvalidPitchValue, extent.height, memory);

    if (memory.pitch && !fits(end.corner.x, row_bytes, memory.pitch))
        return blame_pitch(runtime, cudaErrorInvalidValue, end.corner.x + row_bytes, memory.pitch);
    if (memory.ysize && !fits(end.corner.y, extent.height, memory.ysize))
        return blame_layer(runtime, cudaErrorInvalidValue, end.corner.y + extent.height, memory);
    return cudaSuccess;
}

static cudaError_t check_end(const Runtime *runtime, BoxEnd end, struct cudaExtent extent,
                             uint64_t element_bytes) {
    if (!end.array)
        return check_in_memory(runtime, end, extent, extent.width * element_bytes);
    if (arrays_texel_bytes(end.array->format) != element_bytes)
        return runtime_blame(runtime, "The elements of the two arrays differ in size.",
                             "Make both with the same channel format.");
    return check_in_array(runtime, end, extent);
}

static CopyEnd place_end(BoxEnd end, uint64_t element_bytes) {
    const TexelArray *array = end.array;
    uint64_t origin = array ? array->texels : (uintptr_t)end.memory.ptr;
    uint64_t pitch = array ? array->pitch : end.memory.pitch;
    uint64_t layer_pitch = pitch * (array ? array->height : end.memory.ysize);
    uint64_t x_bytes = array ? end.corner.x * element_bytes : end.corner.x;
    return (CopyEnd){
        .start = origin + end.corner.z * layer_pitch + end.corner.y * pitch + x_bytes,
        .pitch = pitch,
        .layer_pitch = layer_pitch,
    };
}

cudaError_t boxes_describe_copy(const Runtime *runtime, const struct cudaMemcpy3DParms *box,
                                MemoryCopy *copy) {
    *copy = (MemoryCopy){0};
    if (!box)
        return blame_null(runtime);
    if (is_empty(box->extent))
        return cudaSuccess;

    const BoxEnd ends[] = {
        {.name = "destination",
         .array = box->dstArray,
         .memory = box->dstPtr,
         .corner = box->dstPos},
        {.name = "source", .array = box->srcArray, .memory = box->srcPtr, .corner = box->srcPos},
    };
    cudaError_t error = cudaSuccess;
    for (int i = 0; i < COUNT_OF(ends) && !error; i++)
        error = check_given(runtime, ends[i]);
    if (error)
        return error;

    const TexelArray *array = box->srcArray ? box->srcArray : box->dstArray;
    uint64_t element_bytes = array ? arrays_texel_bytes(array->format) : 1;
    for (int i = 0; i < COUNT_OF(ends) && !error; i++)
        error = check_end(runtime, ends[i], box->extent, element_bytes);

    *copy = (MemoryCopy){
        .to = place_end(ends[0], element_bytes),
        .from = place_end(ends[1], element_bytes),
        .width = box->extent.width * element_bytes,
        .height = box->extent.height,
        .layers = box->extent.depth,
        .kind = box->kind,
    };
    return error;
}

cudaError_t boxes_check_memset(const Runtime *runtime, struct cudaPitchedPtr memory,
                               struct cudaExtent extent) {
    if (is_empty(extent) || !memory.ptr) // a null pointer is reported with the memset's range
        return cudaSuccess;
    if (extent.height > memory.ysize)
        return blame_layer(runtime, cudaErrorInvalidValue, extent.height, memory);
    if (extent.depth > 1 && extent.width > memory.pitch)
        return blame_pitch(runtime, cudaErrorInvalidValue, extent.width, memory.pitch);
    return cudaSuccess;
}

static cudaError_t check_direction(const Runtime *runtime, ArrayWindow window) {
    enum cudaMemcpyKind backwards =
        window.is_written ? cudaMemcpyDeviceToHost : cudaMemcpyHostToDevice;
    if (window.kind != backwards && window.kind != cudaMemcpyHostToHost)
        return cudaSuccess;

    return blame_with(runtime, cudaErrorInvalidMemcpyDirection,
                      "The copy's direction puts the array on the host.",
                      window.is_written ? "Pass cudaMemcpyHostToDevice."
                                        : "Pass cudaMemcpyDeviceToHost.");
}

static bool lies_in_array(ArrayWindow window) {
    const TexelArray *array = window.array;
    if (!fits(window.y, window.height, array->height) || window.x > array->pitch)
        return false;

    uint64_t rows = window.wraps ? array->height - window.y : 1;
    return fits(window.x, window.width, rows * array->pitch);
}

cudaError_t boxes_place_window(const Runtime *runtime, ArrayWindow window, CopyEnd *end) {
    *end = (CopyEnd){0};
    if (window.width == 0 || window.height == 0)
        return cudaSuccess;
    if (!handles_check(runtime, HANDLE_ARRAY, window.array))
        return cudaErrorInvalidResourceHandle;
    cudaError_t error = check_direction(runtime, window);
    if (error)
        return error;

    const TexelArray *array = window.array;
    if (!lies_in_array(window)) {
        Text words =
            text_format("The copy reaches outside its array, which has %s of %s.",
                        text_plural(array->height, "row").s, text_plural(array->pitch, "byte").s);
        return runtime_blame(runtime, words.s,
                             "The copy's width counts bytes, its height counts rows, and the sides "
                             "in cudaMallocArray count elements.");
    }
    end->start = array->texels + window.y * array->pitch + window.x;
    end->pitch = array->pitch;
    return cudaSuccess;
}
