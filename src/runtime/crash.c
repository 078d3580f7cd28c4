#include "runtime/crash.h"

#include <signal.h>
#include <ucontext.h>
#include <unistd.h>

// An address below this comes from a null pointer and an index.
enum { NULL_REACH = 1 << 24, HANDLER_STACK_BYTES = 1 << 16, STACK_SLACK = 1 << 16 };

// A signal handler has no argument for these.
static struct {
    Runtime *runtime;
    pid_t main_thread;
    uintptr_t stack_end; // the lowest address to which the main thread's stack can grow
    char handler_stack[HANDLER_STACK_BYTES];
} watched;

static bool is_on_device(uint64_t address) {
    const SimRegion *region = sim_memory_region(watched.runtime->memory, address);
    return region && region->address && !sim_is_host_address(address);
}

static CrashCause cause_of(const siginfo_t *info, const mcontext_t *cpu) {
#ifdef __x86_64__
    uintptr_t stack = (uintptr_t)cpu->gregs[REG_RSP];
    // A device's address is not canonical, and for those the CPU reports no address. So it is
    // looked for in the registers.
    for (int i = 0; info->si_code == SI_KERNEL && i <= REG_RSP; i++)
        if (is_on_device((uint64_t)cpu->gregs[i]))
            return CRASH_DEVICE_POINTER;
#else
    uintptr_t stack = cpu->sp;
#endif
    if (info->si_code <= 0 || info->si_code == SI_KERNEL)
        return CRASH_UNKNOWN;
    if (gettid() == watched.main_thread && stack < watched.stack_end + STACK_SLACK)
        return CRASH_STACK_OVERFLOW;
    return is_on_device((uintptr_t)info->si_addr)  ? CRASH_DEVICE_POINTER
           : (uintptr_t)info->si_addr < NULL_REACH ? CRASH_NULL_POINTER
                                                   : CRASH_UNKNOWN;
}

// The handler is reset as it starts, so the signal that it raises ends the program.
static void on_bad_access(int number, siginfo_t *info, void *context) {
    CrashCause cause = cause_of(info, &((ucontext_t *)context)->uc_mcontext);
    pthread_mutex_t *sending = &watched.runtime->family->sending;
    if (getpid() == watched.main_thread && pthread_mutex_trylock(sending) == 0) {
        packet_send(&(Packet){RECORD_CRASH, (uint8_t *)&cause, sizeof cause},
                    watched.runtime->socket);
        pthread_mutex_unlock(sending);
    }
    raise(number);
}

void crash_watch(Runtime *runtime) {
    watched.runtime = runtime;
    watched.main_thread = getpid();
    pthread_attr_t thread;
    if (pthread_getattr_np(pthread_self(), &thread) == 0) {
        void *end = NULL;
        pthread_attr_getstack(&thread, &end, &(size_t){0});
        watched.stack_end = (uintptr_t)end;
        pthread_attr_destroy(&thread);
    }
    sigaltstack(&(stack_t){watched.handler_stack, .ss_size = HANDLER_STACK_BYTES}, NULL);
    struct sigaction action = {.sa_sigaction = on_bad_access,
                               .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESETHAND};
    sigaction(SIGSEGV, &action, NULL);
    sigaction(SIGBUS, &action, NULL);
}
