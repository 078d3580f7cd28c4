// Times one launch as a CUDA program: see trial.h.
#include "trial.h"

#include <map>
#include <string>

#define GLOBAL
#include "kernels.cuh"

int main(int, char **arguments) {
    std::map<std::string, decltype(&tiled)> kernels = {
        {"tiled", tiled},   {"naive", naive},         {"vector", vector},
        {"reduce", reduce}, {"histogram", histogram}, {"stencil", stencil}};
    Trial trial = trial_open(arguments);
    float *buffers[3];
    for (int i = 0; i < 3; i++) {
        cudaMalloc(&buffers[i], trial.bytes);
        cudaMemcpy(buffers[i], (char *)trial.values + i * trial.bytes, trial.bytes,
                   cudaMemcpyHostToDevice);
    }
    dim3 block = trial.dimensions == 2 ? dim3(TILE, TILE) : dim3(TILE * TILE);
    dim3 grid(trial.side / block.x, trial.dimensions == 2 ? trial.side / block.y : 1);
    double start = trial_milliseconds();
    kernels.at(arguments[1])<<<grid, block>>>(buffers[0], buffers[1], buffers[2], trial.side);
    cudaDeviceSynchronize();
    double end = trial_milliseconds();
    cudaMemcpy(trial.values, buffers[0], trial.bytes, cudaMemcpyDeviceToHost);
    trial_close(&trial, end - start);
    for (float *buffer : buffers)
        cudaFree(buffer);
}
