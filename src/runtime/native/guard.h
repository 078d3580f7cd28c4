// Finds where the host's code uses managed or pinned memory that pending work uses too. Between the
// runtime's calls, the pages of such memory are protected, so that an access raises a signal. There
// is one guard for the process. The calls that take a Runtime need its lock.
#pragma once

#include "runtime/core/runtime.h"
#include "runtime/native/signals.h"

// Takes the protection off, for a call that uses such memory or changes what is pending.
void guard_lift(void);

// If the guard has been lifted, this protects the memory of the work that is pending now.
void guard_restore(const Runtime *runtime);

// Whether any page is protected.
bool guard_is_up(void);

// Whether a signal is of a kind that the guard causes.
bool guard_may_have_raised(const siginfo_t *info);

// Deals with such a signal. Returns true if the guard did cause it, so that the program can go on.
bool guard_handle(Runtime *runtime, const siginfo_t *info, ucontext_t *context);

// A system call that is given protected pages raises no signal, but fails. So this checks a range
// before the system gets it, and leaves its pages open.
void guard_admit(Runtime *runtime, uint64_t from, size_t size, bool writes);
