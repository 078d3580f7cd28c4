#include "frontends/export/names.h"

#include "base/memory.h"

#include <ctype.h>
#include <stdio.h>

// number = "%" ("0" digit)? "d", in the file's own name. Any other percent sign is plain text, and
// so is a "%d" that begins a word, as in "50%done".
static const char *find_number(const char *pattern, int *digits, int *length) {
    const char *slash = strrchr(pattern, '/');
    for (const char *at = slash ? slash : pattern; (at = strchr(at, '%')); at++) {
        *digits = at[1] == '0' && at[2] >= '1' && at[2] <= '9' ? at[2] - '0' : 0;
        *length = *digits ? 4 : 2;
        if (at[*length - 1] == 'd' && (*digits || !isalpha((unsigned char)at[2])))
            return at;
    }
    return NULL;
}

bool names_are_numbered(const char *pattern) {
    return find_number(pattern, &(int){0}, &(int){0});
}

char *names_fill(const char *pattern, int number) {
    int digits = 0;
    int length = 0;
    const char *at = find_number(pattern, &digits, &length);
    size_t size = strlen(pattern) + 16;
    char *name = memory_alloc(size, 1);
    snprintf(name, size, "%.*s%0*d%s", (int)(at - pattern), pattern, digits, number, at + length);
    return name;
}
