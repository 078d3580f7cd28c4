// Copies and memset. One that fails is a finding, since few programs look at the error.
#include "runtime/copies.h"

#include "base/bits.h"
#include "runtime/arrays.h"
#include "runtime/graphs.h"
#include "runtime/guard.h"
#include "runtime/heap.h"
#include "runtime/modules.h"
#include "runtime/order.h"
#include "runtime/outputs.h"
#include "runtime/streams.h"
#include "runtime/unwritten.h"

// Rows of a copy, at one of its ends.
typedef struct {
    const void *start;
    size_t pitch;
} Rows;

// A copy or a memset.
typedef struct {
    Rows to, from;
    size_t width, height;
    enum cudaMemcpyKind kind;
    cudaStream_t stream;
    bool is_async;
    size_t layers, to_layer, from_layer; // how many, or 0 for one; the bytes from one to the next
    uint32_t value;                      // of a memset,
    size_t value_bytes;                  // and its size; 0 for a copy
} Copy;

#define SIZE_ADVICE                                                                                \
    "Sizes are in bytes: check that the allocation and this call both multiply by sizeof."

static const char *direction_advice(Runtime *runtime, const Copy *copy, const void *start) {
    if (modules_symbol_at(runtime, (uintptr_t)start))
        return "The host cannot use a __device__ variable's address: copy with cudaMemcpyToSymbol "
               "or cudaMemcpyFromSymbol.";
    return region_at(runtime, copy->to.start) || region_at(runtime, copy->from.start)
               ? "The destination comes first: swap the pointers, or change the direction."
               : "Pass a pointer from cudaMalloc.";
}

// Returns the host's view of one end. If it has none, this reports the call and returns NULL.
static uint8_t *reach(Runtime *runtime, const Copy *copy, Rows rows, bool is_devices,
                      const char *which) {
    uint64_t address = (uintptr_t)rows.start;
    uint64_t size = rows.pitch * (copy->height - 1) + copy->width;
    uint8_t *bytes = sim_memory_bytes(runtime->memory, address, size);
    if (bytes)
        return bytes;
    const SimRegion *near = sim_memory_region(runtime->memory, address);
    bool is_hosts = sim_is_host_address(address);
    HeapBlock block = near && (!is_hosts || region_at(runtime, rows.start))
                          ? (HeapBlock){.start = near->address, .size = near->size}
                          : heap_block_at(rows.start);
    const FreedBuffer *freed = is_hosts ? NULL : memory_freed_at(runtime, address);
    Text words;
    Finding finding = {.kind = FINDING_INVALID_CALL};
    if (!address) {
        words = text_format("The %s is a null pointer.", which);
        finding.advice = "Allocate it first, and check that the allocation succeeded.";
    } else if (is_devices && is_hosts && !region_at(runtime, rows.start)) {
        words = text_format("The %s should be on the device, but it is the host's memory.", which);
        finding.advice = direction_advice(runtime, copy, rows.start);
    } else if (block.start && (address < block.start ||
                               size > block.size - MIN(address - block.start, block.size))) {
        words = text_format("The %s is %s from byte %lld of a buffer that has only %s.", which,
                            text_plural(size, "byte").s, (long long)(address - block.start),
                            text_count(block.size).s);
        finding.advice = SIZE_ADVICE;
    } else if (!is_hosts) {
        words = text_format("The %s has been freed.", which);
        finding.other.site = freed ? freed->site : 0;
        finding.advice = "Move its cudaFree after this call.";
    } else {
        return (uint8_t *)rows.start;
    }
    finding.words = words.s;
    runtime_report(runtime, finding, runtime_site(0));
    return NULL;
}

static BufferRows buffer_rows(const Runtime *runtime, Rows rows) {
    const SimRegion *region = region_at(runtime, rows.start);
    return (BufferRows){.region = region,
                        .offset = region ? (uint32_t)((uintptr_t)rows.start - region->address) : 0,
                        .pitch = (uint32_t)rows.pitch};
}

