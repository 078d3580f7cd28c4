#include "frontends/window/window.h"

#include "base/clock.h"
#include "frontends/controls.h"
#include "frontends/rerun.h"
#include "frontends/window/glut.h"

#include <GL/freeglut.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    FRAME_MILLISECONDS = 16,
    POLL_MILLISECONDS = 30,
    RELOAD_MILLISECONDS = 300,
    PROGRAM_MILLISECONDS = 100
};
#define WHEEL_FACTOR 1.25

typedef struct {
    Canvas *canvas;
    State *state;
    Presentation *presentation; // NULL with no lesson
    Error *error;
    Rerun rerun;
    Controls controls;
    char *title;
    bool is_hidden, has_timer, wants_picture;
} Window;

static Window *window; // GLUT's callbacks have no argument for it

static void redraw_if(bool changed) {
    if (changed)
        glutPostRedisplay();
}

static void on_timer(int unused);

// The timer that is set only while something moves or is being computed.
static void wake_later(int milliseconds) {
    if (!window->has_timer && !window->is_hidden)
        glutTimerFunc((unsigned)MAX(milliseconds, 0), on_timer, 0);
    window->has_timer |= !window->is_hidden;
}

static void on_timer(int unused) {
    (void)unused;
    Viewer *viewer = window->canvas->viewer;
    window->has_timer = false;
    if (viewer && (window->controls.played_to > 0 || app_has_news(&viewer->app)))
        glutPostRedisplay();
    else if (viewer && app_is_busy(&viewer->app))
        wake_later(POLL_MILLISECONDS);
}

static void on_reload_timer(int unused) {
    if (!window->canvas->viewer)
        return;
    redraw_if(presentation_reload(window->presentation, window->state));
    glutTimerFunc(RELOAD_MILLISECONDS, on_reload_timer, unused);
}

static void on_program_timer(int unused) {
    if (!window->canvas->viewer)
        return;
    Lesson *lesson = window->presentation ? &window->presentation->lesson : NULL;
    RerunNews news = rerun_poll(&window->rerun, window->state, lesson);
    if (news == RERUN_NEW_CAPTURE) {
        viewer_forget(window->canvas->viewer);
        rerun_sweep(&window->rerun, window->state, lesson);
    }
    redraw_if(news);
    glutTimerFunc(window->state->activity ? POLL_MILLISECONDS : PROGRAM_MILLISECONDS,
                  on_program_timer, unused);
}

static void save_picture(void) {
    Text path;
    int number = 0;
    do
        path = text_format("warpglass-%03d.png", ++number);
    while (access(path.s, F_OK) == 0);
    Error error;
    window->state->notice = canvas_save(window->canvas, path.s, &error)
                                ? text_format("Saved %s in the current folder.", path.s)
                                : text_format("Not saved: %s.", error.message);
}

static void on_display(void) {
    State *state = window->state;
    Viewer *viewer = window->canvas->viewer;
    if (!viewer || state->width < 1 || state->height < 1)
        return;
    if (window->wants_picture)
        save_picture();
    window->wants_picture = false;
    double start = clock_seconds();
    controls_play(&window->controls);
    if (!viewer_draw(viewer, state, window->error)) {
        glutLeaveMainLoop();
        return;
    }
    glutSwapBuffers();
    char *title = controls_title(&window->controls);
    if (!window->title || strcmp(title, window->title) != 0)
        glut_set_title(title);
    free(window->title);
    window->title = title;
    if (window->controls.played_to > 0)
        wake_later(FRAME_MILLISECONDS - (int)(1000 * (clock_seconds() - start)));
    else if (app_is_busy(&viewer->app))
        wake_later(POLL_MILLISECONDS);
}

static void press(int key) {
    switch (controls_key(&window->controls, key)) {
    case EFFECT_ADD_SLIDE:
        presentation_add_slide(window->presentation, NULL, window->state,
                               window->canvas->viewer->app.frame.title.s);
        break;
    case EFFECT_QUIT: glutLeaveMainLoop(); return;
    case EFFECT_SAVE: window->wants_picture = true; break;
    case EFFECT_FULL_SCREEN: glutFullScreenToggle(); break;
    default: break;
    }
    glutPostRedisplay();
}

static void on_key(unsigned char key, int x, int y) {
    (void)x, (void)y;
    if (!(glutGetModifiers() & GLUT_ACTIVE_ALT)) // Alt-Tab and its kin are the desktop's
        press(key);
}

