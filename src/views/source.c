#include "views/source.h"

#include "base/path.h"
#include "base/text.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    LEAST_LINE = 24,
    BEST_LINE = 28,
    TALLEST_LINE = 38,
    COUNT_WIDTH = 62,
    HANGING = 4,
    MOST_ROWS_A_LINE = 6
};

float source_height(Excerpt excerpt) {
    return (float)(CARD_EXTRA + BEST_LINE * (excerpt.last - excerpt.first + 1));
}

static bool is_name(char c) {
    return isalnum((unsigned char)c) || c == '_';
}

// Whether a word is one of CUDA's additions to C, such as __global__ or threadIdx.
static bool is_cuda(const char *word) {
    static const char *const starts[] = {"__", "threadIdx", "blockIdx", "blockDim", "gridDim"};
    for (int i = 0; i < COUNT_OF(starts); i++)
        if (strncmp(word, starts[i], strlen(starts[i])) == 0)
            return true;
    return false;
}

static void draw_code(DrawList *draw, Box row, float size, const char *line, bool is_comment) {
    const Theme *theme = draw->theme;
    while (*line) {
        size_t length = 0;
        Color color = theme->ink;
        Face face = FACE_MONO;
        if (is_comment || strncmp(line, "//", 2) == 0) {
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

// Draws a line's sectors or wavefronts divided by `per`, highlighted if they are well above the
// ideal.
static void draw_count(DrawList *draw, Box box, Traffic traffic, uint64_t per) {
    if (!traffic.requests)
        return;
    double figure = (double)traffic.pieces / (double)per;
    bool is_poor = traffic_is_wasteful(traffic);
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
        if (line->line == number && strcmp(path_name(line->path), path_name(path)) == 0)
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

// One row of the card: a source line, or part of a line that is too long for the card.
typedef struct {
    int number;
    const char *start;
    int length, indent;
    bool is_first, is_comment;
} Row;

typedef ARRAY(Row) Rows;

static const char *line_at(const char *text, int number) {
    for (int i = 1; i < number && *text; i++)
        text = text_next_line(text);
    return text;
}

static float room_for(Excerpt excerpt, const SourceNotes *notes, int number, float width) {
    Work work = work_of(notes->counts, excerpt.path, number);
    bool has_counts = traffic_sum(work.global).requests || traffic_sum(work.shared).requests;
    return width - (has_counts ? 2 * COUNT_WIDTH : 0.0F);
}

// Splits a source line into rows, breaking at a space if there is one in the second half of a row.
static void wrap(Rows *rows, int number, const char *line, int columns) {
    int left = (int)strcspn(line, "\n"),
        hanging = MIN((int)strspn(line, " ") + HANGING, columns / 2);
    const char *comment = memmem(line, (size_t)left, "//", 2);
    for (int count = 0; count == 0 || (left > 0 && count < MOST_ROWS_A_LINE); count++) {
        int room = columns - (count ? hanging : 0), length = MIN(left, room);
        for (int at = room; left > room && length == room && at > room / 2; at--)
            length = line[at - 1] == ' ' ? at - 1 : length;
        while (length > 1 && (line[length] & 0xc0) == 0x80) // don't split a UTF-8 character
            length--;
        *ARRAY_PUSH(rows) =
            (Row){number, line, length, count ? hanging : 0, count == 0, comment && comment < line};
        length += (int)strspn(line + length, " ");
        line += length;
        left -= length;
    }
}

static Rows rows_of(Excerpt excerpt, const SourceNotes *notes, float width) {
    Rows rows = {0};
    const char *line = line_at(excerpt.text, excerpt.first);
    for (int number = excerpt.first; number <= MAX(excerpt.last, excerpt.first);
         number++, line = text_next_line(line))
        wrap(&rows, number, line,
             MAX((int)(room_for(excerpt, notes, number, width) / (FONT_MONO_ADVANCE * SIZE_SMALL)),
                 2 * HANGING));
    return rows;
}

static int first_shown(const Rows *rows, const SourceNotes *notes, int count) {
    int low = rows->count - 1, high = notes->lit_count ? 0 : low;
    for (int row = 0; row < rows->count; row++)
        for (int i = 0; i < notes->lit_count; i++)
            if (notes->lit[i].line == rows->items[row].number) {
                low = MIN(low, row);
                high = MAX(high, row);
            }
    // Scroll several lines at a time, so that the text does not move at every step.
    int turn = MAX((count - (high - low)) / 2, 1),
        first = MIN((low + high + 1 - count) / 2 + turn / 2, low);
    first -= first % turn;
    return CLAMP(MAX(first, MIN(high - count + 1, low)), 0, rows->count - count);
}

static float size_for(Excerpt excerpt, const Rows *rows, const SourceNotes *notes, float width,
                      float height) {
    float size = height / 1.3F;
    for (const Row *row = rows->items; row < rows->items + rows->count; row++)
        size = MIN(size, room_for(excerpt, notes, row->number, width) / FONT_MONO_ADVANCE /
                             (float)(row->indent + row->length + 1));
    return MAX(floorf(size), SIZE_SMALL);
}

void source_card(DrawList *draw, Box box, Excerpt excerpt, const SourceNotes *notes) {
    bool is_long = *excerpt.path == '/' || (strlen(excerpt.path) > 36 && notes->counts);
    Box inside = widget_card(draw, box, is_long ? path_name(excerpt.path) : excerpt.path);
    float numbers = 13 * (float)MAX(strlen(text_value(excerpt.last).s), 2),
          width = inside.w - numbers - 12;
    Rows rows = rows_of(excerpt, notes, width);
    int count = MIN(rows.count, MAX((int)(inside.h / LEAST_LINE), 1));
    float height = MIN(inside.h / (float)count, TALLEST_LINE),
          size = size_for(excerpt, &rows, notes, width, height);
    if (notes->counts)
        name_counts(draw, inside, notes->counts);
    const Row *first = rows.items + first_shown(&rows, notes, count);
    for (const Row *row = first; row < first + count; row++) {
        Box line = cut_top(&inside, height), band = box_inset(line, -20, 0);
        for (int i = notes->lit_count - 1; i >= 0; i--)
            if (notes->lit[i].line == row->number) {
                draw_shape(draw, band, (Shape){notes->lit[i].fill});
                draw_shape(draw, cut_left(&band, 9), (Shape){notes->lit[i].flag});
            }
        if (row->is_first)
            draw_counts(draw, (Box){line.x, line.y, line.w + 8, line.h},
                        work_of(notes->counts, excerpt.path, row->number));
        draw_text(draw, cut_left(&line, numbers),
                  (Type){FACE_MONO, SIZE_SMALL, draw->theme->hatch, ALIGN_RIGHT},
                  row->is_first ? text_value(row->number).s : "");
        cut_left(&line, 12 + FONT_MONO_ADVANCE * size * (float)row->indent);
        draw_code(draw, line, size, text_format("%.*s", row->length, row->start).s,
                  row->is_comment);
    }
    free(rows.items);
}

void source_strip(DrawList *draw, Box box, Excerpt excerpt, int line) {
    const char *text = line_at(excerpt.text, line);
    text += strspn(text, " ");
    int length = (int)strcspn(text, "\n");
    draw_shape(draw, box, (Shape){draw->theme->highlight, .radius = 10});
    box = box_inset(box, 22, 0);
    widget_span(draw, &box, (Type){FACE_MONO, SIZE_LARGE, draw->theme->muted},
                text_format("%d  ", line).s);
    draw_code(draw, box,
              CLAMP(floorf(box.w / FONT_MONO_ADVANCE / (float)(length + 1)), SIZE_SMALL, 30),
              text_format("%.*s", length, text).s, false);
}
