// What the base promises: text that stays whole, values as people type them, packets that may be
// too short, files that are written whole or not at all, and jobs that can be cancelled.
#include "support/support.h"

#include "base/bundle.h"
#include "base/half.h"
#include "base/input.h"
#include "base/output.h"
#include "base/path.h"
#include "base/process.h"
#include "base/values.h"
#include "base/worker.h"

#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

TEST(long_text_is_cut_at_a_whole_character) {
    // Each lead moves the cut to another byte of the three that a euro sign has.
    for (int lead = 0; lead < 3; lead++) {
        Text text = text_format("%.*s", lead, "ab");
        for (size_t i = 0; i < sizeof text.s; i++)
            text_append(&text, "€");
        assert_true(text_is_utf8(text.s, strlen(text.s)));
        assert_string_equal(text.s + strlen(text.s) - strlen("…"), "…");
    }
}

TEST(mending_replaces_only_what_cannot_be_shown) {
    char text[] = "é\t\xff\x1b\n\xe2\x82";
    assert_string_equal(text_mend(text), "é\t??\n??");
}

TEST(numbers_are_written_for_people) {
    assert_string_equal(text_count(1234567).s, "1,234,567");
    assert_string_equal(text_bytes(1536).s, "1.50 KiB");
    assert_string_equal(text_seconds(0.09996).s, "100 ms");
    assert_string_equal(text_seconds(600).s, "10 min");
    assert_string_equal(text_value(3.14159).s, "3.142");
    assert_string_equal(text_value(20000001).s, "20000001");
}

static ErrorCode refusal_of_sides(const char *text) {
    Error error = {0};
    assert_int_equal(values_sides(text, &(Dim3){0}, &error), 0);
    return error.code;
}

TEST(sides_are_read_as_people_type_them) {
    static const char *const spellings[] = {"16x8", "16X8", "16,8", "16×8", " 16 * 8 "};
    for (int i = 0; i < COUNT_OF(spellings); i++) {
        Dim3 sides;
        assert_int_equal(values_sides(spellings[i], &sides, &(Error){0}), 2);
        assert_true(dim3_equal(sides, (Dim3){16, 8, 1}));
    }

    static const char *const mistakes[] = {"", "0", "16x", "1x2x3x4", "1,024", "1,200x8", "8y"};
    for (int i = 0; i < COUNT_OF(mistakes); i++)
        assert_int_equal(refusal_of_sides(mistakes[i]), ERROR_BAD_VALUE);
    assert_int_equal(values_sides("2147483647", &(Dim3){0}, &(Error){0}), 1);
    assert_int_equal(refusal_of_sides("2147483648"), ERROR_OVER_LIMIT);
}

TEST(ranges_and_named_numbers_are_checked) {
    Error error;
    int first;
    int last;
    assert_fine(values_range("3-9", 9, &first, &last, &error), error);
    assert_true(first == 3 && last == 9);
    assert_false(values_range("3-10", 9, &first, &last, &error));
    assert_false(values_range("4-3", 9, &first, &last, &error));

    double numbers[2] = {0};
    assert_fine(values_named("Y=2.5, x=-1", "xy", numbers, &error), error);
    assert_true(numbers[0] == -1 && numbers[1] == 2.5);
    assert_false(values_named("z=1", "xy", numbers, &error));
    assert_false(values_named("x=nan", "xy", numbers, &error));
}

TEST(quotes_keep_a_word_together) {
    char line[] = "  one \"two \\\"2\\\"\" \"\" ";
    char *rest = line;
    assert_string_equal(words_split(&rest), "one");
    assert_string_equal(words_split(&rest), "two \"2\"");
    assert_string_equal(words_split(&rest), "");
    assert_null(words_split(&rest));
}

TEST(sixteen_bit_floats_round_to_the_nearest_even) {
    for (unsigned bits = 0; bits <= UINT16_MAX; bits++) {
        if (!isnan(half_to_float(bits)))
            assert_int_equal(half_from_float(half_to_float(bits)), bits);
        if (!isnan(bfloat_to_float(bits)))
            assert_int_equal(bfloat_from_float(bfloat_to_float(bits)), bits);
    }
    assert_true(half_to_float(half_from_float(2049)) == 2048);
    assert_true(half_to_float(half_from_float(2051)) == 2052);
    assert_true(half_to_float(half_from_float(65519)) == 65504);
    assert_int_equal(half_from_float(65520), HALF_INFINITY);
}

TEST(a_packet_gives_zeros_for_what_it_lacks) {
    Packet packet = {0};
    uint16_t narrow = 7;
    PACKET_PUT(&packet, narrow);

    uint32_t wide = 1;
    PACKET_TAKE(&packet, wide);
    assert_int_equal(wide, 0);
    assert_null(packet_skip(&packet, sizeof narrow + 1));
    assert_non_null(packet_skip(&packet, sizeof narrow));
    free(packet.bytes);
}

