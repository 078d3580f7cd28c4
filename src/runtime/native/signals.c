// The handler runs on a stack of its own, so that it still works when the program's has overflowed.
// Only x86-64 and 64-bit Arm are known.
#include "runtime/native/signals.h"

#include "base/memory.h"
#include "runtime/native/arm_frame.h"

enum { HANDLER_STACK_BYTES = 1 << 16 };

static SignalHandler our_handler;
static char handler_stack[HANDLER_STACK_BYTES];

void signals_catch(SignalHandler handler) {
    our_handler = handler;
    stack_t stack = {.ss_sp = handler_stack, .ss_size = sizeof handler_stack};
    sigaltstack(&stack, NULL);

    static const int numbers[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP};
    struct sigaction action = {.sa_sigaction = handler, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    for (int i = 0; i < COUNT_OF(numbers); i++)
        sigaction(numbers[i], &action, NULL);
}

static bool is_caught(int number) {
    struct sigaction action;
    return sigaction(number, NULL, &action) == 0 && action.sa_sigaction == our_handler;
}

// Says whether our handler still has the two signals that protecting pages relies on. The program
// may have put its own in place.
bool signals_are_caught(void) {
    return is_caught(SIGSEGV) && is_caught(SIGTRAP);
}

#ifdef __x86_64__

enum { PAGE_FAULT_WAS_WRITE = 0x2, TRAP_FLAG = 0x100 };

uintptr_t signals_instruction(const ucontext_t *context) {
    return (uintptr_t)context->uc_mcontext.gregs[REG_RIP];
}

uintptr_t signals_stack_pointer(const ucontext_t *context) {
    return (uintptr_t)context->uc_mcontext.gregs[REG_RSP];
}

// Returns how many registers are worth searching for a bad address: all the general ones.
int signals_register_count(void) {
    return REG_RSP + 1;
}

uint64_t signals_register(const ucontext_t *context, int index) {
    return (uint64_t)context->uc_mcontext.gregs[index];
}

bool signals_is_write(const ucontext_t *context) {
    return context->uc_mcontext.gregs[REG_ERR] & PAGE_FAULT_WAS_WRITE;
}

// Makes the CPU trap after each instruction, or no longer. It returns whether this CPU can do that.
bool signals_set_single_step(ucontext_t *context, bool is_on) {
    greg_t *flags = &context->uc_mcontext.gregs[REG_EFL];
    *flags = is_on ? *flags | TRAP_FLAG : *flags & ~TRAP_FLAG;
    return true;
}

#else

// On Arm, no registers are searched, and there are no single steps.
uintptr_t signals_instruction(const ucontext_t *context) {
    return context->uc_mcontext.pc;
}

uintptr_t signals_stack_pointer(const ucontext_t *context) {
    return context->uc_mcontext.sp;
}

int signals_register_count(void) {
    return 0;
}

uint64_t signals_register(const ucontext_t *context, int index) {
    return context->uc_mcontext.regs[index];
}

bool signals_is_write(const ucontext_t *context) {
    const mcontext_t *machine = &context->uc_mcontext;
    return arm_frame_is_write(machine->__reserved, sizeof machine->__reserved);
}

bool signals_set_single_step(ucontext_t *context, bool is_on) {
    (void)context;
    (void)is_on;
    return false;
}

#endif
