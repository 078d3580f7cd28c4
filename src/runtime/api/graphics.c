// Lets kernels write an OpenGL buffer, by way of a copy in device memory. Mapping reads the buffer
// into the copy, and unmapping writes it back. The runtime is not linked with OpenGL, so it looks
// the functions up by name in the OpenGL that the program has brought.
//
// RETURN_LOCKED evaluates its argument under the runtime's lock, with `runtime` defined.
#include "runtime/api/call.h"
#include "runtime/core/allocations.h"
#include "runtime/core/handles.h"
#include "runtime/core/unwritten.h"

#include <dlfcn.h>

// These are OpenGL's values. The second names both a target and the query for what is bound to it.
enum { GL_BUFFER_SIZE = 0x8764, GL_COPY_WRITE_BUFFER = 0x8F37 };

struct cudaGraphicsResource {
    unsigned buffer; // OpenGL's name for it
    size_t size;
    uint64_t copy; // its address; 0 until the buffer is first mapped
    bool is_mapped;
};

// A function that was found by name, with each of the types that one may have.
typedef union {
    void *address;
    void *(*get_proc_address)(const char *name);
    void (*get_integer)(unsigned name, int *value);
    void (*bind_buffer)(unsigned target, unsigned buffer);
    void (*get_parameter)(unsigned target, unsigned name, int *value);
    void (*move_data)(unsigned target, intptr_t offset, intptr_t size, void *bytes);
} GlFunction;

static GlFunction find_gl(Runtime *runtime, const char *name) {
    GlFunction finder = {.address = dlsym(RTLD_DEFAULT, "glXGetProcAddressARB")};
    if (!finder.address)
        runtime_refuse(runtime, "OpenGL buffers in a program that is not linked with -lGL");
    return (GlFunction){.address = finder.get_proc_address(name)};
}

// Binds a buffer to a target that drawing does not use. Returns the one that was bound there.
static unsigned bind_buffer(Runtime *runtime, unsigned buffer) {
    int before = 0;
    find_gl(runtime, "glGetIntegerv").get_integer(GL_COPY_WRITE_BUFFER, &before);
    find_gl(runtime, "glBindBuffer").bind_buffer(GL_COPY_WRITE_BUFFER, buffer);
    return (unsigned)before;
}

static cudaError_t register_buffer(Runtime *runtime, cudaGraphicsResource_t *resource,
                                   unsigned buffer) {
    int size = 0;
    unsigned before = bind_buffer(runtime, buffer);
    find_gl(runtime, "glGetBufferParameteriv")
        .get_parameter(GL_COPY_WRITE_BUFFER, GL_BUFFER_SIZE, &size);
    bind_buffer(runtime, before);
    if (!resource)
        return blame_null(runtime);
    if (size <= 0) {
        handles_note_failure(runtime, HANDLE_GRAPHICS);
        return runtime_blame(runtime, "That is no OpenGL buffer, or it has no size yet.",
                             "Open the window and call glBufferData first.");
    }

    *resource = handles_make(runtime, HANDLE_GRAPHICS, sizeof **resource);
    **resource = (struct cudaGraphicsResource){.buffer = buffer, .size = (size_t)size};
    return cudaSuccess;
}

// CUDA's header for this call needs OpenGL's, so it is declared here.
EXPORT cudaError_t cudaGraphicsGLRegisterBuffer(cudaGraphicsResource_t *resource, unsigned buffer,
                                                unsigned flags);
cudaError_t cudaGraphicsGLRegisterBuffer(cudaGraphicsResource_t *resource, unsigned buffer,
                                         unsigned flags) {
    (void)flags;
    RETURN_LOCKED(register_buffer(runtime, resource, buffer));
}

// Allocates a buffer's copy the first time, and later waits for the work that may be using it.
static cudaError_t make_copy_ready(Runtime *runtime, cudaGraphicsResource_t resource,
                                   cudaStream_t stream) {
    if (resource->copy)
        return cudaStreamSynchronize(stream);
    return allocations_make(runtime, &resource->copy, resource->size, BUFFER_ARRAY, 0);
}

