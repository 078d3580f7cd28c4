// What each call returns while a stream is being captured, and what calls on streams, events and
// graphs return for bad arguments. capturing.out is what an H200 printed.
#include <functional>
#include <stdio.h>
#include <thread>

__global__ void idle() {}
__device__ int symbol;

static cudaStream_t captured, other, apart; // only `other` is always a blocking stream
static cudaEvent_t inside, outside, spare;  // only `inside` is recorded in the capture
static cudaGraph_t graph;
static cudaGraphExec_t ready;
static char *device, *pinned, pageable[64];
static void *made, *plain, *pooled, *locked;
static cudaArray_t array;
static cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
static cudaStreamCaptureStatus status;
static float milliseconds;

static cudaError_t launch(cudaStream_t stream) {
    idle<<<1, 1, 0, stream>>>();
    return cudaGetLastError();
}

static cudaError_t join(cudaStream_t stream) {
    cudaEventRecord(spare, stream);
    return cudaStreamWaitEvent(captured, spare);
}

static void nothing(void *) {}

// Prints what the call returns, and then what cudaStreamEndCapture does.
static void try_call(std::function<int()> call, cudaStreamCaptureMode mode, unsigned flags, bool in_thread) {
    cudaStreamCreateWithFlags(&captured, flags);
    cudaStreamCreate(&other);
    cudaStreamCreateWithFlags(&apart, cudaStreamNonBlocking);
    for (cudaEvent_t *event : {&inside, &outside, &spare})
        cudaEventCreate(event);
    cudaMalloc(&plain, 64);
    cudaMallocAsync(&pooled, 64, other);
    cudaMallocHost(&locked, 64);
    cudaEventRecord(outside, other);
    cudaDeviceSynchronize();

    cudaStreamBeginCapture(captured, mode);
    launch(captured);
    cudaEventRecord(inside, captured);
    int result = 0;
    if (in_thread)
        std::thread([&] { cudaSetDevice(0), result = call(); }).join();
    else
        result = call();
    printf(" %d/%d", result, cudaStreamEndCapture(captured, &graph));

    for (cudaStream_t stream : {other, apart})
        if (!cudaStreamIsCapturing(stream, &status) && status)
            cudaStreamEndCapture(stream, &graph);
    cudaDeviceSynchronize();
    cudaHostUnregister(pageable);
    cudaGetLastError();
}

static void probe(const char *name, std::function<int()> call) {
    printf("%s:", name);
    for (bool in_thread : {false, true})
        for (auto mode : {cudaStreamCaptureModeGlobal, cudaStreamCaptureModeThreadLocal, cudaStreamCaptureModeRelaxed})
            try_call(call, mode, cudaStreamDefault, in_thread);
    printf(" |");
    for (auto mode : {cudaStreamCaptureModeGlobal, cudaStreamCaptureModeRelaxed})
        try_call(call, mode, cudaStreamNonBlocking, false);
    puts("");
    fflush(stdout);
}

#define PROBE(...) probe(#__VA_ARGS__, []() -> int { return __VA_ARGS__; })
#define SAY(...) printf("%s: %d\n", #__VA_ARGS__, (int)(__VA_ARGS__)), fflush(stdout)

static void work() {
    PROBE(launch(captured));
    PROBE(launch(0));
    PROBE(launch(other));
    PROBE(cudaLaunchKernel((void *)idle, 1, 2048, nullptr, 0, captured) != 0);
    PROBE(cudaMemcpy(pageable, device, 4, cudaMemcpyDeviceToHost));
    PROBE(cudaMemcpy(device, pageable, 4, cudaMemcpyHostToDevice));
    PROBE(cudaMemcpy(device, device + 4, 4, cudaMemcpyDeviceToDevice));
    PROBE(cudaMemcpyToSymbol(symbol, pageable, 4));
    PROBE(cudaMemset(device, 0, 4));
    PROBE(cudaMemsetAsync(device, 0, 4));
    PROBE(cudaMemcpyAsync(pageable, device, 4, cudaMemcpyDeviceToHost, captured));
    PROBE(cudaMemcpyAsync(device, pageable, 4, cudaMemcpyHostToDevice, captured));
    PROBE(cudaMemcpyAsync(pinned, pinned + 4, 4, cudaMemcpyHostToHost, captured));
    PROBE(cudaMemcpyAsync(pageable, device, 4, cudaMemcpyDeviceToHost, other));
    PROBE(cudaLaunchHostFunc(captured, nothing, 0));
    PROBE(cudaLaunchHostFunc(0, nothing, 0));
    PROBE(cudaStreamAddCallback(captured, [](cudaStream_t, cudaError_t, void *) {}, 0, 0));
    PROBE(cudaGraphLaunch(ready, captured));
    PROBE(cudaGraphLaunch(ready, other));
    PROBE(cudaGraphLaunch(ready, 0));
}

