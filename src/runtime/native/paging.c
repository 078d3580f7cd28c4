// The system gives a page its memory only when that page is first used, and says which pages have
// some. So a new buffer's pages are handed back, which leaves them zero. A page may also have lost
// its memory by being swapped out, but hardly every page of a buffer that the program has just
// filled with zeros.
#include "runtime/native/paging.h"

#include "runtime/native/exports.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

typedef struct {
    void *start;
    size_t bytes, count;
} Pages;

static Pages pages_of(const SimRegion *buffer) {
    uint64_t page = (uint64_t)sysconf(_SC_PAGESIZE);
    uint64_t start = buffer->address / page * page;
    uint64_t bytes = ROUND_UP(buffer->address + buffer->size, page) - start;
    return (Pages){.start = as_pointer(start), .bytes = bytes, .count = bytes / page};
}

void paging_watch(const SimRegion *buffer) {
    Pages pages = pages_of(buffer);
    madvise(pages.start, pages.bytes, MADV_DONTNEED);
}

static bool is_all_zero(const SimRegion *buffer) {
    return buffer->bytes[0] == 0 && memcmp(buffer->bytes, buffer->bytes + 1, buffer->size - 1) == 0;
}

bool paging_has_touched(const SimRegion *buffer) {
    Pages pages = pages_of(buffer);
    unsigned char *states = memory_alloc(pages.count, 1);
    bool is_touched = mincore(pages.start, pages.bytes, states) != 0;
    for (size_t i = 0; i < pages.count && !is_touched; i++)
        is_touched = states[i] & 1;
    free(states);
    return is_touched || !is_all_zero(buffer);
}
