// The device as a whole: its number, its attributes and its limits.

__global__ void use_heap_and_print() {
    void *block = malloc(4);
    printf("%d\n", block != NULL);
    free(block);
}

static void choosing() {
    int n, devices[] = {0, NO_DEVICE};
    char name[32];
    size_t size;
    cudaDeviceProp properties;
    cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
    WRONG(cudaGetDeviceCount(NULL));
    WRONG(cudaGetDevice(NULL));
    FINE(cudaSetValidDevices(devices, 1));
    FINE(cudaSetValidDevices(NULL, 0));
    PROBE(cudaSetValidDevices(devices + 1, 1));
    WRONG(cudaSetValidDevices(NULL, 1));
    WRONG(cudaSetValidDevices(devices, -1));
    FINE(cudaInitDevice(0, 0, 0));
    PROBE(cudaInitDevice(NO_DEVICE, 0, 0));
    FINE(cudaInitDevice(0, 0, BAD_FLAG));
    PROBE(cudaSetDevice(-1));
    PROBE(cudaSetDevice(NO_DEVICE));
    FINE(cudaGetDevice(number(n)));
    PROBE(cudaGetDeviceProperties(out(properties), NO_DEVICE));
    WRONG(cudaGetDeviceProperties(NULL, 0));
    FINE(cudaGetDeviceProperties(out(properties), 0));
    FINE(cudaChooseDevice(number(n), &properties));
    WRONG(cudaChooseDevice(number(n), NULL));
    WRONG(cudaChooseDevice(NULL, &properties));
    WRONG(cudaRuntimeGetVersion(NULL));
    WRONG(cudaDriverGetVersion(NULL));
    PROBE(cudaDeviceCanAccessPeer(number(n), NO_DEVICE, 0));
    WRONG(cudaDeviceCanAccessPeer(NULL, 0, 0));
    FINE(cudaDeviceGetStreamPriorityRange(NULL, NULL));

    PROBE(cudaDeviceGetAttribute(number(n), (cudaDeviceAttr)0, 0));
    PROBE(cudaDeviceGetAttribute(number(n), (cudaDeviceAttr)9999, 0));
    PROBE(cudaDeviceGetAttribute(number(n), cudaDevAttrWarpSize, -1));
    WRONG(cudaDeviceGetAttribute(NULL, cudaDevAttrWarpSize, 0));
    FINE(cudaDeviceGetPCIBusId(name, sizeof name, 0));
    FINE(cudaDeviceGetByPCIBusId(number(n), name));
    PROBE(cudaDeviceGetByPCIBusId(number(n), "00ff:ff:1f.0"));
    PROBE(cudaDeviceGetPCIBusId(name, sizeof name, NO_DEVICE));
    WRONG(cudaDeviceGetPCIBusId(NULL, 32, 0));
    WRONG(cudaDeviceGetPCIBusId(name, 0, 0));
    WRONG(cudaDeviceGetPCIBusId(name, 4, 0));
    WRONG(cudaDeviceGetByPCIBusId(number(n), NULL));
    FINE(cudaDeviceGetTexture1DLinearMaxWidth(number(size), &format, 0));
    PROBE(cudaDeviceGetTexture1DLinearMaxWidth(number(size), &format, NO_DEVICE));
    WRONG(cudaDeviceGetTexture1DLinearMaxWidth(NULL, &format, 0));
}

static void show_limits() {
    for (int limit = 0; limit < cudaLimitPersistingL2CacheSize; limit++) {
        size_t value;
        PROBE(cudaDeviceGetLimit(number(value), (cudaLimit)limit));
    }
}

static size_t limit_after(cudaLimit limit, size_t value) {
    cudaDeviceSetLimit(limit, value);
    cudaDeviceGetLimit(&value, limit);
    printf("  (last error %d)", cudaGetLastError());
    return value;
}

static void limits() {
    show_limits();
    size_t value;
    PROBE(cudaDeviceGetLimit(number(value), (cudaLimit)99));
    WRONG(cudaDeviceGetLimit(NULL, cudaLimitStackSize));
    PROBE(cudaDeviceSetLimit((cudaLimit)99, 1));
    PROBE(cudaDeviceSetLimit(cudaLimitDevRuntimeSyncDepth, 4));
    WRONG(cudaDeviceSetLimit(cudaLimitStackSize, 1 << 20));
    WRONG(cudaDeviceSetLimit(cudaLimitMaxL2FetchGranularity, 129));
    PROBE(cudaDeviceSetLimit(cudaLimitPersistingL2CacheSize, 1 << 30));
    SHOW(limit_after(cudaLimitStackSize, 0));
    SHOW(limit_after(cudaLimitStackSize, 1025));
    SHOW(limit_after(cudaLimitDevRuntimePendingLaunchCount, 4096));
    SHOW(limit_after(cudaLimitMaxL2FetchGranularity, 0));
    SHOW(limit_after(cudaLimitMaxL2FetchGranularity, 32));
    SHOW(limit_after(cudaLimitMaxL2FetchGranularity, 100));
    SHOW(limit_after(cudaLimitMaxL2FetchGranularity, 128));
    SHOW(limit_after(cudaLimitPersistingL2CacheSize, 1 << 20) >= 1 << 20);
    SHOW(limit_after(cudaLimitPersistingL2CacheSize, 0));
    SHOW(limit_after(cudaLimitPrintfFifoSize, 1000));
    SHOW(limit_after(cudaLimitPrintfFifoSize, (16 << 20) + 1));
    SHOW(limit_after(cudaLimitPrintfFifoSize, 16 << 20));
    SHOW(limit_after(cudaLimitMallocHeapSize, 0));
    SHOW(limit_after(cudaLimitMallocHeapSize, 1000));
    SHOW(limit_after(cudaLimitMallocHeapSize, (16 << 20) + 1));
    SHOW(limit_after(cudaLimitMallocHeapSize, 16 << 20));

    empty<<<1, 1>>>();
    FINE(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 32 << 20));
    FINE(cudaDeviceSetLimit(cudaLimitPrintfFifoSize, 32 << 20));
    use_heap_and_print<<<1, 1>>>();
    cudaDeviceSynchronize();
    WRONG(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 64 << 20));
    WRONG(cudaDeviceSetLimit(cudaLimitPrintfFifoSize, 64 << 20));
    WRONG(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 32 << 20));
    WRONG(cudaDeviceSetLimit(cudaLimitPrintfFifoSize, 32 << 20));
    FINE(cudaDeviceReset());
    show_limits();
    FINE(cudaDeviceSetLimit(cudaLimitPrintfFifoSize, 64 << 20));
}

static void last_error() {
    void *p;
    cudaMalloc(&p, TOO_MUCH);
    cudaFree(NULL);
    SHOW(cudaPeekAtLastError());
    cudaSetDevice(NO_DEVICE);
    SHOW(cudaPeekAtLastError());
    SHOW(cudaDeviceSynchronize());
    SHOW(cudaGetLastError());
    SHOW(cudaGetLastError());
    cudaSetDevice(NO_DEVICE);
    cudaDeviceReset();
    SHOW(cudaGetLastError());
}

static void device() {
    choosing();
    limits();
    last_error();
}
