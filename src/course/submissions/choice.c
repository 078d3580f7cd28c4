// Students hand in more than their answer: old versions, the untouched starter, a test driver,
// files that others include. One source has to be the *main* one. If the assignment has a
// *harness*, which is its own main function, that is the only source that is compiled. In a whole
// program it is the source with main(), and those with none are compiled beside it.
//
// The *candidates* for it are narrowed by one preference after another. A preference that no
// candidate meets is passed over. A *rival* is a source that lost, but that the student may have
// meant all the same.
#include "course/submissions/choice.h"

#include "course/submissions/file_names.h"
#include "course/submissions/includes.h"

#include <ctype.h>
#include <stdlib.h>
#include <strings.h>

#define KERNEL_MARK "__global__"

enum { MOST_KERNELS_COMPARED = 32 };

typedef ARRAY(int) Candidates;

typedef struct {
    const Assignment *assignment;
    const Embedded *files;
    int file_count;
    Inclusions inclusions;
    char *starter; // its text, or NULL if the assignment has none
} Chooser;

typedef bool Preference(const Chooser *chooser, int file);

static const char *name_of(const Chooser *chooser, int file) {
    return chooser->files[file].name;
}

// Says whether a file has the name that was asked for: the assignment's, or that of its starter.
static bool has_usual_name(const Chooser *chooser, int file) {
    const Assignment *assignment = chooser->assignment;
    const char *name = path_name(name_of(chooser, file));
    return strcasecmp(name, text_format("%s.cu", assignment->name).s) == 0 ||
           (assignment->starter && strcasecmp(name, path_name(assignment->starter)) == 0);
}

static bool is_not_old(const Chooser *chooser, int file) {
    return !file_name_says_old(name_of(chooser, file));
}

static bool is_not_the_starter(const Chooser *chooser, int file) {
    return !chooser->starter || strcmp(chooser->files[file].bytes, chooser->starter) != 0;
}

static bool is_not_included(const Chooser *chooser, int file) {
    for (int i = 0; i < chooser->inclusions.count; i++) {
        Inclusion inclusion = chooser->inclusions.items[i];
        if (inclusion.to == file && is_not_old(chooser, inclusion.from))
            return false;
    }
    return true;
}

static bool has_kernel(const Chooser *chooser, int file) {
    return strstr(chooser->files[file].bytes, KERNEL_MARK) != NULL;
}

static bool is_at_the_top(const Chooser *chooser, int file) {
    return path_depth(name_of(chooser, file)) == 0;
}

// Says whether a file has the word main before a parenthesis, other than in a // comment.
static bool has_main(const Chooser *chooser, int file) {
    for (const char *line = chooser->files[file].bytes; *line; line = text_next_line(line)) {
        size_t length = strcspn(line, "\n");
        const char *word = memmem(line, length, "main", strlen("main"));
        if (!word || memmem(line, (size_t)(word - line), "//", strlen("//")))
            continue;

        const char *after = word + strlen("main");
        bool starts_word = word == line || isspace((unsigned char)word[-1]);
        if (starts_word && after[strspn(after, " \t")] == '(')
            return true;
    }
    return false;
}

// Keeps only the candidates that meet a preference, if any does.
static void prefer(const Chooser *chooser, Candidates *candidates, Preference *is_preferred) {
    int kept = 0;
    for (int i = 0; i < candidates->count; i++)
        if (is_preferred(chooser, candidates->items[i]))
            candidates->items[kept++] = candidates->items[i];
    if (kept > 0)
        candidates->count = kept;
}

// Keeps only the first of any candidates that have the same text.
static void drop_copies(const Chooser *chooser, Candidates *candidates) {
    int kept = 0;
    for (int i = 0; i < candidates->count; i++) {
        const Embedded *file = &chooser->files[candidates->items[i]];
        bool is_copy = false;
        for (int j = 0; j < kept; j++)
            is_copy |= embedded_has_same_bytes(file, &chooser->files[candidates->items[j]]);
        if (!is_copy)
            candidates->items[kept++] = candidates->items[i];
    }
    candidates->count = kept;
}

// Lists the sources that could be compiled. A harness takes only a CUDA source.
static Candidates list_sources(const Chooser *chooser) {
    Candidates sources = {0};
    for (int i = 0; i < chooser->file_count; i++) {
        const char *name = name_of(chooser, i);
        if (chooser->assignment->harness ? program_is_cuda(name) : file_name_is_source(name))
            *ARRAY_PUSH(&sources) = i;
    }

    prefer(chooser, &sources, is_not_old);
    prefer(chooser, &sources, is_not_the_starter);
    if (!chooser->assignment->harness)
        prefer(chooser, &sources, is_not_included);
    return sources;
}

// Says whether a source could be the main one.
static bool is_candidate(const Chooser *chooser, int file) {
    return chooser->assignment->harness || has_main(chooser, file);
}

