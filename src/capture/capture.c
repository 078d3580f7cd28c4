#include "capture/capture.h"

#include "base/input.h"
#include "capture/shapes.h"
#include "ptx/mangling.h"

#include <stdlib.h>

Capture *capture_open(const ProgramSpec *spec) {
    Capture *capture = memory_alloc(1, sizeof *capture);
    *capture = (Capture){*spec, program_args_copy(spec->args)};
    capture->spec.args = &capture->args;
    return capture;
}

static bool link_form(Capture *capture, int form, Error *error) {
    const CaptureRecord *record = &capture->record;
    PtxModule *ptx = capture->ptx[form] = ptx_parse(capture->ptx_texts[form], error);
    if (ptx && ptx->variables.count != record->variable_counts[form])
        return error_set(error, ERROR_WRITE,
                         "the compiled program changed while it ran: run it again");
    return ptx &&
           (capture->forms[form] = sim_link(&(SimModule){ptx, .addresses = record->addresses[form]},
                                            record->symbol, SIM_FASTEST_CODE, error));
}

bool capture_finish(Capture *capture, Error *error) {
    Text name = ptx_source_name(capture->record.symbol);
    capture->kernel = arena_string(&capture->arena, name.s, strlen(name.s));
    return link_form(capture, FORM_OPTIMISED, error) && link_form(capture, FORM_DEBUG, error) &&
           infer_shapes(capture, error);
}

uint64_t capture_stamp(const Capture *capture) {
    return input_stamp(&capture->files);
}

const SourceFile *capture_source(const Capture *capture, const char *compiled) {
    for (int i = 0; i < capture->sources.count; i++)
        if (strcmp(capture->sources.items[i].compiled, compiled) == 0)
            return &capture->sources.items[i];
    return NULL;
}

void capture_free(Capture *capture) {
    if (!capture)
        return;
    for (int form = 0; form < FORM_COUNT; form++) {
        sim_kernel_free(capture->forms[form]);
        ptx_free(capture->ptx[form]);
    }
    free(capture->files.items);
    free(capture->kernels.items);
    free(capture->sources.items);
    free(capture->stored.items);
    capture_record_free(&capture->record);
    free(capture->packet.bytes);
    program_args_free(&capture->args);
    arena_free(&capture->arena);
    free(capture);
}

static bool can_show(const Capture *capture, int launch) {
    bool is_there = !capture->stored.count && launch >= 1 && launch <= capture->launch_count;
    for (int i = 0; i < capture->stored.count; i++)
        is_there |= capture->stored.items[i] == launch;
    return is_there;
}

int capture_default_compared(const Capture *capture) {
    int own = (int)capture->record.number, count = capture->kernels.count;
    for (int distance = 1; distance < MAX(count, own) && own <= count; distance++)
        for (int other = own - distance; other <= own + distance; other += 2 * distance)
            if (other <= count && can_show(capture, other) &&
                strcmp(capture->kernels.items[other - 1], capture->kernel) != 0)
                return other;
    return can_show(capture, own + 1) || (own == 1 && capture->launch_count > 1) ? own + 1
                                                                                 : own - 1;
}
