// Times one launch in OpenCL: see trial.h. A first launch, which compiles the kernel, is not timed.
#include "trial.h"

#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_TARGET_OPENCL_VERSION 300
#include <CL/opencl.hpp>

static const char source[] = R"(
#define GLOBAL global
#define __global__ kernel
#define __shared__ local
#define __syncthreads() barrier(CLK_LOCAL_MEM_FENCE)
#define atomicAdd atomic_add
#define threadIdx ((int2)((int)get_local_id(0), (int)get_local_id(1)))
#define blockIdx ((int2)((int)get_group_id(0), (int)get_group_id(1)))
#define blockDim ((int2)((int)get_local_size(0), (int)get_local_size(1)))
#include "kernels.cuh"
)";

int main(int, char **arguments) {
    Trial trial = trial_open(arguments);
    cl::Program program(source);
    program.build("-I .");
    cl::Kernel kernel(program, arguments[1]);
    cl::Buffer buffers[3];
    for (int i = 0; i < 3; i++)
        kernel.setArg(i, buffers[i] = cl::Buffer(CL_MEM_READ_WRITE, trial.bytes));
    kernel.setArg(3, trial.side);
    bool is_flat = trial.dimensions == 1;
    double start = 0, end = 0;
    for (int launch = 0; launch < 2; launch++) {
        for (int i = 0; i < 3; i++)
            cl::enqueueWriteBuffer(buffers[i], true, 0, trial.bytes,
                                   (char *)trial.values + i * trial.bytes);
        start = trial_milliseconds();
        cl::CommandQueue::getDefault().enqueueNDRangeKernel(
            kernel, cl::NullRange, cl::NDRange(trial.side, is_flat ? 1 : trial.side),
            is_flat ? cl::NDRange(256, 1) : cl::NDRange(16, 16));
        cl::finish();
        end = trial_milliseconds();
    }
    cl::enqueueReadBuffer(buffers[0], true, 0, trial.bytes, trial.values);
    trial_close(&trial, end - start);
}