static void on_special_key(int glut_key, int x, int y) {
    static const int keys[][2] = {{GLUT_KEY_LEFT, KEY_LEFT},
                                  {GLUT_KEY_RIGHT, KEY_RIGHT},
                                  {GLUT_KEY_UP, KEY_UP},
                                  {GLUT_KEY_DOWN, KEY_DOWN},
                                  {GLUT_KEY_HOME, KEY_HOME},
                                  {GLUT_KEY_END, KEY_END},
                                  {GLUT_KEY_PAGE_UP, KEY_PAGE_UP},
                                  {GLUT_KEY_PAGE_DOWN, KEY_PAGE_DOWN},
                                  {GLUT_KEY_F5, KEY_F5}};
    (void)x, (void)y;
    for (int i = 0; i < COUNT_OF(keys); i++)
        if (keys[i][0] == glut_key)
            press(keys[i][1]);
}

static Point pixel_at(int x, int y) {
    return (Point){(float)x + 0.5F, (float)y + 0.5F};
}

static Frame *last_frame(void) {
    return &window->canvas->viewer->app.frame;
}

static void on_hover(int x, int y) {
    redraw_if(controls_hover(&window->controls, last_frame(), pixel_at(x, y)));
}

static void on_button(int button, int action, int x, int y) {
    if (button == GLUT_LEFT_BUTTON && action == GLUT_DOWN)
        controls_press(&window->controls, pixel_at(x, y));
    else if (button == GLUT_LEFT_BUTTON)
        redraw_if(controls_release(&window->controls, last_frame(), pixel_at(x, y)));
}

static void on_drag(int x, int y) {
    redraw_if(controls_drag(&window->controls, last_frame(), pixel_at(x, y)));
}

static void on_wheel(int wheel, int direction, int x, int y) {
    if (wheel == 0)
        redraw_if(controls_zoom(&window->controls, last_frame(), pixel_at(x, y),
                                pow(WHEEL_FACTOR, direction)));
}

static void on_reshape(int width, int height) {
    window->state->width = width;
    window->state->height = height;
    glutPostRedisplay();
}

static void on_status(int status) {
    window->is_hidden = status == GLUT_HIDDEN;
    redraw_if(!window->is_hidden);
}

// The last moment at which the GL context is alive, which unregistering the buffer needs.
static void on_close(void) {
    viewer_close(window->canvas->viewer);
    window->canvas->viewer = NULL;
}

// The presenter is warned now, and not when the slide is on the screen.
static void check_slides(Viewer *viewer, const Lesson *lesson) {
    for (int i = 0; i < lesson->pages.count; i++) {
        const Slide *slide = &lesson->pages.items[i].slide;
        viewer_check_text(viewer, FACE_STRONG, slide->title.s);
        viewer_check_text(viewer, FACE_TEXT, slide->question.s);
        viewer_check_text(viewer, FACE_TEXT, slide->caption.s);
        for (int j = 0; j < slide->paragraph_count; j++)
            viewer_check_text(viewer, FACE_TEXT, slide->paragraphs[j]);
    }
}

bool window_run(Canvas *canvas, Presentation *presentation, CaptureCache *captures, Error *error) {
    Window opened = {
        .canvas = canvas,
        .state = &canvas->state,
        .presentation = presentation,
        .error = error,
        .rerun = {.captures = captures},
        .controls = {.state = &canvas->state, .presentation = presentation},
    };
    window = &opened;
    error->code = ERROR_NONE;
    // Whatever the options said, a lecture must not end because the GPU failed.
    canvas->viewer->may_copy = canvas->viewer->may_simulate = true;
    if (presentation) {
        check_slides(canvas->viewer, &presentation->lesson);
        presentation->notes = stderr;
        presentation_show(presentation, presentation->page, &canvas->state);
    }
    glutDisplayFunc(on_display);
    glutReshapeFunc(on_reshape);
    glutKeyboardFunc(on_key);
    glutSpecialFunc(on_special_key);
    glutPassiveMotionFunc(on_hover);
    glutMouseFunc(on_button);
    glutMotionFunc(on_drag);
    glutMouseWheelFunc(on_wheel);
    glutWindowStatusFunc(on_status);
    glutCloseFunc(on_close);
    if (presentation && presentation->is_file)
        glutTimerFunc(RELOAD_MILLISECONDS, on_reload_timer, 0);
    if (captures->list.count || (presentation && presentation->is_file))
        glutTimerFunc(PROGRAM_MILLISECONDS, on_program_timer, 0);
    glutMainLoop();
    rerun_close(&opened.rerun);
    free(opened.title);
    window = NULL;
    return error->code == ERROR_NONE;
}
