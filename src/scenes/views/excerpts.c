// Finds the lines of a source that are to be shown.
#include "scenes/views/source.h"

#include "base/embedded.h"
#include "program/capture.h"
#include "scenes/scene.h"

static Text copy_line(const char *line) {
    return text_format("%.*s", (int)strcspn(line, "\n"), line);
}

static Excerpt whole_file(const char *path) {
    const Embedded *file = embedded_find(path);
    return (Excerpt){file->name, 1, .text = file->bytes};
}

Excerpt source_function(const char *path, const char *name) {
    Excerpt excerpt = whole_file(path);
    Text call = text_format("%s(", name);
    bool found = false, in_body = false;
    for (const char *line = excerpt.text; *line; line = text_next_line(line)) {
        excerpt.last++;
        if (found && *line == '}')
            break;
        if (!found && !in_body && strchr("\n/#", *line))
            excerpt.first = excerpt.last + 1;
        else if (!in_body && strstr(copy_line(line).s, call.s))
            found = true;
        in_body = *line != '}' && (in_body || strchr(copy_line(line).s, '{'));
    }
    return excerpt;
}

// A directive or a blank line within a body ends nothing.
Excerpt source_around(const char *path, int line) {
    Excerpt excerpt = whole_file(path);
    bool in_body = false;
    for (const char *text = excerpt.text; *text; text = text_next_line(text)) {
        if (++excerpt.last >= line && *text == '}')
            break;
        in_body = *text != '}' && (in_body || strchr(copy_line(text).s, '{'));
        if (excerpt.last < line && !in_body && strchr("\n/#}", *text))
            excerpt.first = excerpt.last + 1;
    }
    return excerpt;
}

int source_find(const char *path, const char *words, int after) {
    int number = 1;
    for (const char *line = embedded_find(path)->bytes; *line;
         line = text_next_line(line), number++)
        if (number > after && strstr(copy_line(line).s, words))
            return number;
    return 0;
}

// A user's file can be laid out in any way, so a function's lines are taken from its code: those of
// the shortest function that has the line.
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

Excerpt source_at(const Settings *settings, const PtxModule *module, PtxPlace place) {
    const char *path = ptx_file_path(module, place.file);
    return settings->capture
               ? users_function(settings->capture, path, MAX(place.line, 1))
               : source_around(text_format("kernels/%s", basename(path)).s, place.line);
}

Excerpt source_kernel(const Settings *settings) {
    if (settings->capture) {
        const SimKernel *debug = settings->capture->forms[FORM_DEBUG];
        return source_at(settings, debug->module,
                         debug->kernel->code.items[debug->kernel->code.count - 1].place);
    }
    Plan plan = settings_plan(settings);
    return source_function(settings_source(settings).s, plan_main_launch(&plan)->kernel.name);
}
