// One launch with all the memory that it uses, so that another process can run it again.
#pragma once

#include "records/records.h"

enum { FORM_OPTIMISED, FORM_DEBUG, FORM_COUNT };

#define CAPTURE_MOST_BYTES ((uint64_t)1 << 30)

typedef struct {
    SimRegion region;     // as it was before the launch
    const uint8_t *after; // NULL if it was not written
    uint32_t pitch;       // of its rows in bytes, if the program has said
    bool is_read;
} CapturedRegion;

typedef struct {
    int64_t number;
    int module;
    const char *symbol;
    Dim3 grid, block;
    uint32_t shared_bytes, param_bytes;
    const uint8_t *params;
    int variable_counts[FORM_COUNT];
    uint64_t *addresses[FORM_COUNT]; // of each form's variables
    bool is_sampled;
    ARRAY(CapturedRegion) regions; // the device's before the host's
} CaptureRecord;

Packet capture_record_pack(const CaptureRecord *capture);

// The regions' bytes stay in the packet, and the rest is in the arena. The caller frees the list of
// regions. False if the packet is cut short.
bool capture_record_unpack(CaptureRecord *capture, Packet *packet, Arena *arena);
