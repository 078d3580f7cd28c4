// Tests stepping through a block, the comparison, and the faults, as the frames show them. It also
// tests where the replay says that the elements of shared memory came from.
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

// Adds some bytes to an FNV-1a hash.
static uint64_t mix(uint64_t hash, const void *bytes, size_t size) {
    const uint64_t prime = 0x100000001b3U;
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ ((const uint8_t *)bytes)[i]) * prime;
    return hash;
}

// Returns the block that is being stepped through, once its replay is ready.
static Focus *focus_of(Headless *headless, State *state) {
    SceneState *scene = state_scene(state);
    Scheduler *queries = headless->app.queries;
    while (!cursor_focus(scene, &scene->settings, queries, NULL))
        scheduler_work(queries, 100, true);
    return cursor_focus(scene, &scene->settings, queries, NULL);
}

// Returns a hash of all that is drawn, and of the block's registers and memory.
static uint64_t digest(Headless *headless, State *state) {
    state->notice = (Text){0};
    const Frame *frame = headless_draw(headless, state);
    uint64_t hash = 0;
    for (int i = 0; i < frame->draw.items.count; i++) {
        const DrawItem *item = &frame->draw.items.items[i];
        hash = mix(hash, &item->box, sizeof item->box);
        if (item->kind == DRAW_TEXT)
            hash = mix(hash, item->text, strlen(item->text));
        else if (item->kind != DRAW_CELLS)
            hash = mix(hash, &item->shape.fill, sizeof(Color));
    }
    if (state_scene(state)->view == &compare_view)
        return hash;

    const Focus *focus = focus_of(headless, state);
    const SimBlock *block = replay_block(focus->replay);
    const SimRegion *out = focus->instance->regions[plan_output(&focus->instance->run.plan)];
    hash = mix(hash, block->warps[0].banks[SIM_BANK_REGISTERS],
               (size_t)block->warp_count * block->launch->linked->register_bytes);
    hash = mix(hash, block->shared, block->shared_bytes);
    return mix(hash, out->bytes, out->size);
}

// Takes some steps forwards, jumps far away with a key, and then takes the same steps backwards.
static void assert_steps_can_be_retraced(Headless *headless, State state, int jump_key) {
    enum { MOST_STEPS = 12 };
    uint64_t digests[MOST_STEPS];
    int count = 0;
    while (count < MOST_STEPS) {
        digests[count] = digest(headless, &state);
        keys_apply(&state, KEY_RIGHT);
        headless_draw(headless, &state);
        if (*state.notice.s) // The notice says that there is no further step.
            break;
        count++;
    }

    State far_away = state;
    keys_apply(&far_away, jump_key);
    headless_draw(headless, &far_away);

    for (int step = count - 1; step >= 0; step--) {
        keys_apply(&state, KEY_LEFT);
        assert_int_equal(digest(headless, &state), digests[step]);
    }
}

static void forwards_and_then_back_gives_the_same_frame(void **headless) {
    const char *const kinds[] = {
        "--by phase",  "--by statement",          "--by instruction",
        "--view warp", "--view compare --step 1", "--break no-guard --by statement"};
    uint32_t seed = 1;
    for (int trial = 0; trial < 3 * COUNT_OF(kinds); trial++) {
        int m = 1 + random_below(&seed, 40);
        int k = 1 + random_below(&seed, 60);
        int n = 1 + random_below(&seed, 40);
        int tile = 1 + random_below(&seed, 20);
        Text command =
            text_format("matmul --size %dx%dx%d --block %d --kernel %s %s", m, k, n, tile,
                        trial % 5 ? "tiled" : "naive", kinds[trial % COUNT_OF(kinds)]);
        State state = state_of(command.s);

        int random_place = (int)((unsigned)random_below(&seed, 1024) << 20);
        cursor_queue(state_scene(&state), MOVE_TO_PLACE, random_place, &(Error){0});
        // The jumps go both ways, so that the log of writes is both undone and redone.
        assert_steps_can_be_retraced(*headless, state, trial % 2 ? KEY_END : KEY_HOME);
    }
}

