// What frames say, and that all of it can be read: nothing cut, overlapping, tiny or off the page.
#include "support/support.h"

#include "ui/app/compose.h"
#include "ui/input/keys.h"
#include "ui/input/mouse.h"
#include "ui/views/labels.h"

static void every_scene_is_legible_at_every_resolution(void **headless) {
    // NOLINTBEGIN(bugprone-suspicious-missing-comma)
    const char *const views[] = {
        "index",
        "index --keys=?",
        "index --size 2000x1 --block 512",
        "index --size 1 --block 1",
        "index --size 9x7x5 --block 4x4x2 --colors linear",
        "index --size 1x300 --block 1x1024",
        "matmul",
        "matmul --kernel naive --block 1024x1",
        "matmul --size 3 --block 2",
        "matmul --size 8x12x10 --block 4 --values real",
        "matmul --size 1x900x1 --block 32",
        "matmul --step 2",
        "matmul --size 3 --block 2 --step 3",
        "matmul --size 8x12x10 --block 4 --values real --step 4",
        "matmul --size 1x900x1 --block 32 --step 9",
        "matmul --view warp --block 32",
        "matmul --view warp --kernel swapped --block 32",
        "matmul --view compare",
        "matmul --view compare --size 4 --block 2 --step 2",
        "matmul --view ladder --speeds \"" TESTS_SOURCE "/ui/invented_speeds.json\"",
        "matmul --view sweep --speeds \"" TESTS_SOURCE "/ui/invented_speeds.json\"",
        "matmul --view ladder",
        "matmul --view sweep --size 1",
        "matmul --break no-guard",
        "matmul --break early-return --size 40 --finding 4",
        "matmul --break no-use-barrier",
        "matmul --break floor-grid --size 3",
        "vector --view host --step 2",
        "vector --size 1 --block 1",
        "vector --size 1000000 --block 1024 --step 1",
        "matvec --size 1x3000",
        "matvec --size 3000x1 --step 1",
        "stride --stride 128 --offset 128 --size 5000",
        "stride --stride 32 --block 1024 --size 1024",
        "stride --stride 0 --size 1",
        "transpose --block 3 --size 1x200",
        "transpose --block 8 --size 8 --step 1",
        "reduce --block 1024 --size 600000",
        "reduce --block 32 --size 1 --step 2",
        "histogram --kmer 6 --size 9000 --kernel private",
        "histogram --kmer 6 --kernel private --step 9",
        "gpu --size 1 --block 1",
        "gpu --profile h100 --size 20000",
        "color --step 1",
        "color",
        "color --size 5x3 --block 2x2",
        "color --zoom 30"};
    // NOLINTEND(bugprone-suspicious-missing-comma)
    const char *const screens[] = {"1024x768", "1920x1080", "3840x2160", "1080x1920", "2560x1080"};
    for (int i = 0; i < COUNT_OF(views); i++)
        for (int j = 0; j < COUNT_OF(screens); j++) {
            State state = state_of(text_format("%s --resolution %s", views[i], screens[j]).s);
            assert_legible(headless_draw(*headless, &state));
        }
}

static void every_kernel_is_legible_in_every_view_and_theme(void **headless) {
    const char *const screens[] = {"1024x768", "1920x1080", "3840x2160"};
    const char *const keys[] = {
        "esc", "s_right", "down_right_right_right_right_right", "end", "w", "n", "I", "F", "0"};
    for (int id = 0; id < app_scenes.named_count; id++)
        for (const char *const *kernel = app_scenes.scenes[id]->kernels; *kernel; kernel++)
            for (int i = 0; i < COUNT_OF(keys) - (id > 0); i++) {
                if (i > 0 && id == scene_index(&app_scenes, &gpu_scene) &&
                    kernel > app_scenes.scenes[id]->kernels)
                    break;
                State state = state_of(text_format("%s --kernel %s --keys=%s",
                                                   app_scenes.scenes[id]->name, *kernel, keys[i])
                                           .s);
                for (int j = 0; j < 2 * COUNT_OF(screens); j++) {
                    State sized = state_of(text_format("index --resolution %s", screens[j / 2]).s);
                    state.width = sized.width;
                    state.height = sized.height;
                    state.theme = (ThemeKind)(j % 2);
                    assert_legible(headless_draw(*headless, &state));
                    if (state.width == 1920 && strcmp(keys[i], "F") != 0)
                        assert_numbered(headless_draw(*headless, &state), i == 0);
                }
            }
}

static void a_small_product_keeps_its_numbers_on_a_small_screen(void **headless) {
    const char *const views[] = {"", "--step 4", "--element C[5][6]", "--zoom 1.7"};
    for (int i = 0; i < COUNT_OF(views); i++) {
        State state = state_of(
            text_format("matmul --size 8x12x10 --block 4 --resolution 1024x768 %s", views[i]).s);
        const Frame *frame = headless_draw(*headless, &state);
        int numbers = 0;
        for (const DrawItem *item = frame->draw.items.items;
             item < frame->draw.items.items + frame->draw.items.count; item++)
            numbers += item->kind == DRAW_TEXT && item->type.align == ALIGN_CENTER &&
                       strlen(item->text) == 1;
        assert_true(numbers >= (i < 3 ? 8 * 12 + 12 * 10 : 60));
    }
}

