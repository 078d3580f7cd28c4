// A program is compiled and run as the window would do it, into one cache of captures that lasts
// for the whole test program. One state is on show at a time, and the clicks and keys go to that.
#include "support/programs.h"

#include "course/captures.h"
#include "ui/input/keys.h"
#include "ui/input/mouse.h"
#include "ui/views/cells.h"

#include <stdlib.h>

static CaptureCache captures;
static State shown;
static const OptionContext context = {.scenes = &app_scenes, .captures = &captures};

static bool goes_on(void *self, const char *doing, double done) {
    (void)self;
    (void)doing;
    (void)done;
    return true;
}

static void ignore(void *self, const char *text) {
    (void)self;
    (void)text;
}

int programs_set_up(void **headless) {
    setenv("XDG_CACHE_HOME", TESTS_BUILD "/cache", true);
    setenv("ASAN_OPTIONS", "detect_leaks=0", true); // for the programs, which free nothing
    captures = (CaptureCache){
        .make = course_capture,
        .listener = {.tell = goes_on, .note = ignore},
        .is_quiet = true,
    };
    return headless_set_up(headless);
}

int programs_tear_down(void **headless) {
    int status = headless_tear_down(headless);
    capture_cache_free(&captures);
    return status;
}

Error program_try(const char *path, const char *options) {
    Error error = {0};
    options_read_line(&shown, text_format("\"%s\" %s", path, options).s, ~0U, context, &error);
    return error;
}

Frame *program_draw(Headless *headless, const char *path, const char *options) {
    Error error = program_try(path, options);
    assert_fine(!error.code, error);
    return program_redraw(headless, &shown);
}

// Drawing makes the moves that were queued, and one of those may ask for another launch.
Frame *program_redraw(Headless *headless, State *state) {
    Frame *frame = NULL;
    for (int i = 0; i < 2; i++) {
        Error error;
        assert_fine(options_catch_up(state, context, &error), error);
        frame = headless_draw(headless, state);
    }
    return frame;
}

Frame *program_click(Headless *headless, const Frame *frame, Box box) {
    Point at = box_center(box);
    assert_true(
        mouse_click(&shown, frame, (Point){at.x * frame->draw.scale, at.y * frame->draw.scale}));
    return program_redraw(headless, &shown);
}

Frame *program_press(Headless *headless, const Frame *frame, int key) {
    assert_ptr_equal(frame->from.state, &shown);
    assert_int_equal(keys_apply(&shown, key), EFFECT_NONE);
    return program_redraw(headless, &shown);
}

void program_says(Headless *headless, const char *path, const char *options, const char *words) {
    const Frame *frame = program_draw(headless, path, options);
    if (!frame_says(frame, words))
        fail_msg("%s %s does not say '%s'; its caption is '%s'", path, options, words,
                 frame->caption.s);
}

Box text_box(const Frame *frame, const char *words) {
    for (int i = 0; i < frame->draw.items.count; i++)
        if (frame->draw.items.items[i].kind == DRAW_TEXT &&
            strstr(frame->draw.items.items[i].text, words))
            return frame->draw.items.items[i].box;
    fail_msg("no text has '%s'", words);
    return (Box){0};
}

Box cell_box(const Frame *frame, const char *array, int64_t index) {
    Box box = {0};
    for (int i = 0; i < frame->areas.count; i++) {
        const CellArea *area = &frame->areas.items[i];
        if (area->array.name && strcmp(area->array.name, array) == 0 &&
            cells_find(area, dim3_at(index, area->array.size), &box))
            return box;
    }
    fail_msg("%s[%d] is not in view", array, (int)index);
    return box;
}
