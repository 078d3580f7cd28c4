// Accesses and calls that go where they may not, each with its cure, and correct kernels that come
// close to them.
#include "cases.h"

#include <cooperative_groups.h>
#include <mma.h>

namespace wmma = nvcuda::wmma;

// Rows of declared arrays

__global__ void sides_swapped(int *out) {
    __shared__ int tile[CURED ? 8 : 32][CURED ? 32 : 8];
    int x = threadIdx.x, y = threadIdx.y;
    tile[y][x] = 100 * y + x; // FAULT out-of-bounds: the order in which they are indexed
    __syncthreads();
    out[y * 32 + x] = tile[y][31 - x];
}
CASE(sides_swapped) {
    int *out = unset(256);
    sides_swapped<<<1, dim3(32, 8)>>>(out);
    RESULT(fetch(out, 32) == 131);
}

__global__ void no_halo(int *out) {
    __shared__ int tile[4][8 + CURED];
    int x = threadIdx.x, y = threadIdx.y;
    for (int column = x; column < 8 + CURED; column += 8)
        tile[y][column] = column;
    __syncthreads();
    out[y * 8 + x] = tile[y][x + 1] - tile[y][x]; // FAULT out-of-bounds: reads tile[0][8]
}
CASE(no_halo) {
    int *out = unset(32);
    no_halo<<<1, dim3(8, 4)>>>(out);
    RESULT(fetch(out, 7) == 1);
}

__global__ void constant_column(int *out) {
    __shared__ int tile[5][8 + CURED];
    tile[threadIdx.x][0] = 1;
    __syncthreads();
#pragma nv_diag_suppress 175
    tile[threadIdx.x][8] = 2; // FAULT out-of-bounds: halo
    __syncthreads();
    out[threadIdx.x] = tile[threadIdx.x][0];
}
CASE(constant_column) {
    int *out = unset(4);
    constant_column<<<1, 4>>>(out);
    RESULT(fetch(out, 1) == 1);
}

__constant__ int weights[3][3] = {{1, 2, 3}, {4, 5, 6}, {7, 8, 9}};
__global__ void before_row(int *out) {
    for (int dx = -1; dx <= 1; dx++)
        *out += weights[1][dx + CURED]; // FAULT out-of-bounds: reads weights[1][-1]
}
CASE(before_row) {
    int *out = zeros(1);
    before_row<<<1, 1>>>(out);
    RESULT(fetch(out) == 15);
}

__device__ int cube[4][CURED ? 3 : 2][4];
__global__ void middle_index(int *out) {
    cube[threadIdx.z][threadIdx.y][threadIdx.x] = threadIdx.y; // FAULT out-of-bounds: writes cube[0][2]
    __syncthreads();
    if (threadIdx.x + threadIdx.y + threadIdx.z == 0)
        *out = cube[1][0][0];
}
CASE(middle_index) {
    int *out = unset(1);
    middle_index<<<1, dim3(4, 3, 2)>>>(out);
    RESULT(fetch(out) == 0);
}

__device__ int trace_of(int m[][4], int n) {
    int sum = 0;
    for (int i = 0; i < 3; i++)
        sum += m[i][n - i]; // FAULT out-of-bounds: reads m[0][4]
    return sum;
}
__global__ void local_rows(int *out, int n) {
    int m[4][4] = {{0, 0, 0, 1}, {0, 0, 1, 0}, {0, 1, 0, 0}};
    *out = trace_of(m, n);
}
CASE(local_rows) {
    int *out = unset(1);
    local_rows<<<1, 1>>>(out, CURED ? 3 : 4);
    RESULT(fetch(out) == 3);
}

__global__ void bin_past_row(int *out) {
    __shared__ int bins[3][8 + CURED];
    if (threadIdx.x < sizeof bins / sizeof(int))
        (&bins[0][0])[threadIdx.x] = 0;
    __syncthreads();
    atomicAdd(&bins[threadIdx.x / 32][threadIdx.x % 9], 1); // FAULT out-of-bounds: updates bins[0][8]
    __syncthreads();
    out[threadIdx.x] = bins[1][0];
}
CASE(bin_past_row) {
    int *out = unset(64);
    bin_past_row<<<1, 64>>>(out);
    RESULT(fetch(out) == 4);
}

