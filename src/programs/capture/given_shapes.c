#include "programs/capture/given_shapes.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <strings.h>

static bool take(const char **text, const char *word) {
    bool is_there = strncasecmp(*text, word, strlen(word)) == 0;
    *text += is_there ? strlen(word) : 0;
    return is_there;
}

// shape = name "=" (side times?)* ("rgb" | "rgba")? ","?
// times = "x" | "×" | ":"
bool given_shapes_next(const char **shapes, GivenShape *shape) {
    size_t length = strcspn(*shapes, "=");
    *shape = (GivenShape){.name = text_format("%.*s", (int)length, *shapes)};
    if (!length || !(*shapes)[length])
        return false;
    const char *text = *shapes + length + 1;
    bool wants_more = true;
    while (wants_more && isdigit((unsigned char)*text) &&
           shape->side_count < COUNT_OF(shape->sides)) {
        char *end;
        long long side = strtoll(text, &end, 10);
        if (side < 1 || side > INT_MAX)
            return false;
        shape->sides[shape->side_count++] = (int)side;
        text = end;
        wants_more = take(&text, "x") || take(&text, "×") || take(&text, ":");
    }
    shape->channels = take(&text, "rgba") ? 4 : take(&text, "rgb") ? 3 : 0;
    *shapes = text + (*text == ',');
    return (!*text || *text == ',') && (shape->channels ? shape->side_count % 2 == 0 : !wants_more);
}

bool given_shapes_check(const char *shapes, Error *error) {
    do {
        if (!given_shapes_next(&shapes, &(GivenShape){0}))
            return error_set(error, ERROR_BAD_VALUE,
                             "expected NAME=ROWSxCOLS, such as A=80x48; or cube=8x8x8, "
                             "photo=48x64xrgb or x=100");
    } while (*shapes);
    return true;
}
