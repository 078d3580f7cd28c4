// The calls that cannot change a result, and those that say what they have set.

// Not every toolkit has their header.
extern "C" cudaError_t cudaProfilerStart(void);
extern "C" cudaError_t cudaProfilerStop(void);

static void device_settings() {
    unsigned flags;
    cudaFuncCache cache;
    cudaSharedMemConfig banks;
    FINE(cudaGetDeviceFlags(number(flags)));
    FINE(cudaSetDeviceFlags(cudaDeviceScheduleYield));
    FINE(cudaGetDeviceFlags(number(flags)));
    cudaFree(NULL);
    FINE(cudaSetDeviceFlags(cudaDeviceScheduleBlockingSync | cudaDeviceMapHost | cudaDeviceLmemResizeToMax));
    FINE(cudaGetDeviceFlags(number(flags)));
    WRONG(cudaSetDeviceFlags(cudaDeviceScheduleSpin | cudaDeviceScheduleYield));
    WRONG(cudaSetDeviceFlags(BAD_FLAG));
    WRONG(cudaGetDeviceFlags(NULL));
    FINE(cudaInitDevice(0, cudaDeviceScheduleSpin, cudaInitDeviceFlagsAreValid));
    FINE(cudaGetDeviceFlags(number(flags)));

    FINE(cudaDeviceGetCacheConfig(number(cache)));
    FINE(cudaDeviceSetCacheConfig(cudaFuncCachePreferL1));
    WRONG(cudaDeviceSetCacheConfig((cudaFuncCache)4));
    FINE(cudaDeviceGetCacheConfig(number(cache)));
    WRONG(cudaDeviceGetCacheConfig(NULL));
    FINE(cudaDeviceGetSharedMemConfig(number(banks)));
    FINE(cudaDeviceSetSharedMemConfig(cudaSharedMemBankSizeEightByte));
    WRONG(cudaDeviceSetSharedMemConfig((cudaSharedMemConfig)3));
    FINE(cudaDeviceGetSharedMemConfig(number(banks)));
    WRONG(cudaDeviceGetSharedMemConfig(NULL));

    FINE(cudaFuncSetCacheConfig(empty, cudaFuncCachePreferEqual));
    WRONG(cudaFuncSetCacheConfig(empty, (cudaFuncCache)4));
    WRONG(cudaFuncSetCacheConfig(no_kernel, cudaFuncCachePreferL1));
    FINE(cudaFuncSetSharedMemConfig(empty, cudaSharedMemBankSizeEightByte));
    WRONG(cudaFuncSetSharedMemConfig(empty, (cudaSharedMemConfig)3));
    WRONG(cudaFuncSetSharedMemConfig(no_kernel, cudaSharedMemBankSizeDefault));
    FINE(cudaCtxResetPersistingL2Cache());
    FINE(cudaProfilerStop());
    FINE(cudaProfilerStart());
    FINE(cudaProfilerStart());
    FINE(cudaProfilerStop());

    cudaDeviceReset();
    FINE(cudaDeviceGetCacheConfig(number(cache)));
}

static cudaStreamAttrValue *window_value(cudaAccessPolicyWindow window) {
    static cudaStreamAttrValue value;
    value.accessPolicyWindow = window;
    return &value;
}

static cudaStreamAttrValue *number_value(int number) {
    static cudaStreamAttrValue value;
    value.priority = number;
    return &value;
}

#define set_window(stream, ...) cudaStreamSetAttribute(stream, cudaStreamAttributeAccessPolicyWindow, window_value(__VA_ARGS__))
#define set_number(stream, attribute, number) cudaStreamSetAttribute(stream, attribute, number_value(number))

static void show_attributes(cudaStream_t stream) {
    cudaStreamAttrValue window = {}, policy = {}, priority = {}, domain = {}, map = {};
    cudaStreamGetAttribute(stream, cudaStreamAttributeAccessPolicyWindow, &window);
    cudaStreamGetAttribute(stream, cudaStreamAttributeSynchronizationPolicy, &policy);
    cudaStreamGetAttribute(stream, cudaStreamAttributePriority, &priority);
    cudaStreamGetAttribute(stream, cudaStreamAttributeMemSyncDomain, &domain);
    cudaStreamGetAttribute(stream, cudaStreamAttributeMemSyncDomainMap, &map);
    cudaAccessPolicyWindow it = window.accessPolicyWindow;
    int same;
    cudaStreamGetPriority(stream, &same);
    printf("  window of %zu bytes, %g, %d, %d; policy %d; priority %d, %d; domain %d of %d and %d; error %d\n", it.num_bytes, it.hitRatio, it.hitProp, it.missProp, policy.syncPolicy, priority.priority, same, domain.memSyncDomain, map.memSyncDomainMap.default_, map.memSyncDomainMap.remote, cudaGetLastError());
}

