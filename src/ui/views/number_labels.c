// Turns a number into its *label*: the short text that a cell shows.
//
// A label keeps its number beside its text, so that it can be written again in fewer characters.
// The shorter forms of 12,500,000 are 12.5M, 13M and 1e7, and that of 0.25 is .25.
#include "ui/views/number_labels.h"

#include <math.h>
#include <stdio.h>

// With room for this many characters, a number that has no form short enough becomes an ellipsis.
enum { LEAST_CHARACTERS_FOR_ELLIPSIS = 3 };

// A number is written with an exponent if it is outside this range. From a million on, it also gets
// one if nothing else fits.
#define SMALLEST_WITHOUT_EXPONENT 0.005
#define TOO_LARGE_FOR_SUFFIX 1e12
#define SMALLEST_SHORTENED_BY_EXPONENT 1e6

typedef struct {
    double least; // the smallest magnitude that is written in this unit, allowing for rounding
    double size;
    const char *suffix;
} NumberUnit;

static const NumberUnit units[] = {
    {999.5e6, 1e9, "G"},
    {999.5e3, 1e6, "M"},
    {1e3, 1e3, "k"},
    {0, 1, ""},
};

static Word usual_form(double number) {
    if (isinf(number))
        return number > 0 ? (Word){"∞"} : (Word){"-∞"};
    if (fabs(number) < 1 && number != 0) {
        Word word = {0};
        snprintf(word.s, sizeof word.s, "%.2g", number);
        return word;
    }
    return text_value(number == floor(number) ? number : round(10 * number) / 10);
}

CellLabel label_number(double number, Color color) {
    return (CellLabel){
        .text = usual_form(number),
        .color = color,
        .is_number = true,
        .number = number,
    };
}

// Labels an element of any type. An integer has all its digits, even if a double would lose some.
CellLabel label_element(PtxShape type, uint64_t bits, Color color) {
    CellLabel label = label_number(element_number(type, bits), color);
    if (type.kind == PTX_SIGNED || type.kind == PTX_UNSIGNED) {
        label.exact = element_value(type, bits);
        label.text = label.exact;
    }
    return label;
}

// Returns the number of characters, and not of bytes, in a label's text.
int label_length(const CellLabel *label) {
    int count = 0;
    for (const char *byte = label->text.s; *byte; byte++) {
        bool continues_character = (*byte & 0xc0) == 0x80; // as UTF-8 marks it
        if (!continues_character)
            count++;
    }
    return count;
}

// Writes one digit and an exponent.
static Word exponent_form(double number) {
    // The factor makes 9.6e6 come out as 1e7, and not as 10e6.
    int power = (int)floor(log10(fabs(number) * 1.05));
    Word word;
    snprintf(word.s, sizeof word.s, "%.0fe%d", number / pow(10, power), power);
    return word;
}

// Writes a fraction as two digits after a point, and a larger number in thousands, millions or
// billions.
static Word short_form(double number, bool wants_decimal) {
    double magnitude = fabs(number);
    if (magnitude >= TOO_LARGE_FOR_SUFFIX || magnitude < SMALLEST_WITHOUT_EXPONENT)
        return exponent_form(number);

    Word word;
    bool rounds_below_one = magnitude < 0.995;
    if (rounds_below_one) {
        snprintf(word.s, sizeof word.s, "%s.%02.0f", number < 0 ? "-" : "", 100 * magnitude);
        return word;
    }

    const NumberUnit *unit = units;
    while (magnitude < unit->least)
        unit++;
    // A single digit keeps its decimal, since alone it would pass for a whole number.
    bool is_single_digit = magnitude < 9.5 * unit->size;
    int decimals = wants_decimal || is_single_digit ? 1 : 0;
    snprintf(word.s, sizeof word.s, "%.*f%s", decimals, number / unit->size, unit->suffix);
    return word;
}

static bool fits(const CellLabel *label, int characters) {
    return label_length(label) <= characters;
}

// Tries shorter and shorter forms of a label's number, until one fits or there are no more.
static void round_to_fit(CellLabel *label, int characters) {
    label->text = short_form(label->number, /*wants_decimal=*/true);
    if (!fits(label, characters))
        label->text = short_form(label->number, /*wants_decimal=*/false);
    if (!fits(label, characters) && fabs(label->number) >= SMALLEST_SHORTENED_BY_EXPONENT)
        label->text = exponent_form(label->number);
}

// Shortens a label to a number of characters. Returns false if it cannot be made to fit.
bool label_shorten(CellLabel *label, int characters) {
    if (fits(label, characters))
        return true;
    if (!label->is_number)
        return false;

    if (isfinite(label->number) && label->number != 0)
        round_to_fit(label, characters);
    if (!fits(label, characters) && characters >= LEAST_CHARACTERS_FOR_ELLIPSIS)
        label->text = (Word){"…"};
    return fits(label, characters);
}
