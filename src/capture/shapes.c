#include "capture/shapes.h"

#include "analysis/variables.h"
#include "capture/strides.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_STEPS = 5000000, STEPS_A_TURN = 25 };

typedef struct {
    Capture *capture;
    Strides strides[PLAN_MOST_BUFFERS];
    const char *stored[PLAN_MOST_BUFFERS]; // the variable whose value a thread stored there
    int turn;                              // which of the watched blocks is running, from 0
} Inference;

static bool is_pointed_to(const Capture *capture, const SimRegion *region) {
    for (uint32_t at = 0; at + 8 <= capture->record.param_bytes; at += 8) {
        uint64_t address;
        memcpy(&address, capture->record.params + at, sizeof address);
        if (address - region->address < region->size)
            return true;
    }
    return false;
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
            bool is_used = captured->after || captured->is_read ||
                           (region->space == PTX_SPACE_GLOBAL && is_pointed_to(capture, region));
            if (!is_used || (captured->after != NULL) != is_output || *region->name == '$' ||
                strncmp(region->name, "__", 2) == 0)
                continue;
            if (next == capture->buffers)
                capture->hidden_count++;
            else
                *--next = (ShownBuffer){captured};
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
        &(SimObserver){inference, .access = note_access, .bad_access = sim_drop_bad_access};
    SimBlock *block = fine ? sim_block_open(&launch) : NULL;
    const int64_t numbers[STRIDES_BLOCKS] = {0, launch.grid.x > 1 ? 1 : -1,
                                             launch.grid.y > 1 ? launch.grid.x : -1};
    for (inference->turn = 0; block && inference->turn < STRIDES_BLOCKS; inference->turn++) {
        uint64_t steps =
            numbers[inference->turn] >= 0 ? watch_block(block, numbers[inference->turn]) : 0;
        capture->loop_turns =
            MAX(capture->loop_turns, (int)(steps / (uint64_t)block->warp_count / STEPS_A_TURN));
    }
    sim_block_close(block);
    capture_close_memory(&memory);
    return fine;
}

// Chooses the type of a buffer's cells. A struct's members are shown side by side, as numbers of
// the type that the first access uses.
static PtxShape element_of(const SimRegion *region, const SimOp *first) {
    PtxShape shape = {region->shape.kind, region->shape.bytes};
    if (shape.kind == PTX_OPAQUE || shape.bytes > 8 || !shape.bytes) {
        PtxType type = first ? first->source->type : PTX_F32;
        shape = (PtxShape){ptx_type_is_float(type)     ? PTX_REAL
                           : ptx_type_bytes(type) == 1 ? PTX_UNSIGNED
                                                       : PTX_SIGNED,
                           type == PTX_F16X2 ? 2 : ptx_type_bytes(type)};
    }
    return (uint32_t)shape.bytes <= region->size ? shape : (PtxShape){PTX_UNSIGNED, 1};
}

// shapes = (name "=" rows "x" columns ","?)*
static bool next_shape(const char **shapes, Text *name, Dim3 *size) {
    char *end;
    size_t length = strcspn(*shapes, "=");
    *name = text_format("%.*s", (int)length, *shapes);
    if (!length || !(*shapes)[length])
        return false;
    long rows = strtol(*shapes + length + 1, &end, 10);
    size_t times = *end == 'x' || *end == 'X'            ? 1
                   : strncmp(end, "×", strlen("×")) == 0 ? strlen("×")
                                                         : 0;
    long cols = times ? strtol(end + times, &end, 10) : 0;
    *size = (Dim3){(int)CLAMP(cols, 0, INT_MAX), (int)CLAMP(rows, 0, INT_MAX), 1};
    *shapes = end + (*end == ',');
    return size->x && size->y && (!*end || *end == ',');
}

bool shapes_check_syntax(const char *shapes, Error *error) {
    do {
        if (!next_shape(&shapes, &(Text){0}, &(Dim3){0}))
            return error_set(error, ERROR_BAD_VALUE, "expected NAME=ROWSxCOLS, such as A=80x48");
    } while (*shapes);
    return true;
}

static void set_rows(ShownBuffer *buffer, int count, int cols) {
    PlanBuffer folded = plan_vector("", count, count > 64 ? WARP_SIZE : WARP_SIZE / 2, PTX_REAL, 0);
    buffer->size = cols ? (Dim3){cols, DIVIDE_UP(count, cols), 1} : folded.size;
    buffer->length = !cols || count % cols || cols == count ? count : 0;
}