static bool is_on_device(BufferRows rows) {
    return rows.region && !sim_is_host_address(rows.region->address);
}

// A plain copy within device memory, or a memset of it, returns before it is done. An asynchronous
// copy to pageable memory does not.
static bool makes_host_wait(const Copy *copy, BufferRows to, BufferRows from) {
    return copy->is_async ? !to.region
                          : !is_on_device(to) || (copy->from.start && !is_on_device(from));
}

static void note_copy(Runtime *runtime, const Copy *copy, Handle *stream) {
    BufferRows ends[] = {buffer_rows(runtime, copy->from), buffer_rows(runtime, copy->to)};
    Footprint *footprint = footprint_open(true);
    for (int i = 0; i < COUNT_OF(ends); i++)
        if (ends[i].region)
            *ARRAY_PUSH(&footprint->uses) =
                footprint_rows(ends[i].region, i ? USE_WRITE : USE_READ, ends[i].offset,
                               (uint32_t)copy->width, ends[i].pitch, (uint32_t)copy->height);
    Activity activity = {.amount = (int64_t)(copy->width * copy->height),
                         .kind = !copy->from.start                                ? ACTIVITY_MEMSET
                                 : is_on_device(ends[0]) == is_on_device(ends[1]) ? ACTIVITY_COPY
                                 : is_on_device(ends[1])                          ? ACTIVITY_COPY_IN
                                                         : ACTIVITY_COPY_OUT};
    order_add(runtime, stream,
              (StreamWork){.activity = activity, .footprint = footprint, .is_guarded = true},
              runtime_site(0));
    if (makes_host_wait(copy, ends[1], ends[0]))
        order_wait_for_stream(runtime, stream);
    unwritten_copy(runtime, ends[1], ends[0], copy->width, copy->height);
    if (copy->from.start)
        outputs_report(runtime, ends[1], ends[0], copy->width, copy->height);
}

// As on a GPU, an end that is said to be the host's may be on the device.
static cudaError_t copy_layer(Runtime *runtime, Copy copy) {
    enum cudaMemcpyKind kind = copy.kind;
    Handle *stream = streams_find(runtime, copy.stream);
    if (!stream || (unsigned)kind > cudaMemcpyDefault)
        return stream ? cudaErrorInvalidMemcpyDirection : cudaErrorInvalidResourceHandle;
    if (copy.width == 0 || copy.height == 0)
        return cudaSuccess;
    if (copy.width > copy.to.pitch || copy.width > copy.from.pitch) {
        runtime_blame(runtime, "A row of the copy is wider than a pitch.",
                      "Give each pitch and the width in bytes.");
        return cudaErrorInvalidPitchValue;
    }
    uint8_t *target = reach(runtime, &copy, copy.to,
                            kind == cudaMemcpyHostToDevice || kind == cudaMemcpyDeviceToDevice,
                            "copy's destination");
    const uint8_t *source =
        target ? reach(runtime, &copy, copy.from,
                       kind == cudaMemcpyDeviceToHost || kind == cudaMemcpyDeviceToDevice,
                       "copy's source")
               : NULL;
    if (!source)
        return cudaErrorInvalidValue;
    guard_lift(runtime);
    for (size_t row = 0; row < copy.height; row++)
        memmove(target + row * copy.to.pitch, source + row * copy.from.pitch, copy.width);
    if (runtime->order)
        note_copy(runtime, &copy, stream);
    return cudaSuccess;
}

