// Mistakes in the order of the host, its threads, streams and graphs, each with its cure, and
// correct programs that come close to them.
#include "cases.h"

#include <atomic>
#include <condition_variable>
#include <future>
#include <mutex>
#include <semaphore.h>
#include <thread>
#include <unistd.h>

__global__ void fill(int *values) { values[THREAD] = 7; }
__global__ void twice(int *values) { values[THREAD] *= 2; }
__global__ void copy(int *to, const int *from) { to[THREAD] = from[THREAD]; }

static void nothing(void *) {}

static volatile int seen;

// Copies, frees and waits

CASE(waits_for_idle_stream) {
    cudaStream_t stream = new_stream();
    int *host = pinned(32);
    fill<<<1, 32>>>(host);
    cudaStreamSynchronize(stream);
    if (CURED) cudaDeviceSynchronize();
    seen = host[0]; // FAULT missing-wait: cudaDeviceSynchronize
    RESULT(seen == 7);
}

CASE(pageable_copy_in) {
    cudaStream_t stream = new_stream(cudaStreamNonBlocking);
    int host[32] = {1}, *values = unset(32);
    CURED ? cudaMemcpyAsync(values, host, 128, TO_DEVICE, stream) : cudaMemcpy(values, host, 128, TO_DEVICE);
    twice<<<1, 32, 0, stream>>>(values); // WARN stream-race: cudaMemcpyAsync in this stream
    twice<<<1, 32, 0, stream>>>(values);
    RESULT(fetch(values) == 4);
}

CASE(stream_made_late) {
    int *values = unset(32);
    fill<<<1, 32>>>(values);
    cudaStream_t stream = new_stream(cudaStreamNonBlocking);
    if (CURED) cudaStreamWaitEvent(stream, recorded_in(0));
    twice<<<1, 32, 0, stream>>>(values); // FAULT stream-race: cudaStreamWaitEvent
    RESULT(fetch(values) == 14);
}

CASE(copies_that_wait) {
    cudaStream_t blocking = new_stream(), apart = new_stream(cudaStreamNonBlocking);
    int pageable[32] = {1}, *host = pinned(64), *values = unset(32);
    cudaMemcpy(values, pageable, 128, TO_DEVICE);
    twice<<<1, 32, 0, blocking>>>(values);
    cudaMemcpy(values, host, 128, TO_DEVICE);
    twice<<<1, 32, 0, apart>>>(values);

    fill<<<1, 32, 0, blocking>>>(host);
    cudaMemcpyAsync(host + 32, host, 128, cudaMemcpyHostToHost, blocking);
    require(host[32] == 7);
    twice<<<1, 32>>>(host);
    cudaMemcpy(unset(32), pageable, 128, TO_DEVICE);
    require(host[0] == 14);
    cudaMemset3D(make_cudaPitchedPtr(host, 32, 32, 2), 0, make_cudaExtent(32, 2, 2));
    require(host[0] == 0);
}

CASE(long_after_the_copy) {
    cudaStream_t first = new_stream(), second = new_stream();
    int *host = pinned(600), *values = zeros(600), *busy = zeros(1);
    for (int i = 0; i < 600; i++)
        cudaMemcpyAsync(host + i, values + i, 4, TO_HOST, first);
    for (int i = 0; i < 2000; i++)
        cudaMemsetAsync(busy, 0, 4, second);
    if (CURED) cudaStreamSynchronize(first);
    seen = host[0]; // FAULT missing-wait: cudaStreamSynchronize
    RESULT(seen == 0);
}

CASE(heap_registered) {
    std::vector<int> host(32), beside(32);
    cudaHostRegister(host.data(), 128, cudaHostRegisterDefault);
    cudaMemcpyAsync(host.data(), zeros(32), 128, TO_HOST);
    beside[0] = 1;
    if (CURED) cudaDeviceSynchronize();
    seen = host[0]; // FAULT missing-wait: cudaDeviceSynchronize
    cudaHostUnregister(host.data());
    RESULT(seen == 0);
}

// Queries

CASE(ignored_query) {
    cudaStream_t stream = new_stream();
    int *host = pinned(32);
    fill<<<1, 32, 0, stream>>>(host);
    cudaStreamQuery(stream);
    cudaEventQuery(recorded_in(stream));
    if (CURED) cudaStreamSynchronize(stream);
    seen = host[0]; // FAULT missing-wait: cudaStreamSynchronize
    RESULT(seen == 7);
}

