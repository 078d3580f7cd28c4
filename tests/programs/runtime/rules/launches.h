// Launching a kernel by a call, and asking about one. errors.cu has the limits of <<< >>>.

__constant__ int constants[8];

__global__ void takes_two(int *to, int value) {
    __shared__ int staged[256];
    staged[threadIdx.x] = value + constants[0];
    __syncthreads();
    *to = staged[0];
}

static cudaLaunchConfig_t *with(cudaLaunchAttribute attribute) {
    static cudaLaunchAttribute kept;
    static cudaLaunchConfig_t how = {dim3(1), dim3(1), 0, 0, &kept, 1};
    kept = attribute;
    return &how;
}

#define launch_with(...) cudaLaunchKernelExC(with(__VA_ARGS__), (void *)empty, NULL)

static void launching() {
    int *to = on_device<int>(1), value = 1;
    void *arguments[] = {&to, &value}, *with_null[] = {&to, NULL};
    cudaLaunchConfig_t how = {dim3(1), dim3(1)}, no_attributes = {dim3(1), dim3(1), 0, 0, NULL, 1};
    FINE(cudaLaunchKernel((void *)takes_two, 1, 1, arguments, 0, 0));
    FINE(cudaLaunchKernel((void *)empty, 1, 1, NULL, 0, 0));
    WRONG(cudaLaunchKernel((void *)takes_two, 1, 1, NULL, 0, 0));
    WRONG(cudaLaunchKernel((void *)takes_two, 1, 1, with_null, 0, 0));
    WRONG(cudaLaunchKernel((void *)NULL, 1, 1, NULL, 0, 0));
    WRONG(cudaLaunchKernel((void *)no_kernel, 1, 1, NULL, 0, 0));
    WRONG(cudaLaunchKernel((void *)empty, 1, 0, NULL, 0, 0));
    WRONG(cudaLaunchKernel((void *)empty, 1u << 31, 1, NULL, 0, 0));
    WRONG(cudaLaunchKernel((void *)empty, 1, dim3(32, 33), NULL, 0, 0));
    WRONG(cudaLaunchKernel((void *)empty, 1, 1, NULL, (size_t)-4, 0));
    WRONG(cudaLaunchKernel((void *)takes_two, 1, 1, arguments, 48 * 1024, 0));
    FINE(cudaLaunchCooperativeKernel((void *)empty, 264, 1024, NULL, 0, 0));
    WRONG(cudaLaunchCooperativeKernel((void *)empty, 265, 1024, NULL, 0, 0));
    WRONG(cudaLaunchCooperativeKernel((void *)empty, 0, 1, NULL, 0, 0));
    WRONG(cudaLaunchCooperativeKernel((void *)NULL, 1, 1, NULL, 0, 0));
    WRONG(cudaLaunchKernelExC(&how, NULL, NULL));
    WRONG(cudaLaunchKernelExC(&no_attributes, (void *)empty, NULL));
    FINE(launch_with({cudaLaunchAttributeIgnore}));
    FINE(launch_with({cudaLaunchAttributePriority}));
    FINE(launch_with({cudaLaunchAttributeAccessPolicyWindow}));
    FINE(launch_with({cudaLaunchAttributeMemSyncDomain}));
    WRONG(launch_with({cudaLaunchAttributeSynchronizationPolicy}));
    WRONG(launch_with({(cudaLaunchAttributeID)999}));
}

