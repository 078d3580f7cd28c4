#include "sim/ptx/lexer.h"

#include "base/memory.h"
#include "base/text.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

static bool in_word(char c) {
    return isalnum((unsigned char)c) || c == '_' || c == '$' || c == '%' || c == '.';
}

static void skip_blanks(Lexer *lexer) {
    for (;;) {
        const char *at = lexer->rest;
        const char *end = at + 1;
        if (at[0] == '/' && at[1] == '/') {
            end = at + strcspn(at, "\n");
        } else if (at[0] == '/' && at[1] == '*') {
            const char *close = strstr(at + 2, "*/");
            end = close ? close + 2 : at + strlen(at);
        } else if (!isspace((unsigned char)*at)) {
            return;
        }
        for (; lexer->rest < end; lexer->rest++)
            lexer->line += *lexer->rest == '\n';
    }
}

static Token scan(Lexer *lexer) {
    skip_blanks(lexer);
    const char *start = lexer->rest;
    const char *end = start;
    TokenKind kind = TOKEN_END;
    if (in_word(*start)) {
        kind = isdigit((unsigned char)*start) ? TOKEN_NUMBER : TOKEN_WORD;
        while (in_word(*end) || (end[0] == ':' && end[1] == ':')) // as in `.L2::128B`
            end += *end == ':' ? 2 : 1;
    } else if (*start == '"') {
        kind = TOKEN_STRING;
        for (end++; *end && *end != '"' && *end != '\n'; end++)
            end += end[0] == '\\' && end[1];
        end += *end == '"';
    } else if (*start) {
        kind = TOKEN_MARK;
        end++;
    }
    lexer->rest = end;
    return (Token){
        .kind = kind, .text = start, .length = (size_t)(end - start), .line = lexer->line};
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
    if (!lexer->failed && at.kind == TOKEN_END)
        error_set(lexer->error, ERROR_BAD_PTX, "PTX line %d: %s at the end", at.line, problem);
    else if (!lexer->failed)
        error_set(lexer->error, ERROR_BAD_PTX, "PTX line %d: %s at '%.*s'", at.line, problem,
                  (int)MIN(at.length, 80), at.text);
    lexer->failed = true;
    lexer->rest = "";
    lexer->token = scan(lexer);
}