struct Body {
    int id;
    float position[3];
    float mass;
};
__global__ void member_array(Body *bodies, int axes) {
    for (int axis = 0; axis < axes; axis++)
        bodies[threadIdx.x].position[axis] = 1; // FAULT out-of-bounds: writes position[3]
}
CASE(member_array) {
    Body *bodies = zeros<Body>(4);
    member_array<<<1, 4>>>(bodies, CURED ? 3 : 4);
    RESULT(fetch(bodies).mass == 0);
}

__global__ void local_struct(float *out, int axis) {
    Body body = {};
    body.position[axis] = 1; // FAULT out-of-bounds: writes position[3]
    *out = body.mass;
}
CASE(local_struct) {
    float *out = unset<float>(1);
    local_struct<<<1, 1>>>(out, CURED ? 2 : 3);
    RESULT(fetch(out) == 0);
}

__device__ __forceinline__ void clear(float *cells, int count) { for (int i = threadIdx.x; i < count; i += 32) cells[i] = 0; }
__global__ void flat_pointers(float *out) {
    __shared__ __align__(16) float tile[8][12];
    __shared__ __align__(16) float layers[2][4][8];
    int t = threadIdx.x;
    float *all = tile[0], *lower = tile[t / 32 + 4];
    for (int i = t; i < 96; i += 32) {
        (&tile[0][0])[i] = 1;
        *(&tile[0][0] + i) += 1;
        ((float *)tile)[i] += 1;
        all[i] += 1;
    }
    __syncthreads();
    lower[t] += lower[t] - 3;
    __syncthreads();
    for (int i = t % 16; i < 48; i += 16) // each half of the warp has four rows
        (&tile[t / 16 * 4][0])[i] += 1;
    __syncthreads();
    (&tile[1][0])[t] += 1;
    __syncthreads();
    if (t < 24)
        ((float4 *)tile)[t].x += ((float4 *)tile[t / 3])[t % 3].y + ((float4 *)&tile[t / 3][t % 3 * 4])->z;
    for (int layer = 0; layer < 2; layer++) {
        clear(layers[layer][0], 32);
        ((float *)layers[layer])[t] += 1;
        (&layers[layer][0][0])[t] += 1;
    }
    __syncthreads();

    float sum = layers[t % 2][t % 4][t % 8] + ((float(*)[24])tile)[t % 4][t % 24];
    for (float *cell = tile[t % 8], *end = &tile[t % 8][12]; cell < end; cell++)
        sum += *cell;
    int width = 12 + t / 32;
    out[t] = sum + (&tile[t % 8][width])[-1] + *(tile[t % 8] + width - 1) + *(*(tile + t % 4 + 1) + 2);
}
CASE(flat_pointers) { flat_pointers<<<1, 32>>>(unset<float>(32)); }

struct Filter {
    float taps[3][3];
    float bias[2];
    float scale;
};
__global__ void halos_and_members(const Filter *filter, float *out) {
    __shared__ float tile[2][4 + 2][8 + 2 + 1];
    __shared__ Filter near;
    int x = threadIdx.x, y = threadIdx.y, t = y * 8 + x;
    for (int i = t; i < 60; i += 32)
        tile[0][i / 10][i % 10] = i;
    if (t < sizeof near / sizeof(float))
        ((float *)&near)[t] = ((const float *)filter)[t];
    __syncthreads();

    float sum = near.bias[x % 2];
    for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++)
            sum += near.taps[dy + 1][dx + 1] * tile[0][y + 1 + dy][x + 1 + dx];
    tile[1][y][x] = sum;
    out[t] = tile[1][y][x] + (&near.taps[0][0])[t % 9];
}
CASE(halos_and_members) { halos_and_members<<<1, dim3(8, 4)>>>(zeros<Filter>(1), unset<float>(32)); }