TEST(numbers_are_shortened_but_not_falsified) {
    const struct {
        double number;
        int room;
        const char *text; // NULL if it does not fit
    } cases[] = {{12, 2, "12"},       {123, 2, NULL},       {12.7, 2, "13"},   {3.7, 2, NULL},
                 {0.031, 5, "0.031"}, {0.37, 3, ".37"},     {12345, 3, "12k"}, {1234, 3, "…"},
                 {-1234, 4, "…"},     {1234567, 4, "1.2M"}, {3e30, 4, "3e30"}, {2e-7, 4, "2e-7"},
                 {999999, 4, "1.0M"}};
    for (int i = 0; i < COUNT_OF(cases); i++) {
        CellLabel label = label_number(cases[i].number, 0);
        assert_int_equal(label_shorten(&label, cases[i].room), cases[i].text != NULL);
        if (cases[i].text)
            assert_string_equal(label.text.s, cases[i].text);
    }
}

static void frames_quote_their_runs(void **headless) {
    assert_says(*headless, "index", "31 warps diverge: the right edge cuts through them");
    assert_says(*headless, "index --point x=70,y=21", "element 21*76 + 70 = 1,666");
    assert_says(*headless, "index --point x=70,y=21", "24 of 32 lanes work");
    assert_says(*headless, "index --point x=78,y=0", "idle: col 78 >= width 76");
    assert_says(*headless, "matmul --kernel naive", "kernels/matmul_naive.cu");
    assert_says(*headless, "color --point x=17,y=2", "thread x=1 y=2 of block x=1 y=0");
}

static void the_mouse_finds_the_cell_under_it(void **headless) {
    State state = state_of("index --resolution 960x540");
    Frame *frame = headless_draw(*headless, &state);
    const CellArea *area = &frame->areas.items[0];
    Point at = {(area->x.start + 10.5F * (float)area->x.cell) / 2,
                (area->y.start + 40.5F * (float)area->y.cell) / 2};
    assert_true(mouse_zoom(&state, frame, at, 4));
    assert_true(mouse_click(&state, headless_draw(*headless, &state), at));
    assert_true(dim3_equal(state_scene(&state)->point, (Dim3){10, 40, 0}));
}

static void any_keys_and_clicks_leave_a_legible_frame(void **headless) {
    uint32_t seed = 1;
    for (int round = 0; round < 30; round++) {
        State state = state_of(round % 2 ? "matmul --size 8x12x10 --block 4 --resolution 1024x768"
                                         : "index --size 20x12x3 --resolution 1920x1080");
        state.scenes[scene_index(&app_scenes, &color_scene)].settings.size = (Dim3){48, 27, 1};
        state.scene = round < 10 ? state.scene : (round % app_scenes.named_count);
        for (int i = 0; i < 40; i++) {
            State before = state;
            keys_apply(&state, random_key(&seed));
            if (dim3_volume(state_scene(&state)->settings.size) > 500000)
                state = before;
            Frame *frame = headless_draw(*headless, &state);
            assert_legible(frame);
            Point at = {(float)random_below(&seed, state.width),
                        (float)random_below(&seed, state.height)};
            if (i % 4 == 0)
                mouse_click(&state, frame, at);
            else if (i % 4 == 1)
                mouse_zoom(&state, frame, at, 1.5);
            else if (i % 4 == 2)
                mouse_drag(&state, frame, at, (Point){at.x - 90, at.y + 40}, (Point){-90, 40});
        }
    }
}

static void drawing_a_frame_leaves_the_state_as_it_was(void **headless) {
    State state = state_of("matmul --size 8x12x10 --block 4");
    State before;
    uint32_t seed = 2;
    for (int i = 0; i < 60; i++) {
        keys_apply(&state, "swcnhVWj0"[random_below(&seed, 9)]);
        Frame *frame = headless_draw(*headless, &state);
        memcpy(&before, &state, sizeof state);
        compose_frame(frame, frame->from);
        assert_memory_equal(&before, &state, sizeof state);
    }
}

// With no time to wait, each update does one slice of the work.
static void work_in_slices_gives_the_same_frames(void **headless) {
#ifdef __SANITIZE_THREAD__ // which cannot follow a switch of stacks
    skip();
#endif
    Headless *threaded = *headless;
    App sliced = app_open(&threaded->devices, threaded->app.fonts, WORKER_SLICES);
    const char *const views[] = {"matmul --size 300", "matmul --view compare", "reduce --step 3",
                                 "matmul --break no-guard --size 40"};
    int most_updates = 0;
    for (int i = 0; i < COUNT_OF(views); i++) {
        State state = state_of(views[i]);
        State same = state;
        Error error;
        int updates = 0;
        do {
            assert_fine(app_update(&sliced, &state, "Simulator · on the CPU (sim)",
                                   (AppWait){.picture_seconds = 0.001, .query_seconds = 0.001},
                                   &error),
                        error);
            updates++;
        } while (app_is_busy(&sliced));
        most_updates = MAX(most_updates, updates);
        const Frame *wanted = headless_draw(threaded, &same);
        assert_string_equal(sliced.frame.caption.s, wanted->caption.s);
        assert_int_equal(sliced.frame.draw.items.count, wanted->draw.items.count);
    }
    assert_true(most_updates > 2);
    app_close(&sliced);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_scene_is_legible_at_every_resolution),
        cmocka_unit_test(every_kernel_is_legible_in_every_view_and_theme),
        cmocka_unit_test(a_small_product_keeps_its_numbers_on_a_small_screen),
        cmocka_unit_test(numbers_are_shortened_but_not_falsified),
        cmocka_unit_test(frames_quote_their_runs),
        cmocka_unit_test(drawing_a_frame_leaves_the_state_as_it_was),
        cmocka_unit_test(work_in_slices_gives_the_same_frames),
        cmocka_unit_test(the_mouse_finds_the_cell_under_it),
        cmocka_unit_test(any_keys_and_clicks_leave_a_legible_frame),
    };
    return cmocka_run_group_tests(tests, headless_set_up, headless_tear_down);
}
