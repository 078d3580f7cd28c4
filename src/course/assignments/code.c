// A harness is compiled after a student's file, whose macros would replace its words. It needs some
// of them, such as TILE, but no macro may replace one of its *own names*: those that it declares,
// such as a loop's `i`, and the members that it uses. This file finds those.
//
// Only a compiler can parse C++. So the code is split into *tokens*, and a name is judged by the
// few tokens around it. In doubt a name is not taken for the code's own, and a macro of it stands.
#include "course/assignments/code.h"

#include <ctype.h>
#include <stdlib.h>

// Each of these lists has a space before and after each of its words.
#define BASIC_TYPES " auto bool char dim3 double float int long short size_t unsigned void "
#define WORDS_BEFORE_USES                                                                          \
    " and case define delete do elif else goto if new not or return sizeof throw "
#define MACRO_TESTS " defined ifdef ifndef "

enum { NO_DECLARATION = -1 };

typedef struct {
    const char *start;
    size_t length;
    bool starts_line;
} CodeToken;

typedef ARRAY(CodeToken) CodeTokens;

static bool is_word_character(char c) {
    return isalnum((unsigned char)c) || c == '_';
}

// Returns the length of the comment that starts the text, or 0 if none does.
static size_t comment_length(const char *text) {
    if (strncmp(text, "//", 2) == 0)
        return strcspn(text, "\r\n");
    const char *end = strncmp(text, "/*", 2) == 0 ? strstr(text + 2, "*/") : NULL;
    return end ? (size_t)(end - text) + strlen("*/") : 0;
}

// Returns the length of a string or a character in quotes. One that is not closed ends with its
// line.
static size_t literal_length(const char *text) {
    size_t length = 1;
    while (text[length] && text[length] != '\n' && text[length] != text[0])
        length += text[length] == '\\' && text[length + 1] ? 2 : 1;
    return text[length] == text[0] ? length + 1 : length;
}

// token = literal | word | number | "::" | "->" | any other byte
static size_t token_length(const char *text) {
    if (*text == '"' || *text == '\'')
        return literal_length(text);
    if (strncmp(text, "::", 2) == 0 || strncmp(text, "->", 2) == 0)
        return 2;

    bool is_number = isdigit((unsigned char)*text);
    size_t length = 0;
    while (is_word_character(text[length]) || (is_number && text[length] == '\''))
        length++;
    return MAX(length, 1);
}

void code_drop_comments(char *code) {
    char *to = code;
    for (const char *from = code; *from;) {
        size_t skipped = isspace((unsigned char)*from) ? 1 : comment_length(from);
        size_t length = skipped ? skipped : token_length(from);
        if (!skipped) {
            memmove(to, from, length);
            to += length;
        } else if (to > code && to[-1] != ' ') {
            *to++ = ' ';
        }
        from += length;
    }

    if (to > code && to[-1] == ' ')
        to--;
    *to = '\0';
}

static CodeTokens split_into_tokens(const char *code) {
    CodeTokens tokens = {0};
    bool starts_line = true;
    while (*code) {
        size_t skipped = isspace((unsigned char)*code) ? 1 : comment_length(code);
        if (skipped) {
            starts_line |= *code == '\n' || *code == '\r';
            code += skipped;
            continue;
        }

        CodeToken token = {.start = code, .length = token_length(code), .starts_line = starts_line};
        *ARRAY_PUSH(&tokens) = token;
        code += token.length;
        starts_line = false;
    }
    return tokens;
}

// Says whether the token of this index is one of a list's. Beyond either end there are semicolons.
static bool is_among(const CodeTokens *tokens, int index, const char *list) {
    CodeToken token = {.start = ";", .length = 1};
    if (index >= 0 && index < tokens->count)
        token = tokens->items[index];

    for (const char *word = list + 1; *word; word = strchr(word, ' ') + 1)
        if (strncmp(word, token.start, token.length) == 0 && word[token.length] == ' ')
            return true;
    return false;
}

static bool is_name(const CodeTokens *tokens, int index) {
    const char *start = index >= 0 ? tokens->items[index].start : "";
    return is_word_character(*start) && !isdigit((unsigned char)*start);
}

// Says whether a name is being declared, as in `float *a =`, `Body b;` or `vector<int> c(`. If
// `is_in_list`, a comma may stand for the type, as in `int i, j;`.
static bool is_declared(const CodeTokens *tokens, int name, bool is_in_list) {
    if (!is_among(tokens, name + 1, " = ; , : [ ( { ) "))
        return false;

    int type = name - 1;
    while (is_among(tokens, type, " * & "))
        type--;
    if (is_among(tokens, type, BASIC_TYPES))
        return true;
    if (is_among(tokens, type, " , "))
        return is_in_list;
    if (is_among(tokens, type, " > "))
        return is_among(tokens, type - 1, BASIC_TYPES);

    bool may_be_type = is_name(tokens, type) && !tokens->items[name].starts_line &&
                       !is_among(tokens, type, WORDS_BEFORE_USES) &&
                       !is_among(tokens, type - 1, " define ");

    // `a * b` is a product, unless it starts a statement.
    return may_be_type && (type == name - 1 || is_among(tokens, type - 1, " ; { } const "));
}

static bool is_same_token(CodeToken a, CodeToken b) {
    return a.length == b.length && memcmp(a.start, b.start, a.length) == 0;
}

// Says whether the code asks anywhere if a name is a macro, as in `#ifndef N` or `defined(N)`.
static bool is_tested(const CodeTokens *tokens, CodeToken name) {
    for (int i = 0; i < tokens->count; i++) {
        if (!is_same_token(tokens->items[i], name))
            continue;
        int before = is_among(tokens, i - 1, " ( ") ? i - 2 : i - 1;
        if (is_among(tokens, before, MACRO_TESTS))
            return true;
    }
    return false;
}

static void add_own_name(Words *names, const CodeTokens *tokens, CodeToken name, Arena *arena) {
    for (int i = 0; i < names->count; i++)
        if (is_same_token(name,
                          (CodeToken){.start = names->items[i], .length = strlen(names->items[i])}))
            return;
    if (!is_tested(tokens, name))
        WORDS_ADD(names, arena_string(arena, name.start, name.length));
}

Words code_own_names(const char *code, Arena *arena) {
    CodeTokens tokens = split_into_tokens(code);
    Words names = {0};
    int depth = 0;                   // how many brackets are open
    int list_depth = NO_DECLARATION; // that of the declaration which a comma would go on with
    for (int i = 0; i < tokens.count; i++) {
        if (is_among(&tokens, i, " ( [ { "))
            depth++;
        if (is_among(&tokens, i, " ) ] } ") && depth > 0)
            depth--;
        if (depth < list_depth || is_among(&tokens, i, " ; < "))
            list_depth = NO_DECLARATION;
        if (!is_name(&tokens, i))
            continue;

        bool is_new = is_declared(&tokens, i, depth == list_depth);
        if (is_new)
            list_depth = depth;
        if (is_new || is_among(&tokens, i - 1, " . -> :: "))
            add_own_name(&names, &tokens, tokens.items[i], arena);
    }
    free(tokens.items);
    return names;
}
