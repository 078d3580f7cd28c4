// Reading options, each limit from both sides, and the title that reproduces a view.
#include "support/support.h"

#include "ui/input/keys.h"

static ErrorCode code_of(const char *typed) {
    State parsed;
    Error error;
    return parse_state(&parsed, typed, &error) ? ERROR_NONE : error.code;
}

TEST(sides_may_be_typed_in_several_ways) {
    const char *const ways[] = {"16x8", "16X8", "16,8", "16×8", "16*8", "_16_x_8_", "16x8x1"};
    for (int i = 0; i < COUNT_OF(ways); i++) {
        State state = state_of(text_format("index --block=%s", ways[i]).s);
        assert_true(dim3_equal(state_scene(&state)->settings.block, (Dim3){16, 8, 1}));
    }
}

TEST(what_is_no_size_is_refused) {
    const char *const typos[] = {"", "x", "4x", "0", "-4", "4x0", "1.5", "1,024", "2x2x2x2", "4y4"};
    for (int i = 0; i < COUNT_OF(typos); i++)
        assert_int_equal(code_of(text_format("index --size=%s", typos[i]).s), ERROR_BAD_VALUE);
}

TEST(each_limit_holds_from_both_sides) {
    const char *const pairs[][2] = {
        {"index --block 1024", "index --block 1025"},
        {"index --block 1x1x64", "index --block 1x1x65"},
        {"index --size 8192x4096", "index --size 8192x4097"},
        {"index --size 1x65535 --block 1", "index --size 1x65536 --block 1"},
        {"index --size 524288x1 --block 1x1024", "index --size 524289x1 --block 1x1024"},
        {"vector --size 33554432", "vector --size 33554433"},
        {"stride --kernel shared --size 1024 --block 1024 --stride 12 --offset 11",
         "stride --kernel shared --size 1024 --block 1024 --stride 12 --offset 12"},
        {"reduce --size 67108864 --incx 2", "reduce --size 67108864 --incx 3"},
        {"gpu --size 20000", "gpu --size 20001"},
        {"matmul --block 32", "matmul --block 33"},
        {"matmul --size 16384", "matmul --size 1x16385x1"},
        {"color --resolution 320x240", "color --resolution 319x240"},
        {"color --resolution 8192x8192", "color --resolution 8192x8193"},
        {"index --block 1", "index --block 2147483647x2147483647x2147483647"},
        {"index --size 1", "index --size 2147483648"},
    };
    for (int i = 0; i < COUNT_OF(pairs); i++) {
        assert_int_equal(code_of(pairs[i][0]), ERROR_NONE);
        assert_int_equal(code_of(pairs[i][1]), ERROR_OVER_LIMIT);
    }
}

TEST(what_a_scene_cannot_take_is_refused) {
    assert_int_equal(code_of("matmul --block 16x8"), ERROR_NOT_APPLICABLE);
    assert_int_equal(code_of("matmul --block 16x8 --kernel naive"), ERROR_NONE);
    assert_int_equal(code_of("color --block 4x4x4"), ERROR_NOT_APPLICABLE);
    assert_int_equal(code_of("index --values real"), ERROR_NOT_APPLICABLE);
    assert_int_equal(code_of("index --kernel tiled"), ERROR_UNKNOWN_NAME);
    assert_int_equal(code_of("vector --stride 2"), ERROR_NOT_APPLICABLE);
    assert_int_equal(code_of("stride --incx 2"), ERROR_NOT_APPLICABLE);
    assert_int_equal(code_of("vector --block 8x8"), ERROR_NOT_APPLICABLE);
    assert_int_equal(code_of("vector --size 8x8"), ERROR_BAD_VALUE);
    assert_int_equal(code_of("matvec --view host"), ERROR_NOT_APPLICABLE);
    assert_int_equal(code_of("matvec --view compare"), ERROR_NOT_APPLICABLE);
    assert_int_equal(code_of("matvec --kernel row-per-warp --block 48"), ERROR_NOT_APPLICABLE);
    assert_int_equal(code_of("reduce --block 96"), ERROR_NOT_APPLICABLE);
    assert_int_equal(code_of("reduce --incx 0"), ERROR_BAD_VALUE);
    assert_int_equal(code_of("histogram --size 2 --kmer 3"), ERROR_BAD_VALUE);
    assert_int_equal(code_of("gpu --kernel reduce-shuffle --block 48"), ERROR_NOT_APPLICABLE);
    assert_int_equal(code_of("gpu --profile gtx"), ERROR_UNKNOWN_NAME);
    assert_int_equal(code_of("index --keys=q"), ERROR_NOT_APPLICABLE);
    assert_int_equal(code_of("index --point x=80,y=0"), ERROR_BAD_VALUE);
    assert_int_equal(code_of("index --zoom nan"), ERROR_BAD_VALUE);
}

