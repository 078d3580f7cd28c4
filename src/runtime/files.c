// Stands in front of the C library's reads and writes, so that the guard sees their buffers.
#undef _FORTIFY_SOURCE // which would define some of these itself

#include "runtime/guard.h"

#include <dlfcn.h>
#include <stdio.h>
#include <sys/uio.h>
#include <unistd.h>

// NOLINTBEGIN(bugprone-macro-parentheses): `parameters` and `arguments` have their own
#define IN_FRONT(Result, name, parameters, arguments, admission)                                   \
    EXPORT Result front_##name parameters __asm__(#name);                                          \
    Result front_##name parameters {                                                               \
        static _Atomic(void *) next;                                                               \
        union {                                                                                    \
            void *address;                                                                         \
            Result(*call) parameters;                                                              \
        } real = {next};                                                                           \
        if (!real.address)                                                                         \
            next = real.address = dlsym(RTLD_NEXT, #name);                                         \
        admission;                                                                                 \
        return real.call arguments;                                                                \
    }
// NOLINTEND(bugprone-macro-parentheses)

static void admit_parts(const struct iovec *parts, int count) {
    for (int i = 0; i < count; i++)
        guard_admit(parts[i].iov_base, parts[i].iov_len, false);
}

// clang-format off
IN_FRONT(ssize_t, read, (int file, void *to, size_t size), (file, to, size), guard_admit(to, size, true))
IN_FRONT(ssize_t, write, (int file, const void *from, size_t size), (file, from, size), guard_admit(from, size, false))
IN_FRONT(ssize_t, pread, (int file, void *to, size_t size, off_t at), (file, to, size, at), guard_admit(to, size, true))
IN_FRONT(ssize_t, pwrite, (int file, const void *from, size_t size, off_t at), (file, from, size, at), guard_admit(from, size, false))
IN_FRONT(ssize_t, writev, (int file, const struct iovec *parts, int count), (file, parts, count), admit_parts(parts, count))
IN_FRONT(size_t, fread, (void *to, size_t size, size_t count, FILE *file), (to, size, count, file), guard_admit(to, size * count, true))
IN_FRONT(size_t, fwrite, (const void *from, size_t size, size_t count, FILE *file), (from, size, count, file), guard_admit(from, size * count, false))
// clang-format on
