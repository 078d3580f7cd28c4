// An #include that worked for the student may not work as the files arrive. Canvas keeps no
// folders and numbers second copies, Windows and macOS ignore case, and a Makefile's -I is lost. So
// if the path in quotes leads to none of the submission's files, the line is rewritten to name the
// one file that it can have meant. The submission's own folder is on the compiler's path for that.
//
// Lines are read without running the preprocessor, so one under `#if 0` counts too.
#include "course/submissions/includes.h"

#include "base/text.h"
#include "course/submissions/file_names.h"

#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

enum {
    NO_FILE = -1,
    MOST_INCLUDES = 64, // of one file; any later ones are left as they are
};

typedef struct {
    Bundle *files;
    const char *const *provided;
    int provided_count;
    Inclusions found;
} Resolver;

static const char *skip_blanks(const char *text) {
    return text + strspn(text, " \t");
}

// Returns where the path starts, if a line is an #include with quotes. Otherwise it returns NULL.
static const char *quoted_path(const char *line) {
    const char *hash = skip_blanks(line);
    if (*hash != '#')
        return NULL;
    const char *word = skip_blanks(hash + 1);
    if (strncmp(word, "include", strlen("include")) != 0)
        return NULL;

    const char *quote = skip_blanks(word + strlen("include"));
    bool is_closed = *quote == '"' && quote[1 + strcspn(quote + 1, "\"\n")] == '"';
    return is_closed ? quote + 1 : NULL;
}

// Returns the file at a path from the folder `start`, which is "." for the submission's own.
static int find_exactly(const Resolver *resolver, Path start, const char *path) {
    for (;;) {
        bool can_go_up = strcmp(start.s, ".") != 0;
        if (strncmp(path, "../", strlen("../")) == 0 && can_go_up)
            start = path_folder(start.s);
        else if (strncmp(path, "./", strlen("./")) != 0)
            break;
        path = strchr(path, '/') + 1;
    }

    Path whole =
        strcmp(start.s, ".") == 0 ? path_format("%s", path) : path_format("%s/%s", start.s, path);
    const Embedded *file = bundle_find(resolver->files, whole.s);
    return file ? (int)(file - resolver->files->files.items) : NO_FILE;
}

// Says how well a file's path fits the name that was asked for. More is better, and 0 is not at
// all.
static int likeness(const char *path, const char *name) {
    enum { SAME_BUT_FOR_A_NUMBER = 1, SAME_NAME = 2, NOT_OLD = 2 };
    if (strcasecmp(file_name_unnumbered(path).s, file_name_unnumbered(name).s) != 0)
        return 0;

    int fit = strcasecmp(path_name(path), name) == 0 ? SAME_NAME : SAME_BUT_FOR_A_NUMBER;
    return file_name_says_old(path) ? fit : fit + NOT_OLD;
}

// Returns the one file that fits a name best, apart from the file that asks for it.
static int find_by_name(const Resolver *resolver, int asking, const char *name) {
    int best = NO_FILE;
    int best_fit = 0;
    for (int i = 0; i < resolver->files->files.count; i++) {
        int fit = i == asking ? 0 : likeness(resolver->files->files.items[i].name, name);
        if (fit >= best_fit)
            best = fit > best_fit ? i : NO_FILE;
        best_fit = MAX(best_fit, fit);
    }
    return best;
}

// Returns the path of the assignment's file of this name, or NULL.
static const char *find_provided(const Resolver *resolver, const char *name) {
    for (int i = 0; i < resolver->provided_count; i++)
        if (strcasecmp(path_name(resolver->provided[i]), name) == 0)
            return resolver->provided[i];
    return NULL;
}

// Notes what a path in the file `from` leads to, and returns the path to write in its place.
static Path resolve(Resolver *resolver, int from, Path path) {
    const Embedded *files = resolver->files->files.items;
    int to = find_exactly(resolver, path_folder(files[from].name), path.s);
    if (to == NO_FILE) {
        Path slashed = path;
        for (char *c = strchr(slashed.s, '\\'); c; c = strchr(c, '\\'))
            *c = '/';
        const char *provided = find_provided(resolver, path_name(slashed.s));
        if (provided)
            return path_format("%s", provided);

        to = find_exactly(resolver, path_format("."), slashed.s);
        to = to == NO_FILE ? find_by_name(resolver, from, path_name(slashed.s)) : to;
        if (to == NO_FILE)
            return path;
        path = path_format("%s", files[to].name);
    }

    *ARRAY_PUSH(&resolver->found) = (Inclusion){.from = from, .to = to};
    return path;
}

static void resolve_file(Resolver *resolver, int index) {
    Embedded file = resolver->files->files.items[index];
    char *text;
    size_t size;
    FILE *stream = open_memstream(&text, &size);

    const char *copied = file.bytes; // all before this is in the stream
    int resolved = 0;
    for (const char *line = file.bytes; *line && resolved < MOST_INCLUDES;
         line = text_next_line(line)) {
        const char *start = quoted_path(line);
        if (!start)
            continue;

        int length = (int)strcspn(start, "\"");
        fwrite(copied, 1, (size_t)(start - copied), stream);
        fputs(resolve(resolver, index, path_format("%.*s", length, start)).s, stream);
        copied = start + length;
        resolved++;
    }
    fwrite(copied, 1, (size_t)(file.end - copied), stream);
    fclose(stream);

    bundle_add(resolver->files, file.name, text, size);
    free(text);
}

Inclusions includes_resolve(Bundle *files, const char *const *provided, int provided_count) {
    Resolver resolver = {.files = files, .provided = provided, .provided_count = provided_count};
    for (int i = 0; i < files->files.count; i++)
        resolve_file(&resolver, i);
    return resolver.found;
}

void includes_mark_reached(const Inclusions *inclusions, int file, bool *is_reached) {
    is_reached[file] = true;
    for (int i = 0; i < inclusions->count; i++) {
        Inclusion inclusion = inclusions->items[i];
        if (inclusion.from == file && !is_reached[inclusion.to])
            includes_mark_reached(inclusions, inclusion.to, is_reached);
    }
}
