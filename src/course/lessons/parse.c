// Reads a lesson a line at a time. Each line changes the last page, or adds one.
#include "course/lessons/lesson.h"

#include "base/fields.h"
#include "base/values.h"
#include "ui/app/quote.h"
#include "ui/input/keys.h"
#include "ui/options/apply.h"

#include <ctype.h>
#include <stdlib.h>
#include <strings.h>

enum { LONGEST_TEXT = 400, MOST_STEPS = 200, MOST_IMAGE_PIXELS = 64 << 20 };

typedef struct {
    Lesson *lesson;
    OptionContext context;
    State state; // of the last page
    Text title;
    int slides, line, title_line;
    bool has_page; // this slide
    bool is_bare;  // the last page has no words yet
    Text question; // that has not been answered
    Settings asked_of;
    Text *continued; // by a line with no field
    int continued_line;
    Text words;          // those of a paragraph, a label or notes, until they are whole
    const char **keeper; // where they then go
    int format;
    int64_t pixels; // of all the pictures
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
    *ARRAY_PUSH(&reader->lesson->pages) = (Page){
        .slide = {.number = reader->slides, .title = reader->title},
        .scene = state->scene,
        .view = *state_scene(state),
        .is_playing = state->is_playing,
        .is_dark = state->theme == THEME_DARK,
        .hidden_cards = state->hidden_cards,
    };
    reader->is_bare = true;
    return true;
}

// A page with other words, and all else as on the last page.
static bool repeat_page(Reader *reader) {
    Slide last = last_page(reader)->slide;
    if (!add_page(reader))
        return false;
    last.caption = last.question = (Text){0};
    last.asked_of = (Settings){0};
    last.notes = NULL;
    last_page(reader)->slide = last;
    return true;
}

static bool check_quotes(Reader *reader, const char *text, const Settings *settings) {
    return quote_check(text, settings, reader->context, &last_page(reader)->slide,
                       &reader->lesson->arena, reader->error);
}

// Quotes are checked once the text is whole, since one may run over a line's end.
static bool end_text(Reader *reader) {
    const Text *text = reader->continued;
    reader->continued = NULL;
    if (!text)
        return true;
    Page *page = last_page(reader);
    if (text == &page->slide.question) {
        reader->question = *text;
        reader->asked_of = page->slide.asked_of = page->view.settings;
    }
    if (text == &reader->words)
        *reader->keeper = arena_string(&reader->lesson->arena, text->s, strlen(text->s));
    if ((text == &reader->words && reader->keeper == &page->slide.notes) ||
        check_quotes(reader, text->s, &page->view.settings))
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
    if (!reader->is_bare && !repeat_page(reader))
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
    return check_quotes(reader, last_page(reader)->slide.question.s, &reader->asked_of);
}

static bool begin_words(Reader *reader, const char **keeper, const char *words) {
    reader->words = (Text){0};
    reader->continued = &reader->words;
    reader->continued_line = reader->line;
    reader->keeper = keeper;
    return add_words(reader, words);
}

// Paragraphs and a picture share a page, until that has a caption or a question.
static bool open_plain_page(Reader *reader, bool adds_picture) {
    const Slide *last = reader->has_page ? &last_page(reader)->slide : NULL;
    reader->has_page = true;
    return (last && !slide_has_view(last) && reader->is_bare && !(adds_picture && last->image)) ||
           add_page(reader);
}

static bool read_text(Reader *reader, const char *value) {
    if (!open_plain_page(reader, false))
        return false;
    Slide *slide = &last_page(reader)->slide;
    return slide->paragraph_count < MOST_PARAGRAPHS
               ? begin_words(reader, &slide->paragraphs[slide->paragraph_count++], value)
               : error_set(reader->error, ERROR_OVER_LIMIT, "a page's limit is %d paragraphs",
                           MOST_PARAGRAPHS);
}

static bool read_picture(Reader *reader, const char *value) {
    Path name = path_format("%s", value);
    char *rest = name.s;
    const Bitmap *image = lesson_read_image(*value == '"' ? words_split(&rest) : value,
                                            reader->context, &reader->lesson->arena, reader->error);
    if (!image || !open_plain_page(reader, true))
        return false;
    last_page(reader)->slide.image = image;
    return (reader->pixels += image->width * image->height) <= MOST_IMAGE_PIXELS ||
           error_set(reader->error, ERROR_OVER_LIMIT,
                     "a lesson's pictures may have %s pixels in all",
                     text_count(MOST_IMAGE_PIXELS).s);
}

static bool read_notes(Reader *reader, const char *value) {
    const char **notes = &last_page(reader)->slide.notes;
    const char *earlier = *notes;
    return begin_words(reader, notes, earlier ? earlier : "") && add_words(reader, value);
}

// region = line ("-" line)? | array | cell (".." cell)?
static bool read_region(char *text, SlideLabel *label, Error *error) {
    if (isdigit((unsigned char)*text))
        return values_range(text, INT_MAX, &label->first_line, &label->last_line, error);
    char *dots = strstr(text, "..");
    if (dots)
        *dots = '\0';
    if (!element_ref_read(&label->from, text, error) ||
        !element_ref_read(&label->to, dots ? dots + 2 : text, error))
        return false;
    label->from.count = strchr(text, '[') ? label->from.count : 0;
    return strcmp(label->from.array, label->to.array) == 0 ||
           error_set(error, ERROR_BAD_VALUE, "both cells must be of one array");
}

