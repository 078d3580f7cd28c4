// Every copy or memset is a *box* of layers of rows, and is done layer by layer. The ranges of
// what is left of the box are checked, and the layer's bytes are moved at once. If the runtime
// *follows the host*, which means that it tracks the order of work and which bytes have values, the
// layer is then added to its stream as a piece of work, and the bytes that it wrote are marked as
// set.
#include "runtime/core/copies.h"

#include "runtime/core/boxes.h"
#include "runtime/core/dispatch.h"
#include "runtime/core/order.h"
#include "runtime/core/outputs.h"
#include "runtime/core/ranges.h"
#include "runtime/core/slips.h"
#include "runtime/core/unwritten.h"
#include "runtime/core/waits.h"

MemoryCopy copies_of_bytes(uint64_t to, uint64_t from, uint64_t size, enum cudaMemcpyKind kind) {
    return (MemoryCopy){
        .to = {.start = to, .pitch = size},
        .from = {.start = from, .pitch = size},
        .width = size,
        .height = 1,
        .layers = 1,
        .kind = kind,
    };
}

static bool is_memset(const MemoryCopy *copy) {
    return copy->value_bytes > 0;
}

static ActivityKind activity_of(const MemoryCopy *copy, BufferRows to, BufferRows from) {
    if (is_memset(copy))
        return ACTIVITY_MEMSET;
    if (buffer_is_on_device(to.region) == buffer_is_on_device(from.region))
        return ACTIVITY_COPY;
    return buffer_is_on_device(to.region) ? ACTIVITY_COPY_IN : ACTIVITY_COPY_OUT;
}

// When a call returns.
typedef enum {
    RETURNS_AT_ONCE,
    RETURNS_STAGED, // the work before it has ended, and its source is copied to a staging buffer
    RETURNS_WHEN_DONE,
} CopyReturn;

// Whether memory is the host's alone: pageable, which has no region, or else pinned.
static bool is_hosts(const SimRegion *region) {
    return !region || buffer_kind(region) == BUFFER_PINNED ||
           buffer_kind(region) == BUFFER_REGISTERED;
}

// That depends less on a call's name than on the kinds of memory at its ends.
static CopyReturn return_of(const Runtime *runtime, const MemoryCopy *copy) {
    const SimRegion *to = buffers_at(runtime, copy->to.start);
    const SimRegion *from = buffers_at(runtime, copy->from.start);
    if (is_memset(copy))
        return copy->is_async || buffer_is_on_device(to) ? RETURNS_AT_ONCE : RETURNS_WHEN_DONE;
    if (copy->is_async)
        return !to || (is_hosts(to) && is_hosts(from)) ? RETURNS_WHEN_DONE : RETURNS_AT_ONCE;

    if (!buffer_is_on_device(to))
        return RETURNS_WHEN_DONE;
    if (!from)
        return RETURNS_STAGED;
    return buffer_is_on_device(from) ? RETURNS_AT_ONCE : RETURNS_WHEN_DONE;
}

// Adds a layer to its stream, with a *footprint* of the bytes that it reads and writes. The work is
// *guarded*: it is a mistake for the host to use those bytes before it has waited.
static void add_to_stream(Runtime *runtime, Stream *stream, const MemoryCopy *copy, BufferRows to,
                          BufferRows from) {
    StreamWork work = {
        .activity = {.kind = activity_of(copy, to, from),
                     .amount = (int64_t)(to.width * to.height)},
        .footprint = footprint_open(true),
        .is_guarded = true,
        .is_staged = return_of(runtime, copy) == RETURNS_STAGED,
    };
    if (from.region)
        conflicts_add_rows(work.footprint, from, USE_READ);
    if (to.region)
        conflicts_add_rows(work.footprint, to, USE_WRITE);

    Site site = runtime_site(runtime);
    order_add(runtime, stream, work, &site);
}

static BufferRows rows_of(const Runtime *runtime, const MemoryCopy *copy, CopyEnd end) {
    return buffers_rows_at(runtime, end.start, end.pitch, copy->width, copy->height);
}

// Notes what a layer has changed, once its bytes have been moved.
static void follow_layer(Runtime *runtime, const MemoryCopy *copy, Stream *stream) {
    BufferRows to = rows_of(runtime, copy, copy->to);
    BufferRows from = rows_of(runtime, copy, copy->from);
    add_to_stream(runtime, stream, copy, to, from);

    if (is_memset(copy)) {
        slips_note_memset(runtime, to);
        unwritten_note_fill(runtime, to);
    } else {
        slips_note_copy(runtime, to, from, copy->to.start);
        unwritten_note_copy(runtime, to, from);
        outputs_report(runtime, to, from);
    }
}

