// Buffers on the device that hold something other than zeros, so that a RESULT can tell a right
// answer from no answer.
#include "cases.h"

template <class T> static T *on_device(const std::vector<T> &host) {
    T *values = unset<T>(host.size());
    cudaMemcpy(values, host.data(), host.size() * sizeof(T), cudaMemcpyHostToDevice);
    cudaDeviceSynchronize();
    return values;
}

template <class T> static T *listed(std::initializer_list<T> values) {
    return on_device(std::vector<T>(values));
}

template <class T = int> static T *filled(size_t count, float value) {
    return on_device(std::vector<T>(count, T(value)));
}

// Each element is its own index.
template <class T = int> static T *counting(size_t count) {
    std::vector<T> host(count);
    for (size_t i = 0; i < count; i++)
        host[i] = i;
    return on_device(host);
}
