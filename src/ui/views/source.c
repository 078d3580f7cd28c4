#include "ui/views/source.h"

#include "base/path.h"
#include "ui/state/cursor.h"
#include "ui/views/shared_views.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    LEAST_LINE = 24,
    BEST_LINE = 28,
    TALLEST_LINE = 38,
    TALLEST_LINE_ALONE = 60,
    COUNT_WIDTH = 44,
    NARROWEST_CARD = 560,
    SHORTEST_ROW = 10,
    COUNTS_OVERHANG = 8,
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

static Box draw_code(DrawList *draw, Box row, float size, const char *line, bool is_comment) {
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
        widget_span(draw, &row, (TextStyle){.face = face, .size = size, .color = color},
                    text_format("%.*s", (int)length, line).s);
        line += length;
    }
    return row;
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
    box = box_inset(box, 2, 1);
    draw_shape(draw, box,
               (Shape){.fill = is_poor ? theme_tint(theme, theme->orange, 0.6F) : theme->faint,
                       .radius = 6});
    draw_text(draw, box,
              (TextStyle){.face = is_poor ? FACE_MONO_STRONG : FACE_MONO,
                          .size = SIZE_SMALL,
                          .align = ALIGN_CENTER},
              frame_ratio(figure).s);
}

static Work work_of(const Counts *counts, const char *path, int number) {
    for (int i = 0; counts && i < counts->lines.count; i++) {
        const LineWork *line = &counts->lines.items[i];
        if (line->line == number && strcmp(path_name(line->path), path_name(path)) == 0)
            return line->work;
    }
    return (Work){0};
}

static void draw_counts(DrawList *draw, Box row, Work work, bool has_shared) {
    Traffic global = traffic_sum(work.global);
    Traffic shared = traffic_sum(work.shared);
    draw_count(draw, cut_right(&row, has_shared ? COUNT_WIDTH : 0), shared, shared.ideal);
    draw_count(draw, cut_right(&row, COUNT_WIDTH), global, global.requests);
}

