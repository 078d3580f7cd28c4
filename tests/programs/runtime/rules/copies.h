// Copies and memsets, in one, two and three dimensions. Those of CUDA arrays are in textures.h.

const cudaMemcpyKind IN = cudaMemcpyHostToDevice, OUT = cudaMemcpyDeviceToHost, WITHIN = cudaMemcpyDeviceToDevice;
const cudaMemcpyKind ON_HOST = cudaMemcpyHostToHost, ANY = cudaMemcpyDefault, BAD_KIND = (cudaMemcpyKind)7;

static char host[8192];

static void flat_copies() {
    char *a = on_device(4096), *b = on_device(4096), *pinned;
    cudaMallocHost(&pinned, 4096);
    FINE(cudaMemcpy(host, host + 64, 64, ON_HOST));
    FINE(cudaMemcpy(a, b, 64, ON_HOST));
    FINE(cudaMemcpy(a, host, 64, ON_HOST));
    FINE(cudaMemcpy(host, a, 64, ON_HOST));
    FINE(cudaMemcpy(a, b, 64, OUT));
    FINE(cudaMemcpy(pinned, host, 64, IN));
    FINE(cudaMemcpy(host, pinned, 64, OUT));
    FINE(cudaMemcpy(pinned, a, 64, IN));
    FINE(cudaMemcpy(host, host + 64, 64, ANY));
    WRONG(cudaMemcpy(host, host + 64, 64, IN));
    WRONG(cudaMemcpy(host, host + 64, 64, OUT));
    WRONG(cudaMemcpy(host, a, 64, WITHIN));
    WRONG(cudaMemcpy(a, NULL, 64, IN));
    WRONG(cudaMemcpy(NULL, a, 64, OUT));
    WRONG(cudaMemcpy(NULL, a, 64, ANY));
    WRONG(cudaMemcpy(NULL, host, 64, ON_HOST));
    WRONG(cudaMemcpy(a, pinned, 4097, IN));
    WRONG(cudaMemcpy(a, host, TOO_MUCH, IN));
    WRONG(cudaMemcpy(a, host, 64, BAD_KIND));
    FINE(cudaMemcpy(a, host, 0, BAD_KIND));
    FINE(cudaMemcpy(host, a, 0, IN));
    FINE(cudaMemcpy(a, a, 64, WITHIN));
    FINE(cudaMemcpyAsync(NULL, NULL, 0, IN));
    WRONG(cudaMemcpyAsync(a, host, 4097, IN));
    WRONG(cudaMemcpyAsync(host, a, 64, IN));
    WRONG(cudaMemcpyAsync(a, host, 64, BAD_KIND));

    FINE(cudaMemset(NULL, 0, 0));
    FINE(cudaMemset(pinned, 0, 64));
    WRONG(cudaMemset(NULL, 0, 4));
    WRONG(cudaMemset(a + 1, 0, 4096));
    WRONG(cudaMemset(a, 0, TOO_MUCH));
    WRONG(cudaMemsetAsync(host, 0, 4));
}

