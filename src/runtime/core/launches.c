// A launch is checked against the GPU's limits when it is made, and its arguments are packed into a
// PreparedLaunch, which a graph can keep. It gets its number only when it runs, so each replay of a
// graph counts. An invalid launch never runs, but it has a number and a place on the timeline too.
#include "runtime/core/launches.h"

#include "analysis/parameters.h"
#include "runtime/core/dispatch.h"
#include "runtime/core/execution.h"
#include "runtime/core/graph_capture.h"
#include "runtime/core/order.h"
#include "runtime/core/residency.h"
#include "runtime/core/thread_limits.h"
#include "runtime/core/unwritten.h"

#include <stdlib.h>

typedef struct {
    UserKernel *kernel;
    LaunchConfiguration how;
    _Alignas(16) uint8_t params[];
} PreparedLaunch;

// Each of the checks below returns the error that a GPU would give, and describes it in `error`.

static cudaError_t check_shared_bytes(const UserKernel *kernel, const LaunchConfiguration *how,
                                      Error *error) {
    uint64_t most = (uint64_t)kernel->most_dynamic_bytes;
    if (how->shared_bytes <= most)
        return cudaSuccess;

    error_set(error, ERROR_OVER_LIMIT, "a block asks for %s of dynamic shared memory, limit %s",
              text_plural(how->shared_bytes, "byte").s, text_count(most).s);
    return cudaErrorInvalidValue;
}

static cudaError_t check_threads(const Runtime *runtime, const UserKernel *kernel,
                                 const LaunchConfiguration *how, Error *error) {
    int threads = (int)dim3_volume(how->block);
    int most = residency_most_threads(runtime, kernel);
    if (threads <= most)
        return cudaSuccess;

    if (most == kernel->forms[FORM_OPTIMISED]->kernel->most_threads) {
        error_set(error, ERROR_OVER_LIMIT,
                  "a block has %d threads, and its __launch_bounds__ allow %d", threads, most);
        return cudaErrorInvalidValue;
    }
    error_set(error, ERROR_OVER_LIMIT,
              "a block has %d threads, and with %d registers each there is room for %d", threads,
              kernel->usage.registers, most);
    return cudaErrorLaunchOutOfResources;
}

static cudaError_t check_cooperative_grid(const Runtime *runtime, const UserKernel *kernel,
                                          const LaunchConfiguration *how, Error *error) {
    int resident = residency_on_device(runtime, kernel, how->block, how->shared_bytes);
    if (dim3_volume(how->grid) <= resident)
        return cudaSuccess;

    error_set(error, ERROR_OVER_LIMIT,
              "all blocks of a cooperative launch must run at once, and there is room for %d",
              resident);
    return cudaErrorCooperativeLaunchTooLarge;
}

static cudaError_t check_launch(const Runtime *runtime, const UserKernel *kernel,
                                const LaunchConfiguration *how, Error *error) {
    if (!sim_check_launch(how->grid, how->block, 0, error))
        return runtime->toolkit_version < CUDA_13 ? cudaErrorInvalidConfiguration
                                                  : cudaErrorInvalidValue;

    cudaError_t result = check_shared_bytes(kernel, how, error);
    if (!result)
        result = check_threads(runtime, kernel, how, error);
    if (!result && how->is_cooperative)
        result = check_cooperative_grid(runtime, kernel, how, error);
    return result;
}

static const char *advice_for_shared_bytes(const Runtime *runtime, const UserKernel *kernel,
                                           uint64_t dynamic_bytes) {
    uint64_t all_bytes = dynamic_bytes + (uint64_t)kernel->usage.shared_bytes;
    if (all_bytes > (uint64_t)runtime->gpu.shared_on_request)
        return "That is more than the card has, even with cudaFuncSetAttribute: use smaller tiles.";
    return "Opt in first: cudaFuncSetAttribute(kernel, "
           "cudaFuncAttributeMaxDynamicSharedMemorySize, bytes).";
}

// Returns NULL if the usual advice for an invalid launch will do.
static const char *advice_for(const Runtime *runtime, const UserKernel *kernel,
                              const LaunchConfiguration *how) {
    if (!sim_check_block(how->block, &(Error){0}))
        return "Use smaller blocks and more of them. The grid comes first in <<<grid, block>>>.";
    if (how->grid.x < 1 || how->grid.y < 1 || how->grid.z < 1)
        return "Round the grid up, as in (n + block - 1) / block, and launch nothing if n is 0.";
    if (how->shared_bytes > (uint64_t)kernel->most_dynamic_bytes)
        return advice_for_shared_bytes(runtime, kernel, how->shared_bytes);
    if (how->is_cooperative)
        return "Size the grid with cudaOccupancyMaxActiveBlocksPerMultiprocessor, and loop over "
               "the data.";
    return NULL;
}

// Starts the record of a launch, with the run's next number.
static LaunchRecord next_record(const Runtime *runtime, const UserKernel *kernel,
                                const LaunchConfiguration *how) {
    return (LaunchRecord){
        .number = atomic_fetch_add(&runtime->totals->launches, 1) + 1,
        .kernel = kernel->name.s,
        .grid = how->grid,
        .block = how->block,
        .site = how->site,
    };
}

