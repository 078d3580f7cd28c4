// Both outputs are read as *tokens*, and those are compared in pairs. A token is a decimal number,
// or else one byte that is not white space. So "x=1.50" matches "x = 1.5", and a student does not
// lose points for the format of a printf.
#include "course/grading/printed.h"

#include <ctype.h>
#include <stdlib.h>

// A message quotes this many bytes of a line, starting at most that many before the difference.
enum { SHOWN_BYTES = 80, SHOWN_BEFORE = 30 };

typedef struct {
    const char *next; // the first byte that has not been read
    const char *end;  // a zero byte is here, though the program may have printed others
    const char *line; // the start of the line that `next` is in
    int line_number;
    const Words *ignored;
} OutputScanner;

typedef struct {
    const char *start;
    size_t length; // 0 at the end of the output
    bool is_number;
    bool is_real; // the number has decimals or an exponent
    double value;
} OutputToken;

static bool is_line_ignored(const OutputScanner *scanner) {
    size_t length = strcspn(scanner->line, "\n");
    for (int i = 0; i < scanner->ignored->count; i++) {
        const char *word = scanner->ignored->items[i];
        if (memmem(scanner->line, length, word, strlen(word)))
            return true;
    }
    return false;
}

// Moves past white space and ignored lines.
static void skip_to_token(OutputScanner *scanner) {
    while (scanner->next < scanner->end) {
        if (scanner->next == scanner->line && is_line_ignored(scanner))
            scanner->next += strcspn(scanner->next, "\n");

        char c = *scanner->next;
        if (!isspace((unsigned char)c))
            return;
        scanner->next++;
        if (c == '\n') {
            scanner->line = scanner->next;
            scanner->line_number++;
        }
    }
}

static const char *skip_if(const char *text, char c) {
    return *text == c ? text + 1 : text;
}

// A hexadecimal number does not count, although strtod would read it.
static bool starts_with_number(const char *text) {
    const char *digits = skip_if(text, '-');
    return isdigit((unsigned char)*skip_if(digits, '.')) && strncmp(digits, "0x", 2) != 0;
}

static OutputToken read_number(const char *start) {
    char *end;
    double value = strtod(start, &end);

    // A dot with nothing after it only ends a sentence, and does not make a number real.
    const char *digits = skip_if(start, '-');
    const char *end_of_digits = digits + strspn(digits, "0123456789");
    const char *end_of_number = end[-1] == '.' ? end - 1 : end;
    return (OutputToken){
        .start = start,
        .length = (size_t)(end - start),
        .is_number = true,
        .is_real = end_of_digits < end_of_number,
        .value = value,
    };
}

static OutputToken next_token(OutputScanner *scanner) {
    skip_to_token(scanner);
    OutputToken token = {.start = scanner->next};
    if (starts_with_number(scanner->next))
        token = read_number(scanner->next);
    else if (scanner->next < scanner->end)
        token.length = 1;

    scanner->next += token.length;
    return token;
}

// If either of two numbers is real, they are compared within the tolerance. Any other tokens must
// be spelt alike.
static bool tokens_agree(OutputToken got, OutputToken wanted, Tolerance tolerance) {
    if (got.is_number && wanted.is_number && (got.is_real || wanted.is_real))
        return tolerance_accepts(tolerance, got.value, wanted.value);
    return got.length == wanted.length && memcmp(got.start, wanted.start, got.length) == 0;
}

// Returns the line of the token that was read last, or the part of it that is near the token.
static Text quote_line(const OutputScanner *scanner, OutputToken token) {
    const char *start = token.start - MIN(token.start - scanner->line, SHOWN_BEFORE);
    size_t length = strcspn(start, "\r\n");
    Text text = text_format("%s%.*s%s", start > scanner->line ? "…" : "",
                            (int)MIN(length, SHOWN_BYTES), start, length > SHOWN_BYTES ? "…" : "");
    text_mend(text.s);
    return text;
}

// The scanner reads a copy of the output, which ends with a zero byte.
static OutputScanner scanner_of(Embedded output, const Words *ignored, Arena *arena) {
    size_t size = embedded_size(&output);
    const char *text = arena_string(arena, output.bytes, size);
    return (OutputScanner){
        .next = text,
        .end = text + size,
        .line = text,
        .line_number = 1,
        .ignored = ignored,
    };
}

static Text first_difference(OutputScanner *submission, OutputScanner *reference,
                             Tolerance tolerance) {
    OutputToken got;
    OutputToken wanted;
    do {
        got = next_token(submission);
        wanted = next_token(reference);
    } while (got.length && tokens_agree(got, wanted, tolerance));

    if (got.length && wanted.length)
        return text_format("Line %d of the output is \"%s\", but should be \"%s\".",
                           submission->line_number, quote_line(submission, got).s,
                           quote_line(reference, wanted).s);
    if (got.length)
        return text_format("The output should end, but line %d goes on: \"%s\".",
                           submission->line_number, quote_line(submission, got).s);
    if (wanted.length)
        return text_format("The output ends too soon. It should go on with \"%s\".",
                           quote_line(reference, wanted).s);
    return (Text){0};
}

// Describes the first difference between two outputs, leaving out each line that has one of the
// `ignored` words. The text is empty if they agree.
Text printed_account(Embedded got, Embedded wanted, const Words *ignored, Tolerance tolerance) {
    Arena arena = {0};
    OutputScanner submission = scanner_of(got, ignored, &arena);
    OutputScanner reference = scanner_of(wanted, ignored, &arena);
    Text account = first_difference(&submission, &reference, tolerance);
    arena_free(&arena);
    return account;
}
