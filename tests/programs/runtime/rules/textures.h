// CUDA arrays, their copies, and the objects that read them. No kernel uses these objects.

const cudaChannelFormatKind REAL = cudaChannelFormatKindFloat, WHOLE = cudaChannelFormatKindSigned;
const cudaChannelFormatDesc FLOATS = {32, 0, 0, 0, REAL}, INTS = {32, 0, 0, 0, WHOLE}, BYTES = {8, 0, 0, 0, WHOLE};

static cudaArray_t made;

// Gives a temporary an address, which lasts to the end of its statement.
template <class T> static const T *address_of(const T &value) {
    return &value;
}

#define FORMAT(...) address_of<cudaChannelFormatDesc>({__VA_ARGS__})
#define new_array(...) cudaMalloc3DArray(out(made), __VA_ARGS__)

static cudaArray_t array_of(cudaChannelFormatDesc format, cudaExtent extent, unsigned flags = 0) {
    cudaMalloc3DArray(&made, &format, extent, flags);
    return made;
}

static void making_arrays() {
    FINE(new_array(FORMAT(16, 16, 0, 0, REAL), {4}));
    WRONG(new_array(FORMAT(8, 0, 0, 0, REAL), {4}));
    WRONG(new_array(FORMAT(32, 32, 32, 0, REAL), {4}));
    WRONG(new_array(FORMAT(64, 0, 0, 0, REAL), {4}));
    WRONG(new_array(FORMAT(8, 16, 0, 0, WHOLE), {4}));
    WRONG(new_array(FORMAT(32, 0, 0, 0, cudaChannelFormatKindNone), {4}));
    WRONG(new_array(FORMAT(), {4}));
    WRONG(new_array(FORMAT(), {0}));
    WRONG(new_array(&FLOATS, {0, 4}));
    WRONG(new_array(&FLOATS, {4, 0, 4}));
    FINE(new_array(&FLOATS, {4, 0, 4}, cudaArrayLayered));
    WRONG(new_array(&FLOATS, {4, 4, 0}, cudaArrayLayered));
    WRONG(new_array(&FLOATS, {4, 4}, BAD_FLAG));
    FINE(new_array(&FLOATS, {4, 4}, cudaArrayTextureGather));
    WRONG(new_array(&FLOATS, {4, 4, 4}, cudaArrayTextureGather));
    FINE(new_array(&BYTES, {131072}));
    WRONG(new_array(&BYTES, {131073}));
    WRONG(new_array(&BYTES, {32769}, cudaArraySurfaceLoadStore));
    FINE(new_array(&BYTES, {131072, 1}));
    WRONG(new_array(&BYTES, {131073, 1}));
    FINE(new_array(&BYTES, {1, 65536}));
    WRONG(new_array(&BYTES, {1, 65537}));
    FINE(new_array(&BYTES, {16384, 1, 1}));
    WRONG(new_array(&BYTES, {16385, 1, 1}));
    FINE(new_array(&BYTES, {1, 1, 32768}));
    WRONG(new_array(&BYTES, {1, 1, 32769}));
    WRONG(new_array(&BYTES, {8193, 1, 16385}));
    FINE(new_array(&BYTES, {32768, 1, 2}, cudaArrayLayered));
    WRONG(new_array(&BYTES, {32769, 1, 2}, cudaArrayLayered));
    WRONG(new_array(&BYTES, {1, 1, 2049}, cudaArrayLayered));
    PROBE(new_array(&FLOATS, {16384, 16384, 16384}));
    WRONG(cudaMalloc3DArray(NULL, &FLOATS, {4}));
    WRONG(cudaMalloc3DArray(out(made), NULL, {4}));
    WRONG(cudaMallocArray(NULL, &FLOATS, 4));
    WRONG(cudaMallocArray(out(made), NULL, 4));
    WRONG(cudaMallocArray(out(made), &FLOATS, 0, 4));
    WRONG(cudaMallocArray(out(made), &FLOATS, 4, 4, cudaArrayLayered));
}

