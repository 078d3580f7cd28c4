// Rebuilds a capture's memory for running the launch again, and reads its buffers for display.
#include "programs/capture/capture.h"

#include "base/bits.h"

#include <math.h>
#include <stdlib.h>

PtxShape capture_shape(const ShownBuffer *buffer) {
    return plan_buffer_shape(&(PlanBuffer){
        .size = buffer->size,
        .cell_bytes = buffer->element.bytes,
        .kind = buffer->element.kind,
        .length = buffer->length,
        .channels = buffer->channels,
    });
}

// A region that the launch only reads is not copied: it points to the capture's bytes.
bool capture_open_memory(const Capture *capture, CaptureMemory *memory, Error *error) {
    *memory = (CaptureMemory){.memory = sim_memory_open(UINT64_MAX)};
    for (int i = 0; i < capture->record.regions.count; i++) {
        const CapturedRegion *captured = &capture->record.regions.items[i];
        SimRegion region = captured->region;
        if (captured->after || (capture->record.is_sampled && !captured->is_read)) {
            if (!(region.bytes = *ARRAY_PUSH(&memory->copies) = malloc(MAX(region.size, 1))))
                return error_set(error, ERROR_NO_MEMORY,
                                 "there is not enough memory for a copy of %s", region.name);
            memcpy(region.bytes, captured->region.bytes, region.size);
            size_t words = region.set.bits ? bits_words(region.size) : 0;
            if (words)
                region.set.bits =
                    memcpy(*ARRAY_PUSH(&memory->copies) = memory_alloc(words, sizeof(uint64_t)),
                           region.set.bits, words * sizeof(uint64_t));
        }
        if (!sim_memory_place(memory->memory, region, error))
            return false;
    }
    for (const ShownBuffer *buffer = capture->buffers;
         buffer < capture->buffers + capture->buffer_count; buffer++)
        sim_memory_describe(memory->memory, buffer->captured->region.address,
                            capture_shape(buffer));
    return true;
}

void capture_close_memory(CaptureMemory *memory) {
    if (memory->memory)
        sim_memory_close(memory->memory);
    for (int i = 0; i < memory->copies.count; i++)
        free(memory->copies.items[i]);
    free(memory->copies.items);
    *memory = (CaptureMemory){0};
}

SimLaunch capture_launch(const Capture *capture, int form, const CaptureMemory *memory) {
    const CaptureRecord *record = &capture->record;
    return (SimLaunch){
        .linked = capture->forms[form],
        .memory = memory->memory,
        .grid = record->grid,
        .block = record->block,
        .params = record->params,
        .dynamic_shared_bytes = record->shared_bytes,
        .step_budget = capture->spec.step_budget,
        .has_wild_faults = true,
    };
}

float *capture_values(const ShownBuffer *buffer, bool is_after) {
    const CapturedRegion *captured = buffer->captured;
    const uint8_t *bytes = is_after && captured->after ? captured->after : captured->region.bytes;
    size_t each = (size_t)buffer->element.bytes;
    size_t count = captured->region.size / each;
    float *values = memory_alloc(count, sizeof *values);
    for (size_t i = 0; i < count; i++) {
        uint64_t bits = 0;
        memcpy(&bits, bytes + i * each, each);
        values[i] = (float)element_number(buffer->element, bits);
    }
    return values;
}

// Channels go up to 255, unless they are real numbers that stay below 1.
uint32_t *capture_pixels(const ShownBuffer *buffer, bool is_after) {
    float *values = capture_values(buffer, is_after);
    float scale = buffer->element.kind == PTX_REAL && buffer->range.most <= 1 ? 255 : 1;
    uint32_t *pixels = memory_alloc((size_t)dim3_volume(buffer->size), sizeof *pixels);
    for (int64_t i = 0; i < dim3_volume(buffer->size); i++) {
        pixels[i] = 0xffU << 24;
        for (int channel = 0; channel < 3; channel++)
            pixels[i] |=
                (uint32_t)fminf(fmaxf(scale * values[i * buffer->channels + channel], 0), 255)
                << 8 * channel;
    }
    free(values);
    return pixels;
}
