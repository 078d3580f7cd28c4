// Reads the option --shape, with which the user gives the sides of buffers, as in
// "A=80x48,photo=48x64xrgb". It is checked when it is typed, but its buffers are known only once a
// launch has been captured. So it is kept as text, and read again then. Its grammar is this:
//
//     shape = name "=" (side times?)* ("rgb" | "rgba")? ","?
//     times = "x" | "×" | ":"
#include "programs/capture/given_shapes.h"

#include "analysis/strides.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <strings.h>

// Moves past a word in either case, if it comes next.
static bool take(const char **text, const char *word) {
    if (strncasecmp(*text, word, strlen(word)) != 0)
        return false;
    *text += strlen(word);
    return true;
}

static bool take_times(const char **text) {
    return take(text, "x") || take(text, "×") || take(text, ":");
}

// Returns the number of channels that come next, or 0.
static int take_channels(const char **text) {
    if (take(text, "rgba"))
        return RGBA_CHANNELS;
    return take(text, "rgb") ? RGB_CHANNELS : 0;
}

// Reads one shape, and moves `*shapes` past it. It returns false if the shape is not well formed.
bool given_shapes_next(const char **shapes, GivenShape *shape) {
    size_t name_length = strcspn(*shapes, "=");
    *shape = (GivenShape){.name = text_format("%.*s", (int)name_length, *shapes)};
    if (!name_length || (*shapes)[name_length] != '=')
        return false;

    const char *text = *shapes + name_length + 1;
    bool wants_more = true;
    while (wants_more && isdigit((unsigned char)*text) &&
           shape->side_count < COUNT_OF(shape->sides)) {
        char *end;
        long long side = strtoll(text, &end, 10);
        if (side < 1 || side > INT_MAX)
            return false;
        shape->sides[shape->side_count++] = (int)side;
        text = end;
        wants_more = take_times(&text);
    }
    shape->channels = take_channels(&text);

    bool is_ended = !*text || take(&text, ",");
    *shapes = text;
    // A shape with channels is a picture. It gives its rows and columns, as in "48x64xrgb", or is
    // just "rgb" and keeps the rows that were inferred. Any other shape must end with a side, so
    // "48x" is refused.
    bool has_its_sides = shape->channels ? shape->side_count % 2 == 0 : !wants_more;
    return is_ended && has_its_sides;
}

bool given_shapes_check(const char *shapes, Error *error) {
    do {
        GivenShape shape;
        if (!given_shapes_next(&shapes, &shape))
            return error_set(error, ERROR_BAD_VALUE,
                             "expected NAME=ROWSxCOLS, such as A=80x48; or cube=8x8x8, "
                             "photo=48x64xrgb or x=100");
    } while (*shapes);
    return true;
}
