// What passes between warpglass and the stand-in runtime in a user's program. warpglass sends a
// configuration, and the runtime sends back a record of each event at once, so a crash loses none.
#pragma once

#include "analysis/inspect.h"
#include "base/transfer.h"

#include <limits.h>

// The variable of the environment that has the number of the socket.
#define RECORDS_SOCKET "WARPGLASS_SOCKET"

typedef struct {
    // It has N.ptx, N.debug.ptx and N.usage for each CUDA source, from 0.
    char folder[PATH_MAX];
    int module_count;
    int profile;
    bool checks;
    int64_t sample; // as for sample_choose
    uint64_t step_budget;
    double deadline; // by clock_seconds, or 0
    int64_t capture; // a launch, from 1, or 0
    bool ends_after_capture;
    bool captures_for_page; // as many launches as the budgets in capture_record.h allow
} RuntimeConfig;

typedef enum {
    RECORD_CONFIG,
    RECORD_PROGRESS, // a ProgressRecord
    RECORD_LAUNCH,   // see below; with no kernel, it is a call that has a finding
    RECORD_NOTE,     // a string
    RECORD_STOP,     // an Error, after which the program ends itself
    RECORD_CAPTURE,  // see capture_record.h
    RECORD_CRASH,    // a CrashCause, just before the program dies of a bad access
} RecordKind;

typedef enum {
    CRASH_UNKNOWN,
    CRASH_NULL_POINTER,
    CRASH_STACK_OVERFLOW,
    CRASH_DEVICE_POINTER,
    CRASH_CAUSES
} CrashCause;

typedef struct {
    int64_t number;
    Text kernel;
    double done, seconds;
} ProgressRecord;

// Where in the host's code: return addresses, innermost first.
typedef struct {
    uint64_t frames[24];
} Site;

typedef struct {
    int64_t number;     // from 1
    const char *kernel; // as the source has it
    Dim3 grid, block;
    Site site;
    Inspection inspection;
    bool is_sampled; // --sample left some of its blocks out
} LaunchRecord;

void records_transfer_findings(Transfer *transfer, Findings *findings);

Packet records_pack_launch(LaunchRecord *launch);

// The record's strings point into the packet, and the caller frees its inspection. This fails if
// the record makes no sense, as it may not when the program has written over the runtime's memory.
bool records_unpack_launch(Packet *packet, LaunchRecord *launch);
