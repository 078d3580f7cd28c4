// Every buffer is a region of the simulator's memory, tagged with its kind. Managed and pinned
// buffers lie at addresses that the host can use too. All others lie at addresses that no host has,
// so a program that reads one directly crashes, as it would with a GPU.
//
// A *site* is a place in the host's code. Each buffer notes the site that allocated it, so that a
// report can name that line.
#include "runtime/core/allocations.h"

#include "runtime/core/blame.h"
#include "runtime/core/suspicions.h"
#include "runtime/core/untouched.h"
#include "runtime/core/unwritten.h"
#include "runtime/core/waits.h"

static uint64_t allocate_region(SimMemory *memory, uint64_t size, BufferKind kind, Error *error) {
    switch (kind) {
    case BUFFER_MANAGED:
    case BUFFER_PINNED: return sim_memory_alloc_host(memory, size, "buffer", error);
    case BUFFER_TEXTURE: return sim_memory_alloc_constant(memory, size, "buffer", error);
    case BUFFER_ARRAY: return sim_memory_alloc(memory, size, "array", error);
    default: return sim_memory_alloc(memory, size, "buffer", error);
    }
}

cudaError_t allocations_make(Runtime *runtime, uint64_t *address, uint64_t size, BufferKind kind,
                             uint64_t pitch) {
    *address = 0;
    if (size == 0)
        return cudaSuccess;
    uint64_t used = MIN(sim_memory_used(runtime->memory), runtime->gpu.global_bytes);
    if (size > runtime->gpu.global_bytes - used)
        return cudaErrorMemoryAllocation;

    Error error;
    *address = allocate_region(runtime->memory, size, kind, &error);
    if (!*address) {
        // The GPU would have had room, so this is the simulator's limit and no error for the
        // program to handle. Its message starts with the region's name, as in "buffer needs 5
        // GiB".
        error_set(&error, error.code, "%s %s", kind == BUFFER_ARRAY ? "an" : "a", error.message);
        runtime_stop(runtime, &error);
    }

    SimRegion *region = sim_memory_edit(runtime->memory, *address);
    region->tag = buffer_tag(kind, pitch);
    region->site = runtime_identify_call(runtime);
    *buffers_pool_state(runtime, region) = POOL_NONE;
    memory_expect_full_use(region->bytes, region->size);
    unwritten_begin(runtime, region); // starts to track which of its bytes have a value
    untouched_watch(runtime, region);
    return cudaSuccess;
}

static const SimRegion *find_overlap(const Runtime *runtime, uint64_t address, uint64_t size) {
    for (const SimRegion *region = sim_memory_next(runtime->memory, NULL); region;
         region = sim_memory_next(runtime->memory, region))
        if (region->address - address < size || address - region->address < region->size)
            return region;
    return NULL;
}

// Makes a buffer of the program's own memory, for cudaHostRegister.
cudaError_t allocations_register(Runtime *runtime, uint64_t address, uint64_t size) {
    if (!address || !size)
        return blame_mildly(runtime, "There is no memory to register.",
                            "Pass the buffer's pointer, and then its size in bytes.");

    // A library may register a buffer without knowing whether its caller has.
    const SimRegion *other = find_overlap(runtime, address, size);
    if (other && buffer_kind(other) == BUFFER_REGISTERED)
        return cudaErrorHostMemoryAlreadyRegistered;
    if (other || !sim_is_host_address(address))
        return blame_mildly(runtime, "CUDA allocated this memory, so it cannot be registered.",
                            "Register only the host's own memory, such as that from malloc.");
    if (size > SIM_LARGEST_ALLOCATION)
        runtime_refuse(runtime, "a buffer of over 4 GiB");

    SimRegion region = {
        .name = "buffer",
        .space = PTX_SPACE_GLOBAL,
        .address = address,
        .size = (uint32_t)size,
        .offset = (uint32_t)(address % PITCH_ALIGNMENT),
        .bytes = runtime->host.memory_at(runtime->host.self, address).bytes,
        .tag = buffer_tag(BUFFER_REGISTERED, 0),
    };
    Error error;
    if (!sim_memory_place(runtime->memory, region, &error))
        runtime_stop(runtime, &error);
    unwritten_begin(runtime, sim_memory_edit(runtime->memory, address));
    return cudaSuccess;
}

