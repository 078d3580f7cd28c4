// How work is packed must never cost a mark. So what is plain is undone here: the folders around
// the work, a .txt after a source's name, the number that Canvas gives to a second upload, a
// notebook's first line. choice.c then decides what to compile. Whatever is not plain leaves the
// work *not graded*, with a cause for the lecturer, and never with a zero.
#include "course/submissions/submission.h"

#include "course/submissions/choice.h"
#include "course/submissions/file_names.h"

#include <stdlib.h>
#include <strings.h>

#define MISSING_FILE_MESSAGE ": No such file or directory"

// Puts an underscore for each character that nvcc can't be given, and for a leading dash, which it
// would take for a flag. First, text_mend puts a question mark for each control character but a tab
// or a newline, and for each byte that is not UTF-8.
static Path name_for_nvcc(const char *name) {
    Path safe = path_format("%s", name);
    for (char *c = text_mend(safe.s); *c; c++)
        if (strchr("$`\"\\\n\t", *c))
            *c = '_';
    if (safe.s[0] == '-')
        safe.s[0] = '_';
    return safe;
}

// Returns the length of the folders, with their last slash, that all the code lies in.
static size_t length_of_common_folders(const Listing *handed_in) {
    const char *first = NULL;
    size_t length = 0;
    for (int i = 0; i < handed_in->count; i++) {
        const ListedFile *file = &handed_in->items[i];
        if (!file->code.bytes)
            continue;
        if (!first) {
            first = file->path;
            length = strlen(first);
        }
        while (length > 0 && (first[length - 1] != '/' || strncmp(first, file->path, length) != 0))
            length--;
    }
    return length;
}

// Returns a path without its copy's number, if that leaves the assignment's own name and no other
// file has the same. Other numbers stay, since part-2.cu may be the student's own choice.
static Path without_copy_number(Path path, const Listing *handed_in, const Assignment *assignment) {
    Path plain = file_name_unnumbered(path.s);
    if (strcasecmp(plain.s, text_format("%s.cu", assignment->name).s) != 0)
        return path;

    int alike = 0;
    for (int i = 0; i < handed_in->count; i++) {
        Path other = file_name_unnumbered(file_name_without_txt(handed_in->items[i].path).s);
        alike += strcasecmp(other.s, plain.s) == 0;
    }
    int folder_length = (int)(path_name(path.s) - path.s);
    return alike == 1 ? path_format("%.*s%s", folder_length, path.s, plain.s) : path;
}

// Returns a file's text as the compiler needs it, with no byte order mark, and with a line feed for
// each lone carriage return. A notebook's magic, such as %%writefile, becomes a comment.
static Embedded tidy_text(Embedded code, Arena *arena) {
    const char *start = text_skip_mark(code.bytes);
    size_t size = (size_t)(code.end - start);
    char *text = arena_string(arena, start, size);
    for (size_t i = 0; i < size; i++)
        if (text[i] == '\r' && text[i + 1] != '\n')
            text[i] = '\n';

    char *first_word = text + strspn(text, " \r\n");
    if (strncmp(first_word, "%%", strlen("%%")) == 0) {
        first_word[0] = '/';
        first_word[1] = '/';
    }
    return (Embedded){.bytes = text, .end = text + size};
}

static bool add_code(Submission *submission, const char *name, Embedded code, Error *error) {
    Embedded text = tidy_text(code, &submission->files.arena);
    const Embedded *earlier = bundle_find(&submission->files, name);
    if (earlier && !embedded_has_same_bytes(earlier, &text))
        return error_set(error, ERROR_BAD_VALUE, "it has two different files called %.200s", name);

    bundle_add(&submission->files, name, text.bytes, embedded_size(&text));
    return true;
}

static bool add_all_code(Submission *submission, const Listing *handed_in,
                         const Assignment *assignment, Error *error) {
    size_t common = length_of_common_folders(handed_in);
    size_t bytes = 0;
    for (int i = 0; i < handed_in->count; i++) {
        const ListedFile *file = &handed_in->items[i];
        if (!file->code.bytes)
            continue;

        bytes += embedded_size(&file->code);
        if (bytes > SUBMISSION_MOST_BYTES || submission->files.files.count >= SUBMISSION_MOST_FILES)
            return error_set(error, ERROR_OVER_LIMIT,
                             "a submission may have %d sources and headers, of %s in all",
                             SUBMISSION_MOST_FILES, text_bytes(SUBMISSION_MOST_BYTES).s);

        Path path = file_name_without_txt(file->path + common);
        path = name_for_nvcc(without_copy_number(path, handed_in, assignment).s);
        if (!add_code(submission, path.s, file->code, error))
            return false;
    }
    return true;
}

static void append_name(Text *list, const char *name) {
    text_append(list, "%s%s", *list->s ? ", " : "", name);
    text_mend(list->s);
}

