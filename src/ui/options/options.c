#include "ui/options/options.h"

#include "base/values.h"
#include "ui/input/keys.h"
#include "ui/options/focus_options.h"
#include "ui/options/program_options.h"
#include "ui/options/step_options.h"

#include <math.h>
#include <string.h>
#include <strings.h>

enum { LEAST_WIDTH = 320, LEAST_HEIGHT = 240, MOST_PIXELS = 8192 };

const char *const route_names[] = {"auto", "pbo", "copy", "sim"};
static const char *const value_names[] = {"whole", "real", NULL};
static const char *const theme_names[] = {"light", "dark", NULL};

static SceneState *view_of(Request *request) {
    return state_scene(&request->state);
}

static const Scene *scene_of(const State *state) {
    return state_shown(state)->settings.scene;
}

static Text text_if(bool wanted, const char *text) {
    return text_format("%s", wanted ? text : "");
}

static bool read_kernel(Request *request, const char *value, Error *error) {
    int kernel = 0;
    bool known = values_choice(value, scene_of(&request->state)->kernels, &kernel, error);
    settings_choose_kernel(&view_of(request)->settings, kernel);
    return known;
}

static Text write_kernel(const State *state) {
    const char *const *names = scene_of(state)->kernels;
    return text_if(names[1] != NULL, names[state_shown(state)->settings.kernel]);
}

static bool read_block(Request *request, const char *value, Error *error) {
    Dim3 *block = &view_of(request)->settings.block;
    int count = values_sides(value, block, error);
    if (count == 1 && scene_for_block(&view_of(request)->settings)->has_square_blocks)
        block->y = block->x;
    return count > 0 && settings_may_choose_block(&view_of(request)->settings, error) &&
           sim_check_block(*block, error);
}

static Text write_block(const State *state) {
    Dim3 block = state_shown(state)->settings.block;
    bool is_one_number =
        block.y ==
        (scene_for_block(&state_shown(state)->settings)->has_square_blocks ? block.x : 1);
    return text_if(!settings_have_own_block(&state_shown(state)->settings),
                   values_format_sides(block, block.z > 1     ? 3
                                              : is_one_number ? 1
                                                              : 2)
                       .s);
}

static bool read_size(Request *request, const char *value, Error *error) {
    const Scene *scene = scene_of(&request->state);
    Dim3 *size = &view_of(request)->settings.size;
    int count = values_sides(value, size, error);
    request->has_size = true;
    if (count == 1)
        *size = scene_size_of(scene, size->x);
    if (count > 1 && (count < scene->fewest_sides || count > scene->most_sides))
        return error_set(error, ERROR_BAD_VALUE, "%s takes %s%s", scene->name, scene->size_syntax,
                         scene->most_sides > 1 ? ", or one number for all sides" : ", one number");
    return count > 0;
}

static Text write_size(const State *state) {
    Dim3 size = state_shown(state)->settings.size;
    return values_format_sides(size, size.z > 1 ? 3 : scene_of(state)->fewest_sides);
}

static bool read_values(Request *request, const char *value, Error *error) {
    int index = 0;
    if (!scene_must_have_values(request->state.table, scene_of(&request->state), error))
        return false;
    bool known = values_choice(value, value_names, &index, error);
    view_of(request)->settings.values = (Values)index;
    return known;
}

static Text write_values(const State *state) {
    return text_if(state_shown(state)->settings.values != VALUES_WHOLE, value_names[VALUES_REAL]);
}

static bool must_drift(const State *state, Error *error) {
    return scene_of(state)->drifts ||
           error_set(error, ERROR_NOT_APPLICABLE, "nothing moves in %s", scene_of(state)->name);
}

static bool read_time(Request *request, const char *value, Error *error) {
    double seconds;
    if (!must_drift(&request->state, error) ||
        !values_number(value, 0, LAST_MILLISECOND / 1000.0, &seconds, error))
        return false;
    view_of(request)->settings.milliseconds = (int)lround(1000 * seconds);
    return true;
}

static Text write_time(const State *state) {
    int time = state_shown(state)->settings.milliseconds;
    return text_if(time && (!state->is_playing || state_shown(state)->view != &result_view),
                   text_format("%.7g", time / 1000.0).s);
}

