// The common algorithms of CUB: for a device, a block and a warp. Each gives the host's result, and
// no finding.
#include "algorithms.h"

#include <cub/cub.cuh>

// Calls an algorithm twice: to learn how much storage it needs, and then with that storage.
#define WITH_STORAGE(algorithm, ...) \
    do { \
        void *storage = NULL; \
        size_t bytes = 0; \
        algorithm(storage, bytes, __VA_ARGS__); \
        cudaMalloc(&storage, bytes); \
        algorithm(storage, bytes, __VA_ARGS__); \
        cudaFree(storage); \
    } while (0)

ALGORITHM(reduce) {
    Ints values = mixed(n, 1000);
    Array<> in(values), out(1);
    WITH_STORAGE(cub::DeviceReduce::Sum, in.begin, out.begin, n);
    require(out.all()[0] == sum(values));
}

ALGORITHM(scan) {
    Ints values = mixed(n, 100);
    Array<> in(values), out(n);
    WITH_STORAGE(cub::DeviceScan::ExclusiveSum, in.begin, out.begin, n);
    require(out.all() == sums_before(values));
}

// A sum that is too wide to share a word with its tile's status is handed on in another way.
struct Sums {
    long long plain, squares;
    __host__ __device__ Sums operator+(Sums other) const {
        return {plain + other.plain, squares + other.squares};
    }
};

ALGORITHM(wide_scan) {
    std::vector<Sums> values(n, Sums{2, 4});
    Array<Sums> in(values), out(n);
    WITH_STORAGE(cub::DeviceScan::InclusiveSum, in.begin, out.begin, n);
    Sums last = out.all().back();
    require(last.plain == 2 * n && last.squares == 4 * n);
}

ALGORITHM(radix_sort) {
    Ints values = mixed(n, 1 << 16);
    Array<> in(values), out(n);
    WITH_STORAGE(cub::DeviceRadixSort::SortKeysDescending, in.begin, out.begin, n, 0, 16);
    require(out.all() == sorted(values, std::greater<int>()));
}

ALGORITHM(select) {
    Ints values = mixed(n, 1000);
    Array<> in(values), out(n), count(1);
    WITH_STORAGE(cub::DeviceSelect::If, in.begin, out.begin, count.begin, n, IsOdd());
    require(out.first(count.all()[0]) == those(values, IsOdd()));
}

ALGORITHM(histogram) {
    for (int bins : {50, 1000}) { // Only a few bins are counted in shared memory.
        Ints values = mixed(n, 1000), counts(bins);
        for (int value : values)
            counts[value * bins / 1000]++;
        Array<> in(values), out(bins);
        WITH_STORAGE(cub::DeviceHistogram::HistogramEven, in.begin, out.begin, bins + 1, 0, 1000, n);
        require(out.all() == counts);
    }
}

ALGORITHM(run_lengths) {
    Ints values = sorted(mixed(n, 300));
    Array<> in(values), keys(n), lengths(n), count(1);
    WITH_STORAGE(cub::DeviceRunLengthEncode::Encode, in.begin, keys.begin, lengths.begin,
                 count.begin, n);
    require(keys.first(count.all()[0]) == distinct(values));
    require(lengths.first(count.all()[0]) == sums_of_runs(values, Ints(n, 1)));
}

ALGORITHM(segments) {
    const int segments = 4;
    Ints values = mixed(n, 256), starts = {0, 3, 3, n / 5, n}, sums, in_order = values;
    for (int i = 0; i < segments; i++) {
        sums.push_back(std::accumulate(&values[starts[i]], values.data() + starts[i + 1], 0));
        std::sort(&in_order[starts[i]], in_order.data() + starts[i + 1]);
    }

    Array<> in(values), offsets(starts), out(n);
    WITH_STORAGE(cub::DeviceSegmentedReduce::Sum, in.begin, out.begin, segments, offsets.begin,
                 offsets.begin + 1);
    require(out.first(segments) == sums);
    WITH_STORAGE(cub::DeviceSegmentedRadixSort::SortKeys, in.begin, out.begin, n, segments,
                 offsets.begin, offsets.begin + 1, 0, 8);
    require(out.all() == in_order);
}

