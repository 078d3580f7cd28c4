#include "ui/queries/picture.h"

#include "base/clock.h"
#include "ui/settings/scene.h"

// Thumbnails come from another scheduler, so their serial numbers can equal those of pictures. This
// offset keeps their versions distinct.
#define THUMBNAIL_VERSIONS ((uint64_t)1 << 62)

static void prepare(const Query *query, void *answer) {
    Picture *picture = answer;
    Plan plan = settings_plan(&query->key.settings);
    run_reset(&picture->run, devices_best(query->devices), &plan);
    picture->settings = query->key.settings;
    picture->version = query->serial;
    picture->error.code = ERROR_NONE;
    picture->is_finished = false;
}

static bool fill(Picture *picture, Cancel *cancel, Error *error) {
    return run_fill(&picture->run, picture->settings.inputs_only, cancel, error);
}

// A picture whose kernels failed is still an answer, because it shows the blocks that did run.
static bool find_picture(const Query *query, void *answer, Error *error) {
    Picture *picture = answer;
    fill(picture, query->cancel, &picture->error);
    *error = picture->error;
    return error->code != ERROR_CANCELLED;
}

static bool find_thumbnail(const Query *query, void *answer, Error *error) {
    Picture *picture = answer;
    prepare(query, picture);
    picture->version += THUMBNAIL_VERSIONS;
    picture->is_finished = true;
    return fill(picture, query->cancel, error);
}

static void release(void *answer) {
    run_free(&((Picture *)answer)->run);
}

static const QueryKind picture_query = {
    .size = sizeof(Picture), .find = find_picture, .release = release, .prepare = prepare};
const QueryKind thumbnail_query = {
    .size = sizeof(Picture), .find = find_thumbnail, .release = release, .pace = QUERY_URGENT};

static Picture *ask(Pictures *pictures, const Settings *settings) {
    return settings->scene ? query_ask_key(pictures->scheduler, &picture_query,
                                           &(QueryKey){.settings = *settings}, NULL)
                           : NULL;
}

static const Picture *unfinished(Pictures *pictures) {
    Query query = {.key = {.settings = pictures->coming}, .devices = pictures->devices};
    const Picture *running = query_peek(pictures->scheduler, &picture_query, &query.key);
    if (!running)
        prepare(&query, &pictures->empty);
    return running ? running : &pictures->empty;
}

// While the inputs drift, every frame asks for a new time. A run that is under way is then left to
// finish, not cancelled, and the previous picture is shown until it has finished.
const Picture *pictures_get(Pictures *pictures, const Settings *settings, double seconds,
                            bool patient) {
    double deadline = clock_seconds() + seconds;
    if (!settings_differ_only_in_time(&pictures->finished, settings))
        pictures->finished = (Settings){0};
    for (;;) {
        if (!settings_differ_only_in_time(&pictures->coming, settings))
            pictures->coming = *settings;
        scheduler_begin_frame(pictures->scheduler);
        const Picture *earlier = ask(pictures, &pictures->finished);
        bool waits = !earlier || !pictures->is_pipelined || patient;
        if (!ask(pictures, &pictures->coming))
            scheduler_work(pictures->scheduler, waits ? deadline - clock_seconds() : 0, patient);
        Picture *picture = ask(pictures, &pictures->coming);
        if (!picture)
            return earlier ? earlier : unfinished(pictures);
        picture->is_finished = true;
        pictures->finished = pictures->coming;
        pictures->coming = (Settings){0};
        if (settings_equal(&picture->settings, settings))
            return picture;
    }
}
