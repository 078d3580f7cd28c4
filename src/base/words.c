// A list holds only pointers, so adding a word copies nothing. A line is split in place, which
// works because a word never grows when its quotes are taken out.
#include "base/words.h"

void words_add(Words *words, const char *const *list) {
    for (int i = 0; list[i]; i++)
        *ARRAY_PUSH(words) = list[i];
}

bool words_equal(const Words *a, const Words *b) {
    if (a->count != b->count)
        return false;
    for (int i = 0; i < a->count; i++)
        if (strcmp(a->items[i], b->items[i]) != 0)
            return false;
    return true;
}

void words_add_copy(Words *words, Arena *arena, const char *word) {
    *ARRAY_PUSH(words) = arena_string(arena, word, strlen(word));
}

// Returns the next word of a line, without its quotes, and moves `*rest` past it. Returns NULL at
// the end.
char *words_split(char **rest) {
    char *word = *rest + strspn(*rest, " ");
    char *from = word;
    char *to = word;
    bool is_quoted = false;
    while (*from && (is_quoted || *from != ' ')) {
        if (from[0] == '\\' && from[1] == '"') {
            *to++ = '"';
            from += 2;
        } else if (*from == '"') {
            is_quoted = !is_quoted;
            from++;
        } else {
            *to++ = *from++;
        }
    }

    *rest = *from ? from + 1 : from;
    *to = '\0';
    return from > word ? word : NULL;
}
