// `warpglass explain` says what a cell was made from, or, if the launch does not write it, what it
// fed. It asks the query that the element view asks, and prints the answer as text or as JSON.
//
// A related cell has one of two roles. Its value may *flow* into the other cell, or it may have
// *chosen* an address or a branch on the way there.
//
// A *cell* is an element of an array. A *query* is work that a scheduler does in the background.
#include "ui/queries/explain.h"
#include "base/path.h"
#include "frontends/cli/invocation.h"
#include "frontends/cli/progress.h"
#include "programs/report/json.h"
#include "ui/settings/excerpts.h"
#include "ui/state/cursor.h"

#include <math.h>

enum { MOST_LISTED = 32, MOST_PRINTED_TERMS = FORMULA_MOST_TERMS / 2 };
#define SECONDS_BETWEEN_LOOKS 0.1

// JSON has no NaN and no infinity, so those are strings.
static json_t *number_json(double value) {
    if (isnan(value))
        return json_string("nan");
    if (isinf(value))
        return json_string(value > 0 ? "inf" : "-inf");

    bool fits_integer = value == floor(value) && fabs(value) < 0x1p63;
    return fits_integer ? json_integer((json_int_t)value) : json_real(value);
}

static json_t *cells_json(const Explanation *explanation, SliceRole role) {
    json_t *list = json_array();
    for (int i = 0; i < explanation->related.count; i++) {
        const RelatedCell *cell = &explanation->related.items[i];
        if (cell->role != role)
            continue;

        json_t *object = json_object();
        const char *buffer = explanation->arrays.items[cell->array].name;
        json_object_set_new(object, "buffer", json_string(buffer));
        json_object_set_new(object, "index", json_integer(cell->index));
        json_object_set_new(object, "value", number_json(cell->value));
        json_array_append_new(list, object);
    }
    return list;
}

// Turns the linear index of a block or a thread into [x, y, z].
static json_t *index_json(int64_t linear, Dim3 size) {
    Dim3 at = dim3_at(linear, size);
    return json_pack("[i, i, i]", at.x, at.y, at.z);
}

// Returns the name of the source file that has the store which wrote the cell.
static Text file_of_store(const Explained *explained, const Settings *settings) {
    PtxPlace place = explained->explanation.store->place;
    return text_format("%s", path_name(source_at(settings, explained->module, place).path));
}

static json_t *writer_json(const Explained *explained, const Settings *settings) {
    if (!explained->is_written)
        return json_null();

    const Explanation *explanation = &explained->explanation;
    const Launch *launch = &explained->instance->main_launch;
    Text file = file_of_store(explained, settings);
    json_t *writer = json_object();
    json_object_set_new(writer, "block", index_json(explanation->block, launch->grid));
    json_object_set_new(writer, "thread", index_json(explanation->thread, launch->block));
    json_object_set_new(writer, "file", json_string(text_mend(file.s)));
    json_object_set_new(writer, "line", json_integer(explanation->store->place.line));
    return writer;
}

static json_t *explained_json(const Explained *explained, const Settings *settings) {
    json_t *object = json_object();
    json_object_set_new(object, "format", json_integer(REPORT_FORMAT));
    json_object_set_new(object, "buffer", json_string(explained->element.array));
    json_object_set_new(object, "index", json_integer(explained->index));
    json_object_set_new(object, "value", number_json(explained->value));
    json_object_set_new(object, "writer", writer_json(explained, settings));

    // All four lists are there, but the two for the other direction are empty.
    bool is_written = explained->is_written;
    json_t *flowing = cells_json(&explained->explanation, SLICE_FLOWS);
    json_t *choosing = cells_json(&explained->explanation, SLICE_CHOSE);
    json_object_set_new(object, "inputs", is_written ? flowing : json_array());
    json_object_set_new(object, "chosen_by", is_written ? choosing : json_array());
    json_object_set_new(object, "feeds", is_written ? json_array() : flowing);
    json_object_set_new(object, "chooses", is_written ? json_array() : choosing);
    return object;
}

