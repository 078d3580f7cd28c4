// CUDA's calls have no argument for a context, so the process has one Runtime, behind a recursive
// lock. While a thread holds the lock, floats round in the default way, whatever the program has
// chosen. When it drops the lock, the *guard* is restored. That protects the pages of the work that
// the program has yet to wait for, so that using them too early raises a signal.
//
// The runtime also gets control when the program forks, exits or raises a signal.
#include "runtime/native/entry.h"

#include "runtime/core/context.h"
#include "runtime/native/channel.h"
#include "runtime/native/crash.h"
#include "runtime/native/guard.h"
#include "runtime/native/heap.h"
#include "runtime/native/hooks.h"
#include "runtime/native/images.h"
#include "runtime/native/thread_states.h"

#include <cuda_runtime_api.h>
#include <errno.h>
#include <fenv.h>
#include <pthread.h>
#include <stdlib.h>

static struct {
    pthread_mutex_t lock;
    int depth;            // of the calls that hold the lock
    fenv_t program_modes; // the program's rounding mode and the like, while a call lasts
    bool is_started;
    RunStage stage;
    bool has_used_device; // on a GPU, the first call that does so creates a context
    bool is_late_fork;    // this process was forked after that, and so can't use the device
    Runtime runtime;
} process = {.lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP};

static _Thread_local cudaError_t last_error;
static _Thread_local Caller caller;
static _Thread_local bool is_checked; // this thread has made a call, and the runtime checks

static void at_exit(void) {
    // Another thread may be in a long launch, which is not worth waiting for.
    if (!process.is_late_fork && pthread_mutex_trylock(&process.lock) == 0) {
        context_report_doubts(&process.runtime);
        context_report_leaks(&process.runtime);
        pthread_mutex_unlock(&process.lock);
    }
    context_report_lost_output(&process.runtime);
}

static void before_fork(void) {
    pthread_mutex_lock(&process.lock);
}

static void after_fork_in_parent(void) {
    pthread_mutex_unlock(&process.lock);
}

// The child's one thread is a new one, which does not own the lock and so can't drop it.
static void after_fork_in_child(void) {
    process.lock = (pthread_mutex_t)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
    process.is_late_fork = process.has_used_device;
    runtime_drop_output(&process.runtime);
}

// Returns true if the guard caused a signal and has dealt with it.
static bool pass_to_guard(const siginfo_t *info, ucontext_t *context) {
    if (!guard_may_have_raised(info))
        return false;

    int program_errno = errno;
    bool is_handled = guard_handle(entry_begin(), info, context);
    entry_end(cudaSuccess);
    errno = program_errno;
    return is_handled;
}

// Any signal but the guard's is a crash. It is reported, and then kills the program as usual.
static void on_signal(int number, siginfo_t *info, void *context) {
    if (pass_to_guard(info, context))
        return;

    crash_report(&process.runtime, info, context);
    signal(number, SIG_DFL);
    raise(number);
}

static void open_runtime(void) {
    RuntimeConfig config;
    channel_open(&config);
    images_find(&config);

    ContextSetup setup = {
        .host = hooks_of_process(), .config = &config, .totals = channel_totals()};
    cudaRuntimeGetVersion(&setup.toolkit_version); // this call is compiled with the program
    context_open(&process.runtime, &setup);
}

static void start(void) {
    process.is_started = true;
    open_runtime();
    atexit(at_exit);

    // Before a fork, the handler that was added last runs first. The runtime's lock must be taken
    // before the heap's.
    if (runtime_follows_host(&process.runtime))
        heap_watch();
    pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);

    thread_states_start();
    crash_prepare();
    signals_catch(on_signal);
}

static void reach_stage(RunStage stage) {
    if (stage <= process.stage)
        return;
    process.stage = stage;
    Packet packet = {.kind = RECORD_STAGE};
    PACKET_PUT(&packet, stage);
    runtime_send(&process.runtime, packet);
}

// Begins a call: it takes the lock, and starts the runtime if this is the first.
Runtime *entry_begin_at(RunStage stage) {
    ThreadState state = thread_states_set(THREAD_ENTERING);
    pthread_mutex_lock(&process.lock);
    thread_states_set(state);

    process.depth++;
    if (process.depth == 1) {
        fegetenv(&process.program_modes);
        fesetenv(FE_DFL_ENV);
    }

    if (!process.is_started)
        start();
    reach_stage(stage);
    is_checked = process.runtime.config.checks;
    process.runtime.caller = &caller;
    caller.has_slept |= thread_states_take_sleep();
    return &process.runtime;
}

Runtime *entry_begin(void) {
    return entry_begin_at(STAGE_HAS_CALLED);
}

// Ends a call and passes its result on. A failure is kept for cudaGetLastError.
cudaError_t entry_end(cudaError_t result) {
    if (result && result != cudaErrorNotReady) // which is an answer, and no failure
        last_error = result;

    process.depth--;
    if (process.depth == 0) {
        guard_restore(&process.runtime);
        fesetenv(&process.program_modes);
    }
    pthread_mutex_unlock(&process.lock);
    return result;
}

// Returns the error with which every call now fails, if there is one. Each call that uses the
// device asks, so this is also where such a use is noted.
cudaError_t entry_sticky_error(void) {
    Runtime *runtime = &process.runtime;
    process.has_used_device = true;
    if (process.is_late_fork && runtime->sticky_error != cudaErrorInitializationError) {
        runtime_blame(runtime,
                      "This process was forked after its parent had used CUDA, so all its "
                      "CUDA calls fail.",
                      "Fork before the first CUDA call.");
        runtime->pending_error = cudaErrorInitializationError;
        runtime->sticky_error = cudaErrorInitializationError;
    }
    return runtime->sticky_error;
}

void entry_observe(void (*observe)(Runtime *runtime)) {
    if (!is_checked)
        return;

    int program_errno = errno;
    Runtime *runtime = entry_begin_at(STAGE_STARTED);
    if (process.depth == 1) // or else a signal has interrupted a call
        observe(runtime);
    entry_end(cudaSuccess);
    errno = program_errno;
}

cudaError_t entry_last_error(void) {
    return last_error;
}

void entry_clear_last_error(void) {
    last_error = cudaSuccess;
}

// Calls one of the program's own functions, with the lock dropped for as long as that runs.
void entry_call_program(void (*function)(void *data), void *data) {
    int depth = process.depth;
    for (int i = 0; i < depth; i++)
        entry_end(cudaSuccess);
    function(data);
    for (int i = 0; i < depth; i++)
        entry_begin();
}
