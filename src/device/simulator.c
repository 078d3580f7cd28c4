// The simulator as a device. It parses and links each built-in kernel when it is first used, and
// keeps the result until it is closed. Its memory is the host's, so a copy is just a memcpy.
#include "device/simulator.h"

#include "base/clock.h"
#include "base/embedded.h"

#include <assert.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const Embedded *file;
    PtxModule *ptx;
    SimModule module;
} LoadedFile;

typedef struct {
    Kernel kernel;
    KernelForm form;
    SimKernel *linked;
} LinkedKernel;

// A pointer to its `device` is also a pointer to the whole.
typedef struct {
    Device device;
    SimMemory *memory;
    pthread_mutex_t lock;
    ARRAY(LoadedFile) files;
    ARRAY(LinkedKernel) kernels;
} Simulator;

SimMemory *simulator_memory(Device *device) {
    return ((Simulator *)device)->memory;
}

static DevicePtr alloc(Device *device, size_t size, const char *name, Error *error) {
    return sim_memory_alloc(simulator_memory(device), size, name, error);
}

static void release(Device *device, DevicePtr pointer) {
    sim_memory_free(simulator_memory(device), pointer);
}

// Returns the host's address for some of the device's bytes, or NULL if they are not all in one
// buffer.
static void *host_bytes(Device *device, DevicePtr start, size_t size, Error *error) {
    void *bytes = sim_memory_bytes(simulator_memory(device), start, size);
    if (!bytes)
        error_set(error, ERROR_FAULT, "a copy of %zu bytes reaches outside its buffer", size);
    return bytes;
}

static bool upload(Device *device, DevicePtr to, const void *from, size_t size, Error *error) {
    void *bytes = host_bytes(device, to, size, error);
    if (!bytes)
        return false;
    memcpy(bytes, from, size);
    return true;
}

static bool download(Device *device, void *to, DeviceRange from, Error *error) {
    for (size_t row = 0; row < from.rows; row++) {
        const void *bytes =
            host_bytes(device, from.start + row * from.pitch, from.row_bytes, error);
        if (!bytes)
            return false;
        memcpy((char *)to + row * from.row_bytes, bytes, from.row_bytes);
    }
    return true;
}

static const SimModule *load_file(Simulator *simulator, const Embedded *file, Error *error) {
    for (int i = 0; i < simulator->files.count; i++)
        if (simulator->files.items[i].file == file)
            return &simulator->files.items[i].module;

    LoadedFile loaded = {.file = file, .ptx = ptx_parse(file->bytes, error)};
    if (!loaded.ptx || !sim_module_load(&loaded.module, loaded.ptx, simulator->memory, error)) {
        ptx_free(loaded.ptx);
        return NULL;
    }
    *ARRAY_PUSH(&simulator->files) = loaded;
    return &simulator->files.items[simulator->files.count - 1].module;
}

// Returns one *form* of a kernel, optimised or -G, linking it if this is its first use. The caller
// holds the lock.
static const SimKernel *link_kernel(Simulator *simulator, Kernel kernel, KernelForm form,
                                    Error *error) {
    for (int i = 0; i < simulator->kernels.count; i++)
        if (kernel_equal(simulator->kernels.items[i].kernel, kernel) &&
            simulator->kernels.items[i].form == form)
            return simulator->kernels.items[i].linked;

    Text symbol;
    if (!kernel_symbol(kernel, &symbol, error))
        return NULL;
    const Embedded *file = kernel_file(kernel, form == KERNEL_DEBUG ? "debug.ptx" : "ptx");
    assert(file);
    const SimModule *module = load_file(simulator, file, error);
    SimKernel *linked = module ? sim_link(module, symbol.s, SIM_FASTEST_CODE, error) : NULL;
    if (linked)
        *ARRAY_PUSH(&simulator->kernels) =
            (LinkedKernel){.kernel = kernel, .form = form, .linked = linked};
    return linked;
}

const SimKernel *simulator_kernel(Device *device, Kernel kernel, KernelForm form, Error *error) {
    if (kernel.compiled)
        return kernel.compiled->forms[form];

    Simulator *simulator = (Simulator *)device;
    pthread_mutex_lock(&simulator->lock);
    const SimKernel *linked = link_kernel(simulator, kernel, form, error);
    pthread_mutex_unlock(&simulator->lock);
    return linked;
}

static bool launch_blocks(Device *device, const Launch *launch, SimBlocks blocks, DeviceWatch watch,
                          double *seconds, Error *error) {
    Simulator *simulator = (Simulator *)device;
    const SimKernel *linked = simulator_kernel(device, launch->kernel, KERNEL_OPTIMISED, error);
    if (!linked)
        return false;
    LaunchParams params = launch_params(launch);
    assert(params.size == linked->param_bytes);
    SimLaunch run = {
        .linked = linked,
        .memory = simulator->memory,
        .grid = launch->grid,
        .block = launch->block,
        .params = params.bytes,
        .dynamic_shared_bytes = launch->shared_bytes,
        .cancel = watch.cancel,
    };
    double start = clock_seconds();
    SimFault fault = sim_launch_blocks(&run, blocks);
    *seconds = clock_seconds() - start;
    return fault.kind == SIM_FAULT_NONE || sim_fault_error(&fault, linked, error);
}

static void close_simulator(Device *device) {
    Simulator *simulator = (Simulator *)device;
    for (int i = 0; i < simulator->kernels.count; i++)
        sim_kernel_free(simulator->kernels.items[i].linked);
    for (int i = 0; i < simulator->files.count; i++) {
        sim_module_unload(&simulator->files.items[i].module);
        ptx_free(simulator->files.items[i].ptx);
    }
    free(simulator->kernels.items);
    free(simulator->files.items);
    sim_memory_close(simulator->memory);
    pthread_mutex_destroy(&simulator->lock);
    free(simulator);
}

Device *device_open_simulator(void) {
    static const DeviceOps ops = {.alloc = alloc,
                                  .free = release,
                                  .upload = upload,
                                  .download = download,
                                  .launch = launch_blocks,
                                  .close = close_simulator};
    uint64_t capacity = sim_memory_available();
    Simulator *simulator = memory_alloc(1, sizeof *simulator);
    simulator->device = (Device){.ops = &ops, .memory_bytes = capacity, .name = "PTX simulator"};
    simulator->memory = sim_memory_open(capacity);
    pthread_mutex_init(&simulator->lock, NULL);
    return &simulator->device;
}