// Returns the bytes from the start of one end of a box to its last. If that overflows, it returns a
// size that no buffer has.
static uint64_t size_of_end(const MemoryCopy *copy, CopyEnd end) {
    uint64_t size;
    uint64_t in_last_layer;
    bool overflows = __builtin_mul_overflow(end.layer_pitch, copy->layers - 1, &size) ||
                     __builtin_mul_overflow(end.pitch, copy->height - 1, &in_last_layer) ||
                     __builtin_add_overflow(size, in_last_layer, &size) ||
                     __builtin_add_overflow(size, copy->width, &size);
    return overflows ? UINT64_MAX : size;
}

// These two return a pointer to one end of a box. If that end is invalid, they report the call
// and return NULL. As on a GPU, an end that is said to be the host's may be on the device.
static uint8_t *reach_destination(const Runtime *runtime, const MemoryCopy *copy) {
    CallRange range = {
        .name = is_memset(copy) ? "memory to be set" : "copy's destination",
        .start = copy->to.start,
        .size = size_of_end(copy, copy->to),
        .must_be_on_device = is_memset(copy) || copy->kind == cudaMemcpyHostToDevice ||
                             copy->kind == cudaMemcpyDeviceToDevice,
        .other_end = copy->from.start,
    };
    return ranges_reach(runtime, range);
}

static const uint8_t *reach_source(const Runtime *runtime, const MemoryCopy *copy) {
    CallRange range = {
        .name = "copy's source",
        .start = copy->from.start,
        .size = size_of_end(copy, copy->from),
        .must_be_on_device =
            copy->kind == cudaMemcpyDeviceToHost || copy->kind == cudaMemcpyDeviceToDevice,
        .other_end = copy->to.start,
    };
    return ranges_reach(runtime, range);
}

static cudaError_t copy_layer(const Runtime *runtime, const MemoryCopy *copy) {
    uint8_t *destination = reach_destination(runtime, copy);
    const uint8_t *source = destination ? reach_source(runtime, copy) : NULL;
    if (!source)
        return cudaErrorInvalidValue;

    // The guard protects the pages that pending work uses, and would fault on our own accesses too.
    runtime_lift_guard(runtime);
    for (uint64_t row = 0; row < copy->height; row++)
        memmove(destination + row * copy->to.pitch, source + row * copy->from.pitch,
                (size_t)copy->width);
    return cudaSuccess;
}

static void fill_row(uint8_t *row, const MemoryCopy *copy) {
    if (copy->value_bytes == 1) {
        memset(row, (int)copy->value, (size_t)copy->width);
        return;
    }
    for (uint64_t at = 0; at < copy->width; at += copy->value_bytes)
        memcpy(row + at, &copy->value, copy->value_bytes);
}

static cudaError_t fill_layer(const Runtime *runtime, const MemoryCopy *copy) {
    uint8_t *destination = reach_destination(runtime, copy);
    if (!destination)
        return cudaErrorInvalidValue;

    runtime_lift_guard(runtime);
    for (uint64_t row = 0; row < copy->height; row++)
        fill_row(destination + row * copy->to.pitch, copy);
    return cudaSuccess;
}

// Does a whole MemoryCopy. This is a NodeWork, so that a graph can keep it.
static cudaError_t run_copy(Runtime *runtime, const void *data, StreamHandle handle) {
    MemoryCopy copy = *(const MemoryCopy *)data;
    if (copy.width == 0 || copy.height == 0)
        return cudaSuccess;

    CopyReturn returns = return_of(runtime, &copy);
    if (returns == RETURNS_STAGED)
        waits_until_ready(runtime, handle);
    Stream *stream = streams_use(runtime, handle);
    if (!stream)
        return cudaErrorInvalidResourceHandle;

    for (; copy.layers > 0; copy.layers--) {
        cudaError_t error =
            is_memset(&copy) ? fill_layer(runtime, &copy) : copy_layer(runtime, &copy);
        if (error)
            return error;
        if (runtime_follows_host(runtime))
            follow_layer(runtime, &copy, stream);

        copy.to.start += copy.to.layer_pitch;
        copy.from.start += copy.from.layer_pitch;
    }
    if (returns == RETURNS_WHEN_DONE)
        waits_for_work(runtime, handle);
    return cudaSuccess;
}

cudaError_t copies_submit(Runtime *runtime, MemoryCopy copy) {
    if (copy.value_bytes == 1)
        slips_check_memset(runtime, (int)copy.value, copy.width);
    if (copy.layers == 0)
        return cudaSuccess;
    cudaError_t error = copy.width && copy.height ? boxes_check(runtime, &copy) : cudaSuccess;
    if (!error)
        error = dispatch_work(runtime, copy.stream, run_copy, &copy, sizeof copy);

    if (error) { // The two ends may have been swapped.
        unwritten_note_failure(runtime, copy.to.start);
        unwritten_note_failure(runtime, copy.from.start);
    }
    return error;
}
