// Users' programs in the window's views: their buffers' shapes, and that every view can be read.
#include "support.h"

#include "capture/cache.h"
#include "input/keys.h"
#include "input/mouse.h"
#include "program/capturing.h"

#include <stdlib.h>

#define EXAMPLES TESTS_SOURCE "/../assets/examples/"
#define STRUCTS TESTS_SOURCE "/programs/runtime/structs.cu"
#define CORRECT TESTS_SOURCE "/programs/correct/"
#define MISTAKES TESTS_SOURCE "/programs/mistakes/"

static CaptureCache captures;

static bool goes_on(void *self, const char *doing, double done) {
    (void)self, (void)doing, (void)done;
    return true;
}

static void ignore(void *self, const char *text) {
    (void)self, (void)text;
}

static Frame *draw(Headless *headless, const char *path, const char *options) {
    static State state;
    Error error;
    assert_fine(options_read_line(&state, text_format("\"%s\" %s", path, options).s, ~0U,
                                  (OptionContext){&app_scenes, &captures}, &error),
                error);
    return headless_draw(headless, &state);
}

static void expect(Headless *headless, const char *path, const char *options, const char *words) {
    if (!frame_says(draw(headless, path, options), words))
        fail_msg("%s %s does not say '%s'", path, options, words);
}

TEST(buffers_have_their_names_types_and_rows) {
    expect(*state_, EXAMPLES "matmul.cu", "", "float[48][48]");
    expect(*state_, EXAMPLES "matmul.cu", "--shape B=24x96", "float[24][96]");
    expect(*state_, EXAMPLES "blur.cu", "", "weights");
    expect(*state_, EXAMPLES "blur.cu", "", "float[20][128]");
    expect(*state_, EXAMPLES "reverse.cu", "", "int[256]");
    expect(*state_, STRUCTS, "", "float[4][8]");
    expect(*state_, STRUCTS, "", "bodies.mass");
    expect(*state_, STRUCTS, "", "short[8]");
}

TEST(threads_lie_on_an_output_that_has_a_cell_for_each) {
    assert_false(frame_says(draw(*state_, EXAMPLES "matmul.cu", ""), "Its threads"));
    expect(*state_, EXAMPLES "reverse.cu", "", "Its threads");
}

TEST(launches_compare_by_sectors_and_conflicts) {
    expect(*state_, CORRECT "transpose.cu", "--view compare", "18,432 sectors");
    expect(*state_, CORRECT "transpose.cu", "--view compare --launch 2 --against 3", "15,872");
}

// Clicks the middle of a piece of text, and draws the frame that follows.
static Frame *click_on(Headless *headless, Frame *frame, const char *words) {
    static State state;
    Error error;
    state = *frame->from.state;
    const DrawItem *item = frame->draw.items.items, *end = item + frame->draw.items.count;
    while (item < end && (item->kind != DRAW_TEXT || !strstr(item->text, words)))
        item++;
    assert_true(item < end);
    Point at = box_center(item->box);
    assert_true(
        mouse_click(&state, frame, (Point){at.x * frame->draw.scale, at.y * frame->draw.scale}));
    assert_fine(options_catch_up(&state, (OptionContext){&app_scenes, &captures}, &error), error);
    return headless_draw(headless, &state);
}

TEST(a_click_in_the_streams_view_opens_a_launch) {
    Frame *frame = draw(*state_, MISTAKES "two_streams.cu", "--view streams");
    assert_legible(frame);
    assert_true(frame_says(frame, "stream-race"));
    frame = click_on(*state_, frame, "#2");
    assert_string_equal(frame->title.s, "twice");
    assert_ptr_equal(frame->view->view, &result_view);
}

TEST(unwritten_cells_are_not_shown_as_zeros) {
    expect(*state_, MISTAKES "floor_grid.cu", "", "Nothing has written the 232 cells of c");
}

TEST(every_view_is_legible) {
    static const char *const paths[] = {EXAMPLES "matmul.cu", EXAMPLES "blur.cu",
                                        EXAMPLES "reverse.cu", CORRECT "transpose.cu"};
    static const char *const views[] = {"", "--view step --step 2",
                                        "--view step --by instruction --step last", "--view warp",
                                        "--view compare"};
    static const char *const sizes[] = {"1024x768", "1920x1080", "3840x2160"};
    for (int path = 0; path < COUNT_OF(paths); path++)
        for (int view = 0; view < COUNT_OF(views) - (path + 1 < COUNT_OF(paths)); view++)
            for (int size = 0; size < COUNT_OF(sizes); size++)
                assert_legible(draw(*state_, paths[path],
                                    text_format("%s --resolution %s", views[view], sizes[size]).s));
}

TEST(any_keys_and_clicks_leave_a_legible_frame) {
    static const char *const paths[] = {EXAMPLES "matmul.cu", EXAMPLES "blur.cu", STRUCTS,
                                        CORRECT "transpose.cu"};
    uint32_t seed = 1;
    for (int round = 0; round < 4 * COUNT_OF(paths); round++) {
        State state =
            *draw(*state_, paths[round % COUNT_OF(paths)], "--resolution 1280x720")->from.state;
        for (int i = 0; i < 40; i++) {
            Error error;
            keys_apply(&state, random_key(&seed));
            state.scene = state_program_index(&state);
            assert_fine(options_catch_up(&state, (OptionContext){&app_scenes, &captures}, &error),
                        error);
            Frame *frame = headless_draw(*state_, &state);
            assert_legible(frame);
            Point at = {(float)random_below(&seed, state.width),
                        (float)random_below(&seed, state.height)};
            if (i % 3 == 0)
                mouse_click(&state, frame, at);
            else if (i % 3 == 1)
                mouse_zoom(&state, frame, at, 1.5);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(buffers_have_their_names_types_and_rows),
        cmocka_unit_test(threads_lie_on_an_output_that_has_a_cell_for_each),
        cmocka_unit_test(launches_compare_by_sectors_and_conflicts),
        cmocka_unit_test(a_click_in_the_streams_view_opens_a_launch),
        cmocka_unit_test(unwritten_cells_are_not_shown_as_zeros),
        cmocka_unit_test(every_view_is_legible),
        cmocka_unit_test(any_keys_and_clicks_leave_a_legible_frame),
    };
    setenv("XDG_CACHE_HOME", TESTS_BUILD "/cache", true);
    setenv("ASAN_OPTIONS", "detect_leaks=0", true); // for the programs, which free nothing
    captures = (CaptureCache){program_capture, {goes_on, ignore}};
    int failed = cmocka_run_group_tests(tests, headless_set_up, headless_tear_down);
    capture_cache_free(&captures);
    return failed;
}
