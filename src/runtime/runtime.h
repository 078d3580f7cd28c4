// A stand-in for the CUDA runtime, linked into users' programs. Everything runs at once, in the
// order asked for, which is one of the orders that streams allow: see order.h. Output and errors
// are held back until the program waits for the device, as a GPU's are.
#pragma once

#include "analysis/hazards/footprint.h"
#include "analysis/hazards/vector_clock.h"
#include "analysis/timing/occupancy.h"
#include "base/worker.h"
#include "runtime/records/capture_record.h"

#include <cuda_runtime_api.h>
#include <fenv.h>
#include <pthread.h>

// The calls of the runtime are all that a program can see of this library.
#define EXPORT __attribute__((visibility("default")))

// A region's tag is one of these, with its pitch above it. A module's variables have none.
typedef enum {
    ALLOC_VARIABLE,
    ALLOC_DEVICE,
    ALLOC_MANAGED,
    ALLOC_PINNED,
    ALLOC_REGISTERED,
    ALLOC_ARRAY,
    ALLOC_TEXTURE
} AllocKind;
enum { ALLOC_KIND_BITS = 8 };

static inline AllocKind alloc_kind_of(const SimRegion *region) {
    return (AllocKind)(region->tag & ((1 << ALLOC_KIND_BITS) - 1));
}

typedef struct {
    PtxModule *ptx[FORM_COUNT];
    SimModule loaded[FORM_COUNT];
    char *usage;
} Module;

// A kernel's last launch: see repeats.h.
typedef struct {
    uint64_t launch, memory, inputs; // digests, from before it ran
    double seconds;
    bool is_settled;
    Inspection inspection;
    Footprint *footprint;
} Repeat;

typedef struct {
    const void *stub; // by which the host names it
    const char *symbol;
    Module *module; // NULL if it was not compiled from a source
    SimKernel *forms[FORM_COUNT];
    Text name;
    KernelUsage usage;
    int most_dynamic_bytes;
    uint64_t debug_work; // warp instructions of the launches that were checked in the -G form
    Repeat repeat;
    Forecast forecast; // of its last launch
    bool is_captured;  // one of its launches has been
} UserKernel;

typedef struct {
    const void *shadow; // by which the host names it
    Module *module;
    int variable;
} UserSymbol;

// A stream or an event.
typedef struct {
    bool is_live, is_stream, is_recorded, is_timed;
    bool is_blocking; // a stream that is ordered with the default stream
    pid_t owner;      // the thread, of a per-thread stream
    double time;
    int lane;            // of an event, that of its stream; 0 until a stream is used
    uint64_t site;       // where an event was recorded
    VectorClock *clock;  // what is ordered before the stream's next work, or before the event
    cudaGraph_t capture; // the graph that its work goes to, or NULL
    int priority;
} Handle;

// A buffer that has been freed.
typedef struct {
    SimRegion region;
    uint64_t site;
} FreedBuffer;

enum { KEPT_FREED_BUFFERS = 256 };

// The last launch that wrote to a buffer, or else the last that was given it.
typedef struct {
    uint64_t site;
    Dim3 grid, block;
    int unread_axis; // the kernel reads no blockIdx along this axis, though it varies; or -1
    bool has_written;
    int64_t number;   // if it wrote, and no copy has since; otherwise 0
    const char *name; // what it called the buffer
} LastLaunch;

typedef struct Order Order;

// In memory that a program shares with all the processes that it forks.
typedef struct {
    pthread_mutex_t sending; // so that their records never mix
    atomic_llong launches;
    struct {
        atomic_llong launches, bytes;
    } for_page[2]; // what has been captured, of launches without a new finding and with one
} ProcessFamily;

typedef struct {
    pthread_mutex_t lock;
    int depth;         // of the calls that hold the lock
    fenv_t host_modes; // the program's rounding mode and the like, while a call lasts
    int socket;
    ProcessFamily *family;
    bool is_initialized; // a call has been made, which on a GPU creates a context
    bool is_late_fork;   // this process was forked after that, and so can't use the device
    RuntimeConfig config;
    GpuInfo gpu;
    SimMemory *memory;
    Worker *worker;
    Module *modules;
    int registered;
    ARRAY(UserKernel) kernels;
    ARRAY(UserSymbol) symbols;
    ARRAY(Handle) handles; // of streams and events
    Handle default_stream;
    Order *order; // NULL unless the configuration follows the host
    void *sites;  // a tree of the identifiers that have been sent
    FreedBuffer freed[KEPT_FREED_BUFFERS];
    uint64_t freed_count;
    LastLaunch *last_launches; // by the buffer's slot
    size_t limits[8];
    void *heap;                 // for malloc in kernels; NULL until one needs it
    Findings captured_findings; // of the launches that have been captured
    cudaError_t pending, sticky;
    SimOutput unflushed;
    bool has_told_of_times, has_told_of_sample;
} Runtime;

// Takes the lock. The first call reads the configuration.
Runtime *runtime_enter(void);

// Keeps an error for cudaGetLastError, and drops the lock.
cudaError_t runtime_leave(Runtime *runtime, cudaError_t result);

// Holds a launch's output back, and frees it.
void runtime_buffer_output(Runtime *runtime, SimOutput *output);

// What any wait for the device does: prints what it has printed, and returns its error.
cudaError_t runtime_wait(Runtime *runtime);

// The error with which every call now fails, or cudaSuccess.
cudaError_t runtime_lasting_error(Runtime *runtime);

// The body of a call, in which `runtime` is defined. After a lasting error it is not evaluated.
#define CALL(result)                                                                               \
    Runtime *runtime = runtime_enter();                                                            \
    return runtime_leave(runtime, runtime_lasting_error(runtime) ? runtime->sticky : (result))

#define WAITING_CALL(result) CALL(runtime_wait(runtime) ? runtime->sticky : (result))

void runtime_send(Runtime *runtime, Packet packet);
void runtime_note(Runtime *runtime, const char *text);

// Ends the program, for something that can't be done here.
_Noreturn void runtime_stop(Runtime *runtime, const Error *error);
_Noreturn void runtime_refuse(Runtime *runtime, const char *what);

// Where the program is now. In a signal handler, `interrupted` is the address of the instruction
// that raised the signal, and otherwise 0.
Site runtime_site(uintptr_t interrupted);

// These return a site's identifier, or 0 unless the configuration follows the host.
uint64_t runtime_identify(Runtime *runtime, const Site *site);
uint64_t runtime_here(Runtime *runtime);

// Reports a finding in the host's code.
void runtime_report(Runtime *runtime, Finding finding, Site site);

// Reports the present call as invalid. `advice` may be NULL. Returns cudaErrorInvalidValue.
cudaError_t runtime_blame(Runtime *runtime, const char *words, const char *advice);

static inline void *as_pointer(uint64_t address) {
    return (void *)(uintptr_t)address; // NOLINT(performance-no-int-to-ptr): it is a device's
}

// Stores through a pointer that the program gave.
#define GIVE(pointer, value)                                                                       \
    ((pointer) ? (*(pointer) = (value), cudaSuccess) : cudaErrorInvalidValue)