static bool fail_to_choose(const Chooser *chooser, const Candidates *candidates, Error *error) {
    Text list = {0};
    for (int i = 0; i < candidates->count; i++)
        text_list(&list, i, candidates->count, "or", name_of(chooser, candidates->items[i]));
    return error_set(error, ERROR_BAD_VALUE, "the answer could be %s", list.s);
}

// Finds the main source among some sources, or fails if several are equally likely.
static bool find_main_source(const Chooser *chooser, const Candidates *sources, int *main_source,
                             Error *error) {
    Candidates candidates = {0};
    for (int i = 0; i < sources->count; i++)
        *ARRAY_PUSH(&candidates) = sources->items[i];

    Preference *const preferences[] = {is_candidate, has_usual_name, is_not_included, has_kernel,
                                       is_at_the_top};
    for (int i = 0; i < COUNT_OF(preferences); i++)
        prefer(chooser, &candidates, preferences[i]);
    drop_copies(chooser, &candidates);

    bool is_found = candidates.count == 1;
    if (is_found)
        *main_source = candidates.items[0];
    else
        fail_to_choose(chooser, &candidates, error);
    free(candidates.items);
    return is_found;
}

// Returns the name of the kernel whose declaration goes on at `text`. That is the last word before
// the first parenthesis, other than that of __launch_bounds__.
static Text kernel_name_at(const char *text) {
    const char *bounds = strstr(text, "__launch_bounds__");
    const char *end = strchrnul(text, '(');
    if (bounds && bounds < end)
        end = strchrnul(strchrnul(end, ')'), '(');

    while (end > text && isspace((unsigned char)end[-1]))
        end--;
    const char *start = end;
    while (start > text && (isalnum((unsigned char)start[-1]) || start[-1] == '_'))
        start--;
    return text_format("%.*s", (int)(end - start), start);
}

// Says whether a file's first few kernels include one whose name is in another file.
static bool shares_a_kernel(const Chooser *chooser, int file, int other) {
    const char *kernel = strstr(chooser->files[file].bytes, KERNEL_MARK);
    for (int i = 0; kernel && i < MOST_KERNELS_COMPARED; i++) {
        if (strstr(chooser->files[other].bytes, kernel_name_at(kernel).s))
            return true;
        kernel = strstr(kernel + 1, KERNEL_MARK);
    }
    return false;
}

// Says whether a source that is not used may be what the student meant. If the main source has the
// usual name, then another homework, or a test with kernels of its own, is not.
static bool is_rival(const Chooser *chooser, int file, int main_source) {
    if (embedded_has_same_bytes(&chooser->files[file], &chooser->files[main_source]))
        return false;
    if (!has_usual_name(chooser, main_source))
        return true;
    if (!has_kernel(chooser, main_source))
        return has_kernel(chooser, file);
    return shares_a_kernel(chooser, file, main_source);
}

// Adds a source to the choice. The CUDA sources stay before the others.
static void add_source(SourceChoice *choice, const Chooser *chooser, int file) {
    *ARRAY_PUSH(&choice->sources) = file;
    int *first = &choice->sources.items[0];
    if (program_is_cuda(name_of(chooser, file)) && !program_is_cuda(name_of(chooser, *first)))
        memory_swap(first, &choice->sources.items[choice->sources.count - 1], sizeof *first);
    includes_mark_reached(&chooser->inclusions, file, choice->is_used);
}

static bool choose(SourceChoice *choice, const Chooser *chooser, Candidates *sources,
                   Error *error) {
    int main_source = 0;
    if (!find_main_source(chooser, sources, &main_source, error))
        return false;
    add_source(choice, chooser, main_source);

    drop_copies(chooser, sources);
    for (int i = 0; i < sources->count; i++) {
        int file = sources->items[i];
        if (choice->is_used[file])
            continue;
        if (!is_candidate(chooser, file))
            add_source(choice, chooser, file);
        else if (is_rival(chooser, file, main_source))
            choice->doubt =
                text_format("%.150s does not get full marks, but the answer could be %.150s",
                            name_of(chooser, main_source), name_of(chooser, file));
    }

    const char *first = name_of(chooser, choice->sources.items[0]);
    if (!program_is_cuda(first))
        return error_set(error, ERROR_BAD_VALUE, "its CUDA code is only included, from %.200s",
                         first);
    return true;
}

bool choice_make(SourceChoice *choice, Bundle *files, const Assignment *assignment, Error *error) {
    Error no_starter = {0};
    Chooser chooser = {
        .assignment = assignment,
        .files = files->files.items,
        .file_count = files->files.count,
        .inclusions =
            includes_resolve(files, assignment->usual.files, assignment->usual.file_count),
        .starter = assignment_starter(assignment, &no_starter),
    };
    *choice = (SourceChoice){.is_used = memory_alloc((size_t)chooser.file_count, sizeof(bool))};

    Candidates sources = list_sources(&chooser);
    bool is_made = choose(choice, &chooser, &sources, error);
    free(sources.items);
    free(chooser.inclusions.items);
    free(chooser.starter);
    return is_made;
}

void choice_free(SourceChoice *choice) {
    free(choice->sources.items);
    free(choice->is_used);
}