struct Record {
    char name[8];
    float scores[60];
};
struct Entry {
    int key;
    Record record;
};
__global__ void whole_members(Entry *entries, Record *records) {
    __shared__ char text[8][16];
    memset(text[2 * THREAD], 0, 20);
    Record record = entries[THREAD].record;
    record.name[THREAD] = text[2 * THREAD + 1][0];
    records[THREAD] = record;
    Entry copy = entries[THREAD];
    records[THREAD].scores[0] = copy.record.scores[THREAD] + copy.record.scores[9] + entries->record.scores[THREAD + 9];
    __syncthreads();
    memset(&entries[THREAD].record, 1, sizeof(Record));
}
CASE(whole_members) { whole_members<<<1, 4>>>(zeros<Entry>(4), unset<Record>(4)); }

// Local variables

struct Powers {
#if CURED
    float of[4];
#else
    float *of;
#endif
};
__device__ Powers powers(float x) {
    float v[4] = {1, x, x * x, x * x * x};
#if CURED
    return {{v[0], v[1], v[2], v[3]}};
#else
    return {v};
#endif
}
__global__ void dangling_array(float *out) {
    Powers a = powers(2), b = powers(3);
    out[THREAD] = a.of[THREAD % 4] + b.of[THREAD % 4]; // FAULT out-of-bounds: reads v[0]
}
CASE(dangling_array) {
    float *out = unset<float>(32);
    dangling_array<<<1, 32>>>(out);
    float fourth = fetch(out, 3);
    RESULT(fourth == 35);
}

__device__ int read_through(const int *pointer) {
    return *pointer; // FAULT out-of-bounds: reads doubled on
}
__device__ void twice(int x, int **result) {
    int doubled = 2 * x;
    read_through(&doubled);
    if (CURED)
        **result = doubled;
    else
        *result = &doubled;
}
__global__ void dangling_scalar(int *out) {
    int room = 0, *result = &room;
    twice(THREAD, &result);
    out[THREAD] = read_through(result);
}
CASE(dangling_scalar) {
    int *out = unset(32);
    dangling_scalar<<<1, 32>>>(out);
    RESULT(fetch(out, 3) == 6);
}

__device__ __forceinline__ float *multiples(float x, float *room) {
    float own[4], *row = CURED ? room : own;
    for (int i = 0; i < 4; i++)
        row[i] = x * i;
    return row;
}
__global__ void dangling_inlined(float *out) {
    float room[4], *row = multiples(2, room);
    out[THREAD] = row[THREAD % 4]; // FAULT out-of-bounds: or in the caller
}
CASE(dangling_inlined) {
    float *out = unset<float>(32);
    dangling_inlined<<<1, 32>>>(out);
    float fourth = fetch(out, 3);
    RESULT(fourth == 6);
}

__global__ void closed_scope(int *out, bool has_weights) {
    int outer[4] = {1, 2, 3, 4}, *weights = out;
    if (has_weights) {
        int inner[4] = {1, 2, 3, 4};
        weights = CURED ? outer : inner;
    }
    out[THREAD] = weights[THREAD]; // FAULT out-of-bounds: outside those braces
}
CASE(closed_scope) {
    int *out = zeros(4);
    closed_scope<<<1, 4>>>(out, true);
    RESULT(fetch(out, 3) == 4);
}

struct Window {
    int cells[80];
};
__device__ void add_into(int *sum, const int *cells) { *sum += cells[THREAD % 4]; }
__device__ __forceinline__ Window window_of(int x) {
    int cells[80] = {x};
    Window window;
    memcpy(window.cells, cells, sizeof cells);
    return window;
}
__device__ __forceinline__ int first_above(int limit) {
    const int steps[] = {1, 2, 4, 8};
    for (int step : steps)
        if (step > limit)
            return step;
    return steps[limit % 4];
}
__global__ void open_scopes(int *out, int n) {
    int sum = window_of(n).cells[THREAD] + first_above(THREAD) + first_above(n);
    for (int i = 0; i < n; i++) {
        int cells[64] = {}, *end = cells + 4;
        if (i == 1)
            continue;
        auto put = [&](int at) { end[-at] = i; };
        put(1);
        switch (i) {
        case 2: {
            Window both[2] = {window_of(i), window_of(n)};
            sum += both[THREAD % 2].cells[0];
            break;
        }
        default:
            while (end > cells)
                sum += *--end;
        }
        add_into(&sum, cells);
    }
    {
        int last[4] = {n, n, n, n};
        add_into(&sum, last);
    }
    out[THREAD] = sum;
}
CASE(open_scopes) { open_scopes<<<1, 32>>>(unset(32), 4); }

