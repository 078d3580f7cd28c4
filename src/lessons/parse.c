// Reads a lesson a line at a time. Each line changes the last page, or adds one.
#include "lessons/lesson.h"

#include "input/keys.h"
#include "lessons/quote.h"
#include "model/values.h"
#include "options/apply.h"

#include <ctype.h>
#include <locale.h>
#include <stdlib.h>
#include <strings.h>
#include <wchar.h>

enum { LONGEST_TEXT = 400, MOST_STEPS = 200 };

typedef struct {
    Lesson *lesson;
    OptionContext context;
    State state; // of the last page
    Text title;
    int slides, line, title_line;
    bool has_view; // this slide
    bool is_bare;  // the last page has no words yet
    Text question; // that has not been answered
    Settings asked_of;
    Text *continued; // by a line with no field
    int continued_line;
    Error *error;
} Reader;

static Page *last_page(const Reader *reader) {
    return &reader->lesson->pages.items[reader->lesson->pages.count - 1];
}

static bool fail(Reader *reader, const char *why) {
    return error_set(reader->error, ERROR_BAD_VALUE, "%s", why);
}

static bool add_page(Reader *reader) {
    if (reader->lesson->pages.count == LESSON_MOST_PAGES)
        return error_set(reader->error, ERROR_OVER_LIMIT, "a lesson's limit is %d pages",
                         LESSON_MOST_PAGES);
    State *state = &reader->state;
    *ARRAY_PUSH(&reader->lesson->pages) = (Page){{reader->slides, .title = reader->title},
                                                 state->scene,
                                                 *state_scene(state),
                                                 state->is_playing,
                                                 state->theme == THEME_DARK,
                                                 state->hidden_cards};
    reader->is_bare = true;
    return true;
}

// Quotes are checked once the text is whole, since one may run over a line's end.
static bool end_text(Reader *reader) {
    const Text *text = reader->continued;
    reader->continued = NULL;
    if (!text)
        return true;
    if (text == &last_page(reader)->slide.question) {
        reader->question = *text;
        reader->asked_of = last_page(reader)->slide.asked_of = last_page(reader)->view.settings;
    }
    if (quote_check(text->s, reader->context.scenes, &last_page(reader)->view.settings,
                    reader->error))
        return true;
    reader->line = reader->continued_line;
    return false;
}

static bool add_words(Reader *reader, const char *words) {
    Text *text = reader->continued;
    if (strlen(text->s) + strlen(words) + (*text->s != '\0') > LONGEST_TEXT)
        return error_set(reader->error, ERROR_OVER_LIMIT,
                         "this text is too long for a slide, limit %d bytes", LONGEST_TEXT);
    text_append(text, "%s%s", *text->s ? " " : "", words);
    return true;
}

// Words go on the last page if it has none, and otherwise on a new one with the same view.
static bool begin_text(Reader *reader, bool is_question, const char *words) {
    if (!reader->is_bare && !add_page(reader))
        return false;
    reader->is_bare = false;
    reader->continued =
        is_question ? &last_page(reader)->slide.question : &last_page(reader)->slide.caption;
    reader->continued_line = reader->line;
    return add_words(reader, words);
}

static bool read_caption(Reader *reader, const char *value) {
    return begin_text(reader, false, value);
}

static bool read_ask(Reader *reader, const char *value) {
    if (*reader->question.s)
        return fail(reader, "the question before this one has no answer:");
    return begin_text(reader, true, value);
}

static bool read_answer(Reader *reader, const char *value) {
    if (!*reader->question.s)
        return fail(reader, "an answer needs a question before it, as ask:");
    if (!begin_text(reader, false, value))
        return false;
    last_page(reader)->slide.question = reader->question;
    last_page(reader)->slide.asked_of = reader->asked_of;
    reader->question = (Text){0};
    return true;
}

static bool read_view(Reader *reader, const char *value) {
    if (!options_read_line(&reader->state, value, OPTIONS_LAUNCH | OPTIONS_VIEW, reader->context,
                           reader->error))
        return false;
    reader->has_view = true;
    return *reader->state.notice.s ? fail(reader, reader->state.notice.s) : add_page(reader);
}

static bool read_step(Reader *reader, const char *keys) {
    if (!keys_apply_script(&reader->state, keys, reader->error) ||
        !options_catch_up(&reader->state, reader->context, reader->error))
        return false;
    return *reader->state.notice.s ? fail(reader, reader->state.notice.s) : add_page(reader);
}

static bool read_steps(Reader *reader, const char *value) {
    int count = 0;
    bool fine = values_whole(value, 1, MOST_STEPS, &count, reader->error);
    for (int i = 0; fine && i < count; i++)
        fine = read_step(reader, "right");
    return fine;
}

static bool read_title(Reader *reader, const char *value) {
    reader->lesson->title = text_format("%s", value);
    return true;
}

