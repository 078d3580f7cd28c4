// Catches the signals that the program's own instructions raise, and reads the interrupted CPU's
// state. All that differs between kinds of CPU is here.
#pragma once

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <ucontext.h>

typedef void (*SignalHandler)(int number, siginfo_t *info, void *context);

// Sets the handler for every signal that a fault, a trap or an abort raises.
void signals_catch(SignalHandler handler);

// False once the program has put a handler of its own in the place of ours, for faults or traps.
bool signals_are_caught(void);

uintptr_t signals_instruction(const ucontext_t *context);
uintptr_t signals_stack_pointer(const ucontext_t *context);

// The general registers are numbered from 0, up to this count. It is 0 on a CPU that reports the
// address of every bad access, so that nobody needs to search them.
int signals_register_count(void);
uint64_t signals_register(const ucontext_t *context, int index);

// Whether the access that faulted was a write.
bool signals_is_write(const ucontext_t *context);

// Sets whether the CPU raises SIGTRAP after each instruction, once the handler has returned.
// Returns false if it can't.
bool signals_set_single_step(ucontext_t *context, bool is_on);