static const char *allocator_of(BufferKind kind) {
    switch (kind) {
    case BUFFER_PINNED: return "cudaMallocHost";
    case BUFFER_DEVICE: return "cudaMalloc";
    case BUFFER_REGISTERED: return "cudaHostRegister";
    default: return "the runtime";
    }
}

// `region` is the buffer that the pointer is the start of, or NULL for the host's own memory.
static const char *advice_for_wrong_free(const SimRegion *region) {
    if (!region)
        return "Pass the pointer itself, with no &. Memory from malloc or new is for free or "
               "delete.";

    switch (buffer_kind(region)) {
    case BUFFER_DEVICE:
    case BUFFER_MANAGED: return "Free this buffer with cudaFree.";
    case BUFFER_PINNED: return "Free this buffer with cudaFreeHost.";
    case BUFFER_REGISTERED: return "Call cudaHostUnregister, and then free it as the host's own.";
    case BUFFER_VARIABLE: return "Leave this call out: a __device__ variable is never freed.";
    default: return "Free each object with the call that matches the one that made it.";
    }
}

static void report_bad_free(const Runtime *runtime, uint64_t address, BufferKind kind) {
    const SimRegion *region = buffers_at(runtime, address);
    const FreedBuffer *freed = region ? NULL : buffers_freed_at(runtime, address);
    Text words = text_format("This frees a pointer that %s did not give.", allocator_of(kind));
    Finding finding = {.kind = FINDING_INVALID_CALL, .account = words.s};

    if (freed) {
        finding.other.site = freed->site;
        finding.account = "This frees a buffer that is freed already.";
        finding.advice = "Free each buffer just once.";
    } else if (region && region->address != address) {
        finding.advice = "Free the pointer to the buffer's start.";
    } else {
        finding.advice = advice_for_wrong_free(region);
    }
    runtime_report(runtime, finding);
}

const SimRegion *allocations_find_to_free(const Runtime *runtime, uint64_t address,
                                          BufferKind kind) {
    const SimRegion *region = buffers_at(runtime, address);
    if (region && region->address == address) {
        BufferKind actual = buffer_kind(region);
        if (actual == kind || (actual == BUFFER_MANAGED && kind == BUFFER_DEVICE))
            return region;
    }
    report_bad_free(runtime, address, kind);
    return NULL;
}

cudaError_t allocations_free(Runtime *runtime, uint64_t address, BufferKind kind) {
    if (!address)
        return cudaSuccess;
    if (kind != BUFFER_TEXTURE) // destroying a texture object waits for nothing
        waits_for_all(runtime);

    const SimRegion *region = allocations_find_to_free(runtime, address, kind);
    if (!region)
        return cudaErrorInvalidValue;

    suspicions_end(runtime, region);
    buffers_free(runtime, region);
    return cudaSuccess;
}

// Whether a buffer is from cudaMallocManaged, or is a __managed__ variable.
static bool is_managed(const SimRegion *region) {
    BufferKind kind = buffer_kind(region);
    return kind == BUFFER_MANAGED || (kind == BUFFER_VARIABLE && !buffer_is_on_device(region));
}

cudaError_t allocations_check_managed(const Runtime *runtime, uint64_t address, uint64_t size) {
    const SimRegion *region = buffers_at(runtime, address);
    if (region && is_managed(region) && sim_memory_bytes(runtime->memory, address, size))
        return cudaSuccess;

    return blame_mildly(runtime,
                        "This call is only for managed memory, and fails for any other range.",
                        "Give it a range within a buffer from cudaMallocManaged, or leave it out.");
}
