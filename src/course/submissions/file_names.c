// On its way from a student's editor to the grader, a file's name is often changed: an editor adds
// .txt, and Canvas or a browser numbers a second copy. These functions see through such changes.
#include "course/submissions/file_names.h"

#include "programs/capture/args.h"

#include <ctype.h>
#include <strings.h>

#define DIGITS "0123456789"

enum {
    MOST_COPY_DIGITS = 2,
    UUID_LENGTH = 36, // from the eighth copy on, Canvas adds one of these in place of a number
};

bool file_name_is_source(const char *name) {
    return program_is_source(name) && !program_is_object(name);
}

static bool is_source_or_header(const char *name) {
    return file_name_is_source(name) ||
           path_has_ending(name, ".h .hh .hpp .hxx .cuh .inc .inl .ipp .tpp");
}

Path file_name_without_txt(const char *name) {
    if (path_has_ending(name, ".txt")) {
        Path shorter = path_format("%.*s", (int)(strlen(name) - strlen(".txt")), name);
        if (is_source_or_header(shorter.s))
            return shorter;
    }
    return path_format("%s", name);
}

bool file_name_is_code(const char *name) {
    return is_source_or_header(file_name_without_txt(name).s);
}

// Returns the end of a copy's number that starts at `text`, or NULL if none starts there.
// number = "-" digits | "-" uuid | " "? "(" digits ")"
static const char *end_of_number(const char *text) {
    if (*text == '-') {
        if (strspn(text + 1, DIGITS "abcdef-") == UUID_LENGTH)
            return text + 1 + UUID_LENGTH;
        size_t digits = strspn(text + 1, DIGITS);
        return digits > 0 && digits <= MOST_COPY_DIGITS ? text + 1 + digits : NULL;
    }

    const char *open = *text == ' ' ? text + 1 : text;
    size_t digits = *open == '(' ? strspn(open + 1, DIGITS) : 0;
    return digits > 0 && open[1 + digits] == ')' ? open + digits + strlen("()") : NULL;
}

Path file_name_unnumbered(const char *path) {
    const char *name = path_name(path);
    const char *ending = strrchr(name, '.');
    for (const char *start = name + 1; ending && start < ending; start++)
        if (end_of_number(start) == ending)
            return path_format("%.*s%s", (int)(start - name), name, ending);
    return path_format("%s", name);
}

// Hidden files include git's, Jupyter's checkpoints and the ._ files of macOS, which look like
// sources. CMake keeps sources of its own in CMakeFiles. A folder from Moodle starts with a
// student's name, and someone who has only one name is often registered with a dot for the other.
bool file_name_is_clutter(const char *name) {
    if (strncmp(name, ". ", strlen(". ")) == 0)
        return false;
    return name[0] == '.' || strcmp(name, "__MACOSX") == 0 || strcmp(name, "CMakeFiles") == 0;
}

static bool is_word_for_old(const char *word, size_t length) {
    static const char *const words[] = {"old", "backup", "backups", "bak"};
    for (int i = 0; i < COUNT_OF(words); i++)
        if (strlen(words[i]) == length && strncasecmp(word, words[i], length) == 0)
            return true;
    return false;
}

bool file_name_says_old(const char *path) {
    for (const char *word = path; *word;) {
        size_t length = 0;
        while (isalpha((unsigned char)word[length]))
            length++;
        if (is_word_for_old(word, length))
            return true;
        word += MAX(length, 1);
    }
    return false;
}
