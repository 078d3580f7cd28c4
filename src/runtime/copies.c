// Copies and memset. One that fails is a finding, since few programs look at the error.
#include "runtime/memory.h"

#include "runtime/guard.h"
#include "runtime/heap.h"
#include "runtime/modules.h"
#include "runtime/order.h"
#include "runtime/streams.h"
#include "runtime/unwritten.h"

// Rows of a copy, at one of its ends.
typedef struct {
    const void *start;
    size_t pitch;
} Rows;

// A copy, or with no source a memset.
typedef struct {
    Rows to, from;
    size_t width, height;
    enum cudaMemcpyKind kind;
    cudaStream_t stream;
    bool is_async;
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
    uint64_t address = (uintptr_t)rows.start, size = rows.pitch * (copy->height - 1) + copy->width;
    uint8_t *bytes = sim_memory_bytes(runtime->memory, address, size);
    if (bytes)
        return bytes;
    const SimRegion *near = sim_memory_region(runtime->memory, address);
    bool is_hosts = sim_is_host_address(address);
    HeapBlock block = near && (!is_hosts || region_at(runtime, rows.start))
                          ? (HeapBlock){near->address, near->size}
                          : heap_block_at(rows.start);
    const FreedBuffer *freed = is_hosts ? NULL : memory_freed_at(runtime, address);
    Text words;
    Finding finding = {FINDING_INVALID_CALL};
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
    return (BufferRows){region, region ? (uint32_t)((uintptr_t)rows.start - region->address) : 0,
                        (uint32_t)rows.pitch};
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
    order_add(runtime, stream, (StreamWork){activity, .footprint = footprint, .is_guarded = true},
              runtime_site(0));
    if (makes_host_wait(copy, ends[1], ends[0]))
        order_wait_for_stream(runtime, stream);
    unwritten_copy(runtime, ends[1], ends[0], copy->width, copy->height);
}

// As on a GPU, an end that is said to be the host's may be on the device.
static cudaError_t run_copy(Runtime *runtime, Copy copy) {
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

EXPORT cudaError_t cudaMemcpy2D(void *to, size_t to_pitch, const void *from, size_t from_pitch,
                                size_t width, size_t height, enum cudaMemcpyKind kind) {
    WAITING_CALL(
        run_copy(runtime, (Copy){{to, to_pitch}, {from, from_pitch}, width, height, kind}));
}

EXPORT cudaError_t cudaMemcpy2DAsync(void *to, size_t to_pitch, const void *from, size_t from_pitch,
                                     size_t width, size_t height, enum cudaMemcpyKind kind,
                                     cudaStream_t stream) {
    CALL(run_copy(runtime,
                  (Copy){{to, to_pitch}, {from, from_pitch}, width, height, kind, stream, true}));
}

EXPORT cudaError_t cudaMemcpy(void *to, const void *from, size_t size, enum cudaMemcpyKind kind) {
    return cudaMemcpy2D(to, size, from, size, size, 1, kind);
}

EXPORT cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t size,
                                   enum cudaMemcpyKind kind, cudaStream_t stream) {
    return cudaMemcpy2DAsync(to, size, from, size, size, 1, kind, stream);
}

static Rows layer_of(struct cudaPitchedPtr box, struct cudaPos at, size_t z) {
    return (Rows){(char *)box.ptr + ((at.z + z) * box.ysize + at.y) * box.pitch + at.x, box.pitch};
}

static cudaError_t copy_box(Runtime *runtime, const struct cudaMemcpy3DParms *copy) {
    cudaError_t result = cudaSuccess;
    if (copy->srcArray || copy->dstArray)
        runtime_refuse(runtime, "cudaMemcpy3D with an array");
    for (size_t z = 0; z < copy->extent.depth && !result; z++)
        result = run_copy(runtime, (Copy){layer_of(copy->dstPtr, copy->dstPos, z),
                                          layer_of(copy->srcPtr, copy->srcPos, z),
                                          copy->extent.width, copy->extent.height, copy->kind});
    return result;
}

EXPORT cudaError_t cudaMemcpy3D(const struct cudaMemcpy3DParms *copy) {
    WAITING_CALL(copy_box(runtime, copy));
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
    WAITING_CALL(
        copy_symbol(runtime, symbol, offset, true, (Copy){.from = {from}, size, .kind = kind}));
}

EXPORT cudaError_t cudaMemcpyFromSymbol(void *to, const void *symbol, size_t size, size_t offset,
                                        enum cudaMemcpyKind kind) {
    WAITING_CALL(
        copy_symbol(runtime, symbol, offset, false, (Copy){{to}, .width = size, .kind = kind}));
}

EXPORT cudaError_t cudaMemcpyToSymbolAsync(const void *symbol, const void *from, size_t size,
                                           size_t offset, enum cudaMemcpyKind kind,
                                           cudaStream_t stream) {
    CALL(copy_symbol(runtime, symbol, offset, true,
                     (Copy){.from = {from}, size, .kind = kind, stream, true}));
}

EXPORT cudaError_t cudaMemcpyFromSymbolAsync(void *to, const void *symbol, size_t size,
                                             size_t offset, enum cudaMemcpyKind kind,
                                             cudaStream_t stream) {
    CALL(copy_symbol(runtime, symbol, offset, false,
                     (Copy){{to}, .width = size, .kind = kind, stream, true}));
}

static cudaError_t fill(Runtime *runtime, int value, Copy copy) {
    Handle *stream = streams_find(runtime, copy.stream);
    if (!stream || copy.width == 0 || copy.height == 0)
        return stream ? cudaSuccess : cudaErrorInvalidResourceHandle;
    uint8_t *bytes = reach(runtime, &copy, copy.to, true, "memory to be set");
    if (!bytes)
        return cudaErrorInvalidValue;
    guard_lift(runtime);
    for (size_t row = 0; row < copy.height; row++)
        memset(bytes + row * copy.to.pitch, value, copy.width);
    if (runtime->order)
        note_copy(runtime, &copy, stream);
    return cudaSuccess;
}

EXPORT cudaError_t cudaMemset2DAsync(void *to, size_t pitch, int value, size_t width, size_t height,
                                     cudaStream_t stream) {
    CALL(fill(runtime, value, (Copy){{to, pitch}, .width = width, height, .stream = stream, true}));
}

EXPORT cudaError_t cudaMemset2D(void *to, size_t pitch, int value, size_t width, size_t height) {
    CALL(fill(runtime, value, (Copy){{to, pitch}, .width = width, height}));
}

EXPORT cudaError_t cudaMemsetAsync(void *to, int value, size_t size, cudaStream_t stream) {
    return cudaMemset2DAsync(to, size, value, size, 1, stream);
}

EXPORT cudaError_t cudaMemset(void *to, int value, size_t size) {
    return cudaMemset2D(to, size, value, size, 1);
}
