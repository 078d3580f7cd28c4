// All text is UTF-8, whatever the user's locale is. The functions that decode it switch their own
// thread to a UTF-8 locale and back, so they do not disturb a user's program, in whose process they
// may run.
#include "base/text.h"

#include "base/memory.h"

#include <inttypes.h>
#include <locale.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>
#include <wctype.h>

#define ELLIPSIS "…"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

enum { UTF8_MOST_BYTES = 4, LAST_CODE_POINT = 0x10ffff };
enum { KIB = 1024, MINUTE = 60, HOUR = 60 * MINUTE };

// Says whether a byte of UTF-8 is within a character, rather than at its start.
static bool is_continuation_byte(char byte) {
    return (byte & 0xc0) == 0x80;
}

void text_mark_cut(char *buffer, size_t size) {
    size_t end = size - sizeof ELLIPSIS;
    while (end > 0 && is_continuation_byte(buffer[end]))
        end--;
    memcpy(buffer + end, ELLIPSIS, sizeof ELLIPSIS);
}

bool text_fits(const char *value, const char *what, Error *error) {
    if (strlen(value) < sizeof(Text))
        return true;
    return error_set(error, ERROR_OVER_LIMIT, "the %s is too long, limit %zu bytes", what,
                     sizeof(Text) - 1);
}

Text text_format(const char *format, ...) {
    Text text;
    va_list args;
    va_start(args, format);
    if (vsnprintf(text.s, sizeof text.s, format, args) >= (int)sizeof text.s)
        text_mark_cut(text.s, sizeof text.s);
    va_end(args);
    return text;
}

void text_append(Text *text, const char *format, ...) {
    size_t used = strlen(text->s);
    size_t room = sizeof text->s - used;
    va_list args;
    va_start(args, format);
    if (vsnprintf(text->s + used, room, format, args) >= (int)room)
        text_mark_cut(text->s, sizeof text->s);
    va_end(args);
}

// Adds item `index` of `count` to a list such as "a, b or c", whose last joint is "or".
void text_list(Text *text, int index, int count, const char *last_joint, const char *item) {
    if (index > 0 && index == count - 1)
        text_append(text, " %s %s", last_joint, item);
    else
        text_append(text, "%s%s", index > 0 ? ", " : "", item);
}

const char *text_skip_mark(const char *text) {
    size_t length = strlen(BYTE_ORDER_MARK);
    return strncmp(text, BYTE_ORDER_MARK, length) == 0 ? text + length : text;
}

const char *text_next_line(const char *line) {
    line += strcspn(line, "\n");
    return *line ? line + 1 : line;
}

typedef struct {
    locale_t utf8, before;
} LocaleSwitch;

// Has this thread use UTF-8 until leave_utf8 is called.
static LocaleSwitch enter_utf8(void) {
    locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
    return (LocaleSwitch){.utf8 = utf8, .before = uselocale(utf8)};
}

static void leave_utf8(LocaleSwitch locales) {
    uselocale(locales.before);
    freelocale(locales.utf8);
}

bool text_is_utf8(const char *bytes, size_t size) {
    LocaleSwitch locales = enter_utf8();
    bool is_text = strlen(bytes) == size && mbstowcs(NULL, bytes, 0) != (size_t)-1;
    leave_utf8(locales);
    return is_text;
}

// Returns the length in bytes of the first character, or 0 if it is not valid or is a control
// character other than a tab or a newline. The thread must be using UTF-8.
static size_t printable_length(const char *text) {
    wchar_t character = 0;
    size_t length = mbrtowc(&character, text, strnlen(text, UTF8_MOST_BYTES), &(mbstate_t){0});
    bool is_valid = length <= UTF8_MOST_BYTES && character <= LAST_CODE_POINT;
    bool is_control = character < L' ' && character != L'\t' && character != L'\n';
    return is_valid && !is_control ? length : 0;
}

char *text_mend(char *text) {
    LocaleSwitch locales = enter_utf8();
    char *at = text;
    while (*at) {
        size_t length = printable_length(at);
        if (length == 0)
            *at++ = '?';
        else
            at += length;
    }
    leave_utf8(locales);
    return text;
}

// Returns the UTF-8 of a code point, or an empty word if that is not a letter.
Word text_letter(unsigned long code) {
    LocaleSwitch locales = enter_utf8();
    Word word = {0};
    if (iswalpha((wint_t)code))
        wcrtomb(word.s, (wchar_t)code, &(mbstate_t){0});
    leave_utf8(locales);
    return word;
}

Word text_count(uint64_t count) {
    Word digits;
    int length = snprintf(digits.s, sizeof digits.s, "%" PRIu64, count);

    Word word = {0};
    int used = 0;
    for (int i = 0; i < length; i++) {
        if (i > 0 && (length - i) % 3 == 0)
            word.s[used++] = ',';
        word.s[used++] = digits.s[i];
    }
    return word;
}

// Returns how many decimals show three digits of an amount once it is rounded. A whole one has
// none.
static int decimals_for(double amount) {
    if (amount == floor(amount) || amount >= 99.95)
        return 0;
    return amount >= 9.995 ? 1 : 2;
}

static Word with_unit(double amount, const char *unit) {
    Word word;
    snprintf(word.s, sizeof word.s, "%.*f %s", decimals_for(amount), amount, unit);
    return word;
}

Word text_bytes(uint64_t bytes) {
    static const char *const units[] = {"bytes", "KiB", "MiB", "GiB", "TiB"};
    double amount = (double)bytes;
    int unit = 0;
    while (amount >= KIB && unit < COUNT_OF(units) - 1) {
        amount /= KIB;
        unit++;
    }
    return with_unit(amount, units[unit]);
}

Word text_seconds(double seconds) {
    if (seconds < 1e-3)
        return with_unit(seconds * 1e6, "µs");
    if (seconds < 1)
        return with_unit(seconds * 1e3, "ms");
    if (seconds < 2 * MINUTE)
        return with_unit(seconds, "s");
    if (seconds < 2 * HOUR)
        return with_unit(round(seconds / MINUTE), "min");
    return with_unit(round(seconds / HOUR), "hours");
}

// A value gets four significant digits. One that has as many before its point is written in full,
// as long as it could be a 32-bit integer.
Word text_value(double value) {
    bool needs_no_decimals = value == floor(value) || fabs(value) >= 1000;
    Word word;
    if (isnan(value))
        snprintf(word.s, sizeof word.s, "NaN");
    else if (needs_no_decimals && fabs(value) <= UINT32_MAX)
        snprintf(word.s, sizeof word.s, "%lld", llrint(value));
    else
        snprintf(word.s, sizeof word.s, "%.4g", value);
    return word;
}

Text text_plural(uint64_t count, const char *noun) {
    return text_format("%s %s%s", text_count(count).s, noun, count == 1 ? "" : "s");
}
