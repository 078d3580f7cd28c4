// Gives the shared views what they need of a captured launch: its buffers, its memory and its
// source.
#include "ui/queries/instance.h"
#include "ui/scenes/program/program.h"
#include "ui/views/layout.h"

#include <stdio.h>
#include <stdlib.h>

// Uploads the captured values as floats or pixels. With `inputs_only`, a buffer that the launch
// both reads and writes gets its values from before the launch.
static bool upload(Run *run, const Settings *settings, Error *error) {
    bool fine = run_allocate(run, error);
    for (int i = 0; fine && i < run->plan.buffer_count; i++) {
        const ShownBuffer *buffer = &program_capture_of(settings)->buffers[i];
        bool is_after = !settings->inputs_only || !run->plan.buffers[i].is_updated;
        void *values = buffer->channels ? (void *)capture_pixels(buffer, is_after)
                                        : capture_values(buffer, is_after);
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
        return (Excerpt){.path = "CUDA's own code", .first = 1, .last = 1, .text = ""};
    const PtxModule *debug = capture->ptx[FORM_DEBUG];
    Excerpt excerpt = {.path = file->shown, .first = line, .last = line, .text = file->text};
    int shortest = INT_MAX;
    for (const PtxFunction *function = debug->functions.items;
         function < debug->functions.items + debug->functions.count; function++) {
        int first = INT_MAX;
        int last = 0;
        for (int i = 0; i < function->code.count; i++) {
            PtxPlace place = function->code.items[i].place;
            if (place.line && strcmp(ptx_file_path(debug, place.file), path) == 0) {
                first = MIN(first, place.line);
                last = MAX(last, place.line);
            }
        }
        if (first <= line && line <= last && last - first < shortest) {
            shortest = last - first;
            excerpt =
                (Excerpt){.path = file->shown, .first = first, .last = last, .text = file->text};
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
    return (SetCells){
        .bits = is_after ? captured->set_after : captured->region.set.bits,
        .cell_bytes = (uint32_t)(buffer->element.bytes * MAX(buffer->channels, 1)),
        .size = captured->region.size,
    };
}

static Text type_of(const ShownBuffer *buffer) {
    static const char *const wholes[] = {"char", "short", "", "int", "", "", "", "long"};
    PtxShape shape = capture_shape(buffer);
    Text text = shape.is_picture         ? text_format("%s", buffer->channels == 3 ? "rgb" : "rgba")
                : shape.kind == PTX_REAL ? text_format("%s", shape.bytes == 2   ? "half"
                                                             : shape.bytes == 4 ? "float"
                                                                                : "double")
                : shape.kind == PTX_BFLOAT  ? text_format("bfloat16")
                : shape.kind == PTX_BOOLEAN ? text_format("bool")
                : shape.kind == PTX_POINTER
                    ? text_format("pointer")
                    : text_format("%s%s", shape.kind == PTX_UNSIGNED ? "unsigned " : "",
                                  wholes[shape.bytes - 1]);
    for (int i = 0; i < shape.dim_count - shape.is_picture; i++)
        text_append(&text, "[%d]", shape.dims[i]);
    return text;
}

static void describe(Frame *frame, BufferLayout *layout, int index) {
    const ShownBuffer *buffer = &program_capture_of(frame->settings)->buffers[index];
    BufferPanel *panel = &layout->panels[index];
    panel->scale.low = buffer->range.least;
    panel->scale.high = buffer->range.most > buffer->range.least ? buffer->range.most : 1;
    // Cells that are too small for numbers show their values by colour alone.
    if (dim3_volume(buffer->size) > 1024)
        panel->scale.to = theme_tint(frame->theme, panel->color, 0.6F);
    panel->is_gray = buffer->element.bytes == 1 && buffer->element.kind == PTX_UNSIGNED &&
                     !buffer->length && !buffer->channels && dim3_volume(buffer->size) > 1024 &&
                     buffer->range.most > 31;
    if (panel->is_gray)
        panel->scale = (PaintScale){
            .kind = SCALE_TINT, .low = 0, .high = 255, .from = RGB(0x000000), .to = RGB(0xffffff)};
    snprintf(panel->note.s, sizeof panel->note.s, "%.31s", type_of(buffer).s);
}

static EarlierWriter earlier_writer(const Settings *settings, int index) {
    const Capture *capture = program_capture_of(settings);
    const CapturedRegion *captured = capture->buffers[index].captured;
    bool is_known = captured->writer_name && captured->writer <= INT_MAX &&
                    capture_can_show(capture, (int)captured->writer);
    return is_known
               ? (EarlierWriter){.launch = (int)captured->writer, .name = captured->writer_name}
               : (EarlierWriter){0};
}

static bool is_changing(const SceneState *state) {
    return program_shown(state)->wanted_launch;
}

static KernelUsage usage(const Settings *settings, int *profile) {
    const Capture *capture = program_capture_of(settings);
    *profile = capture->spec.profile;
    return (KernelUsage){.registers = capture->record.registers,
                         .shared_bytes = capture->record.static_shared_bytes};
}

const Recording program_recording = {
    .status = "Run in the simulator",
    .upload = upload,
    .load = load,
    .unload = unload,
    .source_at = function_at,
    .source_kernel = kernel_source,
    .running = running,
    .next_launch = program_next_launch,
    .settle_findings = settle_findings,
    .set_cells = set_cells,
    .describe = describe,
    .earlier_writer = earlier_writer,
    .open_launch = program_select_launch,
    .is_changing = is_changing,
    .usage = usage,
};