static void name_counts(DrawList *draw, Box inside, const Counts *counts) {
    Box row = {inside.x, inside.y - 36, inside.w + 8, 36};
    TextStyle type = {
        .face = FACE_TEXT, .size = SIZE_SMALL, .color = draw->theme->muted, .align = ALIGN_RIGHT};
    draw_text(draw, row, type,
              text_format("%s%s",
                          counts_are_exact(counts) ? "sectors per request" : "sectors, estimated",
                          traffic_sum(counts->work.shared).requests ? " · n-way" : "")
                  .s);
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

static bool has_shared_counts(const SourceNotes *notes) {
    return notes->counts && traffic_sum(notes->counts->work.shared).requests;
}

static float room_for(Excerpt excerpt, const SourceNotes *notes, int number, float width) {
    Work work = work_of(notes->counts, excerpt.path, number);
    int columns = traffic_sum(work.global).requests ? 1 + has_shared_counts(notes)
                                                    : traffic_sum(work.shared).requests > 0;
    return width - (columns ? (float)(columns * COUNT_WIDTH - COUNTS_OVERHANG) : 0);
}

// Returns the length of a row, in bytes. It ends after a space if it can, outside as many brackets
// as it can, and not just before the line's end. It ends inside a name only if that fills the row.
static int break_at(const char *line, int left, int room) {
    int best = room;
    int best_cost = INT_MAX;
    int depth = 0;
    for (int at = 1; at <= room && left > room; at++) {
        char before = line[at - 1];
        depth += (before == '(' || before == '[') - (before == ')' || before == ']');
        bool splits_word = (is_name(before) || before == '.' || before & 0x80) &&
                           (is_name(line[at]) || line[at] & 0x80),
             splits_operator = ispunct((unsigned char)before) && ispunct((unsigned char)line[at]) &&
                               !strchr("()[],;", before);
        if (splits_word || splits_operator || line[at] == ' ' || at <= (int)strspn(line, " "))
            continue;
        int cost = (room - at) + (before == ' ' ? 0 : 40) + 14 * depth +
                   (left - at < SHORTEST_ROW ? 30 : 0) +
                   (at > 1 && strchr(",;=?", line[at - 2]) ? 0 : 8) +
                   (left - at > room - HANGING ? 25 : (at - room) / 2);
        best = cost < best_cost ? at : best;
        best_cost = MIN(cost, best_cost);
    }
    while (best > 1 && left > room && (line[best] & 0xc0) == 0x80) // don't split a UTF-8 character
        best--;
    return MIN(best, left);
}

// Splits a source line into rows.
static void wrap(Rows *rows, int number, const char *line, int columns) {
    int left = (int)strcspn(line, "\n");
    int hanging = MIN((int)strspn(line, " ") + HANGING, columns / 2);
    const char *comment = memmem(line, (size_t)left, "//", 2);
    for (int count = 0; count == 0 || (left > 0 && count < MOST_ROWS_A_LINE); count++) {
        int length = break_at(line, left, columns - (count ? hanging : 0));
        int shown = length;
        while (shown > 0 && line[shown - 1] == ' ')
            shown--;
        *ARRAY_PUSH(rows) = (Row){
            .number = number,
            .start = line,
            .length = shown,
            .indent = count ? hanging : 0,
            .is_first = count == 0,
            .is_comment = comment && comment < line,
        };
        line += length;
        left -= length;
    }
}

float source_width(Excerpt excerpt) {
    int longest = 0;
    const char *line = line_at(excerpt.text, excerpt.first);
    for (int number = excerpt.first; number <= excerpt.last; number++, line = text_next_line(line))
        longest = MAX(longest, (int)strcspn(line, "\n"));
    return CLAMP(FONT_MONO_ADVANCE * (SIZE_SMALL + 2) * (float)longest + 100 + 2 * COUNT_WIDTH,
                 NARROWEST_CARD, COUNTED_SOURCE_WIDTH);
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
    int low = rows->count - 1;
    int high = notes->lit_count ? 0 : low;
    for (int row = 0; row < rows->count; row++)
        for (int i = 0; i < notes->lit_count; i++)
            if (notes->lit[i].line == rows->items[row].number) {
                low = MIN(low, row);
                high = MAX(high, row);
            }
    // Scroll several lines at a time, so that the text does not move at every step.
    int turn = MAX((count - (high - low)) / 2, 1);
    int first = MIN((low + high + 1 - count) / 2 + turn / 2, low);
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

static bool run_to_line(SceneState *state, int line, Error *error) {
    bool is_stepping = view_steps_a_block(state->view);
    state->view = &step_view;
    return cursor_queue(state, MOVE_TO_LINE, is_stepping ? line : -line, error);
}

Excerpt source_chosen(const Frame *frame, Excerpt excerpt) {
    const SceneState *shown = frame->shown;
    if (shown->last_line && strcmp(excerpt.path, source_kernel(&shown->settings).path) == 0) {
        excerpt.first = shown->first_line;
        excerpt.last = shown->last_line;
    }
    return excerpt;
}

// Draws a row's text. While a question is open, its comment is left out.
static void draw_row(Frame *frame, Box box, float size, const Row *row) {
    Text text = text_format("%.*s", row->length, row->start);
    char *comment = row->is_comment ? text.s : strstr(text.s, "//");
    if (comment && frame_is_asking(frame))
        *comment = '\0';
    draw_code(&frame->draw, box, size, text.s, row->is_comment);
}

void source_card(Frame *frame, Box box, Excerpt excerpt, const SourceNotes *notes) {
    DrawList *draw = &frame->draw;
    bool shows_counts = notes->counts && frame_shows(frame, CARD_COUNTS) && !frame_is_asking(frame);
    excerpt = source_chosen(frame, excerpt);
    if (!frame_shows(frame, CARD_SOURCE) || box_is_empty(box))
        return;
    float numbers = 13 * (float)MAX(strlen(text_value(excerpt.last).s), 2);
    float width = box.w - 44 - numbers - 12;
    Rows rows = rows_of(excerpt, notes, width);
    int count = MIN(rows.count, MAX((int)((box.h - CARD_EXTRA) / LEAST_LINE), 1));
    float height = MIN((box.h - CARD_EXTRA) / (float)count,
                       frame->shown->view == &source_view ? TALLEST_LINE_ALONE : TALLEST_LINE);
    float size = size_for(excerpt, &rows, notes, width, height);
    box.h = MIN(box.h, CARD_EXTRA + height * (float)count);
    float heading_room = box.w - (notes->counts ? 340.0F : 50.0F);
    bool is_long =
        *excerpt.path == '/' ||
        draw_width(draw, (TextStyle){.face = FACE_STRONG, .size = 23}, excerpt.path) > heading_room;
    const char *heading = is_long ? path_name(excerpt.path) : excerpt.path;
    Box inside = widget_card(draw, box, heading);
    if (shows_counts &&
        draw_width(draw, (TextStyle){.face = FACE_STRONG, .size = 23}, heading) <= heading_room)
        name_counts(draw, inside, notes->counts);
    const Row *first = rows.items + first_shown(&rows, notes, count);
    for (const Row *row = first; row < first + count; row++) {
        Box line = cut_top(&inside, height);
        Box band = box_inset(line, -20, 0);
        for (int i = notes->lit_count - 1; i >= 0; i--)
            if (notes->lit[i].line == row->number) {
                draw_shape(draw, band, (Shape){.fill = notes->lit[i].fill});
                draw_shape(draw, cut_left(&band, 9), (Shape){.fill = notes->lit[i].flag});
            }
        *ARRAY_PUSH(&frame->rows) = (SourceRow){.line = row->number, .box = line};
        if (row->is_first && shows_counts)
            draw_counts(draw, (Box){line.x, line.y, line.w + COUNTS_OVERHANG, line.h},
                        work_of(notes->counts, excerpt.path, row->number),
                        has_shared_counts(notes));
        if (!notes->is_host)
            *ARRAY_PUSH(&frame->links) =
                (Link){.box = line, .follow = run_to_line, .value = row->number};
        draw_text(draw, cut_left(&line, numbers),
                  (TextStyle){.face = FACE_MONO,
                              .size = SIZE_SMALL,
                              .color = draw->theme->hatch,
                              .align = ALIGN_RIGHT},
                  row->is_first ? text_value(row->number).s : "");
        cut_left(&line, 12 + FONT_MONO_ADVANCE * size * (float)row->indent);
        draw_row(frame, line, size, row);
    }
    free(rows.items);
}

void source_span(DrawList *draw, Box *row, Excerpt excerpt, int line) {
    Text text = source_line(excerpt, line);
    widget_span(draw, row,
                (TextStyle){.face = FACE_MONO, .size = SIZE_LARGE, .color = draw->theme->muted},
                text_format("%d  ", line).s);
    int length = (int)strlen(text.s);
    int room = MAX((int)(row->w / FONT_MONO_ADVANCE / SIZE_SMALL) - 2, 1);
    if (length > room)
        text = text_format("%.*s…", break_at(text.s, length, room), text.s);
    *row = draw_code(
        draw, *row, CLAMP(floorf(row->w / FONT_MONO_ADVANCE / (float)(length + 1)), SIZE_SMALL, 30),
        text.s, false);
}

void source_strip(DrawList *draw, Box box, Excerpt excerpt, int line) {
    draw_shape(draw, box, (Shape){.fill = draw->theme->highlight, .radius = 10});
    box = box_inset(box, 22, 0);
    source_span(draw, &box, excerpt, line);
}

float source_formula(DrawList *draw, Box box, const Formula *formula, double value, Align align) {
    TextStyle type = {.face = FACE_MONO_STRONG, .size = SIZE_BODY, .align = align};
    for (int count = MIN(formula->count, FORMULA_MOST_TERMS); count >= 0; count--) {
        Text text = text_format("%s = %s", formula_text(formula, count).s, text_value(value).s);
        if (draw_width(draw, type, text.s) <= box.w) {
            type.size = 30;
            return draw_text(draw, box, type, text.s).w;
        }
    }
    return 0;
}

static void draw_alone(Frame *frame) {
    Excerpt excerpt = source_chosen(frame, source_kernel(&frame->shown->settings));
    Box box = frame->content;
    float height = (float)(CARD_EXTRA + TALLEST_LINE_ALONE * (excerpt.last - excerpt.first + 1));
    cut_top(&box, MAX(box.h - height, 0) / 2);
    source_card(frame, box_inset(box, 0.06F * box.w, 0), excerpt, &(SourceNotes){0});
    frame->caption = text_format("Lines %d to %d. Click a line of the kernel to run to it.",
                                 excerpt.first, excerpt.last);
}

static const Hint hints[] = {{"s", "step"}, {"Esc", "result"}, {0}};

const View source_view = {.name = "source", .draw = draw_alone, .hints = hints};