enum { THREADS = 64, ITEMS = 4, TILE = THREADS * ITEMS };

// Sums, scans and sorts the first `count` values of one tile.
__global__ void in_block(const int *in, int count, int *total, int *scanned, int *in_order) {
    using Load = cub::BlockLoad<int, THREADS, ITEMS, cub::BLOCK_LOAD_WARP_TRANSPOSE>;
    using Store = cub::BlockStore<int, THREADS, ITEMS, cub::BLOCK_STORE_TRANSPOSE>;
    using Reduce = cub::BlockReduce<int, THREADS>;
    using Scan = cub::BlockScan<int, THREADS>;
    using Sort = cub::BlockRadixSort<int, THREADS, ITEMS>;
    __shared__ union {
        Load::TempStorage load;
        Store::TempStorage store;
        Reduce::TempStorage reduce;
        Scan::TempStorage scan;
        Sort::TempStorage sort;
    } storage;

    int items[ITEMS], sums[ITEMS];
    Load(storage.load).Load(in, items, count, 0);
    __syncthreads();
    int all = Reduce(storage.reduce).Sum(items);
    if (threadIdx.x == 0)
        *total = all;
    __syncthreads();
    Scan(storage.scan).ExclusiveSum(items, sums);
    __syncthreads();
    Store(storage.store).Store(scanned, sums, count);
    __syncthreads();
    Sort(storage.sort).SortDescending(items);
    __syncthreads();
    Store(storage.store).Store(in_order, items, count);
}

ALGORITHM(block) {
    int count = std::min<int>(n, TILE);
    Ints values = mixed(count, 1000);
    Array<> in(values), total(1), scanned(count), in_order(count);
    in_block<<<1, THREADS>>>(in.begin, count, total.begin, scanned.begin, in_order.begin);
    require(total.all()[0] == sum(values) && scanned.all() == sums_before(values));
    require(in_order.all() == sorted(values, std::greater<int>()));
}

// A warp whose size is a power of two uses shuffles, and any other uses shared memory.
template <int LANES> __global__ void in_warp(const int *in, int *total, int *scanned) {
    __shared__ typename cub::WarpReduce<int, LANES>::TempStorage for_sum;
    __shared__ typename cub::WarpScan<int, LANES>::TempStorage for_scan;
    int all = cub::WarpReduce<int, LANES>(for_sum).Sum(in[threadIdx.x]);
    if (threadIdx.x == 0)
        *total = all;
    cub::WarpScan<int, LANES>(for_scan).InclusiveSum(in[threadIdx.x], scanned[threadIdx.x]);
}

template <int LANES> static void try_warp() {
    Ints values = mixed(LANES, 1000);
    Array<> in(values), total(1), scanned(LANES);
    in_warp<LANES><<<1, LANES>>>(in.begin, total.begin, scanned.begin);
    require(total.all()[0] == sum(values) && scanned.all() == sums_through(values));
}

ALGORITHM(warp) {
    try_warp<32>();
    try_warp<20>();
}

ALGORITHM(misuse_overlapping_scan) {
    Array<> in(mixed(n + 1, 100));
    WITH_STORAGE(cub::DeviceScan::ExclusiveSum, in.begin, in.begin + 1, n);
}

ALGORITHM(misuse_shared_storage) {
    size_t bytes = 1 << 16;
    Array<> in(mixed(n, 100)), out(2 * n), storage(bytes);
    for (int i = 0; i < 2; i++) {
        cudaStream_t stream;
        cudaStreamCreate(&stream);
        cub::DeviceScan::ExclusiveSum(storage.begin, bytes, in.begin, out.begin + i * n, n, stream);
    }
}