static void stream_attributes() {
    const cudaAccessProperty KEEP = cudaAccessPropertyPersisting, PASS = cudaAccessPropertyStreaming;
    char *a = on_device(1 << 16);
    cudaStream_t stream, other;
    cudaStreamAttrValue value = {};
    cudaStreamCreateWithPriority(&stream, 0, -1);
    cudaStreamCreate(&other);
    show_attributes(stream);
    FINE(set_window(0, {a, 1 << 16, 1, KEEP, PASS}));
    FINE(set_window(stream, {}));
    FINE(set_window(stream, {a, 1 << 20, 1, KEEP, PASS}));
    FINE(set_window(stream, {a, 1 << 16, 0.5, KEEP, PASS}));
    WRONG(set_window(stream, {a, 1 << 30, 0.5, KEEP, PASS}));
    WRONG(set_window(stream, {a, 1 << 16, 1.5, KEEP, PASS}));
    WRONG(set_window(stream, {a, 1 << 16, -1, KEEP, PASS}));
    WRONG(set_window(stream, {a, 1 << 16, 0.5, KEEP, KEEP}));
    FINE(set_number(stream, cudaStreamAttributeSynchronizationPolicy, cudaSyncPolicyYield));
    WRONG(set_number(stream, cudaStreamAttributeSynchronizationPolicy, 9));
    FINE(set_number(stream, cudaStreamAttributePriority, -99));
    FINE(set_number(stream, cudaStreamAttributeMemSyncDomain, cudaLaunchMemSyncDomainRemote));
    WRONG(set_number(stream, cudaLaunchAttributeCooperative, 1));
    WRONG(cudaStreamGetAttribute(stream, cudaLaunchAttributeCooperative, out(value)));
    show_attributes(stream);
    FINE(cudaStreamCopyAttributes(other, stream));
    show_attributes(other);
}

static void show_use(cudaMemPool_t pool) {
    uint64_t used, most, reserved, most_reserved;
    cudaMemPoolGetAttribute(pool, cudaMemPoolAttrUsedMemCurrent, &used);
    cudaMemPoolGetAttribute(pool, cudaMemPoolAttrUsedMemHigh, &most);
    cudaMemPoolGetAttribute(pool, cudaMemPoolAttrReservedMemCurrent, &reserved);
    cudaMemPoolGetAttribute(pool, cudaMemPoolAttrReservedMemHigh, &most_reserved);
    printf("  %zu bytes in use, at most %zu; %d, %d\n", used, most, reserved >= used, most_reserved >= most);
}

static void pools() {
    cudaMemPool_t usual, pool, current;
    cudaMemPoolProps kind = {cudaMemAllocationTypePinned, cudaMemHandleTypeNone, {cudaMemLocationTypeDevice, 0}}, blank = {}, elsewhere = kind;
    cudaMemAccessDesc access = {kind.location, cudaMemAccessFlagsProtReadWrite};
    cudaMemAccessFlags flags;
    uint64_t bytes = 1 << 20, zero = 0;
    int on = 0;
    void *p, *q;
    elsewhere.location.id = NO_DEVICE;
    FINE(cudaDeviceGetDefaultMemPool(out(usual), 0));
    PROBE(cudaDeviceGetDefaultMemPool(out(pool), NO_DEVICE));
    WRONG(cudaDeviceGetDefaultMemPool(NULL, 0));
    FINE(cudaMemPoolSetAttribute(usual, cudaMemPoolAttrReleaseThreshold, &bytes));
    FINE(cudaMemPoolGetAttribute(usual, cudaMemPoolAttrReleaseThreshold, number(bytes)));
    FINE(cudaMemPoolSetAttribute(usual, cudaMemPoolReuseAllowOpportunistic, &on));
    FINE(cudaMemPoolGetAttribute(usual, cudaMemPoolReuseAllowOpportunistic, number(on)));
    FINE(cudaMemPoolGetAttribute(usual, cudaMemPoolReuseFollowEventDependencies, number(on)));
    WRONG(cudaMemPoolSetAttribute(usual, cudaMemPoolAttrUsedMemHigh, &bytes));
    WRONG(cudaMemPoolSetAttribute(usual, cudaMemPoolAttrUsedMemCurrent, &zero));
    WRONG(cudaMemPoolSetAttribute(usual, (cudaMemPoolAttr)99, &zero));
    WRONG(cudaMemPoolSetAttribute(NULL, cudaMemPoolAttrReleaseThreshold, &zero));
    WRONG(cudaMemPoolGetAttribute(usual, (cudaMemPoolAttr)99, number(bytes)));
    WRONG(cudaMemPoolGetAttribute(usual, cudaMemPoolAttrReleaseThreshold, NULL));
    WRONG(cudaMemPoolTrimTo(NULL, 0));
    WRONG(cudaMemPoolDestroy(usual));

    WRONG(cudaMemPoolCreate(out(pool), &blank));
    PROBE(cudaMemPoolCreate(out(pool), &elsewhere));
    WRONG(cudaMemPoolCreate(out(pool), NULL));
    WRONG(cudaMemPoolCreate(NULL, &kind));
    FINE(cudaMemPoolCreate(out(pool), &kind));
    FINE(cudaMemPoolSetAccess(pool, &access, 1));
    FINE(cudaMemPoolGetAccess(number(flags), pool, &kind.location));
    FINE(cudaMallocFromPoolAsync(out(p), 1000, pool, 0));
    WRONG(cudaMallocFromPoolAsync(out(q), 1000, NULL, 0));
    FINE(cudaDeviceSetMemPool(0, pool));
    WRONG(cudaDeviceSetMemPool(0, NULL));
    PROBE(cudaDeviceSetMemPool(NO_DEVICE, pool));
    FINE(cudaDeviceGetMemPool(out(current), 0));
    SHOW(current == pool);
    cudaMallocAsync(&q, 4096, 0);
    cudaFreeAsync(p, 0);
    cudaDeviceSynchronize();
    show_use(pool);
    show_use(usual);
    FINE(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrUsedMemHigh, &zero));
    show_use(pool);
    cudaFreeAsync(q, 0);
    cudaDeviceSynchronize();
    FINE(cudaMemPoolTrimTo(pool, 0));
    show_use(pool);
    FINE(cudaMemPoolDestroy(pool));
    cudaDeviceGetMemPool(&current, 0);
    SHOW(current == usual);
}

static void tuning() {
    device_settings();
    stream_attributes();
    pools();
}
