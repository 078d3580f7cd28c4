// GLUT is made for programs that may end whenever it likes, and warpglass must instead say what
// went wrong, or go on without a window. So most of this file guards against its exits: the display
// is tried before GLUT sees it, and GLUT's error handler jumps back here rather than return.
//
// A *canvas* is a window or an offscreen framebuffer, with the state that it shows and the *viewer*
// that draws it.
#include "frontends/window/glut.h"

#include "frontends/gl/gl.h" // GLEW must come before GLUT

#include <GL/freeglut.h>
#include <X11/Xlib.h>
#include <limits.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>

// GL/glx.h declares these, but has types that clash with GLEW's and with ours.
Display *glXGetCurrentDisplay(void);
XID glXGetCurrentDrawable(void);

// Unless the user chooses its size, the window has this shape, and covers so many sixths of the
// screen's width or height.
enum { ASPECT_WIDTH = 16, ASPECT_HEIGHT = 9, SIXTHS_OF_SCREEN = 5 };

// Where GLUT's error handler puts its error, and where it then jumps to.
typedef struct {
    Error *error;
    jmp_buf way_out;
} GlutEscape;

static GlutEscape *escape; // freeglut 2.8 gives its error handler no argument for this

// freeglut cannot go on after an error, and would end the process if this returned.
static void on_glut_error(const char *format, va_list args) {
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
    (void)display;
    (void)event;
    return 0;
}

static void fit_to_screen(State *state) {
    int widest =
        MIN(glutGet(GLUT_SCREEN_WIDTH), glutGet(GLUT_SCREEN_HEIGHT) * ASPECT_WIDTH / ASPECT_HEIGHT);
    state->width = widest * SIXTHS_OF_SCREEN / 6;
    state->height = state->width * ASPECT_HEIGHT / ASPECT_WIDTH;
}

// Starts GLUT and makes the window. On a failure this does not return, but calls on_glut_error.
static void create_window(State *state, bool has_resolution) {
    int argument_count = 1;
    char *arguments[] = {"warpglass", NULL};
    glutInit(&argument_count, arguments);
    if (!has_resolution)
        fit_to_screen(state);

    glutInitContextVersion(3, 3);
    glutInitContextProfile(GLUT_CORE_PROFILE);
    glutInitDisplayMode(GLUT_RGBA | GLUT_DOUBLE);
    glutInitWindowSize(state->width, state->height);
    glutSetOption(GLUT_ACTION_ON_WINDOW_CLOSE, GLUT_ACTION_GLUTMAINLOOP_RETURNS);
    glutCreateWindow("warpglass");
}

// Calls create_window, and catches its failure.
static bool try_to_create_window(State *state, bool has_resolution, Error *error) {
    GlutEscape here = {.error = error};
    escape = &here;
    XSetErrorHandler(ignore_x_error);
    glutInitErrorFunc(on_glut_error);

    error->code = ERROR_NONE;
    if (setjmp(here.way_out) == 0)
        create_window(state, has_resolution);

    glutInitErrorFunc(NULL);
    escape = NULL;
    return error->code == ERROR_NONE;
}

static bool fail_for_lack_of_display(Error *error) {
    const char *name = getenv("DISPLAY");
    Text reason = name && *name ? text_format("cannot open DISPLAY=%.80s", name)
                                : text_format("DISPLAY is not set");
    return error_set(error, ERROR_NO_DISPLAY,
                     "there is no display (%s); `warpglass render -o FILE.png` needs none",
                     reason.s);
}

// Opens a canvas in a window, which has the state's size if `has_resolution` is set, and otherwise
// one that suits the screen. The caller closes it with glut_close, after a failure too.
bool glut_open(Canvas *canvas, const State *state, bool has_resolution, DeviceOptions device,
               Error *error) {
    *canvas = (Canvas){.state = *state};
    Display *display = XOpenDisplay(NULL);
    if (!display)
        return fail_for_lack_of_display(error);

    // An X server resets when its last client leaves, and turns others away meanwhile. So this
    // connection stays open until GLUT has its own.
    bool has_window = try_to_create_window(&canvas->state, has_resolution, error);
    XCloseDisplay(display);

    return has_window && gl_load_functions(error) && canvas_open_viewer(canvas, device, error);
}

bool glut_open_or_offscreen(Canvas *canvas, const State *state, DeviceOptions device,
                            Error *error) {
    const bool has_resolution = true;
    if (glut_open(canvas, state, has_resolution, device, error))
        return true;
    return error->code == ERROR_NO_DISPLAY && canvas_open_offscreen(canvas, state, device, error);
}

void glut_close(Canvas *canvas) {
    canvas_close(canvas);
    if (glutGet(GLUT_INIT_STATE) && glutGetWindow())
        glutExit();
}

// Shows what was drawn, and waits until it is there.
void glut_present(const Canvas *canvas) {
    if (!canvas->offscreen)
        glutSwapBuffers();
    glFinish();
}

// GLUT sets only the property WM_NAME, and as Latin-1. Window managers prefer _NET_WM_NAME, which
// is UTF-8, so this sets that too.
void glut_set_title(const char *title) {
    glutSetWindowTitle(title);

    Display *display = glXGetCurrentDisplay();
    Atom property = XInternAtom(display, "_NET_WM_NAME", False);
    Atom type = XInternAtom(display, "UTF8_STRING", False);
    XChangeProperty(display, glXGetCurrentDrawable(), property, type, CHAR_BIT, PropModeReplace,
                    (const unsigned char *)title, (int)strlen(title));
    XFlush(display);
}
