// Many small programs in one file. Each is a CASE, and the argument names the one to run; with no
// argument, all run. A case with a mistake marks its line with `FAULT kind: words of the advice`, or
// with WARN for a warning. Built with -DCURED=1, every case has taken its advice.
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>

struct Case {
    const char *name;
    void (*run)();
};

static std::vector<Case> cases;

#define CASE(name) \
    static void case_##name(); \
    static int added_##name = (cases.push_back({#name, case_##name}), 0); \
    static void case_##name()

#define THREAD (blockIdx.x * blockDim.x + threadIdx.x)
#define ALL_LANES 0xffffffff

template <class T = int> static T *unset(size_t count) {
    T *values = NULL;
    cudaMalloc(&values, count * sizeof(T));
    return values;
}

template <class T = int> static T *zeros(size_t count) {
    T *values = unset<T>(count);
    cudaMemset(values, 0, count * sizeof(T));
    cudaDeviceSynchronize();
    return values;
}

template <class T = int> static T *managed(size_t count) {
    T *values = NULL;
    cudaMallocManaged(&values, count * sizeof(T));
    memset(values, 0, count * sizeof(T));
    return values;
}

template <class T = int> static T *pinned(size_t count) {
    T *values = NULL;
    cudaMallocHost(&values, count * sizeof(T));
    memset(values, 0, count * sizeof(T));
    return values;
}

static void require(bool holds) {
    if (!holds)
        exit(9);
}

int main(int count, char **words) {
    for (const Case &it : cases)
        if (count < 2 || strcmp(words[1], it.name) == 0) {
            it.run();
            cudaDeviceReset();
        }
}
