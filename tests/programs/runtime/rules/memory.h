// Allocating, freeing and describing memory. Managed memory is in findings/calls.cu.

static void allocating() {
    void *p;
    size_t pitch;
    cudaPitchedPtr box;
    FINE(cudaMalloc(out(p), 1));
    FINE(cudaMalloc(out(p), 0));
    PROBE(cudaMalloc(out(p), TOO_MUCH));
    PROBE(cudaMalloc(out(p), SIZE_MAX));
    PROBE(cudaMalloc(out(p), (size_t)-4000));
    WRONG(cudaMalloc((void **)NULL, 4));
    WRONG(cudaMalloc((void **)NULL, 0));
    FINE(cudaMallocAsync(out(p), 4, 0));
    FINE(cudaMallocAsync(out(p), 0, 0));
    PROBE(cudaMallocAsync(out(p), TOO_MUCH, 0));
    WRONG(cudaMallocAsync((void **)NULL, 4, 0));

    FINE(cudaMallocPitch(out(p), number(pitch), 513, 2));
    FINE(cudaMallocPitch(out(p), number(pitch), 0, 2));
    FINE(cudaMallocPitch(out(p), number(pitch), 4, 0));
    PROBE(cudaMallocPitch(out(p), number(pitch), 1 << 22, 1 << 22));
    PROBE(cudaMallocPitch(out(p), number(pitch), TOO_MUCH, 1));
    PROBE(cudaMallocPitch(out(p), number(pitch), 512, (size_t)1 << 55));
    WRONG(cudaMallocPitch((void **)NULL, number(pitch), 4, 4));
    WRONG(cudaMallocPitch(out(p), NULL, 4, 4));

    FINE(cudaMalloc3D(out(box), {5, 6, 7}));
    SHOW(box.pitch), SHOW(box.xsize), SHOW(box.ysize);
    FINE(cudaMalloc3D(out(box), {5, 6, 0}));
    SHOW(box.ptr), SHOW(box.pitch), SHOW(box.xsize), SHOW(box.ysize);
    FINE(cudaMalloc3D(out(box), {0, 6, 7}));
    SHOW(box.ptr), SHOW(box.pitch), SHOW(box.xsize), SHOW(box.ysize);
    PROBE(cudaMalloc3D(out(box), {1 << 14, 1 << 14, 1 << 14}));
    WRONG(cudaMalloc3D(NULL, {5, 6, 7}));

    FINE(cudaMallocHost(out(p), 0));
    PROBE(cudaMallocHost(out(p), (size_t)1 << 60));
    WRONG(cudaMallocHost((void **)NULL, 4));
    FINE(cudaHostAlloc(out(p), 4, cudaHostAllocPortable | cudaHostAllocMapped | cudaHostAllocWriteCombined));
    FINE(cudaHostAlloc(out(p), 0, cudaHostAllocDefault));
    WRONG(cudaHostAlloc(out(p), 4, 8));
    WRONG(cudaHostAlloc(out(p), 4, BAD_FLAG));
    WRONG(cudaHostAlloc((void **)NULL, 4, 0));
}

alignas(4096) static char pages[4 * 4096];

static void freeing() {
    char *device = on_device(64), *pinned, *pooled, *address;
    cudaMallocHost(&pinned, 64);
    cudaHostRegister(pages, 4096, 0);
    cudaGetSymbolAddress((void **)&address, variable);
    FINE(cudaFree(NULL));
    FINE(cudaFreeHost(NULL));
    FINE(cudaFreeAsync(NULL, 0));
    WRONG(cudaFree(pinned));
    WRONG(cudaFree(pages));
    WRONG(cudaFree(address));
    WRONG(cudaFree(&device));
    WRONG(cudaFreeHost(pinned + 1));
    WRONG(cudaFreeHost(pages));
    WRONG(cudaFreeHost(pages + 8192));
    WRONG(cudaFreeAsync(pages + 8192, 0));
    WRONG(cudaFreeAsync(pinned, 0));
    WRONG(cudaFreeAsync(device + 1, 0));
    FINE(cudaFreeAsync(device, 0));
    cudaMallocAsync(&pooled, 64, 0);
    FINE(cudaFree(pooled));
    FINE(cudaFreeHost(pinned));
    WRONG(cudaFreeHost(pinned));
    cudaHostUnregister(pages);
}

