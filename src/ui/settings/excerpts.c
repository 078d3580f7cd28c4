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

Excerpt source_at(const Settings *settings, const PtxModule *module, PtxPlace place) {
    if (settings->scene->recording)
        return settings->scene->recording->source_at(settings, module, place);
    return source_around(text_format("kernels/%s", path_name(ptx_file_path(module, place.file))).s,
                         place.line);
}

Excerpt source_kernel(const Settings *settings) {
    if (settings->scene->recording)
        return settings->scene->recording->source_kernel(settings);
    Plan plan = settings_plan(settings);
    return source_function(settings_source(settings).s, plan_main_launch(&plan)->kernel.name);
}

Text settings_source(const Settings *settings) {
    Plan plan = settings_plan(settings);
    Kernel kernel = plan_main_launch(&plan)->kernel;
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
