// Allocating and freeing: plain, pitched, pinned and managed.
#include "runtime/memory.h"

#include "runtime/modules.h"
#include "runtime/order.h"
#include "runtime/streams.h"
#include "runtime/unwritten.h"

cudaError_t memory_give(Runtime *runtime, void **pointer, size_t size, AllocKind kind,
                        size_t pitch) {
    if (!pointer)
        return cudaErrorInvalidValue;
    *pointer = NULL;
    uint64_t used = MIN(sim_memory_used(runtime->memory), runtime->gpu.global_bytes);
    if (size == 0 || size > runtime->gpu.global_bytes - used)
        return size ? cudaErrorMemoryAllocation : cudaSuccess;
    Error error;
    uint64_t address = (kind == ALLOC_MANAGED || kind == ALLOC_PINNED ? sim_memory_alloc_host
                        : kind == ALLOC_TEXTURE                       ? sim_memory_alloc_constant
                                                                      : sim_memory_alloc)(
        runtime->memory, size, kind == ALLOC_ARRAY ? "array" : "buffer", &error);
    if (!address) {
        error_set(&error, error.code, "a %s", error.message);
        runtime_stop(runtime, &error);
    }
    SimRegion *region = sim_memory_edit(runtime->memory, address);
    region->tag = kind | pitch << ALLOC_KIND_BITS;
    region->site = runtime_here(runtime);
    memory_expect_full_use(region->bytes, region->size);
    unwritten_begin(runtime, region);
    *pointer = as_pointer(address);
    return cudaSuccess;
}

const FreedBuffer *memory_freed_at(const Runtime *runtime, uint64_t address) {
    for (uint64_t age = 1; age <= MIN(runtime->freed_count, (uint64_t)KEPT_FREED_BUFFERS); age++) {
        const FreedBuffer *freed =
            &runtime->freed[(runtime->freed_count - age) % KEPT_FREED_BUFFERS];
        if (address - freed->region.address < freed->region.size)
            return freed;
    }
    return NULL;
}

static cudaError_t blame_free(Runtime *runtime, void *pointer, AllocKind kind) {
    const SimRegion *region = region_at(runtime, pointer);
    const FreedBuffer *freed = region ? NULL : memory_freed_at(runtime, (uintptr_t)pointer);
    Text words = text_format("This frees a pointer that %s did not give.",
                             kind == ALLOC_PINNED   ? "cudaMallocHost"
                             : kind == ALLOC_DEVICE ? "cudaMalloc"
                                                    : "the runtime");
    Finding finding = {
        .kind = FINDING_INVALID_CALL,
        .words = words.s,
        .advice = "Free each buffer with the call that matches its allocation: cudaFree, "
                  "cudaFreeHost or free.",
    };
    if (freed) {
        finding.other.site = freed->site;
        finding.words = "This frees a buffer that is freed already.";
        finding.advice = "Free each buffer just once.";
    } else if (region && region->address != (uintptr_t)pointer) {
        finding.advice = "Free the pointer to the buffer's start.";
    }
    runtime_report(runtime, finding, runtime_site(0));
    return cudaErrorInvalidValue;
}

// With a stream, the buffer is freed in that stream's order. Otherwise the host waits for all work.
static cudaError_t take_back_in(Runtime *runtime, void *pointer, AllocKind kind, Handle *stream) {
    const SimRegion *region = region_at(runtime, pointer);
    if (!pointer)
        return cudaSuccess;
    if (!region || region->address != (uintptr_t)pointer ||
        (alloc_kind_of(region) == ALLOC_MANAGED ? ALLOC_DEVICE : alloc_kind_of(region)) != kind)
        return blame_free(runtime, pointer, kind);
    if (stream && runtime->order && !sim_is_host_address(region->address)) {
        Footprint *footprint = footprint_open(true);
        *ARRAY_PUSH(&footprint->uses) = footprint_rows(region, USE_WRITE, 0, region->size, 0, 1);
        order_add(runtime, stream,
                  (StreamWork){.activity = {.amount = region->size, .kind = ACTIVITY_FREE},
                               .footprint = footprint},
                  runtime_site(0));
    } else if (kind != ALLOC_TEXTURE) {
        order_wait_for_all(runtime);
    }
    runtime->freed[runtime->freed_count++ % KEPT_FREED_BUFFERS] =
        (FreedBuffer){.region = *region, .site = runtime_here(runtime)};
    sim_memory_free(runtime->memory, region->address);
    return cudaSuccess;
}

