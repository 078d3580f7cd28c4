#include "sim/ptx/mangling.h"

#include <stdlib.h>
#include <string.h>

// NOLINTNEXTLINE(bugprone-reserved-identifier): the C++ library's
char *__cxa_demangle(const char *symbol, char *buffer, size_t *length, int *status);

enum { LONGEST_NAME = 60 };

// Drops a name's namespaces and template arguments, of which a library's kernels have many.
static Text shortened(Text name) {
    char *arguments = strchr(name.s, '<');
    if (arguments)
        *arguments = '\0';
    const char *colon = strrchr(name.s, ':');
    return text_format("%s%s", colon ? colon + 1 : name.s, arguments ? "<...>" : "");
}

Text ptx_source_name(const char *symbol) {
    static const char anonymous[] = "(anonymous namespace)::";
    char *whole = strncmp(symbol, "_Z", 2) == 0 ? __cxa_demangle(symbol, NULL, NULL, NULL) : NULL;
    const char *start = whole ? whole : symbol;
    const char *end = start;
    for (int depth = 0; *end; end++) {
        depth += (*end == '<') - (*end == '>');
        if (depth == 0 && strncmp(end, anonymous, strlen(anonymous)) == 0)
            start = (end += strlen(anonymous) - 1) + 1;
        else if (depth == 0 && *end == ' ')
            start = end + 1;
        else if (depth == 0 && *end == '(')
            break;
    }
    Text name = text_format("%.*s", (int)(end - start), start);
    free(whole);
    return strlen(name.s) > LONGEST_NAME ? shortened(name) : name;
}

char *ptx_unescape_name(char *name) {
    for (char *at = name; (at = strchr(at, '_')); at++) {
        int digits = at[1] == 'u' ? 4 : at[1] == 'U' ? 8 : 0;
        if (!digits || strspn(at + 2, "0123456789abcdef") < (size_t)digits)
            continue;
        Word letter = text_letter(strtoul(text_format("%.*s", digits, at + 2).s, NULL, 16));
        size_t length = strlen(letter.s);
        if (length < 2)
            continue;
        memmove(at + length, at + 2 + digits, strlen(at + 2 + digits) + 1);
        memcpy(at, letter.s, length);
    }
    return name;
}
