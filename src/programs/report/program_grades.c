// A program's run as JSON and as verdicts, for graders.
#include "programs/report/program.h"

#include "programs/report/json.h"

#include <sys/wait.h>

static bool has_run_a_launch(const RunSummary *summary) {
    for (int i = 0; i < summary->groups.count; i++)
        if (summary->groups.items[i].counts.blocks_run)
            return true;
    return false;
}

Text program_broken_limit(const RunSummary *summary, Limits limits, bool of_conflicts) {
    const Worst *worst = of_conflicts ? &summary->conflicts : &summary->sectors;
    double limit = of_conflicts ? limits.conflicts : limits.sectors;
    const char *option = of_conflicts ? "bank-conflicts" : "sectors-per-request";
    if (limit >= 0 && summary->has_started && !has_run_a_launch(summary))
        return text_format("%.300s: error: no kernel ran, so --max-%s has nothing to apply to",
                           summary->locator.args->sources.items[0], option);
    if (limit < 0 || worst->figure <= limit)
        return (Text){0};
    return text_format("%.250s:%d: error: launch %s, of %.100s, has %s %s; --max-%s is %s",
                       worst->line.path, worst->line.line, text_count((uint64_t)worst->launch).s,
                       worst->kernel, text_value(worst->figure).s,
                       of_conflicts ? "bank conflicts, most on this line"
                                    : "sectors a request on this line",
                       option, text_value(limit).s);
}

static json_t *with_site(json_t *object, RunSummary *summary, Site site) {
    FindingLocation line = locator_site(&summary->locator, site);
    json_object_update_new(object, json_pack("{ss si}", "file", line.path, "line", line.line));
    return object;
}

static json_t *worst_json(const RunSummary *summary, const Worst *worst, double limit) {
    return json_pack("{sf so ss? si so sb}", "worst", worst->figure, "launch_number",
                     worst->launch ? json_integer(worst->launch) : json_null(), "file",
                     worst->line.path, "line", worst->line.line, "limit",
                     limit < 0 ? json_null() : json_real(limit), "passed",
                     limit < 0 || (worst->figure <= limit && has_run_a_launch(summary)));
}

static json_t *ending_json(const RunSummary *summary) {
    ErrorCode stop = summary->stop.code;
    bool has_exited = summary->has_ended && WIFEXITED(summary->status);
    const char *outcome = summary->has_ended        ? has_exited ? "exited" : "crashed"
                          : stop == ERROR_COMPILE   ? "compile-error"
                          : stop == ERROR_CANCELLED ? "interrupted"
                          : stop == ERROR_TOO_SLOW  ? "too-long"
                          : stop == ERROR_FAULT     ? "deadlock"
                                                    : "not-possible";
    Text message = summary_stop_reason(summary);
    return json_pack(
        "{ss so so ss}", "outcome", outcome, "status",
        has_exited ? json_integer(WEXITSTATUS(summary->status)) : json_null(), "signal",
        summary->has_ended && !has_exited ? json_integer(WTERMSIG(summary->status)) : json_null(),
        "message", text_mend(message.s));
}

