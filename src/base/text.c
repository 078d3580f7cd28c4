#include "base/text.h"

#include <inttypes.h>
#include <locale.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>
#include <wctype.h>

void text_mark_cut(char *buffer, size_t size) {
    size_t end = size - sizeof "…";
    while (end > 0 && (buffer[end] & 0xc0) == 0x80) // a byte within a character of UTF-8
        end--;
    memcpy(buffer + end, "…", sizeof "…");
}

bool text_fits(const char *value, const char *what, Error *error) {
    return strlen(value) < sizeof(Text) ||
           error_set(error, ERROR_OVER_LIMIT, "the %s is too long, limit %zu bytes", what,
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
    va_list args;
    va_start(args, format);
    if (vsnprintf(text->s + used, sizeof text->s - used, format, args) >=
        (int)(sizeof text->s - used))
        text_mark_cut(text->s, sizeof text->s);
    va_end(args);
}

void text_list(Text *text, int index, int count, const char *last_joint, const char *item) {
    if (index > 0 && index == count - 1)
        text_append(text, " %s %s", last_joint, item);
    else
        text_append(text, "%s%s", index > 0 ? ", " : "", item);
}

const char *text_skip_mark(const char *text) {
    return text + (strncmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0);
}

const char *text_next_line(const char *line) {
    line += strcspn(line, "\n");
    return *line ? line + 1 : line;
}

bool text_is_utf8(const char *bytes, size_t size) {
    locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
    locale_t before = uselocale(utf8);
    bool is_text = strlen(bytes) == size && mbstowcs(NULL, bytes, 0) != (size_t)-1;
    uselocale(before);
    freelocale(utf8);
    return is_text;
}

char *text_mend(char *text) {
    locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
    locale_t before = uselocale(utf8);
    for (char *at = text; *at;) {
        wchar_t character = 0;
        size_t length = mbrtowc(&character, at, strnlen(at, 4), &(mbstate_t){0});
        if (length > 4 || character > 0x10ffff || (character < L' ' && !strchr("\t\n", *at)))
            *at++ = '?';
        else
            at += length;
    }
    uselocale(before);
    freelocale(utf8);
    return text;
}

Word text_letter(unsigned long code) {
    locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
    locale_t before = uselocale(utf8);
    Word word = {0};
    if (iswalpha((wint_t)code))
        wcrtomb(word.s, (wchar_t)code, &(mbstate_t){0});
    uselocale(before);
    freelocale(utf8);
    return word;
}

Word text_count(uint64_t count) {
    char digits[24];
    int length = snprintf(digits, sizeof digits, "%" PRIu64, count);
    int out = 0;
    Word word = {0};
    for (int i = 0; i < length; i++) {
        if (i > 0 && (length - i) % 3 == 0)
            word.s[out++] = ',';
        word.s[out++] = digits[i];
    }
    return word;
}

static Word with_unit(double amount, const char *unit) {
    int decimals = amount == floor(amount) || amount >= 99.95 ? 0 : amount >= 9.995 ? 1 : 2;
    Word word;
    snprintf(word.s, sizeof word.s, "%.*f %s", decimals, amount, unit);
    return word;
}

Word text_bytes(uint64_t bytes) {
    static const char *const units[] = {"bytes", "KiB", "MiB", "GiB", "TiB"};
    double amount = (double)bytes;
    int unit = 0;
    for (; amount >= 1024 && unit < 4; unit++)
        amount /= 1024;
    return with_unit(amount, units[unit]);
}

Word text_seconds(double seconds) {
    if (seconds < 1e-3)
        return with_unit(seconds * 1e6, "µs");
    if (seconds < 1)
        return with_unit(seconds * 1e3, "ms");
    if (seconds < 120)
        return with_unit(seconds, "s");
    return seconds < 7200 ? with_unit(round(seconds / 60), "min")
                          : with_unit(round(seconds / 3600), "hours");
}

Word text_value(double value) {
    Word word;
    if (isnan(value))
        snprintf(word.s, sizeof word.s, "NaN");
    else if (fabs(value) <= UINT32_MAX && (value == floor(value) || fabs(value) >= 1000))
        snprintf(word.s, sizeof word.s, "%lld", llrint(value));
    else
        snprintf(word.s, sizeof word.s, "%.4g", value);
    return word;
}

Text text_plural(uint64_t count, const char *noun) {
    return text_format("%s %s%s", text_count(count).s, noun, count == 1 ? "" : "s");
}
