// nvcc mangles names by the Itanium C++ ABI, as gcc does. So the C++ library's demangler can spell
// out a function's whole signature, and the name is then cut out of that.
#include "sim/ptx/mangling.h"

#include "sim/ptx/module.h"

#include <stdlib.h>
#include <string.h>

// NOLINTNEXTLINE(bugprone-reserved-identifier): the C++ library defines it
char *__cxa_demangle(const char *symbol, char *buffer, size_t *length, int *status);

#define ANONYMOUS_NAMESPACE "(anonymous namespace)::"

enum { LONGEST_NAME = 60 };

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

// Drops a name's namespaces and template arguments, of which a library's kernels have many.
static Text shortened(Text name) {
    char *arguments = strchr(name.s, '<');
    if (arguments)
        *arguments = '\0';
    const char *colon = strrchr(name.s, ':');
    return text_format("%s%s", colon ? colon + 1 : name.s, arguments ? "<...>" : "");
}

// Cuts a function's name out of its signature. The name ends where the parameters start, and begins
// after the return type and any anonymous namespace. Template arguments are passed over.
static Text name_in_signature(const char *signature) {
    const char *start = signature;
    const char *end = signature;
    int template_depth = 0;
    while (*end) {
        if (*end == '<') {
            template_depth++;
        } else if (*end == '>') {
            template_depth--;
        } else if (template_depth == 0 && starts_with(end, ANONYMOUS_NAMESPACE)) {
            end += strlen(ANONYMOUS_NAMESPACE);
            start = end;
            continue;
        } else if (template_depth == 0 && *end == ' ') {
            start = end + 1;
        } else if (template_depth == 0 && *end == '(') {
            break;
        }
        end++;
    }
    return text_format("%.*s", (int)(end - start), start);
}

Text ptx_source_name(const char *symbol) {
    char *signature = starts_with(symbol, "_Z") ? __cxa_demangle(symbol, NULL, NULL, NULL) : NULL;
    Text name = name_in_signature(signature ? signature : symbol);
    free(signature);
    return strlen(name.s) > LONGEST_NAME ? shortened(name) : name;
}

// A function's shared array `tile` is mangled as _ZZ<function>E4tile, with _0 after it if the name
// is already taken. The function's part may have an E too, so each E is tried.
const char *ptx_variable_source_name(Arena *arena, const char *symbol) {
    if (starts_with(symbol, "__local_depot"))
        return PTX_FRAME_NAME;
    if (!starts_with(symbol, "_ZZ"))
        return symbol;
    for (const char *mark = strchr(symbol, 'E'); mark; mark = strchr(mark + 1, 'E')) {
        char *name;
        size_t length = strtoul(mark + 1, &name, 10);
        bool fits = length > 0 && length <= strlen(name);
        if (fits && (name[length] == '\0' || name[length] == '_'))
            return arena_string(arena, name, length);
    }
    return symbol;
}

// Returns the length of the escape, such as _u00f6, that starts at an underscore, or 0 if none
// does.
static size_t escape_length(const char *underscore) {
    if (underscore[1] != 'u' && underscore[1] != 'U')
        return 0;
    size_t digits = underscore[1] == 'u' ? 4 : 8;
    bool has_digits = strspn(underscore + strlen("_u"), "0123456789abcdef") >= digits;
    return has_digits ? strlen("_u") + digits : 0;
}

// Turns nvcc's escapes in a name back into the UTF-8 letters that they stand for, in place.
char *ptx_unescape_name(char *name) {
    for (char *at = strchr(name, '_'); at; at = strchr(at + 1, '_')) {
        size_t escape = escape_length(at);
        if (escape == 0)
            continue;

        Text digits = text_format("%.*s", (int)(escape - strlen("_u")), at + strlen("_u"));
        Word letter = text_letter(strtoul(digits.s, NULL, 16));
        size_t length = strlen(letter.s);
        if (length < 2) // nvcc escapes no ASCII, so the source's own name looks like this
            continue;
        memmove(at + length, at + escape, strlen(at + escape) + 1);
        memcpy(at, letter.s, length);
    }
    return name;
}
