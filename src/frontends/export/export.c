#include "frontends/export/export.h"

#include "base/output.h"
#include "base/values.h"
#include "frontends/export/names.h"
#include "frontends/export/video.h"
#include "frontends/gl/vector.h"
#include "ui/input/keys.h"
#include "ui/options/apply.h"
#include "ui/state/playing.h"

#include <math.h>
#include <stdlib.h>

// Drifting never ends, and a run of small steps may take hours.
enum { DRIFT_SECONDS = 4, MOST_STEPPING_SECONDS = 120 };

typedef struct {
    const Export *export;
    Canvas *canvas;
    Error *error;
    int pictures; // so far
    Vector *vector;
    Video video;
} Job;

static bool has_pages(const Export *export) {
    return export->presentation && !export->is_one_page &&
           (export->kind == EXPORT_PDF || export->is_numbered);
}

static bool is_video(const Export *export) {
    return export->kind == EXPORT_GIF || export->kind == EXPORT_MP4;
}

static bool is_played(const Export *export) {
    return !export->presentation && (is_video(export) || export->is_numbered);
}

bool export_check(Export *export, Error *error) {
    static const char *const endings[] = {".png", ".svg", ".pdf", ".gif", ".mp4", NULL};
    const char *ending = strrchr(export->path, '.');
    int kind = 0;
    if (!values_choice(ending ? ending : "", endings, &kind, error))
        return error_set(error, ERROR_BAD_PATH, "'%.300s' must end in .html, %s", export->path,
                         values_format_choices(endings).s);
    export->kind = (ExportKind)kind;
    export->is_numbered = !is_video(export) && names_are_numbered(export->path);
    if (export->presentation && is_video(export))
        return error_set(
            error, ERROR_NOT_APPLICABLE,
            "a lesson is written as a PDF or as numbered files, or one page as a PNG or SVG");
    if (export->seconds > 0 && !is_played(export))
        return error_set(error, ERROR_NOT_APPLICABLE,
                         "--seconds is for a GIF, an MP4 or numbered files");
    char *first = export->is_numbered ? names_fill(export->path, 1) : NULL;
    bool fine = output_check(first ? first : export->path, error);
    free(first);
    return fine;
}

static bool tell(const Job *job, const char *doing, double done) {
    return job->export->listener.tell(job->export->listener.self, doing, done) ||
           error_set(job->error, ERROR_CANCELLED, "interrupted; %s",
                     job->export->is_numbered ? "the files written so far are whole"
                                              : "nothing was written");
}

// Until the frame has all its results.
static bool finish_work(const Job *job) {
    Viewer *viewer = job->canvas->viewer;
    bool fine;
    State *state = &job->canvas->state;
    while ((fine = options_catch_up(state, job->export->context, job->error) &&
                   viewer_settle(viewer, state, 0.1, job->error)) &&
           (app_is_busy(&viewer->app) || options_are_behind(state))) {
        bool is_running = app_is_running_kernels(&viewer->app);
        if (!tell(job, is_running ? "running the kernels" : "counting in the simulator",
                  is_running && !job->pictures ? run_progress(viewer->app.frame.run) : -1))
            return false;
    }
    return fine;
}

static bool add_page(const Job *job, Vector *vector) {
    const Frame *frame = &job->canvas->viewer->app.frame;
    return vector_add_page(vector, &frame->draw, &frame->paintings, job->error);
}

static Vector *open_vector(const Job *job, FILE *stream) {
    const State *state = &job->canvas->state;
    return vector_open(stream, job->export->kind == EXPORT_PDF, state->width, state->height);
}

static bool write_one_page(FILE *stream, const void *job) {
    Vector *vector = open_vector(job, stream);
    bool is_added = add_page(job, vector);
    return vector_close(vector) && is_added;
}

// Writes a file that holds the present frame alone.
static bool save_picture(Job *job, const char *path) {
    if (job->export->kind == EXPORT_PNG)
        return canvas_save(job->canvas, path, job->error);
    Error writing;
    bool fine = output_write(path, write_one_page, job, &writing);
    if (!fine && !job->error->code)
        *job->error = writing;
    return fine;
}

