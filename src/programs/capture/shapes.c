#include "programs/capture/shapes.h"

#include "analysis/variables.h"
#include "base/bits.h"
#include "programs/capture/given_shapes.h"
#include "programs/capture/product.h"
#include "programs/capture/strides.h"

#include <stdlib.h>

enum { MOST_STEPS = 5000000, STEPS_A_TURN = 25 };

typedef struct {
    Capture *capture;
    Strides strides[PLAN_MOST_BUFFERS];
    const char *stored[PLAN_MOST_BUFFERS]; // the variable whose value a thread stored there
    int turn;                              // which of the watched blocks is running, from 0
    int first_worker;
} Inference;

// Returns the offset of the first argument that points into a region, or UINT32_MAX if none does.
static uint32_t argument_of(const Capture *capture, const SimRegion *region) {
    for (uint32_t at = 0; at + 8 <= capture->record.param_bytes; at += 8) {
        uint64_t address;
        memcpy(&address, capture->record.params + at, sizeof address);
        if (address - region->address < region->size)
            return at;
    }
    return UINT32_MAX;
}

// Finds the output of an assignment that this launch leaves in a region, or should have written.
static OutputPair output_in(const Capture *capture, const SimRegion *region) {
    OutputPair pair;
    for (int i = 0; expected_pair(&capture->expected, &capture->copies, i, &pair); i++)
        if (pair.got->buffer == region->address &&
            (!pair.got->writer || pair.got->writer == capture->record.number))
            return pair;
    return (OutputPair){0};
}

// Puts the inputs in the order of the kernel's arguments, and the outputs too.
static void sort_buffers(Capture *capture) {
    for (int i = 1; i < capture->buffer_count; i++)
        for (ShownBuffer *it = &capture->buffers[i];
             it > capture->buffers && shown_is_output(it) == shown_is_output(it - 1) &&
             argument_of(capture, &it->captured->region) <
                 argument_of(capture, &it[-1].captured->region);
             it--)
            memory_swap(it, it - 1, sizeof *it);
}

// Chooses the buffers to show. If there are too many, outputs are chosen before inputs. Strings and
// tables that the compiler generated are left out.
static void choose_buffers(Capture *capture) {
    const CaptureRecord *record = &capture->record;
    ShownBuffer *next = capture->buffers + PLAN_MOST_BUFFERS;
    for (int is_output = 1; is_output >= 0; is_output--)
        for (int i = record->regions.count - 1; i >= 0; i--) {
            const CapturedRegion *captured = &record->regions.items[i];
            const SimRegion *region = &captured->region;
            ShownBuffer buffer = {.captured = captured, .output = output_in(capture, region)};
            bool is_used =
                captured->after || captured->is_read ||
                (region->space == PTX_SPACE_GLOBAL && argument_of(capture, region) < UINT32_MAX);
            if (!is_used || shown_is_output(&buffer) != is_output || *region->name == '$' ||
                strncmp(region->name, "__", 2) == 0)
                continue;
            if (next == capture->buffers)
                capture->hidden_count++;
            else
                *--next = buffer;
        }
    capture->buffer_count = (int)(capture->buffers + PLAN_MOST_BUFFERS - next);
    memmove(capture->buffers, next, (size_t)capture->buffer_count * sizeof *next);
}

static const char *variable_with(const SimAccess *access, int lane) {
    uint64_t value =
        access->op->width <= 8 ? element_stored(access, lane, 0, access->op->width) : 0;
    Variables variables = variables_of(access->warp->block, access->warp->index * WARP_SIZE + lane);
    for (const Variable *it = variables.list; value && it < variables.list + variables.count; it++)
        if (!it->is_param && it->bits == value && it->shape.kind == PTX_REAL)
            return it->name;
    return NULL;
}

