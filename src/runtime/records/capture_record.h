// One launch with all the memory that it uses, so that another process can run it again. A
// record borrows its strings and bytes: from the runtime before it is packed, and from the packet
// after it is unpacked.
#pragma once

#include "runtime/records/records.h"

// A source is compiled in two forms: as nvcc optimises it, and with -G, which keeps its names.
enum { FORM_OPTIMISED, FORM_DEBUG, FORM_COUNT };

// The buffers of one capture may have this many bytes.
#define CAPTURE_MOST_BYTES ((uint64_t)1 << 30)

// A run that captures for a page has two budgets, each of this many launches and bytes. One is for
// launches with a new finding. The other is for the run's first launches, and each kernel's first.
enum { PAGE_MOST_LAUNCHES = 24, PAGE_FIRST_LAUNCHES = 12, PAGE_MOST_BYTES = 16 << 20 };

typedef struct {
    SimRegion region;          // as it was before the launch
    const uint8_t *after;      // NULL if it was not written
    const uint64_t *set_after; // like `region.set.bits`; NULL if they are the same, or all is set
    uint32_t pitch;            // of its rows in bytes, if the program has said
    bool is_read;
    int64_t writer;          // the last launch that wrote to it, unless a copy has since; or 0
    const char *writer_name; // its name in that launch
} CapturedRegion;

typedef struct {
    int64_t number;
    int module;         // the index of the kernel's source
    const char *symbol; // the kernel's name in PTX
    Dim3 grid, block;
    uint32_t shared_bytes; // of dynamic shared memory
    uint32_t param_bytes;
    const uint8_t *params;
    int variable_counts[FORM_COUNT];
    uint64_t *addresses[FORM_COUNT]; // of each form's variables
    bool is_sampled;
    ARRAY(CapturedRegion) regions;      // the device's before the host's
    int registers, static_shared_bytes; // as ptxas reports them
    bool is_checked;                    // the run looked for hazards
    Findings findings;                  // empty unless it did
} CaptureRecord;

Packet capture_record_pack(CaptureRecord *capture);

// Fails if the packet is damaged. The caller frees the record, even then.
bool capture_record_unpack(CaptureRecord *capture, Packet *packet);
void capture_record_free(CaptureRecord *capture);
