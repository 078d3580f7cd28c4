// nvcc turns `kernel<<<grid, block>>>(arguments)` into three steps. The caller pushes the
// configuration and calls the kernel's stub. The stub then pops the configuration, and passes it to
// cudaLaunchKernel. The launch's *site*, its place in the host's code, is taken at the push, which
// is the only step on the user's own line.
#include "runtime/native/threads.h"

#include "runtime/native/call_stack.h"
#include "runtime/native/exports.h"

#include <unistd.h>

// Pushes can nest, since a launch's arguments may be worked out by a function that launches too.
enum { MOST_NESTED_LAUNCHES = 16 };

typedef struct {
    dim3 grid, block;
    size_t shared_bytes;
    cudaStream_t stream;
    Site site;
} PushedLaunch;

static _Thread_local struct {
    bool has_own_default;
    PushedLaunch pushed[MOST_NESTED_LAUNCHES];
    int pushed_count;
    Site popped_site; // zero once it has been taken
} this_thread;

void threads_set_own_default(bool is_own) {
    this_thread.has_own_default = is_own;
}

// Returns a stream's handle. cudaStreamPerThread means this thread's own default stream, and so
// does NULL in a program that was compiled with `--default-stream per-thread`.
StreamHandle threads_stream(const Runtime *runtime, cudaStream_t stream) {
    bool is_own = stream == cudaStreamPerThread || (!stream && this_thread.has_own_default);
    return is_own ? streams_of_thread(runtime->streams, (uint64_t)gettid()) : as_address(stream);
}

Site threads_take_launch_site(void) {
    Site site = this_thread.popped_site;
    this_thread.popped_site = (Site){0};

    bool was_pushed = site.frames[0] != 0; // or else the program called cudaLaunchKernel itself
    return was_pushed ? site : call_stack_site(0);
}

// NOLINTBEGIN(bugprone-reserved-identifier, clang-diagnostic-missing-prototypes): nvcc's names
#pragma GCC diagnostic ignored "-Wmissing-prototypes"

// Returns 0 to say that the launch should go ahead.
EXPORT unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes,
                                            cudaStream_t stream) {
    this_thread.pushed[this_thread.pushed_count % MOST_NESTED_LAUNCHES] = (PushedLaunch){
        .grid = grid,
        .block = block,
        .shared_bytes = shared_bytes,
        .stream = stream,
        .site = call_stack_site(0),
    };
    this_thread.pushed_count++;
    return 0;
}

EXPORT cudaError_t __cudaPopCallConfiguration(dim3 *grid, dim3 *block, size_t *shared_bytes,
                                              cudaStream_t *stream) {
    if (this_thread.pushed_count == 0)
        return cudaErrorMissingConfiguration;

    this_thread.pushed_count--;
    const PushedLaunch *top = &this_thread.pushed[this_thread.pushed_count % MOST_NESTED_LAUNCHES];
    *grid = top->grid;
    *block = top->block;
    *shared_bytes = top->shared_bytes;
    *stream = top->stream;
    this_thread.popped_site = top->site;
    return cudaSuccess;
}

// NOLINTEND(bugprone-reserved-identifier, clang-diagnostic-missing-prototypes)
