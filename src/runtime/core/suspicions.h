// A *suspicion* is a warning that is held back, because the program may yet show that it meant what
// it did. Each is about one byte of a buffer, or about all of it, and what happens there next
// settles it. The Runtime owns them, and has them only if it follows the host.
#pragma once

#include "analysis/hazards/footprint.h"
#include "runtime/core/buffers.h"

// What can happen to a byte. These are bits of a set.
typedef enum {
    KERNEL_READS = 1,
    KERNEL_WRITES = 2,
    COPY_READS = 4,
    COPY_WRITES = 8, // or a memset
} ByteEvent;

typedef struct {
    Site site; // of the call that is suspected
    FindingKind kind;
    uint64_t other_site; // identifies the finding's other line, or is 0
    Text account;
    const char *advice; // a constant

    uint64_t buffer; // its address
    uint32_t offset;
    bool is_about_all; // and not just the byte at `offset`

    // These are sets of ByteEvents. If one piece of work is in several, the first set decides.
    unsigned cleared_by;   // the suspicion is dropped
    unsigned confirmed_by; // it is reported at once
    unsigned armed_by;     // it becomes armed
    bool is_armed;         // it is reported if it is still open when the buffer is freed
} Suspicion;

typedef struct Suspicions Suspicions;

Suspicions *suspicions_open(void);
void suspicions_close(Suspicions *suspicions); // it may be NULL

// Opens a suspicion, unless one at the same site has been cleared before.
void suspicions_raise(Runtime *runtime, const Suspicion *suspicion);

// Whether a launch must record the very bytes that it uses.
bool suspicions_need_bytes(const Runtime *runtime);

// These tell of a launch or a library's call, and of one end of a copy.
void suspicions_note_work(Runtime *runtime, const Footprint *footprint);
void suspicions_note_copy(Runtime *runtime, BufferRows rows, ByteEvent event);

// Returns what a piece of work has done to one byte, as a set of ByteEvents.
unsigned suspicions_events_at(const Footprint *footprint, const SimRegion *region, uint32_t offset);

// Reports the armed suspicions about a buffer that is about to be freed, and drops the others. With
// NULL it does so for all buffers. It does nothing unless the runtime follows the host.
void suspicions_end(Runtime *runtime, const SimRegion *region);
