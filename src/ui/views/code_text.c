// Colours a line of CUDA C++, and finds where to break one that is too long for its row.
//
// Neither job needs a parser, so both work on any fragment of a line. For colouring, the text is
// cut into *spans*: a comment, one of CUDA's own words, or all that lies between those. For
// breaking, each place between two tokens has a cost, and the cheapest is chosen.
#include "ui/views/code_text.h"

#include "ui/draw/widgets.h"

#include <ctype.h>
#include <limits.h>
#include <string.h>

enum { SHORTEST_LAST_ROW = 10 };

// These are added to the cost of a break, which starts at the number of columns that it wastes.
enum {
    COST_WITHOUT_SPACE = 40,
    COST_OF_OPEN_BRACKET = 14,
    COST_OF_SHORT_LAST_ROW = 30,
    COST_WITHOUT_SEPARATOR = 8,
    COST_OF_ANOTHER_BREAK = 25,
};

static bool is_name_character(char c) {
    return isalnum((unsigned char)c) || c == '_';
}

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

// Whether the text starts with one of CUDA's additions to C, such as __global__ or threadIdx.
static bool starts_with_cuda_word(const char *text) {
    static const char *const starts[] = {"__", "threadIdx", "blockIdx", "blockDim", "gridDim"};
    for (int i = 0; i < COUNT_OF(starts); i++)
        if (starts_with(text, starts[i]))
            return true;
    return false;
}

static size_t name_length(const char *text) {
    size_t length = 0;
    while (is_name_character(text[length]))
        length++;
    return length;
}

// Returns the length of the text before the next comment or CUDA word. It is at least 1.
static size_t plain_length(const char *text) {
    size_t length = 1;
    while (text[length] && !starts_with(text + length, "//")) {
        bool starts_word = !is_name_character(text[length - 1]);
        if (starts_word && starts_with_cuda_word(text + length))
            break;
        length++;
    }
    return length;
}

// Draws code at the left of `row`, and cuts the width used off `row`. With `is_comment`, the text
// starts inside a comment.
void code_text_draw(DrawList *draw, Box *row, float size, const char *text, bool is_comment) {
    const Theme *theme = draw->theme;
    while (*text) {
        TextStyle style = {.face = FACE_MONO, .size = size, .color = theme->ink};
        size_t length;
        if (is_comment || starts_with(text, "//")) {
            // A kernel that has a deliberate mistake points it out in a comment.
            bool marks_bug = strstr(text, "BUG:");
            style.face = marks_bug ? FACE_MONO_STRONG : FACE_MONO;
            style.color = marks_bug ? theme->vermilion : theme->muted;
            length = strlen(text);
        } else if (starts_with_cuda_word(text)) {
            style.color = theme->blue;
            length = name_length(text);
        } else {
            length = plain_length(text);
        }
        widget_span(draw, row, style, text_format("%.*s", (int)length, text).s);
        text += length;
    }
}

// Whether a byte can be part of a name or a number. Any byte beyond ASCII is taken for a letter's.
static bool is_word_byte(char c) {
    return is_name_character(c) || (c & 0x80);
}

// Whether a new row may start at a byte: not inside a word or an operator, not at a space, and not
// in the line's indentation.
static bool may_break_at(const char *line, int at) {
    char before = line[at - 1];
    char after = line[at];
    bool splits_word = (is_word_byte(before) || before == '.') && is_word_byte(after);
    bool splits_operator = ispunct((unsigned char)before) && ispunct((unsigned char)after) &&
                           !strchr("()[],;", before);
    return !splits_word && !splits_operator && after != ' ' && at > (int)strspn(line, " ");
}

// Returns the cost of starting a new row at byte `at`, with this many brackets open there.
static int break_cost(const char *line, int length, int columns, int at, int open_brackets) {
    int wasted = columns - at;
    int rest = length - at;
    bool follows_separator = at > 1 && strchr(",;=?", line[at - 2]);

    int cost = wasted + COST_OF_OPEN_BRACKET * open_brackets;
    if (line[at - 1] != ' ')
        cost += COST_WITHOUT_SPACE;
    if (!follows_separator)
        cost += COST_WITHOUT_SEPARATOR;
    if (rest < SHORTEST_LAST_ROW)
        cost += COST_OF_SHORT_LAST_ROW;

    // If the rest fits in one more row, the wasted columns matter only half as much.
    if (rest > columns - CODE_HANGING_INDENT)
        return cost + COST_OF_ANOTHER_BREAK;
    return cost - wasted / 2;
}

// Returns how many of a line's `length` bytes go in a row of `columns`: all of them if they fit,
// and otherwise those before the cheapest break.
int code_text_break(const char *line, int length, int columns) {
    if (length <= columns)
        return length;

    int best = columns;
    int least_cost = INT_MAX;
    int open_brackets = 0;
    for (int at = 1; at <= columns; at++) {
        if (line[at - 1] == '(' || line[at - 1] == '[')
            open_brackets++;
        if (line[at - 1] == ')' || line[at - 1] == ']')
            open_brackets--;
        if (!may_break_at(line, at))
            continue;

        int cost = break_cost(line, length, columns, at, open_brackets);
        if (cost < least_cost) {
            best = at;
            least_cost = cost;
        }
    }

    // With no such place the row is simply filled, but a UTF-8 character is never split.
    while (best > 1 && (line[best] & 0xc0) == 0x80)
        best--;
    return best;
}
