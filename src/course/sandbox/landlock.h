// Landlock is the part of Linux by which a process gives up its access to files, for itself and for
// all that it starts. It needs no privileges and no namespaces, and it binds root too.
#pragma once

#include "base/error.h"
#include "base/words.h"

// Says whether the kernel has a Landlock that nvcc can work under, as Linux 5.19 and later may.
bool landlock_is_available(void);

// From now on the caller can read only what is under the `readable` paths, without the `secrets`,
// and can write only under `writable`. The secrets must be whole paths with no links. The caller
// must have one thread, and must have set no_new_privs.
bool landlock_restrict(const Words *readable, const Words *secrets, const char *writable,
                       Error *error);
