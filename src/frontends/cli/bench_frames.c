// warpglass bench frames: how quickly each scene draws, in the real window if there is a display.
#include "base/clock.h"
#include "frontends/cli/commands.h"
#include "frontends/window/glut.h"
#include "ui/input/keys.h"
#include "ui/scenes/scenes.h"

enum { FRAMES = 120, PRESSES = 30, FRAME_MILLISECONDS = 16, LARGE_SIDE = 4096 };

typedef struct {
    double median, worst;
} Spread;

typedef struct {
    Spread finished, shown, key, step;
} SceneTimes;

typedef struct {
    SceneTimes scenes[MOST_SCENES];
    double first_frame, large_focus;
    uint64_t memory, large_memory;
} Results;

static Spread spread_of(double *seconds, int count) {
    double median = clock_median(seconds, count);
    return (Spread){.median = 1000 * median, .worst = 1000 * seconds[count - 1]};
}

// Draws until the frame shows the state's own run, not the one before it.
static bool draw_whole(Stage *stage, Error *error) {
    do {
        if (!viewer_draw(stage->viewer, &stage->state, error))
            return false;
    } while (app_is_running_kernels(&stage->viewer->app));
    glFinish();
    return true;
}

static bool rest(Stage *stage, Error *error) {
    do {
        if (!viewer_settle(stage->viewer, &stage->state, 1, error))
            return false;
    } while (app_is_busy(&stage->viewer->app));
    return draw_whole(stage, error);
}

// Every frame has a new time, so that the scene's kernels and the painting all run again.
static bool time_frames(Stage *stage, SceneTimes *times, Error *error) {
    double finished[FRAMES];
    double shown[FRAMES];
    for (int i = 0; i < FRAMES; i++) {
        double start = clock_seconds();
        state_scene(&stage->state)->settings.milliseconds += FRAME_MILLISECONDS;
        if (!draw_whole(stage, error))
            return false;
        finished[i] = clock_seconds() - start;
        glut_present(stage);
        shown[i] = clock_seconds() - start;
    }
    times->finished = spread_of(finished, FRAMES);
    times->shown = spread_of(shown, FRAMES);
    return true;
}

// Goes round the block sizes, and the kernels where there are several.
static bool time_keys(Stage *stage, SceneTimes *times, Error *error) {
    const char *keys = state_scene(&stage->state)->settings.scene->kernels[1] ? "+t--t+" : "+--+";
    double seconds[PRESSES];
    for (int i = 0, next = 0; i < PRESSES; i++, next = keys[next + 1] ? next + 1 : 0) {
        double start = clock_seconds();
        keys_apply(&stage->state, keys[next]);
        if (!draw_whole(stage, error))
            return false;
        glut_present(stage);
        seconds[i] = clock_seconds() - start;
    }
    times->key = spread_of(seconds, PRESSES);
    return true;
}

// Forwards and back by statement: the replay and the draw list, without OpenGL's part.
static bool time_steps(Stage *stage, SceneTimes *times, Error *error) {
    double seconds[FRAMES];
    keys_apply(&stage->state, KEY_DOWN);
    if (!rest(stage, error))
        return false;
    for (int i = 0; i < FRAMES; i++) {
        double start = clock_seconds();
        keys_apply(&stage->state, i < FRAMES / 2 ? KEY_RIGHT : KEY_LEFT);
        if (!viewer_settle(stage->viewer, &stage->state, 1, error))
            return false;
        seconds[i] = clock_seconds() - start;
    }
    keys_apply(&stage->state, KEY_ESCAPE);
    times->step = spread_of(seconds, FRAMES);
    return true;
}

// From the key to the first frame that shows a step of the block.
static bool time_large_focus(Stage *stage, Results *results, Error *error) {
    stage->state.scene = scene_index(stage->state.table, &matmul_scene);
    *state_scene(&stage->state) = state_default(stage->state.table).scenes[stage->state.scene];
    state_scene(&stage->state)->settings.size = (Dim3){LARGE_SIDE, LARGE_SIDE, LARGE_SIDE};
    double start = clock_seconds();
    keys_apply(&stage->state, 's');
    do {
        if (!viewer_draw(stage->viewer, &stage->state, error))
            return false;
        glut_present(stage);
    } while (!*stage->viewer->app.frame.position.s && app_is_busy(&stage->viewer->app));
    results->large_focus = clock_seconds() - start;
    bool fine = rest(stage, error);
    results->large_memory = bench_peak_memory();
    return fine;
}