static cudaError_t fill_layer(Runtime *runtime, Copy copy) {
    Handle *stream = streams_find(runtime, copy.stream);
    if (!stream || copy.width == 0 || copy.height == 0)
        return stream ? cudaSuccess : cudaErrorInvalidResourceHandle;
    uint8_t *bytes = reach(runtime, &copy, copy.to, true, "memory to be set");
    if (!bytes)
        return cudaErrorInvalidValue;
    guard_lift(runtime);
    for (size_t row = 0; row < copy.height; row++, bytes += copy.to.pitch) {
        if (copy.value_bytes == 1)
            memset(bytes, (int)copy.value, copy.width);
        for (size_t at = 0; copy.value_bytes > 1 && at < copy.width; at += copy.value_bytes)
            memcpy(bytes + at, &copy.value, copy.value_bytes);
    }
    if (runtime->order)
        note_copy(runtime, &copy, stream);
    return cudaSuccess;
}

static cudaError_t run_layers(Runtime *runtime, const void *data, cudaStream_t stream) {
    Copy copy = *(const Copy *)data;
    cudaError_t result = cudaSuccess;
    copy.stream = stream;
    for (size_t left = MAX(copy.layers, 1); !result;) {
        result = (copy.value_bytes ? fill_layer : copy_layer)(runtime, copy);
        if (!--left)
            break;
        copy.to.start = as_pointer((uintptr_t)copy.to.start + copy.to_layer);
        copy.from.start = as_pointer((uintptr_t)copy.from.start + copy.from_layer);
    }
    return result;
}

static cudaError_t run_copy(Runtime *runtime, Copy copy) {
    return graphs_capture(runtime, copy.stream, run_layers, &copy, sizeof copy)
               ? cudaSuccess
               : run_layers(runtime, &copy, copy.stream);
}

static cudaError_t fill(Runtime *runtime, int value, Copy copy) {
    copy.value = (uint32_t)value;
    copy.value_bytes = MAX(copy.value_bytes, 1);
    return run_copy(runtime, copy);
}

EXPORT cudaError_t cudaMemcpy2D(void *to, size_t to_pitch, const void *from, size_t from_pitch,
                                size_t width, size_t height, enum cudaMemcpyKind kind) {
    WAITING_CALL(run_copy(runtime, (Copy){.to = {.start = to, .pitch = to_pitch},
                                          .from = {.start = from, .pitch = from_pitch},
                                          .width = width,
                                          .height = height,
                                          .kind = kind}));
}

EXPORT cudaError_t cudaMemcpy2DAsync(void *to, size_t to_pitch, const void *from, size_t from_pitch,
                                     size_t width, size_t height, enum cudaMemcpyKind kind,
                                     cudaStream_t stream) {
    CALL(run_copy(runtime, (Copy){
                               .to = {.start = to, .pitch = to_pitch},
                               .from = {.start = from, .pitch = from_pitch},
                               .width = width,
                               .height = height,
                               .kind = kind,
                               .stream = stream,
                               .is_async = true,
                           }));
}

EXPORT cudaError_t cudaMemcpy(void *to, const void *from, size_t size, enum cudaMemcpyKind kind) {
    return cudaMemcpy2D(to, size, from, size, size, 1, kind);
}

EXPORT cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t size,
                                   enum cudaMemcpyKind kind, cudaStream_t stream) {
    return cudaMemcpy2DAsync(to, size, from, size, size, 1, kind, stream);
}

// One end of a box. For an array, x counts texels.
static Rows corner_of(cudaArray_const_t array, struct cudaPitchedPtr box, struct cudaPos at,
                      size_t *layer_bytes) {
    if (array) {
        box = (struct cudaPitchedPtr){
            .ptr = array->texels, .pitch = array->pitch, .ysize = array->height};
        at.x *= arrays_texel_bytes(array->format);
    }
    *layer_bytes = box.ysize * box.pitch;
    return (Rows){
        .start = as_pointer((uintptr_t)box.ptr + at.z * *layer_bytes + at.y * box.pitch + at.x),
        .pitch = box.pitch};
}

