#include "course/grading/printed.h"

#include <ctype.h>
#include <stdlib.h>

enum { SHOWN_BEFORE = 30, SHOWN_BYTES = 80 };

typedef struct {
    const char *at, *line, *end; // the text ends with a zero byte
    int number;                  // of the line
    const Words *ignored;
} Scanner;

typedef struct {
    const char *start;
    size_t length; // 0 at the end
    bool is_number, is_real;
    double value;
} Token;

static bool is_ignored(const Scanner *scanner) {
    size_t length = strcspn(scanner->line, "\n");
    for (int i = 0; i < scanner->ignored->count; i++)
        if (memmem(scanner->line, length, scanner->ignored->items[i],
                   strlen(scanner->ignored->items[i])))
            return true;
    return false;
}

// A token is a decimal number, or else one byte.
static Token next_token(Scanner *scanner) {
    while (scanner->at < scanner->end) {
        if (scanner->at == scanner->line && is_ignored(scanner))
            scanner->at += strcspn(scanner->at, "\n");
        if (!isspace((unsigned char)*scanner->at))
            break;
        if (*scanner->at++ == '\n') {
            scanner->line = scanner->at;
            scanner->number++;
        }
    }
    Token token = {.start = scanner->at, .length = scanner->at < scanner->end};
    const char *digits = token.start + (*token.start == '-');
    if (isdigit((unsigned char)digits[*digits == '.']) && strncmp(digits, "0x", 2) != 0) {
        char *end;
        token.value = strtod(token.start, &end);
        token.length = (size_t)(end - token.start);
        token.is_number = true;
        token.is_real = digits + strspn(digits, "0123456789") + (end[-1] == '.') < end;
    }
    scanner->at += token.length;
    return token;
}

static bool tokens_agree(Token got, Token wanted, Tolerance tolerance) {
    if (got.is_number && wanted.is_number && (got.is_real || wanted.is_real))
        return tolerance_accepts(tolerance, got.value, wanted.value);
    return got.length == wanted.length && memcmp(got.start, wanted.start, got.length) == 0;
}

// The token's line, or the part of it that is near the token.
static Text around(const Scanner *scanner, Token token) {
    const char *start = token.start - MIN(token.start - scanner->line, SHOWN_BEFORE);
    size_t length = strcspn(start, "\r\n");
    Text text = text_format("%s%.*s%s", start > scanner->line ? "…" : "",
                            (int)MIN(length, SHOWN_BYTES), start, length > SHOWN_BYTES ? "…" : "");
    text_mend(text.s);
    return text;
}

static Scanner scanner_of(Embedded file, const Words *ignored, Arena *arena) {
    const char *text = arena_string(arena, file.bytes, embedded_size(&file));
    return (Scanner){.at = text,
                     .line = text,
                     .end = text + embedded_size(&file),
                     .number = 1,
                     .ignored = ignored};
}

Text printed_account(Embedded got, Embedded wanted, const Words *ignored, Tolerance tolerance) {
    Arena arena = {0};
    Scanner own = scanner_of(got, ignored, &arena);
    Scanner other = scanner_of(wanted, ignored, &arena);
    Token mine;
    Token theirs;
    do {
        mine = next_token(&own);
        theirs = next_token(&other);
    } while (mine.length && tokens_agree(mine, theirs, tolerance));
    Text text = {0};
    if (mine.length && theirs.length)
        text = text_format("Line %d of the output is \"%s\", but should be \"%s\".", own.number,
                           around(&own, mine).s, around(&other, theirs).s);
    else if (mine.length)
        text = text_format("The output should end, but line %d goes on: \"%s\".", own.number,
                           around(&own, mine).s);
    else if (theirs.length)
        text = text_format("The output ends too soon. It should go on with \"%s\".",
                           around(&other, theirs).s);
    arena_free(&arena);
    return text;
}