// Reports a launch that a GPU would refuse, and gives it its place on the timeline.
static void report_invalid(Runtime *runtime, const UserKernel *kernel, Stream *stream,
                           const LaunchConfiguration *how, const Error *error) {
    Text words = text_format("The kernel never runs: %s.", error->message);
    Finding finding = {
        .kind = FINDING_INVALID_LAUNCH,
        .count = 1,
        .account = words.s,
        .advice = advice_for(runtime, kernel, how),
    };
    LaunchRecord record = next_record(runtime, kernel, how);
    record.inspection.findings = (Findings){.items = &finding, .count = 1};

    StreamWork work = {
        .activity = {.kind = ACTIVITY_LAUNCH, .amount = record.number, .has_error = true},
        .kernel = kernel->name.s,
    };
    order_add(runtime, stream, work, &how->site);
    runtime_send(runtime, records_pack_launch(&record));
}

// If the module uses the grid's barrier, this sets up its variable. The second word is the barrier,
// and the first points to it, though only in a cooperative launch.
static void prepare_grid_barrier(const UserModule *module, bool is_cooperative) {
    const SimRegion *variable = modules_variable(module, PTX_GRID_VARIABLE);
    if (!variable)
        return;

    const uint64_t words[] = {is_cooperative ? variable->address + sizeof(uint64_t) : 0, 0};
    memcpy(variable->bytes, words, variable->size);
}

// Runs a PreparedLaunch. This is a NodeWork, so that a graph can keep it.
static cudaError_t run_prepared(Runtime *runtime, const void *data, StreamHandle handle) {
    const PreparedLaunch *prepared = data;
    if (runtime->pending_error) // the device has failed, though the program does not know yet
        return cudaSuccess;

    UserKernel *kernel = prepared->kernel;
    LaunchRecord record = next_record(runtime, kernel, &prepared->how);
    prepare_grid_barrier(kernel->module, prepared->how.is_cooperative);
    if (modules_kernel_uses(kernel, PTX_HEAP_VARIABLE)) // until then, the heap's size can change
        thread_limits_prepare_heap(runtime, kernel);
    thread_limits_prepare_stack(runtime, kernel);

    ValidLaunch launch = {
        .kernel = kernel,
        .stream = streams_find(runtime->streams, handle),
        .params = prepared->params,
        .shared_bytes = (uint32_t)prepared->how.shared_bytes,
        .may_start_early = prepared->how.may_start_early,
        .record = &record,
    };
    execution_run(runtime, launch);
    return cudaSuccess;
}

static bool has_all_arguments(const SimKernel *linked, void *const *arguments) {
    for (int i = 0; i < linked->kernel->param_count; i++)
        if (!arguments || !arguments[i])
            return false;
    return true;
}

static cudaError_t prepare_and_submit(Runtime *runtime, UserKernel *kernel,
                                      const LaunchConfiguration *how, void *const *arguments) {
    const SimKernel *linked = kernel->forms[FORM_OPTIMISED];
    if (!has_all_arguments(linked, arguments))
        return runtime_blame(runtime, "The launch lacks the address of one of its arguments.",
                             "Pass an array with the address of each, as in {&buffer, &count}.");

    size_t size = sizeof(PreparedLaunch) + linked->param_bytes;
    PreparedLaunch *prepared = memory_alloc(1, size);
    prepared->kernel = kernel;
    prepared->how = *how;
    for (int i = 0; i < linked->kernel->param_count; i++) {
        Parameter parameter = parameter_at(linked, i);
        memcpy(prepared->params + parameter.offset, arguments[i], parameter.size);
    }

    cudaError_t result = dispatch_work(runtime, how->stream, run_prepared, prepared, size);
    free(prepared);
    return result;
}

// Checks a launch, and runs it or adds it to the graph that is being captured.
static cudaError_t check_and_submit(Runtime *runtime, UserKernel *kernel,
                                    const LaunchConfiguration *how, void *const *arguments) {
    Stream *stream;
    cudaError_t refusal = graph_capture_check_stream(runtime, how->stream, &stream);
    if (refusal)
        return refusal;

    // Once the device has failed, no launch runs, so none is checked either.
    if (!runtime->pending_error) {
        Error error;
        cudaError_t result = check_launch(runtime, kernel, how, &error);
        if (result) {
            report_invalid(runtime, kernel, stream, how, &error);
            graph_capture_spoil(runtime, stream);
            return result;
        }
    }
    return prepare_and_submit(runtime, kernel, how, arguments);
}

// Notes that a launch has failed, for each buffer in its arguments.
static void note_failure(const Runtime *runtime, const SimKernel *linked, void *const *arguments) {
    if (!has_all_arguments(linked, arguments))
        return;

    for (int i = 0; i < linked->kernel->param_count; i++) {
        uint64_t address;
        for (size_t at = 0; at + sizeof address <= parameter_at(linked, i).size;
             at += sizeof address) {
            memcpy(&address, (const uint8_t *)arguments[i] + at, sizeof address);
            unwritten_note_failure(runtime, address);
        }
    }
}

// `stub` is the address of the host function that nvcc makes for the kernel. The present call is
// made by that function, so a finding must be given the launch's own site.
cudaError_t launches_submit(Runtime *runtime, uint64_t stub, const LaunchConfiguration *how,
                            void *const *arguments) {
    runtime->caller->site = &how->site;
    UserKernel *kernel = modules_kernel(runtime, stub);
    cudaError_t error = kernel ? check_and_submit(runtime, kernel, how, arguments)
                               : modules_blame_stub(runtime, stub);
    runtime->caller->site = NULL;

    if (kernel && error)
        note_failure(runtime, kernel->forms[FORM_OPTIMISED], arguments);
    return error;
}