static cudaError_t copy_box(Runtime *runtime, const struct cudaMemcpy3DParms *box, Copy copy) {
    cudaArray_const_t array = box->srcArray ? box->srcArray : box->dstArray;
    copy.to = corner_of(box->dstArray, box->dstPtr, box->dstPos, &copy.to_layer);
    copy.from = corner_of(box->srcArray, box->srcPtr, box->srcPos, &copy.from_layer);
    copy.width = box->extent.width * (array ? arrays_texel_bytes(array->format) : 1);
    copy.height = box->extent.height;
    copy.layers = box->extent.depth;
    copy.kind = box->kind;
    return copy.layers ? run_copy(runtime, copy) : cudaSuccess;
}

EXPORT cudaError_t cudaMemcpy3D(const struct cudaMemcpy3DParms *box) {
    WAITING_CALL(copy_box(runtime, box, (Copy){0}));
}

EXPORT cudaError_t cudaMemcpy3DAsync(const struct cudaMemcpy3DParms *box, cudaStream_t stream) {
    CALL(copy_box(runtime, box, (Copy){.stream = stream, .is_async = true}));
}

// The copy has its other end, its width and its kind.
static cudaError_t copy_symbol(Runtime *runtime, const void *symbol, size_t offset, bool is_target,
                               Copy copy) {
    const SimRegion *region = modules_symbol(runtime, symbol);
    if (!region) {
        runtime_blame(runtime, "The symbol is no __device__ or __constant__ variable.",
                      "Give its name, with no & and no quotes.");
        return cudaErrorInvalidSymbol;
    }
    if (copy.kind == cudaMemcpyHostToHost ||
        copy.kind == (is_target ? cudaMemcpyDeviceToHost : cudaMemcpyHostToDevice)) {
        runtime_blame(runtime, "The copy's direction does not fit a symbol.",
                      "Leave the direction out.");
        return cudaErrorInvalidMemcpyDirection;
    }
    (is_target ? &copy.to : &copy.from)->start = as_pointer(region->address + offset);
    copy.to.pitch = copy.from.pitch = copy.width;
    copy.height = 1;
    return run_copy(runtime, copy);
}

EXPORT cudaError_t cudaMemcpyToSymbol(const void *symbol, const void *from, size_t size,
                                      size_t offset, enum cudaMemcpyKind kind) {
    WAITING_CALL(copy_symbol(runtime, symbol, offset, true,
                             (Copy){.from = {.start = from}, .width = size, .kind = kind}));
}

EXPORT cudaError_t cudaMemcpyFromSymbol(void *to, const void *symbol, size_t size, size_t offset,
                                        enum cudaMemcpyKind kind) {
    WAITING_CALL(copy_symbol(runtime, symbol, offset, false,
                             (Copy){.to = {.start = to}, .width = size, .kind = kind}));
}

EXPORT cudaError_t cudaMemcpyToSymbolAsync(const void *symbol, const void *from, size_t size,
                                           size_t offset, enum cudaMemcpyKind kind,
                                           cudaStream_t stream) {
    CALL(copy_symbol(runtime, symbol, offset, true,
                     (Copy){.from = {.start = from},
                            .width = size,
                            .kind = kind,
                            .stream = stream,
                            .is_async = true}));
}

EXPORT cudaError_t cudaMemcpyFromSymbolAsync(void *to, const void *symbol, size_t size,
                                             size_t offset, enum cudaMemcpyKind kind,
                                             cudaStream_t stream) {
    CALL(copy_symbol(
        runtime, symbol, offset, false,
        (Copy){
            .to = {.start = to}, .width = size, .kind = kind, .stream = stream, .is_async = true}));
}

EXPORT cudaError_t cudaMemset2DAsync(void *to, size_t pitch, int value, size_t width, size_t height,
                                     cudaStream_t stream) {
    CALL(fill(runtime, value,
              (Copy){.to = {.start = to, .pitch = pitch},
                     .width = width,
                     .height = height,
                     .stream = stream,
                     .is_async = true}));
}

EXPORT cudaError_t cudaMemset2D(void *to, size_t pitch, int value, size_t width, size_t height) {
    CALL(fill(runtime, value,
              (Copy){.to = {.start = to, .pitch = pitch}, .width = width, .height = height}));
}