// Returns a value that a plain option takes, and that is not its default.
static Text unusual_value(const PlainOption *plain, const Settings *settings) {
    if (plain->kind == PLAIN_CHOICE)
        return text_format("%s", (plain->names_for ? plain->names_for(settings) : plain->names)[1]);
    return text_format(plain->kind == PLAIN_FLAG ? "on" : "2");
}

TEST(each_plain_option_is_stored_and_written_back) {
    int count = 0;
    for (int i = 0; i < options_count(); i++) {
        const PlainOption *plain = &options_table()[i].plain;
        if (plain->kind == PLAIN_NONE)
            continue;

        Request request = {.state = state_of("index --size 64x64x8")};
        assert_string_equal(plain_write(plain, &request.state).s, "");

        Request before;
        memcpy(&before, &request, sizeof request);
        Text value = unusual_value(plain, &state_shown(&request.state)->settings);
        Error error;
        assert_fine(plain_read(plain, &request, value.s, &error), error);
        assert_memory_not_equal(&before, &request, sizeof request);

        bool is_in_state =
            plain->member.holder == HOLDER_STATE || plain->member.holder == HOLDER_SCENE;
        assert_string_equal(plain_write(plain, &request.state).s, is_in_state ? value.s : "");
        count++;
    }
    assert_true(count > 0);
}

TEST(a_plain_option_holds_its_range_from_both_sides) {
    const char *const pairs[][2] = {
        {"--page 1", "--page 0"},
        {"--page 1000000", "--page 1000001"},
        {"--page 2", "--page 2.5"},
        {"--seconds 0.01", "--seconds 0.009"},
        {"--seconds 3600", "--seconds 3601"},
        {"--zoom 1", "--zoom 0.9"},
        {"index --size 8x8x4 --layer 3", "index --size 8x8x4 --layer 4"},
    };
    for (int i = 0; i < COUNT_OF(pairs); i++) {
        assert_int_equal(code_of(pairs[i][0]), ERROR_NONE);
        assert_int_equal(code_of(pairs[i][1]), ERROR_BAD_VALUE);
    }
}

TEST(a_refused_key_says_why_and_changes_nothing) {
    State state = state_of("matmul --block 32");
    Text before = command_of(&state);
    assert_int_equal(keys_apply(&state, '+'), EFFECT_REFUSED);
    assert_non_null(strstr(state.notice.s, "4,096 threads"));
    assert_string_equal(command_of(&state).s, before.s);
    assert_int_equal(keys_apply(&state, KEY_ESCAPE), EFFECT_NONE);
    assert_string_equal(state.notice.s, "");
}

TEST(the_title_reads_back_as_itself_after_any_keys) {
    uint32_t seed = 1;
    State state = state_default(&app_scenes);
    for (int i = 0; i < 5000; i++) {
        keys_apply(&state, random_key(&seed));
        Text title = command_of(&state);
        State again = state_of(title.s + strlen("warpglass "));
        assert_string_equal(command_of(&again).s, title.s);
        Settings was = settings_at_time_zero(&state_scene(&state)->settings);
        Settings is = settings_at_time_zero(&state_scene(&again)->settings);
        assert_true(settings_equal(&was, &is));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sides_may_be_typed_in_several_ways),
        cmocka_unit_test(what_is_no_size_is_refused),
        cmocka_unit_test(each_limit_holds_from_both_sides),
        cmocka_unit_test(what_a_scene_cannot_take_is_refused),
        cmocka_unit_test(each_plain_option_is_stored_and_written_back),
        cmocka_unit_test(a_plain_option_holds_its_range_from_both_sides),
        cmocka_unit_test(a_refused_key_says_why_and_changes_nothing),
        cmocka_unit_test(the_title_reads_back_as_itself_after_any_keys),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
