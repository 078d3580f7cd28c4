// Makes the report of `warpglass check --report`. Its launches and hazards have the same fields as
// those of `warpglass stats --json`. It adds what only a whole program has: how it ended, the place
// of each launch in the host's code, totals, leaks and limits.
#include "programs/report/program.h"

#include "programs/report/json_fields.h"

#include <sys/wait.h>

// The summary's paths are already those that the user should see.
static const Report of_user = {.is_built_in = false};

static const char *outcome_of(const RunSummary *summary) {
    if (summary->has_ended)
        return WIFEXITED(summary->status) ? "exited" : "crashed";

    switch (summary->stop.code) {
    case ERROR_COMPILE: return "compile-error";
    case ERROR_CANCELLED: return "interrupted";
    case ERROR_TOO_SLOW: return "too-long";
    case ERROR_FAULT: return "deadlock";
    default: return "not-possible";
    }
}

static json_t *ending_json(const RunSummary *summary) {
    bool has_exited = summary->has_ended && WIFEXITED(summary->status);
    bool has_crashed = summary->has_ended && !has_exited;
    Text message = summary_stop_reason(summary);

    json_t *object = json_object();
    put_string(object, "outcome", outcome_of(summary));
    put_integer_or_null(object, "status", has_exited, WEXITSTATUS(summary->status));
    put_integer_or_null(object, "signal", has_crashed, WTERMSIG(summary->status));
    put_string(object, "message", text_mend(message.s));
    return object;
}

// Adds the file and the line of a *site*, which is a place in the host's code.
static void add_site(json_t *object, SourceLocator *locator, Site site) {
    FindingLocation location = locator_site(locator, site);
    put_string(object, "file", location.path);
    put_integer(object, "line", location.line);
}

// Adds a record's findings to the hazards. Unless it is only a call of the runtime, this also adds
// it to the launches.
static void add_record(json_t *launches, json_t *hazards, SourceLocator *locator,
                       const LaunchRecord *record) {
    LaunchReport launch = {
        .kernel = record->kernel,
        .grid = record->grid,
        .block = record->block,
        .inspection = &record->inspection,
        .forecast = &record->forecast,
    };
    int index = record->kernel ? (int)json_array_size(launches) : -1;
    const Findings *findings = &record->inspection.findings;
    for (int i = 0; i < findings->count; i++)
        json_array_append_new(hazards,
                              report_finding_json(&of_user, &launch, index, &findings->items[i]));
    if (!record->kernel)
        return;

    json_t *object = report_launch_json(&of_user, &launch);
    add_site(object, locator, record->site);
    put_integer(object, "number", record->number);
    json_array_append_new(launches, object);
}

static json_t *group_json(SourceLocator *locator, const LaunchGroup *group) {
    json_t *object = json_object();
    put_string(object, "kernel", group->kernel);
    put_integer(object, "launches", group->count);
    add_site(object, locator, group->site);
    json_object_update_new(object, report_counts_json(&of_user, &group->counts));
    return object;
}

// Sets the worst figure of any launch against the user's `limit`, which is negative if there is
// none. A run in which no block ran does not keep to a limit.
static json_t *limit_json(const RunSummary *summary, const WorstFigure *worst, double limit) {
    bool has_limit = limit >= 0;
    bool is_kept = worst->figure <= limit && summary_has_run_a_block(summary);

    json_t *object = json_object();
    put_real(object, "worst", worst->figure);
    put_integer_or_null(object, "launch_number", worst->launch != 0, worst->launch);
    put_json(object, "file", worst->line.path ? json_string(worst->line.path) : json_null());
    put_integer(object, "line", worst->line.line);
    put_json(object, "limit", has_limit ? json_real(limit) : json_null());
    put_bool(object, "passed", !has_limit || is_kept);
    return object;
}

json_t *program_json(RunSummary *summary, Limits limits) {
    json_t *object = json_object();
    put_integer(object, "format", REPORT_FORMAT);
    put_json(object, "program", ending_json(summary));
    put_integer(object, "launch_count", summary->launch_count);

    json_t *launches = put_array(object, "launches");
    json_t *hazards = put_array(object, "hazards");
    for (int i = 0; i < summary->records.count; i++)
        add_record(launches, hazards, &summary->locator, &summary->records.items[i]);

    json_t *totals = put_array(object, "totals");
    for (int i = 0; i < summary->groups.count; i++)
        json_array_append_new(totals, group_json(&summary->locator, &summary->groups.items[i]));

    put_integer(object, "allowed", summary->allowed.count);
    json_t *leaks = put_object(object, "leaks");
    put_count(leaks, "buffers", summary->leaks.count);
    put_count(leaks, "bytes", summary->leaks.bytes);

    json_t *limited = put_object(object, "limits");
    put_json(limited, "sectors_per_request",
             limit_json(summary, &summary->sectors, limits.sectors));
    put_json(limited, "bank_conflicts", limit_json(summary, &summary->conflicts, limits.conflicts));
    return object;
}
