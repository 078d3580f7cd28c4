// Stepping through a block, the comparison, and the faults, as the frames show them.
#include "support/support.h"

#include "analysis/replay/trace.h"
#include "ui/input/keys.h"
#include "ui/input/mouse.h"
#include "ui/queries/check.h"
#include "ui/state/cursor.h"
#include "ui/state/playing.h"
#include "ui/views/cells.h"

#include <stdlib.h>

#define TEXTBOOK "matmul --size 8x12x10 --block 4 --point x=6,y=5"

static uint64_t mix(uint64_t hash, const void *bytes, size_t size) {
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ ((const uint8_t *)bytes)[i]) * 0x100000001b3U;
    return hash;
}

// Of all that is drawn, and of the block's registers and memory.
static uint64_t digest(Headless *headless, State *state) {
    state->notice = (Text){0};
    const Frame *frame = headless_draw(headless, state);
    uint64_t hash = 0;
    for (const DrawItem *item = frame->draw.items.items;
         item < frame->draw.items.items + frame->draw.items.count; item++) {
        hash = mix(hash, &item->box, sizeof item->box);
        if (item->kind == DRAW_TEXT)
            hash = mix(hash, item->text, strlen(item->text));
        else if (item->kind != DRAW_CELLS)
            hash = mix(hash, &item->shape.fill, sizeof(Color));
    }
    SceneState *shown = state_scene(state);
    if (shown->view == &compare_view)
        return hash;
    const Focus *focus = cursor_focus(shown, &shown->settings, headless->app.queries, NULL);
    const SimBlock *block = replay_block(focus->replay);
    const SimRegion *out = focus->instance->regions[plan_output(&focus->instance->run.plan)];
    hash = mix(hash, block->warps[0].banks[0],
               (size_t)block->warp_count * block->launch->linked->register_bytes);
    return mix(mix(hash, block->shared, block->shared_bytes), out->bytes, out->size);
}

static void forwards_and_then_back_gives_the_same_frame(void **headless) {
    enum { STEPS = 12 };
    const char *const kinds[] = {
        "--by phase",  "--by statement",          "--by instruction",
        "--view warp", "--view compare --step 1", "--break no-guard --by statement"};
    uint32_t seed = 1;
    for (int trial = 0; trial < 18; trial++) {
        int m = 1 + random_below(&seed, 40);
        int k = 1 + random_below(&seed, 60);
        int n = 1 + random_below(&seed, 40);
        int tile = 1 + random_below(&seed, 20);
        State state =
            state_of(text_format("matmul --size %dx%dx%d --block %d --kernel %s %s", m, k, n, tile,
                                 trial % 5 ? "tiled" : "naive", kinds[trial % COUNT_OF(kinds)])
                         .s);
        SceneState *shown = state_scene(&state);
        cursor_queue(shown, MOVE_TO_PLACE, (int)((unsigned)random_below(&seed, 1024) << 20),
                     &(Error){0});
        uint64_t seen[STEPS];
        int count = 0;
        for (; count < STEPS && !*state.notice.s; count++) {
            seen[count] = digest(*headless, &state);
            keys_apply(&state, KEY_RIGHT);
            headless_draw(*headless, &state);
        }
        count -= *state.notice.s != '\0';
        State there = state;
        keys_apply(&state, trial % 2 ? KEY_END : KEY_HOME); // so that snapshots are used both ways
        headless_draw(*headless, &state);
        for (state = there; count-- > 0;) {
            keys_apply(&state, KEY_LEFT);
            assert_int_equal(digest(*headless, &state), seen[count]);
        }
    }
}

// At the largest size the inputs are filled in only as they are read.
static void running_sums_are_the_partial_products(void **headless) {
    const char *const launches[] = {"--size 37x53x41 --block 8",
                                    "--size 37x53x41 --block 8x4 --kernel swapped",
                                    "--size 2000x900x2000 --block 5"};
    for (int i = 0; i < COUNT_OF(launches); i++) {
        State state = state_of(text_format("matmul %s --point x=33,y=21", launches[i]).s);
        SceneState *shown = state_scene(&state);
        Scheduler *queries = ((Headless *)*headless)->app.queries;
        Focus *focus;
        while (!(focus = cursor_focus(shown, &shown->settings, queries, NULL)))
            scheduler_work(queries, 100, true);
        int k = shown->settings.size.y;
        int n = shown->settings.size.z;
        int done = 0;
        const float *a = (const float *)focus->instance->regions[0]->bytes;
        const float *b = (const float *)focus->instance->regions[1]->bytes;
        const Outline *outline = replay_outline(focus->replay);
        double sum = 0;
        for (int step = 1; step <= outline->statements.count && done < k; step++) {
            if (!(outline->statements.items[step - 1].does & DOES_MATH))
                continue;
            sum += a[21 * k + done] * b[done * n + 33];
            done++;
            replay_seek(focus->replay, outline_ticks(outline, GRAIN_STATEMENT, step).to);
            Variables variables =
                variables_of(replay_block(focus->replay), cursor_thread(shown).thread);
            const Variable *running = variables_find(&variables, "sum");
            assert_true(element_number(running->shape, running->bits) == sum);
            assert_int_equal(variables_find(&variables, "row")->bits, 21);
        }
        assert_true(done == k && sum > 2 * k);
    }
}