static bool read_play(Request *request, const char *value, Error *error) {
    (void)value;
    request->state.is_playing = true;
    if (!view_must_have_steps(view_of(request)->view, error))
        return false;
    return view_of(request)->view != &result_view || must_drift(&request->state, error);
}

static Text write_play(const State *state) {
    return text_if(state->is_playing && state_shown(state)->view->steps != STEPS_NONE &&
                       (scene_of(state)->drifts || state_shown(state)->view != &result_view),
                   "on");
}

static bool read_colors(Request *request, const char *value, Error *error) {
    return values_choice(value, scene_of(&request->state)->colors, &view_of(request)->colors,
                         error);
}

static Text write_colors(const State *state) {
    return text_if(state_shown(state)->colors, scene_of(state)->colors[state_shown(state)->colors]);
}

static bool read_no_grid(Request *request, const char *value, Error *error) {
    (void)value, (void)error;
    view_of(request)->hides_grid = true;
    return true;
}

static Text write_no_grid(const State *state) {
    return text_if(state_shown(state)->hides_grid, "on");
}

static bool read_layer(Request *request, const char *value, Error *error) {
    SceneState *view = view_of(request);
    return values_whole(value, 0, settings_extent(&view->settings).z - 1, &view->first_layer,
                        error);
}

static Text write_layer(const State *state) {
    return text_if(state_shown(state)->first_layer,
                   text_format("%d", state_shown(state)->first_layer).s);
}

static bool read_zoom(Request *request, const char *value, Error *error) {
    SceneState *view = view_of(request);
    return values_number(value, 1, settings_most_zoom(&view->settings), &view->zoom, error);
}

static Text write_zoom(const State *state) {
    return text_if(state_shown(state)->zoom > 1, text_format("%.10g", state_shown(state)->zoom).s);
}

static bool read_pan(Request *request, const char *value, Error *error) {
    double *pan = view_of(request)->pan;
    if (!values_named(value, "xyk", pan, error))
        return false;
    for (int i = 0; i < AXIS_COUNT; i++)
        if (pan[i] < 0 || pan[i] > 1)
            return error_set(error, ERROR_BAD_VALUE, "each number must be from 0 to 1");
    return true;
}

static Text write_pan(const State *state) {
    const double *pan = state_shown(state)->pan;
    Text text = text_format("x=%.8g,y=%.8g", pan[AXIS_X], pan[AXIS_Y]);
    if (pan[AXIS_K] > 0)
        text_append(&text, ",k=%.8g", pan[AXIS_K]);
    return text_if(state_shown(state)->zoom > 1, text.s);
}

static bool read_point(Request *request, const char *value, Error *error) {
    SceneState *view = view_of(request);
    Dim3 extent = settings_extent(&view->settings);
    const int ends[] = {extent.x, extent.y, extent.z};
    double at[3] = {0};
    if (!values_named(value, "xyz", at, error))
        return false;
    for (int i = 0; i < 3; i++)
        if (at[i] < 0 || at[i] >= ends[i] || at[i] != floor(at[i]))
            return error_set(error, ERROR_BAD_VALUE, "%c must be a whole number from 0 to %d",
                             "xyz"[i], ends[i] - 1);
    view->point = (Dim3){(int)at[0], (int)at[1], (int)at[2]};
    view->pointing = POINT_PINNED;
    return true;
}

static Text write_point(const State *state) {
    Dim3 point = state_shown(state)->point;
    Text text = text_format("x=%d,y=%d", point.x, point.y);
    if (point.z)
        text_append(&text, ",z=%d", point.z);
    return text_if(state_shown(state)->pointing == POINT_PINNED, text.s);
}

static bool read_theme(Request *request, const char *value, Error *error) {
    int index = 0;
    bool known = values_choice(value, theme_names, &index, error);
    request->state.theme = (ThemeKind)index;
    return known;
}

static Text write_theme(const State *state) {
    return text_if(state->theme != THEME_LIGHT, theme_names[state->theme]);
}

static bool read_text_size(Request *request, const char *value, Error *error) {
    bool fine = values_whole(value, 1, LARGEST_TEXT_SIZE + 1, &request->state.text_size, error);
    request->state.text_size--;
    return fine;
}

