// The calls that launch a kernel, and the checks that a launch must pass.
#include "runtime/execution.h"
#include "runtime/graphs.h"
#include "runtime/memory.h"
#include "runtime/modules.h"
#include "runtime/order.h"
#include "runtime/streams.h"

#include <stdlib.h>

typedef struct {
    dim3 grid, block;
    size_t shared_bytes;
    cudaStream_t stream;
    Site site;
    bool is_cooperative;
} Configuration;

// A valid launch, as a graph keeps it.
typedef struct {
    const void *stub;
    Configuration how;
    _Alignas(16) uint8_t params[];
} Prepared;

// The simulator's malloc rounds each size up to a power of two, so its heap is larger than asked
// for.
enum { HEAP_SLACK = 2 };

// A launch's arguments may be worked out by a function that launches too.
enum { MOST_NESTED = 16 };
static _Thread_local Configuration configurations[MOST_NESTED];
static _Thread_local int nested;
static _Thread_local Site popped_site;

static Dim3 sides_of(dim3 size) {
    return (Dim3){(int)size.x, (int)size.y, (int)size.z};
}

static cudaError_t check(const Runtime *runtime, const UserKernel *kernel, const Configuration *how,
                         Error *error) {
    int version = 0;
    cudaRuntimeGetVersion(&version);
    Dim3 block = sides_of(how->block);
    if (!sim_check_launch(sides_of(how->grid), block, 0, error))
        return version < 13000 ? cudaErrorInvalidConfiguration : cudaErrorInvalidValue;
    if (how->shared_bytes > (size_t)kernel->most_dynamic_bytes) {
        error_set(error, ERROR_OVER_LIMIT, "a block asks for %s of dynamic shared memory, limit %s",
                  text_plural(how->shared_bytes, "byte").s,
                  text_count((uint64_t)kernel->most_dynamic_bytes).s);
        return cudaErrorInvalidValue;
    }
    int bound = kernel->forms[FORM_OPTIMISED]->kernel->most_threads;
    int most = modules_most_threads(runtime, kernel);
    int resident = modules_most_resident(runtime, kernel, block, how->shared_bytes);
    if (dim3_volume(block) <= most && how->is_cooperative &&
        dim3_volume(sides_of(how->grid)) > resident) {
        error_set(error, ERROR_OVER_LIMIT,
                  "all blocks of a cooperative launch must run at once, and there is room for %d",
                  resident);
        return cudaErrorCooperativeLaunchTooLarge;
    }
    if (dim3_volume(block) <= most)
        return cudaSuccess;
    error_set(
        error, ERROR_OVER_LIMIT, "a block has %d threads, and %s %d", (int)dim3_volume(block),
        most == bound
            ? "its __launch_bounds__ allow"
            : text_format("with %d registers each there is room for", kernel->usage.registers).s,
        most);
    return most == bound ? cudaErrorInvalidValue : cudaErrorLaunchOutOfResources;
}

// NULL if the advice for a launch's shape will do.
static const char *advice_for(const Runtime *runtime, const UserKernel *kernel,
                              const Configuration *how) {
    Dim3 grid = sides_of(how->grid);
    if (!sim_check_block(sides_of(how->block), &(Error){0}))
        return "Use smaller blocks and more of them. The grid comes first in <<<grid, block>>>.";
    if (MIN(grid.x, MIN(grid.y, grid.z)) < 1)
        return "Round the grid up, as in (n + block - 1) / block, and launch nothing if n is 0.";
    if (how->shared_bytes <= (size_t)kernel->most_dynamic_bytes)
        return how->is_cooperative
                   ? "Size the grid with cudaOccupancyMaxActiveBlocksPerMultiprocessor, and loop "
                     "over the data."
                   : NULL;
    return how->shared_bytes + (size_t)kernel->usage.shared_bytes <=
                   (size_t)runtime->gpu.shared_on_request
               ? "Opt in first: cudaFuncSetAttribute(kernel, "
                 "cudaFuncAttributeMaxDynamicSharedMemorySize, bytes)."
               : "That is more than the card has, even with cudaFuncSetAttribute: use smaller "
                 "tiles.";
}

static LaunchRecord next_record(const Runtime *runtime, const UserKernel *kernel,
                                const Configuration *how) {
    return (LaunchRecord){
        .number = atomic_fetch_add(&runtime->family->launches, 1) + 1,
        .kernel = kernel->name.s,
        .grid = sides_of(how->grid),
        .block = sides_of(how->block),
        .site = how->site,
    };
}

// Sets up the variables that malloc and the grid's barrier use, if the module has them.
static void prepare_variables(Runtime *runtime, const UserKernel *kernel, bool is_cooperative) {
    const SimRegion *heap = modules_variable(runtime, kernel, PTX_HEAP_VARIABLE);
    const SimRegion *grid = modules_variable(runtime, kernel, PTX_GRID_VARIABLE);
    if (grid)
        memcpy(grid->bytes, (uint64_t[]){is_cooperative ? grid->address + 8 : 0, 0}, grid->size);
    size_t size = runtime->limits[cudaLimitMallocHeapSize];
    if (heap && !runtime->heap &&
        !memory_give(runtime, &runtime->heap, HEAP_SLACK * size, ALLOC_ARRAY, 0))
        sim_memory_rename(runtime->memory, (uintptr_t)runtime->heap, "heap");
    if (heap && runtime->heap)
        memcpy(heap->bytes,
               (uint64_t[]){(uintptr_t)runtime->heap,
                            (uintptr_t)runtime->heap + region_at(runtime, runtime->heap)->size},
               heap->size);
}

