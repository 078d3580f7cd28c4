// What passes between warpglass and the stand-in runtime in a user's program. warpglass sends a
// configuration, and the runtime sends back a record of each event at once, so a crash loses none.
#pragma once

#include "analysis/hazards/inspect.h"
#include "analysis/timing/forecast.h"
#include "base/transfer.h"

#include <limits.h>

// The variable of the environment that has the number of the socket.
#define RECORDS_SOCKET "WARPGLASS_SOCKET"

// The name of a symbolic link to warpglass, beside the runtime that `warpglass nvcc` links with.
#define RECORDS_COMMAND_LINK "warpglass"

// The file name that the lines of an assignment's harness have.
#define HARNESS_NAME "(harness)"

typedef struct {
    // It has N.ptx, N.debug.ptx and N.usage for each CUDA source, from 0.
    char folder[PATH_MAX];
    int module_count;
    int profile;
    bool checks, forecasts;
    int64_t sample; // as for sample_choose
    uint64_t step_budget;
    double deadline; // by clock_seconds, or 0
    int64_t capture; // a launch, from 1, or 0
    bool ends_after_capture;
    bool captures_for_page; // as many launches as the budgets in capture_record.h allow
    bool reports_copies;    // see host_copy.h
} RuntimeConfig;

// Whether the runtime follows what is set and what is ordered, which a plain run does not.
static inline bool config_follows_host(const RuntimeConfig *config) {
    return config->checks || config->capture || config->reports_copies;
}

typedef enum {
    RECORD_CONFIG,
    RECORD_PROGRESS, // a ProgressRecord
    RECORD_LAUNCH,   // see below; with no kernel, it is a call that has a finding
    RECORD_NOTE,     // a string
    RECORD_STOP,     // an Error, after which the program ends itself
    RECORD_CAPTURE,  // see capture_record.h
    RECORD_CRASH,    // a CrashRecord, just before the program dies
    RECORD_SITE,     // a Site, before its identifier is first used
    RECORD_ACTIVITY, // an Activity
    RECORD_LEAKS,    // a LeakRecord, as the program exits
    RECORD_COPY,     // see host_copy.h
} RecordKind;

typedef enum {
    CRASH_UNKNOWN,
    CRASH_NULL_POINTER,
    CRASH_STACK_OVERFLOW,
    CRASH_DEVICE_POINTER,
    CRASH_FREED_POINTER,
    CRASH_BAD_POINTER,
    CRASH_DIVISION,
    CRASH_ABORT,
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

// Never 0. It is the same in all the processes of a run.
uint64_t site_identifier(const Site *site);

typedef struct {
    CrashCause cause;
    Site site;
    uint64_t buffer_site; // where the buffer was allocated or freed, or 0
} CrashRecord;

typedef struct {
    uint64_t count, bytes;
    uint64_t site; // of the first
} LeakRecord;

typedef enum {
    ACTIVITY_LAUNCH,
    ACTIVITY_COPY_IN,
    ACTIVITY_COPY_OUT,
    ACTIVITY_COPY,
    ACTIVITY_MEMSET,
    ACTIVITY_FREE,
    ACTIVITY_LIBRARY, // a call of cuBLAS or cuRAND
    ACTIVITY_WAIT,    // of the host or of a stream, for the lane `awaited`
    ACTIVITY_ACCESS,  // the host touches memory too early
    ACTIVITY_KINDS
} ActivityKind;

enum { HOST_LANE, DEFAULT_LANE, FIRST_STREAM_LANE };
enum { MOST_ACTIVITIES = 5000 };

// One thing that the host or a stream does. Time is counted in steps: a launch or a copy takes one,
// and starts as soon as all that is ordered before it has ended.
typedef struct {
    uint64_t site;
    int64_t amount;      // a launch's number, or else bytes
    uint32_t number;     // from 1, in the order of the program's calls
    uint32_t races_with; // the number of an earlier activity, or 0
    uint32_t start, end;
    int32_t lane, awaited;
    ActivityKind kind;
    bool has_error;
} Activity;

typedef struct {
    int64_t number;     // from 1
    const char *kernel; // as the source has it
    Dim3 grid, block;
    Site site;
    Inspection inspection;
    bool is_sampled;   // --sample left some of its blocks out
    Forecast forecast; // only with --model
} LaunchRecord;

void records_transfer_location(Transfer *transfer, FindingLocation *location);
void records_transfer_findings(Transfer *transfer, Findings *findings);

Packet records_pack_launch(LaunchRecord *launch);

// The record's strings point into the packet, and the caller frees its inspection. This fails if
// the record makes no sense, as it may not when the program has written over the runtime's memory.
bool records_unpack_launch(Packet *packet, LaunchRecord *launch);
