// The calls that nvcc adds to each source, to register its kernels and variables before main. What
// they pass is machine code, which is of no use here. But the sources of an *image*, the program or
// a shared library, register in the order in which they were linked. So the nth one's PTX is the
// nth of that image's that warpglass has left in a folder.
//
// nvcc's `handle` is whatever __cudaRegisterFatBinary returned: here a module, or NULL for an
// object that warpglass did not compile. Some of these calls have further arguments, which are not
// needed.
#include "base/input.h"
#include "runtime/core/modules.h"
#include "runtime/native/entry.h"
#include "runtime/native/exports.h"
#include "runtime/native/images.h"

#include <stdlib.h>

// Reads one of a source's files, or stops the program. The caller frees the text.
static char *read_module_file(Runtime *runtime, int index, const char *ending) {
    char *path = memory_format("%s/%d.%s", runtime->config.folder, index, ending);
    char *text = input_read(path, NULL);
    if (!text) {
        Error error;
        error_set(&error, ERROR_WRITE, "cannot read '%.300s': run it again", path);
        runtime_stop(runtime, &error);
    }
    free(path);
    return text;
}

// How many modules each image has registered. nvcc's calls have no argument for this.
static int registered[MOST_IMAGES];

// Returns NULL for a file that is no image, or once all the image's modules have been loaded.
static UserModule *load_next_module(Runtime *runtime, int image) {
    const int *counts = runtime->config.module_counts;
    if (image < 0 || registered[image] >= counts[image])
        return NULL;

    int index = registered[image]++;
    for (int earlier = 0; earlier < image; earlier++)
        index += counts[earlier];

    char *usage = read_module_file(runtime, index, "usage");
    char *ptx = read_module_file(runtime, index, "ptx");
    char *debug_ptx = read_module_file(runtime, index, "debug.ptx");
    ModuleText text = {.index = index, .ptx = ptx, .debug_ptx = debug_ptx, .usage = usage};
    UserModule *module = modules_load(runtime, text);

    free(usage);
    free(ptx);
    free(debug_ptx);
    return module;
}

// NOLINTBEGIN(bugprone-reserved-identifier, clang-diagnostic-missing-prototypes): nvcc's names
#pragma GCC diagnostic ignored "-Wmissing-prototypes"

EXPORT UserModule *__cudaRegisterFatBinary(void *machine_code) {
    Runtime *runtime = entry_begin_at(STAGE_STARTED);
    UserModule *module = load_next_module(runtime, images_locate((uintptr_t)machine_code).image);
    entry_end(cudaSuccess);
    return module;
}

// `stub` is the host function that nvcc makes for a kernel. entry_begin_at takes the runtime's lock
// and returns the runtime, and entry_end drops the lock.
EXPORT void __cudaRegisterFunction(UserModule *handle, const void *stub, const char *symbol) {
    modules_add_kernel(entry_begin_at(STAGE_HAS_KERNELS), handle, symbol, as_address(stub));
    entry_end(cudaSuccess);
}

// `shadow` is the address of the host's stand-in for a variable, by which the program names it.
EXPORT void __cudaRegisterVar(UserModule *handle, const void *shadow, const char *device_address,
                              const char *name) {
    (void)device_address;
    Runtime *runtime = entry_begin_at(STAGE_STARTED);
    if (handle)
        modules_add_symbol(runtime, handle, name, as_address(shadow));
    entry_end(cudaSuccess);
}

// The host's code reaches a managed variable through a pointer, which this sets.
EXPORT void __cudaRegisterManagedVar(UserModule *handle, void **pointer, const char *device_address,
                                     const char *name) {
    (void)device_address;
    Runtime *runtime = entry_begin_at(STAGE_STARTED);
    const SimRegion *variable = handle ? modules_add_managed_symbol(runtime, handle, name) : NULL;
    if (variable)
        *pointer = variable->bytes;
    entry_end(cudaSuccess);
}

// A stub asks for its kernel's handle, to launch it with. The stub's own address will do.
EXPORT cudaError_t __cudaGetKernel(const void **kernel, const void *stub) {
    if (!kernel)
        return cudaErrorInvalidValue;
    *kernel = stub;
    return cudaSuccess;
}

// The last three have nothing to do, since a module is ready once it is loaded, and is never freed.

EXPORT void __cudaRegisterFatBinaryEnd(UserModule *handle) {
    (void)handle;
}

EXPORT void __cudaUnregisterFatBinary(UserModule *handle) {
    (void)handle;
}

EXPORT char __cudaInitModule(UserModule *handle) {
    (void)handle;
    return true;
}

// NOLINTEND(bugprone-reserved-identifier, clang-diagnostic-missing-prototypes)