static cudaError_t run_prepared(Runtime *runtime, const void *data, cudaStream_t stream) {
    const Prepared *prepared = data;
    Handle *handle = streams_find(runtime, stream);
    if (!handle || runtime->pending) // the device has failed, though the program doesn't know yet
        return handle ? cudaSuccess : cudaErrorInvalidResourceHandle;
    UserKernel *kernel = modules_kernel(runtime, prepared->stub);
    LaunchRecord record = next_record(runtime, kernel, &prepared->how);
    prepare_variables(runtime, kernel, prepared->how.is_cooperative);
    execution_run(runtime, kernel, handle, &record, prepared->params,
                  (uint32_t)prepared->how.shared_bytes);
    return cudaSuccess;
}

static cudaError_t launch(Runtime *runtime, UserKernel *kernel, const Configuration *how,
                          void **arguments) {
    Handle *stream = streams_find(runtime, how->stream);
    if (!kernel || !stream)
        return kernel ? cudaErrorInvalidResourceHandle : cudaErrorInvalidDeviceFunction;
    Error error;
    cudaError_t result = runtime->pending ? cudaSuccess : check(runtime, kernel, how, &error);
    if (result) {
        LaunchRecord record = next_record(runtime, kernel, how);
        Text words = text_format("The kernel never runs: %s.", error.message);
        record.inspection.findings =
            (Findings){.items = &(Finding){.kind = FINDING_INVALID_LAUNCH,
                                           .count = 1,
                                           .words = words.s,
                                           .advice = advice_for(runtime, kernel, how)},
                       .count = 1};
        order_add(runtime, stream,
                  (StreamWork){.activity = {.amount = record.number, .has_error = true},
                               .kernel = kernel->name.s},
                  how->site);
        runtime_send(runtime, records_pack_launch(&record));
        return result;
    }
    const SimKernel *linked = kernel->forms[FORM_OPTIMISED];
    size_t size = sizeof(Prepared) + linked->param_bytes;
    Prepared *prepared = memory_alloc(1, size);
    *prepared = (Prepared){.stub = kernel->stub, .how = *how};
    for (int i = 0; i < linked->kernel->param_count; i++) {
        Parameter parameter = parameter_at(linked, i);
        memcpy(prepared->params + parameter.offset, arguments[i], parameter.size);
    }
    if (!graphs_capture(runtime, how->stream, run_prepared, prepared, size))
        result = run_prepared(runtime, prepared, how->stream);
    free(prepared);
    return result;
}

static cudaError_t launch_stub(const void *stub, Configuration how, void **arguments) {
    how.site = popped_site.frames[0] ? popped_site : runtime_site(0);
    popped_site = (Site){0};
    CALL(launch(runtime, modules_kernel(runtime, stub), &how, arguments));
}

EXPORT cudaError_t cudaLaunchKernel(const void *stub, dim3 grid, dim3 block, void **arguments,
                                    size_t shared_bytes, cudaStream_t stream) {
    return launch_stub(
        stub,
        (Configuration){
            .grid = grid, .block = block, .shared_bytes = shared_bytes, .stream = stream},
        arguments);
}

EXPORT cudaError_t cudaLaunchCooperativeKernel(const void *stub, dim3 grid, dim3 block,
                                               void **arguments, size_t shared_bytes,
                                               cudaStream_t stream) {
    return launch_stub(stub,
                       (Configuration){.grid = grid,
                                       .block = block,
                                       .shared_bytes = shared_bytes,
                                       .stream = stream,
                                       .is_cooperative = true},
                       arguments);
}

// The attributes that are not looked at only tune a launch.
EXPORT cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t *config, const void *stub,
                                       void **arguments) {
    Configuration how = {.grid = config->gridDim,
                         .block = config->blockDim,
                         .shared_bytes = config->dynamicSmemBytes,
                         .stream = config->stream};
    for (const cudaLaunchAttribute *it = config->attrs; it && it < config->attrs + config->numAttrs;
         it++) {
        how.is_cooperative |= it->id == cudaLaunchAttributeCooperative && it->val.cooperative;
        if (it->id == cudaLaunchAttributeClusterDimension &&
            it->val.clusterDim.x * it->val.clusterDim.y * it->val.clusterDim.z > 1)
            runtime_refuse(runtime_enter(), "clusters of blocks");
    }
    return launch_stub(stub, how, arguments);
}

// What nvcc makes of <<<...>>>.
// NOLINTBEGIN(bugprone-reserved-identifier, clang-diagnostic-missing-prototypes): nvcc's names
#pragma GCC diagnostic ignored "-Wmissing-prototypes"
EXPORT unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes,
                                            cudaStream_t stream) {
    configurations[nested++ % MOST_NESTED] = (Configuration){.grid = grid,
                                                             .block = block,
                                                             .shared_bytes = shared_bytes,
                                                             .stream = stream,
                                                             .site = runtime_site(0)};
    return 0;
}

EXPORT cudaError_t __cudaPopCallConfiguration(dim3 *grid, dim3 *block, size_t *shared_bytes,
                                              cudaStream_t *stream) {
    if (nested == 0)
        return cudaErrorMissingConfiguration;
    const Configuration *how = &configurations[--nested % MOST_NESTED];
    *grid = how->grid;
    *block = how->block;
    *shared_bytes = how->shared_bytes;
    *stream = how->stream;
    popped_site = how->site;
    return cudaSuccess;
}

EXPORT cudaError_t __cudaGetKernel(const void **handle, const void *stub) {
    return GIVE(handle, stub);
}

EXPORT cudaError_t __cudaLaunchKernel(const void *stub, dim3 grid, dim3 block, void **arguments,
                                      size_t shared_bytes, cudaStream_t stream) {
    return cudaLaunchKernel(stub, grid, block, arguments, shared_bytes, stream);
}
// NOLINTEND(bugprone-reserved-identifier, clang-diagnostic-missing-prototypes)