__device__ __forceinline__ int neighbours(int last) {
    int first[4], second[4] = {5, 5, 5, 5};
    for (int i = 0; i <= last; i++)
        first[i] = 1; // FAULT out-of-bounds: writes first[4]
    return first[last % 4] + second[last % 4];
}
__global__ void inlined_arrays(int *out, int last) { *out = neighbours(last) + neighbours(last - 1); }
CASE(inlined_arrays) {
    int *out = unset(1);
    inlined_arrays<<<1, 1>>>(out, CURED ? 3 : 4);
    RESULT(fetch(out) == 12);
}

__device__ int nested_sum(const int *outer, int depth, int last) {
    int first[4] = {}, second[4] = {1, 1, 1, 1};
    first[last] = outer[0]; // FAULT out-of-bounds: writes first[4]
    return first[depth] + (depth ? nested_sum(second, depth - 1, last) : 0);
}
__global__ void recursive_arrays(int *out, int last) { *out = nested_sum(out, 3, last); }
CASE(recursive_arrays) {
    int *out = zeros(1);
    recursive_arrays<<<1, 1>>>(out, CURED ? 3 : 4);
    RESULT(fetch(out) == 0);
}

// The kernels' heap

__global__ void block_overrun(int *out, int n) {
    int *a = (int *)malloc(CURED ? n * sizeof(int) : n), *b = (int *)malloc(n * sizeof(int));
    b[0] = 7;
    for (int i = 0; i < n; i++)
        a[i] = i; // FAULT out-of-bounds: sizeof
    out[THREAD] = b[0];
    free(a);
    free(b);
}
CASE(block_overrun) {
    int *out = unset(4);
    block_overrun<<<1, 4>>>(out, 40);
    RESULT(fetch(out, 3) == 7);
}

__global__ void make_lists(int **lists) {
    lists[THREAD] = new int[3];
    lists[THREAD][2] = THREAD;
}
__global__ void use_after_free(int **lists, int *out) {
    int *list = lists[THREAD];
    if (!CURED)
        delete[] list;
    lists[THREAD] = new int[3]();
    out[THREAD] = list[2]; // FAULT out-of-bounds: Move the free
    if (CURED)
        delete[] list;
}
CASE(use_after_free) {
    int **lists = unset<int *>(64), *out = unset(64);
    make_lists<<<2, 32>>>(lists);
    use_after_free<<<2, 32>>>(lists, out);
    RESULT(fetch(out, 40) == 40);
}

__global__ void unset_block(int *out) {
    int *bins = CURED ? new int[4]() : new int[4];
    bins[out[THREAD]]++; // FAULT uninitialized-read: fill the block
    out[THREAD] = bins[0];
    delete[] bins;
}
CASE(unset_block) {
    int *out = zeros(4);
    unset_block<<<1, 4>>>(out);
    RESULT(fetch(out) == 1);
}

__global__ void double_free(int *out) {
    __shared__ int *block;
    if (threadIdx.x == 0)
        block = new int(5);
    __syncthreads();
    out[THREAD] = *block;
    for (int turn = 0; turn < (CURED ? 1 : 2); turn++) {
        __syncthreads();
        if (threadIdx.x == turn)
            delete block; // FAULT out-of-bounds: just once
    }
}
CASE(double_free) {
    int *out = unset(32);
    double_free<<<1, 32>>>(out);
    RESULT(fetch(out, 9) == 5);
}

__global__ void moved_pointer(int **kept, int n) {
    int *start = *kept = (int *)malloc(n * sizeof(int)), *end = start;
    while (end < start + n)
        *end++ = 0;
    free(CURED ? start : end); // FAULT out-of-bounds: the very pointer
}
CASE(moved_pointer) {
    moved_pointer<<<1, 1>>>(unset<int *>(1), 5);
    RESULT(cudaDeviceSynchronize() == cudaSuccess);
}

