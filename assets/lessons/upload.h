// For the lessons' programs.
#pragma once

// Allocates an array on the device. With no values it is
// left unset.
template <class T> T *upload(const T *values, int count) {
  T *copy;
  cudaMalloc(&copy, count * sizeof(T));
  if (values)
    cudaMemcpy(copy, values, count * sizeof(T),
               cudaMemcpyHostToDevice);
  return copy;
}
