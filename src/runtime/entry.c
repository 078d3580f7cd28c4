// Starts the runtime at the program's first call, and begins and ends each call.
#include "base/path.h"
#include "base/words.h"
#include "runtime/crash.h"
#include "runtime/guard.h"
#include "runtime/heap.h"
#include "runtime/order.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

// The program's calls have no argument for these.
static Runtime the_runtime = {.lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP};
static _Thread_local cudaError_t last_error;

static void tell_of_leaks(Runtime *runtime) {
    LeakRecord leaks = {0};
    for (const SimRegion *region = NULL; (region = sim_memory_next(runtime->memory, region));)
        if (region->site && alloc_kind_of(region) <= ALLOC_PINNED)
            leaks = (LeakRecord){.count = leaks.count + 1,
                                 .bytes = leaks.bytes + region->size,
                                 .site = leaks.count ? leaks.site : region->site};
    Packet packet = {.kind = RECORD_LEAKS};
    if (!leaks.count || runtime->is_late_fork || runtime->pending)
        return;
    PACKET_PUT(&packet, leaks);
    runtime_send(runtime, packet);
}

static void at_exit(void) {
    if (pthread_mutex_trylock(&the_runtime.lock) == 0) { // another thread may be in a long launch
        tell_of_leaks(&the_runtime);
        pthread_mutex_unlock(&the_runtime.lock);
    }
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

// A program from `warpglass nvcc` may be started on its own. It then has warpglass start it again,
// through the link beside this library. glibc gives a constructor the arguments of main.
__attribute__((constructor)) static void start_through_warpglass(int count, char **arguments) {
    Dl_info own;
    char program[PATH_MAX];
    if (getenv(RECORDS_SOCKET) || !dladdr(&the_runtime, &own) ||
        !realpath("/proc/self/exe", program))
        return;
    Path command = path_format("%.*s" RECORDS_COMMAND_LINK,
                               (int)(path_name(own.dli_fname) - own.dli_fname), own.dli_fname);
    Words words = {0};
    WORDS_ADD(&words, "warpglass", "run", program, "--");
    for (int i = 1; i <= count; i++)
        *ARRAY_PUSH(&words) = arguments[i];
    execv(command.s, (char *const *)words.items);
    free(words.items);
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
    atexit(at_exit);
    if (config_follows_host(&runtime->config)) {
        runtime->order = order_open();
        runtime->last_launches = memory_alloc(SIM_MOST_ALLOCATIONS, sizeof(LastLaunch));
        heap_watch();
    }
    // The handler that is added last runs first, and this lock is taken before the heap's.
    pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
    crash_watch(runtime);
}

Runtime *runtime_enter(void) {
    pthread_mutex_lock(&the_runtime.lock);
    if (the_runtime.depth++ == 0) {
        fegetenv(&the_runtime.host_modes);
        fesetenv(FE_DFL_ENV);
    }
    if (!the_runtime.memory)
        start(&the_runtime);
    return &the_runtime;
}

cudaError_t runtime_leave(Runtime *runtime, cudaError_t result) {
    last_error = result ? result : last_error;
    if (--runtime->depth == 0) {
        guard_lower(runtime);
        fesetenv(&runtime->host_modes);
    }
    pthread_mutex_unlock(&runtime->lock);
    return result;
}

EXPORT cudaError_t cudaPeekAtLastError(void) {
    CALL(last_error);
}

EXPORT cudaError_t cudaGetLastError(void) {
    cudaError_t result = cudaPeekAtLastError();
    last_error = cudaSuccess;
    return result;
}
