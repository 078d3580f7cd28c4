// The commands that show a scene, a program or a lesson: in the window, in a picture or in a page.
#include "frontends/cli/commands.h"
#include "frontends/cli/progress.h"
#include "frontends/web/page.h"
#include "programs/recorded/recorded.h"
#include "ui/options/arguments.h"

#include <stdlib.h>

static bool write_page(const Request *request, const Presentation *presentation, Error *error) {
    if (request->has_resolution || request->seconds > 0 || request->route != ROUTE_AUTO ||
        request->device.kind == DEVICE_GPU)
        return error_set(error, ERROR_NOT_APPLICABLE,
                         "a page fits its browser and runs in the simulator, so it takes no "
                         "--resolution, --seconds, --route or GPU");
    if (!page_check(request->output, error))
        return false;
    progress_hold_interruptions(true); // so that no half-written file is left
    const Scene *scene = state_shown(&request->state)->settings.scene;
    unsigned of_view = OPTIONS_LAUNCH | OPTIONS_VIEW | OPTIONS_PROGRAM | OPTIONS_CAPTURE;
    char *start =
        presentation
            ? page_command(request, "lesson", presentation->name, OPTIONS_LOOK | OPTIONS_PAGE)
            : page_command(request, request->program.args ? "" : scene->name, NULL, of_view);
    const char *title =
        presentation && presentation->is_file
            ? *presentation->lesson.title.s ? presentation->lesson.title.s : presentation->name
            : NULL;
    bool fine = request->program.args && !recorded_has(request->program.args)
                    ? write_program_page(request, start, error)
                    : page_write(&(PageJob){.request = request,
                                            .path = request->output,
                                            .start = start,
                                            .title = title},
                                 error);
    free(start);
    return fine;
}

static bool present(const Request *request, Presentation *presentation, Error *error) {
    if (!request->output)
        return show_in_window(request, presentation, error);
    return page_is_named(request->output) ? write_page(request, presentation, error)
                                          : show_in_file(request, presentation, error);
}

bool command_window(const Request *request, Error *error) {
    return present(request, NULL, error);
}

bool command_render(const Request *request, Error *error) {
    return request->output
               ? present(request, NULL, error)
               : error_set(error, ERROR_BAD_VALUE, "render needs a file to write: add -o FILE.png");
}

static bool list_lessons(const Request *request, Error *error) {
    bool fine = true;
    for (const char *const *name = lesson_names; fine && *name; name++) {
        Lesson lesson;
        fine = lesson_load(&lesson, *name, request->context, error);
        if (fine)
            printf("%-12s %2d slides  %s\n", *name, lesson.pages.items[0].slide.count,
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
                present(&begun, &presentation, error);
    presentation_close(&presentation);
    return fine;
}