static int count_of(const ShownBuffer *buffer) {
    return (int)(buffer->captured->region.size / (uint32_t)buffer->element.bytes);
}

// Replaces inferred shapes with those of --shape. An unknown name is only noted, since it may be a
// buffer of another launch. A shape that is larger than its buffer is an error.
static bool apply_given_shapes(Capture *capture, Error *error) {
    Text name;
    Dim3 size;
    for (const char *shapes = capture->spec.shapes.s;
         *shapes && next_shape(&shapes, &name, &size);) {
        bool is_found = false;
        for (ShownBuffer *buffer = capture->buffers;
             buffer < capture->buffers + capture->buffer_count; buffer++) {
            if (strcmp(buffer->captured->region.name, name.s) != 0)
                continue;
            if (dim3_volume(size) > count_of(buffer))
                return error_set(error, ERROR_BAD_VALUE,
                                 "--shape: %dx%d is more than the %s of %.80s", size.y, size.x,
                                 text_plural((uint64_t)count_of(buffer), "element").s, name.s);
            set_rows(buffer, count_of(buffer), size.x);
            is_found = true;
        }
        if (!is_found)
            text_append(&capture->unknown_shapes, "%s%s", *capture->unknown_shapes.s ? ", " : "",
                        name.s);
    }
    return true;
}

static void find_rows(Inference *inference) {
    Capture *capture = inference->capture;
    ShownBuffer *buffers = capture->buffers, *end = buffers + capture->buffer_count;
    for (ShownBuffer *buffer = buffers; buffer < end; buffer++) {
        const Strides *strides = &inference->strides[buffer - buffers];
        const SimRegion *region = &buffer->captured->region;
        buffer->element = element_of(region, strides->count ? strides->seen[0].op : NULL);
        int bytes = buffer->element.bytes, count = count_of(buffer),
            cols = (int)buffer->captured->pitch / bytes;
        cols = cols ? cols : ptx_shape_cols(&region->shape) * (region->shape.bytes / bytes);
        cols = cols ? cols : strides_row_length(strides, &capture->record, bytes, count);
        set_rows(buffer, count,
                 cols                                               ? cols
                 : region->shape.bytes >= 2 * bytes && count <= 256 ? region->shape.bytes / bytes
                                                                    : 0);
    }
    // A buffer that is accessed linearly, or not at all, shows no row length. It takes the row
    // length of another buffer with as many elements.
    for (ShownBuffer *buffer = buffers; buffer < end; buffer++)
        for (const ShownBuffer *other = buffers; other < end && buffer->length; other++)
            if (!other->length && count_of(other) == count_of(buffer))
                set_rows(buffer, count_of(buffer), other->size.x);
}

static void find_range(ShownBuffer *buffer) {
    float *values = capture_values(buffer, true);
    buffer->low = buffer->high = 0;
    for (int i = 0; i < count_of(buffer); i++)
        if (isfinite(values[i])) {
            buffer->low = MIN(buffer->low, values[i]);
            buffer->high = MAX(buffer->high, values[i]);
        }
    buffer->high = buffer->high > buffer->low ? buffer->high : 1;
    free(values);
}

bool infer_shapes(Capture *capture, Error *error) {
    Inference *inference = memory_alloc(1, sizeof *inference);
    inference->capture = capture;
    choose_buffers(capture);
    bool fine = watch_blocks(inference, error);
    find_rows(inference);
    fine = fine && apply_given_shapes(capture, error);
    for (int i = 0; i < capture->buffer_count; i++)
        find_range(&capture->buffers[i]);
    int last = MAX(capture->buffer_count - 1, 0);
    const ShownBuffer *output = &capture->buffers[last];
    Dim3 extent = dim3_times(capture->record.grid, capture->record.block);
    capture->has_own_cells = output->captured && output->captured->after &&
                             !output->captured->is_read && !output->length && extent.z == 1 &&
                             extent.x >= output->size.x && extent.y >= output->size.y &&
                             strides_are_own_cells(&inference->strides[last], capture->record.block,
                                                   output->element.bytes, output->size.x);
    capture->running = inference->stored[last];
    free(inference);
    return fine;
}
