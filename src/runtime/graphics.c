// Lets kernels write an OpenGL buffer, by a copy: mapping reads it into device memory, and
// unmapping writes it back. The program brings OpenGL with it, so its functions are looked up by
// name.
#include "runtime/memory.h"

#include <dlfcn.h>
#include <stdlib.h>

enum {
    GL_BUFFER_SIZE = 0x8764,
    GL_COPY_WRITE_BUFFER = 0x8F37
}; // the latter also names its binding

struct cudaGraphicsResource {
    unsigned buffer;
    size_t size;
    void *pointer; // NULL until it is first mapped
    bool is_mapped;
};

typedef union {
    void *address;
    void *(*find)(const char *name);
    void (*get)(unsigned name, int *value);
    void (*bind)(unsigned target, unsigned buffer);
    void (*ask)(unsigned target, unsigned name, int *value);
    void (*move)(unsigned target, intptr_t offset, intptr_t size, void *bytes);
} GlFunction;

static GlFunction gl(Runtime *runtime, const char *name) {
    GlFunction finder = {.address = dlsym(RTLD_DEFAULT, "glXGetProcAddressARB")};
    if (!finder.address)
        runtime_refuse(runtime, "OpenGL buffers in a program that is not linked with -lGL");
    return (GlFunction){.address = finder.find(name)};
}

// Binds a buffer where it disturbs nothing, and returns the one that was there.
static unsigned swap_bound(Runtime *runtime, unsigned buffer) {
    int before = 0;
    gl(runtime, "glGetIntegerv").get(GL_COPY_WRITE_BUFFER, &before);
    gl(runtime, "glBindBuffer").bind(GL_COPY_WRITE_BUFFER, buffer);
    return (unsigned)before;
}

static cudaError_t open_resource(Runtime *runtime, cudaGraphicsResource_t *result,
                                 unsigned buffer) {
    int size = 0;
    unsigned before = swap_bound(runtime, buffer);
    gl(runtime, "glGetBufferParameteriv").ask(GL_COPY_WRITE_BUFFER, GL_BUFFER_SIZE, &size);
    swap_bound(runtime, before);
    if (size <= 0 || !result)
        return runtime_blame(runtime, "That is no OpenGL buffer, or it has no size yet.",
                             "Open the window and call glBufferData first.");
    *(*result = memory_alloc(1, sizeof **result)) =
        (struct cudaGraphicsResource){.buffer = buffer, .size = (size_t)size};
    return cudaSuccess;
}

EXPORT cudaError_t cudaGraphicsGLRegisterBuffer(cudaGraphicsResource_t *resource, unsigned buffer,
                                                unsigned flags);
cudaError_t cudaGraphicsGLRegisterBuffer(cudaGraphicsResource_t *resource, unsigned buffer,
                                         unsigned flags) {
    (void)flags;
    CALL(open_resource(runtime, resource, buffer));
}

static cudaError_t set_mapped(Runtime *runtime, cudaGraphicsResource_t resource, bool is_mapped,
                              cudaStream_t stream) {
    if (!resource || resource->is_mapped == is_mapped)
        return !resource   ? cudaErrorInvalidResourceHandle
               : is_mapped ? cudaErrorAlreadyMapped
                           : cudaErrorNotMapped;
    cudaError_t result = resource->pointer ? cudaStreamSynchronize(stream)
                                           : memory_give(runtime, &resource->pointer,
                                                         resource->size, ALLOC_ARRAY, 0);
    const SimRegion *region = region_at(runtime, resource->pointer);
    if (result || !region)
        return result ? result : cudaErrorInvalidResourceHandle;
    unsigned before = swap_bound(runtime, resource->buffer);
    gl(runtime, is_mapped ? "glGetBufferSubData" : "glBufferSubData")
        .move(GL_COPY_WRITE_BUFFER, 0, (intptr_t)resource->size, region->bytes);
    swap_bound(runtime, before);
    resource->is_mapped = is_mapped;
    return cudaSuccess;
}

static cudaError_t set_all_mapped(Runtime *runtime, int count, cudaGraphicsResource_t *resources,
                                  bool is_mapped, cudaStream_t stream) {
    cudaError_t result = cudaSuccess;
    for (int i = 0; i < count && !result; i++)
        result = set_mapped(runtime, resources[i], is_mapped, stream);
    return result;
}

EXPORT cudaError_t cudaGraphicsMapResources(int count, cudaGraphicsResource_t *resources,
                                            cudaStream_t stream) {
    CALL(set_all_mapped(runtime, count, resources, true, stream));
}

EXPORT cudaError_t cudaGraphicsUnmapResources(int count, cudaGraphicsResource_t *resources,
                                              cudaStream_t stream) {
    CALL(set_all_mapped(runtime, count, resources, false, stream));
}

EXPORT cudaError_t cudaGraphicsResourceGetMappedPointer(void **pointer, size_t *size,
                                                        cudaGraphicsResource_t resource) {
    CALL(!resource || !resource->is_mapped
             ? cudaErrorNotMapped
             : ((void)GIVE(size, resource->size), GIVE(pointer, resource->pointer)));
}

EXPORT cudaError_t cudaGraphicsUnregisterResource(cudaGraphicsResource_t resource) {
    void *pointer = resource ? resource->pointer : NULL;
    free(resource);
    CALL(memory_take_back(runtime, pointer, ALLOC_ARRAY));
}
