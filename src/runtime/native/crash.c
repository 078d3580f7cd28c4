// Tells warpglass why the host's code has crashed, and at which *site*, or place in that code. The
// cause is judged from the signal and from the address that the program used. The commonest one is
// a device pointer that the host has followed. This runs in a signal handler, when the heap may be
// damaged, so it allocates nothing.
#include "runtime/native/crash.h"

#include "runtime/core/buffers.h"
#include "runtime/native/call_stack.h"
#include "runtime/native/channel.h"
#include "runtime/native/exports.h"

#include <pthread.h>
#include <unistd.h>

// An address below this comes from a null pointer and an index. The program itself starts there.
enum { NULL_REACH = 1 << 22 };

// A stack pointer this near to the stack's limit counts as an overflow.
enum { STACK_SLACK = 1 << 16 };

// A signal handler has no argument for these.
static struct {
    pid_t id;
    uintptr_t stack_limit; // the lowest address to which its stack can grow
} main_thread;

void crash_prepare(void) {
    main_thread.id = getpid();

    pthread_attr_t attributes;
    if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
        void *lowest = NULL;
        size_t size = 0;
        pthread_attr_getstack(&attributes, &lowest, &size);
        main_thread.stack_limit = (uintptr_t)lowest;
        pthread_attr_destroy(&attributes);
    }

    call_stack_site(0); // the first backtrace loads a library, which a signal handler must not do
}

// Blames the device's buffer or the freed buffer that an address belongs to. If there is none, the
// cause is CRASH_UNKNOWN.
static CrashRecord blame_buffer(const Runtime *runtime, uint64_t address) {
    const SimRegion *region = sim_memory_region(runtime->memory, address);
    if (region && !sim_is_host_address(address))
        return (CrashRecord){.cause = CRASH_DEVICE_POINTER, .buffer_site = region->site};

    const FreedBuffer *freed = region ? NULL : buffers_freed_at(runtime, address);
    if (freed)
        return (CrashRecord){.cause = CRASH_FREED_POINTER, .buffer_site = freed->site};
    return (CrashRecord){.cause = CRASH_UNKNOWN};
}

// An x86 CPU does not report an address that no process could have, such as a device's. So the
// address is looked for in the registers.
static CrashRecord explain_impossible_address(const Runtime *runtime, const ucontext_t *context) {
    for (int i = 0; i < signals_register_count(); i++) {
        uint64_t value = signals_register(context, i);
        if (sim_is_host_address(value))
            continue;

        CrashRecord crash = blame_buffer(runtime, value);
        if (crash.cause != CRASH_UNKNOWN)
            return crash;
    }
    return (CrashRecord){.cause = CRASH_BAD_POINTER};
}

static bool has_stack_overflowed(const ucontext_t *context) {
    return gettid() == main_thread.id &&
           signals_stack_pointer(context) < main_thread.stack_limit + STACK_SLACK;
}

static CrashRecord explain_bad_access(const Runtime *runtime, const siginfo_t *info,
                                      const ucontext_t *context) {
    if (info->si_code == SI_KERNEL)
        return explain_impossible_address(runtime, context);
    if (has_stack_overflowed(context))
        return (CrashRecord){.cause = CRASH_STACK_OVERFLOW};

    uint64_t address = as_address(info->si_addr);
    CrashRecord crash = blame_buffer(runtime, address);
    if (crash.cause == CRASH_UNKNOWN)
        crash.cause = address < NULL_REACH ? CRASH_NULL_POINTER : CRASH_BAD_POINTER;
    return crash;
}

static CrashRecord explain_signal(const Runtime *runtime, const siginfo_t *info,
                                  const ucontext_t *context) {
    if (info->si_signo == SIGABRT)
        return (CrashRecord){.cause = CRASH_ABORT};

    bool is_from_instruction = info->si_code > 0; // and not from kill or raise
    if (is_from_instruction && info->si_signo == SIGFPE)
        return (CrashRecord){.cause = CRASH_DIVISION};
    if (is_from_instruction && (info->si_signo == SIGSEGV || info->si_signo == SIGBUS))
        return explain_bad_access(runtime, info, context);
    return (CrashRecord){.cause = CRASH_UNKNOWN};
}

void crash_report(const Runtime *runtime, const siginfo_t *info, const ucontext_t *context) {
    // The crash of a forked process is not the end of the program.
    if (getpid() != main_thread.id)
        return;

    CrashRecord crash = explain_signal(runtime, info, context);
    crash.site = call_stack_site(signals_instruction(context));
    Packet packet = {.kind = RECORD_CRASH, .bytes = (uint8_t *)&crash, .size = sizeof crash};
    channel_try_to_send(&packet);
}