static void describing_arrays() {
    cudaArray_t array = array_of(FLOATS, {4, 2}, cudaArraySurfaceLoadStore);
    cudaChannelFormatDesc format;
    cudaExtent extent;
    unsigned flags;
    FINE(cudaArrayGetInfo(NULL, out(extent), number(flags), array));
    SHOW(extent.width), SHOW(extent.height), SHOW(extent.depth);
    AGAIN(cudaArrayGetInfo(out(format), NULL, number(flags), NULL));
    WRONG(cudaGetChannelDesc(NULL, array));
    AGAIN(cudaGetChannelDesc(out(format), NULL));
    FINE(cudaFreeArray(NULL));
    FINE(cudaFreeArray(array));
}

static cudaMemcpy3DParms *array_copy(cudaArray_t to, cudaArray_t from, cudaExtent extent, cudaMemcpyKind kind = WITHIN, cudaPos corner = {}, size_t pitch = 32) {
    static cudaMemcpy3DParms copy;
    copy = {.srcArray = from, .srcPtr = {from ? NULL : host, pitch, 8, 4}, .dstArray = to, .dstPos = corner, .extent = extent, .kind = kind};
    return &copy;
}

#define copy_arrays(...) cudaMemcpy3D(array_copy(__VA_ARGS__))

static void copying_arrays() {
    cudaArray_t flat = array_of(FLOATS, {8, 4}), line = array_of(FLOATS, {8}), cube = array_of(FLOATS, {8, 4, 2});
    char *a = on_device(4096);
    FINE(cudaMemcpy2DToArray(flat, 0, 0, host, 32, 32, 4, IN));
    FINE(cudaMemcpy2DToArray(flat, 28, 3, a, 4, 4, 1, ANY));
    FINE(cudaMemcpy2DToArray(line, 0, 0, host, 32, 32, 1, IN));
    FINE(cudaMemcpy2DToArray(line, 0, 0, host, 32, 32, 0, IN));
    FINE(cudaMemcpy2DToArray(NULL, 0, 0, host, 32, 0, 4, IN));
    FINE(cudaMemcpy2DToArray(flat, 0, 0, host, 0, 32, 1, IN));
    WRONG(cudaMemcpy2DToArray(flat, 0, 0, host, 16, 32, 2, IN));
    WRONG(cudaMemcpy2DToArray(flat, 0, 0, host, 64, 36, 2, IN));
    WRONG(cudaMemcpy2DToArray(flat, 4, 0, host, 32, 32, 2, IN));
    WRONG(cudaMemcpy2DToArray(flat, 0, 1, host, 32, 32, 4, IN));
    FINE(cudaMemcpy2DToArray(flat, 1, 0, host, 32, 4, 2, IN));
    FINE(cudaMemcpy2DToArray(flat, 0, 0, host, 32, 5, 2, IN));
    WRONG(cudaMemcpy2DToArray(flat, 0, 0, host, 32, 32, 4, OUT));
    WRONG(cudaMemcpy2DToArray(flat, 0, 0, host, 32, 32, 4, ON_HOST));
    WRONG(cudaMemcpy2DToArray(flat, 0, 0, host, 32, 32, 4, WITHIN));
    WRONG(cudaMemcpy2DToArray(flat, 0, 0, NULL, 32, 32, 4, IN));
    WRONG(cudaMemcpy2DToArray(NULL, 0, 0, host, 32, 32, 4, IN));
    FINE(cudaMemcpy2DToArray(cube, 0, 0, host, 32, 32, 4, IN));
    WRONG(cudaMemcpy2DToArray(cube, 0, 0, host, 32, 32, 5, IN));
    FINE(cudaMemcpy2DFromArray(a, 32, flat, 0, 0, 32, 4, WITHIN));
    WRONG(cudaMemcpy2DFromArray(host, 32, flat, 0, 0, 32, 4, IN));
    WRONG(cudaMemcpy2DFromArray(host, 16, flat, 0, 0, 32, 4, OUT));
    WRONG(cudaMemcpy2DFromArray(host, 32, flat, 4, 0, 32, 2, OUT));
    AGAIN(cudaMemcpy2DFromArray(host, 32, NULL, 0, 0, 32, 4, OUT));
    FINE(cudaMemcpyToArray(flat, 4, 1, host, 92, IN));
    WRONG(cudaMemcpyToArray(flat, 4, 1, host, 96, IN));
    WRONG(cudaMemcpyToArray(flat, 0, 0, host, 32, OUT));
    AGAIN(cudaMemcpyToArray(NULL, 0, 0, host, 32, IN));

    FINE(copy_arrays(cube, NULL, {8, 4, 2}, IN));
    FINE(copy_arrays(cube, NULL, {8, 4, 2}, ON_HOST));
    FINE(copy_arrays(cube, flat, {8, 4, 1}, OUT, {0, 0, 1}));
    FINE(copy_arrays(flat, NULL, {8, 4, 0}, IN));
    WRONG(copy_arrays(cube, NULL, {8, 4, 2}, OUT));
    WRONG(copy_arrays(cube, NULL, {8, 4, 2}, IN, {}, 8));
    WRONG(copy_arrays(cube, NULL, {32, 4, 2}, IN));
    WRONG(copy_arrays(cube, NULL, {32, 4, 2}, IN, {}, 128));
    WRONG(copy_arrays(cube, NULL, {8, 4, 3}, IN));
    WRONG(copy_arrays(cube, NULL, {8, 2, 1}, IN, {1, 0, 0}));
    WRONG(copy_arrays(cube, NULL, {8, 2, 1}, IN, {0, 3, 0}));
    WRONG(copy_arrays(array_of(BYTES, {32, 4}), flat, {8, 4, 1}));
    cudaMemcpy3DParms both = {.srcPtr = {host, 32, 8, 4}, .dstArray = cube, .dstPtr = {a, 32, 8, 4}, .extent = {8, 4, 1}, .kind = IN};
    WRONG(cudaMemcpy3D(&both));
}