CASE(heeded_queries) {
    cudaStream_t first = new_stream(), second = new_stream();
    int *host = pinned(32), *other = zeros(32);
    require(cudaStreamQuery(first) == cudaSuccess);
    fill<<<1, 32, 0, first>>>(host);
    if (cudaStreamQuery(first) != cudaSuccess)
        cudaStreamSynchronize(first);
    require(host[0] == 7 && cudaGetLastError() == cudaSuccess);

    twice<<<1, 32, 0, first>>>(host);
    for (cudaEvent_t done = recorded_in(first); cudaEventQuery(done) == cudaErrorNotReady;)
        twice<<<1, 32, 0, second>>>(other);
    require(host[0] == 14);

    twice<<<1, 32, 0, first>>>(host);
    usleep(1000);
    require(cudaStreamQuery(first) == cudaSuccess && host[0] == 28);
}

// Kernels that talk to the host

__global__ void warp_sum(int *out) {
    __shared__ int parts[32];
    volatile int *shared = parts;
    shared[threadIdx.x] = 1;
    __syncwarp();
    if (threadIdx.x == 0) ((volatile int *)out)[32] = 1;
    out[threadIdx.x] = shared[31 - threadIdx.x];
}
CASE(flag_never_read) {
    int *out = managed(33);
    warp_sum<<<1, 32>>>(out);
    if (CURED) cudaDeviceSynchronize();
    seen = out[0]; // FAULT missing-wait: cudaDeviceSynchronize
    RESULT(seen == 1);
}

__global__ void raise_plain_flag(int *flag) {
    __threadfence_system();
    *flag = 1;
}
CASE(flag_of_later_kernel) {
    int *data = pinned(32);
    volatile int *flag = pinned(1);
    fill<<<1, 32>>>(data);
    raise_plain_flag<<<1, 1>>>((int *)flag);
    while (!*flag) {
    }
    require(data[0] == 7);
}

// Dependent launches

__global__ void primary(int *values) {
    cudaTriggerProgrammaticLaunchCompletion();
    values[THREAD] = 7;
}
__global__ void secondary(int *values) {
    if (CURED) cudaGridDependencySynchronize();
    values[THREAD] += 1;
}

static cudaLaunchAttribute early = {cudaLaunchAttributeProgrammaticStreamSerialization};
static const cudaLaunchConfig_t *starting_early() {
    static const cudaLaunchConfig_t config = {1, 32, 0, 0, &early, 1};
    early.val.programmaticStreamSerializationAllowed = 1;
    return &config;
}

CASE(dependent_launch) {
    int *values = unset(32);
    primary<<<1, 32>>>(values);
    cudaLaunchKernelEx(starting_early(), secondary, values); // FAULT stream-race: cudaGridDependencySynchronize()
    RESULT(fetch(values) == 8);
}

CASE(independent_early_launches) {
    int *values = zeros(64);
    primary<<<1, 32>>>(values);
    cudaLaunchKernelEx(starting_early(), twice, values + 32);
    cudaDeviceSynchronize();
    cudaLaunchKernelEx(starting_early(), twice, values + 32);
    twice<<<1, 64>>>(values);
    require(fetch(values) == 14);
}

// Host functions

CASE(host_function_is_no_wait) {
    cudaStream_t stream = new_stream();
    int *host = pinned(32);
    fill<<<1, 32, 0, stream>>>(host);
    cudaLaunchHostFunc(stream, [](void *data) { seen = *(int *)data; }, host);
    cudaStreamAddCallback(stream, [](cudaStream_t, cudaError_t, void *) {}, nullptr, 0);
    if (CURED) cudaStreamSynchronize(stream);
    int last = host[31]; // FAULT missing-wait: cudaStreamSynchronize
    RESULT(last == 7 && seen == 7);
    seen = last;
}

static void read_first(void *data) {
    seen = *(int *)data; // FAULT missing-wait: Put the host function in that work's stream
}
CASE(host_function_in_other_stream) {
    cudaStream_t first = new_stream(), second = new_stream();
    int *host = pinned(32);
    fill<<<1, 32, 0, first>>>(host);
    cudaLaunchHostFunc(CURED ? first : second, read_first, host);
    cudaDeviceSynchronize();
    RESULT(seen == 7);
}

static void free_buffer(void *buffer) {
    if (!CURED) cudaFree(buffer); // FAULT invalid-call: in the thread that queues the work
}
CASE(host_function_calls_cuda) {
    int *values = unset(32);
    cudaLaunchHostFunc(0, free_buffer, values);
    cudaDeviceSynchronize();
    RESULT(cudaFree(values) == cudaSuccess);
}