static bool add_picture(Job *job) {
    Canvas *canvas = job->canvas;
    const Export *export = job->export;
    job->pictures++;
    if (*canvas->state.notice.s) { // it is no part of a figure
        canvas->state.notice = (Text){0};
        if (!finish_work(job))
            return false;
    }
    if (job->vector)
        return add_page(job, job->vector);
    if (!is_video(export)) {
        char *path = export->is_numbered ? names_fill(export->path, job->pictures)
                                         : memory_format("%s", export->path);
        bool saved = save_picture(job, path);
        free(path);
        return saved;
    }
    if (!viewer_draw(canvas->viewer, &canvas->state, job->error))
        return false;
    Image image = image_read(canvas->state.width, canvas->state.height);
    bool is_added = video_add(&job->video, &image);
    free(image.rgb);
    return is_added;
}

static bool add_pages(Job *job) {
    Presentation *presentation = job->export->presentation;
    int count = presentation->lesson.pages.count;
    for (int page = 0; page < count; page++) {
        presentation_show(presentation, page, &job->canvas->state);
        if (!tell(job, "writing the pages", (double)page / count) || !finish_work(job) ||
            !add_picture(job))
            return false;
    }
    return true;
}

static bool add_played(Job *job) {
    State *state = &job->canvas->state;
    bool drifts = state_scene(state)->view == &result_view;
    double seconds = job->export->seconds > 0 ? job->export->seconds
                     : drifts                 ? DRIFT_SECONDS
                                              : MOST_STEPPING_SECONDS;
    int pace = state_pace(state);
    int most = (int)ceil(1000 * seconds / pace);
    while (job->pictures < most) {
        if (!tell(job, text_format("picture %d", job->pictures + 1).s,
                  drifts ? (double)job->pictures / most : -1) ||
            !finish_work(job))
            return false;
        if (!state->is_playing) // it has gone past the last step
            return true;
        if (!add_picture(job))
            return false;
        state_play(state, pace);
    }
    if (!drifts && job->export->seconds == 0)
        fprintf(stderr, "warpglass: the run is cut at %d seconds; --seconds allows more\n",
                MOST_STEPPING_SECONDS);
    return true;
}

static bool add_all(Job *job) {
    if (has_pages(job->export))
        return add_pages(job);
    return is_played(job->export)
               ? add_played(job)
               : finish_work(job) && tell(job, "writing", -1) && add_picture(job);
}

// A failure with no error set is the stream's.
static bool write_stream(FILE *stream, const void *data) {
    Job *job = *(Job *const *)data;
    const State *state = &job->canvas->state;
    ExportKind kind = job->export->kind;
    if (kind == EXPORT_PDF) {
        job->vector = open_vector(job, stream);
        bool is_added = add_all(job);
        return vector_close(job->vector) && is_added;
    }
    if (!video_open(&job->video, stream, kind == EXPORT_GIF, state->width, state->height,
                    state_pace(state), job->error))
        return false;
    bool is_added = add_all(job),
         is_written = video_close(&job->video, job->error->code) && is_added;
    if (!job->error->code && tell(job, "writing", -1) && !is_written)
        error_set(job->error, ERROR_WRITE, "ffmpeg could not write '%.300s'", job->export->path);
    return !job->error->code;
}

bool export_run(const Export *export, Canvas *canvas, Error *error) {
    *error = (Error){0};
    Job job = {.export = export, .canvas = canvas, .error = error};
    Job *pointer = &job;
    if (is_played(export) && !canvas->state.is_playing)
        keys_apply(&canvas->state, ' ');
    if (export->is_numbered || export->kind == EXPORT_PNG || export->kind == EXPORT_SVG)
        return add_all(&job);
    Error writing;
    bool fine = output_write(export->path, write_stream, &pointer, &writing);
    if (!fine && !error->code)
        *error = writing;
    return fine;
}