// Checks `sum` after each multiply-add, in the thread that computes one cell of the product.
static void assert_partial_products(Headless *headless, const char *launch, int row, int col) {
    State state = state_of(text_format("matmul %s --point x=%d,y=%d", launch, col, row).s);
    SceneState *scene = state_scene(&state);
    Focus *focus = focus_of(headless, &state);
    const Outline *outline = replay_outline(focus->replay);
    int k = scene->settings.size.y;
    int n = scene->settings.size.z;
    const float *a = (const float *)focus->instance->regions[0]->bytes;
    const float *b = (const float *)focus->instance->regions[1]->bytes;

    double sum = 0;
    int done = 0;
    for (int step = 1; step <= outline->statements.count && done < k; step++) {
        if (!(outline->statements.items[step - 1].does & DOES_MATH))
            continue;
        sum += a[row * k + done] * b[done * n + col];
        done++;

        replay_seek(focus->replay, outline_ticks(outline, GRAIN_STATEMENT, step).to);
        Variables variables =
            variables_of(replay_block(focus->replay), cursor_thread(scene).thread);
        const Variable *running = variables_find(&variables, "sum");
        assert_true(element_number(running->shape, running->bits) == sum);
        assert_int_equal(variables_find(&variables, "row")->bits, row);
    }
    assert_true(done == k && sum > 2 * k);
}

static void running_sums_are_the_partial_products(void **headless) {
    assert_partial_products(*headless, "--size 37x53x41 --block 8", 21, 33);
    assert_partial_products(*headless, "--size 37x53x41 --block 8x4 --kernel swapped", 21, 33);
    // At this size the inputs are filled in only as they are read.
    assert_partial_products(*headless, "--size 2000x900x2000 --block 5", 21, 33);
}

// One thread fills tile[] from in[], in which every element is 7. So values cannot tell the
// origins. The loop between the loads and the stores is long enough for several snapshots.
static const char origins_ptx[] =
    ".version 8.0\n.target sm_80\n.address_size 64\n"
    ".func (.param .b32 result) same(.param .b32 given) {\n"
    "  .reg .b32 v; ld.param.b32 v, [given]; st.param.b32 [result], v; ret;\n"
    "}\n"
    ".visible .entry fill(.param .u64 in) {\n"
    "  .shared .align 4 .b8 tile[40]; .local .align 4 .b8 kept[8];\n"
    "  .reg .b64 p; .reg .b32 v<10>, i; .reg .b16 low, high; .reg .pred more;\n"
    "  ld.param.u64 p, [in];\n"
    "  ld.global.v2.b32 {v0, v1}, [p]; ld.global.v2.b32 {v2, v3}, [p+8];\n"
    "  ld.global.b32 v4, [p+16];\n"
    "  st.local.b32 [kept+4], v2;\n"
    "  mov.b32 i, 0;\n"
    "again: add.s32 i, i, 1; setp.lt.s32 more, i, 3000; @more bra again;\n"
    "  st.shared.b32 [tile], v1;\n"
    "  st.shared.b32 [tile+4], v0;\n"
    "  st.shared.b32 [tile+8], v0;\n"
    "  ld.local.b32 v5, [kept+4]; st.shared.b32 [tile+12], v5;\n"
    "  { .param .b32 a; .param .b32 r; st.param.b32 [a], v3; call.uni (r), same, (a);\n"
    "    ld.param.b32 v6, [r]; }\n"
    "  mov.b32 {low, high}, v6; mov.b32 v6, {low, high}; st.shared.b32 [tile+16], v6;\n"
    "  max.s32 v7, v3, 0; st.shared.b32 [tile+20], v7;\n"
    "  sub.s32 v8, v0, v1; st.shared.b32 [tile+24], v8;\n"
    "  mov.b32 v9, 0; st.shared.b32 [tile+28], v9;\n"
    "  st.shared.b32 [tile+32], v4;\n"
    "  mov.b32 v0, v3; ret;\n"
    "}\n";

static void assert_origins_of_tile(const Replay *replay) {
    static const struct {
        OriginKind kind;
        uint32_t element; // of in[], for a copy
    } wanted[] = {
        {ORIGIN_COPY, 1},      // It is stored before a value that was loaded earlier.
        {ORIGIN_COPY, 0},      // That earlier value comes next.
        {ORIGIN_COPY, 0},      // It is stored a second time.
        {ORIGIN_COPY, 2},      // It goes through local memory.
        {ORIGIN_COPY, 3},      // It goes through a call, and is split and joined.
        {ORIGIN_COMPUTED, 0},  // max(7, 0) only equals its input.
        {ORIGIN_COMPUTED, 0},  // 7 - 7 is not zero fill.
        {ORIGIN_ZERO_FILL, 0}, // A constant zero is.
        {ORIGIN_STRAY, 0},     // in[4] is out of bounds.
        {ORIGIN_NONE, 0},
    };
    const SimRegion *tile = &replay_shared(replay)->list[0].region;
    for (int i = 0; i < COUNT_OF(wanted); i++) {
        Origin origin = origins_at(replay_origins(replay), tile, (uint32_t)i * sizeof(int32_t));
        assert_int_equal(origin.kind, wanted[i].kind);
        if (origin.kind == ORIGIN_COPY) {
            assert_string_equal(origin.region->name, "in");
            assert_int_equal(origin.offset, wanted[i].element * sizeof(int32_t));
        }
    }
}

