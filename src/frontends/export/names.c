// A *pattern* is a path with a place for a number, written as for printf: "frame-%03d.png". A path
// comes from the user, so it is never given to printf as a format. This file finds the place for
// the number itself, and takes every other percent sign as plain text.
#include "frontends/export/names.h"

#include "base/memory.h"

#include <ctype.h>
#include <string.h>

// The part of a pattern that the number replaces.
typedef struct {
    int start;
    int length; // 0 if there is no such part
    int digits; // zeros pad the number to this many
} NumberField;

// field = "%" ("0" nonzero-digit)? "d"
//
// Reads a field at `start`. A "%d" that begins a word, as in "50%done", is not one.
static NumberField read_field(const char *path, int start) {
    const char *at = path + start;
    if (at[0] != '%')
        return (NumberField){0};
    if (at[1] == 'd' && !isalpha((unsigned char)at[2]))
        return (NumberField){.start = start, .length = (int)strlen("%d")};
    if (at[1] == '0' && at[2] >= '1' && at[2] <= '9' && at[3] == 'd')
        return (NumberField){.start = start, .length = (int)strlen("%03d"), .digits = at[2] - '0'};
    return (NumberField){0};
}

// Finds the first field in the file's own name. The folders before that have none.
static NumberField find_field(const char *path) {
    const char *slash = strrchr(path, '/');
    for (int i = slash ? (int)(slash - path) : 0; path[i] != '\0'; i++) {
        NumberField field = read_field(path, i);
        if (field.length > 0)
            return field;
    }
    return (NumberField){0};
}

bool names_are_numbered(const char *path) {
    return find_field(path).length > 0;
}

// Returns a pattern with the number in its place. The caller frees the result.
char *names_fill(const char *pattern, int number) {
    NumberField field = find_field(pattern);
    const char *rest = pattern + field.start + field.length;
    return memory_format("%.*s%0*d%s", field.start, pattern, field.digits, number, rest);
}