EXPORT cudaError_t cudaMemsetAsync(void *to, int value, size_t size, cudaStream_t stream) {
    return cudaMemset2DAsync(to, size, value, size, 1, stream);
}

EXPORT cudaError_t cudaMemset(void *to, int value, size_t size) {
    return cudaMemset2D(to, size, value, size, 1);
}

EXPORT cudaError_t cudaMemset3DAsync(struct cudaPitchedPtr box, int value, struct cudaExtent extent,
                                     cudaStream_t stream) {
    Copy copy = {
        .to = {.start = box.ptr, .pitch = box.pitch},
        .width = extent.width,
        .height = extent.height,
        .stream = stream,
        .is_async = true,
        .layers = extent.depth,
        .to_layer = box.pitch * box.ysize,
    };
    CALL(extent.depth ? fill(runtime, value, copy) : cudaSuccess);
}

EXPORT cudaError_t cudaMemset3D(struct cudaPitchedPtr box, int value, struct cudaExtent extent) {
    return cudaMemset3DAsync(box, value, extent, NULL);
}

cudaError_t copies_fill(const struct cudaMemsetParams *how, cudaStream_t stream) {
    size_t each = how->elementSize;
    size_t width = how->width * each;
    Copy copy = {
        .to = {.start = how->dst, .pitch = MAX(how->pitch, width)},
        .width = width,
        .height = how->height,
        .stream = stream,
        .is_async = true,
        .value_bytes = each,
    };
    CALL(each == 1 || each == 2 || each == 4 ? fill(runtime, (int)how->value, copy)
                                             : cudaErrorInvalidValue);
}

static void report_unset(Runtime *runtime, const UsedRows *rows, BufferRows at) {
    const SimSetBytes *set = &at.region->set;
    for (uint64_t row = 0, from = at.offset;
         row < rows->height && set->bits && set->leading < at.region->size; row++, from += at.pitch)
        if (bits_find(set->bits, from, from + rows->width, false) < from + rows->width) {
            Text words = text_format(
                "This call reads the %s, but nothing has given all of it a value.", rows->name);
            runtime_report(runtime,
                           (Finding){
                               .kind = FINDING_UNINITIALIZED_READ,
                               .other.site = at.region->site,
                               .words = words.s,
                               .advice =
                                   "Fill it first, with cudaMemcpy or cudaMemset. An output is "
                                   "read too, unless beta is 0.",
                           },
                           runtime_site(0));
            return;
        }
}

bool copies_use(Runtime *runtime, UsedRows *rows, int count, cudaStream_t stream) {
    Handle *handle = streams_find(runtime, stream);
    for (UsedRows *it = rows; it < rows + count; it++) {
        Copy extent = {.width = it->width, .height = it->height};
        if (!handle ||
            (it->width && it->height &&
             !(it->bytes = reach(runtime, &extent, (Rows){.start = it->start, .pitch = it->pitch},
                                 true, it->name))))
            return false;
    }
    guard_lift(runtime);
    if (!runtime->order)
        return true;
    Footprint *footprint = footprint_open(true);
    for (const UsedRows *it = rows; it < rows + count; it++) {
        BufferRows at = buffer_rows(runtime, (Rows){.start = it->start, .pitch = it->pitch});
        if (!it->bytes || !at.region)
            continue;
        *ARRAY_PUSH(&footprint->uses) =
            footprint_rows(at.region, it->is_written ? USE_WRITE : USE_READ, at.offset,
                           (uint32_t)it->width, at.pitch, (uint32_t)it->height);
        if (it->is_read)
            report_unset(runtime, it, at);
        if (it->is_written)
            unwritten_copy(runtime, at, (BufferRows){0}, it->width, it->height);
    }
    order_add(runtime, handle,
              (StreamWork){.activity = {.kind = ACTIVITY_LIBRARY},
                           .footprint = footprint,
                           .is_guarded = true},
              runtime_site(0));
    return true;
}
