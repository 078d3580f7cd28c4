#include "scenes/views/source.h"

#include "base/embedded.h"
#include "base/text.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

enum { LEAST_LINE = 24, BEST_LINE = 28, TALLEST_LINE = 38, COUNT_WIDTH = 62 };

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
    bool found = false, in_body = false;
    for (const char *line = embedded_find(path)->bytes; *line; line = next_line(line)) {
        excerpt.last++;
        if (found && *line == '}')
            break;
        if (!found && !in_body && strchr("\n/#", *line))
            excerpt.first = excerpt.last + 1;
        else if (!in_body && strstr(copy_line(line).s, call.s))
            found = true;
        in_body = *line != '}' && (in_body || strchr(copy_line(line).s, '{'));
    }
    return excerpt;
}

// A directive or a blank line within a body ends nothing.
Excerpt source_around(const char *path, int line) {
    Excerpt excerpt = {path, 1};
    bool in_body = false;
    for (const char *text = embedded_find(path)->bytes; *text; text = next_line(text)) {
        if (++excerpt.last >= line && *text == '}')
            break;
        in_body = *text != '}' && (in_body || strchr(copy_line(text).s, '{'));
        if (excerpt.last < line && !in_body && strchr("\n/#}", *text))
            excerpt.first = excerpt.last + 1;
    }
    return excerpt;
}

Text source_built_in(const char *compiled_path) {
    const char *slash = strrchr(compiled_path, '/');
    return text_format("kernels/%s", slash ? slash + 1 : compiled_path);
}

int source_find(const char *path, const char *words, int after) {
    int number = 1;
    for (const char *line = embedded_find(path)->bytes; *line; line = next_line(line), number++)
        if (number > after && strstr(copy_line(line).s, words))
            return number;
    return 0;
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
        Face face = FACE_MONO;
        if (strncmp(line, "//", 2) == 0) {
            length = strlen(line);
            face = strstr(line, "BUG:") ? FACE_MONO_STRONG : FACE_MONO;
            color = face == FACE_MONO ? theme->muted : theme->vermilion;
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
        widget_span(draw, &row, (Type){face, size, color},
                    text_format("%.*s", (int)length, line).s);
        line += length;
    }
}

void source_light(SourceNotes *notes, int line, Color fill, Color flag) {
    if (!line || notes->lit_count == MOST_LIT_LINES)
        return;
    notes->lit[notes->lit_count].line = line;
    notes->lit[notes->lit_count].fill = fill;
    notes->lit[notes->lit_count++].flag = flag;
}

// A figure that is well above the ideal stands out.
static void draw_count(DrawList *draw, Box box, Traffic traffic, uint64_t per) {
    if (!traffic.requests)
        return;
    double figure = (double)traffic.pieces / (double)per;
    bool is_poor = 2 * traffic.pieces > 3 * traffic.ideal;
    const Theme *theme = draw->theme;
    box = box_inset(box, 3, 1);
    draw_shape(
        draw, box,
        (Shape){is_poor ? theme_tint(theme, theme->orange, 0.6F) : theme->faint, .radius = 6});
    draw_text(draw, box,
              (Type){is_poor ? FACE_MONO_STRONG : FACE_MONO, SIZE_SMALL, .align = ALIGN_CENTER},
              text_value(round(10 * figure) / 10).s);
}

static Work work_of(const Counts *counts, const char *path, int number) {
    for (int i = 0; counts && i < counts->lines.count; i++) {
        const LineWork *line = &counts->lines.items[i];
        if (line->line == number && strcmp(source_built_in(line->path).s, path) == 0)
            return line->work;
    }
    return (Work){0};
}

static void draw_counts(DrawList *draw, Box row, Work work) {
    Traffic global = traffic_sum(work.global), shared = traffic_sum(work.shared);
    draw_count(draw, cut_right(&row, COUNT_WIDTH), shared, shared.ideal);
    draw_count(draw, cut_right(&row, COUNT_WIDTH), global, global.requests);
}