static void note_access(void *self, const SimAccess *access) {
    Inference *inference = self;
    FOR_LANES (lane, access->lanes)
        for (int i = 0; i < inference->capture->buffer_count; i++) {
            if (sim_access_region(access, lane)->address !=
                inference->capture->buffers[i].captured->region.address)
                continue;
            int thread = access->warp->index * WARP_SIZE + lane;
            if (access->op->access != SIM_LOAD && inference->turn == 0)
                inference->first_worker = MIN(inference->first_worker, thread);
            strides_note(&inference->strides[i], access, lane, inference->turn);
            if (access->op->access == SIM_STORE && access->op->source->opcode == PTX_ST &&
                !inference->stored[i] && inference->turn == 0)
                inference->stored[i] = variable_with(access, lane);
        }
}

// Runs a block one instruction at a time, so that each thread's program counter, and so its
// variables, are known when it stores. Returns the number of warp instructions run.
static uint64_t watch_block(SimBlock *block, int64_t number) {
    uint64_t steps = 0;
    sim_block_start(block, number);
    for (bool has_moved = true; has_moved; has_moved |= sim_block_release(block)) {
        has_moved = false;
        for (SimWarp *warp = block->warps; warp < block->warps + block->warp_count; warp++)
            for (sim_warp_refuel(warp); warp->fuel > 0 && sim_warp_next(warp); has_moved = true)
                if (++steps > MOST_STEPS || !sim_warp_step(warp))
                    return steps;
    }
    return steps;
}

static bool watch_blocks(Inference *inference, Error *error) {
    Capture *capture = inference->capture;
    CaptureMemory memory;
    Capture bare = *capture; // a copy with no buffers, since their shapes are not known yet
    bare.buffer_count = 0;
    bool fine = capture_open_memory(&bare, &memory, error);
    SimLaunch launch = capture_launch(capture, FORM_DEBUG, &memory);
    launch.observer =
        &(SimObserver){.self = inference, .access = note_access, .bad_access = sim_drop_bad_access};
    SimBlock *block = fine ? sim_block_open(&launch) : NULL;
    const int64_t numbers[STRIDES_BLOCKS] = {
        0, launch.grid.x > 1 ? 1 : -1, launch.grid.y > 1 ? launch.grid.x : -1,
        launch.grid.z > 1 ? (int64_t)launch.grid.x * launch.grid.y : -1};
    for (inference->turn = 0; block && inference->turn < STRIDES_BLOCKS; inference->turn++) {
        uint64_t steps =
            numbers[inference->turn] >= 0 ? watch_block(block, numbers[inference->turn]) : 0;
        capture->loop_iterations = MAX(capture->loop_iterations,
                                       (int)(steps / (uint64_t)block->warp_count / STEPS_A_TURN));
    }
    sim_block_close(block);
    capture_close_memory(&memory);
    return fine;
}

// Chooses the type of a buffer's cells. A struct's members are shown side by side, as numbers of
// their own type or, if they differ, of the type that the first access uses.
static PtxShape element_of(const SimRegion *region, const SimOp *first) {
    PtxShape shape = ptx_shape_number(&region->shape);
    if (shape.kind == PTX_OPAQUE || shape.bytes > 8 || !shape.bytes) {
        PtxType type = first ? first->source->type : PTX_F32;
        shape = (PtxShape){
            .kind = ptx_type_item(type) == PTX_BF16 ? PTX_BFLOAT
                    : ptx_type_is_float(type)       ? PTX_REAL
                    : ptx_type_bytes(type) == 1     ? PTX_UNSIGNED
                                                    : PTX_SIGNED,
            .bytes = ptx_type_bytes(ptx_type_item(type)),
        };
    }
    return (uint32_t)shape.bytes <= region->size ? shape
                                                 : (PtxShape){.kind = PTX_UNSIGNED, .bytes = 1};
}

// With `cols` 0, the buffer is a vector.
static void set_rows(ShownBuffer *buffer, int count, int cols) {
    PlanBuffer folded = plan_vector("", count, count > 64 ? WARP_SIZE : WARP_SIZE / 2, PTX_REAL, 0);
    buffer->size = cols && cols != count ? (Dim3){cols, DIVIDE_UP(count, cols), 1} : folded.size;
    buffer->length = !cols || count % cols || cols == count ? count : 0;
    buffer->channels = 0;
}