// Prints the first of the related cells that have a role, under a heading, if there are any.
static void print_cells(const Explanation *explanation, SliceRole role, const char *heading) {
    int count = 0;
    for (int i = 0; i < explanation->related.count; i++) {
        const RelatedCell *cell = &explanation->related.items[i];
        if (cell->role != role)
            continue;

        count++;
        if (count == 1)
            printf("\n%s:\n", heading);
        if (count <= MOST_LISTED)
            printf("    %s = %s\n", explanation_name(explanation, cell).s,
                   text_value(cell->value).s);
    }

    if (count > MOST_LISTED)
        printf("    and %s more, which --json lists\n",
               text_count((uint64_t)(count - MOST_LISTED)).s);
}

static void print_source_line(const Explained *explained, const Settings *settings,
                              PtxPlace place) {
    Excerpt source = source_at(settings, explained->module, place);
    printf("%6d  %s\n", place.line, source_line(source, place.line).s);
}

// Prints the thread that wrote the cell, with the lines on which it computed and stored the value.
static void print_writer(const Explained *explained, const Settings *settings) {
    PtxPlace computed = explained->explanation.formula.place;
    PtxPlace stored = explained->explanation.store->place;
    printf("\n%s, in %s:\n", explained_writer(explained).s, file_of_store(explained, settings).s);
    if (!ptx_same_place(computed, stored))
        print_source_line(explained, settings, computed);
    print_source_line(explained, settings, stored);
}

static void print_explained(const Explained *explained, const Settings *settings, Text warning) {
    const Explanation *explanation = &explained->explanation;
    printf("%s%s\n", explained_caption(explained).s, warning.s);
    if (explained->is_written)
        print_writer(explained, settings);
    if (explanation->formula.count)
        printf("        %s = %s\n", formula_text(&explanation->formula, MOST_PRINTED_TERMS).s,
               text_value(explained->value).s);

    print_cells(explanation, SLICE_FLOWS, explained->is_written ? "Inputs" : "Feeds");
    print_cells(explanation, SLICE_CHOSE, explained->is_written ? "Chosen by" : "Chooses");

    EarlierWriter earlier = explained_earlier(explained);
    if (earlier.launch)
        printf("\nLaunch %d wrote to this buffer before, as %s.\n", earlier.launch, earlier.name);
}

// Asks for the explanation again and again, as the window's frames would, until the scheduler has
// nothing left to do. If `warning` is not NULL, it gets any warning that a race decided the value.
// The scheduler owns the answer, which is NULL after a failure.
static const Explained *wait_for_answer(const SceneState *shown, Scheduler *queries, Text *warning,
                                        Error *error) {
    Progress progress = progress_start();
    const Explained *explained = NULL;
    const Error *failure = NULL;
    const bool is_patient = true; // each look waits for the work
    const double unknown_progress = -1;
    bool goes_on = true;
    while (goes_on) {
        explained = cursor_explained(shown, queries, &failure);
        if (explained && warning)
            *warning = explained_warning(&shown->settings, queries);
        if (failure)
            break;

        bool has_news = scheduler_work(queries, SECONDS_BETWEEN_LOOKS, is_patient);
        goes_on = (has_news || scheduler_is_busy(queries)) &&
                  progress_tell(&progress, "following the values", unknown_progress);
    }
    progress_end(&progress);

    if (!explained)
        *error = failure ? *failure : (Error){.code = ERROR_CANCELLED};
    return explained;
}

bool command_explain(const Invocation *invocation, Error *error) {
    const SceneState *shown = state_shown(&invocation->request.state);
    bool as_json = invocation->request.result.json;
    if (shown->element.count == 0)
        return error_set(error, ERROR_BAD_VALUE,
                         "explain needs a cell, such as --element 'out[5][0]'");

    Devices devices;
    const int no_preferred_gpu = -1;
    if (!devices_open(&devices, (DeviceChoice){.kind = DEVICE_SIM}, no_preferred_gpu, error))
        return false;
    Scheduler *queries = scheduler_open(&devices, WORKER_THREAD);

    Text warning = {0};
    const Explained *explained = wait_for_answer(shown, queries, as_json ? NULL : &warning, error);
    if (explained && as_json)
        report_print_json(stdout, explained_json(explained, &shown->settings));
    else if (explained)
        print_explained(explained, &shown->settings, warning);

    scheduler_close(queries);
    devices_close(&devices);
    return explained != NULL;
}