static void name_counts(DrawList *draw, Box inside, const Counts *counts) {
    Box row = {inside.x, inside.y - 36, inside.w + 8, 36};
    Type type = {FACE_TEXT, SIZE_SMALL, draw->theme->muted, ALIGN_RIGHT};
    Box ways = cut_right(&row, COUNT_WIDTH);
    if (traffic_sum(counts->work.shared).requests)
        draw_text(draw, ways, type, "n-way");
    cut_right(&row, 10);
    draw_text(draw, row, type,
              counts_are_exact(counts) ? "sectors per request" : "sectors, estimated");
}

static int first_shown(Excerpt excerpt, const SourceNotes *notes, int count) {
    int low = excerpt.last, high = notes->lit_count ? excerpt.first : excerpt.last;
    for (int i = 0; i < notes->lit_count; i++) {
        low = MIN(low, notes->lit[i].line);
        high = MAX(high, notes->lit[i].line);
    }
    // It turns a few lines at a time, so that the text keeps still from step to step.
    int turn = MAX((count - (high - low)) / 2, 1),
        first = MIN((low + high + 1 - count) / 2 + turn / 2, low);
    first -= (first - excerpt.first) % turn;
    return CLAMP(MAX(first, MIN(high - count + 1, low)), excerpt.first, excerpt.last - count + 1);
}

static float size_for(Excerpt excerpt, const SourceNotes *notes, float width, float height) {
    float size = height / 1.3F;
    const char *line = embedded_find(excerpt.path)->bytes;
    for (int number = 1; number <= excerpt.last; number++, line = next_line(line)) {
        Text text = copy_line(line);
        Work work = work_of(notes->counts, excerpt.path, number);
        bool has_counts = traffic_sum(work.global).requests || traffic_sum(work.shared).requests;
        float room = width - (has_counts ? 2 * COUNT_WIDTH : 0.0F);
        if (number >= excerpt.first)
            size = MIN(size, room / FONT_MONO_ADVANCE / (float)(strlen(text.s) + 1));
    }
    return MAX(floorf(size), SIZE_SMALL);
}

void source_card(DrawList *draw, Box box, Excerpt excerpt, const SourceNotes *notes) {
    Box inside = widget_card(draw, box, excerpt.path);
    int count = MIN(excerpt.last - excerpt.first + 1, MAX((int)(inside.h / LEAST_LINE), 1));
    int first = first_shown(excerpt, notes, count);
    float height = MIN(inside.h / (float)count, TALLEST_LINE),
          size = size_for(excerpt, notes, inside.w - 38, height);
    if (notes->counts)
        name_counts(draw, inside, notes->counts);
    const char *line = embedded_find(excerpt.path)->bytes;
    for (int number = 1; number < first + count; number++, line = next_line(line)) {
        if (number < first)
            continue;
        Box row = cut_top(&inside, height), band = box_inset(row, -20, 0);
        for (int i = notes->lit_count - 1; i >= 0; i--)
            if (notes->lit[i].line == number) {
                draw_shape(draw, band, (Shape){notes->lit[i].fill});
                draw_shape(draw, cut_left(&band, 9), (Shape){notes->lit[i].flag});
            }
        draw_counts(draw, (Box){row.x, row.y, row.w + 8, row.h},
                    work_of(notes->counts, excerpt.path, number));
        draw_text(draw, cut_left(&row, 26),
                  (Type){FACE_MONO, SIZE_SMALL, draw->theme->hatch, ALIGN_RIGHT},
                  text_format("%d", number).s);
        cut_left(&row, 12);
        draw_code(draw, row, size, copy_line(line).s);
    }
}

void source_strip(DrawList *draw, Box box, const char *path, int line) {
    const char *text = embedded_find(path)->bytes;
    for (int number = 1; number < line; number++)
        text = next_line(text);
    draw_shape(draw, box, (Shape){draw->theme->highlight, .radius = 10});
    box = box_inset(box, 22, 0);
    widget_span(draw, &box, (Type){FACE_MONO, SIZE_LARGE, draw->theme->muted},
                text_format("%d  ", line).s);
    draw_code(draw, box, 30, copy_line(text + strspn(text, " ")).s);
}