__global__ void full_heap(char **blocks) {
    blocks[THREAD] = (char *)malloc(500000);
    blocks[THREAD][0] = 1; // FAULT out-of-bounds: cudaLimitMallocHeapSize
}
CASE(full_heap) {
    if (CURED)
        cudaDeviceSetLimit(cudaLimitMallocHeapSize, 16 << 20);
    full_heap<<<1, 14>>>(unset<char *>(14));
    RESULT(cudaDeviceSynchronize() == cudaSuccess);
}

__global__ void count_blocks(int *count, size_t size) {
    void **list = NULL;
    for (*count = 0; void **block = (void **)malloc(size); ++*count) {
        *block = list;
        list = block;
    }
    while (list) {
        void **next = (void **)*list;
        free(list);
        list = next;
    }
}
// An H200 had room for these numbers of blocks.
CASE(capacity) {
    const int counts[][2] = {{4096, 1888}, {20000, 314}, {100000, 78}, {500000, 13}, {1 << 20, 6}, {8000000, 0}};
    for (auto [size, expected] : counts) {
        cudaDeviceReset();
        int *count = unset(1);
        count_blocks<<<1, 1>>>(count, size);
        require(abs(fetch(count) - expected) <= expected / 100);
    }
}

// Pitched buffers

const int WIDTH = 50, HEIGHT = 8, ROW = WIDTH * sizeof(float);
static size_t pitch;
static float picture[HEIGHT][WIDTH];

static float *pitched() {
    float *image;
    cudaMallocPitch(&image, &pitch, ROW, HEIGHT);
    return image;
}

static float *uploaded(float *image = pitched()) {
    for (int i = 0; i < WIDTH * HEIGHT; i++)
        picture[i / WIDTH][i % WIDTH] = i;
    cudaMemcpy2D(image, pitch, picture, ROW, ROW, HEIGHT, cudaMemcpyHostToDevice);
    return image;
}

static float last_pixel(const float *image) {
    cudaMemcpy2D(picture, ROW, image, pitch, ROW, HEIGHT, cudaMemcpyDeviceToHost);
    return picture[HEIGHT - 1][WIDTH - 1];
}

__device__ float *row_of(float *image, size_t pitch) { return (float *)((char *)image + blockIdx.x * pitch); }

__global__ void brighten(float *image, size_t pitch) {
    float *row = CURED ? row_of(image, pitch) : image + blockIdx.x * WIDTH;
    row[threadIdx.x] += 1; // FAULT out-of-bounds: by the pitch
}
CASE(pitch_ignored) {
    float *image = uploaded();
    brighten<<<HEIGHT, WIDTH>>>(image, pitch);
    float last = last_pixel(image);
    RESULT(last == 400);
}

__global__ void sum_pixels(float *image, size_t pitch, float *sum) {
    atomicAdd(sum, row_of(image, pitch)[threadIdx.x]); // FAULT out-of-bounds: by the pitch
}
CASE(pitch_ignored_after_memset) {
    float *image = pitched(), *sum = zeros<float>(1);
    cudaMemset(image, 0, pitch * HEIGHT);
    sum_pixels<<<HEIGHT, WIDTH>>>(uploaded(image), CURED ? pitch : ROW, sum);
    RESULT(fetch(sum) == 399 * 200);
}

__global__ void paint(float *image, size_t pitch) {
    row_of(image, pitch)[threadIdx.x] = 3; // FAULT out-of-bounds: by the pitch
}
CASE(packed_output) {
    float *image = pitched();
    paint<<<HEIGHT, WIDTH>>>(image, CURED ? pitch : ROW);
    float last = last_pixel(image);
    RESULT(last == 3);
}

__global__ void paint_inside(float *image, size_t pitch) {
    if (blockIdx.x > 0 && threadIdx.x > 0)
        row_of(image, pitch)[threadIdx.x] = 3; // WARN out-of-bounds: by the pitch
}
CASE(packed_stencil) {
    float *image = uploaded();
    paint_inside<<<HEIGHT - 1, WIDTH - 1>>>(image, CURED ? pitch : ROW);
    last_pixel(image);
    RESULT(picture[6][48] == 3 && picture[0][0] == 0);
}

