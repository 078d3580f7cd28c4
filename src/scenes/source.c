#include "scenes/source.h"

#include "base/embedded.h"
#include "base/text.h"

#include <ctype.h>
#include <string.h>

enum { LEAST_LINE = 24, BEST_LINE = 28 };

static const char *next_line(const char *line) {
    line += strcspn(line, "\n");
    return *line ? line + 1 : line;
}

static Text copy_line(const char *line) {
    return text_format("%.*s", (int)strcspn(line, "\n"), line);
}

Excerpt source_function(const char *path, const char *name) {
    Excerpt excerpt = {path, 1};
    Text call = text_format("%s(", name);
    bool found = false;
    for (const char *line = embedded_find(path)->bytes; *line; line = next_line(line)) {
        excerpt.last++;
        if (found && *line == '}')
            break;
        if (!found && strchr("\n/#}", *line))
            excerpt.first = excerpt.last + 1;
        else if (*line != ' ' && strstr(copy_line(line).s, call.s))
            found = true;
    }
    return excerpt;
}

float source_height(Excerpt excerpt) {
    return (float)(CARD_EXTRA + BEST_LINE * (excerpt.last - excerpt.first + 1));
}

static bool is_name(char c) {
    return isalnum((unsigned char)c) || c == '_';
}

// What CUDA adds to C.
static bool is_cuda(const char *word) {
    static const char *const starts[] = {"__", "threadIdx", "blockIdx", "blockDim", "gridDim"};
    for (int i = 0; i < COUNT_OF(starts); i++)
        if (strncmp(word, starts[i], strlen(starts[i])) == 0)
            return true;
    return false;
}

static void draw_code(DrawList *draw, Box row, float size, const char *line) {
    const Theme *theme = draw->theme;
    while (*line) {
        size_t length = 0;
        Color color = theme->ink;
        if (strncmp(line, "//", 2) == 0) {
            length = strlen(line);
            color = theme->muted;
        } else if (is_cuda(line)) {
            while (is_name(line[length]))
                length++;
            color = theme->blue;
        } else {
            do
                length++;
            while (line[length] && strncmp(line + length, "//", 2) != 0 &&
                   (is_name(line[length - 1]) || !is_cuda(line + length)));
        }
        widget_span(draw, &row, (Type){FACE_MONO, size, color},
                    text_format("%.*s", (int)length, line).s);
        line += length;
    }
}

void source_card(DrawList *draw, Box box, Excerpt excerpt, int focus) {
    Box inside = widget_card(draw, box, excerpt.path);
    int count = MIN(excerpt.last - excerpt.first + 1, MAX((int)(inside.h / LEAST_LINE), 1));
    int first = CLAMP(focus - count / 2, excerpt.first, excerpt.last - count + 1);
    float height = MIN(inside.h / (float)count, BEST_LINE + 4);
    const char *line = embedded_find(excerpt.path)->bytes;
    for (int number = 1; number < first + count; number++, line = next_line(line)) {
        if (number < first)
            continue;
        Box row = cut_top(&inside, height);
        draw_text(draw, cut_left(&row, 26),
                  (Type){FACE_MONO, SIZE_SMALL, draw->theme->hatch, ALIGN_RIGHT},
                  text_format("%d", number).s);
        cut_left(&row, 18);
        draw_code(draw, row, SIZE_SMALL, copy_line(line).s);
    }
}