static bool read_label(Reader *reader, const char *value) {
    Slide *slide = &last_page(reader)->slide;
    int length = (int)strcspn(value, " ");
    if (!slide_has_view(slide) || !value[length])
        return fail(reader, "a label follows a view, and is like label: out[0]..out[3] some words");
    if (slide->label_count == MOST_LABELS)
        return error_set(reader->error, ERROR_OVER_LIMIT, "a page's limit is %d labels",
                         MOST_LABELS);
    SlideLabel *label = &slide->labels[slide->label_count++];
    Text region = text_format("%.*s", length, value);
    return read_region(region.s, label, reader->error) &&
           begin_words(reader, &label->words, value + length + 1);
}

static bool read_view(Reader *reader, const char *value) {
    if (!options_read_line(&reader->state, value, OPTIONS_LAUNCH | OPTIONS_VIEW, reader->context,
                           reader->error))
        return false;
    reader->has_page = true;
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
    return values_whole(value, 1, 1000, &reader->format, reader->error) &&
           (reader->format <= LESSON_FORMAT ||
            error_set(reader->error, ERROR_BAD_VALUE,
                      "format %d needs a newer warpglass; this one reads up to %d", reader->format,
                      LESSON_FORMAT));
}

static bool end_slide(Reader *reader) {
    if (!reader->slides || (reader->has_page && !*reader->question.s))
        return true;
    reader->line = reader->title_line;
    return fail(reader, reader->has_page ? "this slide has a question with no answer:"
                                         : "this slide needs a line like view: matmul --block 4");
}

static bool begin_slide(Reader *reader, const char *title) {
    if (!end_slide(reader))
        return false;
    reader->title = text_format("%s", title + strspn(title, "# "));
    reader->title_line = reader->line;
    reader->slides++;
    reader->has_page = false;
    return strlen(title) <= LESSON_LONGEST_TITLE ||
           error_set(reader->error, ERROR_OVER_LIMIT, "this title is too long, limit %d bytes",
                     LESSON_LONGEST_TITLE);
}

typedef struct {
    const char *name;
    bool (*read)(Reader *reader, const char *value);
    enum { ANYWHERE, IN_SLIDE, AFTER_PAGE } place;
    int format; // the first that has it
} Field;

static const Field fields[] = {
    {.name = "lesson", .read = read_title, .place = ANYWHERE, .format = 1},
    {.name = "format", .read = read_format, .place = ANYWHERE, .format = 1},
    {.name = "view", .read = read_view, .place = IN_SLIDE, .format = 1},
    {.name = "text", .read = read_text, .place = IN_SLIDE, .format = 2},
    {.name = "picture", .read = read_picture, .place = IN_SLIDE, .format = 2},
    {.name = "caption", .read = read_caption, .place = AFTER_PAGE, .format = 1},
    {.name = "step", .read = read_step, .place = AFTER_PAGE, .format = 1},
    {.name = "steps", .read = read_steps, .place = AFTER_PAGE, .format = 1},
    {.name = "ask", .read = read_ask, .place = AFTER_PAGE, .format = 1},
    {.name = "answer", .read = read_answer, .place = AFTER_PAGE, .format = 1},
    {.name = "label", .read = read_label, .place = AFTER_PAGE, .format = 2},
    {.name = "notes", .read = read_notes, .place = AFTER_PAGE, .format = 2},
};

static const Field *field_named(const char *name, Error *error) {
    const char *names[COUNT_OF(fields) + 1] = {0};
    for (int i = 0; i < COUNT_OF(fields); i++)
        names[i] = fields[i].name;
    int index = 0;
    if (values_choice(name, names, &index, error))
        return &fields[index];
    error_set(error, ERROR_UNKNOWN_NAME, "'%.40s:' is no field of a lesson: %s", name,
              error->message);
    return NULL;
}

static bool read_field(Reader *reader, const char *name, const char *value) {
    const Field *field = field_named(name, reader->error);
    if (!field)
        return false;
    if (field->place != ANYWHERE && !reader->slides)
        return fail(reader, "a slide starts with its title, like # Tiles");
    if (field->place == AFTER_PAGE && !reader->has_page)
        return fail(reader, "a slide's first line after its title is its view:, text: or picture:");
    return field->read(reader, value);
}

static bool read_line(void *self, char *line, bool is_indented) {
    Reader *reader = self;
    int length;
    const char *value = fields_value(line, &length);
    Text name = text_format("%.*s", length, line);
    // A sentence may have a colon too, even after a word that a later format has made a field.
    if (value && is_indented && reader->continued) {
        const Field *field = field_named(name.s, &(Error){0});
        value = field && field->format <= MAX(reader->format, 1) ? value : NULL;
    }
    if (*line && *line != '#' && !value)
        return reader->continued
                   ? add_words(reader, line)
                   : fail(reader, "expected # and a title, or a field such as caption:");
    if (!end_text(reader))
        return false;
    return value ? read_field(reader, name.s, value) : !*line || begin_slide(reader, line);
}

bool lesson_parse(Lesson *lesson, const char *name, const char *bytes, size_t size,
                  OptionContext context, Error *error) {
    *lesson = (Lesson){0};
    Reader *reader = memory_alloc(1, sizeof *reader);
    reader->lesson = lesson;
    reader->error = error;
    reader->context = context;
    reader->state = state_default(context.scenes);
    bool fine = fields_read_lines(bytes, size, read_line, reader, &reader->line, error);
    fine = fine && end_text(reader) && end_slide(reader) &&
           (reader->slides || fail(reader, "there are no slides; one starts with # and its title"));
    if (!fine)
        error_set(error, error->code, "%.200s:%d: %s", name, MAX(reader->line, 1), error->message);
    for (int i = 0; i < lesson->pages.count; i++)
        lesson->pages.items[i].slide.count = reader->slides;
    free(reader);
    return fine;
}

void lesson_free(Lesson *lesson) {
    free(lesson->pages.items);
    arena_free(&lesson->arena);
    *lesson = (Lesson){0};
}