__global__ void double_pixels(float *image, size_t pitch) {
    row_of(image, pitch)[threadIdx.x] *= 2; // FAULT uninitialized-read: cudaMemcpy2D
}
CASE(packed_copy_in) {
    float *image = CURED ? uploaded() : pitched();
    if (!CURED)
        cudaMemcpy(image, picture, sizeof picture, cudaMemcpyHostToDevice);
    double_pixels<<<HEIGHT, WIDTH>>>(image, pitch);
    RESULT(last_pixel(image) == 798);
}

CASE(packed_copy_out) {
    float *image = uploaded();
    if (!CURED)
        cudaMemcpy(picture, image, sizeof picture, cudaMemcpyDeviceToHost); // WARN suspect-call: cudaMemcpy2D
    RESULT(last_pixel(image) == 399);
}

__global__ void pitch_in_elements(float *image, size_t pitch) {
    (CURED ? row_of(image, pitch) : image + blockIdx.x * pitch)[threadIdx.x] = 1; // FAULT out-of-bounds: pitch is in bytes
}
CASE(pitch_in_elements) {
    float *image = pitched();
    pitch_in_elements<<<HEIGHT, WIDTH>>>(image, pitch);
    RESULT(last_pixel(image) == 1);
}

__global__ void clamp_all(float *image) {
    if (image[THREAD] > 10)
        image[THREAD] = 10;
    image[THREAD] += 1;
}
__global__ void whole_vectors(float *in, float *out, size_t pitch) {
    float4 v = ((float4 *)row_of(in, pitch))[threadIdx.x];
    ((float4 *)row_of(out, pitch))[threadIdx.x] = make_float4(2 * v.x, 2 * v.y, 2 * v.z, 2 * v.w);
}
__global__ void dropped_lanes(float *in, size_t pitch, float *sums) {
    float4 v = ((float4 *)row_of(in, pitch))[threadIdx.x];
    sums[THREAD] = v.x + v.y + (4 * threadIdx.x + 2 < WIDTH ? v.z + v.w : 0);
}
CASE(padding_on_purpose) {
    float *image = uploaded(), *out = pitched();
    clamp_all<<<HEIGHT, pitch / sizeof(float)>>>(image);
    require(last_pixel(image) == 11);
    whole_vectors<<<HEIGHT, 13>>>(uploaded(), out, pitch);
    require(last_pixel(out) == 798);
    dropped_lanes<<<HEIGHT, 13>>>(uploaded(), pitch, unset<float>(HEIGHT * 13));

    // A buffer may also be flat memory throughout.
    cudaMemcpy(image, picture, sizeof picture, cudaMemcpyHostToDevice);
    clamp_all<<<HEIGHT, WIDTH>>>(image);
    cudaMemcpy(picture, image, sizeof picture, cudaMemcpyDeviceToHost);
    require(picture[HEIGHT - 1][WIDTH - 1] == 11);
}

// The stack

__device__ __noinline__ float bounce(const float *from, int depth) {
    float ray[16];
    for (int k = 0; k < 16; k++)
        ray[k] = from[(k + depth) % 16] + 1;
    return depth ? bounce(ray, depth - 1) + ray[depth % 16] : 0; // FAULT stack-overflow: cudaLimitStackSize
}
__global__ void shade(float *out, int depth) { *out = bounce(out, depth); }
CASE(deep_recursion) {
    float *out = zeros<float>(16);
    if (CURED)
        cudaDeviceSetLimit(cudaLimitStackSize, 16384);
    shade<<<1, 1>>>(out, 50);
    RESULT(fetch(out) == 50 * 51 / 2);
}

__device__ __noinline__ unsigned walk(unsigned n) { return n ? (walk(n - 1) * 3) ^ n : 1; }
__global__ void start_walk(unsigned *out, unsigned n) { out[THREAD] = walk(n); }
CASE(limit_raised_between_launches) {
    unsigned *out = unset<unsigned>(32), expected = 1;
    start_walk<<<1, 32>>>(out, 20);
    cudaDeviceSetLimit(cudaLimitStackSize, 65536);
    start_walk<<<1, 2>>>(out, 1200);
    for (unsigned n = 1; n <= 1200; n++)
        expected = (expected * 3) ^ n;
    require(fetch(out) == expected);
}

