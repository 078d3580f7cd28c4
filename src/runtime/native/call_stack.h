// Finds where the program is in its own code.
#pragma once

#include "runtime/records/records.h"

// Returns the calling thread's site. In a signal handler, `interrupted` is the address of the
// instruction that raised the signal; otherwise it is 0. The first call loads a library, so it must
// not be made in a handler.
Site call_stack_site(uintptr_t interrupted);
