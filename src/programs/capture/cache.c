// A *capture* is one launch of a user's program, saved with its code and memory. Its *spec* names
// the program and says how it is run. Only a few captures are held at once, so the cache is a plain
// list. A capture whose files have changed is passed over but not freed, since it may still be on
// show. Its owner drops it.
#include "programs/capture/cache.h"

#include <stdlib.h>

enum { ANY_LAUNCH = 0 };

// Says whether two specs ask for the same captures. The choice of nvcc does not count.
static bool specs_match(const ProgramSpec *a, const ProgramSpec *b) {
    bool is_same_run = program_args_equal(a->args, b->args) && a->profile == b->profile &&
                       a->sample == b->sample && a->step_budget == b->step_budget;
    bool is_same_case =
        strcmp(a->assignment.s, b->assignment.s) == 0 && a->case_number == b->case_number;
    return is_same_run && is_same_case && strcmp(a->shapes.s, b->shapes.s) == 0;
}

// A *stamp* is a hash of the sizes and modification times of the program's files.
static bool is_up_to_date(const Capture *capture) {
    return capture_stamp(capture) == capture->stamp;
}

const Capture *capture_cache_find(const CaptureCache *captures, const ProgramSpec *spec,
                                  int launch) {
    for (int i = 0; i < captures->list.count; i++) {
        const Capture *capture = captures->list.items[i];
        bool has_launch = launch == ANY_LAUNCH || capture->record.number == launch;
        if (has_launch && specs_match(&capture->spec, spec) && is_up_to_date(capture))
            return capture;
    }
    return NULL;
}

const Capture *capture_cache_get(CaptureCache *captures, const ProgramSpec *spec, int launch,
                                 Error *error) {
    const Capture *known = capture_cache_find(captures, spec, launch);
    if (known)
        return known;

    // If the program has been run before, the user has seen its output already.
    const Capture *sibling = capture_cache_find(captures, spec, ANY_LAUNCH);
    CaptureJob job = {
        .spec = spec,
        .launch = launch,
        .sibling = sibling,
        .is_quiet = sibling || captures->is_quiet,
        .listener = captures->listener,
    };
    Capture *made = captures->make(&job, error);
    if (made)
        *ARRAY_PUSH(&captures->list) = made;
    return made;
}

void capture_cache_drop(CaptureCache *captures, int index) {
    capture_free(captures->list.items[index]);
    captures->list.count--;
    captures->list.items[index] = captures->list.items[captures->list.count];
}

void capture_cache_free(CaptureCache *captures) {
    while (captures->list.count)
        capture_cache_drop(captures, 0);
    free(captures->list.items);
}
