#include "ui/app/app.h"

#include "base/clock.h"
#include "ui/app/compose.h"
#include "ui/state/cursor.h"

App app_open(const Devices *devices, Fonts *fonts, WorkerKind workers) {
    return (App){
        .devices = devices,
        .pictures = {.scheduler = scheduler_open(devices, workers),
                     .devices = devices,
                     .is_pipelined = workers == WORKER_SLICES},
        .queries = scheduler_open(devices, workers),
        .fonts = fonts,
    };
}

void app_close(App *app) {
    frame_free(&app->frame);
    if (app->queries) {
        scheduler_close(app->queries);
        scheduler_close(app->pictures.scheduler);
    }
    *app = (App){0};
}

bool app_update(App *app, State *state, const char *status, AppWait wait, Error *error) {
    Settings pictured = compose_picture_settings(state, app->devices->gpu);
    const Picture *picture =
        pictures_get(&app->pictures, &pictured, wait.picture_seconds, wait.is_patient);
    double deadline = clock_seconds() + wait.query_seconds;
    do { // one answer can lead to another query
        scheduler_begin_frame(app->queries);
        cursor_settle(state, app->queries);
        compose_frame(&app->frame, (FrameSources){.state = state,
                                                  .picture = picture,
                                                  .devices = app->devices,
                                                  .queries = app->queries,
                                                  .fonts = app->fonts,
                                                  .status = status});
    } while (scheduler_work(app->queries, deadline - clock_seconds(), wait.is_patient));
    const Error *failure = picture->is_finished && picture->error.code == ERROR_GPU
                               ? &picture->error
                           : app->frame.error.code ? &app->frame.error
                                                   : scheduler_gpu_error(app->queries);
    if (failure)
        *error = *failure;
    return !failure;
}

bool app_is_running_kernels(const App *app) {
    return scheduler_is_busy(app->pictures.scheduler);
}

bool app_is_busy(const App *app) {
    return app_is_running_kernels(app) || scheduler_is_busy(app->queries);
}

bool app_has_news(App *app) {
    return app_is_running_kernels(app) || scheduler_work(app->queries, 0, false);
}

bool app_work(App *app, double seconds) {
    double share =
        app_is_running_kernels(app) && scheduler_is_busy(app->queries) ? seconds / 2 : seconds;
    bool has_picture = scheduler_work(app->pictures.scheduler, share, true);
    return scheduler_work(app->queries, share, true) || has_picture;
}