// Maps or unmaps a buffer, which moves its bytes from OpenGL to the copy or back.
static cudaError_t set_mapped(Runtime *runtime, cudaGraphicsResource_t resource, bool is_mapped,
                              cudaStream_t stream) {
    if (!handles_check(runtime, HANDLE_GRAPHICS, resource))
        return cudaErrorInvalidResourceHandle;
    if (resource->is_mapped && is_mapped)
        return blame_with(runtime, cudaErrorAlreadyMapped, "The buffer is mapped already.",
                          "Unmap it after each frame's kernels, and before OpenGL draws it.");
    if (!resource->is_mapped && !is_mapped) // a program may unmap at its end, just in case
        return cudaErrorNotMapped;

    cudaError_t error = make_copy_ready(runtime, resource, stream);
    if (error)
        return error;
    const SimRegion *copy = buffers_at(runtime, resource->copy);
    if (!copy) // the device has been reset
        return cudaErrorInvalidResourceHandle;

    unsigned before = bind_buffer(runtime, resource->buffer);
    GlFunction mover = find_gl(runtime, is_mapped ? "glGetBufferSubData" : "glBufferSubData");
    mover.move_data(GL_COPY_WRITE_BUFFER, 0, (intptr_t)resource->size, copy->bytes);
    if (runtime_follows_host(runtime)) // what OpenGL has written is not known, so all counts as set
        unwritten_note_fill(runtime,
                            (BufferRows){.region = copy, .width = copy->size, .height = 1});
    bind_buffer(runtime, before);
    resource->is_mapped = is_mapped;
    return cudaSuccess;
}

static cudaError_t set_all_mapped(Runtime *runtime, int count, cudaGraphicsResource_t *resources,
                                  bool is_mapped, cudaStream_t stream) {
    if (count < 1 || !resources)
        return runtime_blame(runtime, "This call has no list of resources.",
                             "Pass their number and then their address, as in (1, &resource).");

    cudaError_t error = cudaSuccess;
    for (int i = 0; i < count && !error; i++)
        error = set_mapped(runtime, resources[i], is_mapped, stream);
    return error;
}

EXPORT cudaError_t cudaGraphicsMapResources(int count, cudaGraphicsResource_t *resources,
                                            cudaStream_t stream) {
    RETURN_LOCKED(set_all_mapped(runtime, count, resources, true, stream));
}

EXPORT cudaError_t cudaGraphicsUnmapResources(int count, cudaGraphicsResource_t *resources,
                                              cudaStream_t stream) {
    RETURN_LOCKED(set_all_mapped(runtime, count, resources, false, stream));
}

static cudaError_t get_mapped_pointer(const Runtime *runtime, void **pointer, size_t *size,
                                      cudaGraphicsResource_t resource) {
    bool is_valid = handles_check(runtime, HANDLE_GRAPHICS, resource);
    bool is_mapped = is_valid && resource->is_mapped;
    if (size)
        *size = is_mapped ? resource->size : 0;
    if (pointer)
        *pointer = is_mapped ? as_pointer(resource->copy) : NULL;

    if (!is_valid)
        return cudaErrorInvalidResourceHandle;
    if (!is_mapped)
        return blame_with(runtime, cudaErrorNotMapped,
                          "The buffer is not mapped, so it has no pointer.",
                          "Call cudaGraphicsMapResources first.");
    return cudaSuccess;
}

EXPORT cudaError_t cudaGraphicsResourceGetMappedPointer(void **pointer, size_t *size,
                                                        cudaGraphicsResource_t resource) {
    RETURN_LOCKED(get_mapped_pointer(runtime, pointer, size, resource));
}

// The flags only let a GPU skip a copy.
EXPORT cudaError_t cudaGraphicsResourceSetMapFlags(cudaGraphicsResource_t resource,
                                                   unsigned flags) {
    (void)flags;
    RETURN_LOCKED(handles_check(runtime, HANDLE_GRAPHICS, resource)
                      ? cudaSuccess
                      : cudaErrorInvalidResourceHandle);
}

// A program may clean up what it never registered, so a null resource is not reported.
static cudaError_t unregister_buffer(Runtime *runtime, cudaGraphicsResource_t resource) {
    if (!resource || !handles_check(runtime, HANDLE_GRAPHICS, resource))
        return cudaErrorInvalidResourceHandle;

    uint64_t copy = resource->copy;
    handles_free(runtime, resource);
    return allocations_free(runtime, copy, BUFFER_ARRAY);
}

EXPORT cudaError_t cudaGraphicsUnregisterResource(cudaGraphicsResource_t resource) {
    RETURN_LOCKED(unregister_buffer(runtime, resource));
}
