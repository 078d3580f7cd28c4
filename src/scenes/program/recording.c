// Gives the shared views what they need of a captured launch: its buffers, its memory and its
// source.
#include "queries/instance.h"
#include "scenes/program/program.h"

#include <stdlib.h>

// Uploads the captured values as floats. With `inputs_only`, a buffer that the launch both reads
// and writes gets its values from before the launch.
static bool upload(Run *run, const Settings *settings, Error *error) {
    bool fine = run_allocate(run, error);
    for (int i = 0; fine && i < run->plan.buffer_count; i++) {
        float *values = capture_values(&program_capture_of(settings)->buffers[i],
                                       !settings->inputs_only || !run->plan.buffers[i].is_updated);
        fine = device_upload(run->device, run->buffers[i], values, run->sizes[i], error);
        free(values);
    }
    for (int i = 0; fine && i < run->plan.launch_count; i++)
        atomic_store(&run->blocks_done[i], dim3_volume(run->plan.launches[i].grid));
    return fine;
}

static bool load(SimInstance *instance, const Settings *settings, KernelForm form, Error *error) {
    const Capture *capture = program_capture_of(settings);
    CaptureMemory *memory = instance->recorded_memory = memory_alloc(1, sizeof *memory);
    if (!capture_open_memory(capture, memory, error))
        return false;
    instance->main_launch = *plan_main_launch(&instance->run.plan);
    instance->launch =
        capture_launch(capture, form == KERNEL_DEBUG ? FORM_DEBUG : FORM_OPTIMISED, memory);
    instance->recorded_debug = capture->forms[FORM_DEBUG];
    instance->recorded_findings = capture->record.is_checked ? &capture->record.findings : NULL;
    for (int i = 0; i < capture->buffer_count; i++)
        instance->regions[i] =
            sim_memory_region(memory->memory, capture->buffers[i].captured->region.address);
    return true;
}

static void unload(SimInstance *instance) {
    capture_close_memory(instance->recorded_memory);
    free(instance->recorded_memory);
}

// Returns the lines of the shortest function that contains `line`. A user's file may be formatted
// in any way, so each function's lines come from the PTX's line information, not from the text.
static Excerpt users_function(const Capture *capture, const char *path, int line) {
    const SourceFile *file = capture_source(capture, path);
    if (!file)
        return (Excerpt){"CUDA's own code", 1, 1, ""};
    const PtxModule *debug = capture->ptx[FORM_DEBUG];
    Excerpt excerpt = {file->shown, line, line, file->text};
    int shortest = INT_MAX;
    for (const PtxFunction *function = debug->functions.items;
         function < debug->functions.items + debug->functions.count; function++) {
        int first = INT_MAX, last = 0;
        for (int i = 0; i < function->code.count; i++) {
            PtxPlace place = function->code.items[i].place;
            if (place.line && strcmp(ptx_file_path(debug, place.file), path) == 0) {
                first = MIN(first, place.line);
                last = MAX(last, place.line);
            }
        }
        if (first <= line && line <= last && last - first < shortest) {
            shortest = last - first;
            excerpt = (Excerpt){file->shown, first, last, file->text};
        }
    }
    return excerpt;
}

static Excerpt function_at(const Settings *settings, const PtxModule *module, PtxPlace place) {
    return users_function(program_capture_of(settings), ptx_file_path(module, place.file),
                          MAX(place.line, 1));
}

static Excerpt kernel_source(const Settings *settings) {
    const SimKernel *debug = program_capture_of(settings)->forms[FORM_DEBUG];
    return function_at(settings, debug->module,
                       debug->kernel->code.items[debug->kernel->code.count - 1].place);
}

static const char *running(const Settings *settings) {
    return program_capture_of(settings)->running;
}

static void settle_findings(const Settings *settings, Findings *findings) {
    capture_settle_findings(program_capture_of(settings), findings);
}

static SetCells set_cells(const Settings *settings, int index) {
    const ShownBuffer *buffer = &program_capture_of(settings)->buffers[index];
    const CapturedRegion *captured = buffer->captured;
    bool is_after = captured->set_after && !(settings->inputs_only && captured->is_read);
    return (SetCells){is_after ? captured->set_after : captured->region.set.bits,
                      (uint32_t)buffer->element.bytes, captured->region.size};
}

const Recording program_recording = {
    "Run in the simulator", upload,          load,     unload, function_at, kernel_source, running,
    program_next_launch,    settle_findings, set_cells};
