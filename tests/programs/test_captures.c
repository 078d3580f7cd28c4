// Users' programs in the window's views: their buffers' shapes, and that every view can be read.
#include "support/programs.h"

#include "ui/input/keys.h"
#include "ui/input/mouse.h"

#define STRUCTS TESTS_SOURCE "/programs/runtime/structs.cu"
#define CORRECT TESTS_SOURCE "/programs/correct/"
#define MISTAKES TESTS_SOURCE "/programs/mistakes/"

TEST(buffers_have_their_names_types_and_rows) {
    program_says(*state_, EXAMPLES "matmul.cu", "", "float[48][48]");
    program_says(*state_, EXAMPLES "matmul.cu", "--shape B=24x96", "float[24][96]");
    program_says(*state_, EXAMPLES "blur.cu", "", "weights");
    program_says(*state_, EXAMPLES "blur.cu", "", "float[20][128]");
    program_says(*state_, EXAMPLES "reverse.cu", "", "int[256]");
    program_says(*state_, STRUCTS, "", "float[4][8]");
    program_says(*state_, STRUCTS, "", "bodies.mass");
    program_says(*state_, STRUCTS, "", "short[8]");
}

TEST(threads_lie_on_an_output_that_has_a_cell_for_each) {
    assert_false(frame_says(program_draw(*state_, EXAMPLES "matmul.cu", ""), "Its threads"));
    program_says(*state_, EXAMPLES "reverse.cu", "", "Its threads");
}

TEST(launches_compare_by_sectors_and_conflicts) {
    program_says(*state_, CORRECT "transpose.cu", "--view compare", "18,432 sectors");
    program_says(*state_, CORRECT "transpose.cu", "--view compare --launch 2 --against 3",
                 "15,872");
}

TEST(a_click_in_the_streams_view_opens_a_launch) {
    Frame *frame = program_draw(*state_, MISTAKES "two_streams.cu", "--view streams");
    assert_legible(frame);
    assert_true(frame_says(frame, "stream-race"));
    frame = program_click(*state_, frame, text_box(frame, "#2"));
    assert_string_equal(frame->title.s, "twice");
    assert_ptr_equal(frame->shown->view, &result_view);
}

TEST(unwritten_cells_are_not_shown_as_zeros) {
    program_says(*state_, MISTAKES "floor_grid.cu", "", "Nothing has written the 232 cells of c");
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
                assert_legible(
                    program_draw(*state_, paths[path],
                                 text_format("%s --resolution %s", views[view], sizes[size]).s));
}

TEST(any_keys_and_clicks_leave_a_legible_frame) {
    static const char *const paths[] = {EXAMPLES "matmul.cu", EXAMPLES "blur.cu", STRUCTS,
                                        CORRECT "transpose.cu"};
    uint32_t seed = 1;
    for (int round = 0; round < 4 * COUNT_OF(paths); round++) {
        State state =
            *program_draw(*state_, paths[round % COUNT_OF(paths)], "--resolution 1280x720")
                 ->from.state;
        for (int i = 0; i < 40; i++) {
            keys_apply(&state, random_key(&seed));
            state.scene = state_program_index(&state);
            Frame *frame = program_redraw(*state_, &state);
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
    return cmocka_run_group_tests(tests, programs_set_up, programs_tear_down);
}
