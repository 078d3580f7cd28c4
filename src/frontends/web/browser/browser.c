#include "frontends/web/browser/browser.h"

#include "frontends/controls.h"
#include "frontends/gl/viewer.h"
#include "programs/capture/stored.h"
#include "ui/app/quote.h"
#include "ui/app/scenes.h"
#include "ui/options/apply.h"

#include <emscripten/html5.h>
#include <stdlib.h>
#include <strings.h>

// What a command has opened. A presentation points to its name among the arguments.
typedef struct {
    Arguments arguments;
    State state; // as the command describes it
    Presentation presentation;
    bool has_lesson;
} Opened;

// The script's calls have no argument for this.
static struct {
    NamedFiles files;
    CaptureCache captures;
    Viewer *viewer;
    Opened *opened;
    State state;
    Controls controls;
    bool has_news;
    Error failure;
    Text lesson_name;
    char *answer; // the string that was last returned
} page;

static const char *answer_with(char *text) {
    free(page.answer);
    return page.answer = text;
}

static Capture *take_stored(const CaptureJob *job, Error *error) {
    return stored_take(&browser_archive, job, error);
}

static OptionContext context(void) {
    return (OptionContext){.scenes = &app_scenes, .captures = &page.captures, .files = &page.files};
}

static void close_opened(Opened *opened) {
    if (!opened)
        return;
    presentation_close(&opened->presentation);
    arguments_free(&opened->arguments);
    free(opened);
}

// Makes the state that the command's arguments describe, and opens its lesson if it has one.
static bool apply_command(Opened *opened, Error *error) {
    const Arguments *arguments = &opened->arguments;
    const char *scene = opened->has_lesson ? NULL : arguments_operand(arguments, 0);
    Request request;
    if (!options_apply(&request, arguments, scene, context(), error))
        return false;

    opened->state = request.state;
    if (!opened->has_lesson)
        return true;
    return presentation_open(&opened->presentation, arguments_operand(arguments, 1), request.page,
                             &opened->state, context(), error);
}

static bool read_command(Opened *opened, const char *command, Error *error) {
    Arguments *arguments = &opened->arguments;
    if (!arguments_read_line(arguments, embedded_find("page/options")->bytes, error) ||
        !arguments_read_line(arguments, command, error))
        return false;
    const Words *operands = &arguments->operands;
    opened->has_lesson = operands->count && strcasecmp(operands->items[0], "lesson") == 0;
    unsigned groups = OPTIONS_SCREEN | (opened->has_lesson ? OPTIONS_LOOK | OPTIONS_PAGE
                                                           : OPTIONS_LAUNCH | OPTIONS_VIEW |
                                                                 OPTIONS_PROGRAM | OPTIONS_CAPTURE);
    const Option *outside = arguments_outside(arguments, groups);
    if (outside)
        return error_set(error, ERROR_NOT_APPLICABLE, "--%s does not apply to a page",
                         outside->name);
    if (opened->has_lesson ? operands->count != 2 : operands->count > 1)
        return error_set(error, ERROR_BAD_VALUE,
                         "expected a scene, or `lesson` and its name, and then options");
    return apply_command(opened, error);
}

void browser_open(const char *command) {
    Opened *opened = memory_alloc(1, sizeof *opened);
    Error error;
    if (!read_command(opened, command, &error)) {
        page.state.notice = text_format("That cannot be opened: %s.", text_mend(error.message));
        close_opened(opened);
        return;
    }
    // The page's program stays within reach of the key P.
    State *state = &opened->state;
    int program = state_program_index(state);
    if (!state->scenes[program].settings.capture)
        state->scenes[program] = page.state.scenes[program];
    page.state = *state;
    close_opened(page.opened);
    page.opened = opened;
    page.controls = (Controls){.state = &page.state,
                               .presentation = opened->has_lesson ? &opened->presentation : NULL};
}

static bool open_webgl(void) {
    EmscriptenWebGLContextAttributes wanted;
    emscripten_webgl_init_context_attributes(&wanted);
    wanted.majorVersion = 2;
    wanted.alpha = wanted.depth = wanted.antialias = wanted.enableExtensionsByDefault = false;
    EMSCRIPTEN_WEBGL_CONTEXT_HANDLE webgl = emscripten_webgl_create_context("#picture", &wanted);
    return (webgl > 0 &&
            emscripten_webgl_make_context_current(webgl) == EMSCRIPTEN_RESULT_SUCCESS) ||
           error_set(&page.failure, ERROR_NO_GL,
                     "This page needs WebGL 2, which this browser lacks or has switched off. Turn "
                     "on its graphics acceleration, or try another browser.");
}

