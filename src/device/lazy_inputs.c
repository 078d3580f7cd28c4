// When only a few blocks of a large launch will run, its inputs are filled just as they are read.
// Each input has a *writer*: the earlier launch that fills it, a cell to a thread. To fill a piece
// of the input, we run just those blocks of the writer that cover the piece. A flag for each piece
// keeps the usual case down to one atomic load, and a flag for each block keeps it from running
// twice.
#include "device/lazy_inputs.h"

#include <pthread.h>
#include <stdlib.h>

enum { PIECE_BYTES = 128 };

struct LazyInputs {
    const Run *run;
    const SimRegion *const *regions;
    SimObserver observer;
    pthread_mutex_t lock; // held while blocks of a writer run
    // These have an array for each input, and NULL for any other buffer.
    atomic_bool *piece_is_filled[PLAN_MOST_BUFFERS];
    bool *block_has_run[PLAN_MOST_BUFFERS];
};

// Returns the block of a writer that fills one cell of its buffer. A buffer with a `length` is a
// vector.
static int64_t block_of_cell(const Launch *writer, const PlanBuffer *buffer, int64_t cell) {
    if (buffer->length)
        return cell / writer->block.x;
    return launch_thread_at(writer, dim3_at(cell, buffer->size)).block;
}

// The built-in kernels that fill inputs cannot fault, so the error is not looked at.
static void run_block(Device *device, const Launch *writer, int64_t block) {
    double seconds;
    device->ops->launch(device, writer, (SimBlocks){.first = block, .count = 1}, (DeviceWatch){0},
                        &seconds, &(Error){0});
}

static void fill_piece(LazyInputs *lazy, int index, size_t piece) {
    const PlanBuffer *buffer = &lazy->run->plan.buffers[index];
    Launch writer = run_launch(lazy->run, buffer->writer);
    size_t cell_bytes = (size_t)plan_buffer_cell_bytes(buffer);
    size_t end = MIN((piece + 1) * PIECE_BYTES, plan_buffer_bytes(buffer));

    pthread_mutex_lock(&lazy->lock);
    for (size_t byte = piece * PIECE_BYTES; byte < end; byte += cell_bytes) {
        int64_t block = block_of_cell(&writer, buffer, (int64_t)(byte / cell_bytes));
        if (!lazy->block_has_run[index][block])
            run_block(lazy->run->device, &writer, block);
        lazy->block_has_run[index][block] = true;
    }
    atomic_store(&lazy->piece_is_filled[index][piece], true);
    pthread_mutex_unlock(&lazy->lock);
}

void lazy_inputs_fill(LazyInputs *lazy, int buffer, size_t offset) {
    size_t piece = offset / PIECE_BYTES;
    const atomic_bool *is_filled = lazy->piece_is_filled[buffer];
    if (is_filled && !atomic_load(&is_filled[piece]))
        fill_piece(lazy, buffer, piece);
}

static void fill_before_access(void *self, const SimAccess *access) {
    LazyInputs *lazy = self;
    FOR_LANES (lane, sim_access_lanes_in(access, PTX_SPACE_GLOBAL)) {
        const SimRegion *region = sim_access_region(access, lane);
        for (int i = 0; i < lazy->run->plan.buffer_count; i++)
            if (lazy->regions[i] == region)
                lazy_inputs_fill(lazy, i, access->offsets[lane]);
    }
}

LazyInputs *lazy_inputs_open(const Run *run, const SimRegion *const *regions) {
    LazyInputs *lazy = memory_alloc(1, sizeof *lazy);
    lazy->run = run;
    lazy->regions = regions;
    lazy->observer = (SimObserver){.self = lazy, .access = fill_before_access};
    pthread_mutex_init(&lazy->lock, NULL);

    const Plan *plan = &run->plan;
    for (int i = 0; i < plan->buffer_count; i++) {
        if (!plan_is_input(plan, i))
            continue;
        const PlanBuffer *buffer = &plan->buffers[i];
        size_t pieces = plan_buffer_bytes(buffer) / PIECE_BYTES + 1;
        size_t blocks = (size_t)dim3_volume(plan->launches[buffer->writer].grid);
        lazy->piece_is_filled[i] = memory_alloc(pieces, sizeof(atomic_bool));
        lazy->block_has_run[i] = memory_alloc(blocks, sizeof(bool));
    }
    return lazy;
}

void lazy_inputs_close(LazyInputs *lazy) {
    if (!lazy)
        return;
    for (int i = 0; i < PLAN_MOST_BUFFERS; i++) {
        free(lazy->piece_is_filled[i]);
        free(lazy->block_has_run[i]);
    }
    pthread_mutex_destroy(&lazy->lock);
    free(lazy);
}

const SimObserver *lazy_inputs_observer(const LazyInputs *lazy) {
    return &lazy->observer;
}
