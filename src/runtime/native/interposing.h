// Lets a function of this library stand in front of the C library's function of the same name. That
// works because this library comes first in the program's list.
#pragma once

#include "runtime/native/exports.h"

#include <stdbool.h>

typedef void (*AnyFunction)(void);

// Returns the C library's function of that name. It is looked up once, and kept in `known`.
AnyFunction interposing_original(const char *name, _Atomic(void *) *known);

// Declares front_NAME, which has the linker's name and the type of the C library's function NAME.
// ORIGINAL(NAME) is then that function itself.
#define IN_FRONT_OF(name)                                                                          \
    static _Atomic(void *) known_##name;                                                           \
    EXPORT __typeof__(name) front_##name __asm__(#name)
#define ORIGINAL(name) ((__typeof__(name) *)interposing_original(#name, &known_##name))

// Whether an address is in this library's code, whose own calls come to those functions too.
bool interposing_is_own_code(uintptr_t address);

// Whether the program can call any library's function whose name has this text in it.
bool interposing_is_imported(const char *text);
