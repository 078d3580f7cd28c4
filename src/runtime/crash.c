#include "runtime/crash.h"

#include "runtime/guard.h"
#include "runtime/memory.h"

#include <errno.h>
#include <unistd.h>

// An address below this comes from a null pointer and an index. The program itself starts there.
enum { NULL_REACH = 1 << 22, HANDLER_STACK_BYTES = 1 << 16, STACK_SLACK = 1 << 16 };

// A signal handler has no argument for these.
static struct {
    Runtime *runtime;
    pid_t main_thread;
    uintptr_t stack_end; // the lowest address to which the main thread's stack can grow
    char handler_stack[HANDLER_STACK_BYTES];
} watched;

uintptr_t crash_instruction(const ucontext_t *context) {
#ifdef __x86_64__
    return (uintptr_t)context->uc_mcontext.gregs[REG_RIP];
#else
    return context->uc_mcontext.pc;
#endif
}

static bool blame_buffer(uint64_t address, CrashRecord *crash) {
    const SimRegion *region = sim_memory_region(watched.runtime->memory, address);
    const FreedBuffer *freed = memory_freed_at(watched.runtime, address);
    if (region && !sim_is_host_address(address))
        *crash = (CrashRecord){.cause = CRASH_DEVICE_POINTER, .buffer_site = region->site};
    else if (freed && !region)
        *crash = (CrashRecord){.cause = CRASH_FREED_POINTER, .buffer_site = freed->site};
    return crash->cause;
}

static CrashRecord explain_bad_access(const siginfo_t *info, const mcontext_t *cpu) {
    CrashRecord crash = {0};
#ifdef __x86_64__
    uintptr_t stack = (uintptr_t)cpu->gregs[REG_RSP];
    // A device's address is not canonical, and for those the CPU reports no address. So it is
    // looked for in the registers.
    for (int i = 0; info->si_code == SI_KERNEL && i <= REG_RSP; i++)
        if (!sim_is_host_address((uint64_t)cpu->gregs[i]) &&
            blame_buffer((uint64_t)cpu->gregs[i], &crash))
            return crash;
#else
    uintptr_t stack = cpu->sp;
#endif
    if (info->si_code == SI_KERNEL)
        crash.cause = CRASH_BAD_POINTER;
    else if (gettid() == watched.main_thread && stack < watched.stack_end + STACK_SLACK)
        crash.cause = CRASH_STACK_OVERFLOW;
    else if (!blame_buffer((uintptr_t)info->si_addr, &crash))
        crash.cause =
            (uintptr_t)info->si_addr < NULL_REACH ? CRASH_NULL_POINTER : CRASH_BAD_POINTER;
    return crash;
}

// The heap may be damaged, so nothing is allocated for a crash.
static void on_signal(int number, siginfo_t *info, void *data) {
    ucontext_t *context = data;
    int program_errno = errno;
    if (guard_handle(info, context)) {
        errno = program_errno;
        return;
    }
    bool is_sent = info->si_code <= 0;
    CrashRecord crash = {.cause = number == SIGABRT              ? CRASH_ABORT
                                  : number == SIGFPE && !is_sent ? CRASH_DIVISION
                                                                 : CRASH_UNKNOWN};
    if ((number == SIGSEGV || number == SIGBUS) && !is_sent)
        crash = explain_bad_access(info, &context->uc_mcontext);
    crash.site = runtime_site(crash_instruction(context));
    pthread_mutex_t *sending = &watched.runtime->family->sending;
    if (getpid() == watched.main_thread && pthread_mutex_trylock(sending) == 0) {
        packet_send(
            &(Packet){.kind = RECORD_CRASH, .bytes = (uint8_t *)&crash, .size = sizeof crash},
            watched.runtime->socket);
        pthread_mutex_unlock(sending);
    }
    signal(number, SIG_DFL);
    raise(number);
}

static bool is_ours(int number) {
    struct sigaction action;
    return sigaction(number, NULL, &action) == 0 && action.sa_sigaction == on_signal;
}

bool crash_is_watched(void) {
    return is_ours(SIGSEGV) && is_ours(SIGTRAP);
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
    sigaltstack(&(stack_t){.ss_sp = watched.handler_stack, .ss_size = HANDLER_STACK_BYTES}, NULL);
    runtime_site(0); // the first backtrace loads a library, which a signal handler must not do
    static const int signals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP};
    for (int i = 0; i < COUNT_OF(signals); i++)
        sigaction(
            signals[i],
            &(struct sigaction){.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_ONSTACK},
            NULL);
}