static cudaResourceDesc linear(void *texels, size_t bytes, cudaChannelFormatDesc format = FLOATS) {
    cudaResourceDesc resource = {cudaResourceTypeLinear};
    resource.res.linear = {texels, format, bytes};
    return resource;
}

static cudaResourceDesc pitched(void *texels, size_t width, size_t height, size_t pitch, cudaChannelFormatDesc format = FLOATS) {
    cudaResourceDesc resource = {cudaResourceTypePitch2D};
    resource.res.pitch2D = {texels, format, width, height, pitch};
    return resource;
}

static cudaResourceDesc in_array(cudaArray_t array) {
    cudaResourceDesc resource = {cudaResourceTypeArray};
    resource.res.array.array = array;
    return resource;
}

static unsigned long long object;

#define new_texture(resource, ...) cudaCreateTextureObject(out(object), address_of(resource), address_of<cudaTextureDesc>({__VA_ARGS__}), NULL)
#define new_surface(resource) cudaCreateSurfaceObject(out(object), address_of(resource))

static void objects() {
    char *a = on_device(1 << 22), *pinned;
    cudaMallocHost(&pinned, 4096);
    cudaTextureDesc plain = {}, smooth = {.filterMode = cudaFilterModeLinear}, scaled = {.readMode = cudaReadModeNormalizedFloat};
    cudaResourceDesc whole = linear(a, 4096), surface = in_array(array_of(FLOATS, {4, 4}, cudaArraySurfaceLoadStore));
    FINE(new_texture(linear(a + 512, 64)));
    FINE(new_texture(linear(pinned, 64)));
    FINE(new_texture(linear(a, 5)));
    FINE(new_texture(linear(a, 64), smooth));
    WRONG(new_texture(linear(a + 4, 64)));
    WRONG(new_texture(linear(a + 16, 64)));
    WRONG(new_texture(linear(a + 32, 64)));
    WRONG(new_texture(linear(a + 256, 64)));
    FINE(new_texture(linear(a, 0)));
    WRONG(new_texture(linear(a, 1 << 23)));
    WRONG(new_texture(linear(NULL, 64)));
    WRONG(new_texture(linear(pages, 64)));
    WRONG(new_texture(linear(a, 64, {})));
    WRONG(new_texture(linear(a, 64, {32, 32, 32, 0, REAL})));
    WRONG(new_texture(linear(a, 64, INTS), smooth));
    WRONG(new_texture(linear(a, 64), scaled));
    WRONG(new_texture(linear(a, 64, {16, 0, 0, 0, REAL}), scaled));
    FINE(new_texture(linear(a, 64, BYTES), scaled));
    FINE(new_texture(pitched(a, 8, 4, 32)));
    WRONG(new_texture(pitched(a, 10, 4, 40)));
    WRONG(new_texture(pitched(a, 10, 1, 40)));
    WRONG(new_texture(pitched(a, 16, 4, 32)));
    WRONG(new_texture(pitched(a + 32, 8, 4, 32)));
    WRONG(new_texture(pitched(a + 256, 8, 4, 32)));
    FINE(new_texture(pitched(a, 0, 4, 32)));
    FINE(new_texture(pitched(a, 8, 0, 32)));
    FINE(new_texture(pitched(a, 8, 65000, 32)));
    WRONG(new_texture(pitched(a, 8, 65537, 32)));
    WRONG(new_texture(pitched(a, 131073, 1, 1 << 20)));
    WRONG(new_texture(pitched(a, 8, 1, 1 << 21)));
    WRONG(new_texture(pitched(a, 8, 9, 1 << 20)));
    WRONG(new_texture(pitched(a, 8, 4, 32, BYTES), smooth));
    AGAIN(new_texture(in_array(NULL)));
    WRONG(new_texture(cudaResourceDesc{(cudaResourceType)9}));
    WRONG(new_texture(surface, .addressMode = {(cudaTextureAddressMode)9}));
    WRONG(new_texture(surface, .filterMode = (cudaTextureFilterMode)9));
    FINE(new_texture(surface, .readMode = (cudaTextureReadMode)9));
    WRONG(cudaCreateTextureObject(NULL, &whole, &plain, NULL));
    WRONG(cudaCreateTextureObject(out(object), NULL, &plain, NULL));
    WRONG(cudaCreateTextureObject(out(object), &whole, NULL, NULL));
    FINE(new_texture(whole));
    FINE(cudaDestroyTextureObject(object));
    WRONG(cudaDestroyTextureObject(object));
    FINE(cudaDestroyTextureObject(0));

    WRONG(new_surface(whole));
    AGAIN(new_surface(in_array(NULL)));
    FINE(new_surface(in_array(array_of(FLOATS, {4, 4}))));
    WRONG(cudaCreateSurfaceObject(NULL, &surface));
    WRONG(cudaCreateSurfaceObject(out(object), NULL));
    FINE(new_surface(surface));
    FINE(cudaDestroySurfaceObject(object));
    WRONG(cudaDestroySurfaceObject(object));
    FINE(cudaDestroySurfaceObject(0));
}

// ripple.cu makes these calls with a real buffer, for which it needs a display.
static void graphics() {
    cudaGraphicsResource_t none = NULL;
    void *p;
    size_t size;
    WRONG(cudaGraphicsMapResources(1, &none));
    WRONG(cudaGraphicsMapResources(1, NULL));
    WRONG(cudaGraphicsMapResources(0, &none));
    AGAIN(cudaGraphicsUnmapResources(1, &none));
    AGAIN(cudaGraphicsResourceGetMappedPointer(out(p), number(size), none));
    AGAIN(cudaGraphicsResourceSetMapFlags(none, cudaGraphicsMapFlagsWriteDiscard));
    PROBE(cudaGraphicsUnregisterResource(none));
}

static void textures() {
    copying_arrays();
    objects();
    describing_arrays();
    making_arrays(); // once one has failed, a null array is the same mistake
    graphics();
}