static Text write_text_size(const State *state) {
    return text_if(state->text_size, text_format("%d", state->text_size + 1).s);
}

static bool read_figure(Request *request, const char *value, Error *error) {
    (void)value, (void)error;
    request->state.is_figure = true;
    return true;
}

static bool read_seconds(Request *request, const char *value, Error *error) {
    return values_number(value, 0.01, 3600, &request->seconds, error);
}

static bool read_page(Request *request, const char *value, Error *error) {
    return values_whole(value, 1, 1000000, &request->page, error);
}

static bool read_resolution(Request *request, const char *value, Error *error) {
    Dim3 size;
    int count = values_sides(value, &size, error);
    if (count == 0)
        return false;
    if (count != 2 || size.x < LEAST_WIDTH || size.y < LEAST_HEIGHT ||
        MAX(size.x, size.y) > MOST_PIXELS)
        return error_set(error, ERROR_OVER_LIMIT, "expected WIDTHxHEIGHT from %dx%d to %dx%d",
                         LEAST_WIDTH, LEAST_HEIGHT, MOST_PIXELS, MOST_PIXELS);
    request->state.width = size.x;
    request->state.height = size.y;
    request->has_resolution = true;
    return true;
}

static bool read_keys(Request *request, const char *value, Error *error) {
    return keys_apply_script(&request->state, value, error);
}

static bool read_device(Request *request, const char *value, Error *error) {
    static const char *const kinds[] = {"auto", "gpu", "sim", NULL};
    int kind = DEVICE_GPU;
    double number = 0;
    bool is_numbered = strncasecmp(value, "gpu:", 4) == 0;
    if (is_numbered ? !values_number(value + 4, 0, 1023, &number, error) || number != floor(number)
                    : !values_choice(value, kinds, &kind, error))
        return error_set(error, ERROR_BAD_VALUE, "expected auto, gpu, gpu:N (from 0) or sim");
    request->device =
        (DeviceChoice){.kind = kind, .is_numbered = is_numbered, .number = (int)number};
    return true;
}

static bool read_route(Request *request, const char *value, Error *error) {
    const char *const names[] = {route_names[ROUTE_AUTO], route_names[ROUTE_PBO],
                                 route_names[ROUTE_COPY], NULL};
    int index = 0;
    if (!values_choice(value, names, &index, error))
        return false;
    request->route = (Route)index;
    return request->route == ROUTE_AUTO || request->device.kind != DEVICE_SIM ||
           error_set(error, ERROR_NOT_APPLICABLE, "that route needs a GPU, not --device sim");
}

static bool read_output(Request *request, const char *value, Error *error) {
    (void)error;
    request->output = value;
    return true;
}

static bool read_json(Request *request, const char *value, Error *error) {
    (void)value, (void)error;
    request->json = true;
    return true;
}

static bool read_sample(Request *request, const char *value, Error *error) {
    int blocks = -1;
    bool fine = !*value || values_whole(value, 1, 1000000, &blocks, error);
    request->sample = blocks;
    request->program.sample = blocks < 0 ? SPEC_USUAL_SAMPLE : blocks;
    return fine;
}

static bool read_junit(Request *request, const char *value, Error *error) {
    (void)error;
    request->junit = value;
    return true;
}

static bool read_html(Request *request, const char *value, Error *error) {
    (void)error;
    request->html = value;
    return true;
}

static bool read_watch(Request *request, const char *value, Error *error) {
    (void)value, (void)error;
    request->watches = true;
    return true;
}

static bool read_model(Request *request, const char *value, Error *error) {
    (void)value, (void)error;
    request->wants_model = true;
    return true;
}

static bool read_no_sandbox(Request *request, const char *value, Error *error) {
    (void)value, (void)error;
    request->has_no_sandbox = true;
    return true;
}