CASE(host_functions_that_signal) {
    cudaStream_t stream = new_stream(), other = new_stream();
    int *host = pinned(32), *values = unset(32);
    sem_t done;
    sem_init(&done, 0, 0);
    fill<<<1, 32, 0, stream>>>(host);
    cudaLaunchHostFunc(stream, [](void *it) { sem_post((sem_t *)it); }, &done);
    sem_wait(&done);
    twice<<<1, 32, 0, other>>>(host);

    std::atomic<bool> flag(false);
    cudaLaunchHostFunc(other, [](void *it) { *(std::atomic<bool> *)it = true; }, &flag);
    while (!flag) {
    }
    require(host[0] == 14);

    // This one waits for the thread that has queued it, and the next feeds a copy.
    cudaLaunchHostFunc(stream, [](void *it) { sem_wait((sem_t *)it); }, &done);
    fill<<<1, 32, 0, other>>>(unset(32));
    sem_post(&done);
    cudaLaunchHostFunc(stream, [](void *data) { *(int *)data = 3; }, host);
    cudaMemcpyAsync(values, host, 128, TO_DEVICE, stream);
    require(fetch(values) == 3);
}

// Threads

__constant__ int factor;
__global__ void scale(int *out) { out[THREAD] = factor; }

static std::mutex factor_lock;

static int scaled(int by) {
    cudaStream_t stream = new_stream();
    int *out = unset(32), result;
    cudaMemcpyToSymbolAsync(factor, &by, 4, 0, TO_DEVICE, stream); // FAULT stream-race: hold a mutex
    scale<<<1, 32, 0, stream>>>(out);
    cudaMemcpyAsync(&result, out, 4, TO_HOST, stream);
    cudaStreamSynchronize(stream);
    return result;
}
CASE(threads_share_constant) {
    auto job = [](int by) {
        std::unique_lock<std::mutex> hold(factor_lock, std::defer_lock);
        if (CURED) hold.lock();
        return scaled(by);
    };
    auto two = std::async(std::launch::async, job, 2), three = std::async(std::launch::async, job, 3);
    int sum = two.get() * 10 + three.get();
    RESULT(sum == 23);
}

CASE(sleeps_instead_of_joining) {
    int *values = managed(32);
    std::atomic<bool> is_launched(false);
    std::thread worker([&] { fill<<<1, 32>>>(values), is_launched = true, cudaDeviceSynchronize(); });
    while (!is_launched)
        usleep(1000);
    if (CURED) worker.join();
    seen = values[0]; // FAULT missing-wait: join it
    if (!CURED) worker.join();
    RESULT(seen == 7);
}

CASE(threads_in_turn) {
    int sum = 0;
    std::thread([&] { sum += scaled(1); }).join();

    std::atomic<int> turn(0);
    std::mutex lock;
    std::condition_variable changed;
    std::promise<void> promise;
    std::thread spinning([&] {
        while (turn != 1) {
        }
        sum += scaled(2);
        std::lock_guard<std::mutex> hold(lock);
        turn = 2;
        changed.notify_one();
    });
    std::thread notified([&] {
        std::unique_lock<std::mutex> hold(lock);
        changed.wait(hold, [&] { return turn == 2; });
        sum += scaled(3);
        promise.set_value();
    });
    sum += scaled(4);
    turn = 1;
    promise.get_future().wait();
    require(sum + scaled(5) == 15);
    spinning.join();
    notified.join();
}

// Memory that is ordered in streams

CASE(allocated_in_other_stream) {
    cudaStream_t first = new_stream(), second = new_stream();
    int *values;
    cudaMallocAsync(&values, 128, first);
    if (CURED) cudaStreamWaitEvent(second, recorded_in(first));
    fill<<<1, 32, 0, second>>>(values); // FAULT stream-race: cudaStreamWaitEvent
    twice<<<1, 32, 0, second>>>(values);
    RESULT(fetch(values) == 14);
}

CASE(pool_freed_in_use) {
    int *values, *out = unset(32);
    cudaMallocAsync(&values, 128, 0);
    fill<<<1, 32>>>(values);
    copy<<<1, 32>>>(out, values);
    CURED ? cudaFreeAsync(values, 0) : cudaFree(values); // FAULT missing-wait: cudaFreeAsync
    RESULT(fetch(out) == 7);
}