static void symbol_copies() {
    char *a = on_device(64);
    FINE(cudaMemcpyToSymbol(variable, host, 8, 8));
    FINE(cudaMemcpyToSymbol(variable, a, 16, 0, WITHIN));
    FINE(cudaMemcpyToSymbol(variable, a, 16, 0, ANY));
    FINE(cudaMemcpyToSymbol(variable, a, 16));
    FINE(cudaMemcpyToSymbol(variable, host, 0, 99));
    FINE(cudaMemcpyToSymbol(host, host, 0));
    WRONG(cudaMemcpyToSymbol(variable, host, 8, 12));
    WRONG(cudaMemcpyToSymbol(variable, host, 8, (size_t)1 << 36));
    WRONG(cudaMemcpyToSymbol(variable, NULL, 8));
    WRONG(cudaMemcpyToSymbol(variable, host, 8, 0, WITHIN));
    WRONG(cudaMemcpyToSymbol(variable, host, 8, 0, ON_HOST));
    WRONG(cudaMemcpyToSymbol(variable, host, 8, 0, BAD_KIND));
    WRONG(cudaMemcpyToSymbol(variable, host, 20, 0, OUT));
    WRONG(cudaMemcpyToSymbol((const void *)NULL, host, 8));
    WRONG(cudaMemcpyToSymbol((const void *)a, host, 8));
    WRONG(cudaMemcpyToSymbol((const void *)(variable + 1), host, 4));
    WRONG(cudaMemcpyToSymbol(variable, host, 16, IN));
    WRONG(cudaMemcpyToSymbolAsync(variable, host, 20));
    FINE(cudaMemcpyFromSymbol(a, variable, 16, 0, WITHIN));
    WRONG(cudaMemcpyFromSymbol(host, variable, 20));
    WRONG(cudaMemcpyFromSymbol(NULL, variable, 16));
    WRONG(cudaMemcpyFromSymbol(host, variable, 16, 0, IN));
    WRONG(cudaMemcpyFromSymbol(host, host, 16));
    WRONG(cudaMemcpyFromSymbolAsync(host, variable, 4, 16));
}

static void row_copies() {
    char *a = on_device(4096), *b = on_device(4096);
    FINE(cudaMemcpy2D(a, 1024, host, 7, 7, 4, IN));
    FINE(cudaMemcpy2D(a, 1363, host, 7, 7, 4, IN));
    WRONG(cudaMemcpy2D(a, 1364, host, 7, 7, 4, IN));
    FINE(cudaMemcpy2D(NULL, 0, NULL, 0, 0, 4, IN));
    FINE(cudaMemcpy2D(NULL, 0, NULL, 0, 4, 0, IN));
    FINE(cudaMemcpy2D(a, 8, host, 8, 0, 2, BAD_KIND));
    WRONG(cudaMemcpy2D(a, 8, host, 16, 16, 1, IN));
    FINE(cudaMemcpy2D(a, 0, host, 0, 16, 1, IN));
    WRONG(cudaMemcpy2D(a, 16, host, 8, 16, 2, IN));
    WRONG(cudaMemcpy2D(a, 16, host, 0, 16, 2, IN));
    WRONG(cudaMemcpy2D(a, 16, host, 8, 16, 2, BAD_KIND));
    WRONG(cudaMemcpy2D(a, 16, host, 16, 16, 2, BAD_KIND));
    FINE(cudaMemcpy2D(a, (size_t)1 << 32, host, 16, 16, 1, IN));
    WRONG(cudaMemcpy2D(a, (size_t)1 << 32, host, 16, 16, 2, IN));
    WRONG(cudaMemcpy2D(NULL, 16, host, 16, 16, 2, IN));
    WRONG(cudaMemcpy2D(a, 16, NULL, 16, 16, 2, IN));
    WRONG(cudaMemcpy2D(host, 16, a, 16, 16, 2, IN));
    WRONG(cudaMemcpy2D(a, 16, host, 16, 16, 2, OUT));
    FINE(cudaMemcpy2D(a, 16, b, 16, 16, 2, IN));
    FINE(cudaMemcpy2D(a, 16, b, 16, 16, 2, ON_HOST));
    WRONG(cudaMemcpy2DAsync(a, 8, host, 16, 16, 2, IN));

    FINE(cudaMemset2D(a, 1363, 0, 7, 4));
    FINE(cudaMemset2D(NULL, 0, 0, 0, 4));
    FINE(cudaMemset2D(NULL, 0, 0, 4, 0));
    FINE(cudaMemset2D(a, 8, 0, 16, 1));
    WRONG(cudaMemset2D(a, 8, 0, 16, 2));
    WRONG(cudaMemset2D(a, 1364, 0, 7, 4));
    WRONG(cudaMemset2D(host, 16, 0, 16, 2));
    WRONG(cudaMemset2DAsync(a, 0, 0, 16, 2));
}