__global__ void short_walks(unsigned *out) { out[THREAD] = walk(THREAD); }
CASE(recursion_that_just_fits) { short_walks<<<1, 60>>>(unset<unsigned>(60)); }

struct Layer {
    Layer *next;
    __device__ virtual float shade(const float *, int) { return 0; }
};
struct Glass : Layer {
    __device__ float shade(const float *from, int depth) override {
        float ray[16];
        for (int k = 0; k < 16; k++)
            ray[k] = from[(k + depth) % 16] + 1;
        return depth ? next->shade(ray, depth - 1) + ray[depth % 16] : 0; // FAULT stack-overflow: cudaLimitStackSize
    }
};
__global__ void shade_layers(float *out, int depth) {
    Layer *top = depth ? new Glass : new Layer;
    top->next = top;
    *out = top->shade(out, depth);
}
CASE(deep_virtual_calls) {
    float *out = zeros<float>(16);
    if (CURED)
        cudaDeviceSetLimit(cudaLimitStackSize, 16384);
    shade_layers<<<1, 1>>>(out, 50);
    RESULT(fetch(out) == 50 * 51 / 2);
}

// The driver raises the limit for a large frame, and leaves it there for later kernels.
__global__ void large_frame(float *out, int n) {
    float cells[2000];
    for (int i = 0; i < n; i++)
        cells[i] = out[0] + i;
    *out = cells[n / 2];
}
CASE(limit_raised_by_the_driver) {
    size_t limit = 0;
    large_frame<<<1, 1>>>(zeros<float>(1), 10);
    cudaDeviceSynchronize();
    cudaDeviceGetLimit(&limit, cudaLimitStackSize);
    require(limit == 8000);
    shade<<<1, 1>>>(zeros<float>(16), 30);
}

// Alignment

__global__ void matrix_rows(unsigned *out) {
    __shared__ __align__(16) unsigned short tile[8][8 + (CURED ? 8 : 2)];
    for (int i = threadIdx.x; i < 64; i += 32)
        tile[i / 8][i % 8] = i;
    __syncthreads();
    unsigned cells, at = __cvta_generic_to_shared(tile[threadIdx.x % 8]);
    asm volatile("ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%0}, [%1];" : "=r"(cells) : "r"(at)); // FAULT misaligned: multiples of 8 halves
    out[threadIdx.x] = cells;
}
CASE(matrix_rows) {
    unsigned *out = unset<unsigned>(32);
    matrix_rows<<<1, 32>>>(out);
    RESULT(fetch(out, 4) == (9 << 16 | 8));
}

__global__ void odd_stride(float *out) {
    const int STRIDE = 16 + (CURED ? 8 : 1);
    __shared__ __align__(32) half tile[16][STRIDE];
    for (int i = threadIdx.x; i < 256; i += 32)
        tile[i / 16][i % 16] = 1.f;
    __syncthreads();
    wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> a;
    wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::row_major> b;
    wmma::fragment<wmma::accumulator, 16, 16, 16, float> c;
    wmma::fill_fragment(c, 0.f);
    wmma::load_matrix_sync(a, &tile[0][0], STRIDE); // FAULT misaligned: stride
    wmma::load_matrix_sync(b, &tile[0][0], STRIDE);
    wmma::mma_sync(c, a, b, c);
    wmma::store_matrix_sync(out, c, 16, wmma::mem_row_major);
}
CASE(odd_stride) {
    float *out = unset<float>(256);
    odd_stride<<<1, 32>>>(out);
    RESULT(fetch(out, 255) == 16);
}

__global__ void even_stride(float *out, int stride) {
    wmma::fragment<wmma::accumulator, 16, 16, 16, float> c;
    wmma::fill_fragment(c, 2.f);
    wmma::store_matrix_sync(out, c, stride, wmma::mem_row_major); // WARN misaligned: 4 floats
}
CASE(even_stride) {
    float *out = zeros<float>(16 * 20);
    even_stride<<<1, 32>>>(out, CURED ? 20 : 18);
    RESULT(fetch(out, 20) == 2);
}