void browser_start(uint8_t *archive, size_t size) {
    archive_transfer(
        &(Transfer){.packet = &(Packet){.bytes = archive, .size = size}, .is_taking = true},
        &browser_archive);
    page.files.is_sealed = true;
    for (int i = 0; i < browser_archive.files.count; i++)
        *ARRAY_PUSH(&page.files.kept.files) = browser_archive.files.items[i];
    page.captures.make = take_stored;
    page.state = state_default(&app_scenes);
    page.controls.state = &page.state;
    if (!open_webgl())
        return;
    page.viewer =
        viewer_open((DeviceOptions){.choice = {.kind = DEVICE_SIM}}, WORKER_SLICES, &page.failure);
    browser_open(embedded_find("page/start")->bytes);
}

bool browser_has_key(const char *name) {
    for (const Binding *binding = keys_table(); binding->shown; binding++)
        for (const int *key = binding->keys; *key; key++)
            if (*key == keys_named(name))
                return true;
    return false;
}

bool browser_key_applies(const char *name) {
    State tried = page.state;
    Presentation presentation = page.opened ? page.opened->presentation : (Presentation){0};
    tried.notice = (Text){0};
    controls_key(&(Controls){.state = &tried,
                             .presentation = page.controls.presentation ? &presentation : NULL},
                 keys_named(name));
    return !*tried.notice.s;
}

static const char *add_slide(void) {
    const char *path = presentation_add_slide(page.controls.presentation, &page.files, &page.state,
                                              page.viewer->app.frame.title.s);
    if (!path)
        return "";
    page.lesson_name = text_format("%s", path);
    page.state.notice =
        text_format("Added this view to %s, which is now among your downloads.", path_name(path));
    return "lesson";
}

const char *browser_key(const char *name) {
    State before = page.state;
    Error error;
    KeyEffect effect = controls_key(&page.controls, keys_named(name));
    if (!options_catch_up(&page.state, context(), &error)) {
        page.state = before;
        page.state.notice = text_format("No change: %s.", error.message);
    }
    if (effect == EFFECT_QUIT)
        page.state.notice = text_format("To quit, close this tab.");
    return effect == EFFECT_ADD_SLIDE     ? add_slide()
           : effect == EFFECT_SAVE        ? "picture"
           : effect == EFFECT_FULL_SCREEN ? "full screen"
                                          : "";
}

bool browser_move(float x, float y) {
    Frame *frame = &page.viewer->app.frame;
    return page.controls.is_pressed ? controls_drag(&page.controls, frame, (Point){x, y})
                                    : controls_hover(&page.controls, frame, (Point){x, y});
}

void browser_press(float x, float y) {
    controls_press(&page.controls, (Point){x, y});
}

bool browser_release(float x, float y, bool is_cancelled) {
    page.controls.is_pressed &= !is_cancelled;
    return controls_release(&page.controls, &page.viewer->app.frame, (Point){x, y});
}

bool browser_zoom(float x, float y, double factor) {
    return controls_zoom(&page.controls, &page.viewer->app.frame, (Point){x, y}, factor);
}

void browser_draw(int width, int height) {
    page.state.width = width;
    page.state.height = height;
    controls_play(&page.controls);
    // A click may ask for another launch, and so may a move that drawing makes.
    options_catch_up(&page.state, context(), &(Error){0});
    viewer_draw(page.viewer, &page.state, &page.failure);
    page.has_news = false;
    // This starts the drawing now. Chromium puts off a flush that has no fence before it.
    GLsync fence = glFenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0);
    glFlush();
    glDeleteSync(fence);
}

void browser_work(double seconds) {
    page.has_news |= app_work(&page.viewer->app, seconds) || options_are_behind(&page.state);
}

int browser_flags(void) {
    return (app_is_busy(&page.viewer->app) || options_are_behind(&page.state) ? BROWSER_IS_BUSY
                                                                              : 0) |
           (page.has_news ? BROWSER_HAS_NEWS : 0) |
           (page.controls.played_to > 0 ? BROWSER_IS_PLAYING : 0) |
           (page.state.theme == THEME_DARK ? BROWSER_IS_DARK : 0) |
           (page.controls.presentation ? BROWSER_HAS_LESSON : 0);
}

const char *browser_title(void) {
    return answer_with(controls_title(&page.controls));
}

const char *browser_caption(void) {
    const Frame *frame = &page.viewer->app.frame;
    if (page.state.is_blank)
        return "The screen is blank. Press any key.";
    const Slide *slide = &page.state.slide;
    char *text;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    fprintf(stream, "%s. ", frame->title.s);
    for (int i = 0; state_shows_slide(&page.state) && i < slide->paragraph_count; i++)
        fprintf(stream, "%s ", quote_fill(frame, slide->paragraphs[i], &frame->shown->settings).s);
    fprintf(stream, "%s%s%s", frame->shown_question.s, *frame->shown_question.s ? " " : "",
            frame->shown_words.s);
    fclose(stream);
    return answer_with(text_mend(text));
}

const char *browser_failure(void) {
    return page.failure.code ? page.failure.message : "";
}

const char *browser_lesson_name(void) {
    return path_name(page.lesson_name.s);
}

const char *browser_lesson_text(void) {
    return files_kept(&page.files, page.lesson_name.s)->bytes;
}
