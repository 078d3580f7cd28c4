// All that the runtime's core needs from its host, which is whatever runs the program's host code:
// a native process, a web page or a test. The host fills in a RuntimeHost, and owns what it points
// to.
//
// Every address in the core has 64 bits, as it has in a CUDA program, even where a pointer has 32.
#pragma once

#include "base/cancel.h"
#include "runtime/records/records.h"

// What the host knows of one of its own addresses.
typedef struct {
    uint8_t *bytes;       // where the core can read and write the byte at that address
    uint64_t block_start; // the allocation that holds the address; 0 if it is not known
    uint64_t block_size;
} HostMemory;

// The simulation of one launch, which may take long.
typedef struct {
    void (*run)(void *data, Cancel *cancel);
    // The host may call this from time to time while `run` is under way. If it returns false, the
    // host cancels the work.
    bool (*report_progress)(void *data);
    void *data;
} LongWork;

// Each hook gets `self` as its first argument.
typedef struct {
    void *self;

    // Takes a record for warpglass. The packet lasts only for the call.
    void (*send)(void *self, const Packet *record);

    // Takes the last record, which says why the program must end, and ends it. It must not return.
    void (*stop)(void *self, const Packet *record);

    // Writes what kernels have printed to the program's standard output and standard error.
    void (*print)(void *self, const SimOutput *output);

    // Says where in the host's code the present call was made. The core only passes a site on.
    Site (*site)(void *self);

    // Looks up an address that is in none of the runtime's buffers.
    HostMemory (*memory_at)(void *self, uint64_t address);

    // Does the work, and returns when it has ended. If this is NULL, the core calls `run` itself.
    void (*run)(void *self, const LongWork *work);

    // A host may guard the memory that pending work uses, to see the program's accesses to it. This
    // lifts the guard until the present call ends. It may be NULL.
    void (*lift_guard)(void *self);

    // The first starts to watch a new buffer, and the second says whether the program may have read
    // or written any of it since. Both may be NULL.
    void (*watch_pages)(void *self, const SimRegion *buffer);
    bool (*has_touched)(void *self, const SimRegion *buffer);

    // Whether the program may yet make a stream that does not wait for the default one.
    bool may_make_streams;

    // The rest are for a host with threads, and are NULL in any other. During the first three,
    // other threads may call the runtime.

    // Calls one of the program's own functions.
    void (*call_program)(void *self, void (*function)(void *data), void *data);

    // Lets a moment pass.
    void (*pause)(void *self);

    // Is called as a wait begins. It returns once the program's other threads have gone as far as
    // they can, so that whatever does not depend on the wait happens before it ends.
    void (*let_others_run)(void *self);

    // Asks the host to call host_functions_run_oldest if the program seems to wait for that.
    void (*call_later)(void *self);
} RuntimeHost;