static void steps_say_what_happened(void **headless) {
    assert_says(*headless, TEXTBOOK " --step 4",
                "Phase 2 of 3: 16 threads copy 16 values of A and 16 of B into shared memory");
    assert_says(*headless, TEXTBOOK " --step 4", "as[1][2] ← A[row 5][col 6] = 3");
    assert_says(*headless, TEXTBOOK " --step 4", "16 of 16 wait");
    assert_says(*headless, TEXTBOOK " --step last", "write 16 values of C to global memory");
    assert_says(*headless, TEXTBOOK " --by statement --step 3", "16 threads set row.");
    assert_says(*headless, TEXTBOOK,
                "Thread x=2 y=1 wrote this on line 23, from 12 cells of A and 12 cells of B");
    assert_says(*headless, "matmul --size 3 --block 2 --point x=2,y=1 --step 4", "fill in 5 zeros");
    assert_says(*headless, "matmul --size 3 --block 2 --point x=2,y=1 --step 4",
                "bs[1][0] ← 0, zero fill");
    assert_says(*headless, "matmul --by statement --step 10 --keys=down_right", "64 of 256 wait");
    assert_says(*headless, "matmul --kernel swapped --view warp", "16 sectors, ideal 2");
    assert_says(*headless, "matmul --keys=w_right_right", "no conflict: 1 pass, ideal 1");
    assert_says(*headless, "matmul --keys=c", "read 128×");
    assert_says(*headless, "matmul --keys=c", "loads 16× fewer values");
    assert_says(*headless, "matmul --keys=c_end", "loaded 24,576 values, and the tiled one 1,536");
    assert_says(*headless, "matmul --size 600 --step 2", "global memory, estimated");
    assert_says(*headless, "index --step last", "of out to global memory");
    assert_says(*headless, "color --by statement --step 9", "kernels/hsl.h");
}

static void bugs_show_their_harm(void **headless) {
    assert_says(*headless, "matmul --break floor-grid --size 100", "784 never written");
    assert_says(*headless, "matmul --break floor-grid --size 5 --keys=right",
                "nothing to step through");
    assert_says(*headless, "matmul --break no-guard", "does no harm at this size");
    assert_says(*headless, "matmul --break no-guard --keys=enter_n", "out-of-bounds, an error");
    assert_says(*headless, "matmul --break no-guard --kernel naive --size 8x12x10 --block 4",
                "16 out of bounds");
    assert_says(*headless, "matmul --break early-return --size 3 --block 2 --finding 1",
                "? is unset");
    assert_says(*headless, "matmul --break no-load-barrier --size 4 --block 2",
                "some lanes of a warp");
    assert_says(*headless, "matmul --keys=n", "found nothing wrong");
}

static void every_offered_size_does_harm(void **headless) {
    uint32_t seed = 1;
    for (int trial = 0; trial < 20; trial++) {
        State state = state_of(text_format("matmul --block %d --break %s",
                                           trial < 5 ? 1 : 2 + random_below(&seed, 15),
                                           matmul_scene.bugs[trial % 5].name)
                                   .s);
        Check check;
        Error error;
        CheckJob job = {.simulator = ((Headless *)*headless)->devices.simulator,
                        .settings = settings_harmful(&state_scene(&state)->settings)};
        assert_fine(check_launch(&job, &check, &error), error);
        assert_true(check.outcome.counts[CELL_WRONG] + check.outcome.counts[CELL_UNWRITTEN] > 0);
        check_free(&check);
    }
}

static void a_finding_leads_to_its_step(void **headless) {
    State state = state_of("matmul --break no-use-barrier --size 8x12x10 --block 4 --keys=n");
    headless_draw(*headless, &state);
    SceneState *shown = state_scene(&state);
    const Outline *outline = replay_outline(
        cursor_focus(shown, &shown->settings, ((Headless *)*headless)->app.queries, NULL)->replay);
    assert_int_equal(outline->statements.items[shown->cursor.step - 1].place.line, 15);
    assert_int_equal(outline->statements.items[shown->cursor.step - 1].after.barriers, 1);
}

