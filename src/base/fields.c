#include "base/fields.h"

#include "base/memory.h"

#include <ctype.h>
#include <locale.h>
#include <stdlib.h>
#include <wchar.h>

// Leaves single spaces between the words. A byte order mark and a no-break space count as spaces.
static bool tidy(const char *from, size_t size, char *to, Error *error) {
    char *start = to;
    for (size_t length; size > 0; from += length, size -= length) {
        wchar_t character;
        length = mbrtowc(&character, from, size, &(mbstate_t){0});
        if (length == 0 || length > size)
            return error_set(error, ERROR_BAD_VALUE,
                             "this is not UTF-8 text; save the file as UTF-8");
        if (character > L' ' && character != 0xa0 && character != 0xfeff)
            to = mempcpy(to, from, length);
        else if (to > start && to[-1] != ' ')
            *to++ = ' ';
    }
    to[to > start && to[-1] == ' ' ? -1 : 0] = '\0';
    return true;
}

bool fields_read_lines(const char *bytes, size_t size, LineReader read, void *self, int *number,
                       Error *error) {
    char *line = memory_alloc(size + 1, 1);
    locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
    locale_t before = uselocale(utf8);
    bool fine = true;
    for (const char *end = bytes + size, *next; fine && bytes < end; bytes = next + 1) {
        for (next = bytes;
             next < end && *next != '\n' && (*next != '\r' || (next + 1 < end && next[1] == '\n'));)
            next++;
        ++*number;
        fine = tidy(bytes, (size_t)(next - bytes), line, error) &&
               (strncmp(line, "//", 2) == 0 || read(self, line, isblank((unsigned char)*bytes)));
    }
    uselocale(before);
    freelocale(utf8);
    free(line);
    return fine;
}

const char *fields_value(const char *line, int *name_length) {
    int length = 0;
    while (isalpha((unsigned char)line[length]))
        length++;
    const char *colon = line + length + (line[length] == ' ');
    *name_length = length;
    return length > 0 && *colon == ':' ? colon + 1 + (colon[1] == ' ') : NULL;
}