static void waits() {
    PROBE(cudaDeviceSynchronize());
    PROBE(cudaStreamSynchronize(captured));
    PROBE(cudaStreamSynchronize(other));
    PROBE(cudaStreamSynchronize(0));
    PROBE(cudaStreamQuery(captured));
    PROBE(cudaStreamQuery(other));
    PROBE(cudaStreamQuery(0));
    PROBE(cudaEventSynchronize(inside));
    PROBE(cudaEventSynchronize(outside));
    PROBE(cudaEventQuery(inside));
    PROBE(cudaEventQuery(outside));
    PROBE(cudaEventElapsedTime(&milliseconds, outside, inside));
    PROBE(cudaEventElapsedTime(&milliseconds, outside, outside));
    PROBE(cudaEventRecord(spare, 0));
    PROBE(cudaEventRecord(spare, other));
    PROBE(cudaEventRecordWithFlags(spare, captured, cudaEventRecordExternal));
    PROBE(cudaStreamWaitEvent(captured, outside));
    PROBE(cudaStreamWaitEvent(captured, outside, cudaEventWaitExternal));
    PROBE(cudaStreamWaitEvent(captured, spare));
    PROBE(cudaStreamWaitEvent(0, outside));
    PROBE(cudaStreamWaitEvent(0, inside));
    PROBE(cudaStreamWaitEvent(other, inside));
    PROBE(cudaStreamWaitEvent(other, inside), launch(other));
    PROBE(cudaStreamWaitEvent(other, inside), launch(other), join(other));
    PROBE(cudaStreamWaitEvent(other, inside), join(other), launch(other));
    PROBE(cudaStreamWaitEvent(other, inside), launch(0));
    PROBE(launch(apart), join(apart));
}

static void memory() {
    PROBE(cudaMalloc(&made, 64));
    PROBE(cudaMallocHost(&made, 64));
    PROBE(cudaMallocArray(&array, &format, 4, 4));
    PROBE(cudaHostRegister(pageable, 64, 0));
    PROBE(cudaFree(0));
    PROBE(cudaFree(plain));
    PROBE(cudaFree(pooled));
    PROBE(cudaFreeHost(locked));
    PROBE(cudaMallocAsync(&made, 64, captured));
    PROBE(cudaMallocAsync(&made, 64, other));
    PROBE(cudaMallocAsync(&made, 64, 0));
    PROBE(cudaMallocAsync(&made, 64, captured), cudaFreeAsync(made, captured));
    PROBE(cudaFreeAsync(pooled, captured));
    PROBE(cudaFreeAsync(plain, captured));
    PROBE(cudaFreeAsync(pooled, other));
    PROBE(cudaDeviceSetLimit(cudaLimitStackSize, 1024));
}

static cudaError_t relaxed_malloc() {
    cudaStreamCaptureMode mode = cudaStreamCaptureModeRelaxed;
    cudaThreadExchangeStreamCaptureMode(&mode);
    cudaError_t error = cudaMalloc(&made, 64);
    cudaThreadExchangeStreamCaptureMode(&mode);
    return error;
}

static void captures() {
    PROBE(relaxed_malloc());
    PROBE(cudaStreamIsCapturing(0, &status));
    PROBE(cudaStreamBeginCapture(captured, cudaStreamCaptureModeRelaxed));
    PROBE(cudaStreamBeginCapture(apart, cudaStreamCaptureModeRelaxed), cudaStreamWaitEvent(apart, inside));
    PROBE(cudaStreamEndCapture(captured, &graph));
    PROBE(cudaStreamEndCapture(other, &graph));
    PROBE(cudaStreamWaitEvent(other, inside), cudaStreamEndCapture(other, &graph));
    PROBE(cudaStreamSynchronize(captured), cudaGetLastError(), launch(captured));
    PROBE(cudaStreamSynchronize(captured), cudaEventRecord(spare, captured));
    PROBE(cudaStreamSynchronize(captured), cudaStreamWaitEvent(other, inside));
    PROBE(cudaStreamSynchronize(captured), cudaStreamSynchronize(captured));
    PROBE(cudaStreamSynchronize(captured), cudaMalloc(&made, 64));
    PROBE(cudaStreamSynchronize(captured), cudaGetLastError(), launch(0));
    PROBE(cudaStreamSynchronize(captured), cudaStreamIsCapturing(captured, &status), status);

    printf("After a capture:");
    try_call([] { return 0; }, cudaStreamCaptureModeGlobal, cudaStreamDefault, false);
    puts("");
    SAY(cudaEventSynchronize(inside));
    SAY(cudaEventQuery(inside));
    SAY(cudaEventElapsedTime(&milliseconds, outside, inside));
    SAY(cudaStreamWaitEvent(other, inside));
    SAY(cudaEventRecord(inside, other), cudaEventSynchronize(inside));
}

