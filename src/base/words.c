#include "base/words.h"

void words_add(Words *words, const char *const *list) {
    for (; *list; list++)
        *ARRAY_PUSH(words) = *list;
}

bool words_equal(const Words *a, const Words *b) {
    bool is_equal = a->count == b->count;
    for (int i = 0; is_equal && i < a->count; i++)
        is_equal = strcmp(a->items[i], b->items[i]) == 0;
    return is_equal;
}

void words_add_copy(Words *words, Arena *arena, const char *word) {
    *ARRAY_PUSH(words) = arena_string(arena, word, strlen(word));
}

char *words_split(char **rest) {
    char *word = *rest + strspn(*rest, " ");
    char *to = word;
    char *from = word;
    for (bool is_quoted = false; *from && (is_quoted || *from != ' '); from++) {
        if (*from == '"')
            is_quoted = !is_quoted;
        else
            *to++ = *(from += from[0] == '\\' && from[1] == '"');
    }
    *rest = *from ? from + 1 : from;
    *to = '\0';
    return from > word ? word : NULL;
}
