// `warpglass bench frames` measures how quickly each scene draws, answers a key and steps. It draws
// in the real window if there is a display, and presses keys just as a user's would be applied.
// Last it opens one block of a very large matmul, which should not take longer for the launch's
// size.
//
// A *scene* is one subject to explore, such as matmul. A *canvas* is a window or an offscreen
// framebuffer, with the state that it shows and the *viewer* that draws it.
#include "base/clock.h"
#include "frontends/cli/bench.h"
#include "frontends/gl/context.h"
#include "frontends/window/glut.h"
#include "ui/input/keys.h"
#include "ui/scenes/scenes.h"

enum { FRAMES = 120, PRESSES = 30, FRAME_MILLISECONDS = 16, LARGE_SIDE = 4096 };
#define SETTLE_SECONDS 1.0

// This sums up a series of times, in milliseconds.
typedef struct {
    double median, worst;
} TimeSpread;

typedef struct {
    TimeSpread finished; // from the start of a frame until OpenGL has drawn it
    TimeSpread shown;    // from its start until it is on the screen
    TimeSpread key;      // from a key that changes the launch until that is on the screen
    TimeSpread step;     // from an arrow key until the next step's draw list is ready
} SceneTimes;

typedef struct {
    double first_frame_seconds;
    SceneTimes scenes[MOST_SCENES];
    uint64_t memory;            // the peak, after all the scenes
    double large_focus_seconds; // to open a block of the large matmul
    uint64_t large_memory;      // the peak, after that
} FrameResults;

static TimeSpread spread_of(double *seconds, int count) {
    double median = clock_median(seconds, count); // this also sorts them
    return (TimeSpread){.median = 1000 * median, .worst = 1000 * seconds[count - 1]};
}

// Draws until the kernels have finished, so that the frame shows no earlier results.
static bool draw_whole(Canvas *canvas, Error *error) {
    do {
        if (!viewer_draw(canvas->viewer, &canvas->state, error))
            return false;
    } while (app_is_running_kernels(&canvas->viewer->app));
    gl_finish_drawing();
    return true;
}

// Lets all work in the background finish, so that it does not slow what is timed next.
static bool come_to_rest(Canvas *canvas, Error *error) {
    do {
        if (!viewer_settle(canvas->viewer, &canvas->state, SETTLE_SECONDS, error))
            return false;
    } while (app_is_busy(&canvas->viewer->app));
    return draw_whole(canvas, error);
}

// Every frame has a new time, so that the scene's kernels and the painting all run again.
static bool time_frames(Canvas *canvas, SceneTimes *times, Error *error) {
    double finished[FRAMES];
    double shown[FRAMES];
    for (int i = 0; i < FRAMES; i++) {
        double start = clock_seconds();
        state_scene(&canvas->state)->settings.milliseconds += FRAME_MILLISECONDS;
        if (!draw_whole(canvas, error))
            return false;
        finished[i] = clock_seconds() - start;
        glut_present(canvas);
        shown[i] = clock_seconds() - start;
    }

    times->finished = spread_of(finished, FRAMES);
    times->shown = spread_of(shown, FRAMES);
    return true;
}

// Times keys that change the launch. It goes round the block sizes with + and -, and with t round
// the kernels where there are several.
static bool time_keys(Canvas *canvas, SceneTimes *times, Error *error) {
    bool has_several_kernels = state_shown(&canvas->state)->settings.scene->kernels[1] != NULL;
    const char *keys = has_several_kernels ? "+t--t+" : "+--+";
    int key_count = (int)strlen(keys);

    double seconds[PRESSES];
    for (int i = 0; i < PRESSES; i++) {
        double start = clock_seconds();
        keys_apply(&canvas->state, keys[i % key_count]);
        if (!draw_whole(canvas, error))
            return false;
        glut_present(canvas);
        seconds[i] = clock_seconds() - start;
    }

    times->key = spread_of(seconds, PRESSES);
    return true;
}

// Steps forwards and then back, by statement. This times the replay and the draw list, and leaves
// out OpenGL's part.
static bool time_steps(Canvas *canvas, SceneTimes *times, Error *error) {
    keys_apply(&canvas->state, KEY_DOWN);
    if (!come_to_rest(canvas, error))
        return false;

    double seconds[FRAMES];
    for (int i = 0; i < FRAMES; i++) {
        double start = clock_seconds();
        keys_apply(&canvas->state, i < FRAMES / 2 ? KEY_RIGHT : KEY_LEFT);
        if (!viewer_settle(canvas->viewer, &canvas->state, SETTLE_SECONDS, error))
            return false;
        seconds[i] = clock_seconds() - start;
    }
    keys_apply(&canvas->state, KEY_ESCAPE);

    times->step = spread_of(seconds, FRAMES);
    return true;
}

static bool time_scene(Canvas *canvas, int scene, SceneTimes *times, Error *error) {
    canvas->state.scene = scene;
    return time_steps(canvas, times, error) && come_to_rest(canvas, error) &&
           time_frames(canvas, times, error) && time_keys(canvas, times, error);
}

