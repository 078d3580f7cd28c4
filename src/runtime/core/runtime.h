// The state of a stand-in for CUDA's runtime, and the ways in which its parts report to warpglass.
// The caller owns a Runtime, opens it with context.h, and makes one call on it at a time.
//
// All work runs at once, in the order of the calls, which is one of the orders that streams allow.
// order.h finds the programs that depend on that luck.
#pragma once

#include "analysis/timing/occupancy.h"
#include "runtime/core/host.h"

#include <driver_types.h>

// The values of cudaLimit are all below this.
enum { RUNTIME_LIMITS = 8 };

// The version of the toolkit in which some calls and errors changed.
enum { CUDA_13 = 13000 };

// How much of one of a page's two budgets for captures has been used.
typedef struct {
    atomic_llong launches, bytes;
} PageSpending;

// The settings of the device that only tune it.
typedef struct {
    unsigned device_flags;
    enum cudaFuncCache cache;
} DeviceTuning;

// The totals of a whole run. They are atomic because several processes may share them.
typedef struct {
    atomic_llong launches;
    PageSpending on_first_launches, on_new_findings;
} RunTotals;

// One launch of a graph, while its nodes run.
typedef struct {
    uint64_t number;      // from 1
    bool is_captured;     // the graph came from a capture, and was not built by hand
    bool frees_first;     // it frees the buffers that the graph's last launch left
    bool makes_host_wait; // one of its nodes does, such as a copy to pageable memory
} GraphLaunch;

// What the runtime keeps for each of the host's threads. It starts as zero.
typedef struct {
    enum cudaStreamCaptureMode capture_mode;
    bool is_in_host_function;
    bool has_slept;            // since it last put work in a stream; the host sets this
    const Site *site;          // if not NULL, this counts as the site of the present call
    GraphLaunch *graph_launch; // that the present call is making, or NULL
} Caller;

typedef struct {
    RuntimeHost host;
    Caller *caller; // of the present call; a host with threads sets this for each call
    Caller only_caller;
    RuntimeConfig config;
    int toolkit_version; // as cudaRuntimeGetVersion gives it to the program
    RunTotals *totals;

    GpuInfo gpu;
    SimMemory *memory;
    uint64_t limits[RUNTIME_LIMITS]; // by cudaLimit
    uint64_t kernel_heap;            // the buffer for malloc in kernels; 0 until one needs it
    bool has_printed;                // a kernel has, so the size of printf's buffer is fixed
    DeviceTuning tuning;

    // Each of these belongs to the file of its name.
    struct Buffers *buffers;
    struct Handles *handles;
    struct Mempools *mempools;
    struct Modules *modules;
    struct Pitches *pitches;
    struct Streams *streams;
    struct Graphs *graphs;
    struct HostFunctions *host_functions;
    struct Stopwatch *stopwatch;
    struct Suspicions *suspicions; // NULL unless the runtime follows the host
    struct Order *order;           // NULL unless the runtime follows the host

    // As on a GPU, a kernel's error and output are held back until the program waits for the
    // device. From then on the error is sticky: every call fails with it.
    cudaError_t pending_error, sticky_error;
    SimOutput held_output;

    ARRAY(uint64_t) sent_sites; // their identifiers, in ascending order
    Findings captured_findings; // of the launches that have been captured for a page
    bool has_told_of_times, has_told_of_sample;
} Runtime;

// Whether the runtime keeps track of which bytes are set and which work is ordered. A plain run
// does not.
static inline bool runtime_follows_host(const Runtime *runtime) {
    return runtime->order != NULL;
}

// Holds a launch's output back until the next wait, and frees `output`.
void runtime_hold_output(Runtime *runtime, SimOutput *output);

// Forgets the output that is held back.
void runtime_drop_output(Runtime *runtime);

// Does what any wait for the device does: prints the held output, and makes a pending error sticky.
// Returns that error.
cudaError_t runtime_wait(Runtime *runtime);

// Call this before using memory that the host can reach, and before changing what is pending.
void runtime_lift_guard(const Runtime *runtime);

// Sends a record, and frees the packet.
void runtime_send(const Runtime *runtime, Packet packet);

// Sends a remark for the user.
void runtime_note(const Runtime *runtime, const char *text);

// These end the program. The second says that the simulator does not support `what`.
_Noreturn void runtime_stop(Runtime *runtime, const Error *error);
_Noreturn void runtime_refuse(Runtime *runtime, const char *what);

// Returns the site of the present call. It is inline because a native host pays for each frame that
// it must unwind.
static inline Site runtime_site(const Runtime *runtime) {
    const Site *given = runtime->caller->site;
    return given ? *given : runtime->host.site(runtime->host.self);
}

// These return the identifier of a site, or of the present call's, and send the site if it is new.
// They return 0 unless the runtime follows the host.
uint64_t runtime_identify(Runtime *runtime, const Site *site);
uint64_t runtime_identify_call(Runtime *runtime);

// These report a finding in the host's code: at a site, or at the present call.
void runtime_report_at(const Runtime *runtime, Finding finding, const Site *site);
void runtime_report(const Runtime *runtime, Finding finding);

// Reports the present call as invalid, and returns cudaErrorInvalidValue.
cudaError_t runtime_blame(const Runtime *runtime, const char *words, const char *advice);
