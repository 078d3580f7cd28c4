// The commands that show a scene or a lesson: in the window, or in a file.
#include "cli/commands.h"
#include "cli/progress.h"
#include "export/export.h"
#include "window/glut.h"
#include "window/window.h"

#include <signal.h>

static bool show(const Request *request, Presentation *presentation, Error *error) {
    progress_hold_interruptions(false);
    Stage stage;
    bool fine = glut_open(&stage, request, error) &&
                window_run(&stage, presentation, request->context.captures, error);
    glut_close(&stage);
    return fine;
}

bool command_window(const Request *request, Error *error) {
    return show(request, NULL, error);
}

static bool write_out(const Request *request, Presentation *presentation, Error *error) {
    Progress progress = progress_start();
    Export export = {request->output, .seconds = request->seconds, presentation, request->page > 0,
                     progress_listener(&progress)};
    if (!export_check(&export, error))
        return false;
    // Before any thread starts. Ctrl-C then waits to be asked for, so that no half-written file is
    // left.
    progress_hold_interruptions(true);
    signal(SIGPIPE, SIG_IGN);
    Stage stage;
    bool fine = stage_open_offscreen(&stage, request, error) && export_run(&export, &stage, error);
    progress_end(&progress);
    stage_close(&stage);
    return fine;
}

bool command_render(const Request *request, Error *error) {
    return request->output
               ? write_out(request, NULL, error)
               : error_set(error, ERROR_BAD_VALUE, "render needs a file to write: add -o FILE.png");
}

static bool list_lessons(const Request *request, Error *error) {
    bool fine = true;
    for (const char *const *name = lesson_names; fine && *name; name++) {
        Lesson lesson;
        fine = lesson_load(&lesson, *name, request->context, error);
        if (fine)
            printf("%-10s %2d slides  %s\n", *name, lesson.pages.items[0].slide.count,
                   lesson.title.s);
        lesson_free(&lesson);
    }
    puts("\nPresent one, or a file of your own, with: warpglass lesson NAME");
    return fine;
}

bool command_lesson(const Request *request, Error *error) {
    if (!request->operand)
        return request->output ? error_set(error, ERROR_BAD_VALUE, "name the lesson to write")
                               : list_lessons(request, error);
    Request begun = *request;
    begun.state.is_figure |= request->output != NULL;
    begun.context.beside = request->operand;
    begun.context.captures->is_quiet = true;
    Presentation presentation;
    bool fine = presentation_open(&presentation, request->operand, request->page, &begun.state,
                                  begun.context, error) &&
                (request->output ? write_out : show)(&begun, &presentation, error);
    presentation_close(&presentation);
    return fine;
}

bool probe_route(const Request *request, RouteProbe *probe, Error *error) {
    Request small = *request;
    small.state.width = small.state.height = 1;
    small.has_resolution = true;
    Stage stage;
    bool opened = glut_open_or_offscreen(&stage, &small, error);
    if (opened)
        *probe =
            (RouteProbe){gl_renderer_name(), text_format("%s", stage.viewer->why_route.message),
                         stage.viewer->route};
    glut_close(&stage);
    return opened;
}