static void registering() {
    char *device = on_device(64), *pinned;
    void *p;
    unsigned flags;
    cudaHostAlloc(&pinned, 64, cudaHostAllocPortable);
    WRONG(cudaHostRegister(NULL, 64, 0));
    WRONG(cudaHostRegister(pages, 0, 0));
    WRONG(cudaHostRegister(pages, 64, BAD_FLAG));
    WRONG(cudaHostRegister(device, 64, 0));
    WRONG(cudaHostRegister(pinned, 64, 0));
    FINE(cudaHostRegister(pages + 4100, 100, cudaHostRegisterPortable));
    PROBE(cudaHostRegister(pages + 4100, 100, 0));
    PROBE(cudaHostRegister(pages + 4150, 100, 0));
    PROBE(cudaHostRegister(pages, sizeof pages, 0));
    FINE(cudaHostRegister(pages + 4200, 100, 0));

    FINE(cudaHostGetDevicePointer(out(p), pinned + 8, 0));
    FINE(cudaHostGetDevicePointer(out(p), pages + 4104, 0));
    PROBE(cudaHostGetDevicePointer(out(p), pages + 12288, 0));
    PROBE(cudaHostGetDevicePointer(out(p), device, 0));
    PROBE(cudaHostGetDevicePointer(out(p), NULL, 0));
    WRONG(cudaHostGetDevicePointer(out(p), pinned, 1));
    WRONG(cudaHostGetDevicePointer((void **)NULL, pinned, 0));

    FINE(cudaHostGetFlags(number(flags), pinned + 8));
    FINE(cudaHostGetFlags(number(flags), pages + 4100));
    FINE(cudaHostGetFlags(number(flags), pages + 4200));
    PROBE(cudaHostGetFlags(number(flags), pages + 12288));
    PROBE(cudaHostGetFlags(number(flags), device));
    WRONG(cudaHostGetFlags(NULL, pinned));
    cudaHostAlloc(&p, 64, cudaHostAllocWriteCombined);
    FINE(cudaHostGetFlags(number(flags), p));
    cudaMallocHost(&p, 64);
    FINE(cudaHostGetFlags(number(flags), p));

    PROBE(cudaHostUnregister(NULL));
    WRONG(cudaHostUnregister(pinned));
    WRONG(cudaHostUnregister(device));
    WRONG(cudaHostUnregister(pages + 4104));
    FINE(cudaHostUnregister(pages + 4100));
    FINE(cudaHostUnregister(pages + 4200));
    PROBE(cudaHostUnregister(pages + 4100));
}

static void describe(const char *name, const void *pointer) {
    cudaPointerAttributes it;
    cudaError_t result = cudaPointerGetAttributes(&it, pointer);
    printf("%s: %d, type %d, device %d, for the device %d, for the host %d\n", name, result, it.type, it.device, it.devicePointer != NULL, it.hostPointer != NULL);
}

static void describing() {
    char *device = on_device(64), *pinned, *freed = on_device(1 << 22);
    void *p;
    size_t size;
    cudaMallocHost(&pinned, 64);
    cudaFree(freed);
    describe("device", device + 8);
    describe("pinned", pinned + 8);
    describe("host", pages);
    describe("null", NULL);
    describe("freed", freed);
    WRONG(cudaPointerGetAttributes(NULL, device));

    FINE(cudaMemGetInfo(out(size), NULL));
    FINE(cudaMemGetInfo(NULL, out(size)));
    FINE(cudaMemGetInfo(NULL, NULL));

    FINE(cudaGetSymbolAddress(out(p), variable));
    describe("variable", p);
    WRONG(cudaGetSymbolAddress(out(p), (const void *)device));
    WRONG(cudaGetSymbolAddress(out(p), (const void *)NULL));
    WRONG(cudaGetSymbolAddress(out(p), "variable"));
    FINE(cudaGetSymbolSize(number(size), variable));
    WRONG(cudaGetSymbolSize(number(size), (const void *)pages));
}

static void memory() {
    allocating();
    freeing();
    registering();
    describing();
}
