#include "programs/capture/cache.h"

#include <stdlib.h>

const Capture *capture_cache_find(const CaptureCache *captures, const ProgramSpec *spec,
                                  int launch) {
    for (int i = 0; i < captures->list.count; i++) {
        const Capture *capture = captures->list.items[i];
        const ProgramSpec *own = &capture->spec;
        if ((!launch || capture->record.number == launch) &&
            program_args_equal(own->args, spec->args) && own->profile == spec->profile &&
            own->sample == spec->sample && own->step_budget == spec->step_budget &&
            strcmp(own->shapes.s, spec->shapes.s) == 0 &&
            strcmp(own->assignment.s, spec->assignment.s) == 0 &&
            own->case_number == spec->case_number && capture_stamp(capture) == capture->stamp)
            return capture;
    }
    return NULL;
}

const Capture *capture_cache_get(CaptureCache *captures, const ProgramSpec *spec, int launch,
                                 Error *error) {
    const Capture *known = capture_cache_find(captures, spec, launch);
    if (known)
        return known;
    const Capture *sibling = capture_cache_find(captures, spec, 0);
    Capture *made = captures->make(&(CaptureJob){.spec = spec,
                                                 .launch = launch,
                                                 .sibling = sibling,
                                                 .is_quiet = sibling || captures->is_quiet,
                                                 .listener = captures->listener},
                                   error);
    if (made)
        *ARRAY_PUSH(&captures->list) = made;
    return made;
}

void capture_cache_drop(CaptureCache *captures, int index) {
    capture_free(captures->list.items[index]);
    captures->list.items[index] = captures->list.items[--captures->list.count];
}

void capture_cache_free(CaptureCache *captures) {
    while (captures->list.count)
        capture_cache_drop(captures, 0);
    free(captures->list.items);
}