// These divide a matrix's rows into layers, or its columns into pixels, if that leaves none over.
static void set_layers(ShownBuffer *buffer, int rows) {
    if (rows && !buffer->length && buffer->size.y % rows == 0)
        buffer->size = (Dim3){buffer->size.x, rows, buffer->size.y / rows};
}

static void set_channels(ShownBuffer *buffer, int channels) {
    if (channels && !buffer->length && buffer->size.x % channels == 0 &&
        buffer->size.x > channels) {
        buffer->size = (Dim3){buffer->size.x / channels, buffer->size.y * buffer->size.z, 1};
        buffer->channels = channels;
    }
}

static int count_of(const ShownBuffer *buffer) {
    return (int)(buffer->captured->region.size / (uint32_t)buffer->element.bytes);
}

static bool apply_given_shape(ShownBuffer *buffer, GivenShape shape, Error *error) {
    int count = count_of(buffer);
    int *sides = shape.sides;
    if (shape.side_count == 3 && buffer->element.bytes == 1 && (sides[2] == 3 || sides[2] == 4)) {
        shape.channels = sides[2];
        shape.side_count = 2;
    }
    double volume = MAX(shape.channels, 1);
    for (int i = 0; i < shape.side_count; i++)
        volume *= sides[i];
    if (volume > count)
        return error_set(error, ERROR_BAD_VALUE, "--shape: %.0f is more than the %s of %.80s",
                         volume, text_plural((uint64_t)count, "element").s, shape.name.s);
    int cols = shape.side_count > 1 ? sides[shape.side_count - 1] * MAX(shape.channels, 1)
               : shape.channels && !buffer->length ? buffer->size.x * MAX(buffer->channels, 1)
                                                   : 0;
    set_rows(buffer, count, cols);
    set_layers(buffer, shape.side_count == 3 ? sides[1] : 0);
    set_channels(buffer, shape.channels);
    return (shape.channels == buffer->channels &&
            (shape.side_count < 3 || sides[0] == 1 || buffer->size.z > 1)) ||
           error_set(error, ERROR_BAD_VALUE,
                     "--shape: give sides for %.80s that divide its %s, as in %s", shape.name.s,
                     text_plural((uint64_t)count, "element").s,
                     shape.channels ? "48x64xrgb" : "8x8x8");
}

// Replaces inferred shapes with those of --shape. An unknown name is only noted, since it may be a
// buffer of another launch.
static bool apply_given_shapes(Capture *capture, Error *error) {
    GivenShape shape;
    for (const char *shapes = capture->spec.shapes.s;
         *shapes && given_shapes_next(&shapes, &shape);) {
        bool is_found = false;
        for (ShownBuffer *buffer = capture->buffers;
             buffer < capture->buffers + capture->buffer_count; buffer++) {
            if (strcmp(buffer->captured->region.name, shape.name.s) != 0)
                continue;
            if (!apply_given_shape(buffer, shape, error))
                return false;
            is_found = true;
        }
        if (!is_found)
            text_append(&capture->unknown_shapes, "%s%s", *capture->unknown_shapes.s ? ", " : "",
                        shape.name.s);
    }
    return true;
}

// The bytes from one row to the next, if the program has said that.
static int pitch_of(const Capture *capture, const CapturedRegion *captured) {
    for (int i = 0; i < capture->copies.list.count; i++) {
        const HostCopy *copy = &capture->copies.list.items[i];
        if (copy->buffer == captured->region.address && copy->height > 1)
            return (int)MIN(copy->pitch, captured->region.size);
    }
    return (int)captured->pitch;
}