static void kernel_attributes() {
    cudaFuncAttributes it;
    WRONG(cudaFuncGetAttributes(NULL, empty));
    WRONG(cudaFuncGetAttributes(out(it), (void *)NULL));
    WRONG(cudaFuncGetAttributes(out(it), no_kernel));
    FINE(cudaFuncGetAttributes(out(it), takes_two));
    SHOW(it.sharedSizeBytes), SHOW(it.constSizeBytes), SHOW(it.localSizeBytes), SHOW(it.cacheModeCA);
    SHOW(it.maxDynamicSharedSizeBytes), SHOW(it.preferredShmemCarveout), SHOW(it.binaryVersion);
    SHOW(it.clusterDimMustBeSet), SHOW(it.requiredClusterWidth), SHOW(it.nonPortableClusterSizeAllowed);

    const cudaFuncAttribute BYTES = cudaFuncAttributeMaxDynamicSharedMemorySize, CARVEOUT = cudaFuncAttributePreferredSharedMemoryCarveout;
    FINE(cudaFuncSetAttribute(takes_two, BYTES, 226 * 1024));
    PROBE(cudaFuncSetAttribute(takes_two, BYTES, 226 * 1024 + 1));
    WRONG(cudaFuncSetAttribute(takes_two, BYTES, -1));
    FINE(cudaFuncSetAttribute(takes_two, BYTES, 100));
    FINE(cudaFuncSetAttribute(takes_two, CARVEOUT, -1));
    FINE(cudaFuncSetAttribute(takes_two, CARVEOUT, 33));
    WRONG(cudaFuncSetAttribute(takes_two, CARVEOUT, 101));
    WRONG(cudaFuncSetAttribute(takes_two, CARVEOUT, -2));
    FINE(cudaFuncSetAttribute(takes_two, cudaFuncAttributeNonPortableClusterSizeAllowed, 1));
    WRONG(cudaFuncSetAttribute(takes_two, (cudaFuncAttribute)0, 1));
    WRONG(cudaFuncSetAttribute(takes_two, (cudaFuncAttribute)99, 1));
    WRONG(cudaFuncSetAttribute((void *)NULL, BYTES, 1));
    WRONG(cudaFuncSetAttribute(no_kernel, BYTES, 1));
    cudaFuncGetAttributes(&it, takes_two);
    SHOW(it.maxDynamicSharedSizeBytes), SHOW(it.preferredShmemCarveout);
    cudaDeviceReset();
    cudaFuncGetAttributes(&it, takes_two);
    SHOW(it.maxDynamicSharedSizeBytes), SHOW(it.preferredShmemCarveout);
}

static void occupancy() {
    int n;
    size_t bytes;
    FINE(cudaOccupancyMaxActiveBlocksPerMultiprocessor(number(n), empty, 1, 0));
    FINE(cudaOccupancyMaxActiveBlocksPerMultiprocessor(number(n), empty, 1025, 0));
    FINE(cudaOccupancyMaxActiveBlocksPerMultiprocessor(number(n), empty, 32, 49153));
    FINE(cudaOccupancyMaxActiveBlocksPerMultiprocessor(number(n), empty, 32, 1 << 20));
    WRONG(cudaOccupancyMaxActiveBlocksPerMultiprocessor(number(n), empty, 0, 0));
    WRONG(cudaOccupancyMaxActiveBlocksPerMultiprocessor(number(n), empty, -1, 0));
    WRONG(cudaOccupancyMaxActiveBlocksPerMultiprocessor(NULL, empty, 32, 0));
    WRONG(cudaOccupancyMaxActiveBlocksPerMultiprocessor(number(n), no_kernel, 32, 0));
    FINE(cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(number(n), empty, 32, 0, cudaOccupancyDisableCachingOverride));
    WRONG(cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(number(n), empty, 32, 0, 2));
    FINE(cudaOccupancyAvailableDynamicSMemPerBlock(number(bytes), empty, 1, 256));
    FINE(cudaOccupancyAvailableDynamicSMemPerBlock(number(bytes), empty, 8, 256));
    FINE(cudaOccupancyAvailableDynamicSMemPerBlock(number(bytes), takes_two, 7, 256));
    PROBE(cudaOccupancyAvailableDynamicSMemPerBlock(number(bytes), empty, 9, 256));
    PROBE(cudaOccupancyAvailableDynamicSMemPerBlock(number(bytes), empty, 0, 256));
    WRONG(cudaOccupancyAvailableDynamicSMemPerBlock(number(bytes), empty, 1, 0));
}

static void launches() {
    launching();
    occupancy();
    kernel_attributes();
}