CASE(pool_free_is_no_wait) {
    int *spare, *host = pinned(32);
    cudaMallocAsync(&spare, 128, 0);
    fill<<<1, 32>>>(host);
    cudaFree(spare);
    if (CURED) cudaDeviceSynchronize();
    seen = host[0]; // FAULT missing-wait: cudaDeviceSynchronize
    RESULT(seen == 7);
}

// Handles

CASE(destroyed_stream) {
    cudaStream_t stream = new_stream();
    int *values = zeros(32);
    if (!CURED) cudaStreamDestroy(stream);
    new_stream();
    fill<<<1, 32, 0, stream>>>(values); // FAULT invalid-call: only after its last use
    RESULT(fetch(values) == 7);
}

CASE(event_never_created) {
    cudaEvent_t event = nullptr;
    if (CURED) cudaEventCreate(&event);
    cudaError_t error = cudaEventRecord(event); // FAULT invalid-call: Create the event first
    RESULT(error == cudaSuccess);
}

CASE(destroyed_twice) {
    cudaEvent_t event = recorded_in(0);
    if (!CURED) cudaEventDestroy(event);
    cudaError_t error = cudaEventDestroy(event); // WARN invalid-call: just once
    RESULT(error == cudaSuccess);
}

CASE(destroyed_while_busy) {
    cudaStream_t first = new_stream(), second = new_stream();
    int *values = unset(32);
    fill<<<1, 32, 0, first>>>(values);
    cudaEvent_t filled = recorded_in(first);
    cudaStreamDestroy(first);
    cudaStreamWaitEvent(second, filled);
    cudaEventDestroy(filled);
    twice<<<1, 32, 0, second>>>(values);
    require(fetch(values) == 14);
}

// Graphs

static cudaStream_t begin_capture(unsigned flags = cudaStreamDefault) {
    cudaStream_t stream = new_stream(flags);
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    return stream;
}

static cudaGraphExec_t instantiated(cudaGraph_t graph) {
    cudaGraphExec_t exec = nullptr;
    cudaGraphInstantiate(&exec, graph, 0);
    return exec;
}

static cudaGraphExec_t end_capture(cudaStream_t stream) {
    cudaGraph_t graph;
    cudaStreamEndCapture(stream, &graph);
    return instantiated(graph);
}

static cudaStream_t fork_of(cudaStream_t stream) {
    cudaStream_t side = new_stream();
    cudaStreamWaitEvent(side, recorded_in(stream));
    return side;
}

CASE(missing_edge) {
    int *values = unset(32);
    void *arguments[] = {&values};
    cudaGraph_t graph;
    cudaGraphNode_t first, second;
    cudaKernelNodeParams node = {(void *)fill, dim3(1), dim3(32), 0, arguments};
    cudaGraphCreate(&graph, 0);
    cudaGraphAddKernelNode(&first, graph, nullptr, 0, &node);
    node.func = (void *)twice;
    cudaGraphAddKernelNode(&second, graph, &first, CURED ? 1 : 0, &node); // FAULT stream-race: dependencies
    cudaGraphLaunch(instantiated(graph), 0);
    RESULT(fetch(values) == 14);
}

CASE(joined_too_late) {
    int *values = unset(32), *host = pinned(32);
    cudaStream_t stream = begin_capture(), side = fork_of(stream);
    fill<<<1, 32, 0, side>>>(values);
    cudaLaunchHostFunc(side, nothing, nullptr);
    cudaMemsetAsync(host, 0, 128, side);
    if (CURED) cudaStreamWaitEvent(stream, recorded_in(side));
    cudaMemcpyAsync(host + 1, values, 4, TO_HOST, stream); // FAULT stream-race: cudaStreamWaitEvent
    cudaStreamWaitEvent(stream, recorded_in(side));
    cudaGraphLaunch(end_capture(stream), stream);
    RESULT(fetch(host, 1) == 7);
}

CASE(graph_is_no_wait) {
    int *host = pinned(32);
    cudaStream_t stream = begin_capture();
    fill<<<1, 32, 0, stream>>>(host);
    cudaLaunchHostFunc(stream, nothing, nullptr);
    cudaGraphLaunch(end_capture(stream), stream);
    if (CURED) cudaStreamSynchronize(stream);
    seen = host[0]; // FAULT missing-wait: cudaStreamSynchronize
    RESULT(seen == 7);
}