// Times the way from the key that opens the step view to the first frame that shows a step.
static bool time_large_focus(Canvas *canvas, FrameResults *results, Error *error) {
    State *state = &canvas->state;
    const App *app = &canvas->viewer->app;
    state->scene = scene_index(state->table, &matmul_scene);
    *state_scene(state) = state_default(state->table).scenes[state->scene];
    state_scene(state)->settings.size = (Dim3){LARGE_SIDE, LARGE_SIDE, LARGE_SIDE};

    double start = clock_seconds();
    keys_apply(state, 's');
    bool shows_step = false;
    do {
        if (!viewer_draw(canvas->viewer, state, error))
            return false;
        glut_present(canvas);
        shows_step = *app->frame.position.s != '\0';
    } while (!shows_step && app_is_busy(app));
    results->large_focus_seconds = clock_seconds() - start;

    bool fine = come_to_rest(canvas, error);
    results->large_memory = bench_peak_memory();
    return fine;
}

// Takes all the measurements. `start` is the time at which the canvas began to open.
static bool time_all(Canvas *canvas, double start, FrameResults *results, Error *error) {
    if (!draw_whole(canvas, error))
        return false;
    glut_present(canvas);
    results->first_frame_seconds = clock_seconds() - start;

    for (int scene = 0; scene < canvas->state.table->named_count; scene++)
        if (!time_scene(canvas, scene, &results->scenes[scene], error))
            return false;
    results->memory = bench_peak_memory();

    return time_large_focus(canvas, results, error);
}

static json_t *spread_json(TimeSpread spread) {
    return json_pack("{sf sf}", "median", spread.median, "worst", spread.worst);
}

static json_t *scenes_json(const SceneTable *table, const FrameResults *results) {
    json_t *scenes = json_array();
    for (int i = 0; i < table->named_count; i++) {
        const SceneTimes *times = &results->scenes[i];
        json_t *scene = json_object();
        json_object_set_new(scene, "scene", json_string(table->scenes[i]->name));
        json_object_set_new(scene, "frame_ms", spread_json(times->finished));
        json_object_set_new(scene, "frame_with_swap_ms", spread_json(times->shown));
        json_object_set_new(scene, "key_to_frame_ms", spread_json(times->key));
        json_object_set_new(scene, "step_ms", spread_json(times->step));
        json_array_append_new(scenes, scene);
    }
    return scenes;
}

static void add_to_report(json_t *report, const Canvas *canvas, const FrameResults *results) {
    const Viewer *viewer = canvas->viewer;
    const State *state = &canvas->state;
    json_object_set_new(report, "device", json_string(devices_best(&viewer->devices)->name));
    json_object_set_new(report, "route", json_string(route_names[viewer->route]));
    json_object_set_new(report, "gl_renderer", json_string(gl_renderer_name().s));
    json_object_set_new(report, "window", json_boolean(!canvas->offscreen));
    json_object_set_new(report, "resolution", json_pack("[ii]", state->width, state->height));

    json_object_set_new(report, "first_frame_ms", json_real(1000 * results->first_frame_seconds));
    json_object_set_new(report, "peak_memory_bytes", json_integer((json_int_t)results->memory));
    json_object_set_new(report, "large_focus_ms", json_real(1000 * results->large_focus_seconds));
    json_object_set_new(report, "large_peak_memory_bytes",
                        json_integer((json_int_t)results->large_memory));
    json_object_set_new(report, "scenes", scenes_json(state->table, results));
}

static Text spread_text(TimeSpread spread) {
    return text_format("%8.2f (%6.2f)", spread.median, spread.worst);
}

static void print_results(const Canvas *canvas, const FrameResults *results) {
    const Viewer *viewer = canvas->viewer;
    const State *state = &canvas->state;
    printf("%s, route %s, %dx%d %s, drawn by %s\n", devices_best(&viewer->devices)->name,
           route_names[viewer->route], state->width, state->height,
           canvas->offscreen ? "with no display" : "window", gl_renderer_name().s);
    printf("First frame after %s; peak memory %s\n", text_seconds(results->first_frame_seconds).s,
           text_bytes(results->memory).s);
    printf("A block of matmul at size %d opens in %s; peak memory %s\n\n", LARGE_SIDE,
           text_seconds(results->large_focus_seconds).s, text_bytes(results->large_memory).s);

    printf("Milliseconds: the median, and the worst, of %d frames and %d keys\n", FRAMES, PRESSES);
    printf("%-8s %17s %17s %10s %17s %17s\n", "scene", "to glFinish", "with the swap", "frames/s",
           "key to frame", "step");
    for (int i = 0; i < state->table->named_count; i++) {
        const SceneTimes *times = &results->scenes[i];
        printf("%-8s %s %s %10.0f %s %s\n", state->table->scenes[i]->name,
               spread_text(times->finished).s, spread_text(times->shown).s,
               1000 / times->shown.median, spread_text(times->key).s, spread_text(times->step).s);
    }
}

bool bench_frames(const BenchJob *job, Error *error) {
    double start = clock_seconds();
    State first_scene = *job->state;
    first_scene.scene = 0;

    Canvas canvas;
    FrameResults results = {0};
    bool fine = glut_open_or_offscreen(&canvas, &first_scene, job->device, error) &&
                time_all(&canvas, start, &results, error);
    if (fine && job->prints)
        print_results(&canvas, &results);
    else if (fine)
        add_to_report(job->report, &canvas, &results);
    glut_close(&canvas);
    return fine;
}
