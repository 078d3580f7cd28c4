// Cuts PTX text into tokens. A token points into the caller's text, which must outlive it.
#pragma once

#include "base/error.h"

#include <stddef.h>
#include <string.h>

typedef enum { TOKEN_END, TOKEN_WORD, TOKEN_NUMBER, TOKEN_STRING, TOKEN_MARK } TokenKind;

// A word keeps its dots: `ld.global.f32`, `%tid.x` and `.reg` are one token each. A string keeps
// its quotes. A mark is any other single character.
typedef struct {
    TokenKind kind;
    const char *text;
    size_t length;
    int line;
} Token;

typedef struct {
    Token token;      // the next token to take
    const char *rest; // the text after that token
    int line;
    Error *error;
    bool failed; // after the first error every token is END, which unwinds the parser
} Lexer;

Lexer lexer_start(const char *text, Error *error);
Token lexer_take(Lexer *lexer);

bool token_is(Token token, const char *text);

static inline bool token_starts_with(Token token, const char *text) {
    return strncmp(token.text, text, strlen(text)) == 0;
}

static inline bool token_equal(Token a, Token b) {
    return a.length == b.length && memcmp(a.text, b.text, a.length) == 0;
}

// Says whether a token is a word that starts with a dot, such as `.global`.
static inline bool token_is_directive(Token token) {
    return token.kind == TOKEN_WORD && token.text[0] == '.';
}

// Takes the next token only if it equals `text`, and returns whether it did.
bool lexer_accept(Lexer *lexer, const char *text);

// Takes tokens up to and including the next one that equals `text`.
void lexer_skip_past(Lexer *lexer, const char *text);

// Each of these takes the next token, and calls lexer_fail if it is not what was expected.
void lexer_expect(Lexer *lexer, const char *text);
Token lexer_expect_kind(Lexer *lexer, TokenKind kind, const char *what);
int lexer_expect_count(Lexer *lexer); // a whole number up to INT_MAX

// Records the first error: "PTX line 7: <problem> at 'token'".
void lexer_fail(Lexer *lexer, Token at, const char *problem);
