#include "course/lessons/presentation.h"

#include "ui/input/keys.h"

bool presentation_open(Presentation *presentation, const char *name, int page, State *state,
                       OptionContext context, Error *error) {
    *presentation = (Presentation){.name = name,
                                   .context = context,
                                   .theme = state->theme,
                                   .hidden_cards = state->hidden_cards};
    for (int i = 0; i < MOST_SCENES; i++)
        presentation->own[i] = state->scenes[i].own;
    presentation->is_file =
        !lesson_is_built_in(name, context.files) &&
        (files_are_sealed(context.files) ||
         (stat(name, &presentation->file) == 0 && S_ISREG(presentation->file.st_mode)));
    if (!lesson_load(&presentation->lesson, name, context, error))
        return false;
    if (page > presentation->lesson.pages.count)
        return error_set(error, ERROR_BAD_VALUE, "--page %d: the lesson has %s", page,
                         text_plural((uint64_t)presentation->lesson.pages.count, "page").s);
    presentation_show(presentation, MAX(page - 1, 0), state);
    return true;
}

void presentation_close(Presentation *presentation) {
    lesson_free(&presentation->lesson);
}

void presentation_show(Presentation *presentation, int page, State *state) {
    const Page *shown = &presentation->lesson.pages.items[page];
    presentation->page = page;
    state->scene = shown->scene;
    state->scenes[shown->scene] = shown->view;
    state->slide = shown->slide;
    if (memcmp(&shown->view.own, &(SceneOwn){0}, sizeof(SceneOwn)) == 0)
        state_scene(state)->own = presentation->own[shown->scene];
    state->theme = shown->is_dark ? THEME_DARK : presentation->theme;
    state->hidden_cards = shown->hidden_cards ? shown->hidden_cards : presentation->hidden_cards;
    state->is_playing = shown->is_playing;
    state->is_exploring = state->shows_help = state->shows_picker = false;
    state->milliseconds_in_step = 0;
    state->notice = (Text){0};
    if (presentation->notes && shown->slide.notes)
        fprintf(presentation->notes, "\nSlide %d, %s\n%s\n", shown->slide.number,
                shown->slide.title.s, shown->slide.notes);
}

bool presentation_key(Presentation *presentation, int key, State *state) {
    bool is_away = state->is_exploring || state->shows_help || state->shows_picker;
    if (state->is_blank)
        return false;
    if (key == 'd')
        presentation->theme = state->theme == THEME_LIGHT ? THEME_DARK : THEME_LIGHT;
    if (key != KEY_PAGE_DOWN && key != KEY_PAGE_UP && key != KEY_ESCAPE)
        return false;
    int page = presentation->page + (is_away || key == KEY_ESCAPE ? 0
                                     : key == KEY_PAGE_DOWN       ? 1
                                                                  : -1);
    if (page >= 0 && page < presentation->lesson.pages.count)
        presentation_show(presentation, page, state);
    else
        state->notice = text_format("This is the %s of the lesson.", page < 0 ? "start" : "end");
    return true;
}

static bool is_same_file(const struct stat *a, const struct stat *b) {
    return a->st_ino == b->st_ino && a->st_size == b->st_size &&
           a->st_mtim.tv_sec == b->st_mtim.tv_sec && a->st_mtim.tv_nsec == b->st_mtim.tv_nsec;
}

static int first_page_of(const Lesson *lesson, int slide) {
    int page = 0;
    while (page < lesson->pages.count && lesson->pages.items[page].slide.number < slide)
        page++;
    return page;
}

static void load_again(Presentation *presentation, State *state) {
    Lesson lesson;
    Error error;
    if (!lesson_load(&lesson, presentation->name, presentation->context, &error)) {
        state->notice = text_format("Not reloaded: %s.", error.message);
        lesson_free(&lesson);
        return;
    }
    // It stays as far into the slide of the same number.
    int slide = state->slide.number;
    int into = presentation->page - first_page_of(&presentation->lesson, slide);
    lesson_free(&presentation->lesson);
    presentation->lesson = lesson;
    presentation->page =
        MIN(first_page_of(&lesson, slide) + into, first_page_of(&lesson, slide + 1) - 1);
    state->slide =
        lesson.pages.items[presentation->page].slide; // the old one points to what is freed
    if (!state->is_exploring)
        presentation_show(presentation, presentation->page, state);
    else if (strncmp(state->notice.s, "Not reloaded", strlen("Not reloaded")) == 0)
        state->notice = (Text){0};
}

bool presentation_reload(Presentation *presentation, State *state) {
    struct stat now;
    // An editor may take the file away for a moment as it saves.
    if (!presentation->is_file || stat(presentation->name, &now) != 0 ||
        is_same_file(&now, &presentation->file))
        return false;
    presentation->file = now;
    load_again(presentation, state);
    return true;
}

const char *presentation_add_slide(Presentation *presentation, NamedFiles *files, State *state,
                                   const char *title) {
    bool is_file = presentation && presentation->is_file,
         is_on_disk = is_file && !files_are_sealed(files);
    const char *path = is_file ? presentation->name : "warpglass.lesson";
    struct stat now;
    // A new file would hold this slide alone, and would be reloaded in place of the lesson.
    if (is_on_disk && (stat(path, &now) != 0 || now.st_size == 0)) {
        state->notice = text_format("Not added: %s has been deleted or emptied.", path);
        return NULL;
    }
    Error error;
    bool is_added = lesson_append(path, files, state, title, &error);
    if (is_added && is_on_disk)
        presentation_reload(presentation, state);
    else if (is_added && is_file)
        load_again(presentation, state);
    state->notice = is_added ? text_format("Added this view to the end of %s.", path)
                             : text_format("Not added: %s.", error.message);
    return is_added ? path : NULL;
}