static void stream_arguments() {
    cudaStream_t stream;
    cudaEvent_t event;
    SAY(cudaStreamCreate(nullptr));
    SAY(cudaStreamCreateWithFlags(&stream, 2));
    SAY(cudaStreamDestroy(0));
    SAY(cudaStreamDestroy(cudaStreamPerThread));
    SAY(cudaEventCreateWithFlags(&event, 8));
    SAY(cudaEventCreateWithFlags(&event, cudaEventInterprocess));
    SAY(cudaEventDestroy(0));
    SAY(cudaEventRecord(0, other));
    SAY(cudaEventSynchronize(0));
    SAY(cudaEventQuery(0));
    SAY(cudaEventQuery(spare));
    SAY(cudaEventRecordWithFlags(spare, other, 2));
    SAY(cudaEventRecordWithFlags(spare, other, cudaEventRecordExternal));
    SAY(cudaEventElapsedTime(nullptr, outside, outside));
    SAY(cudaStreamWaitEvent(other, 0));
    SAY(cudaStreamWaitEvent(other, outside, 2));
    SAY(cudaStreamWaitEvent(other, outside, cudaEventWaitExternal));
    SAY(cudaStreamAddCallback(other, nullptr, 0, 0));
    SAY(cudaStreamAddCallback(other, [](cudaStream_t, cudaError_t, void *) {}, 0, 1));
    SAY(cudaStreamBeginCapture(0, cudaStreamCaptureModeGlobal));
    SAY(cudaStreamBeginCapture(other, (cudaStreamCaptureMode)3));
    SAY(cudaStreamIsCapturing(other, nullptr));
    SAY(cudaStreamBeginCapture(other, cudaStreamCaptureModeGlobal), cudaStreamEndCapture(other, nullptr));
    SAY(cudaStreamIsCapturing(other, &status), status);
}

static cudaError_t depend(cudaGraph_t in, cudaGraphNode_t from, cudaGraphNode_t to) {
#if CUDART_VERSION < 13000
    return cudaGraphAddDependencies(in, &from, &to, 1);
#else
    return cudaGraphAddDependencies(in, &from, &to, nullptr, 1);
#endif
}

static void graph_arguments() {
    cudaGraph_t second;
    cudaGraphExec_t exec;
    cudaGraphExecUpdateResultInfo info;
    cudaGraphNode_t a, b, foreign, node, none = nullptr;
    cudaKernelNodeParams kernel = {(void *)idle, dim3(1), dim3(1)}, too_large = {(void *)idle, dim3(1), dim3(2048)};
    cudaMemsetParams fill = {device, 0, 0, 1, 4, 1};
    cudaHostNodeParams no_function = {};
    size_t count;
    SAY(cudaGraphCreate(&graph, 1));
    cudaGraphCreate(&graph, 0), cudaGraphCreate(&second, 0);
    cudaGraphAddKernelNode(&a, graph, nullptr, 0, &kernel), cudaGraphAddEmptyNode(&b, graph, nullptr, 0);
    cudaGraphAddKernelNode(&foreign, second, nullptr, 0, &kernel);
    cudaGraphNode_t twice[] = {a, a};
    SAY(cudaGraphAddEmptyNode(&node, nullptr, nullptr, 0));
    SAY(cudaGraphAddEmptyNode(&node, graph, nullptr, 1));
    SAY(cudaGraphAddEmptyNode(&node, graph, &none, 1));
    SAY(cudaGraphAddEmptyNode(&node, graph, &foreign, 1));
    SAY(cudaGraphAddEmptyNode(&node, graph, twice, 2));
    SAY(cudaGraphAddKernelNode(&node, graph, nullptr, 0, nullptr));
    SAY(cudaGraphAddKernelNode(&node, graph, nullptr, 0, &too_large));
    SAY(cudaGraphAddHostNode(&node, graph, nullptr, 0, &no_function));
    SAY(cudaGraphGetNodes(graph, nullptr, &count), count);
    SAY(cudaGraphMemsetNodeSetParams(a, &fill));
    SAY(depend(graph, a, a));
    SAY(depend(graph, foreign, a));
    SAY(cudaGraphInstantiate(&exec, graph, 0));
    SAY(cudaGraphExecKernelNodeSetParams(exec, foreign, &kernel));
    SAY(cudaGraphExecUpdate(exec, second, &info));
    SAY(depend(graph, a, b));
    SAY(depend(graph, a, b));
    SAY(cudaGraphExecUpdate(exec, graph, &info));
    SAY(info.result);
    SAY(depend(graph, b, a));
    SAY(cudaGraphInstantiate(&exec, graph, 0));
    SAY(cudaGraphInstantiate(&exec, nullptr, 0));
    SAY(cudaGraphLaunch(nullptr, other));
    SAY(cudaGraphExecDestroy(nullptr));
    SAY(cudaGraphDestroy(nullptr));
}

int main() {
    cudaMalloc(&device, 64);
    cudaMemset(device, 0, 64);
    cudaMallocHost(&pinned, 64);
    cudaStreamCreate(&other);
    cudaStreamBeginCapture(other, cudaStreamCaptureModeGlobal);
    launch(other);
    cudaStreamEndCapture(other, &graph);
    cudaGraphInstantiate(&ready, graph, 0);

    puts("call/end in the global, thread-local and relaxed modes; the same from another thread | global and relaxed, non-blocking");
    work();
    waits();
    memory();
    captures();
    stream_arguments();
    graph_arguments();
}
