// Decides whether a run has passed, and says so in one line or as a suite of checks for JUnit. A
// run that showed nothing must not look like a pass. So a limit is broken if no kernel ran, and a
// kernel fails its check if one of its launches was cut short.
//
// The two *limits* are the user's --max-sectors-per-request and --max-bank-conflicts. A summary has
// one copy of each kernel's name, so names are compared with `==`.
#include "programs/report/program.h"

// One of the two limits, with the figure that it is held against and the words for it.
typedef struct {
    double most; // negative for no limit
    const WorstFigure *worst;
    const char *option; // without its "--max-"
    const char *name;
    const char *units; // the words that follow the figure
} LimitCheck;

static LimitCheck sectors_check(const RunSummary *summary, Limits limits) {
    return (LimitCheck){
        .most = limits.sectors,
        .worst = &summary->sectors,
        .option = "sectors-per-request",
        .name = "sectors per request",
        .units = "sectors a request on this line",
    };
}

static LimitCheck conflicts_check(const RunSummary *summary, Limits limits) {
    return (LimitCheck){
        .most = limits.conflicts,
        .worst = &summary->conflicts,
        .option = "bank-conflicts",
        .name = "bank conflicts",
        .units = "bank conflicts, most on this line",
    };
}

static const char *first_source(const RunSummary *summary) {
    return summary->locator.args->sources.items[0];
}

// Returns the message for a limit that is broken, or else empty text.
static Text limit_failure(const RunSummary *summary, LimitCheck check) {
    if (check.most < 0)
        return (Text){0};
    if (summary->has_started && !summary_has_run_a_block(summary))
        return text_format("%.300s: error: no kernel ran, so --max-%s has nothing to apply to",
                           first_source(summary), check.option);

    const WorstFigure *worst = check.worst;
    if (worst->figure <= check.most)
        return (Text){0};
    return text_format("%.250s:%d: error: launch %s, of %.100s, has %s %s; --max-%s is %s",
                       worst->line.path, worst->line.line, text_count((uint64_t)worst->launch).s,
                       worst->kernel, text_value(worst->figure).s, check.units, check.option,
                       text_value(check.most).s);
}

Text program_broken_limit(const RunSummary *summary, Limits limits, bool of_conflicts) {
    return limit_failure(summary, of_conflicts ? conflicts_check(summary, limits)
                                               : sectors_check(summary, limits));
}

// Counts the findings that are errors, and the limits that are broken.
static int count_errors(const RunSummary *summary, Limits limits) {
    int errors = summary_count_findings(summary, true);
    if (*limit_failure(summary, sectors_check(summary, limits)).s)
        errors++;
    if (*limit_failure(summary, conflicts_check(summary, limits)).s)
        errors++;
    return errors;
}

static int count_warnings(const RunSummary *summary) {
    return summary_count_findings(summary, false);
}

bool program_has_failed(const RunSummary *summary, Limits limits) {
    return count_errors(summary, limits) > 0 || (limits.is_strict && count_warnings(summary) > 0);
}

Text program_verdict(const RunSummary *summary, Limits limits) {
    int errors = count_errors(summary, limits);
    int warnings = count_warnings(summary);
    Text text = text_format("%s launch%s checked: ", text_count((uint64_t)summary->launch_count).s,
                            summary->launch_count == 1 ? "" : "es");
    if (errors || warnings)
        text_append(&text, "%s, %s", text_plural((uint64_t)errors, "error").s,
                    text_plural((uint64_t)warnings, "warning").s);
    else
        text_append(&text, "nothing found%s", summary->has_ended ? "" : " so far");

    if (summary->allowed.count)
        text_append(&text, ", and %d allowed by a comment", summary->allowed.count);
    if (!errors && warnings && limits.is_strict)
        text_append(&text, "; with --strict, a warning fails");
    return text;
}

// Describes the first finding that fails a kernel, or with NULL the host's calls of the runtime.
// The text is empty if there is none.
static Text first_failing_finding(const RunSummary *summary, const char *kernel, Limits limits) {
    for (int i = 0; i < summary->records.count; i++) {
        const LaunchRecord *record = &summary->records.items[i];
        if (record->kernel != kernel)
            continue;

        for (int j = 0; j < record->inspection.findings.count; j++) {
            const Finding *finding = &record->inspection.findings.items[j];
            if (finding_is_error(finding) || limits.is_strict)
                return text_format("%.200s:%d: %s: %s", finding->location.path,
                                   finding->location.line, finding_kind_name(finding->kind),
                                   finding_account(finding, record->grid, record->block).s);
        }
    }
    return (Text){0};
}

// Says why a kernel fails its check. The text is empty if it passes.
static Text kernel_failure(const RunSummary *summary, const char *kernel, Limits limits) {
    Text finding = first_failing_finding(summary, kernel, limits);
    if (*finding.s)
        return finding;

    // A finding that repeats is listed only under the first kernel that had it.
    bool is_cut_short = false;
    for (int i = 0; i < summary->groups.count; i++) {
        const LaunchGroup *group = &summary->groups.items[i];
        if (group->kernel == kernel && group->has_error)
            return text_format("It has the same error as an earlier kernel.");
        if (group->kernel == kernel && group->counts.is_cut_short)
            is_cut_short = true;
    }
    if (is_cut_short)
        return text_format("A launch was cut short, so not all of it was checked.");
    return (Text){0};
}

static void add_case(TestSuite *suite, const RunSummary *summary, Text name, Text failure) {
    *ARRAY_PUSH(&suite->list) = (TestCase){
        .group = first_source(summary),
        .name = name,
        .failure = failure,
    };
}

static void add_limit_case(TestSuite *suite, const RunSummary *summary, LimitCheck check) {
    if (check.most >= 0)
        add_case(suite, summary, text_format("%s are within the limit", check.name),
                 limit_failure(summary, check));
}

TestSuite program_test_suite(const RunSummary *summary, Limits limits) {
    TestSuite suite = {.device = "the simulator"};
    add_case(&suite, summary, text_format("it compiles and runs to its end"),
             summary_stop_reason(summary));
    if (!summary->has_started)
        return suite;

    add_case(&suite, summary, text_format("its calls of the runtime are valid"),
             first_failing_finding(summary, NULL, limits));
    for (int i = 0; i < summary->groups.count; i++) {
        const char *kernel = summary->groups.items[i].kernel;
        if (summary_is_kernels_first_group(summary, i))
            add_case(&suite, summary, text_format("%.400s has no errors", kernel),
                     kernel_failure(summary, kernel, limits));
    }

    add_limit_case(&suite, summary, sectors_check(summary, limits));
    add_limit_case(&suite, summary, conflicts_check(summary, limits));
    return suite;
}
