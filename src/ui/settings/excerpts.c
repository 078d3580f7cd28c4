#include "ui/settings/excerpts.h"

#include "base/embedded.h"
#include "base/path.h"
#include "ui/settings/scene.h"

static Text copy_line(const char *line) {
    return text_format("%.*s", (int)strcspn(line, "\n"), line);
}

static Excerpt whole_file(const char *path) {
    const Embedded *file = embedded_find(path);
    return (Excerpt){.path = file->name, .first = 1, .text = file->bytes};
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

// A preprocessor directive or a blank line inside a function's body does not end the definition.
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

// Finds the first and the last line of a file that a function has code for. Returns false if it has
// none.
static bool find_lines(const PtxModule *module, const PtxFunction *function, const char *path,
                       int *first, int *last) {
    *first = INT_MAX;
    *last = 0;
    for (int i = 0; i < function->code.count; i++) {
        PtxPlace place = function->code.items[i].place;
        if (place.line && strcmp(ptx_file_path(module, place.file), path) == 0) {
            *first = MIN(*first, place.line);
            *last = MAX(*last, place.line);
        }
    }
    return *last > 0;
}

// Returns the shortest function that contains a line. A program may be formatted in any way, so
// each function's lines come from the line information of the -G form, and not from the text.
static Excerpt compiled_function(const CompiledKernel *kernel, const char *path, int line) {
    const SourceFile *file = source_files_find(kernel->sources, path);
    if (!file)
        return (Excerpt){.path = "CUDA's own code", .first = 1, .last = 1, .text = ""};

    const PtxModule *debug = kernel->forms[KERNEL_DEBUG]->module;
    Excerpt excerpt = {.path = file->shown, .first = line, .last = line, .text = file->text};
    int shortest = INT_MAX;
    for (int i = 0; i < debug->functions.count; i++) {
        int first;
        int last;
        if (!find_lines(debug, &debug->functions.items[i], path, &first, &last))
            continue;
        if (first <= line && line <= last && last - first < shortest) {
            shortest = last - first;
            excerpt.first = first;
            excerpt.last = last;
        }
    }
    return excerpt;
}

static Kernel kernel_of(const Settings *settings) {
    Plan plan = settings_plan(settings);
    return plan_main_launch(&plan)->kernel;
}

Excerpt source_at(const Settings *settings, const PtxModule *module, PtxPlace place) {
    Kernel kernel = kernel_of(settings);
    const char *path = ptx_file_path(module, place.file);
    if (kernel.compiled)
        return compiled_function(kernel.compiled, path, MAX(place.line, 1));
    return source_around(text_format("kernels/%s", path_name(path)).s, place.line);
}

Excerpt source_kernel(const Settings *settings) {
    Kernel kernel = kernel_of(settings);
    if (!kernel.compiled)
        return source_function(settings_source(settings).s, kernel.name);

    // A kernel's last instruction is its own return, and never that of a function which it calls.
    const SimKernel *debug = kernel.compiled->forms[KERNEL_DEBUG];
    const PtxFunction *function = debug->kernel;
    return source_at(settings, debug->module, function->code.items[function->code.count - 1].place);
}

Text settings_source(const Settings *settings) {
    Kernel kernel = kernel_of(settings);
    const Bug *bug = settings_bug(settings);
    return bug && bug->host ? text_format("%s", bug->host)
                            : text_format("kernels/%s.cu", kernel.file ? kernel.file : kernel.name);
}

FindingLocation settings_bug_line(const Settings *settings) {
    const Bug *bug = settings_bug(settings);
    return bug && bug->host
               ? (FindingLocation){.path = bug->host, .line = source_bug_line(bug->host)}
               : (FindingLocation){0};
}

Text source_line(Excerpt excerpt, int line) {
    const char *text = excerpt.text;
    for (int i = 1; i < line && *text; i++)
        text = text_next_line(text);
    text += strspn(text, " ");
    return text_format("%.*s", (int)strcspn(text, "\n"), text);
}