TEST(half_a_packet_is_not_received) {
    int ends[2];
    assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);
    Packet sent = {.kind = 3, .bytes = (uint8_t *)"abc", .size = 3};
    const uint64_t header_alone[] = {sent.kind, sent.size};
    assert_true(packet_send(&sent, ends[0]));
    assert_int_equal(write(ends[0], header_alone, sizeof header_alone), sizeof header_alone);
    close(ends[0]);

    Packet received;
    assert_true(packet_receive(&received, ends[1]));
    assert_int_equal(received.kind, sent.kind);
    assert_memory_equal(received.bytes, sent.bytes, sent.size);
    free(received.bytes);
    assert_false(packet_receive(&received, ends[1]));
    assert_null(received.bytes);
    close(ends[1]);
}

TEST(unpacking_notices_a_cut_at_any_byte) {
    Bundle bundle = {0};
    bundle_add_text(&bundle, "a.txt", "old");
    bundle_add_text(&bundle, "a.txt", "new");
    Packet whole = {0};
    bundle_transfer(&(Transfer){.packet = &whole}, &bundle);
    bundle_free(&bundle);

    for (size_t size = 0; size <= whole.size; size++) {
        Packet part = {.bytes = whole.bytes, .size = size};
        Transfer unpacking = {.packet = &part, .is_taking = true};
        bundle_transfer(&unpacking, &bundle);
        assert_int_equal(unpacking.is_cut_short, size < whole.size);
        if (size == whole.size)
            assert_string_equal(bundle_find(&bundle, "a.txt")->bytes, "new");
        bundle_free(&bundle);
    }
    free(whole.bytes);
}

static bool write_text(FILE *stream, const void *text) {
    return fputs(text, stream) >= 0;
}

static bool write_and_fail(FILE *stream, const void *text) {
    write_text(stream, text);
    return false;
}

TEST(a_failed_write_leaves_the_old_file) {
    Path folder = path_format("test_base.XXXXXX");
    assert_non_null(mkdtemp(folder.s));
    Path path = path_format("%s/inner/file", folder.s);
    Error error;
    assert_false(output_check(path.s, &error));
    assert_int_equal(error.code, ERROR_BAD_PATH);

    output_make_folders(path.s);
    assert_fine(output_write(path.s, write_text, "old", &error), error);
    assert_false(output_write(path.s, write_and_fail, "new", &error));
    assert_int_equal(error.code, ERROR_WRITE);
    char *kept = input_read(path.s, NULL);
    assert_string_equal(kept, "old");
    free(kept);

    // The folder can only be removed if no draft was left in it.
    unlink(path.s);
    assert_int_equal(rmdir(path_format("%s/inner", folder.s).s), 0);
    rmdir(folder.s);
}

TEST(a_program_gets_its_words_with_no_shell) {
    Words words = {0};
    WORDS_ADD(&words, "echo", "$HOME *");
    char *output = process_output(&words);
    assert_string_equal(output, "$HOME *\n");
    free(output);
    free(words.items);
}

static void run_until_cancelled(void *has_ended, Cancel *cancel) {
    while (!cancel_poll(cancel))
        continue;
    *(bool *)has_ended = true;
}

TEST(a_job_runs_until_it_is_cancelled) {
    const double patience_seconds = 60;
    for (WorkerKind kind = WORKER_THREAD; kind <= WORKER_SLICES; kind++) {
        Worker *worker = worker_open(kind);
        bool has_ended = false;
        worker_start(worker, run_until_cancelled, &has_ended);
        assert_false(worker_wait(worker, 0));

        worker_cancel(worker);
        assert_true(worker_wait(worker, patience_seconds));
        assert_true(has_ended);
        worker_close(worker);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(long_text_is_cut_at_a_whole_character),
        cmocka_unit_test(mending_replaces_only_what_cannot_be_shown),
        cmocka_unit_test(numbers_are_written_for_people),
        cmocka_unit_test(sides_are_read_as_people_type_them),
        cmocka_unit_test(ranges_and_named_numbers_are_checked),
        cmocka_unit_test(quotes_keep_a_word_together),
        cmocka_unit_test(sixteen_bit_floats_round_to_the_nearest_even),
        cmocka_unit_test(a_packet_gives_zeros_for_what_it_lacks),
        cmocka_unit_test(half_a_packet_is_not_received),
        cmocka_unit_test(unpacking_notices_a_cut_at_any_byte),
        cmocka_unit_test(a_failed_write_leaves_the_old_file),
        cmocka_unit_test(a_program_gets_its_words_with_no_shell),
        cmocka_unit_test(a_job_runs_until_it_is_cancelled),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
