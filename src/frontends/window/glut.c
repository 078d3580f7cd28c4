#include "frontends/window/glut.h"

#include <GL/freeglut.h>
#include <X11/Xlib.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>

// GL/glx.h declares these, but has types that clash with GLEW's and with ours.
Display *glXGetCurrentDisplay(void);
XID glXGetCurrentDrawable(void);

typedef struct {
    jmp_buf way_out;
    Error *error;
} Escape;

static Escape *escape; // freeglut 2.8 gives its error handler no argument for it

// freeglut cannot go on after an error, and ends the process if this returns.
static void escape_glut(const char *format, va_list args) {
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

static void create_window(State *state, bool has_resolution) {
    glutInit(&(int){1}, (char *[]){"warpglass", NULL});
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
}

static bool try_window(State *state, bool has_resolution, Error *error) {
    Escape here = {.error = error};
    escape = &here;
    XSetErrorHandler(ignore_x_error);
    glutInitErrorFunc(escape_glut);
    error->code = ERROR_NONE;
    if (setjmp(here.way_out) == 0)
        create_window(state, has_resolution);
    glutInitErrorFunc(NULL);
    escape = NULL;
    return !error->code;
}

bool glut_open(Canvas *canvas, const State *state, bool has_resolution, DeviceOptions device,
               Error *error) {
    *canvas = (Canvas){.state = *state};
    const char *name = getenv("DISPLAY");
    Display *display = XOpenDisplay(NULL);
    if (!display)
        return error_set(error, ERROR_NO_DISPLAY,
                         "there is no display (%s); `warpglass render -o FILE.png` needs none",
                         name && *name ? text_format("cannot open DISPLAY=%.80s", name).s
                                       : "DISPLAY is not set");
    // An X server resets when its last client leaves, and turns others away meanwhile. So this
    // connection stays open until GLUT has its own.
    bool is_open = try_window(&canvas->state, has_resolution, error);
    XCloseDisplay(display);
    return is_open && gl_start(error) && canvas_open_viewer(canvas, device, error);
}

bool glut_open_or_offscreen(Canvas *canvas, const State *state, DeviceOptions device,
                            Error *error) {
    return glut_open(canvas, state, true, device, error) ||
           (error->code == ERROR_NO_DISPLAY && canvas_open_offscreen(canvas, state, device, error));
}

void glut_close(Canvas *canvas) {
    canvas_close(canvas);
    if (glutGet(GLUT_INIT_STATE) && glutGetWindow())
        glutExit();
}

void glut_present(const Canvas *canvas) {
    if (!canvas->offscreen)
        glutSwapBuffers();
    glFinish();
}

// GLUT would set only WM_NAME, and as Latin-1. Window managers read the UTF-8 of _NET_WM_NAME
// first.
void glut_set_title(const char *title) {
    Display *display = glXGetCurrentDisplay();
    glutSetWindowTitle(title);
    XChangeProperty(display, glXGetCurrentDrawable(), XInternAtom(display, "_NET_WM_NAME", False),
                    XInternAtom(display, "UTF8_STRING", False), 8, PropModeReplace,
                    (const unsigned char *)title, (int)strlen(title));
    XFlush(display);
}
