// A *capture* is one launch of a user's program. A run or a stored bundle gives only its PTX and
// the runtime's record of it. The rest is derived here: the linked kernel, the memory that the
// launch started from, and the shapes in which its buffers are drawn.
#include "programs/capture/finish.h"

#include "programs/capture/shapes.h"
#include "sim/ptx/mangling.h"

// Parses and links one *form* of the kernel, optimised or -G, with its variables at the addresses
// that they had.
static bool link_form(Capture *capture, int form, Error *error) {
    const CaptureRecord *record = &capture->record;
    PtxModule *ptx = ptx_parse(capture->ptx_texts[form], error);
    capture->ptx[form] = ptx;
    if (!ptx)
        return false;
    if (ptx->variables.count != record->variable_counts[form])
        return error_set(error, ERROR_WRITE,
                         "the compiled program changed while it ran: run it again");

    SimModule module = {.ptx = ptx, .addresses = record->addresses[form]};
    capture->forms[form] = sim_link(&module, record->symbol, SIM_FASTEST_CODE, error);
    return capture->forms[form];
}

static CompiledKernel compiled_kernel(const Capture *capture) {
    return (CompiledKernel){
        .forms = {[KERNEL_OPTIMISED] = capture->forms[FORM_OPTIMISED],
                  [KERNEL_DEBUG] = capture->forms[FORM_DEBUG]},
        .sources = &capture->sources,
        .profile = capture->spec.profile,
        .usage = {.registers = capture->record.registers,
                  .shared_bytes = capture->record.static_shared_bytes},
    };
}

// Describes the memory that the launch started from. A region has an `after` if it was written. If
// only a sample of the blocks ran, then one of the others may write a region that those left alone.
static MemoryImage memory_image(Capture *capture) {
    const CaptureRecord *record = &capture->record;
    ImageRegion *regions =
        arena_alloc(&capture->arena, (size_t)record->regions.count * sizeof *regions);
    for (int i = 0; i < record->regions.count; i++) {
        const CapturedRegion *captured = &record->regions.items[i];
        regions[i] = (ImageRegion){
            .region = captured->region,
            .may_be_written = captured->after || (record->is_sampled && !captured->is_read),
        };
    }
    return (MemoryImage){
        .regions = regions,
        .region_count = record->regions.count,
        .params = record->params,
        .step_budget = capture->spec.step_budget,
    };
}

bool capture_finish(Capture *capture, Error *error) {
    Text name = ptx_source_name(capture->record.symbol);
    capture->kernel = arena_string(&capture->arena, name.s, strlen(name.s));
    if (!link_form(capture, FORM_OPTIMISED, error) || !link_form(capture, FORM_DEBUG, error))
        return false;

    capture->compiled = compiled_kernel(capture);
    capture->image = memory_image(capture);
    return infer_shapes(capture, error);
}
