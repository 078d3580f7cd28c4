// A block is *resident* while it has a place on an SM, so these functions say how much can run at
// once. Every answer here comes from occupancy_of, which applies NVIDIA's own rules to the GPU's
// profile.
#include "runtime/core/residency.h"

int residency_most_threads(const Runtime *runtime, const UserKernel *kernel) {
    int threads = SIM_MOST_BLOCK_THREADS;
    while (threads > WARP_SIZE && !occupancy_of(&runtime->gpu, kernel->usage, threads, 0).blocks)
        threads -= WARP_SIZE;

    int launch_bound = kernel->forms[FORM_OPTIMISED]->kernel->most_threads;
    return launch_bound ? MIN(launch_bound, threads) : threads;
}

int residency_per_multiprocessor(const Runtime *runtime, const UserKernel *kernel, int threads,
                                 uint64_t shared_bytes) {
    return occupancy_of(&runtime->gpu, kernel->usage, threads, (uint32_t)shared_bytes).blocks;
}

int residency_on_device(const Runtime *runtime, const UserKernel *kernel, Dim3 block,
                        uint64_t shared_bytes) {
    int threads = (int)dim3_volume(block);
    return runtime->gpu.multiprocessors *
           residency_per_multiprocessor(runtime, kernel, threads, shared_bytes);
}

cudaError_t residency_allow_shared_bytes(const Runtime *runtime, UserKernel *kernel, int bytes) {
    if (bytes < 0)
        return runtime_blame(runtime, "The amount of shared memory is negative.",
                             "Give the most bytes that a launch will ask for.");

    // The most depends on the card, so a program may try too much. Its launch is then reported.
    if (bytes > runtime->gpu.shared_on_request - kernel->usage.shared_bytes)
        return cudaErrorInvalidValue;

    kernel->most_dynamic_bytes = bytes;
    return cudaSuccess;
}
