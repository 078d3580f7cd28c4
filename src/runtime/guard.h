// Finds where the host touches managed or pinned memory that pending work uses. Between the
// runtime's calls, the pages of such memory are protected, so that a touch raises a signal.
#pragma once

#include "runtime/runtime.h"

#include <signal.h>

// Lifts the protection until the present call ends, for a call that touches such memory or changes
// what is pending.
void guard_lift(Runtime *runtime);

// Protects what is pending, if the guard has been lifted.
void guard_lower(Runtime *runtime);

// Deals with a signal, and returns true, if the guard caused it.
bool guard_handle(const siginfo_t *signal, ucontext_t *context);

// The system does not raise a signal for protected pages, but fails. So this checks a range before
// it is given to the system, and leaves it open.
void guard_admit(const void *start, size_t size, bool writes);
