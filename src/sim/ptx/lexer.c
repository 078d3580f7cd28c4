// The lexer stays one token ahead of the parser, which is all that PTX's grammar needs. After an
// error it acts as if the text had ended. Each of the parser's loops stops at the end, so no caller
// has to check for a failure after each token.
#include "sim/ptx/lexer.h"

#include "base/memory.h"
#include "base/text.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_QUOTED_BYTES = 80 }; // of a token, in an error's message

static bool is_word_character(char c) {
    return isalnum((unsigned char)c) || c == '_' || c == '$' || c == '%' || c == '.';
}

// Returns the end of the comment or the space that starts at `at`, or `at` if there is neither.
static const char *end_of_blank(const char *at) {
    if (at[0] == '/' && at[1] == '/')
        return at + strcspn(at, "\n");
    if (at[0] == '/' && at[1] == '*') {
        const char *close = strstr(at + 2, "*/");
        return close ? close + 2 : at + strlen(at);
    }
    return isspace((unsigned char)*at) ? at + 1 : at;
}

// Moves past spaces and comments, and counts their lines.
static void skip_blanks(Lexer *lexer) {
    for (;;) {
        const char *end = end_of_blank(lexer->rest);
        if (end == lexer->rest)
            return;
        for (; lexer->rest < end; lexer->rest++)
            if (*lexer->rest == '\n')
                lexer->line++;
    }
}

// A word or a number goes on through a double colon, as in `.L2::128B`.
static const char *end_of_word(const char *at) {
    for (;;) {
        if (is_word_character(*at))
            at++;
        else if (at[0] == ':' && at[1] == ':')
            at += 2;
        else
            return at;
    }
}

// A string that is not closed ends with its line.
static const char *end_of_string(const char *opening_quote) {
    const char *at = opening_quote + 1;
    while (*at && *at != '"' && *at != '\n') {
        bool is_escape = at[0] == '\\' && at[1];
        at += is_escape ? 2 : 1;
    }
    return *at == '"' ? at + 1 : at;
}

// Cuts the next token from the rest of the text.
static Token scan(Lexer *lexer) {
    skip_blanks(lexer);

    const char *start = lexer->rest;
    TokenKind kind = TOKEN_END;
    if (is_word_character(*start)) {
        kind = isdigit((unsigned char)*start) ? TOKEN_NUMBER : TOKEN_WORD;
        lexer->rest = end_of_word(start);
    } else if (*start == '"') {
        kind = TOKEN_STRING;
        lexer->rest = end_of_string(start);
    } else if (*start) {
        kind = TOKEN_MARK;
        lexer->rest++;
    }
    return (Token){
        .kind = kind,
        .text = start,
        .length = (size_t)(lexer->rest - start),
        .line = lexer->line,
    };
}

Lexer lexer_start(const char *text, Error *error) {
    Lexer lexer = {.rest = text, .line = 1, .error = error};
    lexer.token = scan(&lexer);
    return lexer;
}

Token lexer_take(Lexer *lexer) {
    Token token = lexer->token;
    lexer->token = scan(lexer);
    return token;
}

bool token_is(Token token, const char *text) {
    return token.text[0] == text[0] && strncmp(token.text, text, token.length) == 0 &&
           text[token.length] == '\0';
}

bool lexer_accept(Lexer *lexer, const char *text) {
    if (!token_is(lexer->token, text))
        return false;
    lexer_take(lexer);
    return true;
}

void lexer_skip_past(Lexer *lexer, const char *text) {
    while (lexer->token.kind != TOKEN_END)
        if (token_is(lexer_take(lexer), text))
            return;
}

void lexer_expect(Lexer *lexer, const char *text) {
    if (!lexer_accept(lexer, text))
        lexer_fail(lexer, lexer->token, text_format("expected '%s'", text).s);
}

Token lexer_expect_kind(Lexer *lexer, TokenKind kind, const char *what) {
    if (lexer->token.kind != kind)
        lexer_fail(lexer, lexer->token, text_format("expected %s", what).s);
    return lexer_take(lexer);
}

int lexer_expect_count(Lexer *lexer) {
    Token token = lexer_expect_kind(lexer, TOKEN_NUMBER, "a number");
    unsigned long long count = strtoull(token.text, NULL, 0);
    if (count <= INT_MAX)
        return (int)count;
    lexer_fail(lexer, token, "a number too large");
    return 0;
}

void lexer_fail(Lexer *lexer, Token at, const char *problem) {
    if (lexer->failed)
        return;
    if (at.kind == TOKEN_END)
        error_set(lexer->error, ERROR_BAD_PTX, "PTX line %d: %s at the end", at.line, problem);
    else
        error_set(lexer->error, ERROR_BAD_PTX, "PTX line %d: %s at '%.*s'", at.line, problem,
                  (int)MIN(at.length, MOST_QUOTED_BYTES), at.text);

    lexer->failed = true;
    lexer->rest = "";
    lexer->token = scan(lexer);
}
