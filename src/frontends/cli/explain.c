// warpglass explain: says what one element was made from, or what it fed.
#include "ui/queries/explain.h"
#include "base/path.h"
#include "frontends/cli/commands.h"
#include "frontends/cli/progress.h"
#include "programs/report/json.h"
#include "ui/settings/excerpts.h"
#include "ui/state/cursor.h"

#include <math.h>

enum { MOST_LISTED = 32 };

// JSON has no NaN and no infinity, so those are strings.
static json_t *number_json(double value) {
    if (!isfinite(value))
        return json_string(isnan(value) ? "nan" : value > 0 ? "inf" : "-inf");
    return value == floor(value) && fabs(value) < 0x1p63 ? json_integer((json_int_t)value)
                                                         : json_real(value);
}

static json_t *cells_json(const Explanation *explanation, bool is_wanted, SliceRole role) {
    json_t *list = json_array();
    for (const RelatedCell *it = explanation->related.items;
         is_wanted && it < explanation->related.items + explanation->related.count; it++)
        if (it->role == role)
            json_array_append_new(list, json_pack("{s:s, s:I, s:o}", "buffer",
                                                  explanation->arrays.items[it->array].name,
                                                  "index", (json_int_t)it->index, "value",
                                                  number_json(it->value)));
    return list;
}

static json_t *index_json(int64_t number, Dim3 size) {
    Dim3 at = dim3_at(number, size);
    return json_pack("[i, i, i]", at.x, at.y, at.z);
}

static json_t *explained_json(const Explained *explained, const Settings *settings) {
    const Explanation *explanation = &explained->explanation;
    const Launch *launch = &explained->instance->main_launch;
    bool is_written = explained->is_written;
    json_t *writer = json_null();
    if (is_written) {
        PtxPlace place = explanation->store->place;
        Text file =
            text_format("%s", path_name(source_at(settings, explained->module, place).path));
        writer =
            json_pack("{s:o, s:o, s:s, s:i}", "block", index_json(explanation->block, launch->grid),
                      "thread", index_json(explanation->thread, launch->block), "file",
                      text_mend(file.s), "line", place.line);
    }
    return json_pack("{s:i, s:s, s:I, s:o, s:o, s:o, s:o, s:o, s:o}", "format", REPORT_FORMAT,
                     "buffer", explained->element.array, "index", (json_int_t)explained->index,
                     "value", number_json(explained->value), "writer", writer, "inputs",
                     cells_json(explanation, is_written, SLICE_FLOWS), "chosen_by",
                     cells_json(explanation, is_written, SLICE_CHOSE), "feeds",
                     cells_json(explanation, !is_written, SLICE_FLOWS), "chooses",
                     cells_json(explanation, !is_written, SLICE_CHOSE));
}

static void print_cells(const Explanation *explanation, SliceRole role, const char *heading) {
    int count = 0;
    for (const RelatedCell *it = explanation->related.items;
         it < explanation->related.items + explanation->related.count; it++) {
        if (it->role != role || count++ >= MOST_LISTED)
            continue;
        if (count == 1)
            printf("\n%s:\n", heading);
        printf("    %s = %s\n", explanation_name(explanation, it).s, text_value(it->value).s);
    }
    if (count > MOST_LISTED)
        printf("    and %s more, which --json lists\n",
               text_count((uint64_t)(count - MOST_LISTED)).s);
}

static void print_line(const Explained *explained, const Settings *settings, PtxPlace place) {
    printf("%6d  %s\n", place.line,
           source_line(source_at(settings, explained->module, place), place.line).s);
}

static void print_explained(const Explained *explained, const Settings *settings, Text warning) {
    const Explanation *explanation = &explained->explanation;
    printf("%s%s\n", explained_caption(explained).s, warning.s);
    if (explained->is_written) {
        printf("\n%s, in %s:\n", explained_writer(explained).s,
               path_name(source_at(settings, explained->module, explanation->store->place).path));
        if (!ptx_same_place(explanation->formula.place, explanation->store->place))
            print_line(explained, settings, explanation->formula.place);
        print_line(explained, settings, explanation->store->place);
    }
    if (explanation->formula.count)
        printf("        %s = %s\n", formula_text(&explanation->formula, FORMULA_MOST_TERMS / 2).s,
               text_value(explained->value).s);
    print_cells(explanation, SLICE_FLOWS, explained->is_written ? "Inputs" : "Feeds");
    print_cells(explanation, SLICE_CHOSE, explained->is_written ? "Chosen by" : "Chooses");
    EarlierWriter earlier = explained_earlier(explained);
    if (earlier.launch)
        printf("\nLaunch %d wrote to this buffer before, as %s.\n", earlier.launch, earlier.name);
}

bool command_explain(const Request *request, Error *error) {
    const SceneState *view = state_shown(&request->state);
    Devices devices;
    if (!view->element.count)
        return error_set(error, ERROR_BAD_VALUE,
                         "explain needs a cell, such as --element 'out[5][0]'");
    if (!devices_open(&devices, (DeviceChoice){.kind = DEVICE_SIM}, -1, error))
        return false;
    Scheduler *queries = scheduler_open(&devices, WORKER_THREAD);
    Progress progress = progress_start();
    const Error *failure = NULL;
    const Explained *explained;
    Text warning = {0};
    bool has_news;
    do {
        explained = cursor_explained(view, queries, &failure);
        warning =
            explained && !request->json ? explained_warning(&view->settings, queries) : warning;
        has_news = !failure && scheduler_work(queries, 0.1, true);
    } while ((has_news || scheduler_is_busy(queries)) && !failure &&
             progress_tell(&progress, "following the values", -1));
    progress_end(&progress);
    if (!explained)
        *error = failure ? *failure : (Error){.code = ERROR_CANCELLED};
    else if (request->json)
        report_print_json(stdout, explained_json(explained, &view->settings));
    else
        print_explained(explained, &view->settings, warning);
    scheduler_close(queries);
    devices_close(&devices);
    return explained;
}