static void the_timeline_can_be_dragged_and_played(void **headless) {
    State state = state_of(TEXTBOOK " --view step");
    Frame *frame = headless_draw(*headless, &state);
    Point start = box_center(frame->timeline);
    Point at = {frame->timeline.x + 0.8F * frame->timeline.w, 0};
    assert_true(mouse_drag(&state, frame, start, at, (Point){0}));
    assert_true(frame_says(headless_draw(*headless, &state), "step 7 of 8"));
    keys_apply(&state, ' ');
    for (int i = 0; i < 4; i++) {
        headless_draw(*headless, &state);
        state_play(&state, 2000);
    }
    assert_true(frame_says(headless_draw(*headless, &state), "step 8 of 8"));
    assert_false(state.is_playing);
}

static void captions_count_the_threads_that_act(void **headless) {
    assert_says(*headless, "index --view step", "192 threads write 192 values");
}

static void a_tile_is_half_empty_while_one_warp_waits(void **headless) {
    const char *const first_warp =
        "matmul --size 16 --block 8 --point x=0,y=0 --warp-order apart --line 17";
    assert_says(*headless, first_warp, "32 of 64 set");
    assert_says(*headless, first_warp, "32 threads of warp 0 wait at the barrier, for 32 more");
    // In the second phase, half of the tile still has the first phase's values.
    State state = state_of(first_warp);
    for (int i = 0; i < 2; i++)
        assert_true(cursor_queue(state_scene(&state), MOVE_TO_LINE, 17, &(Error){0}));
    assert_true(frame_says(headless_draw(*headless, &state), "32 of 64 new"));
    assert_true(frame_says(headless_draw(*headless, &state), "Phase 2 of 2"));
}

static void blocks_can_be_shown_in_any_order(void **headless) {
    const char *const orders[] = {"ascending", "descending", "scattered"};
    for (int order = 0; order < COUNT_OF(orders); order++) {
        unsigned turns = 0;
        for (int block = 0; block < 6; block++) {
            State state = state_of(text_format("matmul --size 8x12x10 --block 4 --view step "
                                               "--block-order %s --block-idx %d,%d",
                                               orders[order], block % 3, block / 3)
                                       .s);
            Frame *frame = headless_draw(*headless, &state);
            const CellArea *output = frame->areas.items;
            while (output->buffer != plan_output(&frame->run->plan))
                output++;
            int done = 0;
            for (int other = 0; other < 6; other++)
                done +=
                    cells_are_done(frame, output, (Dim3){.x = other % 3 * 4, .y = other / 3 * 4});
            assert_true(order == 2 || done == (order ? 5 - block : block));
            turns |= 1U << done;
        }
        assert_int_equal(turns, 0x3f); // each block has a turn of its own
    }
    assert_says(*headless, "matmul --view step", "The GPU chooses the order of the blocks");
}

static void options_lead_to_a_line_a_thread_and_a_store(void **headless) {
    assert_says(*headless, "matmul --line 19 --block-idx x=2,y=1 --thread-idx 3,4", "row=20");
    assert_says(*headless, "matmul --line 19 --block-idx x=2,y=1 --thread-idx 3,4", "col=35");
    assert_says(*headless, "matmul --line 2", "line 2 does not run in this block");
    assert_says(*headless, "matmul --element C[30][40] --keys=enter", "C[row 30][col 40] ←");
    assert_says(*headless, "matmul --kernel coarsened --by statement --step 4", "={");
}

static void panels_choose_the_cards(void **headless) {
    State state = state_of(TEXTBOOK " --step 4 --panels picture,thread");
    Frame *frame = headless_draw(*headless, &state);
    assert_true(frame_says(frame, "lane 6 of warp 0"));
    assert_false(frame_says(frame, "matmul_tiled.cu") || frame_says(frame, "Values loaded"));
    state = state_of(TEXTBOOK " --step 4 --keys=C_C");
    assert_non_null(strstr(command_of(&state).s, "--panels picture"));
    assert_false(frame_says(headless_draw(*headless, &state), "lane 6 of warp 0"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(forwards_and_then_back_gives_the_same_frame),
        cmocka_unit_test(running_sums_are_the_partial_products),
        cmocka_unit_test(steps_say_what_happened),
        cmocka_unit_test(captions_count_the_threads_that_act),
        cmocka_unit_test(a_tile_is_half_empty_while_one_warp_waits),
        cmocka_unit_test(blocks_can_be_shown_in_any_order),
        cmocka_unit_test(options_lead_to_a_line_a_thread_and_a_store),
        cmocka_unit_test(panels_choose_the_cards),
        cmocka_unit_test(bugs_show_their_harm),
        cmocka_unit_test(every_offered_size_does_harm),
        cmocka_unit_test(a_finding_leads_to_its_step),
        cmocka_unit_test(the_timeline_can_be_dragged_and_played),
    };
    return cmocka_run_group_tests(tests, headless_set_up, headless_tear_down);
}
