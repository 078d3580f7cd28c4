// Stands in front of the C library's reads and writes. They may hand a buffer straight to the
// system, which fails on protected pages, and raises no signal. The *guard* protects those of work
// that the program has yet to wait for. So each of these first shows its buffer to the guard, and
// then calls the C library's function.
#undef _FORTIFY_SOURCE // which would define some of these functions itself

#include "runtime/native/entry.h"
#include "runtime/native/guard.h"
#include "runtime/native/interposing.h"

#include <stdio.h>
#include <sys/uio.h>
#include <unistd.h>

typedef enum { AS_SOURCE, AS_TARGET } BufferRole;

// Has the guard report a use of the range that comes too early, and open its pages for the system.
static void admit(uintptr_t start, size_t size, BufferRole role) {
    if (!guard_is_up()) // the usual case needs no lock
        return;

    guard_admit(entry_begin(), start, size, role == AS_TARGET);
    entry_end(cudaSuccess);
}

IN_FRONT_OF(read);
ssize_t front_read(int file, void *to, size_t size) {
    admit((uintptr_t)to, size, AS_TARGET);
    return ORIGINAL(read)(file, to, size);
}

IN_FRONT_OF(pread);
ssize_t front_pread(int file, void *to, size_t size, off_t offset) {
    admit((uintptr_t)to, size, AS_TARGET);
    return ORIGINAL(pread)(file, to, size, offset);
}

IN_FRONT_OF(fread);
size_t front_fread(void *to, size_t size, size_t count, FILE *file) {
    admit((uintptr_t)to, size * count, AS_TARGET);
    return ORIGINAL(fread)(to, size, count, file);
}

IN_FRONT_OF(write);
ssize_t front_write(int file, const void *from, size_t size) {
    admit((uintptr_t)from, size, AS_SOURCE);
    return ORIGINAL(write)(file, from, size);
}

IN_FRONT_OF(pwrite);
ssize_t front_pwrite(int file, const void *from, size_t size, off_t offset) {
    admit((uintptr_t)from, size, AS_SOURCE);
    return ORIGINAL(pwrite)(file, from, size, offset);
}

IN_FRONT_OF(writev);
ssize_t front_writev(int file, const struct iovec *parts, int count) {
    for (int i = 0; i < count; i++)
        admit((uintptr_t)parts[i].iov_base, parts[i].iov_len, AS_SOURCE);
    return ORIGINAL(writev)(file, parts, count);
}

IN_FRONT_OF(fwrite);
size_t front_fwrite(const void *from, size_t size, size_t count, FILE *file) {
    admit((uintptr_t)from, size * count, AS_SOURCE);
    return ORIGINAL(fwrite)(from, size, count, file);
}
