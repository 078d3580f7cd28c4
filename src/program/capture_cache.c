#include "program/capture_cache.h"

#include <stdlib.h>
#include <unistd.h>

const Capture *capture_cache_find(const CaptureCache *captures, const ProgramSpec *spec,
                                  int launch) {
    for (int i = 0; i < captures->list.count; i++) {
        const Capture *capture = captures->list.items[i];
        const ProgramSpec *own = &capture->spec;
        if ((!launch || capture->record.number == launch) &&
            program_args_equal(own->args, spec->args) && own->profile == spec->profile &&
            own->sample == spec->sample && own->step_budget == spec->step_budget &&
            strcmp(own->shapes.s, spec->shapes.s) == 0 && capture_stamp(capture) == capture->stamp)
            return capture;
    }
    return NULL;
}

// A lesson's sources are those beside it, if it has them there.
static void look_beside(const char *lesson, ProgramArgs *args) {
    const char *slash = lesson ? strrchr(lesson, '/') : NULL;
    for (int i = 0; slash && i < args->sources.count; i++) {
        Path beside = path_format("%.*s/%s", (int)(slash - lesson), lesson, args->sources.items[i]);
        if (*args->sources.items[i] != '/' && access(beside.s, F_OK) == 0)
            args->sources.items[i] = arena_string(&args->arena, beside.s, strlen(beside.s));
    }
}

const Capture *capture_cache_get(CaptureCache *captures, const ProgramSpec *spec, int launch,
                                 Error *error) {
    ProgramArgs args = program_args_copy(spec->args);
    ProgramSpec found = *spec;
    found.args = &args;
    look_beside(captures->lesson, &args);
    const Capture *capture = capture_cache_find(captures, &found, launch),
                  *sibling = capture_cache_find(captures, &found, 0);
    Capture *made =
        capture ? NULL
                : capture_make(&(CaptureJob){&found, launch, sibling, sibling || captures->lesson,
                                             .listener = captures->listener},
                               error);
    if (made)
        capture = *ARRAY_PUSH(&captures->list) = made;
    program_args_free(&args);
    return capture;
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
