#include "ui/queries/check.h"

#include "base/values.h"

#include "ui/settings/scene.h"

// Work is measured in loop iterations of one warp. These are the budget for a quick count, the cost
// of starting a warp, and the factor by which checking for hazards slows a run.
enum { QUICK_TURNS = 1500000, TURNS_TO_START = 12, TURNS_A_CHECK = 4 };

bool check_is_wanted(const Settings *settings) {
    return settings_plan(settings).checks.is_wanted;
}

int64_t check_quick_sample(const Settings *settings) {
    Settings correct = settings_without_bug(settings);
    Plan plan = settings_plan(&correct);
    const Launch *launch = plan_main_launch(&plan);
    int64_t turns = (int64_t)dim3_warps(launch->block) * (launch->loop_iterations + TURNS_TO_START);
    int64_t blocks = QUICK_TURNS / turns / (check_is_wanted(settings) ? TURNS_A_CHECK : 1);
    // A grid that fits the budget is counted exactly. For an estimate, an eighth of the budget is
    // enough.
    return blocks >= dim3_volume(launch->grid) ? 0 : MAX(blocks / 8, 1);
}

static bool inspect_main_launch(const CheckJob *job, const SimInstance *instance,
                                Inspection *inspection, Error *error) {
    InspectJob inspecting = {
        .sample = job->sample,
        .checks = !job->counts_only,
        .caller = settings_bug_line(&job->settings),
        .blocks_done = job->blocks_done,
    };
    return instance_inspect(instance, inspecting, inspection, error);
}

static bool inspect_instance(const CheckJob *job, Check *check, Error *error) {
    InstanceJob opening = {
        .simulator = job->simulator,
        .form = KERNEL_OPTIMISED,
        .is_partial = job->sample > 0,
        .cancel = job->cancel,
    };
    SimInstance *instance = settings_open_instance(&job->settings, opening, error);
    if (!instance)
        return false;
    check->launch = instance->main_launch;
    bool fine = inspect_main_launch(job, instance, &check->inspection, error);
    const Plan *plan = &instance->run.plan;
    if (fine && plan->followers && !job->counts_only) {
        fine = instance_select_launch(instance, plan->launch_count - 1, KERNEL_OPTIMISED, error) &&
               inspect_main_launch(job, instance, &check->follower_inspection, error);
        check->follower = instance->main_launch;
    }
    instance_close(instance);
    return fine;
}

static bool add_outcome(const CheckJob *job, Check *check, Error *error) {
    Findings *findings = &check->inspection.findings;
    bool has_race = false;
    for (int i = 0; i < findings->count; i++)
        has_race |= findings->items[i].kind == FINDING_SHARED_RACE;
    if (!outcome_find(job->simulator, &job->settings, job->sample, has_race, job->cancel,
                      &check->outcome, error))
        return false;
    for (int i = 0; i < check->outcome.findings.count; i++) {
        Finding finding = check->outcome.findings.items[i];
        finding.location =
            finding.location.line ? finding.location : settings_bug_line(&job->settings);
        findings_add(findings, &finding);
    }
    findings_sort(findings);
    check->is_harmless = !findings_have_error(findings);
    return true;
}

static bool check_once(const CheckJob *job, Check *check, Error *error) {
    return inspect_instance(job, check, error) &&
           (job->counts_only || !job->settings.bug || add_outcome(job, check, error));
}

bool check_launch(const CheckJob *job, Check *check, Error *error) {
    *check = (Check){0};
    if (!check_once(job, check, error))
        return false;
    if (!check->is_harmless)
        return true;
    Check offered = {0};
    bool fine = check_once(&(CheckJob){.simulator = job->simulator,
                                       .settings = settings_harmful(&job->settings),
                                       .cancel = job->cancel},
                           &offered, error);
    check->has_offer = !offered.is_harmless;
    check_free(&offered);
    return fine;
}

void check_free(Check *check) {
    inspection_free(&check->inspection);
    inspection_free(&check->follower_inspection);
    outcome_free(&check->outcome);
}

Text check_harmless_note(const Check *check, const Settings *settings) {
    Settings offer = settings_harmful(settings);
    Text note = text_format("%s does no harm at this size", settings_bug(settings)->name);
    if (!check->has_offer)
        return text_format("%s.", note.s);
    text_append(&note, ". It does at --size %s",
                values_format_sides(offer.size, offer.scene->fewest_sides).s);
    if (!dim3_equal(offer.block, settings->block))
        text_append(&note, " --block %s", values_format_sides(offer.block, 2).s);
    return text_format("%s.", note.s);
}

static CheckJob quick_job(const Query *query, bool counts_only) {
    return (CheckJob){
        .simulator = query->devices->simulator,
        .settings = query->key.settings,
        .sample = check_quick_sample(&query->key.settings),
        .counts_only = counts_only,
        .cancel = query->cancel,
    };
}

static bool find_counts(const Query *query, void *answer, Error *error) {
    CheckJob job = quick_job(query, true);
    return check_launch(&job, answer, error);
}

static bool find_all(const Query *query, void *answer, Error *error) {
    CheckJob job = quick_job(query, false);
    return check_launch(&job, answer, error);
}

static void release(void *answer) {
    check_free(answer);
}

const QueryKind count_query = {.size = sizeof(Check), .find = find_counts, .release = release};
const QueryKind check_query = {
    .size = sizeof(Check), .find = find_all, .release = release, .most_kept = 4};

const Counts *check_counts(Scheduler *queries, const Settings *settings, const Error **failure) {
    Settings at_zero = settings_at_time_zero(settings);
    const Check *check = check_is_wanted(settings)
                             ? query_ask(queries, &check_query, settings, failure)
                             : query_ask(queries, &count_query, &at_zero, failure);
    return check ? &check->inspection.counts : NULL;
}
