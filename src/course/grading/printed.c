// Both outputs are read as *tokens*, and those are compared in pairs. A token is a decimal number,
// the word for an infinity or a NaN, or else one byte that is not white space. So "x=1.50" matches
// "x = 1.5", and a student does not lose points for the format of a printf.
#include "course/grading/printed.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <strings.h>

#define DIGITS "0123456789"

// Where all the real numbers are tiny, they must be right to this share of the largest.
#define SHARE_OF_TINY 0.01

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
    bool is_real;       // the number has decimals or an exponent, or is not finite
    const char *digits; // the number after its sign
    long double value;  // this type holds any whole number of 64 bits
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

// Returns the length of the word for an infinity or a NaN that starts the text, or 0. It is no
// such word if it is part of a longer one.
static size_t non_finite_length(const char *text, bool follows_letter) {
    static const char *const words[] = {"infinity", "inf", "nan"};
    for (int i = 0; i < COUNT_OF(words) && !follows_letter; i++) {
        size_t length = strlen(words[i]);
        if (strncasecmp(text, words[i], length) == 0 && !isalpha((unsigned char)text[length]))
            return length;
    }
    return 0;
}

// number = digit+ ("." digit+)? (("e" | "E") sign? digit+)?
// This is what printf and streams write. Less is a number here than for strtod: a dot may end a
// sentence, and 12e34 is a piece of a checksum, since an exponent needs decimals or a sign.
static size_t number_length(const char *text) {
    size_t whole = strspn(text, DIGITS);
    size_t length = whole;
    if (whole > 0 && text[whole] == '.' && isdigit((unsigned char)text[whole + 1]))
        length += 1 + strspn(text + whole + 1, DIGITS);
    if (whole == 0 || tolower((unsigned char)text[length]) != 'e')
        return length;

    size_t sign = text[length + 1] == '+' || text[length + 1] == '-' ? 1 : 0;
    size_t exponent = strspn(text + length + 1 + sign, DIGITS);
    bool has_exponent = exponent > 0 && (sign || length > whole);
    return has_exponent ? length + 1 + sign + exponent : length;
}

// Returns the value of just `length` bytes, whatever follows them.
static long double value_of(const char *digits, size_t length) {
    char *copy = memory_alloc(length + 1, 1);
    memcpy(copy, digits, length);
    long double value = strtold(copy, NULL);
    free(copy);
    return value;
}

// Reads the number that comes next. If none does, the token has no length. Spaces do not count, so
// "1 - 2" must be read as "1-2" is, and a minus sign may stand apart from its digits.
static OutputToken read_number(const OutputScanner *scanner) {
    const char *start = scanner->next;
    bool is_negative = *start == '-';
    const char *digits = is_negative ? start + 1 + strspn(start + 1, " \t") : start;
    bool follows_letter = digits > scanner->line && isalpha((unsigned char)digits[-1]);
    size_t length = number_length(digits);
    if (!length)
        length = non_finite_length(digits, follows_letter);
    if (!length)
        return (OutputToken){.start = start};

    long double size = value_of(digits, length);
    return (OutputToken){
        .start = start,
        .length = (size_t)(digits - start) + length,
        .is_number = true,
        .is_real = strspn(digits, DIGITS) < length,
        .digits = digits,
        .value = is_negative ? -size : size,
    };
}

static OutputToken next_token(OutputScanner *scanner) {
    skip_to_token(scanner);
    OutputToken token = read_number(scanner);
    if (!token.is_number && scanner->next < scanner->end)
        token.length = 1;

    scanner->next += token.length;
    return token;
}

static bool have_same_digits(OutputToken a, OutputToken b) {
    size_t length = strspn(a.digits, DIGITS);
    return strspn(b.digits, DIGITS) == length && memcmp(a.digits, b.digits, length) == 0;
}

// Two whole numbers must be the same, although 0 may have a sign. Other numbers are compared within
// the tolerance. If the reference's is whole, it is either a count or a real that has been rounded,
// so the student's must also round to it.
static bool numbers_agree(OutputToken got, OutputToken wanted, Tolerance tolerance) {
    if (!got.is_real && !wanted.is_real)
        return got.value == wanted.value && have_same_digits(got, wanted);
    if (!wanted.is_real && fabsl(got.value - wanted.value) > 0.5L)
        return false;
    return tolerance_accepts(tolerance, (double)got.value, (double)wanted.value);
}

static bool tokens_agree(OutputToken got, OutputToken wanted, Tolerance tolerance) {
    if (got.is_number && wanted.is_number)
        return numbers_agree(got, wanted, tolerance);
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

// Says whether the token that was read last follows a word such as "error" in its line. A tiny
// number there is the noise of rounding, in which right answers differ.
static bool is_noise(const OutputScanner *scanner) {
    static const char *const stems[] = {"err", "diff", "resid", "delta", "deviat", "norm", "rms"};
    const char *start = scanner->next - MIN(scanner->next - scanner->line, SHOWN_BYTES);
    Text before = text_format("%.*s", (int)(scanner->next - start), start);
    for (int i = 0; i < COUNT_OF(stems); i++)
        if (strcasestr(before.s, stems[i]))
            return true;
    return false;
}

// Returns the tolerance for an output of the reference. The usual one suits numbers of about 1. If
// all the real numbers are so tiny that it would take 0 for them, it is narrowed to suit those.
static Tolerance tolerance_for(OutputScanner reference, const Case *rules) {
    Tolerance tolerance = rules->tolerance;
    if (rules->has_own_tolerance)
        return tolerance;

    double largest = 0;
    for (OutputToken token = next_token(&reference); token.length; token = next_token(&reference)) {
        if (!token.is_real || !isfinite(token.value))
            continue;
        if (!tolerance_accepts(tolerance, 0, (double)token.value) || is_noise(&reference))
            return tolerance;
        largest = fmax(largest, fabs((double)token.value));
    }

    if (largest > 0)
        tolerance.absolute = SHARE_OF_TINY * largest;
    return tolerance;
}

// Describes the first difference between two outputs, leaving out each line that has one of the
// `ignored` words. The text is empty if they agree.
Text printed_account(Embedded got, Embedded wanted, const Words *ignored, const Case *rules) {
    Arena arena = {0};
    OutputScanner submission = scanner_of(got, ignored, &arena);
    OutputScanner reference = scanner_of(wanted, ignored, &arena);
    Text account = first_difference(&submission, &reference, tolerance_for(reference, rules));
    arena_free(&arena);
    return account;
}

bool printed_accepts_zeros(Embedded wanted, const Words *ignored, const Case *rules) {
    Arena arena = {0};
    OutputScanner reference = scanner_of(wanted, ignored, &arena);
    Tolerance tolerance = tolerance_for(reference, rules);
    OutputToken zero = {.is_number = true, .is_real = true};

    bool has_numbers = false;
    bool accepts = true;
    for (OutputToken token = next_token(&reference); token.length; token = next_token(&reference)) {
        has_numbers |= token.is_number;
        accepts &= !token.is_number || numbers_agree(zero, token, tolerance);
    }
    arena_free(&arena);
    return has_numbers && accepts;
}
