// Threads can order themselves in ways that no library sees, such as by spinning on a flag. So the
// runtime does not try to follow what orders them. Instead it makes a wait for the device last, as
// it does on a GPU. A thread that really depends on the wait gets stuck until it ends. One that
// does not goes ahead, and meets the work while that is still pending. So every race that is
// reported between threads has truly happened in this run.
//
// Host functions are held back in the same way, by a thread of their own. But a program that sleeps
// gives them the time to run.
//
// A thread that spins never looks stuck, so patience has a limit. It is counted in *pauses*, and
// not in seconds, so that it lasts longer on a busy computer.
#include "runtime/native/pacing.h"

#include "runtime/core/host_functions.h"
#include "runtime/native/entry.h"
#include "runtime/native/thread_states.h"

#include <poll.h>
#include <pthread.h>

enum { PAUSE_NANOSECONDS = 250000 };

// A run has this many pauses, or about half a second, and one wait may take a share of those left.
enum { PAUSES_IN_A_RUN = 2000, SHARES = 4 };

// One thread may wake another and then block, between the looks at the two. So a look is repeated.
enum { LOOKS = 2 };

// The hooks have no argument for these. The runtime's lock protects them.
static struct {
    int pauses_left;
    bool has_function_thread;
} pacing = {.pauses_left = PAUSES_IN_A_RUN};

// This is none of the sleeps that thread_states.c takes for the program's own.
static void nap(void *unused) {
    (void)unused;
    ppoll(NULL, 0, &(struct timespec){.tv_nsec = PAUSE_NANOSECONDS}, NULL);
}

void pacing_pause(void) {
    entry_call_program(nap, NULL);
}

// Pauses until the other threads are stuck, unless the reason to hold back goes first.
static void hold_back(bool (*has_reason)(void), bool counts_sleep) {
    int patience = pacing.pauses_left / SHARES;
    int looks = 0;
    for (int i = 0; i < patience && pacing.pauses_left > 0 && has_reason(); i++) {
        looks = thread_states_are_others_stuck(counts_sleep) ? looks + 1 : 0;
        if (looks == LOOKS)
            return;

        pacing.pauses_left--;
        pacing_pause();
    }
}

void pacing_let_others_run(void) {
    ThreadState before = thread_states_set(THREAD_YIELDING);
    hold_back(thread_states_has_others, false);
    thread_states_set(before);
}

static bool are_functions_due(void) {
    bool are_due = host_functions_are_due(entry_begin());
    entry_end(cudaSuccess);
    return are_due;
}

static void *run_functions(void *unused) {
    Runtime *runtime = entry_begin();
    while (host_functions_are_due(runtime)) {
        hold_back(are_functions_due, true);
        host_functions_run_oldest(runtime);
    }
    pacing.has_function_thread = false;
    entry_end(cudaSuccess);
    return unused;
}

// If no thread can be made, the functions still run when the program waits for the device.
void pacing_call_later(void) {
    pthread_t thread;
    if (pacing.has_function_thread || pthread_create(&thread, NULL, run_functions, NULL) != 0)
        return;

    pacing.has_function_thread = true;
    pthread_detach(thread);
}