CASE(diamonds) {
    int *values = zeros(64), *host = pinned(64), *scratch;
    cudaStream_t stream = begin_capture();
    cudaMallocAsync(&scratch, 256, stream);
    fill<<<1, 64, 0, stream>>>(scratch);
    for (int i = 0; i < 2; i++) {
        cudaStream_t side = fork_of(stream);
        twice<<<1, 32, 0, stream>>>(scratch + 32 * i);
        twice<<<1, 32, 0, side>>>(scratch + 32 * (1 - i));
        cudaStreamWaitEvent(stream, recorded_in(side));
    }
    copy<<<1, 64, 0, stream>>>(values, scratch);
    cudaFreeAsync(scratch, stream);
    cudaMemcpyAsync(host, values, 256, TO_HOST, stream);
    cudaGraphExec_t exec = end_capture(stream);

    cudaStream_t other = new_stream(cudaStreamNonBlocking);
    cudaGraphLaunch(exec, stream);
    cudaGraphLaunch(exec, other);
    cudaStreamSynchronize(other);
    require(host[63] == 28);
}

CASE(dependency_not_yet_added) {
    cudaGraph_t graph;
    cudaGraphNode_t first = nullptr, second;
    cudaGraphCreate(&graph, 0);
    if (CURED) cudaGraphAddEmptyNode(&first, graph, nullptr, 0);
    cudaError_t error = cudaGraphAddEmptyNode(&second, graph, &first, 1); // FAULT invalid-call: before you name it
    RESULT(error == cudaSuccess);
}

CASE(destroyed_graph) {
    int *values = zeros(32);
    cudaStream_t stream = begin_capture();
    fill<<<1, 32, 0, stream>>>(values);
    cudaGraphExec_t exec = end_capture(stream);
    if (!CURED) cudaGraphExecDestroy(exec);
    cudaGraphLaunch(exec, stream); // FAULT invalid-call: only after the last launch
    RESULT(fetch(values) == 7);
}

CASE(graph_never_frees) {
    int *values = zeros(32), *scratch;
    cudaStream_t stream = begin_capture();
    cudaMallocAsync(&scratch, 128, stream); // FAULT invalid-call: cudaFreeAsync in the capture
    fill<<<1, 32, 0, stream>>>(scratch);
    copy<<<1, 32, 0, stream>>>(values, scratch);
    if (CURED) cudaFreeAsync(scratch, stream);
    cudaGraphExec_t exec = end_capture(stream);
    cudaGraphLaunch(exec, stream);
    cudaError_t error = cudaGraphLaunch(exec, stream);
    RESULT(error == cudaSuccess && fetch(values) == 7);
}

// Captures

CASE(capture_without_stream) {
    int *values = zeros(32);
    cudaStream_t stream = begin_capture();
    fill<<<1, 32, 0, CURED ? stream : 0>>>(values); // FAULT invalid-call: Name the captured stream
    twice<<<1, 32, 0, stream>>>(values);
    cudaGraphLaunch(end_capture(stream), stream);
    RESULT(fetch(values) == 14);
}

CASE(capture_allocates) {
    int *values = nullptr;
    if (CURED) cudaMalloc(&values, 128);
    cudaStream_t stream = begin_capture();
    if (!CURED) cudaMalloc(&values, 128); // FAULT invalid-call: before cudaStreamBeginCapture
    fill<<<1, 32, 0, stream>>>(values);
    cudaGraphLaunch(end_capture(stream), stream);
    RESULT(fetch(values) == 7);
}

CASE(fork_never_joined) {
    int *values = zeros(32);
    cudaGraph_t graph;
    cudaStream_t stream = begin_capture(), side = fork_of(stream);
    fill<<<1, 32, 0, side>>>(values);
    if (CURED) cudaStreamWaitEvent(stream, recorded_in(side));
    cudaStreamEndCapture(stream, &graph); // FAULT invalid-call: cudaStreamWaitEvent in this stream
    cudaGraphLaunch(instantiated(graph), stream);
    RESULT(fetch(values) == 7);
}

CASE(beside_a_capture) {
    int *values = zeros(32), *other = zeros(32);
    cudaStream_t stream = new_stream(cudaStreamNonBlocking);
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal);
    fill<<<1, 32, 0, stream>>>(values);
    fill<<<1, 32>>>(other);
    std::thread([] { cudaFree(unset(32)); }).join();
    cudaGraphLaunch(end_capture(stream), stream);
    require(fetch(values) == 7 && fetch(other) == 7);
}