static void find_rows(Inference *inference) {
    Capture *capture = inference->capture;
    ShownBuffer *buffers = capture->buffers;
    ShownBuffer *end = buffers + capture->buffer_count;
    for (ShownBuffer *buffer = buffers; buffer < end; buffer++) {
        const Strides *strides = &inference->strides[buffer - buffers];
        const SimRegion *region = &buffer->captured->region;
        buffer->element = element_of(region, strides->count ? strides->seen[0].op : NULL);
        int bytes = buffer->element.bytes;
        int count = count_of(buffer);
        int cols = pitch_of(capture, buffer->captured) / bytes;
        cols = cols ? cols : ptx_shape_cols(&region->shape) * (region->shape.bytes / bytes);
        int channels = bytes == 1 ? strides_channels(strides) : 0;
        int each = MAX(channels, 1);
        cols =
            cols ? cols
                 : each * strides_row_length(strides, &capture->record, bytes * each, count / each);
        set_rows(buffer, count,
                 cols                                               ? cols
                 : region->shape.bytes >= 2 * bytes && count <= 256 ? region->shape.bytes / bytes
                                                                    : 0);
        if (cols)
            set_layers(buffer,
                       region->shape.dim_count == 3
                           ? region->shape.dims[1]
                           : strides_layer_rows(strides, &capture->record, bytes, count, cols));
        set_channels(buffer, cols && !buffer->output.wanted ? channels : 0);
    }
    // A buffer that is accessed linearly, or not at all, shows no row length. It takes the row
    // length of another buffer with as many elements.
    for (ShownBuffer *buffer = buffers; buffer < end; buffer++)
        for (const ShownBuffer *other = buffers; other < end && buffer->length; other++)
            if (!other->length && count_of(other) == count_of(buffer)) {
                buffer->size = other->size;
                buffer->channels = other->channels;
                buffer->length = 0;
            }
}

static void find_padding(ShownBuffer *buffer) {
    const CapturedRegion *captured = buffer->captured;
    const uint64_t *bits = captured->set_after ? captured->set_after : captured->region.set.bits;
    uint64_t each = (uint64_t)buffer->element.bytes * (uint64_t)MAX(buffer->channels, 1);
    uint64_t pitch = each * (uint64_t)buffer->size.x;
    uint64_t used = 0;
    if (!bits || captured->pitch != pitch)
        return;
    for (uint64_t row = 0; row + pitch <= captured->region.size; row += pitch)
        for (uint64_t at; (at = bits_find(bits, row + used, row + pitch, true)) < row + pitch;)
            used = bits_find(bits, at, row + pitch, false) - row;
    buffer->padding = used ? buffer->size.x - (int)DIVIDE_UP(used, each) : 0;
}

static void find_range(ShownBuffer *buffer) {
    for (int is_after = !(buffer->captured->after && buffer->captured->is_read); is_after < 2;
         is_after++) {
        float *values = capture_values(buffer, is_after);
        for (int i = 0; i < count_of(buffer); i++)
            number_range_add(&buffer->range, values[i]);
        free(values);
    }
}

bool infer_shapes(Capture *capture, Error *error) {
    Inference *inference = memory_alloc(1, sizeof *inference);
    inference->capture = capture;
    inference->first_worker = SIM_MOST_BLOCK_THREADS;
    choose_buffers(capture);
    sort_buffers(capture);
    bool fine = watch_blocks(inference, error);
    find_rows(inference);
    fine = fine && apply_given_shapes(capture, error);
    for (int i = 0; i < capture->buffer_count; i++) {
        find_range(&capture->buffers[i]);
        find_padding(&capture->buffers[i]);
    }
    int last = MAX(capture->buffer_count - 1, 0);
    const ShownBuffer *output = &capture->buffers[last];
    Dim3 extent = dim3_times(capture->record.grid, capture->record.block);
    capture->has_own_cells =
        output->captured && output->captured->after && !output->captured->is_read &&
        !output->length && !output->channels && output->size.z == 1 && extent.z == 1 &&
        extent.x >= output->size.x - output->padding && extent.y >= output->size.y &&
        strides_are_own_cells(&inference->strides[last], capture->record.block,
                              output->element.bytes, output->size.x);
    capture->running = inference->stored[last];
    capture->first_worker = inference->first_worker % SIM_MOST_BLOCK_THREADS;
    free(inference);
    return fine && product_find(capture, error);
}
