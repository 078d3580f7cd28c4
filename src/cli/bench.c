// warpglass bench: how quickly each scene draws, in the real window if there is a display.
#include "base/clock.h"
#include "cli/commands.h"
#include "report/launches.h"
#include "scenes/keys.h"
#include "window/stage.h"

#include <sys/resource.h>

enum { FRAMES = 120, PRESSES = 30, FRAME_MILLISECONDS = 16 };

typedef struct {
    double median, worst;
} Spread;

typedef struct {
    Spread finished, shown, key;
} SceneTimes;

static Spread spread_of(double *seconds, int count) {
    double median = clock_median(seconds, count);
    return (Spread){1000 * median, 1000 * seconds[count - 1]};
}

// Draws until the frame shows the state's own run, not the one before it.
static bool draw_whole(Stage *stage, Error *error) {
    do {
        if (!viewer_draw(stage->viewer, &stage->state, error))
            return false;
    } while (session_is_busy(stage->viewer->session));
    glFinish();
    return true;
}

static bool rest(Stage *stage, Error *error) {
    do {
        if (!viewer_settle(stage->viewer, &stage->state, 1, error))
            return false;
    } while (viewer_is_busy(stage->viewer));
    return draw_whole(stage, error);
}

// Every frame has a new time, so that the scene's kernels and the painting all run again.
static bool time_frames(Stage *stage, SceneTimes *times, Error *error) {
    double finished[FRAMES], shown[FRAMES];
    for (int i = 0; i < FRAMES; i++) {
        double start = clock_seconds();
        state_scene(&stage->state)->settings.milliseconds += FRAME_MILLISECONDS;
        if (!draw_whole(stage, error))
            return false;
        finished[i] = clock_seconds() - start;
        stage_present(stage);
        shown[i] = clock_seconds() - start;
    }
    times->finished = spread_of(finished, FRAMES);
    times->shown = spread_of(shown, FRAMES);
    return true;
}

// Goes round the block sizes, and the kernels where there are several.
static bool time_keys(Stage *stage, SceneTimes *times, Error *error) {
    const char *keys = scene_get(stage->state.scene)->kernels[1] ? "+t--t+" : "+--+";
    double seconds[PRESSES];
    for (int i = 0, next = 0; i < PRESSES; i++, next = keys[next + 1] ? next + 1 : 0) {
        double start = clock_seconds();
        keys_apply(&stage->state, keys[next]);
        if (!draw_whole(stage, error))
            return false;
        stage_present(stage);
        seconds[i] = clock_seconds() - start;
    }
    times->key = spread_of(seconds, PRESSES);
    return true;
}

static json_t *spread_json(Spread spread) {
    return json_pack("{sf sf}", "median", spread.median, "worst", spread.worst);
}

static void print_results(const Stage *stage, double first_frame, const SceneTimes *times,
                          bool as_json) {
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    const char *device = devices_best(&stage->viewer->devices)->name;
    const char *route = route_names[stage->viewer->route];
    const State *state = &stage->state;
    if (as_json) {
        json_t *scenes = json_array();
        for (SceneId id = 0; id < SCENE_COUNT; id++)
            json_array_append_new(scenes,
                                  json_pack("{ss so so so}", "scene", scene_get(id)->name,
                                            "frame_ms", spread_json(times[id].finished),
                                            "frame_with_swap_ms", spread_json(times[id].shown),
                                            "key_to_frame_ms", spread_json(times[id].key)));
        report_print_json(
            stdout, json_pack("{si ss ss ss sb s[ii] sf sI so}", "format", REPORT_FORMAT, "device",
                              device, "route", route, "gl_renderer", gl_renderer_name().s, "window",
                              stage->has_glut, "resolution", state->width, state->height,
                              "first_frame_ms", 1000 * first_frame, "peak_memory_bytes",
                              (json_int_t)usage.ru_maxrss * 1024, "scenes", scenes));
        return;
    }
    printf("%s, route %s, %dx%d %s, drawn by %s\n", device, route, state->width, state->height,
           stage->has_glut ? "window" : "with no display", gl_renderer_name().s);
    printf("First frame after %s; peak memory %s\n\n", text_seconds(first_frame).s,
           text_bytes((uint64_t)usage.ru_maxrss * 1024).s);
    printf("Milliseconds: the median, and the worst, of %d frames and %d keys\n", FRAMES, PRESSES);
    printf("%-8s %17s %17s %10s %17s\n", "scene", "to glFinish", "with the swap", "frames/s",
           "key to frame");
    for (SceneId id = 0; id < SCENE_COUNT; id++) {
        const SceneTimes *row = &times[id];
        printf("%-8s %8.2f (%6.2f) %8.2f (%6.2f) %10.0f %8.2f (%6.2f)\n", scene_get(id)->name,
               row->finished.median, row->finished.worst, row->shown.median, row->shown.worst,
               1000 / row->shown.median, row->key.median, row->key.worst);
    }
}

bool command_bench(const Request *request, Error *error) {
    double start = clock_seconds(), first_frame = 0;
    Request sized = *request;
    sized.has_resolution = true;
    Stage stage;
    SceneTimes times[SCENE_COUNT];
    bool fine =
        stage_open(&stage, &sized, stage_has_display(error), error) && draw_whole(&stage, error);
    if (fine) {
        stage_present(&stage);
        first_frame = clock_seconds() - start;
    }
    for (SceneId id = 0; fine && id < SCENE_COUNT; id++) {
        stage.state.scene = id;
        fine = rest(&stage, error) && time_frames(&stage, &times[id], error) &&
               time_keys(&stage, &times[id], error);
    }
    if (fine)
        print_results(&stage, first_frame, times, request->json);
    stage_close(&stage);
    return fine;
}
