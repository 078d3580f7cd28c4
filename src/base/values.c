// Each reader accepts the several ways in which people write a value, and refuses what could be
// misread. The helpers take `text` by address, and move it past what they have read and any spaces
// after that.
#include "base/values.h"

#include <ctype.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MOST_SIDES = 3, MOST_QUOTED_DIGITS = 40 };

static const char *skip_spaces(const char *text) {
    return text + strspn(text, " \t");
}

// Moves past `word` if the text starts with it, and returns whether it did.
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
                         (int)MIN(end - *text, MOST_QUOTED_DIGITS), *text, text_count(INT_MAX).s);
    // A leading zero is refused, since "1,024" may be meant as one number but would be read as 1
    // by 24.
    if (**text == '0')
        return error_set(error, ERROR_BAD_VALUE,
                         "write numbers without leading zeros or thousands commas");

    *side = (int)number;
    *text = skip_spaces(end);
    return true;
}

static bool take_times_sign(const char **text) {
    return take(text, "x") || take(text, "X") || take(text, "×") || take(text, "*");
}

// Reads sides into `sides`, and counts them in `count`.
static bool read_sides(const char *text, int sides[MOST_SIDES], int *count, Error *error) {
    bool has_commas = false;
    bool has_times_signs = false;
    for (;;) {
        if (*count == MOST_SIDES)
            return error_set(error, ERROR_BAD_VALUE, "expected three sides at most");
        if (!read_side(&text, &sides[*count], error))
            return false;
        ++*count;

        if (take(&text, ","))
            has_commas = true;
        else if (take_times_sign(&text))
            has_times_signs = true;
        else
            break;
    }

    if (*text)
        return error_set(error, ERROR_BAD_VALUE, "expected whole numbers, like 16x16");
    if (has_commas && has_times_signs)
        return error_set(error, ERROR_BAD_VALUE, "write numbers without thousands commas");
    return true;
}

// Reads a size such as 16x16, whose *sides* are its numbers. Returns how many there were, or 0 on
// an error.
int values_sides(const char *text, Dim3 *sides, Error *error) {
    int read[MOST_SIDES] = {1, 1, 1};
    int count = 0;
    if (!read_sides(skip_spaces(text), read, &count, error))
        return 0;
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
    bool is_number = end != text && *skip_spaces(end) == '\0';
    bool is_in_range = read >= least && read <= most;
    if (!is_number || !is_in_range)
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
    int first_length = (int)strspn(text, "0123456789 ");
    Text first_text = text_format("%.*s", first_length, text);
    const char *rest = text + first_length;
    bool has_dash = take(&rest, "-") || take(&rest, "–") || take(&rest, "..");
    const char *last_text = has_dash ? rest : text;

    if (!values_whole(first_text.s, 1, most, first, error) ||
        !values_whole(last_text, *first, most, last, error))
        return error_set(error, ERROR_BAD_VALUE, "expected lines from 1 to %d, like 3-9", most);
    return true;
}

// Reads one named number, such as "x=3", into the place in `numbers` that its letter has in
// `letters`.
static bool take_named(const char **text, const char *letters, double *numbers) {
    const char *name = *text;
    const char *letter = name[0] ? strchr(letters, tolower((unsigned char)name[0])) : NULL;
    if (!letter || name[1] != '=')
        return false;

    const char *digits = name + strlen("x=");
    char *end;
    double number = strtod(digits, &end);
    if (end == digits || !isfinite(number))
        return false;

    numbers[letter - letters] = number;
    *text = skip_spaces(end);
    return true;
}

bool values_named(const char *text, const char *letters, double *numbers, Error *error) {
    text = skip_spaces(text);
    do {
        if (!take_named(&text, letters, numbers))
            return error_set(error, ERROR_BAD_VALUE, "expected named numbers, like x=3,y=1");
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
    int count = values_count(names);
    for (int i = 0; i < count; i++)
        text_list(&text, i, count, "or", names[i]);
    return text;
}