__global__ void padded_async_copy(const float *in, float *out) {
    __shared__ __align__(16) float tile[32][4 + (CURED ? 4 : 1)];
    unsigned to = __cvta_generic_to_shared(tile[threadIdx.x]);
    asm volatile("cp.async.ca.shared.global [%0], [%1], 16;" ::"r"(to), "l"(in + 4 * threadIdx.x)); // FAULT misaligned: multiples of 16 bytes
    asm volatile("cp.async.wait_all;" ::: "memory");
    out[threadIdx.x] = tile[threadIdx.x][3] + 1;
}
CASE(padded_async_copy) {
    float *out = unset<float>(32);
    padded_async_copy<<<1, 32>>>(zeros<float>(128), out);
    RESULT(fetch(out, 31) == 1);
}

// Bank conflicts, where the padding that cures them must keep the accesses aligned

__global__ void conflicts(float *out) {
    __shared__ __align__(32) half factors[16][64 + CURED * 8];
    __shared__ __align__(32) float sums[16][32 + CURED * 8];
    __shared__ float4 vectors[32][8 + CURED];
    for (int row = 0; row < 16; row++)
        factors[row][threadIdx.x] = 1.f;
    __syncwarp();
    wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> a;
    wmma::fragment<wmma::accumulator, 16, 16, 16, float> c;
    wmma::load_matrix_sync(a, factors[0], 64 + CURED * 8); // PAD 16 bytes
    wmma::fill_fragment(c, a.x[0]);
    wmma::store_matrix_sync(sums[0], c, 32 + CURED * 8, wmma::mem_row_major); // PAD 32 bytes
    __syncwarp();
    vectors[threadIdx.x][0] = make_float4(sums[0][threadIdx.x % 16], 0, 0, 0); // PAD 16 bytes
    __syncwarp();
    out[threadIdx.x] = vectors[0][0].x;
}
CASE(conflicts) {
    float *out = unset<float>(32);
    conflicts<<<1, 32>>>(out);
    require(fetch(out) == 1);
}

// Calls

struct Shape {
    __host__ __device__ virtual float area() const { return 0; }
};
struct Square : Shape {
    float side = 3;
    __host__ __device__ float area() const override { return side * side; }
};
__global__ void construct(Square *room) { new (room) Square; }
__global__ void measure(const Shape *shape, float *out) {
    *out = shape->area(); // FAULT out-of-bounds: construct it in a kernel
}
CASE(object_from_host) {
    Square square, *copy = unset<Square>(1);
    float *out = unset<float>(1);
    if (CURED)
        construct<<<1, 1>>>(copy);
    else
        cudaMemcpy((void *)copy, (void *)&square, sizeof square, cudaMemcpyHostToDevice);
    measure<<<1, 1>>>(copy, out);
    RESULT(fetch(out) == 9);
}

typedef int (*Function)(int);
__host__ __device__ int successor(int x) { return x + 1; }
__device__ Function device_successor = successor;
__global__ void apply(Function function, int *out) {
    *out = function(4); // FAULT failed-assert: cudaMemcpyFromSymbol
}
CASE(function_from_host) {
    Function function = successor;
    int *out = unset(1);
    if (CURED)
        cudaMemcpyFromSymbol(&function, device_successor, sizeof function);
    apply<<<1, 1>>>(function, out);
    RESULT(fetch(out) == 5);
}

__device__ void wait_for_grid() {
    cooperative_groups::this_grid().sync(); // FAULT failed-assert: cudaLaunchCooperativeKernel
}
__global__ void reverse(int *a, int *b) {
    a[THREAD] = THREAD;
    wait_for_grid();
    b[THREAD] = a[63 - THREAD];
}
CASE(plain_launch) {
    int *a = unset(64), *b = unset(64);
    void *arguments[] = {&a, &b};
    if (CURED)
        cudaLaunchCooperativeKernel((void *)reverse, 2, 32, arguments);
    else
        reverse<<<2, 32>>>(a, b);
    RESULT(fetch(b) == 63);
}