cudaError_t memory_take_back(Runtime *runtime, void *pointer, AllocKind kind) {
    return take_back_in(runtime, pointer, kind, NULL);
}

EXPORT cudaError_t cudaMalloc(void **pointer, size_t size) {
    CALL(memory_give(runtime, pointer, size, ALLOC_DEVICE, 0));
}

EXPORT cudaError_t cudaMallocAsync(void **pointer, size_t size, cudaStream_t stream) {
    (void)stream;
    return cudaMalloc(pointer, size);
}

EXPORT cudaError_t cudaMallocPitch(void **pointer, size_t *pitch, size_t width, size_t height) {
    size_t row = ROUND_UP(width, PITCH_ALIGNMENT);
    CALL(GIVE(pitch, row) ? cudaErrorInvalidValue
                          : memory_give(runtime, pointer, row * height, ALLOC_DEVICE, row));
}

EXPORT cudaError_t cudaMalloc3D(struct cudaPitchedPtr *pointer, struct cudaExtent extent) {
    *pointer = (struct cudaPitchedPtr){.xsize = extent.width, .ysize = extent.height};
    return cudaMallocPitch(&pointer->ptr, &pointer->pitch, extent.width,
                           extent.height * extent.depth);
}

EXPORT cudaError_t cudaMallocManaged(void **pointer, size_t size, unsigned flags) {
    (void)flags;
    CALL(memory_give(runtime, pointer, size, ALLOC_MANAGED, 0));
}

EXPORT cudaError_t cudaMallocHost(void **pointer, size_t size) {
    CALL(memory_give(runtime, pointer, size, ALLOC_PINNED, 0));
}

EXPORT cudaError_t cudaHostAlloc(void **pointer, size_t size, unsigned flags) {
    (void)flags;
    return cudaMallocHost(pointer, size);
}

EXPORT cudaError_t cudaFree(void *pointer) {
    WAITING_CALL(memory_take_back(runtime, pointer, ALLOC_DEVICE));
}

EXPORT cudaError_t cudaFreeAsync(void *pointer, cudaStream_t stream) {
    Handle *found; // a graph's buffer is kept for all its launches
    CALL((found = streams_find(runtime, stream)) && found->capture
             ? cudaSuccess
             : take_back_in(runtime, pointer, ALLOC_DEVICE, found));
}

EXPORT cudaError_t cudaFreeHost(void *pointer) {
    WAITING_CALL(memory_take_back(runtime, pointer, ALLOC_PINNED));
}

static cudaError_t lend(Runtime *runtime, void *pointer, size_t size) {
    if (!pointer || !size || !sim_is_host_address((uintptr_t)pointer))
        return cudaErrorInvalidValue;
    if (region_at(runtime, pointer) || region_at(runtime, (char *)pointer + size - 1))
        return cudaErrorHostMemoryAlreadyRegistered;
    Error error;
    if (size > SIM_LARGEST_ALLOCATION)
        runtime_refuse(runtime, "a buffer of over 4 GiB");
    if (!sim_memory_place(runtime->memory,
                          (SimRegion){
                              .name = "buffer",
                              .space = PTX_SPACE_GLOBAL,
                              .address = (uintptr_t)pointer,
                              .size = (uint32_t)size,
                              .offset = (uint32_t)((uintptr_t)pointer % PITCH_ALIGNMENT),
                              .bytes = pointer,
                              .tag = ALLOC_REGISTERED,
                          },
                          &error))
        runtime_stop(runtime, &error);
    return cudaSuccess;
}

EXPORT cudaError_t cudaHostRegister(void *pointer, size_t size, unsigned flags) {
    (void)flags;
    CALL(lend(runtime, pointer, size));
}

