// The runtime's state, its errors, and its line to warpglass.
#include "runtime/runtime.h"

#include "runtime/crash.h"

#include <errno.h>
#include <execinfo.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

enum { MOST_BUFFERED_BYTES = 1 << 20 };

// The program's calls have no argument for these.
static Runtime the_runtime = {PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP};
static _Thread_local cudaError_t last_error;

static void tell_of_lost_output(void) {
    if (the_runtime.unflushed.text.count)
        runtime_note(&the_runtime,
                     "the program ended without waiting for the device, so what its last kernel "
                     "printed is lost, as it may be on a GPU: add cudaDeviceSynchronize()");
}

static ProcessFamily *open_family(void) {
    ProcessFamily *family =
        mmap(NULL, sizeof *family, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (family == MAP_FAILED)
        abort();
    pthread_mutexattr_t kind;
    pthread_mutexattr_init(&kind);
    pthread_mutexattr_setpshared(&kind, PTHREAD_PROCESS_SHARED);
    pthread_mutexattr_setrobust(&kind, PTHREAD_MUTEX_ROBUST); // its holder may be killed
    pthread_mutex_init(&family->sending, &kind);
    pthread_mutexattr_destroy(&kind);
    return family;
}

static void before_fork(void) {
    pthread_mutex_lock(&the_runtime.lock);
}

static void after_fork_in_parent(void) {
    pthread_mutex_unlock(&the_runtime.lock);
}

// The child has a new thread, which does not own the lock, and none of the parent's other threads.
static void after_fork_in_child(void) {
    the_runtime.lock = (pthread_mutex_t)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
    the_runtime.is_late_fork = the_runtime.is_initialized;
    the_runtime.unflushed.text.count = the_runtime.unflushed.errors.count = 0;
}

static void start(Runtime *runtime) {
    const char *number = getenv(RECORDS_SOCKET);
    Packet config;
    runtime->socket = number ? (int)strtol(number, NULL, 10) : -1;
    if (!packet_receive(&config, runtime->socket)) {
        fputs("This program was built for the simulator: start it with warpglass run.\n", stderr);
        abort();
    }
    PACKET_TAKE(&config, runtime->config);
    free(config.bytes);
    unsetenv(RECORDS_SOCKET);
    fcntl(runtime->socket, F_SETFD, FD_CLOEXEC);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    runtime->gpu = occupancy_profile(runtime->config.profile);
    runtime->memory = sim_memory_open(sim_memory_available());
    runtime->modules = memory_alloc((size_t)runtime->config.module_count, sizeof(Module));
    runtime->limits[cudaLimitStackSize] = 1024;
    runtime->limits[cudaLimitPrintfFifoSize] = SIM_MOST_OUTPUT_BYTES;
    runtime->limits[cudaLimitMallocHeapSize] = 8 << 20;
    runtime->family = open_family();
    pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
    atexit(tell_of_lost_output);
    crash_watch(runtime);
}

Runtime *runtime_enter(void) {
    pthread_mutex_lock(&the_runtime.lock);
    if (!the_runtime.memory)
        start(&the_runtime);
    return &the_runtime;
}

cudaError_t runtime_leave(Runtime *runtime, cudaError_t result) {
    last_error = result ? result : last_error;
    pthread_mutex_unlock(&runtime->lock);
    return result;
}

cudaError_t runtime_lasting_error(Runtime *runtime) {
    runtime->is_initialized = true;
    if (runtime->is_late_fork && runtime->sticky != cudaErrorInitializationError) {
        runtime_blame(runtime, "This process was forked after its parent had used CUDA, so all its "
                               "CUDA calls fail. Fork before the first CUDA call.");
        runtime->sticky = runtime->pending = cudaErrorInitializationError;
    }
    return runtime->sticky;
}

static void flush_output(Runtime *runtime) {
    SimOutput *output = &runtime->unflushed;
    if (output->text.count) {
        fwrite(output->text.items, 1, (size_t)output->text.count, stdout);
        fflush(stdout);
    }
    if (output->errors.count)
        fwrite(output->errors.items, 1, (size_t)output->errors.count, stderr);
    if (output->is_cut)
        runtime_note(runtime, "a launch printed over 64 MiB, and the rest of that is left out");
    output->text.count = output->errors.count = output->is_cut = 0;
}

void runtime_buffer_output(Runtime *runtime, SimOutput *output) {
    SimOutput *buffered = &runtime->unflushed;
    if (buffered->text.count > MOST_BUFFERED_BYTES)
        flush_output(runtime);
    for (int i = 0; i < output->text.count; i++)
        *ARRAY_PUSH(&buffered->text) = output->text.items[i];
    for (int i = 0; i < output->errors.count; i++)
        *ARRAY_PUSH(&buffered->errors) = output->errors.items[i];
    buffered->is_cut |= output->is_cut;
    free(output->text.items);
    free(output->errors.items);
}

cudaError_t runtime_wait(Runtime *runtime) {
    flush_output(runtime);
    return runtime->sticky = runtime->pending;
}

EXPORT cudaError_t cudaPeekAtLastError(void) {
    CALL(last_error);
}

EXPORT cudaError_t cudaGetLastError(void) {
    cudaError_t result = cudaPeekAtLastError();
    last_error = cudaSuccess;
    return result;
}

// Its exit handlers would call the runtime again.
static _Noreturn void end_program(void) {
    fflush(NULL);
    raise(SIGKILL);
    abort();
}

void runtime_send(Runtime *runtime, Packet packet) {
    pthread_mutex_t *sending = &runtime->family->sending;
    if (pthread_mutex_lock(sending) == EOWNERDEAD)
        pthread_mutex_consistent(sending);
    bool is_sent = packet_send(&packet, runtime->socket);
    pthread_mutex_unlock(sending);
    free(packet.bytes);
    if (!is_sent)
        end_program();
}

void runtime_note(Runtime *runtime, const char *text) {
    Packet packet = {RECORD_NOTE};
    transfer_string(&(Transfer){&packet}, text);
    runtime_send(runtime, packet);
}

void runtime_stop(Runtime *runtime, const Error *error) {
    Packet packet = {RECORD_STOP};
    runtime_wait(runtime);
    fflush(NULL);
    PACKET_PUT(&packet, *error);
    runtime_send(runtime, packet);
    end_program();
}

void runtime_refuse(Runtime *runtime, const char *what) {
    Error error;
    error_set(&error, ERROR_UNSUPPORTED, "the simulator does not support %s", what);
    runtime_stop(runtime, &error);
}

// The program is linked at low addresses of its own, and libraries are far above those.
Site runtime_site(void) {
    void *frames[32];
    Site site = {0};
    int count = backtrace(frames, COUNT_OF(frames));
    for (int i = 0, kept = 0; i < count && kept < COUNT_OF(site.frames); i++)
        if ((uintptr_t)frames[i] <= UINT32_MAX)
            site.frames[kept++] = (uintptr_t)frames[i];
    return site;
}

cudaError_t runtime_blame(Runtime *runtime, const char *words) {
    LaunchRecord record = {.site = runtime_site()};
    record.inspection.findings =
        (Findings){&(Finding){FINDING_INVALID_CALL, .count = 1, .words = words}, 1};
    runtime_send(runtime, records_pack_launch(&record));
    return cudaErrorInvalidValue;
}
