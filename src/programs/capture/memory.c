// Rebuilds a capture's memory for running the launch again, and reads its buffers for display.
#include "programs/capture/capture.h"

#include "programs/capture/plan.h"

#include <math.h>
#include <stdlib.h>

bool capture_open_memory(const Capture *capture, CaptureMemory *memory, Error *error) {
    if (!memory_image_restore(&capture->image, memory, error))
        return false;
    Plan plan = capture_plan(capture);
    for (int i = 0; i < plan.buffer_count; i++)
        sim_memory_describe(memory->memory, plan.buffers[i].known.address,
                            plan_buffer_shape(&plan.buffers[i]));
    return true;
}

void capture_close_memory(CaptureMemory *memory) {
    restored_memory_close(memory);
}

SimLaunch capture_launch(const Capture *capture, int form, const CaptureMemory *memory) {
    SimLaunch launch = memory_image_launch(&capture->image, memory);
    launch.linked = capture->forms[form];
    launch.grid = capture->record.grid;
    launch.block = capture->record.block;
    launch.dynamic_shared_bytes = capture->record.shared_bytes;
    return launch;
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