const Option *options_table(void) {
    // The options that define the launch come first, because the rest are checked against the
    // launch.
    static const Option table[MOST_OPTIONS] = {
        {
            .name = "kernel",
            .argument = "NAME",
            .group = OPTIONS_LAUNCH | OPTIONS_SCENE_ONLY,
            .help = "which of the scene's kernels",
            .read = read_kernel,
            .write = write_kernel,
        },
        {
            .name = "block",
            .argument = "X[xY[xZ]]",
            .group = OPTIONS_LAUNCH | OPTIONS_SCENE_ONLY,
            .help = "threads in a block; for tiles, N means NxN",
            .read = read_block,
            .write = write_block,
        },
        {
            .name = "size",
            .argument = "SIZE",
            .group = OPTIONS_LAUNCH | OPTIONS_SCENE_ONLY | OPTIONS_SIZE,
            .help = "the problem's size; one number means all sides",
            .read = read_size,
            .write = write_size,
        },
        {
            .name = "values",
            .argument = "whole|real",
            .group = OPTIONS_LAUNCH | OPTIONS_SCENE_ONLY,
            .help = "matmul's inputs",
            .read = read_values,
            .write = write_values,
        },
        {
            .name = "stride",
            .argument = "N",
            .group = OPTIONS_LAUNCH | OPTIONS_SCENE_ONLY,
            .help = "in stride: elements from one thread to the next",
        },
        {.name = "offset",
         .argument = "N",
         .group = OPTIONS_LAUNCH | OPTIONS_SCENE_ONLY,
         .help = "in stride: the first thread's element"},
        {.name = "incx",
         .argument = "N",
         .group = OPTIONS_LAUNCH | OPTIONS_SCENE_ONLY,
         .help = "in reduce: take every Nth element"},
        {.name = "kmer",
         .argument = "N",
         .group = OPTIONS_LAUNCH | OPTIONS_SCENE_ONLY,
         .help = "in histogram: the bases in a k-mer"},
        {
            .name = "profile",
            .argument = "CARD",
            .group = OPTIONS_LAUNCH | OPTIONS_PROGRAM,
            .help = "the card to model: auto, t4, rtx30, rtx40, a100 or h100",
            .read = option_read_profile,
            .write = option_write_profile,
        },
        {
            .name = "sample",
            .argument = "[BLOCKS]",
            .group = OPTIONS_SAMPLE | OPTIONS_PROGRAM,
            .help = "run only some blocks, and estimate the counts",
            .read = read_sample,
            .write = option_write_sample,
        },
        {
            .name = "nvcc",
            .argument = "PATH",
            .group = OPTIONS_PROGRAM | OPTIONS_CLASS,
            .help = "the compiler for a program; its flags may be given too",
            .read = option_read_nvcc,
        },
        {
            .name = "max-steps",
            .argument = "N",
            .group = OPTIONS_PROGRAM,
            .help = "stop a block after this many warp instructions",
            .read = option_read_max_steps,
            .write = option_write_max_steps,
        },
        {
            .name = "assignment",
            .argument = "NAME|FILE",
            .group = OPTIONS_PROGRAM,
            .help = "run the program as an answer to this exercise or assignment",
            .read = option_read_assignment,
            .write = option_write_assignment,
        },
        {
            .name = "case",
            .argument = "N",
            .group = OPTIONS_PROGRAM,
            .help = "which of its cases, from 1",
            .read = option_read_case,
            .write = option_write_case,
        },
        {
            .name = "launch",
            .argument = "N|KERNEL",
            .group = OPTIONS_CAPTURE,
            .help = "which of a program's launches, from 1, or a kernel's first",
            .read = option_read_launch,
            .write = option_write_launch,
        },
        {.name = "against",
         .argument = "N",
         .group = OPTIONS_CAPTURE,
         .help = "the launch to compare it with"},
        {
            .name = "shape",
            .argument = "NAME=ROWSxCOLS",
            .group = OPTIONS_CAPTURE | OPTIONS_ADDS_UP,
            .help = "a buffer's sides; also 8x8x8, or 48x64xrgb",
            .read = option_read_shape,
            .write = option_write_shape,
        },
        {
            .name = "break",
            .argument = "NAME",
            .group = OPTIONS_LAUNCH | OPTIONS_SCENE_ONLY,
            .help = "a deliberate bug, run in the simulator",
            .read = option_read_break,
            .write = option_write_break,
        },
        {
            .name = "time",
            .argument = "SECONDS",
            .group = OPTIONS_LAUNCH | OPTIONS_SCENE_ONLY,
            .help = "the moment to show, for inputs that move",
            .read = read_time,
            .write = write_time,
        },
        {
            .name = "view",
            .argument = "NAME",
            .group = OPTIONS_VIEW,
            .help = "result, step, warp, compare, element, flow, caches, source, host, streams, "
                    "ladder or "
                    "sweep",
            .read = option_read_view,
            .write = option_write_view,
        },
        {
            .name = "element",
            .argument = "CELL",
            .group = OPTIONS_VIEW,
            .help = "explain a cell, such as 'out[5][0]'",
            .read = option_read_element,
            .write = option_write_element,
        },
        {
            .name = "block-order",
            .argument = "ORDER",
            .group = OPTIONS_VIEW,
            .help = "while stepping: ascending, descending or scattered",
            .read = option_read_block_order,
            .write = option_write_block_order,
        },
        {
            .name = "warp-order",
            .argument = "ORDER",
            .group = OPTIONS_VIEW,
            .help = "together, or apart: each runs ahead to its barrier",
            .read = option_read_warp_order,
            .write = option_write_warp_order,
        },
        {
            .name = "by",
            .argument = "GRAIN",
            .group = OPTIONS_VIEW,
            .help = "step by phase, statement or instruction",
            .read = option_read_by,
            .write = option_write_by,
        },
        {
            .name = "step",
            .argument = "N|last",
            .group = OPTIONS_VIEW,
            .help = "the step shown, from 1",
            .read = option_read_step,
            .write = option_write_step,
        },
        {
            .name = "line",
            .argument = "N",
            .group = OPTIONS_VIEW,
            .help = "step to the next run of a source line",
            .read = option_read_line,
        },
        {
            .name = "finding",
            .argument = "N",
            .group = OPTIONS_VIEW,
            .help = "go to a finding, from 1",
            .read = option_read_finding,
            .write = option_write_finding,
        },
        {.name = "play",
         .argument = NULL,
         .group = OPTIONS_VIEW,
         .help = "start playing",
         .read = read_play,
         .write = write_play},
        {
            .name = "colors",
            .argument = "NAME",
            .group = OPTIONS_VIEW,
            .help = "what the colours show",
            .read = read_colors,
            .write = write_colors,
        },
        {
            .name = "no-grid",
            .argument = NULL,
            .group = OPTIONS_VIEW,
            .help = "hide the blocks' borders",
            .read = read_no_grid,
            .write = write_no_grid,
        },
        {
            .name = "layer",
            .argument = "Z",
            .group = OPTIONS_VIEW,
            .help = "the first layer shown of a 3D launch",
            .read = read_layer,
            .write = write_layer,
        },
        {.name = "zoom",
         .argument = "FACTOR",
         .group = OPTIONS_VIEW,
         .help = "magnify the cells",
         .read = read_zoom,
         .write = write_zoom},
        {
            .name = "pan",
            .argument = "x=F,y=F",
            .group = OPTIONS_VIEW,
            .help = "the part shown when zoomed, from 0 to 1",
            .read = read_pan,
            .write = write_pan,
        },
        {
            .name = "point",
            .argument = "x=N,y=N",
            .group = OPTIONS_VIEW,
            .help = "select the cell in column x and row y",
            .read = read_point,
            .write = write_point,
        },
        {
            .name = "block-idx",
            .argument = "x=N,y=N",
            .group = OPTIONS_VIEW,
            .help = "select a block by its blockIdx",
            .read = option_read_block_idx,
        },
        {
            .name = "thread-idx",
            .argument = "x=N,y=N",
            .group = OPTIONS_VIEW,
            .help = "select a thread by its threadIdx",
            .read = option_read_thread_idx,
        },
        {
            .name = "lines",
            .argument = "FIRST-LAST",
            .group = OPTIONS_VIEW,
            .help = "the lines of the source to show",
            .read = option_read_lines,
            .write = option_write_lines,
        },
        {
            .name = "panels",
            .argument = "LIST",
            .group = OPTIONS_VIEW | OPTIONS_LOOK,
            .help = "what is shown, of picture,source,thread,counts,timeline",
            .read = option_read_panels,
            .write = option_write_panels,
        },
        {
            .name = "speeds",
            .argument = "FILE",
            .group = OPTIONS_VIEW | OPTIONS_LOOK | OPTIONS_NAMES_FILE,
            .help = "for the ladder and the sweep: what bench --json wrote",
        },
        {
            .name = "theme",
            .argument = "light|dark",
            .group = OPTIONS_VIEW | OPTIONS_LOOK,
            .help = "the colours of the page",
            .read = read_theme,
            .write = write_theme,
        },
        {
            .name = "text-size",
            .argument = "1-4",
            .group = OPTIONS_VIEW | OPTIONS_LOOK,
            .help = "the size of captions",
            .read = read_text_size,
            .write = write_text_size,
        },
        {
            .name = "figure",
            .argument = NULL,
            .group = OPTIONS_SCREEN,
            .help = "leave out the key hints and the status line",
            .read = read_figure,
        },
        {
            .name = "resolution",
            .argument = "WxH",
            .group = OPTIONS_SCREEN,
            .help = "the size of the window or the picture",
            .read = read_resolution,
        },
        {.name = "keys",
         .argument = "\"t + right\"",
         .group = OPTIONS_LAUNCH,
         .help = "keys to press first",
         .read = read_keys},
        {
            .name = "device",
            .argument = "DEVICE",
            .group = OPTIONS_DEVICE,
            .help = "auto (a GPU if there is one), gpu, gpu:N or sim",
            .read = read_device,
        },
        {
            .name = "route",
            .argument = "ROUTE",
            .group = OPTIONS_ROUTE,
            .help = "how a GPU's pictures reach the screen: auto, pbo or copy",
            .read = read_route,
        },
        {
            .name = "output",
            .argument = "FILE",
            .group = OPTIONS_OUTPUT | OPTIONS_CLASS,
            .help = ".html, .png, .svg, .pdf, .gif, .mp4 or frame-%03d.png; also -o",
            .read = read_output,
        },
        {
            .name = "watch",
            .argument = NULL,
            .group = OPTIONS_OUTPUT | OPTIONS_GRADE,
            .help = "write the file again whenever a source is saved",
            .read = read_watch,
        },
        {
            .name = "seconds",
            .argument = "SECONDS",
            .group = OPTIONS_PLAYED,
            .help = "the longest that a GIF, an MP4 or numbered files may play",
            .read = read_seconds,
        },
        {.name = "page",
         .argument = "N",
         .group = OPTIONS_PAGE,
         .help = "the lesson's page to start on, or to write",
         .read = read_page},
        {.name = "json",
         .argument = NULL,
         .group = OPTIONS_JSON,
         .help = "print JSON",
         .read = read_json},
        {.name = "junit",
         .argument = "FILE",
         .group = OPTIONS_JUNIT,
         .help = "also write the results as JUnit XML",
         .read = read_junit},
        {.name = "report",
         .argument = "FILE",
         .group = OPTIONS_GRADE,
         .help = "write check's report as JSON",
         .read = option_read_report},
        {
            .name = "html",
            .argument = "FILE",
            .group = OPTIONS_GRADE,
            .help = "write check's results as a page, with a link to each finding's step",
            .read = read_html,
        },
        {
            .name = "model",
            .argument = NULL,
            .group = OPTIONS_MODEL,
            .help = "in check and stats: add each launch's modelled time",
            .read = read_model,
        },
        {.name = "strict",
         .argument = NULL,
         .group = OPTIONS_GRADE,
         .help = "check fails on a warning too",
         .read = option_read_strict},
        {
            .name = "max-sectors-per-request",
            .argument = "N",
            .group = OPTIONS_GRADE,
            .help = "check fails if a line averages more than N sectors a request",
            .read = option_read_max_sectors,
        },
        {
            .name = "max-bank-conflicts",
            .argument = "N",
            .group = OPTIONS_GRADE,
            .help = "check fails if a launch has more than N bank conflicts",
            .read = option_read_max_conflicts,
        },
        {
            .name = "timeout",
            .argument = "SECONDS",
            .group = OPTIONS_TIMEOUT,
            .help = "stop the program after this time",
            .read = option_read_timeout,
        },
        {
            .name = "no-sandbox",
            .argument = NULL,
            .group = OPTIONS_CLASS,
            .help = "grade code that you trust without bubblewrap",
            .read = read_no_sandbox,
        },
    };
    return table;
}
