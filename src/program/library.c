#include "program/library.h"

#include <stdlib.h>
#include <unistd.h>

const Capture *library_find(const Library *library, const ProgramSpec *spec, int launch) {
    for (int i = 0; i < library->captures.count; i++) {
        const Capture *capture = library->captures.items[i];
        const ProgramSpec *own = &capture->spec;
        if ((!launch || capture->record.number == launch) &&
            program_line_equal(own->line, spec->line) && own->profile == spec->profile &&
            own->sample == spec->sample && own->step_budget == spec->step_budget &&
            strcmp(own->shapes.s, spec->shapes.s) == 0 && capture_stamp(capture) == capture->stamp)
            return capture;
    }
    return NULL;
}

// A lesson's sources are those beside it, if it has them there.
static void look_beside(const char *lesson, ProgramLine *line) {
    const char *slash = lesson ? strrchr(lesson, '/') : NULL;
    for (int i = 0; slash && i < line->sources.count; i++) {
        Path beside = path_format("%.*s/%s", (int)(slash - lesson), lesson, line->sources.items[i]);
        if (*line->sources.items[i] != '/' && access(beside.s, F_OK) == 0)
            line->sources.items[i] = arena_string(&line->arena, beside.s, strlen(beside.s));
    }
}

const Capture *library_capture(Library *library, const ProgramSpec *spec, int launch,
                               Error *error) {
    ProgramLine line = program_line_copy(spec->line);
    ProgramSpec found = *spec;
    found.line = &line;
    look_beside(library->lesson, &line);
    const Capture *capture = library_find(library, &found, launch),
                  *sibling = library_find(library, &found, 0);
    Capture *made =
        capture ? NULL
                : capture_make(&(CaptureJob){&found, launch, sibling, sibling || library->lesson,
                                             .listener = library->listener},
                               error);
    if (made)
        capture = *ARRAY_PUSH(&library->captures) = made;
    program_line_free(&line);
    return capture;
}

void library_drop(Library *library, int index) {
    capture_free(library->captures.items[index]);
    library->captures.items[index] = library->captures.items[--library->captures.count];
}

void library_free(Library *library) {
    while (library->captures.count)
        library_drop(library, 0);
    free(library->captures.items);
}
