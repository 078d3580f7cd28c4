#include "window/stage.h"

#include "render/image.h"

#include <GL/freeglut.h>
#include <X11/Xlib.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>

bool stage_has_display(Error *error) {
    const char *name = getenv("DISPLAY");
    Display *display = XOpenDisplay(NULL);
    if (display)
        XCloseDisplay(display);
    return display ||
           error_set(error, ERROR_NO_DISPLAY,
                     "there is no display (%s); `warpglass render -o FILE.png` needs none",
                     name && *name ? text_format("cannot open DISPLAY=%.80s", name).s
                                   : "DISPLAY is not set");
}

typedef struct {
    jmp_buf way_out;
    Error *error;
} Escape;

// freeglut can't go on after an error, and exits if this returns.
static void escape_glut(const char *format, va_list args, void *data) {
    Escape *escape = data;
    Text words;
    vsnprintf(words.s, sizeof words.s, format, args); // NOLINT(clang-diagnostic-format-nonliteral)
    error_set(escape->error, ERROR_NO_GL,
              "no window with OpenGL 3.3 could be opened (%s); try LIBGL_ALWAYS_SOFTWARE=1, or "
              "`warpglass render`",
              words.s);
    longjmp(escape->way_out, 1);
}

// A refused context is an X error too, and Xlib's own handler exits before freeglut can say so.
static int ignore_x_error(Display *display, XErrorEvent *event) {
    (void)display, (void)event;
    return 0;
}

static bool open_glut(Stage *stage, bool has_resolution, Error *error) {
    Escape escape = {.error = error};
    if (setjmp(escape.way_out))
        return false;
    XSetErrorHandler(ignore_x_error);
    glutInitErrorFuncUcall(escape_glut, &escape);
    glutInit(&(int){1}, (char *[]){"warpglass", NULL});
    State *state = &stage->state;
    if (!has_resolution) { // 16:9, with some of the desktop left round it
        state->width =
            MIN(glutGet(GLUT_SCREEN_WIDTH), glutGet(GLUT_SCREEN_HEIGHT) * 16 / 9) * 5 / 6;
        state->height = state->width * 9 / 16;
    }
    glutInitContextVersion(3, 3);
    glutInitContextProfile(GLUT_CORE_PROFILE);
    glutInitDisplayMode(GLUT_RGBA | GLUT_DOUBLE);
    glutInitWindowSize(state->width, state->height);
    glutSetOption(GLUT_ACTION_ON_WINDOW_CLOSE, GLUT_ACTION_GLUTMAINLOOP_RETURNS);
    glutCreateWindow("warpglass");
    glutInitErrorFuncUcall(NULL, NULL);
    stage->has_glut = true;
    return gl_start(error);
}

bool stage_open(Stage *stage, const Request *request, bool in_window, Error *error) {
    *stage = (Stage){.state = request->state};
    if (in_window &&
        (!stage_has_display(error) || !open_glut(stage, request->has_resolution, error)))
        return false;
    if (!in_window) {
        stage->offscreen = offscreen_open(stage->state.width, stage->state.height, error);
        if (!stage->offscreen)
            return false;
    }
    stage->viewer = viewer_open(request, error);
    if (!stage->viewer)
        return false;
    Plan plan = settings_plan(&state_scene(&stage->state)->settings);
    return plan_fits(&plan, devices_best(&stage->viewer->devices), error);
}

void stage_close(Stage *stage) {
    viewer_close(stage->viewer);
    offscreen_close(stage->offscreen);
    if (stage->has_glut && glutGet(GLUT_INIT_STATE))
        glutExit();
    *stage = (Stage){0};
}

void stage_present(const Stage *stage) {
    if (stage->has_glut)
        glutSwapBuffers();
    glFinish();
}

bool stage_save(Stage *stage, const char *path, Error *error) {
    if (!viewer_draw(stage->viewer, &stage->state, error))
        return false;
    Image image = image_read(stage->state.width, stage->state.height);
    bool saved = image_save_png(&image, path, error);
    free(image.rgb);
    return saved;
}