json_t *program_json(RunSummary *summary, Limits limits) {
    const Report plain = {0};
    json_t *launches = json_array();
    json_t *hazards = json_array();
    json_t *totals = json_array();
    for (int i = 0; i < summary->records.count; i++) {
        const LaunchRecord *record = &summary->records.items[i];
        const Findings *findings = &record->inspection.findings;
        LaunchReport launch = {
            .kernel = record->kernel,
            .grid = record->grid,
            .block = record->block,
            .inspection = &record->inspection,
            .forecast = &record->forecast,
        };
        for (int j = 0; j < findings->count; j++)
            json_array_append_new(
                hazards, report_finding_json(&plain, &launch,
                                             record->kernel ? (int)json_array_size(launches) : -1,
                                             &findings->items[j]));
        if (!record->kernel)
            continue;
        json_t *object = with_site(report_launch_json(&plain, &launch), summary, record->site);
        json_object_set_new(object, "number", json_integer(record->number));
        json_array_append_new(launches, object);
    }
    for (int i = 0; i < summary->groups.count; i++) {
        const LaunchGroup *group = &summary->groups.items[i];
        json_t *object = with_site(
            json_pack("{ss sI}", "kernel", group->kernel, "launches", (json_int_t)group->count),
            summary, group->site);
        json_object_update_new(object, report_counts_json(&plain, &group->counts));
        json_array_append_new(totals, object);
    }
    return json_pack("{si so sI so so so si s{sI sI} s{so so}}", "format", REPORT_FORMAT, "program",
                     ending_json(summary), "launch_count", (json_int_t)summary->launch_count,
                     "launches", launches, "hazards", hazards, "totals", totals, "allowed",
                     summary->allowed.count, "leaks", "buffers", (json_int_t)summary->leaks.count,
                     "bytes", (json_int_t)summary->leaks.bytes, "limits", "sectors_per_request",
                     worst_json(summary, &summary->sectors, limits.sectors), "bank_conflicts",
                     worst_json(summary, &summary->conflicts, limits.conflicts));
}

// The first finding that fails, in a kernel's launches or with no kernel in the host's code.
static Text first_failure(const RunSummary *summary, const char *kernel, Limits limits) {
    for (int i = 0; i < summary->records.count; i++) {
        const LaunchRecord *record = &summary->records.items[i];
        const Findings *findings = &record->inspection.findings;
        for (const Finding *finding = findings->items;
             record->kernel == kernel && finding < findings->items + findings->count; finding++)
            if (finding_is_error(finding) || limits.is_strict)
                return text_format("%.200s:%d: %s: %s", finding->location.path,
                                   finding->location.line, finding_kind_name(finding->kind),
                                   finding_account(finding, record->grid, record->block).s);
    }
    return (Text){0};
}

static void judge_kernel(TestSuite *suite, const char *source, const RunSummary *summary,
                         Limits limits, int index) {
    const char *kernel = summary->groups.items[index].kernel;
    bool has_error = false, is_cut_short = false;
    for (int i = 0; i < summary->groups.count; i++) {
        if (summary->groups.items[i].kernel == kernel && i < index)
            return;
        if (summary->groups.items[i].kernel != kernel)
            continue;
        has_error |= summary->groups.items[i].has_error;
        is_cut_short |= summary->groups.items[i].counts.is_cut_short;
    }
    Text failure = first_failure(summary, kernel, limits);
    if (!*failure.s && (has_error || is_cut_short))
        failure =
            text_format("%s", has_error ? "It has the same error as an earlier kernel."
                                        : "A launch was cut short, so not all of it was checked.");
    *ARRAY_PUSH(&suite->list) = (TestCase){
        .group = source, .name = text_format("%.400s has no errors", kernel), .failure = failure};
}

TestSuite program_test_suite(const RunSummary *summary, Limits limits) {
    const char *source = summary->locator.args->sources.items[0];
    TestSuite suite = {.device = "the simulator"};
    *ARRAY_PUSH(&suite.list) = (TestCase){.group = source,
                                          .name = text_format("it compiles and runs to its end"),
                                          .failure = summary_stop_reason(summary)};
    if (!summary->has_started)
        return suite;
    *ARRAY_PUSH(&suite.list) = (TestCase){.group = source,
                                          .name = text_format("its calls of the runtime are valid"),
                                          .failure = first_failure(summary, NULL, limits)};
    for (int i = 0; i < summary->groups.count; i++)
        judge_kernel(&suite, source, summary, limits, i);
    for (int of_conflicts = 0; of_conflicts < 2; of_conflicts++)
        if ((of_conflicts ? limits.conflicts : limits.sectors) >= 0)
            *ARRAY_PUSH(&suite.list) = (TestCase){
                .group = source,
                .name = text_format("%s are within the limit",
                                    of_conflicts ? "bank conflicts" : "sectors per request"),
                .failure = program_broken_limit(summary, limits, of_conflicts),
            };
    return suite;
}