static cudaMemcpy3DParms *box_copy(cudaPitchedPtr to, cudaPitchedPtr from, cudaExtent extent, cudaMemcpyKind kind = IN, cudaPos corner = {}) {
    static cudaMemcpy3DParms copy;
    copy = {.srcPtr = from, .dstPos = corner, .dstPtr = to, .extent = extent, .kind = kind};
    return &copy;
}

#define copy_box(...) cudaMemcpy3D(box_copy(__VA_ARGS__))

static void box_copies() {
    char *a = on_device(4096);
    cudaPitchedPtr box = {a, 64, 64, 8}, own = {host, 64, 64, 8};
    cudaMemcpy3DParms blank = {};
    FINE(copy_box(box, own, {64, 8, 8}));
    FINE(copy_box(box, own, {8, 2, 2}, IN, {56, 6, 6}));
    FINE(copy_box(box, own, {64, 8, 0}));
    FINE(copy_box(box, own, {0, 8, 8}, BAD_KIND));
    FINE(copy_box({a, 64, 0, 8}, own, {64, 8, 8}));
    FINE(copy_box({a, 64, 64, 0}, own, {64, 8, 1}));
    FINE(copy_box({a, 0, 0, 0}, own, {64, 1, 1}));
    WRONG(copy_box(box, own, {64, 9, 1}));
    WRONG(copy_box(box, own, {65, 1, 1}));
    WRONG(copy_box(box, own, {65, 2, 1}));
    WRONG(copy_box(box, own, {64, 9, 2}));
    WRONG(copy_box(box, own, {64, 8, 9}));
    WRONG(copy_box({a, 64, 64, 0}, own, {64, 8, 2}));
    WRONG(copy_box(box, own, {8, 2, 2}, IN, {57, 0, 0}));
    WRONG(copy_box(box, own, {8, 2, 2}, IN, {0, 7, 0}));
    WRONG(copy_box(box, own, {8, 2, 1}, IN, {0, 7, 0}));
    WRONG(copy_box(box, own, {8, 2, 2}, IN, {0, 0, 7}));
    WRONG(copy_box(box, own, {8, 2, 2}, BAD_KIND));
    WRONG(copy_box(box, own, {8, 2, 2}, OUT));
    FINE(copy_box(box, own, {8, 2, 2}, ON_HOST));
    WRONG(copy_box({}, own, {8, 2, 2}));
    WRONG(copy_box(box, {}, {8, 2, 2}));
    FINE(cudaMemcpy3D(&blank));
    WRONG(cudaMemcpy3D(NULL));
    WRONG(cudaMemcpy3DAsync(NULL));

    FINE(cudaMemset3D(box, 0, {64, 8, 8}));
    FINE(cudaMemset3D({}, 0, {64, 0, 8}));
    WRONG(cudaMemset3D({a, 0, 0, 0}, 0, {64, 1, 1}));
    WRONG(cudaMemset3D(box, 0, {64, 9, 1}));
    WRONG(cudaMemset3D(box, 0, {65, 2, 2}));
    WRONG(cudaMemset3D(box, 0, {32, 9, 2}));
    WRONG(cudaMemset3D(box, 0, {64, 8, 9}));
    FINE(cudaMemset3D({a, 0, 64, 1}, 0, {64, 1, 1}));
    FINE(cudaMemset3D({a, 64, 0, 8}, 0, {64, 8, 8}));
    WRONG(cudaMemset3D({a, 64, 64, 0}, 0, {64, 8, 1}));
    WRONG(cudaMemset3D(own, 0, {64, 8, 8}));
    WRONG(cudaMemset3DAsync({}, 0, {1, 1, 1}));

    // A copy that fails has moved nothing.
    memset(host, 1, sizeof host);
    WRONG(copy_box(box, own, {64, 8, 9}));
    cudaMemcpy(host, a, 1, OUT);
    SHOW(host[0]);
}

static void copies() {
    flat_copies();
    symbol_copies();
    row_copies();
    box_copies();
}
