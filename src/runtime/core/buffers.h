// What the runtime knows of each buffer, beyond the simulator's region for it: how it was
// allocated, what has been done to it, and where it was freed. The Runtime owns all that is
// returned here.
#pragma once

#include "runtime/core/runtime.h"

// The alignment of each row that cudaMallocPitch gives.
enum { PITCH_ALIGNMENT = 512 };

// Captures store these values.
typedef enum {
    BUFFER_VARIABLE, // a module's, which the simulator allocates
    BUFFER_DEVICE,
    BUFFER_MANAGED,
    BUFFER_PINNED,
    BUFFER_REGISTERED, // the program's own memory, after cudaHostRegister
    BUFFER_ARRAY,      // a CUDA array, the kernels' heap or the copy of an OpenGL buffer
    BUFFER_TEXTURE,    // the description of a texture or a surface
} BufferKind;

// A region's tag holds its kind in the low bits, its pitch above them, and its *detail* at the top.
// That is the flags of pinned or registered memory, or the pool that a device's buffer came from.
enum { BUFFER_KIND_BITS = 8, BUFFER_DETAIL_SHIFT = 48 };

static inline uint64_t buffer_tag(BufferKind kind, uint64_t pitch) {
    return kind | pitch << BUFFER_KIND_BITS;
}

static inline BufferKind buffer_kind(const SimRegion *region) {
    return (BufferKind)(region->tag & ((1 << BUFFER_KIND_BITS) - 1));
}

// Returns the bytes from one row to the next, or 0 if the buffer was not allocated in rows.
static inline uint64_t buffer_pitch(const SimRegion *region) {
    return (region->tag & (((uint64_t)1 << BUFFER_DETAIL_SHIFT) - 1)) >> BUFFER_KIND_BITS;
}

static inline unsigned buffer_detail(const SimRegion *region) {
    return (unsigned)(region->tag >> BUFFER_DETAIL_SHIFT);
}

// A buffer is given its detail just once, when it is new.
static inline void buffers_set_detail(const Runtime *runtime, uint64_t address, uint64_t detail) {
    sim_memory_edit(runtime->memory, address)->tag |= detail << BUFFER_DETAIL_SHIFT;
}

// Whether the region is memory that only the device can reach. It may be NULL.
static inline bool buffer_is_on_device(const SimRegion *region) {
    return region && !sim_is_host_address(region->address);
}

// The rows that a copy or a library call uses in one buffer.
typedef struct {
    const SimRegion *region;       // NULL for the host's own memory
    uint64_t offset, pitch, width; // in bytes
    uint64_t height;
} BufferRows;

// Whether the rows cover the byte at an offset in their buffer.
static inline bool buffer_rows_have(BufferRows rows, uint64_t offset) {
    if (offset < rows.offset)
        return false;
    uint64_t pitch = MAX(rows.pitch, rows.width);
    uint64_t along = offset - rows.offset;
    return pitch && along / pitch < rows.height && along % pitch < rows.width;
}

typedef struct {
    SimRegion region; // as it was
    uint64_t site;    // where it was freed
} FreedBuffer;

// The last launch that wrote to a buffer, or else the last that was given it.
typedef struct {
    uint64_t site;
    Dim3 grid, block;
    int unread_axis; // the kernel reads no blockIdx along this axis, though it varies; or -1
    bool has_written;
    bool follows_writer; // an earlier launch wrote to it too
    bool is_librarys;    // its kernel is Thrust's or CUB's
    int64_t number;   // if it wrote, and no copy has replaced the whole buffer since; otherwise 0
    const char *name; // what it called the buffer
    const char *grid_advice; // the cure, if its grid stopped short of some of the buffer; or NULL
} LastLaunch;

// The last copy or memset that wrote to a buffer.
typedef struct {
    uint64_t site;
    BufferRows rows;
    bool has_others; // other calls have written to the buffer too
    bool is_unused;  // it copied all of the buffer from the host, and nothing has used it since
    bool was_for_nothing; // so did the call before it, at another site
} LastFill;

// What has been done to a buffer, as far as a finding needs to know.
typedef struct {
    LastLaunch launch;
    LastFill fill;
    FindingLocation overflow; // whose infinity it may hold: see infinities.c; line 0 if none
    bool has_lost_write;      // a mistake that has been reported may be why it has gaps
    bool is_watched;          // for the host's first touch: see untouched.h
    bool has_unread_results;  // a launch has written to it, and nothing has read it since
    uint64_t kernels; // a hashed set of those that have used it since it was last filled whole
} BufferHistory;

// Whether a buffer is from cudaMallocAsync. If a graph allocates it, it lives once for each launch.
typedef enum { POOL_NONE, POOL_LIVE, POOL_GRAPH_IDLE, POOL_GRAPH_LIVE } PoolState;

typedef struct Buffers Buffers;

Buffers *buffers_open(bool keeps_histories);
void buffers_close(Buffers *buffers);

// Returns the buffer that an address is inside, or NULL.
const SimRegion *buffers_at(const Runtime *runtime, uint64_t address);

// Finds the buffer that some rows start in.
BufferRows buffers_rows_at(const Runtime *runtime, uint64_t start, uint64_t pitch, uint64_t width,
                           uint64_t height);

// Only a runtime that follows the host has these.
BufferHistory *buffers_history(const Runtime *runtime, const SimRegion *region);

static inline LastLaunch *buffers_last_launch(const Runtime *runtime, const SimRegion *region) {
    return &buffers_history(runtime, region)->launch;
}

// Only a buffer that allocations_make has made has this.
PoolState *buffers_pool_state(const Runtime *runtime, const SimRegion *region);

// Frees a buffer, and remembers that the present call did so.
void buffers_free(Runtime *runtime, const SimRegion *region);

// Returns the most recently freed buffer that an address was inside, or NULL.
FreedBuffer *buffers_freed_at(const Runtime *runtime, uint64_t address);