TEST(origins_follow_copies_and_not_equal_values) {
    const int32_t sevens[] = {7, 7, 7, 7};
    Bench bench = bench_open(origins_ptx);
    uint64_t in = bench_alloc(&bench, "in", sizeof sevens);
    memcpy(bench_bytes(&bench, in), sevens, sizeof sevens);
    SimKernel *linked = bench_link(&bench, "fill", SIM_FASTEST_CODE);
    SimLaunch launch = {
        .linked = linked,
        .memory = bench.memory,
        .grid = {1, 1, 1},
        .block = {1, 1, 1},
        .params = &in,
    };
    Error error;
    Replay *replay = replay_open(&launch, 0, WARPS_TOGETHER, &error);
    assert_fine(replay, error);
    assert_origins_of_tile(replay);

    // A snapshot from within the loop must bring back what the registers were copies of.
    int ticks = replay_outline(replay)->ticks;
    replay_seek(replay, ticks / 2);
    const SimRegion *tile = &replay_shared(replay)->list[0].region;
    assert_int_equal(origins_at(replay_origins(replay), tile, 0).kind, ORIGIN_NONE);
    replay_seek(replay, ticks);
    assert_origins_of_tile(replay);

    replay_close(replay);
    sim_kernel_free(linked);
    bench_close(&bench);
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
    enum { BUGS = 5 };
    uint32_t seed = 1;
    for (int trial = 0; trial < 4 * BUGS; trial++) {
        // Each bug is tried with a block of one thread, and then with random blocks.
        int side = trial < BUGS ? 1 : 2 + random_below(&seed, 15);
        const char *bug = matmul_scene.bugs[trial % BUGS].name;
        State state = state_of(text_format("matmul --block %d --break %s", side, bug).s);

        Check check;
        Error error;
        CheckJob job = {
            .simulator = ((Headless *)*headless)->devices.simulator,
            .settings = settings_harmful(&state_scene(&state)->settings),
        };
        assert_fine(check_launch(&job, &check, &error), error);
        assert_true(check.outcome.counts[CELL_WRONG] + check.outcome.counts[CELL_UNWRITTEN] > 0);
        check_free(&check);
    }
}

static void a_finding_leads_to_its_step(void **headless) {
    State state = state_of("matmul --break no-use-barrier --size 8x12x10 --block 4 --keys=n");
    headless_draw(*headless, &state);
    const Outline *outline = replay_outline(focus_of(*headless, &state)->replay);
    const Statement *statement = &outline->statements.items[state_scene(&state)->cursor.step - 1];
    assert_int_equal(statement->place.line, 15);
    assert_int_equal(statement->after.barriers, 1);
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

enum { GRID_COLS = 3, GRID_BLOCKS = 6, BLOCK_SIDE = 4 };

// Returns how many blocks are drawn as done, while one of them is being stepped through.
static int blocks_done_before(Headless *headless, const char *order, int block) {
    Text command = text_format(
        "matmul --size 8x12x10 --block %d --view step --block-order %s --block-idx %d,%d",
        BLOCK_SIDE, order, block % GRID_COLS, block / GRID_COLS);
    State state = state_of(command.s);
    Frame *frame = headless_draw(headless, &state);
    const CellArea *output = frame->areas.items;
    while (output->buffer != plan_output(&frame->run->plan))
        output++;

    int done = 0;
    for (int other = 0; other < GRID_BLOCKS; other++) {
        Dim3 corner = {.x = other % GRID_COLS * BLOCK_SIDE, .y = other / GRID_COLS * BLOCK_SIDE};
        if (cells_are_done(frame, output, corner))
            done++;
    }
    return done;
}

static void blocks_can_be_shown_in_any_order(void **headless) {
    unsigned scattered_turns = 0;
    for (int block = 0; block < GRID_BLOCKS; block++) {
        assert_int_equal(blocks_done_before(*headless, "ascending", block), block);
        assert_int_equal(blocks_done_before(*headless, "descending", block),
                         GRID_BLOCKS - 1 - block);
        scattered_turns |= 1U << blocks_done_before(*headless, "scattered", block);
    }
    assert_int_equal(scattered_turns, (1U << GRID_BLOCKS) - 1); // Each has a turn of its own.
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
        cmocka_unit_test(origins_follow_copies_and_not_equal_values),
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