EXPORT cudaError_t cudaHostUnregister(void *pointer) {
    CALL(region_at(runtime, pointer) ? memory_take_back(runtime, pointer, ALLOC_REGISTERED)
                                     : cudaErrorHostMemoryNotRegistered);
}

EXPORT cudaError_t cudaHostGetDevicePointer(void **device, void *host, unsigned flags) {
    (void)flags;
    CALL(region_at(runtime, host) ? GIVE(device, host) : cudaErrorInvalidValue);
}

EXPORT cudaError_t cudaMemGetInfo(size_t *left, size_t *total) {
    CALL(GIVE(total, runtime->gpu.global_bytes) |
         GIVE(left, runtime->gpu.global_bytes - sim_memory_used(runtime->memory)));
}

static cudaError_t describe(const Runtime *runtime, struct cudaPointerAttributes *it,
                            const void *pointer) {
    const SimRegion *region = region_at(runtime, pointer);
    bool is_hosts = sim_is_host_address((uintptr_t)pointer);
    it->type = !region                                 ? cudaMemoryTypeUnregistered
               : !is_hosts                             ? cudaMemoryTypeDevice
               : alloc_kind_of(region) >= ALLOC_PINNED ? cudaMemoryTypeHost
                                                       : cudaMemoryTypeManaged;
    it->device = region ? 0 : cudaInvalidDeviceId;
    it->devicePointer = region ? (void *)pointer : NULL;
    it->hostPointer = is_hosts ? (void *)pointer : NULL;
    return cudaSuccess;
}

EXPORT cudaError_t cudaPointerGetAttributes(struct cudaPointerAttributes *attributes,
                                            const void *pointer) {
    CALL(attributes ? describe(runtime, attributes, pointer) : cudaErrorInvalidValue);
}

EXPORT cudaError_t cudaGetSymbolAddress(void **pointer, const void *symbol) {
    const SimRegion *region;
    CALL((region = modules_symbol(runtime, symbol)) ? GIVE(pointer, as_pointer(region->address))
                                                    : cudaErrorInvalidSymbol);
}

EXPORT cudaError_t cudaGetSymbolSize(size_t *size, const void *symbol) {
    const SimRegion *region;
    CALL((region = modules_symbol(runtime, symbol)) ? GIVE(size, region->size)
                                                    : cudaErrorInvalidSymbol);
}

static cudaError_t check_managed(Runtime *runtime, const void *pointer, size_t size) {
    const SimRegion *region = region_at(runtime, pointer);
    if (region && sim_is_host_address(region->address) && alloc_kind_of(region) <= ALLOC_MANAGED &&
        sim_memory_bytes(runtime->memory, (uintptr_t)pointer, size))
        return cudaSuccess;
    runtime_report(
        runtime,
        (Finding){
            .kind = FINDING_INVALID_CALL,
            .is_warning = true,
            .words = "This call is only for managed memory, and fails for any other range.",
            .advice = "Give it a range within a buffer from cudaMallocManaged, or leave it out.",
        },
        runtime_site(0));
    return cudaErrorInvalidValue;
}

// Managed memory is in one place here, so advice on where to keep it changes nothing. These take
// other arguments in CUDA 12 than in 13, after the two that are read.
#define ADVICE(name)                                                                               \
    EXPORT cudaError_t advice_##name(const void *pointer, size_t size) __asm__(#name);             \
    cudaError_t advice_##name(const void *pointer, size_t size) {                                  \
        CALL(check_managed(runtime, pointer, size));                                               \
    }
ADVICE(cudaMemPrefetchAsync)
ADVICE(cudaMemPrefetchAsync_v2)
ADVICE(cudaMemAdvise)
ADVICE(cudaMemAdvise_v2)

EXPORT cudaError_t cudaStreamAttachMemAsync(cudaStream_t stream, void *pointer, size_t size,
                                            unsigned flags) {
    (void)stream, (void)flags;
    return advice_cudaMemAdvise(pointer, size);
}