static bool read_format(Reader *reader, const char *value) {
    int format = 0;
    return values_whole(value, 1, 1000, &format, reader->error) &&
           (format <= LESSON_FORMAT ||
            error_set(reader->error, ERROR_BAD_VALUE,
                      "format %d needs a newer warpglass; this one reads up to %d", format,
                      LESSON_FORMAT));
}

static bool end_slide(Reader *reader) {
    if (!reader->slides || (reader->has_view && !*reader->question.s))
        return true;
    reader->line = reader->title_line;
    return fail(reader, reader->has_view ? "this slide has a question with no answer:"
                                         : "this slide needs a line like view: matmul --block 4");
}

static bool begin_slide(Reader *reader, const char *title) {
    if (!end_slide(reader))
        return false;
    reader->title = text_format("%s", title + strspn(title, "# "));
    reader->title_line = reader->line;
    reader->slides++;
    reader->has_view = false;
    return strlen(title) <= LESSON_LONGEST_TITLE ||
           error_set(reader->error, ERROR_OVER_LIMIT, "this title is too long, limit %d bytes",
                     LESSON_LONGEST_TITLE);
}

static const char *const field_names[] = {"lesson", "format", "view",   "caption", "step",
                                          "steps",  "ask",    "answer", NULL};

static bool read_field(Reader *reader, const char *name, const char *value) {
    static bool (*const readers[])(Reader *, const char *) = {read_title,   read_format, read_view,
                                                              read_caption, read_step,   read_steps,
                                                              read_ask,     read_answer};
    int field = 0;
    if (!values_choice(name, field_names, &field, reader->error))
        return error_set(reader->error, ERROR_UNKNOWN_NAME, "'%.40s:' is no field of a lesson: %s",
                         name, reader->error->message);
    if (field >= 2 && !reader->slides)
        return fail(reader, "a slide starts with its title, like # Tiles");
    if (field > 2 && !reader->has_view)
        return fail(reader, "a slide's first line after its title is its view:");
    return readers[field](reader, value);
}

static bool read_line(Reader *reader, char *line, bool is_indented) {
    size_t word = 0;
    while (isalpha((unsigned char)line[word]))
        word++;
    char *colon = line + word + (line[word] == ' ');
    bool is_field = word > 0 && *colon == ':';
    if (is_field && is_indented && reader->continued) // a sentence may have a colon too
        is_field = values_choice(text_format("%.*s", (int)word, line).s, field_names, &(int){0},
                                 &(Error){0});
    if (strncmp(line, "//", 2) == 0)
        return true;
    if (*line && *line != '#' && !is_field)
        return reader->continued
                   ? add_words(reader, line)
                   : fail(reader, "expected # and a title, or a field such as caption:");
    if (!end_text(reader))
        return false;
    if (!is_field)
        return !*line || begin_slide(reader, line);
    const char *value = colon + 1 + (colon[1] == ' ');
    line[word] = '\0';
    return read_field(reader, line, value);
}

// Leaves single spaces between the words. A byte order mark and a no-break space count as spaces.
static bool tidy(const char *from, size_t size, char *to, Error *error) {
    char *start = to;
    for (size_t length; size > 0; from += length, size -= length) {
        wchar_t character;
        length = mbrtowc(&character, from, size, &(mbstate_t){0});
        if (length == 0 || length > size)
            return error_set(error, ERROR_BAD_VALUE,
                             "this is not UTF-8 text; save the file as UTF-8");
        if (character > L' ' && character != 0xa0 && character != 0xfeff)
            to = mempcpy(to, from, length);
        else if (to > start && to[-1] != ' ')
            *to++ = ' ';
    }
    to[to > start && to[-1] == ' ' ? -1 : 0] = '\0';
    return true;
}

bool lesson_parse(Lesson *lesson, const char *name, const char *bytes, size_t size,
                  OptionContext context, Error *error) {
    *lesson = (Lesson){0};
    Reader *reader = memory_alloc(1, sizeof *reader);
    reader->lesson = lesson;
    reader->error = error;
    reader->context = context;
    char *line = memory_alloc(size + 1, 1);
    locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL), before = uselocale(utf8);
    bool fine = true;
    for (const char *end = bytes + size, *next; fine && bytes < end; bytes = next + 1) {
        for (next = bytes;
             next < end && *next != '\n' && (*next != '\r' || (next + 1 < end && next[1] == '\n'));)
            next++;
        reader->line++;
        fine = tidy(bytes, (size_t)(next - bytes), line, error) &&
               read_line(reader, line, isblank((unsigned char)*bytes));
    }
    uselocale(before);
    freelocale(utf8);
    fine = fine && end_text(reader) && end_slide(reader) &&
           (reader->slides || fail(reader, "there are no slides; one starts with # and its title"));
    if (!fine)
        error_set(error, error->code, "%.200s:%d: %s", name, MAX(reader->line, 1), error->message);
    for (int i = 0; i < lesson->pages.count; i++)
        lesson->pages.items[i].slide.count = reader->slides;
    free(line);
    free(reader);
    return fine;
}

void lesson_free(Lesson *lesson) {
    free(lesson->pages.items);
    *lesson = (Lesson){0};
}
