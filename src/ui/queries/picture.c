// A *picture* is the set of buffers that a frame shows. It is the answer to a *query*, which is
// work that a scheduler does in the background, but a frame may look at it while it is being found.
// So a long launch is seen to fill its output block by block.
//
// While the inputs *drift* (change with time), every frame asks for a new time. If each frame
// cancelled the last one's run, a slow launch would never finish. So two pictures are tracked: the
// *finished* one, which is shown, and the *coming* one, which is left to finish even though its
// time has passed.
#include "ui/queries/picture.h"

#include "base/clock.h"
#include "ui/settings/scene.h"

// Thumbnails come from another scheduler, so their serial numbers can equal those of pictures. This
// offset keeps their versions distinct.
#define THUMBNAIL_VERSIONS ((uint64_t)1 << 62)

// Makes a new or recycled Picture ready to be filled for a query.
static void prepare_picture(const Query *query, void *answer) {
    Picture *picture = answer;
    Plan plan = settings_plan(&query->key.settings);
    run_reset(&picture->run, devices_best(query->devices), &plan);
    picture->settings = query->key.settings;
    picture->version = query->serial;
    picture->error.code = ERROR_NONE;
    picture->is_finished = false;
}

static bool run_kernels(Picture *picture, Cancel *cancel, Error *error) {
    return run_fill(&picture->run, picture->settings.inputs_only, cancel, error);
}

// A picture whose kernels failed is still an answer, because it shows the blocks that did run.
static bool find_picture(const Query *query, void *answer, Error *error) {
    Picture *picture = answer;
    run_kernels(picture, query->cancel, &picture->error);
    *error = picture->error;
    return error->code != ERROR_CANCELLED;
}

static bool find_thumbnail(const Query *query, void *answer, Error *error) {
    Picture *picture = answer;
    prepare_picture(query, picture);
    picture->version += THUMBNAIL_VERSIONS;
    picture->is_finished = true;
    return run_kernels(picture, query->cancel, error);
}

static void release_picture(void *answer) {
    Picture *picture = answer;
    run_free(&picture->run);
}

static const QueryKind picture_query = {
    .size = sizeof(Picture),
    .find = find_picture,
    .release = release_picture,
    .prepare = prepare_picture,
};

const QueryKind thumbnail_query = {
    .size = sizeof(Picture),
    .find = find_thumbnail,
    .release = release_picture,
    .pace = QUERY_URGENT,
};

// Asks for a picture. Returns NULL if it is not finished, or if the settings are empty.
static Picture *ask_for(Pictures *pictures, const Settings *settings) {
    if (!settings->scene)
        return NULL;
    QueryKey key = {.settings = *settings};
    return query_ask_key(pictures->scheduler, &picture_query, &key, NULL);
}

// Returns the coming picture as far as it has got, or an empty one if it has not been started.
static const Picture *coming_so_far(Pictures *pictures) {
    Query query = {.key = {.settings = pictures->coming}, .devices = pictures->devices};
    const Picture *running = query_peek(pictures->scheduler, &picture_query, &query.key);
    if (running)
        return running;

    prepare_picture(&query, &pictures->empty);
    return &pictures->empty;
}

// Returns the picture for the settings, which may be partly done or for an earlier time. It starts
// the kernels if needed, and waits up to `seconds`. Unless `patient` is set, it waits only in the
// frame that starts them.
const Picture *pictures_get(Pictures *pictures, const Settings *settings, double seconds,
                            bool patient) {
    double deadline = clock_seconds() + seconds;
    if (!settings_differ_only_in_time(&pictures->finished, settings))
        pictures->finished = (Settings){0};

    // This goes round a second time if the picture that finishes is for an earlier time.
    for (;;) {
        if (!settings_differ_only_in_time(&pictures->coming, settings))
            pictures->coming = *settings;

        // Asking for the finished picture also keeps its buffers from being recycled.
        scheduler_begin_frame(pictures->scheduler);
        const Picture *earlier = ask_for(pictures, &pictures->finished);
        Picture *picture = ask_for(pictures, &pictures->coming);
        if (!picture) {
            bool waits = !earlier || !pictures->is_pipelined || patient;
            scheduler_work(pictures->scheduler, waits ? deadline - clock_seconds() : 0, patient);
            picture = ask_for(pictures, &pictures->coming);
        }
        if (!picture)
            return earlier ? earlier : coming_so_far(pictures);

        picture->is_finished = true;
        pictures->finished = pictures->coming;
        pictures->coming = (Settings){0};
        if (settings_equal(&picture->settings, settings))
            return picture;
    }
}
