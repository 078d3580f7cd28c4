#include "base/values.h"

#include <ctype.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const char *skip_spaces(const char *text) {
    return text + strspn(text, " \t");
}

static bool take(const char **text, const char *word) {
    if (strncmp(*text, word, strlen(word)) != 0)
        return false;
    *text = skip_spaces(*text + strlen(word));
    return true;
}

static bool read_side(const char **text, int *side, Error *error) {
    char *end;
    long long number = strtoll(*text, &end, 10);
    if (end == *text)
        return error_set(error, ERROR_BAD_VALUE, "expected whole numbers, like 16x16");
    if (number < 1)
        return error_set(error, ERROR_BAD_VALUE, "each side must be 1 or more");
    if (number > INT_MAX)
        return error_set(error, ERROR_OVER_LIMIT, "%.*s is too large a number, limit %s",
                         (int)MIN(end - *text, 40), *text, text_count(INT_MAX).s);
    // Refuse leading zeros: "1,024" may be meant as one number, but would be read as 1 by 24.
    if (**text == '0')
        return error_set(error, ERROR_BAD_VALUE,
                         "write numbers without leading zeros or thousands commas");
    *side = (int)number;
    *text = skip_spaces(end);
    return true;
}

int values_sides(const char *text, Dim3 *sides, Error *error) {
    int read[3] = {1, 1, 1};
    int count = 0;
    int commas = 0;
    text = skip_spaces(text);
    do {
        if (count == 3)
            return error_set(error, ERROR_BAD_VALUE, "expected three sides at most");
        if (!read_side(&text, &read[count++], error))
            return 0;
        commas += *text == ',';
    } while (take(&text, "x") || take(&text, "X") || take(&text, ",") || take(&text, "×") ||
             take(&text, "*"));
    if (*text)
        return error_set(error, ERROR_BAD_VALUE, "expected whole numbers, like 16x16");
    if (commas > 0 && commas < count - 1)
        return error_set(error, ERROR_BAD_VALUE, "write numbers without thousands commas");
    *sides = (Dim3){read[0], read[1], read[2]};
    return count;
}

Text values_format_sides(Dim3 sides, int count) {
    Text text = text_format("%d", sides.x);
    if (count > 1)
        text_append(&text, "x%d", sides.y);
    if (count > 2)
        text_append(&text, "x%d", sides.z);
    return text;
}

bool values_number(const char *text, double least, double most, double *number, Error *error) {
    char *end;
    double read = strtod(text, &end);
    if (end == text || *skip_spaces(end) || !(read >= least && read <= most))
        return error_set(error, ERROR_BAD_VALUE, "expected a number from %.10g to %.10g", least,
                         most);
    *number = read;
    return true;
}

bool values_whole(const char *text, int least, int most, int *number, Error *error) {
    double read = 0;
    if (!values_number(text, least, most, &read, error) || read != floor(read))
        return error_set(error, ERROR_BAD_VALUE, "expected a whole number from %d to %d", least,
                         most);
    *number = (int)read;
    return true;
}

bool values_range(const char *text, int most, int *first, int *last, Error *error) {
    int length = (int)strspn(text, "0123456789 ");
    const char *rest = text + length;
    bool is_range = take(&rest, "-") || take(&rest, "–") || take(&rest, "..");
    return (values_whole(text_format("%.*s", length, text).s, 1, most, first, error) &&
            values_whole(is_range ? rest : text, *first, most, last, error)) ||
           error_set(error, ERROR_BAD_VALUE, "expected lines from 1 to %d, like 3-9", most);
}

bool values_named(const char *text, const char *letters, double *numbers, Error *error) {
    text = skip_spaces(text);
    do {
        const char *letter = *text ? strchr(letters, tolower((unsigned char)*text)) : NULL;
        char *end = NULL;
        double number = letter && text[1] == '=' ? strtod(text + 2, &end) : NAN;
        if (!end || !isfinite(number) || end == text + 2)
            return error_set(error, ERROR_BAD_VALUE, "expected named numbers, like x=3,y=1");
        numbers[letter - letters] = number;
        text = skip_spaces(end);
    } while (take(&text, ",") || *text);
    return true;
}

bool values_choice(const char *text, const char *const *names, int *index, Error *error) {
    for (int i = 0; names[i]; i++)
        if (strcasecmp(text, names[i]) == 0) {
            *index = i;
            return true;
        }
    return error_set(error, ERROR_UNKNOWN_NAME, "expected %s", values_format_choices(names).s);
}

int values_count(const char *const *names) {
    int count = 0;
    while (names[count])
        count++;
    return count;
}

Text values_format_choices(const char *const *names) {
    Text text = {0};
    for (int i = 0; names[i]; i++)
        text_list(&text, i, values_count(names), "or", names[i]);
    return text;
}
