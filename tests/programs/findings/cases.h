// Many small programs in one file. Each is a CASE, and the argument names the one to run; with no
// argument, all run. A case with a mistake marks its line with `FAULT kind: words of the advice`, or
// with WARN for a warning. Built with -DCURED=1, every case has taken its advice, and then its RESULT
// must hold: advice that only makes the finding go away is no cure.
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
#define TO_DEVICE cudaMemcpyHostToDevice
#define TO_HOST cudaMemcpyDeviceToHost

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

inline cudaStream_t new_stream(unsigned flags = cudaStreamDefault) {
    cudaStream_t stream;
    cudaStreamCreateWithFlags(&stream, flags);
    return stream;
}

inline cudaEvent_t recorded_in(cudaStream_t stream) {
    cudaEvent_t event;
    cudaEventCreate(&event);
    cudaEventRecord(event, stream);
    return event;
}

// Returns one element of a buffer, once all work has ended.
template <class T> static T fetch(const T *values, size_t index = 0) {
    T value;
    cudaDeviceSynchronize();
    cudaMemcpy(&value, values + index, sizeof value, cudaMemcpyDefault);
    return value;
}

static void require(bool holds, int line = __builtin_LINE()) {
    if (holds)
        return;
    fprintf(stderr, "What line %d requires does not hold.\n", line);
    exit(9);
}

#define RESULT(holds) require(!CURED || (holds))

int main(int count, char **words) {
    for (const Case &it : cases)
        if (count < 2 || strcmp(words[1], it.name) == 0) {
            it.run();
            cudaDeviceReset();
        }
}
