// Holds algorithms of Thrust and CUB to results from the host. Each ALGORITHM runs once for each
// shape of input below. The argument names the one to run. With no argument, all run but those whose
// names start with `misuse`, which are mistakes.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <numeric>
#include <vector>

using Ints = std::vector<int>;

struct Shape {
    int count;
    int offset; // of each array from an aligned address, in elements
};

// Less than a tile; and several whole tiles with a ragged end, aligned and not.
static const Shape shapes[] = {{100, 0}, {20011, 0}, {12001, 1}};
static Shape shape;

struct Algorithm {
    const char *name;
    void (*run)(int n);
};

static std::vector<Algorithm> algorithms;

#define ALGORITHM(name) \
    static void run_##name(int n); \
    static int added_##name = (algorithms.push_back({#name, run_##name}), 0); \
    static void run_##name(int n)

// An array on the device. One that is made from a count has no values yet.
template <class T = int> struct Array {
    T *begin, *end;

    explicit Array(size_t count) {
        cudaMalloc(&begin, (count + shape.offset) * sizeof(T));
        begin += shape.offset;
        end = begin + count;
    }
    explicit Array(const std::vector<T> &values) : Array(values.size()) {
        cudaMemcpy(begin, values.data(), values.size() * sizeof(T), cudaMemcpyHostToDevice);
    }
    ~Array() { cudaFree(begin - shape.offset); }

    std::vector<T> first(size_t count) const {
        std::vector<T> values(count);
        cudaMemcpy(values.data(), begin, count * sizeof(T), cudaMemcpyDeviceToHost);
        return values;
    }
    std::vector<T> all() const { return first(end - begin); }
};

// Returns numbers below `limit`, in no order.
static Ints mixed(int count, int limit) {
    Ints values(count);
    for (int i = 0; i < count; i++)
        values[i] = (i + 1) * 2654435761u % 2147483647u % limit;
    return values;
}

static Ints counting(int count) {
    Ints values(count);
    std::iota(values.begin(), values.end(), 0);
    return values;
}

template <class F> static Ints mapped(Ints values, F function) {
    std::transform(values.begin(), values.end(), values.begin(), function);
    return values;
}

template <class Less = std::less<int>> static Ints sorted(Ints values, Less less = {}) {
    std::stable_sort(values.begin(), values.end(), less);
    return values;
}

// Returns the indices of the keys, in the order in which a stable sort puts them.
static Ints order_of(const Ints &keys) {
    return sorted(counting(keys.size()), [&](int a, int b) { return keys[a] < keys[b]; });
}

template <class Test> static Ints those(const Ints &values, Test test) {
    Ints kept;
    std::copy_if(values.begin(), values.end(), std::back_inserter(kept), test);
    return kept;
}

static Ints distinct(Ints values) {
    values.erase(std::unique(values.begin(), values.end()), values.end());
    return values;
}

static int sum(const Ints &values) {
    return std::accumulate(values.begin(), values.end(), 0);
}

static Ints sums_through(Ints values) {
    std::partial_sum(values.begin(), values.end(), values.begin());
    return values;
}

static Ints sums_before(Ints values) {
    std::exclusive_scan(values.begin(), values.end(), values.begin(), 0);
    return values;
}

// Returns the sum of the values under each run of equal keys.
static Ints sums_of_runs(const Ints &keys, const Ints &values) {
    Ints sums;
    for (size_t i = 0; i < keys.size(); i++) {
        if (i == 0 || keys[i] != keys[i - 1])
            sums.push_back(0);
        sums.back() += values[i];
    }
    return sums;
}

struct IsOdd {
    __host__ __device__ bool operator()(int x) const { return x % 2; }
};

struct ByLastDigit {
    __host__ __device__ bool operator()(int a, int b) const { return a % 10 < b % 10; }
};

static int agreements;

static void require(bool holds, int line = __builtin_LINE()) {
    cudaError_t error = cudaDeviceSynchronize();
    if (holds && error == cudaSuccess) {
        agreements++;
        return;
    }
    fprintf(stderr, "Line %d fails for %d elements at offset %d, with %s.\n", line, shape.count,
            shape.offset, cudaGetErrorName(error));
    exit(9);
}

int main(int count, char **words) {
    for (const Algorithm &it : algorithms)
        for (Shape each : shapes)
            if (count < 2 ? !strstr(it.name, "misuse") : strcmp(words[1], it.name) == 0) {
                shape = each;
                it.run(shape.count);
            }
    printf("%d results agree with the host's\n", agreements);
}