static json_t *spread_json(Spread spread) {
    return json_pack("{sf sf}", "median", spread.median, "worst", spread.worst);
}

static void print_results(const Stage *stage, const Results *results, json_t *report) {
    const SceneTimes *times = results->scenes;
    const char *device = devices_best(&stage->viewer->devices)->name;
    const char *route = route_names[stage->viewer->route];
    const State *state = &stage->state;
    if (report) {
        json_t *scenes = json_array();
        for (int id = 0; id < state->table->named_count; id++)
            json_array_append_new(
                scenes,
                json_pack("{ss so so so so}", "scene", state->table->scenes[id]->name, "frame_ms",
                          spread_json(times[id].finished), "frame_with_swap_ms",
                          spread_json(times[id].shown), "key_to_frame_ms",
                          spread_json(times[id].key), "step_ms", spread_json(times[id].step)));
        json_object_update_new(
            report,
            json_pack("{ss ss ss sb s[ii] sf sI sf sI so}", "device", device, "route", route,
                      "gl_renderer", gl_renderer_name().s, "window", !stage->offscreen,
                      "resolution", state->width, state->height, "first_frame_ms",
                      1000 * results->first_frame, "peak_memory_bytes", (json_int_t)results->memory,
                      "large_focus_ms", 1000 * results->large_focus, "large_peak_memory_bytes",
                      (json_int_t)results->large_memory, "scenes", scenes));
        return;
    }
    printf("%s, route %s, %dx%d %s, drawn by %s\n", device, route, state->width, state->height,
           !stage->offscreen ? "window" : "with no display", gl_renderer_name().s);
    printf("First frame after %s; peak memory %s\n", text_seconds(results->first_frame).s,
           text_bytes(results->memory).s);
    printf("A block of matmul at size %d opens in %s; peak memory %s\n\n", LARGE_SIDE,
           text_seconds(results->large_focus).s, text_bytes(results->large_memory).s);
    printf("Milliseconds: the median, and the worst, of %d frames and %d keys\n", FRAMES, PRESSES);
    printf("%-8s %17s %17s %10s %17s %17s\n", "scene", "to glFinish", "with the swap", "frames/s",
           "key to frame", "step");
    for (int id = 0; id < state->table->named_count; id++) {
        const SceneTimes *row = &times[id];
        printf("%-8s %8.2f (%6.2f) %8.2f (%6.2f) %10.0f %8.2f (%6.2f) %8.2f (%6.2f)\n",
               state->table->scenes[id]->name, row->finished.median, row->finished.worst,
               row->shown.median, row->shown.worst, 1000 / row->shown.median, row->key.median,
               row->key.worst, row->step.median, row->step.worst);
    }
}

bool bench_frames(const Request *request, json_t *report, Error *error) {
    double start = clock_seconds();
    Request sized = *request;
    sized.has_resolution = true;
    sized.state.scene = 0;
    Stage stage;
    Results results = {0};
    SceneTimes *times = results.scenes;
    bool fine = glut_open_or_offscreen(&stage, &sized, error) && draw_whole(&stage, error);
    if (fine) {
        glut_present(&stage);
        results.first_frame = clock_seconds() - start;
    }
    for (int id = 0; fine && id < stage.state.table->named_count; id++) {
        stage.state.scene = id;
        fine = time_steps(&stage, &times[id], error) && rest(&stage, error) &&
               time_frames(&stage, &times[id], error) && time_keys(&stage, &times[id], error);
    }
    results.memory = bench_peak_memory();
    fine = fine && time_large_focus(&stage, &results, error);
    if (fine)
        print_results(&stage, &results, request->json ? report : NULL);
    glut_close(&stage);
    return fine;
}