// Describes the first file that could not be read. The text is empty if all were.
static Text first_problem(const Listing *handed_in) {
    for (int i = 0; i < handed_in->count; i++) {
        const ListedFile *file = &handed_in->items[i];
        if (file->problem)
            return text_format("%.200s cannot be read: %s", path_name(file->path), file->problem);
    }
    return (Text){0};
}

// Fails if a file that is to be compiled is not plain text.
static bool check_text(const Embedded *file, Error *error) {
    const char *text = file->bytes;
    bool has_zero_byte = strlen(text) < embedded_size(file);
    bool has_utf16_mark = strncmp(text, "\xff\xfe", 2) == 0 || strncmp(text, "\xfe\xff", 2) == 0;
    if (has_utf16_mark)
        return error_set(error, ERROR_BAD_VALUE, "%.200s is saved as UTF-16, and needs to be UTF-8",
                         file->name);
    if (has_zero_byte || strncmp(text, "{\\rtf", strlen("{\\rtf")) == 0)
        return error_set(error, ERROR_BAD_VALUE, "%.200s is not plain text in UTF-8", file->name);
    return true;
}

// Checks the files that the choice has come to, and lists them.
static bool take_choice(Submission *submission, const SourceChoice *choice, Error *error) {
    const Embedded *files = submission->files.files.items;
    for (int i = 0; i < choice->sources.count; i++)
        WORDS_ADD(&submission->sources, files[choice->sources.items[i]].name);

    submission->used = (Text){0};
    for (int i = 0; i < submission->files.files.count; i++)
        if (choice->is_used[i])
            append_name(&submission->used, files[i].name);
    for (int i = 0; i < submission->files.files.count; i++)
        if (choice->is_used[i] && !check_text(&files[i], error))
            return false;

    const Embedded *first = &files[choice->sources.items[0]];
    if (embedded_size(first) == 0)
        return error_set(error, ERROR_BAD_VALUE, "%.200s is empty", first->name);
    if (!*submission->doubt.s)
        submission->doubt = choice->doubt;
    return true;
}

static bool has_cuda_source(const Bundle *files) {
    for (int i = 0; i < files->files.count; i++)
        if (program_is_cuda(files->files.items[i].name))
            return true;
    return false;
}

bool submission_make(Submission *submission, const Listing *handed_in, const Assignment *assignment,
                     Error *error) {
    *submission = (Submission){.doubt = first_problem(handed_in)};
    for (int i = 0; i < handed_in->count; i++)
        append_name(&submission->used, path_name(handed_in->items[i].path));
    if (!add_all_code(submission, handed_in, assignment, error))
        return false;

    if (!has_cuda_source(&submission->files)) {
        if (*submission->doubt.s)
            return error_set(error, ERROR_BAD_VALUE, "%s", submission->doubt.s);
        return error_set(error, ERROR_BAD_VALUE, "it has no source whose name ends in .cu%s%s",
                         *submission->used.s ? ", only " : "", submission->used.s);
    }

    SourceChoice choice;
    bool is_made = choice_make(&choice, &submission->files, assignment, error) &&
                   take_choice(submission, &choice, error);
    choice_free(&choice);
    return is_made;
}

Submission submission_of_author(const Assignment *assignment, const Embedded *source) {
    Path name = name_for_nvcc(path_name(assignment->reference));
    Submission submission = {0};
    bundle_add(&submission.files, name.s, source->bytes, embedded_size(source));
    WORDS_ADD(&submission.sources, submission.files.files.items[0].name);
    return submission;
}

// Returns the name of the file that the preprocessor's message says is missing, or empty text.
static Text missing_file(const char *log) {
    const char *start = strstr(log, "fatal error: ");
    const char *end = start ? strstr(start, MISSING_FILE_MESSAGE) : NULL;
    if (!end || end > text_next_line(start))
        return (Text){0};

    start += strlen("fatal error: ");
    return text_format("%.*s", (int)(end - start), start);
}

static int count_sources(const Bundle *files) {
    int count = 0;
    for (int i = 0; i < files->files.count; i++)
        count += file_name_is_source(files->files.items[i].name);
    return count;
}

Text submission_excuse(const Submission *submission, const char *log) {
    Text missing = missing_file(log);
    if (*missing.s)
        return text_format("it includes %.200s, which is not among its files or this machine's",
                           missing.s);

    // The student's own Makefile may have left out some sources, or linked in others.
    bool has_wrong_sources = strstr(log, "multiple definition") ||
                             strstr(log, "undefined reference") || strstr(log, "\" is undefined");
    if (has_wrong_sources && count_sources(&submission->files) > 1)
        return text_format("it has several sources, and does not build from %s",
                           submission->used.s);
    return submission->doubt;
}

void submission_free(Submission *submission) {
    bundle_free(&submission->files);
    free(submission->sources.items);
    *submission = (Submission){0};
}
